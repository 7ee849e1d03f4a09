"""Sorting more rows than fit in memory: sorted runs, cut into score slices and merged again.

Disk and Spark differ only in where they keep the blocks.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import check_models, directions
from fourfold.analysis.study import MemoryRows, Study, describe
from fourfold.analysis.sweep import Sweep
from fourfold.base.arrays import Array
from fourfold.base.counts import Counts, Weights
from fourfold.base.rows import Rows, joined
from fourfold.core.blocks import Block, BlockSummary, sort_rows
from fourfold.core.counting import count_cells
from fourfold.core.ranking import Ranking
from fourfold.inputs.columns import Roles
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample

_MARKS_PER_RUN = 1024


class RunQuantiles(NamedTuple):
    """Evenly spaced scores of a sorted run. Each stands for ``stride`` rows of its blocks."""

    scores: Array
    stride: int


@dataclass
class Totals:
    """What is remembered of the rows once their scores are put away."""

    cells: list[Counts] = field(default_factory=list)  # of each model of hard predictions
    marks: list[list[RunQuantiles]] = field(default_factory=list)  # by model of scores, then run

    def __bool__(self) -> bool:
        return bool(self.cells or self.marks)

    def absorb(self, other: "Totals") -> None:
        if not self:
            self.cells, self.marks = other.cells, other.marks
        elif other:
            self.cells = list(map(add, self.cells, other.cells))
            self.marks = list(map(add, self.marks, other.marks))

    def study(
        self,
        rankings: Iterable[Ranking],
        plan: "Plan",
        row_totals: RowTotals,
        roles: Roles,
        tally: Any,
    ) -> Study:
        return plan.study(rankings, self.cells, row_totals, roles, BatchRows(tally))


def sorted_runs(
    sample: Sample, plan: "Plan", totals: Totals
) -> Iterator[tuple[int, Block, BlockSummary]]:
    """Sort each model's scores, and add the rest of the sample to ``totals``."""
    if not len(sample.actual):
        return
    marks = []
    for model, lower in enumerate(plan.scores.values()):
        blocks, heads = sort_rows(sample.rows(model), lower)
        stride = max(sum(map(len, blocks)) // _MARKS_PER_RUN, 16)
        marks.append(
            [RunQuantiles(np.concatenate([block.every(stride) for block in blocks]), stride)]
        )
        yield from ((model, block, head) for block, head in zip(blocks, heads, strict=True))
    counts = (count_cells(sample.actual, flagged, sample.weights) for flagged in sample.predicted)
    totals.absorb(Totals(list(counts), marks))


class Slicer(NamedTuple):
    """Cuts one model's scores into slices of about equal size. Slice 0 is the strictest."""

    bounds: Array  # ascending. Each is the lowest score of a slice
    lower_is_positive: bool

    @classmethod
    def of(
        cls, marks: Sequence[RunQuantiles], rows: int, dtype: Any, lower_is_positive: bool
    ) -> "Slicer":
        scores = np.concatenate([run.scores for run in marks], dtype=dtype, casting="unsafe")
        order = scores.argsort()
        reached = np.concatenate([np.full(len(run.scores), run.stride) for run in marks])[
            order
        ].cumsum()
        places = reached.searchsorted(np.arange(rows, reached[-1], rows))
        return cls(np.unique(scores[order[places]]), lower_is_positive)

    @property
    def size(self) -> int:
        return len(self.bounds) + 1

    def slices_of(self, head: BlockSummary) -> range:
        """The slices that a block reaches into."""
        ends = self.bounds.searchsorted(
            np.array([head.first, head.last], self.bounds.dtype), side="right"
        )
        first, last = ends if self.lower_is_positive else len(self.bounds) - ends
        return range(first, last + 1)

    def piece(self, rows: Rows, number: int) -> Rows:
        """The part of a block's rows that belongs to a slice."""
        scores = rows.scores.astype(self.bounds.dtype, copy=False)
        place = number if self.lower_is_positive else len(self.bounds) - number
        rising = scores if self.lower_is_positive else scores[::-1]
        start = rising.searchsorted(self.bounds[place - 1]) if place else 0
        stop = rising.searchsorted(self.bounds[place]) if place < len(self.bounds) else len(scores)
        span = (
            slice(start, stop)
            if self.lower_is_positive
            else slice(len(scores) - stop, len(scores) - start)
        )

        def own(column: Any) -> Any:
            return None if column is None else column[span].copy()  # so that the block can go

        return Rows(
            own(scores), own(rows.actual), rows.weights and Weights(*map(own, rows.weights))
        )


def merged(
    pieces: Iterable[Rows], rows: int, lower_is_positive: bool
) -> tuple[list[Block], list[BlockSummary]]:
    """Sort one slice. A score that is tied in every run cannot be cut, but can be counted early."""
    waiting: list[Rows] = []
    limit, size = 2 * rows, 0
    for piece in pieces:
        waiting.append(piece)
        if (size := size + len(piece.scores)) > limit:
            waiting = [block.rows() for block in sort_rows(joined(waiting), lower_is_positive)[0]]
            size = sum(len(part.scores) for part in waiting)
            limit = max(limit, 2 * size)
    return sort_rows(joined(waiting), lower_is_positive) if size else ([], [])


@dataclass(frozen=True)
class Plan:
    scores: Mapping[str, bool]  # and whether lower is positive
    predictions: Sequence[str]
    by: Sequence[str]

    @classmethod
    def of(cls, roles: Roles, lower_is_positive: Any) -> "Plan":
        check_models([*roles.scores, *roles.predictions])
        return cls(directions(roles.scores, lower_is_positive), roles.predictions, roles.by)

    def study(
        self,
        rankings: Iterable[Ranking],
        cells: Iterable[Counts],
        totals: RowTotals,
        roles: Roles,
        rows: Any,
    ) -> Study:
        named = {"label": roles.label, "weight": roles.weight, "frequency": roles.frequency}
        return Study(
            describe(totals, {role: name for role, name in named.items() if name is not None}),
            {name: Sweep(r, totals) for name, r in zip(self.scores, rankings, strict=True)},
            {
                n: ConfusionMatrix.of(c, totals)
                for n, c in zip(self.predictions, cells, strict=True)
            },
            self.by,
            rows,
        )

    def in_memory(self, sample: Sample, totals: RowTotals, roles: Roles) -> Study:
        rankings = [Ranking.of(sample.rows(i), low) for i, low in enumerate(self.scores.values())]
        cells = [count_cells(sample.actual, p, sample.weights) for p in sample.predicted]
        return self.study(rankings, cells, totals, roles, MemoryRows(sample))


@dataclass(frozen=True)
class BatchRows:
    reduce: Any
    in_memory: None = None
