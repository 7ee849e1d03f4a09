"""Values as strict JSON data, and back again. Each ``encode`` stands beside its ``decode``.

A dataclass or a named tuple is saved field by field, and its annotations say how to read it back.
So a new field is declared once, in its class.

>>> from fourfold.core.decision_rule import DecisionRule
>>> saved = encode(DecisionRule(math.inf, ">"))
>>> saved, decode(DecisionRule, saved)
({'value': 'inf', 'sign': '>'}, DecisionRule(value=inf, sign='>'))
"""

import math
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, SupportsFloat, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from fourfold.base.arrays import BFLOAT16, Array
from fourfold.language import LANGUAGES, Listing, Message, Option, Phrase, Placeholder, Quoted
from fourfold.stats.estimate import Estimate

Record = dict[str, Any]  # an object of JSON
T = TypeVar("T")

_field_types: Callable[[type], dict[str, object]] = cache(get_type_hints)
_NOT_FINITE: dict[object, float] = {None: math.nan, "inf": math.inf, "-inf": -math.inf}
_MOST_LISTED = 1_000_000
_NUMBER_TYPE = re.compile(r"bool|(u?int|b?float)[0-9]+")
# The first part of a key names a file of the catalogue.
_MESSAGE_KEY = re.compile(r"[a-z_]+(\.[\w-]+)+", re.ASCII)


def encode(value: object) -> object:
    """What has no form here, such as a path, is refused."""
    if isinstance(value, Phrase):
        return encode_phrase(value)
    if value is None or isinstance(value, str | int | float | np.generic):
        return encode_number(value)
    if isinstance(value, np.ndarray):
        return _encode_array(value)
    if isinstance(value, Estimate):
        return encode_estimate(value)
    if _field_types(value.__class__):
        return encode_fields(value)
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if not isinstance(value, Mapping):
        raise TypeError(f"a record cannot hold a {type(value).__name__}")
    if all(isinstance(key, str) for key in value):
        return {key: encode(item) for key, item in value.items()}
    return encode(list(value.items()))


def decode(annotation: object, saved: Any) -> Any:
    """The value of this type that was encoded as ``saved``. Other data raises an error."""
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType) and NoneType in parts:
        return None if saved is None else decode(parts[0], saved)
    if kind is Phrase or kind is Message:
        return _of_type(kind, decode_phrase(saved))
    if kind is object or (str in parts and kind in (Union, UnionType) and isinstance(saved, str)):
        return saved
    if kind in (str, bool, int):
        return _of_type(kind, saved)
    if kind is Literal:
        return parts[parts.index(saved)]
    if kind is Estimate:
        return decode_estimate(saved)
    if isinstance(kind, type) and _field_types(kind):
        return decode_fields(kind, saved)
    if kind is list or kind is tuple:  # whose items are all of one type
        return kind(decode(parts[0], item) for item in _of_type(list, saved))
    if kind is Mapping or kind is dict:
        pairs = saved.items() if isinstance(saved, dict) else saved
        return {decode(parts[0], key): decode(parts[1], item) for key, item in pairs}
    if kind is not float and isinstance(saved, list | dict):
        return _decode_array(saved)
    return decode_number(saved)


def _of_type(kind: type[T], saved: object) -> T:
    if not isinstance(saved, kind):
        raise TypeError(f"found {type(saved).__name__} in place of {kind.__name__}")
    return saved


def encode_fields(value: object, without: Container[str] = ()) -> Record:
    names = (name for name in _field_types(value.__class__) if name not in without)
    return {name: encode(getattr(value, name)) for name in names}


def decode_fields(kind: type[T], record: Record, **given: object) -> T:
    """A field that is neither ``given`` nor in the record has its default."""
    types = _field_types(kind)
    names = [name for name in types if name in _of_type(dict, record) and name not in given]
    return kind(**{name: decode(types[name], record[name]) for name in names}, **given)


