"""The calibration curve: predicted against observed, in bins of the probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, dot, increments
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, accumulated
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.design import Design
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.thinning import fewest_rows

BINS, _HALVINGS = 10, 12
MOST_BINS = BINS + _HALVINGS


def bin_bounds(cumulative: CumulativeCounts) -> Array:
    """Where each bin starts among the block's scores, highest probabilities first.

    Tied rows all go to the bin that their middle falls in. Where positives are rare, all that
    matters lies in the top tenth, so that is halved down to the size of the positive class.
    """
    total = cumulative.positives + cumulative.negatives
    halves = 0.5 ** np.arange(_HALVINGS, 0, -1) / BINS
    shares = np.r_[
        0, halves[halves * total > 0.501 * cumulative.positives], np.arange(1, BINS + 1) / BINS
    ]
    rows = cumulative.tp + cumulative.fp
    edges = shares * total * (1 + 1e-11)
    bounds: Array = (rows[1:] + rows[:-1]).searchsorted(2 * edges)
    return bounds


def bins_part(cumulative: CumulativeCounts) -> "Bins":
    """The block's part of each bin."""
    bounds = bin_bounds(cumulative)
    scores = cumulative.scores.astype(np.float64, copy=False)
    weight = cumulative.pos + cumulative.neg
    summed = [dot(weight[a:b], scores[a:b]) if a < b else 0 for a, b in pairwise(bounds)]
    return Bins(
        cumulative.flagged.at(bounds).map(increments), np.array(summed, float), np.diff(bounds)
    )


class Bins(NamedTuple):
    """Sums over the rows of each bin, from the lowest probabilities up."""

    amounts: ClassSums[Array]
    probability: Array
    distinct: Array  # how many different scores

    @classmethod
    def of(cls, parts: Sequence["Bins"]) -> "Bins":
        amounts = reduce(add, (part.amounts for part in parts))
        probability = reduce(add, (part.probability for part in parts))
        distinct = reduce(add, (part.distinct for part in parts))
        used = np.flatnonzero(amounts.positives + amounts.negatives > 0)[::-1]
        return cls(amounts.at(used), probability[used], distinct[used])

    @property
    def fewest_rows(self) -> Array:
        """A cumulative count of rows, from zero."""
        return fewest_rows(np.append(0, self.distinct.cumsum()), accumulated(self.amounts))

    def merged(self, starts: Sequence[int]) -> "Bins":
        def summed(values: Array) -> Array:
            return np.add.reduceat(values, starts)

        return Bins(self.amounts.map(summed), summed(self.probability), summed(self.distinct))


class CalibrationCurve(NamedTuple):
    """Predicted against observed, from the lowest probabilities up."""

    rows: Array  # with their weights
    positives: Array
    predicted: Array
    observed: EstimateArrays

    @property
    def error(self) -> float:
        """The mean gap between predicted and observed: the expected calibration error."""
        return float(np.average(abs(self.predicted - self.observed.value), weights=self.rows))


def curve_of(bins: Bins, inference: Inference) -> CalibrationCurve:
    positives, negatives = bins.amounts.classes
    rows = positives + negatives
    # The share of positives in a bin is the precision of flagging all its rows.
    counts = Counts.of(bins.amounts, bins.amounts)
    precision, plain = (
        COUNT_METRICS["precision"],
        replace(inference, design=Design(), prevalence=None),
    )
    observed = count_estimate(precision, counts, plain)
    if clustering := inference.design.clustering:
        inflation = clustering.bin_inflation(middles(rows[::-1])[::-1], inference.tail)
        _, low, high, method = count_estimate(precision, counts.map(lambda n: n / inflation), plain)
        observed = EstimateArrays(observed.value, low, high, inference.design.named(str(method)))
    return CalibrationCurve(rows, positives, (bins.probability / rows).clip(0, 1), observed)


def middles(rows: Array) -> Array:
    """For bins with these rows, the share of all the rows that comes before each one's middle."""
    shares: Array = (rows.cumsum() - rows / 2) / rows.sum()
    return shares
