"""Cells become columns of numbers or categories, with every value checked."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.columns import Categories, Column, Numbers, Words, find_column
from fourfold.inputs.files.marks import Clues, DecimalMark, infer_mark
from fourfold.inputs.files.nested import is_within, several_values
from fourfold.inputs.files.notation import are_words, is_number, marks_shown, standard_form, tidied
from fourfold.inputs.files.table import SCAN_BYTES, FileTable, Piece, blank_rows
from fourfold.inputs.files.value_labels import in_words, with_gaps_in_words
from fourfold.inputs.files.vocabulary import bare_name, names_of, words
from fourfold.inputs.labels import group_name
from fourfold.inputs.limits import Limit, sign_and_number
from fourfold.inputs.non_numbers import not_a_number, with_words, words_in
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.text import fold
from fourfold.threads import lazy

_MOST_INDENTED = 4  # the columns in which the name of a total is sought after empty cells


class Converter:
    """Converts the pieces of one table, all with the same decimal marks."""

    def __init__(self, table: FileTable, *, names_file: bool) -> None:
        self.table = table
        self._names_file = names_file
        self.parts: Sequence[Converter] = [self]  # all the files that make up the table
        self._marks: dict[str, DecimalMark] = {}
        self._clues: dict[str, Clues] = {}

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
        return recurs and self.table.request.header is None and not any(map(_is_usual_name, names))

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
        cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
        as_text = not are_labels and self._spellings_may_differ
        codes, values = _coded(cells := cells.cast(pl.String) if as_text else cells)
        if has_words := bool(self.table.value_labels(name)):
            values = [*in_words(self.table, name, values, are_labels=are_labels)]
        if has_words or cells.dtype == pl.String:
            respell = partial(self._label, name) if are_labels else self._group
            values = [None if value is None else respell(str(value)) for value in values]
            merged = {value: i for i, value in enumerate(dict.fromkeys(values))}
            if len(merged) < len(values):
                codes = np.array([merged[value] for value in values], codes.dtype).take(codes)
                values = list(merged)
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
            text, words = self._standard(cells.cast(pl.String), column)
            cells = _parsed(text, column)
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

    def refuse_totals(self, piece: Piece, name: str) -> None:
        cells = piece.column(name)
        if cells.dtype != pl.String or not (might := (cells >= "A") | (cells < "!")).any():
            return  # digits only, as ids often are
        either = "|".join(words("total")).replace(" ", r"\s*")
        pattern = rf"(?i)^\s*(?:{either})\s*(?:[:：(（].*)?$"
        if (found := might & cells.str.contains(pattern)).any():
            index = found.arg_true()[0]
            where = self.place(piece.rows, index)
            raise InputError("files.total_row", value=Quoted(cells[index]), where=where)

    def refuse_indented_totals(self) -> None:
        """Seek totals after empty cells, which takes a pass through the file."""
        names = list(dict.fromkeys(self.table.names[:_MOST_INDENTED]))
        for piece in self.table.pieces(names, (), SCAN_BYTES):
            cells, rows = piece.cells, np.asarray(piece.rows)
            for before, name in pairwise(names):
                is_empty = blank_rows(cells[before].to_frame("cell"))
                cells, rows = cells.filter(is_empty), rows[is_empty.to_numpy()]
                self.refuse_totals(Piece(cells, rows, 0.0), name)

    def _standard(self, cells: pl.Series, column: Column) -> tuple[pl.Series, Words | None]:
        """Text that Polars can convert, with nulls for the empty cells and for the words."""
        has_points = cells.str.contains(".", literal=True).any()
        has_commas = not has_points and cells.str.contains(",", literal=True).any()
        if has_commas and self._mark(column.name).settled == ",":
            result = cells.str.replace(",", ".", literal=True)
        else:
            result = cells.clone()
        odd = result.cast(pl.Float64, strict=False).fill_nan(None).is_null() & cells.is_not_null()
        if has_points and not self.table.points_are_decimal:
            mark = self._mark(column.name)
            if mark.settled != "." and not mark.points_are_usual:
                odd = cells.is_not_null()
        if not len(rows := odd.arg_true()):
            return result, None
        is_word = are_words(cells.gather(rows))
        if len(others := rows.filter(~is_word)):
            result.scatter(others, self._respelled(cells, others, column))
        if not len(rows := rows.filter(is_word)):
            return result, None
        return result.scatter(rows, None), self._words(cells, rows, column)

    def _words(self, cells: pl.Series, rows: pl.Series, column: Column) -> Words:
        texts = cells.gather(rows)
        firsts = texts.arg_unique()
        first_rows = dict(zip(texts.gather(firsts), rows.gather(firsts), strict=True))

        def explain(text: str, row: int) -> Message:
            return self._error(_unreadable(text, column, row, DecimalMark("."))).message

        def limit_in(text: str) -> Limit | None:
            return self._limit(text, column, first_rows[text])

        words = words_in(column, first_rows, self.table.request.missing, limit_in, explain)
        codes = np.full(len(cells), -1)
        codes[rows.to_numpy()] = texts.cast(pl.Enum(list(first_rows))).to_physical().to_numpy()
        return Words(codes, words)

    def _limit(self, text: str, column: Column, row: int) -> Limit | None:
        """A limit such as >1,000 has the decimal mark of its column, unless it shows its own."""
        if not (parts := sign_and_number(text)) or not is_number(parts[1]):
            return None
        sign, number = parts
        mark = marks_shown([number], self.table.request.missing).first()
        if mark is None and re.search("[.,][0-9]{3}(?![0-9]*e)", number):
            own = self._mark(column.name)
            is_usual = (own.points_are_usual or self.table.points_are_decimal) and "," not in number
            if not (mark := own.settled or ("." if is_usual else None)):
                raise self._error(_which_mark(text, column, row))
        return Limit(sign, float(standard_form(pl.Series([number]), str(mark or "."))[0]))

    def _respelled(self, cells: pl.Series, rows: pl.Series, column: Column) -> pl.Series:
        odd = tidied(cells.gather(rows), self.table.request.missing)
        mark = self._mark(column.name) if odd.str.contains("[.,]").any() else DecimalMark(".")
        result = standard_form(odd, mark.settled or ".")
        wrong = result.is_null() & odd.is_not_null()
        if mark.settled is None:
            doubtful = "," if mark.points_are_usual else r",|\.[^eE]*$"  # 2.125e0 is plain
            wrong |= odd.str.contains(doubtful).fill_null(False)
        if wrong.any():
            index = rows.filter(wrong)[0]
            raise self._error(_unreadable(cells[index], column, index, mark))
        return result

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

    def _clues_in(self, name: str) -> Clues:
        if name not in self._clues:
            self._clues[name] = Clues.of(self.table, name)
        return self._clues[name]


def holds_single_values(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype == pl.Binary or isinstance(dtype, pl.BaseExtension))


def _unreadable(text: str, column: Column, index: int, mark: DecimalMark) -> Message:
    """Why a cell cannot be read as a number."""
    where = column.where(index)
    found = {"what": column.title, "value": Quoted(text), "where": where}
    if _is_usual_name(text) or fold(text) == fold(column.name):
        return Message("files.second_header", problem=Message("input.not_a_number", **found))
    if not is_number(text):
        return not_a_number(column.title, text, where)
    if mark.settled:
        return Message("files.mixed_marks", **found, mark=Quoted(mark.settled))
    return _which_mark(text, column, index)


def _which_mark(text: str, column: Column, index: int) -> Message:
    found = {"what": column.title, "value": Quoted(text), "where": column.where(index)}
    own, other = ",." if "," in fold(text) else ".,"
    decimals, thousands = Option("decimal", own), Option("decimal", other)
    return Message("files.which_mark", **found, decimals=decimals, thousands=thousands)


def _is_usual_name(text: str) -> bool:
    """Whether this is what headers say. Y and TRUE are more often values."""
    return bare_name(text) in names_of("truth", "score", "either") - {"y", "true"}


def _parsed(text: pl.Series, column: Column) -> pl.Series:
    """Floats, or integers where floats would round them."""
    floats = text.cast(pl.Float64)
    if not (floats.abs() >= 2.0**53).any() or text.str.contains("[^-+0-9]").any():
        return floats
    for kind in (pl.Int64, pl.UInt64):
        if (whole := text.cast(kind, strict=False)).null_count() == text.null_count():
            return whole
    if floats.n_unique() < text.n_unique():
        raise InputError("input.too_precise", what=column.title)
    return floats


def _coded(cells: pl.Series) -> tuple[Array, list[Hashable]]:
    """The distinct values in order of appearance, and the number of each row's value."""
    if not cells.has_nulls():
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
