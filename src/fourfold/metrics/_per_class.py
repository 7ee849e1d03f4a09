"""Metrics of one class, which may be the positive one or each in turn."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, ColumnLike, Numeric
from fourfold.base.checks import check_choice
from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS, CountMetric, f_beta
from fourfold.inputs.tensors import as_scalar
from fourfold.language import Message, Option, Quoted
from fourfold.metrics._common import Labels, warn
from fourfold.metrics._scikit_learn import or_scikit_learn
from fourfold.metrics._tables import LabelledCells, cells_of_positive

_AVERAGES = ("binary", None, "micro", "macro", "weighted")
ALL_THREE = ("precision", "recall", "f-score")


class PerClass(NamedTuple):
    """The cells of each class that is asked for, and how to make one number of them."""

    cells: Cells  # arrays with an entry for each label, or for "binary" the positive's numbers
    average: str | None
    zero_division: str | float
    table: LabelledCells | None = None  # unless the average is "binary"

    @classmethod
    def of(
        cls,
        y_true: ColumnLike,
        y_pred: ColumnLike,
        labels: Labels | None,
        pos_label: object,
        average: str | None,
        sample_weight: ColumnLike | None,
        zero_division: str | float,
    ) -> "PerClass":
        check_choice("average", average, _AVERAGES)
        if zero_division == zero_division:
            check_choice("zero_division", zero_division, ("warn", 0, 1, math.nan))
        if average == "binary":
            cells = cells_of_positive(y_true, y_pred, sample_weight, pos_label)
            return cls(cells, average, zero_division)
        table = LabelledCells.of(y_true, y_pred, sample_weight, labels)
        if as_scalar(pos_label) not in (None, 1):
            ignored = Message("metrics.pos_label_ignored", average=Option("average", "binary"))
            warn(ignored, UserWarning)
        return cls(table.by_label(), average, zero_division, table)

    def value(self, metric: CountMetric, name: str, *, may_warn: bool = True) -> Numeric:
        """``name`` is what a warning calls the metric."""
        if type(self.cells.tp) is int:  # Python divides a few whole numbers sooner than NumPy
            with suppress(ZeroDivisionError):
                return float(metric.formula(*self.cells))
        cells = Cells(*map(np.sum, self.cells)) if self.average == "micro" else self.cells
        values = metric(cells)
        undefined = np.isnan(values)
        if undefined.any():
            if may_warn and self.zero_division == "warn":
                self._warn(metric, name, cells, undefined)
            instead = 0.0 if self.zero_division == "warn" else float(self.zero_division)
            values = np.where(undefined, instead, values)
        if self.average is None:
            return values
        return float(values) if values.ndim == 0 else self._mean(values)

    def _mean(self, values: Array) -> float:
        """Of the values that are not NaN. If none of those has support, they count equally."""
        counted = ~np.isnan(values)
        support = self.support()[counted]
        weights = support if self.average == "weighted" and support.any() else None
        return float(np.average(values[counted], weights=weights)) if counted.any() else math.nan

    def support(self) -> Array:
        """The true rows of each label. scikit-learn gives floats if no row is predicted right."""
        support = np.asarray(self.cells.tp + self.cells.fn)
        is_any_right = self.table is None or self.table.cells.tp or self.table.cells.tn
        return support if is_any_right else support.astype(np.float64)

    def _warn(self, metric: CountMetric, name: str, cells: Cells, undefined: Array) -> None:
        place = int(undefined.argmax())
        reason = metric.why_undefined(cells.at(place) if undefined.ndim else cells)
        if undefined.ndim and self.table:
            reason = Message(
                "metrics.for_label", label=Quoted(self.table.labels[place]), why=reason
            )
        warn(Message("metrics.zero_division", metric=name, reason=reason))

    def all_three(
        self, beta: float = 1.0, warn_for: Collection[str] = ALL_THREE
    ) -> tuple[Numeric, Numeric, Numeric]:
        """Precision, recall and the F-score."""
        return (
            self.value(COUNT_METRICS["precision"], "Precision", may_warn="precision" in warn_for),
            self.value(COUNT_METRICS["recall"], "Recall", may_warn="recall" in warn_for),
            self.value(f_beta(beta), "F-score", may_warn="f-score" in warn_for),
        )


def _function_for(key: str, name: str, meaning: str) -> Callable[..., Numeric]:
    def score(
        y_true: ColumnLike,
        y_pred: ColumnLike,
        *,
        labels: Labels | None = None,
        pos_label: object = None,
        average: str | None = "binary",
        sample_weight: ColumnLike | None = None,
        zero_division: str | float = "warn",
    ) -> Numeric:
        options = labels, pos_label, average, sample_weight, zero_division
        return PerClass.of(y_true, y_pred, *options).value(COUNT_METRICS[key], name)

    score.__name__ = score.__qualname__ = f"{key}_score"  # scorers pickle their function by name
    score.__doc__ = f"{meaning}\n\n0/0 is 0 with a warning, or else ``zero_division``."
    return score


precision_score = or_scikit_learn(
    _function_for("precision", "Precision", "TP / (TP + FP): the share of alarms that are right.")
)
recall_score = or_scikit_learn(
    _function_for("recall", "Recall", "TP / (TP + FN): the share of positives that are found.")
)
f1_score = or_scikit_learn(
    _function_for("f1", "F-score", "2TP / (2TP + FP + FN): precision's and recall's harmonic mean.")
)
jaccard_score = or_scikit_learn(
    _function_for("jaccard", "Jaccard", "TP / (TP + FP + FN): the overlap of positives and alarms.")
)
specificity_score = _function_for(
    "specificity", "Specificity", "TN / (TN + FP): the share of actual negatives left alone."
)
npv_score = _function_for(
    "npv", "NPV", "TN / (TN + FN): the share of predicted negatives that are right."
)


@or_scikit_learn
def fbeta_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    beta: float,
    labels: Labels | None = None,
    pos_label: object = None,
    average: str | None = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: str | float = "warn",
) -> Numeric:
    """The F-score that holds recall ``beta`` times as important as precision.

    >>> fbeta_score([1, 1, 0], [1, 0, 0], beta=0)
    1.0
    """
    options = labels, pos_label, average, sample_weight, zero_division
    return PerClass.of(y_true, y_pred, *options).value(f_beta(beta), "F-score")


@or_scikit_learn
def precision_recall_fscore_support(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    beta: float = 1.0,
    labels: Labels | None = None,
    pos_label: object = None,
    average: str | None = None,
    warn_for: Collection[str] = ALL_THREE,
    sample_weight: ColumnLike | None = None,
    zero_division: str | float = "warn",
) -> tuple[Numeric, Numeric, Numeric, Array | None]:
    """Precision, recall, F-score and the number of true rows, for each label or on ``average``.

    >>> precision_recall_fscore_support([0, 1, 1], [0, 1, 0], average="binary")
    (1.0, 0.5, 0.6666666666666666, None)
    """
    classes = PerClass.of(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return *classes.all_three(beta, warn_for), classes.support() if average is None else None
