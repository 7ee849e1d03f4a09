"""Resamples and folds of independent rows, drawn as counts so that nothing is sorted again."""

from typing import TYPE_CHECKING

import numpy as np

from fourfold.base.arrays import Array
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.effective_rows import whole_rows

if TYPE_CHECKING:
    from numpy.random import Generator  # slow to import

_DEALT_UP_TO = 9  # the mean beyond which NumPy draws a Poisson count faster


def redrawn_matrices(counts: Counts, draws: int, random: "Generator", *, fixed: bool) -> Counts:
    """Bootstrapped matrices, along a new last axis. ``fixed`` keeps the class totals."""
    counts = counts.at((..., None))
    rows, units = zip(*map(whole_rows, counts.cells, counts.squares), strict=True)
    tp, fp, fn, tn = rows
    size, total = (len(tp), draws), tp + fp + fn + tn
    prevalence = (tp + fn) / np.maximum(total, 1)
    positives = tp + fn if fixed else random.binomial(total, prevalence, size)
    hits = random.binomial(positives, tp / np.maximum(tp + fn, 1), size)
    alarms = random.binomial(total - positives, fp / np.maximum(fp + tn, 1), size)
    drawn = Cells(tp=hits, fp=alarms, fn=positives - hits, tn=total - positives - alarms)
    return Counts(Cells(*map(np.multiply, drawn, units)))


class RowResampler:
    """Draws how many rows of each class have each score."""

    def __init__(self, whole: CumulativeCounts) -> None:
        squares = whole.amounts.squares
        positives, positive_unit = whole_rows(whole.pos, squares.positives)
        negatives, negative_unit = whole_rows(whole.neg, squares.negatives)
        self.whole, self.rows = whole, ClassSums(positives, negatives)
        self.units = positive_unit, negative_unit
        self.positives, self.negatives = int(positives.sum()), int(negatives.sum())
        self._urns = _Urn(positives), _Urn(negatives)

    def bootstrap(self, random: "Generator", draws: int) -> CumulativeCounts:
        """Rows drawn with replacement within each class."""
        positives, negatives = (urn.draw(random, draws) for urn in self._urns)
        return self._counted(ClassSums(positives, negatives))

    def class_factors(self, random: "Generator", draws: int) -> tuple[Array, Array]:
        """What each class of a bootstrap is multiplied by, to let the class totals vary too."""
        total = self.positives + self.negatives
        positives = random.binomial(total, self.positives / total, draws)
        return positives / max(self.positives, 1), (total - positives) / max(self.negatives, 1)

    def poisson(self, random: "Generator", draws: int) -> CumulativeCounts:
        """Each row taken a Poisson number of times."""
        return self._counted(self.rows.map(lambda rows: _poisson(random, rows, draws)))

    def folds(
        self, random: "Generator", folds: int, repeats: int
    ) -> tuple[CumulativeCounts, CumulativeCounts]:
        """The training rows and the held-out rows of every fold of every repeat."""

        def dealt(rows: Array) -> Array:
            used = np.flatnonzero(rows)
            hands = np.zeros((repeats, folds, len(rows)), np.int64)
            drawn = random.multinomial(rows[used], [1 / folds] * folds, (repeats, len(used)))
            hands[..., used] = drawn.swapaxes(1, 2)
            return hands.reshape(-1, len(rows))

        held_out = self.rows.map(dealt)
        return self._counted(self.rows + held_out.map(np.negative)), self._counted(held_out)

    def _counted(self, drawn: ClassSums[Array]) -> CumulativeCounts:
        if self.whole.weighted:
            weights = drawn.rescaled(*self.units, squares=False)
            squares = weights.rescaled(*self.units, squares=False)
            drawn = ClassSums(weights.positives, weights.negatives, squares)
        return CumulativeCounts.of(drawn, self.whole.scores)


def _poisson(random: "Generator", means: Array, draws: int) -> Array:
    """``random.poisson(means, (draws, len(means)))``, several times faster where means are small.

    A Poisson total that is dealt among the draws at random gives each an independent Poisson count.
    """
    size, is_large = len(means), means > _DEALT_UP_TO
    places = np.arange(size).repeat(random.poisson(np.where(is_large, 0, draws * means)))
    places += size * random.integers(draws, size=len(places))
    counts = np.bincount(places, minlength=draws * size).reshape(draws, size)
    counts[:, is_large] = random.poisson(means[is_large], (draws, is_large.sum()))
    return counts


class _Urn:
    """One class's rows. Many ties are drawn faster by score, and the rest by row."""

    def __init__(self, rows: Array) -> None:
        self.rows, self.total = rows, int(rows.sum())
        by_row = self.total <= 16 * len(rows)
        self.score_of_row = np.repeat(np.arange(len(rows)), rows) if by_row else None

    def draw(self, random: "Generator", draws: int) -> Array:
        total, size = self.total, len(self.rows)
        if self.score_of_row is None:
            return random.multinomial(total, self.rows / total, draws)
        picked = self.score_of_row.take(random.integers(0, max(total, 1), (draws, total)))
        if draws > 1:
            picked += size * np.arange(draws)[:, None]
        return np.bincount(picked.ravel(), minlength=draws * size).reshape(draws, size)
