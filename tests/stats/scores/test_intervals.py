import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn.metrics import average_precision_score, brier_score_loss, log_loss

import fourfold as ff
from tests.oracles import close
from tests.stats.samples import R, limits, sample


@pytest.mark.parametrize("name", R["scores"])
def test_delong_agrees_with_proc(name, blocks):
    for confidence in (0.95, 0.8):
        options = {"auc_interval": "delong", "confidence": confidence}
        result = ff.evaluate(R["label"], R["scores"][name], **options)
        auc, theirs = result.metric("auc"), R["areas"][name]
        assert [auc.low, auc.value, auc.high] == close(theirs[str(confidence)], 1e-10)
        assert result.model().curves.auc.variance == close(theirs["variance"])
        assert auc.method == "delong"


def test_the_delong_variance_of_large_ties():
    result = ff.evaluate([1, 1, 0, 0], [1, 0, 1, 0], frequency=[56_000, 14_000, 14_000, 56_000])
    auc = result.model().curves.auc
    assert (auc.value, auc.variance * 1_749_975) == close((4 / 5, 2))


def test_one_positive_has_no_delong_variance_but_a_default_interval():
    labels, scores = [0, 0, 1, 0], [0.1, 0.7, 0.5, 0.3]
    auc = ff.evaluate(labels, scores, auc_interval="delong").metric("auc")
    assert (auc.value, auc.low, auc.high) == close((2 / 3, np.nan, np.nan))
    auc = ff.evaluate(labels, scores).metric("auc")
    assert 0 < auc.low < 0.3 and 0.9 < auc.high < 1


@pytest.mark.parametrize("options", [{}, {"bootstrap": 100}])
@pytest.mark.parametrize("scores", [[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1], [1] * 6])
def test_the_auc_interval_never_collapses(scores, options):
    auc = ff.evaluate([0, 0, 0, 1, 1, 1], scores, **options).metric("auc")
    assert auc.low <= auc.value <= auc.high
    assert auc.high - auc.low > 0.3


def test_the_auc_interval_mirrors_with_the_scores_and_gives_ginis():
    actual, scores, _ = sample()
    result = ff.evaluate(actual, scores)
    low, high = limits(result.metric("auc"))
    assert limits(ff.evaluate(actual, -scores).metric("auc")) == close((1 - high, 1 - low), 1e-9)
    assert limits(ff.evaluate(~actual, -scores).metric("auc")) == close((low, high), 1e-9)
    assert limits(result.metric("gini")) == close((2 * low - 1, 2 * high - 1))


def test_values_agree_with_scipy_and_scikit_learn(blocks):
    actual, scores, _ = sample()
    result = ff.evaluate(actual, scores)
    expected = {
        "ks": ks_2samp(scores[actual], scores[~actual]).statistic,
        "average_precision": average_precision_score(actual, scores),
        "brier": brier_score_loss(actual, scores),
        "log_loss": log_loss(actual, scores),
    }
    assert {key: result.metric(key).value for key in expected} == close(expected)


def test_prevalence_reweights_average_precision():
    actual, scores, _ = sample()
    weights = np.where(actual, 0.05 / actual.sum(), 0.95 / (~actual).sum())
    found = ff.evaluate(actual, scores, prevalence=0.05).metric("average_precision")
    assert found.value == close(average_precision_score(actual, scores, sample_weight=weights))


def test_twenty_negatives_cannot_vouch_for_average_precision_where_positives_are_rare():
    result = ff.evaluate([0] * 20 + [1] * 20, range(40), prevalence=0.01)
    assert result.metric("average_precision").value == close(1)
    assert result.metric("average_precision").low < 0.1


@pytest.mark.parametrize("key", ["average_precision", "brier", "log_loss"])
def test_large_samples_give_the_width_of_the_jackknife(key, blocks):
    actual, scores, _ = sample(20_000, digits=1)
    kinds, counts = np.unique(np.c_[actual, scores.clip(0.1, 0.9)], axis=0, return_counts=True)
    sweeps = (ff.Sweep.from_scores(*kinds.T, frequency=counts - one) for one in np.eye(len(counts)))
    left_out = [getattr(sweep, key) for sweep in sweeps]
    error = np.sqrt(np.cov(left_out, fweights=counts) * len(actual))
    low, high = limits(ff.evaluate(*kinds.T, frequency=counts).metric(key))
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.02)


def test_the_weighted_delong_variance_by_its_definition(blocks):
    actual, scores, _ = sample(400, digits=1)
    weights = np.random.default_rng(0).lognormal(size=400)
    wins = (np.sign(scores[actual, None] - scores[~actual]) + 1) / 2
    positive, negative = weights[actual], weights[~actual]
    variance = 0
    for shares, w in [
        (np.average(wins, 1, negative), positive),
        (np.average(wins, 0, positive), negative),
    ]:
        rows = w.sum() ** 2 / (w**2).sum()
        squares = (w**2 * (shares - np.average(shares, weights=w)) ** 2).sum()
        variance += squares / w.sum() ** 2 * rows / (rows - 1)
    result = ff.evaluate(actual, scores, sample_weight=weights, auc_interval="delong")
    low, high = limits(result.metric("auc"))
    assert (high - low) / 2 == pytest.approx(1.959964 * np.sqrt(variance))


def test_one_model_needs_no_scipy():
    code = (
        "import sys, fourfold as ff\n"
        "for scores in [.1, .6, .4, .8], [1, 6, 4, 8]: ff.evaluate([0, 0, 1, 1], scores)\n"
        "print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
