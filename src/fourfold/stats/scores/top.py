"""Precision and recall among the highest scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Message, Phrase, Quoted
from fourfold.language.terms import term_name
from fourfold.stats.differences import Difference
from fourfold.stats.effective_rows import proportion_of
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.proportions import class_factors, curve_at_prevalence, wilson, z_of
from fourfold.stats.scores.metric import (
    AllRows,
    BlockResiduals,
    ScoreEstimate,
    ScoreMetric,
    Summaries,
    ValueAndVariance,
    finite_or_zero,
    without_rounding,
)

_FEWEST_TO_BOOTSTRAP = 50
_UNSEEN_ROWS = 1.5
_EDGES = np.sin(np.array([0, -4, -3, -2, -1, 1, 2, 3, 4]) * np.pi / 8)  # as parts of z
_ANGLES = np.linspace(0, np.pi / 2, 7)


class _Sides(NamedTuple):
    """The rows above and below each edge, with the edges along the first axis."""

    above: ClassSums[Array]
    below: ClassSums[Array]


@dataclass(frozen=True, kw_only=True)
class Top(ScoreMetric):
    """``objective`` where just so many rows are flagged. Rows tied across the edge share it evenly.

    The interval (ours) is the value's range over the populations that the data do not reject. Three
    proportions are independent: the sample's rows above the true edge, the positives among those,
    and the positives among the rest. Their Wilson deviates lie on a sphere of radius z.
    """

    family: str  # its term, which it shares with its complement
    objective: CountMetric
    rows: int | None  # or else
    percent: float | None

    verdict_weight = 2

    @classmethod
    def at(cls, family: str, objective: str, size: float, is_percent: bool) -> "Top":
        metric = COUNT_METRICS[objective]
        return cls(
            key=f"{objective}@top={size:.12g}%" if is_percent else f"{objective}@top={int(size)}",
            better=metric.better,
            family=family,
            objective=metric,
            rows=None if is_percent else int(size),
            percent=size if is_percent else None,
        )

    @property
    def term(self) -> str:
        return self.family

    @property
    def name(self) -> Message:
        name = term_name(self.objective.key)
        if self.percent:
            return Message("choice.at.top_share", name=name, percent=f"{self.percent:.12g}")
        return Message("choice.at.top_rows", name=name, rows=self.rows)

    @property
    def _is_of_flagged(self) -> bool:
        """Whether it is precision or its complement, and not recall or its."""
        return "fp" in self.objective.denominator

    def _check_unweighted(self, totals: ClassSums[Numeric]) -> None:
        if self.rows and totals.weighted:
            fixed = f"{self.objective.key}@top=X%"
            raise InputError("choice.top_weighted", text=Quoted(self.key), fixed=fixed)

    def _size(self, totals: ClassSums[Numeric]) -> Array:
        """How many rows are flagged, with their weights. It is NaN if there are not that many."""
        total = np.asarray(totals.positives + totals.negatives)
        if self.percent:
            return np.asarray(total * self.percent / 100)
        return np.where(total >= (self.rows or 0) * (1 - 1e-12), self.rows or 0, np.nan)

    def _edges(self, totals: ClassSums[Numeric], z: Numeric) -> Array:
        """The size, and then how many of the sample's rows may lie above the true edge."""
        size, total = self._size(totals), totals.positives + totals.negatives
        unit = ratio(totals.squares.positives + totals.squares.negatives, total)
        deviates = _along_first(_EDGES, size) * z
        moved = total * wilson(size / unit, np.maximum(total - size, 0) / unit, deviates)
        return np.where(deviates == 0, size, moved)

    def of_ranking(self, ranking: Ranking) -> float:
        self._check_unweighted(ranking.totals)
        return super().of_ranking(ranking)

    def why_undefined(self, cells: Cells) -> Message:
        if self.rows and cells.total() < self.rows:
            return Message("undefined.fewer_rows", rows=self.rows)
        return super().why_undefined(cells)

    def part(self, cumulative: CumulativeCounts) -> Array:
        """The block's positives above the edge."""
        edge = self._size(cumulative.totals)[None]
        positives: Array = _split(cumulative, edge).above.positives[0]
        return positives

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        tp = sum(parts)
        return self._from(tp, totals.positives - tp, self._size(totals))

    def _from(self, tp: Numeric, fn: Numeric, size: Array) -> Array:
        return self.objective(Cells(tp, size - tp, fn, 0)).clip(0, 1)

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> _Sides:
        self._check_unweighted(cumulative.totals)
        used = curve_at_prevalence(cumulative, inference.prevalence)
        return _split(used, self._edges(used.totals, self.z(inference)))

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        above, below = (reduce(add, side) for side in zip(*summaries.of(self), strict=True))
        size, total = self._size(summaries.totals), sum(summaries.totals.classes)
        value = self._from(above.positives[0], below.positives[0], size)

        counts = Counts(_cells(above, below), _cells(above.squares, below.squares))
        # What the edge leaves of z is shared between the two sides. What clusters add is in z.
        left = _along_first(np.sqrt(1 - _EDGES**2), size) * self.z(summaries.inference)
        angles = _along_first(_ANGLES, left)
        inside, outside = (
            proportion_of(COUNT_METRICS[key], counts).wilson_limits(left * part)
            for key, part in (
                ("precision", np.cos(angles)),
                ("false_omission_rate", np.sin(angles)),
            )
        )
        values = np.array(
            [
                self._from(size * precision, (total - size) * np.nan_to_num(omission), size)
                for precision, omission in zip(inside, reversed(outside), strict=True)
            ]
        ).reshape(-1, *value.shape)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        low, high = np.minimum(low, value), np.maximum(high, value)
        return summaries.from_limits(self, EstimateArrays(value, low, high, "score+threshold"))

    def suits_bootstrap(self, sampling: ValueAndVariance) -> Mask:
        """Resamples vary too little unless a proportion this sure has many hits and many misses."""
        value = sampling.value
        rows = ratio(value * (1 - value), sampling.variance)
        enough: Mask = rows * np.minimum(value, 1 - value) >= _FEWEST_TO_BOOTSTRAP
        return enough

    def difference(
        self,
        a: ScoreEstimate,
        b: ScoreEstimate,
        paired_variance: float | None,
        reason: Phrase | None,
        inference: Inference,
    ) -> Difference:
        """Two recalls share P, which can hide that the models may yet disagree on a row or two."""
        if paired_variance is not None and not self._is_of_flagged:
            paired_variance += float(ratio(_UNSEEN_ROWS, a.sampling.positives**2))
        return super().difference(a, b, paired_variance, reason, inference)

    @np.errstate(divide="ignore", invalid="ignore")
    def residual_part(self, cumulative: CumulativeCounts, inference: Inference) -> ClassSums[Array]:
        used = curve_at_prevalence(cumulative, inference.prevalence)
        return _split(used, self._edges(used.totals, z_of(inference.tail))).above

    @np.errstate(divide="ignore", invalid="ignore")
    def block_residuals(
        self, parts: Sequence[ClassSums[Array]], rows: AllRows, inference: Inference
    ) -> BlockResiduals:
        """A row above the edge adds its class, and pushes out a row from the edge.

        That one is positive with the chance m that is seen around the edge. So with f for being
        flagged, a positive adds f(1 − m) to TP and a negative −fm. A positive also adds to P.
        """
        prevalence, totals, above = inference.prevalence, rows.totals, reduce(add, parts)
        factors = class_factors(*totals.classes, prevalence)
        totals = totals.rescaled(*factors) if prevalence else totals
        edges, tp = self._edges(totals, z_of(inference.tail)), above.positives
        first, last = _EDGES.argmin(), _EDGES.argmax()
        at_edge = (tp[last] - tp[first]) / (edges[last] - edges[first])
        to_total = 0 if self._is_of_flagged else tp[0] / totals.positives
        sums = tp[0] * (1 - at_edge) - to_total * totals.positives, -above.negatives[0] * at_edge
        means = [sum(sums) / sum(totals.classes)] * 2
        if prevalence:  # which fixes each class's total
            means = list(map(ratio, sums, totals.classes))
        shifts = ClassSums(-to_total - means[0], -means[1]).map(per_score)
        slopes = ClassSums(1 - at_edge, -at_edge).map(per_score)
        sign = 1 if self.better == "higher" else -1

        def of_block(_: int, cumulative: CumulativeCounts) -> ClassSums[Array]:
            with np.errstate(divide="ignore", invalid="ignore"):
                used = curve_at_prevalence(cumulative, prevalence)
                room = per_score(edges[0]) - (used.tp + used.fp)[..., :-1]
                flagged = np.nan_to_num(room / (used.pos + used.neg)).clip(0, 1)
                found = ClassSums(flagged * slopes.positives, flagged * slopes.negatives) + shifts
                found = without_rounding(found).map(lambda some: sign * some)
                found = found.rescaled(*map(per_score, factors), squares=False)
            return found.map(finite_or_zero)

        return of_block


