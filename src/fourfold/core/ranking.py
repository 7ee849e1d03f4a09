"""Sorted scores, read slice by slice wherever the slices are kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from operator import add
from typing import Any, Protocol, TypeVar

import numpy as np

from fourfold.core.blocks import Block, CountBlock, Head, Rows, sort_rows
from fourfold.core.cut import Cut
from fourfold.core.steps import Counts, Steps, counts_from
from fourfold.inputs.columns import Array
from fourfold.threads import each

R = TypeVar("R")

_ROUNDING = 1e-5  # how far sums of float32, as in an ensemble's mean, can leave [0, 1]


class Store(Protocol):
    """Holds numbered blocks: in memory, on disk or on a cluster."""

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        """``work`` done on these blocks, in this order, which is ascending."""


@dataclass(slots=True)
class MemoryStore:
    blocks: list[Block]

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        return each(lambda number: work(number, self.blocks[number]), numbers)


def _on_steps(
    work: Callable[[int, Steps], R], above: list[tuple[float, ...]], number: int, block: Block
) -> R:
    return work(number, block.steps(above[number], above[-1]))


class Ranking:
    """One model's counts at every distinct score."""

    def __init__(
        self, store: Store, heads: list[Head], dtype: np.dtype[Any], lower_is_positive: bool
    ) -> None:
        self.store, self.heads = store, heads
        self.dtype, self.lower_is_positive = dtype, lower_is_positive
        self.above: list[tuple[float, ...]] = [(0,) * (len(heads[0].totals) if heads else 2)]
        for head in heads:
            self.above.append(tuple(map(add, self.above[-1], head.totals)))
        self.totals = self.above[-1]
        self.positives, self.negatives = self.totals[:2]

    @classmethod
    def of(cls, rows: Rows, lower_is_positive: bool = False) -> "Ranking":
        blocks, heads = sort_rows(rows, lower_is_positive)
        return cls(MemoryStore(blocks), heads, rows.scores.dtype, lower_is_positive)

    def visit(self, work: Callable[[int, Steps], R], numbers: Sequence[int]) -> list[R]:
        """``work`` done on some of the slices, with their numbers."""
        return self.store.map(partial(_on_steps, work, self.above), numbers)

    def scan(self, work: Callable[[Steps], R]) -> list[R]:
        """``work`` done on every slice, strictest first."""
        return self.visit(lambda _, steps: work(steps), range(len(self.heads)))

    def gather(self, parts: Mapping[str, Callable[[Steps], Any]]) -> dict[str, list[Any]]:
        """Several scans in one pass."""
        done = self.scan(lambda steps: [work(steps) for work in parts.values()])
        return {name: [results[i] for results in done] for i, name in enumerate(parts)}

    @property
    def weighted(self) -> bool:
        return len(self.totals) == 4

    @cached_property
    def starts(self) -> list[int]:
        """How many distinct scores come before each slice, and lastly how many there are."""
        return [0, *accumulate(head.size for head in self.heads)]

    def span(self, number: int) -> slice:
        """A slice's place among all the distinct scores."""
        return slice(self.starts[number], self.starts[number + 1])

    @property
    def size(self) -> int:
        return self.starts[-1]

    @property
    def extremes(self) -> tuple[Any, Any]:
        """The lowest and the highest score."""
        ends = self.heads[0].first, self.heads[-1].last
        return min(ends), max(ends)

    @property
    def are_probabilities(self) -> bool:
        """Whether the scores lie within [0, 1] but for rounding, higher meaning positive."""
        if self.lower_is_positive or not self.heads:
            return not self.lower_is_positive
        low, high = map(float, self.extremes)
        return low >= -_ROUNDING * high and high <= 1 + _ROUNDING

    def cut_at(self, score: Any = None) -> Cut:
        """The threshold at one of the scores. With none, the one that flags nothing."""
        rule = "<=" if self.lower_is_positive else ">="
        return (
            Cut(self.heads[0].first.item(), rule[0]) if score is None else Cut(score.item(), rule)
        )

    def at(self, cut: Cut) -> Counts:
        """The matrix at a threshold. Only the slice that it falls in is read."""
        cut = cut.cast_to(self.dtype)
        firsts = np.array([head.first for head in self.heads], self.dtype)
        reached = int(np.count_nonzero(cut.flags(firsts)))
        if not reached:
            return counts_from(self.above[0], self.totals)
        return self.visit(
            lambda _, steps: steps.counts(np.count_nonzero(cut.flags(steps.scores))), [reached - 1]
        )[0]

    def columns(self, values: Callable[[Steps], Sequence[Array]], dtypes: list[Any]) -> list[Array]:
        """Arrays with an entry for every distinct score after a first one, which is left zero.

        ``values`` gives their entries for one slice. The store must be in memory.
        """
        columns = [np.empty(self.size + 1, dtype) for dtype in dtypes]

        def fill(number: int, steps: Steps) -> None:
            for column, part in zip(columns, values(steps), strict=True):
                column[1:][self.span(number)] = part

        self.visit(fill, range(len(self.heads)))
        for column in columns:
            column[0] = 0
        return columns

    def whole(self) -> Steps:
        """All the slices as one."""
        scores, *running = self.columns(
            lambda steps: [steps.scores, *(part[1:] for part in steps.running)],
            [self.dtype, *[np.float64] * len(self.totals)],
        )
        return CountBlock(scores[1:], tuple(running)).steps(self.above[0], self.totals)
