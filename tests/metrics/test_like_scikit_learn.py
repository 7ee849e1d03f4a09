import inspect
import itertools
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
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate

from fourfold import InputError
from fourfold import metrics as ours
from tests.oracles import close

SHARED = [name for name in ours.OWN_FUNCTIONS if hasattr(theirs, name)]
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


PER_CLASS = [
    {"average": average, "labels": labels, **more}
    for average, labels, more in [
        ("binary", None, {}),
        ("binary", None, {"pos_label": 0, "zero_division": 1}),
        (None, None, {}),
        (None, [2, 1], {"zero_division": 1}),
        ("micro", [1], {}),
        ("macro", [0, 1, 2], {}),
        ("weighted", None, {}),
        ("weighted", [1, 2], {"zero_division": 1}),
    ]
]
WITH_NAN = [{"average": a, "zero_division": math.nan} for a in ("binary", "macro", "weighted")]
DEGENERATE = {
    "precision_recall_fscore_support": [*PER_CLASS, *WITH_NAN, {"beta": 0}, {"warn_for": ()}],
    "jaccard_score": PER_CLASS,
    "classification_report": [
        {},
        {"labels": [1], "digits": 4},
        {"labels": [1, 0, 2], "target_names": ["a long name for ill", "well", "?"]},
        {"output_dict": True, "zero_division": math.nan},
        {"output_dict": True, "labels": [1]},
    ],
    "confusion_matrix": [{}, {"labels": [2, 1, 0]}, {"labels": [0, 1], "normalize": "pred"}],
    "matthews_corrcoef": [{}],
    "balanced_accuracy_score": [{}, {"adjusted": True}],
    "cohen_kappa_score": [
        {},
        {"labels": [0, 2, 1], "weights": "linear", "replace_undefined_by": 0},
    ],
    "class_likelihood_ratios": [
        {"labels": [0, 1]},
        {"labels": [1, 0], "replace_undefined_by": {"LR+": math.inf, "LR-": 0.0}},
    ],
}


