"""Putting 64-bit scores in order by 32-bit keys, which sort twice as fast.

A short key holds the leading bits of a score's place between the extremes, and the label. A higher
score never has a later key, so only rows that share a key can be out of order. Those few are found,
and sorted again by their whole scores. The order is exact, but the keys cannot give scores back.
"""

import math
from typing import NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.keys import (
    SMALLEST_FLOAT,
    bounds_of,
    float_bits,
    labels_of,
    lowest_bits,
    sort_keys,
    sorted_keys,
)
from fourfold.core.ordered_labels import OrderedLabels, in_ties
from fourfold.core.row_order import order_and_bounds
from fourfold.threads import each, spans

_MOST_SHARED = 1 / 16  # of the rows. If more repeat a key, sorting the whole scores is quicker
_LARGEST_TABLE = 1 << 22


def ordered_labels(rows: Rows) -> OrderedLabels:
    """The labels from the highest score down, by the quickest way that is exact for these rows."""
    scores, actual, labels = rows.scores, rows.actual, None
    if rows.weights:
        return _with_weights(scores, actual, rows.weights.mass)
    if len(scores) <= tuning.FEW_ROWS and scores.dtype.kind == "f":
        labels = _without_last_bit(scores.astype(np.float64, copy=False), actual)
    elif len(scores) >= tuning.SHORT_KEY_ROWS and scores.dtype == np.float64:
        labels = _by_short_keys(scores, actual)
    if labels:
        return labels
    if keys := sorted_keys(scores, actual, lower_is_positive=False):
        return keys.labels()
    order, is_bound = order_and_bounds(scores)
    return OrderedLabels(actual.take(order), is_bound)


def _with_weights(scores: Array, actual: Mask, mass: Array) -> OrderedLabels:
    """A negative's weight is fetched with a minus sign, which spares fetching the labels."""
    order, is_bound = order_and_bounds(scores)
    signed, positives, negatives = np.empty((3, len(scores)))

    def sign(span: slice) -> None:
        np.multiply(mass[span], 2 * actual[span].view(np.int8) - 1, out=signed[span])

    def fetch(span: slice) -> None:
        ordered = signed.take(order[span])
        np.subtract(np.maximum(ordered, 0, out=positives[span]), ordered, out=negatives[span])

    for work in (sign, fetch):
        each(work, spans(len(scores), tuning.SPAN_ROWS))
    return OrderedLabels(positives > 0, is_bound, ClassSums(positives, negatives))


def _without_last_bit(scores: Array, actual: Mask) -> OrderedLabels | None:
    """With few rows, steps take longer than the sort. So the label takes a score's last bit."""
    keys = SMALLEST_FLOAT - scores
    bits = keys.view(np.int64)
    bits &= -2
    bits |= actual.astype(np.int64)
    keys.sort()
    if not math.isfinite(keys.item(-1) - keys.item(0)):
        return None
    ordered, is_bound = lowest_bits(bits), bounds_of(bits)
    if (distinct := np.count_nonzero(is_bound) - 1) == len(scores):
        return OrderedLabels(ordered, None)
    whole = np.sort(scores)
    are_true_ties = distinct == np.count_nonzero(whole[1:] != whole[:-1]) + 1
    return OrderedLabels(ordered, is_bound) if are_true_ties else None


class _Shortener(NamedTuple):
    """Positive floats are in the order of their bits, and those spread out the smallest too."""

    lift: float  # added first, to make every score positive
    dropped_bits: int
    highest: int  # what is left of the highest score's bits

    @classmethod
    def of(cls, scores: Array) -> "_Shortener | None":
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


def _by_short_keys(scores: Array, actual: Mask) -> OrderedLabels | None:
    shortener = _Shortener.of(scores)
    if shortener is None or _looks_crowded(scores, shortener):
        return None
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
    if repeats > _MOST_SHARED * len(scores):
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


def _looks_crowded(scores: Array, shortener: _Shortener) -> bool:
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
    size = min(1 << (128 * len(wanted)).bit_length(), _LARGEST_TABLE)
    is_wanted = np.zeros(size, bool)
    is_wanted[(wanted >> 1) & (size - 1)] = True

    def find(span: slice) -> Array:
        endings = unsorted[span] >> 1
        endings &= size - 1
        found: Array = is_wanted.take(endings, mode="wrap").nonzero()[0] + span.start
        return found

    return np.concatenate(each(find, spans(len(unsorted), tuning.SPAN_ROWS)))
