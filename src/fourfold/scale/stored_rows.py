"""Checked rows outside memory. Disk and Spark differ only in where the batches are."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from fourfold.analysis.row_source import RowSource
from fourfold.analysis.study import Directions
from fourfold.base.arrays import Array, DType
from fourfold.core.ranking import Ranking
from fourfold.inputs.columns import Numbers, position
from fourfold.inputs.roles import (
    CLUSTER,
    COST_FN,
    COST_FP,
    GROUP,
    PREDICTION,
    SCORE,
    AnyColumn,
    ByRole,
    ColumnNames,
)
from fourfold.inputs.sample import Sample
from fourfold.inputs.subjects import Subjects
from fourfold.scale.buckets import Deal, in_buckets
from fourfold.stats.sums import SumsBy


def are_needed_again(names: ColumnNames) -> bool:
    """Whether the analysis may come back to the rows. One model's sorted scores say all else."""
    several = len(names[SCORE] + names[PREDICTION]) > 1
    return several or any(names[role] for role in (GROUP, CLUSTER, COST_FP, COST_FN))


def portable(sample: Sample) -> Sample:
    """Without the way back to its source, which cannot be pickled and is needed no more."""

    def bare(_: object, column: AnyColumn) -> AnyColumn:
        column = replace(column, where=position)
        return replace(column, words=None) if isinstance(column, Numbers) else column

    return replace(sample, others=sample.others.map(bare))


def settled(subjects: Subjects, dtypes: Sequence[DType], sample: Sample) -> Sample:
    """A batch with what only all of them could tell: its subjects, and its scores' types."""
    return subjects.kept_in(sample).with_types(dtypes)


def prepared(changes: Sequence[Callable[[Sample], Sample]], sample: Sample) -> Sample:
    """A stored batch as its readers see it. It may be left with no rows."""
    for change in changes:
        sample = change(sample) if len(sample) else sample
    return sample


@dataclass(frozen=True, kw_only=True)
class StoredRows(RowSource):
    """Numbered batches, each of which is in a numbered bucket."""

    batch_rows: int  # that may be worked on at once
    range_rows: int  # that may be sorted at once
    cleanup: ExitStack  # for whatever is made from these rows
    changes: tuple[Callable[[Sample], Sample], ...] = ()
    in_memory: None = None

    @abstractmethod
    def sorted(self, directions: Directions) -> list[Ranking]:
        """The ranking of every score."""

    @abstractmethod
    def dealt(self, deal: Deal, buckets: int, most_rows: float) -> Self:
        """The rows in new buckets, whose pieces are joined into batches of at most so many."""

    @abstractmethod
    def of_buckets(self, buckets: range) -> Self: ...

    def changed(self, change: Callable[[Sample], Sample]) -> Self:
        return replace(self, changes=(*self.changes, change))

    def rankings(self, lower_is_positive: Mapping[int, bool]) -> dict[int, Ranking]:
        if not (places := list(lower_is_positive)):
            return {}
        directions = {str(place): lower for place, lower in lower_is_positive.items()}
        found = self.changed(partial(_only_scores, places)).sorted(directions)
        return dict(zip(places, found, strict=True))

    def by_group(self) -> Iterator[tuple[int | None, RowSource]]:
        layout = _Layout.of(self.reduce(_group_sizes), self.batch_rows)
        with self.cleanup.enter_context(ExitStack()) as of_all:
            rows = replace(self, cleanup=of_all).dealt(layout.deal, layout.size, self.batch_rows)
            if layout.of_small:
                yield None, rows.of_buckets(layout.of_small)
            for group, buckets in layout.of_large.items():
                with of_all.enter_context(ExitStack()) as of_one:
                    yield group, replace(rows.of_buckets(buckets), cleanup=of_one)


def _only_scores(places: Sequence[int], sample: Sample) -> Sample:
    present = {new: sample.present[old] for new, old in enumerate(places) if old in sample.present}
    scores = [sample.scores[place] for place in places]
    return replace(sample, scores=scores, predicted=(), others=ByRole({}), present=present)


def _group_sizes(sample: Sample) -> SumsBy[object, int]:
    (column,) = sample.by
    return SumsBy(zip(column.values, np.bincount(column.codes).tolist(), strict=True))


@dataclass(frozen=True)
class _Layout:
    """The buckets of the groups. Small groups share one, and a large group has several."""

    first: Array  # of each group
    count: Array
    of_small: range
    of_large: dict[int, range]

    @classmethod
    def of(cls, sizes: Mapping[object, int], most_rows: int) -> "_Layout":
        rows = np.array([sizes.get(group, 0) for group in range(len(sizes))])
        first, count = np.zeros(len(rows), np.intp), np.maximum(-(-rows // most_rows), 1)
        buckets, room = 0, 0
        for group in np.flatnonzero(count == 1).tolist():
            if rows[group] > room:
                buckets, room = buckets + 1, most_rows
            first[group], room = buckets - 1, room - rows[group]
        of_small, of_large = range(buckets), {}
        for group in np.flatnonzero(count > 1).tolist():
            first[group], buckets = buckets, buckets + int(count[group])
            of_large[group] = range(first[group], buckets)
        return cls(first, count, of_small, of_large)

    @property
    def size(self) -> int:
        return int((self.first + self.count).max())

    def deal(self, number: int, sample: Sample) -> Iterator[tuple[int, Sample]]:
        """A large group's rows of one batch stay together, and so its subjects stay whole."""
        (column,) = sample.by
        groups = np.array(column.values)
        buckets = self.first[groups] + hash((number,)) % self.count[groups]
        for bucket, rows in in_buckets(buckets.take(column.codes)):
            yield bucket, sample.only(rows)
