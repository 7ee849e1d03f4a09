"""What the functions share: scikit-learn's order of labels, and the warnings."""

import math
import sys
import warnings
from collections.abc import Collection, Hashable, Iterable
from typing import TypeAlias

import numpy as np

from fourfold.base.arrays import ColumnLike
from fourfold.base.counts import Weights
from fourfold.base.rows import Rows
from fourfold.inputs.arrays import plain_weights, plainly_valid
from fourfold.inputs.labels import SOME_LABEL, distinct_labels, label_key, opposite_label
from fourfold.inputs.options import ScikitLearnReading
from fourfold.inputs.reader import read_sample
from fourfold.inputs.roles import LABEL, SCORE, WEIGHT
from fourfold.inputs.tables import array_columns
from fourfold.inputs.tensors import as_numpy, as_scalar
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.metrics._scikit_learn import warning_category

Labels: TypeAlias = Collection[object]


def warn(message: Message, category: type[Warning] | None = None) -> None:
    """By default of an undefined value. Messages begin as scikit-learn's do, for users' filters."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back  # blame the caller's line, not ours
    warnings.warn(message.text(), category or warning_category(), stacklevel=level)


def warn_undefined(name: str, reason: Message, instead: float = math.nan) -> None:
    warn(Message("metrics.undefined", metric=name, reason=reason, value=instead))


def given_labels(labels: Labels) -> list[object]:
    """The argument ``labels`` as plain values, whatever holds them."""
    if isinstance(labels, str) or not (values := [*map(as_scalar, as_numpy(labels))]):
        raise InputError("metrics.no_labels", option=Option("labels"))
    return values


def check_spellings(values: Iterable[object], *, among_many: bool) -> None:
    """Refuse "Yes" beside "yes": one label to Fourfold, and two classes to scikit-learn.

    Without ``among_many``, scikit-learn has no answer for three, so ours cannot differ from it.
    """
    texts = {value for value in values if isinstance(value, str)}
    if len(texts) < 2 or (len(texts) > 2 and not among_many):
        return
    spellings: dict[Hashable, str] = {}
    for text in sorted(texts):
        if (first := spellings.setdefault(label_key(text), text)) != text:
            raise InputError("metrics.two_spellings", labels=Listing([first, text]))


def in_order(values: Iterable[object]) -> list[object]:
    """The labels as scikit-learn sorts them. Half of a known pair brings the other half."""
    labels = list(distinct_labels(value for value in values if value is not None).values())
    if len(labels) == 1 and (other := opposite_label(labels[0])) is not None:
        labels.append(other)
    try:
        return sorted(labels)  # type: ignore[type-var]  # whether they can be is what is tried
    except TypeError:
        return sorted(labels, key=str)


def scored_rows(
    y_true: ColumnLike,
    y_score: ColumnLike | None,
    pos_label: object,
    sample_weight: ColumnLike | None,
    *,
    squares: bool = False,
    is_curve: bool = False,
) -> Rows:
    """Checked rows whose scores are known to speak of the positive class.

    Without ``squares``, which most values do not need, the weights are taken as counts of rows.
    """
    if pos_label is None and (actual := plainly_valid(y_true, y_score)) is not None:
        if sample_weight is None:
            return Rows(np.asarray(y_score), actual)
        if (mass := plain_weights(sample_weight, len(actual))) is not None:
            return Rows(np.asarray(y_score), actual, Weights(mass, mass if squares else None))
    options = ScikitLearnReading(pos_label=pos_label)
    columns = array_columns({LABEL: y_true, SCORE: y_score, WEIGHT: sample_weight})
    sample, totals = read_sample(columns, options)
    # scikit-learn's curves take a named class against all the others.
    found = LABEL.of(columns)[0].values
    check_spellings([*found, pos_label], among_many=is_curve and pos_label is not None)
    if pos_label is None and found != [0, 1]:
        # A scorer passes the probability of the label that sorts last, which may be the negative.
        # To scikit-learn, a label counts even if its rows weigh nothing.
        labels = in_order(found if len(found) <= 2 else totals.labels.values())
        options.check_truth("y_true", distinct_labels(labels), "y_true")
        if not options.is_positive(labels[-1]):
            raise InputError(
                "input.positive_sorts_first",
                labels=Listing(labels),
                last=Quoted(labels[-1]),
                option=Option("pos_label", SOME_LABEL),
            )
    weights = sample.weights if squares else sample.weights and Weights(sample.weights.mass)
    return Rows(sample.scores[0], sample.actual, weights)
