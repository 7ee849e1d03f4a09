"""How common positives are, from the share of rows that an imperfect model flags.

Where a share p is positive, the model flags p × recall + (1 − p) × FPR. Solving for p gives the
estimate of Rogan and Gladen (1978). The interval (ours) holds every p at which that share and the
one that was seen are within each other's doubt: see "True prevalence" in docs/methods.md.
"""

import math
from typing import NamedTuple

from fourfold.base.bisection import bisect
from fourfold.stats.proportions import Proportion


class Rate(NamedTuple):
    """A proportion, and how far its exact limits lie below and above it."""

    value: float
    below: float
    above: float

    @classmethod
    def of(cls, value: float, rows: Proportion, tail: float) -> "Rate":
        low, high = map(float, rows.exact_limits(tail))
        return cls(value, max(value - low, 0), max(high - value, 0))


class Rates(NamedTuple):
    recall: Rate
    fpr: Rate
    flagged: Rate  # among the rows whose prevalence is wanted

    @property
    def youden(self) -> float:
        return self.recall.value - self.fpr.value

    @property
    def prevalence(self) -> float:
        """(flagged − FPR) / (recall − FPR), which chance can put outside [0, 1]."""
        return (self.flagged.value - self.fpr.value) / self.youden

    @property
    def beats_chance(self) -> bool:
        """Whether the interval of recall − FPR leaves out 0, on either side."""
        if self.youden > 0:
            return self.youden > math.hypot(self.recall.below, self.fpr.above)
        return -self.youden > math.hypot(self.recall.above, self.fpr.below)

    def allow(self, p: float) -> bool:
        """Whether the gap to the share that p would have flagged is within the doubt (MOVER)."""
        recall, fpr, flagged = self
        gap = p * recall.value + (1 - p) * fpr.value - flagged.value
        if gap > 0:
            return gap <= math.hypot(p * recall.below, (1 - p) * fpr.below, flagged.above)
        return -gap <= math.hypot(p * recall.above, (1 - p) * fpr.above, flagged.below)

    def limits(self) -> tuple[float, float]:
        """Beyond 0 or 1, the interval is that of an estimate at that end, and never shrinks."""
        nearest = min(max(self.prevalence, 0), 1)
        fitting = self.flagged._replace(value=self.fpr.value + nearest * self.youden)
        rates = self._replace(flagged=fitting)
        return rates._last_allowed(nearest, 0), rates._last_allowed(nearest, 1)

    def _last_allowed(self, inside: float, end: float) -> float:
        if self.allow(end):
            return end
        return float(bisect(lambda p: self.allow(float(p)), inside, end, halvings=60))
