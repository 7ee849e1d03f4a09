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
    from fourfold.analysis.matrix import ConfusionMatrix
    from fourfold.analysis.results import Estimate
    from fourfold.analysis.sweep import Sweep
    from fourfold.evaluation import (
        Result,
        choose_threshold,
        evaluate,
        evaluate_counts,
        evaluate_rates,
        roc_auc_by,
    )
    from fourfold.language import InputError
    from fourfold.learn import explain

__version__ = "0.1.0"

__all__ = [
    "ConfusionMatrix",
    "Estimate",
    "InputError",
    "Result",
    "Sweep",
    "choose_threshold",
    "evaluate",
    "evaluate_counts",
    "evaluate_rates",
    "explain",
    "roc_auc_by",
]

# Names load on first use, so that `fourfold.metrics` and `fourfold --help` start quickly.
_HOMES = {
    "ConfusionMatrix": "analysis.matrix",
    "Estimate": "analysis.results",
    "InputError": "language",
    "Sweep": "analysis.sweep",
    "explain": "learn",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("fourfold.metrics")
        if name not in __all__:
            raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
        value = getattr(import_module(f"fourfold.{_HOMES.get(name, 'evaluation')}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "metrics"]
