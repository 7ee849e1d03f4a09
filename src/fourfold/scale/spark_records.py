"""What Spark's tasks pass on to each other and to the driver."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from fourfold.language import InputError

Batches: TypeAlias = Iterable[pa.RecordBatch]

SCHEMA = "model long, place long, number long, content binary"
# In place of a model, for what is not a block of scores:
REPORT = -1  # for the driver
ROWS = -2  # a batch of checked rows, with its own number as the place and then its bucket


class Record(NamedTuple):
    """A row of the frames that the tasks pass on, with any Python object as its content."""

    model: int
    place: int  # a score range, or the partition that reports
    number: int
    content: Any

    def packed(self) -> pa.RecordBatch:
        numbers = [pa.array([n], pa.int64()) for n in (self.model, self.place, self.number)]
        binary = pa.array([pickle.dumps(self.content, protocol=5)], pa.binary())
        return pa.record_batch([*numbers, binary], names=self._fields)


def unpacked(batches: Batches) -> Iterator[Record]:
    for batch in batches:
        for model, place, number, content in zip(*batch.columns, strict=True):
            found = pickle.loads(content.as_buffer())
            yield Record(model.as_py(), place.as_py(), number.as_py(), found)


def batch_number(origin: int, count: int) -> int:
    """A number of its own for each batch of a partition or a bucket."""
    return origin << 24 | count


def report(content: object) -> pa.RecordBatch:
    """An error is reported too: raised in a task, it would be retried and end as a trace."""
    return Record(REPORT, TaskContext.get().partitionId(), 0, content).packed()


def reports(frame: DataFrame) -> list[Any]:
    """The contents of the records that are meant for the driver, in order."""
    rows = frame.where(frame.model == REPORT).collect()
    rows.sort(key=lambda row: (row.place, row.number))
    contents = [pickle.loads(row.content) for row in rows]
    for content in contents:
        if isinstance(content, InputError):
            raise InputError.of(content.message)  # in the user's language
    return contents


def mapped(records: DataFrame, work: Callable[[Record], Iterable[Record]]) -> DataFrame:
    """What ``work`` makes of each record."""

    def task(batches: Batches) -> Batches:
        return (made.packed() for record in unpacked(batches) for made in work(record))

    return records.mapInArrow(task, SCHEMA)


def shuffled(
    records: DataFrame,
    gather: Callable[[int, int, Iterator[Record]], Iterable[Record]],
    partitions: int,
) -> DataFrame:
    """``gather`` the records of each model and place. They come one by one, by their numbers."""

    def task(batches: Batches) -> Batches:
        for (model, place), pieces in groupby(unpacked(batches), lambda r: (r.model, r.place)):
            yield from (record.packed() for record in gather(model, place, pieces))

    together = records.repartition(partitions, "model", "place")
    return together.sortWithinPartitions("model", "place", "number").mapInArrow(task, SCHEMA)


def cached(frame: DataFrame, cleanup: ExitStack) -> DataFrame:
    cleanup.callback(frame.unpersist)
    return frame.persist()
