"""Weka's ARFF, read whole by SciPy."""

import io
import re
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Request
from fourfold.inputs.files.text import open_lines
from fourfold.language import InputError

# A sparse row, or a row's weight, which SciPy would pass over.
_IN_BRACES = re.compile(r"^[^%\n]*\}[ \t]*$", re.MULTILINE)


class Arff(FileTable):
    format = "ARFF"
    unit = "record"
    points_are_decimal = True

    def __init__(self, source: Source, request: Request, encoding: str) -> None:
        from scipy.io.arff import loadarff

        super().__init__(source, request)
        self.encoding = encoding
        with open_lines(source, encoding) as lines:
            text = lines.start()
        refusal = InputError("formats.arff", file=source.title)
        *_, body = re.split(r"(?im)^\s*@data\b", text, maxsplit=1)
        if "}" in body and _IN_BRACES.search(body):
            raise refusal
        try:
            rows, header = loadarff(io.StringIO(text))
        except MemoryError:
            raise
        except Exception:  # what it cannot read surfaces as almost any error
            raise refusal from None
        columns = {}
        for name, kind in zip(header.names(), header.types(), strict=True):
            if kind == "nominal":
                columns[name] = pl.Series(rows[name].astype(str)).replace("?", None)
            elif kind in ("numeric", "date"):
                cells = rows[name].astype("datetime64[us]" if kind == "date" else float)
                columns[name] = pl.Series(cells, nan_to_null=True)
        self._cells = pl.DataFrame(columns)
        self.names, self.schema = self._cells.columns, self._cells.schema
        self.has_integers = False

    def pieces(
        self, names: Sequence[str], numeric: Collection[str], memory: int
    ) -> Iterator[Piece]:
        cells = pl.DataFrame({name: self._cells[name] for name in names})
        yield Piece(cells, range(1, cells.height + 1), 1.0)
