"""Checking columns, batch by batch, into samples that the rest can trust."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from fourfold.base.arrays import EXACT_IN_FLOAT, Array, Mask
from fourfold.base.counts import Weights
from fourfold.base.rows import Rows
from fourfold.inputs.arrays import as_categories, as_numbers, check_indexes, zeros_and_ones
from fourfold.inputs.columns import Categories, Columns, Numbers
from fourfold.inputs.labels import (
    LabelRule,
    Title,
    check_not_scores,
    distinct_labels,
    in_text_order,
)
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.inputs.row_totals import RowTotals
from fourfold.language import InputError, Listing, Message, Option

MOST_LABELS = 100_000  # with one_vs_rest
_PLAIN_FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_WEIGHT_LIMIT = 1e50  # variances multiply four sums of weights, which must still fit a float


@dataclass(slots=True)
class Sample:
    """Rows with no missing value, no bad weight and two classes."""

    actual: Mask
    scores: Sequence[Array] = ()
    predicted: Sequence[Mask] = ()
    weights: Weights | None = None
    by: Sequence[Categories] = ()

    def rows(self, model: int = 0) -> Rows:
        """One model's scores with the truth."""
        return Rows(self.scores[model], self.actual, self.weights)


@dataclass(slots=True)
class SampleReader:
    """Turns batches of columns into samples, and remembers what only the whole can settle.

    Nothing computed from the samples counts until ``finish`` has passed.
    """

    rule: LabelRule
    drop_missing: bool | None = False  # None where the caller has no such option
    spellings: MissingValues | None = None  # likewise, and then only NaN, None and "" are missing
    label_name: str = "y_true"
    rows: int = 0
    positives: int = 0
    dropped: int = 0
    largest_weight: float = 0
    # The true labels, then each model's predicted ones: the column, and the labels seen in it.
    labels: list[tuple[Title, dict[Any, Any]]] = field(default_factory=list)
    # By the column's place: the column, how many values are missing, and where the first is.
    missing: dict[int, tuple[Title, int, Message]] = field(default_factory=dict)

    def anew(self) -> "SampleReader":
        """An reader with the same rules, which has seen no rows."""
        return SampleReader(self.rule, self.drop_missing, self.spellings)

    @property
    def words(self) -> MissingValues:
        return self.spellings or USUAL_MISSING

    def take(self, columns: Columns) -> Sample:
        """The usable rows of one batch."""
        if self.spellings is not None:
            columns = self.spellings.marked_in(columns)
        label, required = columns.label, columns.required()
        self.label_name = label.argument or label.name
        size = len(label.codes)
        for column in (*required[1:], *columns.by):
            if len(column) != size:
                counts = {"count": len(column), "other_count": size}
                raise InputError(
                    "input.lengths_differ", what=column.title, other=label.title, **counts
                )
        absent = None
        for factor in (columns.weight, columns.frequency):
            if factor is not None and (zeros := _zeros(factor, columns)) is not None:
                absent = zeros if absent is None else absent | zeros
        unusable = self._note_missing(required, columns.frequency, absent)
        if unusable is not None:
            columns = columns.only(~unusable)
        return self._sample(columns)

    def _note_missing(
        self, required: list[Numbers | Categories], frequency: Numbers | None, absent: Mask | None
    ) -> Mask | None:
        """Record missing values. Returns the rows to leave out: those, and the absent ones."""
        gaps = []
        for place, column in enumerate(required):
            if (gap := column.missing()) is None:
                continue
            gaps.append(gap := gap if absent is None else gap & ~absent)
            if not self.drop_missing and (count := int(np.count_nonzero(gap))):
                known = self.missing.get(place)
                first = known[2] if known else column.where(int(gap.argmax()))
                self.missing[place] = column.title, count + (known[1] if known else 0), first
        if not gaps:
            return absent
        dropped = reduce(np.logical_or, gaps)
        each = 1 if frequency is None else np.fmax(frequency.values, 1)
        self.dropped += int(np.sum(dropped * each, dtype=np.float64))
        return dropped if absent is None else dropped | absent

    def _sample(self, columns: Columns) -> Sample:
        label, rule = columns.label, self.rule
        for place, column in enumerate((label, *columns.predictions)):
            self._note_labels(place, column.title, column.values)
        actual = label.rows_with([rule.is_positive(value) for value in label.values])
        weights = _weights(columns)
        if weights is None or weights.frequency is None:
            self.rows += len(actual)
            self.positives += int(np.count_nonzero(actual))
        elif (rows := weights.frequency.clip(max=EXACT_IN_FLOAT).sum()) > 0:
            self.rows += int(rows)
            self.positives += int(min(np.einsum("i,i", weights.frequency, actual), rows))
        if weights is not None and weights.weight is not None:
            self.largest_weight = max(self.largest_weight, weights.weight.max(initial=0))
        return Sample(
            actual,
            [column.values for column in columns.scores],
            [
                c.rows_with([rule.predicts_positive(v) for v in c.values])
                for c in columns.predictions
            ],
            weights,
            columns.by,
        )

    def _note_labels(self, place: int, title: Title, values: list[Any]) -> None:
        if place == len(self.labels):
            self.labels.append((title, {}))
        most = MOST_LABELS if self.rule.one_vs_rest else 100
        seen = distinct_labels([*self.labels[place][1].values(), *values[: most + 1]])
        self.labels[place] = title, seen
        if len(seen) > most:  # hopeless, so there is no need to read on
            self._check_labels()
            raise InputError("input.too_many_classes", what=title, limit=most)

    def _check_labels(self, is_batch: bool = False) -> None:
        what, truth = self.labels[0]
        self.rule.check_truth(what, truth, self.label_name)
        if self.rule.pred_positive is not None and len(self.labels) == 1:
            raise InputError("choice.needs", a=Option("pred_positive"), b=Option("y_pred"))
        for what, labels in self.labels[1:]:
            check_not_scores(what, labels, truth)
            self.rule.check_predictions(what, labels, truth, is_batch=is_batch)

    def absorb(self, later: "SampleReader") -> None:
        """Add what another reader saw of later rows."""
        self.label_name = later.label_name if later.labels else self.label_name
        self.rows += later.rows
        self.positives += later.positives
        self.dropped += later.dropped
        self.largest_weight = max(self.largest_weight, later.largest_weight)
        for place, (title, labels) in enumerate(later.labels):
            self._note_labels(place, title, list(labels.values()))
        for place, (title, count, first) in later.missing.items():
            _, earlier, first = self.missing.get(place, (title, 0, first))
            self.missing[place] = title, earlier + count, first

    def finish(self, *, is_batch: bool = False) -> None:
        """Raise ``InputError`` unless all the batches together make sense.

        With ``is_batch`` the user may add more rows later, so there need not be any yet.
        """
        if self.missing:
            (what, count, where), *later = (self.missing[place] for place in sorted(self.missing))
            key = "input.missing_here" if self.drop_missing is None else "input.missing"
            if self.drop_missing is not None and count > 1 and self._has_one_label(what):
                key = "input.missing_or_other"
            option = Option("drop_missing", True)
            first = Message(key, what=what, count=count, where=where, option=option)
            others = [Message("input.missing_in", what=w, count=n) for w, n, _ in later]
            if others:
                raise InputError("input.missing_too", problem=first, others=Listing(others))
            raise InputError.of(first)
        if not self.rows and not is_batch:
            raise InputError(
                "input.all_dropped" if self.dropped else "input.no_rows", count=self.dropped
            )
        if self.rows >= EXACT_IN_FLOAT:
            raise InputError("input.too_many_rows")
        if self.largest_weight and not 1 / _WEIGHT_LIMIT <= self.largest_weight <= _WEIGHT_LIMIT:
            raise InputError("input.weights_out_of_range", value=self.largest_weight)
        for what, labels in () if is_batch else self.labels:
            self.words.check_classes(what, labels)
        self._check_labels(is_batch)

    def _has_one_label(self, column: Title) -> bool:
        """In a column where people tick the cases, a blank is the other class."""
        return any(title == column and len(seen) == 1 for title, seen in self.labels)

    @property
    def row_totals(self) -> RowTotals:
        rule, (truth, *predicted) = self.rule, (seen for _, seen in self.labels)
        rest = []
        if rule.one_vs_rest:
            rest = [label for label in truth.values() if not rule.is_positive(label)]
            answers = (label for seen in predicted for label in seen.values())
            rest += [label for label in answers if not rule.predicts_positive(label)]
        return RowTotals(
            positives=self.positives,
            negatives=self.rows - self.positives,
            dropped=self.dropped,
            pos_label=rule.positive_label(truth),
            labels=truth,
            one_vs_rest=bool(rule.one_vs_rest),
            rest=in_text_order(distinct_labels(rest).values()),
        )


