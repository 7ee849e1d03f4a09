"""Short forms of long names, which keep what tells each from the others."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Self

LONGEST = 30  # columns, of which a Japanese character takes two
_GAP = "…"
_SEPARATORS = " _-./"
# A word with the separators after it. A very long one is taken in pieces.
_WORD = (
    r"(?s)(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14}(?![a-z]))\d{0,8}(?:\.\d{1,8})?|\d{1,12}(?:\.\d{1,8})?"
    r"|[ァ-ー]{1,7}|[一-鿿]{1,4}|[ぁ-ん]{1,4}|[^\W\d_]{1,10}|.)[ _./-]{0,3}"
)


class ShortName(str):
    """A name as it is shown, which is not to be cut any further."""

    full: str

    @classmethod
    def of(cls, short: str, full: str) -> Self:
        name = cls(short)
        name.full = full
        return name


def width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def short_names(names: Sequence[str], longest: int = LONGEST) -> list[ShortName]:
    """Names that fit stay as they are. Different names stay different, even if that takes more.

    >>> short_names([f"boosting_with_depth{n}_on_all_features" for n in (3, 4)], 24)
    ['boosting_with_depth3_on…', 'boosting_with_depth4_on…']
    >>> short_names([f"The northern sales region, office {n}" for n in (1, 2)], 16)
    ['The northern…1', 'The northern…2']
    """
    words = {name: re.findall(_WORD, name) for name in names if width(name) > longest}
    in_names = Counter(word for own in words.values() for word in set(own))
    short = {
        name: _shortened(own, words.values(), in_names, longest) for name, own in words.items()
    }
    uses = Counter(short.get(name, name) for name in set(names))
    distinct = {name: text for name, text in short.items() if uses[text] == 1}
    return [ShortName.of(distinct.get(name, name), name) for name in names]


def _shortened(
    words: list[str], others: Collection[list[str]], in_names: Counter[str], longest: int
) -> str:
    """Keep the first word that differs from each other name, then the rarest words that fit."""
    kept = {0, *(_first_difference(words, other) for other in others if other != words)}
    for place in sorted(range(len(words)), key=lambda place: in_names[words[place]]):
        is_shared = in_names[words[place]] == len(others)
        if is_shared and place - 1 not in kept:  # a stray word that all have says nothing
            continue
        if width(_joined(words, kept | {place})) <= longest:
            kept.add(place)
    return _joined(words, kept)


def _first_difference(words: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(words, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(other), len(words) - 1))


def _joined(words: list[str], kept: Collection[int]) -> str:
    text = ""
    for place, word in enumerate(words):
        if place in kept:
            text += word
        elif place - 1 in kept:
            text = text.rstrip(_SEPARATORS) + _GAP
    return text
