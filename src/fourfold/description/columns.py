"""One column's kind, range, values and missing count, added up piece by piece."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.answers import sounds_indeterminate
from fourfold.inputs.columns import Numbers
from fourfold.inputs.files.file_column import FileColumn
from fourfold.inputs.files.notation import is_number
from fourfold.inputs.files.table import Piece
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.grades import usual_grade
from fourfold.inputs.ids import NO_ID
from fourfold.inputs.labels import label_key, says_positive, shown_label
from fourfold.inputs.limits import sign_and_number
from fourfold.inputs.name_matching import one_line
from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.language.text import fold

Kind: TypeAlias = Literal["numbers", "grades", "classes", "ids", "text", "empty"]

_MOST_VALUES = 12
_MOST_SPELLINGS = 100  # of those values and of missing ones
_VALUES_IN_SUMMARY = 5


@dataclass(frozen=True, kw_only=True)
class ColumnDescription:
    """docs/reference.md explains each field."""

    name: str
    kind: Kind
    missing: int
    low: float | None
    high: float | None
    values: tuple[tuple[str, int], ...]  # with their counts. Among numbers, only the words
    distinct: int | None
    evaluated_as: Literal["y_score", "y_pred"] | None
    summary: str

    def __str__(self) -> str:
        return f"{one_line(self.name)}: {self.summary}"


@dataclass
class ColumnTally:
    """The first rows say whether to look for numbers. The kind is settled only at the end."""

    name: str
    holds_numbers: bool
    is_id: bool
    has_value_labels: bool  # then its labels are words, and its numbers their codes
    rows: int = 0
    missing: int = 0
    low: float = math.inf
    high: float = -math.inf
    words: Counter[str] = field(default_factory=Counter)  # among the numbers
    counts: Counter[Hashable] | None = field(default_factory=Counter)  # while the labels are few
    labels: dict[Hashable, object] = field(default_factory=dict)  # a spelling of each of those
    id_keys: list[Array] = field(default_factory=list)
    problem: Message | None = None  # what would stop a run that used this column

    @classmethod
    def of(
        cls, file: TableReader, head: pl.Series, *, is_id: bool, problem: Message | None
    ) -> "ColumnTally":
        has_labels = bool(file.table.value_labels(head.name))
        if problem:
            return cls(head.name, False, is_id, has_labels, problem=problem)
        if head.dtype.is_numeric():
            return cls(head.name, not is_id, is_id, has_labels)
        absent = {"", *file.table.request.missing.among_numbers}
        texts = [str(c) for c in head.unique() if c is not None and fold(str(c)) not in absent]
        numbers = sum(is_number(text) or bool(sign_and_number(text)) for text in texts)
        return cls(head.name, 2 * numbers >= len(texts) and not is_id, is_id, has_labels)

    def add(self, file: TableReader, piece: Piece, name: str) -> None:
        """``name`` is this file's spelling of the column."""
        self.rows += piece.cells.height
        try:
            column = FileColumn.of(file, piece, name)
            unlabelled = self._add_labels(column)
            if self.holds_numbers:
                self._add_numbers(column.numbers())
            elif self.is_id or unlabelled is None:
                keys = column.ids().keys
                self.id_keys += [keys] if self.is_id else []
                self.missing += int(np.count_nonzero(keys == NO_ID))
            else:
                self.missing += unlabelled
        except InputError as error:
            self.problem = self.problem or error.message

    def _add_labels(self, raw: FileColumn) -> int | None:
        """Return how many rows have no label, unless the labels are too many to count."""
        # Most columns that have many values show it in their first rows, which is far quicker.
        tries = (raw.values.head(10 * _MOST_SPELLINGS), raw.values)
        if self.counts is None or any(some.n_unique() > _MOST_SPELLINGS for some in tries):
            self.counts = None
            return None
        column, unlabelled = raw.labels(), 0
        for value, count in zip(column.values, np.bincount(column.codes).tolist(), strict=True):
            if value is None:
                unlabelled += count
            else:
                self.counts[label_key(value)] += count
                self.labels.setdefault(label_key(value), shown_label(value))
        return unlabelled

    def _add_numbers(self, column: Numbers) -> None:
        values = column.values if column.nulls is None else column.values[~column.nulls]
        values = values[~np.isnan(values)]
        if len(values):
            self.low = min(self.low, float(values.min()))
            self.high = max(self.high, float(values.max()))
        self.missing += len(column) - len(values)
        if words := column.words:
            counts = np.bincount(words.codes[words.codes >= 0]).tolist()
            for code, word in words.present():
                if word.refusal:  # and so no missing value
                    self.words[word.text.strip()] += counts[code]
                    self.missing -= counts[code]

    @property
    def kind(self) -> Kind:
        if self.missing == self.rows and not self.problem:
            return "empty"
        if self.is_id:
            return "ids"
        if self.counts is None or not 0 < len(self.counts) <= _MOST_VALUES:
            return "numbers" if self.holds_numbers else "text"
        # As a label, 2.000 is 2, though as a number it may be two thousand.
        is_misread = self.low <= self.high and self.high not in self.counts
        if len(self.counts) <= 2 and (self.has_value_labels or not is_misread):
            return "classes"
        if all(key == 0 or usual_grade(str(key)) is not None for key in self.counts):
            return "grades"
        return "numbers" if self.holds_numbers else "classes"

    def _evaluated_as(self) -> Literal["y_score", "y_pred"] | None:
        """Two answers are predicted labels, even beside a third such as 判定不能."""
        if self.kind != "classes":
            return "y_score" if self.kind in ("numbers", "grades") else None
        answers = [key for key in self.labels if not sounds_indeterminate(key)]
        has_sides = {True, False} <= set(map(says_positive, answers))
        return "y_pred" if len(answers) <= 2 or has_sides else "y_score"

    def description(self) -> ColumnDescription:
        kind, values, distinct = self.kind, self.words.most_common(_MOST_VALUES), None
        if self.counts is not None:
            distinct = len(self.counts)
        if self.counts and kind in ("classes", "grades"):
            values = [(str(self.labels[key]), count) for key, count in self.counts.most_common()]
        if kind == "grades":
            values.sort(key=lambda value: usual_grade(value[0]) or 0)
        if kind == "ids" and self.id_keys:
            keys = np.concatenate(self.id_keys)
            distinct = pl.Series(keys[keys != NO_ID]).n_unique()
        has_range = kind == "numbers" and self.low <= self.high
        return ColumnDescription(
            name=self.name,
            kind=kind,
            missing=self.missing,
            low=self.low if has_range else None,
            high=self.high if has_range else None,
            values=tuple(values),
            distinct=distinct,
            evaluated_as=self._evaluated_as(),
            summary=self._summary(values, distinct).text(),
        )

    def _summary(self, values: list[tuple[str, int]], distinct: int | None) -> Message:
        if self.problem:
            return self.problem
        counted = [
            Message("describe.counted", value=Quoted(one_line(value)), count=count)
            for value, count in values
        ]
        text = Message(
            f"describe.kind.{self.kind}",
            values=Listing(counted, _VALUES_IN_SUMMARY),
            low=f"{self.low:.7g}",
            high=f"{self.high:.7g}",
            count=distinct,
        )
        if self.kind == "numbers" and values:
            listed = Listing(counted, _VALUES_IN_SUMMARY)
            text = Message("describe.with_words", text=text, values=listed)
        if self.missing and self.kind != "empty":
            text = Message("describe.with_missing", text=text, count=self.missing)
        return text
