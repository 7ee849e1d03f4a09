"""A calculation written out as a textbook would: the matrix, the formula and the exact value."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from rich.cells import cell_len

from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS, why_undefined
from fourfold.core.spelling import spell
from fourfold.language import Message, say
from fourfold.language.terms import term_name
from fourfold.learn.pages import INDENT, Grid
from fourfold.present.console import WIDTH, Prose

# Each cell's actual and predicted class.
_CELL_AT = {
    ("positive", "positive"): "tp",
    ("positive", "negative"): "fn",
    ("negative", "positive"): "fp",
    ("negative", "negative"): "tn",
}


class Layout(NamedTuple):
    """One of the ways that books arrange the matrix."""

    actual_in_rows: bool = True
    classes: tuple[str, ...] = ("positive", "negative")

    def grid(
        self,
        content: Callable[[str], Prose],
        label: Callable[[str], object] = term_name,
        caption: str = "",
    ) -> Grid:
        """The matrix with ``content(cell)`` in each cell, and ``label(class)`` on both axes."""
        turn = 1 if self.actual_in_rows else -1
        down, across = ("actual", "predicted")[::turn]

        def heading(axis: str, side: str) -> Prose:
            return Prose(say(f"explain.matrix.{axis}", label=label(side)))

        rows = [(Prose(""), *(heading(across, side) for side in self.classes))]
        for side in self.classes:
            places = ((side, other) if turn == 1 else (other, side) for other in self.classes)
            rows.append((heading(down, side), *(content(_CELL_AT[place]) for place in places)))
        return Grid(tuple(rows), caption)


def named_count(cells: Cells, cell: str) -> str:
    return f"{cell.upper()} {getattr(cells, cell):,}"


def exact(key: str, cells: Cells) -> Fraction:
    """A count metric as a fraction. It raises ZeroDivisionError where that has no meaning."""
    fractions: list[Any] = [Fraction(cell) for cell in cells.numbers]
    value = COUNT_METRICS[key].formula(*fractions)
    # A square root is taken in floating point, and its last digits are noise.
    return value if isinstance(value, Fraction) else round(Fraction(value), 12)


def decimal(value: Fraction | float) -> str:
    """Three decimal places, or enough for two digits of its distance from 0 or 1. Halves round up.

    >>> decimal(Fraction(2, 3)), decimal(Fraction(3, 5)), decimal(Fraction(99996, 100000))
    ('0.667', '0.6', '0.99996')
    """
    size, places = abs(Fraction(value)), 3
    while 0 < min(size, abs(1 - size)) * 10**places < 10:
        places += 1
    whole, part = divmod(math.floor(size * 10**places + Fraction(1, 2)), 10**places)
    text = f"{'-' * (value < 0)}{whole}.{part:0{places}}"
    return text.rstrip("0").rstrip(".") if Fraction(text) == value else text


def shown(value: Fraction) -> str:
    """A fraction and its decimal. A fraction too long to be of help is left out.

    >>> shown(Fraction(2, 3)), shown(Fraction(3, 5)), shown(Fraction(1))
    ('2/3 (about 0.667)', '3/5 = 0.6', '1')
    """
    text, short = decimal(value), 1 < value.denominator < 10_000
    if Fraction(text) == value:
        return f"{value} = {text}" if short else text
    about = say("explain.page.about", value=text)
    return say("explain.page.aside", text=str(value), aside=about) if short else about


def worked(key: str, cells: Cells) -> str:
    """A count metric from its formula to its value.

    >>> worked("recall", Cells(tp=45, fp=8, fn=30, tn=77))
    'recall = TP / (TP + FN) = 45 / (45 + 30) = 3/5 = 0.6'
    """
    metric = COUNT_METRICS[key]
    try:
        result = shown(exact(key, cells))
    except ZeroDivisionError:
        if math.isinf(metric(cells)):
            result = say("explain.page.infinite")
        else:
            word, reason = Message("undefined.word"), why_undefined(metric, cells)
            result = say("explain.page.aside", text=word, aside=reason)
    steps = [f"{term_name(key)} = {spell(metric)}", spell(metric, cells), result]
    line = " = ".join(steps)
    return line if cell_len(line) <= WIDTH - INDENT else "\n    = ".join(steps)
