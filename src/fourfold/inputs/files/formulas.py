"""The formulas of an .xlsx sheet that were never calculated, which calamine does not report."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, reduce
from xml.etree import ElementTree

# A cell that holds a formula. An XML parser would take longer than all the rest of the reading.
_FORMULA = re.compile(
    rb'c (?=[^<>]*?\br="(?P<letters>[A-Z]+)(?P<number>\d+)")(?P<attributes>[^<>]*+)(?<!/)>\s*'
    rb"<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+<[^>]*+>)\s*"
    rb"(?:<(?:\w+:)?v\b[^>]*+>(?P<result>[^<]*+))?"
)
# The settings by which a workbook says that its stored results are not to be relied on.
_UNCALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"|calc(OnSave|Completed)="(0|false)"')


@dataclass
class Formulas:
    """Rows and columns count from 0."""

    rows_without_results: set[int] = field(default_factory=set)
    # By column, in a workbook that asks to be recalculated: the rows with 0, and with the rest.
    zeros: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    others: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    def first_placeholder(self, column: int, start: int) -> int | None:
        """The first row from ``start`` on with a formula, if all such have 0 for their result.

        A program that cannot calculate stores 0. One other result shows that this one could.
        """
        if any(row >= start for row in self.others[column]):
            return None
        return next((row for row in self.zeros[column] if row >= start), None)


def find_formulas(archive: zipfile.ZipFile, sheet: str) -> Formulas:
    found = Formulas()
    try:
        book = archive.read("xl/workbook.xml")
        cells = archive.read(_part_of(sheet, book, archive))
    except (KeyError, StopIteration):  # .xlsb or .ods
        return found
    if not (b"<f" in cells or b":f>" in cells):
        return found
    is_uncalculated = _UNCALCULATED.search(book) or b'fullCalcOnLoad="1"' in cells
    for cell in _FORMULA.finditer(cells):
        row, result = int(cell["number"]) - 1, cell["result"]
        if not result:
            if b't="str"' not in cell["attributes"]:  # which is a result, the empty text
                found.rows_without_results.add(row)
        elif is_uncalculated:
            rows = found.zeros if result in (b"0", b"0.0") else found.others
            rows[_column(cell["letters"])].append(row)
    return found


def _part_of(sheet: str, book: bytes, archive: zipfile.ZipFile) -> str:
    """The name of a sheet's file in the archive."""
    entries = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


@cache
def _column(letters: bytes) -> int:
    """
    >>> _column(b"A"), _column(b"AB")
    (0, 27)
    """
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0) - 1
