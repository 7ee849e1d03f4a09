"""Dealing rows into buckets by a hash of a key, so that those with one key come together."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol, Self, TypeAlias, TypeVar

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.ids import NO_ID, scrambled
from fourfold.inputs.roles import CLUSTER
from fourfold.inputs.sample import Sample, join_samples
from fourfold.scale.disk import Piles

_BUCKETS = 32


class Divisible(Protocol):
    def __len__(self) -> int: ...

    def only(self, rows: Array, /) -> Self: ...


T = TypeVar("T", bound=Divisible)
# From a batch's number and its rows: each bucket that gets some of them, and those.
Deal: TypeAlias = Callable[[int, Sample], Iterable[tuple[int, Sample]]]


def in_buckets(places: Array) -> Iterator[tuple[int, Array]]:
    """Each bucket that some rows are placed in, and the numbers of those rows."""
    sizes = np.bincount(places)
    order = places.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")  # by radix
    for bucket, end in zip(np.flatnonzero(sizes), sizes.cumsum()[sizes > 0], strict=True):
        yield int(bucket), order[end - sizes[bucket] : end]


def by_bucket(rows: T, keys: Array, buckets: int, depth: int = 0) -> Iterator[tuple[int, T]]:
    """Each bucket that gets some of the rows, and those rows. Each ``depth`` deals them anew."""
    if (lacking := keys == NO_ID).any():  # these stand alone, so they may go anywhere
        keys = np.where(lacking, np.arange(len(keys)), keys)
    # Not the scrambling of `first_rows`, whose table a bucket's keys would otherwise crowd.
    high = scrambled(keys, times=100 + depth) >> np.uint64(32)
    for bucket, some in in_buckets((high * np.uint64(buckets) >> np.uint64(32)).view(np.int64)):
        yield bucket, rows.only(some)


def by_key(keys_of: Callable[[Sample], Array], buckets: int) -> Deal:
    return lambda _, sample: by_bucket(sample, keys_of(sample), buckets)


def subject_keys(sample: Sample) -> Array:
    return CLUSTER.of(sample.others)[0].keys


def rejoined(samples: Sequence[Sample]) -> Sample:
    """Of stored batches, whose scores' types are settled."""
    return join_samples(samples, [""] * len(samples[0].scores))


def batched(pieces: Iterable[T], most_rows: float, join: Callable[[Sequence[T]], T]) -> Iterator[T]:
    """Joined into batches of at most so many rows. No piece is parted."""
    waiting: list[T] = []

    def taken() -> T:
        batch = join(waiting)
        waiting.clear()
        return batch

    rows = 0
    for piece in pieces:
        if waiting and rows + len(piece) > most_rows:
            yield taken()
            rows = 0
        waiting.append(piece)
        rows += len(piece)
    if waiting:
        yield taken()


def whole_subjects(
    batches: Iterable[T],
    keys_of: Callable[[T], Array],
    join: Callable[[Sequence[T]], T],
    most_rows: float,
) -> Iterator[T]:
    """The rows in batches of whole subjects: at most so many, unless one subject has more."""

    def deal(batches: Iterable[T], piles: Piles[T], depth: int) -> Counter[int]:
        sizes: Counter[int] = Counter()
        for rows in batches:
            for bucket, piece in by_bucket(rows, keys_of(rows), _BUCKETS, depth):
                piles.add(bucket, piece)
                sizes[bucket] += len(piece)
        return sizes

    def small_buckets(batches: Iterable[T], depth: int) -> Iterator[T]:
        with ExitStack() as cleanup:
            piles: Piles[T] = Piles(cleanup)
            sizes = deal(batches, piles, depth)
            # Rows that stay together when they are dealt anew are very likely one subject's.
            is_one_subject = depth > 0 and len(sizes) == 1
            for bucket, size in sorted(sizes.items()):
                if size <= most_rows or is_one_subject:
                    yield join(list(piles[bucket]))
                else:
                    yield from small_buckets(batched(piles[bucket], most_rows, join), depth + 1)

    return batched(small_buckets(batches, 0), most_rows, join)
