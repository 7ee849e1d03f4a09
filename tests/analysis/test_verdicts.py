"""What is concluded in words, where a plain reading of the numbers would mislead."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.cli.evaluating import SAMPLE
from fourfold.present.charts import outcomes
from fourfold.present.report import prose

RANDOM = np.random.default_rng(0)
Y = np.arange(2000) % 2 == 0
NOISE = RANDOM.normal(size=(2, 2000))


def words(result):
    return " ".join(str(result).split())


def codes(result):
    return [note.code for note in result.notes]


def test_a_reversed_score_neither_wins_nor_loses():
    result = ff.evaluate(Y, {"a": NOISE[0] - Y, "b": NOISE[1] - 3 * Y})
    assert [c.key for c in result.conclusions] == ["verdicts.unclear.reversed"]


def test_precision_is_not_judged_across_prevalences():
    kits = {
        n: ff.ConfusionMatrix(tp=90, fp=10 * k, fn=10, tn=90 * k) for n, k in (("A", 1), ("B", 10))
    }
    result = ff.evaluate_counts(kits, independent=True)
    assert "trusted" not in words(result)
    assert "prevalence_differs" in codes(result)


def test_each_model_is_told_of_its_own_weak_group():
    site = RANDOM.choice(["X", "Y", "Z"], 2000)
    scores = {
        name: NOISE[0] + 3 * Y * (site != weak) for name, weak in (("old", "X"), ("new", "Y"))
    }
    text = words(ff.evaluate(Y, scores, by=site, threshold=1.5))
    assert 'old: By "group", recall is clearly worse for "X"' in text
    assert 'new: By "group", recall is clearly worse for "Y"' in text


def test_a_score_no_better_than_guessing():
    assert "chance_level" in codes(ff.evaluate(Y, NOISE[0]))
    assert "chance_level" not in codes(ff.evaluate(Y, NOISE[0] + Y))


def test_calibration_is_said_to_describe_the_sample():
    scores = 1 / (1 + np.exp(0.5 - NOISE[0] - Y))
    assert "calibration_in_sample" in codes(ff.evaluate(Y, scores, prevalence=0.01))
    assert codes(ff.evaluate(Y, scores, prevalence=0.5)) == []


def test_rare_positives_get_fine_calibration_bins():
    scores = RANDOM.random(20_000) ** 100
    actual = RANDOM.random(20_000) < scores
    curve = ff.evaluate(actual, scores).model().curves.calibration.curve
    assert curve.rows.sum() == 20_000
    assert actual.sum() / 2 < curve.rows[-1] <= 1.01 * actual.sum()


def test_cost_is_a_metric_like_any_other():
    options = {"data": SAMPLE, "pos_label": "malignant", "cost_fp": 1, "cost_fn": 5}
    result = ff.evaluate("diagnosis", "outline", **options)
    assert [len(result.failures(f"expected cost<={limit}")) for limit in (0.01, 1)] == [1, 0]
    choice = ff.choose_threshold(
        "diagnosis", "outline", **options, maximize="cost", encoding="utf-8"
    )
    assert choice.value == result.model().threshold.value
    given = ff.evaluate("diagnosis", "outline", **options, threshold=0.5)
    assert given.metric("cost").value == pytest.approx((20 + 5 * 49) / 569)
    with pytest.raises(ff.InputError, match="cost_fp"):
        ff.evaluate(Y, NOISE[0]).failures("cost<=1")


def test_no_misses_are_drawn_or_claimed_away_where_none_were_seen():
    result = ff.evaluate(Y, NOISE[0] + Y, threshold=(NOISE[0] + Y)[Y].min())
    tp, _, fn, *_ = outcomes.scores(result, result.model()).series
    assert (tp.y.max(), fn.y.max()) == (1, 0)
    assert all("plausibly" in sentence for sentence in prose.findings(result, result.model()))
