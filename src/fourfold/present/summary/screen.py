"""The order in which a summary is read."""

from fourfold.analysis.results import Evaluation
from fourfold.language import say
from fourfold.present.summary.parts import MOST_MODELS_IN_FULL, Line, Section, metric_keys
from fourfold.present.summary.sentences import (
    about_certain_rows,
    about_data,
    about_pooling,
    about_threshold,
    footnotes,
    in_frequencies,
    note_texts,
)
from fourfold.present.summary.tables import (
    calibration_section,
    comparison_section,
    gains_section,
    group_section,
    matrix_section,
    metric_table,
    overview,
)


def sections(evaluation: Evaluation, *, everything: bool = False) -> list[Section]:
    """What was read, the matrix, the metrics, what follows from them, and the notes."""
    models = evaluation.models
    found: list[Section] = [
        [Line(text) for text in about_data(evaluation)],
        [line for model in models for line in about_threshold(evaluation, model)],
    ]
    if len(models) > MOST_MODELS_IN_FULL and not everything:
        found[1:] = [[*overview(models), Line(say("result.overview.more"), "aside")]]
    else:
        keys = metric_keys(evaluation, everything)
        found.append(matrix_section(models))
        found += (
            [metric_table(evaluation, models[i : i + 2], keys)] for i in range(0, len(models), 2)
        )
    found[-1] += [Line(text, "aside") for text in footnotes(evaluation, everything)]
    found.append([Line(text) for model in models if (text := in_frequencies(evaluation, model))])
    found.append(comparison_section(evaluation, everything))
    found.append([Line(text, "aside") for text in about_pooling(evaluation)])
    for model in models:
        if everything or len(models) <= MOST_MODELS_IN_FULL:
            found += (group_section(evaluation, model, breakdown) for breakdown in model.breakdowns)
        if everything:
            found += [gains_section(evaluation, model), calibration_section(evaluation, model)]
            found[-1] += map(Line, about_certain_rows(evaluation, model))
    if notes := [Line(text, "item") for text in note_texts(evaluation)]:
        found.append([Line(say("result.notes"), "title"), *notes])
    return [section for section in found if section]
