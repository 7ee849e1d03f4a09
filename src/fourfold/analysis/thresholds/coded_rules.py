"""Decision rules for scores that were read from words: grades, and results beyond a limit."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from numbers import Real
from operator import add

import numpy as np

from fourfold.base.arrays import ColumnLike, Mask
from fourfold.core.decision_rule import DecisionRule, plain_signs
from fourfold.core.ranking import Ranking
from fourfold.inputs.arrays import as_numbers
from fourfold.inputs.coding import MOST_GRADES_SHOWN, Coding
from fourfold.inputs.coding_reader import CodingReader
from fourfold.inputs.columns import position
from fourfold.inputs.grades import ranks, usual_grade
from fourfold.inputs.labels import label_key
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import SCORE, ByRole, Columns
from fourfold.language import InputError, Listing, Quoted

_TYPED_SIGNS = {"≤": "<=", "≥": ">="}


class GradedRanking(Ranking):
    """The numbers of grades say only which is the higher, even if they are 0 and 1."""

    @classmethod
    def like(cls, other: Ranking) -> "GradedRanking":
        return cls(other.store, other.summaries, other.dtype, other.lower_is_positive)

    @property
    def are_probabilities(self) -> bool:
        return False


def in_numbers(coding: Coding, threshold: float | str) -> float | str:
    """A threshold such as "(1+)" or ">=moderate" as one that ``DecisionRule`` reads."""
    if not coding.grades or not isinstance(threshold, str | Real):
        return threshold
    text = plain_signs(str(threshold))
    sign, rest = re.findall(r"(?s)^([<>]=?)?\s*(.*)", text)[0]
    by_name = ranks(tuple(map(plain_signs, coding.order)))
    for prefix, word in (("", text), (sign, rest)):  # a grade such as "<10" has a sign of its own
        number = by_name.get(label_key(word)) if coding.order else usual_grade(word)
        if number is not None:
            return f"{prefix}{number}"
    # The number of a grade will do, unless some grade is itself named by a number.
    typed, numbers = label_key(rest), list(coding.grades)
    if isinstance(typed, int | float) and all(isinstance(name, str) for name in by_name):
        is_within = numbers[0] <= typed <= numbers[-1]
        if is_within or not coding.order:
            return threshold
    grades = Listing(list(coding.grades.values()), MOST_GRADES_SHOWN)
    details = {"what": coding.title, "value": Quoted(threshold), "grades": grades}
    raise InputError("laboratory.no_such_grade", **details)


def check_rule(coding: Coding, rule: DecisionRule) -> None:
    """Refuse a threshold that a result beyond a limit could lie on either side of."""
    if math.isinf(rule.value):  # which stands for those results themselves
        return
    for limit in sorted(coding.limits):
        nearest, farthest = rule.flags(np.array([limit.edge, limit.score]))
        if nearest != farthest:
            value = rule.sign + str(rule.value).removesuffix(".0")
            details = {"what": coding.title, "limit": Quoted(str(limit)), "value": Quoted(value)}
            raise InputError("laboratory.threshold_beyond", **details)


def rule_at_limit(coding: Coding, rule: DecisionRule) -> DecisionRule | None:
    """For a rule that flags only the results beyond a limit, such as >= inf, that limit: > 400."""
    if not (math.isinf(rule.value) and rule.sign == (">=" if rule.value > 0 else "<=")):
        return None
    if not (limits := [limit for limit in coding.limits if limit.score == rule.value]):
        return None
    widest = (max if limits[0].is_lower else min)(limits, key=lambda limit: limit.edge)
    return DecisionRule(widest.value, _TYPED_SIGNS.get(widest.sign, widest.sign))


def grade_at(coding: Coding, rule: DecisionRule) -> str | None:
    """The grade that flags the same rows in place of the rule's number, if one does."""
    numbers = np.array(list(coding.grades), np.float64)
    for number, grade in coding.grades.items():
        if (rule._replace(value=number).flags(numbers) == rule.flags(numbers)).all():
            return grade
    return None


def flags_of(rule: DecisionRule, y_score: ColumnLike, grades: Mapping[str, float]) -> Mask:
    """Which of some new scores are predicted positive. They may be in words, as the old were."""
    are_usual = all(usual_grade(grade) == number for grade, number in grades.items())
    order = () if are_usual else tuple(grades)
    reader = CodingReader(
        ReadingOptions(order={"y_score": order} if order else None), is_only_batch=True
    )
    given: Columns = ByRole({SCORE: [as_numbers(y_score, "y_score")]})
    columns = reader.admit(given)
    if (missing := SCORE.of(columns)[0].missing()) is not None:
        count, first = int(missing.sum()), position(int(missing.argmax()))
        raise InputError("input.missing_here", what="y_score", count=count, where=first)
    (scores,) = reader.scores(columns, {})
    for coding in reader.codings.values():
        if coding.order != order or (coding.usual and not grades):
            raise InputError("laboratory.not_as_chosen", what="y_score")
        check_rule(coding, rule)
    return rule.flags(scores)


def grades_around(grades: Mapping[str, float], low: float, high: float) -> tuple[str, str]:
    """The two grades between which this range of numbers lies."""
    below = [grade for grade, number in grades.items() if number <= low]
    above = [grade for grade, number in grades.items() if number >= high]
    names = list(grades)
    return (below or names[:1])[-1], (above or names[-1:])[0]


def coding_of(ranking: Ranking, like: Coding) -> Coding:
    """For a batch of plain numbers, which is about to join one that had words."""
    if not ranking.summaries:
        return Coding(title=like.title, name=like.name)
    lowest, highest = map(float, ranking.extremes)
    return Coding(title=like.title, name=like.name, lowest=lowest, highest=highest)


def sum_of_codings(parts: Sequence[Coding]) -> Coding:
    """Sorted scores cannot be tied afterwards, so the advice is to start again."""
    total = reduce(add, parts)
    if not total.refusal and (problem := total.contradiction()):
        raise InputError("laboratory.in_two_sweeps", problem=problem)
    total.check()
    return total
