"""Every guess about where a table lies in its file: the delimiter, the header and the first row.

Text files call ``guess_layout`` and sheets ``find_header``. An option of the user's always wins.
"""

from dataclasses import replace

from fourfold.inputs.files.layout.delimiter import (
    choose_delimiter,
    first_lines,
    is_blank,
    split_leniently,
)
from fourfold.inputs.files.layout.header import Layout, Row, find_header, known_names, usual_width
from fourfold.inputs.files.notation import marks_shown
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import HEAD_ROWS, Request, check_width
from fourfold.inputs.files.text import Lines
from fourfold.language import Message
from fourfold.language.text import fold

__all__ = ["Layout", "Row", "find_header", "guess_layout", "is_blank", "known_names"]


def guess_layout(top: Lines, source: Source, request: Request) -> Layout:
    """From the start of a text file."""
    lines = first_lines(top, HEAD_ROWS + (request.header or 0))
    delimiter = request.delimiter or choose_delimiter(lines, source, request)
    rows = split_leniently(lines, delimiter)
    check_width(max((len(row.cells) for row in rows), default=0), source)
    layout = replace(find_header(rows, source, request), delimiter=delimiter, skipped=len(lines))
    if layout.body:
        skipped = layout.body[0].number - 1
        is_quoted = lines[skipped].startswith('"')
        layout = _with_fitted_names(replace(layout, skipped=skipped), is_quoted, source, request)
    return _with_gaps(layout, lines) if len(layout.names) == 1 else layout


def _with_fitted_names(layout: Layout, is_quoted: bool, source: Source, request: Request) -> Layout:
    """Allow for the habits that make a header and all its rows differ in length."""
    names, body, width = list(layout.names), layout.body, usual_width(layout.body)
    if names[0].startswith("# ") and fold(names[0]) not in map(fold, request.named):
        names[0] = names[0][2:]  # NumPy's savetxt
    elif names[0] == "#" and layout.delimiter == " " and len(names) == width + 1:
        del names[0]
    if any(len(row.cells) != width for row in body):
        return replace(layout, names=names)
    surplus = [*names[width:], *(cell for row in body for cell in row.cells[len(names) :])]
    if is_blank(surplus):  # a delimiter at the end of each line
        return replace(layout, names=[*names, *[""] * width][:width])
    if width == len(names) + 1 and len({row.cells[0] for row in body}) == len(body) > 1:
        # R's write.table, unless the extra cell may come from a decimal comma.
        marks = marks_shown([cell for row in body for cell in row.cells], request.missing)
        if is_quoted or layout.delimiter != "," or "." in marks:
            remark = Message("files.row_names", file=source.short_title)
            return replace(layout, names=["", *names], remarks=[*layout.remarks, remark])
    return replace(layout, names=names)


def _with_gaps(layout: Layout, lines: list[str]) -> Layout:
    """In a single column an empty line is a missing value, also above the first value."""
    keeps_gaps = not is_blank(lines[1::2])  # a line end of CR CR LF leaves every other line empty
    has_header, skipped = not is_blank(lines[: layout.skipped]), layout.skipped
    gaps = ('""', "") if has_header and keeps_gaps else ('""',)
    while skipped and lines[skipped - 1].strip() in gaps:
        skipped -= 1
    return replace(layout, skipped=skipped, keeps_gaps=keeps_gaps)
