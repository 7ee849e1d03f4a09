"""What a user passes or types, as numbers and lists."""

import re
from collections.abc import Iterable
from typing import TypeVar, overload

from fourfold.language.text import fold

T = TypeVar("T")


@overload
def as_list(given: Iterable[T] | None) -> list[T]: ...


@overload
def as_list(given: object) -> list[object]: ...


def as_list(given: object) -> list[T] | list[object]:
    """The values of an option that takes none, one or several.

    >>> as_list(None), as_list("site=A"), as_list(("a", "b"))
    ([], ['site=A'], ['a', 'b'])
    """
    if given is None:
        return []
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]


def items_in(text: str) -> list[str]:
    """The items between commas of any width.

    >>> items_in("low, mid，high"), items_in("弱、強")
    (['low', 'mid', 'high'], ['弱', '強'])
    """
    return re.split(r"\s*[,，、]\s*", text)


def share(text: str) -> float:
    """A number, which may be a percentage.

    >>> share("0.01"), share("１．１％")
    (0.01, 0.011)
    """
    number = fold(str(text))
    return float(number[:-1] + "e-2" if number.endswith("%") else number)


def number_or_column(text: str) -> float | str:
    """A number, even if a column has that name.

    >>> number_or_column("２０"), number_or_column("amount")
    (20.0, 'amount')
    """
    try:
        return float(fold(text))
    except ValueError:
        return text
