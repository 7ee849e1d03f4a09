"""Comparing models, and saying what came of it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from fourfold.analysis.notes import looks_reversed, prevalences_differ
from fourfold.analysis.results import Comparison, Model
from fourfold.core.blocks import Rows, by_class
from fourfold.core.definitions import COUNT_METRICS, METRICS
from fourfold.core.ranking import Ranking
from fourfold.inputs.columns import Array
from fourfold.inputs.sample import Sample
from fourfold.language import Listing, Message, Quoted
from fourfold.language.terms import term_name
from fourfold.stats import differences
from fourfold.stats.count_intervals import is_binomial
from fourfold.stats.differences import Difference
from fourfold.stats.estimate import Methods
from fourfold.stats.proportions import class_factors

ALL_PAIRS_UP_TO = 5  # models. With more, each is compared with the first
_BY_MCNEMAR = ("recall", "specificity", "accuracy")
_AT_THRESHOLD = (*_BY_MCNEMAR, "precision", "f1")
_IN_WORDS = ("roc_auc", "average_precision", "recall", "specificity", "precision")
_ORDER = ("roc_auc", "average_precision", *_AT_THRESHOLD, "npv")

Found = dict[tuple[int, int, str], Difference]  # by the two models' places and the metric


def pairs_of(models: int) -> list[tuple[int, int]]:
    if models <= ALL_PAIRS_UP_TO:
        return list(combinations(range(models), 2))
    return [(0, other) for other in range(1, models)]


def _testable(a: Model, b: Model) -> bool:
    """A threshold chosen from the data flatters it in a way that these tests cannot allow for."""
    return a.optimism is None and b.optimism is None


def paired_counts(models: Sequence[Model], tables: Array, methods: Methods) -> Found:
    found = {}
    for (i, j), (table, squares) in zip(pairs_of(len(models)), tables, strict=True):
        a, b = models[i], models[j]
        for key in _AT_THRESHOLD if _testable(a, b) else ():
            metric = COUNT_METRICS[key]
            correlation = differences.count_correlation(metric, table, squares, methods.prevalence)
            result = differences.square_and_add(
                a.metrics[key], b.metrics[key], correlation, methods
            )
            if key in _BY_MCNEMAR and is_binomial(metric, methods.prevalence):
                p_value = differences.mcnemar(metric, table, squares)
                result = Difference(result.estimate, p_value, "mcnemar")
            found[i, j, key] = result
    return found


def paired_scores(
    models: Sequence[Model], rankings: Sequence[Ranking], sample: Sample, methods: Methods
) -> Found:
    """The differences in AUC and average precision, between the models that have scores."""
    pairs = [pair for pair in pairs_of(len(models)) if pair[1] < len(rankings)]
    if not pairs:
        return {}
    weights = sample.weights
    amounts = (
        [np.ones(len(sample.actual))] if weights is None else [weights.mass, weights.squares()]
    )
    parts = by_class(amounts, sample.actual)
    classes = in_use = [(parts[0], parts[-2]), (parts[1], parts[-1])]
    if methods.prevalence and rankings[0].positives and rankings[0].negatives:
        factors = class_factors(rankings[0].positives, rankings[0].negatives, methods.prevalence)
        in_use = [(w * f, ww * f * f) for (w, ww), f in zip(classes, factors, strict=True)]

    @lru_cache(ALL_PAIRS_UP_TO if len(models) <= ALL_PAIRS_UP_TO else 2)
    def influences(place: int) -> tuple[Array, Array, float]:
        rows = Rows.of(sample, place)
        auc, precision = differences.row_influences(rows, rankings[place], methods)
        value = models[place].metrics["average_precision"].value
        return auc, precision, precision_variance(precision, value)

    def precision_variance(influence: Array, value: float) -> float:
        fixed = methods.prevalence is not None
        return differences.paired_variance("average_precision", influence, value, in_use, fixed)

    found = {}
    for i, j in pairs:
        (auc_a, ap_a, var_a), (auc_b, ap_b, var_b) = influences(i), influences(j)
        a, b = (models[place].metrics["roc_auc"] for place in (i, j))
        variance = differences.paired_variance("roc_auc", auc_a - auc_b, 0, classes, True)
        found[i, j, "roc_auc"] = differences.delong(a, b, variance, methods)
        a, b = (models[place].metrics["average_precision"] for place in (i, j))
        shared = var_a + var_b - precision_variance(ap_a - ap_b, a.value - b.value)
        correlation = shared / (2 * math.sqrt(var_a * var_b)) if var_a * var_b > 0 else 0
        found[i, j, "average_precision"] = differences.square_and_add(
            a, b, min(correlation, 1), methods
        )
    return found


def unpaired(models: Sequence[Model], methods: Methods) -> Found:
    """The differences between models that were tried on different rows."""
    found = {}
    for i, j in pairs_of(len(models)):
        a, b = models[i], models[j]
        keys = [*_AT_THRESHOLD, "npv"] if _testable(a, b) else []
        if a.curves and b.curves:
            aucs = a.metrics["roc_auc"], b.metrics["roc_auc"]
            found[i, j, "roc_auc"] = differences.unpaired_delong(
                *aucs, (a.curves.auc, b.curves.auc), methods
            )
            keys.append("average_precision")
        for key in keys:
            result = differences.square_and_add(a.metrics[key], b.metrics[key], 0, methods)
            metric = COUNT_METRICS.get(key)
            if metric and is_binomial(metric, methods.prevalence) and not result.estimate.reason:
                p_value = differences.fisher(metric, a.counts, b.counts)
                result = Difference(result.estimate, p_value, "fisher")
            found[i, j, key] = result
    return found


def comparisons_of(
    found: Found, models: Sequence[Model], *, paired: bool
) -> tuple[Comparison, ...]:
    """In order of pair and metric, with each metric's p-values adjusted across the pairs."""
    p_values = {at: math.nan if d.estimate.reason else d.p_value for at, d in found.items()}
    adjusted: dict[tuple[int, int, str], float] = {}
    for key in _ORDER:
        family = [at for at in found if at[2] == key]
        adjusted.update(zip(family, differences.holm([p_values[at] for at in family]), strict=True))
    return tuple(
        Comparison(
            models[at[0]].name,
            models[at[1]].name,
            at[2],
            paired,
            found[at].estimate,
            found[at].test,
            p_values[at],
            adjusted[at],
        )
        for at in sorted(found, key=lambda at: (*at[:2], _ORDER.index(at[2])))
    )


