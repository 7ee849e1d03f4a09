"""The copy of an evaluation that is saved to be sent, which describes no individual.

Every step, bin and band that is tied to a score holds at least five rows, between round numbers.
So does every piece that the slider, the calibration bins and the gains table make together.
The thresholds in use, the landmarks and the user's own bands stay exact, as does every count shown.
"""

import math
from dataclasses import replace

import numpy as np

from fourfold.analysis.bands import cuts_between
from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.money.withheld import with_costs_withheld
from fourfold.analysis.results import Calibration, Curves, Evaluation, Model, Threshold
from fourfold.base.arrays import Array
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.stats.benefit import DecisionCurve, Gains
from fourfold.stats.calibration import Bins, curve_of
from fourfold.stats.count_intervals import value_of
from fourfold.stats.design import Design
from fourfold.stats.estimate import Inference
from fourfold.stats.grid import (
    FEWEST_ROWS,
    Grid,
    counted_at_candidates,
    grid_of,
    is_clear_of,
    spaced,
)
from fourfold.stats.registry import reveals_scores
from fourfold.stats.thinning import ThinnedCurve


def with_round_numbers(model: Model, ranking: Ranking) -> Model:
    """With the counts that its grid will be chosen from, taken while the scores are at hand."""
    assert model.curves
    named, others = _exact_rules(model)
    curves = model.curves
    counted = counted_at_candidates(ranking, curves.thinned, _wanted_risks(curves), named + others)
    return replace(model, curves=replace(curves, at_round_numbers=counted))


def _exact_rules(model: Model) -> tuple[list[DecisionRule], list[DecisionRule]]:
    """The thresholds whose counts are saved as they are: those on the slider, and the others."""
    curves, threshold = model.curves, model.threshold
    assert curves and threshold
    named = [threshold.decision_rule, *(point.decision_rule for point in curves.landmarks.values())]
    others = [threshold.as_observed.decision_rule] if threshold.as_observed else []
    if curves.calibration:
        others += [end.decision_rule for end in curves.calibration.certain]
    return named, others + [cut.rule for cut in cuts_between(model.bands, model.lower_is_positive)]


def _wanted_risks(curves: Curves) -> list[float]:
    return curves.decision.risk.tolist() if curves.decision else []


def with_coarse_scores(evaluation: Evaluation) -> Evaluation:
    """A copy that holds no row's score, but for the thresholds in use."""
    if evaluation.is_coarse:
        return evaluation
    evaluation = with_costs_withheld(evaluation)
    models = tuple(map(_coarse_model, evaluation.models))
    return replace(evaluation, models=models, is_coarse=True)


def _coarse_model(model: Model) -> Model:
    curves, threshold = model.curves, model.threshold
    if not (curves and curves.at_round_numbers and threshold):
        return model
    named, others = _exact_rules(model)
    wanted, lower = _wanted_risks(curves), model.lower_is_positive
    counted, cuts = curves.at_round_numbers, np.zeros(0)
    if curves.gains:
        gains = _gains(curves.gains, curves.thinned, model.inference)
        curves, cuts = replace(curves, gains=gains), _gains_ranks(gains, counted, model.inference)
    if curves.calibration:
        fit = _calibration(curves.calibration, counted, cuts, model.inference)
        curves, cuts = replace(curves, calibration=fit), np.r_[cuts, _bin_ranks(fit.bins, counted)]
    grid = grid_of(curves.thinned, counted, wanted, named, others, cuts, lower)
    prevalence = model.metrics["prevalence"].value
    curves = replace(
        curves, decision=curves.decision and _decision(curves.decision, grid, prevalence)
    )
    inference = model.inference
    if clustering := inference.design.clustering:
        stops = [grid.flagged, *(p.counts.flagged.at(None) for p in curves.landmarks.values())]
        flagged = ClassSums.joined([*stops, model.counts.flagged.at(None)], np.concatenate)
        _, in_order = np.unique(flagged.positives + flagged.negatives, return_index=True)
        shown = Counts.of(flagged.at(in_order), curves.thinned.totals)
        inference = replace(inference, design=Design(clustering.only_at(shown)))
    return replace(
        model,
        inference=inference,
        curves=_without_scores(curves, grid, threshold),
        threshold=_threshold(threshold, grid),
        breakdowns=tuple(map(_without_small_losses, model.breakdowns)),
    )


def _without_scores(curves: Curves, grid: Grid, threshold: Threshold) -> Curves:
    """The curve keeps only its counts, and a landmark only the short number that is printed."""
    places = {threshold.decision_rule: grid.places[threshold.decision_rule]}
    landmarks = {}
    for key, point in curves.landmarks.items():
        value = DecisionRule.of(point.text, lower_is_positive=False).value
        printed = DecisionRule(value, point.decision_rule.sign)
        places[printed] = grid.places[point.decision_rule]
        landmarks[key] = point._replace(decision_rule=printed)
    nothing = np.zeros(0)
    return replace(
        curves,
        thinned=curves.thinned._replace(scores=nothing, beyond=nothing, distinct=nothing),
        landmarks=landmarks,
        at_round_numbers=None,
        grid=grid._replace(places=places),
    )


def _without_small_losses(breakdown: Breakdown) -> Breakdown:
    """The losses or the calibration of a few rows give their probabilities away."""
    small, estimates = breakdown.rows < FEWEST_ROWS, dict(breakdown.estimates)
    for key in filter(reveals_scores, breakdown.estimates):
        estimates[key] = estimates[key]._replace(
            value=np.where(small, np.nan, estimates[key].value)
        )
    return replace(breakdown, estimates=estimates)


