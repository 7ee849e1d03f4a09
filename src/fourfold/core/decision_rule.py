"""A threshold and the side of it that is predicted positive."""

import math
import operator
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import BFLOAT16, Array, DType, Mask, Score
from fourfold.language import InputError, Quoted
from fourfold.language.text import fold

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SIGNS = str.maketrans({"≥": ">=", "≧": ">=", "≤": "<=", "≦": "<=", "−": "-"})
_BFLOAT16_DIGITS = 8  # binary ones
_SHORT_DIGITS = 7  # a score of at most this many digits is printed as it is


def plain_signs(text: str) -> str:
    """``text`` folded, with ≥ and the like as they are typed in ASCII."""
    return fold(text).translate(_SIGNS)


class DecisionRule(NamedTuple):
    """A row is predicted positive where ``score sign value``, such as ``score >= 0.5``."""

    value: float
    sign: str

    @classmethod
    def of(cls, threshold: object, lower_is_positive: bool) -> "DecisionRule":
        """From a number, or from text as results print it, such as ``"0.5"`` or ``">0.98"``."""
        value, sign = threshold, "<=" if lower_is_positive else ">="
        if isinstance(threshold, str):
            typed, number = re.findall(r"^([<>]=?)?\s*(.*)", plain_signs(threshold))[0]
            if typed and typed[0] != sign[0]:
                raise InputError("input.threshold_direction", value=Quoted(threshold), rule=sign)
            sign = typed or sign
            try:
                value = int(number) if number.lstrip("+-").isdigit() else float(number)
            except ValueError:
                value = None
        elif getattr(threshold, "shape", None) == () and hasattr(threshold, "item"):
            value = threshold.item()  # a NumPy scalar, or an array or tensor of one value
        if not isinstance(value, Real) or value != value:
            raise InputError("input.bad_threshold", value=Quoted(threshold))
        return cls(int(value) if isinstance(value, Integral) else float(value), sign)

    def cast_to(self, dtype: DType) -> "DecisionRule":
        """For bfloat16 scores, the nearest threshold of that type. NumPy casts to the others."""
        if dtype.metadata != BFLOAT16.metadata or not math.isfinite(self.value):
            return self
        fraction, exponent = math.frexp(self.value)
        digits = round(fraction * 2**_BFLOAT16_DIGITS)
        return DecisionRule(math.ldexp(digits, exponent - _BFLOAT16_DIGITS), self.sign)

    def flags(self, scores: Array) -> Mask:
        """Which of the scores are predicted positive."""
        bound = self.cast_to(scores.dtype).value
        if scores.dtype.kind == "f":
            with np.errstate(over="ignore"):
                bound = scores.dtype.type(bound)
        elif abs(bound) != math.inf:  # compared as integers, which floats would round
            bound = math.ceil(bound) if self.sign in (">=", "<") else math.floor(bound)
        flagged: Mask = COMPARISONS[self.sign](scores, bound)
        return flagged


def threshold_text(score: Score, beyond: Score | None = None) -> str:
    """A short number that flags the same rows as ``score``, if ``beyond`` is the next score.

    >>> threshold_text(np.float64(0.523412341234), np.float64(0.523398))
    '0.5234'
    >>> threshold_text(np.float32(0.1))
    '0.1'
    """
    text = str(score).removesuffix(".0")
    exact = Decimal(text)
    if beyond is None or beyond == score or not isinstance(score, np.floating):
        return text
    if len(exact.as_tuple().digits) <= _SHORT_DIGITS:
        return text
    rounding = ROUND_FLOOR if beyond < score else ROUND_CEILING
    for digits in range(4, len(exact.as_tuple().digits)):
        short = float(Context(digits, rounding).plus(exact))
        with np.errstate(over="ignore"):
            typed = type(score)(short)
        if beyond < typed <= score or score <= typed < beyond:
            return str(short).removesuffix(".0")
    return text
