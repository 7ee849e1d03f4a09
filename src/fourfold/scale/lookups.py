"""Giving each row its residuals, when neither the rows nor their ranking fit in memory.

A batch of rows asks each stretch of a model's ranking about the scores that lie in it. The stretch
answers every batch from one table, and the answers go back to their batches.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.rows import Rows
from fourfold.core.ranking import Ranking
from fourfold.core.row_order import order_of
from fourfold.language import InputError
from fourfold.stats.scores.residuals import ByMetric, Residuals, looked_up


class Question(NamedTuple):
    rows: Array  # their numbers in the batch
    actual: Mask
    scores: Array  # ascending


class Answer(NamedTuple):
    rows: Array
    actual: Mask
    residuals: ByMetric


@dataclass(frozen=True)
class Stretches:
    """Runs of a ranking's blocks, from the lowest scores up."""

    blocks: list[range]
    bounds: Array  # the lowest score of each but the first

    @classmethod
    def of(cls, ranking: Ranking, scores: int) -> "Stretches":
        """Each has about this many distinct scores."""
        _, firsts = np.unique(np.array(ranking.starts[:-1]) // scores, return_index=True)
        blocks = [range(*ends) for ends in pairwise([*firsts.tolist(), len(ranking.summaries)])]
        if ranking.lower_is_positive:
            lowest = [ranking.summaries[run[0]].first for run in blocks]
        else:
            blocks.reverse()
            lowest = [ranking.summaries[run[-1]].last for run in blocks]
        return cls(blocks, np.array(lowest[1:], ranking.dtype))

    def questions(self, rows: Rows) -> Iterator[tuple[int, Question]]:
        """Each stretch that holds some of the scores, and what is asked of it."""
        if not len(rows.scores):
            return
        order, scores = order_of(rows.scores, lower_is_positive=True)
        actual, order = rows.actual.take(order), order.astype(np.min_scalar_type(len(order)))
        ends = pairwise([0, *scores.searchsorted(self.bounds).tolist(), len(scores)])
        for place, (start, stop) in enumerate(ends):
            if start < stop:
                yield place, Question(order[start:stop], actual[start:stop], scores[start:stop])


class StretchTable:
    """The residuals at every score of some blocks."""

    def __init__(self, residuals: Residuals, blocks: range) -> None:
        scores = np.concatenate(residuals.ranking.visit(lambda _, block: block.scores, blocks))
        self._is_falling = not residuals.ranking.lower_is_positive
        self._rising = scores[::-1].copy() if self._is_falling else scores
        self._tables = residuals.tables(blocks)

    def answer(self, question: Question) -> Answer:
        places = self._rising.searchsorted(question.scores)
        if self._is_falling:
            places = len(self._rising) - 1 - places
        found = looked_up(self._tables, places, question.actual)
        return Answer(question.rows, question.actual, found)


def assembled(answers: Iterable[Answer], actual: Mask, keys: Sequence[str]) -> ByMetric:
    """The residuals of a batch's rows, which have these classes, in their own order."""
    found, done = {key: np.empty(len(actual)) for key in keys}, 0
    for answer in answers:
        rows = answer.rows.astype(np.intp)
        if not np.array_equal(actual.take(rows, mode="clip"), answer.actual):
            break
        done += len(rows)
        for key, residuals in answer.residuals.items():
            found[key][rows] = residuals
    if done != len(actual):  # Spark lost the batch, and computed other rows in its place
        raise InputError("input.unstable_rows")
    return found
