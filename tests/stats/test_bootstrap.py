import numpy as np
import pytest

import fourfold as ff
from fourfold import threads
from tests.stats.samples import limits, sample


@pytest.mark.parametrize("seed", range(3))
def test_two_positives_in_twelve_rows_give_finite_intervals(seed):
    labels = [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
    result = ff.evaluate(labels, np.linspace(0.05, 0.95, 12), bootstrap=300, seed=seed)
    for key in ("roc_auc", "average_precision", "recall", "precision", "f1", "brier"):
        found = result.metric(key)
        assert 0 <= found.low <= found.value <= found.high <= 1
        assert found.low < found.high


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("option", ["plain", "weights", "prevalence"])
def test_large_samples_give_the_usual_widths(option, digits):
    actual, scores, _ = sample(3000, digits=digits)
    options = {
        "plain": {},
        "weights": {"sample_weight": np.random.default_rng(0).lognormal(0, 0.6, 3000)},
        "prevalence": {"prevalence": 0.25},
    }[option]
    usual = ff.evaluate(actual, scores.clip(0.1, 0.9), **options)
    drawn = ff.evaluate(actual, scores.clip(0.1, 0.9), bootstrap=800, **options)
    for key in usual.model().metrics.keys() - {"ks", "prevalence"}:
        assert drawn.metric(key).method == "bootstrap"
        assert drawn.metric(key).value == usual.metric(key).value
        widths = [np.diff(limits(result.metric(key))) for result in (drawn, usual)]
        assert widths[0] == pytest.approx(widths[1], rel=0.15), key


def test_class_totals_vary_for_metrics_that_depend_on_them():
    # With the totals fixed, every draw of this matrix would have the same precision.
    result = ff.evaluate_counts(ff.ConfusionMatrix(tp=50, fp=50, fn=0, tn=0), bootstrap=2000)
    assert result.metric("precision").method == "bootstrap"
    assert limits(result.metric("precision")) == pytest.approx((0.4, 0.6), abs=0.015)


def test_only_the_seed_changes_the_draws(monkeypatch):
    actual, scores, _ = sample(2000, digits=4)

    def drawn(**options):
        return ff.evaluate(actual, scores, bootstrap=100, **options).to_dict()["models"]

    first = drawn()
    assert drawn(seed=1) != first
    monkeypatch.setattr(threads, "THREADS", 1)
    assert drawn() == first


@pytest.mark.parametrize("options", [{"prevalence": 0.1}, {"sample_weight": [1, 2.3] * 20}])
def test_draws_that_differ_only_by_rounding_leave_the_default_interval(options):
    labels, scores = np.arange(40) >= 20, np.arange(40)
    usual, drawn = (
        ff.evaluate(labels, scores, threshold=20, bootstrap=n, **options) for n in (0, 1000)
    )
    for key in ("roc_auc", "average_precision", "gini", "ks", "precision", "f1", "mcc"):
        assert limits(drawn.metric(key)) == limits(usual.metric(key)), key


@pytest.mark.parametrize(("draws", "confidence"), [(1, 0.95), (99, 0.8), (400, 0.99)])
def test_too_few_draws_are_refused(draws, confidence):
    with pytest.raises(ff.InputError, match="needs at least"):
        ff.evaluate([0, 1], [0.1, 0.9], bootstrap=draws, confidence=confidence)


def test_every_batch_of_draws_is_new_and_every_group_gets_its_own(blocks):
    actual, scores, _ = sample(600)
    site = np.arange(3).repeat([100, 100, 400])
    result = ff.evaluate(actual, scores, by=site, bootstrap=400)
    usual = ff.evaluate(actual, scores, by=site)
    for drawn, group in zip(result.model().groups, usual.model().groups, strict=True):
        for key in ("roc_auc", "recall", "mcc"):
            found, expected = drawn.metrics[key], group.metrics[key]
            assert found.method == "bootstrap"
            width = expected.high - expected.low
            assert found.high - found.low == pytest.approx(width, rel=0.25)
