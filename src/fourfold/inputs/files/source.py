"""From the paths that a user gives to files that can be read, as often as needed."""

import gzip
import io
import os
import re
import shutil
import signal
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, TypeAlias

from polars.exceptions import PanicException

from fourfold.inputs.files.transactions import LoggedTable, table_at
from fourfold.inputs.options import PathName
from fourfold.inputs.own_output import is_own_output
from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.language.voice import in_form

PartNames: TypeAlias = Sequence[re.Pattern[str]]  # the first that a folder has decides
_TableAt: TypeAlias = Callable[[Path], LoggedTable | None]

_NOT_DATA = (".", "_", "~$")  # hidden files, Spark's markers and Excel's locks
_OPEN_FILES = Path("/proc/self/fd")  # where Linux gives a path even to a file without a name


@dataclass(frozen=True)
class Source:
    """A regular file, and what the user calls it."""

    name: str
    path: Path
    remarks: tuple[Message, ...] = ()

    @property
    def title(self) -> Message:
        if self.name == "-":
            return Message("files.standard_input")
        return Message("input.quoted", text=Path(self.name).name if in_form() else self.name)

    @property
    def short_title(self) -> Message:
        """Without its folders. Results are passed on, and a path can tell whose computer it was."""
        return replace(self, name=Path(self.name).name).title

    def error(self, key: str, /, **values: object) -> InputError:
        return InputError(f"files.{key}", file=self.title, **values)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn a failure to read into an error that names the file."""
        try:
            yield
        except FileNotFoundError:
            raise self.error("not_found") from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.error("damaged", format="gzip") from None
        except OSError as error:
            raise self.error("unreadable", reason=error.strerror or str(error)) from None

    @contextmanager
    def damage_as(self, key: str, /, **values: object) -> Iterator[None]:
        """Around a library's reading, in which damage surfaces as almost any error or a panic."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except (Exception, PanicException):
            raise InputError(key, file=self.title, **values) from None

    @contextmanager
    def unpacked(self) -> Iterator[tuple[io.BufferedReader | gzip.GzipFile, IO[bytes]]]:
        """The content, and the file itself, whose position tells the progress."""
        with self.guarded(), self.path.open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            yield gzip.GzipFile(fileobj=file) if is_packed else file, file


def find_sources(paths: Sequence[PathName], part: PartNames, cleanup: ExitStack) -> list[Source]:
    """The files that ``paths`` stand for: in a folder, those whose names match ``part``.

    Pipes are copied to files that ``cleanup`` removes.
    """
    sources: dict[object, Source] = {}
    tables = cache(table_at)
    for name in [os.fspath(path) for path in paths]:
        in_home = name.startswith(("~/", "~\\"))
        given = Source(name, Path(name).expanduser() if in_home else Path(name))
        with given.guarded():
            for source in _files_of(given, part, tables, cleanup):
                key = name if name == "-" else os.path.realpath(source.path)
                if sources.setdefault(key, source) is not source:
                    raise source.error("given_twice")
    return list(sources.values())


def _files_of(given: Source, part: PartNames, tables: _TableAt, cleanup: ExitStack) -> list[Source]:
    if not given.name or "\0" in given.name:
        raise given.error("not_found")
    if given.name == "-":
        return [copied(given, sys.stdin.buffer if sys.stdin else io.BytesIO(), cleanup)]
    if given.path.is_dir():
        return _parts(given, part, tables)
    if given.path.is_file():
        # A shell's pattern names a table's files one by one, the outdated ones among them.
        is_part = given.path.suffix == ".parquet" or given.path.name.startswith("part-")
        if is_part and (table := _outdated_in(given.path.resolve(), tables)):
            raise InputError("folders.outdated", file=given.title, table=Quoted(table.root))
        return [given]
    with given.path.open("rb") as pipe:
        return [copied(given, pipe, cleanup)]


def _parts(folder: Source, part: PartNames, tables: _TableAt) -> list[Source]:
    found = [path for path in _visible_files(folder.path) if not is_own_output(path)]
    real = cache(Path.resolve)  # of each folder once, for there may be many thousands of parts
    outdated = {path for path in found if _outdated_in(real(path.parent) / path.name, tables)}
    paths = sorted({*found} - outdated, key=_natural_order)
    by_kind = ([path for path in paths if kind.fullmatch(path.name)] for kind in part)
    if not (named := next(filter(None, by_kind), None)):
        raise folder.error("no_data_files")
    # Spark leaves a file of no bytes for a part without rows.
    if not (parts := [Source(str(path), path) for path in named if path.stat().st_size]):
        raise folder.error("empty")
    remarks = [Message("folders.left_out", count=len(outdated))] if outdated else []
    if others := [path.name for path in sorted({*paths} - {*named}, key=_natural_order)]:
        remarks.append(Message("files.passed_over", names=Listing(others, 5)))
    return [replace(parts[0], remarks=tuple(remarks)), *parts[1:]]


def _outdated_in(path: Path, tables: _TableAt) -> LoggedTable | None:
    """The table in whose folder this file lies, if its log does not count the file as current."""
    table = next(filter(None, map(tables, path.parents)), None)
    if table and table.current is None:
        kind, export = (Message(f"folders.{key}.{table.kind}") for key in ("kinds", "export"))
        raise InputError("folders.needs_export", table=Quoted(table.root), kind=kind, export=export)
    return table if table and path not in (table.current or ()) else None


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        is_hidden = path.name.startswith(_NOT_DATA) or path.suffix == ".crc"
        is_partition = "=" in path.name and not path.name.startswith(".") and path.is_dir()
        if is_partition or not is_hidden:
            yield from _visible_files(path) if path.is_dir() else [path]


def _natural_order(path: Path) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.as_posix())


def copied(given: Source, stream: IO[bytes], cleanup: ExitStack) -> Source:
    """A temporary copy, which ``cleanup`` removes."""
    if _OPEN_FILES.is_dir():  # a file without a name is gone even after a kill
        unnamed = cleanup.enter_context(tempfile.TemporaryFile(prefix="fourfold-"))  # noqa: SIM115
        path = _OPEN_FILES / str(unnamed.fileno())
    else:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fourfold-")), "input")
    if hasattr(signal, "siginterrupt"):  # importing Polars leaves a waiting read deaf to Ctrl-C
        signal.siginterrupt(signal.SIGINT, True)
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return Source(given.name, path)
