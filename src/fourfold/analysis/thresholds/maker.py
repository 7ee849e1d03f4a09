"""Settling a model's threshold, and estimating the metrics there."""

from dataclasses import dataclass, replace

from fourfold.analysis.clusters import lots_of
from fourfold.analysis.estimates import (
    estimates_at,
    matrix_estimates,
    observed_and_held_out,
    spanning,
)
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.money.amounts import count_sizes
from fourfold.analysis.options import Options
from fourfold.analysis.results import Threshold
from fourfold.analysis.row_source import RowSource
from fourfold.analysis.sweep import Sweep
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, why_undefined
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.numbers import given_percent
from fourfold.stats.choice import Goal, Point, nearest_attainable, search
from fourfold.stats.costs import CostByRow
from fourfold.stats.estimate import Inference
from fourfold.stats.resampling.optimism import Optimism, resample_choice
from fourfold.stats.thinning import chart_targets, targets_around, thinned_curve

YOUDEN = Goal(COUNT_METRICS["youden"])


def point_at(ranking: Ranking, rule: DecisionRule) -> Point:
    return Point(rule, str(rule.value).removesuffix(".0"), ranking.at(rule))


@dataclass(frozen=True)
class ThresholdMaker:
    """Makes the thresholds of one model."""

    sweep: Sweep
    options: Options
    inference: Inference
    rows: RowSource | None = None  # to resample them, if they have subjects or their own costs
    place: int = 0  # of the model, in those rows

    def at(self, point: Point, chosen_by: str, optimism: Optimism | None = None) -> Threshold:
        metrics, counts = self.options.count_metrics, point.counts
        if optimism is None:
            estimates, held_out = matrix_estimates(metrics, counts, self.inference), None
        else:
            observed, expected = observed_and_held_out(metrics, counts, self.inference, optimism)
            estimates = spanning(observed, expected)
            held_out = {key: float(found.value) for key, found in expected.items()}
        return Threshold(
            value=point.decision_rule.value,
            rule=point.decision_rule.sign,
            text=point.text,
            chosen_by=chosen_by,
            reason=Message(f"choice.by.{chosen_by}"),
            confusion=ConfusionMatrix.of(counts, self.sweep.row_totals),
            metrics=estimates_at(estimates, counts),
            optimism=optimism,
            held_out=held_out,
        )

    def from_data(self, point: Point, goal: Goal, chosen_by: str) -> Threshold:
        """A threshold that these rows chose, with what to expect of it on new ones."""
        ranking, inference = self.sweep.ranking, self.inference
        around = thinned_curve(ranking, targets_around(ranking, point.counts))
        lots = sizes = None
        if self.rows and inference.design.clustering:
            lots = lots_of(self.rows, self.place, ranking.lower_is_positive, around)
        elif self.rows and isinstance(goal.objective, CostByRow):
            sizes = count_sizes(self.rows, self.place, ranking, around)
        optimism, resampled = resample_choice(goal, around, point.counts, inference, lots, sizes)
        threshold = self.at(point, chosen_by, optimism)
        return replace(threshold, reason=goal.words, resampled=resampled)

    def choose(self, name: str | None) -> Threshold:
        """The threshold that serves the user's goal. Raises ``InputError`` if there is none."""
        ranking, options = self.sweep.ranking, self.options
        goal = (options.goal or YOUDEN).fitted_to(ranking, self.inference.design)
        as_observed = replace(goal, risk=None, promises=())
        point = search(goal, ranking)
        observed = point if goal.risk is None else search(as_observed, ranking)
        if point is None:
            refusal = self._refusal(name, goal, as_observed, observed)
            if name:
                raise InputError("choice.for_model", name=Quoted(name), problem=refusal)
            raise InputError.of(refusal)
        chosen_by = "require" if goal.conditions else "cost" if options.cost else "maximize"
        threshold = self.from_data(point, goal, chosen_by)
        if goal.risk is None or observed is None:
            return threshold
        return replace(threshold, as_observed=self.from_data(observed, as_observed, chosen_by))

    def _refusal(
        self, name: str | None, goal: Goal, as_observed: Goal, observed: Point | None
    ) -> Message:
        ranking = self.sweep.ranking
        if not (ranking.positives and ranking.negatives):
            cells = ranking.at(ranking.rule_at()).cells
            return Message("choice.one_class", reason=why_undefined(YOUDEN.objective, cells))
        if not goal.conditions:
            return Message("choice.never_defined", name=goal.objective.name)
        rough = thinned_curve(ranking, chart_targets(ranking))

        def nearest(aim: Goal, key: str) -> Message | str:
            eased = nearest_attainable(aim, ranking, rough, self.inference.design)
            if not eased:
                return ""
            kept = [c.words for c in aim.conditions if c._replace(target=eased.target) != eased]
            both = Message("choice.keeping", condition=eased.words, others=Listing(kept))
            return Message(key, condition=both if kept else eased.words)

        conditions = Listing([c.words for c in goal.conditions])
        if goal.risk is None:
            best = nearest(goal, "choice.best_observed")
            return Message("choice.none_meets", conditions=conditions, best=best)
        option = Option("as_observed", True)
        if observed is None:
            best = nearest(as_observed, "choice.best_observed")
            way_out = Message("choice.not_even", option=option, best=best)
        else:
            rule = {"rule": observed.decision_rule.sign, "value": observed.text}
            model = name or Message("choice.unnamed")
            way_out = Message("choice.way_out", option=option, model=model, **rule)
        return Message(
            "choice.no_promise",
            conditions=conditions,
            confidence=given_percent(1 - goal.risk),
            way_out=way_out,
            best=nearest(goal, "choice.best_promise"),
        )
