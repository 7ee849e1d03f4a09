"""A model's results by group. They are kept as arrays, and become objects one at a time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.analysis.estimates import estimates_at
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums, Counts
from fourfold.inputs.row_totals import RowTotals
from fourfold.stats.estimate import Estimate, EstimateArrays
from fourfold.stats.scores.losses import BRIER


@dataclass(frozen=True)
class Group:
    """The rows that share one value of a ``by`` column. A missing value is ``None``."""

    by: str
    value: object
    rows: int
    confusion: ConfusionMatrix
    metrics: Mapping[str, Estimate] = field(repr=False)
    clearly_worse: tuple[str, ...] = ()  # the metrics in which it is behind the other groups

    def worded(self, lang: str) -> "Group":
        return replace(self, metrics={key: one.worded(lang) for key, one in self.metrics.items()})


@dataclass(frozen=True, kw_only=True)
class BetweenGroups:
    """One metric across the groups that have it and five rows. With under two, all is NaN."""

    by: str
    metric: str
    groups: int  # how many those are
    mean: float = math.nan  # every group counts once, as the folds of a cross-validation do
    sd: float = math.nan
    gap: Estimate  # the highest value minus the lowest
    p_value: float = math.nan  # of "all are equal"
    highest: object = None  # the values of those two groups
    lowest: object = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Breakdown:
    """One model's results for each value of one column, as arrays in the order of ``values``."""

    by: str
    values: Sequence[object]
    class_rows: ClassSums[Array]  # with their frequencies, but not their weights
    counts: Counts
    estimates: Mapping[str, EstimateArrays]
    weak: Mapping[int, tuple[str, ...]]  # the clearly worse groups, and in which metrics
    pooled: int = 0  # how many small groups a coarse copy hides
    between: tuple[BetweenGroups, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def rows(self) -> Array:
        return np.add(*self.class_rows.classes)

    @property
    def smaller_class(self) -> Array:
        return np.minimum(*self.class_rows.classes)

    def _is_hidden(self, place: int) -> bool:
        """The Brier score is always defined, so where it is not, it was left out."""
        return BRIER.key in self.estimates and bool(
            np.isnan(self.estimates[BRIER.key].value[place])
        )

    def estimate(self, key: str, place: int) -> Estimate:
        own = {key: self.estimates[key]}
        return estimates_at(own, self.counts, place, hidden=self._is_hidden(place))[key]

    def __getitem__(self, place: int) -> Group:
        rows = self.class_rows.at(place)
        row_totals = RowTotals(int(rows.positives), int(rows.negatives))
        matrix = ConfusionMatrix.of(self.counts.at(place), row_totals)
        metrics = estimates_at(self.estimates, self.counts, place, hidden=self._is_hidden(place))
        worse = self.weak.get(place, ())
        return Group(self.by, self.values[place], row_totals.rows, matrix, metrics, worse)

    def __iter__(self) -> Iterator[Group]:
        return map(self.__getitem__, range(len(self)))
