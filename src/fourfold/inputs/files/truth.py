"""Pairing rows with those of a separate file of true labels."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.id_columns import texts_of
from fourfold.inputs.files.table import Piece, Wanted
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.files.truth_order import OrderCheck
from fourfold.inputs.roles import ColumnNames
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.text import fold


class Truth:
    """The truth file's columns, in the order of the rows that are evaluated."""

    def __init__(
        self,
        file: TableReader,
        names: Sequence[str],
        parts: Sequence[TableReader],
        in_use: ColumnNames,
        on: str | None,
        drops_missing: bool,
    ) -> None:
        self.remarks: list[Message] = []
        self.without_prediction = 0  # the true labels that no row asked for
        self.file, self.names, self._parts = file, names, parts
        self._title = file.table.source.short_title
        pieces = list(file.table.pieces(Wanted(names)))
        if not any(piece.cells.height for piece in pieces):
            raise file.table.source.error("no_rows")
        self._cells = pl.concat([piece.cells for piece in pieces])
        self._rows = np.concatenate([np.asarray(piece.rows, np.int64) for piece in pieces])
        if on is None:
            self._order = self._by_position()
            OrderCheck(parts, file, self._rows).check(in_use)
            self.remarks.append(Message("files.paired_by_position", file=self._title))
        else:
            name, their_name = _id_names(on, parts[0])
            key = "files.paired_by_id" if name == their_name else "files.paired_by_two_ids"
            ids = {"name": Quoted(name), "their_name": Quoted(their_name)}
            self.remarks.append(Message(key, file=self._title, **ids))
            self._order = self._by_id(name, their_name, drops_missing)

    def piece(self, start: int, count: int) -> Piece:
        order = self._order[start : start + count]
        return Piece(self._cells[order], self._rows[order], 0.0)

    def _by_id(self, name: str, their_name: str, drops_missing: bool) -> Array:
        ours, theirs = _unique_ids(self._parts, name), _unique_ids([self.file], their_name)
        without_truth = ours.filter(~ours.is_in(theirs.implode()))
        without_row = theirs.filter(~theirs.is_in(ours.implode()))
        sides = [
            Message(key, count=len(ids), ids=Listing(ids.head(3).to_list()), file=self._title)
            for key, ids in [
                ("files.only_in_data", without_truth),
                ("files.only_in_truth", without_row),
            ]
            if len(ids)
        ]
        # With strays on both sides, they may well be the same ids in two spellings.
        if len(sides) == 2 or (sides and not drops_missing):
            problem = Message("files.unmatched", name=Quoted(name), sides=Listing(sides))
            if len(sides) == 2:
                raise InputError.of(problem)
            raise InputError(
                "formats.or_drop", problem=problem, option=Option("drop_missing", True)
            )
        if count := len(without_row):
            self.without_prediction = count
            details = {"file": self._title, "count": count, "total": len(theirs)}
            self.remarks.append(Message("formats.without_prediction", **details))
        if len(without_truth):  # they pair with a row of missing values
            self._cells = pl.concat([self._cells, self._cells.clear(1)])
            self._rows = np.append(self._rows, 0)
        places = pl.int_range(len(theirs), eager=True)
        return ours.replace_strict(theirs, places, default=len(theirs)).to_numpy()

    def _by_position(self) -> Array:
        count = sum(
            piece.cells.height
            for part in self._parts
            for piece in part.table.pieces(Wanted(part.table.names[:1]))
        )
        if count != len(self._rows):
            raise self.file.table.source.error(
                "counts_differ", count=len(self._rows), other=count, option=Option("on")
            )
        return np.arange(count)


def _id_names(on: str, data: TableReader) -> tuple[str, str]:
    """The column of ids in the data and in the truth. A column that is called ``a=b`` wins."""
    name, equals, their_name = on.partition("=")
    is_one_name = not equals or fold(on) in map(fold, data.table.names)
    return (on, on) if is_one_name else (name, their_name)


def _unique_ids(files: Sequence[TableReader], name: str) -> pl.Series:
    ids = texts_of(files, name, required=True)
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        raise InputError(
            "files.repeated_ids",
            file=Listing([file.table.source.title for file in files], 3),
            name=Quoted(name),
            count=len(repeated),
            ids=Listing(repeated.head(3).to_list()),
        )
    return ids
