"""One model's clusters along its thinned curve: the design effect at every threshold.

The rows are read as a sparse table, with a line for each cluster and two columns, for the positives
and the negatives, for each step of the curve. All the rows of a step share its residual.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import cumulative_sum
from fourfold.core.row_order import order_of
from fourfold.stats.cluster_sums import Clusters, ClusterSums, ResidualSums
from fourfold.stats.sums import Sums, SumsBy

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def columns_of(rows: Rows, laxest: Array, lower_is_positive: bool) -> Array:
    """Each row's column, where each step ends at one of the ``laxest`` scores."""
    if not len(rows.scores):
        return np.zeros(0, np.int32)
    order, ordered = order_of(rows.scores, lower_is_positive)
    if lower_is_positive:
        flagged = ordered.searchsorted(laxest, side="right")
    else:
        flagged = len(ordered) - ordered[::-1].searchsorted(laxest)
    flagged[-1] = len(ordered)  # a file that has changed is found out by its counts
    columns = np.empty(len(order), np.int32)
    columns[order] = 2 * np.arange(len(laxest), dtype=np.int32).repeat(np.diff(flagged, prepend=0))
    columns += ~rows.actual
    return columns


def sparse_table(rows: Rows, clusters: Clusters, columns: Array, steps: int) -> "csr_array":
    from scipy.sparse import csr_array

    mass = rows.weights.mass if rows.weights else np.ones(len(columns))
    places = clusters.of_row.astype(np.int32), columns
    return csr_array((mass, places), shape=(clusters.size, 2 * steps))


def in_columns(sums: ClassSums[Array]) -> Array:
    return np.column_stack(sums.classes).ravel()


@dataclass(frozen=True)
class CurveSums(Sums):
    products: Array  # of the four cells, at each entry of the curve
    bin_products: Array  # of the positives and the negatives, in each calibration bin
    scores: ClusterSums


@dataclass(frozen=True)
class CurveSteps:
    """What is known of each step of a model's curve before the rows are read."""

    laxest: Array  # score
    lower_is_positive: bool
    residuals: Mapping[str, ClassSums[Array]]  # by metric
    bins: Array | None  # of the calibration curve, if there is one

    def sums(self, rows: Rows, clusters: Clusters) -> CurveSums:
        steps = len(self.laxest)
        columns = columns_of(rows, self.laxest, self.lower_is_positive)
        table = sparse_table(rows, clusters, columns, steps)
        squares = np.bincount(columns, rows.weights and rows.weights.squares, 2 * steps)
        squares = squares.reshape(steps, 2).astype(float)
        of_class = np.tile(np.eye(2), (steps, 1))
        totals = table @ of_class
        residuals: SumsBy[str, ResidualSums] = SumsBy()
        for key, of_step in self.residuals.items():
            each = in_columns(of_step)
            sums = table @ np.column_stack([of_class * each[:, None], each**2])
            of_rows = (squares * each.reshape(steps, 2) ** 2).sum(axis=0)
            residuals[key] = clusters.residual_sums(sums[:, :2], of_rows, sums[:, 2])
        return CurveSums(
            products=_products_along(table, totals),
            bin_products=np.zeros(0) if self.bins is None else _products_in(table, self.bins),
            scores=ClusterSums(clusters.classes(totals, squares.sum(axis=0)), residuals),
        )


def _products_along(table: "csr_array", totals: Array) -> Array:
    """The products of the clusters' cells as the threshold moves.

    When it flags a weight w more of a cluster's positives, ΣTP² gains w(2TP − w), ΣTP × FP gains
    w × FP, and ΣTP times a class total gains w times the cluster's. Negatives do likewise. FN and
    TN are summed in the same way from the lax end, since subtracting would lose a few misses.
    """
    weight, lengths = table.data, np.diff(table.indptr)
    columns = table.indices.astype(np.intp)
    is_negative = (columns & 1).astype(bool)
    positives, negatives = (total.repeat(lengths) for total in totals.T)
    earlier = (cumulative_sum(total)[:-1].repeat(lengths) for total in totals.T)
    negative_weight = weight * is_negative
    tp = (weight - negative_weight).cumsum() - next(earlier)
    fp = negative_weight.cumsum() - next(earlier)

    def gained(factor: Array, *, backwards: bool = False) -> Array:
        """Along the curve, by the positives' rows and by the negatives'."""
        sums = np.bincount(columns, weight * factor, table.shape[1]).reshape(-1, 2).T
        return cumulative_sum(sums[:, ::-1])[:, ::-1] if backwards else cumulative_sum(sums)

    def of_classes(positive: Array, negative: Array) -> tuple[Array, Array]:
        """For each row: that of its own class, and that of the other."""
        return np.where(is_negative, negative, positive), np.where(is_negative, positive, negative)

    own, other = of_classes(tp, fp)
    (tp_tp, fp_fp), tp_fp = gained(2 * own - weight), gained(other).sum(axis=0)
    own, other = of_classes(positives - tp, negatives - fp)  # which are laxer than the row
    fn_fn, tn_tn = gained(2 * own + weight, backwards=True)
    fn_tn = gained(other, backwards=True).sum(axis=0)
    (tp_p, fp_p), (tp_n, fp_n) = gained(positives), gained(negatives)
    tp_fn, tp_tn, fp_fn, fp_tn = tp_p - tp_tp, tp_n - tp_fp, fp_p - tp_fp, fp_n - fp_fp
    products = [
        [tp_tp, tp_fp, tp_fn, tp_tn],
        [tp_fp, fp_fp, fp_fn, fp_tn],
        [tp_fn, fp_fn, fn_fn, fn_tn],
        [tp_tn, fp_tn, fn_tn, tn_tn],
    ]
    return np.moveaxis(np.array(products), -1, 0)


def _products_in(table: "csr_array", bins: Array) -> Array:
    """The products of the clusters' positives and negatives within each bin."""
    of_entry = bins.repeat(2).take(table.indices)
    is_first = np.diff(of_entry, prepend=-1) != 0
    is_first[table.indptr[:-1][np.diff(table.indptr) > 0]] = True
    within = Clusters(is_first.cumsum() - 1, int(is_first.sum()), of_entry[is_first], bins[-1] + 1)
    return within.products(within.table(table.indices & 1, 2, table.data))
