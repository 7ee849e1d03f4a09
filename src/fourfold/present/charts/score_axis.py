"""Laying any scores along an axis: skewed, tied, infinite, or too close for floating point."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.decision_rule import threshold_text
from fourfold.stats.grid import Grid
from fourfold.stats.thinning import ThinnedCurve

_FEW = 16  # distinct scores, which each get a bar of their own
_SKEWED = 0.15  # three quarters of the rows lie within this share of the range at one end
_OUTLYING = 0.004  # the share at each end that may be left off a range that it would stretch


@dataclass(frozen=True)
class ScoreAxis:
    """Bins from the lowest scores to the highest, and where the thinned curve falls in them."""

    scale: str  # "linear", "log" or "order"
    edges: Array
    ticks: dict[float, str]
    starts: Array  # where each step of the thinned curve begins and ends
    ends: Array
    place: Callable[[Array, Array], Array]  # of thresholds, by value and by entry

    def heights(self, flagged: Array) -> Any:
        """One class's bars, the tallest being 1. A step's rows are spread over its width."""
        low, high = np.minimum(self.starts, self.ends), np.maximum(self.starts, self.ends)
        past = self.edges[1:-1, None] - low
        below = np.where(high > low, ratio(past, high - low).clip(0, 1), past > 0)
        bars = np.diff(np.r_[0, (below * np.diff(flagged)).sum(axis=1), flagged[-1]]).clip(0)
        bars /= np.diff(self.edges) / np.ptp(self.edges)
        return np.nan_to_num(ratio(bars, bars.max())).round(3)

    def places_of(self, texts: Sequence[str], entries: Array, lower_is_positive: bool) -> Any:
        """Where to draw these thresholds. Flagging nothing or everything is at the very ends."""
        strict, lax = self.edges[[0, -1] if lower_is_positive else [-1, 0]]
        inside = self.place(np.array([float(text.lstrip("<>")) for text in texts]), entries)
        return np.select([entries == 0, entries == len(self.ends)], [strict, lax], inside)


def score_axis_of(thinned: ThinnedCurve, lower_is_positive: bool, bins: int) -> ScoreAxis:
    """A linear axis if one suits, else a logarithmic one, else the scores' mere order."""
    scores, shares = thinned.scores[1:].astype(np.float64), _shares(thinned.flagged)
    if len(np.unique(scores[np.isfinite(scores)])) > _FEW and (found := _scale(scores, shares)):
        return _measured(thinned, lower_is_positive, *found, bins)
    texts = [threshold_text(*pair) for pair in zip(thinned.scores, thinned.beyond, strict=True)]
    return _in_order(texts[1:], np.full(len(scores), True), lower_is_positive, bins)


def score_axis_of_grid(grid: Grid, lower_is_positive: bool, bins: int) -> ScoreAxis:
    """Likewise, from the grid alone. Each bin is made of whole steps, so their widths differ."""
    values, shares = grid.values, _shares(grid.flagged)
    graded = len(shares) <= _FEW and grid.tied.sum() > len(shares) / 2
    found = None if graded else _scale(np.r_[values[:-1], values[1:]], np.tile(shares, 2))
    if not found or found[1][0] == found[1][1]:
        return _in_order(grid.texts[1:], grid.tied, lower_is_positive, bins)
    scale, (low, high) = found
    places, bins = _measure(scale, values), min(bins, len(shares))
    inner = np.unique(places[(places >= low) & (places <= high)])
    edges = np.unique(inner[abs(inner[:, None] - np.linspace(low, high, bins + 1)).argmin(axis=0)])
    # What lies beyond the range gets one bar at that end.
    width = (high - low) / max(bins, _FEW)
    edges = np.r_[[low - width] * int(places.min() < low), edges]
    edges = np.r_[edges, [high + width] * int(places.max() > high)]
    places = np.select([places < low, places > high], [edges[0], edges[-1]], places)

    def place(values: Array, _: Array) -> Array:
        return _measure(scale, values).clip(low, high)

    return ScoreAxis(scale, edges, _ticks(scale, low, high), places[:-1], places[1:], place)


def _shares(flagged: ClassSums[Array]) -> Array:
    """Each step's part of its classes."""
    return np.asarray(
        np.nansum([ratio(np.diff(part), part[-1]) for part in flagged.classes], axis=0)
    )


