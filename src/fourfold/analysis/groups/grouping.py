"""The values of a ``by`` column, tidied and put in the order in which people read them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.by import CROSS, MISSING_PART, Crossed, Range
from fourfold.inputs.columns import Categories, without_gaps
from fourfold.inputs.labels import group_name
from fourfold.language import InputError
from fourfold.language.text import fold_width

MOST_GROUPS = 20_000

GroupValue = float | str | Range | Crossed | None
# For each column of a breakdown, the places of its values by name, if its type orders them.
Ranks = tuple[dict[str, int], ...]


class Grouping(NamedTuple):
    """A ``by`` column whose values are distinct, tidy and in reading order."""

    values: list[GroupValue]
    codes: Array
    ranks: Ranks

    @staticmethod
    def check(column: Categories) -> None:
        """Refuse an id column at once. The exact limit applies once the values are tidied."""
        if len(column.values) > 2 * MOST_GROUPS:
            raise InputError("input.too_many_groups", what=column.title, limit=MOST_GROUPS)

    @classmethod
    def of(cls, column: Categories) -> "Grouping":
        cls.check(column)
        tidy = _all_tidy(column.values)
        ranks = tuple({str(_tidy(v)): i for i, v in enumerate(order)} for order in column.orders)
        values = in_reading_order(column.title, tidy, ranks)
        return cls(values, places_among(tidy, values).take(column.codes), ranks)

    def only(self, keep: Mask) -> "Grouping":
        codes, used = without_gaps(self.codes[keep], len(self.values))
        return Grouping([self.values[place] for place in used], codes, self.ranks)


def places_among(values: Sequence[GroupValue], among: Sequence[GroupValue]) -> Array:
    places = {value: place for place, value in enumerate(among)}
    return np.array([places[value] for value in values], np.intp)


def _all_tidy(values: Sequence[object]) -> list[GroupValue]:
    if crossed := [value.parts for value in values if isinstance(value, Crossed)]:
        columns = map(_all_tidy, zip(*crossed, strict=True))
        return list(map(Crossed, zip(*columns, strict=True)))
    tidy = [_tidy(value) for value in values]
    texts = {value for value in tidy if isinstance(value, str)}
    return [str(v) if v is not None and str(v) in texts else v for v in tidy]  # 1 beside "1"


def plain_value(value: object) -> object:
    """As a result holds it: a range or a crossing becomes its name."""
    if isinstance(value, Crossed):
        return CROSS.join(MISSING_PART if part is None else str(part) for part in value.parts)
    return str(value) if isinstance(value, Range) else value


def _tidy(value: object) -> GroupValue:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    if value is None or isinstance(value, int | Range):
        return value
    return group_name(fold_width(str(value))) or None


@lru_cache(2 * MOST_GROUPS)  # every batch of a large file brings the same values again
def _reading_order(value: GroupValue) -> tuple[object, ...]:
    """Numbers by size, then text with "ward 2" before "ward 10", then the missing value."""
    if isinstance(value, Crossed):
        return tuple(map(_reading_order, value.parts))
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    parts = re.split("([0-9]+)", value.casefold())
    return 1, [part.zfill(20) if i % 2 else part for i, part in enumerate(parts)], value


def in_reading_order(title: object, values: Sequence[GroupValue], ranks: Ranks) -> list[GroupValue]:
    if len(distinct := set(values)) > MOST_GROUPS:
        raise InputError("input.too_many_groups", what=title, limit=MOST_GROUPS)

    def as_declared(value: GroupValue) -> list[tuple[object, ...]]:
        parts = value.parts if isinstance(value, Crossed) else (value,)
        return [
            (math.inf if part is None else rank.get(str(part), math.inf), _reading_order(part))
            for part, rank in zip(parts, ranks, strict=False)
        ]

    return sorted(distinct, key=as_declared if any(ranks) else _reading_order)
