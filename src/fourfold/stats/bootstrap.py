"""Percentile intervals from redrawn counts. Nothing is sorted again.

The class totals are held fixed only for metrics that do not depend on prevalence.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array
from fourfold.base.counts import Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import CountMetric
from fourfold.stats.count_intervals import is_within_classes, value_of
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.row_resampling import RowResampler, redrawn_matrices
from fourfold.stats.scores.metric import Resamples, ScoreEstimate, ScoreMetric
from fourfold.threads import each, spans


def percentiles(draws: Array, tail: float) -> Array:
    """The low and the high limit of the draws along the last axis, leaving out undefined ones."""
    ordered = np.sort(draws, axis=-1)  # NaN sorts last
    last = np.maximum(np.count_nonzero(~np.isnan(draws), axis=-1, keepdims=True) - 1, 0)
    lowest = np.floor(last * tail).astype(np.intp)
    return np.array([np.take_along_axis(ordered, at, -1)[..., 0] for at in (lowest, last - lowest)])


def with_limits(usual: EstimateArrays, limits: Array, method: str = "bootstrap") -> EstimateArrays:
    """The bootstrap's limits, except where every draw was the same and says nothing."""
    low, high = limits
    varied = low < high * (1 - 1e-9 * np.sign(high))  # with weights, equal draws round differently
    return EstimateArrays(
        usual.value,
        np.where(varied, np.minimum(low, usual.value), usual.low),
        np.where(varied, np.maximum(high, usual.value), usual.high),
        np.where(varied, method, np.asarray(usual.method)),
    )


def with_score_limits(metric: ScoreMetric, usual: ScoreEstimate, limits: Array) -> EstimateArrays:
    """Likewise, and only where the metric has enough rows for them."""
    return with_limits(usual.interval, np.where(metric.suits_bootstrap(usual.sampling), limits, 0))


def bootstrap_counts(
    metrics: Sequence[CountMetric],
    counts: Counts,
    usual: Mapping[str, EstimateArrays],
    inference: Inference,
) -> dict[str, EstimateArrays]:
    """Redraw the four cells of each matrix, if a bootstrap was asked for."""
    if not inference.bootstrap:
        return dict(usual)
    flat, draws = counts.map(lambda cell: np.ravel(cell).astype(np.float64)), inference.bootstrap

    def limits(span: slice) -> Array:
        random, some = np.random.default_rng([inference.seed, span.start]), flat.at(span)
        fixed = redrawn_matrices(some, draws, random, fixed=True)
        free = redrawn_matrices(some, draws, random, fixed=False)
        values = (
            value_of(m, fixed if is_within_classes(m, inference) else free, inference.prevalence)
            for m in metrics
        )
        return np.array([percentiles(drawn, inference.tail) for drawn in values])

    parts = each(limits, spans(np.size(flat.cells.tp), max(tuning.REDRAWN_COUNTS // draws, 1)))
    found = np.concatenate(parts, axis=-1).reshape(len(metrics), 2, *np.shape(counts.cells.tp))
    estimates = dict(usual)
    for metric, ends in zip(metrics, found, strict=True):
        if usual[metric.key].method != "given":
            estimates[metric.key] = with_limits(usual[metric.key], ends)
    return estimates


def bootstrap_scores(
    whole: CumulativeCounts,
    metrics: Sequence[ScoreMetric],
    inference: Inference,
    advance: Callable[[float], None],
) -> dict[str, Array]:
    """The low and the high limit of each metric, by key."""
    resampler = RowResampler(whole)
    bootstrappers = [metric.bootstrapper(whole, inference) for metric in metrics]

    def values(span: slice) -> Array:
        random, draws = np.random.default_rng([inference.seed, span.start]), span.stop - span.start
        counts = resampler.bootstrap(random, draws)
        drawn = Resamples(counts, resampler.class_factors(random, draws))
        found = np.array([value(drawn) for value in bootstrappers])
        advance(draws)
        return found

    scores = len(whole.pos)
    counts_a_draw = min(resampler.positives + resampler.negatives + scores, 32 * scores)
    batches = spans(inference.bootstrap, max(tuning.REDRAWN_COUNTS // counts_a_draw, 1))
    limits = percentiles(np.concatenate(each(values, batches), axis=-1), inference.tail)
    return {metric.key: ends for metric, ends in zip(metrics, limits.T, strict=True)}
