"""Evaluate yes/no classifiers and diagnostic tests.

>>> import fourfold as ff
>>> ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)["感度"]
0.6666666666666666
"""

import concurrent.futures.thread  # noqa: F401 (Polars needs it, and it cannot load once main ends)
from importlib import import_module
from typing import TYPE_CHECKING

from fourfold import forks  # noqa: F401 (it has to see every fork)

if TYPE_CHECKING:
    from fourfold.analysis.bands import Band
    from fourfold.analysis.groups.auc import roc_auc_by
    from fourfold.analysis.groups.breakdown import BetweenGroups, Group
    from fourfold.analysis.matrix import ConfusionMatrix
    from fourfold.analysis.results import (  # fmt: skip
        Calibration,
        Comparison,
        Curves,
        Data,
        Model,
        Note,
        Threshold,
    )
    from fourfold.analysis.sweep import DetCurve, PrecisionRecallCurve, RocCurve, Sweep
    from fourfold.description import ColumnDescription, Description, describe
    from fourfold.evaluation import choose_threshold, evaluate, evaluate_counts, evaluate_rates
    from fourfold.language import InputError
    from fourfold.language.choices import Choice
    from fourfold.learn import Explanation, explain
    from fourfold.planning.arguments import sample_size
    from fourfold.planning.plan import SampleSize
    from fourfold.present.records.loading import load
    from fourfold.present.result import Result
    from fourfold.stats.benefit import DecisionCurve, Gains
    from fourfold.stats.estimate import Estimate

__version__ = "0.1.0"

__all__ = [
    "Band",
    "BetweenGroups",
    "Calibration",
    "Choice",
    "ColumnDescription",
    "Comparison",
    "ConfusionMatrix",
    "Curves",
    "Data",
    "DecisionCurve",
    "Description",
    "DetCurve",
    "Estimate",
    "Explanation",
    "Gains",
    "Group",
    "InputError",
    "Model",
    "Note",
    "PrecisionRecallCurve",
    "Result",
    "RocCurve",
    "SampleSize",
    "Sweep",
    "Threshold",
    "choose_threshold",
    "describe",
    "evaluate",
    "evaluate_counts",
    "evaluate_rates",
    "explain",
    "load",
    "roc_auc_by",
    "sample_size",
]  # fmt: skip

# Names load on first use, so that `fourfold.metrics` and `fourfold --help` start quickly.
_MODULES = {
    "analysis.bands": "Band",
    "analysis.matrix": "ConfusionMatrix",
    "analysis.groups.auc": "roc_auc_by",
    "analysis.groups.breakdown": "BetweenGroups Group",
    "analysis.results": "Calibration Comparison Curves Data Model Note Threshold",
    "analysis.sweep": "DetCurve PrecisionRecallCurve RocCurve Sweep",
    "evaluation": "choose_threshold evaluate evaluate_counts evaluate_rates",
    "description": "ColumnDescription Description describe",
    "language": "InputError",
    "language.choices": "Choice",
    "learn": "Explanation explain",
    "planning.arguments": "sample_size",
    "planning.plan": "SampleSize",
    "present.records.loading": "load",
    "present.result": "Result",
    "stats.benefit": "DecisionCurve Gains",
    "stats.estimate": "Estimate",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("fourfold.metrics")
        for module, names in _MODULES.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(f"fourfold.{module}"), name)
                return value
        raise AttributeError(f"module 'fourfold' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "metrics"]
