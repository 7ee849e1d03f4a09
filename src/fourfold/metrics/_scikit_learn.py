"""The one place that turns to scikit-learn: for its other names, and for more than two classes.

It is imported only then, because that takes about a second.
"""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import wraps
from importlib.util import find_spec
from types import ModuleType
from typing import ParamSpec, TypeVar, cast

from fourfold.inputs.arrays import check_indexes
from fourfold.inputs.tensors import as_numpy, as_scalar
from fourfold.language import InputError, say
from fourfold.metrics._beyond import is_beyond_two_classes

P = ParamSpec("P")
T = TypeVar("T")

# Where scikit-learn is absent, these tell one of its names from a typing error.
OTHER_NAMES = """
    adjusted_mutual_info_score adjusted_rand_score calinski_harabasz_score check_scoring cluster
    completeness_score ConfusionMatrixDisplay consensus_score coverage_error d2_absolute_error_score
    d2_brier_score d2_log_loss_score d2_pinball_score d2_tweedie_score davies_bouldin_score
    dcg_score DetCurveDisplay DistanceMetric euclidean_distances explained_variance_score
    fowlkes_mallows_score get_scorer get_scorer_names hamming_loss hinge_loss
    homogeneity_completeness_v_measure homogeneity_score label_ranking_average_precision_score
    label_ranking_loss make_scorer max_error mean_absolute_error mean_absolute_percentage_error
    mean_gamma_deviance mean_pinball_loss mean_poisson_deviance mean_squared_error
    mean_squared_log_error mean_tweedie_deviance median_absolute_error metric_at_thresholds
    multilabel_confusion_matrix mutual_info_score nan_euclidean_distances ndcg_score
    normalized_mutual_info_score pair_confusion_matrix pairwise pairwise_distances
    pairwise_distances_argmin pairwise_distances_argmin_min pairwise_distances_chunked
    pairwise_kernels PrecisionRecallDisplay PredictionErrorDisplay r2_score rand_score
    RocCurveDisplay root_mean_squared_error root_mean_squared_log_error silhouette_samples
    silhouette_score top_k_accuracy_score v_measure_score zero_one_loss
"""


class UndefinedMetricWarning(UserWarning):
    """A metric came out as 0/0. This stands in where scikit-learn's class is not loaded."""


def is_installed() -> bool:
    return find_spec("sklearn") is not None


def warning_category(*, may_import: bool = False) -> type[UserWarning]:
    """scikit-learn's own class. Until that is loaded, no filter can name it."""
    if not (sys.modules.get("sklearn.exceptions") or (may_import and is_installed())):
        return UndefinedMetricWarning
    import sklearn.exceptions

    return cast(type[UserWarning], sklearn.exceptions.UndefinedMetricWarning)


def their_module(needed_for: str) -> ModuleType:
    if not is_installed():
        raise ImportError(say("metrics.name_needs_scikit_learn", name=needed_for), name="sklearn")
    import sklearn.metrics

    return cast(ModuleType, sklearn.metrics)


def public_names(module: ModuleType) -> list[str]:
    """What ``import *`` takes from it."""
    return [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]


def forwarded(submodule: str) -> Callable[[str], object]:
    """A module's ``__getattr__``, which gives the names of one of ``sklearn.metrics``."""
    module = getattr(their_module(submodule), submodule)

    def attribute(name: str) -> object:
        if name == "__all__":
            return public_names(module)
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(module, name)

    return attribute


def or_scikit_learn(function: Callable[P, T]) -> Callable[P, T]:
    """Pass on what ``function`` refuses for having more than two classes. Other refusals stand."""

    @wraps(function)
    def either(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except InputError as error:
            arguments = inspect.signature(function).bind(*args, **kwargs).arguments
            if not is_beyond_two_classes(arguments):
                raise
            refusal = error
        return cast(T, _pass_on(function.__name__, arguments, refusal))

    return either


def _pass_on(name: str, arguments: Mapping[str, object], refusal: InputError) -> object:
    if not is_installed():
        raise InputError("metrics.input_needs_scikit_learn", problem=refusal.message)
    given = {key: as_numpy(value) for key, value in arguments.items() if key != "pos_label"}
    if arguments.get("pos_label") is not None:
        given["pos_label"] = as_scalar(arguments["pos_label"])
    theirs = _their_function(name)
    if not given.keys() <= inspect.signature(theirs).parameters.keys():
        raise refusal  # leaving out a pos_label would answer another question
    check_indexes(given.items())
    return theirs(**given)


def _their_function(name: str) -> Callable[..., object]:
    """From where it is defined, since a program may have put ours into ``sklearn.metrics``."""
    metrics = their_module(name)
    homes = [getattr(metrics, home, None) for home in ("_classification", "_ranking")]
    found = next(getattr(home, name) for home in (*homes, metrics) if hasattr(home, name))
    return cast(Callable[..., object], found)
