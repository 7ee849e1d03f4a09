"""The best value of one rate among the thresholds at which another keeps within a bound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.language import Message
from fourfold.language.terms import term_name
from fourfold.stats.effective_rows import unit_weights
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.proportions import class_factors, wilson, z_of
from fourfold.stats.scores.metric import (
    AllRows,
    BlockResiduals,
    ScoreEstimate,
    ScoreMetric,
    Summaries,
    finite_or_zero,
)

_WANDERING = 1.5  # enough, in simulations, for a precision that stays just below its bound
_ROUNDING = 1e-11  # sums of weights can leave a rate that is on its bound a hair beyond it


class Shifts(NamedTuple):
    """Ways to shift a curve, along the first axis, in standard errors towards a better model."""

    recall: Array
    alarms: Array

    def times(self, z: Numeric, cumulative: CumulativeCounts) -> "Shifts":
        """Scaled, and shaped to go with each entry of each group."""
        shape = (-1, *[1] * cumulative.tp.ndim)
        return Shifts(*(per_score(z) * part.reshape(shape) for part in self))


class _Best(NamedTuple):
    """A block's best merit on each shifted curve, and the rows flagged at the unshifted one's."""

    merits: Array
    flagged: ClassSums[Array]


_ANGLES = np.linspace(0, np.pi / 2, 7)  # close enough to lose under 1% of an interval's width
ARC = np.array([np.cos(_ANGLES), np.sin(_ANGLES)]).round(12)
# The first of each is no shift.
_UNSHIFTED = Shifts(np.zeros(1), np.zeros(1))
_ONE_AT_A_TIME = Shifts(np.array([0, 1, -1, 0, 0]), np.array([0, 0, 0, 1, -1]))


def shifted(counts: Counts, shifts: Shifts, *, per_positive: bool = False) -> tuple[Array, Array]:
    """TP and FP at these matrices of each shifted curve. Precision takes FP ``per_positive``."""
    tp, fp, fn, tn = counts.cells
    unit = unit_weights(counts)  # what clusters add is in z

    def moved(hits: Numeric, misses: Numeric, units: tuple[Numeric, Numeric], z: Array) -> Array:
        """The share of hits at its limit."""
        share = wilson(hits / units[0], misses / units[1], z)
        if not counts.weighted:
            return share
        weighted: Array = share * units[0]
        total: Array = weighted + (1 - share) * units[1]
        return ratio(weighted, total)

    positives = tp + fn
    found = positives * moved(tp, fn, (unit.tp, unit.fn), shifts.recall)
    if per_positive:
        # Precision rests on FP / P, in which the number of positives is uncertain too.
        of_positive = ratio(tp * unit.tp + fn * unit.fn, positives)
        share = moved(fp, positives, (unit.fp, of_positive), -shifts.alarms)
        alarms = positives * ratio(share, 1 - share)
    else:
        alarms = (fp + tn) * moved(fp, tn, (unit.fp, unit.tn), -shifts.alarms)
    flags_all = np.equal(fn + tn, 0)  # which finds every positive, in any sample
    found = np.where((shifts.recall == 0) | flags_all, tp, found)
    return found, np.where(shifts.alarms == 0, fp, alarms)


@dataclass(frozen=True, kw_only=True)
class OperatingPoint(ScoreMetric):
    """The best ``objective`` among the thresholds whose ``rate`` is no worse than ``bound``.

    Nothing is interpolated. Where no threshold qualifies, it is the worst that it can be.

    The interval (ours) is the value's range over the curves that the data do not reject. At any
    threshold, recall and the false alarms are independent proportions. Those curves have the two
    moved to their Wilson limits, by deviates that lie on a circle of radius z. The threshold is
    found anew on each, so it can cross a tie or a flat stretch just as it could in another sample.
    """

    family: str  # its term, which it shares with its complement
    objective: CountMetric
    rate: CountMetric
    bound: float

    verdict_weight = 2
    can_bootstrap = False  # the value jumps as the threshold crosses a tie, in a sample of any size

    @classmethod
    def at(cls, family: str, objective: str, rate: str, bound: float) -> "OperatingPoint":
        best, bounded = COUNT_METRICS[objective], COUNT_METRICS[rate]
        return cls(
            key=f"{objective}@{rate}={bound:.12g}",
            better=best.better,
            depends_on_prevalence=best.depends_on_prevalence or bounded.depends_on_prevalence,
            family=family,
            objective=best,
            rate=bounded,
            bound=bound,
        )

    @property
    def term(self) -> str:
        return self.family

    @property
    def name(self) -> Message:
        name, bound = term_name(self.objective.key), f"{self.bound:.12g}"
        return Message(f"choice.at.{self.rate.key}", name=name, bound=bound)

    @property
    def _sign(self) -> int:
        """What turns the objective into a merit, of which more is better, and back."""
        return 1 if self.better == "higher" else -1

    @property
    def _search_allowance(self) -> float:
        """What is added to z² towards a worse model, since the best of many thresholds flatters.

        Only precision wanders. It does so the more, the more doublings of recall are searched.
        """
        if not self.depends_on_prevalence:
            return 0
        return _WANDERING if self.rate.key == "precision" else 2 * math.log1p(-math.log(self.bound))

    def _merit(self, tp: Numeric, fp: Numeric, totals: ClassSums[Numeric]) -> Array:
        """It is −∞ where the bound is not kept. It never falls with TP, nor rises with FP."""
        cells = Cells(tp, fp, totals.positives - tp, totals.negatives - fp)
        if self.rate.better == "higher":
            kept = self.rate(cells) >= self.bound * (1 - _ROUNDING)
        else:
            kept = self.rate(cells) <= self.bound * (1 + _ROUNDING)
        return np.where(kept, self._sign * self.objective(cells), -np.inf)

    def _search(
        self, cumulative: CumulativeCounts, shifts: Shifts, prevalence: float | None
    ) -> tuple[Array, Array]:
        """The entries that may be the best, and their merit on each shifted curve.

        No entry of a stretch beats the stretch's most TP with its fewest FP. So only the few
        stretches in which that would be the best are read entry by entry. With weights a shifted
        curve can step back a little, as a row changes its cell's unit weight. So then a short curve
        is read whole, and in a long one the neighbouring stretches count towards that bound.
        """
        totals = cumulative.totals.map(per_score)
        of_positive, of_negative = class_factors(*totals.classes, prevalence)
        rescaled = totals.rescaled(of_positive, of_negative, squares=False)

        def curves(entries: Array) -> tuple[Array, Array]:
            counts = Counts.of(cumulative.flagged.at((..., entries)), totals)
            return shifted(
                counts, shifts, per_positive=self.depends_on_prevalence and not prevalence
            )

        def merit(tp: Array, fp: Array) -> Array:
            return self._merit(tp * of_positive, fp * of_negative, rescaled)

        last = cumulative.tp.shape[-1] - 1
        is_read_whole = totals.weighted and last <= tuning.FEW_ROWS
        step = 1 if is_read_whole else max(math.ceil(last / tuning.STRETCHES), 1)
        ends = np.append(np.arange(0, last, step), last)
        tp, fp = curves(ends)
        at_ends = merit(tp, fp)
        if step == 1:
            return ends, at_ends
        offsets = np.array([-1, 0, 1, 2] if totals.weighted else [0, 1])
        around = (np.arange(len(ends) - 1) + offsets[:, None]).clip(0, len(ends) - 1)
        most, fewest = tp[..., around].max(axis=-2), fp[..., around].min(axis=-2)
        if totals.weighted:  # precision's alarms can drop at a positive, and then grow with FP
            counted = cumulative.fp[..., ends]
            fewest = np.fmin(fewest, fp[..., 1:] * counted[..., :-1] / counted[..., 1:])
        hopeful: Mask = merit(most, fewest) > np.fmax.reduce(at_ends, axis=-1, keepdims=True)
        starts = ends[:-1][hopeful.any(axis=tuple(range(hopeful.ndim - 1)))]
        within = np.minimum(starts[:, None] + np.arange(1, step), last).ravel()
        if not len(within):
            return ends, at_ends
        return np.append(ends, within), np.concatenate([at_ends, merit(*curves(within))], axis=-1)

    def _best(
        self, cumulative: CumulativeCounts, shifts: Shifts, prevalence: float | None
    ) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            best: Array = np.fmax.reduce(self._search(cumulative, shifts, prevalence)[1], axis=-1)
        return best

    def _from_merits(
        self, parts: Sequence[Array], needs_negatives: bool, totals: ClassSums[Numeric]
    ) -> Array:
        values = (self._sign * np.fmax.reduce(parts, axis=0)).clip(0, 1)
        defined = (totals.positives > 0) & ((totals.negatives > 0) | (not needs_negatives))
        return np.where(defined, values, np.nan)

    def part(self, cumulative: CumulativeCounts) -> Array:
        """The block's best merit."""
        best: Array = self._best(cumulative, _UNSHIFTED.times(0, cumulative), None)[0]
        return best

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        return self._from_merits(parts, not self.depends_on_prevalence, totals)

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> Array:
        towards_worse = -ARC * math.sqrt(1 + self._search_allowance / inference.z**2)
        shifts = Shifts(*np.hstack([np.zeros((2, 1)), ARC, towards_worse]))
        scaled = shifts.times(self.z(inference), cumulative)
        return self._best(cumulative, scaled, self.prevalence(inference))

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        totals, inference = summaries.totals, summaries.inference
        needs_negatives = bool(inference.prevalence) or not self.depends_on_prevalence
        values = self._from_merits(summaries.of(self), needs_negatives, totals)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        return summaries.from_limits(self, EstimateArrays(values[0], low, high, "score+threshold"))

    @np.errstate(divide="ignore", invalid="ignore")
    def residual_part(self, cumulative: CumulativeCounts, inference: Inference) -> _Best:
        prevalence, totals = self.prevalence(inference), cumulative.totals.map(per_score)
        shifts = _ONE_AT_A_TIME.times(z_of(inference.tail), cumulative)
        factors = class_factors(*totals.classes, prevalence)
        flagged, totals = (
            sums.rescaled(*factors, squares=False) for sums in (cumulative.flagged, totals)
        )
        entry = _first_best(self._merit(*flagged.classes, totals), axis=-1)
        return _Best(
            self._best(cumulative, shifts, prevalence),
            cumulative.flagged.map(lambda sums: np.take_along_axis(sums, entry, -1)[..., 0]),
        )

    @np.errstate(divide="ignore", invalid="ignore")
    def block_residuals(
        self, parts: Sequence[_Best], rows: AllRows, inference: Inference
    ) -> BlockResiduals:
        """Those of recall and of the false alarms at the threshold, each with its own reach.

        The reach is how far the value goes as that one alone moves from limit to limit.
        """
        merits, totals = np.array([part.merits for part in parts]), rows.totals
        values = (self._sign * np.fmax.reduce(merits, axis=0)).clip(0, 1)
        _, more_found, fewer_found, fewer_alarms, more_alarms = values
        block = _first_best(merits[:, 0], axis=0)
        best = ClassSums.joined(
            [part.flagged for part in parts],
            lambda sums: np.take_along_axis(np.array(sums), block, 0)[0],
        )
        squares = np.array(Counts.of(best, totals).squares)

        def scaled(cells: Cells, reach: Array) -> Array:
            """A residual for each cell, on the scale that makes ``reach`` the standard error."""
            residuals = np.array(np.broadcast_arrays(*cells), float)
            scale = reach / np.sqrt((squares * residuals**2).sum(axis=0))
            return finite_or_zero(residuals * np.where(abs(reach) > _ROUNDING, scale, 0))

        recall, fpr = map(ratio, best.classes, totals.classes)
        of_alarms = Cells(tp=0, fp=1 - fpr, fn=0, tn=-fpr)
        if self.depends_on_prevalence and not inference.prevalence:
            per_positive = ratio(best.negatives, totals.positives)
            of_alarms = Cells(tp=-per_positive, fp=1, fn=-per_positive, tn=0)
        of_recall = scaled(Cells(tp=1 - recall, fp=0, fn=-recall, tn=0), more_found - fewer_found)
        cells = Cells(*map(per_score, of_recall + scaled(of_alarms, more_alarms - fewer_alarms)))
        most_tp, most_fp = map(per_score, best.classes)

        def of_block(_: int, cumulative: CumulativeCounts) -> ClassSums[Array]:
            flagged = (cumulative.tp[..., 1:] <= most_tp) & (cumulative.fp[..., 1:] <= most_fp)
            return ClassSums(
                np.where(flagged, cells.tp, cells.fn), np.where(flagged, cells.fp, cells.tn)
            )

        return of_block


def _first_best(merits: Array, axis: int) -> Array:
    """The strictest of the places that are as good as any, wherever the blocks were cut."""
    best = np.fmax.reduce(merits, axis=axis, keepdims=True)
    place: Array = (merits >= best - _ROUNDING * abs(best)).argmax(axis=axis, keepdims=True)
    return place
