"""Telling a different threshold from a better model.

A laxer threshold finds more positives and raises more false alarms. Either change can be beyond
doubt, and neither makes one model better than the other.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.results import Model
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.core.ranking import Ranking
from fourfold.stats.differences import FIRST, SECOND
from fourfold.stats.thinning import thinned_curve

_LEFT_OVER = 0.25  # the share of a difference that may remain once the threshold has been moved
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Tradeoffs:
    """The models, and what is known of them beyond their results. Keys are their places."""

    models: Sequence[Model]
    rankings: Mapping[int, Ranking]  # of the models that have scores
    tables: Mapping[tuple[int, int], Array]  # the paired tables, where models share their rows

    def only_threshold(self, i: int, j: int) -> str | None:
        """How the threshold is known to be all that differs: "same_curve", "cut" or not at all."""
        a, b = self.models[i], self.models[j]
        if not self._nested(i, j):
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
        return "cut" if self._reaches(i, j, 0) or self._reaches(j, i, 0) else None

    def mostly_threshold(self, i: int, j: int) -> bool:
        """Whether one model, at another threshold, gives nearly the other's matrix."""
        return self._reaches(i, j, _LEFT_OVER) or self._reaches(j, i, _LEFT_OVER)

    def is_trade(self, i: int, j: int) -> bool:
        """Whether the model with fewer misses has more false alarms."""
        return bool(math.prod(_roc_point(self.models[i]) - _roc_point(self.models[j])) > 0)

    def outdoes_prediction(self, i: int, j: int) -> bool:
        """Whether a score, at another threshold, beats a hard prediction in both kinds of error."""
        if (i in self.rankings) == (j in self.rankings):
            return False
        ranking, target = (self.rankings[i], j) if i in self.rankings else (self.rankings[j], i)
        recall, fpr = _roc_point(self.models[target])
        tp, fp = recall * ranking.positives, fpr * ranking.negatives
        cells = thinned_curve(ranking, ClassSums(np.array([tp]), np.array([fp]))).counts.cells
        return bool(np.any((cells.tp >= tp) & (cells.fp <= fp)))

    def like_two_cuts(self, i: int, j: int) -> bool:
        """Whether two hard predictions could be one score at two thresholds."""
        return i not in self.rankings and j not in self.rankings and self._nested(i, j)

    def _nested(self, i: int, j: int) -> bool:
        """Whether one model flags every row that the other does, and more."""
        if (i, j) not in self.tables:
            return False
        table = self.tables[i, j]
        return bool(table[FIRST > SECOND].any() != table[SECOND > FIRST].any())

    def _reaches(self, moved: int, target: int, left_over: float) -> bool:
        """Whether a threshold leaves at most this share of the gaps in both recall and FPR."""
        if moved not in self.rankings:
            return False
        start, end = _roc_point(self.models[moved]), _roc_point(self.models[target])
        if not math.prod(end - start) >= 0:  # a threshold moves both rates the same way
            return False
        ranking = self.rankings[moved]
        totals = np.array([[ranking.positives], [ranking.negatives]])
        slack = left_over * abs(end - start) + _ROUNDING
        low, high = (end - slack)[:, None] * totals, (end + slack)[:, None] * totals
        # Counts only grow, so the first threshold to reach both lower limits is the one to try.
        cells = thinned_curve(ranking, ClassSums(*low)).counts.cells
        flagged = np.array([cells.tp, cells.fp])
        return bool(((low <= flagged) & (flagged <= high)).all(axis=0).any())


def _roc_point(model: Model) -> Array:
    return np.array([model.metrics[key].value for key in ("recall", "fpr")])
