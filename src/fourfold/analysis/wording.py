"""Results as users receive them: with their reasons and notes as strings in one language."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from fourfold.analysis.bands import Band
from fourfold.analysis.results import Estimate, Evaluation, Model, Note, Threshold
from fourfold.language import Message, Phrase
from fourfold.language.messages import Worded
from fourfold.language.voice import current_terms


def _worded(estimates: Mapping[str, Estimate], lang: str) -> dict[str, Estimate]:
    return {key: estimate.worded(lang) for key, estimate in estimates.items()}


def worded_threshold(threshold: Threshold, lang: str) -> Threshold:
    return replace(
        threshold,
        reason=threshold.reason.worded(lang),
        metrics=_worded(threshold.metrics, lang),
        as_observed=threshold.as_observed and worded_threshold(threshold.as_observed, lang),
    )


def _worded_band(band: Band, lang: str) -> Band:
    return replace(
        band,
        likelihood_ratio=band.likelihood_ratio.worded(lang),
        post_test_probability=band.post_test_probability.worded(lang),
    )


def worded_model(model: Model, lang: str) -> Model:
    curves = model.curves
    if curves and (fit := curves.calibration):
        fit = replace(fit, intercept=fit.intercept.worded(lang), slope=fit.slope.worded(lang))
        curves = replace(curves, calibration=fit)
    if derivation := model.derivation:
        derivation = replace(derivation, metrics=_worded(derivation.metrics, lang))
    return replace(
        model,
        metrics=_worded(model.metrics, lang),
        threshold=model.threshold and worded_threshold(model.threshold, lang),
        curves=curves,
        derivation=derivation,
        bands=tuple(_worded_band(band, lang) for band in model.bands),
        lang=lang,
        terms=current_terms(),
    )


def worded_notes(evaluation: Evaluation, lang: str) -> Iterator[Note]:
    """The notes with their text, which names the model if there are several."""
    for note in evaluation.notes:
        message = note.message
        if note.model is not None and len(evaluation.models) > 1:
            message = Message("result.of_model", model=note.model, text=message)
        yield replace(note, text=message.worded(lang))


def in_no_language(threshold: Threshold) -> Threshold:
    """The way back, for one that is given again. Its strings remember the messages behind them."""
    metrics = {
        key: replace(found, reason=found.reason and _unworded(found.reason))
        for key, found in threshold.metrics.items()
    }
    return replace(threshold, reason=_unworded(threshold.reason), metrics=metrics)


def _unworded(phrase: Phrase) -> Phrase:
    return _unworded(phrase.phrase) if isinstance(phrase, Worded) else phrase
