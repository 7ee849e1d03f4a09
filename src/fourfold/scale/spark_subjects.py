"""Bringing each subject's rows together on Spark, with a shuffle by a hash of the id."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from pyspark.sql import DataFrame

from fourfold.analysis.study import A
from fourfold.base.arrays import DType
from fourfold.inputs.sample import Sample, join_samples
from fourfold.inputs.subjects import IdCounts, IdRows, Subjects
from fourfold.language import InputError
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
from fourfold.scale.subjects import by_bucket, subject_keys


def count_ids(runs: DataFrame, columns: int, buckets: int) -> list[IdCounts]:
    """Of each column that may name the subjects. Only the keys are shuffled."""

    def dealt(record: Record) -> Iterator[Record]:
        rows = IdRows.of(record.content, side=record.number)
        for column, keys in enumerate(rows.keys):
            for bucket, piece in by_bucket(rows, keys, buckets):
                yield Record(column, bucket, 0, piece)

    def counted(column: int, bucket: int, pieces: list[IdRows]) -> Record:
        return Record(REPORT, bucket, column, (column, IdCounts.of(IdRows.joined(pieces), column)))

    rows = runs.where(runs.model == ROWS)
    found = reports(_shuffled(rows, dealt, counted, columns * buckets))
    return [reduce(add, (own for of, own in found if of == column)) for column in range(columns)]


@dataclass(frozen=True)
class SubjectRows:
    """Cached batches of whole subjects."""

    frame: DataFrame
    in_memory: None = None

    @classmethod
    def of(
        cls,
        runs: DataFrame,
        side: int,
        subjects: Subjects,
        dtypes: dict[str, DType],
        buckets: int,
        cleanup: ExitStack,
    ) -> "SubjectRows":
        """``dtypes`` has the type of each score."""

        def dealt(record: Record) -> Iterator[Record]:
            sample = subjects.kept_in(record.content).with_types([*dtypes.values()])
            for bucket, piece in by_bucket(sample, subject_keys(sample), buckets):
                yield Record(ROWS, bucket, 0, piece)

        def joined(_: int, bucket: int, pieces: Sequence[Sample]) -> Record:
            return Record(ROWS, bucket, side, join_samples(pieces, [*dtypes]))

        rows = runs.where((runs.model == ROWS) & (runs.number == side))
        return cls(cached(_shuffled(rows, dealt, joined, buckets), cleanup))

    def reduce(self, count: Callable[[Sample], A]) -> A:
        return reduced(self.frame, lambda batches: (r.content for r in unpacked(batches)), count)


def reduced(
    frame: DataFrame, samples: Callable[[Batches], Iterator[Sample]], count: Callable[[Sample], A]
) -> A:
    """``count`` of each partition's samples, added up."""

    def task(batches: Batches) -> Batches:
        try:
            if counted := list(map(count, samples(batches))):
                yield report(reduce(add, counted))
        except InputError as error:
            yield report(error)

    counts: list[A] = reports(frame.mapInArrow(task, SCHEMA))
    return reduce(add, counts)


def _shuffled(
    records: DataFrame,
    deal: Callable[[Record], Iterator[Record]],
    gather: Callable[[int, int, list[Any]], Record],
    partitions: int,
) -> DataFrame:
    """Deal each record into pieces, and gather the contents of those with one model and place."""

    def dealing(batches: Batches) -> Batches:
        return (piece.packed() for record in unpacked(batches) for piece in deal(record))

    def gathering(model: int, place: int, pieces: Iterator[Record]) -> list[Record]:
        return [gather(model, place, [piece.content for piece in pieces])]

    return shuffled(records.mapInArrow(dealing, SCHEMA), gathering, partitions)
