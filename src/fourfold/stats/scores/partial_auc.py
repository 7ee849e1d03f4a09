"""The area under one end of the ROC curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric, dot, ratio
from fourfold.base.checks import checked_number
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.ranking import Ranking
from fourfold.language import InputError, Message, Quoted
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.moments import ClassMoments
from fourfold.stats.proportions import wilson
from fourfold.stats.scores.metric import ValueAndVariance
from fourfold.stats.scores.smooth import Influence, InfluenceSummary, SmoothMetric, variance_factor

_FEWEST_TO_BOOTSTRAP = 50


class _Segments(NamedTuple):
    """Each score's segment of the curve, measured in rows from the end that is of interest."""

    room: Array  # from the segment's start to the bound
    width: Array  # of its part within the bound
    share: Array  # how much of it that part is
    rise: Array  # of the whole segment
    height: Array  # at the middle of that part


@dataclass(frozen=True, kw_only=True)
class PartialAuc(SmoothMetric):
    """The area A for a false positive rate up to ``bound``, or for a recall from ``bound`` on.

    The second is the first seen from the curve's other end, with the classes swapped. Over a width
    w it is standardised to (1 + (A − w²/2) / (w − w²/2)) / 2 (McClish 1989), so chance is 0.5 and
    the best is 1.
    """

    rate: str  # "fpr" or "recall"
    bound: float
    width: float

    verdict_weight = 2

    @classmethod
    def at(cls, rate: str, bound: float) -> "PartialAuc":
        key, width = f"partial_auc@{rate}={bound:.12g}", bound if rate == "fpr" else 1 - bound
        low = (1 - width) / (2 - width)
        return cls(
            key=key, low=low, depends_on_prevalence=False, rate=rate, bound=bound, width=width
        )

    @property
    def name(self) -> Message:
        return Message(f"choice.partial_auc.{self.rate}", bound=f"{self.bound:.12g}")

    def check_target(self, target: float, condition: str) -> None:
        if target < self.low:  # most likely an area before it is standardised
            raise InputError("choice.raw_area", text=Quoted(condition))
        super().check_target(target, condition)

    def _segments(self, cumulative: CumulativeCounts) -> _Segments:
        positives, negatives = map(per_score, cumulative.totals.classes)
        if self.rate == "fpr":
            total, run, rise = negatives, cumulative.neg, cumulative.pos
            start, floor = cumulative.fp[..., :-1], cumulative.tp[..., :-1]
        else:
            total, run, rise = positives, cumulative.pos, cumulative.neg
            start, floor = positives - cumulative.tp[..., 1:], negatives - cumulative.fp[..., 1:]
        room = self.width * total - start
        width = np.minimum(np.maximum(room, 0), run)
        # An upright segment on the bound lies within it, however the weights were rounded.
        whole = (run == 0) & (room >= -1e-12 * total)
        share = np.divide(width, run, out=whole.astype(float), where=width > 0)
        return _Segments(room, width, share, rise, floor + rise * share / 2)

    def part(self, cumulative: CumulativeCounts) -> Array:
        """The trapezoids within the bound, in pairs of rows."""
        segments = self._segments(cumulative)
        return dot(segments.width, segments.height)

    def area(self, ranking: Ranking) -> float:
        """A itself."""
        return float(ratio(sum(ranking.scan(self.part)), ranking.positives * ranking.negatives))

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        mean_height = ratio(sum(parts), totals.positives * totals.negatives * self.width)
        return self._standardised(np.minimum(mean_height, 1))

    def _standardised(self, mean_height: Array) -> Array:
        """From A / w, of which the standardised area is a linear function."""
        return self.low + (1 - self.low) * mean_height

    def influence(self, cumulative: CumulativeCounts) -> Influence:
        """A row that raises the curve adds the width from it to the bound (ours).

        A row that widens it adds the height at its own place, and pushes as much width out past the
        bound, which takes the height there away. That is the doubt about where the bound falls.
        """
        room, width, share, rise, height = self._segments(cumulative)
        part, raising = dot(width, height), share * (room - width / 2)
        # The height at the bound is settled only by the laxer blocks, which carry their part of it.
        if self.rate == "fpr":
            risen = dot(rise, share)
            at_bound = cumulative.tp[..., :1] + per_score(risen)
            return Influence(part, raising, share * (height - at_bound), carried_negative=-risen)
        # Here the height at the bound is added for every positive, which changes no variance.
        beyond = dot(rise, 1 - share)
        at_bound = per_score(cumulative.negatives - beyond) - cumulative.fp[..., :1]
        widening = share * height + (1 - share) * at_bound
        return Influence(part, widening, raising, carried_positive=-beyond)

    def influence_scale(self, value: Numeric, totals: ClassSums[Numeric]) -> Numeric:
        return totals.positives + totals.negatives

    def variance(self, value: Numeric, moments: ClassMoments, inference: Inference) -> Array:
        """That of the summed influences, scaled as the value is. At w = 1 it is DeLong's."""
        pairs: Array = moments.positives.w * moments.negatives.w * self.width / (1 - self.low)
        return ratio(ratio(moments.variance_within_classes, pairs), pairs)

    def sampling(
        self, blocks: Sequence[InfluenceSummary], totals: ClassSums[Numeric], inference: Inference
    ) -> ValueAndVariance:
        """At either end of the range, the variance is nothing but rounding."""
        found = super().sampling(blocks, totals, inference)
        is_inside = (self.low + 1e-12 < found.value) & (found.value < 1 - 1e-12)
        return found._replace(variance=found.variance * is_inside)

    def _hardest_rows(self, sampling: ValueAndVariance) -> Array:
        """The rows within the bound, of the class whose rate it limits."""
        return self.width * (sampling.negatives if self.rate == "fpr" else sampling.positives)

    def suits_bootstrap(self, sampling: ValueAndVariance) -> Mask:
        """A resample has no harder row than the sample, so with few its lower limit is too high."""
        return self._hardest_rows(sampling) >= _FEWEST_TO_BOOTSTRAP

    def interval(self, sampling: ValueAndVariance, inference: Inference) -> EstimateArrays:
        """Wilson's limits for A / w, with as many rows as would give it this variance (ours).

        A / w is about the AUC of one class against the hardest share w of the other. Until there
        are many of those the variance is poor, so the rows start from a cautious number.
        """
        value, scale = sampling.value, 1 - self.low
        z = sampling.effect.critical_value(inference.tail)
        height, variance = np.clip((value - self.low) / scale, 0, 1), sampling.variance / scale**2
        whole_class = sampling.positives if self.rate == "fpr" else sampling.negatives
        hardest = self._hardest_rows(sampling)
        binomial = height * (1 - height)
        evidence = 4 * np.minimum(whole_class, hardest) * binomial

        def limit(z: Numeric, caution: Numeric) -> Array:
            rows = 1 / (1 / whole_class + caution / hardest)
            rows /= variance_factor(variance, binomial / rows, evidence, 1)
            return wilson(rows * height, rows * (1 - height), z)

        # The sample may lack the very hardest rows, each of which would take this much away.
        unseen = height / hardest
        without_them = height - unseen - np.fmax(z * np.sqrt(variance), unseen)
        low = self._standardised(np.minimum(limit(-z, caution=1), without_them).clip(0))
        high = self._standardised(limit(z, caution=(1 - height) ** 2))
        return EstimateArrays(value, np.minimum(low, value), np.maximum(high, value), "influence")


def up_to(max_fpr: float) -> PartialAuc:
    """As scikit-learn's ``max_fpr`` names it, which may be 1."""
    return PartialAuc.at(
        "fpr", 1 if max_fpr == 1 else checked_number("max_fpr", max_fpr, "fraction")
    )
