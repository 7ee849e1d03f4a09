"""A record's numbers under flat names, for experiment trackers such as MLflow.

MLflow takes names of up to 250 letters, digits and ``_ - . /`` and spaces. Its file store makes a
path of each, so no name may be the start of another, and no part may end in a period or a space.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from fourfold.present.records.encoding import Record

_LONGEST_PART = 56  # three of them and a metric stay within 250
_SPELLED = {"@": "_at_", "%": "pct", "<=": "le", ">=": "ge", "<": "lt", ">": "gt"}


def flattened(record: Record) -> dict[str, float]:
    """``model/metric/value`` and the like. What is undefined or infinite is left out."""
    names = _parts((model["name"] for model in record["models"]), reserved=["data"])
    tree: Record = {"data": record["data"] | {"pos_label": None}}
    for model in record["models"]:
        tree[names[model["name"]]] = _of_model(model)
    baseline = record.get("baseline") or {"differences": []}
    differences = [
        one | {"a": one["model"], "b": baseline["name"]} for one in baseline["differences"]
    ]
    for comparison in (*differences, *record["comparisons"]):
        pair = tree[names[comparison["a"]]].setdefault("minus", {})
        other = names.get(comparison["b"]) or _part(comparison["b"])
        pair.setdefault(other, {})[_part(comparison["metric"])] = {
            **_numbers(comparison["difference"]),
            **_numbers(comparison),
            "non_inferior": {True: 1, False: 0}.get(comparison.get("non_inferior")),
        }
    return dict(_leaves(tree, ""))


def _of_model(model: Record) -> Record:
    threshold, fit = model["threshold"] or {}, model.get("calibration", {})
    tree = _of_rows(model)
    for key, value in threshold.get("held_out", {}).items():
        tree[_part(key)]["held_out"] = value
    tree["bands"] = {
        str(number): {k: _numbers(v) if isinstance(v, dict) else v for k, v in band.items()}
        for number, band in enumerate(model.get("bands", ()), 1)
    }
    tree["threshold"] = _numbers(threshold)
    tree["money"] = _numbers(model.get("money", {}))
    tree["true_prevalence"] = _numbers(model.get("true_prevalence", {}).get("estimate", {}))
    tree.setdefault("calibration_error", {"value": fit.get("error")})
    for key in ("intercept", "slope"):
        tree.setdefault(f"calibration_{key}", _numbers(fit.get(key, {})))
    columns: dict[str, list[Record]] = {}
    for group in model["groups"]:
        columns.setdefault(group["by"], []).append(group)
    tree["by"] = {part: _of_groups(columns[by]) for by, part in _parts(columns).items()}
    parts, tree["between"] = _parts(columns), {}
    for one in model.get("between_groups", ()):
        figures = _numbers(one) | {"gap": _numbers(one["gap"])}
        figures = {key: figures[key] for key in figures if key not in ("highest", "lowest")}
        tree["between"].setdefault(parts[one["by"]], {})[_part(one["metric"])] = figures
    return tree


def _of_groups(groups: list[Record]) -> Record:
    names = _distinct("missing" if g["value"] is None else _part(g["value"]) for g in groups)
    return dict(zip(names, map(_of_rows, groups), strict=True))


def _of_rows(found: Record) -> Record:
    """What a model and a group both have."""
    metrics = {_part(key): _numbers(estimate) for key, estimate in found["metrics"].items()}
    return {"rows": found.get("rows"), "confusion": found["confusion"], **metrics}


def _numbers(record: Record) -> dict[str, float]:
    return {key: value for key, value in record.items() if type(value) in (int, float)}


def _leaves(tree: Mapping[str, object], prefix: str) -> Iterator[tuple[str, float]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}/")
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield prefix + name, value


def _part(name: object) -> str:
    """One part of a flat name.

    >>> _part("recall@fpr=0.01"), _part("../new (v2)."), _part("age >=65")
    ('recall_at_fpr_0.01', '_new _v2_', 'age ge65')
    """
    text = re.sub("|".join(_SPELLED), lambda sign: _SPELLED[sign[0]], str(name))
    return re.sub(r"[^\w.\- ]", "_", text)[:_LONGEST_PART].strip(". ") or "_"


def _parts(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    names = list(names)
    return dict(zip(names, _distinct(map(_part, names), reserved), strict=True))


def _distinct(parts: Iterable[str], reserved: Iterable[str] = ()) -> Iterator[str]:
    """Parts that would be one file, as "A" and "a" are on Windows, are numbered from the second."""
    taken = dict.fromkeys(reserved, 1)
    for part in parts:
        numbered = part
        while numbered.casefold() in taken:
            taken[part.casefold()] += 1
            numbered = f"{part}-{taken[part.casefold()]}"
        taken[numbered.casefold()] = 1
        yield numbered
