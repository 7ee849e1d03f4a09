"""Telling a multi-class or multi-label problem from a mistake in a yes/no one."""

from collections.abc import Hashable, Mapping

import numpy as np

from fourfold.inputs.arrays import as_categories
from fourfold.inputs.labels import are_continuous, label_key
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError

_TRUTH, _PREDICTIONS, _SCORES = ("y_true", "y1"), ("y_pred", "y2"), ("y_score", "y_proba")


def is_beyond_two_classes(arguments: Mapping[str, object]) -> bool:
    """Whether these arguments of a metric have more than two classes, or several labels a row."""
    truth, predictions, scores = (
        next((as_numpy(arguments[name]) for name in names if name in arguments), None)
        for names in (_TRUTH, _PREDICTIONS, _SCORES)
    )
    if _width(truth) > 1 or _width(scores) > 2 or _width(predictions) > 2:
        return True
    try:
        actual = _classes(truth)
        predicted = _classes(predictions) if _width(predictions) == 1 else set()
    except InputError:
        return False
    if are_continuous(actual | predicted):
        return False
    if scores is not None:  # one score for many classes has to say which it speaks for
        return len(actual) > 2 and arguments.get("pos_label") is not None
    return len(actual | predicted) > 2 and not mixes_codings(actual, predicted)


def mixes_codings(actual: set[Hashable], predicted: set[Hashable]) -> bool:
    """0/1 beside −1/1 is two ways to write two classes, and not three classes."""
    return (actual, predicted) in (({0, 1}, {-1, 1}), ({-1, 1}, {0, 1}))


def _width(values: object) -> int:
    """How many values there are for each row. It is 0 for what is no array."""
    first_row = values[:1] if isinstance(values, list | tuple) else values
    try:
        shape = np.shape(first_row)  # type: ignore[call-overload]
    except ValueError:  # rows of different lengths
        return 0
    return int(np.prod(shape[1:])) if shape else 0


def _classes(values: object) -> set[Hashable]:
    return {label_key(value) for value in as_categories(values, "").values if value is not None}
