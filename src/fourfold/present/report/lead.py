"""The report's first screen, in the current language."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.standings import criterion
from fourfold.language import Message, Quoted, say
from fourfold.language.numbers import count, given_percent, percent
from fourfold.language.text import capitalised
from fourfold.language.voice import shown
from fourfold.present.charts.curves import has_both_classes
from fourfold.present.shown import wanted_keys
from fourfold.present.summary import answer, clinical, sentences
from fourfold.present.summary.labels import is_rescaled, short_label
from fourfold.present.summary.notes import note_texts
from fourfold.present.summary.numerals import (
    confidence_text,
    counts_text,
    interval_text,
    signed_text,
    value_text,
)
from fourfold.stats.registry import metric_name

_USUAL_TILES, _MOST_TILES = 4, 8
_MOST_NOTES = 4  # of more, those on other models than the best are folded
_RATE_OF = {"fn": "recall", "fp": "specificity"}


class Verdict(NamedTuple):
    headline: str
    details: list[str]


class Tile(NamedTuple):
    label: str
    value: str
    lines: list[str]
    basis: str  # observed, weighted or rescaled, wherever a result has more than one of these
    cell: str = ""  # of the matrix, if it counts one
    is_undefined: bool = False


class Notes(NamedTuple):
    shown: list[str]
    folded: list[str]


def verdict(evaluation: Evaluation, best: Model) -> Verdict:
    if len(evaluation.models) > 1:
        standing = answer.Standing(evaluation)
        grade = answer.grade(best, Message("answer.it"), picked_from=_scored(evaluation))
        said = [standing.headline(), grade, *standing.details()]
    else:
        name = Message("answer.the_model") if best.name == "model" else Quoted(best.name)
        first = answer.grade(best, name) or answer.about_rates(best)
        said = [first or Message("answer.one_class"), answer.about_ranking(best)]
    said += _against_baseline(evaluation, best)
    headline, *details = (capitalised(text.text()) for text in said if text)
    return Verdict(headline, details)


def _scored(evaluation: Evaluation) -> int:
    return sum(model.curves is not None for model in evaluation.models)


def _against_baseline(evaluation: Evaluation, best: Model) -> Iterator[Message]:
    if (baseline := evaluation.baseline) is None:
        return
    if baseline.name == best.name and not baseline.is_saved:
        yield Message("answer.is_baseline")
    key = criterion(evaluation.models)
    if (found := baseline.difference(best.name, key)) and not math.isnan(found.difference.value):
        figures = f"{signed_text(found.difference, key)} {interval_text(found.difference, key)}"
        names = {"baseline": Quoted(baseline.name), "metric": metric_name(key)}
        yield Message("answer.baseline", difference=figures.strip(), **names)


def margin_verdicts(evaluation: Evaluation) -> list[str]:
    """Whoever gives a margin asks first whether it was met."""
    on_margin = (one for one in evaluation.conclusions if one.key.startswith("baseline.margin."))
    return [one.text() for one in on_margin if one.key != "baseline.margin.rate"]


def tiles(evaluation: Evaluation, model: Model) -> list[Tile]:
    """The misses and false alarms stand for recall and specificity. Named metrics follow."""
    # With one class, precision and the like are 0 or 1 whatever the model does.
    wanted = shown().tiles if has_both_classes(model) else _RATE_OF.values()
    usual = dict.fromkeys(key for key in ("roc_auc", *wanted) if key in model.metrics)
    keys = dict.fromkeys([*list(usual)[:_USUAL_TILES], *wanted_keys(evaluation)])
    counted = {rate: cell for cell, rate in _RATE_OF.items() if model.confusion}
    return [
        _count_tile(evaluation, model, counted[key])
        if key in counted and not model.metrics[key].reason
        else _metric_tile(evaluation, model, key)
        for key in keys
        if key in model.metrics
    ][:_MOST_TILES]


def _metric_tile(evaluation: Evaluation, model: Model, key: str) -> Tile:
    estimate = model.metrics[key]
    label, value = short_label(key), value_text(estimate, key)
    if estimate.reason:
        return Tile(label, value, [estimate.reason.text()], basis="", is_undefined=True)
    lines = [counts_text(evaluation, model.confusion, key), interval_text(estimate, key)]
    if key in ("precision", "npv") and evaluation.options.methods.prevalence is None:
        share = percent(model.metrics["prevalence"].value)
        lines.insert(0, say("answer.tile.where", prevalence=share))
    basis = _basis(evaluation, model, is_rescaled(evaluation, key))
    return Tile(label, value, list(filter(None, lines)), basis)


def _count_tile(evaluation: Evaluation, model: Model, cell: str) -> Tile:
    tp, fp, fn, tn = model.counts.cells.numbers
    wrong, right = (fn, tp) if cell == "fn" else (fp, tn)
    key, whole = _RATE_OF[cell], "of_weight" if model.counts.weighted else "of"
    lines = [
        say(f"answer.tile.{whole}.{cell}", total=count(wrong + right)),
        say("result.figure", name=short_label(key), value=value_text(model.metrics[key], key)),
        interval_text(model.metrics[key], key),
    ]
    basis = _basis(evaluation, model, rescaled=False)
    return Tile(say(f"answer.tile.{cell}"), count(wrong), lines, basis, cell)


def _basis(evaluation: Evaluation, model: Model, rescaled: bool) -> str:
    prevalence = evaluation.options.methods.prevalence
    words = [say("answer.tile.weighted")] * model.counts.weighted
    if rescaled and prevalence:
        words.append(say("answer.tile.rescaled", prevalence=given_percent(prevalence)))
    elif prevalence and model.confusion and not words:
        words.append(say("answer.tile.observed"))
    return say("input.listing.comma").join(words)


def small_print(evaluation: Evaluation, best: Model) -> list[str]:
    """What a reader must know to read the tiles."""
    texts = [*sentences.about_basis(evaluation), *clinical.about_chance([best])]
    if best.confusion:
        texts.insert(0, say("report.brackets", confidence=confidence_text(evaluation)))
    return texts


def notes(evaluation: Evaluation, best: Model) -> Notes:
    first = [note for note in evaluation.notes if note.model in (None, best.name)]
    rest = [note for note in evaluation.notes if note.model not in (None, best.name)]
    together = list(note_texts(evaluation, [*first, *rest]))
    if len(together) <= _MOST_NOTES:
        return Notes(together, [])
    return Notes(*(list(note_texts(evaluation, some)) for some in (first, rest)))
