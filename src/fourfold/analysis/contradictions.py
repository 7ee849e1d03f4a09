"""Stopping where the data contradict what their columns were taken for.

Each check starts from what the sorted scores already show, and only then looks at other columns.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fourfold.analysis.notes import calibration_fault
from fourfold.analysis.results import Model
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sweep
from fourfold.base.arrays import Array, Mask
from fourfold.base.rows import Rows
from fourfold.core.ranking import Ranking
from fourfold.core.sums import score_metric
from fourfold.inputs.columns import Categories, Columns, Numbers
from fourfold.inputs.labels import LabelRule, label_key, says_positive
from fourfold.inputs.names import sounds_like
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted

# The table's first rows. The spare columns whose names pass the test come as further predictions.
FirstRows = Callable[[Callable[[str], bool]], Columns]

_WHICH_LABEL = Option("y_true", Placeholder("COLUMN"))
_RANKS_WELL = 0.8  # an AUC that a classifier's confidence seldom has for its own answers
_FEWEST_ROWS = 10  # fewer may all lie above one half by chance


def check_columns(
    study: Study, first_rows: FirstRows, rule: LabelRule, *, label_was_picked: bool
) -> None:
    """Refuse a label that is the model's own answer, and a score that is its confidence in it."""
    label = study.data.columns.get("label", "")
    is_doubtful = label_was_picked and sounds_like("class", label) and label.isalpha()
    for place, (name, sweep) in enumerate(study.sweeps.items()):
        may_be_confidence = _may_be_confidence(name, sweep)
        if may_be_confidence:
            _refuse_confidence(first_rows(_may_hold_predictions), place, sweep, rule)
        details = {"label": Quoted(label), "score": Quoted(name), "truth": Option("truth")}
        if sounds_like("prediction", label) and _is_cut_at_half(sweep):
            raise InputError("input.label_is_prediction", **details, option=_WHICH_LABEL)
        if is_doubtful and (may_be_confidence or _is_cut_at_half(sweep)):
            others = _twins_of_label(first_rows(lambda other: not sounds_like("prediction", other)))
            is_odd = sweep.row_totals.rows >= _FEWEST_ROWS and sweep.roc_auc < _RANKS_WELL
            if others or is_odd:
                raise InputError(
                    "input.label_may_be_prediction",
                    **details,
                    candidates=Listing([*others, label]),
                    option=_WHICH_LABEL,
                )


def _may_be_confidence(name: str, sweep: Sweep) -> bool:
    """The likeliest of k classes has a probability of at least 1/k. It may be a percentage."""
    low, high = sweep.ranking.extremes
    certain = 100 if high > 2 and sounds_like("confidence", name) else 1
    classes = max(len(sweep.row_totals.labels), 2)
    return bool(certain / classes <= low < high <= certain * 1.00001)


def _is_cut_at_half(sweep: Sweep) -> bool:
    """Whether the label is just the probability, rounded."""
    if not (
        sweep.ranking.are_probabilities
        and sweep.row_totals.positives
        and sweep.row_totals.negatives
    ):
        return False
    # The blocks' totals settle it for nearly every large sample, without opening one.
    mixed = sum(all(summary.totals.classes) for summary in sweep.ranking.summaries)
    return mixed <= 1 and any(
        sweep.at(threshold).error_rate == 0 for threshold in (">=0.5", ">0.5")
    )


def _may_hold_predictions(name: str) -> bool:
    return sounds_like("prediction", name) or sounds_like("class", name)


def _twins_of_label(rows: Columns) -> list[str]:
    """The other columns that have the label's values, and mostly agree with it."""

    def keys(column: Categories) -> Array:
        return np.array([label_key(value) for value in column.values], object)

    label = keys(rows.label)
    return [
        column.name
        for column in rows.predictions
        if len(column.values) <= len(label) + 1
        and 0.6 < np.mean(keys(column)[column.codes] == label[rows.label.codes]) < 1
    ]


def _refuse_confidence(rows: Columns, place: int, sweep: Sweep, rule: LabelRule) -> None:
    gaps = [gap for gap in (rows.label.missing(), rows.scores[place].missing()) if gap is not None]
    rows = rows.only(~np.any(gaps, axis=0)) if gaps else rows
    score = rows.scores[place]
    actual = rows.label.rows_with([rule.is_positive(value) for value in rows.label.values])
    for answers in rows.predictions:
        given = set(answers.values) - {None}
        if len(given) == 1:
            says_no = says_positive(given.pop()) is False
            is_confidence = says_no and sounds_like("confidence", score.name)
        else:
            is_confidence = 2 <= len(given) <= max(
                len(sweep.row_totals.labels), 2
            ) and _is_confidence(
                score, _flagged_by(answers, actual), actual, sweep.lower_is_positive
            )
        if is_confidence:
            raise InputError(
                "input.score_is_confidence",
                score=Quoted(score.name),
                prediction=Quoted(answers.name),
                option=Option("y_pred", answers.name),
                instead=Option("y_score"),
            )


def _is_confidence(score: Numbers, flagged: Mask, actual: Mask, lower_is_positive: bool) -> bool:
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
    unfolded = np.where(flagged, values, -values)
    return sounds_like("confidence", score.name) or _auc(unfolded, actual) > _auc(as_read, actual)


def _flagged_by(answers: Categories, actual: Mask) -> Mask:
    """The rows of the answer that is most often given to positives, whatever it is called."""
    size = len(answers.values)
    shares = np.bincount(answers.codes, actual, size) / np.bincount(answers.codes, None, size)
    shares[[value is None for value in answers.values]] = -1
    return np.equal(answers.codes, shares.argmax())


def _auc(scores: Array, actual: Mask) -> float:
    return score_metric("roc_auc", Ranking.of(Rows(scores, actual)))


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
        if chosen_by.get(model.name) == "default"
        and not sounds_like("probability", model.name)
        and _is_miscalibrated(model)
    ]
    if doubtful:
        raise InputError(
            "choice.mixed_kinds",
            models=Listing(doubtful),
            others=Listing(tuned),
            maximize=Option("maximize", "youden"),
            threshold=Option("threshold"),
        )


def _is_miscalibrated(model: Model) -> bool:
    curves = model.curves
    if curves is None or curves.calibration is None or curves.distinct_scores <= 2:
        return False
    return calibration_fault(curves.calibration) is not None
