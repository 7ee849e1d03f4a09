"""Excel workbooks, read whole."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import NoneType

import numpy as np
import polars as pl

from fourfold.inputs.files.formulas import Formulas, find_formulas
from fourfold.inputs.files.layout import Layout, Row, find_header, known_names
from fourfold.inputs.files.sheets import (
    Cell,
    Position,
    Sheet,
    is_zipped,
    load_sheets,
    opened_archive,
)
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import HEAD_ROWS, FileTable, Piece, Pieces, Request, Wanted
from fourfold.inputs.name_matching import find_column
from fourfold.inputs.names import bare_name, name_among, usual_names
from fourfold.language import InputError, Listing, Message, Option, Placeholder, Quoted
from fourfold.language.text import fold, printable

_ROWS_JUDGED = 20  # in which a sheet must show likely column names
_MERGED_IN_ODS = re.compile(rb'number-rows-spanned="(?!1")')


class Workbook(FileTable):
    format = "Excel"
    unit = "row"
    may_have_totals = True
    sheet: str

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.sheet, self._cells = self._choose_sheet()
        self._formulas, self._has_unknown_merges = Formulas(), False
        if is_zipped(source):
            with opened_archive(source) as archive:
                self._formulas = find_formulas(archive, self.sheet)
                if "content.xml" in archive.namelist():  # .ods, whose merges calamine cannot tell
                    merged = _MERGED_IN_ODS.search(archive.read("content.xml"))
                    self._has_unknown_merges = bool(merged)
        layout = self._layout()
        self.names, self.remarks = layout.names, layout.remarks
        self._kept = self._rows_of_data(layout)

    def _choose_sheet(self) -> tuple[str, Sheet]:
        """The sheet named, or the only visible one with content, or with likely columns."""
        if self.request.sheet is not None:
            return self._stated_sheet(self.request.sheet)
        is_hidden, sheets = load_sheets(self.source)
        self.sheets = list(is_hidden)
        filled = [name for name, sheet in sheets.items() if any(_filled_rows(sheet))]
        likely = [name for name in filled if self._has_known_names(sheets[name])]
        hidden = [name for name in is_hidden if is_hidden[name]]
        if hidden and not likely:
            # The data may be there, but so may an old copy that its owner has forgotten.
            for name, sheet in load_sheets(self.source, hidden).sheets.items():
                if self._has_known_names(sheet) or (not filled and any(_filled_rows(sheet))):
                    likely.append(name)
            if likely:
                likely = [*filled, *likely]
        if not (choices := likely or filled):
            raise self.source.error("empty")
        if len(choices) > 1 or is_hidden[choices[0]]:
            shown = [
                Message("workbook.hidden", name=Quoted(name)) if is_hidden[name] else name
                for name in choices
            ]
            option = Option("sheet", Placeholder("NAME"))
            file = self.source.title
            raise InputError(
                "workbook.which_sheet", file=file, sheets=Listing(shown, 12), option=option
            )
        return choices[0], sheets[choices[0]]

    def _stated_sheet(self, stated: str) -> tuple[str, Sheet]:
        names, sheets = load_sheets(self.source, [printable(stated)])
        self.sheets = list(names)
        if stated in sheets:
            return stated, sheets[stated]
        for name in names:
            if fold(name) == fold(stated):
                return name, load_sheets(self.source, [name]).sheets[name]
        raise self.source.error("no_such_sheet", name=Quoted(stated), sheets=Listing([*names], 12))

    def _has_known_names(self, sheet: Sheet) -> bool:
        """Whether some row could be the header. Notes that explain the columns list them apart."""
        known = known_names(self.request)
        top = islice(_filled_rows(sheet), _ROWS_JUDGED)
        names = ({name_among(known, cell) for cell in row.cells if cell} for row in top)
        return any(len(known & found) > 1 for found in names)

    def _layout(self) -> Layout:
        """A name that is merged downwards stands in each of its rows, as in a header of two.

        One that is merged across does not repeat, or a title would look like a header.
        """
        sheet = self._cells
        rows = list(islice(_filled_rows(sheet), HEAD_ROWS + (self.request.header or 0)))
        indices = [row.number - 1 for row in rows]
        for first, last in _merges(sheet):
            for place in _places_within(indices, first.row, last.row):
                rows[place].cells[first.column] = _text(sheet.rows[first.row][first.column]) or ""
        return find_header(rows, self.source, self.request)

    def _rows_of_data(self, layout: Layout) -> list[int]:
        """The index of each row below the header that is not blank."""
        first = layout.body[0].number - 1 if layout.body else math.inf
        start = 0
        for row in _filled_rows(self._cells):
            if row.number > first:
                break
            start = row.number
        filled = {index for index, cells in self._cells.rows.items() if not _is_blank(cells)}
        kept = sorted(filled | self._formulas.rows_without_results)
        if len(self.names) == 1:  # where an empty row is a missing value
            ends = [last.row for _, last in _merges(self._cells)]
            return list(range(start or kept[0], max([kept[-1], *ends]) + 1))
        return kept[bisect_left(kept, start) :]

    def pieces(self, wanted: Wanted) -> Pieces:
        columns = {}
        for name in wanted.names:
            cells = self._column(self.names.index(name))
            if name in wanted.numeric or self._may_have_a_role(name):
                self._check_values(name, cells)
            columns[name] = self._series(cells, is_numeric=name in wanted.numeric)
        yield Piece(pl.DataFrame(columns), np.array(self._kept, np.int64) + 1, 1.0)

    def _column(self, index: int) -> list[Cell]:
        """A column's values in the rows of data. A merged cell gives its value to each."""
        rows, kept = self._cells.rows, self._kept
        cells = [rows[row][index] if row in rows else None for row in kept]
        for first, last in _merges(self._cells):
            if not (kept and first.row >= kept[0] and first.column <= index <= last.column):
                continue
            row = rows[first.row]
            is_note = row.count(None) == len(row) - 1  # written across the table, and no value
            if index == first.column or not is_note:
                for place in _places_within(kept, first.row, last.row):
                    cells[place] = row[first.column]
        return cells

    def _may_have_a_role(self, name: str) -> bool:
        """Whether it was asked for or has a telling name. Others are only searched for totals."""
        for asked in self.request.named:
            with suppress(InputError):
                if find_column(asked, self.names) == name:
                    return True
        return bare_name(name) in usual_names("truth", "score", "either")

    def _check_values(self, name: str, cells: list[Cell]) -> None:
        """Stop if the column does not hold what a spreadsheet program would show."""
        where = {"file": self.source.title, "name": Quoted(name)}
        if self._has_unknown_merges and None in cells:
            raise InputError("workbook.unknown_merges", **where)
        column = self._cells.left + self.names.index(name)
        if cells and (row := self._formulas.first_placeholder(column, self._kept[0])) is not None:
            raise InputError("workbook.uncalculated", **where, number=row + 1)

    def _series(self, cells: list[Cell], *, is_numeric: bool) -> pl.Series:
        if is_numeric and {*map(type, cells)} <= {float, int, NoneType}:
            return pl.Series(cells, dtype=pl.Float64).fill_nan(None)
        texts = pl.Series([_text(cell) for cell in cells], dtype=pl.String)
        if not is_numeric:
            return texts
        # Beside text such as 0,5, a true number needs a form that no decimal mark changes.
        is_number = pl.Series([type(cell) is float for cell in cells])
        return texts.str.replace(r"^[^e]*\.[^e]*$", "${0}e0").zip_with(is_number, texts)


