"""Where each field stands on the first screen, and what it offers."""

from typing import TYPE_CHECKING

from fourfold.app.form import FIELDS, READING
from fourfold.inputs.name_matching import one_line
from fourfold.language.terms import term_name
from fourfold.language.text import capitalised
from fourfold.language.voice import wording

if TYPE_CHECKING:
    from fourfold.description import Description

TICKED_BY_COLUMN = ("y_score", "y_pred", "lower_is_positive")
IN_SIGHT = ("terms", "y_true", "pos_label", "cluster", *TICKED_BY_COLUMN)
_PLACED = {
    "threshold": ("maximize", "choose_on", "require", "as_observed", "allow_overlap", "threshold"),
    "rows": ("by", "where", "prevalence", "sample_weight", "frequency", "independent"),
    "values": (
        "drop_missing", "missing", "indeterminate", "pred_positive", "order", "tie_beyond_limit",
        "one_vs_rest",
    ),
}  # fmt: skip
_ELSEWHERE = {*IN_SIGHT, *READING, *(name for names in _PLACED.values() for name in names)}
# Each opens with one click. A new option turns up under "more".
FOLDS = {
    **_PLACED,
    "more": tuple(name for name in FIELDS if name not in _ELSEWHERE),
    "reading": READING,
}


def hint(option: str) -> str:
    return str(wording("app")["hint"].get(option, ""))


def blank(option: str) -> str:
    """What a list says while nothing is chosen."""
    words = wording("app")["blank"]
    return str(words.get(option, words["other"]))


def offers(option: str, description: "Description | None", truth: str = "") -> dict[str, str]:
    """The values that a field lists or suggests, with their words."""
    columns = description.columns if description else ()
    few = [c for c in columns if c.kind in ("classes", "grades")]
    if FIELDS[option].control == "column":
        return {column.name: one_line(column.name) for column in columns}
    if option == "maximize":
        return {key: capitalised(term_name(key).text()) for key in FIELDS[option].offers}
    if option == "encoding":
        return dict(wording("questions")["encoding"])
    if option == "pos_label":
        values = classes(description).get(truth, [])
    elif option == "sheet":
        values = list(description.sheets if description else ())
    elif option == "by":
        values = [one_line(column.name) for column in few]
    elif option in ("where", "choose_on"):
        values = [one_line(f"{c.name}={value}") for c in few for value, _ in c.values]
    elif option == "metrics":
        values = [term_name(key).text() for key in FIELDS[option].offers]
    elif option == "require":
        values = [
            f"{term_name(key)}>={low}%" for key in ("recall", "specificity") for low in (90, 95)
        ]
    else:
        values = list(FIELDS[option].offers)
    words = wording("app")["offer"].get(option, {})
    return {value: words.get(value, value) for value in values}


def classes(description: "Description | None") -> dict[str, list[str]]:
    """For each column, the values that could be its positive class."""
    columns = description.columns if description else ()
    return {c.name: [value for value, _ in c.values] for c in columns if c.kind != "numbers"}
