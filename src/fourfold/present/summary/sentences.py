"""What a summary says in words: the data, the thresholds, the footnotes and the notes."""

import math
from collections.abc import Iterable, Iterator, Mapping

from fourfold.analysis.flow import Data
from fourfold.analysis.groups.pooling import POOL
from fourfold.analysis.prevalence import natural_frequencies
from fourfold.analysis.results import Estimate, Evaluation, Model, Note
from fourfold.analysis.thresholds.coded_rules import grades_around
from fourfold.language import Listing, Message, Phrase, Quoted, say
from fourfold.language.numbers import count, given_percent, percent, range_ends
from fourfold.language.voice import shown
from fourfold.present.document import Text
from fourfold.present.names import of_model
from fourfold.present.shown import MOST_MODELS_IN_FULL, goal_keys, metric_keys
from fourfold.present.summary import clinical, money, rows
from fourfold.present.summary.baseline import about_baseline
from fourfold.present.summary.notes import note_texts
from fourfold.present.summary.numerals import confidence_text, held_out_text, value_text
from fourfold.present.summary.rows import have_own_rows
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.registry import metric_name


def about_data(evaluation: Evaluation) -> Iterator[str]:
    yield from about_file(evaluation.data)
    yield from rows.about_flow(evaluation.data)
    yield from about_rows(evaluation)
    yield from rows.about_own_rows(evaluation)
    yield from about_basis(evaluation)


def about_file(data: Data) -> Iterator[str]:
    """Where the rows came from, and what was decided in reading them."""
    if data.source:
        yield data.source.text()
    yield from (remark.text() for remark in data.remarks)


def about_basis(evaluation: Evaluation) -> Iterator[str]:
    """What the figures count, and what they are measured against."""
    data = evaluation.data
    if data.negative_labels:
        yield say("result.negative_labels", labels=Listing(data.negative_labels, 30))
    for role in ("weight", "frequency"):
        if role in data.columns:
            yield say(f"result.{role}", name=Quoted(data.columns[role]))
    if (prevalence := evaluation.options.methods.prevalence) and evaluation.models[0].confusion:
        yield say("result.at_prevalence", prevalence=given_percent(prevalence))
    yield from money.about_costs(evaluation)
    yield from about_baseline(evaluation)
    yield from clinical.caveats()


def about_rows(evaluation: Evaluation) -> Iterator[str]:
    """How many there are of each class, and of how many subjects."""
    data = evaluation.data
    positive: object = ""
    if data.pos_label is not None:
        form = "column" if "label" in data.columns else "label"
        column, label = data.columns.get("label"), Quoted(data.pos_label)
        positive = Message(f"result.positive.{form}", column=column, label=label)
    if data.rows is not None:
        form = "rest" if len(data.negative_labels) > 1 else "two"
        classes = {"positives": data.positives, "negatives": data.negatives}
        yield say(f"result.rows.{form}", count=data.rows, label=positive, **classes)
    elif positive:
        yield say("result.positive.alone", label=Quoted(data.pos_label))
    yield from rows.about_subjects(evaluation)


def about_threshold(evaluation: Evaluation, model: Model) -> Iterator[Text]:
    if (threshold := model.threshold) is None:
        return
    rule = {"rule": threshold.rule, "value": threshold.shown, "reason": threshold.reason}
    yield Text(say("result.threshold", model=model.name, **rule))
    if model.derivation:
        yield Text("  " + say("rows.chosen", origin=rows.origin(model)), "aside")
        yield from (Text(f"  {text}", "aside") for text in rows.about_requirements(model))
    if threshold.resampled:
        low, high = range_ends(*threshold.resampled)
        if threshold.grades:
            low, high = grades_around(threshold.grades, *threshold.resampled)
        moves = "widened" if evaluation.is_coarse and not threshold.grades else "moves"
        key = f"result.resampled.{'stays' if low == high else moves}"
        yield Text("  " + say(key, low=low, high=high, share=confidence_text(evaluation)), "aside")
    if other := threshold.as_observed:
        keys = goal_keys(evaluation) or shown().rates  # the first release did not save its goal
        figures = _figures({key: value_text(other.metrics[key], key) for key in keys})
        rule = {"rule": other.rule, "value": other.shown}
        text = say("result.as_observed", model=model.name, figures=figures, **rule)
        yield Text("  " + text, "aside")


