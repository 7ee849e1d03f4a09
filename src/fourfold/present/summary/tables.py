"""A summary's tables."""

import math
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from fourfold.analysis.coarse import POOL
from fourfold.analysis.results import Breakdown, Estimate, Evaluation, Model
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import Message, catalogue, say
from fourfold.language.messages import current_language
from fourfold.language.numbers import count, given_percent, number, p_value
from fourfold.language.text import printable
from fourfold.present.console import WIDTH
from fourfold.present.summary.parts import (
    Line,
    Section,
    Table,
    confidence_text,
    goal_keys,
    held_out_text,
    interval_text,
    label,
    of_model,
    short_label,
    value_text,
)

_COMPARED = ("roc_auc", "average_precision", "recall", "specificity", "precision")
_MOST_GROUPS_SHOWN = 6


def matrix_section(models: Sequence[Model]) -> Section:
    matrices = {model.name: model.confusion for model in models if model.confusion}
    if not matrices:
        return []
    width = max(len(count(cell)) for matrix in matrices.values() for cell in matrix.cells.numbers)
    rows = []
    for name, matrix in matrices.items():
        for side, keys in (("positive", ("tp", "fn")), ("negative", ("fp", "tn"))):
            cells = [f"{key.upper()} {count(matrix[key]):>{width}}" for key in keys]
            heading = printable(name) if side == "positive" else ""
            total = count(sum(matrix[key] for key in keys))
            rows.append([heading, say(f"result.actual.{side}"), *cells, total])
    header = ["", "", *_headings("predicted.positive", "predicted.negative", "total")]
    skip = int(len(models) == 1)
    return [Table(header[skip:], [row[skip:] for row in rows], "llrrr"[skip:], is_matrix=True)]


def _headings(*keys: str) -> list[str]:
    return [say(f"result.{key}") for key in keys]


def metric_table(evaluation: Evaluation, models: Sequence[Model], keys: Sequence[str]) -> Table:
    """One or two models side by side."""
    interval = say("result.interval", confidence=confidence_text(evaluation))
    alone = len(evaluation.models) == 1
    columns = [("", "l", [label(key) if alone else short_label(key) for key in keys])]
    for model in models:
        estimates = [model.metrics.get(key) for key in keys]
        heading = say("result.value") if alone else printable(model.name)
        columns.append((heading, "r", list(map(value_text, estimates))))
        columns.append((interval, "l", list(map(interval_text, estimates))))
    if alone and model.optimism:
        columns.append((say("result.held_out"), "r", [held_out_text(model, key) for key in keys]))
    elif alone:
        words = [_in_words(evaluation, model, key) for key in keys]
        shown = [*(cells for _, _, cells in columns), words]
        if sum(max(map(cell_len, cells)) + 2 for cells in shown) - 2 <= WIDTH:
            columns.append(("", "l", words))
    header, align, cells = zip(*(column for column in columns if any(column[2])), strict=True)
    return Table(header, list(zip(*cells, strict=True)), "".join(align))


def _in_words(evaluation: Evaluation, model: Model, key: str) -> str:
    """A proportion's counts, such as "50 of 75 positives found"."""
    metric, matrix = COUNT_METRICS.get(key), model.confusion
    if not (metric and matrix and key in catalogue("result", current_language())["counted"]):
        return ""
    above, below = (matrix.cells.total(cells) for cells in (metric.numerator, metric.denominator))
    rescaled = evaluation.options.methods.prevalence and metric.depends_on_prevalence
    if rescaled or matrix.counts.weighted or not below:
        return ""
    return say(f"result.counted.{key}", above=count(float(above)), below=count(float(below)))


def overview(models: Sequence[Model]) -> Section:
    """A line for each of many models."""
    keys = [
        key
        for key in ("roc_auc", "recall", "specificity", "precision")
        if any(key in m.metrics for m in models)
    ]
    header = [
        "",
        say("result.threshold_heading"),
        short_label(keys[0]),
        "",
        *map(short_label, keys[1:]),
    ]
    rows = []
    for model in models:
        first, *others = (model.metrics.get(key) for key in keys)
        chosen = model.threshold
        threshold = f"{chosen.rule} {chosen.text}{'*' if chosen.held_out else ''}" if chosen else ""
        rows.append(
            [
                printable(model.name),
                threshold,
                value_text(first),
                interval_text(first),
                *map(value_text, others),
            ]
        )
    reasons = dict.fromkeys(
        (m.threshold.reason, bool(m.threshold.held_out)) for m in models if m.threshold
    )
    lines = [
        say(f"result.overview.{'chosen' if chosen else 'fixed'}", reason=reason)
        for reason, chosen in reasons
    ]
    return [
        Table(header, rows, "llrl" + "r" * len(keys[1:])),
        *(Line(text, "aside") for text in lines),
    ]


