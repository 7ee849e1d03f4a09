"""Columns as every source delivers them: typed, but not yet checked."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.limits import Limit
from fourfold.language import InputError, Message, Quoted

Locator: TypeAlias = Callable[[int], Message]  # a row's place in its source. It may be slow
Title: TypeAlias = Message | str  # how a message names a column


def position(index: int) -> Message:
    return Message("input.position", index=index)


@dataclass(slots=True, kw_only=True)
class Column:
    """What messages need to know of a column."""

    name: str
    argument: str | None = None  # what messages call an array that is no table's column
    where: Locator = position
    sources: tuple[str, ...] = ()  # the columns that it was cut or crossed from

    @classmethod
    def of_argument(cls, name: str) -> "Column":
        return Column(name=name, argument=name)

    @property
    def title(self) -> Title:
        return self.argument or Message("input.column", name=Quoted(self.name))


class Word(NamedTuple):
    """Text among numbers, such as NA, <0.02 or (1+). Its messages name its first row."""

    text: str
    limit: Limit | None
    problem: Callable[[], Message]  # that it is no number
    refusal: Callable[[], Message] | None  # the same with advice, unless it is a missing value


@dataclass(frozen=True, slots=True)
class Words:
    """Row ``i`` holds ``words[codes[i]]``, or no word if that code is negative."""

    codes: Array
    words: Sequence[Word]
    order: tuple[str, ...] = ()  # all the grades, if the column is ordered
    are_read: bool = False  # whether they were accepted as scores

    def present(self) -> list[tuple[int, Word]]:
        """The words that some row holds, with their codes."""
        codes = np.flatnonzero(np.bincount(self.codes[self.codes >= 0])).tolist()
        return [(code, self.words[code]) for code in codes]


@dataclass(slots=True, kw_only=True)
class Numbers(Column):
    """Integers or floats. A missing value is NaN, or else true in ``nulls``.

    A row with a word looks missing too, until ``CodingReader`` has made a score of it.
    """

    values: Array
    nulls: Mask | None = None
    indeterminate: Mask | None = None  # those of the missing rows that hold such a result
    words: Words | None = None

    def __len__(self) -> int:
        return len(self.values)

    def refuse_words(self) -> None:
        """Stop at a word that is neither a missing value nor was accepted as a score."""
        if self.words and not self.words.are_read:
            for _, word in self.words.present():
                if word.refusal:
                    raise InputError.of(word.refusal())

    def missing(self) -> Mask | None:
        """Which rows are missing, if any. No other word may pass for that."""
        self.refuse_words()
        values, nulls = self.values, self.nulls
        # The smallest value is NaN if any is, and finding it needs no memory.
        if values.dtype.kind == "f" and len(values) and (low := values[values.argmin()]) != low:
            return np.isnan(values) if nulls is None else np.isnan(values) | nulls
        return nulls if nulls is not None and nulls.any() else None

    def refuse(self, rows: Mask, key: str, /, **details: object) -> None:
        """Stop at the first of these rows that has a value."""
        if (rows := rows if self.nulls is None else rows & ~self.nulls).any():
            first = int(rows.argmax())
            value, where = f"{self.values[first]:g}", self.where(first)
            raise InputError(key, what=self.title, value=value, where=where, **details)

    def as_frequencies(self) -> Array:
        """A row whose frequency is missing counts once."""
        times, unknown = self.values.astype(np.float64), self.missing()
        return times if unknown is None else np.where(unknown, 1, times)

    def only(self, keep: Mask) -> Self:
        nulls = None if self.nulls is None else self.nulls[keep]
        unclear = None if self.indeterminate is None else self.indeterminate[keep]
        words = self.words and replace(self.words, codes=self.words.codes[keep])
        values = self.values[keep]
        return replace(self, values=values, nulls=nulls, indeterminate=unclear, words=words)

    def followed_by(self, later: Sequence[Self]) -> Self:
        """With the rows of later batches. None of them may be missing."""
        values = np.concatenate([part.values for part in (self, *later)])
        return replace(self, values=values, nulls=None, indeterminate=None, words=None)


@dataclass(slots=True, kw_only=True)
class Categories(Column):
    """Row ``i`` holds ``values[codes[i]]``. Every value occurs, and ``None`` is a missing one."""

    codes: Array
    values: list[Hashable]
    # For groups: the order that the column's type gives them, or one for each crossed column.
    orders: tuple[Sequence[Hashable], ...] = ((),)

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

    def followed_by(self, later: Sequence[Self]) -> Self:
        """With the rows of later batches, each of which has codes of its own."""
        places: dict[Hashable, int] = {}
        codes = []
        for part in (self, *later):
            new_codes = [places.setdefault(value, len(places)) for value in part.values]
            codes.append(np.array(new_codes, np.int32).take(part.codes))
        return replace(self, codes=np.concatenate(codes), values=list(places))


def merge_equal(codes: Array, values: Sequence[Hashable]) -> tuple[Array, list[Hashable]]:
    """Codes and their values, with one code for those that are equal."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    if len(places) < len(values):
        codes = np.array([places[value] for value in values], codes.dtype).take(codes)
    return codes, list(places)


def without_gaps(codes: Array, size: int) -> tuple[Array, list[int]]:
    """Renumber codes below ``size`` so that each number occurs. Also the old numbers."""
    occurs = np.zeros(size, dtype=bool)
    occurs[codes] = True
    if not occurs.all():
        codes = (occurs.cumsum() - 1).take(codes)
    return codes, np.flatnonzero(occurs).tolist()
