"""A value with its interval, and the options that say how to get one."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from fourfold.base.checks import check_choice, checked_number, checked_whole
from fourfold.language import InputError, Message, Option

MOST_DRAWS = 1_000_000
_FEWEST_DRAWS, _DRAWS_BEYOND_LIMITS = 100, 5


class EstimateArrays(NamedTuple):
    """Values and their limits, as numbers or as arrays of one shape. NaN means undefined."""

    value: Any
    low: Any
    high: Any
    method: Any  # a name, or an array of names where they differ


@dataclass(frozen=True, slots=True)
class Estimate:
    """A metric's value, its confidence interval, and the name of the method that gave that.

    An undefined value is NaN and has a ``reason``. With no interval, the limits are NaN.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    reason: Message | None = None

    @classmethod
    def of(
        cls, value: Any, low: Any, high: Any, method: Any, reason: Message | None = None
    ) -> "Estimate":
        if value != value:
            return cls(math.nan, reason=reason)
        return cls(float(value), float(low), float(high), method and str(method))

    @property
    def base_method(self) -> str | None:
        """The interval's method without its corrections: ``wilson`` for ``wilson+held_out``."""
        if self.method is None or self.method == "given" or math.isnan(self.low):
            return None
        return self.method.partition("+")[0]

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, kw_only=True)
class Methods:
    """How to estimate."""

    confidence: float = 0.95
    auc_interval: str = "score"
    proportion_interval: str = "wilson"
    bootstrap: int = 0
    seed: int = 0
    prevalence: float | None = None

    def __post_init__(self) -> None:
        check_choice("auc_interval", self.auc_interval, ("score", "delong"))
        check_choice("proportion_interval", self.proportion_interval, ("wilson", "exact"))
        vars(self).update(
            confidence=checked_number("confidence", self.confidence, "fraction"),
            bootstrap=checked_whole("bootstrap", self.bootstrap or 0, 0, MOST_DRAWS),
            seed=checked_whole("seed", self.seed, 0, 2**64 - 1),
        )
        # A limit is the most extreme draws but a few, and fewer draws would make it too narrow.
        fewest = max(_FEWEST_DRAWS, round(_DRAWS_BEYOND_LIMITS / (1 - self.confidence)))
        if 0 < self.bootstrap < fewest:
            raise InputError("input.too_few_draws", option=Option("bootstrap"), least=fewest)
        if self.prevalence is not None:
            vars(self)["prevalence"] = checked_number("prevalence", self.prevalence, "fraction")

    @property
    def tail(self) -> float:
        """The chance of a miss on each side of an interval."""
        return (1 - self.confidence) / 2

    @property
    def z(self) -> float:
        return z_of(self.tail)


def z_of(tail: float) -> float:
    """The normal deviate that is exceeded with this probability."""
    return -NormalDist().inv_cdf(tail)


def tail_of(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
