"""The columns of a Spark frame, and their rows in a task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from fourfold.analysis.groups.grouping import Grouping
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.by import By
from fourfold.inputs.columns import Numbers
from fourfold.inputs.names import spare_names
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.raw import RawColumn, only_rows
from fourfold.inputs.roles import (
    CHOOSE_ON,
    CLUSTER,
    PREDICTION,
    WHERE,
    AnyRole,
    ByRole,
    ColumnNames,
    Columns,
)
from fourfold.inputs.sample import Sample
from fourfold.inputs.selection import NO_CONDITIONS, Selection
from fourfold.inputs.sides_reader import SidesReader
from fourfold.inputs.subjects import GLANCE_ROWS, check_id_names, look_like_ids, named_like_ids
from fourfold.inputs.tables import SOME_ROWS, converted_columns
from fourfold.language import InputError, Message, Quoted
from fourfold.scale.spark_arguments import column_of
from fourfold.scale.spark_records import Batches

_NESTED = ("vector", "array", "struct", "map")


def selected(frame: DataFrame, names: ColumnNames) -> DataFrame:
    """Only the columns that are needed, one for each use of a name."""
    types, columns = dict(frame.dtypes), []
    for place, (role, name) in enumerate(names):
        column = column_of(frame, name)
        if types[name].startswith(_NESTED):
            found = {"name": Quoted(name), "kind": types[name], "element": Quoted(f"{name}[N]")}
            raise InputError("spark.nested_column", **found)
        is_decimal = role.kind is Numbers and types[name].startswith("decimal")
        columns.append((column.cast("double") if is_decimal else column).alias(f"c{place}"))
    return frame.select(*columns)


def possible_ids(table: DataFrame, names: ColumnNames, reading: ReadingOptions) -> list[str]:
    """The columns that are named and filled like ids."""
    types = dict(table.dtypes)
    # Spark cannot tell apart names that differ only in their letter case.
    check_id_names([name.lower() for name in table.columns], names)
    found = [
        name
        for name in named_like_ids(table.columns, names)
        if not types[name].startswith((*_NESTED, "variant", "interval"))
    ]
    if not found:
        return []
    first = selected(table, ByRole({CLUSTER: found})).limit(GLANCE_ROWS).toArrow()
    missing = reading.missing_values.among_numbers
    pairs = zip(found, first.columns, strict=True)
    return [name for name, cells in pairs if look_like_ids(name, cells.to_pylist(), missing)]


@dataclass(frozen=True)
class PartitionReader:
    """Reads the columns that ``selected`` gives. It is sent to the tasks."""

    names: ColumnNames
    breakdowns: Sequence[By]  # whose columns are the groups among the names
    selection: Selection
    reading: ReadingOptions
    infers: bool  # whether the columns in the role of cluster are mere candidates
    run_rows: int

    def new_reader(self) -> SidesReader:
        return SidesReader(self.selection, self.reading)

    def samples(self, batches: Batches, reader: SidesReader) -> Iterator[tuple[int, Sample]]:
        """A partition's rows, a memoryful at a time, each after its side."""
        done = 0
        for table in self._tables(batches):
            raw = self._raw(table, done)
            done += table.num_rows
            if raw[WHERE]:
                if not len(rows := reader.selection.kept_rows(raw)):
                    continue
                raw = only_rows(raw, rows)
            columns = converted_columns(raw, reader.selection, self.breakdowns, infers=self.infers)
            for side, sample in enumerate(reader.take(columns)):
                for column in sample.by:
                    Grouping.check(column)
                if len(sample):
                    yield side, sample

    def some_rows(self, table: DataFrame) -> Columns:
        """The first rows that ``where`` keeps, with the spare columns as further predictions."""
        names = self.names | {CLUSTER: [], CHOOSE_ON: []}
        simple = [name for name, kind in table.dtypes if not kind.startswith(_NESTED)]
        spare = spare_names(simple, (names | NO_CONDITIONS).values)
        wider = replace(self, names=names | {PREDICTION: [*names[PREDICTION], *spare]})
        frame = selected(table, wider.names)
        if names[WHERE]:
            frame = frame.mapInArrow(wider._kept, frame.schema)
        raw = wider._raw(frame.limit(SOME_ROWS).toArrow(), 0)
        return converted_columns(raw | NO_CONDITIONS, Selection(), self.breakdowns, infers=False)

    def _kept(self, batches: Batches) -> Batches:
        for batch in batches:
            raw = self._raw(pa.Table.from_batches([batch]), 0)
            yield batch.take(self.selection.anew().kept_rows(raw))

    def _tables(self, batches: Batches) -> Iterator[pa.Table]:
        waiting, cells = [], 0
        for batch in batches:
            waiting.append(batch)
            cells += batch.num_rows * batch.num_columns
            if cells >= 2 * self.run_rows:
                yield pa.Table.from_batches(waiting)
                waiting, cells = [], 0
        if cells:
            yield pa.Table.from_batches(waiting)

    def _raw(self, table: pa.Table, start: int) -> ByRole[RawColumn]:
        columns, where = iter(table.columns), partial(_place, start)

        def raw(role: AnyRole, name: str) -> RawColumn:
            values = next(columns)
            if role == CLUSTER:  # every executor must hash alike, which Python does not promise
                refuse_stranded_polars()
                import polars as pl

                values = pl.Series(values)
            missing = self.reading.missing_values
            return RawColumn(name=name, where=where, values=values, missing=missing)

        return self.names.map(raw)


def _place(start: int, index: int) -> Message:
    partition = TaskContext.get().partitionId()
    return Message("input.in_partition", index=start + index, partition=partition)
