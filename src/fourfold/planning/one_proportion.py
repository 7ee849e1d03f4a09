"""The power for one model's recall, specificity or precision.

Independent rows give whole counts, whose chances are summed. In clusters the counts are divided by
a design effect that varies from sample to sample, so the estimate is taken as continuous.
"""

import numpy as np
from scipy.special import betaln

from fourfold.base.arrays import Array, Numeric
from fourfold.planning.expected_effect import ExpectedEffect
from fourfold.planning.normal_scores import residuals
from fourfold.planning.outcomes import (
    Binomial,
    Limits,
    beta_quantiles,
    binomial,
    chance_of_enough,
    chance_of_slack,
    off_ends,
)
from fourfold.planning.request import Request
from fourfold.stats.proportions import Proportion, z_of

_ALIKE_FROM = 10_000  # hits and misses, with which Wilson's limits stand in for the slow exact ones


def limits(
    request: Request, value: Numeric, subjects: Array, true_value: float, by_chance: Numeric = 1
) -> Limits:
    """The interval of a ``value`` that is observed in so many subjects.

    The sample shows ``by_chance`` times the design effect that usually goes with that value.
    """
    expected = ExpectedEffect.of(request, (subjects,), true_value)
    seen = _effect_seen_with(request, value, true_value) * by_chance
    effect = expected.used(np.minimum(seen, max(request.size, expected.residuals.effect)))
    rows = subjects * request.size / effect.inflation(request.methods.tail)
    return _limits_of(request, value, rows, true_value)


def _correlation_of_results(request: Request, value: float) -> float:
    """Within a subject, kept just inside 0 and 1 as a beta-binomial needs."""
    return min(max(residuals(request, value).correlation_within(request.size), 1e-6), 1 - 1e-6)


def _effect_seen_with(request: Request, observed: Numeric, value: float) -> Array:
    """The design effect that goes with an estimate: many misses tend to be whole subjects' misses.

    By the beta-binomial's third moment, the variance of subjects' sums rises with the estimate at
    the slope (1 − 2p)(1 + (2 size − 1) ρ) / (1 + ρ).
    """
    within, size = _correlation_of_results(request, value), request.size
    slope = (1 - 2 * value) * (1 + (2 * size - 1) * within) / (1 + within)
    effect = residuals(request, value).effect
    variance = value * (1 - value) * effect + slope * (observed - value)
    share = off_ends(np.asarray(observed))
    seen: Array = np.maximum(variance / (share * (1 - share)), 1)
    return seen


def _limits_of(request: Request, value: Numeric, rows: Array, true_value: float) -> Limits:
    methods = request.methods
    proportion = Proportion(value * rows, (1 - value) * rows)
    is_vast = np.min(rows) * min(true_value, 1 - true_value) > _ALIKE_FROM
    if methods.proportion_interval == "exact" and not is_vast:
        return Limits(np.asarray(value), *proportion.exact_limits(methods.tail))
    return Limits(np.asarray(value), *proportion.wilson_limits(z_of(methods.tail)))


def expected_limits(request: Request, subjects: int) -> Limits:
    return limits(request, request.value, np.array(subjects * request.counted), request.value)


def in_denominator(request: Request, subjects: int, most: int) -> Binomial:
    """How many of the subjects may happen to count. With none, no aim is met."""
    counts, chances = binomial(subjects, request.counted, most)
    return Binomial(counts[counts > 0], chances[counts > 0])


@np.errstate(divide="ignore", invalid="ignore")
def power(request: Request, subjects: int) -> float:
    counted, chances = in_denominator(request, subjects, 15 if request.clusters else 101)
    if not len(counted):
        return 0
    return float(chances @ (_of_clusters if request.clusters else _of_rows)(request, counted))


def true_variance(request: Request, value: float, subjects: Array) -> Array:
    return value * (1 - value) * residuals(request, value).effect / (subjects * request.size)


def _of_rows(request: Request, rows: Array) -> Array:
    def slack(hits: Array, among: Array) -> Array:
        return limits(request, hits / among, among, request.value).slack(request)

    if request.above:
        return chance_of_enough(lambda hits: slack(hits, rows) > 0, rows, request.value)
    hits, chances = binomial(rows, request.value, 400)
    narrow: Array = np.sum(chances * (slack(hits, rows[:, None]) >= 0), axis=-1)
    return narrow


def _of_clusters(request: Request, subjects: Array) -> Array:
    """Averaged over the design effects that samples show, which are taken as log-normal."""
    value, column = request.value, subjects[:, None]
    observed = beta_quantiles(value, true_variance(request, value, column))
    variance = ExpectedEffect.of(request, (column,), value).log_variance_observed
    deviates, weights = np.polynomial.hermite_e.hermegauss(7)
    factors = (np.exp(deviate * np.sqrt(variance) - variance / 2) for deviate in deviates)
    found = (limits(request, observed, column, value, factor) for factor in factors)
    chances = [chance_of_slack(one.slack(request)) for one in found]
    usual: Array = np.average(chances, axis=0, weights=weights)
    return usual - _lost_without_mistakes(request, subjects)


def _lost_without_mistakes(request: Request, subjects: Array) -> Array:
    """The power lost to samples with no mistake, in which a subject counts as only one row.

    A subject's rows are all right with the beta-binomial chance B(α + size, β) / B(α, β).
    """
    value, size, methods = request.value, request.size, request.methods
    within = _correlation_of_results(request, value)
    alpha, beta = np.array([value, 1 - value]) * (1 / within - 1)
    chance = np.exp(subjects * (betaln(alpha + size, beta) - betaln(alpha, beta)))
    effect = ExpectedEffect.of(request, (subjects,), value).used()._replace(ratio=size)
    as_copies = _limits_of(request, 1, subjects * size / effect.inflation(methods.tail), value)
    usual = limits(request, 1, subjects, value)
    lost: Array = chance * ((usual.slack(request) > 0) & (as_copies.slack(request) <= 0))
    return lost
