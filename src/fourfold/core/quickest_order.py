"""Choosing how to put the labels in order, where no statistic will ask for the scores again."""

import math

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.keys import (
    SMALLEST_FLOAT,
    bounds_of,
    lowest_bits,
    sorted_keys,
)
from fourfold.core.ordered_labels import OrderedLabels
from fourfold.core.row_order import order_and_bounds
from fourfold.core.short_keys import Shortener, by_counting, by_short_keys, looks_crowded
from fourfold.threads import each, spans


def ordered_labels(rows: Rows) -> OrderedLabels:
    """The labels from the highest score down, by the quickest way that is exact for these rows."""
    scores, actual, labels = rows.scores, rows.actual, None
    if len(scores) >= tuning.SHORT_KEY_ROWS and scores.dtype == np.float64:
        labels = _by_leading_bits(rows)
    elif len(scores) <= tuning.FEW_ROWS and scores.dtype.kind == "f" and not rows.weights:
        labels = _without_last_bit(scores.astype(np.float64, copy=False), actual)
    if labels:
        return labels
    if rows.weights:
        return _with_weights(scores, actual, rows.weights.mass)
    if keys := sorted_keys(scores, actual, lower_is_positive=False):
        return keys.labels()
    order, is_bound = order_and_bounds(scores)
    return OrderedLabels(actual.take(order), is_bound)


def _by_leading_bits(rows: Rows) -> OrderedLabels | None:
    if (shortener := Shortener.of(rows.scores)) is None:
        return None
    if not looks_crowded(rows.scores, shortener):
        return None if rows.weights else by_short_keys(rows.scores, rows.actual, shortener)
    return by_counting(rows, shortener) if len(rows.scores) > tuning.BLOCK_ROWS else None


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
