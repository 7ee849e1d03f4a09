"""The Brier score and log loss: the mean, over the rows, of a loss."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from fourfold.base.arrays import Array, DType, Numeric, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.scores.metric import ProbabilityMetric, Resamples, ValueAndVariance
from fourfold.stats.scores.smooth import Influence, SmoothMetric


def clipped(probability: Array, dtype: DType) -> Array:
    """Probabilities kept one rounding error of their type away from 0 and 1."""
    epsilon = float(np.finfo(dtype if dtype.kind == "f" else np.float64).eps)
    return probability.clip(epsilon, 1 - epsilon)


class MeanLoss(ProbabilityMetric, SmoothMetric):
    shares_skew = True
    verdict_weight = 0.25  # unless it is asked for, so that the AUC's verdict loses next to nothing
    bad_miss: float  # the loss of a confident mistake, which a small sample may not have met yet

    @abstractmethod
    def loss(self, of_true_class: Array, dtype: DType) -> Array:
        """The loss of rows that gave their true class these probabilities p."""

    def part(self, cumulative: CumulativeCounts) -> Array:
        return self.influence(cumulative).part

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        return ratio(sum(parts), totals.positives + totals.negatives)

    def influence(self, cumulative: CumulativeCounts) -> Influence:
        """A row's own loss."""
        probability, dtype = cumulative.scores.astype(float, copy=False), cumulative.scores.dtype
        if cumulative.one_row_each:  # then the other class's loss at a score is never read
            own = self.loss(cumulative.neg + (cumulative.pos - cumulative.neg) * probability, dtype)
            return Influence(own.sum(), own, own)
        positive, negative = self.loss(probability, dtype), self.loss(1 - probability, dtype)
        total = dot(cumulative.pos, positive) + dot(cumulative.neg, negative)
        return Influence(total, positive, negative)

    def centres(self, value: Numeric, inference: Inference) -> tuple[Numeric, Numeric]:
        return value, value

    def variance(self, value: Numeric, moments: ClassMoments, inference: Inference) -> Array:
        """That of a mean: Σ(loss − mean)² / (P + N)²."""
        squared: Array = (moments.positives.w + moments.negatives.w) ** 2
        return ratio(moments.variance_about(*self.centres(value, inference)), squared)

    def interval(self, sampling: ValueAndVariance, inference: Inference) -> EstimateArrays:
        """The gamma limits of Fay and Feuer (1997) for a skewed sum, with one more bad miss."""
        value, miss = sampling.value, self.bad_miss / (sampling.positives + sampling.negatives)
        variance, z = sampling.variance + miss**2, sampling.effect.critical_value(inference.tail)
        low = np.nan_to_num(_gamma_quantile(value, variance, -z))
        high = _gamma_quantile(value + miss, variance, z)
        return EstimateArrays(value, np.minimum(low, value), high.clip(value, self.high), "gamma")

    def bootstrapper(
        self, whole: CumulativeCounts, inference: Inference
    ) -> Callable[[Resamples], Numeric]:
        losses = self.influence(whole)  # once, since the logarithms take longer than a draw

        def value(drawn: Resamples) -> Numeric:
            counts, factors = drawn
            sums = ClassSums(dot(counts.pos, losses.positive), dot(counts.neg, losses.negative))
            parts = sums.rescaled(*factors, squares=False).classes
            return self.value(parts, counts.totals.rescaled(*factors, squares=False))

        return value


def _gamma_quantile(mean: Array, variance: Array, z: Numeric) -> Array:
    """mean × (1 − s + z √s)³, with s = variance / 9 mean² (Wilson and Hilferty's approximation)."""
    skew = variance / (9 * mean**2)
    quantile: Array = mean * np.maximum(1 - skew + z * np.sqrt(skew), 0) ** 3
    return quantile


class Brier(MeanLoss):
    bad_miss = 0.5

    def loss(self, of_true_class: Array, dtype: DType) -> Array:
        """(1 − p)²."""
        error: Array = 1 - of_true_class
        return error * error


class LogLoss(MeanLoss):
    bad_miss = 2.5

    def loss(self, of_true_class: Array, dtype: DType) -> Array:
        """−ln p."""
        return -np.log(clipped(of_true_class, dtype))


BRIER = Brier(key="brier", better="lower")
LOG_LOSS = LogLoss(key="log_loss", high=math.inf, better="lower")
