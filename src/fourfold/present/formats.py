"""The kinds of file that a result is saved as. Each one's libraries load only when it is wanted."""

from pathlib import Path
from typing import TYPE_CHECKING

from fourfold.analysis.results import Evaluation
from fourfold.base.checks import check_choice
from fourfold.inputs.options import PathName
from fourfold.language import InputError, Quoted, say
from fourfold.language.voice import current_language
from fourfold.present.summary.screen import sections

if TYPE_CHECKING:
    from fourfold.present.figures.style import FigureStyle

_KINDS = (".html", ".htm", ".json", ".md", ".xlsx", ".docx")


def check_outputs(report: PathName | None = None, figure_format: str = "png") -> None:
    if report is not None and Path(report).suffix.lower() not in _KINDS:
        raise InputError("output.unknown_kind", path=Quoted(Path(report)))
    check_choice("figure_format", figure_format, ("png", "svg", "pdf", "tiff", "tif"))


def file_content(kind: str, evaluation: Evaluation, figure: "FigureStyle") -> bytes:
    """A file for people to read, by its suffix, in the current language."""
    if kind == ".xlsx":
        from fourfold.present.paper import paper
        from fourfold.present.renderers import excel

        return excel.render(paper(evaluation))
    if kind == ".docx":
        from fourfold.present.paper import paper
        from fourfold.present.renderers import word

        return word.render(paper(evaluation, figure))
    if kind == ".md":
        from fourfold.present.renderers import markdown
        from fourfold.present.summary.methods import Scope, methods_sections

        heading = say("report.methods.title")
        methods = methods_sections(evaluation, Scope(has_decision_curve=False), heading)
        text = markdown.render([*sections(evaluation, everything=True), *methods])
    else:
        from fourfold.present.report import report_html

        text = report_html(evaluation, current_language())
    return text.encode(errors="backslashreplace")
