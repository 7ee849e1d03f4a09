"""Calls of the library, each in a thread of its own, so that a page can show their progress.

The outcomes of the latest are kept. One that has been forgotten is simply worked out again.
"""

import contextvars
import math
import secrets
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, Generic, TypeVar

from fourfold.language import InputError, say
from fourfold.language.progress import watching

T = TypeVar("T")

_MOST_KEPT = 32
_ABANDONED_SECONDS = 15


class _Abandoned(Exception):
    """Nobody is waiting any longer, as after Back from a long bootstrap."""


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.id = secrets.token_hex(6)
        self.doing = self._in_general = say("app.working")
        self.share: float | None = None
        self.outcome = Future[T]()
        self._last_wanted = time.monotonic()
        in_this_voice = contextvars.copy_context().run
        threading.Thread(target=in_this_voice, args=[self._run, work], daemon=True).start()

    def ends_within(self, seconds: float) -> bool:
        self._last_wanted = time.monotonic() + seconds
        return bool(wait([self.outcome], seconds).done)

    def abandon(self) -> None:
        """It ends at its next report of progress."""
        self._last_wanted = -math.inf

    @property
    def error(self) -> BaseException | None:
        return self.outcome.exception() if self.outcome.done() else None

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with watching(self._note):
                self.outcome.set_result(work())
        except BaseException as error:  # a panic in Polars is no Exception
            traceback.clear_frames(error.__traceback__)  # or keeping it would keep the rows
            self.outcome.set_exception(error if isinstance(error, Exception) else OSError(error))

    def _note(self, doing: str, share: float | None) -> None:
        if time.monotonic() > self._last_wanted + _ABANDONED_SECONDS:
            raise _Abandoned
        self.doing, self.share = (self._in_general, None) if share == 1 else (doing, share)


class StillWorking(Exception):
    def __init__(self, job: Job[Any]) -> None:
        self.job = job


class Jobs:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()

    def outcome(self, key: Hashable, work: Callable[[], T], patience: float) -> T:
        """What ``work`` returns or raises, or after so many seconds ``StillWorking``."""
        with self._lock:
            job: Job[T] | None = self._by_key.pop(key, None)
            if job is None or isinstance(job.error, _Abandoned):
                job = Job(work)
            if isinstance(job.error, InputError | None):  # any other is shown, and then retried
                self._by_key[key] = job
            if len(self._by_key) > _MOST_KEPT:
                del self._by_key[next(iter(self._by_key))]
        if not job.ends_within(patience):
            raise StillWorking(job)
        return job.outcome.result()

    def abandon_all(self) -> None:
        with self._lock:
            for job in self._by_key.values():
                job.abandon()

    def find(self, id_: str) -> Job[Any] | None:
        with self._lock:
            return next((job for job in self._by_key.values() if job.id == id_), None)
