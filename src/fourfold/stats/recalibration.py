"""The calibration intercept and slope, and the rows too certain to take part in their fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.language import Message
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.estimate import Estimate, Inference
from fourfold.stats.logistic import BlockSums, Derivatives, Line, fit_lines, residuals_of
from fourfold.stats.scores.losses import clipped
from fourfold.stats.thinning import ThinnedCurve

_CLIPPED = 1.1e-5  # programs clip probabilities this near to 0 and 1, or nearer
_OFTEN_WRONG = 0.05
_STRAY_ROWS = 2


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
    share_right = count_estimate(COUNT_METRICS[key], counts, replace(inference, prevalence=None))
    clearly = 1 - share_right.high > min(_OFTEN_WRONG, guessing / 4)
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
    if last - first == len(cumulative.scores):
        return cumulative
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