def _text(cell: Cell) -> str | None:
    """A cell with all its digits, or None for an empty one or an error.

    >>> [_text(cell) for cell in (7.0, 1e-122, True, "007", math.nan)]
    ['7', '1e-122', 'true', '007', None]
    """
    if isinstance(cell, float):
        if cell.is_integer():
            return str(int(cell))
        return None if math.isnan(cell) else repr(cell)
    if isinstance(cell, bool):
        return str(cell).lower()
    return None if cell is None else str(cell)


def _is_blank(cells: list[Cell]) -> bool:
    for cell in cells:
        if cell is not None and (not isinstance(cell, str) or cell.strip()):
            return False
    return True


def _filled_rows(sheet: Sheet) -> Iterator[Row]:
    """The rows that show some text or number."""
    for index, cells in sheet.rows.items():
        texts = [_text(cell) or "" for cell in cells]
        if "".join(texts).strip():
            yield Row(index + 1, texts)


def _merges(sheet: Sheet) -> Iterator[tuple[Position, Position]]:
    """The corners of each merged cell that has a value. Columns count from the sheet's first."""
    for (top, left), (bottom, right) in sheet.merged:
        first, last = Position(top, left - sheet.left), Position(bottom, right - sheet.left)
        row = sheet.rows.get(top, [])
        if 0 <= first.column < len(row) and row[first.column] is not None:
            yield first, last


def _places_within(rows: list[int], first: int, last: int) -> range:
    """Where in the sorted ``rows`` those from ``first`` to ``last`` stand."""
    return range(bisect_left(rows, first), bisect_right(rows, last))
