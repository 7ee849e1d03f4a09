"""Average precision: the area under the steps of the precision-recall curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CountsAtPositives, CumulativeCounts, cumulative_sums, per_score
from fourfold.language import Phrase
from fourfold.stats.differences import Difference
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.proportions import curve_at_prevalence, wilson
from fourfold.stats.scores.metric import ScoreEstimate, Summaries, ValueAndVariance
from fourfold.stats.scores.smooth import Influence, InfluenceSummary, SmoothMetric, variance_factor


class _Summary(NamedTuple):
    influence: InfluenceSummary
    unseen_loss: Array


class AveragePrecision(SmoothMetric):
    """AP = Σ posᵢ TPᵢ / (TPᵢ + FPᵢ) / P. Its interval is ours."""

    verdict_weight = 2

    def part(self, cumulative: CumulativeCounts) -> Array:
        return self.area(cumulative.at_positives)

    def area(self, counts: CountsAtPositives) -> Array:
        return dot(counts.pos, counts.tp / _flagged_rows(counts))

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        value: Array = np.minimum(ratio(sum(parts), totals.positives), 1.0)
        return value

    def influence(self, cumulative: CumulativeCounts) -> Influence:
        """A row is flagged at its own and every laxer score, and moves the precision at them all.

        There a positive adds posᵢ (1 − precisionᵢ) / (TPᵢ + FPᵢ) to the sum, and a negative takes
        away posᵢ precisionᵢ / (TPᵢ + FPᵢ). A positive also brings its own precision.
        """
        rows = _flagged_rows(cumulative.at_positives)
        precision, pull = cumulative.tp[..., 1:] / rows, cumulative.pos / rows
        down = pull * precision
        raised, lowered = cumulative_sums(pull - down, down)
        return Influence(
            part=dot(cumulative.pos, precision),
            positive=precision + (raised[..., -1:] - raised[..., :-1]),
            negative=lowered[..., :-1] - lowered[..., -1:],
            carried_positive=raised[..., -1],
            carried_negative=-lowered[..., -1],
        )

    def centres(self, value: Numeric, inference: Inference) -> tuple[Numeric, Numeric] | None:
        """A positive also adds to P, which takes AP off it."""
        return None if inference.prevalence else (value, 0)

    def variance(self, value: Numeric, moments: ClassMoments, inference: Inference) -> Array:
        """The variance of the sum, over P²."""
        squared: Array = moments.positives.w**2
        if centres := self.centres(value, inference):
            return ratio(moments.variance_about(*centres), squared)
        return ratio(moments.variance_within_classes, squared)

    def interval(self, sampling: ValueAndVariance, inference: Inference) -> EstimateArrays:
        """Wilson's limits, for as many rows as would give a proportion this variance."""
        value, positives = sampling.value, sampling.positives
        binomial = value * (1 - value)
        evidence = positives * binomial / 2
        rows = positives / variance_factor(sampling.variance, binomial / positives, evidence, 1)
        z = sampling.effect.critical_value(inference.tail)
        low, high = (wilson(rows * value, rows * (1 - value), side) for side in (-z, z))
        return EstimateArrays(value, low, np.maximum(high, value), "influence")

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> _Summary:
        used = curve_at_prevalence(cumulative, inference.prevalence)
        unseen_loss = _unseen_loss(used, inference.design.of_score(self).ratio)
        return _Summary(self.summarise_influence(used), unseen_loss)

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        blocks: list[_Summary] = summaries.of(self)
        influences, inference = [block.influence for block in blocks], summaries.inference
        sampling = self.sampling(influences, summaries.totals, inference)
        usual = self.interval(sampling, inference)
        low = np.clip(usual.low - sum(block.unseen_loss for block in blocks), 0, usual.value)
        return ScoreEstimate(usual._replace(low=low), sampling)

    def difference(
        self,
        a: ScoreEstimate,
        b: ScoreEstimate,
        paired_variance: float | None,
        reason: Phrase | None,
        inference: Inference,
    ) -> Difference:
        """In clusters with ν degrees of freedom, the paired variance is 1 + 6/ν times as large.

        Few subjects understate how far two models can differ in whom they rank at the top (ours).
        """
        if paired_variance is not None:
            paired_variance *= 1 + 6 / float(inference.design.of_score(self).freedom)
        return super().difference(a, b, paired_variance, reason, inference)


AVERAGE_PRECISION = AveragePrecision(key="average_precision")


def _flagged_rows(counts: CountsAtPositives) -> Array:
    """TPᵢ + FPᵢ. Where a resample has flagged no row yet it is one, to divide by."""
    rows: Array = counts.tp + counts.fp
    if rows.ndim > 1:
        rows[rows == 0] = 1
    return rows


def _unseen_loss(used: CumulativeCounts, effect: Numeric) -> Array:
    """The block's share of the average precision that one more negative at the top would cost.

    Where one negative outweighs many positives, most samples have too few at the top, and neither
    the value nor its variance shows it. Only its weight beyond that of a positive counts here.
    In clusters it stands for as many rows as the design ``effect``.
    """
    if not used.weighted:
        return np.zeros_like(used.positives)
    positive, negative = map(ratio, used.totals.squares.classes, used.totals.classes)
    unseen = per_score(np.fmax(negative - positive, 0) * effect)
    rows = _flagged_rows(used.at_positives)
    return ratio(dot(used.pos, used.tp[..., 1:] / rows * unseen / (rows + unseen)), used.positives)
