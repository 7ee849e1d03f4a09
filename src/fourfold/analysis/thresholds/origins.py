"""Thresholds that some rows chose before, given again to be judged on these."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from fourfold.analysis.gate import estimate_of
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.money.withheld import without_exposed_total
from fourfold.analysis.options import Names, Options, by_model, exact_text, lower_names
from fourfold.analysis.results import Estimate, Model, Threshold
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.thresholds.derivation import Derivation, Requirement
from fourfold.analysis.thresholds.maker import ThresholdMaker
from fourfold.analysis.wording import in_no_language
from fourfold.core.decision_rule import DecisionRule
from fourfold.stats.choice import Point
from fourfold.stats.conditions import Condition
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.registry import reveals_scores

OneThreshold: TypeAlias = float | str | Threshold
GivenThresholds: TypeAlias = OneThreshold | Mapping[str, OneThreshold] | None  # for all or by model


def with_plain_thresholds(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """A function's arguments, with each ``Threshold`` as its rule and its direction."""
    given, lower = arguments["threshold"], lower_names(arguments.get("lower_is_positive", False))
    if isinstance(given, Threshold):
        lower = lower or given.rule[0] == "<"
        given = _as_typed(given)
    elif isinstance(given, Mapping):
        chosen = {name: one for name, one in given.items() if isinstance(one, Threshold)}
        if lower is not True:
            named = [name for name, one in chosen.items() if one.rule[0] == "<"]
            lower = list(dict.fromkeys([*(lower or ()), *named]))
        given = {**given, **{name: _as_typed(one) for name, one in chosen.items()}}
    else:
        return arguments
    return {**arguments, "threshold": given, "lower_is_positive": lower}


def _as_typed(threshold: Threshold) -> str:
    grade = threshold.grade
    return exact_text(threshold.decision_rule) if grade is None else threshold.rule + grade


def with_origin(threshold: Threshold, options: Options) -> Threshold:
    """What ``choose_threshold`` returns, with all that a later validation tells of it."""
    return replace(
        threshold, chosen_on=as_one_condition(options.where), required=required_by(options)
    )


def chosen_from_data(given: GivenThresholds, scores: Sequence[str]) -> dict[str, Threshold]:
    """By model, the given thresholds that some rows chose. They bring their origin along."""
    if not scores:  # then the options refuse any threshold
        return {}
    return {
        name: in_no_language(one)
        for name, one in by_model(given, scores, "threshold").items()
        if isinstance(one, Threshold) and one.optimism is not None
    }


def at_chosen_threshold(model: Model, sweep: Sweep, chosen: Threshold, options: Options) -> Model:
    """The model validates it, unless the very same rows chose it."""
    if _chose_it(sweep, chosen):
        return _as_if_chosen_here(model, sweep, chosen, options)
    return validating(marked(model, chosen, sweep), chosen, chosen.required)


def _chose_it(sweep: Sweep, threshold: Threshold) -> bool:
    """Whether these are evidently the rows that chose the threshold.

    They are as many in each class, give the same matrix, and one has the threshold as its score.
    """
    here, there = sweep.row_totals, threshold.confusion.row_totals
    if (here.positives, here.negatives) != (there.positives, there.negatives):
        return False
    strict = threshold.rule[0]
    cells = {
        sign: sweep.ranking.at(DecisionRule(threshold.value, sign)).cells.numbers
        for sign in (strict, strict + "=")
    }
    is_same = np.allclose(cells[threshold.rule], threshold.confusion.cells.numbers, 1e-9, 0)
    limits = sweep.coding.limits if sweep.coding else ()
    is_at_limit = any(limit.value == threshold.value for limit in limits)
    return is_same and (is_at_limit or cells[strict] != cells[strict + "="])


def _as_if_chosen_here(model: Model, sweep: Sweep, chosen: Threshold, options: Options) -> Model:
    """With its intervals widened, and held-out estimates, as when it chose for itself."""
    assert model.threshold
    point = Point(model.threshold.decision_rule, chosen.text, model.counts)
    maker = ThresholdMaker(sweep, options, model.inference)
    threshold = maker.at(point, chosen.chosen_by, chosen.optimism)
    threshold = replace(threshold, reason=chosen.reason, resampled=chosen.resampled)
    return replace(model, threshold=threshold, metrics={**model.metrics, **threshold.metrics})


def marked(model: Model, chosen: Threshold, sweep: Sweep) -> Model:
    """The model with the origin of the threshold that it was given."""
    assert model.threshold
    # The short text gives the same counts in the derivation, but a new score may lie in between.
    rule = DecisionRule.of(chosen.rule + chosen.text, sweep.lower_is_positive)
    short = ConfusionMatrix.of(sweep.ranking.at(rule), sweep.row_totals) == model.confusion
    threshold = replace(
        model.threshold,
        text=chosen.text if short else model.threshold.text,
        chosen_by=chosen.chosen_by,
        reason=chosen.reason,
        chosen_on=chosen.chosen_on,
    )
    return replace(model, threshold=threshold)


def validating(model: Model, earlier: Model | Threshold, required: Iterable[str]) -> Model:
    """With the figures on the ``earlier`` rows, and how the ``required`` conditions fared here."""
    # A derivation keeps no record of which costs may be saved, so they are withheld at once.
    matrix, metrics = earlier.confusion, without_exposed_total(earlier).metrics
    assert matrix
    if matrix.row_totals.rows < FEWEST_ROWS:  # a saved result must not give their scores away
        metrics = {key: estimate for key, estimate in metrics.items() if not reveals_scores(key)}
    requirements = tuple(_requirements(model, required))
    derivation = Derivation(confusion=matrix, metrics=metrics, requirements=requirements)
    return replace(model, derivation=derivation)


def _requirements(model: Model, required: Iterable[str]) -> Iterator[Requirement]:
    for text in required:
        condition = Condition.parse(text)
        if condition.metric.key == "cost" and "cost" not in model.metrics:
            continue  # the costs were not given again
        found = estimate_of(model, condition.metric) or Estimate(math.nan)
        weighted = model.counts.weighted or bool(model.inference.prevalence)
        if math.isnan(found.value):
            outcome = "undefined"
        elif condition.met_by(found.value, weighted=weighted):
            outcome = "met"
        else:
            at_best = found.high if condition.at_least else found.low
            outcome = "missed" if math.isnan(at_best) or condition.met_by(at_best) else "broken"
        yield Requirement(text, outcome, condition.words, found)


def required_by(options: Options) -> tuple[str, ...]:
    return tuple(map(str, options.goal.conditions)) if options.goal else ()


def as_one_condition(conditions: Names | None) -> str | None:
    return " & ".join(map(str, conditions)) if conditions else None
