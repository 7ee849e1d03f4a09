"""What a file holds, for someone who has yet to choose its columns."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import polars as pl

from fourfold.description.columns import ColumnDescription, ColumnTally
from fourfold.description.evident import evident_options
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.files.id_columns import possible_ids
from fourfold.inputs.files.opening import open_files
from fourfold.inputs.files.table import (
    HEAD_ROWS,
    SCAN_BYTES,
    FileTable,
    Request,
    Wanted,
    holds_single_values,
)
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.labels import label_key
from fourfold.inputs.missing import Spellings
from fourfold.inputs.name_matching import repeated_names, single_names
from fourfold.inputs.options import FileOptions, PathName, ReadingOptions
from fourfold.inputs.roles import ByRole
from fourfold.language import InputError, Listing, Message, speaking
from fourfold.language.progress import progress

__all__ = ["ColumnDescription", "Description", "describe"]

_ROWS_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class Description:
    """A file as it was read. docs/reference.md explains each field."""

    rows: int
    columns: tuple[ColumnDescription, ...]
    head: tuple[tuple[str, ...], ...]  # the first rows, in the order of ``columns``
    options: Mapping[str, object]  # the keywords of ``evaluate`` that the file makes evident
    format: str
    sheets: tuple[str, ...]
    sheet: str | None
    encoding: str | None
    delimiter: str | None
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([*self.remarks, *map(str, self.columns)])


def describe(
    path: PathName,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: Spellings = None,
    lang: str | None = None,
    terms: str | None = None,
) -> Description:
    """The columns of a file or a folder, as ``evaluate`` reads them with the same options.

    A column whose values cannot be read says why in its summary, and does not stop the others.
    """
    with speaking(lang, terms), ExitStack() as cleanup:
        refuse_stranded_polars()
        layout = FileOptions(
            sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header=header
        )
        spellings = ReadingOptions(missing=missing).missing_values
        request = Request(**vars(layout), missing=spellings, frequency=None, named=())
        parts, _ = open_files([path], ByRole({}), request, cleanup)
        table = parts[0].table
        names = _names(table)
        refused = _refused(parts)
        head = _head(table, names, refused)
        ids = possible_ids(parts, ByRole({}))
        tallies = [
            ColumnTally.of(
                parts[0], head.get_column(name), is_id=name in ids, problem=refused.get(name)
            )
            for name in names
        ]
        rows = _count(parts, [tally for tally in tallies if not tally.problem])
        remarks = [*table.source.remarks, *table.remarks]
        if shared := [name for name in repeated_names(table.names) if name]:
            remarks.append(Message("describe.shared_names", names=Listing(shared)))
        return Description(
            rows=rows,
            columns=tuple(tally.description() for tally in tallies),
            head=tuple(zip(*(_shown(table, c) for c in head.head(_ROWS_SHOWN)), strict=True)),
            options=evident_options(parts, tallies, missing),
            format=table.format,
            sheets=tuple(table.sheets),
            sheet=table.sheet,
            encoding=table.encoding,
            delimiter=table.delimiter,
            remarks=tuple(remark.text() for remark in remarks),
        )


def _names(table: FileTable) -> list[str]:
    """The columns that can be asked for: those with a name of their own, and single values."""
    names = [name for name in single_names(table.names) if name]
    return [name for name in names if not table.schema or holds_single_values(table.schema[name])]


def _refused(parts: Sequence[TableReader]) -> dict[str, Message]:
    """Why a workbook refuses some columns, such as uncalculated ones. None may stop the others."""
    problems = {}
    for table in (part.table for part in parts if part.table.sheet):
        for name in _names(table):
            try:
                next(table.pieces(Wanted([name], numeric=[name])))
            except InputError as error:
                problems[name] = error.message
    return problems


def _head(table: FileTable, names: Sequence[str], refused: Mapping[str, Message]) -> pl.DataFrame:
    """The first rows, in which a refused column is blank."""
    readable = [name for name in names if name not in refused]
    if names and not readable:
        raise InputError.of(refused[names[0]])
    if not readable or (head := table.first_cells(readable)).is_empty():
        raise table.source.error("no_rows")
    blank = pl.Series([None] * len(head := head.head(HEAD_ROWS)), dtype=pl.String)
    return pl.DataFrame({name: blank if name in refused else head[name] for name in names})


def _shown(table: FileTable, cells: pl.Series) -> list[str]:
    words = table.value_labels(cells.name)
    return ["" if cell is None else words.get(label_key(cell), str(cell)) for cell in cells]


def _count(parts: Sequence[TableReader], tallies: Sequence[ColumnTally]) -> int:
    """Show every row to the tallies, and return how many there are."""
    rows = 0
    with progress(Message("files.reading"), len(parts)) as advance:
        for part in parts:
            own = {}
            for tally in tallies:
                try:
                    own[tally.name if part is parts[0] else part.find(tally.name)] = tally
                except InputError as error:  # this part lacks the column
                    tally.problem = error.message
            numeric = {name for name, tally in own.items() if tally.holds_numbers}
            for piece in part.table.pieces(Wanted(list(own), SCAN_BYTES, numeric)):
                for name, tally in own.items() if piece.cells.height else ():
                    tally.add(part, piece, name)
                rows += piece.cells.height
                advance(piece.share)
    return rows
