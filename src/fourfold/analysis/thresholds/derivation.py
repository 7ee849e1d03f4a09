"""What is kept of the rows that chose a threshold, once other rows validate it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.language import Message
from fourfold.stats.estimate import Estimate


@dataclass(frozen=True)
class Requirement:
    """A condition that the threshold was chosen to meet, and how it fared on new rows."""

    condition: str
    outcome: str  # "met", "missed" (within the interval), "broken" (beyond it) or "undefined"
    message: Message = field(repr=False)  # the condition in words
    estimate: Estimate = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """A model's figures on the rows that chose its threshold, which flatter it."""

    confusion: ConfusionMatrix
    metrics: Mapping[str, Estimate] = field(repr=False)
    requirements: tuple[Requirement, ...] = ()

    @property
    def rows(self) -> int:
        return self.confusion.row_totals.rows
