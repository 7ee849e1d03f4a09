"""The largest gap between many groups, and a test of their equality (ours).

Both need only each group's value and limits, so they serve every metric and every design. A group
is read as the binomial sample that would have those limits. That has exact tails, which hold far
out and with few rows, where a normal one does not. See "Between groups" in docs/methods.md.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, once_for_each, ratio
from fourfold.core.definitions import Metric
from fourfold.stats.estimate import EstimateArrays
from fourfold.stats.proportions import Proportion, tail_of, wilson, z_of

_LOPSIDED = 2
_ALL_PAIRS_UP_TO = 40  # groups
_CONTENDERS = 4  # beyond that, so many for each way to trade a value against its margin


class _Scale(NamedTuple):
    """A metric's range mapped onto 0 to 1, and back."""

    to_share: Callable[[Array], Array]
    from_share: Callable[[Array], Array]

    @classmethod
    def of(cls, metric: Metric, found: EstimateArrays) -> "_Scale":
        from scipy.special import expit, logit

        if np.isinf(metric.low):
            return cls(expit, logit)
        if np.isinf(metric.high):  # as odds, in a unit that keeps the shares away from the ends
            sizes = np.append(found.value, found.high)
            sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
            unit = np.median(sizes) if len(sizes) else 1
            return cls(lambda x: 1 - unit / (x + unit), lambda p: unit * ratio(p, 1 - p))
        width = metric.high - metric.low
        return cls(lambda x: (x - metric.low) / width, lambda p: metric.low + width * p)


class Binomials(NamedTuple):
    """Each group as a share, with the rows that would give its lower limit and its upper one."""

    share: Array
    rows_below: Array
    rows_above: Array
    scale: _Scale

    @classmethod
    def of(cls, metric: Metric, found: EstimateArrays, z: float) -> "Binomials":
        """Wilson's equation solved for the rows: n = z² L(1 − L) / (share − L)², at a limit L."""
        scale = _Scale.of(metric, found)
        shares = scale.to_share(np.array([found.value, found.low, found.high])).clip(0, 1)
        share, limits = shares[0], shares[1:]
        limits = np.where(limits * (1 - limits) < 1e-13, limits.round(), limits)  # but for rounding
        rows = ratio(z * z * limits * (1 - limits), (share - limits) ** 2)
        rows = np.where(abs(share - limits) > 1e-12, rows, np.nan)
        # At the end of the range a value is its own limit, and the other side must serve.
        rows = np.fmax(np.where(np.isnan(rows), rows[::-1], rows), 0)
        # A limit much nearer than the other is an accident of few rows, and does not extend far.
        below, above = np.minimum(rows, _LOPSIDED * rows.min(axis=0))
        return cls(share, below, above, scale)

    def deflated(self, factor: Numeric) -> "Binomials":
        below, above = self.rows_below / factor, self.rows_above / factor
        return self._replace(rows_below=below, rows_above=above)

    def rows_towards(self, common: float) -> Array:
        return np.where(self.share > common, self.rows_below, self.rows_above)

    def common_share(self) -> float:
        """The mean of the shares, each weighted by its rows on the side that faces that mean."""
        rows = self.rows_below + self.rows_above
        for _ in range(6):
            weights = rows + 1e-300
            common = float((self.share * weights).sum() / weights.sum())
            rows = self.rows_towards(common)
        return common

    def deviates(self, common: float) -> Array:
        """How far each group lies from ``common``: the normal deviate of its binomial mid-p."""
        from scipy.special import ndtri

        rows, is_above = self.rows_towards(common), self.share > common
        share, chance = (np.where(is_above, p, 1 - p) for p in (self.share, common))
        hits, misses = rows * share + 1e-300, rows * (1 - share) + 1e-300
        mid_p = once_for_each(_mid_p, hits, misses, chance)
        # Without rows a group shows nothing, and one that settles the common share is on no side.
        return np.where(
            (rows == 0) | (abs(self.share - common) < 1e-12), 0, -ndtri(mid_p.clip(1e-300, 0.5))
        )


def _mid_p(hits: Array, misses: Array, chance: Array) -> Array:
    """The binomial chance of more hits, and half that of just so many."""
    from scipy.special import betainc

    mid_p: Array = (betainc(hits, misses + 1, chance) + betainc(hits + 1, misses, chance)) / 2
    return mid_p


