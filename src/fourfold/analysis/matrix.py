"""The confusion matrix."""

from dataclasses import dataclass
from typing import Self

from fourfold.analysis.array_arguments import read_arguments
from fourfold.base.arrays import EXACT_IN_FLOAT, ColumnLike
from fourfold.base.checks import is_number
from fourfold.base.counts import CELLS, Cells, Counts
from fourfold.core.counting import count_cells
from fourfold.core.definitions import COUNT_METRICS, f_beta
from fourfold.inputs.missing import Spellings
from fourfold.inputs.row_totals import RowTotals
from fourfold.language import InputError, Quoted, say
from fourfold.language.terms import find_term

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
    row_totals: RowTotals
    _squared_weights: Cells | None

    def __init__(self, *, tp: float, fp: float, fn: float, tn: float) -> None:
        tp, fp, fn, tn = map(_checked_cell, CELLS, (tp, fp, fn, tn))
        self._fill(Counts(Cells(tp, fp, fn, tn)), RowTotals(tp + fn, fp + tn))

    def _fill(self, counts: Counts, row_totals: RowTotals) -> Self:
        """Keep Python's numbers, which print plainly and never overflow."""
        cells = map(float if counts.weighted else int, counts.cells)
        squared = Cells(*map(float, counts.squares)) if counts.weighted else None
        vars(self).update(
            zip(CELLS, cells, strict=True), row_totals=row_totals, _squared_weights=squared
        )
        return self

    @classmethod
    def of(cls, counts: Counts, row_totals: RowTotals) -> Self:
        """The matrix of rows that are already counted."""
        return object.__new__(cls)._fill(counts, row_totals)

    @classmethod
    def from_predictions(
        cls,
        y_true: ColumnLike,
        y_pred: ColumnLike,
        *,
        pos_label: object = None,
        pred_positive: object = None,
        one_vs_rest: bool = False,
        sample_weight: ColumnLike | None = None,
        frequency: ColumnLike | None = None,
        drop_missing: bool = False,
        missing: Spellings = None,
        indeterminate: Spellings = None,
    ) -> Self:
        """Count true against predicted labels. There may be one class only, or no rows.

        >>> ConfusionMatrix.from_predictions(["yes", "yes", "no"], ["yes", "no", "no"])
        ConfusionMatrix(tp=1, fp=0, fn=1, tn=1)
        """
        sample, totals = read_arguments(locals(), is_batch=True)
        counts = count_cells(sample.actual, sample.predicted[0], sample.weights)
        return cls.of(counts, totals)

    @property
    def cells(self) -> Cells:
        return Cells(self.tp, self.fp, self.fn, self.tn)

    @property
    def counts(self) -> Counts:
        """The cells with their sums of squared weights."""
        return Counts(self.cells, self._squared_weights)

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
        return self.of(self.counts + other.counts, self.row_totals + other.row_totals)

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


def _checked_cell(name: str, value: object) -> int:
    if not (is_number(value) and 0 <= value <= EXACT_IN_FLOAT**2 and value == int(value)):
        raise InputError("input.bad_cell", cell=name.upper(), value=Quoted(value))
    return int(value)
