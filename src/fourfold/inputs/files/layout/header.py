"""Finding the header among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fourfold.inputs.files.layout.units import names_with_units
from fourfold.inputs.files.notation import is_number
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import Request
from fourfold.inputs.name_matching import one_line, plain_names
from fourfold.inputs.names import bare_name, name_among, usual_names
from fourfold.language import Message, Option
from fourfold.language.text import fold

_COLUMNS_JUDGED = 40  # more would only cost time


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    body: list[Row]  # the first rows of data
    remarks: list[Message]
    # Of a text file only:
    delimiter: str = ""
    skipped: int = 0  # the lines above the data
    keeps_gaps: bool = False  # whether an empty line is a missing value


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Titles have one, so that counts only if there is no other."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def known_names(request: Request) -> frozenset[str]:
    """Names, in their plain form, that a header is likely to hold."""
    named = {bare_name(plain) for name in request.named for plain in {name, *plain_names(name)}}
    return usual_names("truth", "score", "either") | named


def find_header(rows: list[Row], source: Source, request: Request) -> Layout:
    """Split the first rows, none of them blank, into titles, the header and data."""
    if not rows:
        raise source.error("empty")
    if request.header is None:
        start, has_header = _start(rows, source, request)
    elif request.header == 0:
        start, has_header = 0, False
    elif request.header in (numbers := [row.number for row in rows]):
        start, has_header = numbers.index(request.header), True
    else:
        raise source.error("no_such_header", option=Option("header", request.header))
    remarks = [Message("files.titles", file=source.short_title, count=start)] if start else []
    if has_header:
        names, body = [one_line(cell.strip()) for cell in rows[start].cells], rows[start + 1 :]
        below = [row.cells for row in body[1:]]
        if below and (with_units := names_with_units(names, body[0].cells, below)):
            units = Message("laboratory.units_row", number=body[0].number, file=source.short_title)
            return Layout(with_units, body[1:], [*remarks, units])
        return Layout(names, body, remarks)
    remarks.append(Message("files.no_header", file=source.short_title))
    return Layout([str(i + 1) for i in range(usual_width(rows))], rows[start:], remarks)


def _start(rows: list[Row], source: Source, request: Request) -> tuple[int, bool]:
    """Where the table starts, and whether it starts with a header.

    The header is the row with the most names above the first row that is plainly data.
    """
    width, known = usual_width(rows), known_names(request)
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
    usual = sorted(filled)[len(rows) // 2]
    names = _names_in_rows(rows, known, request.missing.among_labels)
    # Settings such as "Rows,200" above a header look like data, but a gap sets them apart.
    telling = next((i for i, found in enumerate(names) if len(known & {*found}) > 1), 0)
    if telling and rows[telling].number > rows[telling - 1].number + 1:
        _refuse_two_tables(rows, names[:telling], source)
        return telling, True
    headers: list[int] = []
    for index, (number, cells) in enumerate(rows):
        if _counts_from_zero(cells) and not headers:
            if not cells[0].strip():
                return index, True
            yes, no = Option("header", number), Option("header", 0)
            raise source.error("header_or_data", number=number, yes=yes, no=no)
        if not names[index] and len(cells) == width and filled[index] > usual / 2:
            break
        if names[index] and (filled[index] > 1 or width == 1 or known & {*names[index]}):
            headers.append(index)
    if headers:
        best = max(headers, key=lambda i: (len(known & {*names[i]}), len(names[i])))
        if not _is_numbered_data(rows[best:], request.named):
            return best, True
    # Without a header, only a lone word is a title. Anything else may be data with gaps.
    for index, (_, cells) in enumerate(rows):
        is_lone_word = len(cells) == 1 < width and not is_number(cells[0])
        if filled[index] > 1 or not (names[index] or is_lone_word):
            break
    return index, False


def _refuse_two_tables(rows: list[Row], names_above: list[list[str]], source: Source) -> None:
    """Above a header, a setting is a word of its own and a value. Other rows of values are data."""
    firsts = Counter(row.cells[0] for row in rows)
    count = 0
    for (_, cells), names in zip(rows, names_above, strict=False):
        filled = [cell for cell in cells if cell.strip()]
        is_setting = len(filled) == 2 and not is_number(filled[0]) and firsts[filled[0]] < 2
        count += len(filled) > 1 and not is_setting and not names
    if count > 1:
        number = rows[len(names_above)].number
        raise source.error("two_tables", number=number, option=Option("header", number))


def _is_numbered_data(rows: list[Row], named: Sequence[str]) -> bool:
    """Whether columns are asked for by number, and the first row holds values there, not names."""
    first = [cell.strip() for cell in rows[0].cells]
    numbers = [str(i + 1) for i in range(len(first))]
    if not named or not {*named} <= {*numbers}:
        return False
    asked = [numbers.index(name) for name in named]
    if {*named} <= {*first}:
        return False
    recurs = [any(row.cells[i : i + 1] == [first[i]] for row in rows[1:]) for i in asked]
    return all(recurs) or any(is_number(first[i]) for i in asked)


def _counts_from_zero(cells: list[str]) -> bool:
    """Whether this is how pandas heads columns without names, with or without its index."""
    names = [cell.strip() for cell in (cells if cells[0].strip() else cells[1:])]
    return len(cells) > 1 and names == [str(i) for i in range(len(names))]


def _names_in_rows(
    rows: list[Row], known: frozenset[str], missing: frozenset[str]
) -> list[list[str]]:
    """For each row, the words that do not look like the data in their columns."""
    width = max(len(row.cells) for row in rows)
    columns = list(zip(*(cells + [""] * (width - len(cells)) for _, cells in rows), strict=True))
    # In a wide table, those with a word near the top tell the most.
    columns.sort(key=lambda column: all(is_number(c) or not c for c in column[:5]))
    del columns[_COLUMNS_JUDGED:]
    tallies = [Counter(cell for cell in column if fold(cell) not in missing) for column in columns]
    words = [{cell for cell in tally if not is_number(cell)} for tally in tallies]
    numeric = [
        3 * sum(tally[word] for word in found) < 2 * tally.total()
        for tally, found in zip(tallies, words, strict=True)
    ]
    # Parts joined end to end repeat their header, which must not make it look like data.
    copies = Counter(tuple(row.cells) for row in rows)

    def is_name(cell: str, i: int, times: int) -> bool:
        if cell not in words[i]:
            return False
        is_alone = tallies[i][cell] <= (times if any(numeric) else 1)
        return numeric[i] or (is_alone and (not any(numeric) or name_among(known, cell) in known))

    return [
        [
            name_among(known, cell)
            for i, cell in enumerate(judged)
            if is_name(cell, i, copies[tuple(row.cells)])
        ]
        for row, judged in zip(rows, zip(*columns, strict=True), strict=True)
    ]
