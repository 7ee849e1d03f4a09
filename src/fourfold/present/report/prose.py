"""The report's own sentences, in the current language: the findings and the options."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TypeGuard

import numpy as np

from fourfold.analysis.breakdown import Breakdown
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.standings import weakest
from fourfold.inputs.roles import LABEL, ROLES
from fourfold.language import Listing, Message, Quoted, say
from fourfold.language.messages import shown
from fourfold.language.numbers import percent, percents
from fourfold.language.text import printable
from fourfold.present.summary import judge, money, rows
from fourfold.present.summary.groups import MOST_LISTED, group_label
from fourfold.present.summary.parts import value_text
from fourfold.present.summary.sentences import in_frequencies


def _defined(estimate: Estimate | None) -> TypeGuard[Estimate]:
    return estimate is not None and not math.isnan(estimate.value)


def findings(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """What the model does, for a reader who knows none of the metrics."""
    for key in shown().findings:
        if _defined(estimate := model.metrics.get(key)):
            share: object = percent(estimate.value)
            if not math.isnan(estimate.low):
                value, low, high = percents(estimate.value, estimate.low, estimate.high)
                share = Message("report.finding.roughly", value=value, low=low, high=high)
            common = model.metrics.get("prevalence", estimate).value
            yield say(f"report.finding.{key}", share=share, prevalence=percent(common))
    if _defined(cost := model.metrics.get("cost")):
        yield say("report.finding.cost", cost=value_text(cost))
    yield from money.findings(evaluation, model)
    if indeterminate := rows.about_indeterminate(model.indeterminate):
        yield indeterminate.text()
    if frequencies := in_frequencies(evaluation, model):
        yield frequencies
    yield from (text.text() for text in judge.about_true_prevalence(evaluation, model))


def held_out(model: Model) -> str:
    """What to expect of a threshold that was chosen from the data."""
    expected = model.threshold and model.threshold.held_out
    if not expected or math.isnan(expected["youden"]):
        return ""
    rates = {key: percent(expected[key]) for key in shown().findings[:2]}
    return say("report.finding.held_out", **rates)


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
    """The options that give this result and are not the defaults, as they are typed in Python."""
    columns = evaluation.data.columns
    given: dict[str, object] = {
        # These may come with the data, and not as options.
        "lower_is_positive": [m.name for m in evaluation.models if m.lower_is_positive] or None,
        **{role.option: columns.get(role.name) for role in ROLES if role is not LABEL},
        "by": [breakdown.by for breakdown in evaluation.models[0].breakdowns] or None,
        **evaluation.options.given(),
        "table": None,  # which changes no result
    }
    if truth := evaluation.options.files.truth:
        given["truth"] = Path(truth).name  # a report is sent to others, and folders name people
    with np.printoptions(legacy="1.25"):  # 0.5, and not np.float64(0.5)
        return [
            printable(f"{name}={value!r}") for name, value in given.items() if value is not None
        ]
