"""Rows added up: by class, or into the four cells of a confusion matrix.

A row adds its weight × frequency to a sum. With sample weights, an interval also needs the sum of
weight² × frequency. So each type here says whether it is ``weighted``, and gives those sums as
``squares``. Without sample weights every weight is 1, and the squares are the counts themselves.

The fields of one object all have the same shape. They are numbers for one set of rows, or arrays
with an entry for each threshold, group or resample.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from fourfold.base.arrays import Array, Index, Mask, Numeric

N = TypeVar("N", bound=Numeric, covariant=True)
M = TypeVar("M", bound=Numeric)

CELLS = ("tp", "fp", "fn", "tn")
BY_CLASS = ("tp", "fn"), ("fp", "tn")
BY_VERDICT = ("tp", "fp"), ("fn", "tn")


class Weights(NamedTuple):
    """How much each row counts. Every entry is finite and above zero."""

    mass: Array  # what the row adds to a sum: weight × frequency
    weight: Array | None = None
    frequency: Array | None = None

    @classmethod
    def of(cls, weight: Array | None, frequency: Array | None) -> "Weights | None":
        factors = [factor for factor in (weight, frequency) if factor is not None]
        return cls(reduce(np.multiply, factors), weight, frequency) if factors else None

    @property
    def weighted(self) -> bool:
        """False if the masses are plain counts of rows."""
        return self.weight is not None

    @property
    def squares(self) -> Array:
        return self.mass if self.weight is None else self.mass * self.weight


@dataclass(frozen=True)
class ClassSums(Generic[N]):
    """The positives and the negatives among some rows.

    Among all the rows these are the class totals. Among the rows that a threshold flags, they are
    the true and the false positives.

    >>> total = ClassSums(3, 1) + ClassSums(1, 2, squared_weights=ClassSums(0.5, 4))
    >>> total.classes, total.squares.classes
    ((4, 3), (3.5, 5))
    """

    positives: N
    negatives: N
    squared_weights: "ClassSums[N] | None" = None

    @staticmethod
    def of_rows(actual: Mask, mass: Array, squares: Array | None = None) -> "ClassSums[Array]":
        """What each row adds to its own class, and zero for the other."""
        positives = mass * actual
        squared = None if squares is None else ClassSums.of_rows(actual, squares)
        return ClassSums(positives, mass - positives, squared)

    @staticmethod
    def joined(parts: "Sequence[ClassSums[N]]", join: Callable[[list[N]], M]) -> "ClassSums[M]":
        """``join`` applied to the parts' positives, to their negatives, and to their squares."""
        squared = None
        if any(part.weighted for part in parts):
            squared = ClassSums.joined([part.squares for part in parts], join)
        positives = join([part.positives for part in parts])
        return ClassSums(positives, join([part.negatives for part in parts]), squared)

    @property
    def weighted(self) -> bool:
        return self.squared_weights is not None

    @property
    def squares(self) -> "ClassSums[N]":
        return self.squared_weights or self

    @property
    def classes(self) -> tuple[N, N]:
        """The positives and the negatives, to do the same to both."""
        return self.positives, self.negatives

    def map(self, change: Callable[[N], M]) -> "ClassSums[M]":
        """Apply ``change`` to every sum, the squares too."""
        squared = self.squared_weights.map(change) if self.squared_weights else None
        return ClassSums(change(self.positives), change(self.negatives), squared)

    def at(self, index: Index) -> "ClassSums[Array]":
        """Some entries of the arrays."""
        return self.map(lambda sums: np.asarray(sums)[index])

    def rescaled(
        self: "ClassSums[M]", positive: Numeric, negative: Numeric, *, squares: bool = True
    ) -> "ClassSums[M]":
        """With each class's weights multiplied by a factor. Only intervals need the ``squares``."""
        squared = None
        if squares:
            squared = self.squares.rescaled(positive**2, negative**2, squares=False)
        return ClassSums(mul(self.positives, positive), mul(self.negatives, negative), squared)

    def __add__(self: "ClassSums[M]", other: "ClassSums[Numeric]") -> "ClassSums[M]":
        squared = None
        if self.weighted or other.weighted:
            squared = ClassSums(*map(add, self.squares.classes, other.squares.classes))
        positives, negatives = map(add, self.classes, other.classes)
        return ClassSums(positives, negatives, squared)


class Cells(NamedTuple):
    """True and false positives, and false and true negatives."""

    tp: Numeric
    fp: Numeric
    fn: Numeric
    tn: Numeric

    def total(self, names: tuple[str, ...] = CELLS) -> Numeric:
        """The sum of the named cells."""
        cells: list[Numeric] = [getattr(self, name) for name in names]
        return reduce(add, cells)

    @property
    def numbers(self) -> list[float]:
        """The cells of a single matrix as Python's numbers. Whole ones stay ``int``."""
        return [np.asarray(cell).item() for cell in self]

    def at(self, index: Index) -> "Cells":
        """Some entries of the arrays."""
        return Cells(*(np.asarray(cell)[index] for cell in self))


@dataclass(frozen=True)
class Counts:
    """One confusion matrix or many, with what their intervals need.

    >>> counts = Counts.of(flagged=ClassSums(3, 1), totals=ClassSums(4, 6))
    >>> (counts + counts).cells
    Cells(tp=6, fp=2, fn=2, tn=10)
    """

    cells: Cells
    squared_weights: Cells | None = None

    @classmethod
    def of(cls, flagged: ClassSums[Numeric], totals: ClassSums[Numeric]) -> "Counts":
        """The matrices in which these parts of the class totals are predicted positive."""
        tp, fp = flagged.classes
        cells = Cells(tp, fp, totals.positives - tp, totals.negatives - fp)
        return cls(
            cells, cls.of(flagged.squares, totals.squares).cells if totals.weighted else None
        )

    @classmethod
    def stacked(cls, parts: "Sequence[Counts]") -> "Counts":
        """Along a new first axis."""
        cells, squares = np.stack([np.array([part.cells, part.squares]) for part in parts], axis=2)
        weighted = any(part.weighted for part in parts)
        return cls(Cells(*cells), Cells(*squares) if weighted else None)

    @property
    def weighted(self) -> bool:
        return self.squared_weights is not None

    @property
    def squares(self) -> Cells:
        return self.squared_weights or self.cells

    @property
    def flagged(self) -> ClassSums[Numeric]:
        """The rows that are predicted positive."""
        squared = ClassSums(self.squares.tp, self.squares.fp) if self.weighted else None
        return ClassSums(self.cells.tp, self.cells.fp, squared)

    def map(self, change: Callable[[Array], Numeric]) -> "Counts":
        """Apply ``change`` to every sum as an array, the squares too."""

        def changed(cells: Cells) -> Cells:
            return Cells(*(change(np.asarray(cell)) for cell in cells))

        return Counts(changed(self.cells), changed(self.squares) if self.weighted else None)

    def at(self, index: Index) -> "Counts":
        """Some entries of the arrays."""
        return self.map(lambda cell: cell[index])

    def __add__(self, other: "Counts") -> "Counts":
        cells = Cells(*map(add, self.cells, other.cells))
        if self.weighted or other.weighted:
            return Counts(cells, Cells(*map(add, self.squares, other.squares)))
        return Counts(cells)
