"""The report in parts, for a page that has a frame of its own and one language."""

from fourfold.analysis.results import Evaluation
from fourfold.present import report
from fourfold.present.names import with_short_names
from fourfold.present.report import explorer, shell


def report_body(evaluation: Evaluation) -> str:
    """The HTML that belongs in ``main``."""
    short = with_short_names(evaluation)
    charts = report.report_charts(short)
    return report._page(evaluation, short, charts, explorer.explorer_html(short, (), None))


def report_json(evaluation: Evaluation) -> str:
    """What the report's script reads from the element ``report-data``."""
    return report.report_data(with_short_names(evaluation))[1]


def report_style() -> str:
    return shell.page_style() + report._STYLE.read_text(encoding="utf-8")
