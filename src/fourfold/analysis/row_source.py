"""The way back to the checked rows. Every statistic that needs them is a sum over their batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from fourfold.base.arrays import Array
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.stats.scores.residuals import ByMetric, Residuals
from fourfold.stats.sums import A

# From a model's place, the residuals of the rows that it has in a batch.
ResidualsOf: TypeAlias = Callable[[int], ByMetric]


class RowSource(Protocol):
    """In memory, on disk or on a cluster, to which the functions it is given may be sent."""

    @property
    def in_memory(self) -> Sample | None:
        """All the rows at once, which only a bootstrap needs."""

    def reduce(self, count: Callable[[Sample], A]) -> A:
        """``count`` of every batch of rows, added up."""

    def reduce_with(
        self, residuals: Mapping[int, Residuals], count: Callable[[Sample, ResidualsOf], A]
    ) -> A:
        """The same with each row's residuals, for the models in these places."""

    def reduce_by_key(
        self, keys_of: Callable[[Sample], Array], count: Callable[[Iterable[Sample]], A]
    ) -> A:
        """``count`` of runs of batches, added up. Rows with one random key are in one run."""

    def changed(self, change: Callable[[Sample], Sample]) -> "RowSource":
        """With other columns or fewer rows in every batch."""

    def rankings(self, lower_is_positive: Mapping[int, bool]) -> dict[int, Ranking]:
        """Sort the scores of the models in these places."""

    def by_group(self) -> "Iterator[tuple[int | None, RowSource]]":
        """The rows by their one ``by`` column, whose values are numbers from 0.

        Those after ``None`` come in batches of whole groups. Each group that is too large for a
        batch comes after its number. They all last until the next are asked for.
        """


@dataclass(frozen=True)
class MemoryRows:
    in_memory: Sample

    def reduce(self, count: Callable[[Sample], A]) -> A:
        return count(self.in_memory)

    def reduce_with(
        self, residuals: Mapping[int, Residuals], count: Callable[[Sample, ResidualsOf], A]
    ) -> A:
        sample = self.in_memory
        return count(sample, lambda place: residuals[place].of_rows(sample.rows(place)))

    def reduce_by_key(
        self, keys_of: Callable[[Sample], Array], count: Callable[[Iterable[Sample]], A]
    ) -> A:
        return count([self.in_memory])

    def changed(self, change: Callable[[Sample], Sample]) -> RowSource:
        return MemoryRows(change(self.in_memory))

    def rankings(self, lower_is_positive: Mapping[int, bool]) -> dict[int, Ranking]:
        models = lower_is_positive.items()
        return {place: Ranking.of(self.in_memory.rows(place), lower) for place, lower in models}

    def by_group(self) -> Iterator[tuple[int | None, RowSource]]:
        yield None, self
