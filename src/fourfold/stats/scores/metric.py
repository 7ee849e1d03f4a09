"""What a score metric is: a sum or a maximum over the blocks of sorted scores.

In this package P and N are the class totals. At the i-th distinct score, posᵢ and negᵢ are the
rows that have it, and TPᵢ and FPᵢ are the rows that have it or a stricter one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fourfold.base.arrays import Array, Index, Mask, Numeric, Score
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import Metric
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Phrase
from fourfold.stats.differences import Difference, correlation_of, square_and_add
from fourfold.stats.effective_rows import effective_rows
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.proportions import curve_at_prevalence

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


def without_rounding(residuals: ClassSums[Array], scale: Numeric = 1) -> ClassSums[Array]:
    """A perfect model has no residuals, and no design effect must be made of their rounding."""
    return residuals.map(lambda some: np.where(abs(some) > _ROUNDING * scale, some, 0))


def finite_or_zero(values: Array) -> Array:
    """A metric that is undefined has no residuals."""
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)
