"""The report in parts, for a page that has a frame of its own and one language."""

from fourfold.analysis.results import Evaluation
from fourfold.present import report
from fourfold.present.names import with_short_names
from fourfold.present.report import explorer, shell


def report_body(evaluation: Evaluation) -> tuple[str, str]:
    """The HTML that belongs in ``main``, and the JSON of the element ``report-data``."""
    short = with_short_names(evaluation)
    charts, data = report.report_data(short)
    return report._page(evaluation, short, charts, explorer.explorer_html(short, (), None)), data


def report_style() -> str:
    return shell.page_style() + report._STYLE.read_text(encoding="utf-8")
