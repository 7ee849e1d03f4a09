"""What is assumed of the scores: some increasing function of them is normal within each class.

A row is right where a standard normal deviate is below h = Φ⁻¹(value). For AUC the same holds of a
pair of rows, and two pairs that share one row have half the correlation. So every variance here
is a covariance of two such events.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from fourfold.base.arrays import Array, Numeric
from fourfold.base.bisection import bisect
from fourfold.base.counts import ClassSums
from fourfold.planning.request import Request

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)


def covariance(a: Numeric, b: Numeric, correlation: float) -> Array:
    """Of two events with chances a and b, whose normal deviates have this correlation r.

    It is the integral of exp(−(h² + k² − 2hk sin θ) / 2cos²θ) / 2π for θ from 0 to arcsin r.

    >>> round(float(covariance(0.5, 0.5, 0.5)), 4)  # 1/12
    0.0833
    """
    h, k = (np.asarray(ndtri(chance))[..., None] for chance in (a, b))
    end = np.arcsin(correlation)
    angle = end * (_NODES + 1) / 2
    density = np.exp(-(h * h + k * k - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2))
    integral: Array = density @ _WEIGHTS * end / (4 * np.pi)
    return integral


def row_covariance(a: Numeric, b: Numeric, correlation: float, is_auc: bool) -> Array:
    """Of what a row adds to two metrics: being right, or for AUC its DeLong placement."""
    return covariance(a, b, correlation / 2 if is_auc else correlation)


def auc_covariance(
    a: Numeric, b: Numeric, correlation: float, rows: ClassSums[Array], spread: float
) -> Array:
    """Of two AUCs in independent rows, from the pairs that share both rows or only one.

    The positives' scores have ``spread`` times the standard deviation of the negatives'.
    """
    (m, n), of_positive = rows.classes, spread**2 / (1 + spread**2)
    both, positive, negative = (
        covariance(a, b, correlation * part) for part in (1, of_positive, 1 - of_positive)
    )
    total: Array = (both + (n - 1) * positive + (m - 1) * negative) / (m * n)
    return total


def result_correlation(of_scores: float, a: float, b: float, is_auc: bool) -> float:
    """The correlation of what a row adds to two metrics, where the scores have this one."""
    most = np.sqrt(row_covariance(a, a, 1, is_auc) * row_covariance(b, b, 1, is_auc))
    return float(row_covariance(a, b, of_scores, is_auc) / most)


def score_correlation(of_results: float, a: float, b: float, is_auc: bool) -> float:
    """The inverse of ``result_correlation``, or else as near as a correlation can come."""
    lowest = -1 + 1e-9  # a plan needs one above −1
    found = bisect(lambda r: result_correlation(float(r), a, b, is_auc) < of_results, lowest, 1)
    return float(found)


class ResidualShape(NamedTuple):
    """The rows' residuals u in an estimate."""

    effect: float  # the true design effect
    skewness: float  # E u³ / (E u²)^1.5
    kurtosis: float  # E u⁴ / (E u²)², which is high where a few rows hold the variance

    def correlation_within(self, size: float) -> float:
        """ρ in effect = 1 + (size − 1) ρ, for subjects of this size."""
        return min((self.effect - 1) / (size - 1), 1) if size > 1 else 1


@lru_cache
def residuals(request: Request, a: float, b: float | None = None) -> ResidualShape:
    """Of a model with the value ``a``, or of its difference from ``b`` on the same rows."""
    clusters, is_auc, between = request.clusters, request.is_auc, request.correlation or 0
    shape = (
        _auc_shape(a, b, between, request.spread) if is_auc else _proportion_shape(a, b, between)
    )
    if clusters is None:
        return ResidualShape(1, *shape)

    def shared(correlation: float) -> float:
        """The covariance of two rows whose scores have this correlation."""
        own = row_covariance(a, a, correlation, is_auc)
        if b is None:
            return float(own)
        mixed = row_covariance(a, b, correlation * between, is_auc)
        return float(own + row_covariance(b, b, correlation, is_auc) - 2 * mixed)

    within = clusters.correlation or 0
    if not is_auc:  # it was given for being right, and not for the scores
        within = score_correlation(within, request.value, request.value, is_auc)
    effect = clusters.effect or 1 + (clusters.size - 1) * shared(within) / shared(1)
    return ResidualShape(effect, *shape)


def discordant(a: float, b: float, correlation: float) -> tuple[float, float]:
    """The chances that only the first model is right, and that only the second is."""
    both = a * b + float(covariance(a, b, correlation))
    return max(a - both, 1e-12), max(b - both, 1e-12)


def _shape(values: Array, chances: Array) -> tuple[float, float]:
    """The skewness and the kurtosis."""
    centred = values - np.sum(values * chances)
    standard = centred / np.sqrt(np.sum(centred**2 * chances))
    return float(np.sum(standard**3 * chances)), float(np.sum(standard**4 * chances))


def _proportion_shape(a: float, b: float | None, correlation: float) -> tuple[float, float]:
    up, down = (a, 0) if b is None else discordant(a, b, correlation)
    return _shape(np.array([1, 0, -1]), np.array([up, 1 - up - down, down]))


def _auc_shape(a: float, b: float | None, correlation: float, spread: float) -> tuple[float, float]:
    """Of both classes' placements together. The wider class has the more extreme ones."""
    deviates, weights = np.polynomial.hermite_e.hermegauss(40)
    first, own = deviates[:, None], np.array([spread, 1 / spread])[:, None, None]
    second = correlation * first + np.sqrt(1 - correlation**2) * deviates
    placements = ndtr(np.sqrt(1 + own**2) * ndtri(a) + own * first)
    if b is not None:
        placements = placements - ndtr(np.sqrt(1 + own**2) * ndtri(b) + own * second)
    return _shape(placements, np.outer(weights, weights) / (4 * np.pi))
