"""Whether scores can be read as probabilities."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import add
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array, dot, increments
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, accumulated
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.core.sums import clipped
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.estimate import EstimateArrays, Methods
from fourfold.stats.thinning import ThinnedCurve, fewest_rows

BINS = 10
_CLIPPED = 1.1e-5  # programs clip probabilities this near to 0 and 1, or nearer
_OFTEN_WRONG = 0.05
_STRAY_ROWS = 2


def bins_part(cumulative: CumulativeCounts) -> "Bins":
    """The block's part of each bin, highest probabilities first.

    Tied rows all go to the bin that their middle falls in. Where positives are rare, all that
    matters lies in the top tenth, so that is halved down to the size of the positive class.
    """
    total = cumulative.positives + cumulative.negatives
    halves = 0.5 ** np.arange(12, 0, -1) / BINS
    shares = np.r_[
        0, halves[halves * total > 0.501 * cumulative.positives], np.arange(1, BINS + 1) / BINS
    ]
    rows = cumulative.tp + cumulative.fp
    edges = shares * total * (1 + 1e-11)
    bounds = (rows[1:] + rows[:-1]).searchsorted(2 * edges)
    scores, weight = (
        cumulative.scores.astype(np.float64, copy=False),
        cumulative.pos + cumulative.neg,
    )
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


class Curve(NamedTuple):
    """Predicted against observed, from the lowest probabilities up."""

    rows: Array  # with their weights
    positives: Array
    predicted: Array
    observed: EstimateArrays

    @property
    def error(self) -> float:
        """The mean gap between predicted and observed: the expected calibration error."""
        return float(np.average(abs(self.predicted - self.observed.value), weights=self.rows))


def curve_of(bins: Bins, methods: Methods) -> Curve:
    positives, negatives = bins.amounts.classes
    rows = positives + negatives
    # The share of positives in a bin is the precision of flagging all its rows.
    observed = _in_sample("precision", Counts.of(bins.amounts, bins.amounts), methods)
    return Curve(rows, positives, (bins.probability / rows).clip(0, 1), observed)


def _in_sample(key: str, counts: Counts, methods: Methods) -> EstimateArrays:
    plain = Methods(confidence=methods.confidence, proportion_interval=methods.proportion_interval)
    return count_estimates([COUNT_METRICS[key]], counts, plain)[key]


class Certain(NamedTuple):
    """The rows whose probability is 0, or is 1, but for rounding or clipping.

    Their log-odds are infinite or arbitrary, and a few mistakes there would decide the whole fit.
    """

    predicted: int
    decision_rule: (
        DecisionRule  # these rows are those that it flags if they are at 1, and the others if at 0
    )
    rows: float  # with their weights
    wrong: float
    often_wrong: bool  # clearly above 5%, or above a quarter of what guessing would give


def certain_rows(ranking: Ranking, thinned: ThinnedCurve, methods: Methods) -> tuple[Certain, ...]:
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
    return tuple(_certain(end, rule, ranking.at(rule), methods) for end, rule in ends.items())


def _certain(predicted: int, rule: DecisionRule, counts: Counts, methods: Methods) -> Certain:
    key, right, wrong = ("precision", "tp", "fp") if predicted else ("npv", "tn", "fn")
    hits, mistakes = (float(getattr(counts.cells, cell)) for cell in (right, wrong))
    guessing = abs(predicted - COUNT_METRICS["prevalence"](counts.cells))
    clearly = 1 - _in_sample(key, counts, methods).high > min(_OFTEN_WRONG, guessing / 4)
    # (Σw)² / Σw² rows: one stray row is no habit, however few stand beside it.
    several = mistakes**2 > _STRAY_ROWS * getattr(counts.squares, wrong)
    return Certain(predicted, rule, hits + mistakes, mistakes, bool(clearly and several))


def _without(certain: Sequence[Certain], cumulative: CumulativeCounts) -> CumulativeCounts:
    """The scores that are left for the fit."""
    first, last = 0, len(cumulative.scores)
    for end in certain:
        flagged = int(np.count_nonzero(end.decision_rule.flags(cumulative.scores)))
        first, last = (flagged, last) if end.predicted else (first, flagged)
    return CumulativeCounts(
        cumulative.flagged.at(slice(first, last + 1)),
        cumulative.totals,
        lambda: cumulative.scores[first:last],
    )


def _newton_part(lines: Array, free: list[int], cumulative: CumulativeCounts) -> Array:
    """For each line through the log-odds: the likelihood's slope, curvature and its variance.

    Each is a sum of terms times 1, x and x², as far as the free coefficients need them.
    """
    probability = clipped(cumulative.scores.astype(np.float64, copy=False), cumulative.scores.dtype)
    x = np.log(probability / (1 - probability))
    powers, sums = [x, x * x], np.zeros((len(lines), 3, 3))
    for (intercept, slope), count, own in zip(lines, free, sums, strict=True):
        against = np.exp(np.minimum(-intercept - slope * x, 700))
        fitted = 1 / (1 + against)
        rest = 1 - fitted
        up, down = cumulative.pos * rest, cumulative.neg * fitted
        if cumulative.weighted:
            squares = cumulative.amounts.squares
            scatter = squares.positives * rest * rest + squares.negatives * fitted * fitted
        else:
            scatter = up * rest + down * fitted
        for term, row in zip((up - down, up * fitted + down * rest, scatter), own, strict=True):
            row[: 2 * count - 1] = term.sum(), *(dot(term, p) for p in powers[: 2 * count - 2])
    return sums


def _fit(
    scan: Callable[[Any], Sequence[Array]], lines: Array, free: list[int], small_step: float
) -> Array:
    """Newton's method for two lines, of which the first ``free[i]`` coefficients may move.

    Returns each line's coefficients, and then the variance of the last free one.
    """
    lines, fits = lines.copy(), np.full((len(lines), 3), np.nan)
    active = [i for i, line in enumerate(lines) if np.isfinite(line).all()]
    for _ in range(60):
        if not active:
            break
        sums = np.sum(scan(partial(_newton_part, lines[active], [free[i] for i in active])), axis=0)
        for i, (slope, curvature, scatter) in zip(list(active), sums, strict=True):
            square = np.add.outer(range(free[i]), range(free[i]))
            if not np.linalg.det(curvature[square]) > 1e-12 * curvature[square].diagonal().prod():
                active.remove(i)
                continue
            inverse = np.linalg.inv(curvature[square])
            step = inverse @ slope[: free[i]]
            # Far from the answer a full step overshoots, so the log-odds move about 2 at most.
            moved = np.sqrt(abs(step @ slope[: free[i]]) / curvature[0])
            lines[i, : free[i]] += step / max(moved / 2, 1)
            if abs(step).max() < small_step:  # the error left is about the square of this
                fits[i] = *lines[i], (inverse @ scatter[square] @ inverse)[-1, -1]
                active.remove(i)
    return fits


def intercept_and_slope(
    ranking: Ranking, thinned: ThinnedCurve, certain: Sequence[Certain], methods: Methods
) -> list[EstimateArrays]:
    """The logistic recalibration: the intercept with the slope held at 1, and the free slope.

    The thinned curve gives a start so close that one or two passes over the rows finish the fit.
    """

    def scan(work: Callable[[CumulativeCounts], Array]) -> list[Array]:
        return ranking.scan(lambda cumulative: work(_without(certain, cumulative)))

    rough, lines = _without(certain, thinned.as_ties), np.array([[0.0, 1.0], [0.0, 0.0]])
    positive, negative = np.flatnonzero(rough.pos), np.flatnonzero(rough.neg)
    if not (len(positive) and len(negative)):
        lines[:] = np.nan
    elif not (positive[0] < negative[-1] and negative[0] < positive[-1]):
        lines[1] = np.nan  # the classes do not overlap, so the best slope is infinite
    start = _fit(lambda work: [work(rough)], lines, [1, 2], 1e-6)[:, :2]
    estimates = []
    for place, fit in enumerate(_fit(scan, start, [1, 2], 3e-4)):
        margin = methods.z * np.sqrt(fit[2])
        estimates.append(
            EstimateArrays(fit[place], fit[place] - margin, fit[place] + margin, "sandwich")
        )
    return estimates
