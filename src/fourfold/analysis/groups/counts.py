"""Each group's matrix at a model's threshold, with what its subjects add. Batches add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analysis.groups.grouping import (
    Grouping,
    GroupValue,
    Ranks,
    in_reading_order,
    places_among,
)
from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import ClassSums, Counts, Weights
from fourfold.core.counting import count_groups
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.inputs.columns import Categories
from fourfold.inputs.roles import CLUSTER, GROUP, ByRole
from fourfold.inputs.sample import Sample
from fourfold.stats.cluster_sums import CellSums, Clusters, cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.design import Design
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.slopes import slopes_of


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
        a, b = self, other
        if a.values != b.values:
            values = in_reading_order(a.title, a.values + b.values, a.ranks)
            a, b = a._among(values), b._among(values)
        total = replace(a, rows=a.rows + b.rows, counts=a.counts + b.counts)
        if a.products is None or a.products_with_all is None:
            return total
        with_all = a.products_with_all + b.products_with_all
        return replace(total, products=a.products + b.products, products_with_all=with_all)

    def _among(self, values: list[GroupValue]) -> "GroupCounts":
        """With zeros for the groups that these rows lack."""
        places = places_among(self.values, values)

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

    def effects_on(self, metrics: Sequence[CountMetric], prevalence: float | None) -> DesignEffect:
        """By metric and then by group."""
        if self.products is None:
            return NO_EFFECT
        return CellSums.of(self.counts, self.products).effects_on(metrics, prevalence)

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
        return cls(column, in_reading_order(models[0].title, values, models[0].ranks))

    def of_groups(self, groups: GroupCounts) -> Array:
        if len(groups.values) == len(self.values):
            return np.arange(len(self.values))
        return places_among(groups.values, self.values)

    def in_rows(self, sample: Sample) -> Sample:
        """The scores and the subjects, with the numbers as the only ``by`` column."""
        grouping = Grouping.of(column := sample.by[self.column])
        numbers = places_among(grouping.values, self.values).tolist()
        numbered = Categories(name=column.name, codes=grouping.codes, values=numbers)
        others = ByRole({CLUSTER: sample.others[CLUSTER], GROUP: [numbered]})
        return replace(sample, predicted=(), others=others)
