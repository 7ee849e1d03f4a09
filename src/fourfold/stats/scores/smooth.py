"""Score metrics whose variance comes from each row's influence on them: the delta method."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.proportions import class_factors, curve_at_prevalence
from fourfold.stats.scores.metric import (
    AllRows,
    BlockResiduals,
    ScoreEstimate,
    ScoreMetric,
    Summaries,
    ValueAndVariance,
    finite_or_zero,
    without_rounding,
)


class Influence(NamedTuple):
    """One block's share of a metric, and how far a row at each of its scores moves the sum.

    Only the metric's own ``variance`` reads the influences, so they may be on any scale.
    """

    part: Array
    positive: Array
    negative: Array
    # What this block adds to the influence of every row in the stricter blocks:
    carried_positive: Numeric = 0
    carried_negative: Numeric = 0


class InfluenceSummary(NamedTuple):
    part: Array
    moments: ClassMoments
    carried: ClassSums[Array]


class _InfluenceSums(NamedTuple):
    part: Array
    rows: ClassSums[Numeric]  # Σw
    influences: ClassSums[Numeric]  # Σwx
    carried: ClassSums[Numeric]


class SmoothMetric(ScoreMetric):
    """A score metric whose variance comes from each row's influence on it (the delta method).

    The same influences give the variance of a difference between models.
    """

    @abstractmethod
    def influence(self, cumulative: CumulativeCounts) -> Influence:
        """It gives ``part`` too, so that a value with its interval takes one pass."""

    @abstractmethod
    def variance(self, value: Numeric, moments: ClassMoments, inference: Inference) -> Array:
        """The variance of the value, from the moments of all the rows' influences."""

    @abstractmethod
    def interval(self, sampling: ValueAndVariance, inference: Inference) -> EstimateArrays: ...

    def centres(self, value: Numeric, inference: Inference) -> tuple[Numeric, Numeric] | None:
        """What each class's influences vary about, if the class totals vary by chance too."""
        return None

    def influence_scale(self, value: Numeric, totals: ClassSums[Numeric]) -> Numeric:
        """The size of the sums whose differences the residuals are."""
        return value

    @np.errstate(divide="ignore", invalid="ignore")
    def residual_part(self, cumulative: CumulativeCounts, inference: Inference) -> _InfluenceSums:
        used = curve_at_prevalence(cumulative, self.prevalence(inference))
        found = self.influence(used)
        return _InfluenceSums(
            found.part,
            ClassSums(used.tp[..., -1] - used.tp[..., 0], used.fp[..., -1] - used.fp[..., 0]),
            ClassSums(dot(used.pos, found.positive), dot(used.neg, found.negative)),
            ClassSums(found.carried_positive, found.carried_negative),
        )

    @np.errstate(divide="ignore", invalid="ignore")
    def block_residuals(
        self, parts: Sequence[_InfluenceSums], rows: AllRows, inference: Inference
    ) -> BlockResiduals:
        """The influences less their centres, for a unit of the weight that the sample has."""
        prevalence = self.prevalence(inference)
        factors = class_factors(*rows.totals.classes, prevalence)
        totals = rows.totals.rescaled(*factors, squares=False)
        carried: list[ClassSums[Numeric]] = [ClassSums(0, 0)]  # by all the laxer blocks
        sums: ClassSums[Numeric] = ClassSums(0, 0)
        for part in reversed(parts):
            sums += part.influences + part.rows.rescaled(*carried[-1].classes, squares=False)
            carried.append(carried[-1] + part.carried)
        value = self.value([part.part for part in parts], totals)
        positive, negative = self.centres(value, inference) or map(
            ratio, sums.classes, totals.classes
        )
        shifts = [(own + ClassSums(-positive, -negative)).map(per_score) for own in carried[-2::-1]]
        scale = per_score(self.influence_scale(value, totals))

        def of_block(number: int, cumulative: CumulativeCounts) -> ClassSums[Array]:
            with np.errstate(divide="ignore", invalid="ignore"):
                found = self.influence(curve_at_prevalence(cumulative, prevalence))
                residuals = ClassSums(found.positive, found.negative) + shifts[number]
                residuals = without_rounding(residuals, scale)
                if prevalence:
                    residuals = residuals.rescaled(*map(per_score, factors), squares=False)
            return residuals.map(finite_or_zero)

        return of_block

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> object:
        used = curve_at_prevalence(cumulative, self.prevalence(inference))
        return self.summarise_influence(used)

    def summarise_influence(self, used: CumulativeCounts) -> InfluenceSummary:
        influence = self.influence(used)
        moments = ClassMoments.of(influence.positive, influence.negative, used.amounts)
        zero = np.zeros_like(influence.part)  # one for each group
        carried = ClassSums(zero + influence.carried_positive, zero + influence.carried_negative)
        return InfluenceSummary(influence.part, moments, carried)

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        sampling = self.sampling(summaries.of(self), summaries.totals, summaries.inference)
        return ScoreEstimate(self.interval(sampling, summaries.inference), sampling)

    def sampling(
        self, blocks: Sequence[InfluenceSummary], totals: ClassSums[Numeric], inference: Inference
    ) -> ValueAndVariance:
        if prevalence := self.prevalence(inference):
            positives, negatives = totals.classes
            rows = np.where(positives * negatives > 0, positives + negatives, np.nan)
            totals = ClassSums(prevalence * rows, (1 - prevalence) * rows)
        value = np.asarray(self.value([block.part for block in blocks], totals))
        laxest, *stricter = reversed(blocks)
        moments, carried = laxest.moments, laxest.carried
        for block in stricter:
            moments = moments.plus(block.moments.shifted(*carried.classes))
            carried += block.carried
        effective = np.nan_to_num(moments.positives.rows), np.nan_to_num(moments.negatives.rows)
        independent = ValueAndVariance(value, self.variance(value, moments, inference), *effective)
        return independent.under(inference.design.of_score(self))


def variance_factor(variance: Array, modelled: Array, evidence: Array, cautious: Numeric) -> Array:
    """How many times a model's variance the real one is (ours).

    The observed variance is poor until there have been many mistakes. So the factor starts from a
    cautious c, and follows the data as the evidence e grows:
    (e × variance / modelled + c) / (e + 1).
    """
    evidence = np.where(np.isnan(variance), 0, evidence)
    observed = np.nan_to_num(variance / modelled, posinf=0)
    factor: Array = (evidence * observed + cautious) / (evidence + 1)
    return factor
