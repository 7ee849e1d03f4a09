"""Columns as every source delivers them: typed, but not yet checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.language.text import fold, near_matches

Locator: TypeAlias = Callable[[int], Message]  # a row's place in its source. It may be slow


def position(index: int) -> Message:
    return Message("input.position", index=index)


@dataclass(slots=True, kw_only=True)
class Column:
    """What messages need to know of a column."""

    name: str
    argument: str | None = None  # what messages call an array that is no table's column
    where: Locator = position

    @property
    def title(self) -> Message | str:
        return self.argument or Message("input.column", name=Quoted(self.name))


@dataclass(slots=True, kw_only=True)
class Numbers(Column):
    """Integers or floats. A missing value is NaN, or else true in ``nulls``."""

    values: Array
    nulls: Mask | None = None

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Mask | None:
        """Which rows are missing, if any."""
        values, nulls = self.values, self.nulls
        # The smallest value is NaN if any is, and finding it needs no memory.
        if values.dtype.kind == "f" and len(values) and (low := values[values.argmin()]) != low:
            return np.isnan(values) if nulls is None else np.isnan(values) | nulls
        return nulls if nulls is not None and nulls.any() else None

    def only(self, keep: Mask) -> Self:
        nulls = None if self.nulls is None else self.nulls[keep]
        return replace(self, values=self.values[keep], nulls=nulls)


@dataclass(slots=True, kw_only=True)
class Categories(Column):
    """Row ``i`` holds ``values[codes[i]]``. Every value occurs, and ``None`` is a missing one."""

    codes: Array
    values: list[Any]

    def __len__(self) -> int:
        return len(self.codes)

    def rows_with(self, chosen: Sequence[bool]) -> Mask:
        """Which rows hold a value that ``chosen``, one flag for each value, marks."""
        if len(chosen) == 2 and chosen[0] != chosen[1]:
            second = self.codes.view(bool) if self.codes.itemsize == 1 else self.codes != 0
            return second if chosen[1] else ~second
        return np.array(chosen, dtype=bool).take(self.codes)

    def missing(self) -> Mask | None:
        """Which rows are missing, if any."""
        return self.rows_with([v is None for v in self.values]) if None in self.values else None

    def only(self, keep: Mask) -> Self:
        codes, used = without_gaps(self.codes[keep], len(self.values))
        return replace(self, codes=codes, values=[self.values[i] for i in used])


def without_gaps(codes: Array, size: int) -> tuple[Array, list[int]]:
    """Renumber codes below ``size`` so that each number occurs. Also the old numbers."""
    occurs = np.zeros(size, dtype=bool)
    occurs[codes] = True
    if not occurs.all():
        codes = (occurs.cumsum() - 1).take(codes)
    return codes, np.flatnonzero(occurs).tolist()


@dataclass(slots=True)
class Columns:
    """Rows of a table, with each column in its role."""

    label: Categories
    scores: Sequence[Numbers] = ()
    predictions: Sequence[Categories] = ()
    weight: Numbers | None = None
    frequency: Numbers | None = None
    by: Sequence[Categories] = ()

    @property
    def roles(self) -> "Roles":
        scores, predictions, by = (
            tuple(c.name for c in some) for some in (self.scores, self.predictions, self.by)
        )
        weight, frequency = (None if c is None else c.name for c in (self.weight, self.frequency))
        return Roles(self.label.name, scores, predictions, weight, frequency, by)

    def required(self) -> list[Numbers | Categories]:
        """The columns in which no value may be missing."""
        weights = [column for column in (self.weight, self.frequency) if column is not None]
        return [self.label, *self.scores, *self.predictions, *weights]

    def only(self, keep: Mask) -> "Columns":
        return Columns(
            self.label.only(keep),
            [column.only(keep) for column in self.scores],
            [column.only(keep) for column in self.predictions],
            None if self.weight is None else self.weight.only(keep),
            None if self.frequency is None else self.frequency.only(keep),
            [column.only(keep) for column in self.by],
        )


@dataclass(frozen=True)
class Roles:
    """The names of the columns to use. A label or model left out is picked by its name."""

    label: str | None = None
    scores: tuple[str, ...] = ()
    predictions: tuple[str, ...] = ()
    weight: str | None = None
    frequency: str | None = None
    by: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        every = self.label, *self.scores, *self.predictions, self.weight, self.frequency, *self.by
        return [name for name in every if name is not None]

    def renamed(self, rename: Callable[[str], str]) -> "Roles":
        def renamed(role: Any) -> Any:
            return tuple(map(rename, role)) if isinstance(role, tuple) else role and rename(role)

        return Roles(*map(renamed, vars(self).values()))


def find_column(name: str, columns: Sequence[str]) -> str:
    """The column that ``name`` means, whatever its letter case, width or padding."""
    matches = [c for c in columns if c == name] or [c for c in columns if fold(c) == fold(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError("input.ambiguous_column", name=Quoted(name), columns=Listing(matches))
    if near := near_matches(name, columns):
        raise InputError("input.mistyped_column", name=Quoted(name), near=Quoted(near[0]))
    raise InputError("input.no_such_column", name=Quoted(name), columns=Listing(columns, 12))
