"""The interactive report: one HTML file that needs nothing else."""

from functools import partial

from fourfold.analysis.results import Evaluation
from fourfold.analysis.standings import best_first
from fourfold.language.messages import shown
from fourfold.present.charts import charts_of, overlaid
from fourfold.present.lacking import has_curve, is_from_earlier_version
from fourfold.present.renderers.html import fill
from fourfold.present.report import glossary, prose
from fourfold.present.report.shell import Charts, document_html, page_data
from fourfold.present.shown import shown_charts
from fourfold.present.summary import (
    bands,
    baseline,
    clinical,
    groups,
    money,
    parts,
    sentences,
    tables,
)
from fourfold.present.summary.methods import Scope, methods
from fourfold.stats.grid import FEWEST_ROWS

# The modules whose functions the page calls.
_MODULES = {"glossary": glossary, "prose": prose, "groups": groups}
_MODULES |= {"baseline": baseline, "parts": parts, "sentences": sentences, "tables": tables}
_MODULES |= {"bands": bands, "clinical": clinical, "money": money}


def report_charts(evaluation: Evaluation) -> Charts:
    # The explorer already shows a single model's own curves.
    kinds = ["roc", "pr", "metrics"] if len(evaluation.models) > 1 else []
    kinds += ["groups", "trend", "calibration", "decision", "gains", "prevalence"]
    return {kind: found for kind in shown_charts(kinds) if (found := charts_of(evaluation, kind))}


def report_data(evaluation: Evaluation) -> tuple[Charts, str]:
    """The charts by kind, and the JSON that the page's scripts read."""
    charts = report_charts(evaluation)
    return charts, page_data(evaluation, charts)


def report_html(evaluation: Evaluation, lang: str) -> str:
    """The whole file, which opens in ``lang``."""
    charts = report_charts(evaluation)
    return document_html(evaluation, lang, partial(_page, evaluation, charts), charts=charts)


def _page(evaluation: Evaluation, charts: Charts, explorer: str) -> str:
    return fill(
        "report/page.html",
        explorer=explorer,
        evaluation=evaluation,
        charts=charts,
        overlaid=overlaid(evaluation),
        best=best_first(evaluation.models)[0],
        fewest=FEWEST_ROWS,
        methods=methods(evaluation, Scope(has_decision_curve="decision" in charts)),
        shown=shown(),
        scored=list(filter(has_curve, evaluation.models)),
        earlier_version=is_from_earlier_version(evaluation),
        **_MODULES,
    )
