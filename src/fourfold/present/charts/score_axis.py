"""Laying any scores along an axis: skewed, tied, infinite, or too close for floating point."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourfold.analysis.thresholds.slider import SliderThresholds, stop_number
from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import ClassSums
from fourfold.present.charts.scales import Scale, class_shares, scales_for
from fourfold.stats.grid import FEWEST_ROWS, Grid, spaced

if TYPE_CHECKING:
    from fourfold.stats.thinning import ThinnedCurve

_FEW = 16  # distinct scores, which each get a bar of their own
# The share of a class in one bar: above the first another scale is sought, and at the second none
# of them will do.
_CROWDED, _OVERCROWDED = 0.3, 0.6
_AREA_ERROR = 0.02  # of a class, beyond what sampling makes uneven within a bar
_LINE_WIDTH = 0.005  # of the threshold as it is drawn, as a share of the axis


class ScoreAxis(NamedTuple):
    """Bins from the lowest scores to the highest, and where the thinned curve falls in them."""

    scale: str  # a kind of Scale, or "order"
    edges: Array
    ticks: dict[float, str]
    starts: Array  # where each step of the thinned curve begins and ends
    ends: Array
    place: Callable[[Array, Array], Array]  # of thresholds, by value and by entry

    def bars(self, flagged: Array) -> Array:
        """One class's amount in each bin. A step's rows are spread over its width."""
        low, high = np.minimum(self.starts, self.ends), np.maximum(self.starts, self.ends)
        past = self.edges[1:-1, None] - low
        with np.errstate(over="ignore"):
            below = np.where(high > low, ratio(past, high - low).clip(0, 1), past > 0)
        cumulative = np.r_[0, (below * np.diff(flagged)).sum(axis=1), flagged[-1]]
        return np.asarray(np.diff(cumulative).clip(0))

    def places_of(self, slider: SliderThresholds, lower_is_positive: bool) -> Array:
        """Where to draw these thresholds. Flagging nothing or everything is at the very ends."""
        strict, lax = self.edges[[0, -1] if lower_is_positive else [-1, 0]]
        entries, inside = slider.entries, self.place(slider.values, slider.entries)
        return np.where(entries == 0, strict, np.where(entries == len(self.ends), lax, inside))


def score_axis_of(thinned: "ThinnedCurve", lower_is_positive: bool, bins: int) -> ScoreAxis:
    """The plainest axis that spreads both classes and keeps areas true, or else mere order."""
    scores, flagged = thinned.scores[1:].astype(np.float64), thinned.flagged
    if len(np.unique(scores[np.isfinite(scores)])) > _FEW:
        scales = scales_for(scores, class_shares(flagged), known=scores)
        axes = (_measured(thinned, lower_is_positive, scale, bins) for scale in scales)
        if found := _best(axes, scores, flagged, lower_is_positive):
            return found
    texts = [stop_number(thinned, at, lower_is_positive) for at in range(1, len(scores) + 1)]
    return _in_order(texts, np.full(len(scores), True), flagged, lower_is_positive, bins)


def score_axis_of_grid(grid: Grid, lower_is_positive: bool, bins: int) -> ScoreAxis:
    """Likewise, from the grid alone. Each bin is made of whole steps, so their widths differ."""
    values, shares = grid.values, class_shares(grid.flagged)
    is_graded = len(shares) <= _FEW and grid.tied.sum() > len(shares) / 2
    if not is_graded:
        scales = scales_for(np.r_[values[:-1], values[1:]], np.tile(shares, 2), known=values[1:-1])
        axes = (_of_whole_steps(values, scale, min(bins, len(shares))) for scale in scales)
        if found := _best(axes, values[1:], grid.flagged, lower_is_positive):
            return found
    return _in_order(grid.texts[1:], grid.tied, grid.flagged, lower_is_positive, bins)


def _best(
    axes: Iterable[ScoreAxis], thresholds: Array, flagged: ClassSums[Array], lower: bool
) -> ScoreAxis | None:
    """Of the axes whose areas are true, the first if it is not crowded, or the least crowded."""
    best, least = None, _OVERCROWDED
    for axis in axes:
        crowding = _crowding(axis, flagged)
        if crowding < least and _has_true_areas(axis, thresholds, flagged, lower):
            if axis.scale == "linear" and crowding < _CROWDED:
                return axis
            best, least = axis, crowding
    return best


def _crowding(axis: ScoreAxis, flagged: ClassSums[Array]) -> float:
    """The largest share of a class in one bar, but for one step, which no scale could spread."""
    present = (part for part in flagged.classes if part[-1] > 0)
    return max(float((axis.bars(part).max() - np.diff(part).max()) / part[-1]) for part in present)


def _has_true_areas(
    axis: ScoreAxis, thresholds: Array, flagged: ClassSums[Array], lower: bool
) -> bool:
    """Whether each threshold cuts each class's bars about as it does its rows.

    A bar of m rows is uneven by about √m rows however it is laid out, and that much is allowed.
    """
    places = axis.place(thresholds, np.arange(len(thresholds)) + 1)
    line = places + np.array([[-0.5], [0.5]]) * _LINE_WIDTH * np.ptp(axis.edges)
    for part, squares in zip(flagged.classes, flagged.squares.classes, strict=True):
        if (total := part[-1]) > 0:
            shares = axis.bars(part) / total
            least, most = np.interp(line, axis.edges, np.r_[0, shares.cumsum()])
            left = part[1:] / total if lower else 1 - part[1:] / total
            errors = np.maximum(least - left, left - most)
            noise = 1.5 * math.sqrt(min(shares.max(), _CROWDED) * squares[-1]) / total
            # Flagging everything is drawn at the very end, and not at its threshold.
            if errors[:-1].max(initial=0) > _AREA_ERROR + noise:
                return False
    return True


def _of_whole_steps(values: Array, scale: Scale, bins: int) -> ScoreAxis:
    low, high = scale.low, scale.high
    places = scale.measure(values)
    inner = np.unique(places[(places >= low) & (places <= high)])
    # Five rows in a narrow bin would tower over the rest.
    edges = np.unique(inner[spaced(inner, least=0.9 * (high - low) / bins)])
    edges = scale.with_outer_bars(edges, (high - low) / max(bins, _FEW), places)
    beyond = np.flatnonzero((places < low) | (places > high))
    places = scale.within(edges, places)
    # The steps beyond the range share their bar, so that a threshold among them cuts it.
    for end, inside in ((edges[0], low), (edges[-1], high)):
        if len(own := beyond[places[beyond] == end]):
            outermost_first = own if own[0] == 0 else own[::-1]
            places[outermost_first] = np.linspace(end, inside, len(own), endpoint=False)

    def place(values: Array, entries: Array) -> Array:
        measured = scale.measure(values)
        by_entry = np.interp(entries, np.arange(len(places)), places)
        return np.where((low <= measured) & (measured <= high), measured, by_entry)

    return ScoreAxis(scale.kind, edges, scale.ticks, places[:-1], places[1:], place)


def _measured(thinned: "ThinnedCurve", lower: bool, scale: Scale, bins: int) -> ScoreAxis:
    kind, low, high = scale
    starts, ends = scale.measure(thinned.beyond[:-1]), scale.measure(thinned.scores[1:])
    # Rounded scores would comb a histogram whose bins did not hold equally many of their values.
    grain = np.diff(np.unique(ends.clip(low, high))[1:]).min(initial=high - low)
    grain = grain if kind == "linear" and (high - low) / 500 < grain < (high - low) / 8 else 0
    if kind != "linear":  # there the grain varies, so a shared score reaches to the next instead
        is_shared = (np.diff(thinned.distinct) == 1) & (np.diff(thinned.fewest_rows) >= FEWEST_ROWS)
        stricter = scale.measure(thinned.scores[:-1]).clip(low, high)
        starts = np.where(is_shared & (low <= ends) & (ends <= high), stricter, starts)
    if kind == "linear" and not grain and 0 <= low < 0.1 and 0.9 < high <= 1:
        _, low, high = scale = Scale(kind, 0, 1)
    width = math.ceil((high - low) / bins / grain) * grain if grain else (high - low) / bins
    inner = low - grain / 2 + width * np.arange(math.ceil((high - low + grain) / width - 1e-6) + 1)
    edges = scale.with_outer_bars(inner, width, ends)

    def place(values: Array, _: Array) -> Array:
        between = scale.measure(values) + (grain if lower else -grain) / 2
        return np.asarray(between.clip(inner[0], inner[-1]))

    starts, ends = scale.within(edges, starts), scale.within(edges, ends)
    return ScoreAxis(kind, edges, scale.ticks, starts, ends, place)


def _in_order(
    texts: Sequence[str], tied: Mask, flagged: ClassSums[Array], lower: bool, bins: int
) -> ScoreAxis:
    """Steps side by side, whatever the distances between their thresholds, which are ``texts``.

    Each has a bar, if there are enough. Otherwise its width is its share of the classes, and only
    a step that would fill a bar has one. A step of one score has its tick in the middle.
    """
    size = len(texts)
    widths = np.ones(size) if size <= bins else (class_shares(flagged) * bins / 2).clip(1e-9, 1)
    way = np.r_[0, widths.cumsum()]
    full = np.flatnonzero(widths == 1)
    regular = way.searchsorted(np.arange(0, way[-1] - 0.5))
    bounds = np.unique(np.r_[regular, full, full + 1, size])

    def place(_: Array, entries: Array) -> Array:
        along = np.interp(entries, np.arange(size + 1), way)
        return np.asarray(along if lower else way[-1] - along)

    middles, marks = (place(tied, np.arange(size) + at) for at in (0.5, np.where(tied, 0.5, 1)))
    every = math.ceil(way[-1] / max(48 // (max(map(len, texts)) + 2), 2))
    marked = way.searchsorted(np.arange(every // 2 + 0.5, way[-1], every)) - 1
    ticks = {float(marks[step]): texts[step] for step in marked.tolist()}
    return ScoreAxis("order", np.sort(place(tied, bounds)), ticks, middles, middles, place)
