"""The thresholds at which a model's curves are drawn and its slider stops."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Estimate, Model
from fourfold.base.arrays import Array, Mask, Numeric
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.decision_rule import threshold_text
from fourfold.core.definitions import CountMetric, why_undefined
from fourfold.stats.choice import Point
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.roc_band import RocBand, roc_band
from fourfold.stats.thinning import ThinnedCurve, spread_along

MOST_THRESHOLDS = 2000


class SliderThresholds(NamedTuple):
    """Exact counts from the strictest threshold to the laxest."""

    counts: Counts
    entries: Array  # each one's entry in the curve or the grid, with a half if it lies between two
    values: Array  # as they are shown, so no more exact than the texts
    is_strict: Mask  # whether a score at the threshold is left unflagged
    texts: list[str]  # as they would be typed: a number, after its rule if that is strict
    named: dict[str, int]  # the places of the landmarks, and of the threshold in use: "chosen"


class _SliderStop(NamedTuple):
    sign: str
    number: str
    entry: float
    flagged: ClassSums[Numeric]

    @property
    def text(self) -> str:
        return self.number if self.sign.endswith("=") else self.sign + self.number


def _named_points(model: Model) -> dict[str, Point]:
    assert model.curves and model.threshold
    chosen = Point(model.threshold.decision_rule, model.threshold.text, model.counts)
    return {**model.curves.landmarks, "chosen": chosen}


def curve_counts(model: Model, most: int = MOST_THRESHOLDS) -> Counts:
    """The matrices that a curve is drawn through. It reads no scores, so it is never coarse."""
    assert model.curves
    thinned = model.curves.thinned
    named = {
        (p.decision_rule.sign, p.text): p.counts.flagged for p in _named_points(model).values()
    }
    spread = thinned.flagged.at(spread_along(thinned.flagged, most))
    tp, fp = spread.classes
    is_named = np.any([(tp == at.positives) & (fp == at.negatives) for at in named.values()], 0)
    parts = [*named.values(), spread.at(~is_named)]
    flagged = ClassSums.joined(parts, partial(np.hstack, dtype=np.float64))
    order = np.add(*flagged.classes).argsort(kind="stable")
    return Counts.of(flagged.at(order), thinned.totals)


def band_around(model: Model) -> RocBand:
    """The pointwise confidence band of the ROC curve, as that is drawn."""
    return roc_band(curve_counts(model), model.inference)


def _rounded_outwards(number: str, upwards: bool) -> str:
    """Beyond the highest or the lowest score there is no next score for rounding to reach."""
    if number.lstrip("-").isdigit() or math.isinf(float(number)):
        return number
    short = threshold_text(np.float64(number), np.float64(math.inf if upwards else -math.inf))
    return min(number, short, key=len)


def stop_number(thinned: ThinnedCurve, entry: int, lower_is_positive: bool) -> str:
    """A short number that flags the rows of this entry."""
    number = threshold_text(thinned.scores[entry], thinned.beyond[entry])
    is_end = entry in (0, len(thinned.scores) - 1)
    return _rounded_outwards(number, (entry == 0) != lower_is_positive) if is_end else number


def slider_thresholds(model: Model, most: int = MOST_THRESHOLDS) -> SliderThresholds:
    """About ``most`` thresholds, with the named ones among them. A grid replaces the curve."""
    assert model.curves and model.threshold
    thinned, grid, named = model.curves.thinned, model.curves.grid, {}
    last = len((grid or thinned).flagged.positives) - 1
    for name, point in _named_points(model).items():
        rule = point.decision_rule
        place = grid.places[rule] if grid else thinned.entry_of(rule)
        number = point.text
        # The threshold in use is written as it is everywhere else.
        if place in (0, last) and number != model.threshold.text:
            number = _rounded_outwards(number, (place == 0) != model.lower_is_positive)
        named[name] = _SliderStop(rule.sign, number, place, point.counts.flagged)

    stops, taken = list(named.values()), {stop.entry for stop in named.values()}
    flagged, strict = (grid or thinned).flagged, "<" if model.lower_is_positive else ">"
    for entry in spread_along(flagged, most):
        if entry in taken:
            continue
        number = grid.texts[entry] if grid else stop_number(thinned, entry, model.lower_is_positive)
        stops.append(
            _SliderStop(strict + "=" if entry else strict, number, entry, flagged.at(entry))
        )

    def laxness(stop: _SliderStop) -> tuple[float, ...]:
        value = float(stop.number) if model.lower_is_positive else -float(stop.number)
        return stop.entry, float(sum(stop.flagged.classes)), value

    stops = sorted({stop.text: stop for stop in stops}.values(), key=laxness)
    texts = [stop.text for stop in stops]
    sums = ClassSums.joined([stop.flagged for stop in stops], partial(np.array, dtype=np.float64))
    return SliderThresholds(
        counts=Counts.of(sums, thinned.totals),
        entries=np.array([stop.entry for stop in stops]),
        values=np.array([float(stop.number) for stop in stops]),
        is_strict=np.array([stop.sign == strict for stop in stops]),
        texts=texts,
        named={name: texts.index(stop.text) for name, stop in named.items()},
    )


def estimates_along(
    model: Model, metrics: list[CountMetric], counts: Counts, chosen: int
) -> dict[str, list[Estimate]]:
    """The model's own estimates at the ``chosen`` matrix, and a fixed threshold's at the others."""
    arrays = count_estimates(metrics, counts, model.inference)  # a bootstrap would take too long
    found = {}
    for metric in metrics:
        own = arrays[metric.key]
        estimates = list(map(Estimate, own.value.tolist(), own.low.tolist(), own.high.tolist()))
        for stop in np.flatnonzero(np.isnan(own.value)).tolist():
            estimates[stop] = Estimate(
                math.nan, reason=why_undefined(metric, counts.cells.at(stop))
            )
        estimates[chosen] = model.metrics[metric.key]
        found[metric.key] = estimates
    return found
