"""docs/integrations.md runs against the real libraries, and so do tensors as arguments."""

import importlib
import os

import numpy as np
import pytest

import fourfold as ff
from fourfold import metrics
from tests.test_docs import INTEGRATIONS, run_python_examples

pytestmark = pytest.mark.xdist_group("integrations")  # so that one process imports them
Y, S = np.array([1, 0, 1, 0, 1, 0]), np.array([0.9, 0.1, 0.8, 0.6, 0.4, 0.2])


def library(name):
    """From the extra `integrations`."""
    if os.environ.get("FOURFOLD_REQUIRE_ALL"):
        return importlib.import_module(name)
    return pytest.importorskip(name)


def test_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "runs").as_uri())
    for name in ("lightgbm", "xgboost", "mlflow", "torch"):
        library(name)
    run_python_examples(INTEGRATIONS)
    assert len(list(tmp_path.glob("runs/**/artifacts/report.html"))) == 1


@pytest.fixture(params=["tensor", "on another device"])
def held(request):
    """Puts NumPy's values where NumPy cannot read them."""
    if request.param == "tensor":
        torch = library("torch")
        return lambda values: torch.tensor(values, requires_grad=np.asarray(values).dtype == float)
    xp = library("array_api_strict")
    return lambda values: xp.asarray(values, device=xp.Device("device1"))


@pytest.mark.parametrize(
    ("function", "arguments", "options"),
    [
        (metrics.f1_score, (Y, S > 0.5), {"labels": [1, 0], "average": "macro"}),
        (metrics.precision_score, (Y, S > 0.3), {"pos_label": 0}),
        (metrics.confusion_matrix, (Y, S > 0.3), {"labels": [1, 0], "sample_weight": S}),
        (metrics.class_likelihood_ratios, (Y, S > 0.5), {"labels": [1, 0]}),
        (metrics.roc_auc_score, (Y[:, None], S[:, None]), {"pos_label": 0}),
        (metrics.log_loss, (Y, np.column_stack([1 - S, S])), {"labels": [0, 1]}),
        (metrics.log_loss, (np.arange(3), np.full((3, 3), 1 / 3)), {}),
    ],
)
def test_arguments_count_as_their_numpy_values(held, function, arguments, options):
    moved = {name: v if isinstance(v, str) else held(v) for name, v in options.items()}
    np.testing.assert_equal(
        function(*map(held, arguments), **moved), function(*arguments, **options)
    )


def test_evaluate(held):
    columns = {"y": Y, "s": S, "site": np.array([1, 1, 2, 2, 3, 3])}

    def result(hold):
        data = {name: hold(values) for name, values in columns.items()}
        return ff.evaluate("y", "s", data=data, by="site", where="site<3", pos_label=hold(0))

    assert result(held).to_dict() == result(lambda values: values).to_dict()


def test_a_list_of_tensors():
    scores = library("torch").tensor(S, requires_grad=True)
    assert metrics.roc_auc_score(Y, list(scores)) == 8 / 9
