"""True and predicted labels become the four cells, with or without a positive class."""

from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, ColumnLike
from fourfold.base.counts import Cells
from fourfold.core.counting import count_cells
from fourfold.inputs.labels import SOME_LABEL, check_not_scores, distinct_labels, label_key
from fourfold.inputs.options import ScikitLearnReading
from fourfold.inputs.reader import read_sample
from fourfold.inputs.roles import LABEL, PREDICTION, WEIGHT, Columns
from fourfold.inputs.tables import array_columns
from fourfold.inputs.tensors import as_scalar
from fourfold.language import InputError, Listing, Option
from fourfold.metrics._beyond import mixes_codings
from fourfold.metrics._common import Labels, check_spellings, given_labels, in_order

_RULE = ScikitLearnReading()


def _columns(y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None) -> Columns:
    return array_columns({LABEL: y_true, PREDICTION: y_pred, WEIGHT: sample_weight})


def _count(columns: Columns, pos_label: object) -> Cells:
    (truth,), (answers,) = LABEL.of(columns), PREDICTION.of(columns)
    if {*truth.values, *answers.values} <= {0, 1}:  # then True is 1, whichever class is positive
        answers.values = [int(value == 1) for value in answers.values]
    are_plain = truth.values == answers.values == [0, 1] and len(truth) == len(answers)
    if are_plain and not columns[WEIGHT] and (pos_label is None or label_key(pos_label) == 1):
        # The usual case, in which the full checks would take longer than the counting.
        actual, predicted = (column.rows_with([False, True]) for column in (truth, answers))
        return count_cells(actual, predicted, None).cells
    sample, _ = read_sample(columns, ScikitLearnReading(pos_label=pos_label))
    check_spellings([*truth.values, *answers.values, pos_label], among_many=False)
    return count_cells(sample.actual, sample.predicted[0], sample.weights).cells


def _is_same(value: object, label: object) -> int | None:
    return None if value is None else int(label_key(value) == label_key(label))


def cells_of_positive(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    sample_weight: ColumnLike | None,
    pos_label: object,
    *,
    must_sort_last: bool = False,
) -> Cells:
    """The matrix for a positive class that is named, or that names itself.

    ``must_sort_last`` is for where scikit-learn takes the last label, so that the two never differ.
    """
    columns = _columns(y_true, y_pred, sample_weight)
    cells = _count(columns, as_scalar(pos_label))
    if must_sort_last and pos_label is None:
        labels = in_order(LABEL.of(columns)[0].values)
        if not _RULE.is_positive(labels[-1]):
            details = {"labels": Listing(labels), "option": Option("pos_label", SOME_LABEL)}
            raise InputError("input.which_positive", what="y_true", **details)
    return cells


class LabelledCells(NamedTuple):
    """The matrix when neither class is the positive one."""

    labels: list[object]  # those asked for, or else those that occur
    present: list[object]  # those that occur, in scikit-learn's order
    cells: Cells  # with the last of those as positive

    @classmethod
    def of(
        cls,
        y_true: ColumnLike,
        y_pred: ColumnLike,
        sample_weight: ColumnLike | None,
        labels: Labels | None = None,
    ) -> "LabelledCells":
        columns = _columns(y_true, y_pred, sample_weight)
        in_truth, in_predictions = (
            [value for value in column.values[:100] if value is not None]
            for column in (*LABEL.of(columns), *PREDICTION.of(columns))
        )
        truth, predicted = distinct_labels(in_truth), distinct_labels(in_predictions)
        _RULE.check_count("y_true", truth)
        check_not_scores("y_pred", predicted, truth)
        if mixes_codings(set(truth), set(predicted)):
            _RULE.check_predictions("y_pred", predicted, truth, is_batch=False)
        _RULE.check_count("y_true + y_pred", both := {**predicted, **truth})
        asked = [] if labels is None else given_labels(labels)
        check_spellings([*in_truth, *in_predictions, *asked], among_many=True)
        present = [label for label in in_order(both.values()) if label_key(label) in both]
        last = present[-1] if present else None
        if len({isinstance(label, str) for label in present}) == 1:
            # Neither class means "positive" here, so "y" does not answer "yes".
            for column in (*LABEL.of(columns), *PREDICTION.of(columns)):
                column.values = [_is_same(value, last) for value in column.values]
            last = 1
        return cls(asked or present, present, _count(columns, last))

    def matrix(self) -> Array:
        """Actual down and predicted across, in the order of ``labels``."""
        places = {label_key(label): place for place, label in enumerate(self.labels)}
        last, *first = (places.get(label_key(label)) for label in reversed(self.present))
        other = first[0] if first else None
        if last is None and other is None:
            given = Listing(self.labels)
            raise InputError("input.labels_do_not_occur", labels=given, option=Option("labels"))
        tp, fp, fn, tn = self.cells
        counts = np.zeros((len(self.labels),) * 2)
        placed = (last, last, tp), (other, last, fp), (last, other, fn), (other, other, tn)
        for actual, predicted, count in placed:
            if actual is not None and predicted is not None:
                counts[actual, predicted] = count
        return counts

    def seen_from(self, label: object) -> Cells:
        """The cells with ``label`` as the positive class."""
        keys, (tp, fp, fn, tn) = [label_key(known) for known in self.present], self.cells
        if label_key(label) not in keys:
            return Cells(tp=0, fp=0, fn=0, tn=self.cells.total())
        return self.cells if label_key(label) == keys[-1] else Cells(tp=tn, fp=fn, fn=fp, tn=tp)

    def by_label(self) -> Cells:
        """The cells as arrays, with each of ``labels`` as the positive class in turn."""
        return Cells(*np.array([self.seen_from(label) for label in self.labels]).T)
