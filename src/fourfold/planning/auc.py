"""The power for one AUC or two.

Each AUC that could be observed is given the variance that DeLong's method would find with it in
normal scores, and then goes through the interval or the test that the analysis uses.
"""

import numpy as np

from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import ClassSums
from fourfold.planning.expected_effect import ExpectedEffect
from fourfold.planning.normal_scores import auc_covariance, residuals
from fourfold.planning.outcomes import (
    DEVIATES,
    Limits,
    beta_quantiles,
    binomial,
    chance_of_slack,
    off_ends,
)
from fourfold.planning.request import Request
from fourfold.stats.differences import welch
from fourfold.stats.effects import DesignEffect
from fourfold.stats.proportions import z_of
from fourfold.stats.scores.auc import delong_limits, score_limits
from fourfold.stats.scores.metric import ValueAndVariance


class _PlannedStudy:
    """So many subjects of each class."""

    def __init__(self, request: Request, subjects: ClassSums[Array]) -> None:
        self.request, self.subjects = request, subjects
        self.m, self.n = (count * request.size for count in subjects.classes)
        self.is_published = request.methods.auc_interval == "delong"

    def covariance(self, a: Numeric, b: Numeric, correlation: float) -> Array:
        return auc_covariance(a, b, correlation, ClassSums(self.m, self.n), self.request.spread)

    def true_variance(self, value: float) -> Array:
        return self.covariance(value, value, 1) * residuals(self.request, value).effect

    def effect(self, a: float, b: float | None = None) -> DesignEffect:
        expected = ExpectedEffect.of(self.request, self.subjects.classes, a, b)
        # Obuchowski's variance is the observed one, with no leaning towards a usual value.
        return expected.used()._replace(obuchowski=expected.residuals.effect)

    def sampling(self, observed: Array, true_value: float) -> ValueAndVariance:
        variance = self.covariance(observed, observed, 1)
        return ValueAndVariance(observed, variance, self.m, self.n).under(self.effect(true_value))

    def limits(self, auc: ValueAndVariance) -> Limits:
        tail = self.request.methods.tail
        ends = delong_limits(auc, z_of(tail)) if self.is_published else score_limits(auc, tail)
        return Limits(auc.value, *ends)

    def power_alone(self) -> Array:
        request, value = self.request, self.request.value
        auc = self.sampling(beta_quantiles(value, self.true_variance(value)), value)
        limits = self.limits(auc)
        if request.within is None:
            return chance_of_slack(limits.slack(request))
        # Samples with the same AUC differ in their variance, which matters only for a width.
        deviates = DEVIATES[::2]
        stretch = np.exp(deviates[:, None, None] * np.sqrt(self._log_variance(auc)) / 2)
        chances = chance_of_slack(request.within - limits.half_width * stretch)
        return np.asarray(np.average(chances, axis=0, weights=np.exp(-(deviates**2) / 2)))

    def _log_variance(self, auc: ValueAndVariance) -> Array:
        """The variance of the logarithm of the variance that the interval uses.

        For a sample variance, given the mean, it is (kurtosis − 1 − skewness²) / n.
        """
        value = self.request.value
        expected = ExpectedEffect.of(self.request, self.subjects.classes, value)
        own = expected.residuals
        of_subject = (own.kurtosis - 1 - own.skewness**2) * own.effect / self.request.size
        variance: Array = of_subject / expected.effective_subjects + expected.log_variance_used
        if not self.is_published:  # the score interval follows the variance only as mistakes add up
            evidence = np.minimum(auc.positives, auc.negatives) * value * (1 - value)
            variance = variance * (evidence / (evidence + 1)) ** 2
        return variance

    def slack_of_difference(self) -> Array:
        request, (a, b) = self.request, self.request.pair
        between, tail = request.correlation or 0, request.methods.tail

        def paired_variance(first: Numeric, second: Numeric) -> Array:
            apart = self.covariance(first, first, 1) + self.covariance(second, second, 1)
            return np.asarray(apart - 2 * self.covariance(first, second, between))

        of_a, of_b = self.true_variance(a), self.true_variance(b)
        true_variance = of_a + of_b
        if request.is_paired:
            true_variance = paired_variance(a, b) * residuals(request, a, b).effect
        # Each AUC moves with the difference by its regression on it.
        shift = DEVIATES * np.sqrt(true_variance)
        part = (1 + (of_a - of_b) / true_variance) / 2
        first = self.sampling(off_ends(a + shift * part), a)
        second = self.sampling(off_ends(b - shift * (1 - part)), b)
        slack: Array = first.value - second.value + (request.margin or 0)
        if not request.is_paired:
            return slack - self._unpaired_distance(first, second)

        effect, variance = self.effect(a, b), paired_variance(first.value, second.value)
        if self.is_published:
            return slack - z_of(tail) * np.sqrt(variance * effect.obuchowski)
        z, variance = effect.critical_value(tail), variance * effect.ratio
        if request.margin is None:  # DeLong's test
            return slack - z * np.sqrt(variance)
        errors = np.sqrt(first.variance), np.sqrt(second.variance)
        shared = (first.variance + second.variance - variance) / 2
        correlation = np.minimum(shared / (errors[0] * errors[1]), 1)
        gap = z * (errors[0] - errors[1]) if between > 0 else None
        return slack - self.limits(first).reach_below(self.limits(second), correlation, gap)

    def _unpaired_distance(self, a: ValueAndVariance, b: ValueAndVariance) -> Array:
        """How far the difference must be from the margin, or from zero."""
        request = self.request
        if request.clusters or (request.margin is not None and not self.is_published):
            return self.limits(a).reach_below(self.limits(b), 0)
        student = welch([a.variance, b.variance], [self.m + self.n] * 2)
        error: Array = np.sqrt(a.variance + b.variance)
        return student.critical_value(request.methods.tail) * error


def expected_limits(request: Request, subjects: int) -> Limits:
    study = _PlannedStudy(
        request, request.classes.map(lambda share: np.array(max(share * subjects, 1)))
    )
    return study.limits(study.sampling(np.array(request.value), request.value))


@np.errstate(divide="ignore", invalid="ignore")
def power(request: Request, subjects: int) -> float:
    """Averaged over how many of the subjects happen to be positive."""
    positives, chances = np.array([subjects // 2], float), np.ones(1)
    if request.prevalence:
        positives, chances = binomial(subjects, request.prevalence, 11)
    has_variance = np.minimum(positives, subjects - positives) >= 2
    positives, chances = positives[has_variance, None], chances[has_variance]
    study = _PlannedStudy(request, ClassSums(positives, subjects - positives))
    if request.against is None:
        return float(chances @ study.power_alone())
    return float(chances @ chance_of_slack(study.slack_of_difference()))
