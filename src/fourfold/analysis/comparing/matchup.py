"""Two models side by side, and telling a different threshold from a better model.

A laxer threshold finds more positives and raises more false alarms. Either change can be beyond
doubt, and neither makes one model better than the other.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Model
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.core.ranking import Ranking
from fourfold.stats.paired_table import PairedTable
from fourfold.stats.thinning import thinned_curve

_LEFT_OVER = 0.25  # the share of a difference that may remain once the threshold has been moved
_ROUNDING = 1e-10


class Pair(NamedTuple):
    """The places of two models. A difference is a's value minus b's."""

    a: int
    b: int


class ComparedModel(NamedTuple):
    model: Model  # on the rows that are compared, with its usual intervals and no bootstrap
    ranking: Ranking | None  # if it has scores


@dataclass(frozen=True)
class Matchup:
    pair: Pair
    a: ComparedModel
    b: ComparedModel
    table: PairedTable | None = None  # where the models share rows
    shared_rows: int | None = None  # how many, if either model has more

    def only_threshold(self) -> str | None:
        """How the threshold is known to be all that differs: "same_curve", "cut" or not at all."""
        a, b = self.a.model, self.b.model
        if not self._is_nested:
            return None
        if a.curves and b.curves:
            ours, theirs = (
                np.array([*flagged.classes, *flagged.squares.classes])
                for flagged in (a.curves.thinned.flagged, b.curves.thinned.flagged)
            )
            same = (
                ours.shape == theirs.shape
                and np.allclose(ours, theirs, rtol=_ROUNDING, atol=0)
                and abs(a.curves.auc.value - b.curves.auc.value) < _ROUNDING
            )
            return "same_curve" if same else None
        return "cut" if self._either_reaches(0) else None

    def mostly_threshold(self) -> bool:
        """Whether one model, at another threshold, gives nearly the other's matrix."""
        return self._either_reaches(_LEFT_OVER)

    def is_trade(self) -> bool:
        """Whether the model with fewer misses has more false alarms."""
        return bool(math.prod(_roc_point(self.a.model) - _roc_point(self.b.model)) > 0)

    def outdoes_prediction(self) -> bool:
        """Whether a score, at another threshold, beats a hard prediction in both kinds of error."""
        score, prediction = (self.a, self.b) if self.a.ranking else (self.b, self.a)
        if prediction.ranking or not (ranking := score.ranking):
            return False
        recall, fpr = _roc_point(prediction.model)
        tp, fp = recall * ranking.positives, fpr * ranking.negatives
        cells = thinned_curve(ranking, ClassSums(np.array([tp]), np.array([fp]))).counts.cells
        return bool(np.any((cells.tp >= tp) & (cells.fp <= fp)))

    def like_two_cuts(self) -> bool:
        """Whether two hard predictions could be one score at two thresholds."""
        return not (self.a.ranking or self.b.ranking) and self._is_nested

    @property
    def _is_nested(self) -> bool:
        return self.table is not None and self.table.is_nested

    def _either_reaches(self, left_over: float) -> bool:
        return _reaches(self.a, self.b.model, left_over) or _reaches(
            self.b, self.a.model, left_over
        )


def _reaches(moved: ComparedModel, target: Model, left_over: float) -> bool:
    """Whether a threshold leaves at most this share of the gaps in both recall and FPR."""
    if not (ranking := moved.ranking):
        return False
    start, end = _roc_point(moved.model), _roc_point(target)
    if not math.prod(end - start) >= 0:  # a threshold moves both rates the same way
        return False
    totals = np.array([[ranking.positives], [ranking.negatives]])
    slack = left_over * abs(end - start) + _ROUNDING
    low, high = (end - slack)[:, None] * totals, (end + slack)[:, None] * totals
    # Counts only grow, so the first threshold to reach both lower limits is the one to try.
    cells = thinned_curve(ranking, ClassSums(*low)).counts.cells
    flagged = np.array([cells.tp, cells.fp])
    return bool(((low <= flagged) & (flagged <= high)).all(axis=0).any())


def _roc_point(model: Model) -> Array:
    return np.array([model.metrics[key].value for key in ("recall", "fpr")])
