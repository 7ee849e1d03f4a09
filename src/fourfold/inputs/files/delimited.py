"""CSV and its relatives.

Python's csv module defines how a file is read. Polars is far faster, but pads short rows, cuts
long ones and loses rows after a stray quote, so it gets only blocks that are proven regular.
"""

import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, islice
from operator import and_

import numpy as np
import polars as pl

from fourfold.base.arrays import EXACT_IN_FLOAT, Array
from fourfold.inputs.files.layout import guess_layout, is_blank
from fourfold.inputs.files.notation import is_number, marks_shown
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import (
    FileTable,
    Piece,
    Pieces,
    Request,
    Wanted,
    are_blank,
    text_frame,
)
from fourfold.inputs.files.text import LONGEST_LINE, open_lines
from fourfold.language import Quoted
from fourfold.language.text import fold
from fourfold.threads import each

_MEMORY_FOR_TWO = 16 << 20  # smaller blocks gain nothing from a second thread
_NEWLINE, _QUOTE = b'\n"'


class Delimited(FileTable):
    may_have_totals = True
    encoding: str
    delimiter: str

    def __init__(self, source: Source, request: Request, encoding: str) -> None:
        super().__init__(source, request)
        self.encoding = encoding
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        with open_lines(source, encoding) as lines:
            layout = guess_layout(lines, source, request)
        self.names, self.remarks, self.delimiter = layout.names, layout.remarks, layout.delimiter
        self._skipped, self._keeps_gaps = layout.skipped, layout.keeps_gaps
        self.format = "TSV" if self.delimiter == "\t" else "CSV"
        self.usual_decimal = None if self.delimiter == ";" else "."
        self.head = [row.cells for row in layout.body if len(row.cells) == len(self.names)]

    def pieces(self, wanted: Wanted) -> Pieces:
        places = {name: self.names.index(name) for name in wanted.names}
        marks = {i: self._first_mark(i) for name, i in places.items() if name in wanted.numeric}
        whole = [i for name, i in places.items() if name in wanted.whole and self._starts_whole(i)]
        with open_lines(self.source, self.encoding) as lines:
            line = 1 + sum(1 for _ in islice(lines, self._skipped))
            # Large ones go two at a time, so that one is checked while Polars reads the other.
            together = 2 if wanted.memory >= _MEMORY_FOR_TWO else 1
            blocks = lines.blocks(wanted.memory // together)
            while ahead := list(islice(blocks, together)):
                regular = each(partial(self._read_regular, places, marks, whole), ahead)
                for index, read in enumerate(regular):
                    # A quoted cell may run on into the next block, so the careful way takes both.
                    cells, starts = read or self._read_carefully(ahead[index:], lines, places, line)
                    is_dense = starts[-1] == cells.height
                    rows = range(line, line + cells.height) if is_dense else line + starts[:-1]
                    yield Piece(cells, rows, lines.share_read())
                    line += int(starts[-1])
                    # Once they have failed, integers would only make later blocks be read twice.
                    whole = [i for i in whole if cells[self.names[i]].dtype == pl.Int64]
                    if read is None:
                        break

    def _first_mark(self, index: int) -> str | None:
        column = (cells[index] for cells in self.head)
        return self.request.decimal or next(marks_shown(column, self.request.missing), None)

    def _starts_whole(self, index: int) -> bool:
        return all(cells[index].isdecimal() for cells in self.head)

    def _read_regular(
        self, wanted: dict[str, int], marks: dict[int, str | None], whole: list[int], text: str
    ) -> tuple[pl.DataFrame, Array] | None:
        """As `_read_carefully`, or None if the block needs that."""
        block, width, delimiter = text.encode(), len(self.names), ord(self.delimiter)
        # If the last column turns out full, no row is short, and so the total rules out long ones.
        by_total = width - 1 in wanted.values() and _QUOTE not in block
        starts = _regular_starts(block, delimiter, width, by_total)
        if starts is None or self.delimiter == " ":
            return None
        # Asked for decimal commas, Polars takes a point for one too.
        mark = "." if b"." in block else ","
        floats = [i for i in marks if marks[i] == mark]
        found = self._by_polars(block, wanted, floats, whole, mark)
        if found is None and whole:
            found = self._by_polars(block, wanted, floats, [], mark)
        if found is None and floats:
            found = self._by_polars(block, wanted, [], [], mark)
        # Only the whole row tells whether one that looks blank is.
        if found is None or found.height != len(starts) - 1 or _has_blank_row(found):
            return None
        may_be_short = by_total and found[str(width - 1)].has_nulls()
        if may_be_short and _regular_starts(block, delimiter, width, False) is None:
            return None
        return pl.DataFrame({name: found[str(i)] for name, i in wanted.items()}), starts

    def _by_polars(
        self, block: bytes, wanted: dict[str, int], floats: list[int], whole: list[int], mark: str
    ) -> pl.DataFrame | None:
        """The columns, named by their places. None if some cell does not fit its type."""
        types = dict.fromkeys(floats, pl.Float64) | dict.fromkeys(whole, pl.Int64)
        with suppress(pl.exceptions.PolarsError, OSError):  # OSError: it looked compressed
            found = pl.read_csv(
                block,
                has_header=False,
                separator=self.delimiter,
                schema={str(i): types.get(i, pl.String) for i in range(len(self.names))},
                columns=sorted(wanted.values()),
                null_values={str(i): "NA" for i in floats},
                decimal_comma=bool(floats) and mark == ",",
            ).rechunk()
            # Larger whole numbers may have been rounded.
            if not any((abs(found[str(i)].to_numpy()) >= EXACT_IN_FLOAT).any() for i in floats):
                return found
        return None

    def _read_carefully(
        self, blocks: list[str], rest: Iterable[str], wanted: dict[str, int], line: int
    ) -> tuple[pl.DataFrame, Array]:
        """The cells, and how many lines come before each row and before the next block."""
        own, width = io.StringIO("".join(blocks)).readlines(), len(self.names)
        lines = chain(own, rest)  # a quoted cell may run past the end of the blocks
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        rows: list[list[str]] = []
        starts: list[int] = []
        gaps: list[int] = []  # empty lines of a single column, missing values if a value follows
        done = 0
        while done < len(own) or gaps:
            try:
                if (cells := next(reader, None)) is None:
                    break
            except csv.Error:
                is_one_line = reader.line_num == done + 1 <= len(own)
                cells = _with_odd_quotes(own[done], self.delimiter) if is_one_line else []
                if len(cells) != width:
                    raise self.source.error("bad_quotes", number=line + done) from None
            if not is_blank(cells) or (width == 1 and cells == [""]):
                if len(cells) != width or reader.line_num > done + 1:
                    self._check_row(cells, line + done)
                if gaps:
                    rows += [[""]] * len(gaps)
                    starts += gaps
                    gaps = []
                rows.append([cells[i] for i in wanted.values()])
                starts.append(done)
            elif self._keeps_gaps:
                gaps.append(done)
            done = reader.line_num
        return text_frame(list(wanted), rows), np.array([*starts, done])

    def _check_row(self, cells: list[str], number: int) -> None:
        """Refuse a ragged row, and several rows that stray quotes have joined into one."""
        text, width = self.delimiter.join(cells), len(self.names)
        if len(cells) != width:
            raise self.source.error(
                "ragged", number=number, count=len(cells), expected=width, text=Quoted(text)
            )
        first, *others = (line.split(self.delimiter) for line in text.split("\n"))
        if others and all(len(line) == width for line in (first, *others)):
            # Prose has the right number of commas by chance, but not numbers in the right places.
            numeric = [i for i in range(width) if is_number(cells[i]) and first[i]]
            below, missing = (line[i] for line in others for i in numeric), self.request.missing
            if all(is_number(cell) or fold(cell) in missing.among_numbers for cell in below):
                raise self.source.error("stray_quote", number=number, last=number + len(others))


def _has_blank_row(cells: pl.DataFrame) -> bool:
    if any(column.dtype != pl.String and not column.has_nulls() for column in cells):
        return False
    return reduce(and_, map(are_blank, cells)).any()


def _with_odd_quotes(line: str, delimiter: str) -> list[str]:
    """The cells of a line whose quotes have backslashes or, in a TSV, are mere text."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, escapechar="\\", strict=True))
    cells = line.rstrip("\n").split(delimiter)
    is_text = all(cell.count('"') % 2 == 0 and not cell[:1] == cell[-1:] == '"' for cell in cells)
    return cells if delimiter == "\t" and is_text else []


def _regular_starts(block: bytes, delimiter: int, width: int, by_total: bool) -> Array | None:
    """The lines before each row and after the last, if quotes and cell counts are all in order.

    ``by_total`` counts only the cells of all rows together, which is five times as fast.
    """
    data = np.frombuffer(block, np.uint8)
    if by_total:
        count = int(np.count_nonzero(data == _NEWLINE))
        is_even = np.count_nonzero(data == delimiter) == count * (width - 1)
        return np.arange(count + 1) if is_even else None
    is_mark = (data == delimiter) | (data == _NEWLINE)
    if _QUOTE not in block:
        marks = all_marks = data.take(np.flatnonzero(is_mark))
        outside: Array | slice = slice(None)
    else:
        is_mark |= data == _QUOTE
        places = np.flatnonzero(is_mark)
        all_marks = data.take(places)
        is_quote = all_marks == _QUOTE
        quotes = places[is_quote]
        # A quote opens right after a mark and closes right before one. Index -1 is a newline.
        if len(quotes) % 2 or not (is_mark[quotes[::2] - 1] & is_mark[quotes[1::2] + 1]).all():
            return None
        outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
        marks = all_marks[outside]
    count = len(marks) // width
    if marks.tobytes() != bytes([*[delimiter] * (width - 1), _NEWLINE]) * count:
        return None
    if np.count_nonzero(all_marks == _NEWLINE) == count:
        return np.arange(count + 1)
    starts = np.append(0, np.cumsum(all_marks == _NEWLINE)[outside][width - 1 :: width])
    # A row of several lines that each have the table's width may come from stray quotes.
    widths = np.diff(np.flatnonzero(all_marks[all_marks != _QUOTE] == _NEWLINE), prepend=-1)
    is_doubtful = np.logical_and.reduceat(widths == width, starts[:-1]) & (np.diff(starts) > 1)
    return None if is_doubtful.any() else starts
