"""The real rate of positives behind a model's verdicts on rows that have no labels."""

import math
from collections.abc import Mapping
from dataclasses import replace

from fourfold.analysis.options import find_model
from fourfold.analysis.results import Evaluation, Model, TruePrevalence
from fourfold.base.arrays import EXACT_IN_FLOAT
from fourfold.base.checks import checked_whole
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import COUNT_METRICS, why_undefined
from fourfold.language import InputError, Listing, Message
from fourfold.language.numbers import percent
from fourfold.stats.effective_rows import cautious_unit_weights
from fourfold.stats.estimate import Estimate
from fourfold.stats.proportions import Proportion
from fourfold.stats.true_prevalence import Rate, Rates

_METHOD = "rogan_gladen"
_RECALL, _FPR, _FLAGGED, _YOUDEN = (
    COUNT_METRICS[key] for key in ("recall", "fpr", "predicted_positive_rate", "youden")
)


def checked_verdicts(flagged: object, rows: object) -> tuple[int, int]:
    total = checked_whole("rows", rows, 1, EXACT_IN_FLOAT)
    return checked_whole("flagged", flagged, 0, total), total


def true_prevalence(model: Model, flagged: int, rows: int) -> Estimate:
    """A threshold that was chosen from the data counts with its held-out rates."""
    method = model.inference.design.named(_METHOD) + ("+held_out" if model.optimism else "")
    if math.isnan(_YOUDEN(model.counts.cells)):
        return Estimate(math.nan, 0.0, 1.0, method, why_undefined(_YOUDEN, model.counts.cells))
    rates = _rates(model, model.expected_counts, flagged, rows)
    if not rates.beats_chance or abs(rates.youden) < 1e-12:
        return Estimate(math.nan, 0.0, 1.0, method, Message("judge.useless"))

    plausible = [rates]
    if model.optimism:
        observed = _rates(model, model.counts, flagged, rows)
        plausible += [observed] if observed.beats_chance else []
    value = min(max(rates.prevalence, 0.0), 1.0)
    if value != rates.prevalence and not any(r.allow(value) or _is_inside(r) for r in plausible):
        return Estimate(math.nan, reason=_contradiction(rates, value))
    if model.confusion is None:  # bare rates do not say how sure they are
        return Estimate(value)
    lows, highs = zip(*(one.limits() for one in plausible), strict=True)
    return Estimate.of(value, min(lows), max(highs), method)


def _is_inside(rates: Rates) -> bool:
    return 0 <= rates.prevalence <= 1


def _contradiction(rates: Rates, end: float) -> Message:
    seen, expected = rates.flagged.value, (rates.recall if end else rates.fpr).value
    shares = {"seen": percent(seen, expected), "expected": percent(expected, seen)}
    return Message(f"judge.contradicted.{'all' if end else 'none'}", **shares)


def _with_indeterminate(counts: Counts, model: Model) -> Counts:
    """The matrix of "flagged" against any other answer, since the new rows are counted that way.

    A judge that refuses half of the positives flags half as many as its recall suggests.
    """
    if not (model.confusion and model.indeterminate):
        return counts
    gaps = model.confusion.row_totals.gaps
    mass, rows = gaps.indeterminate_mass.classes, gaps.indeterminate.classes
    squares = (weight**2 / max(count, 1) for weight, count in zip(mass, rows, strict=True))
    return counts + Counts(Cells(0, 0, *mass), Cells(0, 0, *squares) if counts.weighted else None)


def _rates(model: Model, counts: Counts, flagged: int, rows: int) -> Rates:
    design, tail = model.inference.design, model.inference.tail
    counts = _with_indeterminate(counts, model)
    recall, fpr, share = float(_RECALL(counts.cells)), float(_FPR(counts.cells)), flagged / rows
    of_recall = of_fpr = of_flagged = 1.0
    if clustering := design.clustering:
        # A subject who draws flags raises both rates, so their mixture has an effect of its own.
        guess = min(max((share - fpr) / ((recall - fpr) or 1), 0.001), 0.999)
        (both,) = clustering.inflations([_FLAGGED], model.counts, tail, guess).tolist()
        # The new rows' subjects are not known, so they are taken to be like these.
        inflations = clustering.inflations([_RECALL, _FPR, _FLAGGED], model.counts, tail, None)
        of_recall, of_fpr, of_flagged = inflations.tolist()
        of_recall, of_fpr = max(of_recall, both), max(of_fpr, both)

    seen = Rate.of(share, Proportion(flagged / of_flagged, (rows - flagged) / of_flagged), tail)
    if model.confusion is None:
        return Rates(Rate(recall, 0, 0), Rate(fpr, 0, 0), seen)
    units = cautious_unit_weights(_with_indeterminate(model.counts, model))
    tp, fp, fn, tn = (cell / unit for cell, unit in zip(counts.cells, units, strict=True))
    return Rates(
        Rate.of(recall, Proportion(tp / of_recall, fn / of_recall, units.fn / units.tp), tail),
        Rate.of(fpr, Proportion(fp / of_fpr, tn / of_fpr, units.tn / units.fp), tail),
        seen,
    )


def with_true_prevalence(
    evaluation: Evaluation, verdicts: Mapping[str | None, tuple[int, int]]
) -> Evaluation:
    """From the flagged rows and all the rows, by model. A lone model needs no name."""
    models = {model.name: model for model in evaluation.models}
    names = list(models)
    for given, (flagged, rows) in verdicts.items():
        if given is None and len(names) > 1:
            raise InputError("judge.which_model", models=Listing(names))
        name = names[0] if given is None else find_model(given, names, "flagged")
        found = TruePrevalence(flagged, rows, true_prevalence(models[name], flagged, rows))
        models[name] = replace(models[name], true_prevalence=found)
    return replace(evaluation, models=tuple(models.values()))
