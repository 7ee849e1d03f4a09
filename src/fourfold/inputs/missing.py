"""The ways in which people write that a value is missing."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from fourfold.inputs.columns import Categories, Columns, Numbers
from fourfold.inputs.labels import label_key
from fourfold.language import LANGUAGES, InputError, Listing, Option, Quoted, catalogue
from fourfold.language.text import fold

Spellings: TypeAlias = str | float | Iterable[str | float] | None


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


USUAL_WORDS = MissingWords()


@dataclass(frozen=True)
class MissingValues:
    """All that counts as missing: words, and codes such as -999.

    A code can be a real value elsewhere, so ``"grade=9"`` confines it to one column.
    """

    words: MissingWords = USUAL_WORDS
    codes: tuple[tuple[str, float], ...] = ()  # each after its folded column, or "" for any

    @classmethod
    def of(cls, given: Spellings) -> "MissingValues":
        """From the option ``missing``.

        >>> MissingValues.of(["n.d.", -999, "Grade=9"])
        MissingValues(words=MissingWords(added=('n.d.',)), codes=(('', -999), ('grade', 9)))
        """
        several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        words, codes = [], []
        for text in (str(value) for value in several if value is not None):
            column, _, value = text.rpartition("=")
            if isinstance(code := label_key(value), int | float):
                codes.append((fold(column), code))
            else:
                words.append(text)
        return cls(MissingWords(tuple(words)), tuple(codes))

    def marked_in(self, columns: Columns, classes: Collection[object]) -> Columns:
        """The columns with these values made missing. A label among ``classes`` never is."""
        self._check_names([*columns.required(), *columns.by])
        spared = {label_key(label) for label in classes if label is not None}
        weight, frequency = columns.weight, columns.frequency
        return Columns(
            self._in_labels(columns.label, spared),
            [self._in_numbers(column) for column in columns.scores],
            [self._in_labels(column, spared) for column in columns.predictions],
            None if weight is None else self._in_numbers(weight),
            None if frequency is None else self._in_numbers(frequency),
            [self._in_groups(column) for column in columns.by],
        )

    def _check_names(self, columns: Sequence[Categories | Numbers]) -> None:
        """A mistyped name would leave its code among the real values."""
        for name in filter(None, (name for name, _ in self.codes)):
            if not any(name in (fold(column.name), column.argument) for column in columns):
                in_use = Listing([column.argument or column.name for column in columns])
                details = {"option": Option("missing"), "name": Quoted(name), "columns": in_use}
                raise InputError("input.not_in_use", **details)

    def _codes_of(self, column: Categories | Numbers) -> set[float]:
        names = ("", fold(column.name), column.argument) if self.codes else ()
        return {code for name, code in self.codes if name in names}

    def _in_labels(self, column: Categories, spared: set[Hashable]) -> Categories:
        has_text = any(isinstance(value, str | bytes) for value in column.values)
        words = self.words.among_labels if has_text else ()
        return _without(column, {*words, *self._codes_of(column)} - spared)

    def _in_groups(self, column: Categories) -> Categories:
        return _without(column, {*self.words.among_groups, *self._codes_of(column)} - {""})

    def _in_numbers(self, column: Numbers) -> Numbers:
        for code in self._codes_of(column):
            with np.errstate(over="ignore"):
                found = column.values == code
            column = replace(column, nulls=found if column.nulls is None else found | column.nulls)
        return column


def _without(column: Categories, missing: Collection[Hashable]) -> Categories:
    if not missing:
        return column
    values = [None if label_key(value) in missing else value for value in column.values]
    return replace(column, values=values)
