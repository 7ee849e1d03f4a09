"""Whether scores can be read as probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, dot, increments
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, accumulated
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.language import Message
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.design import Design
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.logistic import BlockSums, Derivatives, Line, fit_lines, residuals_of
from fourfold.stats.scores.losses import clipped
from fourfold.stats.thinning import ThinnedCurve, fewest_rows

BINS, _HALVINGS = 10, 12
MOST_BINS = BINS + _HALVINGS
_CLIPPED = 1.1e-5  # programs clip probabilities this near to 0 and 1, or nearer
_OFTEN_WRONG = 0.05
_STRAY_ROWS = 2


def bin_bounds(cumulative: CumulativeCounts) -> Array:
    """Where each bin starts among the block's scores, highest probabilities first.

    Tied rows all go to the bin that their middle falls in. Where positives are rare, all that
    matters lies in the top tenth, so that is halved down to the size of the positive class.
    """
    total = cumulative.positives + cumulative.negatives
    halves = 0.5 ** np.arange(_HALVINGS, 0, -1) / BINS
    shares = np.r_[
        0, halves[halves * total > 0.501 * cumulative.positives], np.arange(1, BINS + 1) / BINS
    ]
    rows = cumulative.tp + cumulative.fp
    edges = shares * total * (1 + 1e-11)
    bounds: Array = (rows[1:] + rows[:-1]).searchsorted(2 * edges)
    return bounds


def bins_part(cumulative: CumulativeCounts) -> "Bins":
    """The block's part of each bin."""
    bounds = bin_bounds(cumulative)
    scores = cumulative.scores.astype(np.float64, copy=False)
    weight = cumulative.pos + cumulative.neg
    summed = [dot(weight[a:b], scores[a:b]) if a < b else 0 for a, b in pairwise(bounds)]
    return Bins(
        cumulative.flagged.at(bounds).map(increments), np.array(summed, float), np.diff(bounds)
    )


class Bins(NamedTuple):
    """Sums over the rows of each bin, from the lowest probabilities up."""

    amounts: ClassSums[Array]
    probability: Array
    distinct: Array  # how many different scores

    @classmethod
    def of(cls, parts: Sequence["Bins"]) -> "Bins":
        amounts = reduce(add, (part.amounts for part in parts))
        probability = reduce(add, (part.probability for part in parts))
        distinct = reduce(add, (part.distinct for part in parts))
        used = np.flatnonzero(amounts.positives + amounts.negatives > 0)[::-1]
        return cls(amounts.at(used), probability[used], distinct[used])

    @property
    def fewest_rows(self) -> Array:
        """A cumulative count of rows, from zero."""
        return fewest_rows(np.append(0, self.distinct.cumsum()), accumulated(self.amounts))

    def merged(self, starts: Sequence[int]) -> "Bins":
        def summed(values: Array) -> Array:
            return np.add.reduceat(values, starts)

        return Bins(self.amounts.map(summed), summed(self.probability), summed(self.distinct))


class CalibrationCurve(NamedTuple):
    """Predicted against observed, from the lowest probabilities up."""

    rows: Array  # with their weights
    positives: Array
    predicted: Array
    observed: EstimateArrays

    @property
    def error(self) -> float:
        """The mean gap between predicted and observed: the expected calibration error."""
        return float(np.average(abs(self.predicted - self.observed.value), weights=self.rows))


def curve_of(bins: Bins, inference: Inference) -> CalibrationCurve:
    positives, negatives = bins.amounts.classes
    rows = positives + negatives
    # The share of positives in a bin is the precision of flagging all its rows.
    counts = Counts.of(bins.amounts, bins.amounts)
    observed = _in_sample("precision", counts, replace(inference, design=Design()))
    if clustering := inference.design.clustering:
        inflation = clustering.bin_inflation(middles(rows[::-1])[::-1], inference.tail)
        effective = counts.map(lambda cell: cell / inflation)
        _, low, high, _ = _in_sample("precision", effective, replace(inference, design=Design()))
        method = inference.design.named(inference.proportion_interval)
        observed = EstimateArrays(observed.value, low, high, method)
    return CalibrationCurve(rows, positives, (bins.probability / rows).clip(0, 1), observed)


def middles(rows: Array) -> Array:
    """For bins with these rows, the share of all the rows that comes before each one's middle."""
    shares: Array = (rows.cumsum() - rows / 2) / rows.sum()
    return shares


def _in_sample(key: str, counts: Counts, inference: Inference) -> EstimateArrays:
    return count_estimate(COUNT_METRICS[key], counts, replace(inference, prevalence=None))


class Certain(NamedTuple):
    """The rows whose probability is 0, or is 1, but for rounding or clipping.

    Their log-odds are infinite or arbitrary, and a few mistakes there would decide the whole fit.
    """

    predicted: int
    decision_rule: DecisionRule  # it flags the rows at 1, or all but the rows at 0
    rows: float  # with their weights
    wrong: float
    often_wrong: bool  # clearly above 5%, or above a quarter of what guessing would give


