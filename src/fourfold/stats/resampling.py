"""What a threshold that was chosen from the data will do on new data.

The choice is made again on resampled counts of a thinned curve, so the cost is the same for
any number of rows.
"""

from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.stats.choice import Goal
from fourfold.stats.estimate import Methods
from fourfold.stats.proportions import unit_weights
from fourfold.stats.thinning import ThinnedCurve

FOLDS, REPEATS, RESAMPLES = 10, 10, 200


def effective_rows(weight: Any, square: Any) -> tuple[Array, Array]:
    """Whole numbers of equally heavy rows with this total weight and about this variance."""
    exact = ratio(weight**2, np.where(square > 0, square, np.nan))
    # Halves go up, so that the last digit of scaled weights cannot decide.
    rows = np.where(weight > 0, np.fmax(np.floor(exact + 0.5 + 1e-6), 1), 0)
    return rows.astype(np.int64), weight / np.maximum(rows, 1)


class EffectiveRows(NamedTuple):
    """Each class's rows at every score, as whole numbers of equally heavy ones."""

    rows: ClassSums[Array]
    units: ClassSums[Array]  # the weight of one such row
    source: CumulativeCounts

    @classmethod
    def of(cls, cumulative: CumulativeCounts) -> "EffectiveRows":
        squares = cumulative.amounts.squares
        positives, positive_unit = effective_rows(cumulative.pos, squares.positives)
        negatives, negative_unit = effective_rows(cumulative.neg, squares.negatives)
        return cls(
            ClassSums(positives, negatives), ClassSums(positive_unit, negative_unit), cumulative
        )

    def counted(self, drawn: ClassSums[Array]) -> CumulativeCounts:
        """The counts of resamples that drew this many of the rows at each score."""
        if self.source.weighted:
            weights = drawn.rescaled(*self.units.classes, squares=False)
            squares = weights.rescaled(*self.units.classes, squares=False)
            drawn = ClassSums(weights.positives, weights.negatives, squares)
        return CumulativeCounts.of(drawn, self.source.scores)


class Optimism(NamedTuple):
    """How far recall and specificity fall from the rows that chose a threshold to other rows."""

    recall: float = 0
    specificity: float = 0

    def removed_from(self, counts: Counts) -> Counts:
        """The matrix to expect on new data."""
        tp, fp, fn, tn = counts.cells
        missed = np.clip(self.recall * (tp + fn), -fn, tp)
        alarms = np.clip(self.specificity * (fp + tn), -fp, tn)
        cells = Cells(tp - missed, fp + alarms, fn + missed, tn - alarms)
        if not counts.weighted:
            return Counts(cells)
        return Counts(cells, Cells(*map(np.multiply, cells, unit_weights(counts))))


def _choices(goal: Goal, cumulative: CumulativeCounts, share: float = 1) -> Array:
    """The entry that each resample would choose, or −1. It holds this ``share`` of the rows."""
    counts = Counts.of(cumulative.flagged, cumulative.totals.map(per_score))
    if goal.risk is not None:  # fewer rows would ask for a wider margin than the real choice did
        counts = counts.map(lambda cell: cell / share)
    return goal.best_entries(goal.merit(counts), cumulative.fp, cumulative.weighted)


def _folds(rows: Array, random: "np.random.Generator") -> Array:
    """One class's rows at each score in each fold, for every repeat."""
    used = np.flatnonzero(rows)
    folds = np.zeros((REPEATS, FOLDS, len(rows)), np.int64)
    drawn = random.multinomial(rows[used], [1 / FOLDS] * FOLDS, (REPEATS, len(used)))
    folds[..., used] = drawn.swapaxes(1, 2)
    return folds.reshape(-1, len(rows))


def _optimism(
    goal: Goal, whole: CumulativeCounts, chosen: Counts, random: "np.random.Generator"
) -> Optimism:
    """By repeated cross-validation of the choice."""
    effective = EffectiveRows.of(whole)
    rows = effective.rows
    folds = rows.map(lambda some: _folds(some, random))
    rest = ClassSums(rows.positives - folds.positives, rows.negatives - folds.negatives)
    trained, tested = effective.counted(rest), effective.counted(folds)
    entries = _choices(goal, trained, 1 - 1 / FOLDS)
    # A fold whose training rows give no threshold is tested at the one that all the rows gave.
    same = (whole.tp + whole.fp).searchsorted((chosen.cells.tp + chosen.cells.fp) * (1 - 1e-12))
    at = np.arange(len(entries)), np.where(entries < 0, same, entries)

    def fall(seen: Array, unseen: Array, total: Numeric) -> float:
        # Each fold is set against its own training rows. Setting it against the chosen threshold
        # would also measure how far apart the thresholds lie.
        lost = seen[at].sum() / (FOLDS - 1) - unseen[at].sum()
        return float(np.nan_to_num(ratio(lost, REPEATS * total)))

    recall = fall(trained.tp, tested.tp, whole.positives)
    specificity = -fall(trained.fp, tested.fp, whole.negatives)
    return Optimism(max(recall, 0), max(specificity, 0))


def resample_choice(
    goal: Goal, thinned: ThinnedCurve, chosen: Counts, methods: Methods
) -> tuple[Optimism, tuple[Any, Any] | None]:
    """The optimism of the choice, and the range of bootstrapped thresholds."""
    random = np.random.default_rng(methods.seed)
    whole = CumulativeCounts(thinned.flagged, thinned.totals, lambda: thinned.scores[1:])
    optimism = _optimism(goal, whole, chosen, random)
    effective = EffectiveRows.of(whole)
    drawn = effective.rows.map(lambda some: random.poisson(some, (RESAMPLES, len(some))))
    entries = _choices(goal, effective.counted(drawn))
    if not (entries >= 0).any():
        return optimism, None
    ends = np.quantile(entries[entries >= 0], [methods.tail, 1 - methods.tail], method="nearest")
    low, high = sorted(thinned.scores[ends])
    return optimism, (low, high)
