"""A model's limits, and its groups', from resamples of whole subjects."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.analysis.clusters import clustered_rows
from fourfold.analysis.estimates import estimates_at, spanning
from fourfold.analysis.groups.grouping import Grouping
from fourfold.analysis.options import Options
from fourfold.analysis.results import Model
from fourfold.analysis.study import Study
from fourfold.base.arrays import Array
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import CountMetric
from fourfold.inputs.sample import Sample
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.estimate import EstimateArrays
from fourfold.stats.resampling.bootstrap import bootstrap_clusters, with_limits
from fourfold.stats.scores.metric import ScoreMetric

_OF_PREDICTIONS = DecisionRule(1, ">=")


def with_cluster_bootstrap(models: list[Model], study: Study, options: Options) -> list[Model]:
    """The same models, unless there are subjects and a bootstrap was asked for."""
    if not (study.is_clustered and options.methods.bootstrap):
        return models
    sample = study.rows.in_memory
    assert sample is not None
    return [_resampled(model, sample, place, options) for place, model in enumerate(models)]


def _resampled(model: Model, sample: Sample, place: int, options: Options) -> Model:
    sample, design = sample.of_models(place), model.inference.design
    inference = replace(model.inference, bootstrap=options.methods.bootstrap)
    rule = model.threshold.decision_rule if model.threshold else _OF_PREDICTIONS
    metrics: list[CountMetric | ScoreMetric] = [
        metric for metric in options.count_metrics if model.metrics[metric.key].method != "given"
    ]
    counted = [metric.key for metric in metrics]
    scores = model.curves.score_estimates if model.curves else {}
    metrics += [metric for metric in options.score_metrics if metric.key in scores]

    def limits_of(some: Sample) -> dict[str, Array]:
        return bootstrap_clusters(*clustered_rows(some, place), rule, metrics, inference, advance)

    def applied(
        usual: Mapping[str, EstimateArrays], limits: Mapping[str, Array]
    ) -> dict[str, EstimateArrays]:
        method = design.named("bootstrap")
        return {key: with_limits(usual[key], ends, method) for key, ends in limits.items()}

    usual = count_estimates(options.count_metrics, model.counts, model.inference)
    usual |= {key: found.interval for key, found in scores.items()}
    draws = inference.bootstrap * (1 + sum(map(len, model.breakdowns)))
    with progress(Message("result.resampling"), draws) as advance:
        estimates, breakdowns = applied(usual, limits_of(sample)), []
        for breakdown, column in zip(model.breakdowns, sample.by, strict=True):
            groups = [limits_of(sample.only(rows)) for rows in _rows_of_groups(Grouping.of(column))]
            limits = {key: np.transpose([own[key] for own in groups]) for key in groups[0]}
            redrawn = applied(breakdown.estimates, limits)
            if model.optimism:
                redrawn = spanning(redrawn, {key: breakdown.estimates[key] for key in counted})
            breakdowns.append(replace(breakdown, estimates={**breakdown.estimates, **redrawn}))
    if model.optimism:
        held_out = count_estimates(options.count_metrics, model.expected_counts, model.inference)
        estimates = spanning(estimates, held_out)
    found = {**model.metrics, **estimates_at(estimates, model.counts)}
    threshold = model.threshold
    if threshold:
        threshold = replace(threshold, metrics={key: found[key] for key in threshold.metrics})
    return replace(model, metrics=found, threshold=threshold, breakdowns=tuple(breakdowns))


def _rows_of_groups(grouping: Grouping) -> list[Array]:
    ends = np.bincount(grouping.codes).cumsum()[:-1]
    return np.split(grouping.codes.argsort(kind="stable"), ends)
