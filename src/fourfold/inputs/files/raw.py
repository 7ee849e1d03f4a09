"""The columns of a file, before their cells are judged."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.columns import Categories, Numbers
from fourfold.inputs.files.table import Piece
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.files.value_labels import in_order_of_codes
from fourfold.inputs.raw import RawColumn
from fourfold.language.text import fold


@dataclass(kw_only=True)
class FileColumn(RawColumn):
    """Its numbers are read as the file writes them."""

    file: TableReader
    piece: Piece

    @classmethod
    def of(cls, file: TableReader, piece: Piece, name: str) -> Self:
        own = file.find(name)
        cells, column = file.cells(piece, own)
        if piece.column(own).dtype == pl.Datetime:
            cells = piece.column(own)
        missing, alone = (
            file.table.request.missing,
            replace(piece, cells=pl.DataFrame({own: cells})),
        )
        return cls(
            name=own, where=column.where, values=cells, missing=missing, file=file, piece=alone
        )

    def only(self, rows: Array) -> Self:
        return self.of(self.file, self.piece.only(rows), self.name)

    def numbers(self) -> Numbers:
        return self.file.numbers(self.piece, self.name)

    def groups(self) -> Categories:
        groups = self.file.categories(self.piece, self.name, are_labels=False)
        table = self.file.table
        order = table.ordered_categories(self.name) or in_order_of_codes(table, self.name)
        return replace(groups, orders=(order,))

    def stored_as(self, value: str) -> str:
        labels = self.file.table.value_labels(self.name).items()
        return next((str(code) for code, text in labels if fold(text) == fold(value)), value)