def _threshold(threshold: Threshold, grid: Grid) -> Threshold:
    """The resampled range runs from one row's score to another's, so it widens to the grid."""
    if threshold.as_observed:
        threshold = replace(threshold, as_observed=_threshold(threshold.as_observed, grid))
    if not threshold.resampled:
        return threshold
    low, high = (np.array([end]) for end in threshold.resampled)
    public = [DecisionRule.of(text, lower_is_positive=False).value for text in grid.texts]
    if threshold.rule.endswith("="):
        public.append(threshold.value)
    below = max(value for value in public if DecisionRule(value, ">=").flags(low)[0])
    above = min(value for value in public if DecisionRule(value, "<=").flags(high)[0])
    return replace(threshold, resampled=(below, above))


def _gains(gains: Gains, thinned: ThinnedCurve, inference: Inference) -> Gains:
    """Only the shares that have enough rows between them, the deciles before the finer ones."""
    flagged = value_of(
        COUNT_METRICS["predicted_positive_rate"], thinned.counts, inference.prevalence
    )
    shares = np.append(0, gains.flagged)
    rows = np.interp(shares, flagged, thinned.fewest_rows).round(6)
    first_decile = int(shares.searchsorted(0.1))
    deciles = np.r_[0, first_decile : len(shares)]
    deciles = deciles[spaced(rows[deciles])]
    finer = spaced(rows[: first_decile + 1]) if first_decile in deciles else []
    kept = np.union1d(deciles, finer).astype(int)[1:] - 1  # without the 0 that was put first
    return Gains.of(gains.flagged[kept], gains.captured[kept])


def _gains_ranks(gains: Gains, counted: ThinnedCurve, inference: Inference) -> Array:
    """How many rows each share flags, to the nearest place between two scores that is known."""
    metric, rows = COUNT_METRICS["predicted_positive_rate"], counted.fewest_rows
    flagged = value_of(metric, counted.counts, inference.prevalence)
    shares = gains.flagged[:-1] * (1 + 1e-11)  # half a row goes up, as in a calibration bin
    if counted.is_complete:
        return np.asarray(rows[(flagged[1:] + flagged[:-1]).searchsorted(2 * shares)])
    return np.asarray(np.interp(shares, flagged, rows).round())


def _bin_ranks(bins: Bins, counted: ThinnedCurve) -> Array:
    """How many rows score above each edge between two bins, from the lowest edge up."""

    def above(amounts: Array) -> Array:
        return np.asarray(amounts[::-1].cumsum()[-2::-1])

    if not bins.amounts.weighted:
        return above(bins.amounts.positives + bins.amounts.negatives)
    return np.asarray(
        np.interp(above(bins.distinct), counted.distinct, counted.fewest_rows).round()
    )


def _calibration(
    fit: Calibration, counted: ThinnedCurve, cuts: Array, inference: Inference
) -> Calibration:
    """Small bins join their neighbours, and a few rows at 0 or 1 go uncounted.

    Two bins also join if their edge is a few rows from one of the ``cuts`` of the gains table.
    """
    clear = np.flatnonzero(is_clear_of(_bin_ranks(fit.bins, counted), cuts))
    bins = fit.bins.merged([0, *(clear + 1).tolist()])
    flagged, rows = counted.fewest_rows, bins.fewest_rows
    bins = bins.merged(spaced(rows)[:-1] if rows[-1] >= FEWEST_ROWS else [])
    certain = []
    for end in fit.certain:
        above = flagged[int(counted.entry_of(end.decision_rule))]
        few = (above if end.predicted else flagged[-1] - above) < FEWEST_ROWS
        if few:  # and the rule may be the score that they share
            unknown = DecisionRule(math.nan, end.decision_rule.sign)
            certain.append(end._replace(rows=math.nan, wrong=math.nan, decision_rule=unknown))
        else:
            certain.append(end)
    return replace(fit, bins=bins, curve=curve_of(bins, inference), certain=tuple(certain))


def _decision(curve: DecisionCurve, grid: Grid, prevalence: float) -> DecisionCurve:
    """A risk stays if its counts tell no more than the grid's. Others move to its nearest."""
    values, risks = grid.values, curve.risk
    reached = (values[1:, None] >= risks).sum(axis=0)  # the last threshold at or above each risk
    beyond_ends = (risks > values[0]) | (risks <= values[-1])
    within_tie = grid.tied.take(reached, mode="clip")
    stays = np.isin(risks, values[1:]) | beyond_ends | within_tie

    places = 1 + np.flatnonzero((values[1:] > 0) & (values[1:] < 1))  # those that can be a risk
    if len(places):
        nearest = abs(values[places, None] - risks[~stays]).argmin(axis=0)
        places = np.unique(places[nearest])
    cells = grid.counts.cells.at(places)
    recall, fpr = (COUNT_METRICS[key](cells) for key in ("recall", "fpr"))
    moved = DecisionCurve.of(values[places], recall, fpr, prevalence)
    both = DecisionCurve(*(np.append(a[stays], b) for a, b in zip(curve, moved, strict=True)))
    _, in_order = np.unique(both.risk, return_index=True)
    return DecisionCurve(*(column[in_order] for column in both))
