"""A document as Rich prints it."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

import rich.table
import rich.text
from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import Measurement
from rich.segment import Segment

from fourfold.present.console import wrap
from fourfold.present.document import Block, Drawing, Section, Table, Text


def render(sections: Iterable[Section], indent: int = 0) -> RenderableType:
    """With an empty line between sections, and their blocks indented under their headings."""
    parts: list[RenderableType] = []
    for section in sections:
        if section.heading:
            parts.append(_Wrapped(Text(section.heading, "title")))
        blocks = Group(*map(_block, section.blocks))
        parts += [_Indented(blocks, indent) if indent else blocks, ""]
    return Group(*parts[:-1])


def _block(block: Block) -> RenderableType:
    if isinstance(block, Drawing):
        panels = (rich.text.Text(panel, no_wrap=True) for panel in block.panels)
        return Columns(panels, padding=(0, 4))
    if isinstance(block, Table):
        table = _ruled(block) if block.is_ruled else _open(block)
        return Group(_Wrapped(Text(block.caption)), table) if block.caption else table
    if block.style == "item":
        return _Indented(_Wrapped(Text(block.text)), 2, bullet="-")
    return _Wrapped(block)


def _ruled(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SQUARE, show_lines=True, header_style="")
    for column in table.columns:
        drawn.add_column(_Wrapped(Text(column.heading)))
    for row in table.rows:
        drawn.add_row(*map(_Wrapped, row))
    return drawn


def _encodable(rows: list[list[Text]]) -> list[list[Text]]:
    """Windows writes to a pipe in Windows-1252, where printing ∞ would raise an error."""
    if "∞".encode(getattr(sys.stdout, "encoding", None) or "utf-8", errors="ignore"):
        return rows
    return [[cell._replace(text=cell.text.replace("∞", "inf")) for cell in row] for row in rows]


def _open(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=None, pad_edge=False, header_style="aside")
    rows = _encodable(table.rows)
    for place, column in enumerate(table.columns):
        drawn.add_column(
            rich.text.Text(column.heading, overflow="fold"),
            justify="right" if column.is_numeric else "left",
            overflow="fold",
            min_width=max(len(row[place].text) for row in rows) if column.is_numeric else None,
        )
    for row in rows:
        drawn.add_row(*(rich.text.Text(cell.text, cell.style) for cell in row))
    return drawn


@dataclass(frozen=True)
class _Wrapped:
    paragraph: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in wrap(self.paragraph.text, options.max_width):
            yield rich.text.Text.assemble((line, self.paragraph.style), overflow="fold")

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, max(map(cell_len, self.paragraph.text.split("\n"))))


@dataclass(frozen=True)
class _Indented:
    """Rich's own padding would fill every line with spaces to the right edge."""

    content: RenderableType
    indent: int
    bullet: str = ""  # in the first line's indent

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        narrower = options.update_width(options.max_width - self.indent)
        for number, line in enumerate(console.render_lines(self.content, narrower, pad=False)):
            start = "" if number else self.bullet
            yield from (Segment(start.ljust(self.indent)), *line, Segment.line())
