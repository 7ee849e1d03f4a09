"""A column of text becomes numbers, with its words, such as NA and <0.02, kept beside them."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from fourfold.base.arrays import EXACT_IN_FLOAT
from fourfold.inputs.columns import Column, Words
from fourfold.inputs.files.marks import DecimalMark
from fourfold.inputs.files.notation import are_words, is_number, marks_shown, standard_form, tidied
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.limits import Limit, sign_and_number
from fourfold.inputs.names import is_usual_name
from fourfold.inputs.non_numbers import not_a_number, words_in
from fourfold.inputs.raw import RawColumn
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.text import fold


@dataclass(frozen=True)
class NumberText:
    cells: pl.Series
    column: RawColumn
    file: TableReader
    stored_name: str

    def mark(self) -> DecimalMark:
        """Asked only in doubt, since it may take a pass through the files."""
        return self.file.mark(self.stored_name)

    def read(self) -> tuple[pl.Series, Words | None]:
        text, words = self._standard()
        return _parsed(text, self.column), words

    def _standard(self) -> tuple[pl.Series, Words | None]:
        """Text that Polars can convert, with nulls for the empty cells and for the words."""
        cells = self.cells
        has_points = cells.str.contains(".", literal=True).any()
        has_commas = not has_points and cells.str.contains(",", literal=True).any()
        if has_commas and self.mark().settled == ",":
            result = cells.str.replace(",", ".", literal=True)
        else:
            result = cells.clone()
        odd = result.cast(pl.Float64, strict=False).fill_nan(None).is_null() & cells.is_not_null()
        if has_points and not self.file.table.points_are_decimal:
            mark = self.mark()
            if mark.settled != "." and not mark.points_are_usual:
                odd = cells.is_not_null()
        if not len(rows := odd.arg_true()):
            return result, None
        is_word = are_words(cells.gather(rows))
        if len(others := rows.filter(~is_word)):
            result.scatter(others, self._respelled(others))
        if not len(rows := rows.filter(is_word)):
            return result, None
        return result.scatter(rows, None), self._words(rows)

    def _words(self, rows: pl.Series) -> Words:
        texts = self.cells.gather(rows)
        firsts = texts.arg_unique()
        first_rows = dict(zip(texts.gather(firsts), rows.gather(firsts), strict=True))

        def explain(text: str, row: int) -> Message:
            return self.file.error(_unreadable(text, self.column, row, DecimalMark("."))).message

        def limit_in(text: str) -> Limit | None:
            return self._limit(text, first_rows[text])

        words = words_in(self.column, first_rows, self.column.missing, limit_in, explain)
        codes = np.full(len(self.cells), -1)
        codes[rows.to_numpy()] = texts.cast(pl.Enum(list(first_rows))).to_physical().to_numpy()
        return Words(codes, words)

    def _limit(self, text: str, row: int) -> Limit | None:
        """A limit such as >1,000 has the decimal mark of its column, unless it shows its own."""
        if not (parts := sign_and_number(text)) or not is_number(parts[1]):
            return None
        sign, number = parts
        mark = next(marks_shown([number], self.column.missing), None)
        if mark is None and re.search("[.,][0-9]{3}(?![0-9]*e)", number):
            own = self.mark()
            is_usual = (
                own.points_are_usual or self.file.table.points_are_decimal
            ) and "," not in number
            if not (mark := own.settled or ("." if is_usual else None)):
                raise self.file.error(_which_mark(text, self.column, row))
        return Limit(sign, float(standard_form(pl.Series([number]), mark or ".")[0]))

    def _respelled(self, rows: pl.Series) -> pl.Series:
        odd = tidied(self.cells.gather(rows), self.column.missing)
        mark = self.mark() if odd.str.contains("[.,]").any() else DecimalMark(".")
        result = standard_form(odd, mark.settled or ".")
        wrong = result.is_null() & odd.is_not_null()
        if mark.settled is None:
            doubtful = "," if mark.points_are_usual else r",|\.[^eE]*$"  # 2.125e0 is plain
            wrong |= odd.str.contains(doubtful).fill_null(False)
        if wrong.any():
            index = rows.filter(wrong)[0]
            raise self.file.error(_unreadable(self.cells[index], self.column, index, mark))
        return result


def _unreadable(text: str, column: Column, index: int, mark: DecimalMark) -> Message:
    """Why a cell cannot be read as a number."""
    where = column.where(index)
    found = {"what": column.title, "value": Quoted(text), "where": where}
    if is_usual_name(text) or fold(text) == fold(column.name):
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


def _parsed(text: pl.Series, column: Column) -> pl.Series:
    """Floats, or integers where floats would round them."""
    floats = text.cast(pl.Float64)
    if not (floats.abs() >= EXACT_IN_FLOAT).any() or text.str.contains("[^-+0-9]").any():
        return floats
    for kind in (pl.Int64, pl.UInt64):
        if (whole := text.cast(kind, strict=False)).null_count() == text.null_count():
            return whole
    if floats.n_unique() < text.n_unique():
        raise InputError("input.too_precise", what=column.title)
    return floats
