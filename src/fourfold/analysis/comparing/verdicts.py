"""Who is better at what. All the verdicts of one result share one error rate."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from fourfold.analysis.comparing.baseline import Baseline
from fourfold.analysis.comparing.comparisons import (
    MetricTest,
    compared_at_threshold,
    compared_in_ranking,
)
from fourfold.analysis.comparing.matchup import Matchup, Pair
from fourfold.analysis.notes import looks_reversed, prevalences_differ
from fourfold.analysis.options import Options
from fourfold.analysis.results import Comparison, Model
from fourfold.core.definitions import COUNT_METRICS, CountMetric, Metric
from fourfold.language import Listing, Message, Quoted
from fourfold.stats.differences import holm
from fourfold.stats.registry import metric_name, metric_of
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION
from fourfold.stats.scores.losses import BRIER, LOG_LOSS
from fourfold.stats.scores.metric import ProbabilityMetric, ScoreMetric
from fourfold.stats.scores.top import Top

# The count metrics' parts of the error rate. A score metric knows its own.
_WEIGHTS = {"recall": 2, "specificity": 2, "accuracy": 1, "precision": 2, "f1": 1, "npv": 1}
_WEIGHT_IF_ASKED = 2
_LOSSES = (BRIER.key, LOG_LOSS.key)  # like the minor ones, unless they are asked for
_OWN_SENTENCE = (AUC.key, AVERAGE_PRECISION.key, "recall", "specificity", "precision")
_MINOR = ("accuracy", "f1", "npv")  # mentioned only where they have a winner
_MOST_NAMED = 12
_SAME_SIZE = 0.01  # the share by which two samples may differ, as a few dropped rows make them


class Verdicts(NamedTuple):
    comparisons: tuple[Comparison, ...] = ()
    conclusions: tuple[Message, ...] = ()
    baseline: Baseline | None = None  # with the differences of the pairs that were set side by side


class _Withheld(NamedTuple):
    """Why a comparison has no winner, whatever its p-value."""

    reason: str
    comparison: Comparison


def weight_of(metric: Metric, asked: Collection[str] = ()) -> float:
    """``asked`` has the keys of the metrics that the user named."""
    if not isinstance(metric, ScoreMetric):
        return _WEIGHTS[metric.key]
    return max(metric.verdict_weight, _WEIGHT_IF_ASKED * (metric.key in asked))


def judge(
    tests: Sequence[MetricTest],
    models: Sequence[Model],
    matchups: Mapping[Pair, Matchup],
    options: Options,
    baseline: object,
) -> Verdicts:
    """The comparisons with their winners, in order of pair and metric, and the same in words."""
    asked, risk = [m.key for m in options.wanted_metrics], 1 - options.methods.confidence
    ranking_metrics = compared_in_ranking(options.score_metrics, models)
    paired = any(matchup.table for matchup in matchups.values())
    adjusted = _adjusted(tests, ranking_metrics, asked, models, paired, baseline)
    comparisons, judged, withheld = [], [], []
    for pair, of_pair in groupby(sorted(tests, key=lambda t: t.pair), key=lambda t: t.pair):
        matchup = matchups[pair]
        a, b = matchup.a.model, matchup.b.model
        differences = {test.metric: test.difference for test in of_pair}
        clear = [metric for metric in differences if adjusted[pair][metric] < risk]
        threshold = _threshold_reason(matchup, clear)
        for metric, difference in differences.items():
            comparison = Comparison(
                a=a.name,
                b=b.name,
                metric=metric.key,
                paired=paired,
                difference=difference.estimate,
                test=difference.test,
                p_value=difference.p_value,
                p_adjusted=adjusted[pair][metric],
                rows=matchup.shared_rows,
            )
            if reason := _reason_to_withhold(metric, comparison.p_adjusted, a, b, threshold):
                if metric.key in asked or metric.key not in _LOSSES:
                    withheld.append(_Withheld(reason, comparison))
            else:
                if metric in clear:
                    winner = min(a, b, key=lambda m: metric.shortfall(m.metrics[metric.key].value))
                    comparison = replace(comparison, winner=winner.name)
                judged.append(comparison)
            comparisons.append(comparison)
    told = [c for c in judged if c.winner or c.metric in asked or c.metric not in _LOSSES]
    words = [*_winners(told), *_no_verdict(withheld, told, models), *_unclear(told, models, risk)]
    return Verdicts(tuple(comparisons), tuple(words))


def _adjusted(
    tests: Sequence[MetricTest],
    ranking_metrics: Sequence[Metric],
    asked: Collection[str],
    models: Sequence[Model],
    paired: bool,
    baseline: object,
) -> dict[Pair, dict[Metric, float]]:
    """The p-values, adjusted for every metric of every pair of models.

    Pairs that were not tested count too: the data picked the others, by looking at them all.
    A baseline was named beforehand, so only the pairs with it count.
    The ranking and the threshold each keep their own part of the error rate.
    """
    scored = [model.name for model in models if model.curves is not None]
    fixed = [model.name for model in models if model.optimism is None]

    def pairs(names: list[str]) -> int:
        if baseline is None:
            return math.comb(len(names), 2)
        return len(names) - 1 if baseline in names else 0

    families = {tuple(ranking_metrics): scored, tuple(compared_at_threshold(paired)): fixed}
    parts = {
        family: pairs(names) * sum(weight_of(metric, asked) for metric in family)
        for family, names in families.items()
    }
    adjusted: dict[Pair, dict[Metric, float]] = {test.pair: {} for test in tests}
    for family, part in parts.items():
        own = [test for test in tests if test.metric in family]
        p_values = [test.difference.p_cautious * sum(parts.values()) / part for test in own]
        weights = [weight_of(test.metric, asked) for test in own]
        for test, p_value in zip(own, holm(p_values, weights, part), strict=True):
            adjusted[test.pair][test.metric] = p_value
    return adjusted


def _threshold_reason(matchup: Matchup, clear: Sequence[Metric]) -> str | None:
    """Whether the threshold is what sets these two apart. ``clear`` has the metrics that differ."""
    if _always_the_same(matchup.a.model) or _always_the_same(matchup.b.model):
        return None
    if reason := matchup.only_threshold():
        return reason
    at_threshold = {metric.key for metric in clear if isinstance(metric, CountMetric)}
    if at_threshold and matchup.mostly_threshold():
        return "mostly"
    if {"recall", "specificity"} <= at_threshold and matchup.is_trade():
        if matchup.like_two_cuts():
            return "nested"
        if matchup.outdoes_prediction():
            return "outdone"
    return None


def _always_the_same(model: Model) -> bool:
    """Whether it is a constant prediction, which any model matches at an extreme threshold."""
    tp, fp, fn, tn = model.counts.cells
    return model.curves is None and not (tp + fp and fn + tn)


def tops_differ(metric: Metric, a: Model, b: Model) -> bool:
    """Whether the metric flags a number of rows that is another share of each model's sample."""
    if not (isinstance(metric, Top) and metric.rows):
        return False
    return not math.isclose(a.counts.cells.total(), b.counts.cells.total(), rel_tol=_SAME_SIZE)


