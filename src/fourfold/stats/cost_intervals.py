"""The interval of the cost of a row, where rows have their own amounts.

A sum of a few skewed amounts is skewed, so the limits are a gamma distribution's. The upper one
allows for one more mistake (Fay and Feuer 1997), of an amount that is among the largest in its
class (ours): see "Money" in docs/methods.md.
"""

from dataclasses import dataclass

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import Cells, Weights
from fourfold.stats.cluster_sums import Clusters, cell_of_row
from fourfold.stats.costs import CostByRow
from fourfold.stats.effects import (
    NO_EFFECT,
    ClusterSizes,
    DesignEffect,
    ResidualSquares,
    design_effect,
)
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.sums import Sums

_POSITIVE = np.array([1.0, 0, 1, 0])  # which of TP, FP, FN and TN
_NEGATIVE = 1 - _POSITIVE
_CLASSES = np.array([_POSITIVE, _NEGATIVE])
_ENOUGH_ROWS = 20  # of a class in a group, to show how large its amounts get


@dataclass(frozen=True)
class CostSums(Sums):
    """With weights w and amounts c, by group and then by cell. Batches add up."""

    w: Array
    wc: Array
    w2: Array
    w2c: Array
    w2c2: Array
    cubes: Array  # Σ(wc)³ of the positives and of the negatives, over the subjects if there are any
    # 8 × 8: over the subjects, the products of their Σwc and their Σw in each cell
    products: Array | None

    @classmethod
    def of(
        cls,
        actual: Mask,
        flagged: Mask,
        amounts: Array,
        weights: Weights | None,
        codes: Array,
        groups: int,
        subjects: Array | None,
    ) -> "CostSums":
        cells = cell_of_row(actual, flagged)
        places = 4 * codes + cells
        weights = weights or Weights(np.ones(len(actual)))
        mass, squares = weights.mass, weights.squares
        costs = mass * amounts
        columns = (mass, costs, squares, squares * amounts, squares * amounts**2)
        sums = [np.bincount(places, one, 4 * groups).reshape(groups, 4) for one in columns]
        if subjects is None:
            own = amounts if weights.weight is None else amounts * weights.weight
            cubes = np.bincount(places, costs * own**2, 4 * groups).reshape(groups, 4)
            by_class, products = cubes @ _CLASSES.T, None
        else:
            clusters = Clusters.of(subjects, codes, groups)
            table = np.hstack([clusters.table(cells, 4, column) for column in (costs, mass)])
            by_class = np.stack([clusters.total(one**3) for one in _CLASSES @ table[:, :4].T], -1)
            products = clusters.products(table)
        w, wc, w2, w2c, w2c2 = sums
        return cls(w, wc, w2, w2c, w2c2, by_class, products)

    @property
    def cells(self) -> Cells:
        return Cells(*self.w.T)

    @property
    def amounts(self) -> Cells:
        return Cells(*self.wc.T)

    def of_subjects(self, per_amount: Numeric, per_row: Numeric) -> Array:
        """Over the subjects, the square of Σw(per_amount × c + per_row), with those by cell."""
        assert self.products is not None
        factors = np.hstack([np.broadcast_to(f, self.w.shape) for f in (per_amount, per_row)])
        total: Array = np.einsum("gi,gij,gj->g", factors, self.products, factors)
        return total

    def of_rows(self, per_amount: Array, per_row: Array) -> Array:
        """The same over the rows."""
        squares = per_amount**2 * self.w2c2 + 2 * per_amount * per_row * self.w2c
        total: Array = (squares + per_row**2 * self.w2).sum(axis=-1).clip(0)
        return total

    def large_amount(self, chosen: Array) -> Array:
        """Σ(wc)³ / Σ(wc)² in one class, which is near the largest where they are skewed."""
        squares = self.w2c2 @ chosen if self.products is None else self.of_subjects(chosen, 0)
        cubes = self.cubes[:, 0 if chosen is _POSITIVE else 1]
        return np.asarray(np.nan_to_num(ratio(cubes, squares)))


@np.errstate(divide="ignore", invalid="ignore")
def cost_estimates(
    metric: CostByRow,
    sums: CostSums,
    overall: CostSums,
    held_out: Cells | None,
    inference: Inference,
) -> EstimateArrays:
    """For each group. ``held_out`` has the amounts to expect, if these rows chose the threshold."""
    cells, amounts, prevalence = sums.cells, sums.amounts, inference.prevalence
    value, total = metric.value(cells, amounts, prevalence), cells.total()
    of_fp, of_fn = (ratio(price, total) for price in metric.prices.at(cells, prevalence))

    # A row's influence is its own cost less the mean, which is its class's at a given prevalence.
    if prevalence:
        positive = of_fn * ratio(amounts.fn, cells.tp + cells.fn)
        negative = of_fp * ratio(amounts.fp, cells.fp + cells.tn)
    else:
        positive = negative = np.asarray(ratio(value, total))
    per_amount = np.stack([0 * value, of_fp, of_fn, 0 * value], -1)
    per_row = -np.stack([positive, negative, positive, negative], -1)
    effect = NO_EFFECT if sums.products is None else _effect(sums, per_amount, per_row)
    variance = sums.of_rows(per_amount, per_row) * effect.ratio

    one_more = np.maximum(
        of_fn * _one_more(sums, overall, _POSITIVE),
        of_fp * _one_more(sums, overall, _NEGATIVE),
    )
    expected = value if held_out is None else metric.value(cells, held_out, prevalence)
    z = effect.critical_value(inference.tail)
    low = _gamma_quantile(value, variance, -z)
    more = expected - value + one_more
    high = _gamma_quantile(value + more, variance + more * one_more, z)
    method = inference.design.named("gamma") + ("" if held_out is None else "+held_out")
    return EstimateArrays(value, np.minimum(low, value), np.maximum(high, value), method)


def _one_more(sums: CostSums, overall: CostSums, chosen: Array) -> Array:
    own, rows = sums.large_amount(chosen), ratio((sums.w @ chosen) ** 2, sums.w2 @ chosen)
    return np.where(rows >= _ENOUGH_ROWS - 1e-6, own, np.maximum(own, overall.large_amount(chosen)))


def _effect(sums: CostSums, per_amount: Array, per_row: Array) -> DesignEffect:
    def sizes(chosen: Array) -> ClusterSizes:
        return ClusterSizes(sums.w @ chosen, sums.w2 @ chosen, sums.of_subjects(0, chosen))

    squares = ResidualSquares(
        of_clusters=sums.of_subjects(per_amount, per_row),
        of_rows=sums.of_rows(per_amount, per_row),
        informative=ratio(np.vecdot(per_amount, sums.wc) ** 2, sums.of_subjects(per_amount, 0)),
    )
    return design_effect(squares, [sizes(_POSITIVE), sizes(_NEGATIVE)], sizes(np.ones(4)))


def _gamma_quantile(mean: Array, variance: Array, z: Numeric) -> Array:
    """The quantile that lies as far out as a normal deviate of z does."""
    from scipy.special import gammaincinv, ndtr

    scale = variance / mean
    return np.where(scale > 1e-14 * mean, scale * gammaincinv(mean / scale, ndtr(z)), mean)
