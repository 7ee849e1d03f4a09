"""Checking the numbers and choices that options take."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TypeGuard

from fourfold.language import InputError, Listing, Message, Option, Quoted

_RANGES = {
    "fraction": lambda x: 0 < x < 1,
    "margin": lambda x: 0 < x < 1,
    "rate": lambda x: 0 <= x <= 1,
    "amount": lambda x: 0 <= x < math.inf,
    "distance": lambda x: 0 < x < 1,
    "power": lambda x: 0.5 <= x < 1,
    "correlation": lambda x: -1 < x < 1,
    "cluster_size": lambda x: 1 <= x <= 10**9,
    "spread": lambda x: 0.1 <= x <= 10,
    "dropout": lambda x: 0 <= x < 1,
}


def _refusal(option: str, value: object, wanted: str, **limits: int) -> InputError:
    kind = Message(f"input.wanted.{wanted}", **limits)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 and wanted != "whole":
        value = int(value)  # as it was typed
    return InputError("input.bad_number", option=Option(option), wanted=kind, value=Quoted(value))


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool)


def checked_number(option: str, value: object, wanted: str) -> float:
    """``value`` if it is the ``wanted`` kind of number: one of ``_RANGES``."""
    if not (is_number(value) and _RANGES[wanted](value)):
        raise _refusal(option, value, wanted)
    return float(value)


def checked_whole(option: str, value: object, low: int, high: int) -> int:
    if not (is_number(value) and low <= value <= high and value == int(value)):
        raise _refusal(option, value, "whole", low=low, high=high)
    return int(value)


def check_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(
            "input.not_a_choice",
            option=Option(option),
            found=Quoted(value),
            of=Listing(choices, 12),
        )
