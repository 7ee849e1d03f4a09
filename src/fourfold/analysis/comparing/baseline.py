"""The model that the others are compared with, and each one's differences from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fourfold.language import Message, Option, Placeholder, Quoted
from fourfold.language.numbers import given_percent
from fourfold.stats.estimate import Estimate

NOT_TESTED = "none"  # the test of a comparison that has only its difference
# With these obstacles a difference has no value either.
NOT_COMPARABLE = ("prevalence", "costs", "top", "own_rows")


@dataclass(frozen=True)
class BaselineDifference:
    """A model minus the baseline in one metric."""

    model: str
    metric: str
    difference: Estimate
    obstacle: str | None = None  # why there is no honest interval: a key of ``baseline.obstacle``


@dataclass(frozen=True, kw_only=True)
class Baseline:
    name: str  # as the comparisons give it
    is_saved: bool = False  # whether it comes from another result, and is none of the models
    file: str | None = None  # without its folder
    confidence: float | None = None  # of a saved one's intervals
    metrics: Mapping[str, Estimate] = field(default_factory=dict, repr=False)  # of a saved one
    differences: tuple[BaselineDifference, ...] = field(default=(), repr=False)

    def difference(self, model: str, key: str) -> BaselineDifference | None:
        return next((d for d in self.differences if (d.model, d.metric) == (model, key)), None)

    def explain(self, obstacle: str) -> Message:
        """Why there is no interval, and what to do about it."""
        return Message(
            f"baseline.obstacle.{obstacle}",
            baseline=Quoted(self.name),
            saved_confidence=given_percent(self.confidence) if self.confidence else "",
            confidence=Option("confidence", self.confidence),
            independent=Option("independent", True),
            by_name=Option("baseline", Placeholder("NAME")),
            drop_missing=Option("drop_missing", True),
            where=Option("where"),
            choose_on=Option("choose_on"),
        )
