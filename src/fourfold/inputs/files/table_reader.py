"""Cells become columns of numbers or categories, with every value checked."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.arrays import as_categories
from fourfold.inputs.columns import Categories, Column, Numbers, Words, merge_equal
from fourfold.inputs.files.marks import DecimalMark, MarkClues, infer_mark
from fourfold.inputs.files.nested import is_within, several_values
from fourfold.inputs.files.number_text import NumberText
from fourfold.inputs.files.table import FileTable, Piece, Wanted, holds_single_values
from fourfold.inputs.files.value_labels import in_words, with_gaps_in_words
from fourfold.inputs.id_keys import as_ids
from fourfold.inputs.ids import Ids
from fourfold.inputs.labels import group_name
from fourfold.inputs.name_matching import find_column
from fourfold.inputs.names import is_usual_name
from fourfold.inputs.non_numbers import with_words
from fourfold.language import InputError, Message, Option
from fourfold.language.text import fold
from fourfold.threads import lazy


class TableReader:
    """Finds the columns of one table, and converts its pieces, all with the same decimal marks."""

    def __init__(self, table: FileTable, *, names_file: bool) -> None:
        self.table = table
        self._names_file = names_file
        self.parts: Sequence[TableReader] = [self]  # all the files that make up the table
        self._marks: dict[str, DecimalMark] = {}
        self._clues: dict[str, MarkClues] = {}

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        try:
            return find_column(name, self.table.names)
        except InputError as error:
            problem = error.message
        if self.table.look_further(name):
            return self.find(name)
        if inner := [other for other in self.table.names if is_within(other, name)]:
            problem = several_values(name, inner)
        if name.isdecimal() and self._header_may_be_data():
            problem = Message("files.if_no_header", problem=problem, option=Option("header", 0))
        if self._names_file:
            problem = Message("files.problem_in", file=self.table.source.title, problem=problem)
        raise self._error(problem)

    def _header_may_be_data(self) -> bool:
        """Whether the header was guessed, and one of its names recurs as a value below it."""
        names, rows = self.table.names, self.table.head
        recurs = any(name and name == row[i] for row in rows for i, name in enumerate(names))
        return recurs and self.table.request.header is None and not any(map(is_usual_name, names))

    def _error(self, problem: Message) -> InputError:
        """An error that a wrongly chosen encoding could explain."""
        if self.table.request.encoding or (name := self.table.encoding) in (None, "utf-8"):
            return InputError(problem.key, **problem.values)
        return InputError("files.read_as", problem=problem, name=name, option=Option("encoding"))

    def place(self, rows: range | Array, index: int) -> Message:
        place = Message(f"files.{self.table.unit}", number=int(rows[index]))
        if self._names_file:
            return Message("files.in_file", place=place, file=self.table.source.title)
        return place

    def cells(self, piece: Piece, name: str) -> tuple[pl.Series, Column]:
        """A column of numbers, truth values or text, and how messages refer to it."""
        cells = piece.column(name)
        column = Column(name=name, where=partial(self.place, piece.rows))
        if isinstance(cells.dtype, pl.BaseExtension):
            raise InputError("files.special_type", what=column.title, kind=cells.dtype.ext_name())
        if not holds_single_values(cells.dtype):
            raise InputError("files.not_single_values", what=column.title, kind=str(cells.dtype))
        if not (cells.dtype.is_float() or cells.dtype.is_integer() or cells.dtype == pl.Boolean):
            is_duration = cells.dtype == pl.Duration
            cells = cells.dt.to_string() if is_duration else cells.cast(pl.String)
        return cells, column

    def categories(self, piece: Piece, name: str, *, are_labels: bool = True) -> Categories:
        cells, column = self.cells(piece, name)
        if not are_labels and self._spellings_may_differ:
            cells = _without_nan(cells).cast(pl.String)
        codes, values = _coded(cells)
        if has_words := bool(self.table.value_labels(name)):
            values = [*in_words(self.table, name, values, are_labels=are_labels)]
        was_text = cells.dtype == pl.String or (cells.dtype.is_integer() and not self.table.schema)
        if has_words or was_text:
            respell = partial(self._label, name) if are_labels else self._group
            values = [None if value is None else respell(str(value)) for value in values]
            codes, values = merge_equal(codes, values)
        return Categories(name=name, where=column.where, codes=codes, values=values)

    def _label(self, name: str, text: str) -> str | None:
        if fold(text) in self.table.request.missing.among_labels:
            return None
        text = text.strip()
        is_decimal = re.fullmatch(r"[+-]?\d+,\d+", text) and self._mark(name).settled == ","
        return text.replace(",", ".") if is_decimal else text

    def _group(self, text: str) -> str | None:
        name = group_name(text)
        if {fold(text), fold(name)} & self.table.request.missing.among_groups:
            return None
        is_truth_value = self._spellings_may_differ and fold(name) in ("true", "false")
        return name.title() if is_truth_value else name

    @lazy
    def _spellings_may_differ(self) -> bool:
        schemas = [part.table.schema for part in self.parts]
        return any(schema is None or schema != schemas[0] for schema in schemas[1:])

    def numbers(self, piece: Piece, name: str) -> Numbers:
        cells, column = self.cells(piece, name)
        cells, words = with_gaps_in_words(self.table, name, cells), None
        if cells.dtype in (pl.String, pl.Int128, pl.UInt128):
            cells, words = NumberText(
                cells=cells.cast(pl.String),
                column=column,
                missing=self.table.request.missing,
                points_are_decimal=self.table.points_are_decimal,
                mark=partial(self._mark, name),
                error=self._error,
            ).read()
        elif cells.dtype == pl.Boolean:
            cells = cells.cast(pl.UInt8)
        nulls = None
        if cells.has_nulls() and cells.dtype.is_integer():
            nulls, cells = cells.is_null().to_numpy(), cells.fill_null(0)
        numbers = Numbers(name=name, where=column.where, values=cells.to_numpy(), nulls=nulls)
        if order := self.table.ordered_categories(name):
            words = replace(words or Words(np.full(len(cells), -1), []), order=order)
        if words:
            with_words(numbers, words, self.table.request.missing)
        return numbers

    def ids(self, piece: Piece, name: str) -> Ids:
        cells = piece.column(name)
        if cells.dtype != pl.Binary:  # which no other role can read
            cells, _ = self.cells(piece, name)
        missing = self.table.request.missing.among_numbers
        return as_ids(cells, name, partial(self.place, piece.rows), missing)

    def _mark(self, name: str) -> DecimalMark:
        """A column's decimal mark, which may take a pass through the files to find."""
        if name not in self._marks:
            if stated := self.table.request.decimal or self._clues_in(name).mark:
                self._marks[name] = DecimalMark(stated)
            else:  # only delimited text tells of its kind
                texts = [
                    p
                    for p in self.parts
                    if p is self or (p.table.delimiter and self.table.delimiter)
                ]
                clues = [part._clues_in(part.find(name)) for part in texts]
                self._marks[name] = infer_mark(self.table, name, clues)
        return self._marks[name]

    def _clues_in(self, name: str) -> MarkClues:
        if name not in self._clues:
            self._clues[name] = MarkClues.of(self.table, name)
        return self._clues[name]


