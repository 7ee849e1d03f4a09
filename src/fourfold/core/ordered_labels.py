"""The rows' classes in the order of their scores: all that a ranking statistic depends on."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CountsAtPositives
from fourfold.threads import each

R = TypeVar("R")

_ROW_NUMBERS = np.arange(tuning.SPAN_ROWS + 1.0)  # which no block without ties exceeds
_ONES = np.ones(tuning.SPAN_ROWS)


class OrderedLabels(NamedTuple):
    """Rows, strictest score first. ``is_bound`` may be None if none tie.

    >>> labels = OrderedLabels(np.array([1, 0, 1], bool), np.array([1, 1, 0, 1], bool))
    >>> labels.flagged()
    (array([0., 1., 2.]), array([0., 0., 1.]))
    """

    actual: Mask
    is_bound: Mask | None  # whether each row is the first with its score, and lastly True

    def flagged(self, tp_above: float = 0, fp_above: float = 0) -> tuple[Array, Array]:
        """TP and FP before each distinct score, and after the last."""
        is_long = len(self.actual) >= 2**31
        positives = np.empty(len(self.actual) + 1, np.int64 if is_long else np.int32)
        positives[0], kind = 0, positives.dtype
        np.add.accumulate(self.actual.astype(kind), dtype=kind, out=positives[1:])
        if self.is_bound is None:
            rows = _ROW_NUMBERS[: len(positives)]
        else:
            bounds = self.is_bound.nonzero()[0]
            rows, positives = bounds.astype(np.float64), positives.take(bounds)
        tp = positives.astype(np.float64)
        fp = rows - tp
        if tp_above or fp_above:
            tp += tp_above
            fp += fp_above
        return tp, fp

    def at_positives(self, tp_above: float = 0, fp_above: float = 0) -> CountsAtPositives:
        is_bound = self.is_bound
        if is_bound is not None and np.count_nonzero(is_bound) < len(is_bound):
            return CountsAtPositives.of(*self.flagged(tp_above, fp_above))
        # Without ties, the k-th positive in place p has p − k negatives above it.
        places = self.actual.nonzero()[0]
        fp = np.subtract(places, _ROW_NUMBERS[: len(places)])
        tp = _ROW_NUMBERS[1 : len(places) + 1]
        if tp_above or fp_above:
            tp = tp + tp_above
            fp += fp_above
        return CountsAtPositives(_ONES[: len(fp)], tp, fp, fp)

    def scan(self, work: Callable[[CountsAtPositives], R]) -> tuple[list[R], ClassSums[float]]:
        """``work`` done on every stretch of the rows, strictest first, and the class totals."""
        if len(self.actual) <= tuning.SPAN_ROWS:
            return [work(self.at_positives())], self._totals()
        spans = stretches_of(len(self.actual), tuning.SPAN_ROWS, self.is_bound)
        stretches = [self._within(span) for span in spans]
        above = [*accumulate((one._totals() for one in stretches), initial=ClassSums(0.0, 0.0))]

        def on_stretch(number: int) -> R:
            return work(stretches[number].at_positives(*above[number].classes))

        return each(on_stretch, range(len(stretches))), above[-1]

    def _within(self, span: slice) -> "OrderedLabels":
        is_bound = None if self.is_bound is None else self.is_bound[span.start : span.stop + 1]
        return OrderedLabels(self.actual[span], is_bound)

    def _totals(self) -> ClassSums[float]:
        positives = int(np.count_nonzero(self.actual))
        return ClassSums(positives, len(self.actual) - positives)


class OrderedWeights(NamedTuple):
    """Rows that weigh more or less than one, as TP and FP within each stretch, strictest first."""

    stretches: list[ClassSums[Array]]

    def scan(self, work: Callable[[CountsAtPositives], R]) -> tuple[list[R], ClassSums[float]]:
        """``work`` done on every stretch, and the class totals."""
        totals = (stretch.map(lambda sums: float(sums[-1])) for stretch in self.stretches)
        above = [*accumulate(totals, initial=ClassSums(0.0, 0.0))]

        def on_stretch(number: int) -> R:
            flagged = self.stretches[number] + above[number] if number else self.stretches[0]
            return work(CountsAtPositives.of(*flagged.classes))

        return each(on_stretch, range(len(self.stretches))), above[-1]


def stretches_of(rows: int, size: int, is_bound: Mask | None) -> list[slice]:
    """Slices of about ``size`` sorted rows, which part no tie."""

    def end_of_tie(row: int) -> int:
        return row + 1 + (0 if is_bound is None else int(is_bound[row + 1 :].argmax()))

    return spans_of_whole_ties(rows, size, end_of_tie)


def in_ties(is_bound: Mask) -> Mask:
    """Whether each row shares its score, or its key, with another."""
    is_alone = is_bound[:-1] & is_bound[1:]
    return np.logical_not(is_alone, out=is_alone)


def spans_of_whole_ties(length: int, size: int, end_of_tie: Callable[[int], int]) -> list[slice]:
    """Slices of ``size`` rows, each made longer until the tie in its last row ends."""
    ends = [0]
    while ends[-1] + size < length:
        ends.append(end_of_tie(ends[-1] + size - 1))
    return [slice(start, end) for start, end in pairwise([*ends, length]) if start < end]
