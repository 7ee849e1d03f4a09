"""The calendar periods that dates are grouped by. Their names sort in time order."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from fourfold.inputs.word_lists import words_under
from fourfold.language.text import fold


class Period(NamedTuple):
    """Periods are numbered one after another, so that an empty one leaves a gap.

    >>> [period.name_of(period.number_of(date(2024, 12, 30))) for period in PERIODS.values()]
    ['2024-12-30', '2025-W01', '2024-12', '2024-Q4', '2024']
    """

    key: str
    number_of: Callable[[date], int]
    name_of: Callable[[int], str]
    pattern: str  # of a name, with a group for each number in it
    start: Callable[..., date]  # from those numbers

    def number_named(self, name: object) -> int | None:
        if match := re.fullmatch(self.pattern, str(name), re.ASCII):
            with suppress(ValueError):  # no such day
                return self.number_of(self.start(*map(int, match.groups())))
        return None


def _week_name(number: int) -> str:
    """As ISO 8601 has it: from Monday, and in the year of its Thursday."""
    year, week, _ = date.fromordinal(7 * number + 1).isocalendar()
    return f"{year:04}-W{week:02}"


PERIODS = {
    period.key: period
    for period in (
        Period(
            key="day",
            number_of=date.toordinal,
            name_of=lambda number: date.fromordinal(number).isoformat(),
            pattern=r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T]00:00[0:.]*)?",
            start=date,
        ),
        Period(
            key="week",
            number_of=lambda day: (day.toordinal() - 1) // 7,
            name_of=_week_name,
            pattern=r"(\d{4})-W(\d\d)",
            start=lambda year, week: date.fromisocalendar(year, week, 1),
        ),
        Period(
            key="month",
            number_of=lambda day: 12 * day.year + day.month - 1,
            name_of=lambda number: f"{number // 12:04}-{number % 12 + 1:02}",
            pattern=r"((?:19|20)\d\d)[-/](\d\d?)",
            start=lambda year, month: date(year, month, 1),
        ),
        Period(
            key="quarter",
            number_of=lambda day: 4 * day.year + (day.month - 1) // 3,
            name_of=lambda number: f"{number // 4:04}-Q{number % 4 + 1}",
            pattern=r"(\d{4})-?Q(\d)",
            start=lambda year, quarter: date(year, 3 * quarter - 2, 1),
        ),
        Period(
            key="year",
            number_of=lambda day: day.year,
            name_of=lambda number: f"{number:04}",
            pattern=r"(\d{4})",
            start=lambda year: date(year, 1, 1),
        ),
    )
}


def period_called(word: str) -> Period | None:
    """In any language."""
    called = (key for key in PERIODS if fold(word) in words_under("groups", "period_words", key))
    return next(map(PERIODS.get, called), None)


class Timeline(NamedTuple):
    """The groups of a breakdown that are periods, in time order."""

    period: Period
    places: list[int]  # among the groups
    numbers: list[int]

    @classmethod
    def of(cls, by: str, values: Sequence[object]) -> "Timeline | None":
        """If the groups are periods, as those of a column of plain dates are too."""
        places = [place for place, value in enumerate(values) if isinstance(value, str | int)]
        # Four digits may well be a code, unless the breakdown's name says otherwise.
        named = period_called(re.split("[:：]", by)[-1])
        for period in [named] if named else []:
            if timeline := cls._in(period, places, values):
                return timeline
        others = (cls._in(p, places, values) for p in PERIODS.values() if p.key != "year")
        return next(filter(None, others), None)

    @classmethod
    def _in(cls, period: Period, places: list[int], values: Sequence[object]) -> "Timeline | None":
        numbered = {}
        for place in places:
            if (number := period.number_named(values[place])) is None or number in numbered:
                return None
            numbered[number] = place
        numbers = sorted(numbered)
        return cls(period, [numbered[number] for number in numbers], numbers) if numbers else None