def _along_first(values: Array, others: Array) -> Array:
    """``values`` on an axis of their own, before those of ``others``."""
    return values.reshape(-1, *[1] * np.ndim(others))


def _cells(above: ClassSums[Array], below: ClassSums[Array]) -> Cells:
    return Cells(*above.classes, *below.classes)


@np.errstate(divide="ignore", invalid="ignore")
def _split(cumulative: CumulativeCounts, edges: Array) -> _Sides:
    """The block's rows on each side. A share f of a row is a row of f times its weight."""
    rows, flagged = cumulative.tp + cumulative.fp, cumulative.flagged
    if rows.ndim == 1:
        entry = rows[1:-1].searchsorted(edges)
    else:
        entry = np.count_nonzero(rows[..., 1:-1] < edges[..., None], axis=-1)

    def at(entries: Array) -> ClassSums[Array]:
        return flagged.map(lambda sums: np.take_along_axis(sums, entries.T, -1).T)

    first, start, end = at(0 * entry), at(entry), at(entry + 1)
    last = at(np.full_like(entry, rows.shape[-1] - 1))
    tied = end + start.map(np.negative)
    room = edges - sum(start.classes)
    share = np.where(room <= 0, 0, np.minimum(room / sum(tied.classes), 1))
    above = start + first.map(np.negative) + tied.rescaled(share, share)
    return _Sides(above, last + end.map(np.negative) + tied.rescaled(1 - share, 1 - share))
