"""Everything that the user asked for, checked before any row is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.inputs.columns import find_column
from fourfold.language import InputError, Listing, Option, Quoted
from fourfold.stats.choice import Goal, checked_cost
from fourfold.stats.estimate import Methods

MOST_MODELS = 100


@dataclass(frozen=True)
class Options:
    methods: Methods
    goal: Goal | None = None
    costs: tuple[float, float] | None = None  # of a false positive and of a false negative
    cost: CountMetric | None = None
    threshold: Any = None  # for all models, or by name

    @classmethod
    def of(
        cls,
        *,
        threshold: Any = None,
        maximize: str | None = None,
        require: str | Iterable[str] | None = None,
        as_observed: bool = False,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        **methods: Any,
    ) -> "Options":
        checked, cost = Methods(**methods), checked_cost(cost_fp, cost_fn)
        goal = Goal.of(maximize, require, as_observed, cost, checked)
        if threshold is not None and goal and (maximize or goal.conditions):
            other = Option("maximize" if maximize else "require")
            raise InputError("choice.not_both", a=Option("threshold"), b=other)
        if as_observed and not (goal and goal.conditions):
            raise InputError("choice.needs", a=Option("as_observed"), b=Option("require"))
        costs = None if cost_fp is None or cost_fn is None else (float(cost_fp), float(cost_fn))
        return cls(checked, goal, costs, cost, threshold)

    @property
    def count_metrics(self) -> list[CountMetric]:
        """The defined ones, then the cost and any F-beta that the goal names."""
        named: list[Any] = [self.cost]
        if self.goal:
            named += [self.goal.objective, *(c.metric for c in self.goal.conditions)]
        return list({**COUNT_METRICS, **{m.key: m for m in named if m}}.values())

    def decision_rules(self, lower_is_positive: Mapping[str, bool]) -> dict[str, DecisionRule]:
        """The given thresholds of these scores, by name."""
        names, given = list(lower_is_positive), self.threshold
        if given is None:
            return {}
        if not names:
            raise InputError("choice.needs", a=Option("threshold"), b=Option("y_score"))
        if not isinstance(given, Mapping):
            given = dict.fromkeys(names, given)
        found = {find_model(name, names, "threshold"): value for name, value in given.items()}
        return {
            name: DecisionRule.of(value, lower_is_positive[name]) for name, value in found.items()
        }


def find_model(name: object, names: Sequence[str], option: str) -> str:
    try:
        return find_column(str(name), names)
    except InputError:
        details = {"option": Option(option), "name": Quoted(name), "models": Listing(names)}
        raise InputError("input.no_such_model", **details) from None


def directions(names: Sequence[str], lower_is_positive: Any) -> dict[str, bool]:
    """Whether lower is positive for each score, from ``True`` or the names of such scores."""
    if isinstance(lower_is_positive, str):
        lower_is_positive = [lower_is_positive]
    if not isinstance(lower_is_positive, Iterable):
        return dict.fromkeys(names, bool(lower_is_positive))
    if isinstance(lower_is_positive, Mapping):
        lower_is_positive = [name for name, lower in lower_is_positive.items() if lower]
    lower = {find_model(name, names, "lower_is_positive") for name in lower_is_positive}
    return {name: name in lower for name in names}


def check_models(names: Sequence[str]) -> None:
    if not names:
        raise InputError("input.no_model", score=Option("y_score"), pred=Option("y_pred"))
    if len(names) > MOST_MODELS:
        raise InputError("input.too_many_models", count=len(names), limit=MOST_MODELS)
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError("input.repeated_model", name=Quoted(name))
