"""Dates that are written as text. Only those with the year first are read: 01/02 is two days."""

import re
from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from fourfold.base.arrays import Array
from fourfold.language.text import fold

TIME_OF_DAY = r"[ T]\d\d?:\d\d.*"  # a pattern that data frames can use too

_MOMENT = re.compile(
    r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)"
    r"(?:[ t](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?P<zone> ?(?:z|utc|[+-][\d:]+))?)?)?"
)
_IN_JAPANESE = re.compile(r"^(\d{4})年(\d\d?)月(?:(\d\d?)日)?")
_WITH_POINTS = re.compile(r"^(\d{4})\.(\d\d?)\.(\d\d?)")  # not 2024.01, which is a number
_DIGITS_ONLY = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?")
_YEAR_LAST = re.compile(r"\d\d?([-/.])\d\d?\1\d\d(?:\d\d)?\b.*")


def moment_of(text: str) -> np.datetime64 | None:
    """A month, a day or a time, on the clock in which it is written.

    >>> [str(moment_of(text)) for text in ("2024/1/5", "2024-01", "2024-01-05T09:30+09:00", "A")]
    ['2024-01-05', '2024-01', '2024-01-05T09:30:00.000000', 'None']
    """
    if match := _parts(text):
        year, month, day, hour, minute, second, fraction, _ = match.groups()
        written = f"{year}-{month:0>2}" + (f"-{day:0>2}" if day else "")
        if hour:
            written += f"T{hour:0>2}:{minute}:{second or '00'}.{fraction or '':0<6.6}"
        with suppress(ValueError):  # no such day
            return np.datetime64(written)
    return None


def moment_in_cell(value: object) -> np.datetime64 | None:
    """As ``moment_of``, in a column that is said to hold dates. There 20240131 is one too."""
    digits = _DIGITS_ONLY.fullmatch(fold(str(value)))
    return moment_of(_with_slashes(digits) if digits else str(value))


def plain_times(times: Array) -> list[Hashable]:
    """NumPy's dates or durations as Python's, as data frames give them, or else as text.

    >>> [*map(str, plain_times(np.array(["2024-01-05T09:30", "NaT"], "datetime64[ns]")))]
    ['2024-01-05 09:30:00', 'None']
    """
    unit, _ = np.datetime_data(times.dtype)
    if unit in ("Y", "M"):  # which Python would take for their first day
        return [None if np.isnat(time) else str(time) for time in times]
    plain = times if unit in ("W", "D") else times.astype(f"{times.dtype.kind}8[us]")
    is_exact = np.isnat(times) | (plain == times)
    pairs = enumerate(zip(plain.tolist(), is_exact.tolist(), strict=True))
    return [time if exact else str(times[place]) for place, (time, exact) in pairs]


def is_day(text: str) -> bool:
    """With or without a time."""
    return (moment := moment_of(text)) is not None and moment.dtype != "datetime64[M]"


def has_time_zone(text: str) -> bool:
    return bool((match := _parts(text)) and match["zone"])


def has_year_last(text: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(fold(text)))


def _parts(text: str) -> re.Match[str] | None:
    plain = _IN_JAPANESE.sub(_with_slashes, fold(text))
    return _MOMENT.fullmatch(_WITH_POINTS.sub(_with_slashes, plain))


def _with_slashes(date: re.Match[str]) -> str:
    return "/".join(filter(None, date.groups()))
