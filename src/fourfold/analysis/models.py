"""One model's results, from its sorted scores, its matrix or its rates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fourfold.analysis.breakdown import estimates_at
from fourfold.analysis.coarse import exact_rules, wanted_risks
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import Calibration, Curves, Model, Threshold
from fourfold.analysis.thresholds import YOUDEN, ThresholdMaker, matrix_estimates, point_at
from fourfold.base.arrays import Array
from fourfold.base.counts import Cells, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.stats import benefit, calibration, recalibration
from fourfold.stats.choice import Candidate, Goal, Point, search_part, search_result
from fourfold.stats.count_intervals import value_of
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.grid import counted_at_candidates
from fourfold.stats.resampling.bootstrap import bootstrap_scores, with_score_limits
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.calibration_metrics import Coefficient
from fourfold.stats.scores.metric import ScoreMetric, Summaries, summarise_all
from fourfold.stats.thinning import (
    CountTargets,
    ThinnedCurve,
    chart_targets,
    thinned_from,
    thinned_part,
)

DEFAULT_RULE = DecisionRule(0.5, ">=")


def model_of_matrix(
    name: str, matrix: ConfusionMatrix, options: Options, inference: Inference
) -> Model:
    counts = matrix.counts
    metrics = estimates_at(matrix_estimates(options.count_metrics, counts, inference), counts)
    return Model(name=name, counts=counts, confusion=matrix, metrics=metrics, inference=inference)


def model_of_rates(
    recall: float, specificity: float, options: Options, inference: Inference
) -> Model:
    """With no counts there are no intervals, and with no prevalence no metric that needs one."""
    counts = Counts(Cells(recall / 2, (1 - specificity) / 2, (1 - recall) / 2, specificity / 2))
    prevalence, unknown = inference.prevalence, np.array(np.nan)
    estimates = {
        metric.key: EstimateArrays(value_of(metric, counts, prevalence), unknown, unknown, "")
        for metric in options.count_metrics
        if prevalence or not metric.depends_on_prevalence
    }
    metrics = estimates_at(estimates, counts)
    return Model(name="model", counts=counts, confusion=None, metrics=metrics, inference=inference)


def ranking_results(ranking: Ranking, options: Options, inference: Inference) -> Curves:
    plan = _CurvePlan.of(ranking, options.score_metrics, inference)
    return plan.curves(ranking, ranking.scan(plan.read))


def model_of_sweep(name: str, maker: ThresholdMaker, rule: DecisionRule | None) -> Model:
    """Everything that sorted scores give, nearly all of it from one pass over them."""
    ranking, options, inference = maker.sweep.ranking, maker.options, maker.inference
    curves = ranking_results(ranking, options, inference)
    estimates = {key: found.interval for key, found in curves.score_estimates.items()}
    if inference.bootstrap:
        usual = curves.score_estimates
        metrics = [metric for metric in options.score_metrics if metric.key in usual]
        with progress(Message("result.resampling"), inference.bootstrap) as advance:
            limits = bootstrap_scores(ranking.whole(), metrics, inference, advance)
        estimates = {m.key: with_score_limits(m, usual[m.key], limits[m.key]) for m in metrics}

    threshold = _threshold(name, maker, rule, curves.landmarks)
    named, others = exact_rules(curves, threshold)
    counted = counted_at_candidates(ranking, curves.thinned, wanted_risks(curves), named + others)
    counts = threshold.confusion.counts
    return Model(
        name=name,
        counts=counts,
        confusion=threshold.confusion,
        metrics={**threshold.metrics, **estimates_at(estimates, counts)},
        inference=inference,
        threshold=threshold,
        curves=replace(curves, at_round_numbers=counted),
    )


class _BlockParts(NamedTuple):
    summaries: dict[str, object]
    candidates: dict[str, Candidate | None]
    thinned: ThinnedCurve
    gains: Array | None
    decision: Array | None
    bins: calibration.Bins | None


@dataclass(frozen=True)
class _CurvePlan:
    """What is read from every block, and how the blocks' parts are put together."""

    inference: Inference
    metrics: Sequence[ScoreMetric]
    goals: Mapping[str, Goal]  # of the landmarks
    targets: CountTargets
    shares: Array | None  # of the gains, which need both classes
    risks: Array | None  # of the decision curve. It and the calibration need probabilities too

    @classmethod
    def of(
        cls, ranking: Ranking, wanted: Sequence[ScoreMetric], inference: Inference
    ) -> "_CurvePlan":
        metrics = [m for m in wanted if ranking.are_probabilities or not m.needs_probabilities]
        goals = {"youden": YOUDEN, "f1": Goal(COUNT_METRICS["f1"], (), inference.prevalence)}
        shares = risks = None
        if ranking.positives and ranking.negatives:
            sampled = ranking.positives / (ranking.positives + ranking.negatives)
            rarest = min(sampled, inference.prevalence or 1)
            shares = benefit.flagged_shares(rarest)
            risks = benefit.risks_for(rarest) if ranking.are_probabilities else None
        return cls(inference, metrics, goals, chart_targets(ranking), shares, risks)

    def read(self, cumulative: CumulativeCounts) -> _BlockParts:
        shares, risks, prevalence = self.shares, self.risks, self.inference.prevalence
        return _BlockParts(
            summaries=summarise_all(self.metrics, self.inference, cumulative),
            candidates={key: search_part(goal, cumulative) for key, goal in self.goals.items()},
            thinned=thinned_part(self.targets, cumulative),
            gains=None if shares is None else benefit.gains_part(shares, prevalence, cumulative),
            decision=None if risks is None else benefit.decision_part(risks, cumulative),
            bins=None if risks is None else calibration.bins_part(cumulative),
        )

    def curves(self, ranking: Ranking, blocks: Sequence[_BlockParts]) -> Curves:
        inference = self.inference
        summaries = Summaries([block.summaries for block in blocks], ranking.totals, inference)
        estimates = {metric.key: summaries.estimate(metric) for metric in self.metrics}
        landmarks = {}
        for key, goal in self.goals.items():
            if point := search_result(goal, ranking, [block.candidates[key] for block in blocks]):
                landmarks[key] = point
        if ranking.are_probabilities:
            landmarks["default"] = point_at(ranking, DEFAULT_RULE)
        thinned = thinned_from(ranking, [block.thinned for block in blocks], range(len(blocks)))
        curves = Curves(thinned, landmarks, ranking.size, estimates[AUC.key].sampling, estimates)
        if self.shares is not None:
            parts = [block.gains for block in blocks if block.gains is not None]
            curves = replace(curves, gains=benefit.gains_from(self.shares, parts))
        if self.risks is not None:
            parts = [block.decision for block in blocks if block.decision is not None]
            decision = benefit.decision_from(
                self.risks, parts, ranking.totals, inference.prevalence
            )
            bins = calibration.Bins.of([block.bins for block in blocks if block.bins])
            fit = _calibration(ranking, bins, thinned, inference)
            for metric in (m for m in self.metrics if isinstance(m, Coefficient)):
                wald = fit.slope if metric.is_slope else fit.intercept
                estimates[metric.key] = metric.from_fit(summaries, wald, thinned, fit.certain)
                own = Estimate.of(*estimates[metric.key].interval, wald.reason)
                # So that one result has one interval for it.
                fit = replace(fit, slope=own) if metric.is_slope else replace(fit, intercept=own)
            curves = replace(curves, calibration=fit, decision=decision, score_estimates=estimates)
        return curves


def _threshold(
    name: str, maker: ThresholdMaker, rule: DecisionRule | None, landmarks: Mapping[str, Point]
) -> Threshold:
    ranking = maker.sweep.ranking
    if rule is not None:
        return maker.at(point_at(ranking, rule), "given")
    if maker.options.goal is not None:
        return maker.choose(name)
    if "default" in landmarks:
        return maker.at(landmarks["default"], "default")
    if "youden" in landmarks:
        return maker.from_data(landmarks["youden"], YOUDEN, "youden")
    # With one class no threshold is better than another, and flagging nothing claims the least.
    return maker.at(point_at(ranking, ranking.rule_at()), "one_class")


def _calibration(
    ranking: Ranking, bins: calibration.Bins, thinned: ThinnedCurve, inference: Inference
) -> Calibration:
    curve = calibration.curve_of(bins, inference)
    certain = recalibration.certain_rows(ranking, thinned, inference)
    intercept, slope = recalibration.intercept_and_slope(ranking, thinned, certain, inference)
    return Calibration(bins, curve, curve.error, intercept, slope, certain)
