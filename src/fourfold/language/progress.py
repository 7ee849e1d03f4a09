"""Progress on standard error, for work that turns out to be slow."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fourfold.language.messages import Message

_PATIENCE_SECONDS = 1.0


@contextmanager
def progress(doing: Message, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that adds to the work done. Only a terminal is shown a bar."""
    done = 0.0
    finished = threading.Event()

    def advance(amount: float) -> None:
        nonlocal done
        done += amount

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

    if not (sys.stderr and sys.stderr.isatty()):
        yield advance
        return
    painter = threading.Thread(target=show, args=[doing.text()], daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()
