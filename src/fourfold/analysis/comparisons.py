"""Which models are compared, and the test of each metric between them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fourfold.analysis.recounts import Pair
from fourfold.analysis.results import Model, estimates_at
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.stats.count_intervals import count_estimates, is_binomial
from fourfold.stats.differences import Difference, fisher, square_and_add
from fourfold.stats.estimate import Inference
from fourfold.stats.paired_table import PairedTable, count_correlation, mcnemar
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.metric import ScoreMetric, SmoothMetric
from fourfold.stats.scores.paired import paired_variance, row_influences

ALL_PAIRS_UP_TO = 5  # models. With more, the best is compared with each other one
_BY_MCNEMAR = ("recall", "specificity", "accuracy")


class Tested(NamedTuple):
    pair: Pair
    metric: Metric
    difference: Difference


class Pairing(NamedTuple):
    pairs: Sequence[Pair]
    best_by: str | None = None  # the metric that picked the first model of every pair, if one did


def pairing_of(models: Sequence[Model]) -> Pairing:
    """Every pair, or among many models the best with each other one."""
    places = range(len(models))
    if len(models) <= ALL_PAIRS_UP_TO:
        return Pairing([Pair(a, b) for a, b in combinations(places, 2)])
    key, candidates = AUC.key, [place for place in places if models[place].curves]
    if len(candidates) < 2:
        key, candidates = "balanced_accuracy", [p for p in places if models[p].optimism is None]
    # Rounded, so that a tie goes to the first model in whatever order the rows were added up.
    merits = np.nan_to_num([models[place].metrics[key].value for place in candidates]).round(9)
    best = candidates[merits.argmax()]
    return Pairing([Pair(best, other) for other in places if other != best], key)


def compared_in_ranking(metrics: Iterable[ScoreMetric]) -> list[SmoothMetric]:
    return [m for m in metrics if isinstance(m, SmoothMetric) and m.verdict_weight]


def compared_at_threshold(paired: bool) -> list[CountMetric]:
    keys = *_BY_MCNEMAR, "precision", "f1", *(() if paired else ("npv",))
    return [COUNT_METRICS[key] for key in keys]


def without_bootstrap(model: Model) -> Model:
    """The model with its usual intervals, which the comparisons are built on."""
    if not model.inference.bootstrap:
        return model
    usual = count_estimates(list(COUNT_METRICS.values()), model.counts, model.inference)
    if model.curves:
        usual |= {key: found.interval for key, found in model.curves.score_estimates.items()}
    return replace(model, metrics=estimates_at(usual, model.counts))


def threshold_tests(
    models: Sequence[Model],
    pairs: Sequence[Pair],
    tables: Mapping[Pair, PairedTable],
    inference: Inference,
) -> Iterator[Tested]:
    """The differences at the models' thresholds. A pair with no table has different rows."""
    for pair in pairs:
        a, b, table = models[pair.a], models[pair.b], tables.get(pair)
        # A threshold chosen from the data flatters it in a way that these tests cannot allow for.
        if a.optimism is None and b.optimism is None:
            for metric in compared_at_threshold(paired=table is not None):
                yield Tested(pair, metric, _count_difference(metric, a, b, table, inference))


def _count_difference(
    metric: CountMetric, a: Model, b: Model, table: PairedTable | None, inference: Inference
) -> Difference:
    """MOVER's interval, with an exact test where there is one."""
    correlation = count_correlation(metric, table, inference) if table else 0
    mover = square_and_add(a.metrics[metric.key], b.metrics[metric.key], correlation, inference)
    if mover.estimate.reason or not is_binomial(metric, inference.prevalence):
        return mover
    if table is None:
        p_value = fisher(metric, a.counts, b.counts, inference.design)
        return Difference(mover.estimate, p_value, "fisher")
    if metric.key in _BY_MCNEMAR:
        return Difference(mover.estimate, mcnemar(metric, table, inference.design), "mcnemar")
    return mover


def paired_ranking_tests(
    metrics: Sequence[SmoothMetric],
    models: Sequence[Model],
    pairs: Sequence[Pair],
    rankings: Mapping[int, Ranking],
    sample: Sample,
    inference: Inference,
) -> Iterator[Tested]:
    """The differences between models whose scores are for the same rows."""
    if not pairs:
        return
    if weights := sample.weights:
        amounts = ClassSums.of_rows(sample.actual, weights.mass, weights.squares)
    else:
        amounts = ClassSums.of_rows(sample.actual, np.ones(len(sample.actual)))

    @lru_cache(ALL_PAIRS_UP_TO if len(models) <= ALL_PAIRS_UP_TO else 2)
    def influences(place: int) -> dict[str, Array]:
        return row_influences(metrics, sample.rows(place), rankings[place], inference)

    for pair in pairs:
        on_a, on_b = influences(pair.a), influences(pair.b)
        for metric in metrics:
            a, b = (models[place].metrics[metric.key].value for place in pair)
            influence = on_a[metric.key] - on_b[metric.key]
            variance = paired_variance(metric, a - b, influence, amounts, inference)
            yield ranking_test(metric, models, pair, variance, inference)


def ranking_test(
    metric: SmoothMetric,
    models: Sequence[Model],
    pair: Pair,
    paired_variance: float | None,
    inference: Inference,
) -> Tested:
    a, b = models[pair.a], models[pair.b]
    first, second = (model.curves.score_estimates[metric.key] for model in (a, b) if model.curves)
    reason = a.metrics[metric.key].reason or b.metrics[metric.key].reason
    return Tested(
        pair, metric, metric.difference(first, second, paired_variance, reason, inference)
    )
