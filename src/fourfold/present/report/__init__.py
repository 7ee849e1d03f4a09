"""The interactive report: one HTML file that needs nothing else, or its parts for the app."""

from functools import partial

from fourfold.analysis.results import Evaluation
from fourfold.present.names import with_short_names
from fourfold.present.report import shell
from fourfold.present.report.explorer import explorer_html
from fourfold.present.report.page import page_html, report_charts

_STYLES = ("report.css", "paper.css")


def report_html(evaluation: Evaluation, lang: str) -> str:
    """The whole file, which opens in ``lang``."""
    short = with_short_names(evaluation)
    charts = report_charts(short)
    body = partial(page_html, evaluation, short, charts)
    return shell.document_html(short, lang, body, charts=charts, style=shell.assets(*_STYLES))


def report_body(evaluation: Evaluation) -> str:
    """The HTML that belongs in ``main``, in the current language."""
    short = with_short_names(evaluation)
    return page_html(evaluation, short, report_charts(short), explorer_html(short, (), None))


def report_json(evaluation: Evaluation) -> str:
    """What the report's script reads from the element ``report-data``."""
    short = with_short_names(evaluation)
    return shell.page_data(short, report_charts(short))


def report_style() -> str:
    return shell.page_style("explorer.css") + shell.assets(*_STYLES)
