"""Sums over clusters, from which design effects follow. Batches of whole clusters add up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Index, Mask, ratio
from fourfold.base.counts import BY_CLASS, CELLS, Cells, ClassSums, Counts, Weights
from fourfold.core.definitions import CountMetric, Metric
from fourfold.stats.effects import ClusterSizes, DesignEffect, ResidualSquares, design_effect
from fourfold.stats.slopes import slopes_of
from fourfold.stats.sums import Sums, SumsBy


@dataclass(frozen=True)
class CellSums(Sums):
    """The k cells of a table, along the last axis. A leading one can hold thresholds or groups."""

    sums: Array  # Σw
    squares: Array  # Σw²
    products: Array  # k × k: over the clusters, its Σw in one cell times its Σw in another

    @classmethod
    def of(cls, counts: Counts, products: Array) -> "CellSums":
        sums, squares = (
            np.stack(cells, -1, dtype=float) for cells in (counts.cells, counts.squares)
        )
        return cls(sums, squares, products)

    def at(self, index: Index) -> "CellSums":
        return CellSums(self.sums[index], self.squares[index], self.products[index])

    def _squared_totals(self, factors: Array) -> Array:
        """Over the clusters, Σ(Σ factor × cell)²."""
        total: Array = np.einsum("...i,...ij,...j", factors, self.products, factors)
        return total

    def sizes(self, chosen: Mask) -> ClusterSizes:
        ones = chosen.astype(float)
        total, squares = np.vecdot(self.sums, ones), np.vecdot(self.squares, ones)
        return ClusterSizes(total, squares, self._squared_totals(ones))

    def effect(
        self, residuals: Array, samples: Sequence[Mask], by_rarer_class: Mask | bool
    ) -> DesignEffect:
        """Of an estimate with a residual for each cell. ``samples`` mark the cells it rests on."""
        squared = residuals**2
        squares = ResidualSquares(
            of_clusters=self._squared_totals(residuals),
            of_rows=np.vecdot(squared, self.squares),
            informative=ratio(np.vecdot(squared, self.sums) ** 2, self._squared_totals(squared)),
        )
        sizes, together = list(map(self.sizes, samples)), self.sizes(np.any(samples, axis=0))
        return design_effect(squares, sizes, together, by_rarer_class)

    def effects_on(self, metrics: Sequence[CountMetric], prevalence: float | None) -> DesignEffect:
        """By metric and then by matrix, where the cells are those of a row of matrices."""
        cells = Cells(*self.sums.T)
        slopes = np.array([slopes_of(metric, cells, prevalence) for metric in metrics])
        samples = np.stack([samples_of(metric, prevalence) for metric in metrics], axis=1)
        by_rarer_class = np.array([[rests_on_rarer_class(metric)] for metric in metrics])
        return self.effect(slopes.swapaxes(1, 2), list(samples[:, :, None]), by_rarer_class)


def rests_on_rarer_class(metric: Metric) -> bool:
    """Whether the many rows of the other class, however they cluster, add little doubt.

    They do add some if the prevalence counts, or if a ratio hangs on their few mistakes.
    """
    return not metric.depends_on_prevalence and metric.high <= 1


def samples_of(metric: CountMetric, prevalence: float | None) -> Mask:
    """The cells of the two samples that a metric rests on: the classes.

    A proportion rests on its denominator alone, and its second sample is empty.
    """
    samples = (metric.denominator, ()) if metric.is_binomial(prevalence) else BY_CLASS
    return np.array([[cell in sample for cell in CELLS] for sample in samples])


@dataclass(frozen=True)
class ResidualSums(Sums):
    """Over the clusters, with U for a cluster's Σwu in a class, and A for its Σwu² in both."""

    positives: Array  # ΣU²
    negatives: Array
    mixed: Array  # ΣU₊U₋
    of_positive_rows: Array  # Σ(wu)²
    of_negative_rows: Array
    spread: Array  # ΣA
    spread_squares: Array  # ΣA²


@dataclass(frozen=True)
class ClassClusters(Sums):
    """How the two classes lie in the clusters."""

    cells: CellSums  # the positives, then the negatives
    holding: ClassSums[Array]  # how many clusters have a row of each class
    count: Array

    @property
    def sizes(self) -> list[ClusterSizes]:
        return [self.cells.sizes(chosen) for chosen in np.eye(2, dtype=bool)]

    def effect(self, sums: ResidualSums, by_rarer_class: Mask) -> DesignEffect:
        squares = ResidualSquares(
            of_clusters=sums.positives + sums.negatives + 2 * sums.mixed,
            of_rows=sums.of_positive_rows + sums.of_negative_rows,
            informative=ratio(sums.spread**2, sums.spread_squares),
        )
        together = self.cells.sizes(np.ones(2, bool))
        effect = design_effect(squares, self.sizes, together, by_rarer_class)
        return effect._replace(obuchowski=self._obuchowski(sums))

    @np.errstate(divide="ignore", invalid="ignore")
    def _obuchowski(self, sums: ResidualSums) -> Array:
        """S₁₀/m + S₀₁/n + 2S₁₁/mn over DeLong's variance, if the residuals are an AUC's."""

        def bessel(count: Array) -> Array:
            return np.where(count > 1 + 1e-9, count / (count - 1), np.nan)

        clustered = (
            bessel(self.holding.positives) * sums.positives
            + bessel(self.holding.negatives) * sums.negatives
            + 2 * bessel(self.count) * sums.mixed
        )
        m, n = (sizes.rows for sizes in self.sizes)
        delong = bessel(m) * sums.of_positive_rows + bessel(n) * sums.of_negative_rows
        return np.where(delong > 0, np.maximum(clustered, 0) / delong, 1)


