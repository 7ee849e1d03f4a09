"""What every file format provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.source import Source
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.options import FileOptions
from fourfold.language import Message

HEAD_ROWS = 200  # the layout of a file is judged from this many rows
MOST_COLUMNS = 50_000
SCAN_BYTES = 64 << 20  # the memory for a pass that only looks something up


@dataclass(frozen=True, kw_only=True)
class Request(FileOptions):
    """The user's options, and what else helps to understand one file."""

    missing: MissingValues
    frequency: str | None  # the column of counts
    named: tuple[str, ...]  # the columns asked for, which help to find the header
    is_truth: bool = False  # whether this is the file of true labels
    pos_label: object = None


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a table."""

    cells: pl.DataFrame
    rows: range | Array  # the number of each row in the file
    share: float  # how much of the file this is, from 0 to 1

    def column(self, name: str) -> pl.Series:
        return self.cells[name].alias("")  # Polars takes some names for patterns


class FileTable(ABC):
    """One file's columns. It holds no file open between calls."""

    format: str
    unit = "line"  # what the numbers in `Piece.rows` count
    names: list[str]
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    schema: pl.Schema | None = None  # if the format itself has types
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
    def pieces(
        self, names: Sequence[str], numeric: Collection[str], memory: int
    ) -> Iterator[Piece]:
        """The named columns in file order, without blank rows, within about ``memory`` bytes.

        Cells are text unless the format itself has types. A column in ``numeric`` may come as
        floats instead, where that cannot change its meaning.
        """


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


def blank_rows(cells: pl.DataFrame) -> pl.Series:
    """Which rows have nothing in any of these columns."""
    blank = pl.repeat(True, cells.height, eager=True)
    # Text is slow to check, and numbers usually settle the matter first.
    for name in sorted(cells.columns, key=lambda name: cells[name].dtype == pl.String):
        if not blank.any():
            break
        column = cells[name].alias("")
        is_text = column.dtype == pl.String
        blank &= column.str.strip_chars().fill_null("") == "" if is_text else column.is_null()
    return blank
