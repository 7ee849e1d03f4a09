"""Each group's results at the shared threshold, and which groups are clearly worse."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.options import Options
from fourfold.analysis.recounts import GroupCounts
from fourfold.analysis.results import Breakdown, Model
from fourfold.analysis.thresholds import matrix_estimates
from fourfold.base.arrays import Array, Mask, ratio
from fourfold.base.counts import Counts
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import COUNT_METRICS, SCORE_METRICS
from fourfold.core.groups import scan_groups
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.stats.bootstrap import bootstrap_scores, with_limits
from fourfold.stats.estimate import EstimateArrays, Methods, z_of
from fourfold.stats.influence import INFLUENCES, ValueAndVariance
from fourfold.stats.proportions import Proportion
from fourfold.stats.score_intervals import AUC_LIMITS, score_estimates, score_parts, score_variances

WATCHED = ("recall", "specificity", "roc_auc")
# With millions of rows every gap is significant. One is worth naming if it is this wide, or if
# the group has this many times the errors of the others.
WIDE_GAP = 0.05
_TIMES_THE_ERRORS = 2
_FEWEST_FOR_AUC = 10  # rows of each class. With fewer, its limits do not hold this far out


class GroupScores(NamedTuple):
    estimates: Mapping[str, EstimateArrays]
    auc: ValueAndVariance


def breakdown(
    by: str,
    model: Model,
    counts: Counts,
    groups: GroupCounts,
    scores: GroupScores | None,
    options: Options,
    tests: int,
) -> Breakdown:
    """``tests`` is how many groups are looked at in all, over every column and model."""
    estimates = matrix_estimates(options.count_metrics, counts, options.methods, model.optimism)
    watched = [key for key in WATCHED if key in model.metrics]
    tail = (1 - options.methods.confidence) / tests / len(watched)
    behind = {key: _behind_in_rate(key, counts, tail) for key in watched if key in COUNT_METRICS}
    if scores:
        estimates |= scores.estimates
        behind["roc_auc"] = _behind_in_auc(scores.auc, tail)
    weak: dict[int, tuple[str, ...]] = {}
    for key, places in behind.items():
        for place in places.tolist():
            weak[place] = (*weak.get(place, ()), key)
    weak = dict(sorted(weak.items()))
    return Breakdown(by, groups.values, groups.class_rows, counts, estimates, weak)


def of_the_others(counts: Counts) -> Counts:
    """For each group, the counts of all the other groups together."""
    return counts.map(lambda cell: np.maximum(cell.sum() - cell, 0))


def _worth_naming(own: Array, rest: Array) -> Array:
    """The places of the groups that are far enough behind the rest."""
    many_errors = (own < rest) & (1 - own >= _TIMES_THE_ERRORS * (1 - rest))
    return np.flatnonzero((rest - own >= WIDE_GAP) | many_errors)


def _behind_in_rate(key: str, counts: Counts, tail: float) -> Array:
    """The groups whose recall or specificity is clearly below that of all the others together."""
    metric, others = COUNT_METRICS[key], of_the_others(counts)
    own, rest = metric(counts.cells), metric(others.cells)
    at = _worth_naming(own, rest)  # exact limits are slow, and only these need them
    behind, ahead = (Proportion.of(metric, c.at(at)) for c in (counts, others))
    high, low = behind.limits(tail, exact=True)[1], ahead.limits(tail, exact=True)[0]
    clear: Mask = (rest - own)[at] > np.hypot(high - own[at], rest[at] - low)
    return at[clear]


def _behind_in_auc(auc: ValueAndVariance, tail: float) -> Array:
    """The groups whose AUC is clearly below the mean of the others', weighted by their sizes.

    The AUC of the other rows together would not do: it also ranks rows of different groups, and so
    can lie above every group's own.
    """
    large = np.flatnonzero(np.minimum(auc.positives, auc.negatives) >= _FEWEST_FOR_AUC - 1e-6)
    if len(large) < 2:
        return large[:0]
    auc = ValueAndVariance(*(part[large] for part in auc))
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = AUC_LIMITS["score"](auc, z_of(tail))
    size = 1 / (1 / auc.positives + 1 / auc.negatives)

    def others(amounts: Array) -> Array:
        return (np.full_like(amounts, amounts.sum()) - amounts).clip(0)

    rest = others(size * auc.value) / others(size)
    rest_margin = np.sqrt(others((size * (auc.value - low)) ** 2)) / others(size)
    at = _worth_naming(auc.value, rest)
    own, high = auc.value[at], high[at]
    # Near 1, a single badly ranked row can make the whole gap. The exact limit of a proportion
    # with the same variance allows for that.
    rows = np.nan_to_num(ratio(own * (1 - own), auc.variance[at]), posinf=0)
    exact = Proportion(rows * own, rows * (1 - own)).limits(tail, exact=True)[1]
    high = np.where(auc.variance[at] > 1e-15, np.maximum(high, exact), high)
    behind: Array = large[at[rest[at] - own > np.hypot(high - own, rest_margin[at])]]
    return behind


def group_scores(rows: Rows, model: Model, codes: Array, methods: Methods) -> GroupScores:
    """The model's score metrics in every group."""
    works = score_parts(methods, "brier" in model.metrics)
    keys = [key for key in SCORE_METRICS if key in model.metrics]

    def summary(cumulative: CumulativeCounts) -> dict[str, Any]:
        found = {name: work(cumulative) for name, work in works.items()}
        parts = {name: [part] for name, part in found.items()}
        found |= score_variances(parts, cumulative.totals, methods.prevalence)
        found["totals"] = cumulative.totals
        if methods.bootstrap:
            groups = map(cumulative.of_group, range(len(cumulative.tp)))
            limits = [bootstrap_scores(group, keys, methods, advance) for group in groups]
            found |= {f"{key} limits": np.transpose([some[key] for some in limits]) for key in keys}
        return found

    draws = methods.bootstrap * (int(codes.max()) + 1)
    task = Message("result.resampling" if draws else "result.grouping")
    with progress(task, draws or None) as advance:
        found = scan_groups(rows, model.lower_is_positive, codes, summary)
    parts = {name: [found[name]] for name in works}
    variances = {key: found[key] for key in works if key in INFLUENCES}
    estimates = score_estimates(parts, variances, found["totals"], methods)
    if methods.bootstrap:
        estimates = {key: with_limits(estimates[key], *found[f"{key} limits"]) for key in keys}
    return GroupScores({key: estimates[key] for key in keys}, variances["roc_auc"])
