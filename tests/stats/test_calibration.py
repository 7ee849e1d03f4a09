import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.oracles import close
from tests.stats.samples import limits, sample


def calibration(*given, **options):
    return ff.evaluate(*given, **options).model().curves.calibration


def assert_fits_like_statsmodels(actual, scores):
    found, x, family = calibration(actual, scores), logit(scores), sm.families.Binomial()
    fits = {
        found.intercept: sm.GLM(1.0 * actual, np.ones(len(x)), family, offset=x),
        found.slope: sm.GLM(1.0 * actual, sm.add_constant(x), family),
    }
    for estimate, model in fits.items():
        fit = model.fit(cov_type="HC0", tol=1e-12)
        assert (estimate.value, *limits(estimate)) == close(
            (fit.params[-1], *fit.conf_int()[-1]), 1e-5
        )


def test_intercept_and_slope_agree_with_statsmodels(blocks):
    assert_fits_like_statsmodels(*sample()[:2])


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (-9, 1), (6, 0.05), (0, 6), (0, -2)])
def test_the_fit_converges_however_wrong_the_probabilities(shift, stretch):
    actual, scores, _ = sample(3000, digits=12)
    assert_fits_like_statsmodels(actual, expit(shift + stretch * logit(scores)))


def test_the_curve_agrees_with_scikit_learn(blocks):
    actual, scores, _ = sample(200, digits=12)
    found = calibration(actual, scores)
    observed, predicted = calibration_curve(actual, scores, n_bins=10, strategy="quantile")
    assert found.curve.rows.tolist() == [20] * 10
    assert found.curve.observed.value == close(observed)
    assert found.curve.predicted == close(predicted)
    assert found.curve.observed.low == close(
        proportion_confint(20 * observed, 20, 0.05, "wilson")[0]
    )
    assert found.error == close(abs(observed - predicted).mean())


def test_tied_scores_share_a_bin():
    curve = calibration([0, 0, 0, 1, 1, 0], [0.2, 0.2, 0.2, 0.2, 0.7, 0.7]).curve
    assert (curve.rows.tolist(), curve.observed.value.tolist()) == ([4, 2], [0.25, 0.5])


@pytest.mark.parametrize("scores", [[0.1, 0.2, 0.8, 0.9], [0.1, 0.5, 0.5, 0.9], [0.3] * 4])
def test_classes_that_do_not_overlap_have_no_slope(scores):
    found = calibration([0, 0, 1, 1], scores)
    assert np.isnan(found.slope.value) and found.slope.reason
    assert np.isfinite(found.intercept.value)


def test_other_scores_are_not_calibrated():
    assert calibration([0, 1, 0, 1], [1, 2, 3, 4]) is None


def with_certain_rows(ends=(0, 1), wrong=10, dtype="float64"):
    """Calibrated, but for ``wrong`` of the 500 rows at each end."""
    scores = np.repeat([ends[0], 0.2, 0.4, 0.6, 0.8, ends[1]], 2).astype(dtype)
    counts = [wrong, 500 - wrong, 40, 160, 80, 120, 120, 80, 160, 40, 500 - wrong, wrong]
    return ff.evaluate([1, 0] * 6, scores, frequency=counts)


@pytest.mark.parametrize(
    ("ends", "dtype"),
    [
        ((0, 1), "float64"),
        ((1e-15, 1 - 1e-15), "float64"),
        ((1e-7, 1 - 1e-7), "float64"),
        ((1e-6, 1 - 1e-6), "float32"),
        ((1e-30, 0.99999994), "float32"),
    ],
)
def test_a_few_mistakes_at_0_and_1_are_reported_apart(ends, dtype, blocks, tmp_path):
    result = with_certain_rows(ends, dtype=dtype)
    fit = result.to_dict()["models"][0]["calibration"]
    assert (fit["intercept"]["value"], fit["slope"]["value"]) == pytest.approx((0, 1), abs=1e-5)
    assert fit["certain"] == [{"predicted": end, "rows": 500, "wrong": 10} for end in (0, 1)]
    assert not result.notes
    text = result.to_text(all_metrics=True)
    assert not re.search(r"\.\d{8}", text)
    for page in (text, result.save(tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "Negative at a probability of 1: 10 of 500 (2%)" in page


def test_the_fit_is_that_of_the_other_rows(blocks):
    actual, scores, _ = sample(200, digits=12)
    others = calibration(actual, scores)
    found = calibration(np.r_[actual, 1, 0, 0], np.r_[scores, 0, 1e-300, 1])
    assert limits(found.slope) == close(limits(others.slope), 1e-5)
    assert [(end.rows, end.wrong) for end in found.certain] == [(2, 1), (1, 1)]
    assert not found.is_often_wrong_when_certain


def test_being_often_wrong_at_0_and_1_is_told_from_being_seldom_wrong():
    seldom, often = (with_certain_rows(wrong=n).model().curves.calibration for n in (10, 75))
    assert often.is_often_wrong_when_certain and not seldom.is_often_wrong_when_certain
    # 2% is not seldom where only 2.4% of all rows are positive.
    rare = calibration([1, 0, 1, 0], [0, 0, 0.1, 0.1], frequency=[200, 9800, 50, 450])
    assert rare.is_often_wrong_when_certain


def test_a_model_that_is_often_wrong_when_certain_gets_the_note():
    assert [note.code for note in with_certain_rows(wrong=75).notes] == ["miscalibrated"]


@pytest.mark.parametrize("key", ["log_loss", "brier", "calibration_slope"])
def test_probabilities_just_past_the_ends_count_alike_tied_or_not(blocks, key):
    actual, scores = [1, 0, 1, 0, 1, 0, 0, 1], [-1e-6, 0.2, 0.7, 0.4, 0.9, 1 + 1e-6, 0.8, 0.3]
    once, twice = (ff.evaluate(actual * n, scores * n, metrics=[key]).metric(key) for n in (1, 2))
    assert once.value == pytest.approx(twice.value, rel=1e-9)
