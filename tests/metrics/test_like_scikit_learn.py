import inspect
import math
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate

from fourfold import InputError
from fourfold import metrics as ours
from tests.oracles import close

SHARED = [name for name in ours.__all__ if hasattr(theirs, name)]
DROPPING = [{"drop_intermediate": True}, {"drop_intermediate": False}]
AVERAGING = [
    {"zero_division": z, "average": a}
    for z in (0, 1, math.nan)
    for a in ("binary", None, "micro", "macro", "weighted")
]
OF_SCORES = {
    "roc_auc_score": [{}, {"max_fpr": 0.3}, {"max_fpr": 1}],
    "average_precision_score": [{}, {"pos_label": 0}],
    "roc_curve": DROPPING,
    "precision_recall_curve": DROPPING,
    "det_curve": DROPPING,
    "confusion_matrix_at_thresholds": [{}],
    "brier_score_loss": [{}, {"scale_by_half": False}, {"pos_label": 0}],
    "log_loss": [{}, {"normalize": False}],
}
OF_LABELS = {
    "confusion_matrix": [
        {},
        {"labels": [1, 0]},
        {"labels": [1]},
        {"normalize": "true"},
        {"normalize": "all"},
    ],
    "accuracy_score": [{}, {"normalize": False}],
    "balanced_accuracy_score": [{}, {"adjusted": True}],
    "cohen_kappa_score": [{}, {"weights": "quadratic", "labels": [1, 0]}],
    "precision_score": [*AVERAGING, {"average": None, "labels": [1, 0], "zero_division": 0}],
    "recall_score": [{}, {"pos_label": 0}, {"average": "macro"}],
    "f1_score": AVERAGING[:5],
    "fbeta_score": [{"beta": beta, "zero_division": 0} for beta in (0, 0.3, 2, math.inf)],
    "jaccard_score": AVERAGING[:5],
    "class_likelihood_ratios": [{"replace_undefined_by": 1.0}],
}


def assert_like(name, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        expected = getattr(theirs, name)(*arguments, **options)
    got = getattr(ours, name)(*arguments, **options)
    assert type(got) is type(expected) or isinstance(got, float)
    for a, b in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
        np.testing.assert_allclose(
            a, b, rtol=1e-12, atol=1e-12, strict=True, err_msg=f"{name} {options}"
        )


@pytest.mark.parametrize("seed", range(12))
def test_same_values(blocks, seed):
    random, size = np.random.default_rng(seed), [2, 3, 9, 60][seed % 4]
    labels = np.append([0, 1], random.integers(0, 2, size - 2))
    scores = random.random(size).round(1 + seed % 2)
    weights = [None, random.integers(1, 4, size), random.random(size)][seed % 3]
    for cases, second in ((OF_SCORES, scores), (OF_LABELS, (scores > 0.6).astype(int))):
        for name, variants in cases.items():
            for options in variants:
                assert_like(name, labels, second, sample_weight=weights, **options)


@pytest.mark.parametrize("size", range(20, 28))
def test_straight_stretches_are_dropped_wherever_blocks_end(blocks, size):
    labels, scores = np.arange(size) // 5 % 2, np.arange(size) / size
    for name in ("roc_curve", "precision_recall_curve", "det_curve"):
        assert_like(name, labels, scores, drop_intermediate=True)


def test_a_third_label_is_found_in_any_block(blocks):
    with pytest.raises(InputError, match="more than two labels"):
        ours.roc_auc_score(np.array([0, 1] * 10 + [2]), np.arange(21.0))


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=20))
def test_any_names_where_no_class_is_special(rows):
    truth, predicted = (
        ["cat" if v else "dog" for v in c] for c in zip((1, 0), (0, 1), *rows, strict=True)
    )
    for name in ("confusion_matrix", "accuracy_score", "matthews_corrcoef", "cohen_kappa_score"):
        assert_like(name, truth, predicted)
    assert_like("f1_score", truth, predicted, average="macro")
    assert_like("precision_score", truth, predicted, pos_label="cat")


@pytest.mark.parametrize("name", SHARED)
def test_same_arguments(name):
    own, other = (inspect.signature(getattr(m, name)).parameters for m in (ours, theirs))
    assert [(p.name, p.kind) for p in own.values()][: len(other)] == [
        (p.name, p.kind) for p in other.values()
    ]
    assert pickle.loads(pickle.dumps(getattr(ours, name))) is getattr(ours, name)


