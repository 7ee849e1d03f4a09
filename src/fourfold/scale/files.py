"""The rows of files stay in memory if they fit. Otherwise each memoryful is sorted on disk."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from fourfold.analysis.groups.grouping import Grouping
from fourfold.analysis.options import Options
from fourfold.analysis.study import Study, directions_of
from fourfold.inputs.roles import CLUSTER, SCORE
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample, join_samples
from fourfold.inputs.selection import NO_CONDITIONS, Selection
from fourfold.inputs.sides_reader import SidesReader
from fourfold.inputs.subjects import IdCounts, IdRows, Subjects
from fourfold.scale.buckets import rejoined, subject_keys, whole_subjects
from fourfold.scale.disk import DiskSort, DiskStore, new_store, rows_of_a_range
from fourfold.scale.disk_rows import DiskRows
from fourfold.scale.memory import bytes_per_row
from fourfold.scale.sides import count_ids, find_subjects, joined_sides, names_with, sides_in_memory
from fourfold.scale.stored_rows import are_needed_again, portable, settled
from fourfold.threads import spans

if TYPE_CHECKING:
    from fourfold.inputs.files import DataFile

_BATCH_BYTES = 64 << 20  # whatever the memory budget, since smaller batches are only slower


class FileStudy:
    """Reads the files once, and decides on the way whether their rows fit in memory."""

    def __init__(
        self,
        file: "DataFile",
        selection: Selection,
        budget: int,
        options: Options,
        cleanup: ExitStack,
    ) -> None:
        self._file, self._budget, self._options, self._cleanup = file, budget, options, cleanup
        self._reader = SidesReader(selection, options.reading)
        self._directions = directions_of(file.names, options)
        self._range_rows, sides = rows_of_a_range(budget), self._reader.sides
        self._disks = [DiskSort(self._directions, self._range_rows, cleanup) for _ in sides]
        self._store: DiskStore[Sample] | None = None  # for the checked rows, once they go to disk
        self._batches: list[list[int]] = [[] for _ in sides]  # the numbers of each side's in it
        self._waiting: list[list[Sample]] = [[] for _ in self._reader.sides]

    def read(self) -> Study:
        file, reader = self._file, self._reader
        # A column of ids that turn out distinct must not be what sends the rows to disk.
        most_rows = self._most_rows(has_subjects=bool(file.names[CLUSTER]) and not file.infers)
        for samples in map(reader.take, file.batches(_BATCH_BYTES, reader.selection)):
            for sample, waiting in zip(samples, self._waiting, strict=True):
                for column in sample.by:
                    Grouping.check(column)
                # A missing value is an error, but their number is part of it, so reading goes on.
                if len(sample) and not reader.has_missing:
                    waiting.append(sample)
            if self._rows_waiting > most_rows:
                self._put_on_disk()
        totals = reader.finish()
        if any(disk.runs for disk in self._disks):
            self._put_on_disk()
            counts = [self._count_ids_on_disk(p) for p in range(len(file.names[CLUSTER]))]
            return self._from_disk(self._subjects(counts), totals)
        sides = [self._joined(waiting) for waiting in self._waiting]
        subjects = self._subjects(count_ids(sides))
        if subjects.counts and sum(map(len, sides)) > self._most_rows(has_subjects=True):
            for side in range(len(sides)):
                self._add(side, sides.pop(0))
            return self._from_disk(subjects, totals)
        directions = self._directions
        return sides_in_memory(file.names, sides, totals, directions, subjects, reader.selection)

    def _most_rows(self, *, has_subjects: bool) -> float:
        bootstrap = bool(self._options.methods.bootstrap)
        names = self._file.names | NO_CONDITIONS | {CLUSTER: []}
        return self._budget / bytes_per_row(names, bootstrap=bootstrap, has_subjects=has_subjects)

    def _batch_rows(self, *, has_subjects: bool) -> int:
        rows = self._most_rows(has_subjects=has_subjects)
        return math.ceil(rows * max(_BATCH_BYTES / self._budget, 1))

    @property
    def _rows_waiting(self) -> int:
        return sum(len(sample) for waiting in self._waiting for sample in waiting)

    def _joined(self, waiting: list[Sample]) -> Sample:
        sample = join_samples(waiting, self._file.names[SCORE])
        waiting.clear()
        return sample

    def _put_on_disk(self) -> None:
        for side, waiting in enumerate(self._waiting):
            if waiting:
                self._add(side, self._joined(waiting))

    def _add(self, side: int, sample: Sample) -> None:
        self._disks[side].add(sample)
        self._store = self._store or new_store(self._cleanup)
        if are_needed_again(self._file.names):
            sample = portable(sample)
            for rows in spans(len(sample), self._batch_rows(has_subjects=False)):
                self._batches[side].append(
                    self._store.add(sample.only(np.arange(rows.start, rows.stop)))
                )

    def _count_ids_on_disk(self, place: int) -> IdCounts:
        """Of one of the columns that may name the subjects."""
        store = self._store
        assert store
        ids = (IdRows.of(store[n], side) for side, own in enumerate(self._batches) for n in own)
        most_rows = self._most_rows(has_subjects=False)
        together = whole_subjects(ids, lambda rows: rows.keys[place], IdRows.joined, most_rows)
        return reduce(add, (IdCounts.of(rows, place) for rows in together))

    def _subjects(self, counts: Sequence[IdCounts]) -> Subjects:
        file = self._file
        return find_subjects(file.names[CLUSTER], counts, self._options, file.infers, file.counters)

    def _from_disk(self, subjects: Subjects, totals: Sequence[RowTotals]) -> Study:
        names, studies = names_with(subjects, self._file.names), []
        for side, (disk, own) in enumerate(zip(self._disks, totals, strict=True)):
            assert disk.runs and self._store  # a side without rows was refused
            rankings, is_clustered = disk.rankings(), subjects.repeat_in(side, own.rows)
            rows = DiskRows(
                store=self._store,
                buckets=[self._batches[side]],
                batch_rows=self._batch_rows(has_subjects=is_clustered),
                range_rows=self._range_rows,
                cleanup=self._cleanup,
                changes=(partial(settled, subjects, disk.runs.dtypes),),
            )
            rows = _by_subject(rows) if is_clustered else rows
            studies.append(Study.of(names, own, rankings, disk.runs.counts, rows))
        return joined_sides(studies, subjects, self._reader.selection)


def _by_subject(rows: DiskRows) -> DiskRows:
    with closing(rows.batches()) as batches:
        samples = (sample for _, sample in batches)
        return rows.holding([whole_subjects(samples, subject_keys, rejoined, rows.batch_rows)])
