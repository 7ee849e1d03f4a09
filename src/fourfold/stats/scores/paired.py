"""The variance of the difference between two models' score metrics, on the same rows."""

from collections.abc import Sequence

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Numeric, dot
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.ranking import Ranking
from fourfold.core.row_order import order_of
from fourfold.stats.estimate import Inference
from fourfold.stats.proportions import class_factors, curve_at_prevalence
from fourfold.stats.scores.metric import ScoreMetric, SmoothMetric, ValueAndVariance
from fourfold.threads import each, spans


def row_influences(
    metrics: Sequence[ScoreMetric], rows: Rows, ranking: Ranking, inference: Inference
) -> dict[str, Array]:
    """Each row's influence on each metric, by key. One that is not smooth gives residuals."""
    smooth = [metric for metric in metrics if isinstance(metric, SmoothMetric)]
    tables = dict(
        zip((m.key for m in smooth), _influences(smooth, ranking, inference), strict=True)
    )
    if others := [metric for metric in metrics if metric.key not in tables]:
        whole = ranking.whole()
        for metric in others:
            residuals = metric.residuals(whole, inference)
            assert residuals
            tables[metric.key] = np.column_stack([residuals.negatives, residuals.positives])

    places = _score_places(rows.scores, ranking)
    influences = {key: np.empty(len(places)) for key in tables}

    def look_up(span: slice) -> None:
        flat = 2 * places[span] + rows.actual[span]  # twice as fast as a pair of indexes
        for key, table in tables.items():
            table.take(flat, out=influences[key][span], mode="clip")

    each(look_up, spans(len(places), tuning.BLOCK_ROWS))
    return influences


def _influences(
    metrics: Sequence[SmoothMetric], ranking: Ranking, inference: Inference
) -> list[Array]:
    """A table for each metric: by score, and then by ``actual``."""
    tables = [np.empty((ranking.size, 2)) for _ in metrics]

    def fill(number: int, cumulative: CumulativeCounts) -> Array:
        carried = []
        for metric, table in zip(metrics, tables, strict=True):
            found = metric.influence(curve_at_prevalence(cumulative, metric.prevalence(inference)))
            negative, positive = table[ranking.span(number)].T
            negative[:], positive[:] = found.negative, found.positive
            carried.append([found.carried_negative, found.carried_positive])
        return np.array(carried, float)

    # Each block but the last gets what all the laxer ones carry.
    offsets = np.array(ranking.visit(fill))[:0:-1].cumsum(axis=0)[::-1]
    for number, of_block in enumerate(offsets):
        for table, of_metric in zip(tables, of_block, strict=True):
            for column, offset in zip(table[ranking.span(number)].T, of_metric, strict=True):
                if offset:
                    column += offset
    return tables


def _score_places(scores: Array, ranking: Ranking) -> Array:
    """Each row's place among the distinct scores."""
    order, ordered = order_of(scores, ranking.lower_is_positive)
    places = np.zeros(len(order), np.intp)
    places[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return places


def paired_variance(
    metric: SmoothMetric,
    difference: Numeric,
    influence: Array,
    amounts: ClassSums[Array],
    inference: Inference,
) -> float:
    """The metric's own variance formula, on the difference between each row's two influences."""
    prevalence = metric.prevalence(inference)
    if prevalence and all(totals := amounts.map(np.sum).classes):
        amounts = amounts.rescaled(*class_factors(*totals, prevalence))
    moments = inference.design.moments(influence, influence, amounts)
    return float(metric.variance(difference, moments, inference))


def scaled_residuals(residuals: Array, squares: Array, own: ValueAndVariance) -> Array | None:
    """On the scale that gives the model's own variance. None if no row is seen to move it."""
    variance = float(dot(squares, residuals**2) * own.effect.ratio)
    return residuals * np.sqrt(own.variance / variance) if variance > 0 else None
