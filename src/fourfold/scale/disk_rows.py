"""Checked rows in a temporary file."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Self

from fourfold.analysis.row_source import ResidualsOf
from fourfold.analysis.study import Directions
from fourfold.base.arrays import Array
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.scale.buckets import Deal, batched, by_key, rejoined
from fourfold.scale.disk import DiskSort, DiskStore, Piles, new_store
from fourfold.scale.lookups import Answer, Question, Stretches, StretchTable, assembled
from fourfold.scale.stored_rows import StoredRows, prepared
from fourfold.stats.scores.residuals import ByMetric, Residuals
from fourfold.stats.sums import A


@dataclass(frozen=True, kw_only=True)
class DiskRows(StoredRows):
    store: DiskStore[Sample]
    buckets: Sequence[Sequence[int]]  # the numbers of each one's batches

    def holding(self, buckets: Iterable[Iterable[Sample]]) -> Self:
        """Like these rows, but with those batches, in a new file."""
        store: DiskStore[Sample] = new_store(self.cleanup)
        numbers = [list(map(store.add, batches)) for batches in buckets]
        return replace(self, store=store, buckets=numbers, changes=())

    def batches(self) -> Generator[tuple[int, Sample], None, None]:
        numbers = [number for bucket in self.buckets for number in bucket]
        with progress(Message("result.measuring"), len(numbers)) as advance:
            for number in numbers:
                if len(sample := prepared(self.changes, self.store[number])):
                    yield number, sample
                advance(1)

    def reduce(self, count: Callable[[Sample], A]) -> A:
        with closing(self.batches()) as batches:  # so that an error ends the progress bar
            return reduce(add, (count(sample) for _, sample in batches))

    def reduce_with(
        self, residuals: Mapping[int, Residuals], count: Callable[[Sample, ResidualsOf], A]
    ) -> A:
        with ExitStack() as cleanup:
            answers = self._answers(residuals, cleanup)

            def residuals_of(number: int, sample: Sample, model: int) -> ByMetric:
                keys = [*residuals[model].of_blocks]
                return assembled(answers[number, model], sample.rows(model).actual, keys)

            batches = cleanup.enter_context(closing(self.batches()))
            return reduce(add, (count(s, partial(residuals_of, n, s)) for n, s in batches))

    def _answers(self, residuals: Mapping[int, Residuals], cleanup: ExitStack) -> Piles[Answer]:
        """By batch and model."""
        stretches = {m: Stretches.of(own.ranking, self.range_rows) for m, own in residuals.items()}
        answers: Piles[Answer] = Piles(cleanup)
        with ExitStack() as until_answered:
            questions: Piles[tuple[int, Question]] = Piles(until_answered)
            for number, sample in until_answered.enter_context(closing(self.batches())):
                for model, own in stretches.items():
                    for place, question in own.questions(sample.rows(model)):
                        questions.add((model, place), (number, question))
            for model, own in stretches.items():
                for place, blocks in enumerate(own.blocks):
                    table = StretchTable(residuals[model], blocks)
                    for number, question in questions[model, place]:
                        answers.add((number, model), table.answer(question))
                    del table  # before the next one is made
        return answers

    def reduce_by_key(
        self, keys_of: Callable[[Sample], Array], count: Callable[[Iterable[Sample]], A]
    ) -> A:
        size = sum(map(len, self.buckets))
        with ExitStack() as cleanup:
            rows = replace(self, cleanup=cleanup).dealt(
                by_key(keys_of, size), size, self.batch_rows
            )
            runs = (map(rows.store.__getitem__, numbers) for numbers in rows.buckets if numbers)
            return reduce(add, map(count, runs))

    def sorted(self, directions: Directions) -> list[Ranking]:
        sort = DiskSort(directions, self.range_rows, self.cleanup)
        with closing(self.batches()) as batches:
            for _, sample in batches:
                sort.add(sample)
        return sort.rankings()

    def dealt(self, deal: Deal, buckets: int, most_rows: float) -> Self:
        with ExitStack() as cleanup:
            pieces: Piles[Sample] = Piles(cleanup)
            for number, sample in cleanup.enter_context(closing(self.batches())):
                for bucket, piece in deal(number, sample):
                    pieces.add(bucket, piece)
            return self.holding(
                batched(pieces[bucket], most_rows, rejoined) for bucket in range(buckets)
            )

    def of_buckets(self, buckets: range) -> Self:
        return replace(self, buckets=[self.buckets[bucket] for bucket in buckets])
