"""Counts that need the rows themselves, once the thresholds are known. Batches add up."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import ClassSums, Counts, Weights
from fourfold.core.counting import count_groups
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.inputs.by import CROSS, MISSING_PART, Crossed, Range
from fourfold.inputs.columns import Categories, without_gaps
from fourfold.inputs.labels import group_name
from fourfold.inputs.roles import CLUSTER, GROUP, ByRole
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.language.text import fold_width
from fourfold.stats.cluster_sums import CellSums, Clusters, add_if_any, cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.design import Design
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.paired_table import PairedTable
from fourfold.stats.slopes import slopes_of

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
        values = _in_order(column.title, tidy, ranks)
        return cls(values, _places(tidy, values).take(column.codes), ranks)

    def only(self, keep: Mask) -> "Grouping":
        codes, used = without_gaps(self.codes[keep], len(self.values))
        return Grouping([self.values[place] for place in used], codes, self.ranks)


def _places(values: Sequence[GroupValue], among: Sequence[GroupValue]) -> Array:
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


def _in_order(title: object, values: Sequence[GroupValue], ranks: Ranks) -> list[GroupValue]:
    if len(distinct := set(values)) > MOST_GROUPS:
        raise InputError("input.too_many_groups", what=title, limit=MOST_GROUPS)

    def as_declared(value: GroupValue) -> list[tuple[object, ...]]:
        parts = value.parts if isinstance(value, Crossed) else (value,)
        return [
            (math.inf if part is None else rank.get(str(part), math.inf), _reading_order(part))
            for part, rank in zip(parts, ranks, strict=False)
        ]

    return sorted(distinct, key=as_declared if any(ranks) else _reading_order)


@dataclass(frozen=True)
class GroupCounts:
    """One model's arrays, with an entry for each value of a column."""

    title: object
    values: list[GroupValue]
    ranks: Ranks
    rows: ClassSums[Array]  # with their frequencies, but not their weights
    counts: Counts
    # With clusters: a subject's cells in the group times themselves, and times its cells overall.
    products: Array | None = None
    products_with_all: Array | None = None

    @classmethod
    def of(
        cls, title: object, by: Grouping, flagged: Mask, sample: Sample, is_clustered: bool
    ) -> "GroupCounts":
        actual, weights, size = sample.actual, sample.weights, len(by.values)
        counts = unweighted = count_groups(actual, flagged, weights, by.codes, size)
        if weights and weights.weighted:
            frequencies = Weights.of(None, weights.frequency)
            unweighted = count_groups(actual, actual, frequencies, by.codes, size)
        tp, fp, fn, tn = unweighted.cells
        rows = ClassSums(np.add(tp, fn), np.add(fp, tn))
        if not is_clustered or sample.clusters is None:
            return cls(title, by.values, by.ranks, rows, counts)
        subjects, within = (
            Clusters.of(sample.clusters),
            Clusters.of(sample.clusters, by.codes, size),
        )
        cells, mass = cell_of_row(actual, flagged), weights and weights.mass
        own, subject = within.table(cells, 4, mass), np.empty(within.size, np.intp)
        subject[within.of_row] = subjects.of_row
        with_all = within.products(own, subjects.table(cells, 4, mass)[subject])
        return cls(title, by.values, by.ranks, rows, counts, within.products(own), with_all)

    def __add__(self, other: "GroupCounts") -> "GroupCounts":
        a, b, values = self, other, self.values
        if other.values != values:
            values = _in_order(self.title, self.values + other.values, self.ranks)
            a, b = self._among(values), other._among(values)
        products = add_if_any(a.products, b.products)
        with_all = add_if_any(a.products_with_all, b.products_with_all)
        return GroupCounts(
            self.title, values, self.ranks, a.rows + b.rows, a.counts + b.counts, products, with_all
        )

    def _among(self, values: list[GroupValue]) -> "GroupCounts":
        """With zeros for the groups that these rows lack."""
        places = _places(self.values, values)

        def spread(sums: Array) -> Array:
            wider = np.zeros((len(values), *sums.shape[1:]))
            wider[places] = sums
            return wider

        products = (p if p is None else spread(p) for p in (self.products, self.products_with_all))
        return GroupCounts(
            self.title,
            values,
            self.ranks,
            self.rows.map(spread),
            self.counts.map(spread),
            *products,
        )

    @property
    def design(self) -> Design:
        if self.products is None:
            return Design()
        return Design(Clustering(self.counts, self.products.ravel()))

    def design_at(self, places: Array) -> Design:
        """Of some groups, or of one as if it were a model."""
        if self.products is None:
            return Design()
        counts, products = self.counts.at(places), self.products[places]
        if not np.ndim(places):
            return Design(Clustering.of_matrix(counts, products))
        return Design(Clustering(counts, products.ravel()))

    def effect_on(self, metric: CountMetric, prevalence: float | None) -> DesignEffect:
        if self.products is None:
            return NO_EFFECT
        return CellSums.of(self.counts, self.products).effect_on(metric, prevalence)

    def overlap(self, keys: Iterable[str]) -> float:
        """How many groups move together because they share subjects: 1 if they share none.

        It is the variance of a rate over all the rows, divided by the sum of the groups' parts.
        The largest for the rates with these keys counts.
        """
        if self.products is None or self.products_with_all is None:
            return 1
        cells, overlaps = self.counts.map(np.sum).cells, [1.0]
        whole, parts = self.products_with_all.sum(axis=0), self.products.sum(axis=0)
        for key in keys:
            slopes = np.array(slopes_of(COUNT_METRICS[key], cells, None))
            overlaps.append(ratio(slopes @ whole @ slopes, np.asarray(slopes @ parts @ slopes)))
        return float(np.nanmax(overlaps))

    @property
    def of_the_others(self) -> tuple[Counts, Design]:
        """For each group, all the other groups together."""
        counts = of_the_others(self.counts)
        if self.products is None or (with_all := self.products_with_all) is None:
            return counts, Design()
        products = with_all.sum(axis=0) - with_all - with_all.swapaxes(1, 2) + self.products
        return counts, Design(Clustering(counts, products.ravel()))


