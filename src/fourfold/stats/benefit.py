"""What acting on the scores would gain: the decision curve, and gains and lift."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.proportions import curve_at_prevalence

DECILES = np.arange(1, 11) / 10
RISKS = np.arange(1, 100) / 100
RARE = 0.05  # with fewer positives, the first decile and the first few risks hide what matters
_FINEST = 1e-7


def _round_shares(least: float, below: float, tenths: Sequence[int]) -> Array:
    """From ``least`` up to ``below``, the numbers such as 0.0015 that start with these digits."""
    least = max(least, _FINEST)
    powers = range(1 - math.floor(math.log10(least)), 1, -1)
    shares = np.array([digits / 10**power for power in powers for digits in tenths])
    return np.asarray(shares[(shares >= least) & (shares < below)])


def flagged_shares(prevalence: float) -> Array:
    """The deciles. For rare positives, also 5%, 2%, 1% and so on, down to about their share."""
    if prevalence >= RARE:
        return DECILES
    return np.append(_round_shares(prevalence / 2.5, DECILES[0], (10, 20, 50)), DECILES)


def risks_for(prevalence: float) -> Array:
    """Every whole percent. For rare positives, also finer risks from a tenth of their share."""
    if prevalence >= RARE:
        return RISKS
    return np.union1d(_round_shares(prevalence / 10, RARE, range(10, 100, 5)), RISKS)


def gains_part(shares: Array, prevalence: float | None, cumulative: CumulativeCounts) -> Array:
    """The block's part of the recall at each share. Tied rows share a boundary evenly."""
    used = curve_at_prevalence(cumulative, prevalence)
    found = np.interp(shares * (used.positives + used.negatives), used.tp + used.fp, used.tp)
    return np.asarray(ratio(found - used.tp[0], used.positives))


class Gains(NamedTuple):
    """Flagging the strictest ``flagged`` share of the rows finds ``captured`` of the positives."""

    flagged: Array
    captured: Array
    lift: Array  # among the rows from ``start`` to ``flagged``
    cumulative_lift: Array
    start: Array  # the share before. For a decile that is the decile before

    def __repr__(self) -> str:
        return f"<Gains at {len(self.flagged)} shares: {', '.join(self._fields)}>"

    @classmethod
    def of(cls, flagged: Array, captured: Array) -> "Gains":
        """Lift = the share of the positives / the share of the rows, in a band or up to its end."""
        shares, found = np.append(0, flagged), np.append(0, captured)
        before = np.arange(len(flagged))
        before[flagged.searchsorted(DECILES[0])] = 0
        lift = (captured - found[before]) / (flagged - shares[before]).round(12)
        return cls(flagged, captured, lift, captured / flagged, shares[before])


def gains_from(shares: Array, parts: Sequence[Array]) -> Gains:
    captured = np.sum(parts, axis=0)
    captured[captured > 1 - 1e-12] = 1  # the blocks' shares are rounded
    return Gains.of(shares, captured)


def decision_part(risks: Array, cumulative: CumulativeCounts) -> Array:
    """The true and false positives at each risk threshold, or zero if no row here reaches it."""
    below = cumulative.scores[::-1].searchsorted(
        risks.astype(np.result_type(cumulative.scores, np.float16))
    )
    entries = len(cumulative.scores) - below
    return np.where(entries > 0, [cumulative.tp[entries], cumulative.fp[entries]], 0)


class DecisionCurve(NamedTuple):
    """Net benefit, in true positives a row, of treating at each risk. Treating none has 0."""

    risk: Array
    model: Array
    treat_all: Array

    def __repr__(self) -> str:
        return f"<DecisionCurve at {len(self.risk)} risks: {', '.join(self._fields)}>"

    @classmethod
    def of(cls, risks: Array, recall: Array, fpr: Array, prevalence: float) -> "DecisionCurve":
        """recall × prevalence − FPR × (1 − prevalence) × risk / (1 − risk) (Vickers and Elkin)."""
        harm = (1 - prevalence) * risks / (1 - risks)
        return cls(risks, recall * prevalence - fpr * harm, prevalence - harm)


def decision_from(
    risks: Array, parts: Sequence[Array], totals: ClassSums[float], prevalence: float | None
) -> DecisionCurve:
    positives, negatives = totals.classes
    tp, fp = np.max(parts, axis=0)
    share = prevalence or positives / (positives + negatives)
    return DecisionCurve.of(risks, tp / positives, fp / negatives, share)
