"""Thresholds as the user writes scores: a grade such as (1+), or a limit such as >400."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

from fourfold.analysis.options import Options, by_model
from fourfold.analysis.results import Evaluation, Threshold
from fourfold.analysis.sweep import Sources, Sweep
from fourfold.analysis.thresholds.coded_rules import check_rule, grade_at, in_numbers, rule_at_limit
from fourfold.inputs.coding import Coding


def codings_of(sweeps: Mapping[str, Sweep], derivation: Mapping[str, Sweep]) -> dict[str, Coding]:
    """A threshold that other rows chose may stand at a grade or a limit that only they have."""
    found = {}
    for name, own in sweeps.items():
        if parts := [s.coding for s in (own, derivation.get(name)) if s and s.coding]:
            found[name] = reduce(add, parts)
    return found


def with_numbers_for_words(
    options: Options, scores: Sequence[str], codings: Mapping[str, Coding]
) -> Options:
    """For the analysis, which knows only numbers."""
    if options.threshold is None or not codings:
        return options
    found: dict[str, float | str] = by_model(options.threshold, scores, "threshold")
    for name in found.keys() & codings.keys():
        found[name] = in_numbers(codings[name], found[name])
    return replace(options, threshold=found)


def in_own_words(
    evaluation: Evaluation, sources: Sources, codings: Mapping[str, Coding]
) -> Evaluation:
    """With its thresholds in words again, and remarks on how the words were understood."""
    models = tuple(
        replace(model, threshold=threshold_in_words(model.threshold, codings[model.name]))
        if model.threshold and model.name in codings
        else model
        for model in evaluation.models
    )
    remarks = dict.fromkeys(r for source in sources.values() for r in source.row_totals.remarks)
    coded = (remark for coding in codings.values() for remark in coding.remarks())
    data = replace(evaluation.data, remarks=(*evaluation.data.remarks, *remarks, *coded))
    return replace(evaluation, data=data, models=models)


def threshold_in_words(threshold: Threshold, coding: Coding | None) -> Threshold:
    """The same threshold. It is refused if the rows do not show which side of it they are on."""
    if coding is None:
        return threshold
    check_rule(coding, threshold.decision_rule)
    threshold = replace(threshold, limits=tuple(sorted(coding.limits)))
    if other := threshold.as_observed:
        threshold = replace(threshold, as_observed=threshold_in_words(other, coding))
    if rule := rule_at_limit(coding, threshold.decision_rule):
        text = str(rule.value).removesuffix(".0")
        return replace(threshold, value=rule.value, rule=rule.sign, text=text)
    if not coding.grades:
        return threshold
    grades = {grade: number for number, grade in coding.grades.items()}
    return replace(threshold, grade=grade_at(coding, threshold.decision_rule), grades=grades)