def conclusions(
    comparisons: Sequence[Comparison], models: Sequence[Model], methods: Methods
) -> Iterator[Message]:
    """Who is better at what, in words. No difference found is never called equal."""
    backwards = [model.name for model in models if looks_reversed(model)]
    if comparisons and backwards:
        yield Message("verdicts.unclear.reversed", models=Listing(backwards))
    shares = {model.name: model.metrics["prevalence"].value for model in models if model.confusion}

    def is_fair(c: Comparison) -> bool:
        unlike = METRICS[c.metric].depends_on_prevalence and prevalences_differ(
            [shares[c.a], shares[c.b]]
        )
        return not (unlike or c.a in backwards or c.b in backwards)

    told = [c for c in comparisons if c.metric in _IN_WORDS and is_fair(c)]
    for key in _IN_WORDS:
        beaten: dict[str, list[str]] = {}
        for c in told:
            if c.metric == key and c.p_adjusted < 1 - methods.confidence:
                winner, loser = (c.a, c.b) if c.difference.value > 0 else (c.b, c.a)
                beaten.setdefault(winner, []).append(loser)
        for winner, losers in beaten.items():
            yield Message(f"verdicts.better.{key}", winner=Quoted(winner), losers=Listing(losers))
    unclear = [c for c in told if not c.p_adjusted < 1 - methods.confidence]
    if len({(c.a, c.b) for c in told}) > 1 and unclear:
        yield Message("verdicts.unclear.all" if unclear == told else "result.unclear.rest")
    elif unclear:
        metrics = Listing([term_name(c.metric) for c in unclear])
        yield Message(
            "verdicts.unclear.pair", a=Quoted(told[0].a), b=Quoted(told[0].b), metrics=metrics
        )
