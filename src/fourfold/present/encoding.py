"""Values as strict JSON data, and back again. Each ``encode`` stands beside its ``decode``.

A dataclass or a named tuple is saved field by field, and its annotations say how to read it back.
So a new field is declared once, in its class.

>>> from fourfold.core.decision_rule import DecisionRule
>>> saved = encode(DecisionRule(math.inf, ">"))
>>> saved, decode(DecisionRule, saved)
({'value': 'inf', 'sign': '>'}, DecisionRule(value=inf, sign='>'))
"""

import math
from collections.abc import Callable, Container, Mapping
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, SupportsFloat, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from fourfold.base.arrays import BFLOAT16, Array
from fourfold.language import Listing, Message, Option, Phrase, Placeholder, Quoted
from fourfold.stats.estimate import Estimate

Record = dict[str, Any]  # an object of JSON
T = TypeVar("T")

_field_types: Callable[[type], dict[str, object]] = cache(get_type_hints)
_NOT_FINITE: dict[object, float] = {None: math.nan, "inf": math.inf, "-inf": -math.inf}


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
    """The value of this type that was encoded as ``saved``."""
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType) and NoneType in parts:
        return None if saved is None else decode(parts[0], saved)
    if kind in (Phrase, Message):
        return decode_phrase(saved)
    if kind in (str, object):
        return saved
    if kind is Estimate:
        return decode_estimate(saved)
    if isinstance(kind, type) and _field_types(kind):
        return decode_fields(kind, saved)
    if kind is list or kind is tuple:  # whose items are all of one type
        return kind(decode(parts[0], item) for item in saved)
    if kind is Mapping:
        pairs = saved.items() if isinstance(saved, dict) else saved
        return {decode(parts[0], key): decode(parts[1], item) for key, item in pairs}
    return _decode_array(saved) if isinstance(saved, list | dict) else decode_number(saved)


def encode_fields(value: object, without: Container[str] = ()) -> Record:
    names = (name for name in _field_types(value.__class__) if name not in without)
    return {name: encode(getattr(value, name)) for name in names}


def decode_fields(kind: type[T], record: Record, **given: object) -> T:
    """A field that is neither ``given`` nor in the record has its default."""
    types = _field_types(kind)
    names = [name for name in types if name in record and name not in given]
    return kind(**{name: decode(types[name], record[name]) for name in names}, **given)


def encode_number(value: object) -> object:
    """NaN is null, and infinity is text."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def decode_number(saved: Any) -> float:
    return _NOT_FINITE.get(saved, saved)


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
    dtype, values = (saved["dtype"], saved["values"]) if isinstance(saved, dict) else (float, saved)
    return np.array(list(map(decode_number, values)), BFLOAT16 if dtype == "bfloat16" else dtype)


def encode_estimate(estimate: Estimate, *, with_message: bool = True) -> Record:
    record = encode_fields(estimate, without=["reason"])
    if estimate.reason:
        record["reason"] = estimate.reason.text()
        if with_message:
            record["message"] = encode_phrase(estimate.reason)
    return record


def decode_estimate(record: Record) -> Estimate:
    return decode_fields(Estimate, record, reason=decode_phrase(record.get("message")))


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
        case {"key": key, "values": values}:
            return Message(key, **{name: decode_phrase(item) for name, item in values.items()})
        case {"listing": shown, "count": count}:
            return Listing([*map(decode_phrase, shown), *[None] * (count - len(shown))], len(shown))
        case {"quoted": text}:
            return Quoted(text)
        case {"file": name}:
            return Quoted(Path(name))
        case {"option": name, "value": value}:
            return Option(name, decode_phrase(value))
        case {"placeholder": word}:
            return Placeholder(word)
        case {"number": number}:
            return decode_number(number)
    return saved