def _scale(scores: Array, shares: Array) -> tuple[str, tuple[float, float]] | None:
    """The scale that suits these scores, and their range on it."""
    finite = np.isfinite(scores)
    if not shares[finite].any():
        return None
    low, first, third, high = _bulk(scores[finite], shares[finite])
    # Beyond these, floating point cannot tell the bins apart or cannot hold their width.
    if max(abs(low), abs(high), 1e-296) * 1e-9 < high - low < 1e300:
        if min(third - low, high - first) > _SKEWED * (high - low):
            return "linear", (low, high)
        if 0 <= low < _SKEWED * high and third - low < high - first:
            above = finite & (scores > 0)
            low, *_, high = _bulk(np.log10(scores[above]), shares[above])
            return "log", (low, high)
    return None


def _measure(scale: str, scores: Array) -> Array:
    values = scores.astype(np.float64)
    return np.log10(values.clip(5e-324)) if scale == "log" else values


def _ticks(scale: str, low: float, high: float) -> dict[float, str]:
    return _log_ticks(low, high) if scale == "log" else _round_ticks(low, high)


def _bulk(values: Array, shares: Array) -> list[float]:
    """The low end, the two quartiles and the high end, with both classes counting equally."""
    levels = [0, _OUTLYING, 0.25, 0.75, 1 - _OUTLYING, 1]
    found = np.quantile(values, levels, weights=shares, method="inverted_cdf").tolist()
    least, low, *quartiles, high, most = found
    reach = (high - low) / 4 or math.inf
    return [
        least if low - least < reach else low,
        *quartiles,
        most if most - high < reach else high,
    ]


def _measured(
    thinned: ThinnedCurve, lower: bool, scale: str, span: tuple[float, float], bins: int
) -> ScoreAxis:
    measure = partial(_measure, scale)
    (low, high), ends = span, measure(thinned.scores[1:])
    # Rounded scores would comb a histogram whose bins did not hold equally many of their values.
    grain = np.diff(np.unique(ends.clip(low, high))[1:]).min(initial=high - low)
    grain = grain if scale == "linear" and (high - low) / 500 < grain < (high - low) / 8 else 0
    if scale == "linear" and not grain and 0 <= low < 0.1 and 0.9 < high <= 1:
        low, high = 0, 1
    width = math.ceil((high - low) / bins / grain) * grain if grain else (high - low) / bins
    inner = low - grain / 2 + width * np.arange(math.ceil((high - low + grain) / width - 1e-6) + 1)
    # What lies beyond the range gets one bar at that end.
    edges = np.r_[[inner[0] - width] * int(ends.min() < low), inner]
    edges = np.r_[edges, [inner[-1] + width] * int(ends.max() > high)]

    def within(values: Array) -> Any:
        return np.select([values < low, values > high], [edges[0], edges[-1]], values)

    def place(values: Array, _: Array) -> Any:
        return (measure(values) + (grain if lower else -grain) / 2).clip(inner[0], inner[-1])

    ticks = _ticks(scale, low, high)
    return ScoreAxis(scale, edges, ticks, within(measure(thinned.beyond[:-1])), within(ends), place)


def _round_ticks(low: float, high: float) -> dict[float, str]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 6)
    steps = range(math.ceil(low / step - 0.03), math.floor(high / step + 0.03) + 1)
    return {min(max(n * step, low), high): f"{n * step:z,.11g}" for n in steps}


def _log_ticks(low: float, high: float) -> dict[float, str]:
    factors = (1, 2, 5) if high - low < 2.5 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / 6) or 1)
    marks = {n + math.log10(f): float(f"{f}e{n}") for n in powers for f in factors}
    return {at: f"{value:,g}" for at, value in marks.items() if low <= at <= high}


def _in_order(texts: Sequence[str], tied: Mask, lower: bool, bins: int) -> ScoreAxis:
    """Steps side by side, whatever the distances between their thresholds, which are ``texts``.

    A step of one score has its tick in the middle, and any other at its threshold.
    """
    size = len(texts)

    def place(_: Array, entries: Array) -> Array:
        return entries if lower else size - entries

    middles, marks = (place(tied, np.arange(size) + at) for at in (0.5, np.where(tied, 0.5, 1)))
    every = math.ceil(size / max(48 // (max(map(len, texts)) + 2), 2))
    ticks = {float(marks[i]): texts[i] for i in range(every // 2, size, every)}
    width = math.ceil(size / bins)
    return ScoreAxis("order", np.arange(0, size + width, width), ticks, middles, middles, place)
