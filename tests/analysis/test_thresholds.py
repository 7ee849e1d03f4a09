import numpy as np
import pytest

import fourfold as ff
from fourfold.stats.resampling.rows import RowResampler
from tests.stats.samples import by_metric, codes, sample

ACTUAL, A, B = sample(digits=9)


def test_each_model_has_its_own_default_threshold():
    result = ff.evaluate(ACTUAL, {"probability": A, "marker": 10 * A})
    default, youden = (model.threshold for model in result.models)
    assert (default.value, default.chosen_by, default.held_out) == (0.5, "default", None)
    assert youden.chosen_by == "youden"
    assert youden.value == ff.choose_threshold(ACTUAL, 10 * A, maximize="youden").value


def test_intervals_allow_for_the_choice():
    chosen = ff.evaluate(ACTUAL, A, maximize="youden")
    threshold = chosen.model().threshold
    given = ff.evaluate(ACTUAL, A, threshold=threshold.value)
    for key in ("recall", "specificity", "precision", "f1", "youden"):
        wide, plain = chosen.metric(key), given.metric(key)
        assert wide.low < threshold.held_out[key] < wide.value == plain.value
        assert wide.low < plain.low and wide.high == plain.high
        assert wide.method == f"{plain.method}+held_out"
    assert chosen.metric("auc") == given.metric("auc")


def test_tests_that_would_not_allow_for_the_choice_are_left_out():
    result = ff.evaluate(ACTUAL, {"probability": A, "b": 10 * B})
    assert list(by_metric(result)) == ["roc_auc", "average_precision"]
    assert "chosen_threshold" in codes(result)
    assert "recall" in by_metric(ff.evaluate(ACTUAL, {"a": A, "b": 10 * B}, threshold={"b": 5}))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_threshold_moves_less_in_larger_samples(sign):
    ranges = []
    for rows in (200, 50_000):
        actual, scores, _ = sample(rows, digits=9)
        found = ff.choose_threshold(actual, sign * scores, lower_is_positive=sign < 0)
        low, high = found.resampled
        assert low <= found.value <= high
        ranges.append(high - low)
    assert 0 < ranges[1] < ranges[0] / 2


def test_resampling_reads_a_few_hundred_thresholds_however_many_rows(monkeypatch):
    sizes = []

    def resampler(whole):
        sizes.append(len(whole.pos))
        return RowResampler(whole)

    monkeypatch.setattr("fourfold.stats.resampling.optimism.RowResampler", resampler)
    ff.choose_threshold(*sample(200_000, digits=12)[:2])
    assert 0 < np.max(sizes) <= 500


@pytest.mark.parametrize("unit", [1, 3, 7, 10])
def test_rounding_of_weights_is_no_fall_on_held_out_rows(unit):
    random = np.random.default_rng(1)
    actual = random.random(100) < 0.9
    scores, weights = random.normal(size=100) - 30 * actual, random.random(100) + 0.1
    chosen = ff.choose_threshold(actual, scores, sample_weight=unit * weights, maximize="accuracy")
    assert chosen.held_out["recall"] == 1 and np.isnan(chosen.held_out["npv"])
