"""A Spark frame is sorted and measured on the executors, and sends the driver its counts.

It uses DataFrame and Arrow operations alone, which Spark Connect has too. Every task is a pure
function of its partition, so a retry changes nothing.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple, TypeAlias, TypeVar

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from fourfold.analysis.options import Options
from fourfold.analysis.recounts import Grouping
from fourfold.analysis.study import A, Directions, Study, directions_of
from fourfold.base.arrays import DType
from fourfold.core.blocks import Block
from fourfold.core.ranking import Ranking
from fourfold.inputs.columns import Numbers, find_column
from fourfold.inputs.names import spare_names
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.reader import SampleReader
from fourfold.inputs.roles import GROUP, LABEL, PREDICTION, AnyColumn, AnyRole, ColumnNames, Columns
from fourfold.inputs.sample import Sample
from fourfold.inputs.tables import SOME_ROWS, SomeRows, as_column
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.scale.ranges import Runs, ScoreRanges, sort_range, sort_run

R = TypeVar("R")
Batches: TypeAlias = Iterable[pa.RecordBatch]

RUN_ROWS = 1 << 21  # sorted at once in a task, and the size of a score range
_NESTED = ("vector", "array", "struct", "map")
_SCHEMA = "model int, place int, number int, content binary"
_REPORT = -1  # in place of a model: a record for the driver, not a block


class _Record(NamedTuple):
    """A row of the frames that the tasks pass on, with any Python object as its content."""

    model: int
    place: int  # a score range, or the partition that reports
    number: int
    content: Any

    def packed(self) -> pa.RecordBatch:
        numbers = [pa.array([n], pa.int32()) for n in (self.model, self.place, self.number)]
        binary = pa.array([pickle.dumps(self.content, protocol=5)], pa.binary())
        return pa.record_batch([*numbers, binary], names=self._fields)


def _unpacked(batches: Batches) -> Iterator[_Record]:
    for batch in batches:
        for model, place, number, content in zip(*batch.columns, strict=True):
            found = pickle.loads(content.as_buffer())
            yield _Record(model.as_py(), place.as_py(), number.as_py(), found)


def _report(content: object) -> pa.RecordBatch:
    """An error is reported too: raised in a task, it would be retried and end as a trace."""
    return _Record(_REPORT, TaskContext.get().partitionId(), 0, content).packed()


def _reports(frame: DataFrame) -> list[Any]:
    """The contents of the records that are meant for the driver, in order."""
    rows = frame.where(frame.model == _REPORT).collect()
    rows.sort(key=lambda row: (row.place, row.number))
    reports = [pickle.loads(row.content) for row in rows]
    for report in reports:
        if isinstance(report, InputError):
            raise InputError.of(report.message)  # in the user's language
    return reports


def _selected(frame: DataFrame, names: ColumnNames) -> DataFrame:
    """Only the columns that are needed, one for each use of a name."""
    types, columns = dict(frame.dtypes), []
    for place, (role, name) in enumerate(names):
        column = frame["`" + name.replace("`", "``") + "`"]
        if types[name].startswith(_NESTED):
            raise InputError("input.nested_column", name=Quoted(name), kind=types[name])
        is_decimal = role.kind is Numbers and types[name].startswith("decimal")
        columns.append((column.cast("double") if is_decimal else column).alias(f"c{place}"))
    return frame.select(*columns)


def _columns(table: pa.Table, names: ColumnNames, reading: ReadingOptions, start: int) -> Columns:
    selected = iter(table.columns)

    def where(index: int) -> Message:
        partition = TaskContext.get().partitionId()
        return Message("input.in_partition", index=start + index, partition=partition)

    def column(role: AnyRole, name: str) -> AnyColumn:
        return as_column(role, next(selected), name, where, reading.missing_values)

    return names.map(column)


def _samples(batches: Batches, names: ColumnNames, reader: SampleReader) -> Iterator[Sample]:
    """A partition's rows, a memoryful at a time."""

    def tables() -> Iterator[pa.Table]:
        waiting, cells = [], 0
        for batch in batches:
            waiting.append(batch)
            cells += batch.num_rows * batch.num_columns
            if cells >= 2 * RUN_ROWS:
                yield pa.Table.from_batches(waiting)
                waiting, cells = [], 0
        if cells:
            yield pa.Table.from_batches(waiting)

    done = 0
    for table in tables():
        sample = reader.take(_columns(table, names, reader.options, done))
        done += table.num_rows
        for column in sample.by:
            Grouping.check(column)
        if len(sample):
            yield sample


def _sort_partition(
    names: ColumnNames, reading: ReadingOptions, directions: Directions, batches: Batches
) -> Batches:
    reader, runs = SampleReader(reading), []
    try:
        for sample in _samples(batches, names, reader):
            run, blocks = sort_run(sample, directions)
            runs.append(run)
            yield from (_Record(block.model, 0, 0, block).packed() for block in blocks)
        yield _report((reader, runs))
    except InputError as error:
        yield _report(error)


def _cut_blocks(ranges: Sequence[ScoreRanges], batches: Batches) -> Batches:
    for record in _unpacked(batches):
        model, block, summary = record.content
        rows = block.rows()
        for place in ranges[model].reached_by(summary):
            yield _Record(model, place, 0, ranges[model].within(rows, place)).packed()


