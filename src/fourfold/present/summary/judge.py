"""What a summary says of the real rate behind a model's verdicts on other rows."""

import math
from collections.abc import Iterator

from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Message
from fourfold.language.numbers import percent
from fourfold.present.summary.numerals import confidence_text


def about_true_prevalence(evaluation: Evaluation, model: Model) -> Iterator[Message]:
    if (found := model.true_prevalence) is None:
        return
    estimate = found.estimate
    share = percent(found.flagged / found.rows, 0.01)
    seen = Message("judge.seen", flagged=found.flagged, rows=found.rows, share=share)
    if estimate.reason:
        yield Message("judge.unknown", seen=seen, reason=estimate.reason)
        return
    figures = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    finite = {name: x for name, x in figures.items() if not math.isnan(x)}
    shown = {name: percent(x, 0.01, estimate.value) for name, x in finite.items()}
    rate: object = shown["value"]
    if "low" in shown:
        rate = Message("judge.with_interval", confidence=confidence_text(evaluation), **shown)
    yield Message("judge.corrected", seen=seen, rate=rate)
    if model.indeterminate:
        yield Message("judge.indeterminate", rows=found.rows)
    if estimate.value in (0, 1):
        yield Message(f"judge.at_end.{'all' if estimate.value else 'none'}")
