"""What a model does where positives are as common as they will be in use."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Evaluation, Model
from fourfold.base.arrays import Array
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.count_intervals import value_of
from fourfold.stats.proportions import at_prevalence
from fourfold.stats.registry import metric_of
from fourfold.stats.scores.metric import ProbabilityMetric


class NaturalFrequencies(NamedTuple):
    """Whole numbers of people in a crowd."""

    crowd: int
    ill: int
    flagged: int
    tp: int
    fn: int


def natural_frequencies(model: Model, prevalence: float) -> NaturalFrequencies:
    """In a crowd of 10,000, or the least power of ten that holds some thirty positives."""
    crowd = 10 ** min(max(4, math.ceil(1.5 - math.log10(prevalence))), 12)
    # A threshold that was chosen from the data flatters the rates that were observed at it.
    cells = at_prevalence(model.expected_counts, prevalence).cells
    tp, fp = (round(crowd * float(cell / cells.total())) for cell in (cells.tp, cells.fp))
    ill = max(round(crowd * prevalence), tp)
    return NaturalFrequencies(crowd=crowd, ill=ill, flagged=tp + fp, tp=tp, fn=ill - tp)


def precision_at(prevalence: Array, lr_positive: float) -> Array:
    """Bayes' rule: the odds after a positive result are p / (1 − p) × LR+."""
    with np.errstate(divide="ignore"):
        precision: Array = 1 / (1 + (1 - prevalence) / (prevalence * lr_positive))
    return precision


def follows_prevalence(key: str) -> bool:
    """Whether a given prevalence rescales the metric. Those of probabilities stay as observed."""
    metric = metric_of(key)
    return metric.depends_on_prevalence and not isinstance(metric, ProbabilityMetric)


def cells_in_use(evaluation: Evaluation, counts: Counts) -> Cells:
    """The cells rescaled to the evaluation's prevalence, if it was given one."""
    return at_prevalence(counts, evaluation.options.methods.prevalence).cells


def values_in_use(evaluation: Evaluation, key: str, counts: Counts) -> Array:
    """A metric of these matrices, likewise."""
    return np.asarray(value_of(COUNT_METRICS[key], counts, evaluation.options.methods.prevalence))
