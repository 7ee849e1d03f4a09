"""CSV and its relatives.

Python's csv module defines how a file is read. Polars is far faster, but pads short rows, cuts
long ones and loses rows after a stray quote, so it gets only blocks that are proven regular.
"""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.layout import guess_layout, is_blank
from fourfold.inputs.files.notation import is_number, marks_shown
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Request, blank_rows, text_frame
from fourfold.inputs.files.text import LONGEST_LINE, open_lines
from fourfold.language import Quoted
from fourfold.language.text import fold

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

    def pieces(
        self, names: Sequence[str], numeric: Collection[str], memory: int
    ) -> Iterator[Piece]:
        wanted = {name: self.names.index(name) for name in names}
        marks = {wanted[name]: self._first_mark(wanted[name]) for name in numeric}
        with open_lines(self.source, self.encoding) as lines:
            line = 1 + sum(1 for _ in islice(lines, self._skipped))
            for block in lines.blocks(memory):
                read = self._read_regular(block.encode(), wanted, marks)
                cells, starts = read or self._read_carefully(block, lines, wanted, line)
                is_dense = starts[-1] == cells.height
                rows = range(line, line + cells.height) if is_dense else line + starts[:-1]
                yield Piece(cells, rows, lines.share_read())
                line += int(starts[-1])

    def _first_mark(self, index: int) -> object:
        column = [cells[index] for cells in self.head]
        return self.request.decimal or marks_shown(column, self.request.missing).first()

    def _read_regular(
        self, block: bytes, wanted: dict[str, int], marks: dict[int, object]
    ) -> tuple[pl.DataFrame, Array] | None:
        """As `_read_carefully`, or None if the block needs that."""
        starts = _regular_starts(block, ord(self.delimiter), len(self.names))
        if starts is None or self.delimiter == " ":
            return None
        # Asked for decimal commas, Polars takes a point for one too.
        mark = "." if b"." in block else ","
        floats = [f"column_{i}" for i in marks if marks[i] == mark]
        for typed in (floats, []) if floats else (floats,):
            schema = dict.fromkeys((f"column_{i}" for i in range(len(self.names))), pl.String)
            with suppress(pl.exceptions.PolarsError, OSError):  # OSError: it looked compressed
                found = pl.read_csv(
                    block,
                    has_header=False,
                    separator=self.delimiter,
                    schema=schema | dict.fromkeys(typed, pl.Float64),
                    columns=sorted(wanted.values()),
                    null_values=dict.fromkeys(typed, "NA"),
                    decimal_comma=bool(typed) and mark == ",",
                )
                if any((found[name].abs() >= 2.0**53).any() for name in typed):
                    continue  # whole numbers may have been rounded
                # Only the whole row tells whether one that looks blank is.
                if found.height != len(starts) - 1 or blank_rows(found).any():
                    return None
                return pl.DataFrame({n: found[f"column_{i}"] for n, i in wanted.items()}), starts
        return None

    def _read_carefully(
        self, block: str, rest: Iterable[str], wanted: dict[str, int], line: int
    ) -> tuple[pl.DataFrame, Array]:
        """The cells, and how many lines come before each row and before the next block."""
        own, width = io.StringIO(block).readlines(), len(self.names)
        lines = chain(own, rest)  # a quoted cell may run past the end of the block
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


def _with_odd_quotes(line: str, delimiter: str) -> list[str]:
    """The cells of a line whose quotes have backslashes or, in a TSV, are mere text."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, escapechar="\\", strict=True))
    cells = line.rstrip("\n").split(delimiter)
    is_text = all(cell.count('"') % 2 == 0 and not cell[:1] == cell[-1:] == '"' for cell in cells)
    return cells if delimiter == "\t" and is_text else []


def _regular_starts(block: bytes, delimiter: int, width: int) -> Array | None:
    """The lines before each row and after the last, if quotes and cell counts are all in order."""
    data = np.frombuffer(block, np.uint8)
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
