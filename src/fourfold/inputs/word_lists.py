"""The words that the reader knows. They are those of all languages, whichever the user speaks."""

from functools import cache, reduce
from operator import getitem
from typing import Any

from fourfold.language import LANGUAGES, catalogue
from fourfold.language.text import fold


@cache
def listed_under(section: str, *keys: str) -> list[Any]:
    """The items of the list that ``keys`` lead to, in one file of the catalogues."""
    return [item for lang in LANGUAGES for item in reduce(getitem, keys, catalogue(section, lang))]


@cache
def words_under(section: str, *keys: str) -> frozenset[str]:
    """Such a list of words, folded.

    >>> "n/a" in words_under("input", "missing_words", "anywhere")
    True
    """
    return frozenset(map(fold, listed_under(section, *keys)))
