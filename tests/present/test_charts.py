"""The charts as data: they agree with the result, for every kind of score."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.thresholds.slider import slider_thresholds
from fourfold.core.decision_rule import DecisionRule
from fourfold.present.charts import KINDS, charts_of, overlaid
from fourfold.present.charts.outcomes import score_axis_for

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(300) < 0.35
X = RANDOM.normal(size=300) + 1.5 * Y
P = 1 / (1 + np.exp(1.4 - 1.5 * X))
SCORES = {
    "probabilities": P,
    "float32": P.astype(np.float32),
    "signed": X,
    "skewed": np.exp(2 * X),
    "skewed with zeros": np.exp(2 * X) * (X > 0),
    "rounded": (X * 8).round(),
    "grades": X.round().astype(int),
    "constant": np.full(300, 0.3),
    "infinite": np.select([X > 2.5, X < -1], [np.inf, -np.inf], X),
    "only infinite": np.where(X > 0.7, np.inf, -np.inf),
    "huge integers": 2**62 + (X * 30).astype(np.int64),
    "huge floats": X * 3e307,
    "tiny": P * 1e-300,
}


def named(chart):
    return {series.name.text(): series for series in chart.series if series.name}


def area(series):
    return abs(np.trapezoid(series.y, series.x))


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("name", SCORES)
def test_every_stop_typed_back_in_gives_its_counts(name, lower):
    model = ff.evaluate(Y, SCORES[name], lower_is_positive=lower).model()
    slider = slider_thresholds(model)
    flags = np.array([DecisionRule.of(text, lower).flags(SCORES[name]) for text in slider.texts])
    assert np.array_equal(slider.counts.cells.tp, (flags & Y).sum(axis=1))
    assert np.array_equal(slider.counts.cells.tn, (~flags & ~Y).sum(axis=1))
    assert not flags[0].any() and flags[-1].all()
    assert slider.counts.cells.tp[slider.named["chosen"]] == model.confusion.tp

    score_axis = score_axis_for(model)
    places = score_axis.places_of(slider, lower)
    assert (np.diff(places if lower else -places) >= 0).all()
    assert len(score_axis.ticks) >= min(2, len(set(SCORES[name])) - 1)
    assert all(score_axis.edges[0] <= tick <= score_axis.edges[-1] for tick in score_axis.ticks)


def test_few_stops_keep_the_named_ones_and_the_low_false_positive_rates():
    y = RANDOM.random(100_000) < 0.01
    scores = 1 / (1 + np.exp(3 - RANDOM.normal(size=len(y)) - 2 * y))
    model = ff.evaluate(y, scores, threshold=0.123).model()
    slider = slider_thresholds(model, 200)
    assert len(slider.texts) <= 204
    assert [slider.texts[slider.named[key]] for key in ("default", "chosen")] == ["0.5", "0.123"]
    assert slider.counts.cells.fp.tolist() == [
        (DecisionRule.of(text, False).flags(scores) & ~y).sum() for text in slider.texts
    ]
    assert (slider.counts.cells.fp < 0.001 * len(y)).sum() >= 15


@pytest.mark.parametrize(
    "options", [{}, {"prevalence": 0.02}, {"sample_weight": RANDOM.random(300)}]
)
def test_the_areas_under_the_drawn_curves_are_the_reported_ones(options):
    result = ff.evaluate(Y, P.round(2), **options)
    (roc,), (pr,) = charts_of(result, "roc"), charts_of(result, "pr")
    assert area(roc.series[1]) == pytest.approx(result.metric("roc_auc").value)
    chance, cumulative, point = pr.series
    assert cumulative.kind == "steps"
    assert np.diff(cumulative.x) @ cumulative.y[1:] == pytest.approx(result.metric("AP").value)
    assert chance.y[0] == pytest.approx(result.metric("prevalence").value)
    assert point.y[0] == pytest.approx(result.metric("precision").value)


@pytest.mark.parametrize(
    ("name", "scale"),
    [("signed", "linear"), ("skewed", "log"), ("grades", "order"), ("huge integers", "order")],
)
def test_the_axis_suits_the_scores(name, scale):
    assert score_axis_for(ff.evaluate(Y, SCORES[name]).model()).scale == scale


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("name", ["probabilities", "skewed with zeros", "grades", "infinite"])
def test_the_coloured_regions_split_each_class_as_the_matrix_does(name, lower):
    result = ff.evaluate(Y, (-1) ** lower * SCORES[name] + lower, lower_is_positive=lower)
    tp, fp, fn, tn = map(area, charts_of(result, "scores")[0].series[:4])
    assert tp / (tp + fn) == pytest.approx(result.metric("recall").value, abs=0.05)
    assert fp / (fp + tn) == pytest.approx(result.metric("fpr").value, abs=0.05)


def test_precision_against_prevalence_is_what_each_prevalence_gives():
    matrix = ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)
    band, line, _ = charts_of(ff.evaluate_counts(matrix), "prevalence")[0].series
    there = ff.evaluate_counts(matrix, prevalence=line.x[30]).metric("precision")
    drawn = line.y[30], band.y[30], band.y[-31]
    assert drawn == pytest.approx((there.value, there.low, there.high))


def test_only_what_applies_is_drawn():
    def kinds(result):
        return {kind for kind in KINDS if charts_of(result, kind)}

    assert kinds(ff.evaluate(Y, P, by=np.where(X > 1, "2024-01", "2024-02"))) == set(KINDS)
    assert set(KINDS) - kinds(ff.evaluate(Y, X)) == {"calibration", "decision", "groups", "trend"}
    assert kinds(ff.evaluate(Y, y_pred=X > 1)) == {"matrix", "metrics", "prevalence"}
    assert kinds(ff.evaluate([1, 1], [0.2, 0.9])) == {"matrix", "metrics", "scores", "dots"}
    assert kinds(ff.evaluate_rates(sensitivity=0.6, specificity=0.9)) == {"metrics", "prevalence"}


def test_hard_predictions_are_a_point_among_the_curves():
    result = ff.evaluate(Y, {"model": P}, y_pred={"rule": X > 1})
    point = named(charts_of(result, "roc")[0])["rule"]
    assert (point.kind, point.y) == ("points", [result.metric("recall", "rule").value])


def test_of_many_models_the_best_are_overlaid():
    result = ff.evaluate(Y, {str(i): X + Y * i / 5 for i in range(11)}, threshold=1)
    assert [model.name for model in overlaid(result)] == ["5", "6", "7", "8", "9", "10"]


def test_of_many_groups_the_weakest_is_on_top():
    y, site = np.tile([0, 1], 20_000), np.arange(40_000) // 40
    (chart,) = charts_of(ff.evaluate(y, y_pred=y * (site != 777), by={"site": site}), "groups")
    assert chart.y.ticks[0].text() == "* site: 777 (n = 40)"
    assert chart.title.text() == "By group (the weakest 12 of 1,000)"
    assert named(chart)["recall"].x[0] == 0
