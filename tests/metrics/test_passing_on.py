"""What is not ours goes to scikit-learn, and no refusal is lost on the way."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as theirs

from fourfold import InputError
from fourfold import metrics as ours
from fourfold.metrics._scikit_learn import OTHER_NAMES

TRUTH, PREDICTED = [0, 1, 2, 2, 1, 0], [0, 2, 2, 1, 1, 0]
PROBABILITIES = np.random.default_rng(0).dirichlet([1, 1, 1], 6)
TAGS, GUESSED_TAGS = np.eye(3, dtype=int)[TRUTH], np.eye(3, dtype=int)[PREDICTED]


def test_every_public_name_can_be_imported():
    names = {}
    exec("from fourfold.metrics import *", names)
    for name in {*theirs.__all__} - {*ours.OWN_FUNCTIONS, "cluster"}:
        assert names[name] is getattr(theirs, name)
    assert all(names[name].__module__.startswith("fourfold") for name in ours.OWN_FUNCTIONS)
    assert all(hasattr(ours, name) and name in dir(ours) for name in OTHER_NAMES.split())
    assert not hasattr(ours, "f1_scroe")


def test_the_submodules():
    from fourfold.metrics import cluster, pairwise
    from fourfold.metrics.cluster import contingency_matrix
    from fourfold.metrics.pairwise import cosine_similarity

    assert cosine_similarity is pairwise.cosine_similarity is theirs.pairwise.cosine_similarity
    assert contingency_matrix is cluster.contingency_matrix is theirs.cluster.contingency_matrix
    names = {}
    exec("from fourfold.metrics.pairwise import *", names)
    assert names["rbf_kernel"] is theirs.pairwise.rbf_kernel


@pytest.mark.parametrize(
    ("name", "truth", "second", "options"),
    [
        ("accuracy_score", TRUTH, PREDICTED, {}),
        ("accuracy_score", [0, 1, 1], [0, 1, 2], {}),
        ("accuracy_score", ["a", "A", "b", "c"], ["a", "a", "b", "c"], {}),
        ("cohen_kappa_score", TRUTH, PREDICTED, {"weights": "quadratic"}),
        ("confusion_matrix", TRUTH, PREDICTED, {"labels": [2, 0]}),
        ("classification_report", TRUTH, PREDICTED, {}),
        ("f1_score", TRUTH, PREDICTED, {"average": "macro"}),
        ("f1_score", TAGS, GUESSED_TAGS, {"average": "samples"}),
        ("recall_score", sparse.csr_array(TAGS), sparse.csr_array(GUESSED_TAGS), {"average": None}),
        ("roc_auc_score", TRUTH, PROBABILITIES, {"multi_class": "ovr"}),
        ("roc_curve", TRUTH, PROBABILITIES[:, 2], {"pos_label": 2}),
        ("average_precision_score", TAGS, PROBABILITIES, {}),
        ("log_loss", [0, 1] * 3, PROBABILITIES.tolist(), {"labels": [0, 1, 2]}),
    ],
)
def test_more_than_two_classes(name, truth, second, options):
    own, other = (getattr(module, name)(truth, second, **options) for module in (ours, theirs))
    np.testing.assert_equal(own, other)


def test_no_refusal_is_lost():
    truth = pd.Series(TRUTH)
    with pytest.raises(InputError, match="same index"):
        ours.accuracy_score(truth, truth[::-1])
    with pytest.raises(InputError, match="same index"):
        ours.log_loss(truth, pd.DataFrame(PROBABILITIES)[::-1])
    with pytest.raises(InputError, match="pos_label"):
        ours.f1_score([1, 2], [1, 2], labels=[1, 2, 3])
    with pytest.raises(InputError, match="two classes"):
        ours.brier_score_loss([1, 2], [0.2, 0.7], labels=[1, 2, 3])
    with pytest.raises(InputError, match="unclear"):
        ours.accuracy_score([1, 1, 0], [-1, -1, 1])
    with pytest.raises(InputError, match="multi-class"):
        ours.roc_auc_score(TRUTH, PROBABILITIES[:, 2], pos_label=2)


def test_ours_may_be_patched_into_scikit_learn(monkeypatch):
    monkeypatch.setattr(theirs, "accuracy_score", ours.accuracy_score)
    assert theirs.accuracy_score(TRUTH, PREDICTED) == 4 / 6


WITHOUT_SCIKIT_LEARN = """
import sys
sys.modules["sklearn"] = None
import pytest
from fourfold import InputError, metrics
from fourfold.metrics import *

with pytest.warns(UndefinedMetricWarning, match="Precision is ill-defined"):
    assert "weighted avg" in classification_report([0, 1], [0, 0])
with pytest.raises(InputError, match="more than two labels.*pip install scikit-learn"):
    accuracy_score([0, 1, 2], [0, 1, 1])
with pytest.raises(ImportError, match="make_scorer comes from scikit-learn"):
    from fourfold.metrics import make_scorer
with pytest.raises(ImportError, match="pairwise comes from scikit-learn"):
    from fourfold.metrics.pairwise import cosine_similarity
assert not hasattr(metrics, "f1_scroe") and all(hasattr(metrics, name) for name in dir(metrics))
"""


def test_without_scikit_learn():
    done = subprocess.run([sys.executable, "-c", WITHOUT_SCIKIT_LEARN], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
