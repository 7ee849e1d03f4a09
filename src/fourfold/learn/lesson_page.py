"""A lesson's page: the explorer, then the parts of ``lessons.toml``, each with its figure."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fourfold.language import catalogue, speaking
from fourfold.language.voice import current_language, in_form
from fourfold.learn import lesson_examples as data
from fourfold.learn import lesson_figures as figures
from fourfold.learn.lesson_examples import Example
from fourfold.learn.lesson_figures import Card, Examples
from fourfold.learn.names import lesson_command
from fourfold.present.renderers.html import fill
from fourfold.present.report.explorer import explorer_html
from fourfold.present.report.shell import Charts, document_html, page_data


class _Plan(NamedTuple):
    examples: Callable[[], list[Example]]
    figures: Mapping[str, Callable[[Examples], list[Card]]]  # by the part that each stands under
    quiz_kinds: tuple[str, ...]
    opens_on: int = 0
    terms: str = "ml"
    first_metric: str = "recall"  # that the explorer works out until another is chosen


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
        first_metric="precision",
    ),
    "prevalence": _Plan(
        partial(data.populations, "prevalence"),
        {"crowds": figures.crowds, "worked": figures.both_ways, "curve": figures.predictive_values},
        ("prevalence", "likelihood", "odds"),
        terms="medical",
        first_metric="precision",
    ),
}


class _Lesson:
    """One lesson's data, and its HTML in whichever language is being spoken."""

    def __init__(self, key: str) -> None:
        self.key, self.plan = key, _PLANS[key]
        self.examples = self.plan.examples()
        self.names = [example.name for example in self.examples]
        models = tuple(example.evaluation.models[0] for example in self.examples)
        self.evaluation = replace(self.examples[0].evaluation, models=models)

    def cards(self) -> dict[str, list[Card]]:
        return {part: figure(self.examples) for part, figure in self.plan.figures.items()}

    def charts(self) -> Charts:
        """By part. They are the same in every language."""
        parts = self.cards().items()
        return {part: [chart for card in cards for chart in card.charts] for part, cards in parts}

    def body(self, explorer: str) -> str:
        with speaking(None, "ml"):
            others = [lesson_command(other) for other in _PLANS if other != self.key]
        return fill(
            "lesson.html",
            lesson=self.key,
            # Not in the vocabulary, which would reword a sentence that compares two fields' names.
            texts=catalogue("lessons", current_language())[self.key],
            explorer=explorer,
            cards=self.cards(),
            has_commands=not in_form(),
            plan=self.plan,
            others=others,
        )


def _style() -> str:
    return Path(__file__).with_name("lesson.css").read_text(encoding="utf-8")


def page_html(key: str, lang: str) -> str:
    """The whole file, which opens in ``lang``."""
    with speaking(lang, _PLANS[key].terms):
        lesson = _Lesson(key)
        return document_html(
            lesson.evaluation,
            lang,
            lesson.body,
            charts=lesson.charts(),
            names=lesson.names,
            opens_on=lesson.plan.opens_on,
            style=_style(),
        )


class Embedded(NamedTuple):
    """A lesson for a page that has the report's styles and scripts already."""

    body: str
    data: str  # the JSON that the scripts read
    style: str
    quiz_kinds: tuple[str, ...]


def embedded(key: str) -> Embedded:
    """In the current language."""
    with speaking(None, _PLANS[key].terms):
        lesson = _Lesson(key)
        explorer = explorer_html(lesson.evaluation, lesson.names, lesson.plan.opens_on)
        numbers = page_data(lesson.evaluation, lesson.charts(), lesson.names)
        return Embedded(lesson.body(explorer), numbers, _style(), lesson.plan.quiz_kinds)
