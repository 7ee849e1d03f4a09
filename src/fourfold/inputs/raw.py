"""A column as its source holds it, so that rows can be left out before their cells are judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.arrays import as_categories, as_numbers
from fourfold.inputs.columns import Categories, Column, Locator, Numbers
from fourfold.inputs.dates import TIME_OF_DAY
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.series import as_series, ordered_categories, values_at
from fourfold.language import InputError

_CLOCK = re.compile(TIME_OF_DAY)


@dataclass(kw_only=True)
class RawColumn(Column):
    values: Any  # whatever a user may pass as a column
    missing: MissingValues

    def __len__(self) -> int:
        return len(self.values)

    def only(self, rows: Array) -> Self:
        """Some rows by their indexes. Messages still give their places in the source."""
        return replace(
            self, values=values_at(self.values, rows), where=places_among(self.where, rows)
        )

    def numbers(self) -> Numbers:
        return as_numbers(self.values, self.name, self.where, self.missing)

    def categories(self) -> Categories:
        return as_categories(self.values, self.name, self.where)

    def groups(self) -> Categories:
        """As ``categories``, with the source's own ways to spell and to order groups."""
        groups = as_categories(self.values, self.name, None if self.argument else self.where)
        groups.where = self.where
        groups.orders = (ordered_categories(self.values) or (),)
        return groups

    def stored_as(self, value: str) -> str:
        """The code behind a value label, where the source has those. Otherwise ``value``."""
        return value

    def days(self) -> Categories:
        """As ``categories``, without the time of day, which would make every row distinct."""
        values = self.values
        if (series := as_series(values)) is not None and str(series.dtype) == "String":
            values = series.str.replace(TIME_OF_DAY, "").to_native()
        elif series is None or str(series.dtype) == "Object":
            values = list(map(_day_of, values))
        return as_categories(values, self.name, self.where)

    def timestamps(self) -> Array | None:
        """The times on the column's own clock, if it has a type for them."""
        values = self.values
        if (series := as_series(values)) is not None and str(series.dtype).startswith("Datetime"):
            values = series.dt.replace_time_zone(None).to_numpy()
        return values if isinstance(values, np.ndarray) and values.dtype.kind == "M" else None


def _day_of(value: object) -> object:
    if isinstance(value, datetime) and value == value:  # which NaT does not
        return value.date()
    return _CLOCK.sub("", value) if isinstance(value, str) else value


def places_among(where: Locator, rows: Array) -> Locator:
    """The places of these rows, once the others are gone."""
    return lambda index: where(int(rows[index]))


def check_lengths(columns: Sequence[Numbers | Categories | RawColumn]) -> None:
    label, *others = columns
    for column in others:
        if len(column) != len(label):
            counts = {"count": len(column), "other_count": len(label)}
            raise InputError("input.lengths_differ", what=column.title, other=label.title, **counts)
