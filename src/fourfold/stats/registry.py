"""Every metric by its key, and finding one by any of its names."""

import math
import re
from collections.abc import Collection

from fourfold.core.decision_rule import plain_signs
from fourfold.core.definitions import COUNT_METRICS, Metric, f_beta
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.terms import find_term, meanings_of, term_name
from fourfold.stats.scores.auc import AUC, GINI
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION
from fourfold.stats.scores.ks import KS
from fourfold.stats.scores.losses import BRIER, LOG_LOSS
from fourfold.stats.scores.metric import ScoreMetric
from fourfold.stats.scores.partial_auc import PartialAuc

SCORE_METRICS: dict[str, ScoreMetric] = {
    metric.key: metric for metric in (AUC, AVERAGE_PRECISION, GINI, KS, BRIER, LOG_LOSS)
}
METRICS: dict[str, Metric] = {**COUNT_METRICS, **SCORE_METRICS}
COST = Metric(key="cost", high=math.inf, better="lower")  # its formula comes with the costs

# The metrics whose keys end in a bound on a rate, such as "@fpr=0.1".
_WITH_BOUND = {"partial_auc": PartialAuc.at}
TERMS = (*METRICS, *_WITH_BOUND)

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?"
_BOUND = re.compile(rf" *([^=]+?) *= *({NUMBER}) *(%?) *")
_F_BETA = re.compile(r"f_?([0-9]{1,6}(?:[._][0-9]+)?)")
_COMPLEMENTS = {"specificity": "fpr", "fnr": "recall"}


def find_metric(name: str, among: Collection[str] = TERMS) -> Metric:
    """The metric with this name or alias. Any F-beta, such as ``f1.5``, has a name too.

    >>> find_metric("感度").key, find_metric("pAUC@specificity=90%").key
    ('recall', 'partial_auc@fpr=0.1')
    """
    if beta := _F_BETA.fullmatch(plain_signs(str(name))):
        metric = f_beta(float(beta[1].replace("_", ".")))
        return COUNT_METRICS.get(metric.key.replace(".", "_"), metric)
    head, at, bound = str(name).replace("＠", "@").partition("@")
    known = {*among, COST.key}
    if not known.issuperset(keys := meanings_of(head)) and len(keys) == 1 and keys[0] in TERMS:
        raise InputError("choice.no_threshold", name=Quoted(head), option=Option("metrics", name))
    term = head if head in known else find_term(head, known)
    if term in _WITH_BOUND:
        return _WITH_BOUND[term](*_read_bound(name, term, bound))
    if at:
        raise InputError("choice.takes_no_bound", text=Quoted(name), name=term_name(term))
    return COST if term == COST.key else METRICS[term]


def _read_bound(name: str, term: str, text: str) -> tuple[str, float]:
    """The rate, which is "fpr" or "recall", and its bound."""
    match = _BOUND.fullmatch(plain_signs(text))
    rates = {*_COMPLEMENTS, *_COMPLEMENTS.values()}.intersection(
        meanings_of(match[1]) if match else ()
    )
    if not (match and rates):
        raise InputError("choice.needs_bound", text=Quoted(name), term=term)
    rate, bound = rates.pop(), float(match[2]) / (100 if match[3] else 1)
    if rate in _COMPLEMENTS:
        rate, bound = _COMPLEMENTS[rate], 1 - bound
    # Twelve places, as in the key, so that one key never stands for two metrics.
    if not 0 < round(bound, 12) < 1:
        raise InputError("choice.bad_bound", text=Quoted(name))
    return rate, round(bound, 12)


def metric_of(key: str) -> Metric:
    """The metric with this key in a result."""
    if key in METRICS:
        return METRICS[key]
    return f_beta(float(key.removeprefix("f"))) if key.startswith("f") else find_metric(key)


def no_such_metric(metric: Metric, model: str) -> InputError:
    needs = "counts"
    if isinstance(metric, ScoreMetric):
        needs = "probabilities" if metric.needs_probabilities else "scores"
    return InputError(f"input.no_such_metric.{needs}", metric=metric.name, model=Quoted(model))


def metric_name(key: str) -> Message:
    return metric_of(key).name
