"""Conditions on the worst group, such as ``recall.worst>=0.7``."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.notes import FEW_CASES, group_name
from fourfold.analysis.results import Data, Model
from fourfold.base.arrays import Array, Mask
from fourfold.core.definitions import CountMetric, Metric
from fourfold.language import InputError, Listing, Message, Option, Placeholder, Quoted
from fourfold.stats.conditions import Condition
from fourfold.stats.costs import CostByRow
from fourfold.stats.count_intervals import value_of
from fourfold.stats.registry import no_such_metric

_MOST_NAMED = 10
_OF_ANY_ROWS = ("brier", "log_loss", "calibration_error", "cost")  # means over all the rows


class WorstGroup(NamedTuple):
    """Of one breakdown. If every group was too small, it has no name."""

    by: str
    name: Message | Quoted | None
    value: float
    is_held_out: bool
    others_failing: int


def worst_groups(model: Model, condition: Condition, *, weighted: bool) -> Iterator[WorstGroup]:
    """The worst group of each breakdown. One with an undefined value is worse than any other."""
    if not model.breakdowns:
        option = Option("by", Placeholder("COLUMN"))
        raise InputError("groups.gate.needs_by", condition=str(condition), option=option)
    for breakdown in model.breakdowns:
        values, is_held_out = _values(model, breakdown, condition)
        places = np.flatnonzero(_are_large(breakdown, condition.metric, model))
        if not len(places):
            yield WorstGroup(breakdown.by, None, np.nan, is_held_out, 0)
            continue
        values = values[places]
        at = values.argmin() if condition.worst_is_lowest else values.argmax()  # or the first NaN
        others = np.count_nonzero(~condition.met_by(np.delete(values, at), weighted=weighted))
        name = group_name(breakdown.values[places[at]])
        yield WorstGroup(breakdown.by, name, float(values[at]), is_held_out, int(others))


def skipped_groups(model: Model, condition: Condition) -> Iterator[Message]:
    """A sentence for each breakdown in which some groups are too small to be judged."""
    for breakdown in model.breakdowns:
        small = np.flatnonzero(~_are_large(breakdown, condition.metric, model)).tolist()
        if small:
            yield Message(
                "groups.gate.skipped",
                condition=str(condition),
                model=Quoted(model.name),
                by=Quoted(breakdown.by),
                needed=needed_rows(condition.metric, model),
                groups=Listing([group_name(breakdown.values[at]) for at in small], _MOST_NAMED),
            )


def skipped_rows(data: Data, model: Model, condition: Condition) -> Iterator[Message]:
    """A group in which the model never answers is in no breakdown, and so cannot be named."""
    lacking = (data.rows or 0) - (model.rows or 0) if data.rows else 0
    if count := data.dropped + data.indeterminate + lacking:
        details = {"condition": str(condition), "model": Quoted(model.name)}
        yield Message("groups.gate.skipped_rows", count=count, **details)


def needed_rows(metric: Metric, model: Model) -> Message:
    return Message(f"groups.gate.rows.{_rests_on(metric, model)}", few=FEW_CASES)


def _rests_on(metric: Metric, model: Model) -> str:
    """Which rows a group needs enough of: those of one class, of each, or of any."""
    prevalence = model.inference.prevalence
    if isinstance(metric, CountMetric) and metric.is_binomial(prevalence):
        classes = {"fn tp": "positives", "fp tn": "negatives", "fn fp tn tp": "any"}
        return classes.get(" ".join(sorted(metric.denominator)), "each")
    is_reweighted = prevalence and isinstance(metric, CountMetric)
    return "any" if metric.key in _OF_ANY_ROWS and not is_reweighted else "each"


def _are_large(breakdown: Breakdown, metric: Metric, model: Model) -> Mask:
    positives, negatives = breakdown.class_rows.classes
    rows = {"positives": positives, "negatives": negatives, "any": breakdown.rows}
    return rows.get(_rests_on(metric, model), breakdown.smaller_class) >= FEW_CASES


def _values(model: Model, breakdown: Breakdown, condition: Condition) -> tuple[Array, bool]:
    """Each group's value or limit, and whether that is a held-out estimate."""
    metric, inference = condition.metric, model.inference
    if condition.part == "value" and isinstance(metric, CountMetric):
        counts = breakdown.counts
        if model.optimism:
            counts = model.optimism.removed_from(counts)
        return value_of(metric, counts, inference.prevalence), model.optimism is not None
    by_group = model.money.held_out_groups if model.money else ()
    if condition.part == "value" and isinstance(metric, CostByRow) and by_group:
        return np.array(by_group[model.breakdowns.index(breakdown)]), True
    if found := breakdown.estimates.get(metric.key):
        return np.where(np.isnan(found.value), np.nan, getattr(found, condition.part)), False
    if metric.key in model.metrics:  # version 0.1 gave groups from disk no score metrics
        raise InputError("groups.gate.not_in_groups", condition=str(condition), metric=metric.name)
    if isinstance(metric, CountMetric):
        raise InputError(
            "choice.not_computed", name=metric.name, option=Option("metrics", metric.key)
        )
    raise no_such_metric(metric, model.name)
