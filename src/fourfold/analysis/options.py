"""Everything that the user asked for, checked before any row is read.

An option is a field of ``Options`` or of one of its groups, under its name in ``evaluate``.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import Field, dataclass, field, fields
from typing import Any, TypeAlias, TypeVar

from fourfold.analysis.bands import GivenBands, checked_bands
from fourfold.base.checks import checked_number
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.inputs.conditions import condition_texts
from fourfold.inputs.costs import is_column
from fourfold.inputs.name_matching import find_column
from fourfold.inputs.options import FileOptions, PathName, ReadingOptions
from fourfold.language import InputError, Listing, Option, Quoted
from fourfold.language.values import as_list
from fourfold.stats.choice import Goal
from fourfold.stats.conditions import parse_all, priced
from fourfold.stats.costs import CostByRow, Prices, cost_metric, prices_of
from fourfold.stats.estimate import Methods
from fourfold.stats.registry import SCORE_METRICS, find_metric
from fourfold.stats.scores.metric import ScoreMetric

T = TypeVar("T")

MOST_MODELS = 100
_COSTS = ("cost_fp", "cost_fn")

Thresholds: TypeAlias = float | str | Mapping[str, float | str] | None  # for all, or by model
Names: TypeAlias = str | Iterable[str]

# Each is declared in the layer that uses it.
_GROUPS = {"reading": ReadingOptions, "files": FileOptions, "methods": Methods}


class IfPresent(str):
    """The name of an earlier result's model, which the current models need not have."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Options:
    reading: ReadingOptions
    files: FileOptions
    methods: Methods
    lower_is_positive: bool | Names = False
    independent: bool = False
    where: Names | None = None
    threshold: Thresholds = None
    choose_on: Names | None = None
    allow_overlap: bool = False
    maximize: str | None = None
    require: Names | None = None
    as_observed: bool = False
    cost_fp: float | str | None = None  # a number, or the name of a column
    cost_fn: float | str | None = None
    bands: GivenBands = None
    metrics: Names | None = None
    baseline: object = None  # once the models are known, a model's or a file's name
    margin: float | None = None
    table: PathName | None = None
    # What those amount to:
    prices: Prices | None = field(init=False)
    cost: CountMetric | CostByRow | None = field(init=False)
    goal: Goal | None = field(init=False)
    wanted_metrics: tuple[Metric, ...] = field(init=False)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Options":
        """From a function's arguments, by name. Those that are not options are passed over."""

        def own(group: type) -> dict[str, Any]:
            return {f.name: arguments[f.name] for f in _options_of(group) if f.name in arguments}

        return cls(**{name: group(**own(group)) for name, group in _GROUPS.items()}, **own(cls))

    @classmethod
    def names(cls) -> list[str]:
        return [f.name for group in (*_GROUPS.values(), cls) for f in _options_of(group)]

    def given(self) -> dict[str, object]:
        """The options that differ from their defaults."""
        groups = (self.reading, self, self.methods, self.files)
        values = ((f, getattr(group, f.name)) for group in groups for f in _options_of(type(group)))
        return {f.name: value for f, value in values if value is not None and value != f.default}

    def __repr__(self) -> str:
        return f"Options({', '.join(f'{name}={value!r}' for name, value in self.given().items())})"

    def __post_init__(self) -> None:
        # Copies, so that the caller's list or dictionary cannot change a result later.
        vars(self).update(
            lower_is_positive=lower_names(self.lower_is_positive),
            threshold=dict(given) if isinstance(given := self.threshold, Mapping) else given,
            require=as_list(self.require) or None,
            bands=checked_bands(self.bands),
            where=condition_texts("where", self.where),
            choose_on=condition_texts("choose_on", self.choose_on),
        )
        for option in _COSTS:  # an array stays with the rows, under its argument's name
            if is_column(given := vars(self)[option]) and not isinstance(given, str):
                vars(self)[option] = option
        vars(self)["prices"] = prices = prices_of(self.cost_fp, self.cost_fn)
        cost = cost_metric(prices, by_row=bool(self.cost_columns)) if prices else None
        if scoped := [c for c in parse_all(self.require, COUNT_METRICS) if c.scope]:
            raise InputError("baseline.gate.in_require", text=Quoted(scoped[0]))
        goal = Goal.of(self.maximize, self.require, self.as_observed, cost, self.methods)
        named = (priced(find_metric(name), cost) for name in as_list(self.metrics or ()))
        wanted = {metric.key: metric for metric in named}
        vars(self).update(
            cost=cost, goal=goal, metrics=list(wanted) or None, wanted_metrics=(*wanted.values(),)
        )
        if self.threshold is not None and (self.maximize or self.require):
            other = Option("maximize" if self.maximize else "require")
            raise InputError("choice.not_both", a=Option("threshold"), b=other)
        if self.margin is not None:
            vars(self)["margin"] = checked_number("margin", self.margin, "margin")
            if self.baseline is None:
                raise InputError("choice.needs", a=Option("margin"), b=Option("baseline"))
        if self.as_observed and not self.require:
            raise InputError("choice.needs", a=Option("as_observed"), b=Option("require"))
        if self.choose_on and self.threshold is not None:
            raise InputError("choice.not_both", a=Option("choose_on"), b=Option("threshold"))
        if self.allow_overlap and not self.choose_on:
            raise InputError("choice.needs", a=Option("allow_overlap"), b=Option("choose_on"))

    def choosing(self, goal: Goal | None, rules: Mapping[str, DecisionRule]) -> "Options":
        """For one step of an analysis: these models keep their rules, and the goal picks the rest.

        A user cannot ask for both at once, so this passes by the checks.
        """
        changed = copy(self)
        vars(changed).update(goal=goal, threshold={n: exact_text(r) for n, r in rules.items()})
        return changed

    @property
    def cost_columns(self) -> dict[str, str]:
        """The costs that are columns: their names, by option."""
        return {option: cost for option in _COSTS if isinstance(cost := vars(self)[option], str)}

    @property
    def cost_by_row(self) -> CostByRow | None:
        return self.cost if isinstance(self.cost, CostByRow) else None

    @property
    def count_metrics(self) -> list[CountMetric]:
        """The defined ones, then the cost and any F-beta that the user names."""
        named: list[Metric | None] = [self.cost]
        if self.goal:
            named += [self.goal.objective, *(c.metric for c in self.goal.conditions)]
        counted = {m.key: m for m in [*named, *self.wanted_metrics] if isinstance(m, CountMetric)}
        return list({**COUNT_METRICS, **counted}.values())

    @property
    def score_metrics(self) -> list[ScoreMetric]:
        """The defined ones, then those with a parameter that the user names."""
        named = {m.key: m for m in self.wanted_metrics if isinstance(m, ScoreMetric)}
        return list((SCORE_METRICS | named).values())

    @property
    def all_metrics(self) -> list[Metric]:
        return [*self.score_metrics, *self.count_metrics, *filter(None, [self.cost_by_row])]

    def directions(self, scores: Sequence[str]) -> dict[str, bool]:
        """Whether lower is positive for each of these scores."""
        if isinstance(self.lower_is_positive, bool):
            return dict.fromkeys(scores, self.lower_is_positive)
        named = (n for n in self.lower_is_positive if n in scores or not isinstance(n, IfPresent))
        lower = {find_model(name, scores, "lower_is_positive") for name in named}
        return {name: name in lower for name in scores}

    def decision_rules(self, lower_is_positive: Mapping[str, bool]) -> dict[str, DecisionRule]:
        """The given thresholds of these scores, by name."""
        names, given = list(lower_is_positive), self.threshold
        if given is None:
            return {}
        if not names:
            raise InputError("choice.needs", a=Option("threshold"), b=Option("y_score"))
        found = by_model(given, names, "threshold")
        return {name: DecisionRule.of(one, lower_is_positive[name]) for name, one in found.items()}


