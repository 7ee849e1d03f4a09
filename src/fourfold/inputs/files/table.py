"""What every file format provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.source import Source
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.options import FileOptions
from fourfold.language import Message

HEAD_ROWS = 200  # the layout of a file is judged from this many rows
MOST_COLUMNS = 50_000
SCAN_BYTES = 64 << 20  # the memory for a pass that only looks something up
_GLANCE_BYTES = 1 << 20
_BYTES_PER_CELL = 16


@dataclass(frozen=True, kw_only=True)
class Request(FileOptions):
    """The user's options, and what else helps to understand one file."""

    missing: MissingValues
    frequency: str | None  # the column of counts
    named: tuple[str, ...]  # the columns asked for, which help to find the header
    is_truth: bool = False  # whether this is the file of true labels
    pos_label: object = None


class Wanted(NamedTuple):
    """The columns to read, within about ``memory`` bytes at a time.

    Cells are text unless the format itself has types. Where that cannot change their meaning, the
    columns in ``numeric`` may come as floats instead, and those in ``whole`` as integers.
    """

    names: Sequence[str]
    memory: int = SCAN_BYTES
    numeric: Collection[str] = ()
    whole: Collection[str] = ()

    def rows_per_piece(self, width: int) -> int:
        return max(self.memory // (_BYTES_PER_CELL * width), 1)


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a table."""

    cells: pl.DataFrame
    rows: range | Array  # the number of each row in the file
    share: float  # how much of the file this is, from 0 to 1

    def column(self, name: str) -> pl.Series:
        return self.cells[name].alias("")  # Polars takes some names for patterns

    def only(self, rows: Array) -> "Piece":
        """Some rows by their indexes, which keep their numbers in the file."""
        numbers = self.rows.start + rows if isinstance(self.rows, range) else self.rows[rows]
        return Piece(self.cells[rows], numbers, self.share)


Pieces: TypeAlias = Generator[Piece, None, None]


class FileTable(ABC):
    """One file's columns. It holds no file open between calls."""

    format: str
    unit = "line"  # what the numbers in `Piece.rows` count
    names: list[str]
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    schema: Mapping[str, pl.DataType] | None = None  # if the format itself has types
    remarks: Sequence[Message] = ()
    head: Sequence[Sequence[str]] = ()  # the first rows, where they show how numbers are written
    may_have_totals = False
    points_are_decimal = False  # whether the format itself says that 1.234 is not 1234
    usual_decimal: str | None = "."  # the decimal mark when the file shows none
    has_integers = True  # SPSS and SAS store even an id as a float
    vectors: Collection[str] = ()  # Spark's, which are read as their positive class's probability
    sheets: Sequence[str] = ()  # all those of a workbook

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self.request = request

    def reporting_damage(self) -> AbstractContextManager[None]:
        """Around a library's reading of the file."""
        return self.source.damage_as("files.damaged", format=self.format)

    def ordered_categories(self, name: str) -> tuple[str, ...]:
        """A column's categories from the lowest to the highest, if its type orders them."""
        return ()

    def value_labels(self, name: str) -> Mapping[Hashable, str]:
        """What a column's codes stand for, by their ``label_key``, if the file says."""
        return {}

    def look_further(self, name: str) -> bool:
        """Seek a column that the first rows lack. Tell whether ``names`` has grown."""
        return False

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Pieces:
        """The columns in file order, without blank rows."""

    def first_cells(self, names: Sequence[str], rows: int = 1) -> pl.DataFrame:
        """The first pieces, with at least so many rows unless the file has fewer."""
        found: list[pl.DataFrame] = []
        with closing(self.pieces(Wanted(names, _GLANCE_BYTES))) as pieces:
            while sum(map(len, found)) < rows and (piece := next(pieces, None)):
                found.append(piece.cells)
        return pl.concat(found) if found else text_frame(names, [])


def holds_single_values(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype == pl.Binary or isinstance(dtype, pl.BaseExtension))


def check_width(count: int, source: Source) -> None:
    if count > MOST_COLUMNS:
        raise source.error("too_many_columns", limit=MOST_COLUMNS)


def text_frame(names: Sequence[str], rows: Sequence[Sequence[str | None]]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.DataFrame(
        {
            name: pl.Series(cells, dtype=pl.String)
            for name, cells in zip(names, columns, strict=True)
        }
    )


def are_blank(cells: pl.Series) -> pl.Series:
    return (
        cells.str.strip_chars().fill_null("") == "" if cells.dtype == pl.String else cells.is_null()
    )
