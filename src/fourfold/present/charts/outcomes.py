"""The four outcomes of one model: as its score distributions, and as its matrix."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.results import Evaluation, Model, Threshold
from fourfold.analysis.thresholds.slider import MOST_THRESHOLDS, slider_thresholds
from fourfold.base.arrays import Array
from fourfold.language import Message, Phrase
from fourfold.language.numbers import count
from fourfold.language.terms import term_name
from fourfold.present.charts.score_axis import ScoreAxis, score_axis_of, score_axis_of_grid
from fourfold.present.charts.score_words import tick_words
from fourfold.present.charts.shapes import (
    CELL_COLOURS,
    CELL_INKS,
    INK,
    Axis,
    Chart,
    Label,
    Series,
    chart_text,
    title_of,
)
from fourfold.present.lacking import has_curve
from fourfold.present.summary.numerals import SIGNS


def threshold_name(threshold: Threshold) -> Phrase:
    return Message("charts.scores.threshold", rule=SIGNS[threshold.rule], value=threshold.shown)


def score_axis_for(model: Model, most_bins: int = MOST_THRESHOLDS) -> ScoreAxis:
    """With as many bins as the smaller class can fill."""
    assert model.curves
    sizes = model.curves.auc.positives, model.curves.auc.negatives
    rows = min((float(size) for size in sizes if size > 0), default=1)
    bins = min(int(np.clip(3.5 * rows**0.4, 16, 60)), most_bins)
    if grid := model.curves.grid:
        return score_axis_of_grid(grid, model.lower_is_positive, bins)
    return score_axis_of(model.curves.thinned, model.lower_is_positive, bins)


def unflagged_scores(
    evaluation: Evaluation, model: Model, score_axis: ScoreAxis, name: Phrase | None = None
) -> Chart:
    """Positives above the axis and negatives below, coloured as if nothing were flagged."""
    return _histograms(evaluation, model, score_axis, _bars(model, score_axis), name)


def _bars(model: Model, score_axis: ScoreAxis) -> list[Array]:
    assert model.curves
    flagged = (model.curves.grid or model.curves.thinned).flagged
    return [score_axis.bars(part) for part in flagged.classes]


def _enlargement(peak: float) -> float:
    """1, or if the class would be too flat to see, the most of 5, 10, 20, 50... that fits."""
    if peak == 0 or peak > 0.2:
        return 1
    unit = 10.0 ** math.floor(math.log10(1 / peak))
    return max(unit * times for times in (1, 2, 5) if times == 1 or unit * times * peak <= 1)


def _histograms(
    evaluation: Evaluation,
    model: Model,
    score_axis: ScoreAxis,
    bars: Sequence[Array],
    name: Phrase | None = None,
) -> Chart:
    """A bar's area is its count, on one scale for both classes but for what the note says."""
    assert model.threshold
    widths = np.diff(score_axis.edges) / np.ptp(score_axis.edges)
    tallest = max(float((amounts / widths).max()) for amounts in bars)
    x, series, sides = np.repeat(score_axis.edges, 2), [], {}
    unit = Message(f"explorer.areas.{'weights' if model.counts.weighted else 'counts'}")
    note = Message("explorer.areas.plain", amounts=unit)
    classes = (("fn", "positive", 1), ("tn", "negative", -1))
    for (cell, actual, direction), amounts in zip(classes, bars, strict=True):
        heights = amounts / widths / tallest
        sides[0.6 * direction] = Message(f"result.actual.{actual}")
        if (times := _enlargement(heights.max())) > 1:
            note = Message(f"explorer.areas.{actual}", amounts=unit, times=count(times))
        y = np.r_[0, np.repeat(direction * times * heights, 2), 0].round(4)
        series.append(Series("area", x, y, colour=CELL_COLOURS[cell]))
    words = {at: tick_words(model.threshold, text) for at, text in score_axis.ticks.items()}
    key = "explorer.logit" if score_axis.scale == "logit" else f"charts.scores.{score_axis.scale}"
    across = Axis(
        Message(key, name=name or chart_text(model.name)),
        (x[0], x[-1]),
        {at: chart_text(text) for at, text in words.items() if text is not None},
        grid=False,
    )
    down = Axis(None, (-1.3, 1.3), sides, grid=False)
    title = title_of(evaluation, model, Message("charts.scores.title"))
    return Chart("scores", title, across, down, series, notes=[note])


def _cut_at(model: Model, score_axis: ScoreAxis, place: float) -> tuple[ScoreAxis, list[Array]]:
    """The nearest edge moves to the threshold, so that the four areas are exactly the counts."""
    edges, bars = score_axis.edges.astype(np.float64), _bars(model, score_axis)
    if len(edges) < 3 or not edges[0] < place < edges[-1]:
        return score_axis, bars
    nearest = 1 + int(abs(edges[1:-1] - place).argmin())
    edges[nearest] = place
    tp, fp, fn, tn = model.counts.cells.numbers
    for amounts, left in zip(bars, (tp, fp) if model.lower_is_positive else (fn, tn), strict=True):
        moved = left - amounts[:nearest].sum()
        amounts[nearest - 1 : nearest + 1] += (moved, -moved)
    return score_axis._replace(edges=edges), [amounts.clip(0) for amounts in bars]


def scores(evaluation: Evaluation, model: Model) -> Chart | None:
    if not (has_curve(model) and (threshold := model.threshold)):
        return None
    score_axis, lower = score_axis_for(model), model.lower_is_positive
    slider = slider_thresholds(model, most=0)
    place = score_axis.places_of(slider, lower)[slider.named["chosen"]]
    chart = _histograms(evaluation, model, *_cut_at(model, score_axis, place))
    positives, negatives = chart.series
    series = []
    for cell, amount in model.counts.cells._asdict().items():
        whole = positives if cell in ("tp", "fn") else negatives
        is_left = (cell in ("tp", "fp")) == lower
        x = np.minimum(whole.x, place) if is_left else np.maximum(whole.x, place)
        y = np.multiply(whole.y, amount > 0)  # a bar that is crossed may lie all on one side
        name = Message("result.figure", name=term_name(cell), value=count(amount))
        series.append(Series("area", x, y, name, CELL_COLOURS[cell]))
    line = Series("line", [place, place], chart.y.span, threshold_name(threshold), INK, width=1.5)
    return replace(chart, series=[*series, line])


def matrix(evaluation: Evaluation, model: Model) -> Chart | None:
    if model.confusion is None:
        return None
    series, labels = [], []
    square = 0.49 * np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]])
    places = {"tp": (0, 1), "fp": (0, 0), "fn": (1, 1), "tn": (1, 0)}
    for (cell, (x, y)), amount in zip(places.items(), model.confusion.cells.numbers, strict=True):
        series.append(Series("area", x + square[0], y + square[1], colour=CELL_COLOURS[cell]))
        labels.append(Label(x, y + 0.1, term_name(cell), CELL_INKS[cell]))
        labels.append(Label(x, y - 0.1, chart_text(count(amount)), CELL_INKS[cell]))

    def axis(side: str, *classes: str) -> Axis:
        ticks = {float(i): Message(f"result.{side}.{name}") for i, name in enumerate(classes)}
        return Axis(None, (-0.5, 1.5), ticks, grid=False)

    across, down = axis("predicted", "positive", "negative"), axis("actual", "negative", "positive")
    title = title_of(evaluation, model, Message("charts.matrix.title"))
    return Chart("matrix", title, across, down, series, labels)
