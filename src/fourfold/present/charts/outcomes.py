"""The four outcomes of one model: as its score distributions, and as its matrix."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.results import Evaluation, Model, Threshold
from fourfold.analysis.slider import MOST_THRESHOLDS, slider_thresholds
from fourfold.language import Message, Phrase
from fourfold.language.numbers import count
from fourfold.language.terms import term_name
from fourfold.present.charts.score_axis import ScoreAxis, score_axis_of, score_axis_of_grid
from fourfold.present.charts.shapes import (
    CELL_COLOURS,
    CELL_INKS,
    INK,
    Axis,
    Chart,
    Label,
    Series,
    chart_text,
)
from fourfold.present.lacking import has_curve
from fourfold.present.summary.parts import SIGNS


def title_of(evaluation: Evaluation, model: Model, kind: str) -> Phrase:
    title = Message(f"charts.{kind}.title")
    if len(evaluation.models) == 1:
        return title
    return Message("result.of_model", model=chart_text(model.name), text=title)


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
    assert model.curves
    flagged = (model.curves.grid or model.curves.thinned).flagged
    above, below = (score_axis.heights(part) for part in flagged.classes)
    x = np.repeat(score_axis.edges, 2)
    series = [
        Series("area", x, np.r_[0, np.repeat(heights, 2), 0], colour=CELL_COLOURS[cell])
        for cell, heights in {"fn": above, "tn": -below}.items()
    ]
    ticks = score_axis.ticks
    if model.threshold and (grades := model.threshold.grades):
        names = {f"{number:g}": grade for grade, number in grades.items()}
        ticks = {at: names[text] for at, text in ticks.items() if text in names}
    sides = {0.6: Message("result.actual.positive"), -0.6: Message("result.actual.negative")}
    return Chart(
        "scores",
        title_of(evaluation, model, "scores"),
        Axis(
            Message(f"charts.scores.{score_axis.scale}", name=name or chart_text(model.name)),
            (x[0], x[-1]),
            {at: chart_text(text) for at, text in ticks.items()},
            grid=False,
        ),
        Axis(None, (-1.3, 1.3), sides, grid=False),
        series,
    )


def scores(evaluation: Evaluation, model: Model) -> Chart | None:
    if not (has_curve(model) and (threshold := model.threshold)):
        return None
    score_axis, lower = score_axis_for(model), model.lower_is_positive
    chart = unflagged_scores(evaluation, model, score_axis)
    slider = slider_thresholds(model, most=0)
    place = score_axis.places_of(slider, lower)[slider.named["chosen"]]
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
    return Chart("matrix", title_of(evaluation, model, "matrix"), across, down, series, labels)