class Clusters(NamedTuple):
    """Which cluster each row is in. Among groups, a subject has a cluster in each of its groups."""

    of_row: Array
    size: int  # how many clusters
    group: Array | None = None  # of each cluster
    groups: int = 1

    @classmethod
    def of(cls, subjects: Array, codes: Array | None = None, groups: int = 1) -> "Clusters":
        """From each row's subject and group."""
        subjects = subjects.astype(np.intp, copy=False)
        if codes is None:
            return cls(subjects, int(subjects.max(initial=-1)) + 1)
        pairs, of_row = np.unique(subjects * groups + codes, return_inverse=True)
        return cls(of_row, len(pairs), pairs % groups, groups)

    def total(self, amounts: Array) -> Array:
        """The sum of an amount for each cluster, in every group if there are groups."""
        if self.group is None:
            return np.asarray(amounts.sum(dtype=float))
        return np.bincount(self.group, amounts, self.groups)

    def table(self, cells: Array, width: int, amounts: Array | None) -> Array:
        """Each cluster's sum in each of ``width`` cells, from each row's cell."""
        sums = np.bincount(self.of_row * width + cells, amounts, self.size * width)
        return sums.astype(float, copy=False).reshape(self.size, width)

    def products(self, table: Array, other: Array | None = None) -> Array:
        """The sum over the clusters of each column of a table times each of the other's."""
        other = table if other is None else other
        if self.group is None:
            products: Array = np.einsum("ci,cj", table, other)
            return products
        sums = [[self.total(a * b) for b in other.T] for a in table.T]
        return np.moveaxis(np.array(sums), -1, 0)

    def classes(self, table: Array, squares: Array) -> ClassClusters:
        """From each cluster's positives and negatives, and their totals of squared weights."""
        sums = np.stack([self.total(column) for column in table.T], -1)
        holding = ClassSums(self.total(table[:, 0] > 0), self.total(table[:, 1] > 0))
        cells = CellSums(sums, squares, self.products(table))
        return ClassClusters(cells, holding, self.total(table[:, 0] + table[:, 1] > 0))

    def residual_sums(self, residuals: Array, of_rows: Array, spread: Array) -> ResidualSums:
        """From each cluster's U in the two classes, their totals of (wu)², and each one's A."""
        positives, negatives = residuals.T
        return ResidualSums(
            positives=self.total(positives**2),
            negatives=self.total(negatives**2),
            mixed=self.total(positives * negatives),
            of_positive_rows=of_rows[..., 0],
            of_negative_rows=of_rows[..., 1],
            spread=self.total(spread),
            spread_squares=self.total(spread**2),
        )


@dataclass(frozen=True)
class ClusterSums(Sums):
    """What the design effects of some metrics are made of, by key."""

    classes: ClassClusters
    residuals: SumsBy[str, ResidualSums]

    def effects(self, metric_of: Callable[[str], Metric]) -> dict[str, DesignEffect]:
        if not self.residuals:
            return {}
        by_field = zip(*(vars(sums).values() for sums in self.residuals.values()), strict=True)
        sums = ResidualSums(*map(np.array, by_field))
        by_rarer_class = np.array([rests_on_rarer_class(metric_of(key)) for key in self.residuals])
        if sums.spread.ndim > 1:  # there are groups
            by_rarer_class = by_rarer_class[:, None]
        together = self.classes.effect(sums, by_rarer_class)
        effects = DesignEffect(*np.broadcast_arrays(*together))
        return {key: effects.at(place) for place, key in enumerate(self.residuals)}


class ClusteredRows:
    """The rows of whole clusters, for the design effect of anything with a residual for each."""

    def __init__(self, actual: Mask, weights: Weights | None, clusters: Clusters) -> None:
        self._clusters, self._is_negative = clusters, ~actual
        self._weights = weights or Weights(np.ones(len(actual)))
        table = self._by_class(self._weights.mass)
        self.classes = clusters.classes(table, self._totals(self._weights.squares))

    def _by_class(self, amounts: Array) -> Array:
        return self._clusters.table(self._is_negative, 2, amounts)

    def _totals(self, amounts: Array) -> Array:
        return np.stack([self._clusters.total(sums) for sums in self._by_class(amounts).T], -1)

    def _sums(self, residuals: Array) -> ResidualSums:
        weighted = self._weights.mass * residuals
        return self._clusters.residual_sums(
            residuals=self._by_class(weighted),
            of_rows=self._totals(self._weights.squares * residuals**2),
            spread=self._by_class(weighted * residuals).sum(axis=1),
        )

    def sums(self, residuals: Iterable[tuple[str, Array]]) -> ClusterSums:
        by_key = SumsBy((key, self._sums(of_rows)) for key, of_rows in residuals)
        return ClusterSums(self.classes, by_key)


def cell_of_row(actual: Mask, flagged: Mask) -> Array:
    """Each row's place among TP, FP, FN and TN."""
    cells: Array = 2 * (~flagged).view(np.uint8) + (~actual).view(np.uint8)
    return cells
