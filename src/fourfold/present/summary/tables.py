"""A summary's tables. One that does not apply to a result is an empty section."""

import math
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.thresholds.derivation import Derivation
from fourfold.language import Message, say
from fourfold.language.numbers import count, given_percent, number
from fourfold.language.text import printable
from fourfold.language.voice import shown, wording
from fourfold.present.console import fits
from fourfold.present.document import Column, Section, Table, Text, asides, numbers
from fourfold.present.four_cells import style_of
from fourfold.present.names import of_model
from fourfold.present.shown import wanted_keys
from fourfold.present.summary.labels import label, marked, plain_label, short_label
from fourfold.present.summary.numerals import (
    counted,
    counts_text,
    held_out_text,
    interval_heading,
    interval_text,
    value_text,
)
from fourfold.present.summary.rows import have_own_rows
from fourfold.present.summary.sentences import about_thresholds, about_weights

_LONGEST_BESIDE = 16  # a longer name goes above its matrix, or it would push the totals out


def _with_intervals(
    heading: str, estimates: Sequence[Estimate | None], second_heading: str = "", key: str = ""
) -> list[Column]:
    intervals = Column(second_heading, [interval_text(estimate, key) for estimate in estimates])
    return [numbers(heading, (value_text(estimate, key) for estimate in estimates)), intervals]


def _rows(rows: int | None) -> str:
    return "" if rows is None else f"{rows:,}"


def matrices(models: Sequence[Model]) -> Section:
    """Each model's actual positives above its actual negatives."""
    found = {model.name: model.confusion for model in models if model.confusion}
    if not found:
        return Section.of()
    if len(found) > 1 and max(map(cell_len, found)) > _LONGEST_BESIDE:
        alone = ((m.name, table) for m in models for table in matrices([m]).blocks)
        return Section.of(*(block for name, table in alone for block in (printable(name), table)))
    width = max(len(count(cell)) for matrix in found.values() for cell in matrix.cells.numbers)

    def cell(matrix: ConfusionMatrix, key: str) -> Text:
        text = f"{say(f'clinical.cells.{key}')} {count(matrix[key]):>{width}}"
        return Text(text, style_of(key))

    names = [text for name in found for text in (printable(name), "")]
    classes = [say("result.actual.positive"), say("result.actual.negative")] * len(found)
    columns = [Column("", names)] if len(models) > 1 else []
    is_weighted = any(model.counts.weighted for model in models)
    columns.append(Column(say("result.weighted") if is_weighted else "", classes))
    for side, keys in {"positive": ("tp", "fp"), "negative": ("fn", "tn")}.items():
        cells = [cell(matrix, key) for matrix in found.values() for key in keys]
        columns.append(Column(say(f"result.predicted.{side}"), cells, is_numeric=True))
    totals = (count(total) for m in found.values() for total in (m.tp + m.fn, m.fp + m.tn))
    return Section.of(Table([*columns, numbers(say("result.total"), totals)]))


def metrics(evaluation: Evaluation, models: Sequence[Model], keys: Sequence[str]) -> Table:
    """One or two models side by side."""
    alone = len(evaluation.models) == 1
    keys = [key for key in keys if any(key in model.metrics for model in models)]
    has_room = alone or shown().side_by_side == 1
    name = label if has_room else short_label
    columns = [Column("", [marked(evaluation, key, name(key)) for key in keys])]
    for model in models:
        heading = say("result.value") if alone else printable(model.name)
        estimates = [model.metrics.get(key) for key in keys]
        columns += [
            numbers(heading, map(value_text, estimates, keys)),
            Column("", [counts_text(evaluation, model.confusion, key) for key in keys]),
            Column(interval_heading(evaluation), list(map(interval_text, estimates, keys))),
        ]
    if alone and model.optimism:
        columns.append(numbers(say("result.held_out"), (held_out_text(model, k) for k in keys)))
    elif alone:
        words = Column("", [_in_words(evaluation, model, key) for key in keys])
        if fits([*Table.without_empty(columns).columns, words]):
            columns.append(words)
    elif have_own_rows(evaluation):
        sizes = [
            say("result.rows.heading"),
            *(text for m in models for text in (_rows(m.rows), "", "")),
        ]
        columns = [c._replace(cells=[n, *c.cells]) for c, n in zip(columns, sizes, strict=True)]
    return Table.without_empty(columns)


def _in_words(evaluation: Evaluation, model: Model, key: str) -> str:
    """A proportion's counts, such as "50 of 75 positives found". A percentage has its own."""
    has_words = key in wording("result")["counted"] and key not in shown().percentages
    counts = counted(evaluation, model.confusion, key) if has_words else None
    return say(f"result.counted.{key}", **counts) if counts else ""


