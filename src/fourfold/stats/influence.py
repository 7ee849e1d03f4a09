"""The variance of each score metric, from how much one row moves it. For AUC this is DeLong's.

A row's influence is known block by block only up to an offset that the other blocks settle. So
each block reports moments, which can be shifted and added afterwards.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts, cumulative_sums, per_score
from fourfold.core.sums import LOSSES, STATISTICS, flagged_rows, losses, total_loss


class Influence(NamedTuple):
    """One block's share of a metric, and the influence of a row at each of its scores."""

    part: Any
    positive: Array
    negative: Array
    carried: tuple[Any, Any] = (0, 0)  # added to the influence of rows in stricter blocks


def _auc(cumulative: CumulativeCounts) -> Influence:
    # Twice the rows of the other class that a row loses to: near zero for a good model, so that
    # sums of squares keep their digits.
    positive = cumulative.fp[..., 1:] + cumulative.fp[..., :-1]
    negative = 2 * per_score(cumulative.positives) - (
        cumulative.tp[..., 1:] + cumulative.tp[..., :-1]
    )
    return Influence(dot(cumulative.pos, positive), positive, negative)


def _average_precision(cumulative: CumulativeCounts) -> Influence:
    # A row is flagged at its own and every laxer score, so it moves the precision at all of them.
    rows = flagged_rows(cumulative)
    precision, pull = cumulative.tp[..., 1:] / rows, cumulative.pos / rows
    down = pull * precision
    raised, lowered = cumulative_sums(pull - down, down)
    carried = raised[..., -1].copy(), -lowered[..., -1]  # a view would keep the whole block alive
    positive = precision + (raised[..., -1:] - raised[..., :-1])
    negative = lowered[..., :-1] - lowered[..., -1:]
    return Influence(dot(cumulative.pos, precision), positive, negative, carried)


def _loss(key: str, cumulative: CumulativeCounts) -> Influence:
    positive, negative = losses(key, cumulative.scores)
    return Influence(total_loss(cumulative, positive, negative), positive, negative)


INFLUENCES: dict[str, Callable[[CumulativeCounts], Influence]] = {
    "roc_auc": _auc,
    "average_precision": _average_precision,
    **{key: partial(_loss, key) for key in LOSSES},
}


class Moments(NamedTuple):
    """Sums over one class's rows, with weights w, of an influence x."""

    w: Any
    wx: Any
    ww: Any
    wwx: Any
    wwxx: Any

    @classmethod
    def of(cls, x: Array, weight: Array, square: Array | None) -> "Moments":
        """``square`` is the sums of squared weights, if the rows are weighted."""
        w, wx = weight.sum(axis=-1), dot(weight, x)
        if square is None:
            return cls(w, wx, w, wx, dot(weight * x, x))
        scaled = square * x
        return cls(w, wx, square.sum(axis=-1), scaled.sum(axis=-1), dot(scaled, x))

    def shifted(self, by: Any) -> "Moments":
        """The moments of x + ``by``."""
        w, wx, ww, wwx, wwxx = self
        return Moments(w, wx + by * w, ww, wwx + by * ww, wwxx + by * (2 * wwx + by * ww))

    @property
    def rows(self) -> Any:
        """The effective number of rows."""
        return ratio(self.w**2, self.ww)

    def spread(self, centre: Any = None) -> Any:
        """Σw²(x − centre)². About the class's own mean it has Bessel's correction, as DeLong's."""
        if centre is not None:
            return np.maximum(self.shifted(-centre).wwxx, 0)
        rows = self.rows
        correction = np.where(rows > 1 + 1e-9, ratio(rows, rows - 1), np.nan)
        return self.spread(ratio(self.wx, self.w)) * correction


def moments_by_class(
    positive: Array, negative: Array, amounts: ClassSums[Array]
) -> tuple[Moments, Moments]:
    """The moments of each class's influences, of which each stands for this amount of rows."""
    squared = amounts.squared_weights
    return (
        Moments.of(positive, amounts.positives, squared.positives if squared else None),
        Moments.of(negative, amounts.negatives, squared.negatives if squared else None),
    )


class InfluenceSummary(NamedTuple):
    """An ``Influence`` reduced to a few numbers."""

    part: Any
    moments: tuple[Moments, Moments]
    carried: tuple[Any, Any]


def summarise(key: str, cumulative: CumulativeCounts) -> InfluenceSummary:
    influence = INFLUENCES[key](cumulative)
    moments = moments_by_class(influence.positive, influence.negative, cumulative.amounts)
    return InfluenceSummary(influence.part, moments, influence.carried)


def _total_moments(blocks: Sequence[Moments], carried: Sequence[Numeric]) -> Moments:
    """One class's moments over all the blocks, each shifted by what the laxer ones carry."""
    total = Moments(0, 0, 0, 0, 0)
    offset: Numeric = 0
    for moments, more in zip(reversed(blocks), reversed(carried), strict=True):
        total = Moments(*map(np.add, total, moments.shifted(offset)))
        offset = offset + more
    return total


def variance_from(key: str, value: Any, positive: Moments, negative: Moments, fixed: bool) -> Any:
    """The variance of a metric. ``fixed`` leaves out the chance in the class totals."""
    if key == "roc_auc":
        pairs = 2 * positive.w * negative.w
        return ratio(ratio(positive.spread() + negative.spread(), pairs), pairs)
    if key == "average_precision":
        spread = (
            positive.spread() + negative.spread()
            if fixed
            else positive.spread(value) + negative.spread(0)
        )
        return ratio(spread, positive.w**2)
    return ratio(positive.spread(value) + negative.spread(value), (positive.w + negative.w) ** 2)


class ValueAndVariance(NamedTuple):
    """A metric's value and variance, and the effective rows of each class."""

    value: Any
    variance: Any
    positives: Any
    negatives: Any


def combine(
    key: str, summaries: Sequence[InfluenceSummary], totals: ClassSums[Numeric], fixed: bool
) -> ValueAndVariance:
    value = STATISTICS[key].whole([summary.part for summary in summaries], totals)
    moments = zip(*(summary.moments for summary in summaries), strict=True)
    carried = zip(*(summary.carried for summary in summaries), strict=True)
    positive, negative = map(_total_moments, moments, carried)
    variance = variance_from(key, value, positive, negative, fixed)
    return ValueAndVariance(
        value, variance, np.nan_to_num(positive.rows), np.nan_to_num(negative.rows)
    )