def outcome(function, *arguments, **options):
    """Its value, and whether it warned of an undefined one."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        value = function(*arguments, **options)
    return value, any(issubclass(warning.category, UserWarning) for warning in caught)


def flattened(value):
    if isinstance(value, dict):
        return [*value, *flattened(tuple(value.values()))]
    if isinstance(value, tuple):
        return [item for part in value for item in flattened(part)]
    return [str(value.dtype), *value.ravel()] if isinstance(value, np.ndarray) else [value]


@pytest.mark.parametrize("name", DEGENERATE)
def test_every_matrix_with_an_empty_cell(name):
    for cells in itertools.product([0, 1], repeat=4):
        if not any(cells):
            continue
        truth, predicted = (np.repeat(side, cells) for side in ([1, 0, 1, 0], [1, 1, 0, 0]))
        for options in DEGENERATE[name]:
            (got, has_warned), (expected, should_warn) = (
                outcome(getattr(module, name), truth, predicted, **options)
                for module in (ours, theirs)
            )
            assert flattened(got) == pytest.approx(flattened(expected), nan_ok=True), (
                cells,
                options,
            )
            assert has_warned or not should_warn, (cells, options)


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("name", sorted(OF_SCORES.keys() - {"det_curve", "log_loss"}))
def test_scores_of_one_class(name, label):
    for options in OF_SCORES[name]:
        (got, has_warned), (expected, should_warn) = (
            outcome(getattr(module, name), [label] * 4, [0.1, 0.4, 0.4, 0.8], **options)
            for module in (ours, theirs)
        )
        assert flattened(got) == pytest.approx(flattened(expected), nan_ok=True)
        assert has_warned == should_warn


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        ([0.0, 1.0, 1.0], [0, 1, 0]),
        ([0, 1, 1], [0.0, 1.0, 0.0]),
        ([False, True, True], [False, True, False]),
        ([False, True, True], [0, 1, 0]),
        ([0, 1, 1], [False, True, False]),
        (["不正", "正常", "正常"], ["不正", "正常", "不正"]),
        (["10", "9", "9"], ["10", "9", "10"]),
    ],
)
@pytest.mark.parametrize("weights", [None, [1, 2, 3], [0.5, 0.25, 2]])
def test_the_report_is_the_same_text(truth, predicted, weights):
    own, other = (
        module.classification_report(truth, predicted, sample_weight=weights)
        for module in (ours, theirs)
    )
    assert own == other


@pytest.mark.parametrize(
    ("name", "second", "start"),
    [
        ("roc_auc_score", [0.1, 0.2], "Only one class is present"),
        ("roc_curve", [0.1, 0.2], "No positive samples"),
        ("precision_score", [0, 0], "Precision is ill-defined"),
        ("recall_score", [0, 0], "Recall is ill-defined"),
        ("f1_score", [0, 0], "F-score is ill-defined"),
        ("jaccard_score", [0, 0], "Jaccard is ill-defined"),
    ],
)
def test_filters_written_for_scikit_learn_catch_the_warning(name, second, start):
    for module in (theirs, ours):
        with pytest.warns(UndefinedMetricWarning, match=f"^{start}") as caught:
            getattr(module, name)([0, 0], second)
    assert caught[0].filename == __file__
    assert ours.UndefinedMetricWarning is UndefinedMetricWarning


def test_labels_say_which_class_one_column_is_for():
    assert ours.log_loss([1, 1], [0.1, 0.2], labels=[1, 2]) == close(-math.log(0.9 * 0.8) / 2)
    assert_like("log_loss", [0, 0], [0.1, 0.2], labels=[-1, 0])
    with pytest.warns(UserWarning, match="sorted"):
        assert_like("log_loss", ["a", "b"], [0.1, 0.2], labels=["b", "a"])
    with pytest.raises(InputError, match="two classes"):
        ours.log_loss([1, 3], [0.1, 0.2], labels=[1, 2])
    with pytest.raises(InputError, match="pos_label"):
        ours.log_loss(["あり", "なし"], [0.1, 0.2], labels=["あり", "なし"])
    with pytest.raises(InputError, match="pos_label"):
        ours.brier_score_loss([1, 1], [0.1, 0.2], labels=[1, 2])


def test_true_is_one_whichever_class_is_positive():
    assert_like("precision_score", [0, 0, 1], [False, True, False], pos_label=0)
    assert_like("accuracy_score", [0, 0], [False, False])
    assert_like("accuracy_score", ["yes", "yes"], ["y", "y"])


def test_labels_that_only_scikit_learn_tells_apart_are_refused():
    for call in (
        lambda: ours.accuracy_score(["Yes", "no"], ["yes", "no"]),
        lambda: ours.f1_score(["a", "A"], ["a", "a"], pos_label="a"),
        lambda: ours.roc_curve(["Yes", "yes", "no"], [3, 2, 1], pos_label="Yes"),
        lambda: ours.confusion_matrix(["a", "b"], ["a", "b"], labels=["A", "b"]),
    ):
        with pytest.raises(InputError, match="Spell them alike"):
            call()
    assert ours.f1_score(["Yes", "yes", "no"], ["yes", "yes", "no"]) == 1


def test_what_is_refused():
    with pytest.raises(InputError, match="pos_label"):
        ours.class_likelihood_ratios(["あり", "なし"], ["あり", "あり"])
    with pytest.raises(InputError, match="pos_label"):
        ours.log_loss([1, 2], [0.1, 0.9], sample_weight=[1, 0])
    for name in (
        "roc_auc_score",
        "average_precision_score",
        "log_loss",
        "f1_score",
        "class_likelihood_ratios",
    ):
        with pytest.raises(InputError, match="pos_label"):
            getattr(ours, name)([1, 2], [1, 1])
    with pytest.raises(InputError, match="multi-class"):
        ours.roc_auc_score([0, 1, 2], [0, 1, 1])
    with pytest.raises(InputError, match="needs both"):
        ours.det_curve([1, 1], [0.2, 0.7])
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


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_tuned_threshold_is_not_won_by_an_undefined_value():
    own, other = (
        TunedThresholdClassifierCV(
            LogisticRegression(),
            scoring=theirs.make_scorer(m.matthews_corrcoef),
            thresholds=20,
            cv=2,
        ).fit(X, Y)
        for m in (ours, theirs)
    )
    assert (own.best_threshold_, own.best_score_) == close(
        (other.best_threshold_, other.best_score_)
    )
    assert 0 < own.predict(X).mean() < 1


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
    code = "import sys, fourfold.metrics as m; m.roc_auc_score([0, 1], [0, 1]); "
    code += "m.f1_score([0], [0]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {
        "sklearn",
        "scipy",
        "polars",
        "pandas",
        "rich",
        "click",
        "narwhals",
        "jinja2",
    } & set(loaded)
