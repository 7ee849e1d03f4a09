"""The calculator: four counts, or rates and a prevalence."""

from typing import Any

from flask import Blueprint, render_template

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.app.live import chosen, numbers, vocabulary
from fourfold.base.counts import CELLS
from fourfold.evaluation import evaluate_counts, evaluate_rates
from fourfold.language import InputError, speaking
from fourfold.learn.calculation import worked_metrics, worked_shares
from fourfold.present.document import Section, asides
from fourfold.present.result import Result
from fourfold.present.shown import as_shown
from fourfold.present.summary import sentences
from fourfold.present.summary.numerals import interval_heading
from fourfold.present.summary.screen import in_use, notes

screen = Blueprint("calculator", __name__)

_NEEDED = {"counts": CELLS, "rates": ("sensitivity", "specificity")}
_EXAMPLES = {
    "counts": {"tp": "45", "fp": "8", "fn": "30", "tn": "77"},
    "rates": {"sensitivity": "90%", "specificity": "95%", "prevalence": "1%"},
}


@screen.get("/calculator")
def page() -> str:
    source, answer, problem = chosen("from", list(_NEEDED)), None, None
    with speaking(None, vocabulary(), form=True):
        try:
            answer = (result := _result(source)) and _answer(result)
        except InputError as error:
            problem = error
        return render_template(
            "app/calculator.html",
            source=source,
            terms=vocabulary(),
            example=_EXAMPLES[source],
            answer=answer,
            problem=problem,
        )


def _result(source: str) -> Result | None:
    """None while a field is still empty, which is no mistake."""
    needed: dict[str, Any] = numbers(*_NEEDED[source])  # the library checks them
    if len(needed) < len(_NEEDED[source]):
        return None
    more: dict[str, Any] = numbers("prevalence")
    if source == "rates":
        return evaluate_rates(**needed, **more)
    more |= numbers("confidence")
    method = chosen("proportion_interval", ("wilson", "exact"))
    return evaluate_counts(ConfusionMatrix(**needed), proportion_interval=method, **more)


def _answer(result: Result) -> dict[str, object]:
    evaluation = as_shown(result.evaluation)
    footnotes = asides(sentences.footnotes(evaluation, everything=True))
    return {
        "about": list(sentences.about_data(evaluation)),
        "shares": worked_shares(evaluation),
        "metrics": worked_metrics(evaluation),
        "interval": interval_heading(evaluation) if result.model().confusion else "",
        "footnotes": Section.of(*footnotes),
        "in_use": [section for section in in_use(evaluation) if section.blocks],
        "notes": notes(evaluation),
    }
