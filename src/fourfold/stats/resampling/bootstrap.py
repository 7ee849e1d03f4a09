"""Percentile intervals from redrawn counts. Nothing is sorted again.

The class totals are held fixed only for metrics that do not depend on prevalence.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import Counts
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import CountMetric
from fourfold.core.ranking import Ranking
from fourfold.stats.cluster_sums import ClusteredRows, Clusters
from fourfold.stats.count_intervals import is_within_classes, value_of
from fourfold.stats.effects import DesignEffect
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.proportions import tail_of
from fourfold.stats.resampling.clusters import ClusterResampler
from fourfold.stats.resampling.rows import RowResampler, redrawn_matrices
from fourfold.stats.scores.metric import Resamples, ScoreEstimate, ScoreMetric, ValueAndVariance
from fourfold.threads import each, spans

if TYPE_CHECKING:
    from numpy.random import Generator  # slow to import

_FEWEST_TO_BOOTSTRAP = 10  # clusters of each class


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


def _limits_from_batches(
    values: Callable[["Generator", int], Mapping[str, Numeric]],
    counts_a_draw: int,
    inference: Inference,
    tail: float,
    advance: Callable[[float], None],
) -> dict[str, Array]:
    """The percentiles of each key's values. Each batch has its own seed, whatever the threads."""

    def batch(span: slice) -> Mapping[str, Numeric]:
        draws = span.stop - span.start
        found = values(np.random.default_rng([inference.seed, span.start]), draws)
        advance(draws)
        return found

    parts = each(batch, spans(inference.bootstrap, max(tuning.REDRAWN_COUNTS // counts_a_draw, 1)))
    return {key: percentiles(np.hstack([part[key] for part in parts]), tail) for key in parts[0]}


def bootstrap_scores(
    whole: CumulativeCounts,
    metrics: Sequence[ScoreMetric],
    inference: Inference,
    advance: Callable[[float], None],
) -> dict[str, Array]:
    """The low and the high limit of each metric, by key."""
    resampler = RowResampler(whole)
    of_scores = {metric.key: metric.bootstrapper(whole, inference) for metric in metrics}

    def values(random: "Generator", draws: int) -> dict[str, Numeric]:
        counts = resampler.bootstrap(random, draws)
        drawn = Resamples(counts, resampler.class_factors(random, draws))
        return {key: value(drawn) for key, value in of_scores.items()}

    scores = len(whole.pos)
    counts_a_draw = min(resampler.positives + resampler.negatives + scores, 32 * scores)
    return _limits_from_batches(values, counts_a_draw, inference, inference.tail, advance)


def bootstrap_clusters(
    rows: Rows,
    clusters: Clusters,
    rule: DecisionRule,
    metrics: Sequence[CountMetric | ScoreMetric],
    inference: Inference,
    advance: Callable[[float], None],
) -> dict[str, Array]:
    """The low and the high limit of each metric, by key. With too few clusters they are NaN.

    The percentiles lie as far out as t √(K / (K − 1)) does for K clusters (Hesterberg 2015).
    """
    classes = ClusteredRows(rows.actual, rows.weights, clusters).classes
    positives, negatives = np.nan_to_num([sizes.clusters for sizes in classes.sizes])
    fewest = float(min(positives, negatives))
    if fewest < _FEWEST_TO_BOOTSTRAP:
        advance(inference.bootstrap)
        return {metric.key: np.full(2, np.nan) for metric in metrics}
    lower = rule.sign[0] == "<"
    whole = Ranking.of(rows, lower).whole()
    resampler = ClusterResampler(whole, rows, clusters, lower)
    entry = int(rule.flags(whole.scores).sum())
    of_scores = {
        m.key: m.bootstrapper(whole, inference) for m in metrics if isinstance(m, ScoreMetric)
    }

    @np.errstate(divide="ignore", invalid="ignore")
    def values(random: "Generator", draws: int) -> dict[str, Numeric]:
        drawn = resampler.bootstrap(random, draws)
        resamples = Resamples(drawn, (np.ones(draws), np.ones(draws)))
        counts = Counts.of(drawn.flagged.at((..., entry)), drawn.totals)
        return {
            metric.key: value_of(metric, counts, inference.prevalence)
            if isinstance(metric, CountMetric)
            else of_scores[metric.key](resamples)
            for metric in metrics
        }

    reach = DesignEffect(freedom=fewest - 1).critical_value(inference.tail)
    tail = tail_of(float(reach) * (fewest / (fewest - 1)) ** 0.5)
    found = _limits_from_batches(values, resampler.counts_a_draw, inference, tail, advance)
    unknown = np.array(np.nan)
    sampling = ValueAndVariance(unknown, unknown, positives, negatives)
    for metric in metrics:
        if isinstance(metric, ScoreMetric) and not metric.suits_bootstrap(sampling):
            found[metric.key] = np.full(2, np.nan)
    return found
