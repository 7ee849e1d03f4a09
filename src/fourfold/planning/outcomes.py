"""Summing over the outcomes that a study could have, in place of simulating it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv, gammaln, ndtr, xlog1py, xlogy

from fourfold.base.arrays import Array, Mask, Numeric
from fourfold.base.bisection import bisect_whole
from fourfold.planning.request import Request
from fourfold.stats.differences import mover_distance

_REACH = 4.5  # standard deviations, beyond which an outcome is too rare to matter
# Where an estimate is as good as continuous, it is followed along these normal deviates.
DEVIATES = np.linspace(-_REACH, _REACH, 61)


class Limits(NamedTuple):
    value: Array
    low: Array
    high: Array

    @property
    def half_width(self) -> Array:
        """How far the further limit is from the value."""
        further: Array = np.maximum(self.value - self.low, self.high - self.value)
        return further

    def slack(self, request: Request) -> Array:
        """By how much the interval meets an aim of ``above`` or ``within``."""
        if request.within is None:
            return self.low - (request.above or 0)
        return request.within - self.half_width

    def reach_below(self, other: "Limits", correlation: Numeric, gap: Array | None = None) -> Array:
        """How far the lower limit of this value minus the ``other`` lies below it, by MOVER."""
        return mover_distance(self.value - self.low, other.high - other.value, correlation, gap)


class Binomial(NamedTuple):
    """Counts along the last axis, and their chances."""

    counts: Array
    chances: Array


def binomial(trials: Numeric, share: float, most: int) -> Binomial:
    """Every likely count, or if there are more than ``most``, that many evenly spaced ones."""
    n = np.asarray(trials, float)[..., None]
    reach = np.ceil(_REACH * np.sqrt(n * share * (1 - share)) + 2 * (share < 1))
    first, last = np.maximum(np.round(n * share) - reach, 0), np.round(n * share) + reach
    width = np.minimum(last, n) - first + 1
    counts = first + np.ceil(width / most) * np.arange(min(most, width.max()))
    chances = np.exp(log_binomial(counts, n, share))
    return Binomial(np.minimum(counts, n), chances / chances.sum(axis=-1, keepdims=True))


def log_binomial(hits: Array, trials: Numeric, share: float) -> Array:
    """The logarithm of the chance of exactly so many hits."""
    is_possible = (hits >= 0) & (hits <= trials)
    hits = np.clip(hits, 0, trials)
    ways = gammaln(trials + 1) - gammaln(hits + 1) - gammaln(trials - hits + 1)
    chance = ways + xlogy(hits, share) + xlog1py(trials - hits, -share)
    return np.where(is_possible, chance, -np.inf)


def chance_of_enough(is_enough: Callable[[Array], Mask], trials: Array, share: float) -> Array:
    """The binomial chance of hits that are enough, if more than enough are enough too."""
    fewest = bisect_whole(lambda hits: is_enough(np.minimum(hits, trials)), trials + 1, -1)
    return at_least(fewest, trials, share)


def at_least(hits: Array, trials: Numeric, share: float) -> Array:
    """The binomial chance of at least so many hits, which need not be whole."""
    tail = betainc(hits, trials - hits + 1, share)
    return np.where(hits <= 0, 1, np.where(hits > trials, 0, tail))


def beta_quantiles(mean: float, variance: Array) -> Array:
    """An estimate between 0 and 1 at each of ``DEVIATES``, from its mean and variance."""
    total = np.maximum(mean * (1 - mean) / variance - 1, 0.1)
    return off_ends(betaincinv(mean * total, (1 - mean) * total, ndtr(DEVIATES)))


def off_ends(shares: Array) -> Array:
    """Kept just above 0 and below 1."""
    return np.clip(shares, 1e-12, 1 - 1e-12)


def chance_of_slack(slack: Array) -> Array:
    """The chance that ``slack``, given at each of ``DEVIATES`` and straight between, is above 0."""
    slack = np.nan_to_num(slack, nan=-1)
    before, after = slack[..., :-1], slack[..., 1:]
    starts, ends = DEVIATES[:-1], DEVIATES[1:]
    part = np.clip(before / np.where(before == after, 1, before - after), 0, 1)
    crossing = starts + part * (ends - starts)
    chances = ndtr(np.where(after > 0, ends, crossing)) - ndtr(
        np.where(before > 0, starts, crossing)
    )
    total: Array = chances.sum(axis=-1)
    return total
