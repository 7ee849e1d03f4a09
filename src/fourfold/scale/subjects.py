"""Bringing each subject's rows together, when the rows do not fit in memory.

Rows go to buckets by a hash of their id. Disk and Spark differ only in where the buckets are.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol, Self, TypeVar

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.ids import NO_ID, scrambled
from fourfold.inputs.roles import CLUSTER
from fourfold.inputs.sample import Sample
from fourfold.scale.disk import Piles
from fourfold.scale.stored_rows import batched, in_buckets

_BUCKETS = 32


class Divisible(Protocol):
    def __len__(self) -> int: ...

    def only(self, rows: Array, /) -> Self: ...


T = TypeVar("T", bound=Divisible)


def by_bucket(rows: T, keys: Array, buckets: int, depth: int = 0) -> Iterator[tuple[int, T]]:
    """Each bucket that gets some of the rows, and those rows. Each ``depth`` deals them anew."""
    if (lacking := keys == NO_ID).any():  # these stand alone, so they may go anywhere
        keys = np.where(lacking, np.arange(len(keys)), keys)
    # Not the scrambling of `first_rows`, whose table a bucket's keys would otherwise crowd.
    high = scrambled(keys, times=100 + depth) >> np.uint64(32)
    for bucket, some in in_buckets((high * np.uint64(buckets) >> np.uint64(32)).view(np.int64)):
        yield bucket, rows.only(some)


def subject_keys(sample: Sample) -> Array:
    return CLUSTER.of(sample.others)[0].keys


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
