"""One model's results, from its sorted scores, its matrix or its rates."""

from collections.abc import Mapping

import numpy as np

from fourfold.analysis.coarse import with_round_numbers
from fourfold.analysis.curves import curves_of
from fourfold.analysis.estimates import estimates_at, matrix_estimates
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import Model, Threshold
from fourfold.analysis.thresholds.maker import YOUDEN, ThresholdMaker, point_at
from fourfold.base.counts import Cells, Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.language import Message
from fourfold.language.progress import progress
from fourfold.stats.choice import Point
from fourfold.stats.count_intervals import value_of
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.resampling.bootstrap import bootstrap_scores, with_score_limits


def model_of_matrix(
    name: str, matrix: ConfusionMatrix, options: Options, inference: Inference
) -> Model:
    counts = matrix.counts
    metrics = estimates_at(matrix_estimates(options.count_metrics, counts, inference), counts)
    return Model(name=name, counts=counts, confusion=matrix, metrics=metrics, inference=inference)


def model_of_rates(
    recall: float, specificity: float, options: Options, inference: Inference
) -> Model:
    """With no counts there are no intervals, and with no prevalence no metric that needs one."""
    counts = Counts(Cells(recall / 2, (1 - specificity) / 2, (1 - recall) / 2, specificity / 2))
    prevalence, unknown = inference.prevalence, np.array(np.nan)
    estimates = {
        metric.key: EstimateArrays(value_of(metric, counts, prevalence), unknown, unknown, "")
        for metric in options.count_metrics
        if prevalence or not metric.depends_on_prevalence
    }
    metrics = estimates_at(estimates, counts)
    return Model(name="model", counts=counts, confusion=None, metrics=metrics, inference=inference)


def model_of_sweep(name: str, maker: ThresholdMaker, rule: DecisionRule | None) -> Model:
    ranking, options, inference = maker.sweep.ranking, maker.options, maker.inference
    curves = curves_of(ranking, options, inference)
    estimates = {key: found.interval for key, found in curves.score_estimates.items()}
    if inference.bootstrap:
        usual = curves.score_estimates
        metrics = [metric for metric in options.score_metrics if metric.key in usual]
        with progress(Message("result.resampling"), inference.bootstrap) as advance:
            limits = bootstrap_scores(ranking.whole(), metrics, inference, advance)
        estimates = {m.key: with_score_limits(m, usual[m.key], limits[m.key]) for m in metrics}

    threshold = _threshold(name, maker, rule, curves.landmarks)
    counts = threshold.confusion.counts
    model = Model(
        name=name,
        counts=counts,
        confusion=threshold.confusion,
        metrics={**threshold.metrics, **estimates_at(estimates, counts)},
        inference=inference,
        threshold=threshold,
        curves=curves,
    )
    return with_round_numbers(model, ranking)


def _threshold(
    name: str, maker: ThresholdMaker, rule: DecisionRule | None, landmarks: Mapping[str, Point]
) -> Threshold:
    ranking = maker.sweep.ranking
    if rule is not None:
        return maker.at(point_at(ranking, rule), "given")
    if maker.options.goal is not None:
        return maker.choose(name)
    if "default" in landmarks:
        return maker.at(landmarks["default"], "default")
    if "youden" in landmarks:
        return maker.from_data(landmarks["youden"], YOUDEN, "youden")
    # With one class no threshold is better than another, and flagging nothing claims the least.
    return maker.at(point_at(ranking, ranking.rule_at()), "one_class")
