"""A saved result gives no cost that rests on the amounts of fewer than five rows."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fourfold.analysis.estimates import WITHHELD_COST
from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Estimate, Evaluation, Model, Money, Threshold
from fourfold.stats.estimate import EstimateArrays
from fourfold.stats.registry import COST

Priced = TypeVar("Priced", bound=Model | Threshold)
_UNKNOWN = Estimate(math.nan, reason=WITHHELD_COST)


def with_costs_withheld(evaluation: Evaluation) -> Evaluation:
    """A difference from the baseline goes too, since it would give the cost back."""
    exposed = {m.name for m in evaluation.models if m.money and m.money.is_exposed}
    evaluation = replace(evaluation, models=tuple(map(without_exposed_costs, evaluation.models)))
    baseline = evaluation.baseline
    if baseline is None or not exposed:
        return evaluation

    is_all = baseline.name in exposed

    def tells(metric: str, model: str) -> bool:
        return metric == COST.key and (is_all or model in exposed)

    differences = tuple(
        replace(one, difference=_UNKNOWN) if tells(one.metric, one.model) else one
        for one in baseline.differences
    )
    comparisons = tuple(one for one in evaluation.comparisons if not tells(one.metric, one.a))
    baseline = replace(baseline, differences=differences)
    return replace(evaluation, baseline=baseline, comparisons=comparisons)


def without_exposed_costs(model: Model) -> Model:
    if (money := model.money) is None:
        return model
    if money.held_out_groups:
        expected = tuple(map(_unknown_at, money.held_out_groups, money.exposed_groups))
        money = replace(money, held_out_groups=expected)
        threshold = model.threshold and replace(model.threshold, money=money)
        model = replace(model, money=money, threshold=threshold)
    if threshold := model.threshold:
        other = threshold.as_observed and without_exposed_total(threshold.as_observed)
        model = replace(
            model, threshold=replace(without_exposed_total(threshold), as_observed=other)
        )
    if money.exposed_groups:
        columns = zip(model.breakdowns, money.exposed_groups, strict=True)
        breakdowns = (_of_groups(b, places, money.is_exposed) for b, places in columns)
        model = replace(model, breakdowns=tuple(breakdowns))
    if money.is_exposed and (derivation := model.derivation):
        kept = tuple(r for r in derivation.requirements if not r.condition.startswith(COST.key))
        model = replace(model, derivation=replace(derivation, requirements=kept))
    return without_exposed_total(model)


def without_exposed_total(found: Priced) -> Priced:
    if not (found.money and found.money.is_exposed):
        return found
    nothing = Money(math.nan, math.nan, is_exposed=True)
    found = replace(found, money=nothing, metrics={**found.metrics, COST.key: _UNKNOWN})
    if isinstance(found, Threshold) and found.held_out is not None:
        return replace(found, held_out={**found.held_out, COST.key: math.nan})
    return found


def _unknown_at(values: tuple[float, ...], places: tuple[int, ...]) -> tuple[float, ...]:
    hidden = set(places)
    return tuple(math.nan if place in hidden else value for place, value in enumerate(values))


def _of_groups(breakdown: Breakdown, places: tuple[int, ...], all_of_them: bool) -> Breakdown:
    hidden = np.isin(np.arange(len(breakdown)), places) | all_of_them
    value, low, high, method = breakdown.estimates[COST.key]
    value, low, high = (np.where(hidden, np.nan, part) for part in (value, low, high))
    cost = EstimateArrays(value, low, high, np.where(hidden, "", method))
    return replace(breakdown, estimates={**breakdown.estimates, COST.key: cost})
