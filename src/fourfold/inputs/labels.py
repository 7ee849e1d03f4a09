"""How labels are compared and shown, and which of them call themselves positive."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable
from typing import TypeAlias

import numpy as np

from fourfold.inputs.columns import Title
from fourfold.inputs.word_lists import listed_under
from fourfold.language import (
    InputError,
    Listing,
    Option,
    Placeholder,
)
from fourfold.language.text import fold, fold_width

_WHOLE = re.compile(r"([+-]?[0-9]{1,100})(\.0*)?")
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")
_NUMBER_SIDES: dict[Hashable, bool] = {1: True, 0: False, -1: False}
SOME_LABEL = Placeholder("LABEL")

Labels: TypeAlias = dict[Hashable, object]  # one spelling of each label, by its key


def label_key(value: object) -> Hashable:
    """The form in which labels are compared.

    >>> {label_key(value) for value in (1, 1.0, "1", " １.0", True, "TRUE")}
    {1}
    """
    if type(value) is int:
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        text = fold(value).replace("−", "-")
        if whole := _WHOLE.fullmatch(text):
            return int(whole[1])
        if not _DECIMAL.fullmatch(text):
            return {"true": 1, "false": 0}.get(text, text)
        value = float(text)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return value if isinstance(value, Hashable) else repr(value)


def group_name(text: str) -> str:
    """One spelling for what programs write in several ways.

    Version 1.10 is not version 1.1, and 2.000 may be two thousand, so those stay as they are.

    >>> [group_name(text) for text in ["1.0", "1,00", "007", "1.10", "2.000"]]
    ['1', '1', '007', '1.10', '2.000']
    """
    whole = re.fullmatch(r"(-?(?:0|[1-9][0-9]*))[.,]00?", fold(text))
    return whole[1] if whole else unicodedata.normalize("NFC", text).strip()


def _word_pairs() -> list[list[str]]:
    return listed_under("input", "label_pairs")


def says_positive(value: object) -> bool | None:
    """Whether a label calls itself positive or negative, if it does."""
    key = label_key(value)
    if isinstance(key, str):
        return next((key == pair[0] for pair in _word_pairs() if key in pair), None)
    return _NUMBER_SIDES.get(key)


def speak_for_themselves(keys: Collection[object]) -> bool:
    """Whether the labels are a known pair, such as 0/1 or yes/no, or half of one."""
    found = set(keys)
    return found <= {0, 1} or found <= {-1, 1} or any(found <= set(p) for p in _word_pairs())


def opposite_label(value: object) -> object:
    """The other half of the known pair that ``value`` belongs to, if there is one."""
    key = label_key(value)
    if isinstance(key, str):
        return next((pair[key == pair[0]] for pair in _word_pairs() if key in pair), None)
    if key not in _NUMBER_SIDES:
        return None
    return key != 1 if isinstance(shown_label(value), bool) else int(key != 1)


def shown_label(value: object) -> object:
    """A label as results state it: a number, a boolean or trimmed text."""
    key = label_key(value)
    if isinstance(value, bool | np.bool_) or str(value).strip().lower() in ("true", "false"):
        return bool(key)
    return key if isinstance(key, int) else str(key if isinstance(value, bytes) else value).strip()


def distinct_labels(values: Iterable[object]) -> Labels:
    """Each label's key and one spelling of it, whatever the order of the rows."""
    labels: Labels = {}
    for value in values:
        key = label_key(value)
        labels[key] = min(labels[key], value, key=str) if key in labels else value
    return labels


def in_text_order(labels: Iterable[object]) -> tuple[object, ...]:
    return tuple(sorted(map(shown_label, labels), key=str))


def listed_labels(labels: Labels) -> Listing:
    return Listing(in_text_order(labels.values()))


def are_continuous(keys: Iterable[object]) -> bool:
    return any(isinstance(key, float) for key in keys)


def check_not_scores(what: Title, labels: Labels, truth: Labels) -> None:
    """Refuse predicted labels that are really scores."""
    if are_continuous(labels.keys() - truth.keys()):
        raise InputError(
            "input.scores_as_predictions",
            what=what,
            labels=listed_labels(labels),
            option=Option("y_score"),
        )


def look_alikes(values: Iterable[object]) -> list[str]:
    """The first two texts that may well be one name, typed in two ways.

    >>> look_alikes(["North", "South", "north.", None])
    ['North', 'north.']
    """
    seen: dict[str, str] = {}
    for text in sorted({fold_width(value) for value in values if isinstance(value, str)}):
        first = seen.setdefault("".join(fold(text).split()).rstrip(".。"), text)
        if first != text:
            return [first, text]
    return []
