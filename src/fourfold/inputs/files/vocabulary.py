"""The words that the reader knows, from the catalogues of all languages."""

import re
from collections.abc import Iterable
from functools import cache

from fourfold.inputs.columns import plain_names
from fourfold.language import LANGUAGES, catalogue
from fourfold.language.text import fold, fold_width


def bare_name(name: str) -> str:
    """A column's name without case, width or separators.

    >>> bare_name(" Scored.Probability"), bare_name("ｙ＿true")
    ('scoredprobability', 'ytrue')
    """
    return re.sub(r"[\s_.()\[\]-]", "", fold(name))


def name_among(known: frozenset[str], cell: str) -> str:
    """The bare name of a header's cell, without its unit if that makes it a known one."""
    if (whole := bare_name(cell)) in known:
        return whole
    return min(known.intersection(map(bare_name, plain_names(cell))), default=whole)


def look_alikes(values: Iterable[object]) -> list[str]:
    """The first two texts that may well be one name, typed in two ways.

    >>> look_alikes(["North", "South", "north.", None])
    ['North', 'north.']
    """
    seen: dict[str, str] = {}
    for text in sorted({fold_width(value) for value in values if isinstance(value, str)}):
        first = seen.setdefault("".join(fold(text).split()).rstrip(".。"), text)
        if first != text:
            return [first, text]
    return []


@cache
def words(kind: str) -> frozenset[str]:
    """One list under ``[words]`` in files.toml, folded."""
    return frozenset(fold(w) for lang in LANGUAGES for w in catalogue("files", lang)["words"][kind])


@cache
def names_of(*kinds: str) -> frozenset[str]:
    """Lists of column names, in their plain form."""
    return frozenset(bare_name(word) for kind in kinds for word in words(kind))


def is_usual_name(text: str) -> bool:
    """Whether this is what headers say. Y and TRUE are more often values."""
    return bare_name(text) in names_of("truth", "score", "either") - {"y", "true"}