def distinct_values(
    files: Sequence[TableReader], memory: int, name: str
) -> Iterator[list[Hashable]]:
    """A column's labels, piece by piece."""
    for file in files:
        own = file.find(name)
        for piece in file.table.pieces(Wanted([own], memory)):
            if piece.cells.height:
                yield file.categories(piece, own).values


def _without_nan(cells: pl.Series) -> pl.Series:
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def _coded(cells: pl.Series) -> tuple[Array, list[Hashable]]:
    """The number of each row's value, and the distinct values."""
    if not (cells.has_nulls() or cells.dtype in (pl.String, pl.Int128, pl.UInt128)):
        column = as_categories(cells.to_numpy(), "")
        return column.codes, column.values
    if not (cells := _without_nan(cells)).has_nulls():
        is_other = cells != cells[0]
        other = cells[is_other.arg_max() or 0]
        if not is_other.any():
            return np.zeros(len(cells), np.uint8), [other]
        if (cells == other).sum() == is_other.sum():
            return is_other.to_numpy().view(np.uint8), [cells[0], other]
    values = cells.unique(maintain_order=True)
    kind = pl.UInt8 if len(values) <= 256 else pl.UInt32
    codes = cells.replace_strict(values, pl.int_range(len(values), eager=True), return_dtype=kind)
    return codes.to_numpy(), values.to_list()
