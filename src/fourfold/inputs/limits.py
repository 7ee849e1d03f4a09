"""Results beyond the measuring range, such as <0.02 and 400以上."""

import math
import re
from typing import NamedTuple

from fourfold.inputs.word_lists import listed_under
from fourfold.language.text import fold

_SIGNS = {"<": "<", ">": ">", "<=": "≤", ">=": "≥", "=<": "≤", "=>": "≥"}
_SIGNS |= {"≤": "≤", "≦": "≤", "⩽": "≤", "≥": "≥", "≧": "≥", "⩾": "≥"}
_NUMBER = r"[+-]?[.,]?[0-9][0-9.,' ]*?(?:e[+-]?[0-9]+| ?%)?"
_MAY_GROUP = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


class Limit(NamedTuple):
    """All that is known of a result: that it is ``sign`` (<, ≤, > or ≥) ``value``."""

    sign: str
    value: float

    @property
    def is_lower(self) -> bool:
        return self.sign in "<≤"

    @property
    def score(self) -> float:
        """What ranks it beyond every measured value, in whichever batch of rows that is."""
        return -math.inf if self.is_lower else math.inf

    @property
    def edge(self) -> float:
        """The value nearest to the measuring range that the result may have."""
        return self.value if self.sign in "≤≥" else math.nextafter(self.value, self.score)

    @property
    def number(self) -> str:
        return str(self.value).removesuffix(".0")

    def covers(self, value: float) -> bool:
        return value <= self.edge if self.is_lower else value >= self.edge

    def __str__(self) -> str:
        return self.sign + self.number


def sign_and_number(text: str) -> tuple[str, str] | None:
    """The two parts of a result beyond a limit. The number is still as it was written.

    >>> [sign_and_number(text) for text in ("＜ ０,０２", "400 以上", "<LOD")]
    [('<', '0,02'), ('≥', '400'), None]
    """
    text = fold(text).replace("−", "-")
    if (found := re.fullmatch(rf"([^\w\s.,+-]+)\s*({_NUMBER})", text)) and found[1] in _SIGNS:
        return _SIGNS[found[1]], found[2]
    endings = dict(listed_under("laboratory", "words", "limit_endings"))
    if (found := re.fullmatch(rf"({_NUMBER})\s*([^\W\d]+)", text)) and found[2] in endings:
        return endings[found[2]], found[1]
    return None


def limit_of(text: str) -> Limit | None:
    """For text that has no file around it to show whether 1,000 is a thousand.

    >>> limit_of("0,02未満"), limit_of(">1,000")
    (Limit(sign='<', value=0.02), None)
    """
    if not (parts := sign_and_number(text)) or _MAY_GROUP.fullmatch(parts[1]):
        return None
    try:
        return Limit(parts[0], float(parts[1].replace(",", ".")))
    except ValueError:
        return None
