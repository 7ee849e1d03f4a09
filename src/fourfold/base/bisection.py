"""Finding where a condition stops holding, for one number or for an array of them at once.

The condition ``holds`` from ``inside`` up to some point, and fails from there to ``outside``, which
may lie on either side. Both ends are taken on trust.
"""

from collections.abc import Callable

import numpy as np

from fourfold.base.arrays import Array, Mask, Numeric

_HALVINGS = 42  # which leave 2e-13 of the distance


def bisect(
    holds: Callable[[Array], Mask | bool],
    inside: Numeric,
    outside: Numeric,
    halvings: int = _HALVINGS,
) -> Array:
    """The last number at which it holds.

    >>> bisect(lambda x: x * x < 2, 0, 2).round(6)
    np.float64(1.414214)
    """
    inside, outside = np.asarray(inside), np.asarray(outside)
    for _ in range(halvings):
        middle = (inside + outside) / 2
        held = holds(middle)
        inside, outside = np.where(held, middle, inside), np.where(held, outside, middle)
    return inside


def bisect_whole(holds: Callable[[Array], Mask | bool], inside: Numeric, outside: Numeric) -> Array:
    """The last whole number at which it holds.

    >>> bisect_whole(lambda n: n * n >= np.array([50, 0]), np.array([100, 100]), -1)
    array([8, 0])
    """
    inside, outside = np.asarray(inside), np.asarray(outside)
    while True:
        middle = (inside + outside) // 2
        if not np.any(is_open := (middle != inside) & (middle != outside)):
            return inside
        middle = np.where(is_open, middle, inside)
        held = holds(middle)
        inside, outside = np.where(held, middle, inside), np.where(held, outside, middle)
