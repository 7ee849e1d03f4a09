"""Sums of the rows' own costs, from passes over the rows. Batches add up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.analysis.groups.grouping import Grouping, plain_value
from fourfold.analysis.options import Options
from fourfold.analysis.row_source import RowSource
from fourfold.analysis.study import Study
from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import ClassSums
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.ranking import Ranking
from fourfold.inputs.roles import COST_FN, COST_FP
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.stats.cluster_sums import cell_of_row
from fourfold.stats.cost_intervals import CostSums
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.resampling.amounts import sizes_of
from fourfold.stats.sums import Sums, SumsBy
from fourfold.stats.thinning import ThinnedCurve


@dataclass(frozen=True)
class _Extent:
    """The lowest and highest cost in some rows, and how many they are."""

    low: float
    high: float
    rows: float

    @classmethod
    def of(cls, values: Array, times: Array) -> "_Extent":
        return cls(values.min(initial=math.inf), values.max(initial=0), times.sum())

    def __add__(self, other: "_Extent") -> "_Extent":
        return _Extent(min(self.low, other.low), max(self.high, other.high), self.rows + other.rows)


def _extents(sample: Sample) -> SumsBy[tuple[str, str], _Extent]:
    """By option: in the "own" class, which the column applies to, and in "all" the rows."""
    found: SumsBy[tuple[str, str], _Extent] = SumsBy()
    times = _frequencies(sample)
    for role, applies in ((COST_FP, ~sample.actual), (COST_FN, sample.actual)):
        for column in role.of(sample.others):
            values = column.values.astype(np.float64, copy=False)
            found[role.option, "own"] = _Extent.of(values[applies], times[applies])
            found[role.option, "all"] = _Extent.of(values, times)
    return found


def with_constant_costs(study: Study, options: Options) -> Options:
    """Columns that hold one number each are those numbers."""
    if options.cost_by_row is None:
        return options
    found = study.rows.reduce(_extents)
    if study.derivation:
        found += study.derivation.rows.reduce(_extents)
    costs = {"cost_fp": options.cost_fp, "cost_fn": options.cost_fn}
    for option in options.cost_columns:
        # A number is saved with the options, so that of a few rows alone must not become one.
        extent = found[option, "own" if found[option, "own"].rows >= FEWEST_ROWS else "all"]
        if extent.low != extent.high:
            return options
        costs[option] = float(extent.low)
    return replace(options, cost_fp=costs["cost_fp"], cost_fn=costs["cost_fn"])


def _frequencies(sample: Sample) -> Array:
    weights = sample.weights
    return weights.frequency if weights and weights.frequency is not None else np.ones(len(sample))


def count_sizes(rows: RowSource, place: int, ranking: Ranking, curve: ThinnedCurve) -> Array:
    """What a model's choice of threshold is resampled from."""
    means = np.nan_to_num([*map(ratio, ranking.costs_above[-1].classes, ranking.totals.classes)])
    lower = ranking.lower_is_positive
    return rows.reduce(partial(_sizes, place, ClassSums(*means), curve.scores[1:], lower))


def _sizes(
    place: int, means: ClassSums[float], laxest: Array, lower: bool, sample: Sample
) -> Array:
    return sizes_of(sample.rows(place), means, laxest, lower)


class Classifier(NamedTuple):
    """A model's place, with its threshold unless it gives predictions."""

    place: int
    rule: DecisionRule | None
    groups: Sequence[Sequence[object]] = ()  # the values of the ``by`` columns, if they are wanted

    def flags(self, sample: Sample) -> Mask:
        if self.rule is None:
            return sample.predicted[self.place - len(sample.scores)]
        return self.rule.flags(sample.scores[self.place])


@dataclass(frozen=True)
class Amounts(Sums):
    """Those of one classifier, by group."""

    sums: CostSums
    # How many rows stand behind each figure that a reader could work out: the sum in each cell, and
    # its difference from each earlier classifier's. Only rows with an amount of their own count.
    rows_behind: Array


def count_amounts(study: Study, classifiers: Sequence[Classifier]) -> list[list[Amounts]]:
    """For each classifier: in all its rows, and then by each ``by`` column."""
    found = study.rows.reduce(partial(_counted, classifiers, study.is_clustered))
    return [
        [found[number, division] for division in range(1 + len(one.groups))]
        for number, one in enumerate(classifiers)
    ]


def _counted(
    classifiers: Sequence[Classifier], is_clustered: bool, sample: Sample
) -> SumsBy[tuple[int, int], Amounts]:
    amounts, actual, times = sample.amounts, sample.actual, _frequencies(sample)
    assert amounts is not None
    is_own = np.where(actual, bool(sample.others[COST_FN]), bool(sample.others[COST_FP]))
    private = times * (is_own & (amounts > 0))
    groupings = list(map(Grouping.of, sample.by)) if any(one.groups for one in classifiers) else []

    def cells_at(classifier: Classifier) -> Array:
        """Each row's cell, or 4 where the model lacks the row."""
        cells = cell_of_row(actual, classifier.flags(sample))
        return np.where(sample.present.get(classifier.place, True), cells, 4).astype(np.uint8)

    every = list(map(cells_at, classifiers))

    def tables(number: int) -> Iterator[Amounts]:
        cells, own = every[number], sample.of_models(classifiers[number].place)
        kept, subjects = cells < 4, own.clusters if is_clustered else None
        behind = [np.flatnonzero(cells == cell) for cell in range(4)]
        for earlier in every[:number]:
            differs = (cells != earlier) & kept
            by_class = [np.flatnonzero(differs & actual), np.flatnonzero(differs & ~actual)]
            by_cell = by_class * 2  # batches add up, so each has the same figures
            if not (kept.all() and (earlier < 4).all()):  # then a cell differs by what one lacks
                by_cell = [np.flatnonzero((cells == c) != (earlier == c)) for c in range(4)]
            behind += by_class + by_cell
        divisions = [(np.zeros(len(sample), np.intp), 1)]
        for grouping, values in zip(groupings, classifiers[number].groups, strict=False):
            divisions.append((_codes_among(grouping, values, kept), len(values)))
        for codes, size in divisions:
            sums = CostSums.of(
                own.actual, cells[kept] < 2, amounts[kept], own.weights, codes[kept], size, subjects
            )
            counted = [np.bincount(codes[at], private[at], size + 1)[:size] for at in behind]
            yield Amounts(sums, np.transpose(counted))

    return SumsBy(
        ((number, division), table)
        for number in range(len(classifiers))
        for division, table in enumerate(tables(number))
    )


def _codes_among(grouping: Grouping, values: Sequence[object], kept: Mask) -> Array:
    """Each row's place among a model's groups, or one more if the model lacks its whole group."""
    places = {value: place for place, value in enumerate(values)}
    names = map(plain_value, grouping.values)
    codes = np.array([places.get(v, len(values)) for v in names]).take(grouping.codes)
    if (codes[kept] == len(values)).any():
        raise InputError("input.unstable_rows")
    return codes
