"""JSON Lines, and a JSON array of records."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from fourfold.inputs.files.nested import MOST_INNER, KeyPath, by_name, wants_items
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import (
    SCAN_BYTES,
    FileTable,
    Piece,
    Pieces,
    Request,
    Wanted,
    check_width,
    text_frame,
)
from fourfold.inputs.files.text import open_lines
from fourfold.inputs.files.vectors import dense_values
from fourfold.inputs.name_matching import matching_columns
from fourfold.language.text import fold

Record: TypeAlias = dict[str, object]

_DEEPEST = 100
_HEAD_CHARACTERS = 1 << 17
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STRING = re.compile(rb'"(?:[^"\\\n]|\\.)*+"')


def _as_record(pairs: list[tuple[str, object]]) -> Record:
    """A key that stands twice, as after a join in SQL, holds a tuple of all its values."""
    record = dict(pairs)
    if len(record) < len(pairs):
        values: dict[str, list[object]] = {}
        for key, value in pairs:
            values.setdefault(key, []).append(value)
        record |= {key: tuple(own) for key, own in values.items() if len(own) > 1}
    return record


# Numbers stay as they were written, to be converted like those of any other file.
_DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant=lambda text: None if text == "NaN" else text,
    object_pairs_hook=_as_record,
)


class _Records(FileTable):
    points_are_decimal = True
    encoding: str

    def __init__(self, source: Source, request: Request, encoding: str) -> None:
        super().__init__(source, request)
        self.encoding = encoding
        self._paths: dict[str, KeyPath] = {}
        self._sought: set[str] = set()
        records = self._first_records()
        self._first = records[0] if records else {}
        self._add_columns(records, request.named)
        if not self.names:
            raise source.error("empty")
        if len(records) == 1 and not _is_a_row(records[0]):
            raise source.error("not_records", number=1)

    def _first_records(self) -> list[Record]:
        raise NotImplementedError

    def _records_with(self, key: str) -> Iterator[Collection[Record]]:
        """Batches of records, among which are all that have this key."""
        raise NotImplementedError

    def _add_columns(self, records: Collection[Record], asked: Sequence[str]) -> None:
        self._paths = by_name([*self._paths.values(), *_paths_in(records, (), asked)])
        twice = [
            name for name, path in self._paths.items() if type(_at(self._first, path)) is tuple
        ]
        self.names = [*self._paths, *twice]  # as in a CSV, so that neither is taken for the other
        check_width(len(self.names), self.source)

    def look_further(self, name: str) -> bool:
        if name in self._sought:
            return False
        self._sought.add(name)
        count = len(self.names)
        key = name.rpartition(".")[2].partition("[")[0]
        for records in self._records_with(key):
            self._add_columns(records, [name])
            if matching_columns(name, self.names):
                break
        return len(self.names) > count

    def _frame(self, names: Sequence[str], records: Collection[Record]) -> pl.DataFrame:
        paths = [self._paths[name] for name in names]
        return text_frame(names, [[_text(_at(row, path)) for path in paths] for row in records])

    def _check_depth(self, text: bytes) -> None:
        # Brackets in strings are rare and slow to rule out, so that is done only to be sure.
        if _depth(text) > _DEEPEST and _depth(_STRING.sub(b"", text)) > _DEEPEST:
            raise self.source.error("too_deep", limit=_DEEPEST)

    def _decoded(self, text: str, line: int) -> Any:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            self._check_depth(text.encode())  # how deep Python itself goes depends on its version
            raise self.source.error("not_records", number=line + error.lineno - 1) from None
        except RecursionError:
            raise self.source.error("too_deep", limit=_DEEPEST) from None


class JsonLines(_Records):
    format = "JSON Lines"

    def _first_records(self) -> list[Record]:
        with open_lines(self.source, self.encoding) as lines:
            return list(self._by_line(lines.block(_HEAD_CHARACTERS), 1).values())

    def _records_with(self, key: str) -> Iterator[Collection[Record]]:
        line = 1
        with open_lines(self.source, self.encoding) as lines:
            for block in lines.blocks(SCAN_BYTES // 16):
                # Decoding is slow, and the name may be a mere slip. Beyond ASCII it may be escaped.
                if not key.isascii() or fold(key) in block.lower():
                    yield self._by_line(block, line).values()
                line += block.count("\n")

    def _by_line(self, block: str, first: int) -> dict[int, Record]:
        records = {}
        for line, text in enumerate(block.split("\n"), first):
            if text.strip():
                records[line] = self._decoded(text, line)
                if not isinstance(records[line], dict):
                    raise self.source.error("not_records", number=line)
        return records

    def pieces(self, wanted: Wanted) -> Pieces:
        line, paths = 1, {name: self._paths[name] for name in wanted.names}
        with open_lines(self.source, self.encoding) as lines:
            for block in lines.blocks(wanted.memory):
                self._check_depth(data := block.encode())
                rows = range(line, line + data.count(b"\n"))
                cells = _read_regular(data, paths)
                if cells is not None and cells.height == len(rows):
                    yield Piece(cells, rows, lines.share_read())
                else:
                    records = self._by_line(block, line)
                    cells = self._frame(wanted.names, records.values())
                    yield Piece(cells, np.array(list(records), np.int64), lines.share_read())
                line = rows.stop


class JsonArray(_Records):
    format = "JSON"
    unit = "record"

    def _first_records(self) -> list[Record]:
        with open_lines(self.source, self.encoding) as lines:
            text = lines.start()
        self._check_depth(text.encode())
        self._records = list(self._decoded(text, 1))
        for number, record in enumerate(self._records, 1):
            if not isinstance(record, dict):
                raise self.source.error("not_a_record", number=number)
        return self._records

    def _records_with(self, key: str) -> Iterator[Collection[Record]]:
        yield self._records

    def pieces(self, wanted: Wanted) -> Pieces:
        yield Piece(self._frame(wanted.names, self._records), range(1, len(self._records) + 1), 1.0)


def _is_a_row(record: Record) -> bool:
    """A file's only object may instead be a whole table, by columns or in a wrapper."""
    kinds = {*map(type, record.values())}
    return list not in kinds and kinds != {dict}