def encode_number(value: object) -> object:
    """NaN is null, and infinity is text."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def decode_number(saved: object) -> float:
    return saved if isinstance(saved, int | float) else _NOT_FINITE[saved]


def encode_argument(value: object) -> object:
    """What a user passed, in whatever type, as plain data that can be passed again."""
    value = encode_number(value)
    if isinstance(value, Mapping):
        return {str(key): encode_argument(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode_argument(item) for item in value]
    if value is None or isinstance(value, str | int):
        return value
    return encode_number(float(value)) if isinstance(value, SupportsFloat) else str(value)


def _encode_array(array: Array) -> object:
    """A list, with its type unless that is float64. Scores are compared in their own type."""
    if array.ndim == 0:
        return encode_number(array.item())
    values = [encode_number(value) for value in array.tolist()]
    if array.dtype == np.float64:
        return values
    return {"dtype": "bfloat16" if array.dtype.metadata else str(array.dtype), "values": values}


def _decode_array(saved: Record | list[object]) -> Array:
    typed: Record = saved if isinstance(saved, dict) else {"dtype": "float64", "values": saved}
    dtype, values = typed["dtype"], typed["values"]
    if not _NUMBER_TYPE.fullmatch(dtype):
        raise TypeError("an array holds numbers")
    return np.array(list(map(decode_number, values)), BFLOAT16 if dtype == "bfloat16" else dtype)


def encode_estimate(estimate: Estimate, *, with_message: bool = True) -> Record:
    record = encode_fields(estimate, without=["reason"])
    if estimate.reason:
        record["reason"] = estimate.reason.text()
        if with_message:
            record["message"] = encode_phrase(estimate.reason)
    return record


def decode_estimate(record: Record) -> Estimate:
    return decode_fields(Estimate, record, reason=decode(Message | None, record.get("message")))


def encode_phrase(value: object) -> object:
    """A phrase or one of its values, so that it can be worded again in any language."""
    match value:
        case Message():
            values = {name: encode_phrase(item) for name, item in value.values.items()}
            return {"key": value.key, "values": values}
        case Listing():  # of thousands of groups, only a few are ever shown
            return {"listing": list(map(encode_phrase, value.shown)), "count": len(value.items)}
        case Quoted():
            return {"file" if isinstance(value.value, Path) else "quoted": str(value.value)}
        case Option():
            return {"option": value.name, "value": encode_phrase(value.value)}
        case Placeholder():
            return {"placeholder": value.word}
        case float() if not math.isfinite(value):
            return {"number": encode_number(value)}
        case None | str() | int() | float() | np.generic():
            return encode_number(value)
    return str(value)  # as the message would show it


def decode_phrase(saved: object) -> Any:
    match saved:
        case {"key": str(key), "values": dict(values)} if _MESSAGE_KEY.fullmatch(key):
            return _decode_message(key, values)
        case {"listing": list(shown), "count": int(count)} if count <= _MOST_LISTED:
            return Listing([*map(decode_phrase, shown), *[None] * (count - len(shown))], len(shown))
        case {"quoted": str(text)}:
            return Quoted(text)
        case {"file": str(name)}:
            return Quoted(Path(name))
        case {"option": str(name), "value": value} if name.isidentifier():
            return Option(name, decode_phrase(value))
        case {"placeholder": str(word)} if word.isprintable():
            return Placeholder(word)
        case {"number": number}:
            return decode_number(number)
        case None | str() | int() | float():
            return saved
    raise TypeError("not a phrase")


def _decode_message(key: str, values: Record) -> Message:
    """It is worded once now, which fails unless the catalogues have it with these fields."""
    message = Message(key, **{name: decode_phrase(item) for name, item in values.items()})
    try:
        for lang in LANGUAGES:
            message.text(lang)
    except OSError:
        raise KeyError(key) from None
    return message


def as_rows(columns: Mapping[str, Array]) -> list[Record]:
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, map(encode_number, row), strict=True)) for row in rows]


def as_columns(rows: Sequence[Record], names: Iterable[str]) -> Record:
    return {name: [row[name] for row in rows] for name in names}
