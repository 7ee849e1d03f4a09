"""Every metric by its key, and finding one by any of its names."""

import math
import re
from collections.abc import Iterable

from fourfold.core.decision_rule import plain_signs
from fourfold.core.definitions import COUNT_METRICS, Metric, f_beta
from fourfold.language import Message
from fourfold.language.terms import find_term, term_name
from fourfold.stats.scores.auc import AUC, GINI
from fourfold.stats.scores.average_precision import AVERAGE_PRECISION
from fourfold.stats.scores.ks import KS
from fourfold.stats.scores.losses import BRIER, LOG_LOSS
from fourfold.stats.scores.metric import ScoreMetric

SCORE_METRICS: dict[str, ScoreMetric] = {
    metric.key: metric for metric in (AUC, AVERAGE_PRECISION, GINI, KS, BRIER, LOG_LOSS)
}
METRICS: dict[str, Metric] = {**COUNT_METRICS, **SCORE_METRICS}
COST = Metric(key="cost", high=math.inf, better="lower")  # its formula comes with the costs

_F_BETA = re.compile(r"f_?([0-9]{1,6}(?:[._][0-9]+)?)")


def find_metric(name: str, among: Iterable[str] = METRICS) -> Metric:
    """The metric with this name or alias. Any F-beta, such as ``f1.5``, has a name too."""
    if beta := _F_BETA.fullmatch(plain_signs(str(name))):
        metric = f_beta(float(beta[1].replace("_", ".")))
        return COUNT_METRICS.get(metric.key.replace(".", "_"), metric)
    known = {**{key: METRICS[key] for key in among}, COST.key: COST}
    return known[name if name in known else find_term(name, known)]


def metric_name(key: str) -> Message:
    """The name of a metric, be it a defined one, an F-beta or the expected cost."""
    is_term = key in METRICS or key == COST.key
    return term_name(key) if is_term else Message("choice.f_beta", beta=key[1:])
