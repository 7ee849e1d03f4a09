"""What the words of a test's result say by themselves. Each function takes folded text."""

from collections.abc import Hashable

from fourfold.inputs.word_lists import words_under
from fourfold.language import Message, Option


def laboratory_words(kind: str) -> frozenset[str]:
    return words_under("laboratory", "words", kind)


def names_a_condition(word: Hashable) -> bool:
    """Whether a class of this name is what a test means by "positive".

    >>> [names_a_condition(word) for word in ("悪性", "良性", "肺癌", "非癌", "group a")]
    [True, False, True, False, False]
    """
    if not isinstance(word, str):
        return False
    if word in laboratory_words("conditions"):
        return True
    is_negated = any(negation in word for negation in laboratory_words("negations"))
    return word.endswith(tuple(laboratory_words("condition_endings"))) and not is_negated


def sounds_indeterminate(word: Hashable, *, may_be_class: bool = False) -> bool:
    """With ``may_be_class``, only the words that are never one of two classes count."""
    if not isinstance(word, str):
        return False
    if word in laboratory_words("indeterminate"):
        return True
    return not may_be_class and word in laboratory_words("indeterminate_or_class")


def indeterminate_offered(problem: Message, value: object) -> Message:
    """It is never offered as missing: the hard cases would vanish, and flatter the test."""
    option = Option("indeterminate", str(value).strip())
    return Message("laboratory.indeterminate", problem=problem, option=option)
