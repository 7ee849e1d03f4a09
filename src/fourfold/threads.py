"""Running NumPy work on all cores. Results never depend on how many there are."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, 8)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(THREADS - 1, thread_name_prefix="fourfold")


def each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """``[work(item) for item in items]``, shared between threads."""
    if len(items) < 2 or THREADS == 1:
        return [work(item) for item in items]
    results: dict[int, R] = {}
    queue = iter(range(len(items)))

    def drain() -> None:
        try:
            for index in queue:
                results[index] = work(items[index])
        finally:
            for _ in queue:  # after an error or Ctrl-C, leave the others nothing to do
                pass

    helpers = []
    # Once the main thread has ended, or memory is short, no thread starts. This one does it all.
    with suppress(RuntimeError):
        for _ in range(min(THREADS, len(items)) - 1):
            helpers.append(_pool(os.getpid()).submit(drain))
    drain()
    for helper in helpers:
        if not helper.cancel():  # one that never started is not waited for, so calls can nest
            helper.result()
    return [results[index] for index in range(len(items))]


class lazy(Generic[T, R]):
    """``functools.cached_property`` without Python 3.11's lock, which a fork can leave held."""

    def __init__(self, compute: Callable[[T], R]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: T | None, owner: type | None = None) -> R:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most ``size`` that cover ``length``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
