"""The ways in which people write that a value is missing."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from fourfold.inputs.columns import Categories, Column, Numbers, Title
from fourfold.inputs.labels import label_key, says_positive
from fourfold.inputs.roles import AnyColumn, AnyRole, Columns
from fourfold.language import LANGUAGES, InputError, Listing, Option, Placeholder, Quoted, catalogue
from fourfold.language.text import fold
from fourfold.threads import lazy

Spellings: TypeAlias = str | float | Iterable[str | float] | None


@cache
def _usual(kind: str) -> frozenset[str]:
    """One list under ``[missing_words]`` in input.toml, from all languages."""
    lists = (catalogue("input", lang)["missing_words"][kind] for lang in LANGUAGES)
    return frozenset(fold(word) for words in lists for word in words)


@dataclass(frozen=True)
class MissingValues:
    """The usual spellings of a missing value, and those that the user has added. All are folded.

    An added one can be a real value elsewhere, so ``"grade=9"`` confines it to one column.

    >>> missing = MissingValues.of(["N.D.", -999, "Grade=9"])
    >>> missing.added
    (('', 'n.d.'), ('', '-999'), ('grade', '9'))
    >>> "#div/0!" in missing.among_labels, "none" in missing.among_labels
    (True, False)
    """

    added: tuple[tuple[str, str], ...] = ()  # each after its column, or "" for any
    classes: tuple[str, ...] = ()  # the labels named as positive, which are never missing

    @classmethod
    def of(cls, given: Spellings, classes: Iterable[object] = ()) -> "MissingValues":
        several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        parts = (str(value).rpartition("=") for value in several if value is not None)
        return cls(
            tuple((fold(column), fold(value)) for column, _, value in parts),
            tuple(fold(str(label)) for label in classes if label is not None),
        )

    @lazy
    def among_groups(self) -> frozenset[str]:
        """A group may well be called NA or 不明, and counts for nothing by being its own."""
        return frozenset(["", *(value for column, value in self.added if not column)])

    @lazy
    def among_labels(self) -> frozenset[str]:
        return (self.among_groups | _usual("anywhere")) - {*self.classes}

    @lazy
    def among_numbers(self) -> frozenset[str]:
        """Words only. A code such as -999 is found once it is a number, however it is written."""
        words = {value for _, value in self.added if isinstance(label_key(value), str)}
        return _usual("anywhere") | _usual("among_numbers") | words | {""}

    def marked_in(self, columns: Columns) -> Columns:
        """The columns with all these values made missing."""
        if not self.added and not any(map(_has_text, columns.values)):
            return columns
        self._check_names(columns.values)
        return columns.map(self._marked)

    def _marked(self, role: AnyRole, column: AnyColumn) -> AnyColumn:
        if isinstance(column, Numbers):
            return self._in_numbers(column)
        if role.may_be_missing:
            return _without(column, self._added_for(column))
        return self._in_labels(column)

    def check_classes(self, what: Title, labels: Collection[Hashable]) -> None:
        """Refuse a spelling that took a whole class with it, as "-" does beside "+"."""
        if len(labels) != 1 or (side := says_positive(*labels)) is None:
            return
        for column, value in self.added:
            if not column and says_positive(value) is (not side):
                option = Option("missing", Placeholder(f"COLUMN={value}"))
                raise InputError(
                    "input.class_as_missing", what=what, value=Quoted(value), option=option
                )

    def _check_names(self, columns: Sequence[Column]) -> None:
        """A mistyped name would leave its code among the real values."""
        for name in filter(None, (name for name, _ in self.added)):
            if not any(name in (fold(column.name), column.argument) for column in columns):
                in_use = Listing([column.argument or column.name for column in columns])
                details = {"option": Option("missing"), "name": Quoted(name), "columns": in_use}
                raise InputError("input.not_in_use", **details)

    def _added_for(self, column: Column) -> set[Hashable]:
        names = ("", fold(column.name), column.argument) if self.added else ()
        return {label_key(value) for name, value in self.added if name in names}

    def _in_labels(self, column: Categories) -> Categories:
        missing = {*(_usual("anywhere") if _has_text(column) else ()), *self._added_for(column)}
        return _without(column, missing and missing - {*map(label_key, self.classes)})

    def _in_numbers(self, column: Numbers) -> Numbers:
        for code in self._added_for(column):
            if isinstance(code, int | float):
                with np.errstate(over="ignore"):
                    found = column.values == code
                nulls = found if column.nulls is None else found | column.nulls
                column = replace(column, nulls=nulls)
        return column


USUAL_MISSING = MissingValues()


def _has_text(column: AnyColumn) -> bool:
    values = column.values if isinstance(column, Categories) else ()
    return any(isinstance(value, (str, bytes)) for value in values)


def _without(column: Categories, missing: Collection[Hashable]) -> Categories:
    if not missing:
        return column
    values = [None if label_key(value) in missing else value for value in column.values]
    return replace(column, values=values)
