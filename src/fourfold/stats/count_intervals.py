"""Intervals for the metrics of a confusion matrix, for one matrix or an array of them.

A proportion gets Wilson's or the exact interval. Every other metric gets the score interval: its
range over all the matrices that the data do not reject. A matrix is three independent proportions
(prevalence, recall and specificity), and those matrices are the ones whose three Wilson deviates
lie within a sphere of radius z.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.estimate import EstimateArrays, Methods
from fourfold.stats.proportions import Proportion, at_prevalence, unit_weights, wilson
from fourfold.threads import each, spans


@cache
def _directions(dimensions: int) -> Array:
    """Points all over the unit sphere, close enough to lose under 1% of an interval's width."""
    ticks = np.tan(np.linspace(-1, 1, 11 if dimensions == 3 else 17) * np.pi / 4).round(12)
    points = np.array([p for p in product(ticks, repeat=dimensions) if max(map(abs, p)) == 1])
    return np.transpose(points / np.linalg.norm(points, axis=1, keepdims=True))


def _plausible(counts: Counts, z: float, prevalence: float | None, within_classes: bool) -> Cells:
    """The matrices on the edge of the score region, along a new last axis."""
    counts = counts.at((..., None))
    units = unit_weights(counts)
    tp, fp, fn, tn = (cell / unit for cell, unit in zip(counts.cells, units, strict=True))
    deviates = z * _directions(2 if within_classes else 3)
    recall, specificity = wilson(tp, fn, deviates[0]), wilson(tn, fp, deviates[1])
    share = 0.5 if within_classes else wilson(tp + fn, fp + tn, deviates[2])
    cells = Cells(
        share * units.tp * recall,
        (1 - share) * units.fp * (1 - specificity),
        share * units.fn * (1 - recall),
        (1 - share) * units.tn * specificity,
    )
    return at_prevalence(Counts(cells), prevalence).cells


def is_within_classes(metric: CountMetric, methods: Methods) -> bool:
    """Whether recall and specificity settle the metric, so that the class totals add no doubt."""
    return methods.prevalence is not None or not metric.depends_on_prevalence


def _score_limits(metrics: list[CountMetric], counts: Counts, methods: Methods) -> Array:
    """The limits, indexed by metric, side and matrix."""
    flat = counts.map(np.ravel)
    kinds = {is_within_classes(metric, methods) for metric in metrics}

    def limits(span: slice) -> Array:
        some = flat.at(span)
        edges = {kind: _plausible(some, methods.z, methods.prevalence, kind) for kind in kinds}
        values = (metric(edges[is_within_classes(metric, methods)]) for metric in metrics)
        return np.array([(np.fmin.reduce(v, axis=-1), np.fmax.reduce(v, axis=-1)) for v in values])

    parts = each(limits, spans(np.size(flat.cells.tp), tuning.SCORE_INTERVALS))
    return np.concatenate(parts, axis=-1).reshape(len(metrics), 2, *np.shape(counts.cells.tp))


def value_of(metric: CountMetric, counts: Counts, prevalence: float | None) -> Any:
    """The metric where it will be used: at the given prevalence, if it depends on one."""
    return metric(at_prevalence(counts, prevalence if metric.depends_on_prevalence else None).cells)


def is_binomial(metric: CountMetric, prevalence: float | None) -> bool:
    """Whether the metric is a share of the rows at hand, which a given prevalence can undo."""
    return bool(metric.numerator) and not (prevalence and metric.depends_on_prevalence)


def count_estimates(
    metrics: Iterable[CountMetric], counts: Counts, methods: Methods
) -> dict[str, EstimateArrays]:
    """Each metric's value and interval, by key."""
    counts = counts.map(lambda cell: np.asarray(cell, np.float64))
    metrics, exact = list(metrics), methods.proportion_interval == "exact"
    found = {
        m.key: (
            *Proportion.of(m, counts).limits(methods.tail, exact=exact),
            methods.proportion_interval,
        )
        for m in metrics
        if is_binomial(m, methods.prevalence)
    }
    if others := [metric for metric in metrics if metric.key not in found]:
        limits = zip(others, _score_limits(others, counts, methods), strict=True)
        found |= {metric.key: (low, high, "score") for metric, (low, high) in limits}
    estimates = {}
    for metric in metrics:
        value, (low, high, method) = value_of(metric, counts, methods.prevalence), found[metric.key]
        if metric.key == "prevalence" and methods.prevalence:
            value = low = high = np.full_like(value, methods.prevalence)
            method = "given"
        estimates[metric.key] = EstimateArrays(
            value, np.minimum(low, value), np.maximum(high, value), method
        )
    return estimates


def hull(observed: EstimateArrays, other: EstimateArrays, suffix: str) -> EstimateArrays:
    """The observed estimates, with limits widened to take in another interval."""
    defined = ~np.isnan(observed.value)
    low = np.where(defined, np.fmin(observed.low, other.low), np.nan)
    high = np.where(defined, np.fmax(observed.high, other.high), np.nan)
    return EstimateArrays(observed.value, low, high, np.strings.add(observed.method, suffix))
