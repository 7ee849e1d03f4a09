"""Metrics of the whole matrix of true and predicted labels."""

import math
from collections.abc import Mapping

import numpy as np

from fourfold.base.arrays import EXACT_IN_FLOAT, Array, ColumnLike, ratio
from fourfold.base.checks import check_choice, is_number
from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.metrics._common import Labels, given_labels, warn, warn_undefined
from fourfold.metrics._scikit_learn import or_scikit_learn
from fourfold.metrics._tables import LabelledCells, cells_of_positive


@or_scikit_learn
def confusion_matrix(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: Labels | None = None,
    sample_weight: ColumnLike | None = None,
    normalize: str | None = None,
) -> Array:
    """Counts with the actual class down and the predicted one across, in the labels' sort order.

    If only one label occurs it is 1×1, unless ``labels`` names both.

    >>> confusion_matrix([0, 1, 1], [0, 0, 1]).tolist()  # [[TN, FP], [FN, TP]]
    [[1, 0], [1, 1]]
    """
    check_choice("normalize", normalize, (None, "true", "pred", "all"))
    table = LabelledCells.of(y_true, y_pred, sample_weight, labels)
    counts = table.matrix()
    if len(counts) == 1:
        found = Listing(table.labels)
        warn(Message("metrics.single_label", labels=found, option=Option("labels")), UserWarning)
    if normalize is None:
        whole = sample_weight is None or np.asarray(as_numpy(sample_weight)).dtype.kind in "iub"
        if whole and counts.max() >= EXACT_IN_FLOAT:
            raise InputError("metrics.weights_too_large")
        return counts.astype(np.int64) if whole else counts
    totals = counts.sum(axis={"true": 1, "pred": 0}.get(normalize), keepdims=True)
    if not totals.all():
        warn(Message("metrics.empty_margin"))
    return np.asarray(counts / np.where(totals, totals, 1))


@or_scikit_learn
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
    cells = LabelledCells.of(y_true, y_pred, sample_weight).cells
    metric = COUNT_METRICS["accuracy"]
    return float(metric(cells) if normalize else cells.total(metric.numerator))


@or_scikit_learn
def balanced_accuracy_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    adjusted: bool = False,
) -> float:
    """The mean recall of the classes that occur in the truth. ``adjusted`` makes chance 0.

    >>> balanced_accuracy_score([0, 0, 1], [0, 1, 1])
    0.75
    """
    cells = LabelledCells.of(y_true, y_pred, sample_weight).cells
    value = float(COUNT_METRICS["youden" if adjusted else "balanced_accuracy"](cells))
    if not math.isnan(value):
        return value
    warn(Message("metrics.balanced.foreign" if cells.fp or cells.fn else "metrics.balanced.single"))
    recall = float(COUNT_METRICS["accuracy"](cells))  # of the only class, for which chance is 1
    return float(ratio(recall - 1, 0)) if adjusted else recall


@or_scikit_learn
def matthews_corrcoef(
    y_true: ColumnLike, y_pred: ColumnLike, *, sample_weight: ColumnLike | None = None
) -> float:
    """The correlation of truth and prediction. If either has one class it is 0, with a warning.

    >>> round(matthews_corrcoef([0, 0, 1], [0, 1, 1]), 4)
    0.5
    """
    cells = LabelledCells.of(y_true, y_pred, sample_weight).cells
    if math.isnan(value := float(COUNT_METRICS["mcc"](cells))):
        warn_undefined("MCC", Message("metrics.one_label_in_either"), 0.0)
        return 0.0
    return value


@or_scikit_learn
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
    table = LabelledCells.of(y1, y2, sample_weight, labels)
    cells = table.cells
    if labels is not None:  # rows with a label that is not among them do not count
        counts = table.matrix()
        in_use = np.flatnonzero(counts.any(axis=0) | counts.any(axis=1))
        cells = Cells(*np.pad(counts[np.ix_(in_use, in_use)], (0, 2 - len(in_use))).ravel())
    if math.isnan(value := float(COUNT_METRICS["kappa"](cells))):
        warn_undefined("Kappa", Message("metrics.one_label_in_both"), replace_undefined_by)
        return replace_undefined_by
    return value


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

    With no false positive LR+ is ``replace_undefined_by``, and with no true negative LR− is.

    >>> class_likelihood_ratios([0, 0, 1, 1], [0, 1, 1, 0])
    (1.0, 1.0)
    """
    instead = _replacements(replace_undefined_by)
    if pos_label is None and labels is not None:
        pos_label = given_labels(labels)[-1]
    cells = cells_of_positive(y_true, y_pred, sample_weight, pos_label, must_sort_last=True)

    def value(key: str, name: str, title: str, divisor: str) -> float:
        if not getattr(cells, divisor):
            warn_undefined(title, Message(f"metrics.no_{divisor}"), instead[name])
            return instead[name]
        if not (cells.tp or cells.fn):
            warn_undefined(title, Message("undefined.no_positives"))
        return float(COUNT_METRICS[key](cells))

    return (
        value("lr_positive", "LR+", "`positive_likelihood_ratio`", "fp"),
        value("lr_negative", "LR-", "`negative_likelihood_ratio`", "tn"),
    )


def _replacements(given: float | Mapping[str, float]) -> dict[str, float]:
    """Only values that a ratio can have when the test is no worse than chance."""
    pair = given if isinstance(given, Mapping) else {"LR+": given, "LR-": given}
    positive, negative = pair.get("LR+"), pair.get("LR-")
    are_numbers = is_number(positive) and is_number(negative)
    if not are_numbers or pair["LR+"] < 1 or pair["LR-"] < 0 or pair["LR-"] > 1:
        option = Option("replace_undefined_by")
        raise InputError("metrics.bad_replacement", option=option, found=Quoted(given))
    return {name: float(pair[name]) for name in ("LR+", "LR-")}
