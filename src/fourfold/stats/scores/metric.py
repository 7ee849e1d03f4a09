"""What a score metric is: a sum or a maximum over the blocks of sorted scores.

In this package P and N are the class totals. At the i-th distinct score, posᵢ and negᵢ are the
rows that have it, and TPᵢ and FPᵢ are the rows that have it or a stricter one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fourfold.base.arrays import Array, Index, Mask, Numeric, Score, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.definitions import Metric
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Phrase
from fourfold.stats.differences import Difference, correlation_of, square_and_add
from fourfold.stats.effective_rows import effective_rows
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.proportions import class_factors, curve_at_prevalence

_ROUNDING = 1e-12

# Each class's residual at each score of the block with this number. It may be sent to a cluster.
BlockResiduals: TypeAlias = Callable[[int, CumulativeCounts], ClassSums[Array]]
AllRows: TypeAlias = Ranking | CumulativeCounts  # the second where one block holds them


class ValueAndVariance(NamedTuple):
    """A metric's value and variance, and the effective rows of each class."""

    value: Array
    variance: Array
    positives: Array
    negatives: Array
    effect: DesignEffect = NO_EFFECT  # which the variance and the rows allow for already

    def under(self, effect: DesignEffect) -> "ValueAndVariance":
        """From those of independent rows. A class that has a row keeps at least one."""
        if effect is NO_EFFECT:
            return self
        m, n = (
            np.fmax(r / effect.ratio, np.minimum(r, 1)) for r in (self.positives, self.negatives)
        )
        return ValueAndVariance(self.value, self.variance * effect.ratio, m, n, effect)

    def at(self, index: Index) -> "ValueAndVariance":
        value, variance, m, n, effect = self
        return ValueAndVariance(value[index], variance[index], m[index], n[index], effect.at(index))


class ScoreEstimate(NamedTuple):
    interval: EstimateArrays
    sampling: ValueAndVariance  # the variance is NaN for a metric that is not compared


class Resamples(NamedTuple):
    counts: CumulativeCounts  # with the class totals of the sample
    class_factors: tuple[Array, Array]  # what would let those vary too


class ScoreMetric(Metric, ABC):
    """A metric that needs scores. Its methods work alike on one model, groups and resamples."""

    needs_probabilities = False
    can_bootstrap = True
    shares_skew = False  # whether what makes two models' limits lopsided cancels between them
    verdict_weight = 0.0  # its part of the verdicts' error rate. With none, it is not compared

    @abstractmethod
    def part(self, cumulative: CumulativeCounts) -> Array:
        """One block's share of the value."""

    @abstractmethod
    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        """The value, from the shares of all the blocks."""

    @abstractmethod
    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> object:
        """What ``estimate`` needs of one block: arrays, in named tuples or dictionaries."""

    @abstractmethod
    def estimate(self, summaries: "Summaries") -> ScoreEstimate:
        """The value with its interval."""

    def of(self, whole: CumulativeCounts) -> Numeric:
        """The value, where one block holds all the rows."""
        return self.value([self.part(whole)], whole.totals)

    def of_ranking(self, ranking: Ranking) -> float:
        return float(self.value(ranking.scan(self.part), ranking.totals))

    def prevalence(self, inference: Inference) -> float | None:
        """The prevalence that the classes are reweighted to for this metric, if they are."""
        return inference.prevalence if self.depends_on_prevalence else None

    def z(self, inference: Inference) -> Numeric:
        """How many standard errors of independent rows a limit lies away, under the design."""
        effect = inference.design.of_score(self)
        z: Numeric = effect.critical_value(inference.tail) * np.sqrt(effect.ratio)
        return z

    def residual_part(self, cumulative: CumulativeCounts, inference: Inference) -> object:
        """What ``block_residuals`` needs to know of each block beforehand."""
        return None

    def block_residuals(
        self, parts: Sequence[Any], rows: AllRows, inference: Inference
    ) -> BlockResiduals | None:
        """How far a unit of weight of each class at each score moves the value, on any scale.

        Over all the rows they sum to zero. Paired tests and design effects are made of them.
        """
        return None

    def residuals(self, whole: CumulativeCounts, inference: Inference) -> ClassSums[Array] | None:
        """The same, where one block holds all the rows."""
        of_block = self.block_residuals([self.residual_part(whole, inference)], whole, inference)
        return of_block(0, whole) if of_block else None

    def suits_bootstrap(self, sampling: ValueAndVariance) -> Mask | bool:
        """Whether there are enough rows for a bootstrap's limits to hold."""
        return self.can_bootstrap

    def bootstrapper(
        self, whole: CumulativeCounts, inference: Inference
    ) -> Callable[[Resamples], Numeric]:
        """A function that gives the value in resamples of ``whole``."""

        def value(drawn: Resamples) -> Numeric:
            if not self.can_bootstrap:
                return np.full_like(drawn.class_factors[0], np.nan)
            if self.depends_on_prevalence and not inference.prevalence:
                return self.of(drawn.counts.rescaled(*drawn.class_factors, squares=False))
            return self.of(curve_at_prevalence(drawn.counts, self.prevalence(inference)))

        return value

    def difference(
        self,
        a: ScoreEstimate,
        b: ScoreEstimate,
        paired_variance: float | None,
        reason: Phrase | None,
        inference: Inference,
    ) -> Difference:
        """``a`` minus ``b``. On the same rows, ``paired_variance`` is the variance of that.

        The ``inference`` has the design of the difference.
        """
        effect, correlation, gap = inference.design.of_score(self), 0.0, None
        if paired_variance is not None:
            correlation = correlation_of(a.sampling.variance, b.sampling.variance, paired_variance)
        if self.shares_skew and correlation > 0:
            errors = np.sqrt(a.sampling.variance) - np.sqrt(b.sampling.variance)
            gap = float(effect.critical_value(inference.tail) * errors)
        first, second = Estimate.of(*a.interval, reason), Estimate.of(*b.interval, reason)
        return square_and_add(
            first, second, correlation, inference, gap, effect=effect, ideal=self.ideal
        )


