"""Counts that need the rows themselves, once the thresholds are known. Batches add up."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums, Counts, Weights
from fourfold.core.counting import count_groups
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.columns import Categories
from fourfold.inputs.labels import group_name
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.language.text import fold_width
from fourfold.stats.paired_table import PairedTable

MOST_GROUPS = 20_000

GroupValue = float | str | None


class Grouping(NamedTuple):
    """A ``by`` column whose values are distinct, tidy and in reading order."""

    values: list[GroupValue]
    codes: Array

    @staticmethod
    def check(column: Categories) -> None:
        """Refuse an id column at once. The exact limit applies once the values are tidied."""
        if len(column.values) > 2 * MOST_GROUPS:
            raise InputError("input.too_many_groups", what=column.title, limit=MOST_GROUPS)

    @classmethod
    def of(cls, column: Categories) -> "Grouping":
        cls.check(column)
        tidy = [_tidy(value) for value in column.values]
        texts = {value for value in tidy if isinstance(value, str)}
        tidy = [str(v) if v is not None and str(v) in texts else v for v in tidy]  # 1 beside "1"
        values = _in_order(column.title, tidy)
        return cls(values, _places(tidy, values).take(column.codes))


def _places(values: Sequence[GroupValue], among: Sequence[GroupValue]) -> Array:
    places = {value: place for place, value in enumerate(among)}
    return np.array([places[value] for value in values], np.intp)


def _tidy(value: object) -> GroupValue:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    if value is None or isinstance(value, int):
        return value
    return group_name(fold_width(str(value))) or None


@lru_cache(2 * MOST_GROUPS)  # every batch of a large file brings the same values again
def _reading_order(value: GroupValue) -> tuple[object, ...]:
    """Numbers by size, then text with "ward 2" before "ward 10", then the missing value."""
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    parts = re.split("([0-9]+)", value.casefold())
    return 1, [part.zfill(20) if i % 2 else part for i, part in enumerate(parts)], value


def _in_order(title: object, values: Sequence[GroupValue]) -> list[GroupValue]:
    if len(distinct := set(values)) > MOST_GROUPS:
        raise InputError("input.too_many_groups", what=title, limit=MOST_GROUPS)
    return sorted(distinct, key=_reading_order)


@dataclass(frozen=True)
class GroupCounts:
    """Arrays with an entry for each value of a column."""

    title: object
    values: list[GroupValue]
    rows: ClassSums[Array]  # with their frequencies, but not their weights
    models: list[Counts]

    @classmethod
    def of(cls, title: object, by: Grouping, flags: list[Mask], sample: Sample) -> "GroupCounts":
        actual, weights, size = sample.actual, sample.weights, len(by.values)
        models = [count_groups(actual, flagged, weights, by.codes, size) for flagged in flags]
        counts = models[0]
        if weights and weights.weighted:
            frequencies = Weights.of(None, weights.frequency)
            counts = count_groups(actual, actual, frequencies, by.codes, size)
        tp, fp, fn, tn = counts.cells
        return cls(title, by.values, ClassSums(np.add(tp, fn), np.add(fp, tn)), models)

    def __add__(self, other: "GroupCounts") -> "GroupCounts":
        values = _in_order(self.title, self.values + other.values)
        a, b = self._among(values), other._among(values)
        return GroupCounts(self.title, values, a.rows + b.rows, list(map(add, a.models, b.models)))

    def _among(self, values: list[GroupValue]) -> "GroupCounts":
        """With zeros for the groups that these rows lack."""
        places = _places(self.values, values)

        def spread(sums: Array) -> Array:
            return np.bincount(places, sums, len(values))

        models = [counts.map(spread) for counts in self.models]
        return GroupCounts(self.title, values, self.rows.map(spread), models)


class Pair(NamedTuple):
    """The places of two models. A difference is a's value minus b's."""

    a: int
    b: int


@dataclass(frozen=True)
class Recount:
    groups: list[GroupCounts]  # for each ``by`` column
    tables: dict[Pair, PairedTable]

    def __add__(self, other: "Recount") -> "Recount":
        tables = {pair: table + other.tables[pair] for pair, table in self.tables.items()}
        return Recount(list(map(add, self.groups, other.groups)), tables)


def recount(
    rules: Sequence[DecisionRule],
    pairs: Sequence[Pair],
    sample: Sample,
    groupings: Sequence[Grouping] | None = None,
) -> Recount:
    """Count one batch by group and by pair of models. The scores come before the predictions."""
    flags = [*map(DecisionRule.flags, rules, sample.scores), *sample.predicted]
    columns = zip(sample.by, groupings or map(Grouping.of, sample.by), strict=True)
    groups = [GroupCounts.of(column.title, by, flags, sample) for column, by in columns]
    tables = {
        pair: PairedTable.of(sample.actual, flags[pair.a], flags[pair.b], sample.weights)
        for pair in pairs
    }
    return Recount(groups, tables)
