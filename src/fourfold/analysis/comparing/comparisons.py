"""Which models are compared, and the test of each metric between them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fourfold.analysis.clusters import clustered_rows_of
from fourfold.analysis.comparing.matchup import ComparedModel, Matchup, Pair
from fourfold.analysis.results import Model
from fourfold.analysis.row_source import ResidualsOf, RowSource
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.inputs.sample import Sample
from fourfold.stats.count_differences import BY_MCNEMAR, paired_difference, unpaired_difference
from fourfold.stats.design import Design
from fourfold.stats.differences import Difference
from fourfold.stats.estimate import Inference
from fourfold.stats.registry import metric_of
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.metric import ScoreEstimate, ScoreMetric
from fourfold.stats.scores.paired import PairedSums, on_own_scale
from fourfold.stats.scores.residuals import ByMetric, Residuals
from fourfold.stats.scores.smooth import SmoothMetric
from fourfold.stats.sums import SumsBy

ALL_PAIRS_UP_TO = 5  # models. With more, the best is compared with each other one


class MetricTest(NamedTuple):
    pair: Pair
    metric: Metric
    difference: Difference


class Pairing(NamedTuple):
    pairs: Sequence[Pair]
    best_by: str | None = None  # the metric that picked the first model of every pair, if one did


def pairing_of(models: Sequence[Model], baseline: object = None) -> Pairing:
    """Every pair, or among many models the best with each other one.

    With a baseline, each other model with that alone. A saved one is not among these models.
    """
    places = range(len(models))
    if baseline is not None:
        named = [place for place in places if models[place].name == baseline]
        return Pairing([Pair(other, base) for base in named for other in places if other != base])
    if len(models) <= ALL_PAIRS_UP_TO:
        return Pairing([Pair(a, b) for a, b in combinations(places, 2)])
    key, candidates = AUC.key, [place for place in places if models[place].curves]
    if len(candidates) < 2:
        key, candidates = "balanced_accuracy", [p for p in places if models[p].optimism is None]
    # Rounded, so that a tie goes to the first model in whatever order the rows were added up.
    merits = np.nan_to_num([models[place].metrics[key].value for place in candidates]).round(9)
    best = candidates[merits.argmax()]
    return Pairing([Pair(best, other) for other in places if other != best], key)


def compared_in_ranking(
    metrics: Iterable[ScoreMetric], models: Sequence[Model]
) -> list[ScoreMetric]:
    """Those that can be compared, and that at least two of the models have."""
    return [m for m in metrics if m.verdict_weight and sum(m.key in x.metrics for x in models) > 1]


def held_by(metrics: Iterable[ScoreMetric], *models: Model) -> list[ScoreMetric]:
    return [metric for metric in metrics if all(metric.key in model.metrics for model in models)]


def compared_at_threshold(paired: bool) -> list[CountMetric]:
    keys = *BY_MCNEMAR, "precision", "f1", *(() if paired else ("npv",))
    return [COUNT_METRICS[key] for key in keys]


def threshold_tests(matchup: Matchup) -> Iterator[MetricTest]:
    """The differences at the models' thresholds."""
    # A threshold chosen from the data flatters it in a way that these tests cannot allow for.
    if matchup.a.model.optimism is None and matchup.b.model.optimism is None:
        for metric in compared_at_threshold(paired=matchup.table is not None):
            yield MetricTest(matchup.pair, metric, count_difference(metric, matchup))


def count_difference(metric: CountMetric, matchup: Matchup) -> Difference:
    a, b = matchup.a.model, matchup.b.model
    first, second = a.metrics[metric.key], b.metrics[metric.key]
    if matchup.table:
        return paired_difference(metric, first, second, matchup.table, a.inference)
    return unpaired_difference(metric, first, second, (a.counts, b.counts), a.inference)


def paired_ranking_tests(
    metrics: Sequence[ScoreMetric],
    matchups: Sequence[Matchup],
    rows: RowSource,
    inference: Inference,
) -> Iterator[MetricTest]:
    """Between models with scores, each of which has just these rows."""
    sides = {p: side for m in matchups for p, side in zip(m.pair, (m.a, m.b), strict=True)}
    residuals = {place: _residuals(metrics, side, inference) for place, side in sides.items()}
    pairs, is_clustered = [m.pair for m in matchups], inference.design.clustering is not None
    found = rows.reduce_with(residuals, partial(_paired_sums, pairs, is_clustered))
    for matchup in matchups:
        sums = found[matchup.pair]
        effects = sums.clusters.effects(metric_of) if sums.clusters else {}
        for metric in held_by(metrics, matchup.a.model, matchup.b.model):
            own = inference
            if metric.key in sums.moments:
                variance = sums.variance(metric, inference)
            else:  # so nothing shows the two to be correlated
                variance = float(
                    sum(e.sampling.variance for e in _score_estimates(metric, matchup))
                )
            if effect := effects.get(metric.key):
                variance *= float(effect.ratio)
                own = replace(inference, design=Design().with_scores({metric.key: effect}))
            yield ranking_test(metric, matchup, variance, own)


def _residuals(
    metrics: Sequence[ScoreMetric], side: ComparedModel, inference: Inference
) -> Residuals:
    assert side.ranking and side.model.curves
    metrics, estimates = held_by(metrics, side.model), side.model.curves.score_estimates
    rough = {m.key: estimates[m.key].sampling for m in metrics if not isinstance(m, SmoothMetric)}
    return on_own_scale(Residuals.of(metrics, side.ranking, inference), rough)


def _paired_sums(
    pairs: Sequence[Pair], is_clustered: bool, sample: Sample, residuals_of: ResidualsOf
) -> SumsBy[Pair, PairedSums]:
    clustered = clustered_rows_of(sample) if is_clustered else None
    kept: dict[int, ByMetric] = {}
    found: SumsBy[Pair, PairedSums] = SumsBy()
    for number, pair in enumerate(pairs):
        kept |= {place: residuals_of(place) for place in pair if place not in kept}
        found[pair] = PairedSums.of(
            kept[pair.a], kept[pair.b], sample.actual, sample.weights, clustered
        )
        later = {place for others in pairs[number + 1 :] for place in others}
        kept = {place: own for place, own in kept.items() if place in later}  # they are large
    return found


def _score_estimates(metric: ScoreMetric, matchup: Matchup) -> list[ScoreEstimate]:
    models = matchup.a.model, matchup.b.model
    return [model.curves.score_estimates[metric.key] for model in models if model.curves]


def ranking_test(
    metric: ScoreMetric, matchup: Matchup, paired_variance: float | None, inference: Inference
) -> MetricTest:
    a, b = matchup.a.model, matchup.b.model
    first, second = _score_estimates(metric, matchup)
    reason = a.metrics[metric.key].reason or b.metrics[metric.key].reason
    difference = metric.difference(first, second, paired_variance, reason, inference)
    return MetricTest(matchup.pair, metric, difference)
