"""Whether another threshold would serve a model much better than the one in use."""

from typing import Literal, NamedTuple

from fourfold.analysis.results import Model
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.choice import Point
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.scores.auc import AUC

_MUCH = 0.1  # in recall + specificity


class OtherThreshold(NamedTuple):
    """The threshold with the highest Youden index. It was picked on the rows that it counts."""

    point: Point
    shown: str  # in the user's words, if the score is in grades
    gain: Literal["small", "doubtful", "large"]


def other_threshold(model: Model) -> OtherThreshold | None:
    """Only beside a default or given threshold. Any other was chosen, and perhaps for another goal.

    A gain is large if it is at least 0.1, and the other threshold's interval lies above the index
    in use. That is a screen and no test: the best of many thresholds is flattered.
    """
    if not (model.curves and model.threshold and "youden" in model.curves.landmarks):
        return None
    is_fixed = model.threshold.chosen_by in ("default", "given")
    if not is_fixed or model.optimism or model.derivation or model.money:
        return None
    if not model.metrics[AUC.key].low > 0.5:  # then the scores are at fault, and not the threshold
        return None
    point, in_use = model.curves.landmarks["youden"], model.metrics["youden"].value
    best = count_estimate(COUNT_METRICS["youden"], point.counts, model.inference)
    grades = model.threshold.grades or {}
    shown = next((g for g, at in grades.items() if at == point.decision_rule.value), point.text)
    if best.value - in_use < _MUCH:
        return OtherThreshold(point, shown, "small")
    return OtherThreshold(point, shown, "large" if best.low > in_use else "doubtful")
