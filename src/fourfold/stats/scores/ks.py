"""The Kolmogorov-Smirnov statistic: the widest gap between the classes' distribution functions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.effective_rows import effective_rows
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.metric import ScoreEstimate, ScoreMetric, Summaries, ValueAndVariance

_BIAS = 0.3  # the largest of many noisy gaps is too large by about this times (1/m + 1/n)^(2/3)


class _WidestGap(NamedTuple):
    width: Array
    flagged: ClassSums[Array]


class Ks(ScoreMetric):
    """KS = max |TPᵢ / P − FPᵢ / N|."""

    def part(self, cumulative: CumulativeCounts) -> Array:
        widest: Array = _gaps(cumulative).max(axis=-1)
        return widest

    def value(self, parts: Sequence[Array], totals: ClassSums[Numeric]) -> Numeric:
        widest: Array = np.max(parts, axis=0, initial=0)
        return ratio(widest, totals.positives * totals.negatives)

    def summarise(self, cumulative: CumulativeCounts, inference: Inference) -> _WidestGap:
        widths = _gaps(cumulative)
        entry = widths.argmax(axis=-1, keepdims=True)

        def there(values: Array) -> Array:
            return np.take_along_axis(values, entry, -1)[..., 0]

        return _WidestGap(there(widths), cumulative.flagged.map(there))

    def estimate(self, summaries: Summaries) -> ScoreEstimate:
        """Youden's interval at the widest gap, lowered by what searching for it adds (ours)."""
        blocks: list[_WidestGap] = summaries.of(self)
        totals, inference = summaries.totals, summaries.inference
        widths = [block.width for block in blocks]
        value, widest = np.asarray(self.value(widths, totals)), np.argmax(widths, 0, keepdims=True)
        flagged = ClassSums.joined(
            [block.flagged for block in blocks],
            lambda sums: np.take_along_axis(np.array(sums), widest, 0)[0],
        )
        youden = count_estimate(COUNT_METRICS["youden"], Counts.of(flagged, totals), inference)
        low = np.where(youden.value < 0, -youden.high, youden.low)
        high = np.where(youden.value < 0, -youden.low, youden.high)
        rows = effective_rows(totals).classes
        sampling = ValueAndVariance(value, value * np.nan, *rows).under(
            inference.design.of_score(AUC)
        )
        m, n = sampling.positives, sampling.negatives
        noise = ratio(1, m) + ratio(1, n)
        by_chance = np.sqrt(-np.log(inference.tail) / 2 * noise)  # the KS test's critical value
        low = np.where(value > by_chance, low - _BIAS * noise ** (2 / 3), 0).clip(0, value)
        interval = EstimateArrays(value, low, np.maximum(high, value), "score+search")
        return ScoreEstimate(interval, sampling)


KS = Ks(key="ks", depends_on_prevalence=False)


def _gaps(cumulative: CumulativeCounts) -> Array:
    """|TPᵢ N − FPᵢ P|."""
    positives, negatives = per_score(cumulative.positives), per_score(cumulative.negatives)
    gap: Array = cumulative.tp * negatives - cumulative.fp * positives
    return np.abs(gap, out=gap)
