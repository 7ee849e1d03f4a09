"""Settling a model's threshold, and estimating the metrics there."""

from dataclasses import replace
from typing import Any

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import Threshold, estimates_at
from fourfold.analysis.sweep import Sweep
from fourfold.base.counts import Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, CountMetric, why_undefined
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.numbers import given_percent
from fourfold.stats.bootstrap import bootstrap_counts
from fourfold.stats.choice import Goal, Point, nearest_attainable, search
from fourfold.stats.conditions import metric_name
from fourfold.stats.count_intervals import count_estimates, hull, value_of
from fourfold.stats.estimate import EstimateArrays, Methods
from fourfold.stats.resampling import Optimism, resample_choice
from fourfold.stats.thinning import chart_targets, targets_around, thinned_curve

YOUDEN = Goal(COUNT_METRICS["youden"])


def matrix_estimates(
    metrics: list[CountMetric], counts: Counts, methods: Methods, optimism: Optimism | None = None
) -> dict[str, EstimateArrays]:
    """Values and intervals. At a chosen threshold these take in the held-out matrix's as well."""
    estimates = count_estimates(metrics, counts, methods)
    if methods.bootstrap:
        estimates = bootstrap_counts(metrics, counts, estimates, methods)
    if optimism is None:
        return estimates
    held_out = matrix_estimates(metrics, optimism.removed_from(counts), methods)
    return {
        key: own if key == "prevalence" else hull(own, held_out[key], "+held_out")
        for key, own in estimates.items()
    }


def point_at(ranking: Ranking, rule: DecisionRule) -> Point:
    return Point(rule, str(rule.value).removesuffix(".0"), ranking.at(rule))


def threshold_at(
    point: Point,
    sweep: Sweep,
    options: Options,
    chosen_by: str,
    reason: Message | None = None,
    optimism: Optimism | None = None,
) -> Threshold:
    estimates = matrix_estimates(options.count_metrics, point.counts, options.methods, optimism)
    return Threshold(
        value=point.decision_rule.value,
        rule=point.decision_rule.sign,
        text=point.text,
        chosen_by=chosen_by,
        reason=reason or Message(f"choice.by.{chosen_by}"),
        confusion=ConfusionMatrix.of(point.counts, sweep.row_totals),
        metrics=estimates_at(estimates, point.counts),
        optimism=optimism,
    )


def chosen_threshold(
    point: Point, goal: Goal, sweep: Sweep, options: Options, chosen_by: str
) -> Threshold:
    """A threshold that came from the data, with what to expect of it on new data."""
    ranking, methods = sweep.ranking, options.methods
    around = thinned_curve(ranking, targets_around(ranking, point.counts))
    optimism, resampled = resample_choice(goal, around, point.counts, methods)
    expected = optimism.removed_from(point.counts)
    held_out = {
        m.key: float(value_of(m, expected, methods.prevalence)) for m in options.count_metrics
    }
    threshold = threshold_at(point, sweep, options, chosen_by, goal.words, optimism)
    return replace(threshold, held_out=held_out, resampled=resampled)


def choose(name: str | None, sweep: Sweep, options: Options) -> Threshold:
    """The threshold that serves the user's goal. Raises ``InputError`` if there is none."""
    ranking = sweep.ranking
    goal = (options.goal or YOUDEN).fitted_to(ranking.totals, ranking.size)
    as_observed = replace(goal, risk=None, tails=())
    point = search(goal, ranking)
    observed = point if goal.risk is None else search(as_observed, ranking)
    if point is None:
        refusal = _refusal(goal, as_observed, observed, ranking)
        if name:
            raise InputError("choice.for_model", name=Quoted(name), problem=refusal)
        raise InputError.of(refusal)
    chosen_by = "require" if goal.conditions else "cost" if options.cost else "maximize"
    threshold = chosen_threshold(point, goal, sweep, options, chosen_by)
    if goal.risk is None or observed is None:
        return threshold
    return replace(
        threshold, as_observed=chosen_threshold(observed, as_observed, sweep, options, chosen_by)
    )


def _refusal(goal: Goal, as_observed: Goal, observed: Point | None, ranking: Ranking) -> Message:
    if not (ranking.positives and ranking.negatives):
        cells = ranking.at(ranking.rule_at()).cells
        return Message("choice.one_class", reason=why_undefined(YOUDEN.objective, cells))
    if not goal.conditions:
        return Message("choice.never_defined", name=metric_name(goal.objective.key))
    rough = thinned_curve(ranking, chart_targets(ranking))

    def nearest(aim: Goal, key: str) -> Any:
        eased = nearest_attainable(aim, ranking, rough)
        if not eased:
            return ""
        kept = [c.words for c in aim.conditions if c._replace(target=0) != eased._replace(target=0)]
        both = Message("choice.keeping", condition=eased.words, others=Listing(kept))
        return Message(key, condition=both if kept else eased.words)

    values: dict[str, Any] = {"conditions": Listing([c.words for c in goal.conditions])}
    if goal.risk is None:
        return Message("choice.none_meets", **values, best=nearest(goal, "choice.best_observed"))
    option = Option("as_observed", True)
    if observed is None:
        way_out = Message(
            "choice.not_even", option=option, best=nearest(as_observed, "choice.best_observed")
        )
    else:
        way_out = Message(
            "choice.way_out", option=option, rule=observed.decision_rule.sign, value=observed.text
        )
    values |= {"confidence": given_percent(1 - goal.risk), "way_out": way_out}
    return Message("choice.no_promise", **values, best=nearest(goal, "choice.best_promise"))
