"""The figures of the lessons. Each function gives the cards that stand under one part's text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fourfold.analysis.sweep import Sweep
from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import Message, say, speaking
from fourfold.language.numbers import percent
from fourfold.language.terms import term_name
from fourfold.learn.examples import hypothesis_grid
from fourfold.learn.lesson_examples import TEN_LABELS, TEN_SCORES, Example
from fourfold.learn.models import CURVES
from fourfold.learn.names import title
from fourfold.learn.working import (
    CELL_AT,
    Layout,
    exact,
    named_count,
    worked,
    worked_odds,
    worked_post_test,
    worked_ratio,
)
from fourfold.present.charts import curves
from fourfold.present.charts.shapes import (
    CELL_COLOURS,
    LOOKS,
    Axis,
    Chart,
    Series,
    chart_text,
    percent_axis,
)
from fourfold.present.document import Block, Section, Table, Text
from fourfold.present.four_cells import style_of
from fourfold.present.summary.labels import label

Examples = Sequence[Example]

_TEN = Sweep.from_scores(TEN_LABELS, TEN_SCORES)
_SIDES = ["positive" if truth else "negative" for truth in TEN_LABELS]
_STEPS = [_TEN.at(score).cells for score in TEN_SCORES]  # the matrix after each case
_AT_HALF = _TEN.at(0.5).cells
_CURVE = LOOKS[0]["colour"]


class Card(NamedTuple):
    """Charts side by side, then a dot for every ten people of ``crowd``, then tables and text."""

    section: Section
    charts: Sequence[Chart] = ()
    crowd: Cells | None = None


def _card(heading: str, *parts: Block | str, charts: Sequence[Chart] = ()) -> Card:
    return Card(Section.of(*parts, heading=_say(heading)), charts)


def _say(key: str, **values: object) -> str:
    return say(f"lessons.figures.{key}", **values)


def _matrix(cells: Cells, layout: Layout) -> Table:
    return layout.table(lambda cell: Text(named_count(cells, cell), style_of(cell)))


def _cells_of(example: Example) -> Cells:
    return Cells(*(int(cell) for cell in example.evaluation.models[0].counts.cells.numbers))


def sorted_cases(_: Examples) -> list[Card]:
    rows = []
    for score, side in zip(TEN_SCORES, _SIDES, strict=True):
        predicted = "positive" if score >= 0.5 else "negative"
        cell = CELL_AT[side][predicted]
        texts = map(str, (score, term_name(side), term_name(predicted)))
        rows.append([*map(Text, texts), Text(cell.upper(), style_of(cell))])
    header = [_say(key) for key in ("score", "actual", "predicted", "cell")]
    return [
        _card("ten_cases", Table.ruled(header, rows)),
        _card("counted", _matrix(_AT_HALF, Layout())),
    ]


def rates(_: Examples) -> list[Card]:
    def card(key: str) -> Card:
        metric = COUNT_METRICS[key]

        def shaded(cell: str) -> Text:
            count = named_count(_AT_HALF, cell)
            if cell in metric.numerator:
                return Text(count, "item")
            return Text(count, "title" if cell in metric.denominator else "aside")

        parts = say(f"explain.{key}.meaning"), Layout().table(shaded), worked(key, _AT_HALF)
        return Card(Section.of(*parts, heading=label(key)))

    return list(map(card, ("recall", "specificity", "fpr", "precision", "npv", "accuracy")))


def layouts(_: Examples) -> list[Card]:
    with speaking(None, "medical"):
        medical = _matrix(_AT_HALF, Layout(actual_in_rows=False))
    return [
        _card("layouts.here", _matrix(_AT_HALF, Layout())),
        _card("layouts.medicine", medical),
        _card("layouts.scikit_learn", _matrix(_AT_HALF, Layout(classes=("negative", "positive")))),
    ]


def hypothesis_test(_: Examples) -> list[Card]:
    return [Card(hypothesis_grid())]


def _chart(kind: str, series: Sequence[Series], parts: tuple[int, int]) -> Chart:
    """The ROC or PR chart of the ten cases, with each axis divided into so many parts."""

    def axis(name: str, count: int) -> Axis:
        ticks = {n / count: chart_text(f"{n}/{count}") for n in range(1, count)}
        ends = {0.0: chart_text("0"), 1.0: chart_text("1")}
        return Axis(Message(f"charts.{kind}.{name}"), (-0.04, 1.04), ticks | ends)

    return Chart(
        kind, Message(f"charts.{kind}.title"), axis("x", parts[0]), axis("y", parts[1]), series
    )


def _path(curve: str) -> tuple[list[float], list[float]]:
    """The ten cases' points, after the one where the curve starts."""
    _, across, up = CURVES[curve]
    x, y = ([float(exact(key, cells)) for cells in _STEPS] for key in (across, up))
    return [0, *x], [0 if curve == "roc_curve" else y[0], *y]


