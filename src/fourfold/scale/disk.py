"""Sorting on disk, with the blocks kept in temporary files."""

import pickle
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Generic, TypeVar

from fourfold.analysis.study import Directions
from fourfold.core.blocks import Block, BlockSummary
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Message, Quoted
from fourfold.language.progress import progress
from fourfold.scale.ranges import Runs, ScoreRanges, sort_range, sort_run
from fourfold.threads import each

R = TypeVar("R")
T = TypeVar("T")

_FEWEST_RANGE_ROWS, _MOST_RANGE_ROWS = 1 << 18, 1 << 22
_BYTES_TO_SORT = 128  # what a row with a weight can take


@contextmanager
def _reporting_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder, cause = Quoted(tempfile.tempdir), error.strerror or str(error)
        raise InputError("input.disk_full", folder=folder, cause=cause) from error


class DiskStore(Generic[T]):
    """A ``Store`` in a file that has no name, so that it vanishes however the process ends."""

    def __init__(self) -> None:
        with _reporting_disk_errors():
            self._file = tempfile.TemporaryFile(prefix="fourfold-", buffering=0)  # noqa: SIM115
        self._ends, self._lock = [0], threading.Lock()

    def close(self) -> None:
        self._file.close()

    def add(self, block: T) -> int:
        """Put a block away, and give its number."""
        content = memoryview(pickle.dumps(block, protocol=5))
        with _reporting_disk_errors():
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + len(content))
            while content:  # a write that nearly fills the disk is cut short without an error
                content = content[self._file.write(content) :]
        return len(self._ends) - 2

    def __getitem__(self, number: int) -> T:
        with self._lock:
            self._file.seek(self._ends[number])
            content = self._file.read(self._ends[number + 1] - self._ends[number])
        block: T = pickle.loads(content)
        return block

    def map(self, work: Callable[[int, T], R], numbers: Sequence[int]) -> list[R]:
        with progress(Message("result.measuring"), len(numbers)) as advance:

            def load_and_work(number: int) -> R:
                advance(1)
                return work(number, self[number])

            return each(load_and_work, numbers)


def new_store(cleanup: ExitStack) -> DiskStore[T]:
    return cleanup.enter_context(closing(DiskStore()))


class Piles(Generic[T]):
    """Takes pieces in any order, and gives back those of one pile."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._store: DiskStore[T] = new_store(cleanup)
        self._numbers: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, pile: Hashable, piece: T) -> None:
        self._numbers[pile].append(self._store.add(piece))

    def __getitem__(self, pile: Hashable) -> Iterator[T]:
        return map(self._store.__getitem__, self._numbers[pile])


def rows_of_a_range(budget: int) -> int:
    return max(min(budget // (2 * _BYTES_TO_SORT), _MOST_RANGE_ROWS), _FEWEST_RANGE_ROWS)


class DiskSort:
    """Takes the rows a memoryful at a time, and then gives each score's ranking."""

    def __init__(self, directions: Directions, range_rows: int, cleanup: ExitStack) -> None:
        self.runs: Runs | None = None
        self._directions, self._cleanup = directions, cleanup
        self._range_rows = range_rows
        # For each score, the blocks of run after run.
        self._stores: list[DiskStore[Block]] = []
        self._summaries: list[list[BlockSummary]] = [[] for _ in directions]

    def add(self, sample: Sample) -> None:
        self._stores = self._stores or [new_store(self._cleanup) for _ in self._directions]
        run, blocks = sort_run(sample, self._directions)
        self.runs = run if self.runs is None else self.runs + run
        for model, block, summary in blocks:
            self._stores[model].add(block)
            self._summaries[model].append(summary)

    def rankings(self) -> list[Ranking]:
        ranges = self.runs.ranges(self._directions, self._range_rows) if self.runs else []
        return list(map(self._merged, self._stores, self._summaries, ranges))

    def _merged(
        self, runs: DiskStore[Block], blocks: list[BlockSummary], ranges: ScoreRanges
    ) -> Ranking:
        members: list[list[int]] = [[] for _ in range(ranges.size)]
        for number, summary in enumerate(blocks):
            for place in ranges.reached_by(summary):
                members[place].append(number)
        store: DiskStore[Block] = new_store(self._cleanup)
        summaries = []
        with closing(runs), progress(Message("result.sorting"), ranges.size) as advance:
            for place, numbers in enumerate(members):
                pieces = (ranges.within(runs[number].rows(), place) for number in numbers)
                merged, more = sort_range(pieces, self._range_rows, ranges.lower_is_positive)
                for block in merged:
                    store.add(block)
                summaries += more
                advance(1)
        return Ranking(store, summaries, ranges.bounds.dtype, ranges.lower_is_positive)
