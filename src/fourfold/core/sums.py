"""The metrics that need scores, each as a sum or a maximum over the blocks of sorted scores.

P and N are the class totals. At the i-th distinct score, posᵢ and negᵢ are the rows that have it,
and TPᵢ and FPᵢ are the rows that have it or a stricter one.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, DType, Numeric, Score, dot, ratio
from fourfold.base.checks import checked_number
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.ranking import Ranking
from fourfold.language import InputError
from fourfold.language.terms import term_name


class Statistic(NamedTuple):
    part: Callable[[CumulativeCounts], Array]  # one block's share
    whole: Callable[[Sequence[Array], ClassSums[Numeric]], Numeric]  # from the shares and totals

    def of(self, cumulative: CumulativeCounts) -> Numeric:
        """The value, where ``cumulative`` covers all the rows."""
        return self.whole([self.part(cumulative)], cumulative.totals)


def _lost_pairs(cumulative: CumulativeCounts) -> Array:
    """Σ posᵢ (FPᵢ₋₁ + FPᵢ): twice the pairs that the negative wins, and the tied pairs once."""
    return dot(cumulative.pos, cumulative.fp[..., 1:] + cumulative.fp[..., :-1])


def _auc(lost_pairs: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
    """AUC = (pairs that the positive wins + tied pairs / 2) / PN (Hanley and McNeil 1982)."""
    pairs = 2 * totals.positives * totals.negatives
    won: Array = np.abs(pairs - sum(lost_pairs))  # weights can round a zero to just below it
    return ratio(won, pairs)


def _gini(lost_pairs: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
    """Gini = 2 AUC − 1."""
    return 2 * _auc(lost_pairs, totals) - 1


def flagged_rows(cumulative: CumulativeCounts) -> Array:
    """TPᵢ + FPᵢ. Where a resample has flagged no row yet it is one, to divide by."""
    rows: Array = cumulative.tp[..., 1:] + cumulative.fp[..., 1:]
    if rows.ndim > 1:
        rows[rows == 0] = 1
    return rows


def _precisions(cumulative: CumulativeCounts) -> Array:
    return dot(cumulative.pos, cumulative.tp[..., 1:] / flagged_rows(cumulative))


def _average_precision(precisions: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
    """AP = Σ posᵢ TPᵢ / (TPᵢ + FPᵢ) / P."""
    return np.minimum(ratio(sum(precisions), totals.positives), 1.0)


def gaps(cumulative: CumulativeCounts) -> Array:
    """|TPᵢ N − FPᵢ P|: the distance between the classes' distribution functions, times PN."""
    positives, negatives = per_score(cumulative.positives), per_score(cumulative.negatives)
    gap: Array = cumulative.tp * negatives - cumulative.fp * positives
    return np.abs(gap, out=gap)


def _ks(widest_gaps: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
    """KS = max |TPᵢ / P − FPᵢ / N|."""
    widest: Array = np.max(widest_gaps, axis=0, initial=0)
    return ratio(widest, totals.positives * totals.negatives)


def clipped(probability: Array, dtype: DType) -> Array:
    """Probabilities kept one rounding error of their type away from 0 and 1."""
    epsilon = float(np.finfo(dtype if dtype.kind == "f" else np.float64).eps)
    return probability.clip(epsilon, 1 - epsilon)


def _squared_error(of_true_class: Array, dtype: DType) -> Array:
    """(1 − p)², where a row gave its true class the probability p."""
    error: Array = 1 - of_true_class
    return error * error


def _log_loss(of_true_class: Array, dtype: DType) -> Array:
    """−ln p, likewise."""
    return -np.log(clipped(of_true_class, dtype))


LOSSES = {"brier": _squared_error, "log_loss": _log_loss}


def losses(key: str, scores: Array) -> tuple[Array, Array]:
    """The loss of a positive and of a negative row at each score."""
    probability = scores.astype(np.float64, copy=False)
    return LOSSES[key](probability, scores.dtype), LOSSES[key](1 - probability, scores.dtype)


def total_loss(cumulative: CumulativeCounts, of_positive: Array, of_negative: Array) -> Array:
    return dot(cumulative.pos, of_positive) + dot(cumulative.neg, of_negative)


def _block_loss(key: str, cumulative: CumulativeCounts) -> Array:
    return total_loss(cumulative, *losses(key, cumulative.scores))


def _mean_loss(block_losses: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
    return ratio(sum(block_losses), totals.positives + totals.negatives)


STATISTICS = {
    "roc_auc": Statistic(_lost_pairs, _auc),
    "average_precision": Statistic(_precisions, _average_precision),
    "gini": Statistic(_lost_pairs, _gini),
    "ks": Statistic(lambda cumulative: gaps(cumulative).max(axis=-1), _ks),
    **{key: Statistic(partial(_block_loss, key), _mean_loss) for key in LOSSES},
}


def score_metric(key: str, ranking: Ranking) -> float:
    """The value of a metric that needs scores."""
    if key in LOSSES and not ranking.are_probabilities:
        raise not_probabilities(key, *ranking.extremes)
    statistic = STATISTICS[key]
    return float(statistic.whole(ranking.scan(statistic.part), ranking.totals))


def not_probabilities(key: str, low: Score, high: Score) -> InputError:
    return InputError("input.not_probabilities", metric=term_name(key), low=low, high=high)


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
