"""Derive, then validate: thresholds that were chosen on some rows, judged on others.

On new rows such a threshold is as good as given, so the intervals and tests there are plain.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from fourfold.analysis.analyse import Annotate, analyse
from fourfold.analysis.breakdown import estimates_at
from fourfold.analysis.contradictions import check_default_thresholds
from fourfold.analysis.derivation import Derivation, Requirement
from fourfold.analysis.gate import estimate_of
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.notes import note, notes_on_origins
from fourfold.analysis.options import Names, Options, exact_text, find_model, lower_names
from fourfold.analysis.results import Estimate, Evaluation, Model, Threshold
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.thresholds import YOUDEN, matrix_estimates
from fourfold.analysis.withheld_money import metrics_to_pass_on
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.roles import GROUP
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Option, Phrase, Quoted
from fourfold.language.messages import Worded
from fourfold.stats.conditions import Condition
from fourfold.stats.count_intervals import value_of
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
    return replace(threshold, chosen_on=_as_one(options.where), required=_required(options))


def derive_and_validate(study: Study, options: Options) -> Evaluation:
    """Choose each threshold on ``study.derivation``, and judge it on the study's own rows."""
    assert study.derivation
    if not study.sweeps:
        raise InputError("choice.needs", a=Option("choose_on"), b=Option("y_score"))
    condition, derivation = _as_one(options.choose_on), study.derivation
    ungrouped = replace(derivation, by=(), rows=derivation.rows.changed(_without_groups))
    try:
        derived = analyse(ungrouped, options.choosing(options.goal or YOUDEN, {}))
    except InputError as error:
        details = {"condition": Quoted(condition), "problem": error.message}
        raise InputError("rows.in_derivation", **details) from None
    rules = {m.name: m.threshold.decision_rule for m in derived.models if m.threshold}
    evaluation = analyse(study, options.choosing(options.goal, rules))
    models = []
    for model, earlier in zip(evaluation.models, derived.models, strict=True):
        assert earlier.confusion
        if (chosen := earlier.threshold) is None:
            models.append(_validated(model, earlier.confusion, metrics_to_pass_on(earlier), ()))
            continue
        chosen_by = chosen.chosen_by if options.goal else "youden"
        chosen = replace(chosen, chosen_by=chosen_by, chosen_on=condition)
        marked = _marked(model, chosen, study.sweeps[model.name])
        models.append(
            _validated(marked, earlier.confusion, metrics_to_pass_on(earlier), _required(options))
        )
    flow = derived.data.flow
    assert flow
    data = replace(study.data, in_derivation=flow["read"] - flow["left_out"]["where"])
    notes = [*evaluation.notes, *notes_on_origins(data, models)]
    if any(n.code == "few_clusters" for n in derived.notes):
        notes.append(note("few_clusters", None, "derivation", count=derived.data.clusters))
    return replace(evaluation, data=data, options=options, models=tuple(models), notes=tuple(notes))


def at_given_thresholds(
    run: Callable[[Options, Annotate], Evaluation],
    sweeps: Mapping[str, Sweep],
    options: Options,
    given: GivenThresholds,
) -> Evaluation:
    """``run`` the analysis. A threshold that was chosen from data brings its origin along."""
    chosen = _chosen_from_data(given, list(sweeps))

    def annotated(model: Model) -> Model:
        if (earlier := chosen.get(model.name)) is None:
            return model
        if _chose_it(sweeps[model.name], earlier):
            return _with_allowance(model, earlier, options)
        marked = _marked(model, earlier, sweeps[model.name])
        return _validated(marked, earlier.confusion, metrics_to_pass_on(earlier), earlier.required)

    evaluation = run(options, annotated)
    models = evaluation.models
    check_default_thresholds([model for model in models if model.name not in chosen])
    if not chosen:
        return evaluation
    reused = [note("not_validated", m.name) for m in models if m.name in chosen and m.optimism]
    notes = (*reused, *evaluation.notes, *notes_on_origins(evaluation.data, models))
    return replace(evaluation, notes=notes)


def _chosen_from_data(given: GivenThresholds, names: list[str]) -> dict[str, Threshold]:
    by_name = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
    return {
        find_model(name, names, "threshold"): _in_no_language(one)
        for name, one in by_name.items()
        if isinstance(one, Threshold) and one.optimism is not None
    }


def _in_no_language(threshold: Threshold) -> Threshold:
    """Users receive its reasons as strings, which remember the messages behind them."""
    metrics = {
        key: replace(found, reason=found.reason and _unworded(found.reason))
        for key, found in threshold.metrics.items()
    }
    return replace(threshold, reason=_unworded(threshold.reason), metrics=metrics)


def _unworded(phrase: Phrase) -> Phrase:
    return _unworded(phrase.phrase) if isinstance(phrase, Worded) else phrase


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


def _with_allowance(model: Model, chosen: Threshold, options: Options) -> Model:
    """The model with its intervals widened, and held-out estimates, as when it chose for itself."""
    assert model.threshold
    metrics, counts, inference = options.count_metrics, model.counts, model.inference
    estimates = matrix_estimates(metrics, counts, inference, chosen.optimism)
    threshold = replace(
        model.threshold,
        metrics=estimates_at(estimates, counts),
        text=chosen.text,
        chosen_by=chosen.chosen_by,
        reason=chosen.reason,
        optimism=chosen.optimism,
        resampled=chosen.resampled,
    )
    expected = replace(model, threshold=threshold).expected_counts
    held_out = {m.key: float(value_of(m, expected, inference.prevalence)) for m in metrics}
    threshold = replace(threshold, held_out=held_out)
    return replace(model, threshold=threshold, metrics={**model.metrics, **threshold.metrics})


def _marked(model: Model, chosen: Threshold, sweep: Sweep) -> Model:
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


def _validated(
    model: Model, matrix: ConfusionMatrix, metrics: Mapping[str, Estimate], required: Iterable[str]
) -> Model:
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


def _required(options: Options) -> tuple[str, ...]:
    return tuple(map(str, options.goal.conditions)) if options.goal else ()


def _as_one(conditions: Names | None) -> str | None:
    return " & ".join(map(str, conditions)) if conditions else None


def _without_groups(sample: Sample) -> Sample:
    return replace(sample, others=sample.others | {GROUP: ()})
