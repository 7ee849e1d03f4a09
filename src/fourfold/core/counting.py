"""Counting true against predicted classes."""

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import Cells, Counts, Weights
from fourfold.threads import each, spans


def count_cells(actual: Mask, predicted: Mask, weights: Weights | None) -> Counts:
    """The confusion matrix of these rows."""
    if weights is not None:
        return count_groups(actual, predicted, weights, None, 1).at(0)

    def count(span: slice) -> Counts:
        tp = int(np.count_nonzero(actual[span] & predicted[span]))
        fp = int(np.count_nonzero(predicted[span])) - tp
        fn = int(np.count_nonzero(actual[span])) - tp
        return Counts(Cells(tp, fp, fn, span.stop - span.start - tp - fp - fn))

    if len(actual) <= tuning.COUNTED_ROWS:
        return count(slice(0, len(actual)))
    first, *others = each(count, spans(len(actual), tuning.COUNTED_ROWS))
    return sum(others, first)


def count_groups(
    actual: Mask, predicted: Mask, weights: Weights | None, codes: Array | None, groups: int
) -> Counts:
    """A matrix for each group, as arrays. ``codes`` has each row's group, if there are several."""
    # Each row's place in a table by group, predicted class and actual class.
    cell = 2 * predicted.view(np.uint8) + actual.view(np.uint8)
    places = cell.astype(np.intp) if codes is None else 4 * codes.astype(np.intp) + cell

    def cells(amounts: Array | None) -> Cells:
        table = np.bincount(places, amounts, 4 * groups).astype(np.float64).reshape(groups, 2, 2)
        return Cells(tp=table[:, 1, 1], fp=table[:, 1, 0], fn=table[:, 0, 1], tn=table[:, 0, 0])

    if weights is None:
        return Counts(cells(None))
    return Counts(cells(weights.mass), cells(weights.squares) if weights.weighted else None)