def about_thresholds(models: Iterable[Model]) -> list[str]:
    """Below a table of the models' thresholds: each reason once."""
    reasons = (
        say(f"result.overview.{'chosen' if found.held_out else 'fixed'}", reason=found.reason)
        for model in models
        if (found := model.threshold)
    )
    return list(dict.fromkeys(reasons))


def _figures(values: dict[str, str]) -> Listing:
    """Each metric's name with its value."""
    return Listing(
        [Message("result.figure", name=metric_name(k), value=v) for k, v in values.items()]
    )


def about_undefined(metrics: Mapping[str, Estimate], keys: Iterable[str]) -> Iterator[Message]:
    """Each reason once, with the metrics that it leaves undefined."""
    undefined: dict[Phrase, list[Message]] = {}
    for key in filter(metrics.__contains__, keys):
        if reason := metrics[key].reason:
            undefined.setdefault(reason, []).append(metric_name(key))
    for reason, names in undefined.items():
        yield Message("result.undefined", names=Listing(names, 30), reason=reason)


def about_rescaling(evaluation: Evaluation) -> Iterator[str]:
    if (prevalence := evaluation.options.methods.prevalence) and evaluation.models[0].confusion:
        yield say("result.rescaled", prevalence=given_percent(prevalence))


def about_weights(model: Model) -> list[Text]:
    """Below a table whose counts are not of cases."""
    return [Text(say("paper.weighted_cells"), "aside")] * model.counts.weighted


def footnotes(evaluation: Evaluation, everything: bool) -> Iterator[str]:
    models, keys = evaluation.models, metric_keys(evaluation, everything)
    in_full = models if everything or len(models) <= MOST_MODELS_IN_FULL else ()
    undefined = (
        Note("undefined", text, model.name)
        for model in in_full
        for text in about_undefined(model.metrics, keys)
    )
    yield from note_texts(evaluation, undefined, most_named=len(models))
    for model in in_full:
        if len(models) > 1 and model.optimism:
            values = {k: held_out_text(model, k) for k in (*shown().rates, *goal_keys(evaluation))}
            text = Message("result.held_out_figures", figures=_figures(values))
            yield of_model(evaluation, model, text)
    for model in models:
        if indeterminate := rows.about_indeterminate(model.indeterminate):
            yield of_model(evaluation, model, indeterminate)
        if not in_full:
            yield from (of_model(evaluation, model, r) for r in rows.about_requirements(model))
    yield from about_rescaling(evaluation)
    if any(model.optimism is not None for model in in_full):
        yield say("result.held_out_means")
    yield from clinical.about_chance(models)
    used = (m.metrics[key].base_method for key in keys for m in models if key in m.metrics)
    kinds = dict.fromkeys(filter(None, used))
    if kinds:
        methods = Listing([Message(f"result.method.{name}") for name in kinds], 10)
        yield say("result.methods", confidence=confidence_text(evaluation), methods=methods)


def in_frequencies(evaluation: Evaluation, model: Model) -> str | None:
    """What the model does to a crowd in which positives are as common as the user said."""
    prevalence = evaluation.options.methods.prevalence
    if prevalence is None or math.isnan(model.metrics["youden"].value):
        return None
    figures = natural_frequencies(model, prevalence)._asdict()
    text = Message("result.frequencies", prevalence=given_percent(prevalence), **figures)
    if model.optimism is not None:
        text = Message("result.frequencies_held_out", text=text)
    return of_model(evaluation, model, text)


def about_certain_rows(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """The rows at a probability of 0 or 1, which the calibration fit leaves out."""
    fit = model.curves and model.curves.calibration
    for end in fit.certain if fit else ():
        if math.isnan(end.rows):
            text = Message("result.calibration.few", predicted=end.predicted)
        else:
            share = percent(end.wrong / end.rows) if end.rows else ""
            figures = {"rows": count(end.rows), "wrong": count(end.wrong), "share": share}
            text = Message(f"result.calibration.at_{end.predicted}", **figures)
        yield of_model(evaluation, model, text)


def about_pooling(evaluation: Evaluation) -> Iterator[str]:
    for model in evaluation.models if have_own_rows(evaluation) else evaluation.models[:1]:
        for breakdown in (breakdown for breakdown in model.breakdowns if breakdown.pooled):
            key = "result.groups.pooled" if POOL in breakdown.values else "result.groups.left_out"
            text = Message(key, by=Quoted(breakdown.by), count=breakdown.pooled, fewest=FEWEST_ROWS)
            yield of_model(evaluation, model, text) if have_own_rows(evaluation) else text.text()
