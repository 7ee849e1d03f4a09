"""The area under a part of the ROC curve."""

from functools import partial

import numpy as np

from fourfold.base.arrays import dot, ratio
from fourfold.base.checks import checked_number
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.ranking import Ranking


def partial_auc(ranking: Ranking, max_fpr: float, standardized: bool) -> float:
    """The area A under the ROC curve up to the false positive rate f.

    Standardised it is (1 + (A − f²/2) / (f − f²/2)) / 2, so that chance is 0.5 and the best is 1.
    """
    if max_fpr != 1:
        max_fpr = checked_number("max_fpr", max_fpr, "fraction")
    pairs = sum(ranking.scan(partial(_area_up_to, max_fpr * ranking.negatives)))
    area = float(ratio(pairs, ranking.positives * ranking.negatives))
    chance = max_fpr**2 / 2
    return (1 + (area - chance) / (max_fpr - chance)) / 2 if standardized else area


def _area_up_to(most_fp: float, cumulative: CumulativeCounts) -> float:
    """The trapezoids under the ROC curve left of ``most_fp`` false positives, in pairs."""
    width = np.clip(most_fp - cumulative.fp[:-1], 0, cumulative.neg)
    share = np.divide(width, cumulative.neg, out=np.zeros_like(width), where=width > 0)
    return float(dot(width, cumulative.tp[:-1] + cumulative.pos * share / 2))
