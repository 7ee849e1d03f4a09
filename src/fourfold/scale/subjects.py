"""Bringing each subject's rows together, when the rows do not fit in memory.

Rows go to buckets by a hash of their id. Disk and Spark differ only in where the buckets are.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.ids import NO_ID, scrambled
from fourfold.inputs.roles import CLUSTER
from fourfold.inputs.sample import Sample
from fourfold.scale.disk import DiskStore
from fourfold.scale.stored_rows import in_buckets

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


@dataclass
class _Bucket:
    numbers: list[int] = field(default_factory=list)  # of its pieces in the store
    rows: int = 0


@dataclass
class DiskBuckets(Generic[T]):
    """Takes rows in any order, and gives them back in batches of whole subjects."""

    store: DiskStore[T]
    keys_of: Callable[[T], Array]
    join: Callable[[Sequence[T]], T]
    most_rows: float  # in a batch, unless one subject has more
    depth: int = 0

    def __post_init__(self) -> None:
        self._buckets = [_Bucket() for _ in range(_BUCKETS)]
        self._small: list[_Bucket] | None = None

    def add(self, rows: T) -> None:
        for place, piece in by_bucket(rows, self.keys_of(rows), _BUCKETS, self.depth):
            self._buckets[place].numbers.append(self.store.add(piece))
            self._buckets[place].rows += len(piece)

    def __iter__(self) -> Iterator[T]:
        if self._small is None:
            self._small = list(self._split())
        return self._batches(self._small)

    def _batches(self, buckets: Sequence[_Bucket]) -> Iterator[T]:
        waiting: list[T] = []
        size = 0
        for bucket in buckets:
            if waiting and size + bucket.rows > self.most_rows:
                yield self._taken(waiting)
                size = 0
            waiting += [self.store[number] for number in bucket.numbers]
            size += bucket.rows
        if waiting:
            yield self._taken(waiting)

    def _taken(self, waiting: list[T]) -> T:
        joined = self.join(waiting)
        waiting.clear()
        return joined

    def _split(self) -> Iterator[_Bucket]:
        """The buckets, with each that is too large dealt into further ones."""
        for bucket in self._buckets:
            if bucket.rows <= self.most_rows:
                yield bucket
                continue
            finer = replace(self, depth=self.depth + 1)
            waiting: list[T] = []
            for number in bucket.numbers:
                waiting.append(self.store[number])
                if sum(map(len, waiting)) > self.most_rows or number == bucket.numbers[-1]:
                    finer.add(self._taken(waiting))
            # Rows that stay together when they are dealt anew are very likely one subject's.
            is_one_subject = any(part.rows == bucket.rows for part in finer._buckets)
            yield from [bucket] if is_one_subject else finer._split()
