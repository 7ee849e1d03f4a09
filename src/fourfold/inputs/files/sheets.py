"""The cells of a workbook, loaded by calamine in a process of its own.

calamine holds a sheet as a full rectangle, so one stray cell in a file of 5 kB can take gigabytes.
On damage it may write to standard error or abort. Apart, it can be stopped and harms nobody.
"""

import datetime
import os
import pickle
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fourfold.inputs.files import sheet_loader
from fourfold.inputs.files.source import Source
from fourfold.language import InputError, Option

# An empty cell is None, and an error such as #DIV/0! is NaN.
Cell: TypeAlias = float | str | datetime.date | datetime.time | datetime.timedelta | None

_MOST_UNPACKED_MB = 1_000
# The memory allowed: this much, and so many bytes for each of the unpacked file.
_BASE_MEMORY = 300 * 10**6
_MEMORY_PER_BYTE = 20
_SECONDS_BETWEEN_CHECKS = 0.005


class Position(NamedTuple):
    """From 0, so A1 is (0, 0)."""

    row: int
    column: int


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, list[Cell]]  # by index and in order, without the empty ones
    left: int  # the column at which each row starts
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # the first and last `Position` of each


class Book(NamedTuple):
    is_hidden: dict[str, bool]  # for every sheet of cells
    sheets: dict[str, Sheet]  # those that were loaded


def load_sheets(source: Source, names: Sequence[str] = ()) -> Book:
    """Load the sheets of exactly these names, or else the visible ones."""
    budget = _BASE_MEMORY + _MEMORY_PER_BYTE * _unpacked_size(source)
    command = [sys.executable, "-P", "-S", sheet_loader.__file__, *names]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with source.path.open("rb") as file, tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            command, stdin=file, stdout=output, stderr=subprocess.PIPE, env=environment
        ) as loader:
            complaint = _wait_within(budget, loader)
        is_too_large = loader.returncode == sheet_loader.TOO_LARGE
        if complaint is None or is_too_large or b"memory allocation" in complaint:
            raise InputError("workbook.too_sparse", file=source.title, option=Option("sheet"))
        if loader.returncode == 1:  # Python's own status: the fault is not the workbook's
            raise RuntimeError(complaint.decode(errors="replace"))
        if loader.returncode:
            raise source.error("bad_workbook")
        output.seek(0)
        is_hidden, sheets = pickle.load(output)
    return Book(is_hidden, {name: Sheet(**fields) for name, fields in sheets.items()})


def _wait_within(budget: int, loader: subprocess.Popen[bytes]) -> bytes | None:
    """The loader's standard error, or None if it was killed for taking more bytes than these."""
    try:
        while _memory_of(loader.pid) <= budget:
            with suppress(subprocess.TimeoutExpired):
                return loader.communicate(timeout=_SECONDS_BETWEEN_CHECKS)[1]
        return None
    finally:
        loader.kill()


def _memory_of(pid: int) -> int:
    """With its children, since on Windows a virtual environment's Python only starts another."""
    import psutil

    try:
        process = psutil.Process(pid)
        family = [process, *(process.children() if os.name == "nt" else [])]
        return sum(member.memory_info().rss for member in family)
    except psutil.Error:  # it has just ended
        return 0


def _unpacked_size(source: Source) -> int:
    if not is_zipped(source):
        return source.path.stat().st_size
    with opened_archive(source) as archive:
        if not {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
            raise source.error("packed")
        size = sum(part.file_size for part in archive.infolist())
    if size > _MOST_UNPACKED_MB * 10**6:
        raise source.error("workbook_too_large", limit=_MOST_UNPACKED_MB)
    return size


def is_zipped(source: Source) -> bool:
    """Whether this is .xlsx, .xlsb or .ods, and not .xls."""
    with source.guarded(), source.path.open("rb") as file:
        return file.read(2) == b"PK"


@contextmanager
def opened_archive(source: Source) -> Iterator[zipfile.ZipFile]:
    with source.damage_as("files.bad_workbook"), zipfile.ZipFile(source.path) as archive:
        yield archive
