"""The score metrics of each group, wherever the rows are.

Groups that fit in a batch are measured many at a time. A larger one is sorted as a model is.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.analysis.clusters import clustered_rows_of
from fourfold.analysis.groups.counts import GroupCounts, GroupNumbers
from fourfold.analysis.results import Model
from fourfold.analysis.row_source import ResidualsOf, RowSource
from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import ClassSums, Weights
from fourfold.base.rows import Rows
from fourfold.core.groups import Bundle, scan_bundles
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Message
from fourfold.language.progress import progress
from fourfold.stats.cluster_sums import ClusteredRows, Clusters, ClusterSums
from fourfold.stats.design import Design
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.registry import metric_of
from fourfold.stats.resampling.bootstrap import bootstrap_scores, with_score_limits
from fourfold.stats.scores.calibration_metrics import Coefficient
from fourfold.stats.scores.metric import (
    ScoreEstimate,
    ScoreMetric,
    Summaries,
    ValueAndVariance,
    summarise_all,
)
from fourfold.stats.scores.residuals import Residuals
from fourfold.stats.sums import SumsBy


class GroupScores(NamedTuple):
    """Score metrics by key, with an entry for each group."""

    usual: Mapping[str, ScoreEstimate]
    shown: Mapping[str, EstimateArrays]  # with a bootstrap's limits, if there is one


class _Plan(NamedTuple):
    """What is measured of one model. It may be sent to a cluster."""

    metrics: Sequence[ScoreMetric]
    lower_is_positive: bool
    inference: Inference  # of independent rows
    is_clustered: bool

    def under(self, effects: Mapping[str, DesignEffect], design: Design) -> Inference:
        design = design.with_scores(effects) if self.is_clustered else design
        return replace(self.inference, design=design)


class _Measured(NamedTuple):
    """Arrays with an entry for each of some groups, or else the numbers of one large group."""

    summaries: dict[str, object]  # of the first block, which is the only one of a small group
    totals: ClassSums[Numeric]
    effects: dict[str, DesignEffect]
    bootstrap_limits: dict[str, Array]


class _Part(NamedTuple):
    groups: Array  # their numbers, or the one number
    measured: _Measured
    later_blocks: Sequence[dict[str, object]] = ()


def group_scores(
    metrics: Sequence[ScoreMetric],
    models: Sequence[Model],
    counts: Sequence[GroupCounts],
    column: int,
    rows: RowSource,
) -> Iterator[GroupScores]:
    """Of each model, from its ``counts`` by one of the ``by`` columns."""
    plans = {
        place: _Plan(
            [metric for metric in metrics if metric.key in model.metrics],
            model.lower_is_positive,
            replace(model.inference, design=Design()),
            is_clustered=counts[place].products is not None,
        )
        for place, model in enumerate(models)
        if model.curves
    }
    numbers = GroupNumbers.of(counts, column)
    own = {place: numbers.of_groups(counts[place]) for place in plans}
    parts: SumsBy[int, list[_Part]] = SumsBy()
    for group, some in rows.changed(numbers.in_rows).by_group() if plans else ():
        if group is None:
            parts += some.reduce(partial(_of_small_groups, plans))
        elif having := {place: plan for place, plan in plans.items() if group in own[place]}:
            parts += _of_large_group(having, group, some)
    for place, groups in enumerate(counts):
        if place in plans:
            yield _estimates(plans[place], parts.pop(place, []), own[place], groups)
        else:
            yield GroupScores({}, {})


def _of_small_groups(plans: Mapping[int, _Plan], sample: Sample) -> SumsBy[int, list[_Part]]:
    found: SumsBy[int, list[_Part]] = SumsBy()
    for place, plan in plans.items():
        if len(own := sample.of_models(place)):
            (column,), subjects = own.by, own.clusters if plan.is_clustered else None
            measured = _measure(plan, own.rows(place), column.codes, subjects)
            found[place] = [_Part(np.array(column.values), measured)]
    return found


def _measure(plan: _Plan, rows: Rows, codes: Array, subjects: Array | None) -> _Measured:
    metrics, inference = plan.metrics, plan.inference

    def measure(bundle: Bundle) -> _Measured:
        cumulative, limits = bundle.cumulative, {}
        effects = {} if subjects is None else _effects_in(bundle, plan, rows, subjects)
        if inference.bootstrap:
            each = map(cumulative.of_group, range(len(cumulative.tp)))
            drawn = [bootstrap_scores(group, metrics, inference, advance) for group in each]
            limits = {m.key: np.transpose([some[m.key] for some in drawn]) for m in metrics}
        summaries = summarise_all(metrics, plan.under(effects, Design()), cumulative)
        return _Measured(summaries, cumulative.totals, effects, limits)

    draws = inference.bootstrap * (int(codes.max()) + 1)
    task = Message("result.resampling" if draws else "result.grouping")
    with progress(task, draws or None) as advance:
        return scan_bundles(rows, plan.lower_is_positive, codes, measure)


def _effects_in(
    bundle: Bundle, plan: _Plan, rows: Rows, subjects: Array
) -> dict[str, DesignEffect]:
    """Each metric's design effect in each of these groups."""
    at, sizes = bundle.rows[bundle.present], bundle.present.sum(axis=-1)
    clusters = Clusters.of(subjects[at], np.arange(len(sizes)).repeat(sizes), len(sizes))
    actual, weights = rows.actual[at], rows.weights
    if weights:
        weights = Weights(
            weights.mass[at], weights.weight[at] if weights.weight is not None else None
        )
    residuals = (
        (metric.key, np.where(actual, *map(bundle.of_rows, found.classes)))
        for metric in plan.metrics
        if (found := metric.residuals(bundle.cumulative, plan.inference))
    )
    return ClusteredRows(actual, weights, clusters).sums(residuals).effects(metric_of)


