"""The form: a field for each option of ``evaluate``, and what has been typed into them.

All of it is kept in the address, so reload, Back and a second tab need nothing of the server.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias
from urllib.parse import parse_qsl, urlencode

from fourfold.analysis.options import Options
from fourfold.inputs.roles import ROLES
from fourfold.language import InputError, Option, Quoted
from fourfold.language.text import fold
from fourfold.language.values import items_in, number_or_column, share
from fourfold.language.vocabulary import VOCABULARIES
from fourfold.request import names_a_file

# No page may name a path, or use the computer in a way of its own choosing.
WITHHELD = ("table", "truth", "on", "memory")
# These change how the table is read, and so what its columns are.
READING = ("sheet", "header", "encoding", "delimiter", "decimal")
MODELS = ("y_score", "y_pred")

Control: TypeAlias = Literal["text", "texts", "tick", "select", "column", "columns", "by_score"]
Typed: TypeAlias = str | list[str] | dict[str, str]


@dataclass(frozen=True)
class Field:
    control: Control = "text"
    parse: Callable[[str], object] = str
    offers: tuple[str, ...] = ()


def _whole(text: str) -> int:
    return int(fold(text))


def _no_file(text: str) -> str:
    """The library would open it as a saved result."""
    if names_a_file(text):
        raise InputError("app.no_files", text=Quoted(text))
    return text


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


_TICK = Field("tick", bool)
_COLUMNS = {role.option: Field("columns" if role.several else "column") for role in ROLES}
_OTHERS = {
    **dict.fromkeys(("one_vs_rest", "independent", "tie_beyond_limit"), _TICK),
    **dict.fromkeys(("allow_overlap", "as_observed"), _TICK),
    **dict.fromkeys(("by", "where", "choose_on", "require"), Field("texts")),
    **dict.fromkeys(("missing", "indeterminate"), Field("texts")),
    **dict.fromkeys(("prevalence", "confidence", "margin"), Field(parse=share)),
    **dict.fromkeys(("bootstrap", "seed", "header"), Field(parse=_whole)),
    **dict.fromkeys(("cost_fp", "cost_fn"), Field(parse=number_or_column)),
    **dict.fromkeys(("pos_label", "sheet"), Field("select")),
    "metrics": Field("texts", offers=("mcc", "kappa", "calibration_slope", "calibration_error")),
    "lower_is_positive": Field("columns"),
    "threshold": Field("by_score", _no_file),
    "bands": Field("by_score", items_in),
    "order": Field("by_score", _lines),
    "baseline": Field("column", _no_file),
    "drop_missing": Field("select", lambda text: text == "on" or text, ("each", "on")),
    "maximize": Field("select", offers=("youden", "f1", "balanced_accuracy", "mcc", "kappa")),
    "auc_interval": Field("select", offers=("delong",)),
    "proportion_interval": Field("select", offers=("exact",)),
    "encoding": Field("select"),
    "delimiter": Field("select", offers=(",", "tab", ";", ":", "|")),
    "decimal": Field("select", offers=(".", ",")),
    "terms": Field("select"),
}
FIELDS: dict[str, Field] = {
    option: (_COLUMNS | _OTHERS).get(option, Field())
    for option in (*_COLUMNS, *Options.names(), "terms")
    if option not in WITHHELD
}


@dataclass(frozen=True)
class Form:
    """An upload's id, and the text in each field that is not empty.

    >>> form = Form.read("file=a&y_score=CEA&threshold.CEA=5&prevalence=10%25&table=x.csv&seed=")
    >>> form.options()
    {'y_score': ['CEA'], 'prevalence': 0.1, 'threshold': {'CEA': '5'}}
    """

    file: str
    typed: Mapping[str, Typed]

    @classmethod
    def read(cls, query: str) -> Self:
        """From an address. Whatever is not a field is passed over."""
        file, found = "", dict[str, Any]()
        for key, text in parse_qsl(query):
            # Browsers send every line break as CR LF.
            key, text = key.replace("\r\n", "\n"), text.replace("\r\n", "\n")
            option, _, score = key.partition(".")
            if key == "file":
                file = text
            elif option not in FIELDS:
                continue
            elif FIELDS[option].control == "by_score":
                found.setdefault(option, {})[score] = text
            elif FIELDS[option].control in ("texts", "columns"):
                found.setdefault(option, []).append(text)
            else:
                found[option] = text
        return cls(file, {}).filled(found)

    def filled(self, options: Mapping[str, object]) -> Self:
        """With these keywords of ``evaluate`` in its fields, and nothing else."""
        typed = {name: _typed(field, options.get(name)) for name, field in FIELDS.items()}
        return replace(self, typed={name: text for name, text in typed.items() if text})

    def only(self, *options: str) -> Self:
        return self.filled({name: self.typed.get(name) for name in options})

    def without(self, *options: str) -> Self:
        return self.only(*self.typed.keys() - {*options})

    def texts(self, *options: str) -> list[str]:
        return [text for key, text in self.pairs if key in options]

    @property
    def terms(self) -> str:
        return next((name for name in self.texts("terms") if name in VOCABULARIES), VOCABULARIES[0])

    @property
    def pairs(self) -> list[tuple[str, str]]:
        pairs = [("file", self.file)] if self.file else []
        for option, typed in self.typed.items():
            if isinstance(typed, dict):
                pairs += [(f"{option}.{score}", text) for score, text in typed.items()]
            else:
                pairs += [(option, text) for text in ([typed] if isinstance(typed, str) else typed)]
        return pairs

    @property
    def query(self) -> str:
        return urlencode(self.pairs)

    def options(self) -> dict[str, Any]:
        """The keywords of ``evaluate``."""
        options: dict[str, Any] = {}
        for option, typed in self.typed.items():
            parse = FIELDS[option].parse
            try:
                if isinstance(typed, dict):
                    options[option] = {score: parse(text) for score, text in typed.items()}
                else:
                    options[option] = parse(typed) if isinstance(typed, str) else typed
            except InputError:
                raise
            except ValueError:
                key = "app.not_whole" if parse is _whole else "app.not_a_number"
                raise InputError(key, option=Option(option), text=Quoted(typed)) from None
        return options


def _typed(field: Field, value: object) -> Typed:
    """An option's value as its field holds it."""

    def text(item: object) -> str:
        if isinstance(item, list | tuple):
            return "\n".join(map(str, item))
        if field.control in ("text", "texts"):  # which hold one line
            return re.sub(r"\s*\n\s*", " ", str(item)).strip()
        return str(item)

    if value is None:
        return ""
    if field.control == "by_score":
        entries = value.items() if isinstance(value, Mapping) else ()
        return {str(score): text(one).strip() for score, one in entries if text(one).strip()}
    if field.control in ("texts", "columns"):
        items = value if isinstance(value, list | tuple) else [value]
        return list(dict.fromkeys(filter(None, map(text, items))))
    if isinstance(value, bool) and field.parse is not str:  # and not a class called True
        return "on" if value else ""
    return text(value)
