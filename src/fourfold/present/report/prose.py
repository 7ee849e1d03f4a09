"""The report's own sentences, in the current language: the findings and the options."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeGuard

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.standings import weakest
from fourfold.inputs.roles import LABEL, ROLES
from fourfold.language import Listing, Message, Option, Quoted, say
from fourfold.language.numbers import percent, percents
from fourfold.language.text import printable
from fourfold.language.voice import in_form, shown
from fourfold.present.charts.curves import has_both_classes
from fourfold.present.summary import judge, money, rows
from fourfold.present.summary.groups import MOST_LISTED, group_label
from fourfold.present.summary.numerals import rule_text, value_text
from fourfold.present.summary.sentences import about_threshold, in_frequencies


def _defined(estimate: Estimate | None) -> TypeGuard[Estimate]:
    return estimate is not None and not math.isnan(estimate.value)


def findings(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """What the model does, for a reader who knows none of the metrics."""
    if not has_both_classes(model):
        return
    for key in shown().findings:
        if _defined(estimate := model.metrics.get(key)):
            share: object = percent(estimate.value)
            if not math.isnan(estimate.low):
                value, low, high = percents(estimate.value, estimate.low, estimate.high)
                share = Message("report.finding.roughly", value=value, low=low, high=high)
            common = model.metrics.get("prevalence", estimate).value
            yield say(f"report.finding.{key}", share=share, prevalence=percent(common))


def consequences(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """What no table of metrics shows: costs, indeterminate results, and other crowds."""
    if _defined(cost := model.metrics.get("cost")):
        yield say("report.finding.cost", cost=value_text(cost))
    yield from money.findings(evaluation, model)
    if indeterminate := rows.about_indeterminate(model.indeterminate):
        yield indeterminate.text()
    if frequencies := in_frequencies(evaluation, model):
        yield frequencies
    yield from (text.text() for text in judge.about_true_prevalence(evaluation, model))


def about_choice(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """Of a threshold that was chosen: what to expect on new data, and how firm it is."""
    expected = model.threshold and model.threshold.held_out
    if expected and not math.isnan(expected["youden"]):
        rates = {key: percent(expected[key]) for key in shown().findings[:2]}
        yield say("report.finding.held_out", **rates)
    asides = (text for text in about_threshold(evaluation, model) if text.style == "aside")
    yield from (aside.text.strip() for aside in asides)


def about_others(evaluation: Evaluation, models: Sequence[Model]) -> list[str]:
    """What the table of models cannot say of these."""
    texts = []
    for model in models:
        said = [*consequences(evaluation, model)]
        if choice := list(about_choice(evaluation, model)):
            said = [threshold_in_use(model), *choice, *said]
        if said:
            texts.append(
                say("result.of_model", model=model.name, text=say("report.space").join(said))
            )
    return texts


def threshold_in_use(model: Model) -> str:
    assert model.threshold
    return say("report.in_use", rule=rule_text(model.threshold), reason=model.threshold.reason)


def weak_groups(breakdown: Breakdown) -> Message:
    """Every group that is clearly worse, by its full name."""
    if not breakdown.weak:
        return Message("report.weak.none", by=Quoted(breakdown.by))
    places = weakest(breakdown, 0, MOST_LISTED)
    names = [Message("input.quoted", text=group_label(breakdown.values[at])) for at in places]
    figures = {"weak": len(breakdown.weak), "count": len(breakdown)}
    return Message(
        "report.weak.some", by=Quoted(breakdown.by), groups=Listing(names, len(names)), **figures
    )


def options(evaluation: Evaluation) -> list[str]:
    """The options that give this result and are not the defaults, as in Python or the form."""
    columns = evaluation.data.columns
    given: dict[str, object] = {
        # These may come with the data, and not as options.
        "lower_is_positive": [m.name for m in evaluation.models if m.lower_is_positive] or None,
        **{role.option: columns.get(role.name) for role in ROLES if role is not LABEL},
        "by": [breakdown.by for breakdown in evaluation.models[0].breakdowns] or None,
        **evaluation.options.given(),
        "table": None,  # which changes no result
    }
    if evaluation.data.pos_label is True and "one_vs_rest" not in given:
        given["pos_label"] = None  # the default, which a loaded result has among its options
    if truth := evaluation.options.files.truth:
        given["truth"] = Path(truth).name  # a report is sent to others, and folders name people
    with np.printoptions(legacy="1.25"):  # 0.5, and not np.float64(0.5)
        named = [Option(name, value) for name, value in given.items() if value is not None]
        if in_form():
            return [option.text() for option in named]
        return [printable(f"{option.name}={option.value!r}") for option in named]
