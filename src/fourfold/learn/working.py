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
from fourfold.language.voice import current_terms
from fourfold.present.console import WIDTH
from fourfold.present.document import Column, Table, Text
from fourfold.present.four_cells import cell_symbols

INDENT = 2  # of a lesson's blocks under their heading, in the terminal
# By actual, then predicted class.
CELL_AT = {
    "positive": {"positive": "tp", "negative": "fn"},
    "negative": {"positive": "fp", "negative": "tn"},
}


def axis_heading(axis: str, side: str, label: str = "") -> str:
    """Such as "Actual: spam", or in medical words "Disease present"."""
    if current_terms() != "ml":
        return say(f"result.{axis}.{side}")
    return say(f"explain.matrix.{axis}", label=label or term_name(side))


class Layout(NamedTuple):
    """One of the ways that books arrange the matrix."""

    actual_in_rows: bool = True
    classes: tuple[str, ...] = ("positive", "negative")

    def table(
        self,
        content: Callable[[str], Text | str],
        heading: Callable[[str, str], str] = axis_heading,
        caption: str = "",
    ) -> Table:
        """The matrix with ``content(cell)`` in each cell, under ``heading(axis, class)``."""
        down, across = ("actual", "predicted") if self.actual_in_rows else ("predicted", "actual")
        columns = [Column("", [heading(down, c) for c in self.classes])]
        for top in self.classes:
            cells = (
                CELL_AT[c][top] if self.actual_in_rows else CELL_AT[top][c] for c in self.classes
            )
            columns.append(Column(heading(across, top), list(map(content, cells))))
        return Table(columns, is_ruled=True, caption=caption)


def named_count(cells: Cells, cell: str) -> str:
    return f"{say(f'clinical.cells.{cell}')} {getattr(cells, cell):,}"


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
    return equation(
        f"{term_name(key)} = {spell(metric, cell_symbols())}", spell(metric, cells), result
    )


def equation(*steps: str) -> str:
    """On one line if it fits, and else with a line for each step."""
    line = " = ".join(steps)
    return line if cell_len(line) <= WIDTH - INDENT else "\n    = ".join(steps)


def operand(value: Fraction) -> str:
    """A value within a calculation, exactly: as a decimal if a short one is exact.

    >>> operand(Fraction(4, 5)), operand(Fraction(2, 9))
    ('0.8', '(2/9)')
    """
    return decimal(value) if Fraction(decimal(value)) == value else f"({value})"


def worked_ratio(result: str, cells: Cells) -> str:
    """The likelihood ratio of a positive or negative result, from sensitivity and specificity."""
    key, formula = f"lr_{result}", say(f"explain.working.likelihood_ratio.{result}")
    sensitivity, specificity = (operand(exact(rate, cells)) for rate in ("recall", "specificity"))
    if result == "positive":
        numbers = f"{sensitivity} / (1 - {specificity})"
    else:
        numbers = f"(1 - {sensitivity}) / {specificity}"
    return equation(f"{term_name(key)} = {formula}", numbers, shown(exact(key, cells)))


def odds_of(probability: Fraction) -> Fraction:
    return probability / (1 - probability)


def probability_of(odds: Fraction) -> Fraction:
    return odds / (1 + odds)


def worked_odds(probability: Fraction) -> str:
    name, given = say("explain.working.pre_odds"), operand(probability)
    return equation(f"{name} = {given} / (1 - {given})", shown(odds_of(probability)))


def worked_post_test(probability: Fraction, ratio: Fraction) -> list[str]:
    """From the pre-test probability and a likelihood ratio to the post-test probability."""
    before = odds_of(probability)
    after = operand(before * ratio)
    odds, chance = say("explain.working.post_odds"), say("ideas.post_test_probability.name")
    return [
        equation(f"{odds} = {operand(before)} × {operand(ratio)}", shown(before * ratio)),
        equation(f"{chance} = {after} / (1 + {after})", shown(probability_of(before * ratio))),
    ]
