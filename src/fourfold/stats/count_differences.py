"""The difference between two models in a count metric: MOVER's interval, and any exact test."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.cluster_sums import CellSums, samples_of
from fourfold.stats.differences import Difference, correlation_of, square_and_add
from fourfold.stats.effective_rows import binomial_sample
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import Estimate, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.paired_table import CELLS_OF_A, CELLS_OF_B, PairedTable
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


def _counted(
    metric: CountMetric, positives: ClassSums[float], negatives: ClassSums[float]
) -> float:
    """The positives of one cell and the negatives of another, as far as the metric counts them."""
    on_positives = positives.positives if "tp" in metric.denominator else 0
    return on_positives + (negatives.negatives if "tn" in metric.denominator else 0)


def _wins(metric: CountMetric, a: ClassSums[float], b: ClassSums[float]) -> tuple[float, float]:
    """Where each model alone is right, from the rows that it alone flags."""
    return _counted(metric, positives=a, negatives=b), _counted(metric, positives=b, negatives=a)


def _mcnemar(metric: CountMetric, table: PairedTable, effect: DesignEffect) -> float:
    """McNemar's exact test: where just one model is right, is it each as often as a coin says?"""
    from scipy.special import betainc

    wins = _wins(metric, table.only_a, table.only_b)
    if not any(wins):
        return 1.0
    squares = sum(_wins(metric, table.only_a.squares, table.only_b.squares))
    unit = squares * float(effect.ratio) / sum(wins)  # the weight of one effective row
    fewer, more = sorted(weight / unit for weight in wins)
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
    totals = table.totals
    total = _counted(metric, totals, totals)
    rows = total**2 / _counted(metric, totals.squares, totals.squares) / effect.inflation(tail)
    wins = np.array(_wins(metric, table.only_a, table.only_b))
    up, down = least_distance(np.minimum(wins / total, 1), rows, tail).tolist()
    low = min(difference.low, max(difference.value - down, -1))
    return replace(difference, low=low, high=max(difference.high, min(difference.value + up, 1)))


def _influences(
    metric: CountMetric, table: PairedTable, prevalence: float | None
) -> tuple[Array, Array]:
    """Each model's slope for the positives and for the negatives, in the order of the cells."""
    a, b = (slopes_of(metric, cells, prevalence) for cells in table.matrices)
    on_a = np.array([[a.tp, a.tp, a.fn, a.fn], [a.fp, a.fp, a.tn, a.tn]])
    on_b = np.array([[b.tp, b.fn, b.tp, b.fn], [b.fp, b.tn, b.fp, b.tn]])
    return on_a, on_b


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
    amounts = ClassSums.joined(table.cells, np.array)
    sums = CellSums(np.ravel(amounts.classes), np.ravel(amounts.squares.classes), table.products)
    samples = [
        np.isin(CELLS_OF_A, cells) | np.isin(CELLS_OF_B, cells)
        for cells in samples_of(metric, prevalence)
    ]
    on_a, on_b = _influences(metric, table, prevalence)
    return PairedEffects(*(sums.effect(on.ravel(), samples) for on in (on_a, on_b, on_a - on_b)))


def _count_correlation(
    metric: CountMetric, table: PairedTable, effects: PairedEffects, inference: Inference
) -> float:
    """The correlation of a metric between the models, by the delta method.

    A row's influence on a model's metric is the metric's slope in the cell that the row falls in.
    """
    # Half a row more wherever they disagree: none in a sample does not mean none at all (ours).
    # They may disagree on a whole subject, so it is half an effective row, at the largest effect.
    totals, largest = table.totals, max(float(effect.ratio) for effect in effects)
    units = np.nan_to_num(list(map(ratio, totals.squares.classes, totals.classes))).tolist()
    half = ClassSums(largest / 2, largest / 2).rescaled(*units)
    padded = replace(table, only_a=table.only_a + half, only_b=table.only_b + half)
    on_a, on_b = _influences(metric, padded, inference.prevalence)

    def of_rows(influences: Array, some: PairedTable) -> Array:
        positive, negative = influences
        amounts = ClassSums.joined(some.cells, np.array)
        return ClassMoments.of(positive, negative, amounts).variance_about(0, 0)

    def variance(influences: Array, effect: DesignEffect) -> Numeric:
        seen = of_rows(influences, table)
        return of_rows(influences, padded) * largest - seen * (largest - effect.ratio)

    return correlation_of(*map(variance, (on_a, on_b, on_a - on_b), effects))
