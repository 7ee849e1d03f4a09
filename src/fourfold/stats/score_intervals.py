"""Intervals for the metrics that need scores."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, dot, ratio
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts, per_score
from fourfold.core.definitions import COUNT_METRICS, METRICS
from fourfold.core.sums import LOSSES, STATISTICS, flagged_rows, gaps
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.estimate import EstimateArrays, Methods
from fourfold.stats.influence import InfluenceSummary, ValueAndVariance, combine, summarise
from fourfold.stats.proportions import class_factors, wilson

# The loss of a confident mistake, which a small sample may not have met yet.
_BAD_MISS = {"brier": 0.5, "log_loss": 2.5}
# The largest of many noisy gaps is too large by about this times (1/P + 1/N)^(2/3).
_KS_BIAS = 0.3


def in_use(cumulative: CumulativeCounts, prevalence: float | None) -> CumulativeCounts:
    """The counts where positives are this common."""
    if prevalence is None:
        return cumulative
    with np.errstate(invalid="ignore"):
        return cumulative.rescaled(
            *class_factors(cumulative.positives, cumulative.negatives, prevalence)
        )


class WidestGap(NamedTuple):
    """The gap of the KS statistic, and the counts where it is."""

    width: Array
    flagged: ClassSums[Array]


def _widest_gap(cumulative: CumulativeCounts) -> WidestGap:
    widths = gaps(cumulative)
    entry = widths.argmax(axis=-1, keepdims=True)

    def there(values: Array) -> Array:
        return np.take_along_axis(values, entry, -1)[..., 0]

    return WidestGap(there(widths), cumulative.flagged.map(there))


def _precision_part(prevalence: float | None, cumulative: CumulativeCounts) -> InfluenceSummary:
    return summarise("average_precision", in_use(cumulative, prevalence))


def _unseen_loss(prevalence: float | None, cumulative: CumulativeCounts) -> Any:
    """The block's share of the average precision that one more negative at the top would cost.

    Where one negative outweighs many positives, most samples have too few at the top, and neither
    the value nor its variance shows it. Only its weight beyond that of a positive counts here.
    """
    if prevalence is None and not cumulative.weighted:
        return 0 * cumulative.positives
    used = in_use(cumulative, prevalence)
    positive, negative = map(ratio, used.totals.squares.classes, used.totals.classes)
    unseen, rows = per_score(np.fmax(negative - positive, 0)), flagged_rows(used)
    return ratio(dot(used.pos, used.tp[..., 1:] / rows * unseen / (rows + unseen)), used.positives)


def score_parts(
    methods: Methods, probabilities: bool
) -> dict[str, Callable[[CumulativeCounts], Any]]:
    """What ``score_estimates`` needs from every block."""
    return {
        "roc_auc": partial(summarise, "roc_auc"),
        "average_precision": partial(_precision_part, methods.prevalence),
        "unseen": partial(_unseen_loss, methods.prevalence),
        "ks": _widest_gap,
        **{key: partial(summarise, key) for key in LOSSES if probabilities},
    }


def score_variances(
    parts: Mapping[str, Sequence[Any]], totals: ClassSums[Numeric], prevalence: float | None
) -> dict[str, ValueAndVariance]:
    variances = {k: combine(k, parts[k], totals, False) for k in ("roc_auc", *LOSSES) if k in parts}
    if prevalence is not None:
        positives, negatives = totals.classes
        rows = np.where(positives * negatives > 0, positives + negatives, np.nan)
        totals = ClassSums(prevalence * rows, (1 - prevalence) * rows)
    key = "average_precision"
    return {**variances, key: combine(key, parts[key], totals, prevalence is not None)}


def score_estimates(
    parts: Mapping[str, Sequence[Any]],
    variances: Mapping[str, ValueAndVariance],
    totals: ClassSums[Numeric],
    methods: Methods,
) -> dict[str, EstimateArrays]:
    """Each metric's value and interval, by key."""
    z, area, precision = methods.z, variances["roc_auc"], variances["average_precision"]
    with np.errstate(divide="ignore", invalid="ignore"):
        limits = AUC_LIMITS[methods.auc_interval](area, z)
        auc = EstimateArrays(area.value, *limits, methods.auc_interval)
        estimates = {
            "roc_auc": auc,
            "average_precision": EstimateArrays(
                precision.value, *_precision_limits(precision, sum(parts["unseen"]), z), "influence"
            ),
            "gini": EstimateArrays(
                2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1, auc.method
            ),
            "ks": _ks(parts["ks"], totals, area, methods),
        }
        for key in filter(variances.__contains__, LOSSES):
            estimates[key] = EstimateArrays(
                variances[key].value, *_loss_limits(key, variances[key], z), "gamma"
            )
    return estimates