def certain_rows(
    ranking: Ranking, thinned: ThinnedCurve, inference: Inference
) -> tuple[Certain, ...]:
    """Those within rounding error of 0 or 1, and those tied at an extreme that looks clipped."""
    rounding = max(float(clipped(np.zeros(1), ranking.dtype)[0]), 1.2e-15)
    lowest, highest = map(float, ranking.extremes)
    low, high = rounding, 1 - rounding
    if lowest < _CLIPPED or highest > 1 - _CLIPPED:
        tied = (np.diff(thinned.distinct) == 1) & (np.diff(thinned.fewest_rows) > 1)
        low = max(low, lowest) if tied[-1] and lowest < _CLIPPED else low
        high = min(high, highest) if tied[0] and highest > 1 - _CLIPPED else high
    ends = {0: DecisionRule(low, ">")} if lowest <= low else {}
    ends |= {1: DecisionRule(high, ">=")} if highest >= high else {}
    return tuple(_certain(end, rule, ranking.at(rule), inference) for end, rule in ends.items())


def _certain(predicted: int, rule: DecisionRule, counts: Counts, inference: Inference) -> Certain:
    key, right, wrong = ("precision", "tp", "fp") if predicted else ("npv", "tn", "fn")
    hits, mistakes = (float(getattr(counts.cells, cell)) for cell in (right, wrong))
    guessing = abs(predicted - COUNT_METRICS["prevalence"](counts.cells))
    clearly = 1 - _in_sample(key, counts, inference).high > min(_OFTEN_WRONG, guessing / 4)
    # (Σw)² / Σw² rows: one stray row is no habit, however few stand beside it.
    several = mistakes**2 > _STRAY_ROWS * getattr(counts.squares, wrong)
    return Certain(predicted, rule, hits + mistakes, mistakes, bool(clearly and several))


def _uncertain(certain: Sequence[Certain], cumulative: CumulativeCounts) -> tuple[int, int]:
    """Where the scores that are left for the fit start and stop."""
    first, last = 0, len(cumulative.scores)
    for end in certain:
        flagged = int(np.count_nonzero(end.decision_rule.flags(cumulative.scores)))
        first, last = (flagged, last) if end.predicted else (first, flagged)
    return first, last


def _without(certain: Sequence[Certain], cumulative: CumulativeCounts) -> CumulativeCounts:
    first, last = _uncertain(certain, cumulative)
    return CumulativeCounts(
        cumulative.flagged.at(slice(first, last + 1)),
        cumulative.totals,
        lambda: cumulative.scores[first:last],
    )


def _rough_lines(rough: CumulativeCounts) -> dict[str, Line]:
    """The fits on a thinned curve, by the name of the coefficient that each gives."""
    positive, negative = np.flatnonzero(rough.pos), np.flatnonzero(rough.neg)
    lines = {}
    if len(positive) and len(negative):
        lines["intercept"] = Line(intercept=0, slope=1, slope_is_free=False)
        if positive[0] < negative[-1] and negative[0] < positive[-1]:  # or the slope is infinite
            lines["slope"] = Line(intercept=0, slope=0, slope_is_free=True)
    with np.errstate(invalid="ignore", over="ignore"):
        return fit_lines(lambda work: [work(rough)], lines, 1e-6)


def fit_residuals(thinned: ThinnedCurve, certain: Sequence[Certain]) -> dict[str, ClassSums[Array]]:
    """Those of the intercept and of the slope at each step of the curve, by key."""
    whole = thinned.as_ties
    rough, (first, last) = _without(certain, whole), _uncertain(certain, whole)
    return {
        f"calibration_{name}": residuals_of(line, rough).map(
            lambda some: np.pad(some, (first, len(whole.pos) - last))
        )
        for name, line in _rough_lines(rough).items()
    }


def intercept_and_slope(
    ranking: Ranking, thinned: ThinnedCurve, certain: Sequence[Certain], inference: Inference
) -> tuple[Estimate, Estimate]:
    """The logistic recalibration: the intercept with the slope held at 1, and the free slope.

    The thinned curve gives a start so close that one or two passes over the rows finish the fit.
    """
    design = inference.design

    def scan(work: BlockSums) -> list[dict[str, Derivatives]]:
        return ranking.scan(lambda cumulative: work(_without(certain, cumulative)))

    starts = _rough_lines(_without(certain, thinned.as_ties))
    with np.errstate(invalid="ignore", over="ignore"):
        fits = fit_lines(scan, starts, 3e-4)

    def estimate(name: str) -> Estimate:
        if name not in fits:
            return Estimate(np.nan, reason=Message("undefined.no_fit"))
        effect, value = design.of_score(f"calibration_{name}"), getattr(fits[name], name)
        margin = effect.critical_value(inference.tail) * np.sqrt(effect.ratio) * fits[name].error
        return Estimate.of(value, value - margin, value + margin, design.named("sandwich"))

    return estimate("intercept"), estimate("slope")
