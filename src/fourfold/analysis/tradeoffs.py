"""Telling a different threshold from a better model.

A laxer threshold finds more positives and raises more false alarms. Either change can be beyond
doubt, and neither makes one model better than the other.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.recounts import Pair
from fourfold.analysis.results import Model
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.core.ranking import Ranking
from fourfold.stats.paired_table import PairedTable
from fourfold.stats.thinning import thinned_curve

_LEFT_OVER = 0.25  # the share of a difference that may remain once the threshold has been moved
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Tradeoffs:
    """The models, and what is known of them beyond their results. Keys are their places."""

    models: Sequence[Model]
    rankings: Mapping[int, Ranking]  # of the models that have scores
    tables: Mapping[Pair, PairedTable]  # where models share their rows

    def only_threshold(self, pair: Pair) -> str | None:
        """How the threshold is known to be all that differs: "same_curve", "cut" or not at all."""
        a, b = self.models[pair.a], self.models[pair.b]
        if not self._nested(pair):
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
        return "cut" if self._either_reaches(pair, 0) else None

    def mostly_threshold(self, pair: Pair) -> bool:
        """Whether one model, at another threshold, gives nearly the other's matrix."""
        return self._either_reaches(pair, _LEFT_OVER)

    def is_trade(self, pair: Pair) -> bool:
        """Whether the model with fewer misses has more false alarms."""
        a, b = (_roc_point(self.models[place]) for place in pair)
        return bool(math.prod(a - b) > 0)

    def outdoes_prediction(self, pair: Pair) -> bool:
        """Whether a score, at another threshold, beats a hard prediction in both kinds of error."""
        if (pair.a in self.rankings) == (pair.b in self.rankings):
            return False
        score, prediction = pair if pair.a in self.rankings else reversed(pair)
        ranking = self.rankings[score]
        recall, fpr = _roc_point(self.models[prediction])
        tp, fp = recall * ranking.positives, fpr * ranking.negatives
        cells = thinned_curve(ranking, ClassSums(np.array([tp]), np.array([fp]))).counts.cells
        return bool(np.any((cells.tp >= tp) & (cells.fp <= fp)))

    def like_two_cuts(self, pair: Pair) -> bool:
        """Whether two hard predictions could be one score at two thresholds."""
        return self.rankings.keys().isdisjoint(pair) and self._nested(pair)

    def _nested(self, pair: Pair) -> bool:
        return pair in self.tables and self.tables[pair].is_nested

    def _either_reaches(self, pair: Pair, left_over: float) -> bool:
        return self._reaches(pair.a, pair.b, left_over) or self._reaches(pair.b, pair.a, left_over)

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
