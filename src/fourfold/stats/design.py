"""The sampling design: how the rows were drawn, and so how far another sample could differ.

Every interval, test and promise gets its effective rows and its variance from a design. Those of
independent rows come first, and clusters then multiply the variance by a design effect.

The effective rows of weighted counts are ours: see "Weights" in docs/methods.md.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import BY_CLASS, BY_VERDICT, CELLS, Cells, ClassSums, Counts
from fourfold.core.definitions import CountMetric, Metric
from fourfold.stats.clustering import Clustering
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.moments import ClassMoments, Moments
from fourfold.stats.proportions import Proportion

_BORROWED_ROWS = 20
HALF_UP = 1e-6  # so that the last digit of scaled weights cannot decide how a half is rounded
_CLUSTERED = "+clusters"


@dataclass(frozen=True)
class Design:
    """With no ``clustering`` each row was drawn by itself, so Σw has a variance of about Σw²."""

    clustering: Clustering | None = None

    def of_score(self, metric: Metric | str) -> DesignEffect:
        """The design effect of a score metric, or of the one with this key."""
        key = metric if isinstance(metric, str) else metric.key
        return self.clustering.scores.get(key, NO_EFFECT) if self.clustering else NO_EFFECT

    def with_scores(self, effects: Mapping[str, DesignEffect]) -> "Design":
        return Design(replace(self.clustering or Clustering(), scores=effects))

    def effective(
        self, metric: CountMetric, counts: Counts, tail: float, prevalence: float | None
    ) -> Counts:
        """As many independent rows as would say as much about the metric, at this error rate."""
        if self.clustering is None:
            return counts
        inflation = self.clustering.inflation(metric, counts, tail, prevalence)
        return counts.map(lambda cell: cell / inflation)

    def named(self, method: str) -> str:
        """The name of an interval or a test under this design."""
        if self.clustering is None or method in ("given", "obuchowski") or _CLUSTERED in method:
            return method
        return method + _CLUSTERED

    def moments(self, positive: Array, negative: Array, amounts: ClassSums[Array]) -> ClassMoments:
        """The moments of each class's influences, each of which stands for this amount of rows."""
        squared = amounts.squared_weights
        return ClassMoments(
            Moments.of(positive, amounts.positives, squared.positives if squared else None),
            Moments.of(negative, amounts.negatives, squared.negatives if squared else None),
        )

    def effective_rows(self, totals: ClassSums[Numeric]) -> ClassSums[Array]:
        """(Σw)² / Σw² for each class: as many equally heavy rows would say as much."""
        positives = ratio(totals.positives**2, totals.squares.positives)
        negatives = ratio(totals.negatives**2, totals.squares.negatives)
        return ClassSums(np.nan_to_num(positives), np.nan_to_num(negatives))

    def unit_weights(self, counts: Counts) -> Cells:
        """The weight of one effective row in each cell, Σw² / Σw.

        A few rows usually miss the heavy ones, and so understate it. So each cell borrows rows from
        its class. Among labels that were sampled by a judge's verdict, though, a miss that the
        sample lacks would weigh as much as a true negative.
        """
        if not counts.weighted:
            return Cells(1, 1, 1, 1)
        of_class = borrowed_units(counts, BY_CLASS)
        if all(map(np.all, counts.cells)):
            return of_class
        by_verdict = weigh_alike(counts, BY_VERDICT) & ~weigh_alike(counts, BY_CLASS)
        pairs = zip(of_class, borrowed_units(counts, BY_VERDICT), strict=True)
        return Cells(*(np.where(by_verdict, np.maximum(a, b), a) for a, b in pairs))

    def proportions(self, metrics: Sequence[CountMetric], counts: Counts) -> list[Proportion]:
        """The effective rows above and beside each proportion's line."""
        total = Cells(*(np.asarray(cell, np.float64) for cell in counts.cells)).total
        if not counts.weighted:
            return [Proportion(total(metric.numerator), total(metric.rest)) for metric in metrics]
        units = self.unit_weights(counts)
        # One more row in every cell, so that an empty but heavy one is not overlooked.
        weights = Cells(*map(np.add, counts.cells, units))
        squares = Cells(*map(np.multiply, weights, units))

        def proportion(above: tuple[str, ...], beside: tuple[str, ...]) -> Proportion:
            hit, miss = (squares.total(side) / weights.total(side) for side in (above, beside))
            return Proportion(total(above) / hit, total(beside) / miss, miss / hit)

        return [proportion(metric.numerator, metric.rest) for metric in metrics]

    def proportion(self, metric: CountMetric, counts: Counts) -> Proportion:
        return self.proportions([metric], counts)[0]

    def binomial_sample(self, metric: CountMetric, counts: Counts) -> tuple[int, int]:
        """The hits and the rows of a binomial sample with this proportion and its variance."""
        share = float(metric(counts.cells))
        hit, miss = counts.squares.total(metric.numerator), counts.squares.total(metric.rest)
        if 0 < share < 1:
            unit = ((1 - share) ** 2 * hit + share**2 * miss) / (share * (1 - share))
        else:
            unit = hit + miss
        rows = max(round(float(counts.cells.total(metric.denominator) ** 2 / unit) + HALF_UP), 1)
        return round(share * rows + HALF_UP), rows

    def discordant_rows(self, wins: Sequence[float], squares: float) -> list[float]:
        """The effective rows among each model's ``wins``, whose squared weights have this sum."""
        unit = squares / sum(wins)
        return [weight / unit for weight in wins]


def _unit(counts: Counts, names: tuple[str, ...], otherwise: Numeric) -> Array:
    weight, squares = counts.cells.total(names), counts.squares.total(names)
    return np.where((weight > 0) & (squares > 0), ratio(squares, weight), otherwise)


def weigh_alike(counts: Counts, pairs: Sequence[tuple[str, str]]) -> Mask:
    """Whether the two cells of each pair have rows of one weight, as far as they have any."""
    units = ([_unit(counts, (name,), np.nan) for name in pair] for pair in pairs)
    first, second = (abs(a - b) > 1e-6 * a for a, b in units)
    alike: Mask = ~(first | second)
    return alike


def borrowed_units(counts: Counts, pairs: Sequence[tuple[str, str]]) -> Cells:
    """A cell that looks lighter than its pair borrows some rows. An empty one has only those."""
    anyone, units = _unit(counts, CELLS, 1), {}
    for pair in pairs:
        usual = _unit(counts, pair, anyone)
        for name in pair:
            own, rows = _unit(counts, (name,), usual), counts.cells.total((name,)) / usual
            blended = (rows * own + _BORROWED_ROWS * usual) / (rows + _BORROWED_ROWS)
            units[name] = np.where(blended > own, blended, own)
    return Cells(**units)
