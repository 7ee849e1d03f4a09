"""A lesson's page: the explorer, then the parts of ``lessons.toml``, each with its figure."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fourfold.language import catalogue, speaking
from fourfold.language.messages import current_language
from fourfold.learn import lesson_examples as data
from fourfold.learn import lesson_figures as figures
from fourfold.learn.lesson_examples import Example
from fourfold.learn.lesson_figures import Card, Examples
from fourfold.learn.names import command_for
from fourfold.present.renderers.html import fill
from fourfold.present.report.shell import document_html


class _Plan(NamedTuple):
    examples: Callable[[], list[Example]]
    figures: Mapping[str, Callable[[Examples], list[Card]]]  # by the part that each stands under
    quiz_kinds: tuple[str, ...]
    opens_on: int = 0
    terms: str = "ml"


_PLANS = {
    "confusion_matrix": _Plan(
        data.inboxes,
        {
            "filled": figures.sorted_cases,
            "rates": figures.rates,
            "layouts": figures.layouts,
            "tests": figures.hypothesis_test,
        },
        ("matrix", "story", "terms"),
    ),
    "roc_curve": _Plan(
        data.good_and_bad_models,
        {"what": figures.shapes, "drawn": figures.roc_walk, "area": figures.pairs},
        ("roc", "threshold"),
        opens_on=1,
    ),
    "pr_curve": _Plan(
        partial(data.populations, "positives"),
        {"drawn": figures.pr_walk, "area": figures.strips, "rarer": figures.rarer},
        ("curves", "choice"),
    ),
    "prevalence": _Plan(
        partial(data.populations, "prevalence"),
        {"crowds": figures.crowds, "worked": figures.both_ways, "curve": figures.predictive_values},
        ("prevalence", "likelihood", "odds"),
        terms="medical",
    ),
}


def page_html(lesson: str, lessons: Iterable[str], lang: str) -> str:
    plan = _PLANS[lesson]

    def cards() -> dict[str, list[Card]]:
        """In the current language. Their charts are the same in all."""
        return {part: figure(examples) for part, figure in plan.figures.items()}

    def body(explorer: str) -> str:
        with speaking(None, "ml"):
            others = [command_for(other) for other in lessons if other != lesson]
        return fill(
            "lesson.html",
            lesson=lesson,
            # Not in the vocabulary, which would reword a sentence that compares two fields' names.
            texts=catalogue("lessons", current_language())[lesson],
            explorer=explorer,
            cards=cards(),
            quiz_kinds=plan.quiz_kinds,
            others=others,
        )

    with speaking(lang, plan.terms):
        examples = plan.examples()
        models = tuple(example.evaluation.models[0] for example in examples)
        return document_html(
            replace(examples[0].evaluation, models=models),
            lang,
            body,
            charts={
                part: [c for card in some for c in card.charts] for part, some in cards().items()
            },
            names=[example.name for example in examples],
            opens_on=plan.opens_on,
            style=Path(__file__).with_name("lesson.css").read_text(encoding="utf-8"),
        )
