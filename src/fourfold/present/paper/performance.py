"""A paper's main table, with a row for each model, and its footnotes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fourfold.analysis.flow import Indeterminate
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.language import Listing, Message, say
from fourfold.language.numbers import given_percent
from fourfold.language.terms import term_name
from fourfold.language.text import capitalised, printable
from fourfold.language.voice import shown
from fourfold.present.document import Column, Section, Table, asides
from fourfold.present.names import of_model
from fourfold.present.paper.cells import cell, is_proportion, percentage
from fourfold.present.shown import goal_keys, wanted_keys
from fourfold.present.summary import clinical, rows, sentences
from fourfold.present.summary.labels import label
from fourfold.present.summary.numerals import SIGNS, confidence_text, count_text
from fourfold.present.summary.rows import allows_for_subjects

MOST_BESIDE = 5  # metrics in any table but the main one
CHOSEN = "*"  # marks a threshold beside the rows that chose it


class Line(NamedTuple):
    """A model on one set of rows."""

    model: Model
    matrix: ConfusionMatrix | None
    metrics: Mapping[str, Estimate]
    part: str = ""  # the name of those rows, unless they are all
    chose_threshold: bool = False


def lines_of(model: Model) -> list[Line]:
    """Its derivation, if it has one, and then the rows that it was judged on."""
    judged = Line(model, model.confusion, model.metrics, "", model.optimism is not None)
    if (found := model.derivation) is None:
        return [judged]
    derivation = Line(
        model, found.confusion, found.metrics, say("rows.table.derivation"), bool(model.threshold)
    )
    return [derivation, judged._replace(part=say("rows.table.validation"))]


def shown_keys(evaluation: Evaluation) -> list[str]:
    """The main table's metrics, then those that the user named."""
    # The Youden index only repeats recall and specificity.
    goals = [key for key in goal_keys(evaluation) if key != "youden"]
    keys = dict.fromkeys([*shown().tiles, "roc_auc", *goals, *wanted_keys(evaluation)])
    return [key for key in keys if any(key in model.metrics for model in evaluation.models)]


def name_columns(lines: Sequence[Line], part_heading: str) -> list[Column]:
    names = Column(say("paper.model"), [printable(line.model.name) for line in lines])
    parts = Column(part_heading, [line.part for line in lines])
    sizes = [count_text(line.matrix.row_totals.rows) if line.matrix else "" for line in lines]
    return [names, parts, Column(say("paper.n"), sizes, is_numeric=True)]


def metric_columns(
    evaluation: Evaluation, lines: Sequence[Line], keys: Iterable[str]
) -> list[Column]:
    return [
        Column(label(key), [cell(evaluation, line.metrics, line.matrix, key) for line in lines])
        for key in keys
    ]


def further_tables(
    evaluation: Evaluation, lines: Sequence[Line], names: list[Column], keys: Sequence[str]
) -> Iterator[Table]:
    for first in range(0, len(keys), MOST_BESIDE):
        figures = metric_columns(evaluation, lines, keys[first : first + MOST_BESIDE])
        yield Table.without_empty([*names, *figures])


def threshold_text(model: Model) -> str:
    threshold = model.threshold
    return f"{SIGNS[threshold.rule]} {printable(threshold.shown)}" if threshold else ""


def performance(evaluation: Evaluation) -> list[Section]:
    lines = [line for model in evaluation.models for line in lines_of(model)]
    thresholds = [threshold_text(line.model) + CHOSEN * line.chose_threshold for line in lines]
    names = name_columns(lines, say("paper.cohort"))
    names.append(Column(say("result.threshold_heading"), thresholds))
    columns = [*names, *metric_columns(evaluation, lines, shown().tiles)]
    keys = shown_keys(evaluation)
    footnotes = asides(_footnotes(evaluation, lines, keys))
    further = further_tables(evaluation, lines, names, [k for k in keys if k not in shown().tiles])
    return [
        Section.of(Table.without_empty(columns), *footnotes),
        Section.of(*further, heading=say("paper.further")),
    ]


def _footnotes(evaluation: Evaluation, lines: Sequence[Line], keys: Sequence[str]) -> Iterator[str]:
    if any(line.matrix for line in lines):
        is_weighted = any(model.counts.weighted for model in evaluation.models)
        form = "weighted" if is_weighted else "counted"
        yield say(f"paper.reading.{form}", confidence=confidence_text(evaluation))
    if prevalence := evaluation.options.methods.prevalence:
        yield say("paper.reading.prevalence", prevalence=given_percent(prevalence))
    if allows_for_subjects(evaluation):
        yield say("paper.reading.subjects")
    yield from clinical.caveats()
    yield from _about_thresholds(evaluation)
    yield from clinical.about_chance(evaluation.models)
    for line in lines:
        for text in (_about_indeterminate(line), *sentences.about_undefined(line.metrics, keys)):
            if text:
                in_part = Message("result.of_model", model=line.part, text=text)
                yield of_model(evaluation, line.model, in_part if line.part else text)
    for model in evaluation.models:
        yield from (of_model(evaluation, model, text) for text in rows.about_requirements(model))


def _about_thresholds(evaluation: Evaluation) -> Iterator[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for model in evaluation.models:
        if threshold := model.threshold:
            form = "chosen" if model.optimism else "derived" if model.derivation else "fixed"
            alike.setdefault((form, threshold.reason.text()), []).append(model.name)
    for (form, reason), names in alike.items():
        if len(alike) > 1:
            reason = say("paper.threshold.of", models=Listing(names, len(names)), reason=reason)
        yield say(f"paper.threshold.{form}", mark=CHOSEN, reason=reason)
    for model in evaluation.models:
        if held_out := model.threshold and model.threshold.held_out:
            figures = [
                Message("result.figure", name=term_name(key), value=percentage(held_out[key]))
                for key in shown().tiles
                if key in held_out and is_proportion(key)
            ]
            text = Message("result.held_out_figures", figures=Listing(figures))
            is_alone = len(evaluation.models) == 1
            said = capitalised(text.text()) if is_alone else of_model(evaluation, model, text)
            yield f"{CHOSEN} {said}"


def _about_indeterminate(line: Line) -> Message | None:
    found = Indeterminate.of(line.matrix) if line.matrix else None
    return rows.about_indeterminate(found, lambda _, share: percentage(share))
