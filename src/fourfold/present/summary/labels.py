"""The names of the metrics, as headings have them."""

from fourfold.analysis.prevalence import follows_prevalence
from fourfold.analysis.results import Evaluation
from fourfold.language import Message, say
from fourfold.language.text import capitalised
from fourfold.language.voice import wording
from fourfold.stats.registry import metric_name

_LONGEST_LABEL = 25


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
