"""Columns that are not what they were taken for, and innocent ones that look like them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import fourfold as ff

TRUTH = [1] * 6 + [0] * 6
PROBABILITY = np.array([0.93, 0.85, 0.74, 0.66, 0.58, 0.37, 0.61, 0.44, 0.29, 0.18, 0.12, 0.04])
PREDICTED = (PROBABILITY >= 0.5).astype(int)
CONFIDENCE = np.maximum(PROBABILITY, 1 - PROBABILITY).round(2)


@pytest.fixture
def saved(tmp_path):
    def saved(name="data.csv", **columns):
        pl.DataFrame(columns).write_csv(tmp_path / name)
        return tmp_path / name

    return saved


def drawn(seed, rows, share=0.4):
    random = np.random.default_rng(seed)
    actual = random.random(rows) < share
    return actual, expit(
        2 * (random.normal(size=rows) + 2 * actual - 1) + np.log(share / (1 - share))
    )


@pytest.mark.parametrize("named", [(), ("y_true", "probability")])
def test_the_winning_class_probability_stops_and_its_advice_is_right(saved, named):
    path = saved(y_true=TRUTH, y_pred=PREDICTED, probability=CONFIDENCE)
    with pytest.raises(ff.InputError, match=r"whichever class .* y_pred='y_pred'"):
        ff.evaluate(*named, data=path)
    assert ff.evaluate(y_pred="y_pred", data=path).model().confusion.cells == (5, 1, 1, 5)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_it_stops_in_frames_and_arrays_too(kind):
    answers = [f"LABEL_{p}" for p in PREDICTED]
    table = kind({"y": TRUTH, "prediction_label": answers, "confidence": 100 * CONFIDENCE})
    for options in ({}, {"lower_is_positive": True}):
        with pytest.raises(ff.InputError, match="whichever class"):
            ff.evaluate("y", "confidence", data=table, **options)
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate(TRUTH, CONFIDENCE, y_pred=PREDICTED)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.85])
@pytest.mark.parametrize("rows", [60, 2000])
def test_it_stops_whatever_the_sample(rows, share):
    for seed in range(10):
        actual, p = drawn(seed, rows, share)
        with pytest.raises(ff.InputError, match="whichever class"):
            ff.evaluate(actual, {"confidence": np.maximum(p, 1 - p)}, y_pred=p >= 0.5)


def test_with_many_classes_the_winner_can_be_below_one_half():
    truth, answers = [*"aaabbbccc"], [*"aabbbacca"]
    confidence = [0.9, 0.7, 0.4, 0.8, 0.95, 0.45, 0.85, 0.6, 0.38]
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate(truth, confidence, y_pred=answers, pos_label="a", one_vs_rest=True)


def test_a_pipelines_output_beside_a_truth_file(saved):
    path, truth = saved(label=PREDICTED, score=CONFIDENCE), saved("truth.csv", label=TRUTH)
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate(data=path, truth=truth)
    with pytest.raises(ff.InputError, match="may be the model's prediction"):
        ff.evaluate(data=path)


def test_a_similarity_above_one_half_is_evaluated(saved):
    similarity = 0.5 + PROBABILITY / 2
    for path in (
        saved(label=TRUTH, score=similarity),
        saved("b.csv", label=TRUTH, score=similarity, pred=PREDICTED),
    ):
        assert ff.evaluate(data=path).metric("auc").value == 11 / 12
    actual, p = drawn(0, 2000)
    other = expit(np.log(p / (1 - p)) + np.random.default_rng(1).normal(size=2000) + actual) >= 0.5
    result = ff.evaluate(actual, 0.5 + p / 2, y_pred=other)
    assert result.metric("auc", "y_score").value == ff.Sweep.from_scores(actual, p).roc_auc


@pytest.mark.parametrize("score", [CONFIDENCE, PROBABILITY])
def test_a_label_that_is_the_prediction(saved, score):
    path = saved(renewed=TRUTH, Label=PREDICTED, Score=score)
    with pytest.raises(ff.InputError, match='out of "renewed" and "Label", with y_true=COLUMN'):
        ff.evaluate(data=path)
    assert ff.evaluate("renewed", y_pred="Label", data=path).model().confusion.cells == (5, 1, 1, 5)


def test_a_perfect_model_is_not_doubted_for_a_column_that_has_nothing_to_do_with_it(saved):
    path = saved(label=PREDICTED, score=PROBABILITY, sex=[0, 1] * 6)
    assert ff.evaluate(data=path).metric("auc").value == 1


def test_predictions_alone_need_a_truth_file(saved):
    path, truth = saved(y_pred=PREDICTED, y_proba=PROBABILITY), saved("truth.csv", y_test=TRUTH)
    with pytest.raises(ff.InputError, match="truth=FILE") as error:
        ff.evaluate(data=path)
    assert "y_true" not in str(error.value)
    with pytest.raises(ff.InputError, match="judged against itself"):
        ff.evaluate("y_pred", data=path)
    assert ff.evaluate(data=path, truth=truth).metric("auc").value == 11 / 12


def test_a_marker_that_happens_to_lie_between_zero_and_one():
    actual, p = drawn(0, 200)
    marker, other = p / 5, np.log(p)
    with pytest.raises(ff.InputError, match=r"\"miR-21\" lie between 0 and 1.*maximize='youden'"):
        ff.evaluate(actual, {"miR-21": marker, "CEA": other})
    chosen = ff.evaluate(actual, {"miR-21": marker, "CEA": other}, maximize="youden")
    assert chosen.model("miR-21").confusion == chosen.model("CEA").confusion
    for name, scores in (("risk_probability", marker), ("calibrated", p)):
        assert ff.evaluate(actual, {name: scores, "CEA": other}).model(name).threshold.value == 0.5
    given = ff.evaluate(actual, {"miR-21": marker, "CEA": other}, threshold={"miR-21": 0.1})
    assert given.model("miR-21").threshold.chosen_by == "given"


@pytest.mark.parametrize(("place", "value"), [(0, 1.0000001), (-1, -1e-8)])
def test_a_rounding_error_beyond_the_ends_is_still_a_probability(place, value):
    scores = PROBABILITY.copy()
    scores[place] = value
    result = ff.evaluate(TRUTH, scores)
    assert result.model().confusion.cells == (5, 1, 1, 5)
    assert result.metric("brier").value == pytest.approx(np.mean((scores - TRUTH) ** 2))
    assert np.isfinite(result.metric("log_loss").value)
    assert ff.evaluate(TRUTH, (PROBABILITY - 0.5) * 1e-7).model().threshold.chosen_by == "youden"


@pytest.mark.parametrize("answers", ["pred", "output", "AI診断"])
@pytest.mark.parametrize("scale", [lambda c: c, lambda c: 100 * c, np.log])
@pytest.mark.parametrize("in_file", [True, False])
def test_a_confidence_under_other_names_and_scales(saved, answers, scale, in_file):
    actual, p = drawn(0, 300)
    said = np.where(np.arange(300) % 30, np.where(p >= 0.5, "yes", "no"), "uncertain")
    table = {"truth": actual, answers: said, "score": scale(np.maximum(p, 1 - p)), "age": p * 90}
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate("truth", "score", data=saved(**table) if in_file else table)


def test_a_label_that_is_the_prediction_in_other_guises(saved):
    actual, p = drawn(0, 300)
    churn = np.where(actual, "Yes", "No")
    for columns in ({"churn": churn, "label": p >= 0.5}, {"churn": actual, "class_": p >= 0.3}):
        with pytest.raises(ff.InputError, match='out of "churn"'):
            ff.evaluate(data=saved(**columns, score=p))
    path = saved(label=p >= 0.5, score=p)
    with pytest.raises(ff.InputError, match="truth=FILE"):
        ff.evaluate(data=path)
    assert ff.evaluate("label", data=path).metric("auc").value == 1
