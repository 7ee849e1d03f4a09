"""How far one more row in each cell moves a count metric, for the delta method."""

import numpy as np

from fourfold.base.counts import Cells
from fourfold.core.definitions import CountMetric

_STEP = 1e-20
_ROUNDING = 1e-14


@np.errstate(divide="ignore", invalid="ignore")
def slopes_of(metric: CountMetric, cells: Cells, prevalence: float | None) -> Cells:
    """The derivative in each cell, or zero in an empty one.

    A step along the imaginary axis gives it with no subtraction, and so with all its digits.
    """
    sizes = np.array(cells, float)
    steps = np.eye(4).reshape(4, 4, *[1] * (sizes.ndim - 1))
    tp, fp, fn, tn = sizes[:, None] * (1 + 1j * _STEP * steps)
    if prevalence and metric.depends_on_prevalence:
        positives, negatives = (tp + fn) / prevalence, (fp + tn) / (1 - prevalence)
        tp, fp, fn, tn = tp / positives, fp / negatives, fn / positives, tn / negatives
    stepped = metric.formula(tp, fp, fn, tn)
    change = stepped.imag / _STEP
    change[abs(change) <= _ROUNDING * abs(stepped.real)] = 0  # as in x / x
    slopes = change / sizes
    return Cells(*np.where(np.isfinite(slopes), slopes, 0))
