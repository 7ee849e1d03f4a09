"""The number that the usual normal approximation gives, which a reviewer may look for.

Every formula is n = ((z √V₀ + z_power √V) / distance)², with the variance V of one row at the
expected values and V₀ under the null hypothesis.
"""

import math
from typing import NamedTuple

from fourfold.planning.normal_scores import discordant, result_correlation
from fourfold.planning.request import Request
from fourfold.stats.proportions import z_of


class Textbook(NamedTuple):
    subjects: float  # in each group, before any drop out
    source: str  # a key of ``plan.source``


def textbook(request: Request) -> Textbook:
    if request.against is None:
        distance = request.within or request.value - (request.above or 0)
    else:
        distance = request.lead
    null, variance, source = (_of_auc if request.is_auc else _of_proportion)(request)
    z_power = z_of(1 - request.power) if request.power and not request.within else 0
    spread = z_of(request.methods.tail) * math.sqrt(null) + z_power * math.sqrt(variance)
    effect = request.clusters.textbook_effect if request.clusters else 1
    counted = request.classes.positives if request.is_auc else request.counted
    return Textbook(math.ceil((spread / distance) ** 2 * effect) / request.size / counted, source)


def _of_proportion(request: Request) -> tuple[float, float, str]:
    """V₀ and V for a row of the denominator."""
    own = request.value * (1 - request.value)
    if request.above:
        return request.above * (1 - request.above), own, "flahault"
    if request.against is None:
        return own, own, "buderer"
    a, b = request.pair
    if request.correlation is not None:
        null, source = sum(discordant(a, b, request.correlation)), "connor"
        variance = null - (a - b) ** 2
    else:
        null, source = (a + b) * (1 - (a + b) / 2), "fleiss"
        variance = a * (1 - a) + b * (1 - b)
    return (variance, variance, "blackwelder") if request.margin else (null, variance, source)


def _of_auc(request: Request) -> tuple[float, float, str]:
    """V₀ and V for a positive with its share of the negatives."""
    positives, negatives = request.classes.classes

    def hanley(auc: float) -> float:
        q1, q2 = auc / (2 - auc), 2 * auc**2 / (1 + auc)
        return q1 - auc**2 + (q2 - auc**2) * positives / negatives

    if request.against is None:
        return hanley(request.above or request.value), hanley(request.value), "hanley"
    a, b = request.pair
    correlation = result_correlation(request.correlation or 0, a, b, is_auc=True)
    variance = hanley(a) + hanley(b) - 2 * correlation * math.sqrt(hanley(a) * hanley(b))
    return variance, variance, "hanley"
