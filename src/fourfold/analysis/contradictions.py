"""Stopping where the data contradict what their columns were taken for.

Each check starts from what the sorted scores already show, and only then looks at other columns.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from fourfold.analysis.notes import calibration_fault
from fourfold.analysis.results import Model
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sweep
from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Categories, Numbers
from fourfold.inputs.label_rule import LabelRule
from fourfold.inputs.labels import label_key, says_positive
from fourfold.inputs.names import may_hold_predictions, sounds_like
from fourfold.inputs.roles import LABEL, PREDICTION, SCORE, Columns
from fourfold.inputs.tables import SomeRows
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted

_WHICH_LABEL = Option("y_true", Placeholder("COLUMN"))
_RANKS_WELL = 0.8  # an AUC that a classifier's confidence seldom has for its own answers
_FEWEST_ROWS = 10  # fewer may all lie above one half by chance
_FEWEST_TO_BE_ROUNDED = 30  # fewer may all lie on the right side of one half by chance
_CLEAR_GAIN = 0.2  # in AUC, to take a column for the predictions whatever it is called


def check_columns(
    study: Study, some_rows: SomeRows, rule: LabelRule, *, label_was_picked: bool
) -> None:
    """Refuse a label that is the model's own answer, and a score that is its confidence in it."""
    label, some_rows = study.data.columns.get("label", ""), cache(some_rows)
    is_doubtful = label_was_picked and may_be_a_prediction(label)
    for place, (name, sweep) in enumerate(study.sweeps.items()):
        if sweep.coding:
            continue  # a laboratory's result, and no model's output
        if is_doubtful:
            _refuse_doubtful_label(label, name, sweep, some_rows)
        if sounds_like("prediction", label) and _is_cut_at_half(sweep):
            details = {"label": Quoted(label), "score": Quoted(name), "truth": Option("truth")}
            raise InputError("input.label_is_prediction", **details, option=_WHICH_LABEL)
        if _may_be_confidence(name, sweep):
            _refuse_confidence(study, some_rows(), place, rule)


def may_be_a_prediction(label: str) -> bool:
    """A column called just "label" or "class" is the prediction in many programs' output."""
    return sounds_like("class", label) and label.strip("_").isalpha()


def _refuse_doubtful_label(label: str, score: str, sweep: Sweep, some_rows: SomeRows) -> None:
    may_be_confidence = _may_be_confidence(score, sweep)
    if not (may_be_confidence or _is_separated(sweep)):
        return
    rows, details = some_rows(), {"label": Quoted(label), "score": Quoted(score)}
    if twins := _twins_of_label(rows):
        candidates = Listing([*twins, label])
        raise InputError(
            "input.which_is_truth", **details, candidates=candidates, option=_WHICH_LABEL
        )
    if any(may_hold_predictions(column.name) for column in rows[PREDICTION]):
        return
    if may_be_confidence:
        is_odd = sweep.row_totals.rows >= _FEWEST_ROWS and sweep.roc_auc < _RANKS_WELL
    else:  # a real model that is never wrong leaves a gap around one half
        is_crowded = sweep.at(0.4).fp and sweep.at(0.6).fn
        is_odd = sweep.row_totals.rows >= _FEWEST_TO_BE_ROUNDED and bool(is_crowded)
        is_odd = is_odd and _is_cut_at_half(sweep)
    if is_odd:
        truth, option = Option("truth", Placeholder("FILE")), Option("y_true")
        raise InputError("input.label_may_be_prediction", **details, truth=truth, option=option)


def _may_be_confidence(name: str, sweep: Sweep) -> bool:
    """The likeliest of k classes has a probability of at least 1/k, in whatever unit."""
    low, high = map(float, sweep.ranking.extremes)
    if high <= 0:
        low, high = math.exp(low), math.exp(high)
    elif high > 2 and (sounds_like("confidence", name) or sounds_like("score", name)):
        low, high = low / 100, high / 100
    return 0.99999 / max(len(sweep.row_totals.labels), 2) <= low < high <= 1.00001


def _is_separated(sweep: Sweep) -> bool:
    # The blocks' totals settle it for nearly every large sample, without opening one.
    mixed = sum(all(block.totals.classes) for block in sweep.ranking.summaries)
    return mixed <= 1 and sweep.roc_auc == 1


def _is_cut_at_half(sweep: Sweep) -> bool:
    """Whether the label is just the probability, rounded."""
    if not (sweep.ranking.are_probabilities and _is_separated(sweep)):
        return False
    return any(sweep.at(threshold).error_rate == 0 for threshold in (">=0.5", ">0.5"))


