"""Numbers as they are shown."""

import math


def decimals(*values: float) -> int:
    """Three, or more if the first value would look like 0 or 1, or like the others."""
    if values and 0.001 < values[0] < 0.999:  # most are, and a slider shows tens of thousands
        low, high = min(values), max(values)
        if low > -9 and high < 9 and (len(values) == 1 or high - low > 0.002):
            return 3
    # Twelve digits, so that a rounding error does not count as a difference.
    finite = {float(f"{value:.12g}") for value in values if math.isfinite(value)}
    largest = max(map(abs, finite), default=0)
    if largest >= 10:
        return 0 if largest >= 1000 else 1
    for places in range(3, 12):
        rounded = [round(_half_up(value), places) for value in finite]
        first = [abs(value) for value in values[:1]]
        hidden = any(round(_half_up(v), places) in (0, 1) and v not in (0, 1) for v in first)
        if not hidden and len(set(rounded)) >= min(len(rounded), 2):
            return places
    return 12


def ratio_decimals(value: float) -> int:
    """As journals print a ratio, or one of its limits.

    >>> [number(x, ratio_decimals(x)) for x in (13.04, 9.3, 2.687, 0.294, 0.0412)]
    ['13.0', '9.30', '2.69', '0.29', '0.041']
    """
    return 2 if value == 0 or 0.1 <= abs(value) < 10 else decimals(value)


def _half_up(value: float) -> float:
    """A hair further from zero, so that a half rounds up, as by hand and in Excel.

    Python would round 81.25 to the even 81.2.
    """
    return value * (1 + 1e-15)


def number(value: float, places: int | None = None) -> str:
    """A metric's value.

    >>> number(2 / 3), number(0.99996), number(41.26), number(math.inf)
    ('0.667', '0.99996', '41.3', '∞')
    """
    places = decimals(value) if places is None else places
    return f"{_half_up(value):z,.{places}f}".replace("inf", "∞")


def percent(share: float, *beside: float) -> str:
    """A share, with no more digits than it takes to tell it from nothing and from all.

    Shares that stand ``beside`` it are given the same digits.

    >>> percent(0.385), percent(0.004), percent(0.9996), percent(1)
    ('39%', '0.4%', '99.96%', '100%')
    """
    gap = min((min(s, 1 - s) for s in (share, *beside) if 0 < s < 1), default=1)
    places = min(max(math.ceil(-math.log10(gap) - 1.3), 0), 6)
    text = number(100 * share, places)
    return (text.rstrip("0").rstrip(".") if places and not beside else text) + "%"


def percents(value: float, low: float, high: float) -> list[str]:
    """A share and its limits, in the digits that the interval's width supports.

    A figure gets more only where it would look like nothing or all.

    >>> percents(44 / 45, 0.8843, 0.9961), percents(0.00382, 0.00318, 0.00459)
    (['98%', '88%', '99.6%'], ['0.38%', '0.32%', '0.46%'])
    """
    usual = min(max(math.ceil(-math.log10(high - low) - 1.5), 0), 6) if high > low else 0

    def text(share: float) -> str:
        places = usual
        while places < 6 and 0 < share < 1 and round(_half_up(100 * share), places) in (0, 100):
            places += 1
        return number(100 * share, 0 if share in (0, 1) else places) + "%"

    return [text(value), text(low), text(high)]


def count(value: float) -> str:
    """A cell of the matrix, which weights can make fractional."""
    in_full = (value == int(value) or abs(value) >= 1000) and abs(value) < 1e16
    return f"{value:,.0f}" if in_full else f"{value:.4g}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def given_percent(share: float) -> str:
    """A share that the user gave, such as a prevalence or a confidence level, in full."""
    return f"{100 * share:.10g}%"


def range_ends(low: float, high: float) -> tuple[str, str]:
    """Two scores, in no more digits than it takes to tell them apart.

    >>> range_ends(0.41234, 0.41297)
    ('0.412', '0.413')
    """
    digits = next((n for n in range(3, 18) if f"{low:.{n}g}" != f"{high:.{n}g}"), 17)

    def shortest(end: float) -> str:
        rounded = float(f"{end:.{digits}g}")
        return min(str(end), str(rounded), key=len).removesuffix(".0")

    return shortest(low), shortest(high)
