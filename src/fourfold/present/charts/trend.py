"""The main metrics over time, each in a lane of its own, so that their intervals never overlap."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Evaluation, Model
from fourfold.base.arrays import Array
from fourfold.inputs.periods import Timeline
from fourfold.language import Message, Phrase
from fourfold.language.numbers import number
from fourfold.present.charts.shapes import LOOKS, Axis, Chart, Series, chart_text, title_of
from fourfold.present.summary.groups import FLAGGED, flagged_or_name
from fourfold.present.summary.labels import marked_phrase
from fourfold.present.summary.numerals import confidence_text

# Each metric with its place among the looks, which is the same as in the chart of groups.
_LANES = {"recall": 3, "specificity": 4, "precision": 1, FLAGGED: 0, "roc_auc": 5}
_MOST_PERIODS = 800  # the latest. A chart has no more columns of pixels
_MOST_BARS = 40  # more intervals than this become a band
_MOST_TICKS = 4
_LANE = 0.72  # the share of a lane's height that its range takes
_ROWS_PER_LANE = 6


def trends(evaluation: Evaluation, model: Model) -> Iterator[Chart]:
    """One for each breakdown into two or more periods."""
    for breakdown in model.breakdowns:
        timeline = Timeline.of(breakdown.by, breakdown.values)
        if timeline and len(timeline.places) > 1:
            yield _chart(evaluation, model, breakdown, timeline)


def _chart(evaluation: Evaluation, model: Model, breakdown: Breakdown, timeline: Timeline) -> Chart:
    places, numbers = timeline.places[-_MOST_PERIODS:], timeline.numbers[-_MOST_PERIODS:]
    x, names = np.subtract(numbers, numbers[0]), list(map(timeline.period.name_of, numbers))
    margin = max(0.5, x[-1] / 50)
    span = (-margin, x[-1] + margin)
    keys = [key for key in _LANES if key in breakdown.estimates]
    series: list[Series] = []
    ticks: dict[float, Phrase] = {}
    for lane, key in enumerate(keys):
        found = np.array(breakdown.estimates[key].at(places)[:3])
        found[:, np.isnan(found[0])] = np.nan
        overall, colour = model.metrics[key].value, LOOKS[_LANES[key]]["colour"]
        least, most = _round_range([overall, *found.ravel()])
        floor, stretch = -lane - _LANE / 2, _LANE / (most - least)
        ticks[floor], ticks[floor + _LANE] = (chart_text(f"{end:g}") for end in (least, most))
        ticks[-lane] = marked_phrase(evaluation, key, flagged_or_name(key))
        level = [floor + (overall - least) * stretch] * 2
        left, right, top = *span, floor + _LANE
        series.append(
            Series("area", [left, right, right, left], [floor, floor, top, top], opacity=0.08)
        )
        series.append(
            Series("line", span, level, dash=(2, 3), width=1, hints=[number(overall)] * 2)
        )
        hints = [_hint(name, *figures) for name, figures in zip(names, found.T, strict=True)]
        series += _course(x, floor + (found - least) * stretch, hints, colour)
    title: Phrase = Message(
        "charts.trend.title", by=chart_text(breakdown.by), confidence=confidence_text(evaluation)
    )
    if len(places) < (count := len(timeline.places)):
        title = Message("charts.trend.latest", title=title, shown=len(places), count=count)
    title = title_of(evaluation, model, title)
    marked = range(0, x[-1] + 1, math.ceil((x[-1] + 1) / _MOST_TICKS))
    dates = {float(at): chart_text(timeline.period.name_of(numbers[0] + at)) for at in marked}
    across = Axis(None, span, dates)
    down = Axis(None, (0.5 - len(keys), 0.5), ticks, grid=False)
    return Chart("trend", title, across, down, series, rows=_ROWS_PER_LANE * len(keys))


def _round_range(values: Sequence[float]) -> tuple[float, float]:
    """Within 0 and 1, and with ends that are short to write."""
    known = [value for value in values if not math.isnan(value)]
    if not known or min(known) == max(known):
        return 0, 1
    scale = 10 ** math.ceil(0.3 - math.log10(max(known) - min(known)))
    return math.floor(min(known) * scale) / scale, math.ceil(max(known) * scale) / scale


def _hint(name: str, value: float, low: float, high: float) -> str:
    return f"{name}: {number(value)} [{number(low)}, {number(high)}]"


def _course(x: Array, heights: Array, hints: Sequence[str], colour: str) -> Iterator[Series]:
    """One metric's line, which breaks wherever a period is empty or has no value."""
    value, low, high = heights
    known = np.flatnonzero(~np.isnan(value))
    runs = np.split(known, np.flatnonzero(np.diff(x[known]) > 1) + 1)
    has_bars = len(x) <= _MOST_BARS
    joined, line_x, line_y, line_hints = [run for run in runs if len(run) > 1], [], [], []
    for run in joined:
        line_x += [*x[run], np.nan]
        line_y += [*value[run], np.nan]
        line_hints += [*(hints[at] for at in run.tolist()), ""]
        if not has_bars:
            outline = np.r_[x[run], x[run][::-1]], np.r_[low[run], high[run][::-1]]
            yield Series("area", *outline, colour=colour, opacity=0.25)
    yield Series("line", line_x, line_y, colour=colour, width=1.5, hints=line_hints)
    at = known if has_bars else np.array([run[0] for run in runs if len(run) == 1], int)
    own = [hints[place] for place in at.tolist()]
    yield Series("points", x[at], value[at], colour=colour, low=low[at], high=high[at], hints=own)
