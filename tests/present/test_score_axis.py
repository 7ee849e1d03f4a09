"""The chart of scores spreads both classes, and its areas are the counts."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.thresholds.slider import slider_thresholds
from fourfold.present.charts import charts_of
from fourfold.present.charts.outcomes import score_axis_for, unflagged_scores

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(50_000) < 0.01
Z = RANDOM.normal(size=len(Y))
FRAUD = 1 / (1 + np.exp(8 - 2.2 * Z - 7 * Y))
SCORES = {
    "fraud": FRAUD,
    "sure at both ends": 1 / (1 + np.exp(9 - 4 * Z - 16 * Y)),
    "beta": np.where(Y, RANDOM.beta(2, 2, len(Y)), RANDOM.beta(0.2, 20, len(Y))),
    "mostly zeros": FRAUD.round(3),
    "amounts": np.exp(2 * Z + 5 * Y),
    "log-probabilities": np.log1p(-FRAUD) * -1e3 - 5,
    "one imputed value": np.where(RANDOM.random(len(Y)) < 0.4, 0.25, Z + 2 * Y),
}


@pytest.mark.parametrize("every_score", [False, True])
@pytest.mark.parametrize("name", SCORES)
def test_at_every_stop_each_class_is_cut_as_its_counts_are(name, every_score):
    sent = ff.evaluate(Y, SCORES[name]).to_send(every_score)
    (model,) = sent.models
    axis, slider = score_axis_for(model), slider_thresholds(model)
    tp, fp, *_ = slider.counts.cells
    histograms = unflagged_scores(sent, model, axis).series
    largest_tie = np.unique(SCORES[name], return_counts=True)[1].max() / (~Y).sum()
    for series, flagged, error in zip(histograms, (tp, fp), (0.06, 0.025), strict=True):
        bars = abs(series.y[1:-1:2]) * np.diff(axis.edges)
        left = np.interp(axis.places_of(slider, False), axis.edges, np.r_[0, bars.cumsum()])
        assert 1 - left / bars.sum() == pytest.approx(flagged / flagged[-1], abs=error)
        assert bars.max() / bars.sum() < 0.3 + largest_tie


@pytest.mark.parametrize("every_score", [False, True])
@pytest.mark.parametrize("name", SCORES)
def test_a_figures_four_areas_are_the_counts_but_for_the_enlargement_it_states(name, every_score):
    result = ff.evaluate(Y, SCORES[name], maximize="youden")
    (chart,) = charts_of(result.to_send(every_score), "scores")
    times = float(chart.notes[0].values["times"].replace(",", ""))
    assert "upper half" in chart.notes[0].text()
    areas = [abs(np.trapezoid(one.y, one.x)) for one in chart.series[:4]]
    areas = np.divide(areas, [times, 1, times, 1])
    counts = result.model().counts.cells.numbers
    assert areas / areas.sum() * len(Y) == pytest.approx(counts, rel=0.01, abs=1)


@pytest.mark.parametrize("every_score", [False, True])
def test_a_skewed_marker_that_was_rounded_keeps_a_log_axis(every_score):
    result = ff.evaluate(Y[:20_000], np.exp(Z + 2 * Y + 0.5).round(1)[:20_000])
    assert score_axis_for(result.to_send(every_score).models[0]).scale == "log"


@pytest.mark.parametrize("lower", [False, True])
def test_the_ends_of_the_slider_are_short_numbers(lower):
    texts = slider_thresholds(
        ff.evaluate(Y, FRAUD, lower_is_positive=lower, threshold=0.5).model()
    ).texts
    assert max(len(texts[0]), len(texts[-1])) <= len(">1.234e-08")
