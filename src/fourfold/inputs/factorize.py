"""Numbering the distinct values of a column. Two classes are by far the commonest case."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Column, without_gaps
from fourfold.inputs.dates import plain_times
from fourfold.language import InputError
from fourfold.threads import each, spans

if TYPE_CHECKING:
    import polars as pl
    from narwhals import Series

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
_DENSE_RANGE = 1 << 20  # whole numbers this close together are numbered without sorting


def plain_booleans(array: Mask) -> Mask:
    """With true stored as 1, which counting relies on. Pillow and others store it as 255."""
    stored = array.view(np.uint8)
    return stored != 0 if len(stored) and stored.item(stored.argmax()) > 1 else array


def zeros_and_ones(array: Array) -> Mask | None:
    """Booleans, or integers that are all 0 or 1, as booleans. Most labels come this way."""
    kind = array.dtype.kind
    if kind not in "iu":
        return plain_booleans(array) if kind == "b" else None
    unsigned = array.view(_UNSIGNED[array.itemsize])  # in which -1 is large
    if len(array) <= tuning.SPAN_ROWS:
        return array.astype(bool) if unsigned.item(unsigned.argmax()) <= 1 else None
    ones = np.empty(len(array), bool)

    def largest(span: slice) -> int:
        ones[span] = array[span]
        return int(unsigned[span].max())

    return ones if max(each(largest, spans(len(array), tuning.SPAN_ROWS))) <= 1 else None


def codes_of_array(array: Array, column: Column) -> tuple[Array, list[Hashable]]:
    """Each row's code, and the value that each code stands for."""
    kind = array.dtype.kind
    if kind == "O" or not len(array):
        return codes_of_objects(array.tolist(), column)
    if (ones := zeros_and_ones(array)) is not None:
        pair: list[Hashable] = [False, True] if kind == "b" else [0, 1]
        if 0 < (count := np.count_nonzero(ones)) < len(array):
            return ones.view(np.uint8), pair
        return np.zeros(len(array), np.uint8), [pair[bool(count)]]
    if kind in "Mm":  # as whole numbers, which may need no sorting
        codes, ticks = codes_of_array(array.view(np.int64), column)
        return codes, plain_times(np.array(ticks, np.int64).view(array.dtype))
    if kind in "iuf":
        low, high = array.item(array.argmin()), array.item(array.argmax())
    else:
        low = array[0]
        high = array[(array != low).argmax()]
    if low == high:
        return np.zeros(len(array), np.uint8), array[:1].tolist()
    second = array == high
    adjacent = kind in "iu" and high - low == 1
    if adjacent or np.count_nonzero(second) + np.count_nonzero(array == low) == len(array):
        found = [low, high] if kind in "iuf" else np.array([low, high]).tolist()
        return second.view(np.uint8), found
    if kind in "iu" and high - low < _DENSE_RANGE and high < 2**63:
        codes, used = without_gaps(array.astype(np.int64, copy=False) - low, high - low + 1)
        return codes, [low + offset for offset in used]
    if kind in "US":
        return codes_of_objects(array.tolist(), column)
    distinct, codes = np.unique(array, return_inverse=True)
    return codes, distinct.tolist()


def codes_of_objects(items: Sequence[Hashable], column: Column) -> tuple[Array, list[Hashable]]:
    try:
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise InputError("input.not_a_column", what=column.title, kind="list[list]") from None
    kind = np.uint8 if len(codes) <= 256 else np.intp
    return np.fromiter(map(codes.__getitem__, items), kind, len(items)), list(codes)


def codes_of_series(series: "Series[Any]", column: Column) -> tuple[Array, list[Hashable]]:
    if (series.dtype.is_numeric() or series.dtype.is_boolean()) and not series.null_count():
        return codes_of_array(series.to_numpy(), column)
    if series.implementation.is_pandas_like():
        codes, found = series.to_native().factorize(use_na_sentinel=False)
        return codes, found.tolist()
    if series.dtype.is_numeric() or series.dtype.is_nested() or series.null_count() == len(series):
        return codes_of_objects(series.to_list(), column)
    import narwhals

    if getattr(series.dtype, "time_unit", None) == "ns":  # Python's times end at microseconds
        if isinstance(series.dtype, narwhals.Datetime):
            coarse = series.cast(narwhals.Datetime("us", series.dtype.time_zone))
        else:
            coarse = series.cast(narwhals.Duration("us"))
        if (coarse.cast(series.dtype) != series).any():
            return codes_of_array(series.to_numpy(), column)
        series = coarse
    if series.dtype in (narwhals.Categorical, narwhals.Enum):  # which may have unused values
        series = series.cast(narwhals.String)
    if series.implementation.is_polars():
        return codes_of_polars(series.to_native())
    encoded = series.to_native().dictionary_encode(null_encoding="encode").combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def codes_of_polars(cells: "pl.Series") -> tuple[Array, list[Hashable]]:
    import polars as pl

    if cells.dtype == pl.String and not cells.has_nulls():
        is_other = cells != cells[0]
        other = cells[is_other.arg_max() or 0]
        if not is_other.any():
            return np.zeros(len(cells), np.uint8), [other]
        if (cells == other).sum() == is_other.sum():
            return is_other.to_numpy().view(np.uint8), [cells[0], other]
    values = cells.unique(maintain_order=True)
    kind = pl.UInt8 if len(values) <= 256 else pl.UInt32
    codes = cells.replace_strict(values, pl.int_range(len(values), eager=True), return_dtype=kind)
    return codes.to_numpy(), values.to_list()
