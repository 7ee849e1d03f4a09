"""The table of precision, recall and F1 by class, laid out as scikit-learn prints it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import ColumnLike, Numeric
from fourfold.inputs.labels import label_key
from fourfold.language import InputError, Message
from fourfold.metrics._common import Labels, warn
from fourfold.metrics._per_class import PerClass
from fourfold.metrics._scikit_learn import or_scikit_learn

_HEADINGS = ("precision", "recall", "f1-score", "support")
_CELL_WIDTH = 9


class _Line(NamedTuple):
    name: str
    rates: Sequence[Numeric | None]  # precision, recall and F1. Accuracy stands alone under F1
    support: float


@or_scikit_learn
def classification_report(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: Labels | None = None,
    target_names: Collection[str] | None = None,
    sample_weight: ColumnLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:  # a text or a dictionary, by output_dict
    """Precision, recall, F1 and the number of true rows for each label, and their averages.

    >>> classification_report(["a", "b", "b"], ["a", "b", "a"], output_dict=True)["b"]["recall"]
    0.5
    """
    classes = PerClass.of(y_true, y_pred, labels, None, None, sample_weight, zero_division)
    assert classes.table is not None
    shown, present, support = classes.table.labels, classes.table.present, classes.support()
    names = [*map(str, np.array(shown))] if target_names is None else [*target_names]
    if len(names) != len(shown):
        problem = Message("metrics.target_names", names=len(names), labels=len(shown))
        if labels is None:
            raise InputError.of(problem)
        warn(problem, UserWarning)
    rates = np.array(classes.all_three()).T.tolist()
    lines = [_Line(*line) for line in zip(names, rates, support.tolist(), strict=False)]

    def averaged(average: str) -> _Line:
        rates = classes._replace(average=average).all_three(warn_for=())  # each label has warned
        return _Line(f"{average} avg", rates, support.sum().item())

    micro, macro, weighted = map(averaged, ("micro", "macro", "weighted"))
    is_accuracy = {*map(label_key, shown)} >= {*map(label_key, present)}
    if output_dict:
        first = micro._replace(name="accuracy") if is_accuracy else micro
        report: dict[str, object] = {
            line.name: dict(zip(_HEADINGS, [*line.rates, float(line.support)], strict=True))
            for line in (*lines, first, macro, weighted)
        }
        return report | ({"accuracy": micro.rates[0]} if is_accuracy else {})
    if is_accuracy:
        micro = _Line("accuracy", [None, None, micro.rates[2]], micro.support)
    width = max(digits, *(len(name) for name in (*names, weighted.name)))
    return _as_text(lines, [micro, macro, weighted], width, digits)


def _as_text(classes: list[_Line], averages: list[_Line], width: int, digits: int) -> str:
    def row(name: str, cells: Sequence[str]) -> str:
        return name.rjust(width) + "  " + " ".join(cell.rjust(_CELL_WIDTH) for cell in cells) + "\n"

    def printed(line: _Line) -> str:
        rates = ["" if rate is None else f"{rate:.{digits}f}" for rate in line.rates]
        return row(line.name, [*rates, str(line.support)])

    parts = ("".join(map(printed, lines)) for lines in (classes, averages))
    return "\n".join([row("", _HEADINGS), *parts])
