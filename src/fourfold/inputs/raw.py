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
from fourfold.inputs.id_keys import as_ids
from fourfold.inputs.ids import Ids
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.roles import AnyColumn, AnyRole, ByRole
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

    def read_as(self, role: AnyRole, *, is_inferred: bool = False) -> AnyColumn:
        """With ``is_inferred``, nobody named a column of ids."""
        if role.kind is Ids:
            return replace(self.ids(), is_inferred=is_inferred)
        return self.numbers() if role.kind is Numbers else self.labels()

    def numbers(self) -> Numbers:
        return as_numbers(self.values, self, self.missing)

    def ids(self) -> Ids:
        return as_ids(self.values, self, self.missing.among_numbers)

    def categories(self) -> Categories:
        """The values just as they are stored."""
        return as_categories(self.values, self)

    def labels(self) -> Categories:
        """As ``categories``, with the source's own ways to spell labels."""
        return self.categories()

    def groups(self) -> Categories:
        """As ``categories``, with the source's own ways to spell and to order groups."""
        return replace(self.categories(), orders=(ordered_categories(self.values) or (),))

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
        return as_categories(values, self)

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


def only_rows(raw: ByRole[RawColumn], rows: Array) -> ByRole[RawColumn]:
    return raw.map(lambda _, column: column.only(rows))
