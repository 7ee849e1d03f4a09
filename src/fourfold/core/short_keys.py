"""Putting 64-bit scores in order by 32-bit keys, which sort twice as fast.

A short key holds the leading bits of a score's place between the extremes, and the label. A higher
score never has a later key, so only rows that share a key can be out of order. Those few are found,
and sorted again by their whole scores. The order is exact, but the keys cannot give scores back.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.keys import (
    bounds_of,
    float_bits,
    labels_of,
    sort_keys,
    sorted_keys,
)
from fourfold.core.ordered_labels import OrderedLabels, in_ties
from fourfold.threads import each, spans

_MOST_SHARED = 1 / 50  # of the rows. If more repeat a key, sorting the whole scores is quicker
_LARGEST_TABLE = 1 << 22
_SLOT_BITS = 16
_GLANCE = 4096  # rows


class Shortener(NamedTuple):
    """Positive floats are in the order of their bits, and those spread out the smallest too."""

    lift: float  # added first, to make every score positive
    dropped_bits: int
    highest: int  # what is left of the highest score's bits

    @classmethod
    def of(cls, scores: Array) -> "Shortener | None":
        low, high = scores.item(scores.argmin()), scores.item(scores.argmax())
        lift = 0.0 if low > 0 else high - 2 * low
        if not 0 < low + lift < high + lift < math.inf:
            return None
        first, last = float_bits(low + lift), float_bits(high + lift)
        dropped_bits = max((last - first).bit_length() - 32, 0)
        if (last >> dropped_bits) - (first >> dropped_bits) >= 2**32:
            dropped_bits += 1
        return cls(lift, dropped_bits, (last >> dropped_bits) % 2**32)

    def keys(self, scores: Array, out: Array | None = None) -> Array:
        """Even numbers, which leave the lowest bit to the label."""
        bits = (scores + self.lift if self.lift else scores).view(np.uint64)
        keys: Array = (bits >> self.dropped_bits).astype(np.uint32)
        keys = np.subtract(self.highest, keys, out=out)
        keys &= 2**32 - 2
        return keys


def by_short_keys(scores: Array, actual: Mask, shortener: Shortener) -> OrderedLabels | None:
    """``None`` if too many rows turn out to share keys."""
    unsorted, keys = np.empty(len(scores), np.uint32), np.empty(len(scores), np.uint32)

    def pack(span: slice) -> None:
        np.bitwise_or(shortener.keys(scores[span], unsorted[span]), actual[span], out=keys[span])

    each(pack, spans(len(scores), tuning.SPAN_ROWS))
    sort_keys(keys)
    labels = labels_of(keys)
    ordered, is_bound = labels.actual, labels.is_bound
    assert is_bound is not None
    repeats = len(is_bound) - np.count_nonzero(is_bound)
    if not repeats:
        return OrderedLabels(ordered, None)
    if repeats > 2 * _MOST_SHARED * len(scores):  # now that the short keys are sorted anyway
        return None
    places = in_ties(is_bound).nonzero()[0]
    rows = _rows_that_may_have(keys[places], unsorted)
    whole = sorted_keys(scores[rows], actual[rows], lower_is_positive=False)
    if whole is None:
        return None
    # Of those, the ones that do share a key are the rows of ``places``, and now in their order.
    shares = in_ties(bounds_of(shortener.keys(whole.scores())))
    ordered[places], is_bound[places] = whole.actual()[shares], whole.is_bound()[:-1][shares]
    return labels


def looks_crowded(scores: Array, shortener: Shortener) -> bool:
    """Whether too many rows repeat a key, going by one row in k.

    Such a sample has one in k of a great tie's rows, and one in k² of the ties of two.
    """
    stride = max(math.isqrt(len(scores)) // 12, 1)
    sample = shortener.keys(scores[::stride])
    sample.sort()
    repeated = sample[1:][sample[1:] == sample[:-1]]
    if not len(repeated):
        return False
    ties = np.count_nonzero(repeated[1:] != repeated[:-1])
    return bool(len(repeated) * stride + ties * stride**2 > _MOST_SHARED * len(scores))


def _rows_that_may_have(wanted: Array, unsorted: Array) -> Array:
    """Every row with one of these keys, and a few others whose keys end in the same bits."""
    size = min(1 << min(128 * len(wanted), len(unsorted)).bit_length(), _LARGEST_TABLE)
    is_wanted = np.zeros(size, bool)
    is_wanted[(wanted >> 1) & (size - 1)] = True

    def find(span: slice) -> Array:
        endings = unsorted[span] >> 1
        endings &= size - 1
        found: Array = is_wanted.take(endings, mode="wrap").nonzero()[0] + span.start
        return found

    return np.concatenate(each(find, spans(len(unsorted), tuning.SPAN_ROWS)))


def by_counting(rows: Rows, shortener: Shortener) -> OrderedLabels | None:
    """Rounded scores need no sort if the first 16 bits of their keys tell them all apart."""

    def count(span: slice) -> tuple[Array, Array] | None:
        """The score in each slot, and the negatives and positives there."""
        scores, in_slot = rows.scores[span], np.full(1 << _SLOT_BITS, np.nan)
        slots = (shortener.keys(scores) >> (32 - _SLOT_BITS)).astype(np.intp)
        in_slot[slots] = scores
        if (in_slot.take(slots) != scores).any():
            return None
        slots += slots
        slots += rows.actual[span]
        mass = rows.weights.mass[span] if rows.weights else None
        return in_slot, np.bincount(slots, mass, minlength=2 << _SLOT_BITS)

    if count(slice(_GLANCE)) is None:
        return None
    parts = each(count, spans(len(rows.scores), 2 * tuning.SPAN_ROWS))
    if None in parts:
        return None
    scores, amounts = zip(*filter(None, parts), strict=True)
    if (reduce(np.fmax, scores) > reduce(np.fmin, scores)).any():
        return None
    negatives, positives = reduce(np.add, amounts).reshape(-1, 2).T
    used = (positives + negatives > 0).nonzero()[0]
    totals = ClassSums(positives[used].astype(np.float64), negatives[used].astype(np.float64))
    return OrderedLabels(totals.positives > 0, np.ones(len(used) + 1, bool), totals)