def _zeros(column: Numbers, columns: Columns) -> Mask | None:
    """Check a column of weights or frequencies, and find the rows that it makes absent."""
    values = column.values
    fractional = column is columns.frequency and values.dtype.kind == "f"
    if not len(values) or (not fractional and values.min() > 0 and values.max() < np.inf):
        return None
    bad = (values < 0) | np.isinf(values)
    if fractional:
        bad |= np.floor(values) < values
    zeros: Mask = values == 0
    if column.nulls is not None:
        bad, zeros = bad & ~column.nulls, zeros & ~column.nulls
    if bad.any():
        first = int(bad.argmax())
        raise InputError(
            "input.bad_frequency" if column is columns.frequency else "input.bad_weight",
            what=column.title,
            value=f"{values[first]:g}",
            where=column.where(first),
            option=Option("sample_weight"),
        )
    return zeros if zeros.any() else None


def _weights(columns: Columns) -> Weights | None:
    if columns.weight is None and columns.frequency is None:
        return None
    weight, frequency = (
        None if column is None else column.values.astype(np.float64, copy=False)
        for column in (columns.weight, columns.frequency)
    )
    return Weights.of(weight, frequency)


def plainly_valid(y_true: Any, y_score: Any) -> Mask | None:
    """The positive rows, if these are NumPy arrays of 0/1 labels and of floats without NaN.

    On a thousand rows the full reader would take longer than the sort.
    """
    if not (
        type(y_true) is type(y_score) is np.ndarray
        and y_true.shape == y_score.shape == (y_true.size or None,)
        and y_score.dtype in _PLAIN_FLOATS
        and y_true.dtype.isnative
    ):
        return None
    return None if math.isnan(y_score.item(y_score.argmin())) else zeros_and_ones(y_true)


def array_columns(
    y_true: Any,
    y_score: Any = None,
    y_pred: Any = None,
    sample_weight: Any = None,
    frequency: Any = None,
    missing: MissingValues = USUAL_MISSING,
) -> Columns:
    """The arguments of a function that evaluates one model, as columns."""
    columns = Columns(as_categories(y_true, "y_true"))
    if y_pred is None:
        columns.scores = [as_numbers(y_score, "y_score", missing=missing)]
    else:
        columns.predictions = [as_categories(y_pred, "y_pred")]
    if sample_weight is not None:
        columns.weight = as_numbers(sample_weight, "sample_weight", missing=missing)
    if frequency is not None:
        columns.frequency = as_numbers(frequency, "frequency", missing=missing)
    if type(y_true) is not np.ndarray or sample_weight is not None or frequency is not None:
        given = y_true, y_score, y_pred, sample_weight, frequency
        names = "y_true", "y_score", "y_pred", "sample_weight", "frequency"
        check_indexes(zip(names, given, strict=True))
    return columns
