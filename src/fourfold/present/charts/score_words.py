"""A threshold or a tick as the user writes scores: a grade, a limit such as >400, or ∞."""

import math

from fourfold.analysis.results import Threshold
from fourfold.core.decision_rule import COMPARISONS, DecisionRule
from fourfold.inputs.limits import Limit
from fourfold.language import Message, Phrase
from fourfold.present.summary.numerals import SIGNS


def _limit_at(threshold: Threshold, score: float) -> Limit | None:
    """The widest of the limits whose results rank at this infinite score."""
    limits = [limit for limit in threshold.limits if limit.score == score]
    return (max if score < 0 else min)(limits, key=lambda limit: limit.edge, default=None)


def tick_words(threshold: Threshold, text: str) -> str | None:
    """A number between two grades has no words."""
    if threshold.grades:
        return {f"{number:g}": grade for grade, number in threshold.grades.items()}.get(text)
    if text in ("inf", "-inf"):
        return str(_limit_at(threshold, float(text)) or text.replace("inf", "∞"))
    return text


def stop_words(threshold: Threshold, text: str, lower_is_positive: bool) -> Phrase | None:
    """What stands for a stop of the slider, with its sign, unless the typed ``text`` will do."""
    rule = DecisionRule.of(text, lower_is_positive)
    if grades := threshold.grades:
        flags = COMPARISONS[rule.sign]
        flagged = [grade for grade, number in grades.items() if flags(number, rule.value)]
        if not flagged:
            return Message("explorer.nothing")
        laxest = (max if lower_is_positive else min)(flagged, key=grades.__getitem__)
        return _with_sign("≤" if lower_is_positive else "≥", laxest)
    if not math.isinf(rule.value):
        return None
    is_strict_end = (rule.value < 0) == lower_is_positive
    if is_strict_end and not rule.sign.endswith("="):
        return Message("explorer.nothing")
    if not is_strict_end and rule.sign.endswith("="):
        return Message("explorer.everything")
    if is_strict_end and (limit := _limit_at(threshold, rule.value)):
        return _with_sign(limit.sign, limit.number)
    return _with_sign(SIGNS[rule.sign], "∞" if rule.value > 0 else "-∞")


def _with_sign(sign: str, value: str) -> Phrase:
    return Message("charts.plain", text=f"{sign} {value}")
