"""Everything that the threshold explorer can show, worked out and worded for every stop."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.thresholds import matrix_estimates
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import CountMetric, why_undefined
from fourfold.language import Message, Phrase
from fourfold.language.numbers import count
from fourfold.present.charts import curves, outcomes
from fourfold.present.charts.shapes import CELL_COLOURS, SERIES_COLOURS
from fourfold.present.charts.slider import MOST_THRESHOLDS, curve_counts, slider_thresholds
from fourfold.present.report.payload import chart_data, positions
from fourfold.present.summary.parts import interval_text, metric_keys, value_text
from fourfold.stats.proportions import at_prevalence

_SHOWN = ("recall", "specificity", "precision", "npv", "fpr", "accuracy", "f1", "mcc", "youden")
_USEFUL_STEPS = 15


def explored_metrics(evaluation: Evaluation) -> list[CountMetric]:
    """The usual ones, and any that the user's goal names."""
    known = {metric.key: metric for metric in evaluation.options.count_metrics}
    keys = dict.fromkeys([*_SHOWN, "lr_positive", "lr_negative", *metric_keys(evaluation)])
    return [known[key] for key in keys if key in known and key in evaluation.models[0].metrics]


def has_few_stops(model: Model) -> bool:
    """Whether describing no individual has left too little of the slider to explore with."""
    if not (model.curves and (grid := model.curves.grid)):
        return False
    return len(grid.texts) - 1 < min(_USEFUL_STEPS, model.curves.distinct_scores)


def explorer_data(evaluation: Evaluation) -> list[dict[str, Any]]:
    """For each model, columns with an entry for each stop, the strictest first."""
    scored = sum(model.curves is not None for model in evaluation.models)
    # Sharing the stops bounds the file's size and the time to write it.
    most = MOST_THRESHOLDS // max(scored, 1)
    return [
        _scored(evaluation, model, most)
        if model.curves
        else _columns(evaluation, model, model.counts.map(np.atleast_1d), 0)
        for model in evaluation.models
    ]


def _scored(evaluation: Evaluation, model: Model, most: int) -> dict[str, Any]:
    assert model.threshold
    slider, score_axis = slider_thresholds(model, most), outcomes.score_axis_for(model, most)
    scores = outcomes.unflagged_scores(evaluation, model, score_axis)
    places = score_axis.places_of(slider.texts, slider.entries, model.lower_is_positive)
    moving = {
        "cuts": positions(places, scores.x.span),
        "flagged": [CELL_COLOURS["tp"], CELL_COLOURS["fp"]],
    }
    charts = {"scores": chart_data(scores) | moving}
    drawn = curve_counts(model, most) if evaluation.is_coarse else slider.counts
    for kind in ("roc", "pr") if curves.has_both_classes(model) else ():
        line = curves.path(evaluation, kind, drawn, colour=SERIES_COLOURS[0], width=2.5)
        name = curves.with_area(kind, model, "area")
        chart = curves.over_chance(kind, [model], [replace(line, name=name)])
        charts[kind] = chart_data(chart)
        if evaluation.is_coarse:  # the marker visits only some of the curve's points
            marks = curves.path(evaluation, kind, slider.counts)
            x, y = positions(marks.x, chart.x.span), positions(marks.y, chart.y.span)
            charts[kind]["marks"] = {"x": x, "y": y}
    flattered = "adjusted" if model.optimism is not None else "fixed"
    return _columns(evaluation, model, slider.counts, slider.named["chosen"]) | {
        "thresholds": slider.texts,
        "rule": outcomes.SIGNS[model.threshold.rule[0] + "="],
        "lower": model.lower_is_positive,
        "named": slider.named,
        "why": Message(f"report.explorer.why.{flattered}", reason=model.threshold.reason),
        "charts": charts,
    }


def _columns(evaluation: Evaluation, model: Model, counts: Counts, chosen: int) -> dict[str, Any]:
    # A model known by its rates has half of one row in each class, so doubling gives the rates.
    cells = counts.cells if model.confusion else Cells(*(2 * cell for cell in counts.cells))
    tp, fp, fn, tn = cells
    totals = {"positives": tp + fn, "negatives": fp + tn, "flagged": tp + fp, "cleared": fn + tn}
    prevalence = evaluation.options.methods.prevalence
    rescaled = at_prevalence(counts, prevalence).cells._asdict() if prevalence else {}
    return {
        "named": {"chosen": chosen},
        "counts": _counted(cells._asdict() | totals),
        "rescaled": _counted(rescaled),
        "metrics": _metrics(evaluation, model, counts, chosen),
    }


def _counted(columns: dict[str, Any]) -> dict[str, list[str]]:
    """A column that never changes is given once."""
    texts = {
        key: [count(value) if math.isfinite(value) else "–" for value in column.tolist()]
        for key, column in columns.items()
    }
    return {key: column if len(set(column)) > 1 else column[:1] for key, column in texts.items()}


def _metrics(
    evaluation: Evaluation, model: Model, counts: Counts, chosen: int
) -> dict[str, list[str | Phrase]]:
    """Each value with its interval, or else why it is undefined."""
    metrics = explored_metrics(evaluation)
    # Bootstrapping thousands of matrices would take longer than the evaluation did.
    estimates = matrix_estimates(metrics, counts, replace(evaluation.options.methods, bootstrap=0))
    columns: dict[str, list[str | Phrase]] = {}
    for metric in metrics:
        rows = zip(*(part.tolist() for part in estimates[metric.key][:3]), strict=True)
        found = [Estimate(*row) for row in rows]
        found[chosen] = model.metrics[metric.key]
        columns[metric.key] = [
            why_undefined(metric, counts.cells.at(stop))
            if math.isnan(estimate.value)
            else f"{value_text(estimate)} {interval_text(estimate)}".strip()
            for stop, estimate in enumerate(found)
        ]
    return columns
