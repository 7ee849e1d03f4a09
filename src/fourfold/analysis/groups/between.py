"""What the groups of one breakdown show together: their spread, largest gap and equality."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fourfold.analysis.groups.breakdown import BetweenGroups, Breakdown
from fourfold.analysis.groups.counts import GroupCounts
from fourfold.analysis.options import Options
from fourfold.base.arrays import Numeric, ratio
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.language import Message
from fourfold.stats.between_groups import Binomials, equality_p_value, gap_limits, pair_tail
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.effects import DesignEffect
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.proportions import z_of
from fourfold.stats.scores.auc import AUC, score_limits
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION
from fourfold.stats.scores.metric import ScoreEstimate

RATES = ("recall", "specificity", "precision", "predicted_positive_rate")
_BIAS_ROWS = 2
_FARTHEST_FOR_ODDS = 4.2  # standard errors


def between_groups(
    breakdown: Breakdown,
    groups: GroupCounts,
    scores: Mapping[str, ScoreEstimate],
    options: Options,
    inference: Inference,
) -> Iterator[BetweenGroups]:
    """They rest on the default intervals, since a bootstrap's or DeLong's fail in small groups."""
    usual = [*(COUNT_METRICS[key] for key in RATES), AUC, AVERAGE_PRECISION]
    metrics = {metric.key: metric for metric in (*usual, *options.wanted_metrics)}
    counted = [metric for metric in options.count_metrics if metric.key in metrics]
    inference = replace(inference, proportion_interval="wilson", bootstrap=0)
    estimates = count_estimates(counted, groups.counts, inference)
    of_counts = groups.effects_on(counted, inference.prevalence)
    effects = {metric.key: of_counts.at(place) for place, metric in enumerate(counted)}
    for key in metrics.keys() & scores.keys():
        estimates[key], effects[key] = scores[key].interval, scores[key].sampling.effect
    if AUC.key in scores and inference.auc_interval != "score":
        low, high = score_limits(scores[AUC.key].sampling, inference.tail)
        estimates[AUC.key] = estimates[AUC.key]._replace(low=low, high=high)
    within_classes, of_any = groups.overlap(("recall", "specificity")), groups.overlap(RATES)
    for key in (key for key in metrics if key in estimates):
        overlap = of_any if metrics[key].depends_on_prevalence else within_classes
        yield _of_metric(breakdown, metrics[key], estimates[key], effects[key], overlap, inference)


def _of_metric(
    breakdown: Breakdown,
    metric: Metric,
    found: EstimateArrays,
    effect: DesignEffect,
    overlap: float,
    inference: Inference,
) -> BetweenGroups:
    """Groups of a few rows never count, so a page that pools them can still show this."""
    at = np.flatnonzero((breakdown.rows >= FEWEST_ROWS) & ~np.isnan(found.value))
    if len(at) < 2:
        gap = Estimate(math.nan, reason=Message("groups.too_few", fewest=FEWEST_ROWS))
        return BetweenGroups(by=breakdown.by, metric=metric.key, groups=len(at), gap=gap)
    value, low, high, method = found.at(at)
    found = EstimateArrays(value, np.fmax(low, metric.low), np.fmin(high, metric.high), method)
    binomials = far_out = Binomials.of(metric, found, inference.z)
    if inference.design.clustering:
        far_out = binomials.deflated(_heavier_tails(effect.at(at), len(at), inference.tail))
    if math.isinf(metric.high):  # odds only resemble a binomial, and less so the further out
        far = z_of(pair_tail(len(at), inference.tail))
        far_out = far_out.deflated(max(far / _FARTHEST_FOR_ODDS, 1))
    with np.errstate(invalid="ignore"):  # a likelihood ratio can be infinite
        sd, widest = float(value.std(ddof=1)), float(np.ptp(value))
    least, most = gap_limits(found, far_out, inference.tail)
    most = min(most, metric.high - metric.low)
    # Only a proportion has no bias in a small group, and over many groups the biases add up.
    is_share = isinstance(metric, CountMetric) and metric.is_binomial(inference.prevalence)
    allowance = 1 if is_share else 1 + _BIAS_ROWS / np.maximum(breakdown.smaller_class[at], 1)
    name, reason = inference.design.named("simultaneous"), Message("groups.all_infinite")
    tied = value.round(11)  # so that the first of equals is named, however the rows were added up
    return BetweenGroups(
        by=breakdown.by,
        metric=metric.key,
        groups=len(at),
        mean=float(value.mean()),
        sd=sd,
        gap=Estimate.of(widest, least, most, name, reason),
        p_value=equality_p_value(binomials, far_out, overlap, allowance),
        highest=breakdown.values[at[tied.argmax()]],
        lowest=breakdown.values[at[tied.argmin()]],
    )


def _heavier_tails(effect: DesignEffect, groups: int, tail: float) -> Numeric:
    """Student's t departs further from z at Bonferroni's level than the limits allowed for."""
    more = ratio(effect.inflation(pair_tail(groups, tail)), effect.inflation(tail))
    return np.nan_to_num(more, nan=1)
