"""The area under the ROC curve, with DeLong's variance and test, and the Gini coefficient."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CountsAtPositives, CumulativeCounts, per_score
from fourfold.language import Phrase
from fourfold.stats.differences import Difference, welch
from fourfold.stats.effects import NO_EFFECT
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.proportions import wilson
from fourfold.stats.scores.metric import ScoreEstimate, ScoreMetric, Summaries, ValueAndVariance
from fourfold.stats.scores.smooth import Influence, SmoothMetric, variance_factor

_ROUNDING = 1e-12  # of sums of weights
_MOST_ROUNDS = 50  # five to ten are usual


class Auc(SmoothMetric):
    """AUC = (pairs that the positive wins + tied pairs / 2) / PN (Hanley and McNeil 1982)."""

    verdict_weight = 10  # most comparisons are about it, so it has half of the error rate
    shares_skew = True  # or its lopsided limits would keep even two copies of one model far apart

    def part(self, cumulative: CumulativeCounts) -> Array:
        return self.area(cumulative.at_positives)

    def area(self, counts: CountsAtPositives) -> Array:
        """Σ posᵢ (FPᵢ₋₁ + FPᵢ): twice the pairs that the negative wins, and the tied pairs once."""
        return dot(counts.pos, counts.stricter_fp + counts.fp)

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        pairs = 2 * totals.positives * totals.negatives
        won: Array = np.abs(pairs - sum(parts))  # weights can round a zero to just below it
        if totals.weighted:
            won = np.where(won > _ROUNDING * pairs, won, 0)
        return ratio(won, pairs)

    def influence(self, cumulative: CumulativeCounts) -> Influence:
        """2N(1 − V₁₀) for a positive and 2P(1 − V₀₁) for a negative.

        DeLong's V₁₀ is the share of the negatives that a positive outscores, and V₀₁ the share of
        the positives that outscore a negative. In this form they are whole numbers, and near zero
        for a good model, so their sums of squares keep their digits.
        """
        tp, fp = cumulative.tp, cumulative.fp
        positive = fp[..., 1:] + fp[..., :-1]
        negative = 2 * per_score(cumulative.positives) - (tp[..., 1:] + tp[..., :-1])
        return Influence(dot(cumulative.pos, positive), positive, negative)

    def influence_scale(self, value: Numeric, totals: ClassSums[Numeric]) -> Numeric:
        return totals.positives + totals.negatives

    def variance(self, value: Numeric, moments: ClassMoments, inference: Inference) -> Array:
        """S₁₀/m + S₀₁/n, for m positives and n negatives (DeLong et al. 1988).

        S₁₀ and S₀₁ are the sample variances of V₁₀ and V₀₁.
        """
        positives, negatives = moments
        m, n = positives.rows, negatives.rows
        s10 = ratio(positives.variance, (2 * negatives.w) ** 2)
        s01 = ratio(negatives.variance, (2 * positives.w) ** 2)
        variance: Array = s10 / m + s01 / n
        return variance

    def interval(self, sampling: ValueAndVariance, inference: Inference) -> EstimateArrays:
        if inference.auc_interval == "delong":
            low, high = delong_limits(sampling, inference.z)
            return EstimateArrays(sampling.value, low, high, _published_method(inference))
        return _score_interval(sampling, inference.tail)

    def difference(
        self,
        a: ScoreEstimate,
        b: ScoreEstimate,
        paired_variance: float | None,
        reason: Phrase | None,
        inference: Inference,
    ) -> Difference:
        """The test of DeLong et al. (1988): the difference over its standard error is normal.

        On different rows it has Welch's degrees of freedom, as in pROC. In clusters it has the
        design effect and Student's t, or with ``auc_interval="delong"`` is Obuchowski's (1997).
        The interval is MOVER on the two score intervals, with DeLong's correlation (ours).
        """
        first, second = a.sampling, b.sampling
        apart = float(first.variance + second.variance)
        variance = apart if paired_variance is None else paired_variance
        difference, error = float(first.value - second.value), math.sqrt(variance)
        effect, test = inference.design.of_score(self), inference.design.named("delong")
        if inference.auc_interval == "delong":
            error = math.sqrt(variance / effect.ratio * effect.obuchowski)
            effect, test = NO_EFFECT, _published_method(inference)
        p_value, z = effect.p_value(difference, error), inference.z
        if paired_variance is None and error > 0:
            variances = [auc.variance for auc in (first, second)]
            rows = [auc.positives + auc.negatives for auc in (first, second)]
            student = welch(variances, rows)
            p_value = student.p_value(difference, math.sqrt(variance))
            z = float(student.critical_value(inference.tail))
        # Found again, since a saved baseline may have another level or kind of interval.
        a, b = (ScoreEstimate(_score_interval(auc, inference.tail), auc) for auc in (first, second))
        by_limits = super().difference(a, b, paired_variance, reason, inference)
        estimate = by_limits.estimate
        if inference.auc_interval == "delong":
            low, high = np.clip([difference - z * error, difference + z * error], -1, 1)
            estimate = Estimate.of(difference, low, high, test, reason)
        # Perfect or constant scores have no variance, however few the rows. Their own intervals do.
        if error < 1e-12 and (abs(difference) > 1e-14 or first.value in (0, 1)):
            return by_limits._replace(estimate=estimate)
        return Difference(estimate, p_value, test, by_limits.p_value)


AUC = Auc(key="roc_auc", depends_on_prevalence=False)


def _published_method(inference: Inference) -> str:
    return "obuchowski" if inference.design.clustering else "delong"


def delong_error(auc: ValueAndVariance) -> Array:
    """√variance. In clusters the variance is Obuchowski's."""
    error: Array = np.sqrt(auc.variance / auc.effect.ratio * auc.effect.obuchowski)
    return error


