"""Percentile intervals from redrawn counts. Nothing is sorted again.

The class totals are held fixed only for metrics that do not depend on prevalence.
"""

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from fourfold.core.definitions import METRICS, Cells, CountMetric
from fourfold.core.steps import Counts, Steps, dot
from fourfold.core.sums import LOSSES, STATISTICS, losses, ratio
from fourfold.inputs.columns import Array
from fourfold.stats.count_intervals import is_within_classes, value_of
from fourfold.stats.estimate import Estimates, Methods
from fourfold.stats.resampling import class_rows, effective_rows, steps_of_rows
from fourfold.stats.score_intervals import in_use
from fourfold.threads import each, spans

_AT_ONCE = 1 << 16  # redrawn counts worked on together


def percentiles(draws: Array, methods: Methods) -> Array:
    """The limits along the last axis, leaving out undefined draws."""
    ordered = np.sort(draws, axis=-1)  # NaN sorts last
    last = np.maximum(np.count_nonzero(~np.isnan(draws), axis=-1, keepdims=True) - 1, 0)
    lowest = np.floor(last * methods.tail).astype(np.intp)
    return np.moveaxis(
        np.take_along_axis(ordered, np.concatenate([lowest, last - lowest], -1), -1), -1, 0
    )


def with_limits(usual: Estimates, low: Any, high: Any) -> Estimates:
    """The bootstrap's limits, except where every draw was the same and says nothing."""
    varied = low < high * (1 - 1e-9 * np.sign(high))  # with weights, equal draws round differently
    return Estimates(
        usual.value,
        np.where(varied, np.minimum(low, usual.value), usual.low),
        np.where(varied, np.maximum(high, usual.value), usual.high),
        np.where(varied, "bootstrap", usual.method),
    )


def _redrawn(counts: Counts, draws: int, random: np.random.Generator, *, fixed: bool) -> Counts:
    """Resampled matrices, along a new last axis. ``fixed`` keeps the class totals."""
    counts = counts.map(lambda cell: cell[:, None])
    (tp, fp, fn, tn), units = zip(*map(effective_rows, counts.cells, counts.squares), strict=True)
    size, total = (len(tp), draws), tp + fp + fn + tn
    positives = tp + fn if fixed else random.binomial(total, (tp + fn) / np.maximum(total, 1), size)
    hits = random.binomial(positives, tp / np.maximum(tp + fn, 1), size)
    alarms = random.binomial(total - positives, fp / np.maximum(fp + tn, 1), size)
    drawn = hits, alarms, positives - hits, total - positives - alarms
    cells = Cells(*map(np.multiply, drawn, units))
    return Counts(cells, cells)


def bootstrap_counts(
    metrics: Iterable[CountMetric], counts: Counts, usual: Mapping[str, Estimates], methods: Methods
) -> dict[str, Estimates]:
    """Redraw the four cells of each matrix."""
    metrics, flat = list(metrics), counts.map(lambda cell: np.ravel(cell).astype(np.float64))

    def limits(span: slice) -> Array:
        random, some = np.random.default_rng([methods.seed, span.start]), flat.map(itemgetter(span))
        drawn = {
            fixed: _redrawn(some, methods.bootstrap, random, fixed=fixed) for fixed in (True, False)
        }
        values = (
            value_of(m, drawn[is_within_classes(m, methods)], methods.prevalence) for m in metrics
        )
        return np.array([percentiles(draws, methods) for draws in values])

    parts = each(limits, spans(len(flat.cells.tp), max(_AT_ONCE // methods.bootstrap, 1)))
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
    step_of_row = np.repeat(np.arange(size), rows)

    def draw(random: np.random.Generator, draws: int) -> Array:
        picked = step_of_row.take(random.integers(0, max(total, 1), (draws, total)))
        if draws > 1:
            picked += size * np.arange(draws)[:, None]
        return np.bincount(picked.ravel(), minlength=draws * size).reshape(draws, size)

    return draw


def bootstrap_scores(
    steps: Steps, keys: Iterable[str], methods: Methods, advance: Callable[[float], None]
) -> dict[str, Array]:
    """The limits of these score metrics, by key. ``steps`` covers all the rows."""
    keys = list(keys)
    rows, units = class_rows(steps)
    drawers, (positives, negatives) = [_drawer(some) for some in rows], (int(r.sum()) for r in rows)
    loss = {key: losses(key, steps.scores) for key in keys if key in LOSSES}

    def values(span: slice) -> Array:
        random, draws = np.random.default_rng([methods.seed, span.start]), span.stop - span.start
        drawn = [draw(random, draws) for draw in drawers]
        fixed = steps_of_rows(drawn, units, steps)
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

    at_once = max(_AT_ONCE // min(positives + negatives + len(steps.pos), 32 * len(steps.pos)), 1)
    draws = np.concatenate(each(values, spans(methods.bootstrap, at_once)), axis=-1)
    return dict(zip(keys, percentiles(draws, methods).T, strict=True))
