"""Each group's results at the shared threshold, and which groups are clearly worse."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np

from fourfold.analysis.estimates import matrix_estimates
from fourfold.analysis.groups.between import between_groups
from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.groups.counts import GroupCounts
from fourfold.analysis.groups.grouping import plain_value
from fourfold.analysis.groups.scores import GroupScores, group_scores
from fourfold.analysis.options import Options
from fourfold.analysis.results import Model
from fourfold.analysis.study import Study
from fourfold.base.arrays import Array, Mask, ratio
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.effective_rows import proportion_of
from fourfold.stats.proportions import Proportion
from fourfold.stats.scores.auc import AUC, score_limits
from fourfold.stats.scores.metric import ValueAndVariance
from fourfold.threads import each

_WATCHED_RATES = ("recall", "specificity")
WATCHED = (*_WATCHED_RATES, AUC.key)
# With millions of rows every gap is significant. One is worth naming if it is this wide, or if
# the group has this many times the errors of the others.
WIDE_GAP = 0.05
_TIMES_THE_ERRORS = 2
_FEW_GROUPS = 5000  # of all the models. With fewer, threads only wait for each other
FEWEST_FOR_AUC = 10  # rows of each class. With fewer, its limits do not hold this far out


def with_groups(
    models: list[Model], study: Study, counted: Sequence[Sequence[GroupCounts]], options: Options
) -> list[Model]:
    """``counted`` has each model's counts for each ``by`` column."""
    tests = sum(len(groups.values) for columns in counted for groups in columns)
    for column, by in enumerate(study.by):
        counts = [columns[column] for columns in counted]
        # A group that is one subject describes that subject, whose rows are all the sample.
        if by == study.data.columns.get("cluster"):
            counts = [replace(groups, products=None, products_with_all=None) for groups in counts]
        scores = group_scores(options.score_metrics, models, counts, column, study.rows)
        jobs = [
            partial(_breakdown, by, model, groups, own, options, tests)
            for model, groups, own in zip(models, counts, scores, strict=True)
        ]
        found = each(call, jobs) if tests > _FEW_GROUPS else map(call, jobs)
        models = [
            replace(model, breakdowns=(*model.breakdowns, one))
            for model, one in zip(models, found, strict=True)
        ]
    return models


def _breakdown(
    by: str,
    model: Model,
    groups: GroupCounts,
    scored: GroupScores,
    options: Options,
    tests: int,
) -> Breakdown:
    """``tests`` is how many groups are looked at in all, over every column and model."""
    counts, inference = groups.counts, replace(model.inference, design=groups.design)
    estimates = matrix_estimates(options.count_metrics, counts, inference, model.optimism)
    estimates |= scored.shown
    scores = scored.usual
    watched = [key for key in WATCHED if key in model.metrics]
    tail = (1 - model.inference.confidence) / tests / len(watched)
    behind = {key: _behind_in_rate(key, groups, tail) for key in _WATCHED_RATES}
    if scores:
        behind[AUC.key] = _behind_in_auc(scores[AUC.key].sampling, tail)
    weak: dict[int, tuple[str, ...]] = {}
    for key, places in behind.items():
        for place in places.tolist():
            weak[place] = (*weak.get(place, ()), key)
    found = Breakdown(
        by=by,
        values=list(map(plain_value, groups.values)),
        class_rows=groups.rows.map(lambda rows: rows.astype(np.int64)),
        counts=counts,
        estimates=estimates,
        weak=dict(sorted(weak.items())),
    )
    between = between_groups(found, groups, scores, options, inference)
    return replace(found, between=tuple(between))


def _worth_naming(own: Array, rest: Array) -> Array:
    """The places of the groups that are far enough behind the rest."""
    many_errors = (own < rest) & (1 - own >= _TIMES_THE_ERRORS * (1 - rest))
    return np.flatnonzero((rest - own >= WIDE_GAP) | many_errors)


def _behind_in_rate(key: str, groups: GroupCounts, tail: float) -> Array:
    """The groups whose recall or specificity is clearly below that of all the others together.

    Clearly means by over √(x² + y²), for the distances x and y to the exact limits (MOVER).
    """
    metric, counts, design = COUNT_METRICS[key], groups.counts, groups.design
    others, their_design = groups.of_the_others
    own, rest = metric(counts.cells), metric(others.cells)
    at = _worth_naming(own, rest)  # exact limits are slow, and only these need them
    counts = design.effective(metric, counts, tail, None)
    others = their_design.effective(metric, others, tail, None)
    high = proportion_of(metric, counts.at(at)).exact_high(tail)
    low = proportion_of(metric, others.at(at)).exact_low(tail)
    clear: Mask = (rest - own)[at] > np.hypot(high - own[at], rest[at] - low)
    return at[clear]


def _behind_in_auc(auc: ValueAndVariance, tail: float) -> Array:
    """The groups whose AUC is clearly below the mean of the others', weighted by their sizes.

    The AUC of the other rows together would not do: it also ranks rows of different groups, and so
    can lie above every group's own.
    """
    large = np.flatnonzero(np.minimum(auc.positives, auc.negatives) >= FEWEST_FOR_AUC - 1e-6)
    if len(large) < 2:
        return large[:0]
    auc = auc.at(large)
    low, high = score_limits(auc, tail)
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
    exact = Proportion(rows * own, rows * (1 - own)).exact_high(tail)
    high = np.where(auc.variance[at] > 1e-15, np.maximum(high, exact), high)
    behind: Array = large[at[rest[at] - own > np.hypot(high - own, rest_margin[at])]]
    return behind
