"""The exact search for the threshold that best serves a goal."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, Score
from fourfold.base.bisection import bisect, bisect_whole
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule, threshold_text
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.numbers import given_percent
from fourfold.stats.conditions import Condition, parse_all, priced
from fourfold.stats.costs import CostByRow
from fourfold.stats.count_intervals import value_of
from fourfold.stats.design import Design
from fourfold.stats.effective_rows import effective_rows, proportion_of
from fourfold.stats.estimate import Methods
from fourfold.stats.proportions import at_prevalence, tail_of
from fourfold.stats.registry import find_metric
from fourfold.stats.thinning import ThinnedCurve

# Metrics that a laxer threshold lowers, and metrics that it raises, as a rule.
_FALLING = {"precision", "specificity", "fnr", "false_omission_rate", "lr_positive", "lr_negative"}
_RISING = {"recall", "fpr", "fdr", "npv", "predicted_positive_rate"}
# Proportions of a fixed set of rows, which therefore move one way only, with their complements.
_MONOTONE = {"recall", "fnr", "specificity", "fpr", "predicted_positive_rate", "prevalence"}


class Promise(NamedTuple):
    """A condition that must hold beyond doubt: by an exact test that errs with chance ``tail``."""

    condition: Condition
    tail: float
    design: Design

    def kept_by(self, counts: Counts, prevalence: float | None) -> Mask | bool:
        condition, metric = self.condition, self.condition.counted
        if condition.met_by(0) and condition.met_by(1):
            return True
        counts = self.design.effective(metric, counts, self.tail, prevalence)
        used = at_prevalence(counts, prevalence if metric.depends_on_prevalence else None)
        proportion = proportion_of(metric, used)
        if condition.at_least:
            return proportion.surely_above(condition.target, self.tail)
        return proportion.flipped().surely_above(1 - condition.target, self.tail)


@dataclass(frozen=True)
class Goal:
    """The best value of ``objective`` among the thresholds that meet the conditions."""

    objective: CountMetric | CostByRow
    conditions: tuple[Condition, ...] = ()
    prevalence: float | None = None
    risk: float | None = None  # the chance that a promise may fail. None takes the data as they are
    promises: tuple[Promise, ...] = ()  # once it is fitted to the data

    @classmethod
    def of(
        cls,
        maximize: str | None,
        require: str | Iterable[str] | None,
        as_observed: bool,
        cost: CountMetric | CostByRow | None,
        methods: Methods,
    ) -> "Goal | None":
        """The goal that these options state, if they state one."""
        parsed = parse_all(require, COUNT_METRICS)
        conditions = tuple(c._replace(metric=priced(c.metric, cost)) for c in parsed)
        for condition in conditions:
            if condition.part != "value":
                raise InputError("choice.limit_required", text=Quoted(condition))
            is_proportion = isinstance(condition.metric, CountMetric) and condition.metric.numerator
            if not (as_observed or is_proportion):
                option = Option("as_observed", True)
                raise InputError("choice.cannot_promise", condition=condition.words, option=option)
        objective = cost if maximize is None else priced(find_metric(maximize, COUNT_METRICS), cost)
        if cost is not None and objective is not cost:
            raise InputError("choice.not_both", a=Option("maximize"), b=Option("cost_fp"))
        if objective is None and not conditions:
            return None
        assert objective is None or isinstance(objective, CountMetric | CostByRow)
        risk = 1 - methods.confidence if conditions and not as_observed else None
        return cls(objective or _counterpart(conditions), conditions, methods.prevalence, risk)

    def fitted_to(self, ranking: Ranking, design: Design) -> "Goal":
        """The goal with its risk shared out over the conditions and the ranking's thresholds."""
        goal = self
        if isinstance(cost := self.objective, CostByRow):  # its highest value sets what is a tie
            cells = Counts.of(ClassSums(0, ranking.negatives), ranking.totals).cells
            amounts = ranking.costs_above[-1]
            all_wrong = Cells(tp=0, fp=amounts.negatives, fn=amounts.positives, tn=0)
            highest = float(cost.value(cells, all_wrong, self.prevalence))
            goal = replace(self, objective=replace(cost, high=highest))
        if self.risk is None:
            return goal
        share = self.risk / len(self.conditions)
        rows = float(sum(effective_rows(ranking.totals).classes))
        promises = [
            Promise(c, _tail(c, share, rows, ranking.size), design) for c in self.conditions
        ]
        return replace(goal, promises=tuple(promises))

    def merit(self, counts: Counts, costs: Cells | None = None) -> Array:
        """How good each matrix is: the higher the better, and NaN where it does not qualify."""

        def value_for(metric: Metric) -> Array:
            if isinstance(metric, CountMetric):
                return value_of(metric, counts, self.prevalence)
            assert isinstance(metric, CostByRow) and costs
            return metric.value(counts.cells, costs, self.prevalence)

        value = value_for(self.objective)
        merit: Array = -value if self.objective.better == "lower" else value
        qualifies = None
        for condition in self.conditions:
            observed = value_for(condition.metric)
            met = condition.met_by(observed, weighted=counts.weighted or bool(self.prevalence))
            qualifies = met if qualifies is None else qualifies & met
        if qualifies is None:
            return merit
        for promise in self.promises:
            qualifies[qualifies] = promise.kept_by(counts.at(qualifies), self.prevalence)
        return np.where(qualifies, merit, np.nan)

    def best_entries(self, merit: Array, fp: Array, weighted: bool) -> Array:
        """The best along the last axis, or −1. Ties go to fewer false, then more true positives."""
        best = np.fmax.reduce(merit, axis=-1, keepdims=True)
        # Equal fractions can round differently, and sums of weights much more so.
        are_sums = weighted or isinstance(self.objective, CostByRow)
        rounding = 1e-12 if are_sums or self.prevalence else 5e-16
        scale = self.objective.high if self.objective.high < math.inf else np.maximum(abs(best), 1)
        tied = merit >= best - np.where(np.isinf(best), 0, rounding * scale)
        first = tied.argmax(axis=-1, keepdims=True)
        tied &= fp == np.take_along_axis(fp, first, -1)
        last = tied.shape[-1] - 1 - tied[..., ::-1].argmax(axis=-1)
        return np.where(np.isnan(best[..., 0]), -1, last)

    @property
    def words(self) -> Message:
        aim = Message(
            "choice.lowest" if self.objective.better == "lower" else "choice.highest",
            name=self.objective.name,
        )
        if not self.conditions:
            return aim
        conditions = Listing([condition.words for condition in self.conditions])
        if self.risk is None:
            return Message("choice.as_observed", aim=aim, conditions=conditions)
        confidence = given_percent(1 - self.risk)
        return Message("choice.promised", aim=aim, conditions=conditions, confidence=confidence)


