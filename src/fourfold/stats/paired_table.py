"""Two models' predictions on the same rows, and the tests that need them side by side."""

from dataclasses import dataclass, replace
from operator import add

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import Cells, ClassSums, Weights
from fourfold.core.definitions import CountMetric
from fourfold.stats.design import Design
from fourfold.stats.differences import correlation_of
from fourfold.stats.estimate import Inference

_STEP = 1e-20


@dataclass(frozen=True)
class PairedTable:
    """The positives and the negatives, by which of the models a and b flag them."""

    both: ClassSums[float]
    only_a: ClassSums[float]
    only_b: ClassSums[float]
    neither: ClassSums[float]

    @classmethod
    def of(cls, actual: Mask, a: Mask, b: Mask, weights: Weights | None) -> "PairedTable":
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
        return cls(both, only_a, only_b, neither)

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

    @property
    def is_nested(self) -> bool:
        """Whether one model flags every row that the other does, and more."""
        return any(self.only_a.classes) != any(self.only_b.classes)

    def __add__(self, other: "PairedTable") -> "PairedTable":
        return PairedTable(*map(add, self.cells, other.cells))


def mcnemar(metric: CountMetric, table: PairedTable, design: Design) -> float:
    """McNemar's exact test: where just one model is right, is it each as often as a coin says?"""
    from scipy.special import betainc

    def counted(positives: ClassSums[float], negatives: ClassSums[float]) -> float:
        on_positives = positives.positives if "tp" in metric.denominator else 0
        return on_positives + (negatives.negatives if "tn" in metric.denominator else 0)

    a, b = table.only_a, table.only_b
    wins = counted(positives=a, negatives=b), counted(positives=b, negatives=a)
    if not any(wins):
        return 1.0
    squares = counted(a.squares, b.squares) + counted(b.squares, a.squares)
    fewer, more = sorted(design.discordant_rows(wins, squares))
    return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0)


def count_correlation(metric: CountMetric, table: PairedTable, inference: Inference) -> float:
    """The correlation of a metric between the models, by the delta method.

    A row's influence on a model's metric is the metric's slope in the cell that the row falls in.
    """
    # Half a row more wherever they disagree: none in a sample does not mean none at all (ours).
    totals = table.totals
    units = np.nan_to_num(list(map(ratio, totals.squares.classes, totals.classes))).tolist()
    half = ClassSums(0.5, 0.5).rescaled(*units)
    table = replace(table, only_a=table.only_a + half, only_b=table.only_b + half)

    prevalence = inference.prevalence if metric.depends_on_prevalence else None
    a, b = (_slopes(metric, cells, prevalence) for cells in table.matrices)
    # For the positives and for the negatives, in the order of the table's cells.
    on_a = np.array([[a.tp, a.tp, a.fn, a.fn], [a.fp, a.fp, a.tn, a.tn]])
    on_b = np.array([[b.tp, b.fn, b.tp, b.fn], [b.fp, b.tn, b.fp, b.tn]])
    amounts = ClassSums.joined(table.cells, np.array)

    def variance(influences: Array) -> Numeric:
        positive, negative = influences
        return inference.design.moments(positive, negative, amounts).variance_about(0, 0)

    return correlation_of(variance(on_a), variance(on_b), variance(on_a - on_b))


def _slopes(metric: CountMetric, cells: Cells, prevalence: float | None) -> Cells:
    """The derivative in each cell. A step along the imaginary axis gives it with no rounding."""
    sizes = np.array(cells)
    tp, fp, fn, tn = sizes[:, None] * (1 + 1j * _STEP * np.eye(4))
    with np.errstate(divide="ignore", invalid="ignore"):
        if prevalence:
            positives, negatives = (tp + fn) / prevalence, (fp + tn) / (1 - prevalence)
            tp, fp, fn, tn = tp / positives, fp / negatives, fn / positives, tn / negatives
        slopes = metric.formula(tp, fp, fn, tn).imag / _STEP / sizes
    return Cells(*np.nan_to_num(slopes, posinf=0, neginf=0))
