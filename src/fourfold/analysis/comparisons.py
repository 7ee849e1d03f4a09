"""Which models are compared, and the test of each metric between them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Model, estimates_at
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.stats import differences
from fourfold.stats.count_intervals import count_estimates, is_binomial
from fourfold.stats.differences import Difference
from fourfold.stats.estimate import Methods
from fourfold.stats.proportions import class_factors

ALL_PAIRS_UP_TO = 5  # models. With more, the best is compared with each other one
OF_RANKING = ("roc_auc", "average_precision")
_BY_MCNEMAR = ("recall", "specificity", "accuracy")

Pairs = Sequence[tuple[int, int]]  # the places of two models
Found = dict[tuple[int, int, str], Difference]  # by the two models' places and the metric


class Pairing(NamedTuple):
    pairs: Pairs
    best_by: str | None = None  # the metric that picked the first model of every pair, if one did


def pairing_of(models: Sequence[Model]) -> Pairing:
    """Every pair, or among many models the best with each other one."""
    places = range(len(models))
    if len(models) <= ALL_PAIRS_UP_TO:
        return Pairing(list(combinations(places, 2)))
    key, candidates = "roc_auc", [place for place in places if models[place].curves]
    if len(candidates) < 2:
        key, candidates = "balanced_accuracy", [p for p in places if models[p].optimism is None]
    # Rounded, so that a tie goes to the first model in whatever order the rows were added up.
    merits = np.nan_to_num([models[place].metrics[key].value for place in candidates]).round(9)
    best = candidates[merits.argmax()]
    return Pairing([(best, other) for other in places if other != best], key)


def at_threshold(paired: bool) -> tuple[str, ...]:
    """The metrics that are compared at the models' thresholds."""
    return (*_BY_MCNEMAR, "precision", "f1", *(() if paired else ("npv",)))


def without_bootstrap(model: Model, methods: Methods) -> Model:
    """The model with its usual intervals, which the comparisons are built on."""
    if not methods.bootstrap:
        return model
    usual = count_estimates(COUNT_METRICS.values(), model.counts, methods)
    if model.curves:
        usual |= model.curves.usual_estimates
    return replace(model, metrics=estimates_at(usual, model.counts))


def _testable(a: Model, b: Model) -> bool:
    """A threshold chosen from the data flatters it in a way that these tests cannot allow for."""
    return a.optimism is None and b.optimism is None


def paired_counts(models: Sequence[Model], pairs: Pairs, tables: Array, methods: Methods) -> Found:
    found = {}
    for (i, j), (table, squares) in zip(pairs, tables, strict=True):
        a, b = models[i], models[j]
        for key in at_threshold(paired=True) if _testable(a, b) else ():
            metric = COUNT_METRICS[key]
            correlation = differences.count_correlation(metric, table, squares, methods.prevalence)
            result = differences.square_and_add(
                a.metrics[key], b.metrics[key], correlation, methods
            )
            if (
                key in _BY_MCNEMAR
                and is_binomial(metric, methods.prevalence)
                and not result.estimate.reason
            ):
                p_value = differences.mcnemar(metric, table, squares)
                result = Difference(result.estimate, p_value, "mcnemar")
            found[i, j, key] = result
    return found


def paired_scores(
    models: Sequence[Model],
    pairs: Pairs,
    rankings: Sequence[Ranking],
    sample: Sample,
    methods: Methods,
) -> Found:
    """The differences in AUC and average precision, between the models that have scores."""
    pairs = [pair for pair in pairs if max(pair) < len(rankings)]
    if not pairs:
        return {}
    weights = sample.weights
    if weights is None:
        amounts = in_use = ClassSums.of_rows(sample.actual, np.ones(len(sample.actual)))
    else:
        amounts = in_use = ClassSums.of_rows(sample.actual, weights.mass, weights.squares)
    if methods.prevalence and rankings[0].positives and rankings[0].negatives:
        factors = class_factors(rankings[0].positives, rankings[0].negatives, methods.prevalence)
        in_use = amounts.rescaled(*factors)

    @lru_cache(ALL_PAIRS_UP_TO if len(models) <= ALL_PAIRS_UP_TO else 2)
    def influences(place: int) -> tuple[Array, Array, float]:
        rows = sample.rows(place)
        auc, precision = differences.row_influences(rows, rankings[place], methods)
        value = models[place].metrics["average_precision"].value
        return auc, precision, precision_variance(precision, value)

    def precision_variance(influence: Array, value: float) -> float:
        fixed = methods.prevalence is not None
        return differences.paired_variance("average_precision", influence, value, in_use, fixed)

    found = {}
    for i, j in pairs:
        (auc_a, ap_a, var_a), (auc_b, ap_b, var_b) = influences(i), influences(j)
        variance = differences.paired_variance("roc_auc", auc_a - auc_b, 0, amounts, True)
        found[i, j, "roc_auc"] = _auc_difference(models[i], models[j], variance, methods)
        a, b = (models[place].metrics["average_precision"] for place in (i, j))
        shared = var_a + var_b - precision_variance(ap_a - ap_b, a.value - b.value)
        correlation = shared / (2 * math.sqrt(var_a * var_b)) if var_a * var_b > 0 else 0
        found[i, j, "average_precision"] = differences.square_and_add(
            a, b, min(correlation, 1), methods
        )
    return found


def _auc_difference(a: Model, b: Model, paired: float | None, methods: Methods) -> Difference:
    first, second = (model.curves.auc for model in (a, b) if model.curves)
    reason = a.metrics["roc_auc"].reason or b.metrics["roc_auc"].reason
    return differences.auc_difference(first, second, paired, methods, reason)


def unpaired(models: Sequence[Model], pairs: Pairs, methods: Methods) -> Found:
    """The differences between models that were tried on different rows."""
    found = {}
    for i, j in pairs:
        a, b = models[i], models[j]
        keys = list(at_threshold(paired=False)) if _testable(a, b) else []
        if a.curves and b.curves:
            found[i, j, "roc_auc"] = _auc_difference(a, b, None, methods)
            keys.append("average_precision")
        for key in keys:
            result = differences.square_and_add(a.metrics[key], b.metrics[key], 0, methods)
            metric = COUNT_METRICS.get(key)
            if metric and is_binomial(metric, methods.prevalence) and not result.estimate.reason:
                p_value = differences.fisher(metric, a.counts, b.counts)
                result = Difference(result.estimate, p_value, "fisher")
            found[i, j, key] = result
    return found
