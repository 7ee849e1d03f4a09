"""A study: the models' counts, what is known of the data, and the way back to the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Data
from fourfold.analysis.sweep import Sweep
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample


class Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


A = TypeVar("A", bound=Addable)


class RowSource(Protocol):
    """The checked rows: in memory, in files or on a cluster."""

    @property
    def in_memory(self) -> Sample | None:
        """All the rows at once, for what cannot be added up from batches."""

    def reduce(self, count: Callable[[Sample], A]) -> A:
        """``count`` of every batch of rows, added up. It may be pickled and sent to a cluster."""


@dataclass(frozen=True)
class MemoryRows:
    in_memory: Sample

    def reduce(self, count: Callable[[Sample], A]) -> A:
        return count(self.in_memory)


@dataclass(frozen=True)
class Study:
    """The models are by name, in the order of a sample's ``scores`` and ``predicted``."""

    data: Data
    sweeps: Mapping[str, Sweep]
    matrices: Mapping[str, ConfusionMatrix]
    by: Sequence[str]
    rows: RowSource


def describe(totals: RowTotals, columns: Mapping[str, str]) -> Data:
    return Data(
        positives=totals.positives,
        negatives=totals.negatives,
        dropped=totals.dropped,
        pos_label=totals.pos_label,
        negative_labels=totals.rest,
        columns=columns,
    )
