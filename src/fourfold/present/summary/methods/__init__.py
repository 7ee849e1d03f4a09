"""The methods paragraph: what ran, as far as a document shows it, and the sources it cites."""

from dataclasses import replace
from typing import NamedTuple

from fourfold import __version__
from fourfold.analysis.results import Evaluation
from fourfold.language import say
from fourfold.language.voice import shown
from fourfold.present.document import Section, Text
from fourfold.present.lacking import is_from_earlier_version
from fourfold.present.shown import metric_keys
from fourfold.present.summary.bands import band_methods
from fourfold.present.summary.methods import analysis, study
from fourfold.present.summary.methods.sources import cited_in
from fourfold.present.summary.methods.wording import Scope, sentence

__all__ = ["Scope", "methods", "methods_sections"]

_EVERYTHING = Scope()


class Methods(NamedTuple):
    parts: list[str]  # on the cases, the results and thresholds, the estimates, and the tests
    references: list[str]

    @property
    def paragraph(self) -> str:
        return say("report.space").join(self.parts)


def methods(evaluation: Evaluation, scope: Scope = _EVERYTHING) -> Methods:
    if is_from_earlier_version(evaluation):
        return Methods([say("saved.methods")], [])
    if scope.metrics is None and shown().others:  # the vocabulary shows only some
        scope = replace(scope, metrics=metric_keys(evaluation, everything=True))
    topics = [
        study.about_cases(evaluation),
        study.about_results(evaluation),
        [*analysis.about_estimates(evaluation, scope), *band_methods(evaluation)],
        [*analysis.about_differences(evaluation), sentence("software", version=__version__)],
    ]
    parts = list(filter(None, map(say("report.space").join, topics)))
    return Methods(parts, cited_in(" ".join(parts)))


def methods_sections(evaluation: Evaluation, scope: Scope, heading: str = "") -> list[Section]:
    parts, references = methods(evaluation, scope)
    sections = [Section.of(*parts, heading=heading)]
    if references:
        items = (Text(reference, "item") for reference in references)
        sections.append(Section.of(*items, heading=sentence("references")))
    return sections
