"""Finding a term by any of its names, in any language."""

import re
from collections.abc import Container, Iterable
from functools import cache

from fourfold.language.messages import InputError, Listing, Message, Quoted
from fourfold.language.text import fold, near_matches
from fourfold.language.voice import LANGUAGES, catalogue

# Dashes become hyphens, and hiragana katakana.
_ALIKE = str.maketrans("−–", "--") | {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


def term_name(key: str) -> Message:
    """The usual name of a term, as it stands within a sentence."""
    return Message(f"terms.{key}.name")


def plain_name(name: str) -> str:
    """The form in which names are compared. A final hyphen stays: it is the minus of "LR-"."""
    return re.sub(r"[\s_・'’]|-(?=.)", "", fold(name).translate(_ALIKE))


@cache
def keys_by_name(section: str = "terms") -> dict[str, list[str]]:
    """Every name in one file of the catalogues, in all languages."""
    keys: dict[str, list[str]] = {}
    for lang in LANGUAGES:
        for key, term in catalogue(section, lang).items():
            others = (n for part in ("aliases", "spellings", "covers") for n in term.get(part, ()))
            for name in (key, term["name"], *others):
                keys.setdefault(name, []).append(key)
    return keys


@cache
def _keys_by_plain_name(section: str) -> dict[str, dict[str, None]]:
    keys: dict[str, dict[str, None]] = {}
    for name, found in keys_by_name(section).items():
        keys.setdefault(plain_name(name), {}).update(dict.fromkeys(found))
    return keys


def meanings_of(name: str, section: str = "terms") -> list[str]:
    """The keys of all the terms called ``name``."""
    return list(_keys_by_plain_name(section).get(plain_name(str(name)), ()))


def find_term(name: str, among: Container[str] | None = None) -> str:
    """The key of the term called ``name``, in any letter case, width or language.

    >>> find_term("True Positive Rate"), find_term("感度")
    ('recall', 'recall')
    """
    keys = meanings_of(name)
    if len(keys) > 1:
        meanings = [Message("input.term_and_key", name=term_name(key), key=key) for key in keys]
        raise InputError("input.ambiguous_term", name=Quoted(name), meanings=Listing(meanings))
    if keys and (among is None or keys[0] in among):
        return keys[0]
    if keys:
        raise InputError("input.term_not_here", name=Quoted(name))
    known = [n for n, found in keys_by_name().items() if among is None or found[0] in among]
    raise unknown_name(str(name), known)


def unknown_name(name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not known, with those that it may be a mistyping of.

    A name's opposite is spelt almost like it, and is the worst thing to offer.
    """
    once_each = {plain_name(other): other for other in known if not _are_opposed(name, other)}
    if near := near_matches(name, once_each.values()):
        return InputError("explain.errors.mistyped", name=Quoted(name), near=Listing(near))
    return InputError("input.unknown_term", name=Quoted(name))


def _are_opposed(one: str, other: str) -> bool:
    """Whether they take different sides of a pair such as "pre-test" and "post-test"."""
    names = plain_name(one), plain_name(other)
    for lang in LANGUAGES:
        for pair in catalogue("explain", lang)["errors"]["opposites"]:
            ours, theirs = (re.findall("|".join(pair), name) for name in names)
            if ours and theirs and set(ours) != set(theirs):
                return True
    return False
