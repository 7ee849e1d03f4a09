"""Each model minus the baseline, in every metric that both hold.

An interval is given only where it is honest. Elsewhere the difference names its obstacle, so that a
condition on a limit can stop and say why.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fourfold.analysis.comparing.baseline import NOT_TESTED, Baseline, BaselineDifference
from fourfold.analysis.comparing.comparisons import count_difference
from fourfold.analysis.comparing.margins import with_non_inferiority
from fourfold.analysis.comparing.matchup import Matchup
from fourfold.analysis.comparing.verdicts import tops_differ
from fourfold.analysis.gate import expected_value
from fourfold.analysis.options import Options
from fourfold.analysis.results import Comparison, Estimate, Evaluation, Model
from fourfold.core.definitions import CountMetric, Metric
from fourfold.stats.costs import CostByRow
from fourfold.stats.differences import square_and_add
from fourfold.stats.scores.auc import AUC, GINI

_ALWAYS_SHOWN = ("roc_auc", "average_precision", "recall", "specificity", "precision")


def shared_metrics(a: Model, b: Model, options: Options) -> list[Metric]:
    return [m for m in options.all_metrics if m.key in a.metrics and m.key in b.metrics]


def differences_of(
    matchups: Iterable[Matchup], comparisons: Sequence[Comparison], options: Options
) -> Iterator[BaselineDifference]:
    """Each side a minus the baseline, which is side b. What was tested keeps its interval."""
    for matchup in matchups:
        a, b = matchup.a.model, matchup.b.model
        tested = {c.metric: c.difference for c in comparisons if c.a == a.name}
        if auc := tested.get(AUC.key):  # Gini = 2 AUC − 1
            tested[GINI.key] = replace(auc, value=2 * auc.value, low=2 * auc.low, high=2 * auc.high)
        for metric in shared_metrics(a, b, options):
            if (found := _with_interval(metric, matchup, tested)) is not None:
                yield BaselineDifference(a.name, metric.key, found)
            else:
                yield plain_difference(metric, a, b, "no_method")


def _with_interval(
    metric: Metric, matchup: Matchup, tested: Mapping[str, Estimate]
) -> Estimate | None:
    a, b, key = matchup.a.model, matchup.b.model, metric.key
    if is_flattered(metric, a, b) or tops_differ(metric, a, b):
        return None
    if key in tested:
        return tested[key]
    if matchup.table is None:
        return square_and_add(a.metrics[key], b.metrics[key], 0, a.inference).estimate
    return count_difference(metric, matchup).estimate if isinstance(metric, CountMetric) else None


def is_flattered(metric: Metric, a: Model, b: Model) -> bool:
    """Whether the metric is read at a threshold that a model's own rows chose."""
    at_threshold = isinstance(metric, CountMetric | CostByRow) and metric.key != "prevalence"
    return at_threshold and not (a.optimism is None and b.optimism is None)


def plain_difference(metric: Metric, a: Model, b: Model, obstacle: str) -> BaselineDifference:
    """The value with no interval."""
    if is_flattered(metric, a, b):
        held_out = expected_value(a, metric) - expected_value(b, metric)
        return BaselineDifference(a.name, metric.key, Estimate(held_out), "chosen")
    if tops_differ(metric, a, b):
        return BaselineDifference(a.name, metric.key, Estimate(math.nan), "top")
    own, other = a.metrics[metric.key], b.metrics[metric.key]
    estimate = Estimate(own.value - other.value, reason=own.reason or other.reason)
    return BaselineDifference(a.name, metric.key, estimate, obstacle)


def with_named_baseline(evaluation: Evaluation) -> Evaluation:
    """The last step where the baseline is one of the models."""
    options = evaluation.options
    baseline = evaluation.baseline or Baseline(name=str(options.baseline))
    (base,) = (model for model in evaluation.models if model.name == baseline.name)
    are_counts = any(note.code == "untested" for note in evaluation.notes)
    unpaired = "counts" if are_counts else "no_shared_rows"
    found = {(one.model, one.metric): one for one in baseline.differences}
    differences = []
    for model in (model for model in evaluation.models if model is not base):
        for metric in shared_metrics(model, base, options):
            one = found.get((model.name, metric.key))
            obstacle = unpaired
            if isinstance(metric, CostByRow):
                obstacle = "no_method"
                # Each model's cost is of its own rows, so one that lacks the dear ones would win.
                if not model.rows == base.rows == evaluation.data.rows:
                    one = BaselineDifference(model.name, metric.key, Estimate(math.nan), "own_rows")
            differences.append(one or plain_difference(metric, model, base, obstacle))
    return concluded(evaluation, baseline, differences, is_tested=not are_counts)


def concluded(
    evaluation: Evaluation,
    baseline: Baseline,
    differences: Sequence[BaselineDifference],
    *,
    is_tested: bool,
) -> Evaluation:
    """With its baseline and any verdicts on the margin. Untested, it compares by values alone."""
    baseline = replace(baseline, differences=tuple(differences))
    evaluation = replace(evaluation, baseline=baseline)
    if not is_tested:
        wanted = (metric.key for metric in evaluation.options.wanted_metrics)
        keys = dict.fromkeys([*_ALWAYS_SHOWN, *wanted])
        shown = [baseline.difference(m.name, key) for m in evaluation.models for key in keys]
        untested = (
            Comparison(
                a=one.model,
                b=baseline.name,
                metric=one.metric,
                paired=False,
                difference=one.difference,
                test=NOT_TESTED,
                p_value=math.nan,
                p_adjusted=math.nan,
            )
            for one in shown
            if one and one.obstacle != "chosen" and not math.isnan(one.difference.value)
        )
        evaluation = replace(evaluation, comparisons=tuple(untested))
    return with_non_inferiority(evaluation)