def comparison_table(evaluation: Evaluation, everything: bool = False) -> Table:
    pairs = {(c.a, c.b) for c in evaluation.comparisons}
    keys = _COMPARED if len(pairs) == 1 else ("roc_auc",)
    shown = [c for c in evaluation.comparisons if everything or c.metric in keys]
    shown = shown or [c for c in evaluation.comparisons if c.metric == "recall"]
    rows, last = [], None
    for c in shown:
        pair, last = "" if (c.a, c.b) == last else printable(f"{c.a} - {c.b}"), (c.a, c.b)
        value = value_text(c.difference)
        p_values = [c.p_value, c.p_adjusted] if len(pairs) == 1 else [c.p_adjusted]
        signed = f"+{value}" if c.difference.value > 0 else value
        rows.append(
            [
                pair,
                short_label(c.metric),
                signed,
                interval_text(c.difference),
                *("" if math.isnan(p) else p_value(p) for p in p_values),
                say(f"result.test.{c.test}"),
            ]
        )
    interval = say("result.interval", confidence=confidence_text(evaluation))
    header = [
        "",
        "",
        say("result.difference"),
        interval,
        *([say("result.p")] if len(pairs) == 1 else []),
        say("result.p_adjusted"),
        say("result.test.heading"),
    ]
    if len(pairs) == 1:
        return Table([rows[0][0], *header[2:]], [row[1:] for row in rows], "lrlrrl")
    return Table(header, rows, "llrlrl")


def comparison_section(evaluation: Evaluation, everything: bool) -> Section:
    if not evaluation.comparisons:
        return []
    title = say("result.compared." + ("paired" if evaluation.comparisons[0].paired else "unpaired"))
    words = [Line(conclusion.text(), "item") for conclusion in evaluation.conclusions]
    return [Line(title, "title"), comparison_table(evaluation, everything), *words]


def worst_first(breakdown: Breakdown) -> list[int]:
    """The groups' places: those that are clearly worse, then those that are likeliest to be."""
    recall, specificity = breakdown.estimates["recall"], breakdown.estimates["specificity"]
    # By the upper limits, so that a group of three rows does not lead by bad luck.
    gaps = [
        np.nan_to_num(rate.high - np.nanmedian(np.append(rate.value, 1)), nan=1)
        for rate in (recall, specificity)
    ]
    order: list[int] = np.argsort(np.minimum(*gaps), kind="stable").tolist()
    return sorted(order, key=lambda place: place not in breakdown.weak)


def group_text(value: object) -> str:
    return say("result.missing_group") if value is None else printable(str(value))


def group_section(evaluation: Evaluation, model: Model, breakdown: Breakdown) -> Section:
    if not len(breakdown):
        return []
    every = len(breakdown) <= _MOST_GROUPS_SHOWN
    places = range(len(breakdown)) if every else worst_first(breakdown)[:5]
    by_precision = "roc_auc" not in breakdown.estimates or "precision" in goal_keys(evaluation)
    keys = "recall", "specificity", "precision" if by_precision else "roc_auc"
    rows = []
    for group in map(breakdown.__getitem__, places):
        # The pool of small groups has counts, but no scores to take an AUC of.
        estimates = [
            None if group.value is POOL and key not in COUNT_METRICS else group.metrics[key]
            for key in keys
        ]
        positives = say("result.rows.positives", count=group.confusion.row_totals.positives)
        rows.append([group_text(group.value), f"{group.rows:,}", *map(value_text, estimates)])
        rows.append(["", positives, *map(interval_text, estimates)])
    title = Message(
        f"result.groups.{'all' if every else 'worst'}",
        by=breakdown.by,
        shown=len(places),
        count=len(breakdown),
    )
    return [
        Line(of_model(evaluation, model, title), "title"),
        Table(["", say("result.rows.heading"), *map(short_label, keys)], rows, "lrlll"),
    ]


def gains_section(evaluation: Evaluation, model: Model) -> Section:
    if not (model.curves and (gains := model.curves.gains)):
        return []
    tenths = np.isclose(gains.flagged - gains.start, 0.1)
    columns = {
        "flagged": [given_percent(share) for share in gains.flagged],
        "captured": [number(share) for share in gains.captured],
        "lift": [
            number(x, 2) if tenth else "" for x, tenth in zip(gains.lift, tenths, strict=True)
        ],
        "cumulative_lift": [number(lift, 2) for lift in gains.cumulative_lift],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    header = [say(f"result.gains.{name}") for name in columns]
    rows = list(zip(*columns.values(), strict=True))
    title = of_model(evaluation, model, Message("result.gains.title"))
    return [Line(title, "title"), Table(header, rows, "r" * len(header))]


def calibration_section(evaluation: Evaluation, model: Model) -> Section:
    if not (model.curves and (fit := model.curves.calibration)):
        return []
    weights, _, predicted, observed = fit.curve
    names = "rows.heading", "calibration.predicted", "calibration.observed"
    rows = [
        [count(weight), number(round(mean, 7)), value_text(share), interval_text(share)]
        for weight, mean, share in zip(
            weights, predicted, map(Estimate, *observed[:3]), strict=True
        )
    ]
    figures = {"intercept": _coefficient(fit.intercept), "slope": _coefficient(fit.slope)}
    return [
        Line(of_model(evaluation, model, Message("result.calibration.title")), "title"),
        *([Table([*_headings(*names), ""], rows, "rrrl")] if rows else []),
        Line(say("result.calibration.figures", error=number(round(fit.error, 7)), **figures)),
    ]


def _coefficient(estimate: Estimate) -> str:
    """Unlike a proportion, it needs no more digits for being close to 0 or 1."""
    if math.isnan(estimate.value + estimate.low):
        return value_text(estimate)
    value, low, high = (number(x, 3) for x in (estimate.value, estimate.low, estimate.high))
    return f"{value} [{low}, {high}]"
