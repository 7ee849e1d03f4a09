"""Scores in words: the usual grades, such as (-), (±) and (1+), and those that ``order`` lists."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set

from fourfold.inputs.answers import laboratory_words
from fourfold.inputs.columns import Numbers, Title
from fourfold.inputs.labels import label_key
from fourfold.inputs.name_matching import find_column
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted
from fourfold.language.text import fold

Order = tuple[str, ...]  # least positive first

_DASHES = str.maketrans(dict.fromkeys("−‐–—―ー", "-"))
_TRACE = 0.5


def usual_grade(text: str) -> float | None:
    """The number of plus signs, with a half for a trace.

    >>> [usual_grade(text) for text in ("（－）", "+/-", "Trace", "(1+)", "++", "3＋", "2")]
    [0, 0.5, 0.5, 1, 2, 3, None]
    """
    text = fold(text)
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    if text in laboratory_words("lowest_grade"):
        return 0
    if text in laboratory_words("trace"):
        return _TRACE
    signs = text.translate(_DASHES).replace(" ", "")
    if re.fullmatch(r"[1-6]\+", signs):
        return int(signs[0])
    if re.fullmatch(r"\+{1,6}", signs):
        return len(signs)
    return {"-": 0, "±": _TRACE, "+-": _TRACE, "+/-": _TRACE}.get(signs)


def ranks(order: Order) -> dict[Hashable, int]:
    """Each grade's number, from 1, by its ``label_key``."""
    return {label_key(grade): rank for rank, grade in enumerate(order, 1)}


def given_orders(order: object, scores: Sequence[Numbers]) -> dict[int, Order]:
    """The checked ``order`` option, by each score's place."""
    if not isinstance(order, Mapping):
        raise InputError("laboratory.order_shape", option=order_for("COLUMN"))
    names, found = [column.name for column in scores], {}
    arguments = [column.argument for column in scores]
    for name, grades in order.items():
        try:
            is_argument = name in arguments
            place = (
                arguments.index(name) if is_argument else names.index(find_column(str(name), names))
            )
        except InputError:
            key = "laboratory.order_of_no_score" if names else "laboratory.order_without_scores"
            details = {"name": Quoted(name), "scores": Listing(names), "score": Option("y_score")}
            raise InputError(key, option=Option("order"), **details) from None
        if not isinstance(grades, Iterable) or isinstance(grades, str | Set | Mapping):
            raise InputError("laboratory.order_shape", option=order_for(str(name)))
        found[place] = checked_order(scores[place].title, grades)
        if len(found[place]) < 2 or "" in found[place]:
            raise InputError("laboratory.order_shape", option=order_for(str(name)))
    return found


def checked_order(what: Title, grades: Iterable[object]) -> Order:
    order, seen = tuple(str(grade).strip() for grade in grades), set()
    for grade in order:
        if label_key(grade) in seen:
            raise InputError("laboratory.order_repeats", what=what, value=Quoted(grade))
        seen.add(label_key(grade))
    return order


class _SomeOrder(Placeholder):
    """A column's grades, left for the user to fill in: in Python, and on the command line."""

    def __repr__(self) -> str:
        return f"{{{self.word!r}: [LOWEST, ..., HIGHEST]}}"

    def __str__(self) -> str:
        return f"{self.word}=LOWEST,...,HIGHEST"


def order_for(name: str) -> Option:
    return Option("order", _SomeOrder(name))