def delong_limits(auc: ValueAndVariance, z: float) -> tuple[Array, Array]:
    """AUC ± z × its standard error."""
    margin = z * delong_error(auc)
    return np.maximum(auc.value - margin, 0), np.minimum(auc.value + margin, 1)


def _model_rows(auc: Array, m: Array, n: Array) -> Array:
    """The rows at which a proportion has the variance of Hanley and McNeil (1982).

    That is in the symmetric form of Newcombe (2006).
    """
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    rows: Array = m * n / (1 + ((m + n) / 2 - 1) * shape)
    return rows


def _model_variance(auc: Array, m: Array, n: Array) -> Array:
    variance: Array = auc * (1 - auc) / _model_rows(auc, m, n)
    return variance


def _factor(auc: ValueAndVariance) -> Array:
    """How many times the model's variance the real one is."""
    value, m, n = auc.value, auc.positives, auc.negatives
    # The model lets the classes share the variance, but it may all lie in the smaller one.
    cautious = 1 + 0.75 * abs(m - n) / (m + n)
    evidence = np.minimum(m, n) * value * (1 - value)
    return variance_factor(auc.variance, _model_variance(value, m, n), evidence, cautious)


@np.errstate(divide="ignore", invalid="ignore")
def score_p_value(auc: ValueAndVariance, null: float) -> float:
    """The test that ``score_limits`` inverts: (AUC − A) / √(k V(A)), for the ``null`` value A."""
    variance = _factor(auc) * _model_variance(np.array(null), auc.positives, auc.negatives)
    return auc.effect.p_value(float(auc.value) - null, math.sqrt(variance))


@np.errstate(divide="ignore", invalid="ignore")
def score_limits(auc: ValueAndVariance, tail: float) -> tuple[Array, Array]:
    """Every A with (AUC − A)² ≤ z² k V(A) (ours).

    The model V says how the variance changes with the AUC, and DeLong's estimate gives k.
    V(A) is A(1 − A) over rows that hardly change with A. So each limit is Wilson's, found again
    with the rows at the last limit until it stays.
    """
    value, m, n, z = auc.value, auc.positives, auc.negatives, auc.effect.critical_value(tail)
    reach = z * np.sqrt(_factor(auc))
    deviates, limits = np.array([-reach, reach]), value
    for _ in range(_MOST_ROUNDS):
        rows, before = _model_rows(limits, m, n), limits
        limits = wilson(value * rows, (1 - value) * rows, deviates)
        if not (abs(limits - before) > 1e-13).any():
            break
    return np.minimum(limits[0], value), np.maximum(limits[1], value)


def _score_interval(auc: ValueAndVariance, tail: float) -> EstimateArrays:
    return EstimateArrays(auc.value, *score_limits(auc, tail), "score")


class Gini(ScoreMetric):
    """Gini = 2 AUC − 1."""

    def part(self, cumulative: CumulativeCounts) -> Array:
        return AUC.part(cumulative)

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        return 2 * AUC.value(parts, totals) - 1

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> object:
        return {}  # the AUC's summaries serve

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        auc, sampling = summaries.estimate(AUC)
        gini = EstimateArrays(2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1, auc.method)
        sampling = sampling._replace(value=gini.value, variance=4 * sampling.variance)
        return ScoreEstimate(gini, sampling)


GINI = Gini(key="gini", low=-1, depends_on_prevalence=False)
