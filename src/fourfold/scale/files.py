"""Files are read in batches, and evaluated in memory or, past a budget, from disk."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

from fourfold.analysis.contradictions import check_columns
from fourfold.analysis.recounts import Grouping, Recount
from fourfold.analysis.study import Study
from fourfold.core.blocks import BlockSummary
from fourfold.core.ranking import Ranking
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.batches import ScoreType, join_samples
from fourfold.inputs.columns import Roles
from fourfold.inputs.files import DataFile, open_data
from fourfold.inputs.sample import Sample, SampleReader
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.scale.disk_store import DiskStore
from fourfold.scale.memory import memory_budget
from fourfold.scale.ranges import Plan, Slicer, Totals, merged, sorted_runs

_BATCH_BYTES = 64 << 20  # whatever the budget, since smaller batches are only slower
_FEWEST_SLICE_ROWS, _SLICE_ROWS = 1 << 18, 1 << 22
_SORTING = 128  # bytes that a row can take while it is sorted with a weight


def _bytes_per_row(roles: Roles, bootstrap: bool) -> int:
    """The most that a row can take at any moment of an evaluation in memory."""
    models, weights = (
        len(roles.scores),
        sum(name is not None for name in (roles.weight, roles.frequency)),
    )
    held = 1 + 8 * models + len(roles.predictions) + 12 * weights + 12 * len(roles.by)
    sorted_scores = models * (40 if weights else 24)
    comparing = 130 + 16 * min(models, 5) if models > 1 else 0
    return 2 * held + sorted_scores + max(32, comparing, 160 * bool(roles.by), 300 * bootstrap)


@contextmanager
def file_dataset(
    paths: Sequence[str | os.PathLike[str]],
    roles: Roles,
    reader: SampleReader,
    lower_is_positive: Any,
    bootstrap: bool,
    memory: int | str | None = None,
    **reading: Any,
) -> Iterator[Study]:
    refuse_stranded_polars()
    budget = memory_budget(memory)
    with ExitStack() as cleanup:
        file = cleanup.enter_context(
            open_data(
                paths, roles, pos_label=reader.rule.pos_label, missing=reader.words, **reading
            )
        )
        plan = Plan.of(file.roles, lower_is_positive)
        study = _Reader(file, plan, reader, budget, cleanup).read(
            _bytes_per_row(file.roles, bootstrap)
        )
        check_columns(study, file.first_rows, reader.rule, label_was_picked=roles.label is None)
        about: dict[str, Any] = {
            "source": file.description,
            "source_details": file.details,
            "remarks": file.remarks,
        }
        yield replace(study, data=replace(study.data, paths=file.paths, **about))


class _Reader:
    def __init__(
        self, file: DataFile, plan: Plan, reader: SampleReader, budget: int, cleanup: ExitStack
    ) -> None:
        self.file, self.plan, self.reader = file, plan, reader
        self.budget, self.cleanup = budget, cleanup
        self.types = [ScoreType(name) for name in plan.scores]
        self.totals = Totals()
        self.runs: list[
            tuple[DiskStore, list[BlockSummary]]
        ] = []  # each model's blocks, run after run

    def _samples(self, reader: SampleReader) -> Iterator[Sample]:
        batches = self.file.batches(_BATCH_BYTES)
        return map(reader.take, self.cleanup.enter_context(closing(batches)))  # type: ignore[type-var]

    def read(self, bytes_per_row: int) -> Study:
        waiting: list[Sample] = []
        rows = 0
        for sample in self._samples(self.reader):
            for column in sample.by:
                Grouping.check(column)
            if self.reader.missing or not len(sample.actual):
                continue  # a missing value is an error, but how many there are is part of it
            for kind, scores in zip(self.types, sample.scores, strict=True):
                kind.see(scores)
            waiting.append(sample)
            if (rows := rows + len(sample.actual)) * bytes_per_row > self.budget:
                self._spill(self._joined(waiting))
                rows = 0
        self.reader.finish()
        row_totals, roles = self.reader.row_totals, self.file.roles
        if not self.totals:
            return self.plan.in_memory(self._joined(waiting), row_totals, roles)
        if waiting:
            self._spill(self._joined(waiting))
        rankings = map(self._merge, range(len(self.runs)))
        return self.totals.study(rankings, self.plan, row_totals, roles, self._tally)

    def _joined(self, waiting: list[Sample]) -> Sample:
        sample = join_samples(waiting, [kind.dtype for kind in self.types])
        waiting.clear()
        return sample

    def _shelf(self) -> DiskStore:
        return self.cleanup.enter_context(closing(DiskStore()))

    def _spill(self, sample: Sample) -> None:
        self.runs = self.runs or [(self._shelf(), []) for _ in self.plan.scores]
        for model, block, head in sorted_runs(sample, self.plan, self.totals):
            self.runs[model][0].add(block)
            self.runs[model][1].append(head)

    def _merge(self, model: int) -> Ranking:
        (runs, run_heads), lower = self.runs[model], list(self.plan.scores.values())[model]
        rows, dtype = (
            max(min(self.budget // (2 * _SORTING), _SLICE_ROWS), _FEWEST_SLICE_ROWS),
            self.types[model].dtype,
        )
        slicer = Slicer.of(self.totals.marks[model], rows, dtype, lower)
        members: list[list[int]] = [[] for _ in range(slicer.size)]
        for number, head in enumerate(run_heads):
            for place in slicer.slices_of(head):
                members[place].append(number)
        shelf, heads = self._shelf(), []
        with closing(runs), progress(Message("result.sorting"), slicer.size) as advance:
            for place, numbers in enumerate(members):
                pieces = (slicer.piece(runs[number].rows(), place) for number in numbers)
                blocks, more = merged(pieces, rows, lower)
                for block in blocks:
                    shelf.add(block)
                heads += more
                advance(1)
        return Ranking(shelf, heads, dtype, lower)

    def _tally(self, count: Callable[[Sample], Recount]) -> Recount:
        """Read the file again, now that the thresholds are known."""
        dtypes = [kind.dtype for kind in self.types]
        samples = self._samples(self.reader.anew())
        return reduce(add, (count(join_samples([s], dtypes)) for s in samples if len(s.actual)))
