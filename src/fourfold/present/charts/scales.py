"""Linear, logarithmic and log-odds scales for scores, and their ticks."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import accumulated

_OUTLYING = 0.004  # the share at each end that may be left off a range that it would stretch
_MOST_TICKS = 6


class Scale(NamedTuple):
    """A scale, and the range on it that holds the bulk of the scores."""

    kind: str  # "linear", "log" or "logit"
    low: float
    high: float

    def measure(self, scores: Array) -> Array:
        values = scores.astype(np.float64)
        if self.kind == "linear":
            return values
        logarithms: Array = np.log10(values.clip(5e-324))
        return (
            logarithms - np.log10((1 - values).clip(5e-324)) if self.kind == "logit" else logarithms
        )

    def with_outer_bars(self, edges: Array, width: float, places: Array) -> Array:
        """What lies beyond the range gets one bar at that end."""
        before = [edges[0] - width] if places.min() < self.low else []
        after = [edges[-1] + width] if places.max() > self.high else []
        return np.concatenate([before, edges, after])

    def within(self, edges: Array, places: Array) -> Array:
        return np.where(
            places < self.low, edges[0], np.where(places > self.high, edges[-1], places)
        )

    @property
    def ticks(self) -> dict[float, str]:
        ticks = {"linear": _round_ticks, "log": _log_ticks, "logit": _logit_ticks}[self.kind]
        return ticks(self.low, self.high)


def scales_for(scores: Array, shares: Array, known: Array) -> Iterator[Scale]:
    """Each scale that these scores allow, over the range that holds their bulk. Linear is first.

    Only the ``known`` scores can rule a scale out: a grid's ends are round numbers beyond them.
    """
    finite, known = np.isfinite(scores), known[np.isfinite(known)]
    within = {"linear": finite}
    if (known >= 0).all():
        within["log"] = finite & (scores > 0)
        if (known <= 1).all():
            within["logit"] = (scores > 0) & (scores < 1)
    for kind, kept in within.items():
        if shares[kept].any():
            low, high = _bulk(Scale(kind, 0, 1).measure(scores[kept]), shares[kept])
            # Over less than a factor of ten, the others are only a harder way to read the linear.
            if _is_drawable(low, high) and (kind == "linear" or high - low > 1):
                yield Scale(kind, low, high)


def whole_scale(
    lows: Array, highs: Array, amounts: ClassSums[Array], marks: Sequence[float]
) -> Scale | None:
    """For steps of scores between these ends: a scale that holds them all, and the ``marks``."""
    ends, shares = np.r_[lows, highs], np.tile(class_shares(accumulated(amounts)), 2)
    finite, above = ends[np.isfinite(ends)], np.isfinite(ends) & (ends > 0)
    is_log = (finite >= 0).all() and _suits_log(ends[above], shares[above])
    scale, values = Scale("log" if is_log else "linear", 0, 1), np.r_[finite, marks]
    places = scale.measure(values[np.isfinite(values) & ((values > 0) | (not is_log))])
    if not len(places):
        return scale
    low, high = float(places.min()), float(places.max())
    low, high = (low - 1, high + 1) if low == high else (low, high)
    return Scale(scale.kind, low, high) if _is_drawable(low, high) else None


def _suits_log(scores: Array, shares: Array) -> bool:
    """Whether the median is low in the range, and logarithms bring it nearer to the middle."""
    if len(np.unique(scores)) < 3 or not shares.any():
        return False
    low, median, high = np.quantile(scores, [0, 0.5, 1], weights=shares, method="inverted_cdf")
    if not 0 < low < high / 10:
        return False
    linear = (median - low) / (high - low)
    logarithmic = (np.log(median) - np.log(low)) / (np.log(high) - np.log(low))
    return bool(linear < 0.25 and abs(logarithmic - 0.5) < 0.5 - linear)


def _is_drawable(low: float, high: float) -> bool:
    """Beyond these, floating point cannot tell the bins apart or cannot hold their width."""
    return max(abs(low), abs(high), 1e-296) * 1e-9 < high - low < 1e300


def class_shares(flagged: ClassSums[Array]) -> Array:
    """Each step's part of its classes."""
    shares = [ratio(np.diff(part), part[-1]) for part in flagged.classes]
    return np.asarray(np.nansum(shares, axis=0))


def _bulk(values: Array, shares: Array) -> tuple[float, float]:
    """The low and the high end, with both classes counting equally."""
    levels = [0, _OUTLYING, 1 - _OUTLYING, 1]
    found = np.quantile(values, levels, weights=shares, method="inverted_cdf").tolist()
    least, low, high, most = found
    reach = (high - low) / 4 or math.inf
    return least if low - least < reach else low, most if most - high < reach else high


def _round_ticks(low: float, high: float) -> dict[float, str]:
    unit = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(
        unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= _MOST_TICKS
    )
    steps = range(math.ceil(low / step - 0.03), math.floor(high / step + 0.03) + 1)
    return {min(max(n * step, low), high): f"{n * step:z,.11g}" for n in steps}


def _log_ticks(low: float, high: float) -> dict[float, str]:
    factors = (1, 2, 5) if high - low < 2.5 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / _MOST_TICKS) or 1)
    marks = {n + math.log10(f): float(f"{f}e{n}") for n in powers for f in factors}
    return {at: _short(value) for at, value in marks.items() if low <= at <= high}


def _logit_ticks(low: float, high: float) -> dict[float, str]:
    """At whole powers of ten in the odds, where the probability is near 0.01, 0.1, 0.9 or 0.99."""
    every, ticks = math.ceil((high - low) / (_MOST_TICKS - 1)), {}
    for power in range(math.ceil(low / every) * every, math.floor(high) + 1, every):
        tail = 10.0 ** -abs(power) if power else 0.5
        at = math.copysign(math.log10((1 - tail) / tail), power)
        if power <= 0:
            ticks[at] = _short(tail)
        else:
            ticks[at] = f"{1 - tail:.{power}f}" if power < 5 else f"1−{_short(tail)}"
    return {at: text for at, text in ticks.items() if low <= at <= high}


def _short(value: float) -> str:
    return f"{value:,g}".replace("e-0", "e-")
