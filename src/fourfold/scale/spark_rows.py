"""Checked rows in a cached Spark frame.

A task cannot take a frame, so its function must hold neither these rows nor a ranking's store.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from operator import add
from typing import Self, TypeVar

from pyspark.sql import DataFrame
from pyspark.sql.functions import lit

from fourfold.analysis.row_source import ResidualsOf
from fourfold.analysis.study import Directions
from fourfold.base.arrays import Array
from fourfold.core.blocks import Block
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.scale.buckets import Deal, batched, by_key, rejoined
from fourfold.scale.lookups import Stretches, StretchTable, assembled
from fourfold.scale.ranges import Runs, sort_run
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
    unpacked,
)
from fourfold.scale.spark_sort import SparkStore, rankings_of
from fourfold.scale.stored_rows import StoredRows, prepared
from fourfold.stats.scores.residuals import ByMetric, Residuals
from fourfold.stats.sums import A

R = TypeVar("R")

_BEFORE_QUESTIONS = -1  # the number of a block's record, since a batch's is never negative


@dataclass(frozen=True, kw_only=True)
class SparkRows(StoredRows):
    frame: DataFrame
    size: int  # about how many batches

    def _mapped(self, work: Callable[[int, Sample], Iterable[Record]]) -> DataFrame:
        """What ``work`` makes of each batch, from its number and its rows."""
        changes = self.changes

        def of_record(record: Record) -> Iterable[Record]:
            sample = prepared(changes, record.content)
            return work(record.place, sample) if len(sample) else ()

        return mapped(self.frame, of_record)

    def reduce(self, count: Callable[[Sample], A]) -> A:
        changes = self.changes

        def task(batches: Batches) -> Batches:
            samples = (prepared(changes, record.content) for record in unpacked(batches))
            counts = map(count, filter(len, samples))
            try:
                if (first := next(counts, None)) is not None:
                    yield report(reduce(add, counts, first))
            except InputError as error:
                yield report(error)

        found: list[A] = reports(self.frame.mapInArrow(task, SCHEMA))
        return reduce(add, found)

    def reduce_with(
        self, residuals: Mapping[int, Residuals], count: Callable[[Sample, ResidualsOf], A]
    ) -> A:
        changes, keys = self.changes, {model: [*own.of_blocks] for model, own in residuals.items()}

        def count_batch(_: int, number: int, records: Iterator[Record]) -> Iterator[Record]:
            sample, answers = prepared(changes, next(records).content), list(records)

            def residuals_of(model: int) -> ByMetric:
                own = (record.content for record in answers if record.number == model)
                return assembled(own, sample.rows(model).actual, keys[model])

            try:
                if len(sample):
                    yield Record(REPORT, number, 0, count(sample, residuals_of))
            except InputError as error:
                yield Record(REPORT, number, 0, error)

        rows_first = self.frame.withColumn("number", lit(-1).cast("long"))
        both = rows_first.union(self._answers(residuals))
        found: list[A] = reports(shuffled(both, count_batch, self.size))
        return reduce(add, found)

    def _answers(self, residuals: Mapping[int, Residuals]) -> DataFrame:
        """Each in the place of its batch, with its model as the number."""
        stretches = {m: Stretches.of(own.ranking, self.range_rows) for m, own in residuals.items()}
        detached = {model: _with_blocks(own, {}) for model, own in residuals.items()}

        def ask(number: int, sample: Sample) -> Iterator[Record]:
            for model, own in stretches.items():
                for place, question in own.questions(sample.rows(model)):
                    yield Record(model, place, number, question)

        def answer(model: int, place: int, records: Iterator[Record]) -> Iterator[Record]:
            numbers = stretches[model].blocks[place]
            blocks = dict(record.content for record in islice(records, len(numbers)))
            table = StretchTable(_with_blocks(detached[model], blocks), numbers)
            for record in records:
                yield Record(ROWS, record.number, model, table.answer(record.content))

        blocks = (_blocks(m, own.ranking, stretches[m]) for m, own in residuals.items())
        both = reduce(lambda some, more: some.union(more), blocks, self._mapped(ask))
        return shuffled(both, answer, sum(len(own.blocks) for own in stretches.values()))

    def reduce_by_key(
        self, keys_of: Callable[[Sample], Array], count: Callable[[Iterable[Sample]], A]
    ) -> A:
        def counted(bucket: int, batches: Iterator[Sample]) -> Iterator[Record]:
            yield Record(REPORT, bucket, 0, count(batches))

        runs = self._dealt(by_key(keys_of, self.size), self.size, self.batch_rows, counted)
        found: list[A] = reports(runs)
        return reduce(add, found)

    def sorted(self, directions: Directions) -> list[Ranking]:
        def sort(number: int, sample: Sample) -> Iterator[Record]:
            run, blocks = sort_run(sample, directions)
            yield from (Record(block.model, 0, 0, block) for block in blocks)
            yield Record(REPORT, number, 0, run)

        blocks = cached(self._mapped(sort), self.cleanup)
        runs: Runs = reduce(add, reports(blocks))
        ranges = runs.ranges(directions, self.range_rows)
        return rankings_of(blocks.where(blocks.model >= 0), ranges, self.range_rows, self.cleanup)

    def dealt(self, deal: Deal, buckets: int, most_rows: float) -> Self:
        def numbered(bucket: int, batches: Iterator[Sample]) -> Iterator[Record]:
            for count, batch in enumerate(batches):
                yield Record(ROWS, batch_number(bucket, count), bucket, batch)

        frame = cached(self._dealt(deal, buckets, most_rows, numbered), self.cleanup)
        return replace(self, frame=frame, size=buckets, changes=())

    def _dealt(
        self,
        deal: Deal,
        buckets: int,
        most_rows: float,
        work: Callable[[int, Iterator[Sample]], Iterable[Record]],
    ) -> DataFrame:
        """What ``work`` makes of each bucket, from its number and its batches."""

        def pieces(number: int, sample: Sample) -> Iterator[Record]:
            return (Record(ROWS, bucket, number, piece) for bucket, piece in deal(number, sample))

        def gather(_: int, bucket: int, records: Iterator[Record]) -> Iterable[Record]:
            return work(
                bucket, batched((record.content for record in records), most_rows, rejoined)
            )

        return shuffled(self._mapped(pieces), gather, buckets)

    def of_buckets(self, buckets: range) -> Self:
        frame = self.frame.where(self.frame.number.between(buckets[0], buckets[-1]))
        return replace(self, frame=frame, size=len(buckets))


def _blocks(model: int, ranking: Ranking, stretches: Stretches) -> DataFrame:
    """Each block with its number, in the place of its stretch."""
    store = ranking.store
    assert isinstance(store, SparkStore)
    placed = {
        store.addresses[number]: (place, number)
        for place, numbers in enumerate(stretches.blocks)
        for number in numbers
    }

    def moved(record: Record) -> Iterator[Record]:
        place, number = placed[record.place, record.number]
        yield Record(model, place, _BEFORE_QUESTIONS, (number, record.content))

    return mapped(store.frame, moved)


@dataclass(frozen=True)
class _SomeBlocks:
    """The ``Store`` of a task, which has only its own blocks."""

    blocks: Mapping[int, Block]

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        return [work(number, self.blocks[number]) for number in numbers]


def _with_blocks(residuals: Residuals, blocks: Mapping[int, Block]) -> Residuals:
    ranking = copy(residuals.ranking)
    ranking.store = _SomeBlocks(blocks)
    return replace(residuals, ranking=ranking)