def _reason_to_withhold(
    metric: Metric, p_value: float, a: Model, b: Model, threshold: str | None
) -> str | None:
    if looks_reversed(a) or looks_reversed(b):
        return "reversed"
    of_probabilities = isinstance(metric, ProbabilityMetric)  # which a shared curve does not settle
    if threshold == "same_curve" and not of_probabilities:
        return threshold
    if threshold and isinstance(metric, CountMetric):
        return threshold
    if math.isnan(p_value):
        return "undefined"
    if tops_differ(metric, a, b):
        return "top"
    shares = [model.metrics["prevalence"].value for model in (a, b)]
    if of_probabilities:  # which stay as observed, whatever prevalence was given
        shares = [float(COUNT_METRICS["prevalence"](model.counts.cells)) for model in (a, b)]
    if metric.depends_on_prevalence and prevalences_differ(shares):
        return "prevalence"
    return None


def _names(names: Sequence[str]) -> Listing:
    return Listing(list(dict.fromkeys(names)), _MOST_NAMED)


def _metrics(keys: Sequence[str]) -> Listing:
    return Listing([metric_name(key) for key in keys], len(keys))


def _by_pair(comparisons: Sequence[Comparison]) -> dict[tuple[str, str], list[str]]:
    metrics: dict[tuple[str, str], list[str]] = {}
    for c in comparisons:
        metrics.setdefault((c.a, c.b), []).append(c.metric)
    return metrics


