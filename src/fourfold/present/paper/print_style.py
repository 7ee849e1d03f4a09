"""What a paper takes over from the screen, in a journal's signs and without advice on options."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fourfold.analysis.results import Evaluation
from fourfold.language import Message, say
from fourfold.language.text import capitalised
from fourfold.present.document import Block, Chapter, Column, Interval, Table, Text
from fourfold.present.paper.cells import range_text
from fourfold.present.shown import goal_keys, wanted_keys
from fourfold.present.summary.methods.study import as_reported
from fourfold.present.summary.numerals import SIGNS, with_interval
from fourfold.stats.registry import metric_name

_SUBJECT_REMARKS = ("subjects.inferred", "subjects.counter", "subjects.too_few_ids")


def with_printed_remarks(evaluation: Evaluation) -> Evaluation:
    remarks = tuple(
        Message(f"paper.{remark.key}", **remark.values)
        if remark.key in _SUBJECT_REMARKS
        else as_reported(evaluation, remark)
        for remark in evaluation.data.remarks
        if remark.key != "selection.kept_all"
    )
    return replace(evaluation, data=replace(evaluation.data, remarks=remarks))


def printed(evaluation: Evaluation, chapter: Chapter) -> Chapter:
    phrases = dict(_phrases(evaluation))

    def words(text: str) -> str:
        for on_screen, in_print in phrases.items():
            if on_screen in text:  # or a numeral would lose its value
                text = text.replace(on_screen, in_print)
        return text

    def column(one: Column) -> Column:
        cells = [words(_cell(cell)) if isinstance(cell, str) else cell for cell in one.cells]
        return one._replace(heading=words(one.heading), cells=cells)

    def block(one: Block) -> Block:
        if isinstance(one, Table):
            return one._replace(columns=list(map(column, one.columns)))
        return one._replace(text=words(one.text)) if isinstance(one, Text) else one

    sections = [s._replace(blocks=list(map(block, s.blocks))) for s in chapter.sections]
    return chapter._replace(sections=sections)


def _phrases(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """Each as the screen has it, and as a paper does. Whole phrases, so that no name is touched."""
    yield say("clinical.post_test.of_sample"), say("paper.reading.pre_test")
    goal = evaluation.options.goal
    signed = [condition.words for condition in goal.conditions] if goal else []
    for model in evaluation.models:
        for requirement in model.derivation.requirements if model.derivation else ():
            signed.append(requirement.message)
            figures = with_interval(requirement.estimate)
            yield figures, _cell(figures)
    signed += map(metric_name, [*goal_keys(evaluation), *wanted_keys(evaluation)])
    for phrase in signed:
        for text in (phrase.text(), capitalised(phrase.text())):
            if (in_print := re.sub("[<>]=", lambda sign: SIGNS[sign[0]], text)) != text:
                yield text, in_print


def _cell(text: str) -> str:
    """With its interval as the main table has them.

    >>> _cell(Interval.of("7.2%", ["3.1", "16.1"])), _cell(Interval.of("∞", ["8.4", "∞"]))
    ('7.2% (3.1–16.1)', '∞ (8.4–∞)')
    >>> _cell(Interval.of("", ["-2.7", "0.8"])), _cell("a [1, 2]")
    ('-2.7 to 0.8', 'a [1, 2]')
    """
    if not isinstance(text, Interval):
        return text
    low, high = text.ends
    if not text.value:  # that of a difference, in a column where others may be negative
        return say("paper.range.signed", low=low, high=high)
    return f"{text.value} ({range_text(low, high)})"
