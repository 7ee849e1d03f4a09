"""An estimate with its counts and its interval in one cell, as a journal prints it."""

import math
from collections.abc import Mapping

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Estimate, Evaluation
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import say
from fourfold.language.numbers import decimals, number, ratio_decimals
from fourfold.present.summary.numerals import counted, interval_ends, value_text

_RATIOS = ("lr_positive", "lr_negative", "diagnostic_odds_ratio")


def percentage(share: float, places: int | None = None) -> str:
    """With one decimal, or more if it would look like nothing or all.

    >>> percentage(61 / 71), percentage(0.99996), percentage(1)
    ('85.9%', '99.996%', '100.0%')
    """
    if math.isnan(share):
        return say("undefined.word")
    return number(100 * share, (places or decimals(share)) - 2) + "%"


def ratio(value: float) -> str:
    """A likelihood ratio, or one of its limits.

    >>> [ratio(x) for x in (3.638, 0.294, 0.0412, 13.04, 0, math.inf)]
    ['3.64', '0.29', '0.041', '13.0', '0.00', '∞']
    """
    if math.isinf(value):
        return "∞"
    return number(value, ratio_decimals(value))


def range_text(low: str, high: str) -> str:
    """A dash beside a minus sign is hard to read, so then a word joins the two."""
    return say(f"paper.range.{'signed' if low.startswith('-') else 'plain'}", low=low, high=high)


def is_proportion(key: str) -> bool:
    return key in COUNT_METRICS and bool(COUNT_METRICS[key].numerator)


def cell(
    evaluation: Evaluation,
    metrics: Mapping[str, Estimate],
    matrix: ConfusionMatrix | None,
    key: str,
) -> str:
    """``85.9% (61/71; 76.0–92.2)`` for a proportion, and ``0.853 (0.690–0.934)`` for the rest."""
    estimate = metrics.get(key)
    if estimate is None or math.isnan(estimate.value):
        return value_text(estimate)
    value, ends, counts = value_text(estimate), interval_ends(estimate), ""
    if is_proportion(key):
        places = decimals(estimate.value, estimate.low, estimate.high)
        value = percentage(estimate.value, places)
        if found := counted(evaluation, matrix, key):
            counts = "{above}/{below}".format_map(found)
        ends = ends and [number(100 * end, places - 2) for end in (estimate.low, estimate.high)]
    elif key in _RATIOS:
        value, ends = ratio(estimate.value), ends and [ratio(estimate.low), ratio(estimate.high)]
    interval = range_text(*ends) if ends else ""
    details = "; ".join(filter(None, (counts, interval)))
    return f"{value} ({details})" if details else value