def _paths_in(values: Collection[Any], path: KeyPath, asked: Sequence[str]) -> Iterator[KeyPath]:
    """The columns in the values that the records have at ``path``."""
    objects = [value for value in values if type(value) is dict]
    keys = {key: None for found in objects for key in found}
    if path and (len(keys) > MOST_INNER or len(path) > _DEEPEST):
        objects, keys = [], {}
    lists = [value for value in values if type(value) is list and value]
    if lists and (max(map(len, lists)) > MOST_INNER or not wants_items(path, asked)):
        lists = []
    others = len(values) - len(objects) - len(lists) - sum(value is None for value in values)
    if path and (others or not (keys or lists)):
        yield path
    for key in keys:
        yield from _paths_in([found[key] for found in objects if key in found], (*path, key), asked)
    for place in range(max(map(len, lists), default=0)):
        items = [found[place] for found in lists if place < len(found)]
        yield from _paths_in(items, (*path, place), asked)


def _at(value: Any, path: KeyPath) -> object:
    for step in path:
        if step == "values" and (dense := dense_values(value)):
            value = dense
        elif isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
    return value


def _read_regular(block: bytes, paths: dict[str, KeyPath]) -> pl.DataFrame | None:
    """The cells by Polars, which refuses Python's NaN, and values that change their shape."""
    if any("values" in path[:-1] for path in paths.values()) and b'"indices"' in block:
        return None  # sparse vectors
    with suppress(pl.exceptions.PolarsError, OSError):
        found = pl.read_ndjson(block, schema=_fields(paths.values()))
        columns = {
            name: reduce(_inner_values, steps, found[str(key)])
            for name, (key, *steps) in paths.items()
        }
        if all(cells.dtype == pl.String for cells in columns.values()):
            return pl.DataFrame(columns)
    return None


def _inner_values(cells: pl.Series, step: str | int) -> pl.Series:
    cells = cells.alias("")  # Polars takes some names for patterns
    if isinstance(step, str):
        return cells.struct.unnest()[step]
    return cells.list.get(step, null_on_oob=True)


def _fields(paths: Iterable[KeyPath]) -> dict[str, pl.DataType]:
    """The fields of an object that has text at each of these paths."""
    below: dict[str, list[KeyPath]] = {}
    for path in paths:
        below.setdefault(str(path[0]), []).append(path[1:])
    return {key: _type_with(rest) for key, rest in below.items()}


def _type_with(paths: list[KeyPath]) -> pl.DataType:
    if not all(paths):
        return pl.String()
    if all(isinstance(path[0], int) for path in paths):
        return pl.List(_type_with([path[1:] for path in paths]))
    return pl.Struct(_fields(paths))


def _depth(text: bytes) -> int:
    brackets = np.frombuffer(text.translate(None, _NOT_BRACKETS), np.int8)
    return int(((brackets & 2) - 1).cumsum().max(initial=0))  # that bit is set in [ and {


def _text(value: object) -> str | None:
    if value is None:
        return None
    # An escape such as \ud800 is valid JSON but not valid text.
    written = value if isinstance(value, str) else json.dumps(value)
    return written if written.isascii() else written.encode(errors="backslashreplace").decode()
