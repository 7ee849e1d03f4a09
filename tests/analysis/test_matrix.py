import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.spelling import spell
from tests.oracles import close

SPAM = ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)
BY_HAND = {
    "accuracy": 25 / 32,
    "error_rate": 7 / 32,
    "balanced_accuracy": 79 / 102,
    "precision": 5 / 6,
    "recall": 2 / 3,
    "specificity": 15 / 17,
    "npv": 3 / 4,
    "fpr": 2 / 17,
    "fnr": 1 / 3,
    "fdr": 1 / 6,
    "false_omission_rate": 1 / 4,
    "f1": 20 / 27,
    "f0_5": 50 / 63,
    "f2": 25 / 36,
    "mcc": 3500 / math.sqrt(60 * 75 * 85 * 100),
    "kappa": 5 / 9,
    "jaccard": 10 / 17,
    "youden": 28 / 51,
    "lr_positive": 17 / 3,
    "lr_negative": 17 / 45,
    "diagnostic_odds_ratio": 15,
    "prevalence": 15 / 32,
    "predicted_positive_rate": 3 / 8,
}
counts = st.integers(0, 50)


def test_every_metric_of_the_spam_filter():
    assert {key: SPAM[key] for key in COUNT_METRICS} == close(BY_HAND)


@pytest.mark.parametrize(
    ("tp", "fp", "recall", "precision"), [(45, 8, 3 / 5, 45 / 53), (40, 9, 8 / 15, 40 / 49)]
)
def test_a_stricter_filter(tp, fp, recall, precision):
    stricter = ff.ConfusionMatrix(tp=tp, fp=fp, fn=75 - tp, tn=85 - fp)
    assert (stricter.recall, stricter.precision) == close((recall, precision))


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("accuracy", "正解率,正診率"),
        ("precision", "positive predictive value,PPV,適合率,陽性的中率,陽性適中率,陽性予測値"),
        ("recall", "Sensitivity,true-positive rate,ＴＰＲ,power,再現率,感度,真陽性率,検出力"),
        ("specificity", "true negative rate,TNR,特異度,真陰性率"),
        ("fpr", "type I error rate,α,偽陽性率,第一種の過誤の確率"),
        ("fnr", "miss rate,type II error rate,β,偽陰性率,見逃し率,第二種の過誤の確率"),
        ("npv", "negative predictive value,陰性的中率"),
        ("f1", "F-measure,F-score,F値,F1値,F1スコア"),
        ("lr_positive", "LR+,陽性尤度比"),
        ("lr_negative", "LR-,LR−,陰性尤度比"),
        ("prevalence", "有病率"),
    ],
)
def test_aliases(key, names):
    assert [SPAM[name] for name in names.split(",")] == [SPAM[key]] * len(names.split(","))


def test_names_that_are_unclear():
    assert (SPAM["見逃し"], SPAM.sensitivity) == (25, SPAM.recall)
    with pytest.raises(ff.InputError, match=r"accuracy.*precision"):
        SPAM["精度"]
    with pytest.raises(ff.InputError, match="recall"):
        SPAM["recal"]
    assert not hasattr(SPAM, "roc_auc")


def test_f_beta():
    assert [SPAM.fbeta(b) for b in (0, 0.5, 1, 3, 1e200, math.inf)] == close(
        [5 / 6, 50 / 63, 20 / 27, 100 / 147, 2 / 3, 2 / 3]
    )
    with pytest.raises(ff.InputError):
        SPAM.fbeta(-1)


@pytest.mark.parametrize("scale", [1, 10**6, 10**14])
def test_large_counts_do_not_overflow(scale):
    big, small = 70_000 * scale, 10_000 * scale
    assert ff.ConfusionMatrix(tp=big, tn=big, fp=small, fn=small).mcc == close(3 / 4)


def test_zero_over_zero_is_undefined_and_more_is_infinite():
    one_class = ff.ConfusionMatrix(tp=0, fp=0, fn=0, tn=9)
    assert all(math.isnan(one_class[key]) for key in ("recall", "precision", "mcc", "f1"))
    assert ff.ConfusionMatrix(tp=3, fp=0, fn=1, tn=9).lr_positive == math.inf


@pytest.mark.parametrize("cell", [-1, 0.5, math.nan, math.inf, "3", None, True])
def test_a_cell_is_a_count(cell):
    with pytest.raises(ff.InputError, match="TP"):
        ff.ConfusionMatrix(tp=cell, fp=1, fn=1, tn=1)


def test_matrices_are_keyword_only_frozen_and_labelled():
    with pytest.raises(TypeError):
        ff.ConfusionMatrix(1, 2, 3, 4)
    with pytest.raises(AttributeError):
        SPAM.tp = 1
    assert "actual positive:  predicted positive (TP) 50" in str(SPAM)


@given(counts, counts, counts, counts)
def test_every_metric_keeps_its_range_and_its_formula_text(tp, fp, fn, tn):
    matrix = ff.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
    for key, metric in COUNT_METRICS.items():
        assert math.isnan(matrix[key]) or metric.low - 1e-15 <= matrix[key] <= metric.high + 1e-15
        if min(matrix.cells):
            exact = metric.formula(*map(Fraction, matrix.cells))
            text = spell(metric, matrix.cells).replace("×", "*").replace("√", "sqrt")
            assert matrix[key] == close(float(exact)) == eval(text, {"sqrt": math.sqrt})


@given(counts, counts, counts, counts)
def test_swapping_the_classes(tp, fp, fn, tn):
    cells, swapped = Cells(tp, fp, fn, tn), Cells(tn, fn, fp, tp)
    mirrors = {"recall": "specificity", "precision": "npv", "fpr": "fnr"}
    mirrors |= {key: key for key in ("accuracy", "mcc", "kappa", "youden", "balanced_accuracy")}
    for key, mirror in mirrors.items():
        assert COUNT_METRICS[key](cells) == close(COUNT_METRICS[mirror](swapped))


def test_batches_add_up_and_pickle():
    y, p, w = [1, 1, 0, 0, 1], [1, 0, 0, 1, 1], [1.0, 2.0, 0.5, 3.0, 1.5]
    whole = ff.ConfusionMatrix.from_predictions(y, p, sample_weight=w)
    parts = [
        ff.ConfusionMatrix.from_predictions(y[a:b], p[a:b], sample_weight=w[a:b])
        for a, b in [(0, 2), (2, 2), (2, 4), (4, 5)]
    ]
    total = pickle.loads(pickle.dumps(sum(parts)))
    assert total.cells == (2.5, 3, 2, 0.5)
    assert ff.evaluate_counts(total).to_dict() == ff.evaluate_counts(whole).to_dict()
    assert ff.evaluate_counts(total).data.rows == 5


def test_matrices_of_different_positive_labels_do_not_add():
    a, b = (ff.ConfusionMatrix.from_predictions(["x", "y"], ["x", "x"], pos_label=p) for p in "xy")
    with pytest.raises(ff.InputError, match="positive labels"):
        a + b