def _options_of(group: type) -> "list[Field[object]]":
    return [f for f in fields(group) if f.init and f.name not in _GROUPS]


def exact_text(rule: DecisionRule) -> str:
    """The rule as it can be given again, with every digit."""
    return f"{rule.sign}{DecisionRule.of(rule.value, lower_is_positive=False).value!r}"


def lower_names(given: bool | Names) -> bool | list[str]:
    """``True`` for every score, or the names of those in which lower is positive."""
    if isinstance(given, Mapping):
        given = [name for name, is_lower in given.items() if is_lower]
    return as_list(given) or False if isinstance(given, Iterable) else bool(given)


def find_model(name: object, names: Sequence[str], option: str) -> str:
    try:
        return find_column(str(name), names)
    except InputError:
        details = {"option": Option(option), "name": Quoted(name), "models": Listing(names)}
        raise InputError("input.no_such_model", **details) from None


def by_model(given: T | Mapping[str, T], names: Sequence[str], option: str) -> dict[str, T]:
    """An option that is given once for all these models, or for some of them by name."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    return {find_model(name, names, option): one for name, one in given.items()}


def check_models(names: Sequence[str]) -> None:
    if not names:
        raise InputError("input.no_model", score=Option("y_score"), pred=Option("y_pred"))
    if len(names) > MOST_MODELS:
        raise InputError("input.too_many_models", count=len(names), limit=MOST_MODELS)
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError("input.repeated_model", name=Quoted(name))
