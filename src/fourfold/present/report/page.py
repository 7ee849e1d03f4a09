"""What the report's page holds: its charts, and the values that its templates are given."""

from dataclasses import replace

from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.standings import best_first, criterion
from fourfold.language import Message
from fourfold.present import names, shown
from fourfold.present.charts import charts_of, overlaid
from fourfold.present.charts.journal import with_roc_bands
from fourfold.present.charts.shapes import Chart
from fourfold.present.lacking import has_curve, is_from_earlier_version
from fourfold.present.names import full_names
from fourfold.present.paper.counts import flow
from fourfold.present.renderers.html import fill
from fourfold.present.report import glossary, grids, group_grids, lead, prose
from fourfold.present.report.shell import Charts
from fourfold.present.shown import MOST_MODELS_IN_FULL, shown_charts
from fourfold.present.summary import (
    answer,
    bands,
    baseline,
    clinical,
    differences,
    groups,
    labels,
    money,
    numerals,
    rows,
    sentences,
    tables,
)
from fourfold.present.summary.methods import Scope, methods
from fourfold.present.summary.numerals import confidence_text
from fourfold.present.summary.rows import have_own_rows
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.registry import metric_name

# The modules whose functions the templates call, by their own names.
_MODULES = [bands, baseline, clinical, differences, glossary, grids, groups, lead, money]
_MODULES += [answer, group_grids, labels, names, numerals, prose, rows, sentences, shown, tables]


def report_charts(evaluation: Evaluation) -> Charts:
    """The groups are drawn for the best model, and trends for a few."""
    drawn = _detailed(evaluation)
    are_few = len(drawn) <= MOST_MODELS_IN_FULL
    kinds = ["roc", "groups", "trend", "calibration", "decision", "gains", "prevalence"]
    if len(drawn) > 1:  # the explorer already shows these for a single model
        kinds += ["pr", "metrics"] if are_few else ["pr"]
    models = {"groups": drawn[:1], "trend": drawn if are_few else drawn[:1]}
    charts = {k: charts_of(evaluation, k, models=models.get(k, drawn)) for k in shown_charts(kinds)}
    if len(charts_of(evaluation, "trend", drawn[0])) == len(drawn[0].breakdowns):
        charts["groups"] = []  # the trends show them all
    charts["roc"] = [_with_band(roc, evaluation, drawn) for roc in charts.get("roc", ())]
    return {kind: found for kind, found in charts.items() if found}


def _detailed(evaluation: Evaluation) -> list[Model]:
    """The models that have charts and tables of their own, the best first."""
    drawn = overlaid(evaluation)
    return [model for model in best_first(evaluation.models) if model in drawn]


def _with_band(roc: Chart, evaluation: Evaluation, models: list[Model]) -> Chart:
    """The band's entry moves from the legend, which draws no shading, to the caption."""
    series = with_roc_bands(roc, evaluation, models, wanted=None).series
    if len(series) == len(roc.series):
        return roc
    note = Message("report.band", confidence=confidence_text(evaluation))
    return replace(roc, series=series[:-1], notes=[note])


def page_html(whole: Evaluation, evaluation: Evaluation, charts: Charts, explorer: str) -> str:
    """The methods are copied into papers, so they have the names of the ``whole`` evaluation."""
    ranked = best_first(evaluation.models)
    return fill(
        "report/page.html",
        explorer=explorer,
        evaluation=evaluation,
        charts=charts,
        best=ranked[0],
        criterion=metric_name(criterion(ranked)),
        detailed=_detailed(evaluation),
        own_trends=len(charts_of(evaluation, "trend", ranked[0])),
        full_names=full_names(evaluation),
        flow=list(flow(evaluation)) if _has_flow(evaluation) else [],
        fewest=FEWEST_ROWS,
        methods=methods(whole, Scope(has_decision_curve="decision" in charts)),
        options=prose.options(whole),
        scored=list(filter(has_curve, evaluation.models)),
        earlier_version=is_from_earlier_version(evaluation),
        **{module.__name__.rpartition(".")[2]: module for module in _MODULES},
    )


def _has_flow(evaluation: Evaluation) -> bool:
    """Whether there is more to say of the rows than the first line does."""
    data = evaluation.data
    is_partial = data.flow is not None and data.flow["read"] > data.flow["used"]
    return is_partial or data.clusters is not None or have_own_rows(evaluation)
