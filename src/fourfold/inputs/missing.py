"""The ways in which people write that a value is missing."""

from dataclasses import dataclass
from functools import cache

from fourfold.language import LANGUAGES, catalogue
from fourfold.language.text import fold


@cache
def _usual(kind: str) -> frozenset[str]:
    """One list under ``[missing_words]`` in input.toml, from all languages."""
    lists = (catalogue("input", lang)["missing_words"][kind] for lang in LANGUAGES)
    return frozenset(fold(word) for words in lists for word in words)


@dataclass(frozen=True)
class MissingWords:
    """The usual spellings of a missing value, and those that the user has added. All are folded.

    >>> words = MissingWords(("n.d.",))
    >>> "#div/0!" in words.among_labels, "none" in words.among_labels, "none" in words.among_numbers
    (True, False, True)
    >>> sorted(words.among_groups)
    ['', 'n.d.']
    """

    added: tuple[str, ...] = ()

    @property
    def among_groups(self) -> frozenset[str]:
        """A group may well be called NA or 不明, and counts for nothing by being its own."""
        return frozenset(["", *map(fold, self.added)])

    @property
    def among_labels(self) -> frozenset[str]:
        return self.among_groups | _usual("anywhere")

    @property
    def among_numbers(self) -> frozenset[str]:
        return self.among_labels | _usual("among_numbers")
