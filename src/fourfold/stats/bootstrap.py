"""Percentile intervals from redrawn counts. Nothing is sorted again.

The class totals are held fixed only for metrics that do not depend on prevalence.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, dot, ratio
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import METRICS, CountMetric
from fourfold.core.sums import LOSSES, STATISTICS, losses
from fourfold.stats.count_intervals import is_within_classes, value_of
from fourfold.stats.estimate import EstimateArrays, Methods
from fourfold.stats.resampling import EffectiveRows, effective_rows
from fourfold.stats.score_intervals import in_use
from fourfold.threads import each, spans


def percentiles(draws: Array, methods: Methods) -> Array:
    """The limits along the last axis, leaving out undefined draws."""
    ordered = np.sort(draws, axis=-1)  # NaN sorts last
    last = np.maximum(np.count_nonzero(~np.isnan(draws), axis=-1, keepdims=True) - 1, 0)
    lowest = np.floor(last * methods.tail).astype(np.intp)
    return np.moveaxis(
        np.take_along_axis(ordered, np.concatenate([lowest, last - lowest], -1), -1), -1, 0
    )


def with_limits(usual: EstimateArrays, low: Any, high: Any) -> EstimateArrays:
    """The bootstrap's limits, except where every draw was the same and says nothing."""
    varied = low < high * (1 - 1e-9 * np.sign(high))  # with weights, equal draws round differently
    return EstimateArrays(
        usual.value,
        np.where(varied, np.minimum(low, usual.value), usual.low),
        np.where(varied, np.maximum(high, usual.value), usual.high),
        np.where(varied, "bootstrap", usual.method),
    )


def _redrawn(counts: Counts, draws: int, random: np.random.Generator, *, fixed: bool) -> Counts:
    """Resampled matrices, along a new last axis. ``fixed`` keeps the class totals."""
    counts = counts.at((..., None))
    (tp, fp, fn, tn), units = zip(*map(effective_rows, counts.cells, counts.squares), strict=True)
    size, total = (len(tp), draws), tp + fp + fn + tn
    positives = tp + fn if fixed else random.binomial(total, (tp + fn) / np.maximum(total, 1), size)
    hits = random.binomial(positives, tp / np.maximum(tp + fn, 1), size)
    alarms = random.binomial(total - positives, fp / np.maximum(fp + tn, 1), size)
    drawn = hits, alarms, positives - hits, total - positives - alarms
    cells = Cells(*map(np.multiply, drawn, units))
    return Counts(cells)


def bootstrap_counts(
    metrics: Iterable[CountMetric],
    counts: Counts,
    usual: Mapping[str, EstimateArrays],
    methods: Methods,
) -> dict[str, EstimateArrays]:
    """Redraw the four cells of each matrix."""
    metrics, flat = list(metrics), counts.map(lambda cell: np.ravel(cell).astype(np.float64))

    def limits(span: slice) -> Array:
        random, some = np.random.default_rng([methods.seed, span.start]), flat.at(span)
        drawn = {
            fixed: _redrawn(some, methods.bootstrap, random, fixed=fixed) for fixed in (True, False)
        }
        values = (
            value_of(m, drawn[is_within_classes(m, methods)], methods.prevalence) for m in metrics
        )
        return np.array([percentiles(draws, methods) for draws in values])

    parts = each(
        limits, spans(np.size(flat.cells.tp), max(tuning.REDRAWN_COUNTS // methods.bootstrap, 1))
    )
    found = np.concatenate(parts, axis=-1).reshape(len(metrics), 2, *np.shape(counts.cells.tp))
    return {
        m.key: usual[m.key]
        if np.all(usual[m.key].method == "given")
        else with_limits(usual[m.key], *ends)
        for m, ends in zip(metrics, found, strict=True)
    }


def _drawer(rows: Array) -> "Callable[[np.random.Generator, int], Array]":
    """Draws one class's rows again, and counts them by score."""
    total, size = int(rows.sum()), len(rows)
    if total > 16 * size:
        return lambda random, draws: random.multinomial(total, rows / total, draws)
    score_of_row = np.repeat(np.arange(size), rows)

    def draw(random: np.random.Generator, draws: int) -> Array:
        picked = score_of_row.take(random.integers(0, max(total, 1), (draws, total)))
        if draws > 1:
            picked += size * np.arange(draws)[:, None]
        return np.bincount(picked.ravel(), minlength=draws * size).reshape(draws, size)

    return draw


def bootstrap_scores(
    cumulative: CumulativeCounts,
    keys: Iterable[str],
    methods: Methods,
    advance: Callable[[float], None],
) -> dict[str, Array]:
    """The limits of these score metrics, by key. ``cumulative`` covers all the rows."""
    keys = list(keys)
    effective = EffectiveRows.of(cumulative)
    draw_positives, draw_negatives = map(_drawer, effective.rows.classes)
    positives, negatives = (int(rows.sum()) for rows in effective.rows.classes)
    loss = {key: losses(key, cumulative.scores) for key in keys if key in LOSSES}

    def values(span: slice) -> Array:
        random, draws = np.random.default_rng([methods.seed, span.start]), span.stop - span.start
        drawn = ClassSums(draw_positives(random, draws), draw_negatives(random, draws))
        fixed = effective.counted(drawn)
        # Letting the class totals vary is a matter of one more draw.
        redrawn = random.binomial(total := positives + negatives, positives / total, draws)
        factors = redrawn / max(positives, 1), (total - redrawn) / max(negatives, 1)
        found = {}
        for key in keys:
            if key in loss:
                sums = dot(fixed.pos, loss[key][0]), dot(fixed.neg, loss[key][1])
                weight = fixed.positives * factors[0] + fixed.negatives * factors[1]
                found[key] = ratio(sums[0] * factors[0] + sums[1] * factors[1], weight)
            elif not METRICS[key].depends_on_prevalence:
                found[key] = STATISTICS[key].of(fixed)
            else:
                if methods.prevalence:
                    used = in_use(fixed, methods.prevalence)
                else:
                    used = fixed.rescaled(*factors, squares=False)
                found[key] = STATISTICS[key].of(used)
        advance(draws)
        return np.array(list(found.values()))

    at_once = max(
        tuning.REDRAWN_COUNTS
        // min(positives + negatives + len(cumulative.pos), 32 * len(cumulative.pos)),
        1,
    )
    draws = np.concatenate(each(values, spans(methods.bootstrap, at_once)), axis=-1)
    return dict(zip(keys, percentiles(draws, methods).T, strict=True))