def _twins_of_label(rows: Columns) -> list[str]:
    """The columns that could be the truth: they mostly, but not always, agree with the label."""

    def meanings(column: Categories) -> Array:
        sides = ((says_positive(value), label_key(value)) for value in column.values)
        return np.array([key if side is None else side for side, key in sides], object)[
            column.codes
        ]

    (label,) = LABEL.of(rows)
    return [
        column.name
        for column in PREDICTION.of(rows)
        if len(column.values) <= len(label.values) + 1
        and column.name != label.name  # then the label came from a truth file
        and not sounds_like("prediction", column.name)
        and 0.6 < np.mean(meanings(column) == meanings(label)) < 1
    ]


def _refuse_confidence(study: Study, rows: Columns, place: int, rule: LabelRule) -> None:
    missing = [column.missing() for column in (*rows[LABEL], rows[SCORE][place])]
    if gaps := [gap for gap in missing if gap is not None]:
        rows = rows.map(lambda _, column: column.only(~np.any(gaps, axis=0)))
    (label,), score = LABEL.of(rows), SCORE.of(rows)[place]
    actual = label.rows_with([rule.is_positive(value) for value in label.values])
    sweep = study.sweeps[score.name]
    most_answers = max(len(sweep.row_totals.labels), 2) + 1  # one may be "uncertain"
    for answers in PREDICTION.of(rows):
        is_given = answers.name in study.matrices
        is_named = is_given or may_hold_predictions(answers.name)
        values = set(answers.values) - {None}
        if len(values) == 1:
            says_no = says_positive(values.pop()) is False
            is_confidence = is_named and says_no and sounds_like("confidence", score.name)
        else:
            is_confidence = 2 <= len(values) <= most_answers and _is_confidence(
                score, _flagged_by(answers, actual), actual, sweep.lower_is_positive, is_named
            )
        if is_confidence:
            raise InputError(
                "input.score_is_confidence",
                score=Quoted(score.name),
                prediction=Quoted(answers.name),
                option=Option("y_pred", None if is_given else answers.name),
                instead=Option("y_score"),
            )


def _is_confidence(
    score: Numbers, flagged: Mask, actual: Mask, lower_is_positive: bool, is_named: bool
) -> bool:
    """Whether the score is better read as how sure the model is of these predictions.

    Among the rows predicted negative, a higher confidence means a lower chance of a positive.
    """
    values = score.values.astype(np.float64)
    as_read = -values if lower_is_positive else values
    if as_read[flagged].min() >= as_read[~flagged].max():
        return False  # the predictions are a cut of this score
    contested = flagged if lower_is_positive else ~flagged  # the two readings differ here
    if _clearly_ranks(as_read[contested], actual[contested]):
        return False
    above_half = values - values.min() + 1
    gain = _auc(np.where(flagged, above_half, -above_half), actual) - _auc(as_read, actual)
    if not is_named:
        return gain > _CLEAR_GAIN and _clearly_ranks(flagged.astype(float), actual)
    return gain > 0 or sounds_like("confidence", score.name)


def _flagged_by(answers: Categories, actual: Mask) -> Mask:
    """The rows of the answer that is most often given to positives, whatever it is called."""
    size = len(answers.values)
    shares = np.bincount(answers.codes, actual, size) / np.bincount(answers.codes, None, size)
    shares[[value is None for value in answers.values]] = -1
    return np.equal(answers.codes, shares.argmax())


def _auc(scores: Array, actual: Mask) -> float:
    return Sweep.from_scores(actual, scores).roc_auc


def _clearly_ranks(scores: Array, actual: Mask) -> bool:
    """Whether the AUC is over two of Mann and Whitney's standard errors above one half."""
    positives, negatives = int(actual.sum()), int((~actual).sum())
    if not (positives and negatives):
        return False
    error = math.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return _auc(scores, actual) > 0.5 + 2 * error


def check_default_thresholds(models: Sequence[Model]) -> None:
    """Refuse to cut one marker at 0.5 only because it happens to lie within [0, 1].

    The others would get their best thresholds, and it would look the worst.
    """
    chosen_by = {model.name: model.threshold.chosen_by for model in models if model.threshold}
    tuned = [name for name, how in chosen_by.items() if how == "youden"]
    doubtful = [
        model.name
        for model in (models if tuned else ())
        if chosen_by.get(model.name) == "default" and seems_no_probability(model)
    ]
    if doubtful:
        raise InputError(
            "choice.mixed_kinds",
            models=Listing(doubtful),
            others=Listing(tuned),
            maximize=Option("maximize", "youden"),
            threshold=Option("threshold"),
        )


def seems_no_probability(model: Model) -> bool:
    """Whether scores within [0, 1] are neither named as probabilities nor behave as such."""
    if sounds_like("probability", getattr(model.name, "full", model.name)):
        return False
    curves = model.curves
    if curves is None or curves.calibration is None or curves.distinct_scores <= 2:
        return False
    return calibration_fault(curves.calibration) is not None
