"""Resamples and folds of rows that have their own amounts.

The rows of each step of a curve are divided by the size of their amounts, in doublings, and those
of one size share their mean. So a large amount comes and goes whole, as it would in a new sample.
"""

from typing import TYPE_CHECKING

import numpy as np

from fourfold.base.arrays import Array, ratio
from fourfold.base.counts import ClassSums, Counts
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts, accumulated, per_score
from fourfold.stats.cluster_curve import columns_of
from fourfold.stats.resampling.rows import RowResampler

if TYPE_CHECKING:
    from numpy.random import Generator

_SIZES = 12
_SMALLEST = 0.29  # of the mean amount. Not a round share, where rounding would decide


def sizes_of(rows: Rows, means: ClassSums[float], laxest: Array, lower_is_positive: bool) -> Array:
    """Σw, Σw² and Σwc, each by step, class and size of amount. Batches add up."""
    assert rows.costs is not None
    weights = rows.weights
    mass = weights.mass if weights else np.ones(len(rows.costs))
    relative = ratio(rows.costs / mass, _SMALLEST * np.where(rows.actual, *means.classes))
    size = np.frexp(np.nan_to_num(relative))[1].clip(0, _SIZES - 1)
    places = columns_of(rows, laxest, lower_is_positive) * _SIZES + size
    columns = (mass, weights.squares if weights else mass, rows.costs)
    sums = [np.bincount(places, column, len(laxest) * 2 * _SIZES) for column in columns]
    return np.reshape(sums, (3, len(laxest), 2, _SIZES))


def with_costs(drawn: CumulativeCounts, flagged: ClassSums[Array]) -> CumulativeCounts:
    """The resamples, with the amounts that each of their entries flags."""
    drawn.costs = Counts.of(flagged, flagged.at((..., -1)).map(per_score)).cells
    return drawn


class SizeResampler:
    """Draws what ``RowResampler`` does for a threshold's choice, with the rows' amounts."""

    def __init__(self, whole: CumulativeCounts, sizes: Array) -> None:
        used = sizes[0].any(axis=1)  # by step and size
        mass, squares, costs = (ClassSums(sums[:, 0][used], sums[:, 1][used]) for sums in sizes)
        rows = ClassSums(*mass.classes, squares if whole.weighted else None)
        self._rows = RowResampler(CumulativeCounts.of(rows, np.zeros(used.sum())))
        self._means = np.nan_to_num([*map(ratio, costs.classes, mass.classes)])
        self._whole, self._entries = whole, np.r_[0, used.sum(axis=1).cumsum()]

    def poisson(self, random: "Generator", draws: int) -> CumulativeCounts:
        return self._by_step(self._rows.poisson(random, draws))

    def folds(
        self, random: "Generator", folds: int, repeats: int
    ) -> tuple[CumulativeCounts, CumulativeCounts]:
        training, held_out = map(self._by_step, self._rows.folds(random, folds, repeats))
        return training, held_out

    def _by_step(self, drawn: CumulativeCounts) -> CumulativeCounts:
        steps = (..., self._entries)
        costs = accumulated(ClassSums(drawn.pos, drawn.neg).rescaled(*self._means, squares=False))
        counts = CumulativeCounts(drawn.flagged.at(steps), drawn.totals, lambda: self._whole.scores)
        return with_costs(counts, costs.at(steps))
