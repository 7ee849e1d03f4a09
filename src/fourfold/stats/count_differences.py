"""The difference between two models in a count metric: MOVER's interval, and any exact test."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.cluster_sums import CellSums, rests_on_rarer_class, samples_of
from fourfold.stats.differences import Difference, correlation_of, square_and_add
from fourfold.stats.effective_rows import binomial_sample
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import Estimate, Inference
from fourfold.stats.paired_table import CELL_IN_A, CELL_IN_B, ONLY_A, ONLY_B, PairedTable
from fourfold.stats.proportions import wilson, z_of
from fourfold.stats.slopes import slopes_of

BY_MCNEMAR = ("recall", "specificity", "accuracy")  # the shares of rows that a model gets right


def unpaired_difference(
    metric: CountMetric,
    a: Estimate,
    b: Estimate,
    counts: tuple[Counts, Counts],
    inference: Inference,
) -> Difference:
    """``a`` minus ``b`` on separate rows, with Fisher's test for a proportion."""
    mover = square_and_add(a, b, 0, inference)
    if mover.estimate.reason or not metric.is_binomial(inference.prevalence):
        return mover
    return Difference(mover.estimate, _fisher(metric, *counts), "fisher")


def paired_difference(
    metric: CountMetric, a: Estimate, b: Estimate, table: PairedTable, inference: Inference
) -> Difference:
    """``a`` minus ``b`` on the same rows, with McNemar's test where that applies."""
    effects = _paired_effects(metric, table, inference.prevalence)
    correlation, effect = _count_correlation(metric, table, effects, inference), effects.difference
    mover = square_and_add(a, b, correlation, inference, effect=effect)
    has_exact_test = metric.key in BY_MCNEMAR and metric.is_binomial(inference.prevalence)
    if mover.estimate.reason or not has_exact_test:
        return mover
    estimate = _with_least_distances(mover.estimate, metric, table, effect, inference.tail)
    return Difference(estimate, _mcnemar(metric, table, effect), inference.design.named("mcnemar"))


def _fisher(metric: CountMetric, a: Counts, b: Counts) -> float:
    """Fisher's exact test of two proportions: the chance of a table no likelier than this one."""
    from scipy.special import gammaln

    hits, rows = binomial_sample(metric, a)
    other_hits, other_rows = binomial_sample(metric, b)
    total = hits + other_hits
    centre = total * rows / (rows + other_rows)
    reach = 20 * math.sqrt(min(total, rows, other_rows)) + 20  # no float holds the chances beyond
    if abs(hits - centre) > reach:
        return 0.0
    if reach > 1e6:  # the normal limit is as good as exact by now
        share = total / (rows + other_rows)
        error = math.sqrt(share * (1 - share) * (1 / rows + 1 / other_rows))
        return NO_EFFECT.p_value(hits / rows - other_hits / other_rows, error)
    first = max(0, total - other_rows, int(centre - reach))
    k = np.arange(first, min(rows, total, int(centre + reach)) + 1.0)
    log = -sum(gammaln(cell + 1) for cell in (k, rows - k, total - k, other_rows - total + k))
    chance = np.exp(log - np.max(log))
    return min(float(chance[chance <= chance[k == hits] * (1 + 1e-7)].sum() / chance.sum()), 1.0)


def _counted(metric: CountMetric) -> Mask:
    """The cells of a paired table that are in the metric's denominator."""
    counted: Mask = samples_of(metric, None)[0, CELL_IN_A]
    return counted


def _wins(metric: CountMetric, sums: Array) -> Array:
    """The rows in which model a alone is right, and those in which model b alone is."""
    counted = sums * _counted(metric)
    (a_found, a_alarms), (b_found, b_alarms) = counted[ONLY_A], counted[ONLY_B]
    return np.array([a_found + b_alarms, b_found + a_alarms])


def _mcnemar(metric: CountMetric, table: PairedTable, effect: DesignEffect) -> float:
    """McNemar's exact test: where just one model is right, is it each as often as a coin says?"""
    from scipy.special import betainc

    wins = _wins(metric, table.sums)
    if not wins.any():
        return 1.0
    unit = _wins(metric, table.squares).sum() * effect.ratio / wins.sum()  # of one effective row
    fewer, more = sorted(wins / unit)
    return effect.corrected(min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0))


def least_distance(share: Numeric, rows: Numeric, tail: float) -> Array:
    """How far a difference may fall just because the other model alone is right more often.

    That is the way from this ``share`` of the effective rows to its upper limit by Wilson.

    >>> least_distance(0, 50, 0.025).round(3)
    np.float64(0.071)
    """
    distance: Array = wilson(share * rows, (1 - share) * rows, z_of(tail)) - share
    return distance


def _with_least_distances(
    difference: Estimate, metric: CountMetric, table: PairedTable, effect: DesignEffect, tail: float
) -> Estimate:
    """MOVER's limits, widened where the models disagree on too few rows to be so sure (ours)."""
    total, squares = table.sums @ _counted(metric), table.squares @ _counted(metric)
    rows, wins = total**2 / squares / effect.inflation(tail), _wins(metric, table.sums)
    up, down = least_distance(np.minimum(wins / total, 1), rows, tail).tolist()
    low = min(difference.low, max(difference.value - down, -1))
    return replace(difference, low=low, high=max(difference.high, min(difference.value + up, 1)))


def _influences(metric: CountMetric, table: PairedTable, prevalence: float | None) -> Array:
    """Those of a row in each of the table's cells: on model a, on model b and on the difference.

    A row's influence on a model's metric is the metric's slope in the cell that the row falls in.
    """
    both = Cells(*np.array(table.matrices).T)
    of_a, of_b = np.array(slopes_of(metric, both, prevalence)).T
    on_a, on_b = of_a[CELL_IN_A], of_b[CELL_IN_B]
    return np.array([on_a, on_b, on_a - on_b])


class PairedEffects(NamedTuple):
    a: DesignEffect = NO_EFFECT
    b: DesignEffect = NO_EFFECT
    difference: DesignEffect = NO_EFFECT


def _paired_effects(
    metric: CountMetric, table: PairedTable, prevalence: float | None
) -> PairedEffects:
    """The design effects of each model's metric and of their difference."""
    if table.products is None:
        return PairedEffects()
    sums = CellSums(table.sums, table.squares, table.products)
    samples = samples_of(metric, prevalence)
    in_either = samples[:, CELL_IN_A] | samples[:, CELL_IN_B]
    influences = _influences(metric, table, prevalence)
    effects = sums.effect(influences, list(in_either), rests_on_rarer_class(metric))
    return PairedEffects(*map(effects.at, range(3)))


def _count_correlation(
    metric: CountMetric, table: PairedTable, effects: PairedEffects, inference: Inference
) -> float:
    """The correlation of a metric between the models, by the delta method."""
    # Half a row more wherever they disagree: none in a sample does not mean none at all (ours).
    # They may disagree on a whole subject, so it is half an effective row, at the largest effect.
    ratios = np.array([effect.ratio for effect in effects])
    largest, is_split = ratios.max(), CELL_IN_A != CELL_IN_B
    total, squares = (sums.reshape(4, 2).sum(axis=0) for sums in (table.sums, table.squares))
    units = np.tile(squares / np.where(total > 0, total, 1), 4)  # the weight of a row of its class
    half = is_split * largest / 2
    padded = replace(table, sums=table.sums + half * units)
    squared = _influences(metric, padded, inference.prevalence) ** 2
    seen, added = squared @ table.squares, squared @ (half * units**2)
    return correlation_of(*(seen * ratios + added * largest))
