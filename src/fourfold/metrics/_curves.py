"""Curves, in scikit-learn's order and with its end points."""

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, ColumnLike, Mask, increments, ratio
from fourfold.core.curves import tabulate
from fourfold.core.ranking import Ranking
from fourfold.inputs.arrays import as_numbers
from fourfold.language import InputError, Message
from fourfold.metrics._common import scored_rows, warn
from fourfold.metrics._scikit_learn import or_scikit_learn
from fourfold.threads import each, spans

Curve = tuple[Array, Array, Array]


@or_scikit_learn
def roc_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = True,
) -> Curve:
    """False positive rates, true positive rates and falling thresholds, from (0, 0).

    >>> roc_curve([1, 0], [0.9, 0.2])
    (array([0., 0., 1.]), array([0., 1., 1.]), array([inf, 0.9, 0.2]))
    """
    ranking = Ranking.of(scored_rows(y_true, y_score, pos_label, sample_weight, is_curve=True))
    if not (ranking.positives and ranking.negatives):
        warn(
            Message("metrics.roc.no_negatives" if ranking.positives else "metrics.roc.no_positives")
        )
    thresholds, tp, fp = _counts(ranking)
    if drop_intermediate:
        thresholds, tp, fp = _only(_corners(tp, fp), thresholds, tp, fp)
    with np.errstate(invalid="ignore"):  # in place, since new memory is what costs the most here
        fp /= ranking.negatives
        tp /= ranking.positives
    return fp, tp, thresholds


@or_scikit_learn
def precision_recall_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = False,
) -> Curve:
    """Precisions, recalls and rising thresholds. The end point (1, 0) has no threshold.

    >>> precision_recall_curve([1, 0], [0.9, 0.2])
    (array([0.5, 1. , 1. ]), array([1., 1., 0.]), array([0.2, 0.9]))
    """
    ranking = Ranking.of(scored_rows(y_true, y_score, pos_label, sample_weight, is_curve=True))
    thresholds, precision, recall = tabulate(ranking, ["precision", "recall"])
    if not ranking.positives:
        warn(Message("metrics.no_positives_for_recall"))
        recall[:] = 1
    precision[0], recall[0] = 1, 0
    if drop_intermediate:
        keep = np.append(True, _ends_of_plateaus(recall[1:]))
        thresholds, precision, recall = _only(keep, thresholds, precision, recall)
    return precision[::-1], recall[::-1], thresholds[:0:-1]


@or_scikit_learn
def det_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = False,
) -> Curve:
    """False positive rates, false negative rates and rising thresholds, where both can change.

    >>> det_curve([1, 0, 1], [0.9, 0.5, 0.2])
    (array([1., 1., 0.]), array([0. , 0.5, 0.5]), array([0.2, 0.5, 0.9]))
    """
    ranking = Ranking.of(scored_rows(y_true, y_score, pos_label, sample_weight, is_curve=True))
    if not (ranking.positives and ranking.negatives):
        raise InputError("metrics.det_needs_both")
    thresholds, tp, fp = _counts(ranking)
    if drop_intermediate:
        thresholds, tp, fp = _only(_ends_of_plateaus(tp), thresholds, tp, fp)
    span = slice(fp.searchsorted(0, side="right") - 1, tp.searchsorted(tp[-1]) + 1)
    fpr, fnr = ratio(fp[span], fp[-1]), ratio(tp[-1] - tp[span], tp[-1])
    return fpr[::-1], fnr[::-1], thresholds[span][::-1]


@or_scikit_learn
def confusion_matrix_at_thresholds(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """TN, FP, FN and TP at each distinct score, and those scores, highest first.

    >>> confusion_matrix_at_thresholds([1, 0], [0.9, 0.2])[:2]
    (array([1., 0.]), array([0., 1.]))
    """
    whole = Ranking.of(
        scored_rows(y_true, y_score, pos_label, sample_weight, is_curve=True)
    ).whole()
    tp, fp = whole.tp[1:], whole.fp[1:]
    return whole.negatives - fp, fp, whole.positives - tp, tp, whole.scores


def auc(x: ColumnLike, y: ColumnLike) -> float:
    """The area under straight lines between points. Not for precision against recall.

    It is NaN if a value is missing.

    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    xs, ys = _floats(x, "x"), _floats(y, "y")
    widths = increments(xs)
    if not len(widths) or len(xs) != len(ys) or widths.min() < 0 < widths.max():
        raise InputError("input.not_monotonic")
    return float((abs(widths) * (ys[1:] + ys[:-1])).sum() / 2)


def _floats(values: ColumnLike, name: str) -> Array:
    column = as_numbers(values, name)
    floats = column.values.astype(np.float64, copy=False)
    return floats if column.nulls is None else np.where(column.nulls, np.nan, floats)


def _counts(ranking: Ranking) -> Curve:
    """Thresholds from infinity down, with the true and the false positives at each."""
    thresholds, tp, fp = ranking.columns(
        lambda block: (block.scores, block.tp[1:], block.fp[1:]), [np.float64] * 3
    )
    thresholds[0] = np.inf
    return thresholds, tp, fp


def _corners(tp: Array, fp: Array) -> Mask:
    """Where the step to a point differs from the step after it. The first two and the last stay."""
    keep = np.ones(len(tp), bool)

    def mark(span: slice) -> None:
        with_neighbours = slice(span.start + 1, span.stop + 3)
        pos, neg = increments(tp[with_neighbours]), increments(fp[with_neighbours])
        keep[2:-1][span] = (pos[1:] != pos[:-1]) | (neg[1:] != neg[:-1])

    each(mark, spans(len(tp) - 3, tuning.BLOCK_ROWS))
    return keep


def _ends_of_plateaus(values: Array) -> Mask:
    """All but the values that equal both their neighbours."""
    keep = np.ones(len(values), bool)
    keep[1:-1] = values[:-2] != values[2:]
    return keep


def _only(keep: Mask, *columns: Array) -> list[Array]:
    """The kept entries, moved to the front of their own arrays."""
    rows = [span.start + np.flatnonzero(keep[span]) for span in spans(len(keep), tuning.BLOCK_ROWS)]

    def pack(column: Array) -> Array:
        end = 0
        for some in rows:
            column[end : end + len(some)] = column.take(some)
            end += len(some)
        return column[:end]

    return each(pack, columns)
