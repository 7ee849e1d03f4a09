"""Counts at every threshold, and the curves and areas that they give."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from fourfold.analysis.array_arguments import read_arguments
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.thresholds.coded_rules import (
    GradedRanking,
    check_rule,
    coding_of,
    in_numbers,
    sum_of_codings,
)
from fourfold.base.arrays import Array, ColumnLike, DType
from fourfold.base.counts import CELLS
from fourfold.base.rows import Rows, joined
from fourfold.core.curves import tabulate
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.inputs.coding import Coding
from fourfold.inputs.missing import Spellings
from fourfold.inputs.row_totals import RowTotals, unlike
from fourfold.language.terms import find_term
from fourfold.stats.scores.auc import AUC, GINI
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION
from fourfold.stats.scores.ks import KS
from fourfold.stats.scores.losses import BRIER, LOG_LOSS
from fourfold.stats.scores.partial_auc import up_to


class RocCurve(NamedTuple):
    fpr: Array
    tpr: Array
    thresholds: Array


class PrecisionRecallCurve(NamedTuple):
    precision: Array
    recall: Array
    thresholds: Array


class DetCurve(NamedTuple):
    fpr: Array
    fnr: Array
    thresholds: Array


class _Sum(NamedTuple):
    """Two sweeps that wait to be merged."""

    parts: "tuple[Sweep, Sweep]"
    lower_is_positive: bool
    dtype: DType


class Sweep:
    """The confusion matrix at every threshold of one model. Build it with ``from_scores``.

    Curves and tables have one entry for each distinct score, strictest first, after a first entry
    that flags nothing. Its threshold is the strictest score again, under the strict rule.

    Sweeps add up: ``a + b`` is the sweep of both sets of rows. An undefined value is NaN.

    >>> sweep = Sweep.from_scores([1, 1, 1, 0, 0, 0], [0.9, 0.6, 0.2, 0.1, 0.2, 0.7])
    >>> sweep.roc_auc == 13 / 18
    True
    >>> sweep.at(0.5)
    ConfusionMatrix(tp=2, fp=1, fn=1, tn=2)
    """

    def __init__(
        self, content: Ranking | _Sum, row_totals: RowTotals, coding: Coding | None = None
    ) -> None:
        self._content, self.row_totals = content, row_totals
        self.coding = coding  # how words among the scores were read, if there were any

    @classmethod
    def from_scores(
        cls,
        y_true: ColumnLike,
        y_score: ColumnLike,
        *,
        pos_label: object = None,
        one_vs_rest: bool = False,
        lower_is_positive: bool = False,
        sample_weight: ColumnLike | None = None,
        frequency: ColumnLike | None = None,
        drop_missing: bool = False,
        missing: Spellings = None,
        order: Mapping[str, Sequence[object]] | None = None,
        tie_beyond_limit: bool = False,
        indeterminate: Spellings = None,
    ) -> Self:
        """Sort the scores once. A batch may hold one class only, or no rows."""
        sample, totals = read_arguments(locals(), is_batch=True)
        ranking = Ranking.of(sample.rows(), bool(lower_is_positive))
        return cls(ranking, totals, totals.codings.get(0))

    @property
    def lower_is_positive(self) -> bool:
        return self._content.lower_is_positive

    def __add__(self, other: "Sweep") -> "Sweep":
        if not isinstance(other, Sweep):
            return NotImplemented
        row_totals = self.row_totals + other.row_totals
        if self.lower_is_positive != other.lower_is_positive:
            raise unlike(
                "direction", *("<=" if s.lower_is_positive else ">=" for s in (self, other))
            )
        dtypes = [s._content.dtype for s in (self, other) if s.row_totals.rows] or [
            self._content.dtype
        ]
        if dtypes[0] != dtypes[-1]:
            raise unlike("dtype", *dtypes)
        coding = None
        if known := self.coding or other.coding:
            coding = sum_of_codings(
                [s.coding or coding_of(s.ranking, known) for s in (self, other)]
            )
        return Sweep(_Sum((self, other), self.lower_is_positive, dtypes[0]), row_totals, coding)

    def __radd__(self, zero: int) -> Self:
        return self if zero == 0 else NotImplemented  # sum() starts from 0

    @property
    def ranking(self) -> Ranking:
        """The sorted scores. Sweeps that were added up are merged here, once."""
        if isinstance(self._content, _Sum):
            pending: list[Sweep] = [self]
            parts: list[Rows] = []
            while pending:  # not recursion, since a loop's total is as deep as it is long
                content = pending.pop()._content
                if isinstance(content, _Sum):
                    pending += content.parts
                else:
                    numbers = range(len(content.summaries))
                    parts += content.store.map(lambda _, block: block.rows(), numbers)
            rows = joined(parts or [Rows(np.empty(0, self._content.dtype), np.empty(0, bool))])
            rows = rows._replace(scores=rows.scores.view(self._content.dtype))  # keeps bfloat16
            self._content = Ranking.of(rows, self.lower_is_positive)
        if self.coding and self.coding.grades and type(self._content) is Ranking:
            self._content = GradedRanking.like(self._content)
        return self._content

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_content": self.ranking}

    def __repr__(self) -> str:
        positives, negatives = self.row_totals.positives, self.row_totals.negatives
        return f"<Sweep of {positives:,} positive and {negatives:,} negative rows>"

    def at(self, threshold: float | str) -> ConfusionMatrix:
        """The matrix where ``score >= threshold`` is positive, or ``<=`` if lower is positive."""
        given = in_numbers(self.coding, threshold) if self.coding else threshold
        rule = DecisionRule.of(given, self.lower_is_positive)
        if self.coding:
            check_rule(self.coding, rule)
        return ConfusionMatrix.of(self.ranking.at(rule), self.row_totals)

    @property
    def roc_auc(self) -> float:
        """The chance that a random positive outscores a random negative. Ties count half."""
        return AUC.of_ranking(self.ranking)

    @property
    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at their score: the step-wise PR area."""
        return AVERAGE_PRECISION.of_ranking(self.ranking)

    @property
    def gini(self) -> float:
        """2 × AUC − 1."""
        return GINI.of_ranking(self.ranking)

    @property
    def ks(self) -> float:
        """The largest gap between the true and the false positive rate at any threshold."""
        return KS.of_ranking(self.ranking)

    @property
    def brier(self) -> float:
        """The mean squared difference between the probability and the label."""
        return BRIER.of_ranking(self.ranking)

    @property
    def log_loss(self) -> float:
        """The mean of −ln(the probability given to the true class)."""
        return LOG_LOSS.of_ranking(self.ranking)

    def partial_auc(self, max_fpr: float, *, standardized: bool = False) -> float:
        """The area under the ROC curve up to a false positive rate.

        ``standardized`` rescales it as McClish did, so that chance is 0.5 and the best is 1.

        >>> sweep = Sweep.from_scores([1, 1, 0, 0], [0.9, 0.5, 0.7, 0.1])
        >>> sweep.partial_auc(0.5), round(sweep.partial_auc(0.5, standardized=True), 4)
        (0.25, 0.6667)
        """
        metric = up_to(max_fpr)
        return metric.of_ranking(self.ranking) if standardized else metric.area(self.ranking)

    def table(self, *metrics: str) -> dict[str, Array]:
        """Columns ``threshold``, ``tp``, ``fp``, ``fn``, ``tn`` and these count metrics' keys.

        >>> Sweep.from_scores([1, 0, 1], [0.9, 0.5, 0.2]).table("感度")["recall"]
        array([0. , 0.5, 0.5, 1. ])
        """
        keys = [*CELLS, *(find_term(name, {*CELLS, *COUNT_METRICS}) for name in metrics)]
        return dict(zip(["threshold", *keys], tabulate(self.ranking, keys), strict=True))

    def roc_curve(self) -> RocCurve:
        thresholds, fpr, tpr = tabulate(self.ranking, ["fpr", "recall"])
        return RocCurve(fpr, tpr, thresholds)

    def precision_recall_curve(self) -> PrecisionRecallCurve:
        """Precision is NaN in the first entry, where nothing is flagged."""
        thresholds, precision, recall = tabulate(self.ranking, ["precision", "recall"])
        return PrecisionRecallCurve(precision, recall, thresholds)

    def det_curve(self) -> DetCurve:
        thresholds, fpr, fnr = tabulate(self.ranking, ["fpr", "fnr"])
        return DetCurve(fpr, fnr, thresholds)


Source: TypeAlias = Sweep | ConfusionMatrix  # the counts of one model
Sources: TypeAlias = Mapping[str, Source]  # by the models' names


def sweeps_among(sources: Sources) -> dict[str, Sweep]:
    return {name: source for name, source in sources.items() if isinstance(source, Sweep)}
