"""What a column's name says of its content."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from fourfold.language import LANGUAGES, catalogue
from fourfold.language.text import fold

_MOST_SPARE = 100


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


def may_hold_predictions(name: str) -> bool:
    return sounds_like("prediction", name) or sounds_like("class", name)


def spare_names(names: Sequence[str], used: Collection[str]) -> list[str]:
    """A table's other columns. Of a wide one, those likeliest to hold predictions."""
    spare = [name for name, count in Counter(names).items() if count == 1 and name not in used]
    return sorted(filter(None, spare), key=may_hold_predictions, reverse=True)[:_MOST_SPARE]
