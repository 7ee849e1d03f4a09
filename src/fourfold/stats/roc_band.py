"""A pointwise confidence band around the ROC curve.

It is the interval of recall at a false positive rate, taken at every rate: the range over the
curves whose recall and false alarms are both moved to their Wilson limits, by deviates on a circle
of radius z. The moved points are joined by straight lines, as those of the drawn curve are.
"""

from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import Counts
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.estimate import Inference
from fourfold.stats.scores.operating_point import ARC, Shifts, shifted

_RATES = np.unique(np.r_[np.linspace(0, 1, 401), np.geomspace(1e-4, 0.05, 40)])


class RocBand(NamedTuple):
    fpr: Array
    low: Array
    high: Array


def roc_band(curve: Counts, inference: Inference, fpr: Array = _RATES) -> RocBand:
    """Around the curve through these matrices, strictest first, which hold both classes."""
    of_recall, of_alarms = _critical_values(curve, inference)
    recall, alarms = np.hstack([ARC, -ARC])[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        tp, fp = shifted(curve, Shifts(recall * of_recall, alarms * of_alarms))
    cells = curve.cells
    # The effective rows change along the curve, which must still never turn back.
    x = np.maximum.accumulate(fp / (cells.fp + cells.tn), axis=1)
    y = np.maximum.accumulate(tp / (cells.tp + cells.fn), axis=1)
    heights = np.array([np.interp(fpr, *moved) for moved in zip(x, y, strict=True)])
    return RocBand(fpr, heights.min(axis=0), heights.max(axis=0))


def _critical_values(curve: Counts, inference: Inference) -> tuple[Numeric, Numeric]:
    """z for recall and for the false alarms at each matrix, widened for clusters.

    A subject with rows of both classes ties the two rates together. The design effect of their
    difference, Youden's index, shows where that adds to the doubt.
    """
    if (clustering := inference.design.clustering) is None:
        return inference.z, inference.z
    metrics = [COUNT_METRICS[key] for key in ("recall", "fpr", "youden")]
    *rates, together = clustering.inflations(metrics, curve, inference.tail, None)
    of_recall, of_alarms = inference.z * np.sqrt(np.fmax(rates, together))
    return of_recall, of_alarms
