"""What the methods paragraph says of the intervals, the metrics and the tests."""

import math
from collections import defaultdict
from collections.abc import Iterator

from fourfold.analysis.comparing.baseline import NOT_TESTED
from fourfold.analysis.results import Evaluation
from fourfold.language import Message, catalogue, say
from fourfold.language.numbers import given_percent
from fourfold.language.voice import current_language
from fourfold.present.summary import clinical
from fourfold.present.summary.baseline import baseline_methods
from fourfold.present.summary.methods.wording import (
    Scope,
    every,
    has_effective_counts,
    named,
    sentence,
)
from fourfold.present.summary.numerals import confidence_text
from fourfold.present.summary.rows import allows_for_subjects, have_own_rows
from fourfold.stats.registry import metric_of
from fourfold.stats.scores.operating_point import OperatingPoint
from fourfold.stats.scores.top import Top

_DEFINED_ALIKE: dict[type, str] = {OperatingPoint: "at_bound", Top: "at_top"}


def about_estimates(evaluation: Evaluation, scope: Scope) -> Iterator[str]:
    for part in (_scores, _intervals, _subjects):
        yield from part(evaluation, scope)
    if any(model.true_prevalence for model in evaluation.models):
        yield say("judge.method")


def about_differences(evaluation: Evaluation) -> Iterator[str]:
    """Between models, and between groups."""
    yield from _comparisons(evaluation)
    yield from _groups(evaluation)


def _groups(evaluation: Evaluation) -> Iterator[str]:
    if not (own := evaluation.models[0].breakdowns):
        return
    form = "at_threshold" if any(model.threshold for model in evaluation.models) else "plain"
    columns = every([breakdown.by for breakdown in own])
    # These metrics find their own threshold in whatever rows they are given.
    moving = [
        metric.key
        for metric in evaluation.options.wanted_metrics
        if isinstance(metric, OperatingPoint | Top)
        and any(metric.key in one.estimates for m in evaluation.models for one in m.breakdowns)
    ]
    yield sentence(
        f"groups.{'own_points' if moving else form}", columns=columns, names=named(moving)
    )
    breakdowns = (breakdown for model in evaluation.models for breakdown in model.breakdowns)
    if any(one.groups > 1 for breakdown in breakdowns for one in breakdown.between):
        yield say("groups.method")


def _intervals(evaluation: Evaluation, scope: Scope) -> Iterator[str]:
    in_order = catalogue("report", current_language())["methods"]["interval"]
    used = defaultdict(list)
    for key, estimate in scope.estimates(evaluation):
        method = estimate.base_method
        if method == "score" and key in ("roc_auc", "gini"):
            method = "auc_score"
        elif method == "score" and "@" in key:
            method = "threshold_score"
        if (own := f"{method}_{metric_of(key).term}") in in_order:
            method = own
        if method:
            used[method].append(key)
    if used:
        yield sentence("confidence", confidence=confidence_text(evaluation))
    draws, seed = evaluation.options.methods.bootstrap, evaluation.options.methods.seed
    for method in (method for method in in_order if method in used):
        names = named(used[method])
        if method == "score" and scope.metrics is not None and "bootstrap" not in used:
            yield sentence("score_named", names=names)
        elif "bootstrap" in used and method in ("wilson", "exact", "score"):
            yield sentence("unvaried", names=names, method=Message(f"result.method.{method}"))
        else:
            yield sentence(f"interval.{method}", names=names, draws=draws, seed=seed)


def _subjects(evaluation: Evaluation, scope: Scope) -> Iterator[str]:
    if not allows_for_subjects(evaluation):
        return
    yield sentence("clusters")
    methods = {estimate.base_method for _, estimate in scope.estimates(evaluation)}
    if "bootstrap" in methods or any(model.optimism for model in evaluation.models):
        yield sentence("whole_subjects")


def _scores(evaluation: Evaluation, scope: Scope) -> Iterator[str]:
    computed = {key for key, one in scope.estimates(evaluation) if not math.isnan(one.value)}
    compared = {comparison.metric for comparison in evaluation.comparisons}
    for key in ("roc_auc", "average_precision"):
        if key in computed | compared:
            yield sentence(f"area.{key}")
    if any(clinical.about_chance(evaluation.models)):
        yield say("clinical.chance.method")
    defined = catalogue("report", current_language())["methods"]["defined"]
    alike = defaultdict(list)
    for metric in evaluation.options.wanted_metrics:
        alike[_DEFINED_ALIKE.get(type(metric), metric.term)].append(metric.key)
    for kind, keys in alike.items():
        if kind in defined:
            yield sentence(f"defined.{kind}", names=named(keys))
    fits = [m.curves.calibration for m in evaluation.models if m.curves and m.curves.calibration]
    if fits and scope.has_calibration:
        yield sentence("calibration")
    has_line = scope.has_calibration or computed & {"calibration_slope", "calibration_intercept"}
    if has_line and any(fit.certain for fit in fits):
        yield sentence("certain")
    if scope.has_decision_curve and any(m.curves and m.curves.decision for m in evaluation.models):
        yield sentence("decision")


def _comparisons(evaluation: Evaluation) -> Iterator[str]:
    yield from baseline_methods(evaluation)
    if not (comparisons := [c for c in evaluation.comparisons if c.test != NOT_TESTED]):
        return
    tests = defaultdict(list)
    for comparison in comparisons:
        tests[comparison.base_test].append(comparison.metric)
    if have_own_rows(evaluation) and comparisons[0].paired:
        yield sentence("shared")
    else:
        yield sentence("paired" if comparisons[0].paired else "unpaired")
    for test, keys in tests.items():
        is_inexact = test in ("mcnemar", "fisher") and has_effective_counts(evaluation)
        yield sentence(f"test.{test}{'_effective' * is_inexact}", names=named(keys))
    if evaluation.options.methods.bootstrap:
        yield sentence("not_bootstrapped")
    if tests.keys() & {"mcnemar", "fisher"}:
        yield sentence("mover")
    aucs = (c for c in comparisons if c.metric == "roc_auc" and c.base_test == "delong")
    if any(c.difference.base_method == "mover" for c in aucs):
        yield say("verdicts.methods.auc_interval")
    risk = given_percent(1 - evaluation.options.methods.confidence)
    yield say(f"{'baseline' if evaluation.baseline else 'verdicts'}.methods.adjusted", risk=risk)
    if "delong" in tests:
        yield say("verdicts.methods.cautious")
    if keys := [c.metric for c in comparisons if metric_of(c.metric).ideal is not None]:
        yield say("verdicts.methods.nearer", names=named(keys))
    if any(note.code == "against_best" for note in evaluation.notes):
        yield say("verdicts.methods.against_best")
