"""What is concluded in words, where a plain reading of the numbers would mislead."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import fourfold as ff
from fourfold.cli.evaluating import SAMPLE
from fourfold.present.charts import outcomes
from fourfold.present.report import prose
from fourfold.present.summary.methods import methods

RANDOM = np.random.default_rng(0)
Y = np.arange(2000) % 2 == 0
NOISE = RANDOM.normal(size=(2, 2000))


def words(result):
    return " ".join(str(result).split())


def codes(result):
    return [note.code for note in result.notes]


def test_a_reversed_score_neither_wins_nor_loses():
    result = ff.evaluate(Y, {"a": NOISE[0] - Y, "b": NOISE[1] - 3 * Y})
    assert [c.key for c in result.evaluation.conclusions] == ["verdicts.unclear.reversed"]


def test_six_positives_do_not_make_a_winner_of_delongs_small_p_value():
    actual = np.arange(206) < 6
    a, b = np.random.default_rng(288).normal(size=(2, 206)) + 1.2 * actual  # equally good
    auc = ff.evaluate(actual, {"a": a, "b": b}).comparisons[0]
    assert auc.p_value < 0.002 and auc.p_adjusted > 0.05 and auc.winner is None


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
    tp, fp, fn, tn, *_ = outcomes.scores(result, result.model()).series
    hits, alarms, cleared = (abs(np.trapezoid(cell.y, cell.x)) for cell in (tp, fp, tn))
    assert fn.y.max() == 0
    assert hits == pytest.approx(alarms + cleared, rel=1e-3) and hits > 0  # equal classes
    assert all("plausibly" in sentence for sentence in prose.findings(result, result.model()))


LOGITS = NOISE[0] + 1.5 * (Y - 0.5)
SCORES = expit(LOGITS)


def winners(result):
    """In the ranking and at the threshold. Shifted probabilities rightly lose in the losses."""
    losses = "brier", "log_loss"
    return {c.metric: c.winner for c in result.comparisons if c.winner and c.metric not in losses}


def said(result):
    return [c.key.removeprefix("verdicts.") for c in result.evaluation.conclusions]


@pytest.mark.parametrize("weights", [None, np.exp(NOISE[1] / 2)], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    ("models", "reason"),
    [
        ({"y_score": {"a": SCORES, "b": SCORES**2}}, "same_curve"),
        ({"y_score": {"a": SCORES, "b": SCORES}, "threshold": {"a": 0.3, "b": 0.6}}, "same_curve"),
        (
            {"y_score": {"a": SCORES, "b": -LOGITS}, "lower_is_positive": "b", "threshold": 0.5},
            "same_curve",
        ),
        ({"y_score": {"a": SCORES}, "y_pred": {"b": SCORES > 0.7}}, "cut"),
        ({"y_pred": {"a": SCORES > 0.4, "b": SCORES > 0.7}}, "nested"),
        ({"y_score": {"a": SCORES, "b": expit(LOGITS + 0.02 * NOISE[1] + 0.7)}}, "mostly"),
    ],
)
def test_a_different_threshold_makes_no_winner(models, reason, weights, blocks):
    result = ff.evaluate(Y, **models, sample_weight=weights)
    assert min(c.p_adjusted for c in result.comparisons) < 0.001
    assert not winners(result)
    first, *others = said(result)
    if first == "better.other":  # in the losses
        first, reason = others[0], reason.replace("same_curve", "same_ranking")
    assert first == f"withheld.{reason}"


def test_a_better_ranking_wins_although_the_threshold_differs_too():
    result = ff.evaluate(Y, {"a": SCORES, "b": expit(LOGITS + 0.05 * Y + 1)})
    assert winners(result) == {"roc_auc": "b", "average_precision": "b"}


def test_finding_more_at_no_cost_is_no_tradeoff():
    better = expit(LOGITS + 0.3 * Y)
    assert winners(ff.evaluate(Y, {"a": SCORES, "b": better}))["recall"] == "b"
    assert winners(ff.evaluate(Y, {"a": SCORES}, y_pred={"b": better >= 0.5}))["recall"] == "b"
    assert winners(ff.evaluate(Y, y_pred={"a": SCORES >= 0.5, "b": better >= 0.5}))["recall"] == "b"


def test_a_model_beats_a_constant_prediction():
    result = ff.evaluate(Y, {"a": SCORES}, y_pred={"never": SCORES > 1})
    assert winners(result)["recall"] == "a"


def test_a_small_p_without_a_winner_is_explained():
    kits = {
        n: ff.ConfusionMatrix(tp=tp, fp=20, fn=100 - tp, tn=80) for n, tp in (("A", 80), ("B", 66))
    }
    result = ff.evaluate_counts(kits, independent=True)
    recall = result.comparisons[0]
    assert recall.p_value < 0.05 < recall.p_adjusted and recall.difference.low > 0
    assert said(result) == ["unclear.pair", "unclear.by_chance"]
    assert "Adjusted p" in words(result) and "Holm" in methods(result.evaluation).paragraph


def test_a_different_threshold_makes_no_winner_from_disk(tmp_path):
    frame = pl.DataFrame({"y": Y, "a": SCORES, "b": SCORES**2, "cut": SCORES > 0.8})
    pl.concat([frame] * 30).write_parquet(path := tmp_path / "rows.parquet")
    result = ff.evaluate("y", ["a", "b"], y_pred="cut", data=path, memory="1MB")
    assert {c.metric for c in result.comparisons if c.winner} == {"brier", "log_loss"}
    assert {"withheld.same_ranking", "withheld.cut"} <= set(said(result))


def test_a_poor_kit_does_not_beat_a_good_score_for_its_strict_threshold():
    kit = NOISE[1] + 1.2 * Y > 0.6
    result = ff.evaluate(Y, {"model": NOISE[0] + 3 * Y}, y_pred={"kit": kit}, threshold=3)
    assert [c.winner for c in result.comparisons if c.winner] == []
    assert "another threshold would give the scores no more misses" in words(result)
