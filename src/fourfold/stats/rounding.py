"""Round numbers among scores. Decimals hold every type of score exactly, huge integers too."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext

import numpy as np

_EXACT = Context(prec=60)  # the host program may have set a lower precision


def decimal_of(score: np.generic) -> Decimal:
    """A score as it is printed."""
    return Decimal(str(score))


def text_of(value: Decimal) -> str:
    """A number as a user would type it.

    >>> [text_of(Decimal(text)) for text in ("0.50", "2E+3", "-0", "1E-7", "-Infinity")]
    ['0.5', '2000', '0', '1e-07', '-inf']
    """
    if -1e20 < value < 1e20 and value == int(value):
        return str(int(value))
    return str(float(value))


def _units(width: Decimal) -> Iterator[Decimal]:
    """1, 2 and 5 times the powers of ten, from above ``width`` to a tenth of it or less."""
    power = width.adjusted() - 1
    return (Decimal(times).scaleb(power) for times in (100, 50, 20, 10, 5, 2, 1))


def roundest_between(one: Decimal, other: Decimal) -> Decimal:
    """The roundest number that lies strictly between two different, finite ones.

    >>> pairs = ("0.4713", "0.5291"), ("0.5291", "0.5613"), ("50", "49")
    >>> [text_of(roundest_between(*map(Decimal, pair))) for pair in pairs]
    ['0.5', '0.55', '49.5']
    """
    low, high = sorted((one, other))
    with localcontext(_EXACT):
        above = (((low / u).to_integral_value(ROUND_FLOOR) + 1) * u for u in _units(high - low))
        return next(value for value in above if value < high)


def round_ends(low: Decimal, high: Decimal) -> tuple[Decimal, Decimal]:
    """Round numbers just beyond a finite range, in units of a fifth to a half of its width.

    >>> [text_of(end) for end in round_ends(Decimal("0.013"), Decimal("0.97"))]
    ['0', '1']
    """
    with localcontext(_EXACT):
        width = high - low or abs(high) or Decimal(1)
        unit = next(unit for unit in _units(width) if 2 * unit <= width)
        below = (low / unit).to_integral_value(ROUND_FLOOR) * unit
        above = (high / unit).to_integral_value(ROUND_CEILING) * unit
        return below - unit / 10 * (below == low), above + unit / 10 * (above == high)


def roundness(value: Decimal) -> tuple[float, int]:
    """A key that sorts 0 before 1, 0.5, 0.2, 0.1, 0.25 and 0.21."""
    _, digits, exponent = value.normalize(_EXACT).as_tuple()
    if not (value and isinstance(exponent, int)):
        return -np.inf, 0
    return -exponent, 0 if digits[-1] == 5 else 1 + digits[-1] % 2
