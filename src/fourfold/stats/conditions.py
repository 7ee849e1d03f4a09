"""Conditions such as ``precision>=0.9``. They are parsed, never run as code."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Mask, Numeric
from fourfold.core.decision_rule import COMPARISONS, plain_signs
from fourfold.core.definitions import CountMetric, Metric
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.values import as_list
from fourfold.stats.registry import COST, NUMBER, TERMS, find_metric

_METRIC = r"[^<>=]+?(?:@[^<>=]+=[^<>=]+?)?"
_SUFFIXES = r"(?:\.(diff|worst))?(?:\.(low|high))?"
_CONDITION = re.compile(rf"({_METRIC}){_SUFFIXES} ?([<>]=?) ?({NUMBER}) ?(%?)")
_ROUNDING = 1e-12  # weights can leave an exact 0.9 a hair short of 0.9


class Condition(NamedTuple):
    """A metric, or one limit of its interval, compared with a target.

    >>> print(Condition.parse("感度.low ≧ ９５％"))
    recall.low>=0.95
    """

    metric: Metric
    part: str  # "value", "low" or "high"
    sign: str
    target: float
    scope: str = ""  # "diff" for the model minus the baseline, or "worst" for its worst group

    @classmethod
    def parse(cls, text: str, among: Collection[str] = TERMS) -> "Condition":
        match = _CONDITION.fullmatch(" ".join(plain_signs(str(text)).split()))
        if not match:
            raise InputError("choice.bad_condition", text=Quoted(text))
        name, scope, part, sign, number, percent = match.groups()
        metric = find_metric(name.strip(), among)
        target = float(Decimal(number) / (100 if percent else 1))
        if scope == "diff":
            # A target at an end of the range would hold always or never.
            if not abs(target) < (span := metric.high - metric.low):
                raise InputError("baseline.gate.bad_target", text=Quoted(text), span=span)
            return cls(metric, part or "value", sign, target, scope)
        metric.check_target(target, text)
        found = cls(metric, part or "value", sign, target, scope or "")
        cautious = "low" if found.worst_is_lowest else "high"
        if scope == "worst" and part not in (None, cautious):
            raise InputError("groups.gate.lenient_limit", text=Quoted(text), limit=cautious)
        return found

    def __str__(self) -> str:
        part = "" if self.part == "value" else f".{self.part}"
        scope = self.scope and f".{self.scope}"
        return f"{self.metric.key}{scope}{part}{self.sign}{self.target:.12g}"

    @property
    def counted(self) -> CountMetric:
        """The metric of a condition that was parsed among the count metrics."""
        assert isinstance(self.metric, CountMetric)
        return self.metric

    @property
    def at_least(self) -> bool:
        return self.sign[0] == ">"

    @property
    def worst_is_lowest(self) -> bool:
        """Where neither way is better, as for the flagged share, the sign says which is feared."""
        return self.at_least if self.metric.better is None else self.metric.better == "higher"

    @property
    def words(self) -> Message:
        name = self.metric.name
        return Message("choice.condition", name=name, sign=self.sign, target=f"{self.target:.12g}")

    def met_by(self, value: Numeric, *, weighted: bool = False) -> Mask:
        """Whether the value meets the target. An undefined one never does."""
        if self.scope == "diff":  # 0.79 − 0.8 is a hair short of −0.01
            return np.asarray(COMPARISONS[self.sign](np.round(value, 12), self.target))
        lenient = self.at_least == self.sign.endswith("=")
        slack = _ROUNDING * abs(self.target) if weighted else 0
        target = self.target - slack if lenient else self.target + slack
        return np.asarray(COMPARISONS[self.sign](value, target))


def priced(metric: Metric, cost: Metric | None) -> Metric:
    """``metric``, with the user's costs filled in if it is the cost."""
    if metric.key != COST.key:
        return metric
    if cost is None:
        raise InputError("choice.both_costs", a=Option("cost_fp"), b=Option("cost_fn"))
    return cost


def parse_all(
    texts: str | Iterable[str] | None, among: Collection[str] = TERMS
) -> tuple[Condition, ...]:
    """One condition or several."""
    return tuple(Condition.parse(text, among) for text in as_list(texts) if text is not None)
