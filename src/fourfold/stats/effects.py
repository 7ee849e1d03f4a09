"""The design effect: how many times the variance of independent rows that of clustered rows is.

An estimate is about a sum of residuals u, one for each row. Independent rows give it the variance
Σ(wu)². Clusters give it ΣU², where U is a cluster's own Σwu. With few clusters, or few mistakes,
that ratio is poorly known, so it starts from a usual value and follows the data as they grow
(ours): see "Clusters" in docs/methods.md.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Index, Mask, Numeric, ratio
from fourfold.stats.proportions import tail_of, z_of

_USUAL_CORRELATION = 0.5  # between two rows of a cluster
_BORROWED_CLUSTERS = 3


class DesignEffect(NamedTuple):
    """Numbers, or arrays with an entry for each threshold or group. The defaults change nothing."""

    ratio: Numeric = 1
    freedom: Numeric = math.inf  # of Student's t, which allows for the doubt about the ratio
    obuchowski: Numeric = 1  # for an AUC: the variance of Obuchowski (1997) over DeLong's

    def at(self, index: Index) -> "DesignEffect":
        return DesignEffect(*(np.asarray(part)[index] if np.ndim(part) else part for part in self))

    def critical_value(self, tail: float) -> Numeric:
        """How many standard errors an estimate strays upwards with this probability."""
        if isinstance(self.freedom, float) and self.freedom == math.inf:
            return z_of(tail)
        from scipy.special import stdtrit

        value: Array = -stdtrit(self.freedom, tail)
        return value

    def inflation(self, tail: float) -> Numeric:
        """What to divide counts by, for normal limits to hold (Korn and Graubard 1998)."""
        tail = tail if abs(tail - 0.5) > 1e-6 else 0.5 - 1e-6  # where t / z would be 0/0
        return self.ratio * (self.critical_value(tail) / z_of(tail)) ** 2

    def p_value(self, difference: float, error: float) -> float:
        """The two-sided p-value of a difference with this standard error."""
        if abs(difference) < 1e-14:
            return 1.0
        if not error > 0:
            return math.nan
        if self.freedom == math.inf:
            return 2 * tail_of(abs(difference) / error)
        from scipy.special import stdtr

        return 2 * float(stdtr(self.freedom, -abs(difference) / error))

    def corrected(self, p_value: float) -> float:
        """The p-value of a test that took the ratio as known, now with Student's t."""
        if self.freedom == math.inf or not 0 < p_value < 1:
            return p_value
        return self.p_value(z_of(p_value / 2), 1)


NO_EFFECT = DesignEffect()


class ClusterSizes(NamedTuple):
    """Over the rows that a metric rests on, with weights w and clusters' totals W."""

    total: Array  # Σw
    row_squares: Array  # Σw²
    cluster_squares: Array  # ΣW²

    @property
    def rows(self) -> Array:
        return ratio(np.square(self.total), self.row_squares)

    @property
    def clusters(self) -> Array:
        """As many clusters of one size would say as much."""
        return ratio(np.square(self.total), self.cluster_squares)


class ResidualSquares(NamedTuple):
    of_clusters: Array  # ΣU²
    of_rows: Array  # Σ(wu)²
    informative: Array  # among about how many clusters the squared residuals are spread


def trust_in(informative: Array) -> Array:
    """The weight of an observed ratio that rests on so many clusters, against the usual one."""
    evidence = np.fmax(np.nan_to_num(informative, posinf=0) - 1, 0)
    trust: Array = evidence / (evidence + _BORROWED_CLUSTERS)
    return trust


@np.errstate(divide="ignore", invalid="ignore")
def design_effect(
    squares: ResidualSquares,
    samples: Sequence[ClusterSizes],
    together: ClusterSizes,
    by_rarer_class: Mask | bool = False,
) -> DesignEffect:
    """For an estimate from one or two ``samples`` of rows, such as the two classes.

    The ratio is the geometric mean of the observed one and of the usual one, 1 + ρ(size − 1),
    weighted by the informative clusters and by a few borrowed ones. It is never below the observed.

    With ``by_rarer_class``, the size is at most Σ(1 / clusters) / Σ(1 / rows): the effect if rows
    were copies, for an estimate to whose variance each class adds about one over its rows.
    """
    rows = np.array([sample.rows for sample in samples])
    clusters = np.array([sample.clusters for sample in samples])
    shares = np.nan_to_num(1 / clusters / np.nansum(1 / clusters, axis=0))  # of the variance
    size = np.nansum(shares * rows / clusters, axis=0)
    size = np.where(size > 1 + 1e-12, size, 1)
    # Residuals sum to zero, which takes one cluster's worth from ΣU² and one row's from Σ(wu)².
    bessel = np.nansum(shares * (1 - 1 / rows) / np.fmax(1 - 1 / clusters, 0.5), axis=0)
    observed = np.nan_to_num(bessel * squares.of_clusters / squares.of_rows, posinf=0)
    trust = trust_in(squares.informative)
    # Two subjects who are missed in every row are few, but their rows are not more than two misses.
    # Where no row is missed, nothing shows that a subject's rows are more than copies.
    correlation = np.where(squares.informative > 0, _USUAL_CORRELATION, 1)
    of_copies = np.nansum(1 / clusters, axis=0) / np.nansum(1 / rows, axis=0)
    usual_size = np.where(by_rarer_class, np.fmin(of_copies, size), size)
    usual = np.fmax(1 + correlation * (usual_size - 1), observed)
    effect = np.fmax(observed, 1) ** trust * usual ** (1 - trust)

    satterthwaite = 1 / np.nansum(shares**2 / np.fmax(clusters - 1, 1), axis=0)
    freedom = np.fmax(np.fmin(satterthwaite, together.clusters - 1), 1)
    # The limits for independent rows allow for few rows already, so single rows need no t.
    return DesignEffect(effect, freedom / (1 - 1 / size), np.ones_like(effect))
