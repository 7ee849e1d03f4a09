"""The ways in which people write that a value is missing."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from fourfold.base.arrays import Mask
from fourfold.inputs.columns import Categories, Column, Numbers, Title
from fourfold.inputs.labels import label_key, says_positive
from fourfold.inputs.name_matching import find_column, matching_columns, plain_names
from fourfold.inputs.roles import LABEL, AnyColumn, AnyRole, Columns
from fourfold.inputs.word_lists import words_under
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted
from fourfold.language.text import fold
from fourfold.language.values import as_list
from fourfold.threads import lazy

Spellings: TypeAlias = str | float | Iterable[str | float] | None


def _usual(kind: str) -> frozenset[str]:
    return words_under("input", "missing_words", kind)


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
    inconclusive: tuple[tuple[str, str], ...] = ()  # the indeterminate results, like ``added``

    @classmethod
    def of(
        cls, given: Spellings, classes: Iterable[object] = (), indeterminate: Spellings = None
    ) -> "MissingValues":
        named = tuple(fold(str(label)) for label in classes if label is not None)
        return cls(_by_column(given), named, _by_column(indeterminate))

    @lazy
    def indeterminate(self) -> tuple[str, ...]:
        """The words for a result that is neither positive nor negative. Codes are not here."""
        return tuple(value for _, value in self.inconclusive if isinstance(label_key(value), str))

    @lazy
    def among_groups(self) -> frozenset[str]:
        """A group may well be called NA or 不明, and counts for nothing by being its own."""
        return frozenset(["", *(value for column, value in self.added if not column)])

    @lazy
    def among_labels(self) -> frozenset[str]:
        return (self.among_groups | _usual("anywhere")) - {*self.classes, *self.indeterminate}

    @lazy
    def among_numbers(self) -> frozenset[str]:
        """Words only. A code such as -999 is found once it is a number, however it is written."""
        words = {value for _, value in self.added if isinstance(label_key(value), str)}
        usual = _usual("anywhere") | _usual("among_numbers")
        return (usual | words | {""}) - {*self.indeterminate}

    def codes_in(self, name: str, *, with_indeterminate: bool) -> set[Hashable]:
        """The ``label_key`` of each value that the user has named for this column."""
        spellings = (*self.added, *(self.inconclusive if with_indeterminate else ()))
        return _keys_for(spellings, Column(name=name))

    def indeterminate_in(self, column: AnyColumn) -> Mask | None:
        """Which rows of a truth, a score or a prediction are indeterminate, if any."""
        keys = _keys_for(self.inconclusive, column)
        if not keys:
            return None
        if isinstance(column, Categories):
            found = column.rows_with([label_key(value) in keys for value in column.values])
        else:
            found = _rows_with_codes(column, keys)
            if column.nulls is not None:
                found &= ~column.nulls
            if column.indeterminate is not None and any(isinstance(key, str) for key in keys):
                found |= column.indeterminate
        return found if found.any() else None

    def marked_in(self, columns: Columns) -> Columns:
        """The columns with all these values made missing."""
        if not (self.added or self.inconclusive or any(map(_has_text, columns.values))):
            return columns
        _check_names("missing", self.added, columns.values)
        results = [column for role, column in columns if role.of_model or role == LABEL]
        _check_names("indeterminate", self.inconclusive, results)
        return columns.map(self._marked)

    def _marked(self, role: AnyRole, column: AnyColumn) -> AnyColumn:
        if isinstance(column, Numbers):
            return self.marked_numbers(column)
        if role.may_be_missing:
            return self.marked_groups(column)
        return self._in_labels(column)

    def marked_groups(self, column: Categories) -> Categories:
        return _without(column, _keys_for(self.added, column))

    def check_classes(self, what: Title, labels: Collection[Hashable]) -> None:
        """Refuse a spelling that took a whole class with it, as "-" does beside "+"."""
        if len(labels) != 1 or (side := says_positive(*labels)) is None:
            return
        for name, spellings in (("missing", self.added), ("indeterminate", self.inconclusive)):
            for column, value in spellings:
                if not column and says_positive(value) is (not side):
                    option = Option(name, Placeholder(f"COLUMN={value}"))
                    key = "input.class_as_missing" if name == "missing" else "rows.class_left_out"
                    raise InputError(key, what=what, value=Quoted(value), option=option)

    def _in_labels(self, column: Categories) -> Categories:
        usual = _usual("anywhere") if _has_text(column) else ()
        missing = {*usual, *_keys_for(self.added, column)}
        return _without(column, missing and missing - {*map(label_key, self.classes)})

    def marked_numbers(self, column: Numbers) -> Numbers:
        column.refuse_words()
        if not (codes := _keys_for(self.added, column)):
            return column
        return replace(column, nulls=either(column.nulls, _rows_with_codes(column, codes)))


USUAL_MISSING = MissingValues()


def either(a: Mask | None, b: Mask | None) -> Mask | None:
    """The rows in one mask or the other. ``None`` stands for no rows."""
    return b if a is None else a if b is None else a | b


def _by_column(given: Spellings) -> tuple[tuple[str, str], ...]:
    parts = (str(value).rpartition("=") for value in as_list(given) if value is not None)
    return tuple((fold(column), fold(value)) for column, _, value in parts)


def _keys_for(spellings: Sequence[tuple[str, str]], column: Column) -> set[Hashable]:
    names = {"", fold(column.name), column.argument, *plain_names(column.name)} if spellings else ()
    return {label_key(value) for name, value in spellings if name in names}


def _rows_with_codes(column: Numbers, keys: Iterable[Hashable]) -> Mask:
    found = np.zeros(len(column), bool)
    with np.errstate(over="ignore"):
        for code in keys:
            if isinstance(code, int | float):
                found |= column.values == code
    return found


def _check_names(
    option: str, spellings: Sequence[tuple[str, str]], columns: Sequence[Column]
) -> None:
    """A mistyped name would leave its code among the real values."""
    for name in filter(None, (name for name, _ in spellings)):
        if any(name == column.argument for column in columns):
            continue
        if matching_columns(
            name, names := [*{n: None for c in columns for n in (c.name, *c.sources)}]
        ):
            find_column(name, names)  # which refuses a plain name that two of them share
        else:
            in_use = Listing([column.argument or column.name for column in columns])
            details = {"option": Option(option), "name": Quoted(name), "columns": in_use}
            raise InputError("input.not_in_use", **details)


def _has_text(column: AnyColumn) -> bool:
    values = column.values if isinstance(column, Categories) else ()
    return any(isinstance(value, (str, bytes)) for value in values)


def _without(column: Categories, missing: Collection[Hashable]) -> Categories:
    if not missing:
        return column
    values = [None if label_key(value) in missing else value for value in column.values]
    return replace(column, values=values)
