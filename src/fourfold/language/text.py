"""Comparing and showing text that users wrote."""

import re
import unicodedata
from collections.abc import Iterable

_WIDTH_VARIANTS = re.compile("[\xa0\u3000\uff01-\uffee]+")
# Control characters, line separators, lone surrogates and the marks that reorder text.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def fold_width(text: str) -> str:
    """Give full- and half-width characters their usual width, and no-break spaces their breaks.

    >>> fold_width("ＡＵＣ　ｽｺｱ 10²")
    'AUC スコア 10²'
    """
    return _WIDTH_VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def fold(text: str) -> str:
    """The form in which names and labels are compared: no padding, letter case or width."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", fold_width(text))
    return text.strip().casefold()


def capitalised(text: str) -> str:
    """With a capital first letter. ``str.capitalize`` would also turn "ROC AUC" into "Roc auc"."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    r"""Spell out the characters that would steer a terminal.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def near_matches(word: str, candidates: Iterable[str]) -> list[str]:
    """Up to three candidates that ``word`` may be a mistyping of, the closest first."""
    from difflib import get_close_matches

    by_folded = {fold(candidate): candidate for candidate in candidates}
    return [by_folded[match] for match in get_close_matches(fold(word), by_folded, cutoff=0.6)]
