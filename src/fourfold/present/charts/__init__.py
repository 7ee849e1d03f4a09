"""Every chart, described once. A chart that does not apply to a result is ``None``."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.standings import best_first
from fourfold.language import Message
from fourfold.language.numbers import given_percent
from fourfold.present.charts import curves, dots, intervals, outcomes, trend
from fourfold.present.charts.shapes import LOOKS, Chart

OF_SEVERAL: dict[str, Callable[[Evaluation, Sequence[Model]], Chart | None]] = {
    "roc": partial(curves.roc_or_pr, "roc"),
    "pr": partial(curves.roc_or_pr, "pr"),
    "metrics": intervals.metrics,
    "calibration": curves.calibration,
    "decision": curves.decision,
    "gains": curves.gains,
    "lift": curves.lift,
    "prevalence": curves.prevalence,
}
OF_ONE: dict[str, Callable[[Evaluation, Model], Chart | None]] = {
    "scores": outcomes.scores,
    "dots": dots.dots,
    "matrix": outcomes.matrix,
    "groups": intervals.groups,
}
_RESCALED = ("pr", "decision", "gains", "lift")
KINDS = (*OF_SEVERAL, *OF_ONE, "trend")


def overlaid(evaluation: Evaluation, most: int = 6) -> list[Model]:
    """All the models if each can have its own look, and otherwise the best. In their own order."""
    if len(evaluation.models) <= len(LOOKS):
        return list(evaluation.models)
    best = best_first(evaluation.models)[:most]
    return [model for model in evaluation.models if model in best]


def charts_of(
    evaluation: Evaluation, kind: str, model: Model | None = None, *, models: Sequence[Model] = ()
) -> list[Chart]:
    """The charts of one kind that apply: one for all the models, or one for each."""
    models = [model] if model else models or overlaid(evaluation)
    charts: list[Chart | None]
    if kind == "trend":  # and for each breakdown by date
        charts = [chart for one in models for chart in trend.trends(evaluation, one)]
    elif kind in OF_SEVERAL:
        charts = [OF_SEVERAL[kind](evaluation, models)]
    else:
        charts = [OF_ONE[kind](evaluation, one) for one in models]
    return [_with_basis(evaluation, chart) for chart in charts if chart]


def _with_basis(evaluation: Evaluation, chart: Chart) -> Chart:
    """The title or a note says so where the figures are not as observed."""
    prevalence = evaluation.options.methods.prevalence
    if prevalence and chart.kind in _RESCALED:
        title = Message("charts.rescaled", title=chart.title, prevalence=given_percent(prevalence))
        return replace(chart, title=title)
    names = [*(chart.y.ticks or {}).values(), *(series.name for series in chart.series)]
    if prevalence and any(isinstance(n, Message) and n.key == "charts.marked" for n in names):
        note = Message("result.rescaled", prevalence=given_percent(prevalence))
        return replace(chart, notes=[*chart.notes, note])
    if chart.kind == "matrix" and evaluation.models[0].counts.weighted:
        return replace(chart, title=Message("charts.weighted", title=chart.title))
    return chart
