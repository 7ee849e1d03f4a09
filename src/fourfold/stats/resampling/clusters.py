"""Resamples and folds that keep the rows of a cluster together.

A cluster's lot depends on what its rows hold and not on its id, so neither new ids nor another
order of the rows changes a result.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from fourfold.base.arrays import Array, ratio
from fourfold.base.counts import ClassSums
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts, accumulated
from fourfold.stats.cluster_curve import columns_of, sparse_table
from fourfold.stats.cluster_sums import Clusters
from fourfold.stats.resampling.amounts import with_costs

if TYPE_CHECKING:
    from numpy.random import Generator

_LOTS = 512  # the clusters are dealt into this many, so that folds cost the same for any number


def _scrambled(bits: Array) -> Array:
    """Numbers that look random, with the constants of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def tickets_of(rows: Rows, clusters: Clusters, shares: Iterable[Array]) -> Array:
    """A number for each cluster that is as good as random, but the same for two that are alike.

    ``shares`` has the rows' weights and their costs, each over the largest, so no unit matters.
    """
    bits = (rows.scores + np.float64(0)).view(np.uint64) + rows.actual
    for share in shares:  # rounded, and adding nothing where all are equal
        rounded = share.astype(np.float32).view(np.uint32) ^ np.float32(1).view(np.uint32)
        bits += _scrambled(rounded.astype(np.uint64))
    # A negative that scores zero must add something too.
    of_row, weights = np.maximum(_scrambled(bits), 1), rows.weights
    if weights and weights.frequency is not None:
        of_row *= weights.frequency.astype(np.uint64)
    tickets = np.zeros(clusters.size, np.uint64)
    np.add.at(tickets, clusters.of_row, of_row)
    return tickets


class LotDealer:
    """Deals clusters into lots by their tickets, batch after batch.

    Those that are alike must not all share a lot, so the n-th with a ticket gets a lot by that n.
    Which of them comes first changes nothing, as long as they all come to one dealer.
    """

    def __init__(self, laxest: Array, lower_is_positive: bool) -> None:
        self._laxest, self._lower_is_positive = laxest, lower_is_positive
        self._tickets, self._times = np.zeros(0, np.uint64), np.zeros(0, np.int64)  # so far

    def lots_of(self, rows: Rows, clusters: Clusters, tickets: Array) -> Array:
        """Each lot's positives and negatives at each step of a curve, and then any costs."""
        drawn = _scrambled(tickets + _scrambled(self._earlier_twins(tickets).astype(np.uint64)))
        lots = Clusters((drawn % _LOTS).astype(np.intp).take(clusters.of_row), _LOTS)
        columns = columns_of(rows, self._laxest, self._lower_is_positive)
        sums = [rows.weights and rows.weights.mass, *([] if rows.costs is None else [rows.costs])]
        return np.hstack([lots.table(columns, 2 * len(self._laxest), of_rows) for of_rows in sums])

    def _earlier_twins(self, tickets: Array) -> Array:
        """For each cluster, how many with its ticket were dealt before it."""
        known = len(self._tickets)
        self._tickets, kinds = np.unique(np.append(self._tickets, tickets), return_inverse=True)
        before = np.zeros(len(self._tickets), np.int64)
        before[kinds[:known]], kinds = self._times, kinds[known:]
        now = np.bincount(kinds, minlength=len(before))
        self._times, earlier = before + now, before[kinds]
        twins = np.flatnonzero(now[kinds] > 1)
        twins = twins[kinds[twins].argsort()]
        earlier[twins] += np.arange(len(twins)) - kinds[twins].searchsorted(kinds[twins])
        return earlier


def _counted(whole: CumulativeCounts, drawn: Array) -> CumulativeCounts:
    """From resamples of a table's columns."""
    amounts = ClassSums(drawn[:, 0::2], drawn[:, 1::2])
    if whole.weighted:
        units = np.nan_to_num([*map(ratio, whole.amounts.squares.classes, whole.amounts.classes)])
        amounts = ClassSums(*amounts.classes, amounts.rescaled(*units, squares=False))
    return CumulativeCounts.of(amounts, whole.scores)


class LotResampler:
    """Draws what ``RowResampler`` does for a threshold's choice, but by whole clusters."""

    def __init__(self, whole: CumulativeCounts, lots: Array) -> None:
        self._whole, self._lots = whole, lots[lots.any(axis=1)]

    def poisson(self, random: "Generator", draws: int) -> CumulativeCounts:
        return self._taken(random.poisson(1, (draws, len(self._lots))))

    def folds(
        self, random: "Generator", folds: int, repeats: int
    ) -> tuple[CumulativeCounts, CumulativeCounts]:
        in_turn = np.tile(np.arange(len(self._lots)) % folds, (repeats, 1))
        fold_of_lot = random.permuted(in_turn, axis=1)
        held_out = (fold_of_lot[:, None] == np.arange(folds)[:, None]).reshape(folds * repeats, -1)
        return self._taken(~held_out), self._taken(held_out)

    def _taken(self, times: Array) -> CumulativeCounts:
        counts, costs = np.hsplit(times.astype(float) @ self._lots, [2 * len(self._whole.scores)])
        drawn = _counted(self._whole, counts)
        if not costs.size:
            return drawn
        return with_costs(drawn, accumulated(ClassSums(costs[:, 0::2], costs[:, 1::2])))


class ClusterResampler:
    """Draws whole clusters with replacement, for a bootstrap."""

    def __init__(
        self, whole: CumulativeCounts, rows: Rows, clusters: Clusters, lower: bool
    ) -> None:
        columns = columns_of(rows, whole.scores, lower)
        mass = np.bincount(clusters.of_row, rows.weights and rows.weights.mass, clusters.size)
        in_order = np.lexsort([mass, _scrambled(tickets_of(rows, clusters, ()))])
        self._table = sparse_table(rows, clusters, columns, len(whole.scores))[in_order]
        self._whole, self.counts_a_draw = whole, sum(self._table.shape)

    def bootstrap(self, random: "Generator", draws: int) -> CumulativeCounts:
        size = self._table.shape[0]
        times = random.multinomial(size, np.full(size, 1 / size), draws)
        return _counted(self._whole, times @ self._table)
