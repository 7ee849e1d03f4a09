"""What ``by`` asks for: a column, its periods, its ranges, or several of those crossed."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.arrays import as_categories
from fourfold.inputs.columns import Categories, merge_equal, without_gaps
from fourfold.inputs.dates import has_year_last, moment_in_cell
from fourfold.inputs.name_matching import matching_columns
from fourfold.inputs.periods import PERIODS, period_called
from fourfold.inputs.raw import RawColumn
from fourfold.language import InputError, Option, Quoted
from fourfold.language.text import fold

CROSS, MISSING_PART = " × ", "(missing)"  # in the names of crossed groups

_STAR = re.compile("[*＊×]")
_CUT = re.compile("(.*)[:：](.*)", re.S)
_NUMBER = re.compile(r"[+-]?(?:0|[1-9][0-9]*)?(?:\.[0-9]+)?(?:e[+-]?[0-9]{1,2})?(?<=[0-9])")

T = TypeVar("T")


class Range(NamedTuple):
    """The numbers from one cut up to the next."""

    place: int
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Crossed:
    """A value of each of several columns."""

    parts: tuple[Hashable, ...]


class Part(NamedTuple):
    """One column, perhaps cut into periods or at numbers."""

    column: str
    period: str | None = None
    cuts: tuple[str, ...] = ()  # as they were typed

    @classmethod
    def of(cls, text: str, columns: Sequence[str], whole: str) -> "Part":
        match = _CUT.fullmatch(text)
        if not match or matching_columns(text, columns):
            return cls(text)
        column, how = match[1].strip(), fold(match[2])
        if period := period_called(how):
            return cls(column, period=period.key)
        cuts = tuple(cut.strip() for cut in re.split("[,、]", how.replace("−", "-")))
        if all(_NUMBER.fullmatch(cut) and cut[0] != "e" for cut in cuts):
            if any(a >= b for a, b in pairwise(map(float, cuts))):
                raise InputError("groups.cuts_unordered", option=Option("by", whole))
            return cls(column, cuts=cuts)
        if matching_columns(column, columns):
            raise InputError("groups.bad_cut", option=Option("by", whole), found=Quoted(match[2]))
        return cls(text)  # which is no column, as looking it up will say

    def groups(self, column: RawColumn, whole: str) -> Categories:
        if self.period:
            return _by_period(column, self.period, Option("by", whole))
        if self.cuts:
            return _by_range(column, self.cuts, Option("by", whole))
        return column.missing.marked_groups(column.groups())


class By(NamedTuple):
    """One breakdown. A real column of its whole name, or of a part's, wins.

    >>> By.of("site*age:40,65", ["site", "age"]).columns, By.of("a*b", ["a", "b", "a*b"]).columns
    (['site', 'age'], ['a*b'])
    """

    text: str
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, text: str, columns: Sequence[str]) -> "By":
        if matching_columns(text, columns):
            return cls.plain(text)
        pieces = [piece.strip() for piece in _STAR.split(text)]
        if not all(pieces):
            return cls.plain(text)
        return cls(text.strip(), tuple(Part.of(piece, columns, text) for piece in pieces))

    @classmethod
    def plain(cls, name: str) -> "By":
        return cls(name, (Part(name),))

    @property
    def is_plain(self) -> bool:
        first, *others = self.parts
        return not (others or first.period or first.cuts)

    @property
    def columns(self) -> list[str]:
        return [part.column for part in self.parts]

    def groups(self, columns: Sequence[RawColumn]) -> Categories:
        """Each row's group, from a column for each part."""
        if self.is_plain:
            return columns[0].groups()
        parts = [p.groups(c, self.text) for p, c in zip(self.parts, columns, strict=True)]
        found = parts[0] if len(parts) == 1 else _crossed(parts, self.text)
        return replace(found, name=self.text, sources=tuple(column.name for column in columns))


def columns_of(breakdowns: Iterable[By]) -> list[str]:
    """Those to be read: one for each part of each breakdown."""
    return [column for by in breakdowns for column in by.columns]