def _walk(curve: str, parts: tuple[int, int]) -> list[Card]:
    """The ten cases one by one, as a table and as a curve."""
    _, *keys = CURVES[curve]
    rows = []
    for score, side, cells in zip(TEN_SCORES, _SIDES, _STEPS, strict=True):
        metrics = (COUNT_METRICS[key] for key in keys)
        shares = (f"{cells.total(m.numerator)}/{cells.total(m.denominator)}" for m in metrics)
        move = "\N{NO-BREAK SPACE}" + _say(f"moves.{side}") if curve == "roc_curve" else ""
        actual = Text(f"{term_name(side)}{move}", "correct" if side == "positive" else "wrong")
        rows.append([Text(str(score)), actual, *map(Text, shares)])
    table = Table.ruled([_say("score"), _say("actual"), *map(title, keys)], rows)
    x, y = _path(curve)
    series = [Series("steps", x, y, colour=_CURVE, width=2.5)]
    for side, cell, marker in (("positive", "tp", "circle"), ("negative", "fp", "square")):
        own = [step for step, actual in enumerate(_SIDES, 1) if actual == side]
        name = Message(f"lessons.figures.case.{side}")
        points = np.take(x, own), np.take(y, own)
        series.append(Series("points", *points, name, CELL_COLOURS[cell], marker=marker))
    chart = _chart(curve.removesuffix("_curve"), series, parts)
    return [_card("ten_cases", table), _card("after_each", charts=[chart])]


def roc_walk(_: Examples) -> list[Card]:
    return _walk("roc_curve", (6, 4))


def pr_walk(_: Examples) -> list[Card]:
    return _walk("pr_curve", (4, 4))


def _area(x: Sequence[float], y: Sequence[float], opacity: float = 0.25) -> Series:
    return Series("area", x, y, colour=CELL_COLOURS["tp"], opacity=opacity)


def pairs(_: Examples) -> list[Card]:
    """Every pair, placed as its box is on the chart."""
    positives, negatives = (
        [score for score, actual in zip(TEN_SCORES, _SIDES, strict=True) if actual == side]
        for side in ("positive", "negative")
    )
    rows = [
        [Text(str(p)), *(Text("○", "correct") if p > n else Text("×") for n in negatives)]
        for p in reversed(positives)
    ]
    x, y = _path("roc_curve")
    series = [_area([*x, 1], [*y, 0]), Series("line", x, y, colour=_CURVE, width=2.5)]
    area = Section.of(heading=f"{term_name('roc_auc')} = {_TEN.roc_auc:.3f}")
    table = Table.ruled(["", *map(str, negatives)], rows)
    return [Card(area, [_chart("roc", series, (6, 4))]), _card("pairs", table, _say("pairs_key"))]


def strips(_: Examples) -> list[Card]:
    x, y = _path("pr_curve")
    found = [
        (left, right, top)
        for (left, right), top in zip(pairwise(x), y[1:], strict=True)
        if right > left
    ]
    series = [
        _area([left, left, right, right], [0, top, top, 0], 0.4 if number % 2 else 0.25)
        for number, (left, right, top) in enumerate(found)
    ]
    series.append(Series("steps", x, y, colour=_CURVE, width=2.5))
    return [_card("strips", charts=[_chart("pr", series, (4, 4))])]


