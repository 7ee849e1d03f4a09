"""The fewest subjects that meet a request."""

import math
from collections.abc import Callable
from functools import cache

from fourfold.base.bisection import bisect_whole
from fourfold.language import InputError
from fourfold.planning import auc, one_proportion, two_proportions
from fourfold.planning.outcomes import Limits
from fourfold.planning.request import Request
from fourfold.planning.textbook import textbook

MOST_SUBJECTS = 10**10
_FEWEST_COUNTED = 2  # expected in each class that counts


def power_of(request: Request, subjects: int) -> float:
    """The chance that so many subjects in each group meet the aim."""
    if request.is_auc:
        return auc.power(request, subjects)
    if request.against is None:
        return one_proportion.power(request, subjects)
    return two_proportions.power(request, subjects)


def expected_limits(request: Request, subjects: int) -> Limits:
    limits = auc.expected_limits if request.is_auc else one_proportion.expected_limits
    return limits(request, subjects)


def subjects_needed(request: Request) -> int:
    """The first size that is enough, and is followed by no size that falls short again.

    With whole counts, power drops with each further row until one more mistake is allowed.
    """
    step = 2 if request.is_auc and not request.prevalence else 1  # equal classes

    @cache
    def is_enough(steps: int) -> bool:
        if steps * step > MOST_SUBJECTS:
            raise InputError("plan.error.too_many", most=MOST_SUBJECTS)
        if request.power is None:
            return bool(expected_limits(request, steps * step).slack(request) >= 0)
        return power_of(request, steps * step) >= request.power

    too_few = math.ceil(_FEWEST_COUNTED / request.rarest / step) - 1
    stride = max(math.ceil(textbook(request).subjects / step) - too_few, 1)
    ahead = _sawtooth(request)
    while True:
        found = _first_after(too_few, stride, is_enough)
        later = (found + offset for offset in reversed(ahead))
        if (short := next((size for size in later if not is_enough(size)), None)) is None:
            return found * step
        too_few, stride = short, 1


def _first_after(too_few: int, stride: int, is_enough: Callable[[int], bool]) -> int:
    while not is_enough(enough := too_few + stride):
        too_few, stride = enough, 2 * stride
    return int(bisect_whole(lambda size: is_enough(int(size)), enough, too_few))


def _sawtooth(request: Request) -> range:
    """Which further sizes to look at: two teeth, each as long as it takes to expect a mistake."""
    if request.is_auc or request.clusters or request.power is None:
        return range(0)
    if request.against is not None:
        return range(1, 9) if request.counted == 1 else range(0)  # chance levels their small teeth
    critical = request.above or request.value
    length = math.ceil(2 / min(critical, 1 - critical) / request.counted)
    return range(1, length + 1, math.ceil(length / (500 if request.counted == 1 else 20)))
