"""Rows of totals, which people add below their data, and which must not count as cases."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from fourfold.inputs.files.table import Piece, Wanted, are_blank
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.word_lists import words_under
from fourfold.language import InputError, Quoted

_MOST_INDENTED = 4  # the columns in which the name of a total is sought after empty cells


class TotalsCheck:
    """A total is named in the first column, which may be an unnamed index, or beside counts."""

    def __init__(self, file: TableReader, counted_groups: Sequence[str]) -> None:
        self._file, names = file, file.table.names
        self._may_be_indented = file.table.may_have_totals
        self.names: list[str] = []  # the columns that ``check`` needs
        if file.table.may_have_totals:
            self.names = [*names[: 1 if names[0] else 2], *map(file.find, counted_groups)]

    def check(self, piece: Piece) -> None:
        for name in self.names:
            self._refuse(piece, name)
        if self._may_be_indented and _may_have_gaps(piece.column(self.names[0])):
            self._may_be_indented = False
            self._refuse_indented()

    def _refuse(self, piece: Piece, name: str) -> None:
        cells = piece.column(name)
        if cells.dtype != pl.String or not (might := (cells >= "A") | (cells < "!")).any():
            return  # digits only, as ids often are
        either = "|".join(words_under("files", "words", "total")).replace(" ", r"\s*")
        pattern = rf"(?i)^\s*(?:{either})\s*(?:[:：(（].*)?$"
        if (found := might & cells.str.contains(pattern)).any():
            index = found.arg_true()[0]
            where = self._file.place(piece.rows, index)
            raise InputError("files.total_row", value=Quoted(cells[index]), where=where)

    def _refuse_indented(self) -> None:
        """Seek totals after empty cells, which takes a pass through the file."""
        names = list(dict.fromkeys(self._file.table.names[:_MOST_INDENTED]))
        for piece in self._file.table.pieces(Wanted(names)):
            for before, name in pairwise(names):
                piece = piece.only(np.flatnonzero(are_blank(piece.column(before)).to_numpy()))
                self._refuse(piece, name)


def _may_have_gaps(cells: pl.Series) -> bool:
    return cells.has_nulls() or (cells.dtype == pl.String and bool((cells < "!").any()))
