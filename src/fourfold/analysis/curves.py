"""A model's score metrics and curves, nearly all from one pass over its sorted scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fourfold.analysis.options import Options
from fourfold.analysis.results import Calibration, Curves
from fourfold.analysis.thresholds.maker import YOUDEN, point_at
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.stats import benefit, calibration, recalibration
from fourfold.stats.choice import Candidate, Goal, search_part, search_result
from fourfold.stats.estimate import Estimate, Inference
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
_ROUNDING = 1e-9  # far more than two merits that count as tied can differ by


def curves_of(ranking: Ranking, options: Options, inference: Inference) -> Curves:
    plan = _CurvePlan.of(ranking, options.score_metrics, inference)
    return plan.curves(ranking, ranking.scan(plan.read))


class _Landmark(NamedTuple):
    """A goal that more true positives, or fewer false ones, never make worse."""

    goal: Goal
    reached: float | None  # the best merit between two blocks, if there are several

    @classmethod
    def of(cls, goal: Goal, ranking: Ranking) -> "_Landmark":
        if len(ranking.summaries) == 1:
            return cls(goal, None)
        between = Counts.of(ClassSums.joined(ranking.above, np.array), ranking.totals)
        return cls(goal, np.fmax.reduce(goal.merit(between)))

    def candidate(self, cumulative: CumulativeCounts) -> Candidate | None:
        """A block is passed over if it falls short even with all its positives put first."""
        if self.reached is not None:
            at_best = ClassSums(cumulative.tp[-1:], cumulative.fp[:1])
            if self.goal.merit(Counts.of(at_best, cumulative.totals)) < self.reached - _ROUNDING:
                return None
        return search_part(self.goal, cumulative)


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
    landmarks: Mapping[str, _Landmark]
    targets: CountTargets
    shares: Array | None  # of the gains, which need both classes
    risks: Array | None  # of the decision curve. It and the calibration need probabilities too

    @classmethod
    def of(
        cls, ranking: Ranking, wanted: Sequence[ScoreMetric], inference: Inference
    ) -> "_CurvePlan":
        metrics = [m for m in wanted if ranking.are_probabilities or not m.needs_probabilities]
        goals = {"youden": YOUDEN, "f1": Goal(COUNT_METRICS["f1"], (), inference.prevalence)}
        landmarks = {key: _Landmark.of(goal, ranking) for key, goal in goals.items()}
        shares = risks = None
        if ranking.positives and ranking.negatives:
            sampled = ranking.positives / (ranking.positives + ranking.negatives)
            rarest = min(sampled, inference.prevalence or 1)
            shares = benefit.flagged_shares(rarest)
            risks = benefit.risks_for(rarest) if ranking.are_probabilities else None
        return cls(inference, metrics, landmarks, chart_targets(ranking), shares, risks)

    def read(self, cumulative: CumulativeCounts) -> _BlockParts:
        shares, risks, prevalence = self.shares, self.risks, self.inference.prevalence
        return _BlockParts(
            summaries=summarise_all(self.metrics, self.inference, cumulative),
            candidates={key: one.candidate(cumulative) for key, one in self.landmarks.items()},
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
        for key, (goal, _) in self.landmarks.items():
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


def _calibration(
    ranking: Ranking, bins: calibration.Bins, thinned: ThinnedCurve, inference: Inference
) -> Calibration:
    curve = calibration.curve_of(bins, inference)
    certain = recalibration.certain_rows(ranking, thinned, inference)
    intercept, slope = recalibration.intercept_and_slope(ranking, thinned, certain, inference)
    return Calibration(bins, curve, curve.error, intercept, slope, certain)
