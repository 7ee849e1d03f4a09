"""Counts that need the rows themselves, once the thresholds are known. Batches add up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np

from fourfold.analysis.comparing.matchup import Pair
from fourfold.analysis.flow import Data
from fourfold.analysis.groups.counts import GroupCounts
from fourfold.analysis.groups.grouping import Grouping
from fourfold.analysis.results import Model
from fourfold.analysis.study import Study
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.sample import Sample
from fourfold.language import InputError
from fourfold.stats.cluster_sums import Clusters
from fourfold.stats.paired_table import PairedTable


@dataclass(frozen=True)
class Recount:
    groups: list[list[GroupCounts]]  # for each model, and then for each ``by`` column
    tables: dict[Pair, PairedTable]

    def __add__(self, other: "Recount") -> "Recount":
        groups = [list(map(add, a, b)) for a, b in zip(self.groups, other.groups, strict=True)]
        tables = {pair: table + other.tables[pair] for pair, table in self.tables.items()}
        return Recount(groups, tables)


def recount(study: Study, models: Sequence[Model], pairs: Sequence[Pair]) -> Recount:
    """By group and by pair of models, in one pass over the rows."""
    rules = [model.threshold.decision_rule for model in models if model.threshold]
    counted = study.rows.reduce(partial(_of_batch, rules, pairs, study.is_clustered))
    _check_same_rows(models, counted, study.data)
    return counted


def _check_same_rows(models: Sequence[Model], counted: Recount, data: Data) -> None:
    """Spark computes a frame again if it loses its cache, and may then get other rows."""
    again = [
        (model, groups.counts.map(np.sum).cells)
        for model, columns in zip(models, counted.groups, strict=True)
        for groups in columns
    ]
    for pair, table in counted.tables.items():
        both = [models[pair.a], models[pair.b]]
        if all(model.confusion and model.confusion.row_totals.rows == data.rows for model in both):
            again += zip(both, table.matrices, strict=True)
    for model, cells in again:
        rounding = 1e-9 * model.counts.cells.total() if model.counts.weighted else 0
        if not np.allclose(cells.numbers, model.counts.cells.numbers, 0, rounding):
            raise InputError("input.unstable_rows")


def _of_batch(
    rules: Sequence[DecisionRule],
    pairs: Sequence[Pair],
    is_clustered: bool,
    sample: Sample,
) -> Recount:
    """The scores come before the predictions."""
    flags = [*map(DecisionRule.flags, rules, sample.scores), *sample.predicted]
    groupings = list(map(Grouping.of, sample.by))
    sample = replace(sample, scores=(), predicted=flags)

    def by_group(place: int) -> list[GroupCounts]:
        own = sample.of_models(place) if groupings else sample
        kept = sample.shared_by(place)
        columns = zip(own.by, (g if kept is None else g.only(kept) for g in groupings), strict=True)
        flagged = own.predicted[place]
        return [GroupCounts.of(col.title, by, flagged, own, is_clustered) for col, by in columns]

    def side_by_side(pair: Pair) -> PairedTable:
        shared = sample.of_models(*pair)
        a, b, subjects = shared.predicted[pair.a], shared.predicted[pair.b], shared.clusters
        clusters = Clusters.of(subjects) if is_clustered and subjects is not None else None
        return PairedTable.of(shared.actual, a, b, shared.weights, clusters)

    groups = [by_group(place) for place in range(len(flags))]
    return Recount(groups, {pair: side_by_side(pair) for pair in pairs})
