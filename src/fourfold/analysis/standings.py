"""Which models and groups to show first. Only comparisons and notes claim that they differ."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.groups.measuring import FEWEST_FOR_AUC, WATCHED
from fourfold.analysis.results import Model
from fourfold.stats.scores.auc import AUC, score_limits


def criterion(models: Sequence[Model]) -> str:
    """ROC AUC, unless there are no two models with scores to set side by side in it."""
    scored = sum(AUC.key in model.metrics for model in models)
    return AUC.key if scored >= min(len(models), 2) else "balanced_accuracy"


def best_first(models: Sequence[Model]) -> list[Model]:
    """By the ``criterion``. Models that lack it follow, by their balanced accuracy."""
    key = criterion(models)

    def merit(model: Model) -> tuple[bool, float]:
        own = key if key in model.metrics else "balanced_accuracy"
        held_out = (model.threshold and model.threshold.held_out) or {}
        value = held_out.get(own, model.metrics[own].value)
        return own == key, round(float(np.nan_to_num(value)), 9)

    return sorted(models, key=merit, reverse=True)


def least_auc(model: Model, picked_from: int) -> float:
    """The AUC's lower limit, with Bonferroni's allowance if the model is the best of several.

    The best of twenty that only guess would otherwise seem to beat guessing 40% of the time.
    """
    assert model.curves
    low, sampling = model.metrics[AUC.key].low, model.curves.auc
    if picked_from == 1 or math.isnan(sampling.positives):  # an early file lacks the sampling
        return low
    return min(low, float(score_limits(sampling, model.inference.tail / picked_from)[0]))


def weakest(breakdown: Breakdown, usual: int, most: int) -> list[int]:
    """The places of the ``usual`` number of worst groups, or of all the clearly worse ones."""
    return worst_first(breakdown)[: min(max(usual, len(breakdown.weak)), most)]


def worst_first(breakdown: Breakdown) -> list[int]:
    """The groups' places: those that are clearly worse, then those that are likeliest to be.

    The rule is ours. A group's gap in a metric is its upper limit minus the median group's value,
    so that three rows do not lead by bad luck. Its most negative gap decides.
    """
    gaps = []
    for key in (key for key in WATCHED if key in breakdown.estimates):
        estimates = breakdown.estimates[key]
        median = np.nanmedian(np.append(estimates.value, 1))  # with 1, in case none is defined
        gap = np.nan_to_num(estimates.high - median, nan=1)
        if key == AUC.key:  # its limits do not hold in a small group
            gap[breakdown.smaller_class < FEWEST_FOR_AUC] = 1
        gaps.append(gap)
    order: list[int] = np.argsort(np.min(gaps, axis=0), kind="stable").tolist()
    return sorted(order, key=lambda place: place not in breakdown.weak)
