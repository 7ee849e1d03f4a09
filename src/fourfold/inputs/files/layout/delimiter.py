"""Telling the delimiter from the first lines of a text file."""

import csv
from collections.abc import Iterable
from contextlib import suppress

from fourfold.inputs.files.layout.header import Row, known_names, usual_width
from fourfold.inputs.files.notation import is_number
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import Request
from fourfold.inputs.names import bare_name
from fourfold.language import Option, Quoted
from fourfold.language.text import fold

_DELIMITERS = "\t;,|"
_HEAD_CHARACTERS = 1 << 20


def choose_delimiter(lines: list[str], source: Source, request: Request) -> str:
    delimiter = _likeliest_delimiter(lines)
    if delimiter == "," and _commas_are_in_numbers(lines, source, request):
        return ";"  # as the spreadsheet would have written, had there been a second column
    return delimiter


def _commas_are_in_numbers(lines: list[str], source: Source, request: Request) -> bool:
    """Whether lines such as 0,93 are a single column. Its header tells, by having no comma."""
    texts = [line.strip() for line in lines if line.strip()]
    start = next((i for i, text in enumerate(texts) if is_number(text)), len(texts))
    missing = request.missing.among_numbers
    above = [text for text in texts[:start] if fold(text) not in missing]
    below = [text for text in texts[start:] if fold(text) not in missing]
    split = [text for text in below if "," in text]
    # A few cells may be no numbers, which reading then reports. An empty cell shows two columns.
    numbers = [text for text in split if is_number(text) and text[0] != "," != text[-1]]
    if 2 * len(numbers) <= len(split) or "2" in request.named:
        return False
    if above and request.header != 0:
        is_one_name = "," not in above[-1] or above[-1].strip('"') in request.named
        firsts = [text.split(",")[0] for text in below]
        has_row_names = len(below) > 2 and firsts == [str(i + 1) for i in range(len(below))]
        if not is_one_name or has_row_names:
            return False
        if request.header or bare_name(above[-1].strip('"')) in known_names(request):
            return True
    if request.decimal or len(split) < len(below) or any(fold(t) in missing for t in texts):
        return request.decimal != "."
    if {text.partition(",")[2] for text in numbers} <= {"0", "1"} and "1" not in request.named:
        return False  # labels beside predictions
    if above and "1" not in request.named:
        return True
    one, two = Option("decimal", ","), Option("delimiter", ",")
    raise source.error("one_column_or_two", text=Quoted(numbers[0]), one=one, two=two)


def is_blank(cells: Iterable[str]) -> bool:
    return "".join(cells).strip() in ("", "\x1a")  # old DOS programs end a file with Ctrl-Z


def first_lines(lines: Iterable[str], count: int) -> list[str]:
    first, size = [], 0
    for line in lines:
        first.append(line)
        size += len(line)
        count -= bool(line.strip(_DELIMITERS + " \n"))
        if not count or (size > _HEAD_CHARACTERS and len(first) > 10):
            break
    return first


def split_leniently(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, done = [], 0
    with suppress(csv.Error):
        for cells in reader:
            if not is_blank(cells):
                rows.append(Row(done + 1, cells))
            done = reader.line_num
    return rows


def _likeliest_delimiter(lines: list[str]) -> str:
    """The delimiter that splits most rows alike, gives a header, and yields the most numbers."""

    def merit(delimiter: str) -> tuple[bool, bool, int, int]:
        rows = split_leniently(lines[:60], delimiter)
        width = usual_width(rows)
        alike = [cells for _, cells in rows if len(cells) == width > 1]
        numbers = [sum(map(is_number, cells[:20])) for cells in alike]
        share = 0.6 if delimiter == " " else 0.3
        return len(alike) > share * len(rows), 0 in numbers, sum(numbers), len(alike)

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    if merits[best][0]:
        return best
    return " " if merit(" ")[0] else best if merits[best][-1] else ","
