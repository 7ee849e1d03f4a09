"""A file's cells become numbers, labels, groups or ids, as that file writes them."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from fourfold.inputs.columns import Categories, Numbers, Words, merge_equal
from fourfold.inputs.factorize import codes_of_array, codes_of_polars
from fourfold.inputs.files.number_text import NumberText
from fourfold.inputs.files.table import Piece, Wanted, holds_single_values
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.files.value_labels import in_order_of_codes, in_words, with_gaps_in_words
from fourfold.inputs.labels import group_name
from fourfold.inputs.non_numbers import with_words
from fourfold.inputs.raw import RawColumn
from fourfold.language import InputError
from fourfold.language.text import fold

_BEYOND_NUMPY = (pl.String, pl.Int128, pl.UInt128)


@dataclass(kw_only=True)
class FileColumn(RawColumn):
    values: pl.Series  # numbers, truth values, times or text
    file: TableReader
    stored_name: str  # each part may spell the name differently

    @classmethod
    def of(cls, file: TableReader, piece: Piece, name: str, *, holds_ids: bool = False) -> Self:
        stored_name = file.find(name)
        cells = piece.column(stored_name)
        column = cls(
            name=name,
            where=partial(file.place, piece.rows),
            values=cells,
            missing=file.table.request.missing,
            file=file,
            stored_name=stored_name,
        )
        dtype = cells.dtype
        if isinstance(dtype, pl.BaseExtension):
            raise InputError("files.special_type", what=column.title, kind=dtype.ext_name())
        if not (holds_single_values(dtype) or (holds_ids and dtype == pl.Binary)):
            raise InputError("files.not_single_values", what=column.title, kind=str(dtype))
        if dtype == pl.Duration:
            column.values = cells.dt.to_string()
        elif not (
            dtype.is_float() or dtype.is_integer() or dtype in (pl.Boolean, pl.Datetime, pl.Binary)
        ):
            column.values = cells.cast(pl.String)
        return column

    @property
    def _cells(self) -> pl.Series:
        """With times as text."""
        return self.values.cast(pl.String) if self.values.dtype == pl.Datetime else self.values

    def numbers(self) -> Numbers:
        table, name = self.file.table, self.stored_name
        cells, words = with_gaps_in_words(table, name, self._cells), None
        if cells.dtype in _BEYOND_NUMPY:
            cells, words = NumberText(cells.cast(pl.String), self, self.file, name).read()
        elif cells.dtype == pl.Boolean:
            cells = cells.cast(pl.UInt8)
        nulls = None
        if cells.has_nulls() and cells.dtype.is_integer():
            nulls, cells = cells.is_null().to_numpy(), cells.fill_null(0)
        numbers = Numbers(name=self.name, where=self.where, values=cells.to_numpy(), nulls=nulls)
        if order := table.ordered_categories(name):
            words = replace(words or Words(np.full(len(cells), -1), []), order=order)
        if words:
            with_words(numbers, words, self.missing)
        return numbers

    def labels(self) -> Categories:
        return self._respelled(_without_nan(self._cells), self._label, are_labels=True)

    def groups(self) -> Categories:
        table, name, cells = self.file.table, self.stored_name, _without_nan(self._cells)
        if self.file.spellings_may_differ:
            cells = cells.cast(pl.String)
        order = table.ordered_categories(name) or in_order_of_codes(table, name)
        return replace(self._respelled(cells, self._group, are_labels=False), orders=(order,))

    def stored_as(self, value: str) -> str:
        labels = self.file.table.value_labels(self.stored_name).items()
        return next((str(code) for code, text in labels if fold(text) == fold(value)), value)

    def _respelled(
        self, cells: pl.Series, respell: Callable[[str], str | None], *, are_labels: bool
    ) -> Categories:
        """The categories, with ``respell`` applied to those that the file holds as text."""
        table, name = self.file.table, self.stored_name
        if cells.has_nulls() or cells.dtype in _BEYOND_NUMPY:
            codes, values = codes_of_polars(cells)
        else:
            codes, values = codes_of_array(cells.to_numpy(), self)
        if has_words := bool(table.value_labels(name)):
            values = [*in_words(table, name, values, are_labels=are_labels)]
        was_text = cells.dtype == pl.String or (cells.dtype.is_integer() and not table.schema)
        if has_words or was_text:
            values = [None if value is None else respell(str(value)) for value in values]
            codes, values = merge_equal(codes, values)
        return Categories(name=self.name, where=self.where, codes=codes, values=values)

    def _label(self, text: str) -> str | None:
        if fold(text) in self.missing.among_labels:
            return None
        text = text.strip()
        if re.fullmatch(r"[+-]?\d+,\d+", text) and self.file.mark(self.stored_name).settled == ",":
            return text.replace(",", ".")
        return text

    def _group(self, text: str) -> str | None:
        name = group_name(text)
        if {fold(text), fold(name)} & self.missing.among_groups:
            return None
        is_truth_value = self.file.spellings_may_differ and fold(name) in ("true", "false")
        return name.title() if is_truth_value else name


def distinct_values(
    files: Sequence[TableReader], memory: int, name: str
) -> Iterator[list[Hashable]]:
    """A column's labels, piece by piece."""
    for file in files:
        for piece in file.table.pieces(Wanted([file.find(name)], memory)):
            if piece.cells.height:
                yield FileColumn.of(file, piece, name).labels().values


def _without_nan(cells: pl.Series) -> pl.Series:
    return cells.fill_nan(None) if cells.dtype.is_float() else cells