def names_of(breakdowns: Iterable[By], found: Iterable[str]) -> list[str]:
    """Each breakdown's name, from its columns as the table spells them."""
    return [own[0] if by.is_plain else by.text for by, own in _with_their_items(breakdowns, found)]


def grouped(breakdowns: Iterable[By], columns: Iterable[RawColumn]) -> list[Categories]:
    return [by.groups(own) for by, own in _with_their_items(breakdowns, columns)]


def _with_their_items(breakdowns: Iterable[By], items: Iterable[T]) -> Iterator[tuple[By, list[T]]]:
    left = iter(items)
    return ((by, list(islice(left, len(by.parts)))) for by in breakdowns)


def _coded(column: RawColumn, codes: Array, values: Sequence[Hashable]) -> Categories:
    """With equal values merged, and without those that no row has."""
    codes, distinct = merge_equal(codes, values)
    codes, used = without_gaps(codes, len(distinct))
    kept = [distinct[place] for place in used]
    return Categories(name=column.name, where=column.where, codes=codes, values=kept)


def _by_range(column: RawColumn, cuts: Sequence[str], option: Option) -> Categories:
    """A number that equals a cut belongs above it."""
    try:
        numbers = column.missing.marked_numbers(column.numbers())
        missing = numbers.missing()
    except InputError as error:
        raise InputError("groups.needs_numbers", option=option, problem=error.message) from None
    values = numbers.values
    with np.errstate(over="ignore"):  # in the column's own type, or float32's 0.7 would be below
        edges = np.array(list(map(float, cuts)), values.dtype if values.dtype.kind == "f" else None)
    codes = edges.searchsorted(values, side="right")
    if missing is not None:
        codes[missing] = len(cuts) + 1
    names = [f"<{cuts[0]}", *(f">={a}, <{b}" for a, b in pairwise(cuts)), f">={cuts[-1]}"]
    return _coded(column, codes, [*map(Range, range(len(names)), names), None])


def _by_period(column: RawColumn, key: str, option: Option) -> Categories:
    """Only the distinct days are looked at one by one."""
    period = PERIODS[key]
    times = column.timestamps()
    days = column.days() if times is None else _days(times, column)
    days, blanks = column.missing.marked_groups(days), column.missing.among_numbers | {"nat"}

    def name(code: int, value: object) -> str | None:
        if value is None or fold(str(value)) in blanks:
            return None
        moment = moment_in_cell(value)
        day = None if moment is None else moment.astype("datetime64[D]").item()
        if moment is None or not isinstance(day, date):
            problem = "year_last" if has_year_last(str(value)) else "no_date"
        elif moment.dtype == "datetime64[M]" and key in ("day", "week"):
            problem = "no_day"
        else:
            return period.name_of(period.number_of(day))
        where = column.where(int((days.codes == code).argmax()))
        details = {"option": option, "what": column.title, "value": Quoted(value), "where": where}
        raise InputError(f"groups.needs_dates.{problem}", **details)

    return _coded(column, days.codes, [name(*day) for day in enumerate(days.values)])


def _days(times: Array, column: RawColumn) -> Categories:
    """As whole numbers they are told apart without sorting."""
    missing, numbers = np.isnat(times), times.astype("datetime64[D]").view(np.int64)
    nothing = numbers[~missing].min(initial=0) - 1
    days = as_categories(np.where(missing, nothing, numbers), column)
    texts = np.array(days.values, "datetime64[D]").astype(str).tolist()
    days.values = [None if n == nothing else t for n, t in zip(days.values, texts, strict=True)]
    return days


def _crossed(parts: Sequence[Categories], text: str) -> Categories:
    first, *others = parts
    codes, values = first.codes, [(value,) for value in first.values]
    for part in others:
        size = len(part.values)
        pairs = as_categories(codes.astype(np.int64) * size + part.codes, text)
        numbers = np.array(pairs.values, np.int64).tolist()
        codes, values = pairs.codes, [(*values[n // size], part.values[n % size]) for n in numbers]
    orders = tuple(order for part in parts for order in part.orders)
    return replace(first, codes=codes, values=list(map(Crossed, values)), orders=orders)
