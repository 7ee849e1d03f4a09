"""Scorers that scikit-learn lacks: operating points, partial areas and calibration.

Each is the metric that ``evaluate`` gives under the key in its first line.
"""

import math

from fourfold.base.arrays import ColumnLike
from fourfold.base.counts import Cells
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Option
from fourfold.metrics._common import scored_rows, warn_undefined
from fourfold.stats.scores.metric import ScoreMetric


def _score(
    key: str,
    y_true: ColumnLike,
    y_score: ColumnLike,
    pos_label: object,
    sample_weight: ColumnLike | None,
) -> float:
    from fourfold.stats.registry import find_metric  # slow to import

    metric = find_metric(key)
    assert isinstance(metric, ScoreMetric)
    ranking = Ranking.of(scored_rows(y_true, y_score, pos_label, sample_weight, squares=True))
    value = metric.of_ranking(ranking)
    if math.isnan(value):
        warn_undefined(key, metric.why_undefined(Cells(ranking.positives, ranking.negatives, 0, 0)))
    return value


def recall_at_fpr(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    fpr: float,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``recall@fpr=``: the highest recall among the thresholds with at most this FPR.

    >>> recall_at_fpr([1, 1, 0, 1, 0, 1], [6, 5, 4, 3, 2, 1], fpr=0.5)
    0.75
    """
    return _score(f"recall@fpr={fpr}", y_true, y_score, pos_label, sample_weight)


def specificity_at_recall(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    recall: float,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``specificity@recall=``: the highest specificity that leaves at least this recall.

    >>> specificity_at_recall([1, 1, 0, 1, 0, 1], [6, 5, 4, 3, 2, 1], recall=0.75)
    0.5
    """
    return _score(f"specificity@recall={recall}", y_true, y_score, pos_label, sample_weight)


def precision_at_recall(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    recall: float,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``precision@recall=``: the highest precision among the thresholds with at least this recall.

    >>> precision_at_recall([1, 1, 0, 1, 0, 1], [6, 5, 4, 3, 2, 1], recall=0.75)
    0.75
    """
    return _score(f"precision@recall={recall}", y_true, y_score, pos_label, sample_weight)


def recall_at_precision(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    precision: float,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``recall@precision=``: the highest recall among the thresholds with at least this precision.

    >>> recall_at_precision([1, 1, 0, 1, 0, 1], [6, 5, 4, 3, 2, 1], precision=0.9)
    0.5
    """
    return _score(f"recall@precision={precision}", y_true, y_score, pos_label, sample_weight)


def precision_at_top(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    top: int | str,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``precision@top=``: the precision of the highest scores, so many rows or a percentage.

    >>> precision_at_top([1, 0, 1, 1, 0, 1], [6, 5, 4, 3, 2, 1], top=4)
    0.75
    """
    return _score(f"precision@top={top}", y_true, y_score, pos_label, sample_weight)


def recall_at_top(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    top: int | str,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``recall@top=``: the recall of the highest scores, so many rows or a percentage.

    >>> recall_at_top([1, 0, 1, 1, 0, 1], [6, 5, 4, 3, 2, 1], top="50%")
    0.5
    """
    return _score(f"recall@top={top}", y_true, y_score, pos_label, sample_weight)


def partial_auc_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    fpr: float | None = None,
    recall: float | None = None,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``partial_auc@``: the standardised area up to this ``fpr``, or from this ``recall`` on.

    >>> round(partial_auc_score([1, 0, 1, 0], [4, 3, 2, 1], recall=0.5), 4)
    0.6667
    """
    if (fpr is None) == (recall is None):
        raise InputError("choice.one_of", a=Option("fpr"), b=Option("recall"))
    bound = f"recall={recall}" if fpr is None else f"fpr={fpr}"
    return _score(f"partial_auc@{bound}", y_true, y_score, pos_label, sample_weight)


def calibration_error(
    y_true: ColumnLike,
    y_proba: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``calibration_error``: the mean gap between predicted and observed. Lower is better.

    >>> round(calibration_error([1, 1, 1, 0, 1, 0, 0, 0], [0.9] * 4 + [0.3] * 4), 4)
    0.1
    """
    return _score("calibration_error", y_true, y_proba, pos_label, sample_weight)


def calibration_intercept(
    y_true: ColumnLike,
    y_proba: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``calibration_intercept``: above 0 if the probabilities are too low. The ideal is 0.

    >>> round(calibration_intercept([1, 1, 1, 0, 1, 0, 0, 0], [0.9] * 4 + [0.3] * 4), 4)
    -0.675
    """
    return _score("calibration_intercept", y_true, y_proba, pos_label, sample_weight)


def calibration_slope(
    y_true: ColumnLike,
    y_proba: ColumnLike,
    *,
    pos_label: object = None,
    sample_weight: ColumnLike | None = None,
) -> float:
    """``calibration_slope``: below 1 if the probabilities are too extreme. The ideal is 1.

    >>> round(calibration_slope([1, 1, 1, 0, 1, 0, 0, 0], [0.9] * 4 + [0.3] * 4), 4)
    0.7217
    """
    return _score("calibration_slope", y_true, y_proba, pos_label, sample_weight)
