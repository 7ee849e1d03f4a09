"""A Spark frame is sorted and measured on the executors. Only counts reach the driver.

It uses DataFrame and Arrow operations alone, which Spark Connect has too. Every task is a pure
function of its partition, so a retry changes nothing.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from fourfold.analysis.contradictions import check_columns
from fourfold.analysis.recounts import Grouping, Recount
from fourfold.analysis.study import Study
from fourfold.core.blocks import Block
from fourfold.core.ranking import Ranking
from fourfold.inputs.arrays import as_categories, as_numbers
from fourfold.inputs.columns import Columns, Roles, find_column
from fourfold.inputs.sample import Sample, SampleReader
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.scale.ranges import Plan, Slicer, Totals, merged, sorted_runs

R = TypeVar("R")

RUN_ROWS = 1 << 21  # sorted at once in a task, and the size of a slice
_SCHEMA = "model int, place int, number int, content binary"
_NESTED = ("vector", "array", "struct", "map")
_FIRST_ROWS = 10_000
_REPORT = -1  # in place of a model: a record for the driver, not a block


def _record(model: int, place: int, number: int, content: object) -> pa.RecordBatch:
    numbers = [pa.array([value], pa.int32()) for value in (model, place, number)]
    binary = pa.array([pickle.dumps(content, protocol=5)], pa.binary())
    return pa.record_batch([*numbers, binary], names=["model", "place", "number", "content"])


def _contents(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, int, int, Any]]:
    for batch in batches:
        for model, place, number, content in zip(*batch.columns, strict=True):
            yield model.as_py(), place.as_py(), number.as_py(), pickle.loads(content.as_buffer())


def _reports(frame: Any) -> list[Any]:
    """The records meant for the driver, in order."""
    rows = sorted(
        frame.where(frame.model == _REPORT).collect(), key=lambda row: (row.place, row.number)
    )
    reports = [pickle.loads(row.content) for row in rows]
    for report in reports:
        if isinstance(report, InputError):
            raise InputError.of(report.message)  # in the user's language
    return reports


@dataclass(frozen=True)
class _Source:
    """How a task turns its partition into samples."""

    roles: Roles
    names: list[str]
    reader: SampleReader

    def samples(self, batches: Iterable[pa.RecordBatch], reader: SampleReader) -> Iterator[Sample]:
        waiting, rows, done = [], 0, 0
        for batch in batches:
            waiting.append(batch)
            if (rows := rows + len(batch)) * len(self.names) >= 2 * RUN_ROWS:
                yield reader.take(self.columns(pa.Table.from_batches(waiting), done))
                waiting, rows, done = [], 0, done + rows
        if rows:
            yield reader.take(self.columns(pa.Table.from_batches(waiting), done))

    def columns(self, table: pa.Table, start: int) -> Columns:
        def where(index: int) -> Message:
            return Message("input.in_partition", index=start + index, partition=_partition())

        def column(convert: Any, name: str | None) -> Any:
            if name is None:
                return None
            return convert(table.column(self.names.index(name)), name, where=where)

        roles, numbers = self.roles, partial(as_numbers, missing=self.reader.words)
        return Columns(
            column(as_categories, roles.label),
            [column(numbers, name) for name in roles.scores],
            [column(as_categories, name) for name in roles.predictions],
            column(numbers, roles.weight),
            column(numbers, roles.frequency),
            [column(as_categories, name) for name in roles.by],
        )


def _partition() -> int:
    from pyspark import TaskContext

    return int(TaskContext.get().partitionId())


def _sort_partition(
    source: _Source, plan: Plan, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    reader, totals = source.reader.anew(), Totals()
    try:
        for sample in source.samples(batches, reader):
            for column in sample.by:
                Grouping.check(column)
            for model, block, head in sorted_runs(sample, plan, totals):
                yield _record(model, 0, 0, (block, head))
        yield _record(_REPORT, _partition(), 0, (reader, totals))
    except InputError as error:  # raised here, it would be retried and reach the user as a trace
        yield _record(_REPORT, _partition(), 0, error)


def _cut_blocks(
    slicers: Sequence[Slicer], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for model, _, _, (block, head) in _contents(batches):
        rows = block.rows()
        for place in slicers[model].slices_of(head):
            yield _record(model, place, 0, slicers[model].piece(rows, place))


def _merge_slice(slicers: Sequence[Slicer], table: pa.Table) -> pa.Table:
    model, place = table["model"][0].as_py(), table["place"][0].as_py()
    pieces = (piece for *_, piece in _contents(table.to_batches()))
    blocks, heads = merged(pieces, RUN_ROWS, slicers[model].lower_is_positive)
    records = [_record(model, place, number, block) for number, block in enumerate(blocks)]
    return pa.Table.from_batches([*records, _record(_REPORT, place, model, (model, place, heads))])


@dataclass(frozen=True)
class _SparkStore:
    frame: Any  # one model's blocks
    addresses: list[tuple[int, int]]  # each block's slice, and its number within that

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        wanted = {self.addresses[number]: number for number in numbers}

        def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for _, place, number, block in _contents(batches):
                if (place, number) in wanted:
                    yield _record(_REPORT, place, number, work(wanted[place, number], block))

        frame = self.frame
        if len(wanted) <= 1000:
            frame = frame.where(
                (frame.place.cast("long") * 2**20 + frame.number).isin(
                    [p * 2**20 + n for p, n in wanted]
                )
            )
        results = _reports(frame.mapInArrow(task, _SCHEMA))
        if len(results) != len(wanted):
            raise InputError("input.unstable_rows")
        return results


def _selected(frame: Any, roles: Roles) -> tuple[Any, Roles, list[str]]:
    """Only the columns that are needed, and the roles in the frame's own spelling."""
    if roles.label is None:
        raise InputError("input.no_label", option=Option("y_true"))
    roles = roles.renamed(partial(find_column, columns=frame.columns))
    names, types = list(dict.fromkeys(roles.names)), dict(frame.dtypes)
    columns = []
    for name in names:
        column = frame["`" + name.replace("`", "``") + "`"]
        if types[name].startswith(_NESTED):
            raise InputError("input.nested_column", name=Quoted(name), kind=types[name])
        is_number = name in (*roles.scores, roles.weight, roles.frequency)
        columns.append(
            column.cast("double") if is_number and types[name].startswith("decimal") else column
        )
    return frame.select(*(c.alias(f"c{i}") for i, c in enumerate(columns))), roles, names


