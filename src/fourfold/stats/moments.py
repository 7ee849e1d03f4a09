"""The sums of squares that the variance of independent rows is made of.

A row's influence is known block by block only up to an offset that the other blocks settle. So
each block reports moments, which can be shifted and added afterwards.
"""

from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums


class Moments(NamedTuple):
    """Σw, Σwx, Σw², Σw²x and Σw²x² over one class's rows, with weights w and influences x."""

    w: Array
    wx: Array
    ww: Array
    wwx: Array
    wwxx: Array

    @classmethod
    def of(cls, x: Array, weight: Array, squares: Array | None) -> "Moments":
        w, wx = weight.sum(axis=-1), dot(weight, x)
        if squares is None:
            return cls(w, wx, w, wx, dot(weight * x, x))
        scaled = squares * x
        return cls(w, wx, squares.sum(axis=-1), scaled.sum(axis=-1), dot(scaled, x))

    def shifted(self, by: Numeric) -> "Moments":
        """The moments of x + ``by``."""
        w, wx, ww, wwx, wwxx = self
        return Moments(w, wx + by * w, ww, wwx + by * ww, wwxx + by * (2 * wwx + by * ww))

    def squares_about(self, centre: Numeric) -> Array:
        """Σw²(x − centre)². Where all x are equal, rounding must not leave a little."""
        squares = self.shifted(-centre).wwxx
        return np.where(squares <= 1e-13 * self.wwxx, 0, squares)

    @property
    def rows(self) -> Array:
        """The effective number of rows, (Σw)² / Σw²."""
        rows: Array = ratio(self.w**2, self.ww)
        return rows

    @property
    def variance(self) -> Array:
        """The sample variance of x, with Bessel's correction. A single row has none."""
        rows, mean = self.rows, ratio(self.wx, self.w)
        correction = np.where(rows > 1 + 1e-9, ratio(rows, rows - 1), np.nan)
        return ratio(self.squares_about(mean), self.ww) * correction


class ClassMoments(NamedTuple):
    positives: Moments
    negatives: Moments

    @classmethod
    def of(cls, positive: Array, negative: Array, amounts: ClassSums[Array]) -> "ClassMoments":
        """Of each class's influences, each of which stands for this amount of rows."""
        squared = amounts.squared_weights
        return cls(
            Moments.of(positive, amounts.positives, squared.positives if squared else None),
            Moments.of(negative, amounts.negatives, squared.negatives if squared else None),
        )

    def shifted(self, positive: Numeric, negative: Numeric) -> "ClassMoments":
        return ClassMoments(self.positives.shifted(positive), self.negatives.shifted(negative))

    def plus(self, other: "ClassMoments") -> "ClassMoments":
        positives = Moments(*map(np.add, self.positives, other.positives))
        return ClassMoments(positives, Moments(*map(np.add, self.negatives, other.negatives)))

    def variance_about(self, positive: Numeric, negative: Numeric) -> Array:
        """The variance of Σw(x − its class's centre), where the class totals vary by chance."""
        return self.positives.squares_about(positive) + self.negatives.squares_about(negative)

    @property
    def variance_within_classes(self) -> Array:
        """The variance of Σwx, where the class totals are fixed."""
        positives, negatives = self
        total: Array = positives.variance * positives.ww + negatives.variance * negatives.ww
        return total