def _curve_of(curve: str, example: Example) -> Chart:
    """The example's curve above that of guessing, with a point at its threshold.

    Its words are few, so that two fit side by side on a phone.
    """
    evaluation = example.evaluation
    chart = curves.roc_or_pr(curve.removesuffix("_curve"), evaluation, evaluation.models)
    assert chart
    ticks = {tick: chart_text(f"{tick:g}") for tick in (0, 0.5, 1)}
    x, y = (Axis(Message(f"lessons.figures.axes.{key}"), ticks=ticks) for key in CURVES[curve][1:])
    series = [replace(one, name=None) for one in chart.series]
    return Chart(chart.kind, term_name(curve), x, y, series)


def _areas(example: Example, *keys: str) -> list[str]:
    metrics = example.evaluation.models[0].metrics
    return [f"{term_name(key)} = {metrics[key].value:.2f}" for key in keys]


def shapes(examples: Examples) -> list[Card]:
    cards = []
    for model, example in zip(("perfect", "overlapping", "useless"), examples, strict=False):
        heading = say(
            "explain.page.labelled", label=example.name, text=_areas(example, "roc_auc")[0]
        )
        section = Section.of(say(f"explain.models.{model}.text"), heading=heading)
        cards.append(Card(section, [_curve_of("roc_curve", example)]))
    return cards


def rarer(examples: Examples) -> list[Card]:
    cards = []
    for example in examples:
        cells = _cells_of(example)
        positives, total = cells.total(("tp", "fn")), cells.total()
        heading = _say(
            "rarer", share=percent(float(positives / total)), positives=positives, total=total
        )
        areas = say("input.listing.comma").join(_areas(example, "roc_auc", "average_precision"))
        point = say("explain.page.labelled", label=_say("at_half"), text=worked("precision", cells))
        charts = [_curve_of(curve, example) for curve in CURVES]
        cards.append(Card(Section.of(areas, point, heading=heading), charts))
    return cards


def crowds(examples: Examples) -> list[Card]:
    return [
        Card(Section.of(worked("precision", cells), heading=str(example.name)), crowd=cells)
        for example, cells in zip(examples, map(_cells_of, examples), strict=True)
    ]


def both_ways(examples: Examples) -> list[Card]:
    cells = _cells_of(examples[1])
    before = exact("prevalence", cells)
    by_odds: list[Block | str] = [worked_odds(before)]
    for result in ("positive", "negative"):
        ratio = exact(f"lr_{result}", cells)
        by_odds.append(Text(say(f"explain.working.after.{result}"), "title"))
        by_odds += [worked_ratio(result, cells), *worked_post_test(before, ratio)]
    by_counts = _matrix(cells, Layout()), worked("precision", cells), worked("npv", cells)
    return [_card("by_counts", *by_counts), _card("by_odds", *by_odds)]


def predictive_values(examples: Examples) -> list[Card]:
    seen = list(map(_cells_of, examples))
    recall, specificity = (float(exact(key, seen[0])) for key in ("recall", "specificity"))
    ill = np.linspace(0, 1, 201)
    expected = Cells(
        ill * recall, (1 - ill) * (1 - specificity), ill * (1 - recall), (1 - ill) * specificity
    )
    series = []
    for key, look in zip(("precision", "npv"), LOOKS, strict=False):
        x, y = ([float(exact(axis, cells)) for cells in seen] for axis in ("prevalence", key))
        series.append(Series("line", ill, COUNT_METRICS[key](expected), term_name(key), **look))
        series.append(Series("points", x, y, **look))
    across, up = percent_axis()._replace(title=term_name("prevalence")), percent_axis()
    chart = Chart("prevalence", Message("lessons.figures.predictive"), across, up, series)
    return [_card("predictive", charts=[chart])]
