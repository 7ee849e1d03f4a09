"""Flags that give something for a column or a model, as ``NAME=...``."""

import re
from collections.abc import Sequence
from pathlib import Path

from fourfold.language import InputError, Option, Quoted
from fourfold.language.text import fold
from fourfold.language.values import items_in

_COUNT = r" ?([0-9]{1,15}|[0-9]{1,3}(?:[,_][0-9]{3}){1,4}) ?"


def bands_in(typed: Sequence[str]) -> dict[str, list[str]] | list[str] | None:
    """``NAME=A,B`` for each score, or the cuts alone for all of them.

    >>> bands_in(["CEA=5, >=20", "a=b＝1、2"]), bands_in([">=5,20"])
    ({'CEA': ['5', '>=20'], 'a=b': ['1', '2']}, ['>=5', '20'])
    """
    from fourfold.analysis.bands import MOST_CUTS, example_of_bands

    named = [re.fullmatch(r"(.*[^<>＜＞])[=＝](.*)", text) for text in typed]
    if len(typed) == 1 and not named[0]:
        return items_in(typed[0])
    found = {match[1]: items_in(match[2]) for match in named if match}
    if len(found) < len(typed):
        raise InputError("bands.shape", most=MOST_CUTS, example=example_of_bands())
    return found or None


def new_names_in(typed: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """``OLD=NEW`` for each model. Either may hold an "=", so the models' ``names`` decide.

    >>> new_names_in(["a=b=c", "CEA＝CEA (n=71)"], ["a", "a=b", "CEA"])
    {'a=b': 'c', 'CEA': 'CEA (n=71)'}
    """
    found: dict[str, str] = {}
    for text in typed:
        pairs = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("[=＝]", text)]
        known = [(old, new) for old, new in pairs if old in names]
        found.update(known[-1:] or pairs[:1])
    if len(found) < len(typed):
        raise InputError("figures.rename_shape", example=Option("rename", "OLD=NEW"))
    return found


def thresholds_in(typed: Sequence[str]) -> str | dict[str, str] | None:
    """One value for all the models, or ``NAME=VALUE`` for each.

    >>> thresholds_in([">=0.5"]), thresholds_in(["a=b=0.5", "c=>=2"])
    ('>=0.5', {'a=b': '0.5', 'c': '>=2'})
    """
    named = [re.fullmatch(r"(.*[^<>])[=＝]([<>]?=?[^=]*)", text) for text in typed]
    if len(typed) == 1 and (not named[0] or _is_file(typed[0])):
        return typed[0]
    found = {match[1]: match[2] for match in named if match}
    if len(found) < len(typed):
        raise InputError("cli.thresholds", option=Option("threshold"))
    return found or None


def _is_file(text: str) -> bool:
    """Whether it names a saved result, in whose path an "=" divides nothing."""
    return any(Path(text[: end.end()]).is_file() for end in re.finditer(r"(?i)\.json", text))


def orders_in(typed: Sequence[str]) -> dict[str, list[str]] | None:
    """``COLUMN=A,B,C`` for each score that is in words.

    >>> orders_in(["grade=low, mid,high", "判定＝弱、強"])
    {'grade': ['low', 'mid', 'high'], '判定': ['弱', '強']}
    """
    named = [re.fullmatch("(.+?)[=＝](.+)", text) for text in typed]
    found = {match[1]: items_in(match[2]) for match in named if match}
    if len(found) < len(typed):
        raise InputError("cli.orders", option=Option("order"))
    return found or None


def verdicts_in(typed: Sequence[str]) -> dict[str | None, tuple[int, int]]:
    """The flagged rows and all the rows, by the model's name if one is given.

    >>> verdicts_in(["310/10,000"]), verdicts_in(["new=３／２０"])
    ({None: (310, 10000)}, {'new': (3, 20)})
    """
    found: dict[str | None, tuple[int, int]] = {}
    for text in typed:
        name, _, counts = text.replace("＝", "=").rpartition("=")
        match = re.fullmatch(f"{_COUNT}/{_COUNT}", fold(counts))
        if not match or (name or None) in found:
            raise InputError("judge.bad_flagged", text=Quoted(text))
        flagged, rows = (int(re.sub("[,_]", "", count)) for count in match.groups())
        if flagged > rows or not rows:
            raise InputError("judge.more_than_all", text=Quoted(text))
        found[name or None] = flagged, rows
    return found
