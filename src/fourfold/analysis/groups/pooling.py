"""Groups of fewer than five rows, as one group in the pages that people read."""

import math
from dataclasses import replace

import numpy as np

from fourfold.analysis.estimates import matrix_estimates
from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.notes import notes_on
from fourfold.analysis.options import Options
from fourfold.analysis.results import Evaluation, Model, Note
from fourfold.base.arrays import Array
from fourfold.language import Message
from fourfold.stats.estimate import EstimateArrays
from fourfold.stats.grid import FEWEST_ROWS

POOL = Message("result.groups.pool", fewest=FEWEST_ROWS)  # the value of the pooled group


def with_small_groups_pooled(evaluation: Evaluation) -> Evaluation:
    """For pages that people read. The notes on groups are written again, without the small ones."""
    models = tuple(
        replace(m, breakdowns=tuple(_pooled(b, m, evaluation.options) for b in m.breakdowns))
        for m in evaluation.models
    )
    if not any(breakdown.pooled for model in models for breakdown in model.breakdowns):
        return evaluation
    notes = [note for note in evaluation.notes if not _is_about_groups(note)]
    notes += [note for note in notes_on(evaluation.data, models) if _is_about_groups(note)]
    return replace(evaluation, models=models, notes=tuple(notes))


def _is_about_groups(note: Note) -> bool:
    return "by" in note.message.values


def _pooled(breakdown: Breakdown, model: Model, options: Options) -> Breakdown:
    """The small groups as one last group, or not at all if even together they are too few."""
    small = breakdown.rows < FEWEST_ROWS
    if not small.any():
        return breakdown
    kept = np.flatnonzero(~small).tolist()
    size = len(kept) + int(breakdown.rows[small].sum() >= FEWEST_ROWS)

    def with_pool(column: Array) -> Array:
        return np.append(column[kept], column[small].sum())[:size]

    total = breakdown.counts.map(lambda cell: cell[small].sum(keepdims=True))
    # At the model's design effect.
    of_pool = matrix_estimates(options.count_metrics, total, model.inference, model.optimism)
    nan = np.array(math.nan)
    unknown = EstimateArrays(nan, nan, nan, "")  # score metrics would need the rows
    estimates = {}
    for key, own in breakdown.estimates.items():
        parts = zip(own, of_pool.get(key, unknown), strict=True)
        columns = (np.append(np.broadcast_to(a, small.shape)[kept], b)[:size] for a, b in parts)
        estimates[key] = EstimateArrays(*columns)
    return replace(
        breakdown,
        values=[*(breakdown.values[place] for place in kept), POOL][:size],
        class_rows=breakdown.class_rows.map(with_pool),
        counts=breakdown.counts.map(with_pool),
        estimates=estimates,
        weak={new: breakdown.weak[old] for new, old in enumerate(kept) if old in breakdown.weak},
        pooled=int(small.sum()),
    )