def _merge_range(ranges: Sequence[ScoreRanges], table: pa.Table) -> pa.Table:
    model, place = table["model"][0].as_py(), table["place"][0].as_py()
    pieces = (record.content for record in _unpacked(table.to_batches()))
    blocks, summaries = sort_range(pieces, RUN_ROWS, ranges[model].lower_is_positive)
    records = [_Record(model, place, number, block) for number, block in enumerate(blocks)]
    records.append(_Record(_REPORT, place, model, (model, place, summaries)))
    return pa.Table.from_batches([record.packed() for record in records])


@dataclass(frozen=True)
class _SparkStore:
    frame: DataFrame  # one model's blocks
    addresses: list[tuple[int, int]]  # each block's score range, and its number within that

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        wanted = {self.addresses[number]: number for number in numbers}

        def task(batches: Batches) -> Batches:
            for _, place, number, block in _unpacked(batches):
                if (place, number) in wanted:
                    done = work(wanted[place, number], block)
                    yield _Record(_REPORT, place, number, done).packed()

        frame = self.frame
        if len(wanted) <= 1000:
            address = frame.place.cast("long") * 2**20 + frame.number
            frame = frame.where(address.isin([place * 2**20 + number for place, number in wanted]))
        results = _reports(frame.mapInArrow(task, _SCHEMA))
        if len(results) != len(wanted):
            raise InputError("input.unstable_rows")
        return results


@dataclass(frozen=True)
class _SparkRows:
    frame: DataFrame
    names: ColumnNames
    reading: ReadingOptions
    dtypes: Sequence[DType]
    in_memory: None = None

    def reduce(self, count: Callable[[Sample], A]) -> A:
        names, reading, dtypes = self.names, self.reading, self.dtypes  # a task cannot take a frame

        def task(batches: Batches) -> Batches:
            samples = _samples(batches, names, SampleReader(reading))
            try:
                if counted := [count(sample.with_types(dtypes)) for sample in samples]:
                    yield _report(reduce(add, counted))
            except InputError as error:
                yield _report(error)

        counts: list[A] = _reports(self.frame.mapInArrow(task, _SCHEMA))
        return reduce(add, counts)


def study_on_spark(
    table: DataFrame, names: ColumnNames, options: Options, cleanup: ExitStack
) -> tuple[Study, SomeRows]:
    if not names[LABEL]:
        raise InputError("input.no_label", option=Option("y_true"))
    names = names.map(lambda _, name: find_column(name, table.columns))
    frame, reading = _selected(table, names), options.reading
    directions = directions_of(names, options)
    if names[GROUP] or len(directions) + len(names[PREDICTION]) > 1:
        frame = _cached(frame, cleanup)  # these take a second pass, in which a query may differ
    sort = partial(_sort_partition, names, reading, directions)
    sorted_runs = _cached(frame.mapInArrow(sort, _SCHEMA), cleanup)
    reader, parts = SampleReader(reading), []
    for partition_reader, partition_runs in _reports(sorted_runs):
        reader.absorb(partition_reader)
        parts += partition_runs
    totals = reader.finish()
    runs: Runs = reduce(add, parts)
    ranges = runs.ranges(directions, RUN_ROWS)
    rankings = _rankings(sorted_runs, ranges, cleanup) if ranges else []
    rows = _SparkRows(frame, names, reading, runs.dtypes)
    study = Study.of(names, totals, rankings, runs.counts, rows)
    return study, partial(_some_rows, table, names, reading)


def _cached(frame: DataFrame, cleanup: ExitStack) -> DataFrame:
    cleanup.callback(frame.unpersist)
    return frame.persist()


def _rankings(runs: DataFrame, ranges: list[ScoreRanges], cleanup: ExitStack) -> list[Ranking]:
    pieces = runs.where(runs.model != _REPORT).mapInArrow(partial(_cut_blocks, ranges), _SCHEMA)
    by_range = pieces.repartition(sum(own.size for own in ranges), "model", "place")
    merged = by_range.groupBy("model", "place").applyInArrow(
        lambda table: _merge_range(ranges, table), _SCHEMA
    )
    blocks = _cached(merged, cleanup)
    reports, rankings = _reports(blocks), []
    for model, own in enumerate(ranges):
        found = {place: summaries for owner, place, summaries in reports if owner == model}
        addresses = [(place, number) for place in found for number in range(len(found[place]))]
        store = _SparkStore(blocks.where(blocks.model == model), addresses)
        summaries = [found[place][number] for place, number in addresses]
        rankings.append(Ranking(store, summaries, own.bounds.dtype, own.lower_is_positive))
    return rankings


def _some_rows(table: DataFrame, names: ColumnNames, reading: ReadingOptions) -> Columns:
    simple = [name for name, kind in table.dtypes if not kind.startswith(_NESTED)]
    names |= {PREDICTION: [*names[PREDICTION], *spare_names(simple, names.values)]}
    return _columns(_selected(table, names).limit(SOME_ROWS).toArrow(), names, reading, 0)
