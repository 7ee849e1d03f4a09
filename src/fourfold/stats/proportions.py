"""Limits of a proportion, with or without weights.

A weighted cell is treated as ``sum² / sum of squares`` equally heavy rows, which gives it the right
variance. Limits are found for those counts and then weighted again. So weights that depend only on
the class are handled exactly, and equal weights change nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import ratio
from fourfold.base.counts import CELLS, Cells, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.estimate import z_of

_BORROWED_ROWS = 20


def unit_weights(counts: Counts) -> Cells:
    """The weight of one effective row in each cell.

    A few rows usually miss the heavy ones, and so understate it. A cell that looks lighter than its
    class therefore borrows some rows from the class, and an empty one has only those.
    """
    if not counts.weighted:
        return Cells(1, 1, 1, 1)

    def unit(names: tuple[str, ...], otherwise: Any) -> Any:
        weight, square = counts.cells.total(names), counts.squares.total(names)
        return np.where((weight > 0) & (square > 0), ratio(square, weight), otherwise)

    def cautious(name: str, usual: Any) -> Any:
        own, rows = unit((name,), usual), getattr(counts.cells, name) / usual
        return np.maximum(own, (rows * own + _BORROWED_ROWS * usual) / (rows + _BORROWED_ROWS))

    anyone = unit(CELLS, 1)
    positive, negative = unit(("tp", "fn"), anyone), unit(("fp", "tn"), anyone)
    return Cells(*map(cautious, CELLS, (positive, negative, positive, negative)))


def class_factors(positives: Any, negatives: Any, prevalence: float) -> tuple[Any, Any]:
    """What to multiply each class by to reach this prevalence and keep the total."""
    total = positives + negatives
    return ratio(prevalence * total, positives), ratio((1 - prevalence) * total, negatives)


def at_prevalence(counts: Counts, prevalence: float | None) -> Counts:
    """The matrix with the same recall and specificity, where positives are this common."""
    if prevalence is None:
        return counts
    tp, fp, fn, tn = counts.cells
    positive, negative = class_factors(tp + fn, fp + tn, prevalence)
    factors = Cells(tp=positive, fp=negative, fn=positive, tn=negative)
    with np.errstate(invalid="ignore"):  # a missing class makes it all undefined
        return Counts(
            Cells(*(cell * f for cell, f in zip(counts.cells, factors, strict=True))),
            Cells(*(cell * f**2 for cell, f in zip(counts.squares, factors, strict=True))),
        )


def wilson(hits: Any, misses: Any, z: Any) -> Any:
    """Wilson's score limit: the upper one for a positive ``z``, the lower for a negative one."""
    rows = hits + misses
    spread = np.sqrt(hits * np.where(rows > 0, ratio(misses, rows), 0) + z * z / 4)
    return ratio(hits + z * z / 2 + z * spread, rows + z * z).clip(0, 1)


class Proportion(NamedTuple):
    """Effective counts of a proportion, and how much more a miss weighs than a hit."""

    hits: Any
    misses: Any
    tilt: Any = 1

    @classmethod
    def of(cls, metric: CountMetric, counts: Counts) -> "Proportion":
        sides = metric.numerator, metric.rest
        hits, misses = (np.asarray(counts.cells.total(side), np.float64) for side in sides)
        if not counts.weighted:
            return cls(hits, misses)
        units = unit_weights(counts)
        # One more row in every cell, so that an empty but heavy one is not overlooked.
        weights = Cells(*map(np.add, counts.cells, units))
        squares = Cells(*map(np.multiply, weights, units))
        hit, miss = (squares.total(side) / weights.total(side) for side in sides)
        return cls(hits / hit, misses / miss, miss / hit)

    def flipped(self) -> "Proportion":
        return Proportion(self.misses, self.hits, 1 / self.tilt)

    def weighted(self, share: Any) -> Any:
        """The weighted proportion that goes with a share of the effective rows."""
        return share / (share + (1 - share) * self.tilt)

    def limits(self, tail: float, *, exact: bool) -> tuple[Any, Any]:
        """Limits that each miss with probability ``tail``: Clopper and Pearson's, or Wilson's."""
        hits, misses = self.hits, self.misses
        if exact:
            from scipy.special import betainccinv, betaincinv

            low, high = betaincinv(hits, misses + 1, tail), betainccinv(hits + 1, misses, tail)
        else:
            low, high = wilson(hits, misses, -z_of(tail)), wilson(hits, misses, z_of(tail))
        low, high = np.where(hits > 0, low, 0), np.where(misses > 0, high, 1)
        return self.weighted(low), self.weighted(high)

    def surely_above(self, target: float, tail: float) -> Any:
        """Whether the one-sided exact binomial test puts the proportion above ``target``."""
        from scipy.special import betainc

        share = target * self.tilt / (target * self.tilt + 1 - target)
        hits, misses, share = np.broadcast_arrays(self.hits, self.misses, share)
        # Camp and Paulson's approximation settles all but the close calls, 100 times faster.
        with np.errstate(divide="ignore", invalid="ignore"):
            root = np.cbrt(hits * (1 - share) / ((misses + 1) * share))
            a, b = 1 / (9 * hits), 1 / (9 * (misses + 1))
            margin = ((1 - a) * root - (1 - b)) / np.sqrt(a * root**2 + b) - z_of(tail)
        doubt = 0.01 + 3 * (a + b) * (1 + z_of(tail) ** 2)
        passes = (margin > 0) & (hits > 0)
        close = ~(abs(margin) > doubt) & (hits > 0)
        passes[close] = betainc(hits[close], misses[close] + 1, share[close]) <= tail
        return passes
