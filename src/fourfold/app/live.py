"""What the screens that answer as you type have in common.

All that was typed is in the address, and the server renders the whole page for it. So reload, Back
and a second tab need nothing more, and ``live.js`` only fetches that page and copies its answer.
"""

import re
from collections.abc import Sequence

from flask import request

from fourfold.language.text import fold
from fourfold.language.values import share
from fourfold.language.vocabulary import VOCABULARIES

_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def chosen(name: str, choices: Sequence[str]) -> str:
    """The first of the choices, unless the address has another."""
    given = request.args.get(name, "")
    return given if given in choices else choices[0]


def vocabulary() -> str:
    return chosen("terms", VOCABULARIES)


def numbers(*names: str) -> dict[str, float | str]:
    """Those of these fields that are filled in."""
    texts = {name: request.args.get(name, "").strip() for name in names}
    return {name: _number(text) for name, text in texts.items() if text}


def _number(text: str) -> float | str:
    """What is no number stays as it is, for the library to refuse in its own words.

    >>> [_number(text) for text in ("９０％", "1,200", "0.25", "0,250")]
    [0.9, 1200, 0.25, '0,250']
    """
    plain = fold(text).replace(",", "") if _IN_THOUSANDS.fullmatch(fold(text)) else fold(text)
    try:
        value = share(plain)
    except ValueError:
        return text
    return int(value) if value.is_integer() and abs(value) < 1e18 else value
