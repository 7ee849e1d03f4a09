"""Bands: ranges of a score between cuts that the user names, each with its likelihood ratio."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fourfold.analysis.thresholds.coded_rules import check_rule, in_numbers
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.coding import Coding
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted
from fourfold.stats.estimate import Estimate

Cuts: TypeAlias = Iterable[float | str]
GivenBands: TypeAlias = Cuts | Mapping[str, Cuts] | None  # for every score, or by name

MOST_CUTS = 100
_SIGN = re.compile(r"^[<>≥≤≧≦＜＞][=＝]?\s*")


@dataclass(frozen=True, kw_only=True)
class Band:
    """The rows whose score lies from ``low`` to ``high``. The outermost ends are infinite.

    Its likelihood ratio is its share of the positives over its share of the negatives.
    """

    low: float
    high: float
    includes_low: bool
    includes_high: bool
    low_text: str | None  # the cuts in the user's words, such as grades
    high_text: str | None
    positives: float  # with their weights, as in the matrix
    negatives: float
    share: float  # of all the rows
    likelihood_ratio: Estimate
    post_test_probability: Estimate  # at the given prevalence, or else at the sample's


class Cut(NamedTuple):
    """A threshold between two bands. Its rule flags the more positive one."""

    rule: DecisionRule
    text: str

    @property
    def belongs_above(self) -> bool:
        """Whether a score that equals the cut is in the band of higher scores."""
        return self.rule.sign in (">=", "<")


def cuts_between(bands: Sequence[Band], lower_is_positive: bool) -> list[Cut]:
    """The cuts that made these bands, from the lowest up."""
    above, below = ("<", "<=") if lower_is_positive else (">=", ">")
    return [
        Cut(DecisionRule(band.low, above if band.includes_low else below), str(band.low_text))
        for band in bands[1:]
    ]


class _SomeCuts(Placeholder):
    """Left for the user to fill in: in Python, and on the command line."""

    def __repr__(self) -> str:
        return f"{{{self.word!r}: [LOW, HIGH]}}"

    def __str__(self) -> str:
        return f"{self.word}=LOW,HIGH"


def example_of_bands(name: str = "SCORE") -> Option:
    return Option("bands", _SomeCuts(name))


def checked_bands(given: GivenBands) -> dict[str, list[str]] | list[str] | None:
    """The option with each cut as text, so that Python and the command save the same."""
    if isinstance(given, Mapping):
        return {str(name): _as_texts(cuts, str(name)) for name, cuts in given.items()} or None
    return None if given is None else _as_texts(given, "SCORE")


def _as_texts(cuts: Cuts, name: str) -> list[str]:
    is_list = isinstance(cuts, Iterable) and not isinstance(cuts, str | bytes | Set | Mapping)
    texts = []
    if is_list and getattr(cuts, "shape", None) != ():
        texts = [str(cut).strip().removesuffix(".0") for cut in cuts]
    if not 0 < len(texts) <= MOST_CUTS or "" in texts:
        raise InputError("bands.shape", most=MOST_CUTS, example=example_of_bands(name))
    return texts


def read_cuts(
    name: str, texts: Sequence[str], coding: Coding | None, lower_is_positive: bool
) -> list[Cut]:
    """One score's cuts, from the lowest up."""
    cuts = [_read_cut(name, text, coding, lower_is_positive) for text in texts]

    def rise(cuts: Sequence[Cut]) -> bool:
        places = [(cut.rule.value, not cut.belongs_above) for cut in cuts]
        return all(before < after for before, after in pairwise(places))

    if rise(cuts):
        return cuts
    if lower_is_positive and rise(cuts[::-1]):
        return cuts[::-1]
    # They are not sorted, because "5,1,500" is more likely to mean 5 and 1,500.
    raise InputError("bands.not_rising", name=Quoted(name), cuts=Listing(texts))


def _read_cut(name: str, text: str, coding: Coding | None, lower_is_positive: bool) -> Cut:
    details = {"name": Quoted(name), "cut": Quoted(text)}
    grades = coding.grades if coding else {}
    number = str(in_numbers(coding, text)) if coding else text
    if re.fullmatch(r"0\d\d", number):  # the end of "1,000"
        raise InputError("bands.not_a_number", **details)
    try:
        rule = DecisionRule.of(number, lower_is_positive)
    except InputError as error:
        if error.message.key != "input.threshold_direction":
            raise InputError("bands.not_a_number", **details) from None
        raise InputError(
            f"bands.sign.{'lower' if lower_is_positive else 'higher'}", **details
        ) from None
    if abs(rule.value) == math.inf:
        raise InputError("bands.not_a_number", **details)
    if coding:
        check_rule(coding, rule)
    return Cut(rule, grades.get(rule.value, _SIGN.sub("", text)))
