"""What was read, and what became of every row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict, cast

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.language import Message


class Flow(TypedDict):
    """``read`` is ``used`` plus all that was left out. A row is used if any model has it."""

    read: int
    left_out: dict[str, int]
    used: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Data:
    """What was read. Row totals include frequencies but never weights.

    They are ``None`` where there were no rows, or where each model had its own.
    """

    positives: int | None = None
    negatives: int | None = None
    dropped: int = 0  # the rows that a missing value ruled out for every model
    recoverable: int = 0  # those of them that ``drop_missing="each"`` would use
    without_truth: int = 0  # those of them that have no truth
    indeterminate: int = 0  # in the truth, or in a result where no model had another
    zero_weight: int = 0
    in_derivation: int = 0  # the rows that met ``choose_on``
    clusters: int | None = None  # how many subjects, if their column was given or found
    overlap: int = 0  # how many of them also helped to choose the threshold
    not_selected: int = 0  # the rows that ``where`` left out
    pos_label: object = None
    negative_labels: tuple[object, ...] = ()  # only with one_vs_rest
    columns: Mapping[str, str] = field(default_factory=dict)  # "label", "weight" and "frequency"
    source: Message | None = None
    source_details: Mapping[str, object] | None = None
    remarks: tuple[Message, ...] = ()  # what the reader settled by itself
    paths: tuple[Path, ...] = ()  # the files read, which no output may replace

    @property
    def rows(self) -> int | None:
        return None if self.positives is None else self.positives + (self.negatives or 0)

    @property
    def without_prediction(self) -> int:
        """The rows of a truth file whose ids the data lack. Each counts once."""
        return cast(int, (self.source_details or {}).get("labels_without_prediction", 0))

    @property
    def flow(self) -> Flow | None:
        """Every row that was read, under the first reason that left it out."""
        if self.rows is None:
            return None
        left_out = {
            "where": self.not_selected,
            "derivation": self.in_derivation,
            "no_prediction": self.without_prediction,
            "missing": self.dropped,
            "indeterminate": self.indeterminate,
            "zero_weight": self.zero_weight,
        }
        return Flow(read=self.rows + sum(left_out.values()), left_out=left_out, used=self.rows)

    def __repr__(self) -> str:
        names = "rows", "positives", "negatives", "dropped", "pos_label"
        return f"Data({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


@dataclass(frozen=True)
class Rates:
    recall: float
    specificity: float


@dataclass(frozen=True)
class Indeterminate:
    """A model's results that were neither positive nor negative, by their true class.

    The ``best`` case counts them all as right, and the ``worst`` case as wrong. With I of them
    among the positives, recall lies between TP / (TP + FN + I) and (TP + I) / (TP + FN + I).
    """

    positives: int
    negatives: int
    best: Rates
    worst: Rates

    @classmethod
    def of(cls, matrix: ConfusionMatrix) -> "Indeterminate | None":
        rows, mass = matrix.row_totals.gaps.indeterminate, matrix.row_totals.gaps.indeterminate_mass
        if not any(rows.classes):
            return None
        return cls(
            rows.positives,
            rows.negatives,
            best=Rates(
                _share(matrix.tp + mass.positives, matrix.fn),
                _share(matrix.tn + mass.negatives, matrix.fp),
            ),
            worst=Rates(
                _share(matrix.tp, matrix.fn + mass.positives),
                _share(matrix.tn, matrix.fp + mass.negatives),
            ),
        )


def _share(right: float, wrong: float) -> float:
    return right / (right + wrong) if right + wrong else math.nan
