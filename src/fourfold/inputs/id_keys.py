"""Ids become 64-bit keys, so that millions of them are compared without their text.

A whole number is its own key, however it is written, and other text is hashed. Python and Polars
hash differently, so keys are comparable only within one column of one evaluation.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.arrays import as_categories, as_numbers
from fourfold.inputs.columns import Column
from fourfold.inputs.ids import NO_ID, Ids
from fourfold.threads import spans

if TYPE_CHECKING:
    import polars as pl

_WHOLE = re.compile(r"([+-]?[0-9]{1,30})(?:\.0*)?")
_LONGEST_WHOLE = 30  # characters


def as_ids(values: object, of: Column, missing: Collection[str]) -> Ids:
    """A column of ids. ``missing`` has the words that stand for none, folded."""
    if type(values).__module__.startswith("polars") and _is_plain(values):
        keys, nulls = _keys_by_polars(values, missing)  # type: ignore[arg-type]
    else:
        keys, nulls = _keys_by_python(values, of, missing)
    return Ids(name=of.name, argument=of.argument, where=of.where, values=keys, nulls=nulls)


def _is_plain(values: object) -> bool:
    import polars as pl

    refuse_stranded_polars()
    if not isinstance(values, pl.Series):
        return False
    return not (values.dtype.is_nested() or values.dtype in (pl.Object, pl.Duration))


def _keys_by_python(
    values: object, of: Column, missing: Collection[str]
) -> tuple[Array, Mask | None]:
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind in "iuf" and getattr(values, "ndim", 1) == 1:
        numbers = as_numbers(values, of)
        nulls = numbers.missing()
        found = numbers.values if nulls is None else np.where(nulls, 0, numbers.values)
        with np.errstate(invalid="ignore"):
            keys = found.astype(np.int64, copy=False)
        if found.dtype.kind != "f" or np.array_equal(keys, found):
            return keys, nulls
    if _is_listed(values) and (plain := _keys_of_plain_text(values, missing)) is not None:
        return plain, plain == NO_ID if NO_ID in plain else None
    column = as_categories(values, of)
    distinct = np.array([_key(value, missing) for value in column.values], np.int64)
    keys = distinct.take(column.codes)
    return keys, keys == NO_ID if NO_ID in distinct else None


def _is_listed(values: object) -> TypeGuard[Sequence[object]]:
    """Whether this is a list, an array or a pandas series with an object for each row."""
    is_known = hasattr(values, "iloc") or isinstance(values, list | np.ndarray)
    is_coded = str(getattr(values, "dtype", "")) == "category"
    return is_known and getattr(values, "ndim", 1) == 1 and not is_coded


def _keys_of_plain_text(values: Sequence[object], missing: Collection[str]) -> Array | None:
    """As ``_key`` gives them but five times as fast, if all are ASCII text without spaces."""
    rows = getattr(values, "iloc", values)
    keys = np.empty(len(values), np.int64)
    key_of = cache(partial(_key, missing=missing))
    for span in spans(len(keys), tuning.BLOCK_ROWS):  # so that few Python strings exist at once
        try:
            texts = np.asarray(rows[span], object).tolist()
            data = np.frombuffer("\n".join([*texts, ""]).encode("ascii"), np.uint8)
        except (TypeError, ValueError):
            return None
        ends = np.flatnonzero(data <= ord(" "))
        if len(ends) != len(texts):
            return None
        keys[span] = np.fromiter(map(hash, texts), np.int64, len(texts))
        lengths = np.diff(ends, prepend=-1) - 1
        # A letter first rules out a number, and a digit last the usual words for no value.
        is_code = (data[ends - lengths] > ord("9")) & (data[ends - 1] - np.uint8(ord("0")) < 10)
        is_code &= not any(word[-1:].isdigit() for word in missing)
        others = np.flatnonzero(~is_code & (lengths <= _LONGEST_WHOLE))
        keys[span][others] = [key_of(texts[row]) for row in others.tolist()]
    return keys


def _key(value: object, missing: Collection[str]) -> int:
    if value is None:
        return NO_ID
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if whole := _WHOLE.fullmatch(text):
        return number if abs(number := int(whole[1])) < 2**63 else hash(whole[1])
    return NO_ID if text.lower() in missing else hash(text)


def _keys_by_polars(cells: "pl.Series", missing: Collection[str]) -> tuple[Array, Mask | None]:
    import polars as pl

    cells = cells.alias("")
    if cells.dtype == pl.Binary:  # as UUIDs are often stored
        cells = "x" + cells.bin.encode("hex")
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if cells.dtype.is_temporal() or not cells.dtype.is_numeric() or cells.dtype.is_decimal():
        cells = cells.cast(pl.String)
    # The first cell spares text ids a conversion that is bound to fail.
    are_whole = not cells.head(1).drop_nulls().cast(pl.Int64, strict=False).has_nulls()
    if are_whole:
        keys = cells.cast(pl.Int64, strict=False)
        are_whole = keys.null_count() == cells.null_count()
        are_whole &= not cells.dtype.is_float() or bool((keys == cells).all())
    if not are_whole:
        keys = _keys_of_text(cells.cast(pl.String), missing)
    return keys.fill_null(NO_ID).to_numpy(), keys.is_null().to_numpy() if keys.has_nulls() else None


def _keys_of_text(text: "pl.Series", missing: Collection[str]) -> "pl.Series":
    """Each step is slow beside hashing, and is taken only if some cell needs it."""
    import polars as pl

    if text.str.contains("[^!-~]").any():
        if (text.str.len_bytes() != text.str.len_chars()).any():
            distinct = text.unique()
            text = text.replace_strict(distinct, distinct.str.normalize("NFKC"))
        text = text.str.strip_chars()
    keys = text.hash().reinterpret(signed=True)
    lengths = text.str.len_chars()
    is_blank = text.is_null()
    if (lengths <= _LONGEST_WHOLE).any():
        # Nearly every id has a digit, and hardly any word for a missing value has.
        words = list(missing)
        may_be_word = ~text.str.contains("[0-9]$") | any(word[-1:].isdigit() for word in words)
        if may_be_word.any():
            is_blank |= text.str.to_lowercase().is_in(words)
        if (text < ":").any():  # digits and signs sort before the colon
            whole = text.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
            keys = whole.fill_null(keys)
    return keys.set(is_blank, None) if is_blank.any() else keys
