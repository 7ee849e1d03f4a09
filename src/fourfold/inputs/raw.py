"""A column as its source holds it, so that rows can be left out before their cells are judged."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.arrays import as_categories, as_numbers
from fourfold.inputs.columns import Categories, Column, Locator, Numbers
from fourfold.inputs.dates import TIME_OF_DAY
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.ordered import ordered_categories

if TYPE_CHECKING:
    from narwhals import Series

_CLOCK = re.compile(TIME_OF_DAY)


@dataclass(kw_only=True)
class RawColumn(Column):
    values: Any  # whatever a user may pass as a column
    missing: MissingValues

    def __len__(self) -> int:
        return len(self.values)

    def only(self, rows: Array) -> Self:
        """Some rows by their indexes. Messages still give their places in the source."""
        return replace(self, values=values_at(self.values, rows), where=among(self.where, rows))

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
        if (series := self._series()) is not None and str(series.dtype) == "String":
            values = series.str.replace(TIME_OF_DAY, "").to_native()
        elif series is None or str(series.dtype) == "Object":
            values = list(map(_day_of, values))
        return as_categories(values, self.name, self.where)

    def _series(self) -> "Series[Any] | None":
        if not type(self.values).__module__.startswith(("pandas", "polars", "pyarrow")):
            return None
        import narwhals

        series = narwhals.from_native(self.values, series_only=True, pass_through=True)
        return series if isinstance(series, narwhals.Series) else None

    def timestamps(self) -> Array | None:
        """The times on the column's own clock, if it has a type for them."""
        values = self.values
        if (series := self._series()) is not None and str(series.dtype).startswith("Datetime"):
            values = series.dt.replace_time_zone(None).to_numpy()
        return values if isinstance(values, np.ndarray) and values.dtype.kind == "M" else None


def _day_of(value: object) -> object:
    if isinstance(value, datetime) and value == value:  # which NaT does not
        return value.date()
    return _CLOCK.sub("", value) if isinstance(value, str) else value


def values_at(values: Any, rows: Array) -> Any:
    """Some rows of a list, an array, a tensor or a series, in its own type."""
    if hasattr(values, "iloc"):
        return values.iloc[rows]
    if type(values).__module__.startswith("pyarrow"):
        return values.take(rows)
    return values[rows] if hasattr(values, "shape") else [values[row] for row in rows.tolist()]


def among(where: Locator, rows: Array) -> Locator:
    """The places of these rows, once the others are gone."""
    return lambda index: where(int(rows[index]))
