"""Intervals for the metrics of a confusion matrix, for one matrix or an array of them.

A proportion gets Wilson's or the exact interval. Every other metric gets the score interval (ours):
its range over all the matrices that the data do not reject. A matrix is three independent
proportions (prevalence, recall and specificity), and those matrices are the ones whose three Wilson
deviates lie within a sphere of radius z.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress, product

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, distinct
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.effective_rows import proportions_of, unit_weights
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.proportions import Proportion, at_prevalence, wilson
from fourfold.threads import each, spans


@cache
def _directions(dimensions: int) -> tuple[Array, Array]:
    """Points all over the unit sphere, close enough to lose under 1% of an interval's width.

    They share few coordinates, so they are given as those, and each point's places among them.
    """
    ticks = np.tan(np.linspace(-1, 1, 11 if dimensions == 3 else 17) * np.pi / 4).round(12)
    points = np.array([p for p in product(ticks, repeat=dimensions) if max(map(abs, p)) == 1])
    return np.unique(points.T / np.linalg.norm(points, axis=1), return_inverse=True)


def _plausible(counts: Counts, within_classes: bool, inference: Inference) -> Cells:
    """The matrices on the edge of the score region, along a new last axis."""
    counts = counts.at((..., None))
    units = unit_weights(counts)
    tp, fp, fn, tn = (cell / unit for cell, unit in zip(counts.cells, units, strict=True))
    coordinates, places = _directions(2 if within_classes else 3)
    hits, misses = np.array([tp, tn, tp + fn]), np.array([fn, fp, fp + tn])
    limits = wilson(hits, misses, inference.z * coordinates)
    recall, specificity = limits[0].take(places[0], -1), limits[1].take(places[1], -1)
    share = 0.5 if within_classes else limits[2].take(places[2], -1)
    cells = Cells(
        tp=share * units.tp * recall,
        fp=(1 - share) * units.fp * (1 - specificity),
        fn=share * units.fn * (1 - recall),
        tn=(1 - share) * units.tn * specificity,
    )
    return at_prevalence(Counts(cells), inference.prevalence).cells


def is_within_classes(metric: CountMetric, inference: Inference) -> bool:
    """Whether recall and specificity settle the metric, so that the class totals add no doubt."""
    return inference.prevalence is not None or not metric.depends_on_prevalence


def _limits_over_region(metrics: list[CountMetric], counts: Counts, inference: Inference) -> Array:
    kinds = [is_within_classes(metric, inference) for metric in metrics]

    def limits(span: slice) -> Array:
        edges = {kind: _plausible(counts.at(span), kind, inference) for kind in set(kinds)}
        values = (metric(edges[kind]) for metric, kind in zip(metrics, kinds, strict=True))
        return np.array([(np.fmin.reduce(v, axis=-1), np.fmax.reduce(v, axis=-1)) for v in values])

    parts = each(limits, spans(np.size(counts.cells.tp), tuning.SCORE_INTERVALS))
    return np.concatenate(parts, axis=-1)


def value_of(metric: CountMetric, counts: Counts, prevalence: float | None) -> Array:
    """The metric where it will be used: at the given prevalence, if it depends on one."""
    return metric(at_prevalence(counts, prevalence if metric.depends_on_prevalence else None).cells)


def _limits_of_proportions(
    metrics: list[CountMetric], counts: Counts, inference: Inference
) -> Array:
    hits, misses, miss_weights = zip(*proportions_of(metrics, counts), strict=True)
    miss_weight = np.array(miss_weights) if counts.weighted else 1
    together = Proportion(np.array(hits), np.array(misses), miss_weight)
    if inference.proportion_interval == "exact":
        return np.stack(together.exact_limits(inference.tail), axis=1)
    return np.stack(together.wilson_limits(inference.z), axis=1)


def _limits(metrics: Sequence[CountMetric], counts: Counts, inference: Inference) -> Array:
    """Those of independent rows, indexed by metric, side and matrix."""
    flat = counts.map(np.ravel)
    firsts, places = distinct(*flat.cells, *(flat.squared_weights or ()))
    flat = flat.at(firsts)
    limits = np.empty((len(metrics), 2, np.size(flat.cells.tp)))
    is_share = np.array([metric.is_binomial(inference.prevalence) for metric in metrics])
    for chosen, limits_of in ((is_share, _limits_of_proportions), (~is_share, _limits_over_region)):
        if some := list(compress(metrics, chosen)):
            limits[chosen] = limits_of(some, flat, inference)
    return limits[..., places].reshape(len(metrics), 2, *np.shape(counts.cells.tp))


def _limits_under_design(
    metrics: Sequence[CountMetric], counts: Counts, inference: Inference
) -> Array:
    """In clusters each metric has its own effective rows. Otherwise all are found at once."""
    design, tail, prevalence = inference.design, inference.tail, inference.prevalence
    if design.clustering is None:
        return _limits(metrics, design.effective(metrics[0], counts, tail, prevalence), inference)

    def limits(metric: CountMetric, inflation: Array) -> Array:
        return _limits([metric], counts.map(lambda cell: cell / inflation), inference)

    inflations = design.clustering.inflations(metrics, counts, tail, prevalence)
    return np.concatenate(list(map(limits, metrics, inflations)))


def count_estimates(
    metrics: Sequence[CountMetric], counts: Counts, inference: Inference
) -> dict[str, EstimateArrays]:
    """Each metric's value and interval, by key."""
    counts, prevalence = counts.map(lambda cell: np.asarray(cell, np.float64)), inference.prevalence
    design, estimates = inference.design, {}
    limits = _limits_under_design(metrics, counts, inference)
    values = np.array([value_of(metric, counts, prevalence) for metric in metrics])
    lows, highs = np.minimum(limits[:, 0], values), np.maximum(limits[:, 1], values)
    for metric, value, low, high in zip(metrics, values, lows, highs, strict=True):
        method = inference.proportion_interval if metric.is_binomial(prevalence) else "score"
        estimates[metric.key] = EstimateArrays(value, low, high, design.named(method))
    if prevalence and "prevalence" in estimates:
        given = np.full_like(estimates["prevalence"].value, prevalence)
        estimates["prevalence"] = EstimateArrays(given, given, given, "given")
    return estimates


def count_estimate(metric: CountMetric, counts: Counts, inference: Inference) -> EstimateArrays:
    return count_estimates([metric], counts, inference)[metric.key]
