"""What a summary and the methods paragraph say of the baseline."""

from collections.abc import Iterator

from fourfold.analysis.comparing.baseline import NOT_COMPARABLE, NOT_TESTED
from fourfold.analysis.comparing.margins import WITH_MARGIN, margin_words
from fourfold.analysis.results import Evaluation
from fourfold.language import Listing, Message, Quoted, say
from fourfold.language.numbers import given_percent
from fourfold.language.text import printable
from fourfold.present.document import Column, Section, Table
from fourfold.present.shown import MAIN_METRICS, metric_keys, wanted_keys
from fourfold.present.summary.differences import label_columns
from fourfold.present.summary.labels import short_label
from fourfold.present.summary.numerals import (
    confidence_text,
    interval_heading,
    interval_text,
    signed_text,
    value_text,
)
from fourfold.stats.registry import metric_name


def about_baseline(evaluation: Evaluation) -> Iterator[str]:
    if (baseline := evaluation.baseline) is None:
        return
    name = Quoted(baseline.name)
    if not baseline.is_saved:
        yield say("baseline.is.model", name=name)
        return
    figures = [
        Message(
            "result.figure", name=metric_name(key), value=value_text(baseline.metrics[key], key)
        )
        for key in WITH_MARGIN
        if key in baseline.metrics
    ]
    form = "file" if baseline.file else "result"
    yield say(
        f"baseline.is.{form}", name=name, file=Quoted(baseline.file), figures=Listing(figures)
    )


def other_differences(evaluation: Evaluation, everything: bool) -> Section:
    """Those that the comparisons lack: in the main metrics and those asked for, or in all."""
    if (baseline := evaluation.baseline) is None:
        return Section.of()
    compared = {(c.a, c.metric) for c in evaluation.comparisons}
    main = [key for key in MAIN_METRICS if key in metric_keys(evaluation)]
    keys = list(dict.fromkeys([*main, *wanted_keys(evaluation)]))
    if everything:
        keys = metric_keys(evaluation, everything)
    shown = [
        one
        for model in evaluation.models
        for key in keys
        if (model.name, key) not in compared
        and (one := baseline.difference(model.name, key))
        and one.obstacle not in NOT_COMPARABLE
    ]
    if not shown:
        return Section.of()
    pairs = [printable(f"{one.model} - {baseline.name}") for one in shown]
    names = [short_label(one.metric) + "*" * (one.obstacle == "chosen") for one in shown]
    columns = label_columns(pairs, names)
    values = [signed_text(one.difference, one.metric) for one in shown]
    columns.append(Column(say("result.difference"), values, is_numeric=True))
    if any(intervals := [interval_text(one.difference, one.metric) for one in shown]):
        columns.append(Column(interval_heading(evaluation), intervals))
    chosen = [say("baseline.held_out")] * any(one.obstacle == "chosen" for one in shown)
    return Section.of(Table(columns), *chosen, heading=say("baseline.others"))


def baseline_methods(evaluation: Evaluation) -> Iterator[str]:
    if (baseline := evaluation.baseline) is None:
        return
    form = "saved" if baseline.is_saved else "model"
    yield say(f"baseline.methods.{form}", name=Quoted(baseline.name))
    if all(c.test == NOT_TESTED for c in evaluation.comparisons):
        yield say("baseline.methods.untested")
    judged = {c.metric for c in evaluation.comparisons if c.non_inferior is not None}
    if judged and (margin := evaluation.options.margin) is not None:
        yield say(
            "baseline.methods.margin",
            metrics=Listing([metric_name(key) for key in WITH_MARGIN if key in judged]),
            margin=margin_words(-margin, judged),
            confidence=confidence_text(evaluation),
            risk=given_percent(evaluation.options.methods.tail),
        )
