"""A Spark frame is sorted and measured on the executors, and sends the driver its counts.

It uses DataFrame and Arrow operations alone, which Spark Connect has too. Every task is a pure
function of its partition, so a retry changes nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import TypeVar

from pyspark.sql import DataFrame

from fourfold.analysis.options import Options
from fourfold.analysis.study import A, Directions, RowSource, Study, directions_of
from fourfold.base.arrays import DType
from fourfold.core.blocks import Block
from fourfold.core.ranking import Ranking
from fourfold.inputs.by import By, columns_of, names_of
from fourfold.inputs.columns import find_column, one_line
from fourfold.inputs.roles import CLUSTER, COST_FN, COST_FP, GROUP, LABEL, PREDICTION, ColumnNames
from fourfold.inputs.sample import Sample
from fourfold.inputs.selection import Selection
from fourfold.inputs.subjects import Subjects
from fourfold.inputs.tables import SomeRows
from fourfold.language import InputError, Option
from fourfold.scale.ranges import Runs, ScoreRanges, sort_range, sort_run
from fourfold.scale.sides import find_subjects, joined_sides, names_with
from fourfold.scale.spark_arguments import with_elements
from fourfold.scale.spark_columns import PartitionReader, possible_ids, selected
from fourfold.scale.spark_records import (
    REPORT,
    ROWS,
    SCHEMA,
    Batches,
    Record,
    cached,
    report,
    reports,
    shuffled,
    unpacked,
)
from fourfold.scale.spark_subjects import SubjectRows, count_ids, reduced
from fourfold.scale.subjects import portable

R = TypeVar("R")

RUN_ROWS = 1 << 21  # sorted at once in a task, and the size of a score range


def _sort_partition(source: PartitionReader, directions: Directions, batches: Batches) -> Batches:
    """Each record's number is the side that its rows are on."""
    reader, runs = source.new_reader(), []
    try:
        for side, sample in source.samples(batches, reader):
            run, blocks = sort_run(sample, directions)
            runs.append((side, run))
            yield from (Record(block.model, 0, side, block).packed() for block in blocks)
            if sample.others[CLUSTER]:
                yield Record(ROWS, 0, side, portable(sample)).packed()
        yield report((reader, runs))
    except InputError as error:
        yield report(error)


def _cut_blocks(ranges: Sequence[ScoreRanges], batches: Batches) -> Batches:
    for record in unpacked(batches):
        model, block, summary = record.content
        rows = block.rows()
        for place in ranges[model].reached_by(summary):
            yield Record(model, place, 0, ranges[model].within(rows, place)).packed()


def _merge_range(
    ranges: Sequence[ScoreRanges], model: int, place: int, pieces: Iterator[Record]
) -> Iterator[Record]:
    rows = (piece.content for piece in pieces)
    blocks, summaries = sort_range(rows, RUN_ROWS, ranges[model].lower_is_positive)
    yield from (Record(model, place, number, block) for number, block in enumerate(blocks))
    yield Record(REPORT, place, model, (model, place, summaries))


@dataclass(frozen=True)
class _SparkStore:
    frame: DataFrame  # one model's blocks
    addresses: list[tuple[int, int]]  # each block's score range, and its number within that

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        wanted = {self.addresses[number]: number for number in numbers}

        def task(batches: Batches) -> Batches:
            for _, place, number, block in unpacked(batches):
                if (place, number) in wanted:
                    done = work(wanted[place, number], block)
                    yield Record(REPORT, place, number, done).packed()

        frame = self.frame
        if len(wanted) <= 1000:
            address = frame.place.cast("long") * 2**20 + frame.number
            frame = frame.where(address.isin([place * 2**20 + number for place, number in wanted]))
        results = reports(frame.mapInArrow(task, SCHEMA))
        if len(results) != len(wanted):
            raise InputError("input.unstable_rows")
        return results