def equality_p_value(
    groups: Binomials, far_out: Binomials, overlap: float, allowance: Numeric
) -> float:
    """The p-value of "every group has the same true value".

    Σz² against χ² finds many small differences, and the largest z with Šidák's correction
    finds one group among thousands. The rule of Simes (1986) joins the two. Subjects that span
    groups make about ``overlap`` of the deviates move together, which leaves χ² fewer degrees.
    ``far_out`` are the same groups, with the rows that hold at Bonferroni's level. Each z² in the
    sum is divided by its ``allowance``.
    """
    from scipy.special import bdtrc, chdtrc

    count, common = len(groups.share), groups.common_share()
    if np.ptp(groups.share) < 1e-12:
        return 1.0
    deviates, freedom = groups.deviates(common), max((count - 1) / overlap, 1)
    of_all = float(chdtrc(freedom, np.sum(deviates**2 / allowance) * freedom / (count - 1)))
    if count == 2:
        return of_all
    if far_out is not groups:
        deviates = far_out.deviates(common)
    # A group pulls the mean towards itself. One with most of the rows shows in the others' z.
    rows = groups.rows_towards(common) + 1e-300
    pull = rows / rows.sum()
    largest = np.max(deviates / np.sqrt(1 - pull.clip(max=0.5)), where=pull <= 0.5, initial=0)
    of_one = float(bdtrc(0, count, 2 * tail_of(largest)))  # 1 − (1 − p)^count
    return min(2 * min(of_all, of_one), max(of_all, of_one))


def pair_tail(groups: int, tail: float) -> float:
    """One side's error rate for each pair, if that of all the pairs together is ``tail``."""
    return tail / (groups * (groups - 1) / 2)


@np.errstate(invalid="ignore")
def gap_limits(found: EstimateArrays, far_out: Binomials, tail: float) -> tuple[float, float]:
    """The limits of the highest true value minus the lowest. Each pair's are those of MOVER.

    The gap is too small only if the pair that truly is widest looks too narrow, so the upper limit
    is the highest of the pairs' ordinary ones. Any pair can make it too large, so the lower limit
    is the highest of theirs at Bonferroni's level, from exact limits.
    """
    value, share, far = found.value, far_out.share, pair_tail(len(found.value), tail)
    tops, bottoms = _contenders(value, found.high), _contenders(-value, -found.low)
    rise, fall = (found.high - value)[tops, None], (value - found.low)[bottoms]
    widest = value[tops, None] - value[bottoms] + np.hypot(rise, fall)
    high = np.fmin(widest, np.inf)[tops[:, None] != bottoms].max()

    def exact(rows: Array, side: int) -> tuple[Array, Array]:
        """The values and limits of the groups that may lead. Exact limits are slow."""
        rough = wilson(rows * share, rows * (1 - share), side * z_of(far))
        at = _contenders(-side * share, -side * rough)
        leading = Proportion(rows[at] * share[at], rows[at] * (1 - share[at]))
        limit = leading.exact_low(far) if side < 0 else leading.exact_high(far)
        return value[at], far_out.scale.from_share(limit)

    top, top_limit = (part[:, None] for part in exact(far_out.rows_below, -1))
    bottom, bottom_limit = exact(far_out.rows_above, 1)
    by_mover = top - bottom - np.hypot(top - top_limit, bottom_limit - bottom)
    # An infinite value has no distance to its limit, but the limits can still lie apart.
    low = np.fmax.reduce(np.fmax(by_mover, top_limit - bottom_limit), axis=None, initial=0)
    return float(low), float(high)


def _contenders(values: Array, limits: Array) -> Array:
    """The places of the groups that lead in value, in limit, or somewhere between the two."""
    if len(values) <= _ALL_PAIRS_UP_TO:
        return np.arange(len(values))
    parts = np.linspace(0.02, 0.98, 9)[:, None]
    blends = np.fmax((1 - parts) * values + parts * limits, -np.inf)  # NaN comes last
    return np.unique(np.argpartition(blends, -_CONTENDERS)[:, -_CONTENDERS:])
