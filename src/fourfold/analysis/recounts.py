"""Counts that need the rows themselves, once the thresholds are known. Batches add up."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import Cells, Counts
from fourfold.core.counting import count_groups
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.columns import Categories
from fourfold.inputs.labels import group_name
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.language.text import fold_width

MOST_GROUPS = 20_000


class Grouping(NamedTuple):
    """A ``by`` column whose values are distinct, tidy and in reading order."""

    values: list[Any]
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
        places = {value: place for place, value in enumerate(values)}
        return cls(values, np.array([places[value] for value in tidy], np.intp).take(column.codes))


def _tidy(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    if value is None or isinstance(value, int):
        return value
    return group_name(fold_width(str(value))) or None


@lru_cache(2 * MOST_GROUPS)  # every batch of a large file brings the same values again
def _reading_order(value: Any) -> tuple[Any, ...]:
    """Numbers by size, then text with "ward 2" before "ward 10", then the missing value."""
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    parts = re.split("([0-9]+)", value.casefold())
    return 1, [part.zfill(20) if i % 2 else part for i, part in enumerate(parts)], value


def _in_order(title: Any, values: Sequence[Any]) -> list[Any]:
    if len(distinct := set(values)) > MOST_GROUPS:
        raise InputError("input.too_many_groups", what=title, limit=MOST_GROUPS)
    return sorted(distinct, key=_reading_order)


@dataclass(frozen=True)
class GroupCounts:
    """For each value of a column: its class totals, then each model's cells and their squares."""

    title: Any
    values: list[Any]
    table: Array

    def __add__(self, other: "GroupCounts") -> "GroupCounts":
        values = _in_order(self.title, self.values + other.values)
        places = {value: place for place, value in enumerate(values)}
        table = np.zeros((len(values), self.table.shape[1]))
        for part in (self, other):
            table[[places[value] for value in part.values]] += part.table
        return GroupCounts(self.title, values, table)

    @property
    def class_rows(self) -> Array:
        return self.table[:, :2].astype(np.int64)

    def counts(self, model: int, weighted: bool) -> Counts:
        columns = self.table[:, 2 + 8 * model :].T
        cells = Cells(*columns[:4].copy())
        return Counts(cells, Cells(*columns[4:8].copy()) if weighted else None)


@dataclass(frozen=True)
class Recount:
    groups: list[GroupCounts]
    pairs: Array  # for each pair of models, the paired table and its squares

    def __add__(self, other: "Recount") -> "Recount":
        groups = [a + b for a, b in zip(self.groups, other.groups, strict=True)]
        return Recount(groups, self.pairs + other.pairs)


def recount(
    rules: Sequence[DecisionRule],
    pairs: Sequence[tuple[int, int]],
    sample: Sample,
    groupings: Sequence[Grouping] | None = None,
) -> Recount:
    """Count one batch by group and by pair of models. The scores come before the predictions."""
    flags = [*map(DecisionRule.flags, rules, sample.scores), *sample.predicted]
    groups = [
        _group_counts(column, grouping, flags, sample)
        for column, grouping in zip(
            sample.by, groupings or map(Grouping.of, sample.by), strict=True
        )
    ]
    weights, tables = sample.weights, []
    amounts = [weights.mass, weights.squares] if weights else [None]
    for a, b in pairs:
        cell = sample.actual.view(np.uint8) * 4 + flags[a].view(np.uint8) * 2 + flags[b]
        sums = [np.bincount(cell, amount, 8) for amount in amounts]
        tables.append([sums[0], sums[-1]])
    return Recount(groups, np.array(tables, np.float64))


def _group_counts(
    column: Categories, grouping: Grouping, flags: list[Mask], sample: Sample
) -> GroupCounts:
    values, codes = grouping
    weights, columns = sample.weights, []
    for flagged in flags:
        counts = count_groups(sample.actual, flagged, weights, codes, len(values))
        columns += [*counts.cells, *counts.squares]
    if counts.weighted:
        rows = None if weights is None else weights.frequency
        class_rows = np.bincount(2 * codes + ~sample.actual, rows, 2 * len(values)).reshape(-1, 2).T
    else:
        class_rows = np.array(
            [counts.cells.tp + counts.cells.fn, counts.cells.fp + counts.cells.tn]
        )
    return GroupCounts(column.title, values, np.array([*class_rows, *columns], np.float64).T)
