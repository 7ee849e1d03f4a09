"""A dot plot of each class's scores, with the threshold and the bands' cuts across it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fourfold.analysis.bands import cuts_between
from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.score_steps import ScoreSteps, steps_of
from fourfold.base.arrays import Array
from fourfold.core.decision_rule import DecisionRule
from fourfold.language import Listing, Message, Phrase
from fourfold.present.charts.outcomes import threshold_name
from fourfold.present.charts.scales import whole_scale
from fourfold.present.charts.shapes import (
    GUIDE,
    INK,
    LOOKS,
    Axis,
    Chart,
    Series,
    chart_text,
    title_of,
)
from fourfold.present.lacking import has_curve

_MOST_DOTS = 600  # of a class
_LINES = 60  # about how many dots fit above one another
_DOT_WIDTH, _CLASS_WIDTH = 0.034, 0.86  # where the classes are 1 apart
_EDGE = 0.09  # how far outside the range, as a share of it, the scores beyond it are drawn


class _Layout(NamedTuple):
    """Where the steps and the thresholds lie along the axis."""

    axis: Axis
    heights: Array  # of the steps
    sides: Array  # for each step, −1 or 1 if it lies beyond the range at that end, or else 0
    height_of: Callable[[DecisionRule], float]
    most_lines: int = 1  # that one step's dots may take. Only within a grade is there room for more


def dots(evaluation: Evaluation, model: Model) -> Chart | None:
    if not (has_curve(model) and (threshold := model.threshold) and model.confusion):
        return None
    steps = steps_of(model)
    if not (layout := (_graded if threshold.grades else _measured)(model, steps)):
        return None
    totals, ticks = model.confusion.row_totals, {}
    series: list[Series] = []
    notes: list[Phrase] = []
    classes = {
        "negative": (totals.negatives, steps.amounts.negatives, GUIDE),
        "positive": (totals.positives, steps.amounts.positives, LOOKS[0]["colour"]),
    }
    for place, (side, (rows, amounts, colour)) in enumerate(classes.items()):
        name = Message(f"result.actual.{side}")
        ticks[float(place)] = Message("figures.dots.class", name=name, rows=rows)
        if not rows:
            continue
        size = math.ceil(rows / math.ceil(rows / _MOST_DOTS))
        if model.counts.weighted:
            notes.append(Message("figures.dots.weighted"))
        elif size < rows:
            notes.append(Message("figures.dots.several", name=name, rows=round(rows / size)))
        middles = (np.arange(size) + 0.5) / size * amounts.sum()
        series += _swarm(place, amounts.cumsum().searchsorted(middles), layout, colour)
    if layout.sides.any():
        notes.append(Message("figures.dots.beyond"))
    if model.curves and model.curves.grid and not steps.is_exact.all():
        notes.append(Message("figures.dots.binned"))
    across = Axis(None, (-0.55, 1.55), ticks, grid=False)
    series += _lines(model, layout, across.span)
    title = title_of(evaluation, model, Message("charts.scores.title"))
    return Chart("dots", title, across, layout.axis, series, notes=list(dict.fromkeys(notes)))


def _swarm(place: int, step_of_dot: Array, layout: _Layout, colour: str) -> Iterator[Series]:
    """Dots at their own height, moved sideways where they would hide each other."""
    y, sides = layout.heights[step_of_dot], layout.sides[step_of_dot]
    low, high = layout.axis.span
    _, line_of_dot, sizes = np.unique(
        np.floor((y - low) / (high - low) * _LINES), return_inverse=True, return_counts=True
    )
    x = np.empty(len(y))
    for line, size in enumerate(sizes.tolist()):
        lines = min(math.ceil(size * _DOT_WIDTH / _CLASS_WIDTH), layout.most_lines)
        across = math.ceil(size / lines)
        offsets = np.arange(across) - (across - 1) / 2
        from_middle = offsets[abs(offsets).argsort(kind="stable")]
        column, level = np.divmod(np.arange(size), lines)
        x[line_of_dot == line] = (
            place + min(_DOT_WIDTH, _CLASS_WIDTH / across) * from_middle[column]
        )
        y[line_of_dot == line] += (level - (lines - 1) / 2) * (high - low) / _LINES
    for side, marker in {0: "circle", -1: "triangle-down", 1: "triangle-up"}.items():
        if (own := sides == side).any():
            yield Series("points", x[own], y[own], colour=colour, marker=marker, size=4 + abs(side))


def _lines(model: Model, layout: _Layout, span: tuple[float, float]) -> Iterator[Series]:
    assert model.threshold
    level = [layout.height_of(model.threshold.decision_rule)] * 2
    yield Series("line", span, level, threshold_name(model.threshold), INK, width=1.3)
    cuts = cuts_between(model.bands, model.lower_is_positive)
    texts = Listing([chart_text(cut.text) for cut in cuts])
    for number, cut in enumerate(cuts):
        name = None if number else Message("figures.dots.cuts", cuts=texts)
        yield Series("line", span, [layout.height_of(cut.rule)] * 2, name, INK, (4, 3), width=1)


def _graded(model: Model, steps: ScoreSteps) -> _Layout:
    """Grades are evenly spaced. A step of several grades lies amid them."""
    assert model.threshold and model.threshold.grades
    grades = model.threshold.grades
    numbers, lower = np.array(list(grades.values())), model.lower_is_positive
    places, sign = np.arange(len(numbers)), 1 if lower else -1
    step_of_grade = (sign * steps.ends).searchsorted(sign * numbers)
    heights = np.interp(steps.ends, numbers, places)
    for step in np.flatnonzero(~steps.is_exact).tolist():
        if (own := step_of_grade == step).any():
            heights[step] = places[own].mean()

    def height_of(rule: DecisionRule) -> float:
        return float((rule.flags(numbers) == lower).sum() - 0.5)

    ticks = {float(place): chart_text(grade) for place, grade in enumerate(grades)}
    axis = Axis(chart_text(model.name), (-0.6, len(numbers) - 0.4), ticks, grid=False)
    return _Layout(
        axis, heights, np.zeros(len(heights)), height_of, max(_LINES // len(grades) // 2, 1)
    )


def _measured(model: Model, steps: ScoreSteps) -> _Layout | None:
    """A linear axis, or a logarithmic one for skewed scores, with a place beyond each end."""
    assert model.threshold
    lows, highs = np.minimum(steps.starts, steps.ends), np.maximum(steps.starts, steps.ends)
    rules = [cut.rule for cut in cuts_between(model.bands, model.lower_is_positive)]
    marks = [model.threshold.value, *(rule.value for rule in rules)]
    marks += [limit.value for limit in model.threshold.limits]
    if not (scale := whole_scale(lows, highs, steps.amounts, marks)):
        return None
    least = 0 if scale.kind == "log" else -math.inf
    sides = np.select([lows <= least, highs == math.inf], [-1, 1])
    edge = _EDGE * (scale.high - scale.low)
    ends = {-1: scale.low - edge, 1: scale.high + edge}
    with np.errstate(invalid="ignore"):
        middles = scale.measure(lows) / 2 + scale.measure(highs) / 2
    heights = np.select([sides == -1, sides == 1], list(ends.values()), middles)
    ticks: dict[float, Phrase] = {at: chart_text(text) for at, text in scale.ticks.items()}
    edges = {}
    for side in {*sides.tolist()} - {0}:
        own = sides == side
        nearest = lows[own].min() if side == 1 else highs[own].max()
        if least < nearest < math.inf:
            # A limit can stretch the scale past this, and "≥300" must not stand above "500".
            start = scale.measure(np.array([nearest], np.float64))[0]
            ticks = {at: text for at, text in ticks.items() if side * (at - start) <= 0}
        edges[ends[side]] = _edge_name(model, side, nearest, lows[own], highs[own])
    ticks |= edges

    def height_of(rule: DecisionRule) -> float:
        height = scale.measure(np.array([rule.value], np.float64))[0]
        return float(np.clip(height, scale.low - edge / 2, scale.high + edge / 2))

    span = min([scale.low, *ticks]) - 0.6 * edge, max([scale.high, *ticks]) + 0.6 * edge
    title = Message(f"charts.scores.{scale.kind}", name=chart_text(model.name))
    return _Layout(Axis(title, span, ticks, grid=False), heights, sides, height_of)


def _edge_name(model: Model, side: int, nearest: float, lows: Array, highs: Array) -> Phrase:
    """All that is known of the scores at one edge, whose steps have these ends."""
    assert model.threshold and model.curves
    limits = [limit for limit in model.threshold.limits if limit.score == nearest]
    if limits:
        return chart_text(str(min(limits, key=lambda limit: side * limit.edge)))
    sign = "" if lows.min() == highs.max() else "≥" if side == 1 else "≤"
    # The grid's last step holds the rows that its threshold leaves unflagged.
    cuts = cuts_between(model.bands, model.lower_is_positive)
    rules = [model.threshold.decision_rule, *(cut.rule for cut in cuts)]
    is_last = model.curves.grid and (side == 1) == model.lower_is_positive and len(lows) == 1
    if sign and is_last and not any(r.value == nearest and "=" not in r.sign for r in rules):
        sign = ">" if side == 1 else "<"
    return chart_text(f"{sign}{nearest:,.12g}".replace("inf", "∞"))
