"""What a threshold that was chosen from the data will do on new data (ours).

The choice is made again on resampled counts of a thinned curve, so the cost is the same for
any number of rows.
"""

from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import Cells, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.stats.choice import Goal
from fourfold.stats.costs import CostByRow
from fourfold.stats.effective_rows import unit_weights
from fourfold.stats.estimate import Inference
from fourfold.stats.resampling.amounts import SizeResampler
from fourfold.stats.resampling.clusters import LotResampler
from fourfold.stats.resampling.rows import RowResampler
from fourfold.stats.thinning import ThinnedCurve

FOLDS, REPEATS, RESAMPLES = 10, 10, 200
_ROUNDING = 1e-11  # what sums of weights may leave of no fall at all


class Optimism(NamedTuple):
    """How far recall and specificity fall from the rows that chose a threshold to other rows."""

    recall: float = 0
    specificity: float = 0
    # The same falls as shares of each class's amounts, if the rows' own costs made the choice.
    positive_amounts: float | None = None
    negative_amounts: float | None = None

    def removed_from(self, counts: Counts) -> Counts:
        """The matrix to expect on new data."""
        cells = _fallen(counts.cells, self.recall, self.specificity)
        if not counts.weighted:
            return Counts(cells)
        return Counts(cells, Cells(*map(np.multiply, cells, unit_weights(counts))))

    def removed_from_amounts(self, amounts: Cells) -> Cells:
        if self.positive_amounts is None or self.negative_amounts is None:
            return _fallen(amounts, self.recall, self.specificity)
        return _fallen(amounts, self.positive_amounts, self.negative_amounts)


def _fallen(cells: Cells, recall: float, specificity: float) -> Cells:
    tp, fp, fn, tn = cells
    missed = np.clip(recall * (tp + fn), -fn, tp)
    alarms = np.clip(specificity * (fp + tn), -fp, tn)
    return Cells(tp - missed, fp + alarms, fn + missed, tn - alarms)


def _choices(goal: Goal, cumulative: CumulativeCounts, share: float = 1) -> Array:
    """The entry that each resample would choose, or −1. It holds this ``share`` of the rows."""
    counts = Counts.of(cumulative.flagged, cumulative.totals.map(per_score))
    costs = cumulative.costs
    if goal.risk is not None:  # fewer rows would ask for a wider margin than the real choice did
        counts = counts.map(lambda cell: cell / share)
        costs = costs and Cells(*(cell / share for cell in costs))
    return goal.best_entries(goal.merit(counts, costs), cumulative.fp, cumulative.weighted)


def resample_choice(
    goal: Goal,
    thinned: ThinnedCurve,
    chosen: Counts,
    inference: Inference,
    lots: Array | None = None,
    sizes: Array | None = None,
) -> tuple[Optimism, tuple[float, float] | None]:
    """The optimism by repeated cross-validation, and the range of the resamples' thresholds.

    With clusters, their ``lots`` on the same curve are drawn in place of rows. Independent rows
    with their own amounts are drawn from their ``sizes``.
    """
    random = np.random.default_rng(inference.seed)
    whole = CumulativeCounts(thinned.flagged, thinned.totals, lambda: thinned.scores[1:])
    resampler: RowResampler | LotResampler | SizeResampler
    if lots is not None:
        resampler = LotResampler(whole, lots)
    else:
        resampler = RowResampler(whole) if sizes is None else SizeResampler(whole, sizes)
    training, held_out = resampler.folds(random, FOLDS, REPEATS)
    entries = _choices(goal, training, 1 - 1 / FOLDS)
    # A fold whose training rows give no threshold is tested at the one that all the rows gave.
    same = (whole.tp + whole.fp).searchsorted((chosen.cells.tp + chosen.cells.fp) * (1 - 1e-12))
    at = np.arange(len(entries)), np.where(entries < 0, same, entries)

    def fall(seen: Array, unseen: Array, total: Numeric) -> float:
        # Each fold is set against its own training rows. Setting it against the chosen threshold
        # would also measure how far apart the thresholds lie.
        lost = seen[at].sum() / (FOLDS - 1) - unseen[at].sum()
        return float(lost / (REPEATS * total)) if abs(lost) > _ROUNDING * total else 0.0

    recall = fall(training.tp, held_out.tp, whole.positives)
    specificity = -fall(training.fp, held_out.fp, whole.negatives)
    optimism = Optimism(max(recall, 0), max(specificity, 0))
    if isinstance(goal.objective, CostByRow) and training.costs and held_out.costs:
        seen, unseen = (np.array([c.tp, c.fp]) for c in (training.costs, held_out.costs))
        positive, negative = map(fall, seen, unseen, seen[:, 0, -1] + unseen[:, 0, -1])
        optimism = optimism._replace(
            positive_amounts=max(positive, 0), negative_amounts=max(-negative, 0)
        )

    redrawn = _choices(goal, resampler.poisson(random, RESAMPLES))
    if not (redrawn >= 0).any():
        return optimism, None
    tails = [inference.tail, 1 - inference.tail]
    low, high = sorted(thinned.scores[np.quantile(redrawn[redrawn >= 0], tails, method="nearest")])
    return optimism, (low, high)
