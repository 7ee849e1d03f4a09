"""What a summary, a lesson or a worksheet says, apart from how it is laid out.

A document is a sequence of sections, already worded and rounded. Each module of ``renderers``
lays one out for a medium, and needs to know only the three kinds of ``Block``.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal, NamedTuple, Self

Style = Literal["", "title", "aside", "item", "correct", "wrong"]


class Numeral(str):
    """A number as it is shown. It remembers its value, which a spreadsheet holds in its place."""

    value: float
    places: int | None  # the decimals shown, or None if they vary

    @classmethod
    def of(cls, text: str, value: float, places: int | None = 0) -> Self:
        """``value`` is a fraction even if the text is a percentage."""
        numeral = cls(text)
        numeral.value, numeral.places = value, places
        return numeral


class Interval(str):
    """Such as ``0.85 [0.69, 0.93]``. It remembers its parts, which a paper joins otherwise."""

    value: str  # empty if the interval stands alone
    ends: Sequence[str]

    @classmethod
    def of(cls, value: str, ends: Sequence[str]) -> Self:
        interval = cls(f"{value} [{', '.join(ends)}]".lstrip())
        interval.value, interval.ends = value, ends
        return interval


class Text(NamedTuple):
    """A paragraph, or a cell of a table."""

    text: str
    style: Style = ""


def asides(texts: Iterable[str]) -> list[Text]:
    return [Text(text, "aside") for text in texts]


class Column(NamedTuple):
    heading: str
    cells: Sequence[Text | str]
    is_numeric: bool = False  # then it is aligned right, and never cut

    def above(self, cells: Sequence[str]) -> "Column":
        """With one of these cells below each of its own."""
        return self._replace(cells=[*chain(*zip(self.cells, cells, strict=True))])


def numbers(heading: str, cells: Iterable[str]) -> Column:
    return Column(heading, list(cells), is_numeric=True)


class Table(NamedTuple):
    columns: Sequence[Column]
    is_ruled: bool = False  # then lines divide its cells, and the first column labels the rows
    caption: str = ""

    @classmethod
    def ruled(cls, header: list[str], rows: Iterable[Sequence[Text | str]]) -> "Table":
        return cls(list(map(Column, header, zip(*rows, strict=True))), is_ruled=True)

    @classmethod
    def without_empty(cls, columns: Iterable[Column]) -> "Table":
        return cls([column for column in columns if any(column.cells)])

    @property
    def rows(self) -> list[list[Text]]:
        rows = zip(*(column.cells for column in self.columns), strict=True)
        return [[Text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]


class Drawing(NamedTuple):
    """Pictures made of characters, side by side if there is room."""

    panels: tuple[str, ...]


Block = Text | Table | Drawing


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]

    @classmethod
    def of(cls, *parts: Block | str, heading: str = "") -> "Section":
        """A string stands for a plain paragraph."""
        return cls(heading, [Text(part) if isinstance(part, str) else part for part in parts])


class Picture(NamedTuple):
    png: bytes
    caption: str


class Chapter(NamedTuple):
    """Sections that belong together: a sheet of a workbook, or a heading's worth of pages."""

    title: str
    sections: Sequence[Section]
    pictures: Sequence[Picture] = ()


class Document(NamedTuple):
    """A whole file for Word or Excel."""

    title: str
    chapters: Sequence[Chapter]
