"""Columns that a file's path gives to all its rows: its name, and folders such as ``fold=1``."""

import inspect
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Pieces, Wanted
from fourfold.inputs.name_matching import matching_columns
from fourfold.language import Listing, Message

FILE = "file"
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"  # as Hive, Spark and Arrow write a null


def with_path_columns(tables: Sequence[FileTable], taken: Sequence[str]) -> list[FileTable]:
    """The parts of one table, with the columns that were asked for, and the keys that vary.

    A real column wins, and so does one of those ``taken`` by the truth file.
    """
    values = [_keys(table.source) for table in tables]
    if values == [{}]:
        return [*tables]
    keys = dict.fromkeys(key for own in values for key in own)
    wanted = {key for key in keys if len({own.get(key, "") for own in values}) > 1}
    if len(tables) > 1:
        values = [{FILE: stem(t.source)} | own for t, own in zip(tables, values, strict=True)]
    known = list({FILE: None} | keys)
    wanted.update(key for name in tables[0].request.named for key in matching_columns(name, known))
    parts: list[FileTable] = []
    for table, own in zip(tables, values, strict=True):
        added = {
            key: value
            for key, value in own.items()
            if key in wanted and not matching_columns(key, [*table.names, *taken])
        }
        parts.append(_Extended(table, added) if added else table)
    if isinstance(first := parts[0], _Extended) and FILE in first.added:
        times = Counter(tuple(own.values()) for own in values)
        if shared := [name for (name, *_), count in times.items() if count > 1]:
            first.remarks = [*first.remarks, Message("formats.namesakes", names=Listing(shared))]
    return parts


def stem(source: Source) -> str:
    """A file's name without its folders and extensions."""
    return re.sub(r"(?i)(?<=.)(\.[a-z]\w*)?(\.gz)?$", "", Path(source.name).name, count=1)


def _keys(source: Source) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in Path(source.name).parent.parts)
    return {
        unquote(key): None if value == _NO_VALUE else unquote(value)
        for key, equals, value in pairs
        if key and equals
    }


class _Extended(FileTable):
    """A table with further columns, each of which has one value."""

    def __init__(self, table: FileTable, added: Mapping[str, str | None]) -> None:
        traits = inspect.getmembers(table, lambda member: not callable(member))
        vars(self).update((name, value) for name, value in traits if not name.startswith("_"))
        self._table, self.added = table, added
        self.names = [*table.names, *added]
        # Blank there, since a folder's name says nothing of how the file writes numbers.
        self.head = [[*row, *[""] * len(added)] for row in table.head]
        if table.schema is not None:
            self.schema = {**table.schema, **dict.fromkeys(added, pl.String())}

    def ordered_categories(self, name: str) -> tuple[str, ...]:
        return () if name in self.added else self._table.ordered_categories(name)

    def value_labels(self, name: str) -> Mapping[Hashable, str]:
        return self._table.value_labels(name)

    def look_further(self, name: str) -> bool:
        has_grown = self._table.look_further(name)
        own = [other for other in self._table.names if other not in self.added]
        self.names = [*own, *self.added]
        return has_grown

    def pieces(self, wanted: Wanted) -> Pieces:
        own = [name for name in wanted.names if name not in self.added] or self._table.names[:1]
        for piece in self._table.pieces(wanted._replace(names=own)):
            height = piece.cells.height
            columns = {
                name: pl.repeat(self.added[name], height, dtype=pl.String, eager=True)
                if name in self.added
                else piece.cells[name]
                for name in wanted.names
            }
            yield replace(piece, cells=pl.DataFrame(columns))
