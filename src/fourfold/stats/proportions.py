"""The limits of a proportion, and counts at another prevalence."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, once_for_each, ratio
from fourfold.base.counts import Cells, Counts
from fourfold.core.cumulative import CumulativeCounts

_TINY = np.finfo(float).tiny  # in place of no rows, so that their variance is zero


def z_of(tail: float) -> float:
    """The normal deviate that is exceeded with this probability."""
    from statistics import NormalDist  # slow to import

    return -NormalDist().inv_cdf(tail)


def tail_of(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def class_factors(
    positives: Numeric, negatives: Numeric, share: float | None
) -> tuple[Numeric, Numeric]:
    """What to multiply each class by, to keep the total and make positives this share of it."""
    if share is None:
        return 1, 1
    total = positives + negatives
    return ratio(share * total, positives), ratio((1 - share) * total, negatives)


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


def curve_at_prevalence(cumulative: CumulativeCounts, prevalence: float | None) -> CumulativeCounts:
    """The same at every threshold."""
    if prevalence is None:
        return cumulative
    with np.errstate(invalid="ignore"):
        return cumulative.rescaled(*class_factors(*cumulative.totals.classes, prevalence))


def wilson(hits: Numeric, misses: Numeric, z: Numeric) -> Array:
    """The score limit of Wilson (1927): the upper one for a positive z, else the lower one.

    For x hits in n rows it is (x + z²/2 + z √(x(n − x)/n + z²/4)) / (n + z²).

    >>> wilson(8, 2, np.array([-1.96, 1.96])).round(3)
    array([0.49 , 0.943])
    """
    rows = hits + misses
    centre = hits + z * z / 2
    half_width = z * np.sqrt(hits * (misses / np.maximum(rows, _TINY)) + z * z / 4)
    return ratio(centre + half_width, rows + z * z).clip(0, 1)


class Proportion(NamedTuple):
    """The effective rows of a proportion. Limits are found for these, and then weighted again.

    So weights that depend only on the class are handled exactly, and equal weights change nothing.
    """

    hits: Numeric
    misses: Numeric
    miss_weight: Numeric = 1  # where a hit weighs 1

    def flipped(self) -> "Proportion":
        return Proportion(self.misses, self.hits, 1 / self.miss_weight)

    def wilson_limits(self, z: Numeric) -> tuple[Array, Array]:
        low, high = (wilson(self.hits, self.misses, side * z) for side in (-1, 1))
        return self._low(low), self._high(high)

    def exact_limits(self, tail: float) -> tuple[Array, Array]:
        return self.exact_low(tail), self.exact_high(tail)

    def exact_low(self, tail: float) -> Array:
        """Clopper and Pearson (1934): the p at which so many hits have this chance."""
        from scipy.special import betaincinv

        return self._low(once_for_each(betaincinv, self.hits, self.misses + 1, tail))

    def exact_high(self, tail: float) -> Array:
        """Likewise, the p at which so few hits have it."""
        from scipy.special import betainccinv

        return self._high(once_for_each(betainccinv, self.hits + 1, self.misses, tail))

    def _low(self, share: Array) -> Array:
        return np.where(self.hits > 0, self._weighted(share), 0)

    def _high(self, share: Array) -> Array:
        return np.where(self.misses > 0, self._weighted(share), 1)

    def _weighted(self, share: Array) -> Array:
        weighted: Array = share / (share + (1 - share) * self.miss_weight)
        return weighted

    def surely_above(self, target: float, tail: float) -> Mask:
        """Whether so many hits have a binomial chance of at most ``tail``, at p = ``target``."""
        from scipy.special import betainc

        unweighted = target * self.miss_weight / (target * self.miss_weight + 1 - target)
        hits, misses, share = np.broadcast_arrays(self.hits, self.misses, unweighted)
        # Camp and Paulson's approximation settles all but the close calls, 100 times faster.
        with np.errstate(divide="ignore", invalid="ignore"):
            root = np.cbrt(hits * (1 - share) / ((misses + 1) * share))
            a, b = 1 / (9 * hits), 1 / (9 * (misses + 1))
            margin = ((1 - a) * root - (1 - b)) / np.sqrt(a * root**2 + b) - z_of(tail)
        doubt = 0.01 + 3 * (a + b) * (1 + z_of(tail) ** 2)
        passes: Mask = (margin > 0) & (hits > 0)
        close = ~(abs(margin) > doubt) & (hits > 0)
        passes[close] = betainc(hits[close], misses[close] + 1, share[close]) <= tail
        return passes
