"""What a summary, a lesson or a worksheet says, apart from how it is laid out.

A document is a sequence of sections, already worded and rounded. Each module of ``renderers``
lays one out for a medium, and needs to know only the three kinds of ``Block``.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Style = Literal["", "title", "aside", "item", "correct", "wrong"]


class Text(NamedTuple):
    """A paragraph, or a cell of a table."""

    text: str
    style: Style = ""


class Column(NamedTuple):
    heading: str
    cells: Sequence[Text | str]
    is_numeric: bool = False  # then it is aligned right, and never cut


class Table(NamedTuple):
    columns: Sequence[Column]
    is_ruled: bool = False  # then lines divide its cells, and the first column labels the rows
    caption: str = ""

    @classmethod
    def ruled(cls, header: list[str], rows: Iterable[Sequence[Text | str]]) -> "Table":
        return cls(list(map(Column, header, zip(*rows, strict=True))), is_ruled=True)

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
