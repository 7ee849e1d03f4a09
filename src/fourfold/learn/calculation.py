"""Each metric of a matrix, or of two rates, beside its formula with the user's own numbers."""

import math
from typing import NamedTuple

from fourfold.analysis.results import Evaluation
from fourfold.base.counts import CELLS, Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.spelling import spell
from fourfold.language import say
from fourfold.language.terms import term_name
from fourfold.present.four_cells import cell_symbols
from fourfold.present.shown import metric_keys
from fourfold.present.summary.labels import label, marked
from fourfold.present.summary.numerals import interval_text, value_text

# A cell is a rate within its class, times the share of that class.
_RATES = {
    "tp": "{recall}",
    "fn": "(1 - {recall})",
    "fp": "(1 - {specificity})",
    "tn": "{specificity}",
}
_SHARES = dict.fromkeys(("tp", "fn"), "{prevalence}") | dict.fromkeys(
    ("fp", "tn"), "(1 - {prevalence})"
)


class Worked(NamedTuple):
    key: str
    is_main: bool
    name: str
    value: str
    interval: str
    formula: str
    numbers: str  # the formula again, filled in


def worked_metrics(evaluation: Evaluation) -> list[Worked]:
    """The values are the evaluation's own. The formulas only show where they come from."""
    (model,), found = evaluation.models, []
    main = metric_keys(evaluation)
    for key in metric_keys(evaluation, everything=True):
        metric, estimate = COUNT_METRICS[key], model.metrics[key]
        is_rescaled = evaluation.options.methods.prevalence and metric.depends_on_prevalence
        cells = _shares(evaluation) if is_rescaled or not model.confusion else model.counts.cells
        is_known = all(map(math.isfinite, cells.numbers))
        found.append(
            Worked(
                key=key,
                is_main=key in main,
                name=marked(evaluation, key, label(key)),
                value=value_text(estimate, key),
                interval=interval_text(estimate, key),
                formula=spell(metric, cell_symbols()),
                numbers=spell(metric, list(map(_short, cells.numbers))) if is_known else "",
            )
        )
    return found


def worked_shares(evaluation: Evaluation) -> list[str]:
    """How the cells follow from the rates and the prevalence, where they are not the counts.

    >>> from fourfold import evaluate_rates
    >>> result = evaluate_rates(sensitivity=0.9, specificity=0.8, prevalence=0.01)
    >>> worked_shares(result.evaluation)[1]
    'FP = (1 - specificity) × (1 - prevalence) = (1 - 0.8) × (1 - 0.01) = 0.198'
    """
    (model,), prevalence = evaluation.models, evaluation.options.methods.prevalence
    shares = _shares(evaluation)
    if (model.confusion and not prevalence) or not all(map(math.isfinite, shares.numbers)):
        return []
    values = {key: _short(model.metrics[key].value) for key in ("recall", "specificity")}
    values["prevalence"] = _short(prevalence or 0)
    names = {key: term_name(key).text() for key in values}
    lines = []
    for cell, share in zip(CELLS, shares.numbers, strict=True):
        formula = f"{_RATES[cell]} × {_SHARES[cell]}" if prevalence else _RATES[cell]
        steps = [formula.format(**names), formula.format(**values), _short(share)]
        lines.append(" = ".join([say(f"clinical.cells.{cell}"), *dict.fromkeys(steps)]))
    return lines


def _shares(evaluation: Evaluation) -> Cells:
    """Of everyone at the given prevalence, and without one, each of its own class."""
    (model,), prevalence = evaluation.models, evaluation.options.methods.prevalence
    recall, specificity = (model.metrics[key].value for key in ("recall", "specificity"))
    positive, negative = (prevalence, 1 - prevalence) if prevalence else (1, 1)
    return Cells(
        tp=recall * positive,
        fp=(1 - specificity) * negative,
        fn=(1 - recall) * positive,
        tn=specificity * negative,
    )


def _short(value: float) -> str:
    """Five digits, and more after leading nines, since a formula may subtract it from 1."""
    if value == int(value):
        return f"{value:.0f}"
    nines = int(-math.log10(1 - value))
    return f"{value:.{min(5 + nines, 12)}g}"