@contextmanager
def spark_dataset(
    frame: Any, roles: Roles, reader: SampleReader, lower_is_positive: Any
) -> Iterator[Study]:
    whole = frame
    frame, roles, names = _selected(whole, roles)
    plan, source = Plan.of(roles, lower_is_positive), _Source(roles, names, reader.anew())
    with ExitStack() as cleanup:

        def kept(made: Any) -> Any:
            cleanup.callback(made.unpersist)
            return made.persist()

        if plan.by or len(plan.scores) + len(plan.predictions) > 1:
            frame = kept(
                frame
            )  # these take a second pass, and a query may give other rows each time
        runs = kept(frame.mapInArrow(partial(_sort_partition, source, plan), _SCHEMA))
        totals = Totals()
        for seen, counted in _reports(runs):
            reader.absorb(seen)
            totals.absorb(counted)
        reader.finish()
        rankings = _rankings(runs, plan, totals, kept) if plan.scores else []
        study = totals.study(
            rankings, plan, reader.row_totals, roles, partial(_tally, frame, source)
        )
        check_columns(
            study, partial(_first_rows, whole, source), reader.rule, label_was_picked=False
        )
        yield study


def _first_rows(frame: Any, source: _Source, wanted: Callable[[str], bool]) -> Columns:
    """A few rows, with the ``wanted`` spare columns as further predictions."""
    roles = source.roles
    spare = [
        name
        for name, kind in frame.dtypes
        if wanted(name) and name not in roles.names and not kind.startswith(_NESTED)
    ]
    frame, roles, names = _selected(frame, replace(roles, predictions=(*roles.predictions, *spare)))
    return _Source(roles, names, source.reader).columns(frame.limit(_FIRST_ROWS).toArrow(), 0)


def _rankings(runs: Any, plan: Plan, totals: Totals, kept: Callable[[Any], Any]) -> list[Ranking]:
    dtypes = [np.result_type(*{run.scores.dtype for run in marks}) for marks in totals.marks]
    slicers = list(
        map(Slicer.of, totals.marks, [RUN_ROWS] * len(dtypes), dtypes, plan.scores.values())
    )
    pieces = runs.where(runs.model != _REPORT).mapInArrow(partial(_cut_blocks, slicers), _SCHEMA)
    spread = pieces.repartition(sum(slicer.size for slicer in slicers), "model", "place")
    blocks = kept(
        spread.groupBy("model", "place").applyInArrow(lambda t: _merge_slice(slicers, t), _SCHEMA)
    )
    reports, rankings = _reports(blocks), []
    for model, slicer in enumerate(slicers):
        own = [(place, heads) for owner, place, heads in reports if owner == model]
        addresses = [(place, number) for place, heads in own for number in range(len(heads))]
        store = _SparkStore(blocks.where(blocks.model == model), addresses)
        rankings.append(
            Ranking(
                store,
                [h for _, heads in own for h in heads],
                dtypes[model],
                slicer.lower_is_positive,
            )
        )
    return rankings


def _tally(frame: Any, source: _Source, count: Callable[[Sample], Recount]) -> Recount:
    def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        samples = source.samples(batches, source.reader.anew())
        try:
            if counted := [count(sample) for sample in samples if len(sample.actual)]:
                yield _record(_REPORT, _partition(), 0, reduce(add, counted))
        except InputError as error:
            yield _record(_REPORT, _partition(), 0, error)

    tallies: list[Recount] = _reports(frame.mapInArrow(task, _SCHEMA))
    return reduce(add, tallies)
