"""What a column's name says of its content."""

import re

from fourfold.language import LANGUAGES, catalogue
from fourfold.language.text import fold


def sounds_like(kind: str, name: str) -> bool:
    """Whether a word of ``name`` is in this list under ``[name_words]`` in input.toml.

    >>> [sounds_like("probability", name) for name in ("riskScore", "予測確率", "probe_12")]
    [True, True, False]
    """
    spaced = fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    own = re.findall("[a-z]+", spaced)
    known = (w for lang in LANGUAGES for w in catalogue("input", lang)["name_words"][kind])
    # Japanese sets no spaces between its words.
    return any(word in own if word.isascii() else word in spaced for word in known)
