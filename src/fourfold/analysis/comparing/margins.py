"""Non-inferiority: whether a model is shown to be at most a margin below the baseline.

It is shown where the lower limit of model − baseline is at least −margin. That is the condition
``METRIC.diff.low>=-margin``, and a one-sided test at half of 1 − confidence.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fourfold.analysis.comparing.baseline import Baseline, BaselineDifference
from fourfold.analysis.results import Evaluation
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.numbers import given_percent
from fourfold.stats.conditions import Condition
from fourfold.stats.registry import METRICS, metric_name

WITH_MARGIN = ("roc_auc", "recall", "specificity")
_MOST_NAMED = 12
# The verdict for each place that the interval of the difference can have.
_NON_INFERIOR = {"shown": True, "not_shown": False, "lower": False, "inferior": False}


def with_non_inferiority(evaluation: Evaluation) -> Evaluation:
    """With the verdicts on the margin, if there is one, ahead of the other conclusions."""
    baseline, margin = evaluation.baseline, evaluation.options.margin
    if baseline is None or margin is None:
        return evaluation
    differences = [one for one in baseline.differences if one.metric in WITH_MARGIN]
    obstacles = [one.obstacle for one in differences if one.obstacle]
    if len(obstacles) == len(differences):
        why = baseline.explain(obstacles[0])
        raise InputError("baseline.margin.impossible", option=Option("margin"), why=why)
    outcomes = {(one.model, one.metric): _outcome(one, margin) for one in differences}
    comparisons = tuple(
        replace(c, non_inferior=_NON_INFERIOR.get(outcomes.get((c.a, c.metric), "")))
        for c in evaluation.comparisons
    )
    methods = evaluation.options.methods
    rates = {"confidence": given_percent(methods.confidence), "risk": given_percent(methods.tail)}
    words = [*_sentences(outcomes, baseline, margin), Message("baseline.margin.rate", **rates)]
    return replace(
        evaluation, comparisons=comparisons, conclusions=(*words, *evaluation.conclusions)
    )


def _outcome(one: BaselineDifference, margin: float) -> str:
    """A key of ``_NON_INFERIOR``, or "undefined", or else the obstacle."""
    if one.obstacle or math.isnan(one.difference.low):
        return one.obstacle or "undefined"
    gate = Condition(METRICS[one.metric], "low", ">=", -margin, "diff")
    if gate.met_by(one.difference.low):
        return "shown"
    if one.difference.high < -margin:
        return "inferior"
    return "lower" if one.difference.high < 0 else "not_shown"


def margin_words(margin: float, keys: Collection[str]) -> Message:
    """On the scale of these metrics' differences, which a vocabulary may give in points."""
    fraction = f"{margin:.12g}"
    points = Message("clinical.points", value=given_percent(margin).removesuffix("%"))
    form = "rates" if "roc_auc" not in keys else "auc" if len(keys) == 1 else "both"
    return Message(f"clinical.margin.{form}", fraction=fraction, points=points)


def _sentences(
    outcomes: dict[tuple[str, str], str], baseline: Baseline, margin: float
) -> Iterator[Message]:
    """One sentence for all the models that have the same outcome in the same metrics."""
    keys: dict[tuple[str, str], list[str]] = {}
    for key in WITH_MARGIN:
        for (model, metric), outcome in outcomes.items():
            if metric == key:
                keys.setdefault((model, outcome), []).append(key)
    alike: dict[tuple[str, Sequence[str]], list[str]] = {}
    for (model, outcome), own in keys.items():
        alike.setdefault((outcome, tuple(own)), []).append(model)
    for (outcome, metrics), models in alike.items():
        values = {
            "models": Listing(models, _MOST_NAMED),
            "metrics": Listing([metric_name(key) for key in metrics]),
            "baseline": Quoted(baseline.name),
            "margin": margin_words(margin, metrics),
        }
        if outcome in (*_NON_INFERIOR, "undefined"):
            yield Message(f"baseline.margin.{outcome}", **values)
        else:
            yield Message("baseline.margin.not_judged", **values, why=baseline.explain(outcome))
