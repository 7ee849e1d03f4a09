"""Noticing a fork that Polars does not survive: its threads stay behind, and it waits for them."""

import os
import re
import sys
from pathlib import Path

_was_running = False  # whether Polars had threads at the last fork
_is_stranded = False


def _before_fork() -> None:
    global _was_running
    tasks = Path("/proc/self/task")
    _was_running = "polars" in sys.modules
    if _was_running and tasks.exists():  # Linux can tell whether it was only imported
        _was_running = any(map(_is_polars_worker, tasks.iterdir()))


def _is_polars_worker(task: Path) -> bool:
    try:
        return bool(re.match(rb"polars-\d|async-executor", (task / "comm").read_bytes()))
    except OSError:  # the thread has just ended
        return False


def _in_child() -> None:
    global _is_stranded
    _is_stranded = _is_stranded or _was_running


def refuse_stranded_polars() -> None:
    """Raise an error where Polars would hang."""
    if _is_stranded:
        from fourfold.language import InputError

        raise InputError("input.forked")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
