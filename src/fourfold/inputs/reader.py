"""Checking columns, batch by batch, into samples that the rest can trust."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import EXACT_IN_FLOAT, Array, Mask
from fourfold.base.counts import Weights
from fourfold.inputs.coding import Coding
from fourfold.inputs.coding_reader import CodingReader
from fourfold.inputs.columns import Numbers, Title
from fourfold.inputs.labels import Labels, check_not_scores, distinct_labels, in_text_order
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.raw import check_lengths
from fourfold.inputs.roles import FREQUENCY, LABEL, PREDICTION, SCORE, WEIGHT, AnyRole, Columns
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.inputs.screening import LeftOut, MissingRows, screen
from fourfold.language import InputError, Listing, Message, Option

MOST_LABELS = 100_000  # with one_vs_rest
_WEIGHT_LIMIT = 1e50  # variances multiply four sums of weights, which must still fit a float
_IN_OWN_FIELDS: dict[AnyRole, tuple[()]] = dict.fromkeys(
    [LABEL, SCORE, PREDICTION, WEIGHT, FREQUENCY], ()
)


def read_sample(
    columns: Columns, options: ReadingOptions, *, is_batch: bool = False
) -> tuple[Sample, RowTotals]:
    """Check rows that are all at hand. With ``is_batch`` the user may add more of them later."""
    reader = SampleReader(options, is_only_batch=True)
    sample = reader.take(columns)
    return sample, reader.finish(is_batch=is_batch)


class _SeenLabels(NamedTuple):
    title: Title
    name: str
    labels: Labels


@dataclass(slots=True)
class SampleReader:
    """Turns batches of columns into samples, and remembers what only the whole can settle.

    Nothing computed from the samples counts until ``finish`` has passed.
    """

    options: ReadingOptions
    is_only_batch: bool = False
    rows: int = 0
    positives: int = 0
    left_out: LeftOut = field(default_factory=LeftOut)
    largest_weight: float = 0
    seen: list[_SeenLabels] = field(default_factory=list)  # the truth, then each prediction
    missing: dict[int, MissingRows] = field(default_factory=dict)  # by the column's place
    coder: CodingReader = field(init=False)

    def __post_init__(self) -> None:
        self.coder = CodingReader(self.options, self.is_only_batch)

    def take(self, columns: Columns) -> Sample:
        """The usable rows of one batch."""
        check_lengths(columns.values)
        columns = self.coder.admit(columns)
        present: Mapping[int, Mask] = {}
        if screened := screen(columns, self.options):
            columns, present = screened.columns, screened.present
            self.left_out += screened.left_out
            for place, found in screened.refused.items():
                self._note_missing(place, found)
        (label,), predictions, rule = LABEL.of(columns), PREDICTION.of(columns), self.options
        scores = self.coder.scores(columns, present)
        self._note_labels(0, label.title, label.argument or label.name, label.values)
        for place, column in enumerate(predictions):
            own = present.get(len(scores) + place)
            values = column.values if own is None else column.only(own).values
            self._note_labels(1 + place, column.title, column.argument or column.name, values)
        if present:
            scores = [_filled(values, present.get(place)) for place, values in enumerate(scores)]
        sample = Sample(
            actual=rule.positive_rows(label),
            scores=scores,
            predicted=[
                column.rows_with([rule.predicts_positive(value) for value in column.values])
                for column in predictions
            ],
            weights=Weights.of(_floats(WEIGHT.of(columns)), _floats(FREQUENCY.of(columns))),
            others=columns | _IN_OWN_FIELDS,
            present=present,
        )
        self._count(sample)
        return sample

    def _note_missing(self, place: int, found: MissingRows) -> None:
        earlier = self.missing.get(place)
        self.missing[place] = earlier._replace(rows=earlier.rows + found.rows) if earlier else found

    def _note_labels(self, place: int, title: Title, name: str, values: Sequence[object]) -> None:
        if place == len(self.seen):
            self.seen.append(_SeenLabels(title, name, {}))
        most = MOST_LABELS if self.options.one_vs_rest else 100
        labels = distinct_labels([*self.seen[place].labels.values(), *values[: most + 1]])
        self.seen[place] = _SeenLabels(title, name, labels)
        if len(labels) > most:  # hopeless, so there is no need to read on
            self._check_labels(is_batch=False)
            raise InputError("input.too_many_classes", what=title, limit=most)

    def _count(self, sample: Sample) -> None:
        weights = sample.weights
        if weights is None or weights.frequency is None:
            self.rows += len(sample)
            self.positives += int(np.count_nonzero(sample.actual))
        elif (rows := weights.frequency.clip(max=EXACT_IN_FLOAT).sum()) > 0:
            self.rows += int(rows)
            self.positives += int(min(np.einsum("i,i", weights.frequency, sample.actual), rows))
        if weights is not None and weights.weight is not None:
            self.largest_weight = max(self.largest_weight, weights.weight.max(initial=0))

    def absorb(self, later: "SampleReader") -> None:
        """Add what another reader saw of later rows."""
        self.coder.absorb(later.coder)
        self.rows += later.rows
        self.positives += later.positives
        self.left_out += later.left_out
        self.largest_weight = max(self.largest_weight, later.largest_weight)
        for place, seen in enumerate(later.seen):
            self._note_labels(place, seen.title, seen.name, list(seen.labels.values()))
        for place, found in later.missing.items():
            self._note_missing(place, found)

    def finish(self, *, is_batch: bool = False) -> RowTotals:
        """Raise ``InputError`` unless all the batches together make sense.

        With ``is_batch`` the user may add more rows later, so there need not be any yet.
        """
        codings = self.coder.finish()
        if self.missing:
            raise self._missing_error()
        if not is_batch:
            self._check_rows_are_left()
        if self.rows >= EXACT_IN_FLOAT:
            raise InputError("input.too_many_rows")
        if self.largest_weight and not 1 / _WEIGHT_LIMIT <= self.largest_weight <= _WEIGHT_LIMIT:
            raise InputError("input.weights_out_of_range", value=self.largest_weight)
        if not (is_batch or self.options.missing is self.options.indeterminate is None):
            for seen in self.seen:
                self.options.missing_values.check_classes(seen.title, seen.labels)
        self._check_labels(is_batch=is_batch)
        return self._totals(codings)

    def _check_rows_are_left(self) -> None:
        left_out = self.left_out
        if not self.rows and left_out.indeterminate:
            raise InputError("rows.all_indeterminate", option=Option("indeterminate"))
        if not self.rows:
            key = "input.all_dropped" if left_out.missing else "input.no_rows"
            problem = Message(key, count=left_out.missing)
            raise InputError.of(self._with_each_offered(problem))
        for _, model in sorted(left_out.models.items()):
            if sum(model.unshared.classes) == self.rows:
                raise InputError("rows.model_without_rows", what=model.title)

    def _with_each_offered(self, problem: Message) -> Message:
        if not self.left_out.recoverable:
            return problem
        return Message("rows.or_each", problem=problem, option=Option("drop_missing", "each"))

    def _missing_error(self) -> InputError:
        found, *later = (self.missing[place] for place in sorted(self.missing))
        # In a column where people tick the cases, a blank is the other class.
        is_ticked = any(seen.title == found.title and len(seen.labels) == 1 for seen in self.seen)
        if not self.options.has_options:
            key = "input.missing_here"
        else:
            key = "input.missing_or_other" if is_ticked and found.rows > 1 else "input.missing"
        option = Option("drop_missing", True)
        problem = Message(key, what=found.title, count=found.rows, where=found.first, option=option)
        problem = self._with_each_offered(problem)
        if not later:
            return InputError.of(problem)
        others = [Message("input.missing_in", what=more.title, count=more.rows) for more in later]
        return InputError("input.missing_too", problem=problem, others=Listing(others))

    def _check_labels(self, *, is_batch: bool) -> None:
        (truth, *predictions), rule = self.seen, self.options
        rule.check_truth(truth.title, truth.labels, truth.name)
        if rule.pred_positive is not None and not predictions:
            raise InputError("choice.needs", a=Option("pred_positive"), b=Option("y_pred"))
        for seen in predictions:
            check_not_scores(seen.title, seen.labels, truth.labels)
            rule.check_predictions(seen.title, seen.labels, truth.labels, is_batch=is_batch)

    def _totals(self, codings: Mapping[int, Coding]) -> RowTotals:
        (truth, *predictions), rule = self.seen, self.options
        rest: tuple[object, ...] = ()
        if rule.one_vs_rest:
            negative = [label for label in truth.labels.values() if not rule.is_positive(label)]
            answers = (label for seen in predictions for label in seen.labels.values())
            negative += [label for label in answers if not rule.predicts_positive(label)]
            rest = in_text_order(distinct_labels(negative).values())
        left_out = self.left_out
        remarks = (rule.remark_on(seen.title, seen.labels, truth.labels) for seen in predictions)
        totals = RowTotals(
            positives=self.positives,
            negatives=self.rows - self.positives,
            dropped=left_out.missing,
            pos_label=rule.positive_label(truth.labels),
            labels=truth.labels,
            one_vs_rest=bool(rule.one_vs_rest),
            rest=rest,
            remarks=tuple(filter(None, remarks)),
            codings=codings,
            indeterminate=left_out.indeterminate,
            zero_weight=left_out.zero_weight,
            recoverable=left_out.recoverable,
            without_truth=left_out.without_truth,
        )
        models = {
            place: replace(
                totals,
                positives=totals.positives - model.unshared.positives,
                negatives=totals.negatives - model.unshared.negatives,
                gaps=model.gaps,
            )
            for place, model in left_out.models.items()
        }
        return replace(totals, models=models) if models else totals


def _filled(scores: Array, present: Mask | None) -> Array:
    """With a zero in each gap, since NaN would not survive a change of type."""
    return scores if present is None else np.where(present, scores, np.zeros(1, scores.dtype))


def _floats(columns: Sequence[Numbers]) -> Array | None:
    return columns[0].values.astype(np.float64, copy=False) if columns else None
