"""The columns of files that hold ids: those of the subjects, or those that pair two files."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from fourfold.inputs.files.file_column import FileColumn
from fourfold.inputs.files.table import Piece, Wanted, holds_single_values
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.names import bare_name
from fourfold.inputs.roles import ColumnNames
from fourfold.inputs.subjects import GLANCE_ROWS, look_like_ids, named_like_ids
from fourfold.language import InputError


def possible_ids(files: Sequence[TableReader], in_use: ColumnNames) -> list[str]:
    """The columns that every one of these files has, and that are named and filled like ids."""
    first, found = files[0], []
    for name in named_like_ids(first.table.names, in_use):
        with suppress(InputError):  # nobody asked for it, so one that cannot be read is left
            if all(_is_readable(file, name) for file in files):
                missing = first.table.request.missing.among_numbers
                values = first.table.first_cells([name], GLANCE_ROWS).to_series().head(GLANCE_ROWS)
                found += [name] if look_like_ids(name, values.to_list(), missing) else []
    return found


def _is_readable(file: TableReader, name: str) -> bool:
    own, schema = file.find(name), file.table.schema
    return schema is None or holds_single_values(schema[own]) or schema[own] == pl.Binary


class RowCounters:
    """Watches which columns merely number the rows of each file, from 0 or from 1."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = set(names)
        self._next: dict[tuple[TableReader, str], int] = {}

    def restart(self) -> None:
        """For another pass through the files."""
        self._next.clear()

    def see(self, file: TableReader, piece: Piece) -> None:
        """Take a file's next rows, of which there is at least one."""
        for name in list(self.names):
            cells = piece.column(file.find(name)).cast(pl.String).str.strip_chars()
            numbers = cells.cast(pl.Float64, strict=False).to_numpy()
            start = self._next.get((file, name), int(numbers[0] == 1))
            self._next[file, name] = start + len(numbers)
            if not np.array_equal(numbers, np.arange(start, start + len(numbers))):
                self.names.remove(name)


def texts_of(files: Sequence[TableReader], name: str, *, required: bool = False) -> pl.Series:
    """A whole column as text, so that 007 is not 7."""
    found = [pl.Series(dtype=pl.String)]
    for file in files:
        alike = [other for other in file.table.names if bare_name(other) == bare_name(name)]
        own = file.find(alike[0] if len(alike) == 1 else name)
        for piece in file.table.pieces(Wanted([own])):
            column = FileColumn.of(file, piece, own)
            text = column.values.cast(pl.String).str.strip_chars().fill_null("")
            if column.values.dtype.is_float() and not file.table.has_integers:
                text = text.str.strip_suffix(".0")
            found.append(text)
            if required and len(gaps := (text == "").arg_true()):
                raise InputError("files.no_id", what=column.title, where=column.where(gaps[0]))
    return pl.concat(found)
