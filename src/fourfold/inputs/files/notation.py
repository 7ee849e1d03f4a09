"""How people write numbers. The patterns mean the same to Python and to Polars."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from fourfold.inputs.missing import MissingValues
from fourfold.language.text import fold

_USUAL_FORMS = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_USUAL_FORMS |= {"−": "-", "’": "'", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u3000": " "}
_IN_USUAL_FORMS = str.maketrans(_USUAL_FORMS)
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]} '][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return f"^[+-]?{digits}(?:[eE][+-]?[0-9]+| ?%)?$"


_WRITTEN_WITH = {mark: _pattern(mark) for mark in ".,"}
# Programs write these forms whatever the country, and none can be misread.
_UNIVERSAL = r"(?i)^[+-]?(?:[0-9]+\.[0-9]+e[+-]?[0-9]+|inf|infinity)$"
_ANY_NUMBER = re.compile("|".join([_UNIVERSAL, *_WRITTEN_WITH.values()]))


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark.

    >>> [is_number(cell) for cell in ["1.234,5", "８５％", "1E-122", "10²", "<0.01"]]
    [True, True, True, False, False]
    """
    return bool(_ANY_NUMBER.match(fold(cell).replace("−", "-")))


def are_words(cells: pl.Series) -> pl.Series:
    """Which cells are neither blank nor, with either decimal mark, a number."""
    cells = cells.str.replace_many(_USUAL_FORMS).str.strip_chars()
    return (cells != "") & ~cells.str.contains(_ANY_NUMBER.pattern)


def tidied(cells: pl.Series, missing: MissingValues) -> pl.Series:
    """Cells in the usual width and without padding. Missing ones are null."""
    cells = cells.str.replace_many(_USUAL_FORMS).str.strip_chars()
    # Folding is slow, so it is kept for the few distinct cells that are not plain digits.
    texts = cells.filter(cells.str.contains("[^0-9.,+eE% '-]")).unique()
    words = missing.among_numbers
    absent = cells.is_in([*words, *(text for text in texts if fold(text) in words)])
    return cells.set(absent.fill_null(False), None)


def marks_shown(cells: Iterable[str], missing: MissingValues) -> Iterator[str]:
    """The decimal mark of each cell that can be read in only one way, in order.

    >>> list(marks_shown(["1,234", "7", "0,5", "1,234.5"], MissingValues()))
    [',', '.']
    """
    for cell in cells:
        text = cell.translate(_IN_USUAL_FORMS).strip()
        marks = [mark for mark, pattern in _WRITTEN_WITH.items() if re.match(pattern, text)]
        if len(marks) == 1 and not (
            re.match(_UNIVERSAL, text) or fold(text) in missing.among_numbers
        ):
            yield marks[0]


def standard_form(cells: pl.Series, mark: str) -> pl.Series:
    """Tidied cells as a program would write them. Null where a cell is no number with ``mark``.

    >>> standard_form(pl.Series(["1.234,5", "85%", "0.5"]), ",").to_list()
    ['1234.5', '85e-2', None]
    """
    # An exponent, unlike a division by 100, gives the nearest float.
    changes = {_OTHER_MARK[mark]: "", " ": "", "'": "", mark: ".", "%": "e-2"}
    cell = pl.first()
    return (
        cells.to_frame()
        .select(
            pl.when(cell.str.contains(_UNIVERSAL))
            .then(cell)
            .when(cell.str.contains(_WRITTEN_WITH[mark]))
            .then(cell.str.replace_many(changes))
        )
        .to_series()
    )
