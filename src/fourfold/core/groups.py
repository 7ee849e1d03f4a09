"""The cumulative counts of many groups at once, with the groups along a leading axis."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.row_order import order_of
from fourfold.threads import each

R = TypeVar("R")


class Bundle(NamedTuple):
    """Some groups' counts, and their rows, with a line for each group."""

    cumulative: CumulativeCounts
    rows: Array  # their numbers, strictest first
    present: Mask  # false for the padding
    entries: Array | None  # each row's place among its group's scores, if there are ties

    def of_rows(self, by_score: Array) -> Array:
        """A value for each row that is present, from one for each score."""
        if self.entries is not None:
            by_score = np.take_along_axis(by_score, self.entries, -1)
        values: Array = by_score[self.present]
        return values


def scan_groups(
    rows: Rows, lower_is_positive: bool, codes: Array, work: Callable[[CumulativeCounts], R]
) -> R:
    """``scan_bundles``, for work that needs only the counts."""
    return scan_bundles(rows, lower_is_positive, codes, lambda bundle: work(bundle.cumulative))


def scan_bundles(
    rows: Rows, lower_is_positive: bool, codes: Array, work: Callable[[Bundle], R]
) -> R:
    """``work`` done on every group. ``codes`` has each row's group.

    It is given bundles of groups of about one size, the smaller ones padded with scores that no row
    has. It returns arrays with the groups along their last axis, or named tuples, dictionaries or
    class sums of those. The result has the same form, with every group in the order of the codes.
    """
    order, _ = order_of(rows.scores, lower_is_positive)
    sizes = np.bincount(codes)
    small = codes.astype(np.min_scalar_type(len(sizes)))  # so that NumPy sorts them by radix
    order = order.take(small.take(order).argsort(kind="stable"))
    starts = sizes.cumsum() - sizes

    def work_on(groups: Array) -> R:
        ranks = np.arange(sizes[groups].max())
        last = sizes[groups, None] - 1
        present = ranks <= last
        picked = order.take(starts[groups, None] + np.minimum(ranks, last))
        scores, amounts = rows.scores.take(picked), rows.amounts(picked, present)
        changes, entries = scores[:, 1:] != scores[:, :-1], None
        if (present[:, 1:] & ~changes).any():
            entries = np.zeros(scores.shape, np.intp)
            entries[:, 1:] = changes.cumsum(axis=1)
            amounts, scores = _ties_merged(amounts, scores, entries)
        return work(Bundle(CumulativeCounts.of(amounts, scores), picked, present, entries))

    bundles = _bundles(sizes)
    result: R = _joined(each(work_on, bundles), np.concatenate(bundles).argsort())
    return result


def _bundles(sizes: Array) -> list[Array]:
    """The groups that have rows, largest first, as many at a time as fill a block."""
    groups = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    bundles, start = [], 0
    while start < len(groups):
        count = max(tuning.BLOCK_ROWS // int(sizes[groups[start]]), 1)
        bundles.append(groups[start : start + count])
        start += count
    return bundles


def _ties_merged(
    amounts: ClassSums[Array], scores: Array, entry: Array
) -> tuple[ClassSums[Array], Array]:
    """One entry for each distinct score of a group, from one for each row."""
    groups, width = len(scores), int(entry.max()) + 1
    places = (entry + width * np.arange(groups)[:, None]).ravel()
    distinct = np.repeat(scores[:, -1:], width, axis=1)
    distinct.ravel()[places] = scores.ravel()

    def summed(amount: Array) -> Array:
        sums = np.bincount(places, amount.ravel(), distinct.size)
        return sums.reshape(groups, width).astype(amount.dtype)

    return amounts.map(summed), distinct


def _joined(results: Sequence[Any], order: Array) -> Any:
    """The bundles' results as one, whatever holds their arrays."""
    first = results[0]
    if isinstance(first, dict):
        return {name: _joined([result[name] for result in results], order) for name in first}
    if isinstance(first, tuple):
        return type(first)(*(_joined(field, order) for field in zip(*results, strict=True)))
    if isinstance(first, ClassSums):
        return ClassSums.joined(results, lambda sums: _joined(sums, order))
    return np.concatenate(results, axis=-1)[..., order]