def of_the_others(counts: Counts) -> Counts:
    """For each group, the counts of all the other groups together."""
    return counts.map(lambda cell: np.maximum(cell.sum() - cell, 0))


@dataclass(frozen=True)
class GroupNumbers:
    """Numbers the values of one ``by`` column in reading order, and alike in every batch."""

    column: int
    values: list[GroupValue]

    @classmethod
    def of(cls, models: Sequence[GroupCounts], column: int) -> "GroupNumbers":
        values = [value for groups in models for value in groups.values]
        return cls(column, _in_order(models[0].title, values, models[0].ranks))

    def of_groups(self, groups: GroupCounts) -> Array:
        if len(groups.values) == len(self.values):
            return np.arange(len(self.values))
        return _places(groups.values, self.values)

    def in_rows(self, sample: Sample) -> Sample:
        """The scores and the subjects, with the numbers as the only ``by`` column."""
        grouping = Grouping.of(column := sample.by[self.column])
        numbers = _places(grouping.values, self.values).tolist()
        numbered = Categories(name=column.name, codes=grouping.codes, values=numbers)
        others = ByRole({CLUSTER: sample.others[CLUSTER], GROUP: [numbered]})
        return replace(sample, predicted=(), others=others)


class Pair(NamedTuple):
    """The places of two models. A difference is a's value minus b's."""

    a: int
    b: int


@dataclass(frozen=True)
class Recount:
    groups: list[list[GroupCounts]]  # for each model, and then for each ``by`` column
    tables: dict[Pair, PairedTable]

    def __add__(self, other: "Recount") -> "Recount":
        groups = [list(map(add, a, b)) for a, b in zip(self.groups, other.groups, strict=True)]
        tables = {pair: table + other.tables[pair] for pair, table in self.tables.items()}
        return Recount(groups, tables)


def recount(
    rules: Sequence[DecisionRule],
    pairs: Sequence[Pair],
    is_clustered: bool,
    sample: Sample,
) -> Recount:
    """Count one batch by group and by pair of models. The scores come before the predictions."""
    flags = [*map(DecisionRule.flags, rules, sample.scores), *sample.predicted]
    groupings = list(map(Grouping.of, sample.by))
    sample = replace(sample, scores=(), predicted=flags)

    def by_group(place: int) -> list[GroupCounts]:
        own = sample.of_models(place) if groupings else sample
        kept = sample.shared_by(place)
        columns = zip(own.by, (g if kept is None else g.only(kept) for g in groupings), strict=True)
        flagged = own.predicted[place]
        return [GroupCounts.of(col.title, by, flagged, own, is_clustered) for col, by in columns]

    def side_by_side(pair: Pair) -> PairedTable:
        shared = sample.of_models(*pair)
        a, b, subjects = shared.predicted[pair.a], shared.predicted[pair.b], shared.clusters
        clusters = Clusters.of(subjects) if is_clustered and subjects is not None else None
        return PairedTable.of(shared.actual, a, b, shared.weights, clusters)

    groups = [by_group(place) for place in range(len(flags))]
    return Recount(groups, {pair: side_by_side(pair) for pair in pairs})
