"""Merging the tasks' sorted runs with one shuffle, into blocks that stay cached."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pyspark.sql import DataFrame

from fourfold.core.blocks import Block
from fourfold.core.ranking import Ranking
from fourfold.language import InputError
from fourfold.scale.ranges import ScoreRanges, sort_range
from fourfold.scale.spark_records import (
    REPORT,
    SCHEMA,
    Batches,
    Record,
    cached,
    mapped,
    reports,
    shuffled,
    unpacked,
)

R = TypeVar("R")


def _cut_block(ranges: Sequence[ScoreRanges], record: Record) -> Iterator[Record]:
    model, block, summary = record.content
    rows = block.rows()
    for place in ranges[model].reached_by(summary):
        yield Record(model, place, 0, ranges[model].within(rows, place))


def _merge_range(
    ranges: Sequence[ScoreRanges], range_rows: int, model: int, place: int, pieces: Iterator[Record]
) -> Iterator[Record]:
    rows = (piece.content for piece in pieces)
    blocks, summaries = sort_range(rows, range_rows, ranges[model].lower_is_positive)
    yield from (Record(model, place, number, block) for number, block in enumerate(blocks))
    yield Record(REPORT, place, model, (model, place, summaries))


@dataclass(frozen=True)
class SparkStore:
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
            address = frame.place * 2**20 + frame.number
            frame = frame.where(address.isin([place * 2**20 + number for place, number in wanted]))
        results = reports(frame.mapInArrow(task, SCHEMA))
        if len(results) != len(wanted):
            raise InputError("input.unstable_rows")
        return results


def rankings_of(
    runs: DataFrame, ranges: list[ScoreRanges], range_rows: int, cleanup: ExitStack
) -> list[Ranking]:
    pieces = mapped(runs, partial(_cut_block, ranges))
    merged = shuffled(
        pieces, partial(_merge_range, ranges, range_rows), sum(own.size for own in ranges)
    )
    blocks = cached(merged, cleanup)
    merged_ranges, rankings = reports(blocks), []
    for model, own in enumerate(ranges):
        found = {place: summaries for owner, place, summaries in merged_ranges if owner == model}
        addresses = [(place, number) for place in found for number in range(len(found[place]))]
        store = SparkStore(blocks.where(blocks.model == model), addresses)
        summaries = [found[place][number] for place, number in addresses]
        rankings.append(Ranking(store, summaries, own.bounds.dtype, own.lower_is_positive))
    return rankings
