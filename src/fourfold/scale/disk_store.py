"""Blocks kept in a temporary file."""

import pickle
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from fourfold.core.blocks import Block
from fourfold.language import InputError, Message, Quoted
from fourfold.language.progress import progress
from fourfold.threads import each

R = TypeVar("R")


@contextmanager
def _reporting_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder, cause = Quoted(tempfile.tempdir), error.strerror or str(error)
        raise InputError("input.disk_full", folder=folder, cause=cause) from error


class DiskStore:
    """A ``Store`` in a file that has no name, so that it vanishes however the process ends."""

    def __init__(self) -> None:
        with _reporting_disk_errors():
            self._file = tempfile.TemporaryFile(prefix="fourfold-", buffering=0)  # noqa: SIM115
        self._ends, self._lock = [0], threading.Lock()

    def close(self) -> None:
        self._file.close()

    def add(self, block: Block) -> None:
        content = memoryview(pickle.dumps(block, protocol=5))
        with _reporting_disk_errors():
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + len(content))
            while content:  # a write that nearly fills the disk is cut short without an error
                content = content[self._file.write(content) :]

    def __getitem__(self, number: int) -> Block:
        with self._lock:
            self._file.seek(self._ends[number])
            content = self._file.read(self._ends[number + 1] - self._ends[number])
        block: Block = pickle.loads(content)
        return block

    def map(self, work: Callable[[int, Block], R], numbers: Sequence[int]) -> list[R]:
        with progress(Message("result.measuring"), len(numbers)) as advance:

            def load_and_work(number: int) -> R:
                advance(1)
                return work(number, self[number])

            return each(load_and_work, numbers)
