"""Cumulative counts over sorted scores: what every ranking statistic reads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Index, Mask, Numeric, increments
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.threads import lazy

MANY_TIES = 4  # rows per score from which it pays to total each score first


class CountsAtPositives(NamedTuple):
    """The counts where the ROC curve rises, which are all that the areas under it depend on.

    Each has an entry for every score that a positive has, and may have one for other scores.
    """

    pos: Array  # the positives with this score
    tp: Array  # the positives with this score or a stricter one
    fp: Array
    stricter_fp: Array  # without the negatives that have this very score

    @classmethod
    def of(cls, tp: Array, fp: Array) -> "CountsAtPositives":
        """From the counts before each distinct score, and after the last."""
        return cls(increments(tp), tp[..., 1:], fp[..., 1:], fp[..., :-1])


class CumulativeCounts:
    """The true and false positives as the threshold moves through one block, or all the rows.

    For n distinct scores, strictest first:

    - ``scores``, ``pos`` and ``neg`` have n entries: each score, and the rows that have it.
    - ``flagged``, whose sums are ``tp`` and ``fp``, has n + 1. Entry i flags the first i scores
      and all the stricter blocks.
    - ``totals``, whose sums are ``positives`` and ``negatives``, cover the rows of every block.

    A leading axis can hold groups or resamples, and the totals then have that axis alone. Counts
    are float64, which is exact up to 2^53.

    >>> amounts = ClassSums(np.array([2, 1, 0]), np.array([0, 1, 3]))
    >>> cumulative = CumulativeCounts.of(amounts, np.array([0.9, 0.5, 0.1]))
    >>> cumulative.tp, cumulative.fp
    (array([0., 2., 3., 3.]), array([0., 0., 1., 4.]))
    """

    costs: Cells | None = None  # the amounts in each entry's cells, if rows have their own
    one_row_each = False  # whether every score is known to have one row, with no weight

    def __init__(
        self, flagged: ClassSums[Array], totals: ClassSums[Numeric], scores: Callable[[], Array]
    ) -> None:
        self.flagged, self.totals = flagged, totals
        self.tp, self.fp = flagged.positives, flagged.negatives
        self.positives, self.negatives = totals.positives, totals.negatives
        self._scores = scores  # decoding them takes time, and most statistics never ask

    @classmethod
    def of(cls, amounts: ClassSums[Array], scores: Array) -> "CumulativeCounts":
        """The counts of all the rows, from the rows at each score."""
        flagged = accumulated(amounts)
        return cls(flagged, flagged.at((..., -1)), lambda: scores)

    @property
    def weighted(self) -> bool:
        return self.totals.weighted

    @lazy
    def scores(self) -> Array:
        return self._scores()

    @lazy
    def pos(self) -> Array:
        return increments(self.tp)

    @lazy
    def neg(self) -> Array:
        return increments(self.fp)

    @lazy
    def amounts(self) -> ClassSums[Array]:
        """The rows at each score: ``pos`` and ``neg``, with their squares."""
        squared = self.flagged.squares.map(increments) if self.weighted else None
        return ClassSums(self.pos, self.neg, squared)

    @property
    def at_positives(self) -> CountsAtPositives:
        return CountsAtPositives(self.pos, self.tp[..., 1:], self.fp[..., 1:], self.fp[..., :-1])

    def rescaled(
        self, positive: Numeric, negative: Numeric, *, squares: bool = True
    ) -> "CumulativeCounts":
        """With each class's weights multiplied by a factor. Only intervals need the ``squares``."""
        return CumulativeCounts(
            self.flagged.rescaled(per_score(positive), per_score(negative), squares=squares),
            self.totals.rescaled(positive, negative, squares=squares),
            lambda: self.scores,
        )

    def of_group(self, place: int) -> "CumulativeCounts":
        """One entry of the leading axis."""
        flagged, totals = self.flagged.at(place), self.totals.at(place)
        return CumulativeCounts(flagged, totals, lambda: self.scores[place])

    def counts(self, entries: Index = slice(None)) -> Counts:
        """The confusion matrices at these entries of ``flagged``."""
        return Counts.of(self.flagged.at(entries), self.totals)


def per_score(total: Numeric) -> Numeric:
    """A number for each group or resample, shaped to go with each of its scores."""
    return total[..., None] if isinstance(total, np.ndarray) and total.ndim else total


def accumulated(amounts: ClassSums[Array]) -> ClassSums[Array]:
    squares = amounts.squared_weights and accumulated(amounts.squared_weights)
    return ClassSums(*cumulative_sums(*amounts.classes), squares)


def accumulated_by_score(amounts: ClassSums[Array], is_bound: Mask) -> ClassSums[Array]:
    """The sums of sorted rows before each first row of a score, and after the last row."""
    if is_bound.all():
        return accumulated(amounts)
    bounds = is_bound.nonzero()[0]
    if len(bounds) * MANY_TIES < len(is_bound):
        return accumulated(amounts.map(lambda amount: np.add.reduceat(amount, bounds[:-1])))
    return accumulated(amounts).at(bounds)


def cumulative_sums(a: Array, b: Array) -> tuple[Array, Array]:
    """Of two arrays. Each addition of floats waits for the last, so two take no longer than one."""
    if a.dtype.kind != "f" or a.size <= tuning.FEW_ROWS:
        return cumulative_sum(a), cumulative_sum(b)
    both = np.empty((*a.shape[:-1], a.shape[-1] + 1), complex)
    both[..., 0], both.real[..., 1:], both.imag[..., 1:] = 0, a, b
    sums = both.cumsum(axis=-1)
    return sums.real.copy(), sums.imag.copy()


def cumulative_sum(amounts: Array) -> Array:
    """Along the last axis, from zero, as floats."""
    sums = np.empty((*amounts.shape[:-1], amounts.shape[-1] + 1))
    sums[..., 0] = 0
    if amounts.dtype.kind != "i":
        amounts.cumsum(axis=-1, dtype=np.float64, out=sums[..., 1:])
        return sums
    # Integers add faster than floats, and in one flat run other threads can work too.
    sums[..., 1:] = flat = amounts.ravel().cumsum().reshape(amounts.shape)
    if flat.size > amounts.shape[-1]:  # take off what the earlier groups or resamples added
        sums[..., 1:] -= flat[..., :1] - amounts[..., :1]
    return sums