def _sentences(key: str, metrics: Mapping[tuple[str, str], Sequence[str]]) -> Iterator[Message]:
    """One sentence for all the pairs that have the same first model and the same metrics."""
    alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (a, b), keys in metrics.items():
        alike.setdefault((a, tuple(keys)), []).append(b)
    for (a, keys), others in alike.items():
        yield Message(key, a=Quoted(a), b=_names(others), metrics=_metrics(keys))


def _winners(judged: Sequence[Comparison]) -> Iterator[Message]:
    won = [replace(c, a=c.b, b=c.a) if c.winner == c.b else c for c in judged if c.winner]
    for key in _OWN_SENTENCE:
        beaten = _by_pair([c for c in won if c.metric == key])
        yield from _sentences(f"verdicts.better.{key}", beaten)
    others = [c for c in won if c.metric not in _OWN_SENTENCE and not _has_ideal(c)]
    yield from _sentences("verdicts.better.other", _by_pair(others))
    yield from _sentences("verdicts.better.nearer", _by_pair(list(filter(_has_ideal, won))))


def _has_ideal(comparison: Comparison) -> bool:
    return metric_of(comparison.metric).ideal is not None


def _no_verdict(
    withheld: Sequence[_Withheld], judged: Sequence[Comparison], models: Sequence[Model]
) -> Iterator[Message]:
    for reason in dict.fromkeys(one.reason for one in withheld):
        if reason == "reversed":
            backwards = [model.name for model in models if looks_reversed(model)]
            yield Message("verdicts.unclear.reversed", models=_names(backwards))
        else:
            pairs = _by_pair([one.comparison for one in withheld if one.reason == reason])
            if reason == "same_curve" and any(c.winner and (c.a, c.b) in pairs for c in judged):
                yield from _sentences("verdicts.withheld.same_ranking", pairs)
            else:
                yield from _sentences(f"verdicts.withheld.{reason}", pairs)


def _unclear(
    judged: Sequence[Comparison], models: Sequence[Model], risk: float
) -> Iterator[Message]:
    """What was tested and showed no difference, which is never called equal."""
    either_side = [c for c in judged if _has_ideal(c) and not c.winner]
    yield from _sentences("verdicts.unclear.nearer", _by_pair(either_side))
    judged = [c for c in judged if c.winner or not _has_ideal(c)]
    main = [c for c in judged if c.metric not in _MINOR]
    tested, unclear = _by_pair(main), _by_pair([c for c in main if not c.winner])
    decided = {(c.a, c.b) for c in judged if c.winner}
    if len(models) == 2:
        yield from _sentences("verdicts.unclear.pair", unclear)
    elif (
        not decided
        and len(tested) == math.comb(len(models), 2)
        and len(set(map(tuple, tested.values()))) == 1
    ):
        yield Message("verdicts.unclear.all", metrics=_metrics(next(iter(tested.values()))))
    else:
        level = {pair: keys for pair, keys in unclear.items() if pair not in decided}
        yield from _sentences("verdicts.unclear.some", level)
        if unclear.keys() & decided:
            yield Message("verdicts.unclear.rest")
    if any(
        c.p_value < risk or c.difference.low > 0 or c.difference.high < 0
        for c in judged
        if not c.winner
    ):
        yield Message("verdicts.unclear.by_chance")
