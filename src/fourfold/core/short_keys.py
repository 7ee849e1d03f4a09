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
from fourfold.base.arrays import Array, Mask, extremes
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import accumulated
from fourfold.core.keys import bounds_of, float_bits, lowest_bits, sort_keys
from fourfold.core.ordered_labels import OrderedLabels, OrderedWeights, in_ties
from fourfold.threads import each, spans

_MOST_SHARED = 1 / 50  # of the rows. If more repeat a key, sorting the whole scores is quicker
_LARGEST_TABLE = 1 << 22
_SPARSE = 256  # entries in the table for each wanted number
_SLOT_BITS = 16
_GLANCE = 4096  # rows


class Shortener(NamedTuple):
    """Turns scores into numbers of 31 bits, which count up from zero at the highest score.

    Positive scores give their leading bits, which spread out the smallest too. Others are scaled.
    """

    highest: int  # what the highest score gives
    dropped_bits: int = 0
    scale: float | None = None

    @classmethod
    def of(cls, scores: Array) -> "Shortener | None":
        low, high = extremes(scores)
        if not low < high:
            return None
        if low <= 0:
            scale = (2**31 - 2) / (max(high, 0) - low)
            return cls(int(high * scale) % 2**32, scale=scale) if 0 < scale < math.inf else None
        first, last = float_bits(low), float_bits(high)
        dropped_bits = max((last - first).bit_length() - 31, 0)
        if (last >> dropped_bits) - (first >> dropped_bits) >= 2**31:
            dropped_bits += 1
        return cls((last >> dropped_bits) % 2**32, dropped_bits)

    def shortened(self, scores: Array, out: Array | None = None) -> Array:
        short = np.empty(len(scores), np.uint32) if out is None else out
        if self.scale:
            with np.errstate(under="ignore"):
                np.multiply(scores, self.scale, out=short.view(np.int32), casting="unsafe")
        else:
            np.right_shift(scores.view(np.uint64), self.dropped_bits, out=short, casting="unsafe")
        np.subtract(self.highest, short, out=short)
        return short


def by_short_keys(scores: Array, actual: Mask, shortener: Shortener) -> OrderedLabels | None:
    """``None`` if too many rows turn out to share keys."""
    short, keys = np.empty((2, len(scores)), np.uint32)
    ordered, shares = np.empty(len(scores), bool), spans(len(scores), tuning.SPAN_ROWS)

    def pack(span: slice) -> None:
        own = shortener.shortened(scores[span], short[span])
        doubled = np.add(own, own, out=keys[span])
        doubled |= actual[span]

    def read(span: slice) -> Array:
        """Take the labels, and give the places whose key the next row repeats."""
        ordered[span] = lowest_bits(keys[span])
        part = keys[span.start : span.stop + 1]
        found: Array = ((part[1:] ^ part[:-1]) <= 1).nonzero()[0]
        return found + span.start if span.start else found

    each(pack, shares)
    sort_keys(keys)
    repeated = each(read, shares)
    if not (repeats := sum(map(len, repeated))):
        return OrderedLabels(ordered, None)
    if repeats > 2 * _MOST_SHARED * len(scores):  # now that the short keys are sorted anyway
        return None
    firsts = np.concatenate(repeated)
    places = np.sort(np.concatenate([firsts, firsts + 1]))
    places = places[np.concatenate([[True], places[1:] != places[:-1]])]
    rows = _rows_that_may_have(keys[firsts] >> 1, short)
    rows = rows[scores[rows].argsort()[::-1]]
    rows = rows[in_ties(bounds_of(short[rows] << 1))]  # which are those of ``places``, in order
    ordered[places], whole = actual[rows], scores[rows]
    is_tied = whole[1:] == whole[:-1]
    if not is_tied.any():
        return OrderedLabels(ordered, None)
    is_bound = np.ones(len(scores) + 1, bool)
    is_bound[places[1:][is_tied]] = False
    return OrderedLabels(ordered, is_bound)


def looks_crowded(scores: Array, shortener: Shortener) -> bool:
    """Whether too many rows repeat a key, going by one row in k.

    Such a sample has one in k of a great tie's rows, and one in k² of the ties of two.
    """
    stride = max(math.isqrt(len(scores)) // 12, 1)
    sample = shortener.shortened(scores[::stride])
    sample.sort()
    repeated = sample[1:][sample[1:] == sample[:-1]]
    if not len(repeated):
        return False
    ties = np.count_nonzero(repeated[1:] != repeated[:-1])
    return bool(len(repeated) * stride + ties * stride**2 > _MOST_SHARED * len(scores))


def _rows_that_may_have(wanted: Array, short: Array) -> Array:
    """Every row with one of these numbers, and a few others whose numbers end in the same bits."""
    size = min(1 << min(_SPARSE * len(wanted), len(short)).bit_length(), _LARGEST_TABLE)
    is_wanted = np.zeros(size, bool)
    is_wanted[wanted & (size - 1)] = True

    def find(span: slice) -> Array:
        endings = short[span] & (size - 1)
        found: Array = is_wanted.take(endings, mode="wrap").nonzero()[0] + span.start
        return found

    return np.concatenate(each(find, spans(len(short), tuning.SPAN_ROWS)))


def by_counting(rows: Rows, shortener: Shortener) -> OrderedWeights | None:
    """Rounded scores need no sort if the first 16 bits of their keys tell them all apart."""

    def count(span: slice) -> tuple[Array, Array] | None:
        """The score in each slot, and the negatives and positives there."""
        scores, in_slot = rows.scores[span], np.full(1 << _SLOT_BITS, np.nan)
        slots = (shortener.shortened(scores) >> (31 - _SLOT_BITS)).astype(np.intp)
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
    return OrderedWeights([accumulated(ClassSums(positives[used], negatives[used]))])
