"""Two models' predictions on the same rows, counted side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import add

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import CELLS, Cells, ClassSums, Counts, Weights
from fourfold.stats.cluster_sums import Clusters, add_if_any
from fourfold.stats.clustering import Clustering
from fourfold.stats.design import Design

# Each model's cell for the positives and then the negatives, in the order of a table's cells.
CELLS_OF_A = ["tp", "tp", "fn", "fn", "fp", "fp", "tn", "tn"]
CELLS_OF_B = ["tp", "fn", "tp", "fn", "fp", "tn", "fp", "tn"]


@dataclass(frozen=True)
class PairedTable:
    """The positives and the negatives, by which of the models a and b flag them."""

    both: ClassSums[float]
    only_a: ClassSums[float]
    only_b: ClassSums[float]
    neither: ClassSums[float]
    rows: int = field(default=0, compare=False)  # with their frequencies, but not their weights
    products: Array | None = field(default=None, compare=False)  # with clusters, as in CellSums

    @classmethod
    def of(
        cls,
        actual: Mask,
        a: Mask,
        b: Mask,
        weights: Weights | None,
        clusters: Clusters | None = None,
    ) -> "PairedTable":
        # Each row's place in a table by a's answer, b's answer and the actual class.
        places = a.view(np.uint8) * 4 + b.view(np.uint8) * 2 + actual

        def sums(amounts: Array | None) -> list[ClassSums[float]]:
            table = np.bincount(places, amounts, 8).astype(float).reshape(4, 2).tolist()
            return [ClassSums(positives, negatives) for negatives, positives in table]

        cells = sums(weights.mass if weights else None)
        if weights and weights.weighted:
            pairs = zip(cells, sums(weights.squares), strict=True)
            cells = [replace(cell, squared_weights=squares) for cell, squares in pairs]
        neither, only_b, only_a, both = cells
        frequency = weights.frequency if weights else None
        rows = len(actual) if frequency is None else int(frequency.sum())
        if clusters is None:
            return cls(both, only_a, only_b, neither, rows)
        cell = (~actual).view(np.uint8) * 4 + (~a).view(np.uint8) * 2 + ~b
        products = clusters.products(clusters.table(cell, 8, weights and weights.mass))
        return cls(both, only_a, only_b, neither, rows, products)

    @property
    def cells(self) -> list[ClassSums[float]]:
        return [self.both, self.only_a, self.only_b, self.neither]

    @property
    def totals(self) -> ClassSums[float]:
        return self.both + self.only_a + self.only_b + self.neither

    @property
    def matrices(self) -> tuple[Cells, Cells]:
        """Model a's and model b's."""
        a = Cells(*(self.both + self.only_a).classes, *(self.only_b + self.neither).classes)
        b = Cells(*(self.both + self.only_b).classes, *(self.only_a + self.neither).classes)
        return a, b

    def sides(self) -> Iterator[tuple[Counts, Design]]:
        """Each model's matrix on these rows, with its design."""
        squared = PairedTable(
            *(self.both.squares, self.only_a.squares, self.only_b.squares, self.neither.squares)
        )
        for cells, squares, names in zip(
            self.matrices, squared.matrices, (CELLS_OF_A, CELLS_OF_B), strict=True
        ):
            counts = Counts(cells, squares if self.totals.weighted else None)
            if self.products is None:
                yield counts, Design()
            else:
                merging = np.array(CELLS)[:, None] == names
                yield (
                    counts,
                    Design(Clustering.of_matrix(counts, merging @ self.products @ merging.T)),
                )

    @property
    def is_nested(self) -> bool:
        """Whether one model flags every row that the other does, and more."""
        return any(self.only_a.classes) != any(self.only_b.classes)

    def __add__(self, other: "PairedTable") -> "PairedTable":
        both, only_a, only_b, neither = map(add, self.cells, other.cells)
        products = add_if_any(self.products, other.products)
        return PairedTable(both, only_a, only_b, neither, self.rows + other.rows, products)
