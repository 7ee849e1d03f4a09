"""Single numbers from scores and probabilities."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, ColumnLike, dot
from fourfold.base.checks import check_choice
from fourfold.base.rows import Rows
from fourfold.core.quickest_order import ordered_labels
from fourfold.core.ranking import Ranking
from fourfold.inputs.arrays import as_categories, check_indexes
from fourfold.inputs.labels import distinct_labels, label_key, speak_for_themselves
from fourfold.inputs.options import ScikitLearnReading
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError, Listing, Message, Option
from fourfold.metrics._common import Labels, given_labels, in_order, scored_rows, warn
from fourfold.metrics._scikit_learn import or_scikit_learn
from fourfold.stats.scores.auc import AUC, Auc
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION, AveragePrecision
from fourfold.stats.scores.losses import BRIER, LOG_LOSS, MeanLoss
from fourfold.stats.scores.partial_auc import up_to
from fourfold.threads import each, spans

_AVERAGES = (None, "micro", "macro", "weighted", "samples")


@or_scikit_learn
def roc_auc_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    average: str | None = "macro",
    sample_weight: ColumnLike | None = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Labels | None = None,
    pos_label: object = None,
) -> float:
    """The chance that a random positive outscores a random negative. Ties count half.

    With ``max_fpr`` it is the standardised partial area. It is NaN with one class.
    ``average``, ``multi_class`` and ``labels`` change nothing with two classes.

    >>> roc_auc_score(["ham", "spam", "spam"], [0.2, 0.2, 0.9], pos_label="spam")
    0.75
    """
    if average != "macro":
        check_choice("average", average, _AVERAGES)
    rows = scored_rows(y_true, y_score, pos_label, sample_weight)
    area = _area(AUC, rows) if max_fpr is None else up_to(max_fpr).of_ranking(Ranking.of(rows))
    if math.isnan(area):
        warn(Message("metrics.one_class_for_auc"))
    return area


@or_scikit_learn
def average_precision_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    average: str | None = "macro",
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """The mean, over the positives, of the precision at their score. It is 0 with no positives.

    >>> average_precision_score([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.6])
    0.75
    """
    check_choice("average", average, _AVERAGES)
    area = _area(AVERAGE_PRECISION, scored_rows(y_true, y_score, pos_label, sample_weight))
    if math.isnan(area):
        warn(Message("metrics.no_positives_for_recall"))
        return 0.0
    return area


def _area(metric: Auc | AveragePrecision, rows: Rows) -> float:
    return float(metric.value(*ordered_labels(rows).scan(metric.area)))


@or_scikit_learn
def brier_score_loss(
    y_true: ColumnLike,
    y_proba: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    pos_label: object = None,
    labels: Labels | None = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean of (probability − label)², or twice that without ``scale_by_half``.

    >>> brier_score_loss([1, 0], [0.5, 0.0])
    0.125
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    loss, weight = _total_loss(BRIER, y_true, y_proba, pos_label, labels, sample_weight)
    return loss / weight * (1 if scale_by_half else 2)


@or_scikit_learn
def log_loss(
    y_true: ColumnLike,
    y_proba: ColumnLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ColumnLike | None = None,
    labels: Labels | None = None,
    y_pred: ColumnLike | None = None,
    pos_label: object = None,
) -> float:
    """The mean, or else the sum, of −ln(the probability given to the true class).

    One column is the probability of ``pos_label``, or else of the last of ``labels`` when sorted.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 4)
    0.6931
    """
    if y_pred is not None:
        if y_proba is not None:
            raise InputError("choice.not_both", a=Option("y_proba"), b=Option("y_pred"))
        warn(Message("metrics.old_name"), FutureWarning)
        options = {"sample_weight": sample_weight, "labels": labels, "pos_label": pos_label}
        return log_loss(y_true, y_pred, normalize=normalize, **options)  # type: ignore[arg-type]
    loss, weight = _total_loss(LOG_LOSS, y_true, y_proba, pos_label, labels, sample_weight)
    return loss / weight if normalize else loss


def _total_loss(
    metric: MeanLoss,
    y_true: ColumnLike,
    y_proba: ColumnLike | None,
    pos_label: object,
    labels: Labels | None,
    sample_weight: ColumnLike | None,
) -> tuple[float, float]:
    """The summed loss, and the weight of the rows."""
    table = _as_table(y_true, y_proba)
    if table is not None and table.shape[1] == 2:
        last = _last_label(y_true, labels)
        first, rows = (scored_rows(y_true, column, last, sample_weight) for column in table.T)
        if abs(first.scores + rows.scores - 1).max() > 1e-3:
            raise InputError("input.rows_do_not_sum")
    else:
        first = None
        if labels is not None and pos_label is None:
            pos_label = _positive_among(labels, y_true, may_be_last=metric is LOG_LOSS)
        rows = scored_rows(y_true, y_proba if table is None else table, pos_label, sample_weight)
    scores, actual, weights = rows.scores, rows.actual, rows.weights
    low, high = scores.min(), scores.max()
    if low < 0 or high > 1:
        raise metric.refusal(low, high)

    def loss(span: slice) -> float:
        probability = scores[span].astype(np.float64)
        if first is None:
            of_true_class = abs(~actual[span] - probability)  # p or 1 − p, faster than np.where
        else:
            of_true_class = np.where(actual[span], probability, first.scores[span])
        each_row = metric.loss(of_true_class, scores.dtype)
        if first is not None and metric is BRIER:  # the other column has its error too
            of_other_class = np.where(actual[span], first.scores[span], probability)
            each_row = (each_row + of_other_class**2) / 2
        return float(each_row.sum() if weights is None else dot(each_row, weights.mass[span]))

    total = len(actual) if weights is None else float(weights.mass.sum())
    return sum(each(loss, spans(len(actual), tuning.BLOCK_ROWS))), total


def _as_table(y_true: ColumnLike, y_proba: ColumnLike | None) -> Array | None:
    """The probabilities as an array, if they come in columns as from ``predict_proba``."""
    y_proba = as_numpy(y_proba)
    dimensions = getattr(y_proba, "ndim", None)
    if dimensions is None:  # one row of a list shows it, and converting them all is slow
        dimensions = np.asarray(y_proba[:1] if isinstance(y_proba, list) else y_proba).ndim
    if dimensions != 2:
        return None
    check_indexes([("y_true", y_true), ("y_proba", y_proba)])
    return np.asarray(y_proba)


def _last_label(y_true: ColumnLike, labels: Labels | None) -> object:
    """The label of ``predict_proba``'s second column."""
    found = as_categories(y_true, "y_true").values
    both = in_order(found) if labels is None else _both_labels(labels, found)
    ScikitLearnReading().check_count("y_true", distinct_labels(both))
    if len(both) == 1:
        raise InputError("input.name_both_labels", labels=Listing(both), option=Option("labels"))
    return both[-1] if both else None


def _positive_among(labels: Labels, y_true: ColumnLike, *, may_be_last: bool) -> object:
    """The label that one column speaks for. ``None`` leaves it to labels that say it themselves."""
    both = _both_labels(labels, as_categories(y_true, "y_true").values)
    if speak_for_themselves([label_key(label) for label in both]):
        return None
    if not may_be_last:  # scikit-learn would ignore the labels
        ScikitLearnReading().check_truth("labels", distinct_labels(both), "labels")
    return both[-1]


def _both_labels(labels: Labels, found: Sequence[object]) -> list[object]:
    """The two that the argument ``labels`` names, sorted as ``predict_proba``'s columns are."""
    given = distinct_labels(given_labels(labels))
    if len(given) != 2 or any(v is not None and label_key(v) not in given for v in found):
        listed = {"labels": Listing([*given.values()]), "truth": Listing(in_order(found))}
        raise InputError("metrics.not_both_labels", option=Option("labels"), **listed)
    both = in_order(given.values())
    if both != [*given.values()]:
        warn(Message("metrics.labels_get_sorted", labels=Listing(both)), UserWarning)
    return both
