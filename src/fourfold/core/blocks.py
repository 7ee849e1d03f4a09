"""Sorting rows into blocks: stretches of the sorted scores that never part a tie."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Score, increments
from fourfold.base.counts import ClassSums, Weights
from fourfold.base.rows import Rows
from fourfold.core.cumulative import MANY_TIES, CumulativeCounts, accumulated_by_score
from fourfold.core.keys import SortedKeys, sorted_keys
from fourfold.core.ordered_labels import OrderedLabels, spans_of_whole_ties
from fourfold.core.row_order import order_of
from fourfold.threads import each


class BlockSummary(NamedTuple):
    """What is known of a block without opening it."""

    first: Score  # the strictest
    last: Score
    size: int  # distinct scores
    totals: ClassSums[float]
    costs: ClassSums[float] | None = None


@dataclass(slots=True)
class KeyBlock:
    """A key for each row, counted whenever it is read. That is cheaper than keeping the counts."""

    keys: SortedKeys
    size: int  # how many distinct scores there are

    def __len__(self) -> int:
        return len(self.keys)

    def every(self, stride: int) -> Array:
        """One score from the middle of each ``stride`` rows."""
        return self.keys[min(stride, len(self)) // 2 :: stride].scores()

    def summary(self) -> BlockSummary:
        positives = int(np.count_nonzero(self.keys.actual()))
        first, last = self.keys[[0, -1]].scores()
        return BlockSummary(first, last, self.size, ClassSums(positives, len(self) - positives))

    def cumulative(self, above: ClassSums[float], totals: ClassSums[float]) -> CumulativeCounts:
        """``above`` is the rows of the stricter blocks."""
        keys = self.keys
        is_bound = None if self.size == len(keys) else keys.is_bound()
        tp, fp = OrderedLabels(keys.actual(), is_bound).flagged(*above.classes)
        counts = CumulativeCounts(
            ClassSums(tp, fp),
            totals,
            lambda: (keys if is_bound is None else keys[is_bound[:-1].nonzero()[0]]).scores(),
        )
        counts.one_row_each = is_bound is None
        return counts

    def rows(self) -> Rows:
        return Rows(self.keys.scores(), self.keys.actual())


@dataclass(slots=True)
class CountBlock:
    """Distinct scores, and the cumulative counts within the block."""

    scores: Array
    flagged: ClassSums[Array]
    costs: ClassSums[Array] | None = None  # of the flagged rows, if they have their own

    @classmethod
    def of(cls, scores: Array, amounts: ClassSums[Array]) -> "CountBlock":
        """Total the rows of each score, given in order."""
        is_bound = np.concatenate([[True], scores[1:] != scores[:-1], [True]])
        distinct = scores if is_bound.all() else scores.take(is_bound[:-1].nonzero()[0])
        return cls(distinct + 0, accumulated_by_score(amounts, is_bound))  # adding 0 clears a -0.0

    def __len__(self) -> int:
        return len(self.scores)

    def every(self, stride: int) -> Array:
        return self.scores[min(stride, len(self)) // 2 :: stride]

    def summary(self) -> BlockSummary:
        totals = self.flagged.map(lambda sums: float(sums[-1]))
        costs = self.costs.map(lambda sums: float(sums[-1])) if self.costs else None
        return BlockSummary(self.scores[0], self.scores[-1], len(self), totals, costs)

    def cumulative(self, above: ClassSums[float], totals: ClassSums[float]) -> CumulativeCounts:
        return CumulativeCounts(self.flagged + above, totals, lambda: self.scores)

    def rows(self) -> Rows:
        """A row for each class at each score, which stands for all the rows there."""
        amounts = self.flagged.map(increments)
        # Side by side and then flattened, each score's positives come just before its negatives.
        masses = np.column_stack(amounts.classes).ravel()
        used = np.flatnonzero(masses)
        places = used // 2
        mass, weight = masses[used], None
        if amounts.weighted:
            weight = np.column_stack(amounts.squares.classes).ravel()[used] / mass
        costs = None
        if self.costs:
            costs = np.column_stack(self.costs.map(increments).classes).ravel()[used]
        return Rows(self.scores[places], used == 2 * places, Weights(mass, weight), costs)


Block = KeyBlock | CountBlock


def sort_rows(rows: Rows, lower_is_positive: bool) -> tuple[list[Block], list[BlockSummary]]:
    """Sort once. Returns the blocks, strictest first, and their summaries."""
    scores = rows.scores
    if not len(scores):
        return [], []
    block_at: Callable[[slice], Block]
    # Threads wait less for each other with larger blocks, once there are enough to share.
    size = tuning.BLOCK_ROWS * (2 if len(scores) > 8 * tuning.BLOCK_ROWS else 1)
    are_plain = rows.weights is None and rows.costs is None
    if are_plain and (keys := sorted_keys(scores, rows.actual, lower_is_positive)):
        spans = spans_of_whole_ties(len(scores), size, keys.end_of_tie)
        block_at = partial(_block_of_keys, keys)
    else:
        order, ordered = order_of(scores, lower_is_positive)
        spans = spans_of_whole_ties(len(scores), size, partial(_end_of_tie, ordered))
        block_at = partial(_block_of_rows, rows, order, ordered)

    def summarised(span: slice) -> tuple[Block, BlockSummary]:
        block = block_at(span)
        return block, block.summary()

    made = each(summarised, spans)
    return [block for block, _ in made], [summary for _, summary in made]


def _end_of_tie(ordered: Array, row: int) -> int:
    return bisect_left(range(len(ordered)), True, row, key=lambda i: ordered[i] != ordered[row])


def _block_of_keys(keys: SortedKeys, span: slice) -> Block:
    keys = keys[span]
    if len(keys) <= MANY_TIES * tuning.BLOCK_ROWS:  # only one great tie makes a block longer
        size = int(np.count_nonzero(keys.is_bound())) - 1
        if size * MANY_TIES > len(keys):
            return KeyBlock(keys, size)
    distinct, repeats = keys.distinct()
    return CountBlock.of(distinct.scores(), ClassSums.of_rows(distinct.actual(), repeats))


def _block_of_rows(rows: Rows, order: Array, ordered: Array, span: slice) -> Block:
    at = order[span]
    block = CountBlock.of(ordered[span], rows.amounts(at))
    if rows.costs is not None:
        costs = ClassSums.of_rows(rows.actual.take(at), rows.costs.take(at))
        block.costs = CountBlock.of(ordered[span], costs).flagged
    return block