def overview(evaluation: Evaluation) -> Section:
    """A row for each of many models."""
    models = evaluation.models
    first, *others = (k for k in ("roc_auc", *shown().rates) if any(k in m.metrics for m in models))
    thresholds = [model.threshold for model in models]
    rules = [
        f"{t.rule} {printable(t.shown)}{'*' if t.held_out else ''}" if t else "" for t in thresholds
    ]
    columns = [
        Column("", [printable(model.name) for model in models]),
        Column(say("result.threshold_heading"), rules),
        *_with_intervals(short_label(first), [m.metrics.get(first) for m in models], key=first),
    ]
    if have_own_rows(evaluation):
        columns.insert(1, numbers(say("result.rows.heading"), (_rows(m.rows) for m in models)))
    values = {key: [value_text(m.metrics.get(key), key) for m in models] for key in others}
    rates = [numbers(marked(evaluation, key), cells) for key, cells in values.items()]
    if not fits(columns + rates):
        rates = [
            numbers(
                marked(evaluation, key, min(short_label(key), plain_label(key), key=cell_len)),
                cells,
            )
            for key, cells in values.items()
        ]
    if fits(columns + rates) or not rates:
        tables = [_with_counts_below(evaluation, columns + rates, [first, "", *others])]
    else:  # or headings and intervals would be broken across lines
        *named, threshold, value, interval = columns
        at_threshold = [named[0], *([threshold] if any(rules) else []), *rates]
        tables = [
            _with_counts_below(evaluation, [*named, value, interval], [first, ""]),
            _with_counts_below(evaluation, at_threshold, others),
        ]
    for key in (key for key in wanted_keys(evaluation) if key not in (first, *others)):
        estimates = [model.metrics.get(key) for model in models]
        figures = _with_intervals(
            marked(evaluation, key), estimates, interval_heading(evaluation), key
        )
        tables.append(Table.without_empty([columns[0], *figures]))
    return Section.of(*tables, *asides(about_thresholds(models)))


def _with_counts_below(evaluation: Evaluation, columns: list[Column], keys: Sequence[str]) -> Table:
    """A second row for each model, where the last columns hold percentages of these metrics."""
    keys = [*[""] * (len(columns) - len(keys)), *keys]
    counts = [[counts_text(evaluation, m.confusion, k) for m in evaluation.models] for k in keys]
    if not any(map(any, counts)):
        return Table(columns)
    return Table(list(map(Column.above, columns, counts)))


def derivation(evaluation: Evaluation, with_intervals: bool = True) -> Section:
    """Each model on the rows that chose the thresholds, above the same on the others."""
    models = [model for model in evaluation.models if model.derivation]
    if not models:
        return Section.of()
    has_auc = any(m.derivation and "roc_auc" in m.derivation.metrics for m in models)
    keys = ["roc_auc", *shown().rates[:2]] if has_auc else shown().rates
    lines: list[list[str]] = []
    for model in models:
        assert model.derivation
        if len(evaluation.models) > 1:
            lines.append([printable(model.name), "", *[""] * len(keys)])
        indent = "  " if len(evaluation.models) > 1 else ""
        sides: dict[str, Derivation | Model] = {"derivation": model.derivation, "validation": model}
        for name, side in sides.items():
            estimates = [side.metrics.get(key) for key in keys]
            heading = indent + say(f"rows.table.{name}")
            lines.append([heading, _rows(side.rows), *map(value_text, estimates, keys)])
            if any(counts := [counts_text(evaluation, side.confusion, key) for key in keys]):
                lines.append(["", "", *counts])
            if with_intervals:
                lines.append(["", "", *map(interval_text, estimates, keys)])
    names, sizes, *figures = zip(*lines, strict=True)
    columns = [Column("", names), numbers(say("result.rows.heading"), sizes)]
    columns += [Column(short_label(key), cells) for key, cells in zip(keys, figures, strict=True)]
    reading = Text(say("rows.table.reading"), "aside")
    return Section.of(Table(columns), reading, heading=say("rows.table.title"))


def gains(evaluation: Evaluation, model: Model) -> Section:
    if not (model.curves and (found := model.curves.gains)):
        return Section.of()
    is_tenth = np.isclose(found.flagged - found.start, 0.1)
    columns = {
        "flagged": map(given_percent, found.flagged),
        "captured": map(number, found.captured),
        "lift": np.where(is_tenth, [number(lift, 2) for lift in found.lift], "").tolist(),
        "cumulative_lift": (number(lift, 2) for lift in found.cumulative_lift),
    }
    table = Table.without_empty(numbers(say(f"result.gains.{k}"), v) for k, v in columns.items())
    return Section.of(table, heading=of_model(evaluation, model, Message("result.gains.title")))


def calibration(evaluation: Evaluation, model: Model) -> Section:
    if not (model.curves and (fit := model.curves.calibration)):
        return Section.of()
    curve, shares = fit.curve, fit.curve.observed
    predicted = (number(round(mean, 7)) for mean in curve.predicted)
    observed = list(map(Estimate, shares.value, shares.low, shares.high))
    columns = [
        numbers(say("result.rows.heading"), map(count, curve.rows)),
        numbers(say("result.calibration.predicted"), predicted),
        *_with_intervals(say("result.calibration.observed"), observed),
    ]
    line = {"intercept": _coefficient(fit.intercept), "slope": _coefficient(fit.slope)}
    figures = say("result.calibration.figures", error=number(round(fit.error, 7)), **line)
    title = of_model(evaluation, model, Message("result.calibration.title"))
    table: list[Table | Text] = [Table(columns), *about_weights(model)] if observed else []
    return Section.of(*table, figures, heading=title)


def _coefficient(estimate: Estimate) -> str:
    """Unlike a proportion, it needs no more digits for being close to 0 or 1."""
    if math.isnan(estimate.value + estimate.low):
        return value_text(estimate)
    value, low, high = (number(x, 3) for x in (estimate.value, estimate.low, estimate.high))
    return f"{value} [{low}, {high}]"
