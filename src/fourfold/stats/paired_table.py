"""Two models' predictions on the same rows, counted side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import Cells, Counts, Weights
from fourfold.stats.cluster_sums import Clusters, cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.design import Design
from fourfold.stats.sums import Sums

# The eight cells of a table, by where their rows are in each model's matrix: TP, FP, FN or TN.
CELL_IN_A = np.array([0, 1, 0, 1, 2, 3, 2, 3])
CELL_IN_B = np.array([0, 1, 2, 3, 0, 1, 2, 3])
# The positives and then the negatives that just one model flags.
ONLY_A, ONLY_B = [2, 3], [4, 5]


@dataclass(frozen=True)
class PairedTable(Sums):
    """The positives and the negatives that both models flag, only a, only b, and neither."""

    sums: Array
    squared_weights: Array | None
    rows: int  # with their frequencies, but not their weights
    products: Array | None  # with clusters, as in ``CellSums``

    @classmethod
    def of(
        cls,
        actual: Mask,
        a: Mask,
        b: Mask,
        weights: Weights | None,
        clusters: Clusters | None = None,
    ) -> "PairedTable":
        cells, mass = 4 * (~a).view(np.uint8) + cell_of_row(actual, b), weights and weights.mass
        frequency = weights and weights.frequency
        return cls(
            np.bincount(cells, mass, 8).astype(float),
            np.bincount(cells, weights.squares, 8) if weights and weights.weighted else None,
            len(actual) if frequency is None else int(frequency.sum()),
            clusters and clusters.products(clusters.table(cells, 8, mass)),
        )

    @property
    def squares(self) -> Array:
        return self.sums if self.squared_weights is None else self.squared_weights

    @property
    def matrices(self) -> tuple[Cells, Cells]:
        """Model a's and model b's."""
        return _merged(self.sums, CELL_IN_A), _merged(self.sums, CELL_IN_B)

    def sides(self) -> Iterator[tuple[Counts, Design]]:
        """Each model's matrix on these rows, with its design."""
        for cells in (CELL_IN_A, CELL_IN_B):
            squares = None if self.squared_weights is None else _merged(self.squares, cells)
            counts, design = Counts(_merged(self.sums, cells), squares), Design()
            if self.products is not None:
                merging = np.eye(4)[cells]
                design = Design(Clustering.of_matrix(counts, merging.T @ self.products @ merging))
            yield counts, design

    @property
    def is_nested(self) -> bool:
        """Whether one model flags every row that the other does, and more."""
        return bool(self.sums[ONLY_A].any() != self.sums[ONLY_B].any())


def _merged(sums: Array, cells: Array) -> Cells:
    return Cells(*np.bincount(cells, sums).tolist())
