"""A study: the models' counts, what is known of the data, and the way back to the rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options, check_models
from fourfold.analysis.results import Data
from fourfold.analysis.row_source import MemoryRows, RowSource
from fourfold.analysis.sweep import Sources, Sweep
from fourfold.base.counts import Counts
from fourfold.core.counting import count_cells
from fourfold.core.ranking import Ranking
from fourfold.inputs.roles import GROUP, PREDICTION, SCORE, ColumnNames
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample

Directions: TypeAlias = Mapping[str, bool]  # by score, whether lower is positive


@dataclass(frozen=True)
class Study:
    """The models are by name, in the order of a sample's ``scores`` and ``predicted``."""

    data: Data
    sweeps: Mapping[str, Sweep]
    matrices: Mapping[str, ConfusionMatrix]
    by: Sequence[str]
    rows: RowSource
    is_clustered: bool = False  # then each batch of ``rows`` holds whole subjects
    derivation: "Study | None" = None  # the other rows, which choose the thresholds

    @property
    def sources(self) -> Sources:
        return {**self.sweeps, **self.matrices}

    @classmethod
    def of(
        cls,
        names: ColumnNames,
        totals: RowTotals,
        rankings: Iterable[Ranking],
        counts: Iterable[Counts],
        rows: RowSource,
    ) -> "Study":
        """From a ranking for each score, and the counts of each prediction."""
        sweeps = [
            Sweep(ranking, totals.of_model(place), totals.codings.get(place))
            for place, ranking in enumerate(rankings)
        ]
        matrices = [
            ConfusionMatrix.of(cells, totals.of_model(place))
            for place, cells in enumerate(counts, len(sweeps))
        ]
        return cls(
            data=describe(totals, {role.name: name for role, name in names if not role.several}),
            sweeps=dict(zip(names[SCORE], sweeps, strict=True)),
            matrices=dict(zip(names[PREDICTION], matrices, strict=True)),
            by=names[GROUP],
            rows=rows,
        )

    @classmethod
    def in_memory(
        cls, names: ColumnNames, totals: RowTotals, sample: Sample, directions: Directions
    ) -> "Study":
        lower = enumerate(directions.values())
        rankings = [Ranking.of(sample.rows(model), is_lower) for model, is_lower in lower]
        return cls.of(names, totals, rankings, count_predictions(sample), MemoryRows(sample))


def directions_of(names: ColumnNames, options: Options) -> Directions:
    """Check the models' names, before the rows are sorted."""
    check_models([*names[SCORE], *names[PREDICTION]])
    return options.directions(names[SCORE])


def count_predictions(sample: Sample) -> list[Counts]:
    counts = []
    for place in range(len(sample.predicted)):
        own = sample.of_models(len(sample.scores) + place)
        counts.append(count_cells(own.actual, own.predicted[place], own.weights))
    return counts


def describe(totals: RowTotals, columns: Mapping[str, str]) -> Data:
    return Data(
        positives=totals.positives,
        negatives=totals.negatives,
        dropped=totals.dropped,
        recoverable=totals.recoverable,
        without_truth=totals.without_truth,
        indeterminate=totals.indeterminate,
        zero_weight=totals.zero_weight,
        pos_label=totals.pos_label,
        negative_labels=totals.rest,
        columns=columns,
    )
