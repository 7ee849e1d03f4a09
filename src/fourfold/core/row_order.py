"""The order of the rows, for those that bring more than a label, such as a weight.

Each key is a float: a score's leading bits, and the row number in place of the others. The few rows
that those bits leave in the wrong order are sorted again.
"""

import sys

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.core.keys import SMALLEST_FLOAT, sort_keys
from fourfold.core.ordered_labels import in_ties
from fourfold.threads import each, spans

_SPARE_IN_FLOAT32 = 1 << 29  # as a float64, it ends in 29 zeros


def order_of(scores: Array, lower_is_positive: bool) -> tuple[Array, Array]:
    """The row numbers in the order of strictness, and the scores in that order."""
    return _settled(_sorted_keys(scores, lower_is_positive), scores, lower_is_positive)


def order_and_bounds(scores: Array) -> tuple[Array, Mask]:
    """The rows from the highest score down, and whether each is the first with its score.

    Fetching scattered scores is slow, and this needs only those that share their leading bits.
    """
    keys, number_bits = _sorted_keys(scores, False), _number_bits(scores)
    bits = keys.view(np.uint64)
    order, is_bound = np.empty(len(keys), np.intp), np.ones(len(keys) + 1, bool)

    def read(span: slice) -> None:
        np.bitwise_and(bits[span].view(np.int64), number_bits, out=order[span])
        part = bits[span.start : span.stop + 1]
        np.greater(part[1:] ^ part[:-1], number_bits, out=is_bound[1:-1][span])

    each(read, spans(len(keys), tuning.SPAN_ROWS))
    if scores.dtype == np.float32 and number_bits < _SPARE_IN_FLOAT32:  # the keys lost nothing
        return order, is_bound
    places = in_ties(is_bound).nonzero()[0]
    if len(places) > len(keys) // 2:  # then picking them out would take longer
        order, ordered = _settled(keys, scores, False)
        is_bound[1:-1] = ordered[1:] != ordered[:-1]
    else:
        order[places], ordered = _settled(keys[places], scores, False)
        is_bound[places[1:]] = ordered[1:] != ordered[:-1]
    return order, is_bound


def _number_bits(scores: Array) -> int:
    return (1 << len(scores).bit_length()) - 1


def _sorted_keys(scores: Array, lower_is_positive: bool) -> Array:
    keys = np.empty(len(scores), np.float64)

    def fill(span: slice) -> None:
        floats = keys[span]
        # With a row number in it, a zero could be flushed, and an infinity would be a NaN.
        move = np.add if lower_is_positive else np.subtract
        move(SMALLEST_FLOAT, scores[span], out=floats, dtype=np.float64)
        floats.clip(-sys.float_info.max, sys.float_info.max, out=floats)
        bits = floats.view(np.int64)
        bits &= ~_number_bits(scores)
        bits |= np.arange(span.start, span.stop)

    each(fill, spans(len(scores), tuning.SPAN_ROWS))
    sort_keys(keys)
    return keys


def _settled(keys: Array, scores: Array, lower_is_positive: bool) -> tuple[Array, Array]:
    """The rows of these sorted keys and their scores, in the exact order."""
    bits, number_bits = keys.view(np.int64), _number_bits(scores)
    order, ordered = np.empty(len(keys), np.intp), np.empty(len(keys), scores.dtype)
    scores = np.ascontiguousarray(scores)

    def fetch(span: slice) -> None:
        np.bitwise_and(bits[span], number_bits, out=order[span])
        scores.take(order[span], out=ordered[span], mode="clip")

    each(fetch, spans(len(keys), tuning.SPAN_ROWS))
    inverted = ordered[1:] < ordered[:-1] if lower_is_positive else ordered[1:] > ordered[:-1]
    if inverted.any():
        rows = _rows_sharing_bits(keys, bits[:-1][inverted] & ~number_bits, number_bits)
        again = rows[ordered[rows].argsort()[:: 1 if lower_is_positive else -1]]
        order[rows], ordered[rows] = order[again], ordered[again]
    return order, ordered


def _rows_sharing_bits(keys: Array, leads: Array, number_bits: int) -> Array:
    """The places of the sorted keys whose leading bits are among ``leads``, which are in order."""
    leads = leads[np.append(True, leads[1:] != leads[:-1])]
    ends = leads.view(np.float64), (leads | number_bits).view(np.float64)
    starts = keys.searchsorted(np.minimum(*ends))
    sizes = keys.searchsorted(np.maximum(*ends), side="right") - starts
    skipped: Array = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return np.arange(len(skipped)) + skipped
