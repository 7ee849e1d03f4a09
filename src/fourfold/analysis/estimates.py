"""The estimates of a confusion matrix: as arrays for many matrices, and as objects for one."""

from collections.abc import Mapping, Sequence

import numpy as np

from fourfold.base.arrays import Index
from fourfold.base.counts import Counts
from fourfold.core.definitions import CountMetric
from fourfold.language import Message
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.estimate import Estimate, EstimateArrays, Inference
from fourfold.stats.registry import COST, metric_of, reveals_scores
from fourfold.stats.resampling.bootstrap import bootstrap_counts
from fourfold.stats.resampling.optimism import Optimism

WITHHELD_COST = Message("money.withheld")
_HELD_OUT = "+held_out"


def matrix_estimates(
    metrics: Sequence[CountMetric],
    counts: Counts,
    inference: Inference,
    optimism: Optimism | None = None,
) -> dict[str, EstimateArrays]:
    """Values and intervals. At a chosen threshold these take in the held-out matrix's as well."""
    if optimism is None:
        return bootstrap_counts(
            metrics, counts, count_estimates(metrics, counts, inference), inference
        )
    return spanning(*observed_and_held_out(metrics, counts, inference, optimism))


def observed_and_held_out(
    metrics: Sequence[CountMetric], counts: Counts, inference: Inference, optimism: Optimism
) -> tuple[dict[str, EstimateArrays], dict[str, EstimateArrays]]:
    matrices = counts, optimism.removed_from(counts)
    both = count_estimates(metrics, Counts.stacked(matrices), inference)  # in the time of one
    observed, held_out = (
        bootstrap_counts(metrics, own, {key: found.at(i) for key, found in both.items()}, inference)
        for i, own in enumerate(matrices)
    )
    return observed, held_out


def spanning(
    observed: Mapping[str, EstimateArrays], held_out: Mapping[str, EstimateArrays]
) -> dict[str, EstimateArrays]:
    """The observed values, with limits that take in the held-out ones where a threshold matters."""
    keys = [key for key in held_out if key != "prevalence"]
    lows = np.fmin([observed[key].low for key in keys], [held_out[key].low for key in keys])
    highs = np.fmax([observed[key].high for key in keys], [held_out[key].high for key in keys])
    undefined = np.isnan([observed[key].value for key in keys])
    lows[undefined] = highs[undefined] = np.nan
    found = dict(observed)
    for key, low, high in zip(keys, lows, highs, strict=True):
        value, _, _, method = observed[key]
        if not isinstance(method, str):  # where a bootstrap gave no limits, they are marked already
            method = np.strings.replace(method, _HELD_OUT, "")
        found[key] = EstimateArrays(value, low, high, method + _HELD_OUT)
    return found


def estimates_at(
    estimates: Mapping[str, EstimateArrays], counts: Counts, at: Index = (), *, hidden: bool = False
) -> dict[str, Estimate]:
    """One matrix's estimates, each undefined one with its reason.

    ``hidden`` is for so few rows that a saved result leaves out what reveals their scores.
    """
    found = {}
    for key, parts in estimates.items():
        value, low, high, method = parts.at(at)
        reason = None if value == value else metric_of(key).why_undefined(counts.cells.at(at))
        if reason and hidden and reveals_scores(key):
            reason = Message("undefined.withheld")
        if reason and key == COST.key and not method:
            reason = WITHHELD_COST
        found[key] = Estimate.of(value, low, high, method, reason)
    return found
