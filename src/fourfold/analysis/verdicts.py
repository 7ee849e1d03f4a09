"""Who is better at what. All the verdicts of one result share one error rate."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fourfold.analysis.comparisons import OF_RANKING, Found, at_threshold
from fourfold.analysis.notes import looks_reversed, prevalences_differ
from fourfold.analysis.results import Comparison, Model
from fourfold.analysis.tradeoffs import Tradeoffs
from fourfold.core.definitions import METRICS
from fourfold.language import Listing, Message, Quoted
from fourfold.language.terms import term_name
from fourfold.stats.differences import holm
from fourfold.stats.estimate import Methods

# Each metric's part of the error rate, in the order of the results. AUC, which most comparisons
# are about, has half of it.
WEIGHTS = {
    "roc_auc": 10,
    "average_precision": 2,
    "recall": 2,
    "specificity": 2,
    "accuracy": 1,
    "precision": 2,
    "f1": 1,
    "npv": 1,
}
# These have a sentence of their own. The others are mentioned only where they have a winner.
_MAIN = ("roc_auc", "average_precision", "recall", "specificity", "precision")
_MOST_NAMED = 12


class Verdicts(NamedTuple):
    comparisons: tuple[Comparison, ...] = ()
    conclusions: tuple[Message, ...] = ()


class _Withheld(NamedTuple):
    """Why a comparison has no winner, whatever its p-value."""

    reason: str
    comparison: Comparison


def judge(found: Found, tradeoffs: Tradeoffs, methods: Methods, *, paired: bool) -> Verdicts:
    """The comparisons with their winners, in order of pair and metric, and the same in words."""
    models, risk = tradeoffs.models, 1 - methods.confidence
    adjusted = _adjusted(found, models, paired)
    comparisons, judged, withheld = [], [], []
    for i, j in sorted({at[:2] for at in found}):
        keys = [key for key in WEIGHTS if (i, j, key) in found]
        clear = [key for key in keys if adjusted[i, j, key] < risk]
        threshold = _threshold_reason(tradeoffs, i, j, clear)
        for key in keys:
            a, b, difference = models[i], models[j], found[i, j, key]
            comparison = Comparison(
                a=a.name,
                b=b.name,
                metric=key,
                paired=paired,
                difference=difference.estimate,
                test=difference.test,
                p_value=difference.p_value,
                p_adjusted=adjusted[i, j, key],
            )
            if reason := _reason_to_withhold(comparison, a, b, threshold):
                withheld.append(_Withheld(reason, comparison))
            else:
                if key in clear:
                    ahead = a if difference.estimate.value > 0 else b
                    comparison = replace(comparison, winner=ahead.name)
                judged.append(comparison)
            comparisons.append(comparison)
    words = [*_winners(judged), *_no_verdict(withheld, models), *_unclear(judged, models, risk)]
    return Verdicts(tuple(comparisons), tuple(words))


def _adjusted(
    found: Found, models: Sequence[Model], paired: bool
) -> dict[tuple[int, int, str], float]:
    """The p-values, adjusted for every metric of every pair of models.

    Pairs that were not tested count too: the data picked the others, by looking at them all.
    The ranking and the threshold each keep their own part of the error rate, so the verdicts at
    the threshold are the same from disk, where the rankings are not compared.
    """
    scored = sum(model.curves is not None for model in models)
    fixed = sum(model.optimism is None for model in models)
    pairs = {OF_RANKING: math.comb(scored, 2), at_threshold(paired): math.comb(fixed, 2)}
    parts = {keys: count * sum(WEIGHTS[key] for key in keys) for keys, count in pairs.items()}
    adjusted: dict[tuple[int, int, str], float] = {}
    for keys, part in parts.items():
        tests = [at for at in found if at[2] in keys]
        p_values = [found[at].p_cautious * sum(parts.values()) / part for at in tests]
        weights = [WEIGHTS[key] for _, _, key in tests]
        adjusted.update(zip(tests, holm(p_values, weights, part), strict=True))
    return adjusted


def _threshold_reason(tradeoffs: Tradeoffs, i: int, j: int, clear: Sequence[str]) -> str | None:
    """Whether the threshold is what sets these two apart. ``clear`` has the metrics that differ."""
    if _always_the_same(tradeoffs.models[i]) or _always_the_same(tradeoffs.models[j]):
        return None
    if reason := tradeoffs.only_threshold(i, j):
        return reason
    if set(clear) - set(OF_RANKING) and tradeoffs.mostly_threshold(i, j):
        return "mostly"
    if {"recall", "specificity"} <= set(clear) and tradeoffs.is_trade(i, j):
        if tradeoffs.like_two_cuts(i, j):
            return "nested"
        if tradeoffs.outdoes_prediction(i, j):
            return "outdone"
    return None


def _always_the_same(model: Model) -> bool:
    """Whether it is a constant prediction, which any model matches at an extreme threshold."""
    tp, fp, fn, tn = model.counts.cells
    return model.curves is None and not (tp + fp and fn + tn)


def _reason_to_withhold(c: Comparison, a: Model, b: Model, threshold: str | None) -> str | None:
    if looks_reversed(a) or looks_reversed(b):
        return "reversed"
    if threshold == "same_curve" or (threshold and c.metric not in OF_RANKING):
        return threshold
    if math.isnan(c.p_adjusted):
        return "undefined"
    shares = [model.metrics["prevalence"].value for model in (a, b)]
    if METRICS[c.metric].depends_on_prevalence and prevalences_differ(shares):
        return "prevalence"
    return None


def _names(names: Sequence[str]) -> Listing:
    return Listing(list(dict.fromkeys(names)), _MOST_NAMED)


def _metrics(keys: Sequence[str]) -> Listing:
    return Listing([term_name(key) for key in keys], len(keys))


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
    for key in _MAIN:
        beaten = _by_pair([c for c in won if c.metric == key])
        yield from _sentences(f"verdicts.better.{key}", beaten)
    others = _by_pair([c for c in won if c.metric not in _MAIN])
    yield from _sentences("verdicts.better.other", others)


def _no_verdict(withheld: Sequence[_Withheld], models: Sequence[Model]) -> Iterator[Message]:
    for reason in dict.fromkeys(one.reason for one in withheld):
        if reason == "reversed":
            backwards = [model.name for model in models if looks_reversed(model)]
            yield Message("verdicts.unclear.reversed", models=_names(backwards))
        else:
            pairs = _by_pair([one.comparison for one in withheld if one.reason == reason])
            yield from _sentences(f"verdicts.withheld.{reason}", pairs)


def _unclear(
    judged: Sequence[Comparison], models: Sequence[Model], risk: float
) -> Iterator[Message]:
    """What was tested and showed no difference, which is never called equal."""
    main = [c for c in judged if c.metric in _MAIN]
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
