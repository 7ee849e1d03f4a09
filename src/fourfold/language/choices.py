"""An answer to a question, as data: what it says, and what it does to the options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fourfold.language.text import fold
from fourfold.language.values import as_list


@dataclass(frozen=True)
class Choice:
    """One answer. Its label states a fact about the data, and its options follow from that fact.

    >>> choice = Choice("It is a result", adds={"y_pred": ["kit"]}, removes={"y_score": "kit"})
    >>> choice.applied({"y_true": "ill", "y_score": ["CEA", "kit"]})
    {'y_true': 'ill', 'y_score': ['CEA'], 'y_pred': ['kit']}
    """

    label: str
    sets: Mapping[str, object] = field(default_factory=dict)  # None takes the option away
    # More items for an option that is a list, or more entries for one that is a dictionary.
    adds: Mapping[str, Sequence[object] | Mapping[str, object]] = field(default_factory=dict)
    removes: Mapping[str, str] = field(default_factory=dict)  # one item, or all of one column

    def applied(self, options: Mapping[str, object]) -> dict[str, object]:
        """A copy of the keywords of ``evaluate``, with this choice made."""
        changed = {**options, **self.sets}

        def given(name: str) -> object:
            return None if changed.get(name) is False else changed.get(name)

        for name, item in self.removes.items():
            changed[name] = _without(given(name), item)
        for name, more in self.adds.items():
            changed[name] = _with(given(name), more)
        return {name: value for name, value in changed.items() if value is not None}


def _with(given: object, more: Sequence[object] | Mapping[str, object]) -> object:
    if isinstance(more, Mapping):
        return {**(given if isinstance(given, Mapping) else {}), **more}
    if isinstance(given, Mapping):  # columns, by the names of their models
        return {**given, **{column: column for column in more}}
    return list(dict.fromkeys([*as_list(given), *more]))


def _without(given: object, item: str) -> object:
    def is_meant(own: object) -> bool:
        return _plain(item) in (_plain(own), _plain(str(own).rpartition("=")[0]))

    if isinstance(given, Mapping):
        return {k: v for k, v in given.items() if not (is_meant(k) or is_meant(v))} or None
    return [own for own in as_list(given) if not is_meant(own)] or None


def _plain(name: object) -> str:
    return " ".join(fold(str(name)).split())
