"""Everything that the threshold explorer can show, worked out and worded for every stop.

The page only looks things up: a text is never read back, and what it decides by is a number.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from fourfold.analysis.contradictions import seems_no_probability
from fourfold.analysis.prevalence import cells_in_use
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.standings import best_first
from fourfold.analysis.thresholds.slider import (
    MOST_THRESHOLDS,
    SliderThresholds,
    curve_counts,
    estimates_along,
    slider_thresholds,
)
from fourfold.base.arrays import Numeric
from fourfold.base.counts import CELLS, Cells, Counts
from fourfold.core.definitions import CountMetric
from fourfold.core.spelling import roles_of, spell
from fourfold.language import Message, Phrase
from fourfold.language.numbers import count, given_percent
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.charts import curves, outcomes
from fourfold.present.charts.score_words import stop_words
from fourfold.present.charts.shapes import CELL_COLOURS, LOOKS
from fourfold.present.lacking import has_curve
from fourfold.present.renderers.html import fill
from fourfold.present.report import glossary
from fourfold.present.report.payload import Record, chart_data, positions
from fourfold.present.shown import metric_keys, shown_charts
from fourfold.present.summary import labels, numerals
from fourfold.present.summary.numerals import SIGNS, interval_ends, value_text
from fourfold.stats.grid import FEWEST_ROWS

_USEFUL_STEPS = 15
_LONGEST_NAME = 16  # that fits beside the threshold, in the widths of a Latin letter


def explored_metrics(evaluation: Evaluation) -> list[CountMetric]:
    """The usual ones, and any that the user named."""
    known = {metric.key: metric for metric in evaluation.options.count_metrics}
    keys = dict.fromkeys([*shown().explored, *metric_keys(evaluation)])
    return [known[key] for key in keys if key in known and key in evaluation.models[0].metrics]


def formula_data(metric: CountMetric) -> Record:
    """The formula with a ``{cell}`` for each count, and the cells that play each role in it."""
    return {"blanks": spell(metric, [f"{{{cell}}}" for cell in CELLS]), "roles": roles_of(metric)}


def has_few_stops(models: Sequence[Model]) -> bool:
    """Whether describing no individual has left too little of a slider to explore with."""
    scored = (model.curves for model in models if model.curves)
    return any(
        c.grid and len(c.grid.texts) <= min(_USEFUL_STEPS, c.distinct_scores) for c in scored
    )


def _full_name(model: Model) -> str:
    """The page may have shortened it, but the explorer has room for all of it."""
    return printable(getattr(model.name, "full", model.name))


def _is_long(name: str) -> bool:
    return cell_len(name) > _LONGEST_NAME


def explorer_html(evaluation: Evaluation, names: Sequence[Phrase], opens_on: int | None) -> str:
    """The explorer without its numbers, in the current language."""
    models = evaluation.models
    best = best_first(models)[0]
    texts = [name.text() for name in names] or [_full_name(model) for model in models]
    prevalence = evaluation.options.methods.prevalence
    return fill(
        "report/explorer.html",
        evaluation=evaluation,
        names=texts,
        has_long_names=any(map(_is_long, texts)),
        prevalence=prevalence and given_percent(prevalence),
        weighted=best.counts.weighted,
        opens_on=[model is best for model in models].index(True) if opens_on is None else opens_on,
        has_counts=best.confusion is not None,
        scored=any(map(has_curve, models)),
        has_few_stops=has_few_stops(models),
        fewest=FEWEST_ROWS,
        metrics=explored_metrics(evaluation),
        shown=shown(),
        glossary=glossary,
        labels=labels,
        numerals=numerals,
    )


def explorer_data(evaluation: Evaluation, are_renamed: bool = False) -> list[Record]:
    """For each model, columns with an entry for each stop, the strictest first."""
    scored = sum(model.curves is not None for model in evaluation.models)
    # Sharing the stops bounds the file's size and the time to write it.
    most = MOST_THRESHOLDS // max(scored, 1)
    is_unnamed = are_renamed or any(_is_long(_full_name(model)) for model in evaluation.models)
    axis_name = Message("explorer.score") if is_unnamed else None
    return [_model_data(evaluation, model, axis_name, most) for model in evaluation.models]


def _model_data(
    evaluation: Evaluation, model: Model, axis_name: Phrase | None, most: int
) -> Record:
    if not (has_curve(model) and model.threshold):
        return _numbers(evaluation, model, model.counts.map(np.atleast_1d), {"chosen": 0})
    slider = slider_thresholds(model, most)
    words = (stop_words(model.threshold, text, model.lower_is_positive) for text in slider.texts)
    why = "adjusted" if model.optimism is not None else "fixed"
    landmarks = _landmarks(evaluation, model, slider)
    return _numbers(evaluation, model, slider.counts, landmarks) | {
        "thresholds": slider.texts,
        "worded": {stop: phrase for stop, phrase in enumerate(words) if phrase},
        "strict": np.flatnonzero(slider.is_strict).tolist(),
        "rule": SIGNS["<=" if model.lower_is_positive else ">="],
        "lower": model.lower_is_positive,
        "why": Message(f"explorer.why.{why}", reason=model.threshold.reason),
        "charts": _charts(evaluation, model, axis_name, slider, most),
    }


def _landmarks(evaluation: Evaluation, model: Model, slider: SliderThresholds) -> dict[str, int]:
    """The named stops. 0.5 means nothing to a marker that only happens to lie within [0, 1]."""
    assert model.curves and model.threshold
    scored = (other.curves for other in evaluation.models if other.curves)
    is_among_markers = any("default" not in curves.landmarks for curves in scored)
    # A vocabulary drops the calibration of what it does not take for a probability.
    is_marker = not model.curves.calibration or (is_among_markers and seems_no_probability(model))
    named = dict(slider.named)
    if is_marker and model.threshold.chosen_by != "default":
        named.pop("default", None)
    return named


def _charts(
    evaluation: Evaluation,
    model: Model,
    axis_name: Phrase | None,
    slider: SliderThresholds,
    most: int,
) -> Record:
    score_axis = outcomes.score_axis_for(model, most)
    scores = outcomes.unflagged_scores(evaluation, model, score_axis, axis_name)
    cells = slider.counts.cells._asdict()
    moving = {
        "cuts": positions(score_axis.places_of(slider, model.lower_is_positive), scores.x.span),
        "note": scores.notes[0],
        "flagged": [CELL_COLOURS["tp"], CELL_COLOURS["fp"]],
        "empty": {cell: np.flatnonzero(counts == 0).tolist() for cell, counts in cells.items()},
    }
    charts: Record = {"scores": chart_data(scores) | moving}
    drawn = curve_counts(model, most) if evaluation.is_coarse else slider.counts
    for kind in shown_charts(["roc", "pr"]) if curves.has_both_classes(model) else ():
        area = curves.with_area(kind, model, "area")
        line = replace(curves.path(evaluation, kind, drawn), name=area, width=2.5, **LOOKS[0])
        chart = curves.over_chance(kind, [model], [line])
        charts[kind] = data = chart_data(chart)
        if evaluation.is_coarse:  # the marker visits only some of the curve's points
            marks = curves.path(evaluation, kind, slider.counts)
            x, y = positions(marks.x, chart.x.span), positions(marks.y, chart.y.span)
            data["marks"] = {"x": x, "y": y}
    return charts


def _numbers(evaluation: Evaluation, model: Model, counts: Counts, named: dict[str, int]) -> Record:
    # A model known by its rates has half of one row in each class, so doubling gives the rates.
    cells = counts.cells if model.confusion else Cells(*(2 * cell for cell in counts.cells))
    tp, fp, fn, tn = cells
    totals = {"positives": tp + fn, "negatives": fp + tn, "flagged": tp + fp, "cleared": fn + tn}
    is_rescaled = evaluation.options.methods.prevalence is not None
    metrics = explored_metrics(evaluation)
    estimates = estimates_along(model, metrics, counts, named["chosen"])
    return {
        "named": named,
        "counts": _counted(cells._asdict() | totals),
        "rescaled": _counted(cells_in_use(evaluation, counts)._asdict()) if is_rescaled else {},
        "metrics": {metric.key: _readings(metric, estimates[metric.key]) for metric in metrics},
    }


def _counted(columns: Mapping[str, Numeric]) -> Record:
    return {
        key: _once([count(x) if math.isfinite(x) else "–" for x in np.ravel(column).tolist()])
        for key, column in columns.items()
    }


def _once(column: Sequence[object]) -> Sequence[object]:
    """A column that never changes is given once."""
    return column if len(set(column)) > 1 else column[:1]


def _readings(metric: CountMetric, estimates: Sequence[Estimate]) -> Record:
    """Each stop's "value low high", why some have none, and the gauge in percent of its range."""
    texts = (
        "" if e.reason else " ".join([value_text(e, metric.key), *interval_ends(e, metric.key)])
        for e in estimates
    )
    # These are most of the payload, and one string spares the quotes around each number.
    readings: Record = {"texts": "|".join(texts)}
    if reasons := {stop: e.reason for stop, e in enumerate(estimates) if e.reason}:
        readings["reasons"] = reasons
    if metric.high == 1:
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
        lengths = {"at": value - metric.low, "below": value - low, "above": high - value}
        percents = {k: np.nan_to_num(100 * v / (1 - metric.low)) for k, v in lengths.items()}
        readings["gauge"] = {
            k: _once(list(map(round, v.tolist()))) for k, v in percents.items() if v.round().any()
        }
    return readings
