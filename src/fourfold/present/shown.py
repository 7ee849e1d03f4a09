"""Which metrics, curves and notes the current vocabulary shows. The JSON always has them all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fourfold.analysis.results import Evaluation, Model, Note
from fourfold.inputs.names import sounds_like
from fourfold.language import Listing, Message
from fourfold.language.voice import shown
from fourfold.stats.registry import METRICS, metric_name, reveals_scores

MAIN_METRICS = ("roc_auc", "average_precision", "recall", "specificity", "precision")
MOST_MODELS_IN_FULL = 4
_ABOUT_CALIBRATION = ("miscalibrated", "calibration_in_sample")


def as_shown(evaluation: Evaluation) -> Evaluation:
    """Without the hidden curves, notes and comparisons, so that no page speaks of them."""
    wanted = {metric.key for metric in evaluation.options.wanted_metrics}
    models = tuple(_model(model, wanted) for model in evaluation.models)
    calibrated = [m.name for m in models if m.curves and m.curves.calibration]

    def applies(note: Note) -> bool:
        if note.code in _ABOUT_CALIBRATION and shown().probabilities != "all":
            return note.model in calibrated if note.model else bool(calibrated)
        return note.code not in shown().hidden_notes

    kept = replace(evaluation, models=models, notes=tuple(filter(applies, evaluation.notes)))
    hidden = {c.metric for c in evaluation.comparisons} - {*metric_keys(kept, everything=True)}
    for whole, model in zip(evaluation.models, models, strict=True):
        hidden |= whole.metrics.keys() - model.metrics.keys()
    return replace(
        kept,
        comparisons=tuple(c for c in evaluation.comparisons if c.metric not in hidden),
        conclusions=tuple(_without(list(map(metric_name, hidden)), evaluation.conclusions)),
    )


def _without(names: Sequence[Message], conclusions: Iterable[Message]) -> Iterator[Message]:
    """The verdicts on the other metrics. They stand as they are: the hidden tests still count."""
    for conclusion in conclusions:
        metrics = conclusion.values.get("metrics")
        if not (names and isinstance(metrics, Listing)):
            yield conclusion
        elif rest := [name for name in metrics.items if name not in names]:
            values = conclusion.values | {"metrics": Listing(rest, metrics.most)}
            yield Message(conclusion.key, **values)


def shown_charts(kinds: Iterable[str]) -> list[str]:
    return [kind for kind in kinds if kind not in shown().hidden_charts]


def _model(model: Model, wanted: set[str]) -> Model:
    if (curves := model.curves) is None:
        return model
    if "gains" in shown().hidden_charts:
        model = replace(model, curves=(curves := replace(curves, gains=None)))
    which = shown().probabilities
    if which == "all" or (which == "named" and sounds_like("risk", model.name)):
        return model
    metrics = {k: e for k, e in model.metrics.items() if k in wanted or not reveals_scores(k)}
    return replace(model, metrics=metrics, curves=replace(curves, calibration=None, decision=None))


def goal_keys(evaluation: Evaluation) -> list[str]:
    goal = evaluation.options.goal
    named = [*(condition.metric for condition in goal.conditions), goal.objective] if goal else []
    return list(dict.fromkeys(metric.key for metric in named))


def wanted_keys(evaluation: Evaluation) -> list[str]:
    return [metric.key for metric in evaluation.options.wanted_metrics]


def metric_keys(evaluation: Evaluation, everything: bool = False) -> list[str]:
    """The metrics to show, the main ones first."""
    models = evaluation.models
    held = dict.fromkeys(key for model in models for key in model.metrics)
    keys = list(shown().headline)
    if not any(model.curves for model in models):
        keys += shown().without_curves
    if not any(model.confusion for model in models):
        keys += shown().without_counts
    keys += [*goal_keys(evaluation), *wanted_keys(evaluation)]
    if everything:
        keys += shown().others or held
    keys += [key for key in held if key not in METRICS]
    return [key for key in dict.fromkeys(keys) if key in held]
