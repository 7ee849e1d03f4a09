"""Weka's ARFF, read whole."""

import re
from collections.abc import Sequence

import polars as pl

from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Pieces, Request, Wanted
from fourfold.inputs.files.text import open_lines

_DATA = re.compile(r"(?im)^[ \t]*@data\b.*\n")
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))""")
_WITH_COMMENT = r"""^((?:[^'"]|'[^']*'|"[^"]*")*?)\s+%.*"""
# Polars would misread a sparse row, a row's weight, or an escaped quote.
_IRREGULAR = r"^\{|\}$|\\'"


class Arff(FileTable):
    format = "ARFF"
    unit = "record"
    points_are_decimal = True

    def __init__(self, source: Source, request: Request, encoding: str) -> None:
        super().__init__(source, request)
        self.encoding = encoding
        with open_lines(source, encoding) as lines:
            text = lines.start()
        with source.damage_as("formats.arff"):
            header, body = _DATA.split(text + "\n", maxsplit=1)
            self.names = ["".join(forms) for forms in _ATTRIBUTE.findall(header)]
            self._cells = _cells(body, self.names)

    def pieces(self, wanted: Wanted) -> Pieces:
        columns = {n: self._cells[n].alias("").str.strip_chars(" \t'\"") for n in wanted.names}
        cells = pl.DataFrame({name: texts.replace("?", None) for name, texts in columns.items()})
        yield Piece(cells, range(1, cells.height + 1), 1.0)


def _cells(body: str, names: Sequence[str]) -> pl.DataFrame:
    schema = dict.fromkeys(names, pl.String)
    lines = pl.Series([body]).str.split("\n").explode().str.strip_chars()
    rows = lines.filter((lines != "") & ~lines.str.starts_with("%"))
    if "%" in body:
        rows = rows.str.replace(_WITH_COMMENT, "$1")
    if not len(rows):
        return pl.DataFrame(schema=schema)
    cells = pl.read_csv(
        rows.str.join("\n").cast(pl.Binary).item(),
        has_header=False,
        schema=schema,
        quote_char="'",
        separator="," if "," in rows[0] else "\t",
    )
    # Polars fills a short row with nulls, which ARFF itself writes as a question mark.
    is_whole = cells.height == len(rows) and not any(column.has_nulls() for column in cells)
    if not is_whole or rows.str.contains(_IRREGULAR).any():
        raise ValueError("irregular rows")
    return cells
