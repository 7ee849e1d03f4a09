"""Whether scores can be read as probabilities."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.cut import Cut
from fourfold.core.definitions import COUNT_METRICS, Cells
from fourfold.core.ranking import Ranking
from fourfold.core.steps import Counts, Steps, dot
from fourfold.core.sums import clipped
from fourfold.inputs.columns import Array
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.estimate import Estimates, Methods
from fourfold.stats.outline import Outline, fewest_rows

BINS = 10
_CLIPPED = 1.1e-5  # programs clip probabilities this near to 0 and 1, or nearer
_OFTEN_WRONG = 0.05
_STRAY_ROWS = 2


def bins_part(steps: Steps) -> Array:
    """The slice's part of each field of ``Bins``, highest probabilities first.

    Tied rows all go to the bin that their middle falls in. Where positives are rare, all that
    matters lies in the top tenth, so that is halved down to the size of the positive class.
    """
    total = steps.positives + steps.negatives
    halves = 0.5 ** np.arange(12, 0, -1) / BINS
    shares = np.r_[
        0, halves[halves * total > 0.501 * steps.positives], np.arange(1, BINS + 1) / BINS
    ]
    rows = steps.tp + steps.fp
    edges = shares * total * (1 + 1e-11)
    bounds = (rows[1:] + rows[:-1]).searchsorted(2 * edges)
    running = steps.running if steps.weighted else steps.running * 2
    scores, weight = steps.scores.astype(np.float64, copy=False), steps.pos + steps.neg
    summed = [dot(weight[a:b], scores[a:b]) if a < b else 0 for a, b in pairwise(bounds)]
    return np.array([*(np.diff(part[bounds]) for part in running), summed, np.diff(bounds)])


class Bins(NamedTuple):
    """Sums over the rows of each bin, from the lowest probabilities up."""

    positives: Array
    negatives: Array
    positive_squares: Array  # of their weights
    negative_squares: Array
    probability: Array
    distinct: Array  # how many different scores

    @classmethod
    def of(cls, parts: Sequence[Array]) -> "Bins":
        sums = np.sum(parts, axis=0)[:, ::-1]
        return cls(*sums[:, sums[0] + sums[1] > 0])

    def fewest_rows(self, weighted: bool) -> Array:
        """A running count of rows, from zero."""
        sums = [self.positives, self.negatives]
        sums += [self.positive_squares, self.negative_squares] if weighted else []
        distinct, *running = (np.append(0, part.cumsum()) for part in (self.distinct, *sums))
        return fewest_rows(distinct, running)

    def merged(self, starts: Sequence[int]) -> "Bins":
        return Bins(*(np.add.reduceat(part, starts) for part in self))


class Curve(NamedTuple):
    """Predicted against observed, from the lowest probabilities up."""

    rows: Array  # with their weights
    positives: Array
    predicted: Array
    observed: Estimates

    @property
    def error(self) -> float:
        """The mean gap between predicted and observed: the expected calibration error."""
        return float(np.average(abs(self.predicted - self.observed.value), weights=self.rows))


def curve_of(bins: Bins, weighted: bool, methods: Methods) -> Curve:
    pos, neg, pos2, neg2, predicted, _ = bins
    cells = Cells(pos, neg, 0 * pos, 0 * neg)
    counts = Counts(cells, Cells(pos2, neg2, 0 * pos, 0 * neg) if weighted else cells)
    observed = _in_sample("precision", counts, methods)
    return Curve(pos + neg, pos, (predicted / (pos + neg)).clip(0, 1), observed)


def _in_sample(key: str, counts: Counts, methods: Methods) -> Estimates:
    plain = Methods(confidence=methods.confidence, proportion_interval=methods.proportion_interval)
    return count_estimates([COUNT_METRICS[key]], counts, plain)[key]


class Certain(NamedTuple):
    """The rows whose probability is 0, or is 1, but for rounding or clipping.

    Their log-odds are infinite or arbitrary, and a few mistakes there would decide the whole fit.
    """

    predicted: int
    cut: Cut  # these rows are those that it flags if they are at 1, and the others if at 0
    rows: float  # with their weights
    wrong: float
    often_wrong: bool  # clearly above 5%, or above a quarter of what guessing would give


def certain_rows(ranking: Ranking, outline: Outline, methods: Methods) -> tuple[Certain, ...]:
    """Those within rounding error of 0 or 1, and those tied at an extreme that looks clipped."""
    rounding = max(float(clipped(np.zeros(1), ranking.dtype)[0]), 1.2e-15)
    lowest, highest = map(float, ranking.extremes)
    low, high = rounding, 1 - rounding
    if lowest < _CLIPPED or highest > 1 - _CLIPPED:
        tied = (np.diff(outline.distinct) == 1) & (np.diff(outline.fewest_rows) > 1)
        low = max(low, lowest) if tied[-1] and lowest < _CLIPPED else low
        high = min(high, highest) if tied[0] and highest > 1 - _CLIPPED else high
    ends = {0: Cut(low, ">")} if lowest <= low else {}
    ends |= {1: Cut(high, ">=")} if highest >= high else {}
    return tuple(_certain(end, cut, ranking.at(cut), methods) for end, cut in ends.items())


def _certain(predicted: int, cut: Cut, counts: Counts, methods: Methods) -> Certain:
    key, right, wrong = ("precision", "tp", "fp") if predicted else ("npv", "tn", "fn")
    hits, mistakes = (float(getattr(counts.cells, cell)) for cell in (right, wrong))
    guessing = abs(predicted - COUNT_METRICS["prevalence"](counts.cells))
    clearly = 1 - _in_sample(key, counts, methods).high > min(_OFTEN_WRONG, guessing / 4)
    # (Σw)² / Σw² rows: one stray row is no habit, however few stand beside it.
    several = mistakes**2 > _STRAY_ROWS * getattr(counts.squares, wrong)
    return Certain(predicted, cut, hits + mistakes, mistakes, bool(clearly and several))


def _without(certain: Sequence[Certain], steps: Steps) -> Steps:
    """The steps that are left for the fit."""
    first, last = 0, len(steps.scores)
    for end in certain:
        flagged = int(np.count_nonzero(end.cut.flags(steps.scores)))
        first, last = (flagged, last) if end.predicted else (first, flagged)
    running = tuple(part[first : last + 1] for part in steps.running)
    return Steps(running, steps.totals, lambda: steps.scores[first:last])


def _newton_part(lines: Array, free: list[int], steps: Steps) -> Array:
    """For each line through the log-odds: the likelihood's slope, curvature and its variance.

    Each is a sum of terms times 1, x and x², as far as the free coefficients need them.
    """
    probability = clipped(steps.scores.astype(np.float64, copy=False), steps.scores.dtype)
    x = np.log(probability / (1 - probability))
    powers, sums = [x, x * x], np.zeros((len(lines), 3, 3))
    for (intercept, slope), count, own in zip(lines, free, sums, strict=True):
        against = np.exp(np.minimum(-intercept - slope * x, 700))
        fitted = 1 / (1 + against)
        rest = 1 - fitted
        up, down = steps.pos * rest, steps.neg * fitted
        if steps.weighted:
            scatter = steps.squares[0] * rest * rest + steps.squares[1] * fitted * fitted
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
    ranking: Ranking, outline: Outline, certain: Sequence[Certain], methods: Methods
) -> list[Estimates]:
    """The logistic recalibration: the intercept with the slope held at 1, and the free slope.

    The outline gives a start so close that one or two passes over the rows finish the fit.
    """

    def scan(work: Callable[[Steps], Array]) -> list[Array]:
        return ranking.scan(lambda steps: work(_without(certain, steps)))

    rough, lines = _without(certain, outline.steps), np.array([[0.0, 1.0], [0.0, 0.0]])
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
            Estimates(fit[place], fit[place] - margin, fit[place] + margin, "sandwich")
        )
    return estimates