def _of_large_group(
    plans: Mapping[int, _Plan], group: int, rows: RowSource
) -> SumsBy[int, list[_Part]]:
    rankings = rows.rankings({place: plan.lower_is_positive for place, plan in plans.items()})
    residuals = {
        place: Residuals.of(plan.metrics, rankings[place], plan.inference)
        for place, plan in plans.items()
        if plan.is_clustered
    }
    sums = rows.reduce_with(residuals, partial(_cluster_sums, [*residuals])) if residuals else {}
    found: SumsBy[int, list[_Part]] = SumsBy()
    for place, plan in plans.items():
        ranking, effects = rankings[place], sums[place].effects(metric_of) if place in sums else {}
        inference = plan.under(effects, Design())
        first, *later = ranking.scan(partial(summarise_all, plan.metrics, inference))
        for metric in (m for m in plan.metrics if isinstance(m, Coefficient)):
            first[metric.key] = metric.group_summary(ranking, inference)
        measured = _Measured(first, ranking.totals.map(np.float64), effects, {})
        found[place] = [_Part(np.array(group), measured, later)]
    return found


def _cluster_sums(
    places: Sequence[int], sample: Sample, residuals_of: ResidualsOf
) -> SumsBy[int, ClusterSums]:
    return SumsBy(
        (place, clustered_rows_of(own).sums(residuals_of(place).items()))
        for place in places
        if len(own := sample.of_models(place))
    )


def _estimates(plan: _Plan, parts: Sequence[_Part], own: Array, groups: GroupCounts) -> GroupScores:
    """``own`` has the numbers of the model's ``groups``, which rise."""
    numbers = np.concatenate([np.zeros(0, np.intp), *(part.groups.ravel() for part in parts)])
    if not np.array_equal(numbers[order := numbers.argsort()], own):
        raise InputError("input.unstable_rows")
    summaries = [
        Summaries(
            [part.measured.summaries, *part.later_blocks],
            part.measured.totals,
            plan.under(part.measured.effects, groups.design_at(own.searchsorted(part.groups))),
        )
        for part in parts
    ]
    usual = {m.key: _joined([some.estimate(m) for some in summaries], order) for m in plan.metrics}
    shown = {key: estimate.interval for key, estimate in usual.items()}
    for metric in plan.metrics if plan.inference.bootstrap else ():
        limits = np.hstack([part.measured.bootstrap_limits[metric.key] for part in parts])
        shown[metric.key] = with_score_limits(metric, usual[metric.key], limits[:, order])
    return GroupScores(usual, shown)


def _joined(parts: Sequence[ScoreEstimate], order: Array) -> ScoreEstimate:
    """The estimates of some groups after those of others, and then put in order."""

    def joined(fields: Sequence[Sequence[Numeric]]) -> list[Array]:
        return [np.hstack(same)[order] for same in zip(*fields, strict=True)]

    intervals, samplings = [p.interval for p in parts], [p.sampling for p in parts]
    value, low, high = joined([interval[:3] for interval in intervals])
    variance, positives, negatives = joined([sampling[1:4] for sampling in samplings])
    effect = samplings[0].effect
    if effect is not NO_EFFECT:
        effect = DesignEffect(*joined([sampling.effect for sampling in samplings]))
    return ScoreEstimate(
        EstimateArrays(value, low, high, intervals[0].method),
        ValueAndVariance(value, variance, positives, negatives, effect),
    )
