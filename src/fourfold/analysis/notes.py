"""What a reader should know before trusting the numbers. A note appears only when it applies."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.groups.counts import of_the_others
from fourfold.analysis.groups.measuring import WATCHED, WIDE_GAP
from fourfold.analysis.results import Calibration, Data, Estimate, Model, Note
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import Listing, Message, Quoted
from fourfold.language.numbers import decimals, given_percent, number, percent
from fourfold.language.terms import term_name
from fourfold.stats.scores.auc import AUC

FEW_CASES = 20
FEW_CLUSTERS = 25  # the intervals were checked by simulation from this many subjects up
_FEW_CLUSTERS_IN_CLASS = 6
SHARE = "clinical.share"
_MOST_GROUPS_NAMED = 5
_ERROR_RATES = {"recall": "fnr", "specificity": "fpr"}


def note(code: str, model: str | None = None, form: str = "", /, **values: object) -> Note:
    return Note(code, Message(f"notes.{code}{form and '.'}{form}", **values), model)


def _share(value: float, places: int) -> Message:
    """A proportion, which each vocabulary writes in its own way."""
    percentage = number(100 * value, places - 2) + "%"
    return Message(SHARE, fraction=number(value, places), percent=percentage)


def _figure(key: str, value: float) -> Message | str:
    return _share(value, decimals(value)) if key in _ERROR_RATES else number(value)


def notes_on(data: Data, models: Sequence[Model]) -> Iterator[Note]:
    if data.dropped:
        yield _dropped(data)
    is_clustered = any(model.inference.design.clustering for model in models)
    if is_clustered and data.clusters is not None and data.clusters < FEW_CLUSTERS:
        yield note("few_clusters", None, "here", count=data.clusters)
    elif is_clustered:
        yield from _classes_of_few_subjects(models)
    share_rows = all(model.rows == data.rows for model in models)
    if share_rows and data.positives is not None and data.negatives is not None:
        yield from _class_sizes(None, data.positives, data.negatives)
    for model in models:
        if not share_rows and model.confusion is not None:
            row_totals = model.confusion.row_totals
            yield from _class_sizes(model.name, row_totals.positives, row_totals.negatives)
        yield from _scores(model)
        yield from _threshold(model)
        yield from _imbalance(model)
        yield from _weak_groups(model)
    yield from _small_groups(models)
    if any(model.breakdowns and model.optimism for model in models):
        yield note("groups_helped")
    for model in [model for model in models if model.curves and model.curves.calibration][:1]:
        sampled = float(COUNT_METRICS["prevalence"](model.counts.cells))
        used = model.metrics["prevalence"].value
        if prevalences_differ([sampled, used]):
            yield note("calibration_in_sample", sampled=percent(sampled), used=given_percent(used))


def notes_on_origins(data: Data, models: Sequence[Model]) -> Iterator[Note]:
    """On thresholds that other rows chose."""
    if data.overlap:
        yield note("overlap", count=data.overlap)
    for model in models:
        for requirement in model.derivation.requirements if model.derivation else ():
            if requirement.outcome == "broken":
                yield note(
                    "requirement_broken", model.name, condition=Quoted(requirement.condition)
                )


def _dropped(data: Data) -> Note:
    dropped = note("dropped", count=data.dropped)
    if not data.recoverable:
        return dropped
    return Note("dropped", Message("notes.keep_more", text=dropped.message, count=data.recoverable))


def _classes_of_few_subjects(models: Sequence[Model]) -> Iterator[Note]:
    """Many rows and many subjects can hide that a class rests on a few of them."""
    for side, key in (("positives", "recall"), ("negatives", "specificity")):
        found = (
            clustering.sizes(COUNT_METRICS[key])
            for model in models
            if (clustering := model.inference.design.clustering)
        )
        counts = [round(float(sizes.clusters)) for sizes in found if sizes.rows >= FEW_CASES - 1e-6]
        if counts and min(counts) < _FEW_CLUSTERS_IN_CLASS:
            yield note("few_clusters", None, side, count=min(counts))


def _class_sizes(model: str | None, positives: int, negatives: int) -> Iterator[Note]:
    count, side = min((positives, "positives"), (negatives, "negatives"))
    if not count:
        yield note("one_class", model, side)
    elif count < FEW_CASES:
        yield note("few_cases", model, side, count=count, step=percent(1 / count).removesuffix("%"))


def _imbalance(model: Model) -> Iterator[Note]:
    if "accuracy" not in model.metrics:
        return
    accuracy, prevalence = model.metrics["accuracy"].value, model.metrics["prevalence"].value
    usual, key = ("negative", "recall") if prevalence < 0.5 else ("positive", "specificity")
    baseline, rare = max(prevalence, 1 - prevalence), model.metrics[key].value
    figures = {"accuracy": accuracy, "baseline": baseline, "rare": rare}
    places = decimals(accuracy, baseline)
    shown = {name: _share(value, places) for name, value in figures.items()}
    if accuracy < baseline - 1e-9:
        clearly = model.metrics["accuracy"].high < baseline
        if (0.6 if clearly else 0.8) <= baseline < 1:
            yield note("imbalanced", model.name, f"worse.{usual}", **shown)
    elif 0.8 <= baseline < 1 and (accuracy - rare >= 0.05 or accuracy <= baseline + 1e-9):
        yield note("imbalanced", model.name, usual, **shown)


def looks_reversed(model: Model) -> bool:
    auc = model.metrics.get(AUC.key)
    return auc is not None and (auc.value <= 0.3 or auc.high < 0.5)


def prevalences_differ(shares: Sequence[float]) -> bool:
    """Whether by enough to change precision or NPV noticeably."""
    return max(shares) - min(shares) > 0.1 * min(max(shares), 1 - min(shares))


def _scores(model: Model) -> Iterator[Note]:
    if model.curves is None:
        return
    auc, curves = model.metrics[AUC.key], model.curves
    hard = curves.distinct_scores == 2 and sorted(curves.thinned.scores[1:]) in ([0, 1], [-1, 1])
    if hard:
        yield note("hard_predictions", model.name)
    if looks_reversed(model):
        form = "lower" if model.lower_is_positive else "higher"
        yield note("reversed", model.name, form, auc=number(auc.value))
    elif auc.low <= 0.5 and min(curves.auc.positives, curves.auc.negatives) >= FEW_CASES:
        yield note("chance_level", model.name, auc=number(auc.value))
    elif auc.value == 1:
        yield note("perfect_auc", model.name)
    elif curves.calibration and not hard and (fault := calibration_fault(curves.calibration)):
        how = Message(f"notes.fault.{fault}")
        yield note("miscalibrated", model.name, fault=how, error=number(curves.calibration.error))


def calibration_fault(calibration: Calibration) -> str | None:
    """How the probabilities are off, if by enough to matter and well beyond chance."""

    def off(estimate: Estimate, ideal: float, tolerance: float) -> bool:
        margin = (estimate.high - estimate.low) / 2
        return abs(estimate.value - ideal) > max(tolerance, 1.3 * margin)

    if calibration.is_often_wrong_when_certain:
        return "extreme"
    if off(calibration.slope, 1, 0.5) or not off(calibration.intercept, 0, 0.3):
        timid = calibration.slope.value > 1
        return ("timid" if timid else "extreme") if off(calibration.slope, 1, 0.25) else None
    return "low" if calibration.intercept.value > 0 else "high"


def _threshold(model: Model) -> Iterator[Note]:
    if model.threshold is None or model.threshold.chosen_by != "default":
        return
    tp, fp, fn, tn = model.counts.cells.numbers
    if not (tp + fn and fp + tn):
        return
    share = percent((tp + fp) / math.fsum(model.counts.cells))
    # Flagging 1% of the rows is as it should be where 1% are positive.
    if tp + fp <= 0.1 * (tp + fn):
        yield note("flags_nothing", model.name, share=share)
    elif fn + tn <= 0.1 * (fp + tn):
        yield note("flags_everything", model.name, share=share)


def _weak_groups(model: Model) -> Iterator[Note]:
    for breakdown in model.breakdowns:
        for key in WATCHED:
            if places := [place for place, keys in breakdown.weak.items() if key in keys]:
                places.sort(key=breakdown.estimates[key].value.__getitem__)
                groups = Listing(list(_with_figures(breakdown, key, places)), _MOST_GROUPS_NAMED)
                overall = _figure(key, model.metrics[key].value)
                details = {"by": Quoted(breakdown.by), "metric": term_name(key), "overall": overall}
                yield note("weak_groups", model.name, groups=groups, **details)


def _with_figures(breakdown: Breakdown, key: str, places: Sequence[int]) -> Iterator[Message]:
    """Each group with its value, and with its error rate where the values alone look alike."""
    values = breakdown.estimates[key].value
    rest = (
        COUNT_METRICS[key](of_the_others(breakdown.counts).cells) if key in _ERROR_RATES else None
    )
    for place in places:
        shown = {"group": group_name(breakdown.values[place]), "value": _figure(key, values[place])}
        if rest is None or rest[place] - values[place] >= WIDE_GAP:
            yield Message("notes.group", **shown)
        else:
            errors = {"own": percent(1 - values[place]), "others": percent(1 - rest[place])}
            yield Message(
                "notes.group_errors", **shown, rate=term_name(_ERROR_RATES[key]), **errors
            )


def _small_groups(models: Sequence[Model]) -> Iterator[Note]:
    """The groups that could be much worse and get no note, for any of the models."""
    for breakdowns in zip(*(model.breakdowns for model in models), strict=True):
        small = dict.fromkeys(
            breakdown.values[place]
            for breakdown in breakdowns
            for place in np.flatnonzero(breakdown.smaller_class < FEW_CASES).tolist()
        )
        if small and any(len(breakdown) > 1 for breakdown in breakdowns):
            groups = Listing(list(map(group_name, small)), _MOST_GROUPS_NAMED)
            yield note("small_groups", by=Quoted(breakdowns[0].by), groups=groups, few=FEW_CASES)


def group_name(value: object) -> Message | Quoted:
    return Message("result.missing_group") if value is None else Quoted(value)
