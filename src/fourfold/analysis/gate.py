"""Checking results against conditions, for pipelines."""

import math
from collections.abc import Iterable, Iterator

from fourfold.analysis.comparing.baseline import NOT_COMPARABLE
from fourfold.analysis.estimates import estimates_at, matrix_estimates
from fourfold.analysis.groups.worst import needed_rows, skipped_groups, skipped_rows, worst_groups
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.core.definitions import CountMetric, Metric
from fourfold.language import InputError, Message, Option, Placeholder, Quoted
from fourfold.stats.conditions import Condition, priced
from fourfold.stats.costs import CostByRow
from fourfold.stats.count_intervals import value_of
from fourfold.stats.registry import SCORE_METRICS, no_such_metric
from fourfold.stats.scores.metric import ScoreMetric


def is_on_request(metric: Metric) -> bool:
    return isinstance(metric, ScoreMetric) and metric.key not in SCORE_METRICS


def estimate_of(model: Model, metric: Metric) -> Estimate | None:
    """The model's estimate, worked out now for an F-beta that it does not hold."""
    if model.curves and is_on_request(metric) and metric.key not in model.metrics:
        option = Option("metrics", metric.key)
        raise InputError("choice.not_computed", name=metric.name, option=option)
    if metric.key in model.metrics or not isinstance(metric, CountMetric):
        return model.metrics.get(metric.key)
    if model.confusion is None:  # rates give no interval, and an F-beta only at a prevalence
        value = float(value_of(metric, model.counts, model.inference.prevalence))
        return Estimate(value) if model.inference.prevalence else None
    estimates = matrix_estimates([metric], model.counts, model.inference, model.optimism)
    return estimates_at(estimates, model.counts)[metric.key]


def expected_value(model: Model, metric: Metric) -> float:
    """Of a metric at the threshold, on new rows."""
    if isinstance(metric, CountMetric):
        return float(value_of(metric, model.expected_counts, model.inference.prevalence))
    held_out = model.threshold and model.threshold.held_out
    return held_out[metric.key] if held_out else model.metrics[metric.key].value


def _judged(model: Model, condition: Condition) -> tuple[float, str]:
    """The number that the condition is about, and whether it is a held-out estimate."""
    metric = condition.metric
    at_threshold = isinstance(metric, CountMetric | CostByRow)
    if condition.part == "value" and model.optimism and at_threshold:
        return expected_value(model, metric), "held_out"
    return getattr(estimate_of(model, metric), condition.part, math.nan), "value"


def _difference(evaluation: Evaluation, model: Model, condition: Condition) -> tuple[float, str]:
    """Likewise for the model minus the baseline. With no honest number, it stops."""
    metric, baseline, text = condition.metric, evaluation.baseline, str(condition)
    if baseline is None:
        raise InputError("baseline.gate.needs", condition=text, option=Option("baseline"))
    named = [other for other in evaluation.models if other.name == baseline.name]
    for one in (model, *named):
        _check_threshold(one, condition)
        if estimate_of(one, metric) is None:
            raise no_such_metric(metric, one.name)
    if (found := baseline.difference(model.name, metric.key)) is None:
        details = {"baseline": Quoted(baseline.name), "metric": metric.name}
        key = "lacks" if metric.key in model.metrics else "not_held"
        option = Option("metrics", metric.key)
        raise InputError(f"baseline.gate.{key}", condition=text, option=option, **details)
    if found.obstacle and (condition.part != "value" or found.obstacle in NOT_COMPARABLE):
        why = baseline.explain(found.obstacle)
        raise InputError(
            "baseline.gate.obstacle", condition=text, model=Quoted(model.name), why=why
        )
    form = "held_out" if found.obstacle == "chosen" else "value"
    return getattr(found.difference, condition.part), form


def _check_threshold(model: Model, condition: Condition) -> None:
    """A threshold tuned on the test rows follows a model as it drifts, and so always passes."""
    is_automatic = model.threshold and model.threshold.chosen_by in ("youden", "one_class")
    at_threshold = (
        isinstance(condition.metric, CountMetric) and condition.metric.key != "prevalence"
    )
    if is_automatic and at_threshold and model.derivation is None:
        raise InputError(
            "choice.gate_needs_threshold",
            condition=str(condition),
            model=Quoted(model.name),
            threshold=Option("threshold", Placeholder("VALUE")),
            maximize=Option("maximize"),
            require=Option("require"),
        )


def _checks(
    evaluation: Evaluation, conditions: Iterable[Condition]
) -> Iterator[tuple[Condition, Model]]:
    """The baseline is no candidate, so it need meet no condition."""
    for parsed in conditions:
        condition = parsed._replace(metric=priced(parsed.metric, evaluation.options.cost))
        for model in evaluation.models:
            if not (evaluation.baseline and model.name == evaluation.baseline.name):
                yield condition, model


def failures(evaluation: Evaluation, conditions: Iterable[Condition]) -> Iterator[Message]:
    """A message for each condition that a model does not meet. An undefined value fails."""
    for condition, model in _checks(evaluation, conditions):
        _check_threshold(model, condition)
        whole = model.confusion and not (model.counts.weighted or model.inference.prevalence)
        if condition.scope == "worst":
            yield from _failing_groups(model, condition, weighted=not whole)
            continue
        if condition.scope == "diff":
            value, form = _difference(evaluation, model, condition)
        else:
            value, form = _judged(model, condition)
        if not condition.met_by(value, weighted=not whole):
            yield _failed(model, condition, _found(condition, value, form))


def unchecked(evaluation: Evaluation, conditions: Iterable[Condition]) -> Iterator[Message]:
    """A message for the groups and rows that each condition on the worst group passes over."""
    for condition, model in _checks(evaluation, conditions):
        if condition.scope == "worst":
            yield from skipped_groups(model, condition)
            yield from skipped_rows(evaluation.data, model, condition)


def _failing_groups(model: Model, condition: Condition, *, weighted: bool) -> Iterator[Message]:
    estimate_of(model, condition.metric)  # which says how to get one that was not computed
    for worst in worst_groups(model, condition, weighted=weighted):
        if worst.name is None:
            details = {"by": Quoted(worst.by), "needed": needed_rows(condition.metric, model)}
            yield Message(
                "groups.gate.none_left",
                condition=str(condition),
                model=Quoted(model.name),
                **details,
            )
        elif not condition.met_by(worst.value, weighted=weighted):
            found = _found(condition, worst.value, "held_out" if worst.is_held_out else "value")
            found = Message(
                "groups.gate.in_group", found=found, group=worst.name, by=Quoted(worst.by)
            )
            failure, others = _failed(model, condition, found), worst.others_failing
            yield Message("groups.gate.more", failure=failure, count=others) if others else failure


def _found(condition: Condition, value: float, form: str) -> Message:
    """A value that would seem to pass once rounded is shown in full."""
    shown = value if condition.met_by(float(f"{value:.4g}")) else f"{value:.4g}"
    return Message(f"choice.found.{form if value == value else 'undefined'}", value=shown)


def _failed(model: Model, condition: Condition, found: Message) -> Message:
    return Message("choice.failed", condition=str(condition), model=Quoted(model.name), found=found)
