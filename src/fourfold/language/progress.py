"""Progress of work that turns out to be slow: on standard error, or for whoever watches."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

from fourfold.language.messages import Message

# It is told what is being done, and the share that is done, if that is known.
Watcher: TypeAlias = Callable[[str, float | None], object]

_PATIENCE_SECONDS = 1.0
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Within the block, progress goes to ``watcher`` and not to the terminal."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def progress(doing: Message, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that adds to the work done. Only a terminal is shown a bar."""
    done = 0.0
    finished = threading.Event()
    watcher = _watcher.get()
    watched = doing.text() if watcher else ""  # now, since other threads have no voice

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if watcher:
            watcher(watched, min(done / total, 1.0) if total else None)

    def show(text: str) -> None:
        if finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task(escape(text), total=total)
            while not finished.wait(0.1):
                bar.update(task, completed=done, refresh=True)

    if watcher or not (sys.stderr and sys.stderr.isatty()):
        advance(0)
        yield advance
        return
    painter = threading.Thread(target=show, args=[doing.text()], daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()
