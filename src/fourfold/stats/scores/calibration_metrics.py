"""The calibration error, intercept and slope as metrics, for groups, comparisons and gates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import Cells, ClassSums
from fourfold.core.blocks import CountBlock
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.ranking import MemoryStore, Ranking
from fourfold.language import Message
from fourfold.stats import calibration, recalibration
from fourfold.stats.design import Design
from fourfold.stats.effects import DesignEffect
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference, Methods
from fourfold.stats.proportions import z_of
from fourfold.stats.recalibration import Certain
from fourfold.stats.scores.metric import (
    AllRows,
    BlockResiduals,
    ProbabilityMetric,
    ScoreEstimate,
    Summaries,
    without_rounding,
)
from fourfold.stats.thinning import ThinnedCurve, chart_targets, thinned_curve

# The most that noise is taken to add to a bin's gap, in standard errors, for each limit.
_BIAS_FOR_LOW, _BIAS_FOR_HIGH = 1.1, 0.4
_ROUNDING = 1e-11  # a gap this much smaller than its sums has no sign


def _of_each_group(work: Callable[[CumulativeCounts], Array], counts: CumulativeCounts) -> Array:
    """``work`` done on one set of rows, or on each group, with the groups along a last axis."""
    if counts.tp.ndim == 1:
        return work(counts)
    return np.stack([work(counts.of_group(place)) for place in range(len(counts.tp))], axis=-1)


class _BinSums(NamedTuple):
    """With the bins along the first axis."""

    positives: Array
    negatives: Array
    positive_squares: Array
    negative_squares: Array
    expected: Array  # Σp, the positives that the probabilities predict

    @classmethod
    def table(cls, cumulative: CumulativeCounts) -> Array:
        """As one array, with empty bins added so that every group has as many."""
        amounts, expected, _ = calibration.bins_part(cumulative)
        table = np.zeros((len(cls._fields), calibration.MOST_BINS))
        table[:, : len(expected)] = cls(*amounts.classes, *amounts.squares.classes, expected)
        return table


class CalibrationError(ProbabilityMetric):
    """Σ |positives − Σp| / (P + N), over the bins of the calibration curve."""

    verdict_weight = 2
    can_bootstrap = False  # every resample adds its own noise to the gaps

    def part(self, cumulative: CumulativeCounts) -> Array:
        return _of_each_group(_BinSums.table, cumulative)

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        bins = _BinSums(*np.sum(parts, axis=0))
        gaps: Array = abs(bins.positives - bins.expected).sum(axis=0)
        return ratio(gaps, totals.positives + totals.negatives)

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> Array:
        return self.part(cumulative)

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        """Normal limits, lowered by what noise adds to the gaps (ours).

        Even perfect probabilities show gaps. Noise adds most where a gap t, in standard errors, is
        near zero, so each bin gives up a multiple of exp(−t²/2) of its standard error.
        """
        parts, inference = summaries.of(self), summaries.inference
        bins, value = (
            _BinSums(*np.sum(parts, axis=0)),
            np.asarray(self.value(parts, summaries.totals)),
        )
        rows, squares = (
            bins.positives + bins.negatives,
            bins.positive_squares + bins.negative_squares,
        )
        observed, predicted = bins.positives / rows, (bins.expected / rows).clip(0, 1)
        seen = bins.positive_squares * (1 - observed) ** 2 + bins.negative_squares * observed**2
        # A bin with few mistakes understates its variance, so it is given a share of one more.
        variance = np.fmax(seen, (seen + squares * predicted * (1 - predicted)) / 2)
        unseen = (squares / rows) ** 2 / 4
        gap, effect = abs(bins.positives - bins.expected), inference.design.of_score(self)
        between = squares * (gap / rows - value) ** 2
        total = rows.sum(axis=0)
        error = np.sqrt(variance * effect.ratio)
        bias = np.nansum(error * np.exp(-((gap / error) ** 2) / 2), axis=0) / total

        def margin(variances: Array) -> Array:
            return np.asarray(self.z(inference) * np.sqrt(np.nansum(variances, axis=0)) / total)

        low = value - _BIAS_FOR_LOW * bias - margin(variance + between)
        high = value - _BIAS_FOR_HIGH * bias + margin(variance + between + unseen)
        interval = EstimateArrays(value, low.clip(0), high.clip(value, 1), "influence")
        return summaries.from_limits(self, interval)

    def residual_part(self, cumulative: CumulativeCounts, inference: Inference) -> Array:
        return self.part(cumulative)

    def block_residuals(
        self, parts: Sequence[Array], rows: AllRows, inference: Inference
    ) -> BlockResiduals:
        """A row's class minus its probability, with the sign of its bin's gap."""
        bins = _BinSums(*np.sum(parts, axis=0))
        gaps, error = bins.positives - bins.expected, per_score(self.value(parts, rows.totals))
        of_bin = np.sign(gaps) * (abs(gaps) > _ROUNDING * bins.expected)

        def bin_of_score(counts: CumulativeCounts) -> Array:
            sizes = np.diff(calibration.bin_bounds(counts))
            return np.arange(len(sizes)).repeat(sizes)

        def of_block(_: int, cumulative: CumulativeCounts) -> ClassSums[Array]:
            signs = np.take_along_axis(of_bin, _of_each_group(bin_of_score, cumulative), 0).T
            scores = cumulative.scores.astype(float, copy=False)
            return without_rounding(
                ClassSums(signs * (1 - scores) - error, -signs * scores - error)
            )

        return of_block


@dataclass(frozen=True, kw_only=True)
class Coefficient(ProbabilityMetric):
    """The intercept or the slope of the logistic recalibration, with a sandwich t interval.

    A fit takes several passes, so it is no sum over blocks. A model has it from its calibration,
    through ``from_fit``, and only a group is fitted here.
    """

    low: float = -math.inf
    high: float = math.inf

    verdict_weight = 2
    can_bootstrap = False

    @property
    def is_slope(self) -> bool:
        return self.key == "calibration_slope"

    def _widening(self, thinned: ThinnedCurve, certain: Sequence[Certain], tail: float) -> float:
        """t over z, for (Σu²)² / Σu⁴ degrees of freedom and weighted residuals u (ours).

        That is how many rows the sandwich rests on, in effect. It can be a few far mistakes.
        """
        residuals = recalibration.fit_residuals(thinned, certain).get(self.key)
        if residuals is None:
            return 1
        amounts = thinned.as_ties.amounts
        weights, squares = np.array(amounts.classes), np.array(amounts.squares.classes)
        unit = np.nan_to_num(ratio(squares, weights), posinf=0)
        variances = squares * np.square(residuals.classes)
        fourth_powers = (variances / variances.sum()) ** 2 * np.nan_to_num(ratio(unit, weights))
        freedom = max(float(1 / fourth_powers.sum()), 2)
        return float(DesignEffect(freedom=freedom).critical_value(tail)) / z_of(tail)

    def from_fit(
        self,
        summaries: Summaries,
        wald: Estimate,
        thinned: ThinnedCurve,
        certain: Sequence[Certain],
    ) -> ScoreEstimate:
        margin = (wald.high - wald.value) * self._widening(
            thinned, certain, summaries.inference.tail
        )
        return self._with_margin(summaries, np.array(wald.value), np.array(margin))

    def _with_margin(self, summaries: Summaries, value: Array, margin: Array) -> ScoreEstimate:
        method = summaries.inference.design.named("sandwich+t")
        limits = EstimateArrays(
            value, np.asarray(value - margin), np.asarray(value + margin), method
        )
        return summaries.from_limits(self, limits)

    def _wald(
        self, ranking: Ranking, thinned: ThinnedCurve, certain: Sequence[Certain]
    ) -> Estimate:
        intercept, slope = recalibration.intercept_and_slope(
            ranking, thinned, certain, _INDEPENDENT
        )
        return slope if self.is_slope else intercept

    def of_ranking(self, ranking: Ranking) -> float:
        self.check_probabilities(ranking)
        return self._wald(ranking, *_thinned_and_certain(ranking)).value

    def part(self, cumulative: CumulativeCounts) -> Array:
        """The value itself, where one block holds all the rows."""
        return _of_each_group(lambda one: np.array(self.of_ranking(_ranking_of(one))), cumulative)

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        (value,) = parts
        return value

    def group_summary(self, ranking: Ranking, inference: Inference) -> Array:
        """A group's value, and its standard error widened for t."""
        thinned, certain = _thinned_and_certain(ranking)
        wald = self._wald(ranking, thinned, certain)
        error = (wald.high - wald.value) / _INDEPENDENT.z
        return np.array([wald.value, error * self._widening(thinned, certain, inference.tail)])

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> Array:
        if cumulative.tp.ndim == 1:  # one block of several
            return np.full(2, np.nan)
        return _of_each_group(
            lambda one: self.group_summary(_ranking_of(one), inference), cumulative
        )

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        value, error = summaries.of(self)[0]
        return self._with_margin(summaries, np.asarray(value), self.z(summaries.inference) * error)

    def block_residuals(
        self, parts: Sequence[None], rows: AllRows, inference: Inference
    ) -> BlockResiduals:
        if isinstance(rows, Ranking):
            of_places, starts = self._residuals_by_place(rows), rows.starts
            return lambda number, _: ClassSums(*of_places(*starts[number : number + 2]))

        def of_one(counts: CumulativeCounts) -> Array:
            return self._residuals_by_place(_ranking_of(counts))(0, len(counts.pos))

        positive, negative = _of_each_group(of_one, rows)
        return lambda *_: ClassSums(positive.T, negative.T)

    def _residuals_by_place(self, ranking: Ranking) -> Callable[[int, int], Array]:
        """The positives' above the negatives', from one place among the scores up to another."""
        thinned, certain = _thinned_and_certain(ranking)
        of_steps = recalibration.fit_residuals(thinned, certain).get(self.key)
        # One more step, for the scores that pad a group.
        table = np.zeros((2, len(thinned.distinct)))
        table[:, :-1] = of_steps.classes if of_steps else 0

        def between(start: int, stop: int) -> Array:
            ends = np.append(thinned.distinct, stop).clip(start, stop)
            return table.repeat(np.diff(ends), axis=1)

        return between

    def why_undefined(self, cells: Cells) -> Message:
        if cells.tp + cells.fn and cells.fp + cells.tn:
            return Message("undefined.no_fit")
        return super().why_undefined(cells)


_INDEPENDENT = Methods().under(Design())


def _ranking_of(counts: CumulativeCounts) -> Ranking:
    """Of one group, without the scores that pad it."""
    size = np.flatnonzero(counts.pos + counts.neg)[-1] + 1
    block = CountBlock(counts.scores[:size], counts.flagged.at(slice(size + 1)))
    return Ranking(MemoryStore([block]), [block.summary()], counts.scores.dtype, False)


def _thinned_and_certain(ranking: Ranking) -> tuple[ThinnedCurve, Sequence[Certain]]:
    thinned = thinned_curve(ranking, chart_targets(ranking))
    return thinned, recalibration.certain_rows(ranking, thinned, _INDEPENDENT)


CALIBRATION_ERROR = CalibrationError(key="calibration_error", better="lower")
CALIBRATION_INTERCEPT = Coefficient(key="calibration_intercept", better=None, ideal=0)
CALIBRATION_SLOPE = Coefficient(key="calibration_slope", better=None, ideal=1)
