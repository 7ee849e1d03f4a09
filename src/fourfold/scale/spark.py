"""A Spark frame is sorted and measured on the executors, and sends the driver its counts.

It uses DataFrame and Arrow operations alone, which Spark Connect has too. Every task is a pure
function of its partition, so a retry changes nothing.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial, reduce
from operator import add

from pyspark import TaskContext
from pyspark.sql import DataFrame

from fourfold.analysis.options import Options
from fourfold.analysis.study import Directions, Study, directions_of
from fourfold.inputs.by import By, columns_of, names_of
from fourfold.inputs.name_matching import find_column, one_line
from fourfold.inputs.roles import CLUSTER, GROUP, LABEL, ColumnNames
from fourfold.inputs.selection import Selection
from fourfold.inputs.subjects import IdCounts, IdRows
from fourfold.inputs.tables import SomeRows
from fourfold.language import InputError, Option
from fourfold.scale.buckets import by_bucket, by_key, subject_keys
from fourfold.scale.ranges import Runs, sort_run
from fourfold.scale.sides import find_subjects, joined_sides, names_with
from fourfold.scale.spark_arguments import with_elements
from fourfold.scale.spark_columns import PartitionReader, possible_ids, selected
from fourfold.scale.spark_records import (
    REPORT,
    ROWS,
    SCHEMA,
    Batches,
    Record,
    batch_number,
    cached,
    mapped,
    report,
    reports,
    shuffled,
)
from fourfold.scale.spark_rows import SparkRows
from fourfold.scale.spark_sort import rankings_of
from fourfold.scale.stored_rows import are_needed_again, portable, settled

RUN_ROWS = 1 << 21  # sorted at once in a task, and the size of a score range


def _sort_partition(source: PartitionReader, directions: Directions, batches: Batches) -> Batches:
    """Each record's number is the side that its rows are on."""
    reader, runs = source.new_reader(), []
    try:
        for side, sample in source.samples(batches, reader):
            run, blocks = sort_run(sample, directions)
            runs.append((side, run))
            yield from (Record(block.model, 0, side, block).packed() for block in blocks)
            if are_needed_again(source.names):
                number = batch_number(TaskContext.get().partitionId(), len(runs))
                yield Record(ROWS, number, side, portable(sample)).packed()
        yield report((reader, runs))
    except InputError as error:
        yield report(error)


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
    sort = partial(_sort_partition, source, directions)
    sorted_runs = cached(frame.mapInArrow(sort, SCHEMA), cleanup)
    reader, parts = source.new_reader(), []
    for partition_reader, partition_runs in reports(sorted_runs):
        reader.absorb(partition_reader)
        parts += partition_runs
    totals = reader.finish()
    # A bucket holds as many cells as a task reads at once.
    buckets = reader.rows_taken * len(names.values) // (2 * RUN_ROWS) + 1
    counts = _count_ids(sorted_runs, len(names[CLUSTER]), buckets) if names[CLUSTER] else []
    subjects, studies = find_subjects(names[CLUSTER], counts, options, infers), []
    names |= {GROUP: names_of(breakdowns, names[GROUP])}
    for side, own in enumerate(totals):
        runs: Runs = reduce(add, (run for of, run in parts if of == side))
        blocks = sorted_runs.where((sorted_runs.model >= 0) & (sorted_runs.number == side))
        ranges = runs.ranges(directions, RUN_ROWS)
        rankings = rankings_of(blocks, ranges, RUN_ROWS, cleanup) if ranges else []
        rows = SparkRows(
            frame=sorted_runs.where((sorted_runs.model == ROWS) & (sorted_runs.number == side)),
            size=len(parts),
            batch_rows=min(RUN_ROWS, 4 * RUN_ROWS // len(names.values)),
            range_rows=RUN_ROWS,
            cleanup=cleanup,
            changes=(partial(settled, subjects, runs.dtypes),),
        )
        if subjects.repeat_in(side, own.rows):
            rows = rows.dealt(by_key(subject_keys, buckets), buckets, math.inf)
        studies.append(Study.of(names_with(subjects, names), own, rankings, runs.counts, rows))
    return joined_sides(studies, subjects, reader.selection), partial(source.some_rows, table)


def _count_ids(runs: DataFrame, columns: int, buckets: int) -> list[IdCounts]:
    """Of each column that may name the subjects. Only the keys are shuffled."""

    def deal(record: Record) -> Iterator[Record]:
        rows = IdRows.of(record.content, side=record.number)
        for column, keys in enumerate(rows.keys):
            for bucket, piece in by_bucket(rows, keys, buckets):
                yield Record(column, bucket, 0, piece)

    def count(column: int, bucket: int, pieces: Iterator[Record]) -> Iterator[Record]:
        counts = IdCounts.of(IdRows.joined([piece.content for piece in pieces]), column)
        yield Record(REPORT, bucket, column, (column, counts))

    keys = mapped(runs.where(runs.model == ROWS), deal)
    found = reports(shuffled(keys, count, columns * buckets))
    return [reduce(add, (own for of, own in found if of == column)) for column in range(columns)]
