"""Metrics of predicted labels."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, ColumnLike, Numeric, ratio
from fourfold.base.checks import check_choice
from fourfold.base.counts import Cells
from fourfold.core.counting import count_cells
from fourfold.core.definitions import COUNT_METRICS, CountMetric, f_beta
from fourfold.inputs.labels import check_not_scores, distinct_labels, label_key
from fourfold.inputs.options import ScikitLearnReading
from fourfold.inputs.reader import read_sample
from fourfold.inputs.roles import LABEL, PREDICTION, WEIGHT, Columns
from fourfold.inputs.tables import array_columns
from fourfold.language import InputError, Listing, Option, say
from fourfold.metrics._common import Labels, UndefinedMetricWarning, in_order, warn_undefined

_RULE = ScikitLearnReading()


def _columns(y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None) -> Columns:
    return array_columns({LABEL: y_true, PREDICTION: y_pred, WEIGHT: sample_weight})


def _cells(columns: Columns, pos_label: object) -> Cells:
    """The matrix for a positive class that is named, or that names itself."""
    (truth,), (answers,) = LABEL.of(columns), PREDICTION.of(columns)
    are_plain = truth.values == answers.values == [0, 1] and len(truth) == len(answers)
    if are_plain and not columns[WEIGHT] and (pos_label is None or label_key(pos_label) == 1):
        # The usual case, in which the full checks would take longer than the counting.
        actual, predicted = (column.rows_with([False, True]) for column in (truth, answers))
        return count_cells(actual, predicted, None).cells
    sample, _ = read_sample(columns, ScikitLearnReading(pos_label=pos_label))
    return count_cells(sample.actual, sample.predicted[0], sample.weights).cells


class _LabelledCells(NamedTuple):
    """The matrix when neither class is the positive one."""

    labels: list[object]  # in scikit-learn's order
    present: list[object]  # those that occur
    cells: Cells  # with the last label as positive

    @classmethod
    def of(
        cls, y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None
    ) -> "_LabelledCells":
        columns = _columns(y_true, y_pred, sample_weight)
        truth, predicted = (
            distinct_labels(value for value in column.values[:100] if value is not None)
            for column in (*LABEL.of(columns), *PREDICTION.of(columns))
        )
        _RULE.check_count("y_true", truth)
        check_not_scores("y_pred", predicted, truth)
        _RULE.check_count("y_true + y_pred", both := {**predicted, **truth})
        labels = in_order(both.values())
        cells = _cells(columns, labels[-1] if labels else None)
        return cls(labels, [label for label in labels if label_key(label) in both], cells)

    def _is_last(self, label: object) -> bool | None:
        """Whether it is the last label or the one before it. ``None`` if it is neither."""
        keys = [label_key(known) for known in self.labels]
        return label_key(label) == keys[-1] if label_key(label) in keys else None

    def counts(self, labels: Labels) -> Array:
        """Actual down and predicted across, in the order of ``labels``."""
        _RULE.check_count("labels", distinct_labels(labels))
        sides = [self._is_last(label) for label in labels]
        if all(side is None for side in sides):
            given = Listing(list(labels))
            raise InputError("input.labels_do_not_occur", labels=given, option=Option("labels"))
        tp, fp, fn, tn = self.cells
        table: dict[tuple[bool | None, bool | None], Numeric]
        table = {(True, True): tp, (False, True): fp, (True, False): fn, (False, False): tn}
        return np.array([[table.get((actual, said), 0) for said in sides] for actual in sides])

    def seen_from(self, label: object) -> Cells:
        """The cells with ``label`` as the positive class."""
        is_last, (tp, fp, fn, tn) = self._is_last(label), self.cells
        if is_last is None:
            return Cells(tp=0, fp=0, fn=0, tn=self.cells.total())
        return self.cells if is_last else Cells(tp=tn, fp=fn, fn=fp, tn=tp)


def _value(metric: CountMetric, cells: Cells, instead: str | float = "warn") -> float:
    """The metric, or for 0/0 the number given ``instead``, or NaN with a warning."""
    value = float(metric(cells))
    if not math.isnan(value):
        return value
    if instead == "warn":
        warn_undefined(metric, cells)
        return math.nan
    return float(instead)


def _of_both_classes(
    key: str, y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None
) -> float:
    return _value(COUNT_METRICS[key], _LabelledCells.of(y_true, y_pred, sample_weight).cells)


def confusion_matrix(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: Labels | None = None,
    sample_weight: ColumnLike | None = None,
    normalize: str | None = None,
) -> Array:
    """Counts with the actual class down and the predicted one across, in the labels' sort order.

    >>> confusion_matrix([0, 1, 1], [0, 0, 1]).tolist()  # [[TN, FP], [FN, TP]]
    [[1, 0], [1, 1]]
    """
    check_choice("normalize", normalize, (None, "true", "pred", "all"))
    table = _LabelledCells.of(y_true, y_pred, sample_weight)
    if labels is None and len(table.labels) == 1:
        found = Listing(table.labels)
        raise InputError("input.name_both_labels", labels=found, option=Option("labels"))
    counts = table.counts(table.labels if labels is None else labels)
    if normalize is None:
        whole = sample_weight is None or np.asarray(sample_weight).dtype.kind in "iub"
        return counts.astype(np.int64 if whole else np.float64)
    totals = counts.sum(axis={"true": 1, "pred": 0}.get(normalize), keepdims=True)
    if not totals.all():
        warnings.warn(say("undefined.empty_margin"), UndefinedMetricWarning, stacklevel=2)
    return np.asarray(ratio(counts, totals))


def accuracy_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    normalize: bool = True,
    sample_weight: ColumnLike | None = None,
) -> float:
    """The share of rows predicted correctly, or their number without ``normalize``.

    >>> accuracy_score(["cat", "dog"], ["cat", "cat"])
    0.5
    """
    cells = _LabelledCells.of(y_true, y_pred, sample_weight).cells
    metric = COUNT_METRICS["accuracy"]
    return _value(metric, cells) if normalize else float(cells.total(metric.numerator))


def balanced_accuracy_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    adjusted: bool = False,
) -> float:
    """The mean of recall and specificity. ``adjusted`` makes chance 0. Undefined with one class.

    >>> balanced_accuracy_score([0, 0, 1], [0, 1, 1])
    0.75
    """
    key = "youden" if adjusted else "balanced_accuracy"
    return _of_both_classes(key, y_true, y_pred, sample_weight)


def matthews_corrcoef(
    y_true: ColumnLike, y_pred: ColumnLike, *, sample_weight: ColumnLike | None = None
) -> float:
    """The correlation of truth and prediction. Undefined if either has one class.

    >>> round(matthews_corrcoef([0, 0, 1], [0, 1, 1]), 4)
    0.5
    """
    return _of_both_classes("mcc", y_true, y_pred, sample_weight)


def cohen_kappa_score(
    y1: ColumnLike,
    y2: ColumnLike,
    *,
    labels: Labels | None = None,
    weights: str | None = None,
    sample_weight: ColumnLike | None = None,
    replace_undefined_by: float = math.nan,
) -> float:
    """Agreement beyond chance. Undefined if both always give the same label.

    ``weights`` changes nothing with two classes.

    >>> cohen_kappa_score([0, 0, 1], [0, 1, 1])
    0.4
    """
    check_choice("weights", weights, (None, "linear", "quadratic"))
    table = _LabelledCells.of(y1, y2, sample_weight)
    cells = table.cells
    if labels is not None:
        counts = table.counts(labels)
        cells = Cells(*np.pad(counts, (0, 2 - len(counts))).ravel())
    return _value(COUNT_METRICS["kappa"], cells, _warn_for_nan(replace_undefined_by))


def class_likelihood_ratios(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: Labels | None = None,
    sample_weight: ColumnLike | None = None,
    replace_undefined_by: float | Mapping[str, float] = math.nan,
    pos_label: object = None,
) -> tuple[float, float]:
    """LR+ and LR−. ``labels`` may name the classes as ``[negative, positive]``.

    A ratio with only its denominator zero is infinite, unless ``replace_undefined_by`` is given.

    >>> class_likelihood_ratios([0, 0, 1, 1], [0, 1, 1, 1])
    (2.0, 0.0)
    """
    if pos_label is None and labels is not None:
        pos_label = list(labels)[-1]
    cells, ratios = _cells(_columns(y_true, y_pred, sample_weight), pos_label), []
    for key, name in (("lr_positive", "LR+"), ("lr_negative", "LR-")):
        given = replace_undefined_by
        instead = _warn_for_nan(given.get(name, math.nan) if isinstance(given, Mapping) else given)
        value = _value(COUNT_METRICS[key], cells, instead)
        ratios.append(float(instead) if value == math.inf and instead != "warn" else value)
    return ratios[0], ratios[1]


def _warn_for_nan(instead: float) -> str | float:
    return "warn" if math.isnan(instead) else instead


def _of_one_class(
    metric: CountMetric,
    y_true: ColumnLike,
    y_pred: ColumnLike,
    labels: Labels | None,
    pos_label: object,
    average: str | None,
    sample_weight: ColumnLike | None,
    zero_division: str | float,
) -> Numeric:
    """The metric for the positive class, or for each class in turn, averaged."""
    check_choice("average", average, ("binary", None, "micro", "macro", "weighted"))
    if zero_division == zero_division:
        check_choice("zero_division", zero_division, ("warn", 0, 1, math.nan))
    if average == "binary":
        cells = _cells(_columns(y_true, y_pred, sample_weight), pos_label)
        return _value(metric, cells, zero_division)
    table = _LabelledCells.of(y_true, y_pred, sample_weight)
    views = [table.seen_from(label) for label in (table.present if labels is None else labels)]
    if average == "micro":
        return _value(metric, Cells(*np.array(views).sum(axis=0)), zero_division)
    support = [float(view.tp + view.fn) if average == "weighted" else 1 for view in views]
    if any(support):  # a label that is never the truth has no say, even if its value is undefined
        views = [view for view, rows in zip(views, support, strict=True) if rows]
        support = [rows for rows in support if rows]
    values = np.array([_value(metric, view, zero_division) for view in views])
    if average is None:
        return values
    counted = ~np.isnan(values) | (zero_division == "warn")
    shares = np.where(any(support), support, 1)[counted]
    return float(ratio((values[counted] * shares).sum(), shares.sum()))


def _function_for(key: str, meaning: str) -> Callable[..., Numeric]:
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
        return _of_one_class(COUNT_METRICS[key], y_true, y_pred, *options)

    score.__name__ = score.__qualname__ = f"{key}_score"  # scorers pickle their function by name
    score.__doc__ = f"{meaning}\n\n0/0 is NaN with a warning, or else ``zero_division``."
    return score


precision_score = _function_for(
    "precision", "TP / (TP + FP): the share of predicted positives that are right."
)
recall_score = _function_for(
    "recall", "TP / (TP + FN): the share of actual positives that are found."
)
specificity_score = _function_for(
    "specificity", "TN / (TN + FP): the share of actual negatives left alone."
)
npv_score = _function_for("npv", "TN / (TN + FN): the share of predicted negatives that are right.")
f1_score = _function_for("f1", "2TP / (2TP + FP + FN): the harmonic mean of precision and recall.")
jaccard_score = _function_for(
    "jaccard", "TP / (TP + FP + FN): the overlap of actual and predicted positives."
)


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
    return _of_one_class(f_beta(beta), y_true, y_pred, *options)
