"""An evaluation as a paper's tables, figure and methods, for Word and Excel."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO

from fourfold.analysis.results import Evaluation, Note
from fourfold.language import say
from fourfold.present.document import Chapter, Document, Picture, Section
from fourfold.present.figures.drawing import plot
from fourfold.present.figures.style import FigureStyle
from fourfold.present.names import full_names, with_short_names
from fourfold.present.paper import counts
from fourfold.present.paper.groups import groups
from fourfold.present.paper.performance import performance, shown_keys
from fourfold.present.paper.print_style import printed, with_printed_remarks
from fourfold.present.shown import MAIN_METRICS
from fourfold.present.summary import screen, sentences
from fourfold.present.summary.methods import Scope, methods_sections
from fourfold.present.summary.numerals import confidence_text

_DOTS_PER_INCH = 300
_LONGEST_NAME = 60  # a table can break a name into lines, but a sentence quotes no more
# These notes are about figures that a paper has only if they were asked for.
_CALIBRATION = ("calibration_error", "calibration_slope", "calibration_intercept")
_NOTE_NEEDS = {
    "imbalanced": ("accuracy",),
    "miscalibrated": _CALIBRATION,
    "calibration_in_sample": (*_CALIBRATION, "brier", "log_loss"),
}


def paper(evaluation: Evaluation, figure: FigureStyle | None = None) -> Document:
    """The tables, the flow of rows, the notes and the methods, in the current language.

    With a style for it, the ROC figure follows.
    """
    keys = shown_keys(evaluation)
    evaluation = _confined(evaluation, keys)
    short = with_short_names(evaluation, _LONGEST_NAME)
    evaluation = replace(evaluation, conclusions=short.conclusions, notes=short.notes)
    scope = Scope(keys, has_calibration=False, has_decision_curve=False)
    chapters = [
        _chapter("performance", [*performance(evaluation), *screen.in_use(evaluation)]),
        _chapter("matrices", counts.matrices(evaluation)),
        _chapter("comparisons", screen.compared(evaluation, every_test=True)),
        _chapter("groups", groups(evaluation)),
        _chapter("flow", [*counts.flow(evaluation), _data(evaluation), full_names(short)]),
        _chapter("notes", [screen.notes(evaluation)._replace(heading="")]),
        _chapter("methods", methods_sections(evaluation, scope)),
        Chapter(say("paper.chapter.figure"), [], list(_roc(evaluation, figure)) if figure else []),
    ]
    filled = [printed(evaluation, c) for c in chapters if c.sections or c.pictures]
    return Document(say("report.title"), filled)


def _data(evaluation: Evaluation) -> Section:
    lines = sentences.about_data(with_printed_remarks(evaluation))
    return Section.of(*lines, heading=say("paper.flow.data"))


def _chapter(key: str, sections: Iterable[Section]) -> Chapter:
    return Chapter(say(f"paper.chapter.{key}"), [one for one in sections if one.blocks])


def _confined(evaluation: Evaluation, keys: list[str]) -> Evaluation:
    """Without the comparisons and notes of other metrics, except those that a verdict names."""
    named = {*keys, *MAIN_METRICS, *(c.metric for c in evaluation.comparisons if c.winner)}

    def applies(note: Note) -> bool:
        return note.code not in _NOTE_NEEDS or not named.isdisjoint(_NOTE_NEEDS[note.code])

    comparisons = tuple(c for c in evaluation.comparisons if c.metric in named)
    return replace(
        evaluation, comparisons=comparisons, notes=tuple(filter(applies, evaluation.notes))
    )


def _roc(evaluation: Evaluation, style: FigureStyle) -> Iterator[Picture]:
    if not (charts := style.charts(evaluation, "roc", None)):
        return
    from matplotlib.figure import Figure

    # There is room for a long legend below the square, and what is not used is cropped.
    figure, png = Figure(figsize=(5.5, 8), layout="constrained"), BytesIO()
    plot(evaluation, "roc", figure.add_subplot(box_aspect=1), None, style)
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, bbox_inches="tight")
    caption = [say("paper.figure.roc", confidence=confidence_text(evaluation))]
    if any(series.kind == "area" for series in charts[0].series):
        caption.append(say("paper.figure.band", confidence=confidence_text(evaluation)))
    if any(model.derivation for model in evaluation.models):
        caption.append(say("paper.figure.validation"))
    yield Picture(png.getvalue(), say("report.space").join(caption))
