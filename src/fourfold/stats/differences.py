"""Differences between two models: intervals, tests and Holm's adjustment."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.stats.effects import NO_EFFECT, DesignEffect
from fourfold.stats.estimate import Estimate, Inference


class Difference(NamedTuple):
    estimate: Estimate
    p_value: float
    test: str
    p_floor: float = 0  # from a second test that a verdict must pass too

    @property
    def p_cautious(self) -> float:
        """What a verdict rests on."""
        return float(np.maximum(self.p_value, self.p_floor))


def correlation_of(a: Numeric, b: Numeric, of_difference: Numeric) -> float:
    """From the variances of two estimates and of their difference: (a + b − d) / 2√(ab)."""
    errors = math.sqrt(a) * math.sqrt(b)
    return max(min(float(a + b - of_difference) / 2 / errors, 1), -1) if errors > 0 else 0


def mover_distance(
    x: Numeric, y: Numeric, correlation: Numeric, gap: Numeric | None = None
) -> Array:
    """√(x² + y² − 2rxy) = √((1 − r)(x² + y²) + r(x − y)²), where ``gap`` stands in for x − y."""
    unequal = x - y if gap is None else gap
    square = (1 - correlation) * (x * x + y * y) + correlation * unequal**2
    distance: Array = np.sqrt(np.maximum(square, 0))
    return distance


def square_and_add(
    a: Estimate,
    b: Estimate,
    correlation: float,
    inference: Inference,
    gap: float | None = None,
    *,
    effect: DesignEffect = NO_EFFECT,
    ideal: float | None = None,
) -> Difference:
    """The difference's interval from each model's own (MOVER, Zou and Donner 2008).

    ``mover_distance`` combines the distances from each value to the limit that matters.
    The test (ours) reads the distance on the side of zero as z standard errors, or as t for the
    difference's design ``effect``.

    Which is nearer an ``ideal`` depends on the sign of a + b − 2 ideal too, which is also tested.
    """
    difference = a.value - b.value
    down = float(mover_distance(a.value - a.low, b.high - b.value, correlation, gap))
    up = float(mover_distance(a.high - a.value, b.value - b.low, correlation, gap))
    reason, method = a.reason or b.reason, inference.design.named("mover")
    estimate = Estimate.of(difference, difference - down, difference + up, method, reason)
    error = (down if difference > 0 else up) / float(effect.critical_value(inference.tail))
    found = Difference(estimate, effect.p_value(difference, error), method)
    if ideal is None:
        return found
    mirrored = Estimate(2 * ideal - b.value, 2 * ideal - b.high, 2 * ideal - b.low)
    of_sum = square_and_add(a, mirrored, -correlation, inference, effect=effect)
    return found._replace(p_floor=of_sum.p_value)


def welch(variances: Sequence[Array], rows: Sequence[Array]) -> DesignEffect:
    """Student's t for a difference of separate samples, with (Σv)² / Σ(v² / (n − 1)) degrees."""
    shares = (ratio(v**2, n - 1) for v, n in zip(variances, rows, strict=True))
    return DesignEffect(freedom=ratio(sum(variances) ** 2, sum(shares)))


def holm(p_values: Sequence[float], weights: Sequence[float], total: float) -> list[float]:
    """Adjusted so that the chance of any false alarm stays at the level (Holm 1979, weighted).

    In order of p / weight, each p is multiplied by the weight not yet passed, over its own.
    ``total`` may include the weights of tests that were not made. NaN is passed over.

    >>> holm([0.04, 0.01, 0.5], [1, 1, 1], 3), holm([0.02, 0.02], [3, 1], 6)
    ([0.08, 0.03, 0.5], [0.04, 0.06])
    """
    adjusted, largest = list(p_values), 0.0
    ranked = sorted((p / weights[place], place) for place, p in enumerate(p_values) if p == p)
    for per_weight, place in ranked:
        adjusted[place] = largest = min(max(largest, total * per_weight), 1.0)
        total -= weights[place]
    return adjusted
