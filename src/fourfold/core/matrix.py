"""The confusion matrix."""

import math
from dataclasses import dataclass
from numbers import Real
from operator import add
from typing import Any, Self

import numpy as np

from fourfold.core.definitions import CELLS, COUNT_METRICS, Cells, f_score
from fourfold.core.steps import Counts
from fourfold.inputs.arrays import EXACT_IN_FLOAT
from fourfold.inputs.census import Census
from fourfold.inputs.columns import Array, Mask
from fourfold.inputs.labels import LabelRule
from fourfold.inputs.missing import MissingValues, Spellings
from fourfold.inputs.options import checked_number
from fourfold.inputs.sample import Intake, Weights, array_columns
from fourfold.language import InputError, Quoted, say
from fourfold.language.terms import find_term
from fourfold.threads import each, spans

_NAMES = {*CELLS, *COUNT_METRICS}


@dataclass(frozen=True, init=False, repr=False, eq=False)
class ConfusionMatrix:
    """True and false positives and negatives, and every metric that follows from them.

    A metric is an attribute or an item, under any of its names. 0/0 is NaN.

    >>> matrix = ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)
    >>> matrix.accuracy, matrix["正解率"], round(matrix.sensitivity, 3)
    (0.78125, 0.78125, 0.667)
    >>> matrix + matrix
    ConfusionMatrix(tp=100, fp=20, fn=50, tn=150)
    """

    tp: float
    fp: float
    fn: float
    tn: float
    census: Census
    _squares: Cells | None

    def __init__(self, *, tp: float, fp: float, fn: float, tn: float) -> None:
        cells = Cells(*map(_checked_cell, CELLS, (tp, fp, fn, tn)))
        self._fill(Counts(cells, cells), Census(cells.tp + cells.fn, cells.fp + cells.tn))

    def _fill(self, counts: Counts, census: Census) -> Self:
        cells = counts.map(float if counts.weighted else int)
        squares = cells.squares if counts.weighted else None
        vars(self).update(cells.cells._asdict(), census=census, _squares=squares)
        return self

    @classmethod
    def of(cls, counts: Counts, census: Census) -> Self:
        """The matrix of rows that are already counted."""
        return object.__new__(cls)._fill(counts, census)

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        pos_label: Any = None,
        pred_positive: Any = None,
        one_vs_rest: bool = False,
        sample_weight: Any = None,
        frequency: Any = None,
        drop_missing: bool = False,
        missing: Spellings = None,
    ) -> Self:
        """Count true against predicted labels. There may be one class only, or no rows.

        >>> ConfusionMatrix.from_predictions(["yes", "yes", "no"], ["yes", "no", "no"])
        ConfusionMatrix(tp=1, fp=0, fn=1, tn=1)
        """
        rule = LabelRule(pos_label, one_vs_rest, pred_positive)
        intake = Intake(rule, drop_missing, MissingValues.of(missing, [pos_label, pred_positive]))
        columns = array_columns(y_true, None, y_pred, sample_weight, frequency, intake.words)
        sample = intake.take(columns)
        intake.finish(is_batch=True)
        counts = count_cells(sample.actual, sample.predicted[0], sample.weights)
        return cls.of(counts, intake.census)

    @property
    def cells(self) -> Cells:
        return Cells(self.tp, self.fp, self.fn, self.tn)

    @property
    def counts(self) -> Counts:
        """The cells with their sums of squared weights."""
        cells = self.cells
        return Counts(cells, self._squares or cells)

    def fbeta(self, beta: float) -> float:
        """The F-score that holds recall ``beta`` times as important as precision.

        It is (1 + β²)TP / ((1 + β²)TP + β²FN + FP), undefined if that is 0/0.

        >>> round(ConfusionMatrix(tp=50, fp=10, fn=25, tn=75).fbeta(2), 4)
        0.6944
        """
        return float(f_beta(beta)(self.cells))

    def __getitem__(self, name: str) -> float:
        key = name if name in _NAMES else find_term(name, _NAMES)
        return float(COUNT_METRICS[key](self.cells)) if key in COUNT_METRICS else vars(self)[key]

    def __getattr__(self, name: str) -> float:
        if name.startswith("_") or name in CELLS:
            raise AttributeError(name)
        try:
            return self[name]
        except InputError as error:
            raise AttributeError(str(error)) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *COUNT_METRICS]

    def __add__(self, other: "ConfusionMatrix") -> "ConfusionMatrix":
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self.of(add_counts(self.counts, other.counts), self.census + other.census)

    def __radd__(self, zero: int) -> Self:
        return self if zero == 0 else NotImplemented  # sum() starts from 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConfusionMatrix) and self.cells == other.cells

    def __hash__(self) -> int:
        return hash(self.cells)

    def __repr__(self) -> str:
        return f"ConfusionMatrix(tp={self.tp}, fp={self.fp}, fn={self.fn}, tn={self.tn})"

    def __str__(self) -> str:
        width = max(len(f"{cell:,}") for cell in self.cells)
        cells = {name: f"{cell:>{width},}" for name, cell in self.cells._asdict().items()}
        return say("input.matrix", **cells)


def _checked_cell(name: str, value: Any) -> int:
    is_count = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_count and 0 <= value <= EXACT_IN_FLOAT**2 and value == int(value)):
        raise InputError("input.bad_cell", cell=name.upper(), value=Quoted(value))
    return int(value)


def f_beta(beta: float) -> Any:
    """The definition of F-beta. As beta grows it becomes recall."""
    if beta == math.inf:
        return COUNT_METRICS["recall"]
    beta = checked_number("beta", beta, "amount")
    return f_score(f"f{beta:g}", beta**2) if beta <= 1 else f_score(f"f{beta:g}", 1, beta**-2)


def add_counts(a: Counts, b: Counts) -> Counts:
    cells = Cells(*map(add, a.cells, b.cells))
    weighted = a.weighted or b.weighted
    return Counts(cells, Cells(*map(add, a.squares, b.squares)) if weighted else cells)


def count_cells(actual: Mask, predicted: Mask, weights: Weights | None) -> Counts:
    """The matrix of these rows."""
    if weights is not None:
        return count_groups(actual, predicted, weights, None, 1).map(lambda cell: cell[0])

    def count(span: slice) -> list[Any]:
        a, p = actual[span], predicted[span]
        return [np.count_nonzero(a & p), np.count_nonzero(a), np.count_nonzero(p)]

    parts = each(count, spans(len(actual), 1 << 20))
    tp, positives, flagged = (sum(int(part[i]) for part in parts) for i in range(3))
    cells = Cells(tp, flagged - tp, positives - tp, len(actual) - positives - flagged + tp)
    return Counts(cells, cells)


def count_groups(
    actual: Mask, predicted: Mask, weights: Weights | None, codes: Array | None, groups: int
) -> Counts:
    """A matrix for each group, as arrays."""
    cell = 3 - actual.view(np.uint8) - 2 * predicted.view(np.uint8)  # its place in CELLS
    places = cell.astype(np.intp) if codes is None else 4 * codes.astype(np.intp) + cell

    def totals(amounts: Array | None) -> Cells:
        sums = np.bincount(places, amounts, 4 * groups).astype(np.float64)
        return Cells(*sums.reshape(groups, 4).T)

    cells = totals(None if weights is None else weights.mass)
    if weights is None or weights.weight is None:
        return Counts(cells, cells)
    return Counts(cells, totals(weights.squares()))
