"""A drop-in for ``sklearn.metrics``: the same names, arguments and values, 0/0 included.

The functions listed here compute two classes themselves, and never guess the positive one. More
classes, and every other name, go to scikit-learn if it is installed.

>>> from fourfold.metrics import roc_auc_score
>>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fourfold.metrics import _scikit_learn
from fourfold.metrics._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from fourfold.metrics._per_class import (
    f1_score,
    fbeta_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from fourfold.metrics._points import (
    calibration_error,
    calibration_intercept,
    calibration_slope,
    partial_auc_score,
    precision_at_recall,
    precision_at_top,
    recall_at_fpr,
    recall_at_precision,
    recall_at_top,
    specificity_at_recall,
)
from fourfold.metrics._predictions import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    confusion_matrix,
    matthews_corrcoef,
)
from fourfold.metrics._report import classification_report
from fourfold.metrics._scores import (
    average_precision_score,
    brier_score_loss,
    log_loss,
    roc_auc_score,
)

__all__ = [
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "calibration_error",
    "calibration_intercept",
    "calibration_slope",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "npv_score",
    "partial_auc_score",
    "precision_at_recall",
    "precision_at_top",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_at_fpr",
    "recall_at_precision",
    "recall_at_top",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "specificity_at_recall",
    "specificity_score",
]

OWN_FUNCTIONS = tuple(__all__)
if not TYPE_CHECKING:
    del __all__  # so that `import *` asks __getattr__, and gets scikit-learn's names too


def __getattr__(name: str) -> Any:
    if name == "UndefinedMetricWarning":
        return _scikit_learn.warning_category(may_import=True)
    if name == "__all__":
        names = {*OWN_FUNCTIONS, "UndefinedMetricWarning"}
        if _scikit_learn.is_installed():
            names.update(_scikit_learn.public_names(_scikit_learn.their_module(name)))
        return sorted(names)
    is_known = name in _scikit_learn.OTHER_NAMES.split()
    if is_known or (not name.startswith("_") and _scikit_learn.is_installed()):
        with suppress(AttributeError):
            return getattr(_scikit_learn.their_module(name), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    others = _scikit_learn.OTHER_NAMES.split() if _scikit_learn.is_installed() else []
    return [*OWN_FUNCTIONS, "UndefinedMetricWarning", *others]
