"""The table of a score's bands, and what ruling out and ruling in would cost."""

from collections.abc import Iterator

from fourfold.analysis.bands import Band
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Listing, Message, say
from fourfold.language.numbers import given_percent, percent
from fourfold.language.voice import shown
from fourfold.present.document import Column, Section, Table, Text
from fourfold.present.summary.numerals import confidence_text, count_text, with_interval
from fourfold.present.summary.sentences import about_weights


def range_of(band: Band) -> Message:
    """Such as "≥ 5, < 20", which says what side each cut belongs to."""
    low = Message(f"bands.range.{'from' if band.includes_low else 'above'}", cut=band.low_text)
    high = Message(f"bands.range.{'to' if band.includes_high else 'below'}", cut=band.high_text)
    if band.low_text is None or band.high_text is None:
        return high if band.low_text is None else low
    return Message("bands.range.both", low=low, high=high)


def bands(evaluation: Evaluation, model: Model) -> Section:
    if not (found := model.bands):
        return Section.of()
    ranges = Column(say("bands.column.range"), [range_of(band).text() for band in found])
    counts = {
        "result.actual.positive": [count_text(band.positives) for band in found],
        "result.actual.negative": [count_text(band.negatives) for band in found],
        "bands.column.share": [percent(band.share) for band in found],
    }
    blocks: list[Table | Text] = [
        Table([ranges, *(Column(say(key), cells, True) for key, cells in counts.items())])
    ]
    blocks += about_weights(model)
    if shown().band_ratios:  # as one table, the two would be wider than the screen
        ratios = [with_interval(band.likelihood_ratio, "lr_positive") for band in found]
        after = [with_interval(band.post_test_probability, "precision") for band in found]
        estimates = {"bands.column.ratio": ratios, "bands.column.after": after}
        blocks.append(Table([ranges, *(Column(say(k), cells) for k, cells in estimates.items())]))
        blocks.append(Text(_about_numbers(evaluation, model), "aside"))
    return Section.of(*blocks, *_grey_zone(model), heading=say("bands.title", name=model.name))


def _grey_zone(model: Model) -> Iterator[str]:
    """The outermost bands are those that would rule out and rule in."""
    tp, fp, fn, tn = model.counts.cells.numbers
    if len(model.bands) < 3 or not (tp + fn and fp + tn):
        return
    ruled_out, *grey, ruled_in = model.bands[:: -1 if model.lower_is_positive else 1]
    yield say(
        "bands.grey_zone",
        ruled_out=range_of(ruled_out),
        missed=percent(ruled_out.positives / (tp + fn)),
        ruled_in=range_of(ruled_in),
        alarms=percent(ruled_in.negatives / (fp + tn)),
        grey=percent(sum(band.share for band in grey)),
    )


def _about_numbers(evaluation: Evaluation, model: Model) -> str:
    if given := evaluation.options.methods.prevalence:
        before = Message("bands.prevalence.given", share=given_percent(given))
    else:
        before = Message("bands.prevalence.seen", share=percent(model.metrics["prevalence"].value))
    return say("bands.about", prevalence=before, confidence=confidence_text(evaluation))


def band_methods(evaluation: Evaluation) -> Iterator[str]:
    """For the methods paragraph."""
    if names := [model.name for model in evaluation.models if model.bands]:
        yield say("bands.method", names=Listing(names, len(names)))
