"""Which rows of a batch can be used, by which model, and why the others cannot."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Mask
from fourfold.base.counts import ClassSums
from fourfold.inputs.columns import Numbers, Title
from fourfold.inputs.costs import with_checked_costs
from fourfold.inputs.missing import either
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import FREQUENCY, LABEL, WEIGHT, AnyColumn, AnyRole, Columns
from fourfold.inputs.row_totals import Gaps
from fourfold.language import Message, Option


class MissingRows(NamedTuple):
    title: Title
    rows: int
    first: Message  # where it is


@dataclass(frozen=True)
class ModelGaps:
    """What one model lacks. Batches add up."""

    title: Title
    gaps: Gaps
    unshared: ClassSums[int]  # those of its gaps where another model has a value

    def __add__(self, other: "ModelGaps") -> "ModelGaps":
        return ModelGaps(self.title, self.gaps + other.gaps, self.unshared + other.unshared)


@dataclass(slots=True)
class LeftOut:
    """The rows that were left out, counted with their frequencies. Batches add up."""

    zero_weight: int = 0
    missing: int = 0
    indeterminate: int = 0
    recoverable: int = 0  # those of ``missing`` that have a truth and some model's value
    without_truth: int = 0  # those of ``missing`` that have no truth
    models: dict[int, ModelGaps] = field(default_factory=dict)  # by place, of those with gaps

    def __add__(self, other: "LeftOut") -> "LeftOut":
        both = self.models.keys() & other.models.keys()
        summed = {place: self.models[place] + other.models[place] for place in both}
        return LeftOut(
            self.zero_weight + other.zero_weight,
            self.missing + other.missing,
            self.indeterminate + other.indeterminate,
            self.recoverable + other.recoverable,
            self.without_truth + other.without_truth,
            self.models | other.models | summed,
        )


class Screened(NamedTuple):
    columns: Columns  # the rows that at least one model has
    present: Mapping[int, Mask]  # which of those each model has, unless it has them all
    left_out: LeftOut
    refused: Mapping[int, MissingRows]  # the missing values that no option allows, by column


class _Blanks(NamedTuple):
    """The rows in which one column has no usable value. ``None`` stands for no rows."""

    role: AnyRole
    column: AnyColumn
    missing: Mask | None
    indeterminate: Mask | None


def screen(columns: Columns, options: ReadingOptions) -> Screened | None:
    """Leave out the rows that cannot be used. ``None`` if ``columns`` are fine as they are.

    A row is counted under the first reason that applies: a weight of zero, an indeterminate truth,
    a missing value that rules it out for every model, and last that no model has a value.
    """
    marked = options.missing_values.marked_in(columns) if options.has_options else columns
    marked = with_checked_costs(marked, options)
    zero = None
    for amount in (WEIGHT, FREQUENCY):
        for numbers in amount.of(marked):
            zero = either(zero, _zeros(amount, numbers))
    missing = [None if role.may_be_missing else column.missing() for role, column in marked]
    if zero is None and options.indeterminate is None and all(gap is None for gap in missing):
        return None if marked is columns else Screened(marked, {}, LeftOut(), {})
    blanks = []
    for (role, as_read), column, gap in zip(columns, marked.values, missing, strict=True):
        is_result = role.of_model or role == LABEL
        unclear = options.missing_values.indeterminate_in(as_read) if is_result else None
        if gap is not None and unclear is not None:
            gap = gap & ~unclear
        blanks.append(_Blanks(role, column, gap, unclear))
    return _Screening(marked, blanks, options).result(zero)


class _Screening:
    def __init__(self, columns: Columns, blanks: list[_Blanks], options: ReadingOptions) -> None:
        self._columns, self._blanks, self._options = columns, blanks, options
        self._models = [blank for blank in blanks if blank.role.of_model]
        self._kept: Mask = np.ones(len(columns.values[0]), bool)
        self._times = next(map(Numbers.as_frequencies, FREQUENCY.of(columns)), None)

    def result(self, zero: Mask | None) -> Screened:
        left_out = LeftOut(zero_weight=self._drop(zero))
        left_out.indeterminate = self._drop(self._blanks[0].indeterminate)
        refused = {} if self._options.drop_missing else self._missing_rows()
        left_out.without_truth = self._count(self._blanks[0].missing)
        for blank in self._blanks:
            if not blank.role.of_model:
                left_out.missing += self._drop(blank.missing)
        lacking = [either(model.missing, model.indeterminate) for model in self._models]
        masks = [mask for mask in lacking if mask is not None]
        in_all = reduce(np.logical_and, masks) if masks and len(masks) == len(lacking) else None
        if self._options.drop_missing != "each":
            in_any = reduce(either, (model.missing for model in self._models), None)
            if in_any is not None and len(lacking) > 1:
                left_out.recoverable = self._count(in_any if in_all is None else in_any & ~in_all)
            left_out.missing += self._drop(in_any)
        own = {
            place: mask
            for place, mask in enumerate(lacking)
            if mask is not None and (mask & self._kept).any()
        }
        gaps = {place: self._gaps(self._models[place]) for place in own}
        if in_all is not None:
            for model in self._models:
                if model.indeterminate is not None:
                    left_out.indeterminate += self._drop(in_all & model.indeterminate)
            left_out.missing += self._drop(in_all)
        for place, mask in own.items():
            title = self._models[place].column.title
            left_out.models[place] = ModelGaps(title, gaps[place], self._class_rows(mask))
        kept, columns = self._kept, self._columns
        if not kept.all():
            columns = columns.map(lambda _, column: column.only(kept))
        present = {place: ~mask[kept] for place, mask in own.items() if (mask & kept).any()}
        return Screened(columns, present, left_out, refused)

    def _count(self, rows: Mask | None) -> int:
        """How many of these rows are still kept."""
        if rows is None:
            return 0
        rows = rows & self._kept
        return int(np.count_nonzero(rows) if self._times is None else self._times[rows].sum())

    def _drop(self, rows: Mask | None) -> int:
        count = self._count(rows)
        if rows is not None:
            self._kept &= ~rows
        return count

    def _missing_rows(self) -> dict[int, MissingRows]:
        found = {}
        for place, blank in enumerate(self._blanks):
            if blank.missing is not None and (gap := blank.missing & self._kept).any():
                first = blank.column.where(int(gap.argmax()))
                found[place] = MissingRows(blank.column.title, int(np.count_nonzero(gap)), first)
        return found

    def _classes(self, rows: Mask) -> tuple[Mask, Mask]:
        actual = self._options.positive_rows(*LABEL.of(self._columns))
        return rows & self._kept & actual, rows & self._kept & ~actual

    def _class_rows(self, rows: Mask) -> ClassSums[int]:
        positives, negatives = map(self._count, self._classes(rows))
        return ClassSums(positives, negatives)

    def _gaps(self, model: _Blanks) -> Gaps:
        if model.indeterminate is None:
            return Gaps(self._count(model.missing))
        amounts = [*WEIGHT.of(self._columns), *FREQUENCY.of(self._columns)]

        def mass(rows: Mask) -> float:
            factors = (amount.values[rows] for amount in amounts)
            return float(reduce(np.multiply, factors, np.ones(np.count_nonzero(rows))).sum())

        positives, negatives = map(mass, self._classes(model.indeterminate))
        rows = self._class_rows(model.indeterminate)
        return Gaps(self._count(model.missing), rows, ClassSums(positives, negatives))


def _zeros(role: AnyRole, column: Numbers) -> Mask | None:
    """Check a column of weights or frequencies, and find the rows that it makes absent."""
    values = column.values
    may_be_fractions = role == FREQUENCY and values.dtype.kind == "f"
    if not len(values) or (not may_be_fractions and values.min() > 0 and values.max() < np.inf):
        return None
    bad = (values < 0) | np.isinf(values)
    if may_be_fractions:
        bad |= np.floor(values) < values
    column.refuse(bad, f"input.bad_{role.name}", option=Option("sample_weight"))
    zeros: Mask = values == 0 if column.nulls is None else (values == 0) & ~column.nulls
    return zeros if zeros.any() else None
