"""Which metrics are shown, and how their names and values are written."""

import math
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.prevalence import follows_prevalence
from fourfold.analysis.results import Estimate, Evaluation, Model, Threshold
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import Message, say
from fourfold.language.numbers import (
    count,
    decimals,
    given_percent,
    number,
    p_value,
    ratio_decimals,
)
from fourfold.language.text import capitalised, printable
from fourfold.language.voice import shown, wording
from fourfold.present.console import WIDTH
from fourfold.present.document import Column, Numeral
from fourfold.stats.registry import METRICS, metric_name

MAIN_RATES = ("recall", "specificity", "precision")
MAIN_METRICS = ("roc_auc", "average_precision", *MAIN_RATES)
_LONGEST_LABEL = 25
MOST_MODELS_IN_FULL = 4
SIGNS = {">=": "≥", "<=": "≤", ">": ">", "<": "<"}


def label(key: str) -> str:
    """A metric's name as a heading, with its second name: ``Recall (sensitivity)``."""
    name, term = plain_label(key), wording("terms").get(key, {})
    both = say("result.with_aside", text=name, aside=term.get("also"))
    # An abbreviation that other tables use is explained here, however long that gets.
    fits = len(both) <= _LONGEST_LABEL or term.get("in_tables")
    return both if term.get("also") and fits else name


def short_label(key: str) -> str:
    """As a heading that is about as wide as an interval."""
    return wording("terms").get(key, {}).get("in_tables") or plain_label(key)


def plain_label(key: str) -> str:
    return capitalised(metric_name(key).text())


def is_rescaled(evaluation: Evaluation, key: str) -> bool:
    """Whether the metric is for the given prevalence."""
    if evaluation.options.methods.prevalence is None or evaluation.models[0].confusion is None:
        return False
    return follows_prevalence(key)


def marked(evaluation: Evaluation, key: str, name: str = "") -> str:
    """The metric's ``name``, by default its short label, with the mark of a rescaled one."""
    return (name or short_label(key)) + "†" * is_rescaled(evaluation, key)


def marked_phrase(evaluation: Evaluation, key: str, name: Message) -> Message:
    """The same for a chart, which is worded later."""
    return Message("charts.marked", name=name) if is_rescaled(evaluation, key) else name


def figure_text(value: float, places: int, key: str, unit: str = "%") -> str:
    """As a fraction or, if the vocabulary has it so, as a ratio or a percentage.

    A percentage has the same digits as the fraction, and a ratio those that suit its size.
    """
    metric, vocabulary = key.partition("@")[0], shown()
    if metric in vocabulary.ratios:
        places = ratio_decimals(value)
    if metric in vocabulary.percentages:
        places = max(places - 2, 0)
        text = number(100 * value, places) + unit
        return Numeral.of(text, value, places) if unit else text
    return Numeral.of(number(value, places), value, places)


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
    return f"[{', '.join(ends)}]" if (ends := interval_ends(estimate, key)) else ""


def with_interval(estimate: Estimate, key: str = "") -> str:
    return f"{value_text(estimate, key)} {interval_text(estimate, key)}".strip()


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


def of_model(evaluation: Evaluation, model: Model, text: Message) -> str:
    """``text``, after the model's name if there are several."""
    several = len(evaluation.models) > 1
    return say("result.of_model", model=model.name, text=text) if several else text.text()


def goal_keys(evaluation: Evaluation) -> list[str]:
    goal = evaluation.options.goal
    named = [*(condition.metric for condition in goal.conditions), goal.objective] if goal else []
    return list(dict.fromkeys(metric.key for metric in named))


def wanted_keys(evaluation: Evaluation) -> list[str]:
    return [metric.key for metric in evaluation.options.wanted_metrics]


def metric_keys(evaluation: Evaluation, everything: bool = False) -> list[str]:
    """The metrics to show, the main ones first."""
    models = evaluation.models
    held = dict.fromkeys(key for model in models for key in model.metrics)
    keys = list(shown().headline)
    if not any(model.curves for model in models):
        keys += shown().without_curves
    if not any(model.confusion for model in models):
        keys += shown().without_counts
    keys += [*goal_keys(evaluation), *wanted_keys(evaluation)]
    if everything:
        keys += shown().others or held
    keys += [key for key in held if key not in METRICS]
    return [key for key in dict.fromkeys(keys) if key in held]


def have_own_rows(evaluation: Evaluation) -> bool:
    """Whether the models were read from the same rows, but some lack a part of them."""
    rows = evaluation.data.rows
    return rows is not None and any(model.rows != rows for model in evaluation.models)


def allows_for_subjects(evaluation: Evaluation) -> bool:
    """Whether subjects are known, and some have several rows."""
    return any(model.inference.design.clustering for model in evaluation.models)


def numbers(heading: str, cells: Iterable[str]) -> Column:
    return Column(heading, list(cells), is_numeric=True)


def fits(columns: Sequence[Column]) -> bool:
    """Whether a table of these columns is no wider than the terminal."""
    widths = (max(cell_len(str(text)) for text in (c.heading, *c.cells)) for c in columns)
    return sum(widths) + 2 * (len(columns) - 1) <= WIDTH
