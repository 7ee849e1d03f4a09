"""What a column's name says of its content."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from fourfold.inputs.name_matching import plain_names, single_names
from fourfold.inputs.word_lists import words_under
from fourfold.language.text import fold

_MOST_SPARE = 100


def sounds_like(kind: str, name: str) -> bool:
    """Whether a word of ``name`` is in this list under ``[name_words]`` in input.toml.

    >>> [sounds_like("probability", name) for name in ("riskScore", "予測確率", "probe_12")]
    [True, True, False]
    """
    spaced = fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    own = re.findall("[a-z]+", spaced)
    known = words_under("input", "name_words", kind)
    # Japanese sets no spaces between its words.
    return any(word in own if word.isascii() else word in spaced for word in known)


def may_hold_predictions(name: str) -> bool:
    return sounds_like("prediction", name) or sounds_like("class", name)


def spare_names(names: Sequence[str], used: Collection[str]) -> list[str]:
    """A table's other columns. Of a wide one, those likeliest to hold predictions."""
    spare = [name for name in single_names(names) if name not in used]
    return sorted(filter(None, spare), key=may_hold_predictions, reverse=True)[:_MOST_SPARE]


def bare_name(name: str) -> str:
    """A column's name without case, width or separators.

    >>> bare_name(" Scored.Probability"), bare_name("ｙ＿true")
    ('scoredprobability', 'ytrue')
    """
    return re.sub(r"[\s_.()\[\]-]", "", fold(name))


def name_among(known: frozenset[str], cell: str) -> str:
    """The bare name of a header's cell, without its unit if that makes it a known one."""
    if (whole := bare_name(cell)) in known:
        return whole
    return min(known.intersection(map(bare_name, plain_names(cell))), default=whole)


@cache
def usual_names(*kinds: str) -> frozenset[str]:
    """The bare names that columns of these kinds have, from ``[words]`` in files.toml."""
    return frozenset(bare_name(w) for kind in kinds for w in words_under("files", "words", kind))


def is_usual_name(text: str) -> bool:
    """Whether this is what headers say. Y and TRUE are more often values."""
    return bare_name(text) in usual_names("truth", "score", "either") - {"y", "true"}