def test_both_columns_of_predict_proba():
    both = [[0.9, 0.1], [0.3, 0.7], [0.6, 0.4]]
    for name in ("log_loss", "brier_score_loss"):
        assert_like(name, ["b", "a", "b"], both)
        assert_like(name, ["b", "b", "b"], np.array(both), labels=["a", "b"])
    with pytest.raises(InputError, match=r"\[:, 1\]"):
        ours.roc_auc_score([0, 1, 0], both)


def test_auc():
    assert math.isnan(ours.auc([0, 1, 2], [1, None, 1]))
    assert_like("auc", [3, 2, 0], [1, 0.5, 0.2])
    with pytest.raises(InputError):
        ours.auc([0, 2, 1], [1, 1, 1])


def test_specificity_and_npv():
    truth, predicted = [0, 0, 0, 1, 1], [0, 0, 1, 0, 0]
    assert (ours.specificity_score(truth, predicted), ours.npv_score(truth, predicted)) == (
        2 / 3,
        1 / 2,
    )


@pytest.mark.parametrize(
    ("name", "second"),
    [(name, [0.1, 0.2]) for name in ("roc_auc_score", "average_precision_score")]
    + [
        (name, [0, 0])
        for name in (
            "precision_score",
            "matthews_corrcoef",
            "balanced_accuracy_score",
            "cohen_kappa_score",
        )
    ],
)
def test_undefined_is_nan_with_a_warning(name, second):
    with pytest.warns(ours.UndefinedMetricWarning, match="undefined") as caught:
        assert math.isnan(getattr(ours, name)([0, 0], second))
    assert caught[0].filename == __file__


def test_where_the_conventions_differ():
    assert ours.confusion_matrix([1, 1], [1, 1]).tolist() == [[0, 0], [0, 2]]
    assert ours.class_likelihood_ratios([0, 1, 1], [0, 1, 0]) == (math.inf, 0.5)
    for name in (
        "roc_auc_score",
        "average_precision_score",
        "log_loss",
        "f1_score",
        "class_likelihood_ratios",
    ):
        with pytest.raises(InputError, match="pos_label"):
            getattr(ours, name)([1, 2], [1, 1])
    for name in ("roc_auc_score", "accuracy_score", "recall_score", "confusion_matrix"):
        with pytest.raises(InputError, match="multi-class"):
            getattr(ours, name)([0, 1, 2], [0, 1, 1])
    with pytest.raises(InputError, match="y_score"):
        ours.accuracy_score([0, 1], [0.2, 0.7])
    with pytest.raises(InputError, match="missing"):
        ours.roc_auc_score(np.array([0, 1]), np.array([0.2, np.nan]))
    with pytest.raises(InputError, match="probabilities"):
        ours.log_loss([0, 1], [0.2, 1.7])


X, Y = make_classification(120, 5, class_sep=0.6, random_state=0)


def test_in_model_selection():
    scoring = {
        "auc": theirs.make_scorer(ours.roc_auc_score, response_method="predict_proba"),
        "loss": theirs.make_scorer(
            ours.log_loss, response_method="predict_proba", greater_is_better=False
        ),
        "f": theirs.make_scorer(ours.f1_score),
    }
    got = cross_validate(LogisticRegression(), X, Y, scoring=scoring, error_score="raise")
    expected = cross_validate(LogisticRegression(), X, Y, scoring=["roc_auc", "neg_log_loss", "f1"])
    for own, other in zip(scoring, ["roc_auc", "neg_log_loss", "f1"], strict=True):
        assert got[f"test_{own}"] == close(expected[f"test_{other}"])
    searches = [
        GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, scoring=s).fit(X, Y)
        for s in (scoring["auc"], "roc_auc")
    ]
    assert searches[0].best_score_ == close(searches[1].best_score_)


@pytest.mark.parametrize("pair", [("あり", "なし"), ("Yes", "no"), ("+", "-")])
def test_a_scorer_never_gives_one_minus_auc(pair):
    labels = np.where(Y, *pair)
    model = LogisticRegression().fit(X, labels)
    with pytest.raises(InputError, match="pos_label"):
        theirs.make_scorer(ours.roc_auc_score, response_method="predict_proba")(model, X, labels)
    scorer = theirs.make_scorer(
        ours.roc_auc_score, response_method="predict_proba", pos_label=pair[0]
    )
    assert scorer(model, X, labels) == close(theirs.roc_auc_score(Y, model.predict_proba(X)[:, 0]))


def test_the_import_is_light():
    code = "import sys, fourfold.metrics as m; m.roc_auc_score([0, 1], [0, 1]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"scipy", "polars", "pandas", "rich", "typer", "narwhals", "jinja2"} & set(loaded)