@dataclass(frozen=True)
class _SparkRows:
    """One side's rows, which are read again whenever they are counted."""

    frame: DataFrame
    source: PartitionReader
    side: int
    subjects: Subjects
    dtypes: Sequence[DType]
    in_memory: None = None

    def reduce(self, count: Callable[[Sample], A]) -> A:
        # A task cannot take a frame, and so not this object.
        source, side, subjects, dtypes = self.source, self.side, self.subjects, self.dtypes

        def samples(batches: Batches) -> Iterator[Sample]:
            for own, sample in source.samples(batches, source.new_reader()):
                if own == side:
                    yield subjects.kept_in(sample).with_types(dtypes)

        return reduced(self.frame, samples, count)


def study_on_spark(
    table: DataFrame, names: ColumnNames, selection: Selection, options: Options, cleanup: ExitStack
) -> tuple[Study, SomeRows]:
    if not names[LABEL]:
        raise InputError("input.no_label", option=Option("y_true"))
    if (shown := [one_line(name) for name in table.columns]) != table.columns:
        table = table.toDF(*shown)
    table = with_elements(table, names, options.reading)
    breakdowns = [By.of(text, table.columns) for text in names[GROUP]]
    names |= {GROUP: columns_of(breakdowns)}
    names = names.map(lambda _, name: find_column(name, table.columns))
    if infers := not (options.independent or names[CLUSTER]):
        names |= {CLUSTER: possible_ids(table, names, options.reading)}
    source = PartitionReader(names, breakdowns, selection, options.reading, infers, RUN_ROWS)
    frame, directions = selected(table, names), directions_of(names, options)
    has_costs = names[COST_FP] or names[COST_FN]
    if has_costs or names[GROUP] or len(directions) + len(names[PREDICTION]) > 1:
        frame = cached(frame, cleanup)  # these take a second pass, in which a query may differ
    sort = partial(_sort_partition, source, directions)
    sorted_runs = cached(frame.mapInArrow(sort, SCHEMA), cleanup)
    reader, parts = source.new_reader(), []
    for partition_reader, partition_runs in reports(sorted_runs):
        reader.absorb(partition_reader)
        parts += partition_runs
    totals = reader.finish()
    # A bucket holds as many cells as a task reads at once.
    buckets = reader.rows_taken * len(names.values) // (2 * RUN_ROWS) + 1
    counts = count_ids(sorted_runs, len(names[CLUSTER]), buckets) if names[CLUSTER] else []
    subjects, studies = find_subjects(names[CLUSTER], counts, options, infers), []
    names |= {GROUP: names_of(breakdowns, names[GROUP])}
    for side, own in enumerate(totals):
        runs: Runs = reduce(add, (run for of, run in parts if of == side))
        blocks = sorted_runs.where((sorted_runs.model >= 0) & (sorted_runs.number == side))
        ranges = runs.ranges(directions, RUN_ROWS)
        rankings = _rankings(blocks, ranges, cleanup) if ranges else []
        rows: RowSource = _SparkRows(frame, source, side, subjects, runs.dtypes)
        if subjects.repeat_in(side, own.rows):
            dtypes = dict(zip(directions, runs.dtypes, strict=True))
            rows = SubjectRows.of(sorted_runs, side, subjects, dtypes, buckets, cleanup)
        studies.append(Study.of(names_with(subjects, names), own, rankings, runs.counts, rows))
    return joined_sides(studies, subjects, reader.selection), partial(source.some_rows, table)


def _rankings(runs: DataFrame, ranges: list[ScoreRanges], cleanup: ExitStack) -> list[Ranking]:
    pieces = runs.mapInArrow(partial(_cut_blocks, ranges), SCHEMA)
    merged = shuffled(pieces, partial(_merge_range, ranges), sum(own.size for own in ranges))
    blocks = cached(merged, cleanup)
    merged_ranges, rankings = reports(blocks), []
    for model, own in enumerate(ranges):
        found = {place: summaries for owner, place, summaries in merged_ranges if owner == model}
        addresses = [(place, number) for place in found for number in range(len(found[place]))]
        store = _SparkStore(blocks.where(blocks.model == model), addresses)
        summaries = [found[place][number] for place, number in addresses]
        rankings.append(Ranking(store, summaries, own.bounds.dtype, own.lower_is_positive))
    return rankings
