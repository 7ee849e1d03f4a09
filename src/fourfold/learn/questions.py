"""A question, and how an answer to it is read and marked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase
from typing import NamedTuple

from fourfold.base.counts import CELLS, Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import LANGUAGES, catalogue, say
from fourfold.language.terms import term_name
from fourfold.language.text import fold
from fourfold.learn.working import exact, shown

_FRACTION = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) */ *(\d{1,20}(?:\.\d{1,20})?)")
_DECIMAL = re.compile(r"(\d{1,20}|(?=\.\d))(?:\.(\d{0,20}))? *(%?)")
_FEWEST_PLACES, _MOST_PLACES = 2, 12  # beyond the most, a calculator's last digits are noise
# A wrong answer is compared with these in turn, so the likeliest mix-ups come first.
_LOOKALIKES = (
    *("precision", "recall", "specificity", "npv", "accuracy", "fpr", "fnr", "f1"),
    *("fdr", "false_omission_rate", "error_rate", "prevalence", "predicted_positive_rate"),
    "jaccard",
)


class Mark(NamedTuple):
    right: bool
    slip: str = ""  # what probably went wrong


class Typed(NamedTuple):
    """A number as typed, and how far from it lies what it may have been rounded from."""

    value: Fraction
    slack: Fraction

    def fits(self, value: Fraction) -> bool:
        return abs(self.value - value) <= self.slack


def read_number(text: str) -> Typed | None:
    """A fraction, decimal or percentage in digits of any width, or None if it is none of these.

    >>> read_number("８３．３ ％").fits(Fraction(5, 6)), read_number("0.8").fits(Fraction(5, 6))
    (True, False)
    """
    text = fold(text)
    for lang in LANGUAGES:
        for pattern, replacement in catalogue("quiz", lang)["reading"]["rewrites"]:
            text = re.sub(pattern, replacement, text)
    if (match := _FRACTION.fullmatch(text)) and Fraction(match[2]):
        return Typed(Fraction(match[1]) / Fraction(match[2]), Fraction(0))
    if match := _DECIMAL.fullmatch(text):
        whole, digits, percent = match.groups("")
        places = len(digits) + 2 * len(percent)
        kept = min(max(places, _FEWEST_PLACES), _MOST_PLACES)
        return Typed(Fraction(int(whole + digits), 10**places), Fraction(1, 2 * 10**kept))
    return None


@dataclass(frozen=True)
class Number:
    """A question whose answer is a rate, a count or a ratio. ``topic`` is the term to review."""

    prompt: str
    topic: str
    value: Fraction
    slips: Sequence[tuple[Fraction, str]] = ()
    form: str = "rate"

    @property
    def answer(self) -> str:
        return str(self.value)

    @property
    def told(self) -> str:
        return shown(self.value)

    def mark(self, text: str) -> Mark | None:
        """None if the text cannot be an answer."""
        if self.form == "ratio":  # odds are also written as 1:4
            text = re.sub("[:対]", "/", fold(text))
        typed = read_number(text)
        if typed is None or not self._can_be(typed.value):
            return None
        if typed.fits(self.value):
            return Mark(True)
        slips = [slip for value, slip in self.slips if typed.fits(value)]
        error = abs(typed.value - self.value)
        one_place = (typed.value * 10).denominator == 1 and error <= Fraction(1, 20)
        if typed.slack and (error < 2 * typed.slack or one_place):
            slips.append(say("quiz.slips.rounding"))
        return Mark(False, next(iter(slips), ""))

    def _can_be(self, value: Fraction) -> bool:
        return {"rate": value <= 1, "count": value.denominator == 1, "ratio": True}[self.form]


@dataclass(frozen=True)
class Choice:
    """A question with lettered choices. Each lists its accepted wordings, the shown one first."""

    question: str
    topic: str
    choices: Sequence[Sequence[str]]
    right: int
    form = "choice"

    def _lettered(self, index: int) -> str:
        return f"({ascii_uppercase[index]}) {self.choices[index][0]}"

    @property
    def prompt(self) -> str:
        return "\n".join([self.question, *map(self._lettered, range(len(self.choices)))])

    @property
    def answer(self) -> str:
        return ascii_uppercase[self.right]

    @property
    def told(self) -> str:
        return self._lettered(self.right).rstrip(".。")

    def mark(self, text: str) -> Mark | None:
        """None if the text names no choice."""
        for index, wordings in enumerate(self.choices):
            accepted = (ascii_uppercase[index], *wordings)
            if fold(text).strip("().。") in (fold(wording).strip(".。") for wording in accepted):
                return Mark(index == self.right)
        return None


Question = Number | Choice


class Reply(NamedTuple):
    """What to tell someone who answered. ``right`` is None if they should be asked again."""

    right: bool | None
    text: str


def reply(question: Question, typed: str) -> Reply:
    """Mark a typed answer, in the current language. A question mark passes."""
    if fold(typed) == "?":
        return Reply(False, say("quiz.marks.passed", answer=question.told))
    mark = question.mark(typed)
    if mark is None:
        return Reply(None, say(f"quiz.reading.{question.form}"))
    if mark.right:
        return Reply(True, say("quiz.marks.right"))
    return Reply(False, f"{say('quiz.marks.wrong', answer=question.told)}\n{mark.slip}".strip())


def ask_rate(
    key: str, cells: Cells, prompt: str = "", slips: Sequence[tuple[Fraction, str]] = ()
) -> Number:
    """Ask for a metric, ready to recognise any other metric of the same matrix."""
    known = [*slips]
    for other in _LOOKALIKES:
        with suppress(ZeroDivisionError):
            known.append((exact(other, cells), _mix_up(key, other)))
    if key == "f1":
        mean = (exact("precision", cells) + exact("recall", cells)) / 2
        known.insert(0, (mean, say("quiz.slips.mean")))
    prompt = prompt or say("quiz.ask.rate", name=term_name(key))
    return Number(prompt, key, exact(key, cells), known)


def _mix_up(asked: str, given: str) -> str:
    name, metric = term_name(given), COUNT_METRICS[given]
    if not metric.denominator:
        return say("quiz.slips.metric", name=name)
    if set(metric.denominator) == set(COUNT_METRICS[asked].denominator):
        return say("quiz.slips.numerator", name=name, above=" + ".join(metric.numerator).upper())
    below = say("quiz.totals." + "_".join(sorted(metric.denominator)))
    return say("quiz.slips.denominator", name=name, below=below)


def ask_count(cell: str, cells: Cells) -> Number:
    def about(key: str, cell: str) -> str:
        return say(key, name=term_name(cell), cell=cell.upper())

    slips = [(Fraction(getattr(cells, other)), about("quiz.slips.cell", other)) for other in CELLS]
    value = Fraction(getattr(cells, cell))
    return Number(about("quiz.ask.count", cell), cell, value, slips, "count")
