"""Values within values are columns too, named by their path: ``result.spam``, ``probs[1]``."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from fourfold.inputs.name_matching import one_line
from fourfold.inputs.names import bare_name, usual_names
from fourfold.language import Listing, Message, Quoted
from fourfold.language.text import fold

MOST_INNER = 1000  # a value with more keys or items is no few scores, and stays one column

KeyPath: TypeAlias = tuple[str | int, ...]  # the keys of objects, and places in lists from 0


def path_name(path: KeyPath) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{one_line(step)}" for step in path)
    return "".join(steps).removeprefix(".")


def by_name(paths: Iterable[KeyPath]) -> dict[str, KeyPath]:
    """A key that has a dot of its own wins over a path of the same name."""
    found: dict[str, KeyPath] = {}
    for path in paths:
        name = path_name(path)
        found[name] = min(found.get(name, path), path, key=len)
    return found


def is_within(name: str, whole: str) -> bool:
    """
    >>> is_within("Probs[1]", "probs"), is_within("probs_1", "probs")
    (True, False)
    """
    return fold(name).startswith((fold(whole) + ".", fold(whole) + "["))


def may_hold_scores(name: str) -> bool:
    bare = bare_name(name)
    return not name.endswith("]") and (bare in usual_names("score", "either") or "logit" in bare)


def wants_items(path: KeyPath, asked: Iterable[str]) -> bool:
    """Whether a list's items become columns. Those of tokens and embeddings would only be slow."""
    name = path_name(path).removesuffix(".values")  # as Spark's vector has them in JSON
    return may_hold_scores(name) or any(is_within(f"{other}.", name) for other in asked)


def several_values(name: str, inner: Sequence[str]) -> Message:
    """That ``name`` is no column, but holds these."""
    is_pair = [other[len(name) :] for other in inner] == ["[0]", "[1]"]
    key = "formats.two_values" if is_pair else "formats.several_values"
    return Message(key, name=Quoted(name), columns=Listing(inner, 12))