def _counterpart(conditions: Sequence[Condition]) -> CountMetric:
    """What the conditions trade against."""
    if all(c.metric.key in (_FALLING if c.at_least else _RISING) for c in conditions):
        return COUNT_METRICS["recall"]  # they all want a strict threshold
    if all(c.metric.key in (_RISING if c.at_least else _FALLING) for c in conditions):
        return COUNT_METRICS["specificity"]
    return COUNT_METRICS["youden"]


def _tail(condition: Condition, risk: float, rows: float, thresholds: int) -> float:
    """The error rate to allow at each threshold, so that the whole search errs with ``risk``.

    A proportion that wanders has more chances to stray the more doublings of the rows it is watched
    for. So z solves 1 − Φ(z) + z φ(z) ln(rows / first) / 2 = risk (Miller and Siegmund 1982).
    """
    if condition.metric.key in _MONOTONE:
        return risk  # it moves one way, so the first false promise is the only one that counts
    target = condition.target if condition.at_least else 1 - condition.target
    if not 0 < target < 1:
        return risk
    first = max(math.log(risk / 10) / math.log(target), 1)  # fewer rows can promise nothing
    watched = math.log(max(rows / first, math.e))

    def is_safe(z: Array) -> bool:
        density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        return tail_of(float(z)) + float(z) * density * watched / 2 <= risk

    return max(tail_of(float(bisect(is_safe, 10, 1))), risk / thresholds)


class Point(NamedTuple):
    """A threshold with its matrix."""

    decision_rule: DecisionRule
    text: str  # the shortest number that gives the same matrix
    counts: Counts


class Candidate(NamedTuple):
    """The best entry of one block."""

    merit: float
    entry: int
    score: Score
    beyond: Score  # the next score
    counts: Counts


def search_part(goal: Goal, cumulative: CumulativeCounts) -> Candidate | None:
    merit = goal.merit(cumulative.counts(), cumulative.costs)
    entry = int(goal.best_entries(merit, cumulative.fp, cumulative.weighted))
    if entry < 0:
        return None
    score, beyond = cumulative.scores.take([entry - 1, entry], mode="clip")
    return Candidate(merit[entry], entry, score, beyond, cumulative.counts(entry))


def search_result(goal: Goal, ranking: Ranking, parts: Sequence[Candidate | None]) -> Point | None:
    """The best of the blocks' best."""
    found = [(number, part) for number, part in enumerate(parts) if part is not None]
    if not found:
        return None
    merit, fp = np.transpose([(part.merit, part.counts.cells.fp) for _, part in found])
    number, best = found[int(goal.best_entries(merit, fp, ranking.weighted))]
    entry, score, beyond, counts = best.entry, best.score, best.beyond, best.counts
    summaries = ranking.summaries
    if entry == number == 0:
        return Point(ranking.rule_at(), threshold_text(score), counts)
    if entry == 0:
        score = summaries[number - 1].last
    elif entry == summaries[number].size and number + 1 < len(summaries):
        beyond = summaries[number + 1].first
    return Point(ranking.rule_at(score), threshold_text(score, beyond), counts)


def search(goal: Goal, ranking: Ranking) -> Point | None:
    return search_result(goal, ranking, ranking.scan(partial(search_part, goal)))


def nearest_attainable(
    goal: Goal, ranking: Ranking, thinned: ThinnedCurve, design: Design
) -> Condition | None:
    """One condition, eased just enough for some threshold to qualify."""
    if any(isinstance(condition.metric, CostByRow) for condition in goal.conditions):
        return None  # a thinned curve has no amounts
    if isinstance(goal.objective, CostByRow):
        goal = replace(goal, objective=COUNT_METRICS["accuracy"])  # which is as often defined

    def is_attainable(place: int, thousandths: Array) -> bool:
        conditions = list(goal.conditions)
        eased = conditions.pop(place)._replace(target=int(thousandths) / 1000)
        fitted = replace(goal, conditions=(*conditions, eased)).fitted_to(ranking, design)
        return not np.isnan(fitted.merit(thinned.counts)).all()

    for place, condition in enumerate(goal.conditions):
        # Targets in thousandths, from the easiest to the one that was asked for.
        metric, harder = condition.metric, math.ceil if condition.at_least else math.floor
        easiest = round(1000 * (metric.low if condition.at_least else min(metric.high, 1e6)))
        asked = harder(1000 * condition.target)
        hardest = bisect_whole(partial(is_attainable, place), float(easiest), float(asked))
        if hardest != easiest:
            return condition._replace(target=int(hardest) / 1000)
    return None
