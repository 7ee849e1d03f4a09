"""Weighted rows as so many equally heavy ones that would say as much.

The effective rows of weighted counts are ours: see "Weights" in docs/methods.md.
"""

from collections.abc import Sequence

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import BY_CLASS, BY_VERDICT, CELLS, Cells, ClassSums, Counts
from fourfold.core.definitions import CountMetric
from fourfold.stats.proportions import Proportion

_BORROWED_ROWS = 20
_HALF_UP = 1e-6  # so that the last digit of scaled weights cannot decide how a half is rounded


def effective_rows(totals: ClassSums[Numeric]) -> ClassSums[Array]:
    """(Σw)² / Σw² for each class: as many equally heavy rows would say as much."""
    positives = ratio(totals.positives**2, totals.squares.positives)
    negatives = ratio(totals.negatives**2, totals.squares.negatives)
    return ClassSums(np.nan_to_num(positives), np.nan_to_num(negatives))


def unit_weights(counts: Counts) -> Cells:
    """The weight of one effective row in each cell, Σw² / Σw.

    A few rows usually miss the heavy ones, and so understate it. So each cell borrows rows from
    its class. Among labels that were sampled by a judge's verdict, though, a miss that the
    sample lacks would weigh as much as a true negative.
    """
    if not counts.weighted:
        return Cells(1, 1, 1, 1)
    of_class = _borrowed_units(counts, BY_CLASS)
    if all(map(np.all, counts.cells)):
        return of_class
    by_verdict = _weigh_alike(counts, BY_VERDICT) & ~_weigh_alike(counts, BY_CLASS)
    pairs = zip(of_class, _borrowed_units(counts, BY_VERDICT), strict=True)
    return Cells(*(np.where(by_verdict, np.maximum(a, b), a) for a, b in pairs))


def proportions_of(metrics: Sequence[CountMetric], counts: Counts) -> list[Proportion]:
    """The effective rows above and beside each proportion's line."""
    total = Cells(*(np.asarray(cell, np.float64) for cell in counts.cells)).total
    if not counts.weighted:
        return [Proportion(total(metric.numerator), total(metric.rest)) for metric in metrics]
    units = unit_weights(counts)
    # One more row in every cell, so that an empty but heavy one is not overlooked.
    weights = Cells(*map(np.add, counts.cells, units))
    squares = Cells(*map(np.multiply, weights, units))

    def of_sides(above: tuple[str, ...], beside: tuple[str, ...]) -> Proportion:
        hit, miss = (squares.total(side) / weights.total(side) for side in (above, beside))
        return Proportion(total(above) / hit, total(beside) / miss, miss / hit)

    return [of_sides(metric.numerator, metric.rest) for metric in metrics]


def proportion_of(metric: CountMetric, counts: Counts) -> Proportion:
    return proportions_of([metric], counts)[0]


def binomial_sample(metric: CountMetric, counts: Counts) -> tuple[int, int]:
    """The hits and the rows of a binomial sample with this proportion and its variance."""
    share = float(metric(counts.cells))
    hit, miss = counts.squares.total(metric.numerator), counts.squares.total(metric.rest)
    if 0 < share < 1:
        unit = ((1 - share) ** 2 * hit + share**2 * miss) / (share * (1 - share))
    else:
        unit = hit + miss
    rows = max(round(float(counts.cells.total(metric.denominator) ** 2 / unit) + _HALF_UP), 1)
    return round(share * rows + _HALF_UP), rows


def whole_rows(weight: Numeric, squares: Numeric) -> tuple[Array, Array]:
    """A whole number of equally heavy rows with about this variance, and the weight of one."""
    exact = ratio(weight**2, np.where(squares > 0, squares, np.nan))
    rows = np.where(weight > 0, np.fmax(np.floor(exact + 0.5 + _HALF_UP), 1), 0)
    return rows.astype(np.int64), weight / np.maximum(rows, 1)


def cautious_unit_weights(counts: Counts) -> Cells:
    """The weight of one effective row in each cell, however the labels were sampled.

    Each cell borrows from its class or its verdict, whichever the weights follow, or else both.
    """
    if not counts.weighted:
        return Cells(1, 1, 1, 1)
    by_class, by_verdict = _weigh_alike(counts, BY_CLASS), _weigh_alike(counts, BY_VERDICT)
    of_class, of_verdict = _borrowed_units(counts, BY_CLASS), _borrowed_units(counts, BY_VERDICT)
    if by_class == by_verdict:
        return Cells(*map(np.maximum, of_class, of_verdict))
    return of_class if by_class else of_verdict


def _unit(counts: Counts, names: tuple[str, ...], otherwise: Numeric) -> Array:
    weight, squares = counts.cells.total(names), counts.squares.total(names)
    return np.where((weight > 0) & (squares > 0), ratio(squares, weight), otherwise)


def _weigh_alike(counts: Counts, pairs: Sequence[tuple[str, str]]) -> Mask:
    """Whether the two cells of each pair have rows of one weight, as far as they have any."""
    units = ([_unit(counts, (name,), np.nan) for name in pair] for pair in pairs)
    first, second = (abs(a - b) > 1e-6 * a for a, b in units)
    alike: Mask = ~(first | second)
    return alike


def _borrowed_units(counts: Counts, pairs: Sequence[tuple[str, str]]) -> Cells:
    """A cell that looks lighter than its pair borrows some rows. An empty one has only those."""
    anyone, units = _unit(counts, CELLS, 1), {}
    for pair in pairs:
        usual = _unit(counts, pair, anyone)
        for name in pair:
            own, rows = _unit(counts, (name,), usual), counts.cells.total((name,)) / usual
            blended = (rows * own + _BORROWED_ROWS * usual) / (rows + _BORROWED_ROWS)
            units[name] = np.where(blended > own, blended, own)
    return Cells(**units)
