"""The order in which a summary is read."""

from collections.abc import Iterator

from fourfold.analysis.results import Evaluation
from fourfold.language import say
from fourfold.language.voice import shown
from fourfold.present.document import Section, Text, asides
from fourfold.present.names import full_names, of_model, with_short_names
from fourfold.present.shown import MOST_MODELS_IN_FULL, metric_keys
from fourfold.present.summary import (
    answer,
    clinical,
    differences,
    groups,
    judge,
    money,
    sentences,
    tables,
)
from fourfold.present.summary.bands import bands
from fourfold.present.summary.baseline import other_differences
from fourfold.present.summary.notes import note_texts


def sections(evaluation: Evaluation, *, everything: bool = False) -> list[Section]:
    """What was read, the matrix, the metrics, what follows from them, and the notes."""
    found = _sections(with_short_names(evaluation), everything)
    return [section for section in found if section.blocks]


def _sections(evaluation: Evaluation, everything: bool) -> Iterator[Section]:
    models = evaluation.models
    in_full = everything or len(models) <= MOST_MODELS_IN_FULL
    footnotes = asides(sentences.footnotes(evaluation, everything))
    yield Section.of(*sentences.about_data(evaluation))
    if in_full:
        yield Section.of(*(t for m in models for t in sentences.about_threshold(evaluation, m)))
        yield tables.matrices(models)
        keys = metric_keys(evaluation, everything)
        abreast = shown().side_by_side
        batches = (models[first : first + abreast] for first in range(0, len(models), abreast))
        *others, last = (tables.metrics(evaluation, batch, keys) for batch in batches)
        yield from map(Section.of, others)
        yield Section.of(last, *footnotes)
    else:
        more = Text(say("result.overview.more"), "aside")
        yield Section.of(*tables.overview(evaluation).blocks, more, *footnotes)
    yield tables.derivation(evaluation, with_intervals=in_full)
    yield from in_use(evaluation, as_typed=True)
    yield from compared(evaluation, everything)
    yield Section.of(*asides(sentences.about_pooling(evaluation)))
    for model in models if in_full else ():
        yield from (groups.section(evaluation, model, one, everything) for one in model.breakdowns)
        if everything:
            yield tables.gains(evaluation, model)
            heading, blocks = tables.calibration(evaluation, model)
            certain = sentences.about_certain_rows(evaluation, model)
            yield Section.of(*blocks, *certain, heading=heading)
    yield notes(evaluation)
    yield full_names(evaluation)


# A paper has the sections below too.


def in_use(evaluation: Evaluation, *, as_typed: bool = False) -> Iterator[Section]:
    """What follows from the metrics for those who use the models."""
    models = evaluation.models
    yield Section.of(*answer.about_poor_default(evaluation, as_typed=as_typed))
    yield money.totals(evaluation)
    yield clinical.post_test(evaluation)
    yield from (bands(evaluation, model) for model in models)
    yield Section.of(*filter(None, (sentences.in_frequencies(evaluation, m) for m in models)))
    for model in models:
        said = judge.about_true_prevalence(evaluation, model)
        yield Section.of(*(of_model(evaluation, model, text) for text in said))


def compared(
    evaluation: Evaluation, everything: bool = False, *, every_test: bool = False
) -> Iterator[Section]:
    if evaluation.comparisons:
        table = differences.table(evaluation, everything or every_test, is_wide=every_test)
        more = [] if everything or every_test else differences.about_unlisted(evaluation)
        verdicts = (
            Text(conclusion.text(), "item") for conclusion in differences.verdicts(evaluation)
        )
        yield Section.of(table, *more, *verdicts, heading=differences.title(evaluation))
    yield other_differences(evaluation, everything)


def notes(evaluation: Evaluation) -> Section:
    items = (Text(text, "item") for text in note_texts(evaluation, evaluation.notes))
    return Section.of(*items, heading=say("result.notes"))