class ProbabilityMetric(ScoreMetric):
    """A metric of the probabilities themselves, and not only of their order."""

    needs_probabilities = True

    def prevalence(self, inference: Inference) -> None:
        return None  # probabilities are those of the sample, and do not carry over

    def of_ranking(self, ranking: Ranking) -> float:
        self.check_probabilities(ranking)
        return super().of_ranking(ranking)

    def check_probabilities(self, ranking: Ranking) -> None:
        if not ranking.are_probabilities:
            raise self.refusal(*ranking.extremes)

    def refusal(self, low: Score, high: Score) -> InputError:
        return InputError("input.not_probabilities", metric=self.name, low=low, high=high)


def summarise_all(
    metrics: Iterable[ScoreMetric], inference: Inference, cumulative: CumulativeCounts
) -> dict[str, object]:
    return {metric.key: metric.summarise(cumulative, inference) for metric in metrics}


class Summaries:
    """What ``summarise_all`` gave for every block, strictest first."""

    def __init__(
        self,
        blocks: Sequence[Mapping[str, object]],
        totals: ClassSums[Numeric],
        inference: Inference,
    ) -> None:
        self.blocks, self.totals, self.inference = blocks, totals, inference
        self._found: dict[str, ScoreEstimate] = {}

    def of(self, metric: ScoreMetric) -> list[Any]:
        """The metric's own summaries, whose type only it knows."""
        return [block[metric.key] for block in self.blocks]

    def estimate(self, metric: ScoreMetric) -> ScoreEstimate:
        """Worked out once, since one metric may build on another."""
        if metric.key not in self._found:
            with np.errstate(divide="ignore", invalid="ignore"):
                interval, sampling = metric.estimate(self)
            if isinstance(interval.method, str):
                interval = interval._replace(method=self.inference.design.named(interval.method))
            self._found[metric.key] = ScoreEstimate(interval, sampling)
        return self._found[metric.key]

    def from_limits(self, metric: ScoreMetric, interval: EstimateArrays) -> ScoreEstimate:
        """For an interval that rests on no variance, with the variance that its width implies."""
        design = self.inference.design
        variance = ((interval.high - interval.low) / (2 * metric.z(self.inference))) ** 2
        rows = effective_rows(self.totals).classes
        sampling = ValueAndVariance(interval.value, variance, *rows)
        return ScoreEstimate(interval, sampling.under(design.of_score(metric)))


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


def without_rounding(residuals: ClassSums[Array], scale: Numeric = 1) -> ClassSums[Array]:
    """A perfect model has no residuals, and no design effect must be made of their rounding."""
    return residuals.map(lambda some: np.where(abs(some) > _ROUNDING * scale, some, 0))


def finite_or_zero(values: Array) -> Array:
    """A metric that is undefined has no residuals."""
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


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
