"""What a column of numbers holds beside them, and what to tell the user if that is of no use."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.inputs.answers import indeterminate_offered, sounds_indeterminate
from fourfold.inputs.columns import Column, Numbers, Title, Word, Words
from fourfold.inputs.labels import says_positive
from fourfold.inputs.limits import Limit, limit_of, sign_and_number
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.word_lists import words_under
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.text import fold

_MOST_GRADES = 1000  # a column with more different words is free text


def not_a_number(what: Message | str, value: str, where: Message) -> Message:
    """The problem, with advice. A result is never offered as missing: to drop it would bias."""
    problem = _problem(what, value, where)
    text = fold(value)
    if sounds_indeterminate(text):
        return indeterminate_offered(problem, value)
    if sign_and_number(value):  # among weights, say, for which a rank is of no use
        return problem
    if _tells_of_a_limit(text):
        return Message("files.beyond_limit", problem=problem)
    if text in words_under("files", "words", "result_or_missing"):
        return Message("files.result_or_missing", problem=problem, option=Option("missing"))
    if not may_mean_missing(value):
        return problem
    return Message("files.if_missing", problem=problem, option=Option("missing", value.strip()))


def may_mean_missing(value: str) -> bool:
    """Whether a word may be offered as missing, since nothing in it tells of a result."""
    text = fold(value)
    if sounds_indeterminate(text) or sign_and_number(value) or _tells_of_a_limit(text):
        return False
    return not re.search(r"[\d+±]", text) and says_positive(value) is None


def _tells_of_a_limit(text: str) -> bool:
    signs = words_under("files", "words", "beyond_limit")
    return any(re.search(rf"(?<![a-z]){re.escape(sign)}", text) for sign in signs)


def _problem(what: Title, value: str, where: Message) -> Message:
    return Message("input.not_a_number", what=what, value=Quoted(value), where=where)


def words_in(
    column: Column,
    first_rows: Mapping[str, int],
    missing: MissingValues,
    limit_in: Callable[[str], Limit | None] = limit_of,
    explain: Callable[[str, int], Message] | None = None,
) -> list[Word]:
    """The words of a column, each given with the first row that holds it."""

    def problem(text: str, row: int) -> Message:
        return _problem(column.title, text, column.where(row))

    def refusal(text: str, row: int) -> Message:
        return (
            explain(text, row) if explain else not_a_number(column.title, text, column.where(row))
        )

    words, unknown = [], []
    for text, row in first_rows.items():
        is_result = (
            fold(text) not in missing.among_numbers and fold(text) not in missing.indeterminate
        )
        limit = limit_in(text) if is_result else None
        refuse = partial(refusal, text, row) if is_result else None
        words.append(Word(text, limit, partial(problem, text, row), refuse))
        unknown += [refuse] if refuse and not limit else []
        if len(unknown) > _MOST_GRADES:
            raise InputError.of(unknown[0]())
    return words


def with_words(column: Numbers, words: Words, missing: MissingValues) -> None:
    """Give a column its words. Those that the user named as indeterminate are marked instead."""
    listed = [
        code for code, word in enumerate(words.words) if fold(word.text) in missing.indeterminate
    ]
    if listed:
        column.indeterminate = np.isin(words.codes, listed)
        words = replace(words, codes=np.where(column.indeterminate, -1, words.codes))
    column.words = words if words.words or words.order else None
