"""Values, intervals and counts, in the digits and signs that a summary gives them."""

import math

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Estimate, Evaluation, Model, Threshold
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import say
from fourfold.language.numbers import (
    count,
    decimals,
    given_percent,
    number,
    p_value,
    ratio_decimals,
)
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.document import Interval, Numeral

SIGNS = {">=": "≥", "<=": "≤", ">": ">", "<": "<"}


def figure_text(value: float, places: int, key: str, unit: str = "%") -> str:
    """As a fraction or, if the vocabulary has it so, as a ratio or a percentage.

    A percentage has the same digits as the fraction, and a ratio those that suit its size.
    The limits of an interval have no ``unit``, and are mere text.
    """
    metric, vocabulary = key.partition("@")[0], shown()
    if metric in vocabulary.ratios:
        places = ratio_decimals(value)
    if metric in vocabulary.percentages:
        places = max(places - 2, 0)
        text = number(100 * value, places) + unit
    else:
        text = number(value, places)
    return Numeral.of(text, value, places) if unit else text


def count_text(value: float) -> str:
    return Numeral.of(count(value), value, 0 if value == int(value) or value >= 1000 else None)


def p_text(p: float) -> str:
    if math.isnan(p):
        return ""
    return p_value(p) if p < 0.001 else Numeral.of(p_value(p), p, 3)


def value_text(estimate: Estimate | None, key: str = "") -> str:
    """``key`` is the metric's. Without it, the value is never a percentage."""
    if estimate is None:
        return ""
    if math.isnan(estimate.value):
        return say("undefined.word")
    return figure_text(estimate.value, decimals(estimate.value, estimate.low, estimate.high), key)


def signed_text(difference: Estimate, key: str = "") -> str:
    text = value_text(difference, key)
    if isinstance(text, Numeral) and text.value > 0:
        return Numeral.of(f"+{text}", text.value, text.places)
    return text


def held_out_text(model: Model, key: str) -> str:
    """The held-out estimate, if there is one, with at least the digits of the observed value."""
    held_out = (model.threshold and model.threshold.held_out) or {}
    if key not in held_out or math.isnan(value := held_out[key]):
        return say("undefined.word") if key in held_out else ""
    observed = model.metrics[key]
    places = decimals(observed.value, observed.low, observed.high)
    return figure_text(value, max(decimals(value), places), key)


def interval_ends(estimate: Estimate | None, key: str = "") -> list[str]:
    if estimate is None or math.isnan(estimate.low) or estimate.method == "given":
        return []
    places = decimals(estimate.value, estimate.low, estimate.high)
    return [
        figure_text(
            end, min(places, decimals(end)) if end >= 10 else max(places, 3 * (end < 1)), key, ""
        )
        for end in (estimate.low, estimate.high)
    ]


def interval_text(estimate: Estimate | None, key: str = "") -> str:
    return Interval.of("", ends) if (ends := interval_ends(estimate, key)) else ""


def with_interval(estimate: Estimate, key: str = "") -> str:
    value, ends = value_text(estimate, key), interval_ends(estimate, key)
    return Interval.of(value, ends) if ends else str(value)


def rule_text(threshold: Threshold) -> str:
    """Such as "≥ 0.5", in a page's signs, and never broken across lines."""
    value = {"inf": "∞", "-inf": "-∞"}.get(threshold.shown, threshold.shown)
    return f"{SIGNS[threshold.rule]}\N{NO-BREAK SPACE}{printable(value)}"


def counted(
    evaluation: Evaluation, matrix: ConfusionMatrix | None, key: str
) -> dict[str, str] | None:
    """The counts ``above`` and ``below`` the line, if the metric's value is just their ratio."""
    metric = COUNT_METRICS.get(key)
    if not (metric and metric.denominator and matrix) or matrix.counts.weighted:
        return None
    above, below = (matrix.cells.total(cells) for cells in (metric.numerator, metric.denominator))
    if not below or (evaluation.options.methods.prevalence and metric.depends_on_prevalence):
        return None
    return {"above": count(float(above)), "below": count(float(below))}


def counts_text(evaluation: Evaluation, matrix: ConfusionMatrix | None, key: str) -> str:
    """The ``(41/53)`` that follows a percentage."""
    counts = counted(evaluation, matrix, key) if key in shown().percentages else None
    return say("clinical.counts", **counts) if counts else ""


def confidence_text(evaluation: Evaluation) -> str:
    return given_percent(evaluation.options.methods.confidence)


def interval_heading(evaluation: Evaluation) -> str:
    return say("result.interval", confidence=confidence_text(evaluation))