def _delong(auc: ValueAndVariance, z: float) -> tuple[Any, Any]:
    margin = z * np.sqrt(auc.variance)
    return np.maximum(auc.value - margin, 0), np.minimum(auc.value + margin, 1)


def _model_variance(auc: Any, positives: Any, negatives: Any) -> Any:
    """Hanley and McNeil's variance of an AUC, in Newcombe's symmetric form."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return (
        auc * (1 - auc) * (1 + ((positives + negatives) / 2 - 1) * shape) / (positives * negatives)
    )


def _size(metric: ValueAndVariance, modelled: Any, evidence: Any, cautious: Any) -> Any:
    """How many times a model's variance the real one is.

    The observed variance is poor until there have been many mistakes, so the estimate starts from
    a cautious value and follows the data as the ``evidence`` grows.
    """
    evidence = np.where(np.isnan(metric.variance), 0, evidence)
    observed = np.nan_to_num(ratio(metric.variance, modelled), posinf=0)
    return (evidence * observed + cautious) / (evidence + 1)


def _auc_limits(auc: ValueAndVariance, z: float) -> tuple[Any, Any]:
    """The AUCs that lie within z of their own standard errors from the observed one.

    The model says how the variance changes with the AUC, and DeLong's estimate how large it is.
    """
    value, _, *rows = auc
    # The model lets the classes share the variance, but it may all lie in the smaller one.
    cautious = 1 + 0.75 * abs(rows[0] - rows[1]) / (rows[0] + rows[1])
    evidence = np.minimum(*rows) * value * (1 - value)
    size = _size(auc, _model_variance(value, *rows), evidence, cautious)
    inside, outside = np.array([value, value]), np.array([value * 0, value * 0 + 1])
    for _ in range(42):
        middle = (inside + outside) / 2
        near = (middle - value) ** 2 <= z * z * size * _model_variance(middle, *rows)
        inside, outside = np.where(near, middle, inside), np.where(near, outside, middle)
    return inside[0], inside[1]


AUC_LIMITS = {"score": _auc_limits, "delong": _delong}


def _precision_limits(precision: ValueAndVariance, unseen: Any, z: float) -> tuple[Any, Any]:
    """Wilson's limits, for as many rows as would give a proportion this variance."""
    value, _, positives, _ = precision
    binomial = value * (1 - value)
    rows = positives / _size(precision, binomial / positives, positives * binomial / 2, 1)
    low, high = (wilson(rows * value, rows * (1 - value), side * z) for side in (-1, 1))
    return np.clip(low - unseen, 0, value), np.maximum(high, value)


def _loss_limits(key: str, loss: ValueAndVariance, z: float) -> tuple[Any, Any]:
    """Fay and Feuer's gamma limits for a skewed sum, by Wilson and Hilferty's cube root."""

    def quantile(mean: Any, variance: Any, deviate: float) -> Any:
        skew = variance / (9 * mean**2)
        return mean * np.maximum(1 - skew + deviate * np.sqrt(skew), 0) ** 3

    miss = _BAD_MISS[key] / (loss.positives + loss.negatives)
    low = np.nan_to_num(quantile(loss.value, loss.variance + miss**2, -z))
    high = quantile(loss.value + miss, loss.variance + miss**2, z)
    return np.minimum(low, loss.value), np.clip(high, loss.value, METRICS[key].high)


def _ks(
    parts: Sequence[WidestGap], totals: ClassSums[Numeric], rows: ValueAndVariance, methods: Methods
) -> EstimateArrays:
    """The score interval of the widest gap, lowered by what searching for it adds."""
    widest = np.argmax([part.width for part in parts], axis=0, keepdims=True)
    flagged = ClassSums.joined(
        [part.flagged for part in parts],
        lambda sums: np.take_along_axis(np.array(sums), widest, 0)[0],
    )
    value = STATISTICS["ks"].whole([part.width for part in parts], totals)
    youden = count_estimates([COUNT_METRICS["youden"]], Counts.of(flagged, totals), methods)
    signed, low, high, _ = youden["youden"]
    low, high = np.where(signed < 0, -high, low), np.where(signed < 0, -low, high)
    noise = ratio(1, rows.positives) + ratio(1, rows.negatives)
    by_chance = np.sqrt(-np.log(methods.tail) / 2 * noise)  # the KS test's critical value
    low = np.where(value > by_chance, low - _KS_BIAS * noise ** (2 / 3), 0)
    return EstimateArrays(value, np.clip(low, 0, value), np.maximum(high, value), "score+search")
