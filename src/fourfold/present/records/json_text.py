"""A record as the text of JSON."""

import json
import re
from collections.abc import Callable
from itertools import chain, islice

from fourfold.language.text import UNPRINTABLE
from fourfold.present.records.encoding import Record

_MOST_GROUPS_INDENTED = 200  # indenting takes Python ten times as long
_LIST_OF_NUMBERS = re.compile(r'\[(\n *"?[-+.\w]+"?,?)+\n *\]', re.ASCII)


def write_json(record: Record, ascii_only: bool, write: Callable[[str], object]) -> None:
    """The text, in which the characters that could steer a terminal are escaped too.

    A model's groups may be an iterator. Many are written as it gives them, and never held at once.
    """

    def text(value: object, indent: int | None = None) -> str:
        found = json.dumps(value, ensure_ascii=ascii_only, allow_nan=False, indent=indent)
        found = _LIST_OF_NUMBERS.sub(lambda numbers: "".join(numbers[0].split()), found)
        return UNPRINTABLE.sub(lambda m: m[0] if m[0] == "\n" else f"\\u{ord(m[0]):04x}", found)

    def write_object(fields: Record) -> None:
        for place, (name, value) in enumerate(fields.items()):
            write(f"{', ' if place else '{'}{text(name)}: ")
            if name not in ("models", "groups"):
                write(text(value))
                continue
            write("[")
            for number, item in enumerate(value):
                write(", " if number else "")
                if name == "models":
                    write_object(item)
                else:
                    write(text(item))
            write("]")
        write("}")

    models, firsts = [], 0
    for model in record["models"]:
        groups = iter(model["groups"])
        first = list(islice(groups, _MOST_GROUPS_INDENTED + 1 - firsts))
        firsts += len(first)
        are_all = firsts <= _MOST_GROUPS_INDENTED
        models.append(model | {"groups": first if are_all else chain(first, groups)})
    if firsts <= _MOST_GROUPS_INDENTED:
        write(text(record | {"models": models}, indent=2))
    else:
        write_object(record | {"models": models})
