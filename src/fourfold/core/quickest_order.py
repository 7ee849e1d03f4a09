"""Choosing how to put the labels in order, where no statistic will ask for the scores again."""

import math

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import accumulated_by_score
from fourfold.core.keys import SMALLEST_FLOAT, lowest_bits, sorted_keys
from fourfold.core.ordered_labels import OrderedLabels, OrderedWeights, stretches_of
from fourfold.core.row_order import order_and_bounds
from fourfold.core.short_keys import Shortener, by_counting, by_short_keys, looks_crowded
from fourfold.threads import each, spans

# As arrays, which NumPy need not convert in each call.
_SMALLEST, _YES = np.array(SMALLEST_FLOAT), np.array([True])
_LAST_BIT, _OTHER_BITS = np.array(1, np.int64), np.array(-2, np.int64)


def ordered_labels(rows: Rows) -> OrderedLabels | OrderedWeights:
    """The labels from the highest score down, by the quickest way that is exact for these rows."""
    scores, actual, labels = rows.scores, rows.actual, None
    if len(scores) >= tuning.SHORT_KEY_ROWS:
        labels = _by_leading_bits(rows) if scores.dtype == np.float64 else None
    elif scores.dtype.kind == "f" and not rows.weights and _can_spare_last_bit(scores):
        labels = _without_last_bit(scores.astype(np.float64, copy=False), actual)
    if labels:
        return labels
    if rows.weights:
        return _with_weights(scores, actual, rows.weights.mass)
    if keys := sorted_keys(scores, actual, lower_is_positive=False):
        return keys.labels()
    order, is_bound = order_and_bounds(scores)
    return OrderedLabels(actual.take(order), is_bound)


def _by_leading_bits(rows: Rows) -> OrderedLabels | OrderedWeights | None:
    may_count = len(rows.scores) > tuning.BLOCK_ROWS
    if (rows.weights and not may_count) or (shortener := Shortener.of(rows.scores)) is None:
        return None
    if not looks_crowded(rows.scores, shortener):
        return None if rows.weights else by_short_keys(rows.scores, rows.actual, shortener)
    return by_counting(rows, shortener) if may_count else None


def _with_weights(scores: Array, actual: Mask, mass: Array) -> OrderedWeights:
    """A negative's weight is fetched with a minus sign, which spares fetching the labels."""
    order, is_bound = order_and_bounds(scores)
    signed = np.empty(len(scores))

    def sign(span: slice) -> None:
        np.multiply(mass[span], 2 * actual[span].view(np.int8) - 1, out=signed[span])

    def flagged(span: slice) -> ClassSums[Array]:
        ordered = signed.take(order[span], mode="wrap")  # which checks the numbers quickest
        positives = np.maximum(ordered, 0)
        amounts = ClassSums(positives, np.subtract(positives, ordered, out=ordered))
        return accumulated_by_score(amounts, is_bound[span.start : span.stop + 1])

    each(sign, spans(len(scores), tuning.SPAN_ROWS))
    return OrderedWeights(each(flagged, stretches_of(len(scores), tuning.BLOCK_ROWS, is_bound)))


def _can_spare_last_bit(scores: Array) -> bool:
    """Whether that is likely to pay. Ties cost a second sort, and float32 has quicker keys."""
    if len(scores) <= tuning.FEW_ROWS:
        return True
    if scores.dtype != np.float64:
        return False
    sample = scores[:: math.isqrt(len(scores)) // 2 or 1].copy()
    sample.sort()
    return not np.count_nonzero(sample[1:] == sample[:-1])


def _without_last_bit(scores: Array, actual: Mask) -> OrderedLabels | None:
    """With few rows, steps take longer than the sort. So the label takes a score's last bit."""
    keys = np.subtract(_SMALLEST, scores)
    bits = keys.view(np.int64)
    bits &= _OTHER_BITS
    bits |= actual.astype(np.int64)
    keys.sort()
    if not math.isfinite(keys.item(-1) - keys.item(0)):
        return None
    ordered = lowest_bits(bits)
    bits |= _LAST_BIT
    is_tied = keys[1:] == keys[:-1]
    if not (ties := np.count_nonzero(is_tied)):
        return OrderedLabels(ordered, None)
    whole = np.sort(scores)
    if ties != np.count_nonzero(whole[1:] == whole[:-1]):  # some scores differ in the last bit
        return None
    return OrderedLabels(ordered, np.concatenate([_YES, ~is_tied, _YES]))
