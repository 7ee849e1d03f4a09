"""How an option is spelled for those who do not write Python: as a flag, or as a form's label."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import east_asian_width

from fourfold.language.text import printable
from fourfold.language.vocabulary import overlaid

_FLAGS = {
    "y_true": "label",
    "y_score": "score",
    "y_pred": "pred",
    "pos_label": "positive",
    "sample_weight": "weight",
    "metrics": "metric",
}
_NAMES = {flag: name for name, flag in _FLAGS.items()}
# A saved note is read by anyone, so it spells an option both ways, as in "(--pred, y_pred)" and
# "--maximize f1 (maximize='f1')".
_BOTH_WAYS = re.compile(
    r"(?<=[(（])--([a-z-]+)(?: (\w+))?[^)）]*|--([a-z-]+)(?:(?: (\w+))? ?[(（][a-z][^)）]*[)）])?",
    re.ASCII,
)


def as_flag(name: str, value: object) -> str:
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    if value is None or value is True:
        return flag
    if name == "drop_missing":  # a flag for each of its values
        return f"{flag}-{value}"
    return f"{flag} {shell_word(str(value))}"


def name_of_flag(flag: str) -> str:
    """The option that a flag, without its dashes, stands for."""
    return _NAMES.get(flag, flag.replace("-", "_"))


def shell_word(text: str) -> str:
    """``text`` as one argument of a command that the user can paste."""
    text = printable(text)
    if re.fullmatch(r"[\w./:=+-]+", text):
        return text
    if re.search('["$`!]', text):
        return "'" + text.replace("'", "'\\''") + "'"
    return f'"{text}"'  # Windows knows only double quotes


def as_label(name: str, value: object, lang: str, terms: str) -> str:
    form = overlaid("form", lang, terms)
    if name == "drop_missing" and value == "each":  # a label for each of its values
        name, value = "drop_missing_each", None
    label = form["label"].get(name, name)
    if value is None or value is True:
        return str(form["field"].format(label=label))
    if name in ("maximize", "metrics"):
        value = overlaid("terms", lang, terms).get(str(value), {}).get("name", value)
    return str(form["filled"].format(label=label, value=printable(_plainly(value))))


def _plainly(value: object) -> str:
    """Without Python's brackets and quotation marks.

    >>> _plainly({"CEA": (2, 10), "CRP": [1]})
    'CEA = 2, 10; CRP = 1'
    """
    if isinstance(value, Mapping):
        return "; ".join(f"{name} = {_plainly(own)}" for name, own in value.items())
    return ", ".join(map(_plainly, value)) if isinstance(value, list | tuple) else str(value)


def in_form_words(key: str, entry: str, lang: str, terms: str, options: Sequence[str] = ()) -> str:
    """An entry of the catalogue, before its fields are filled in, for someone who has a form.

    ``options`` are the fields that will hold labels.
    """
    form = overlaid("form", lang, terms)
    entry = form["instead"].get(key.replace(".", "-"), entry)
    if re.search(r" \{(option|confirm)\}$", entry):  # a full stop would be pasted with a flag
        entry += form["full_stop"]
    if east_asian_width(form["field"][0]) == "F":  # a flag needs spaces, and ［a label］ does not
        for name in options:
            entry = re.sub(rf" ?({{{name}}}) ?", r"\1", entry)

    def label(found: re.Match[str]) -> str:
        name, value = name_of_flag(found[1] or found[3]), found[2] or found[4]
        return as_label(name, None if value and value.isupper() else value, lang, terms)

    return _BOTH_WAYS.sub(label, entry)
