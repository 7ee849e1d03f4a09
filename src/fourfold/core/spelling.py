"""A metric's formula as text, found by running the formula on symbols."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.base.counts import CELLS
from fourfold.core.definitions import CountMetric

_SUM, _QUOTIENT, _PRODUCT, _ATOM = range(4)


@dataclass(frozen=True)
class _Term:
    text: str
    binding: int = _ATOM

    def _within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def __add__(self, other: "_Term") -> "_Term":
        return _Term(f"{self.text} + {other.text}", _SUM)

    def __sub__(self, other: "_Term") -> "_Term":
        return _Term(f"{self.text} - {other._within(_QUOTIENT)}", _SUM)

    def __mul__(self, other: "_Term") -> "_Term":
        return _Term(f"{self._within(_PRODUCT)} × {other._within(_PRODUCT)}", _PRODUCT)

    def __rmul__(self, factor: float) -> "_Term":
        return self if factor == 1 else _Term(f"{factor:g}") * self

    def __truediv__(self, other: "_Term | int") -> "_Term":
        below = other._within(_ATOM) if isinstance(other, _Term) else other
        return _Term(f"{self._within(_PRODUCT)} / {below}", _QUOTIENT)

    def __pow__(self, exponent: float) -> "_Term":
        return _Term(f"√({self.text})" if exponent == 0.5 else f"{self._within(_ATOM)}^{exponent}")


def spell(metric: CountMetric, cells: Sequence[object] = ("TP", "FP", "FN", "TN")) -> str:
    """The formula written with ``cells``: names, counts or placeholders.

    >>> from fourfold.core.definitions import COUNT_METRICS
    >>> spell(COUNT_METRICS["f1"])
    '2 × TP / (2 × TP + FP + FN)'
    >>> spell(COUNT_METRICS["recall"], (50, 10, 25, 75))
    '50 / (50 + 25)'
    """
    return metric.formula(*(_Term(str(cell)) for cell in cells)).text


def roles_of(metric: CountMetric) -> dict[str, tuple[str, ...]]:
    """The cells above and below the line, or those used where there is no single line.

    >>> from fourfold.core.definitions import COUNT_METRICS
    >>> roles_of(COUNT_METRICS["f1"])
    {'numerator': ('tp',), 'denominator': ('tp', 'fp', 'fn')}
    """
    formula = outside = spell(metric, CELLS)
    while bracket := re.search(r"\([^()]*\)", outside):
        outside = outside.replace(bracket[0], "_" * len(bracket[0]))
    if outside.count("/") != 1 or outside.endswith("/ 2"):
        sides = {"used": formula}
    else:
        line = outside.index("/")
        sides = {"numerator": formula[:line], "denominator": formula[line:]}
    return {role: tuple(cell for cell in CELLS if cell in side) for role, side in sides.items()}
