"""One model's results, from its sorted scores, its matrix or its rates."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.analysis.coarse import exact_rules, wanted_risks
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import Calibration, Curves, Model, Threshold, estimates_at
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.thresholds import (
    YOUDEN,
    choose,
    chosen_threshold,
    matrix_estimates,
    point_at,
    threshold_at,
)
from fourfold.base.counts import Cells, Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, SCORE_METRICS
from fourfold.core.ranking import MemoryStore, Ranking
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.stats import benefit, calibration
from fourfold.stats.bootstrap import bootstrap_scores, with_limits
from fourfold.stats.choice import Goal, Point, search_part, search_result
from fourfold.stats.count_intervals import value_of
from fourfold.stats.estimate import Estimate, EstimateArrays, Methods
from fourfold.stats.grid import counted_at_candidates
from fourfold.stats.score_intervals import score_estimates, score_parts, score_variances
from fourfold.stats.thinning import ThinnedCurve, chart_targets, thinned_from, thinned_part

DEFAULT_RULE = DecisionRule(0.5, ">=")


def model_of_matrix(name: str, matrix: ConfusionMatrix, options: Options) -> Model:
    estimates = matrix_estimates(options.count_metrics, matrix.counts, options.methods)
    metrics = estimates_at(estimates, matrix.counts)
    return Model(name=name, counts=matrix.counts, confusion=matrix, metrics=metrics)


def model_of_rates(name: str, recall: float, specificity: float, options: Options) -> Model:
    """With no counts there are no intervals, and with no prevalence no metric that needs one."""
    prevalence = options.methods.prevalence
    cells = Cells(recall / 2, (1 - specificity) / 2, (1 - recall) / 2, specificity / 2)
    counts = Counts(cells)
    estimates = {
        metric.key: EstimateArrays(value_of(metric, counts, prevalence), math.nan, math.nan, None)
        for metric in options.count_metrics
        if prevalence or not metric.depends_on_prevalence
    }
    return Model(name=name, counts=counts, confusion=None, metrics=estimates_at(estimates, counts))


def model_of_sweep(name: str, sweep: Sweep, rule: DecisionRule | None, options: Options) -> Model:
    """Everything that sorted scores give, nearly all of it from one pass over them."""
    ranking, methods = sweep.ranking, options.methods
    goals = {"youden": YOUDEN, "f1": Goal(COUNT_METRICS["f1"], (), methods.prevalence)}
    parts = ranking.gather(_survey(ranking, goals, methods))
    variances = score_variances(parts, ranking.totals, methods.prevalence)
    estimates = usual = score_estimates(parts, variances, ranking.totals, methods)
    if methods.bootstrap and isinstance(ranking.store, MemoryStore):
        with progress(Message("result.resampling"), methods.bootstrap) as advance:
            limits = bootstrap_scores(ranking.whole(), estimates, methods, advance)
        estimates = {key: with_limits(usual[key], *limits[key]) for key in usual}

    found = {key: search_result(goal, ranking, parts[key]) for key, goal in goals.items()}
    landmarks = {key: point for key, point in found.items() if point}
    if ranking.are_probabilities:
        landmarks["default"] = point_at(ranking, DEFAULT_RULE)
    threshold = _threshold(name, sweep, rule, landmarks, options)

    thinned = thinned_from(ranking, parts["thinned"], range(len(ranking.summaries)))
    curves = Curves(thinned, landmarks, ranking.size, variances["roc_auc"], usual)
    if "gains" in parts:
        shares = benefit.flagged_shares(_rarest(ranking, methods))
        curves = replace(curves, gains=benefit.gains_from(shares, parts["gains"]))
    if "bins" in parts:
        risks = benefit.risks_for(_rarest(ranking, methods))
        decision = benefit.decision_from(
            risks, parts["decision"], ranking.totals, methods.prevalence
        )
        fit = _calibration(ranking, parts["bins"], thinned, methods)
        curves = replace(curves, calibration=fit, decision=decision)
    named, others = exact_rules(curves, threshold)
    counted = counted_at_candidates(ranking, thinned, wanted_risks(curves), named + others)
    curves = replace(curves, at_round_numbers=counted)
    counts = threshold.confusion.counts
    ordered = {key: estimates[key] for key in SCORE_METRICS if key in estimates}
    return Model(
        name=name,
        counts=counts,
        confusion=threshold.confusion,
        metrics={**threshold.metrics, **estimates_at(ordered, counts)},
        threshold=threshold,
        curves=curves,
    )


def _survey(ranking: Ranking, goals: Mapping[str, Goal], methods: Methods) -> dict[str, Any]:
    """What to compute on every block."""
    parts = score_parts(methods, ranking.are_probabilities)
    parts["thinned"] = partial(thinned_part, chart_targets(ranking))
    parts |= {key: partial(search_part, goal) for key, goal in goals.items()}
    if ranking.positives and ranking.negatives:
        share = _rarest(ranking, methods)
        shares = benefit.flagged_shares(share)
        parts["gains"] = partial(benefit.gains_part, shares, methods.prevalence)
        if ranking.are_probabilities:
            parts["bins"] = calibration.bins_part
            parts["decision"] = partial(benefit.decision_part, benefit.risks_for(share))
    return parts


def _rarest(ranking: Ranking, methods: Methods) -> float:
    """The share of positives in the sample or where the model will be used, whichever is less."""
    return min(ranking.positives / (ranking.positives + ranking.negatives), methods.prevalence or 1)


def _threshold(
    name: str,
    sweep: Sweep,
    rule: DecisionRule | None,
    landmarks: Mapping[str, Point],
    options: Options,
) -> Threshold:
    ranking = sweep.ranking
    if rule is not None:
        return threshold_at(point_at(ranking, rule), sweep, options, "given")
    if options.goal is not None:
        return choose(name, sweep, options)
    if "default" in landmarks:
        return threshold_at(landmarks["default"], sweep, options, "default")
    if "youden" in landmarks:
        return chosen_threshold(landmarks["youden"], YOUDEN, sweep, options, "youden")
    # With one class no threshold is better than another, and flagging nothing claims the least.
    return threshold_at(point_at(ranking, ranking.rule_at()), sweep, options, "one_class")


def _calibration(
    ranking: Ranking, parts: list[Any], thinned: ThinnedCurve, methods: Methods
) -> Calibration:
    bins = calibration.Bins.of(parts)
    curve = calibration.curve_of(bins, methods)
    certain = calibration.certain_rows(ranking, thinned, methods)
    with np.errstate(invalid="ignore", over="ignore"):
        fits = calibration.intercept_and_slope(ranking, thinned, certain, methods)
    intercept, slope = (Estimate.of(*fit, Message("undefined.no_fit")) for fit in fits)
    return Calibration(bins, curve, curve.error, intercept, slope, certain)
