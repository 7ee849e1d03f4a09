"""The report's tables of figures. A cell holds a value above its interval, so they fit a phone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.results import Comparison, Estimate, Evaluation, Model
from fourfold.analysis.standings import best_first, criterion
from fourfold.language import say
from fourfold.language.numbers import count
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.shown import wanted_keys
from fourfold.present.summary import differences
from fourfold.present.summary.labels import marked
from fourfold.present.summary.numerals import (
    counts_text,
    interval_text,
    p_text,
    rule_text,
    signed_text,
    value_text,
)
from fourfold.present.summary.rows import have_own_rows

T = TypeVar("T")

_MOST_ABREAST = 5  # columns of figures, which is what A4 holds beside the names


class Cell(NamedTuple):
    value: str
    detail: str = ""
    is_marked: bool = False
    counts: str = ""  # the n/N of a percentage
    remark: str = ""  # on a line of its own


class Row(NamedTuple):
    """One without cells is a heading."""

    name: Cell
    cells: Sequence[Cell] = ()
    is_summary: bool = False  # of the rows above it


class Grid(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Row]
    corner: str = ""  # what every cell holds


def batches(items: Sequence[T], most: int = _MOST_ABREAST) -> list[Sequence[T]]:
    """As few as hold the items, and about equally large."""
    size = math.ceil(len(items) / math.ceil(len(items) / most)) if items else 1
    return [items[first : first + size] for first in range(0, len(items), size)]


def figure(
    evaluation: Evaluation, estimate: Estimate | None, matrix: ConfusionMatrix | None, key: str
) -> Cell:
    counts = counts_text(evaluation, matrix, key) if estimate else ""
    return Cell(value_text(estimate, key), interval_text(estimate, key), counts=counts)


def _figures(
    evaluation: Evaluation,
    metrics: Mapping[str, Estimate],
    matrix: ConfusionMatrix | None,
    keys: Sequence[str],
) -> list[Cell]:
    return [figure(evaluation, metrics.get(key), matrix, key) for key in keys]


def standings(evaluation: Evaluation) -> Iterator[Grid]:
    """Every model, the best first: its main figures, and then those that the user named."""
    ranked = best_first(evaluation.models)
    usual = list(dict.fromkeys([criterion(ranked), *shown().rates]))
    usual = [key for key in usual if any(key in model.metrics for model in ranked)]
    mistakes = say("report.mistakes." + ("weighted" if ranked[0].counts.weighted else "counted"))
    rows = [
        Row(
            _model_cell(evaluation, model),
            [*_figures(evaluation, model.metrics, model.confusion, usual), _mistakes(model)],
        )
        for model in ranked
    ]
    yield Grid([*(marked(evaluation, key) for key in usual), mistakes], rows)
    for keys in batches([key for key in wanted_keys(evaluation) if key not in usual]):
        rows = [
            Row(Cell(printable(m.name)), _figures(evaluation, m.metrics, m.confusion, keys))
            for m in ranked
        ]
        yield Grid([marked(evaluation, key) for key in keys], rows)


def _model_cell(evaluation: Evaluation, model: Model) -> Cell:
    about = []
    if threshold := model.threshold:
        chosen = "*" if threshold.held_out else ""
        about.append(rule_text(threshold) + chosen)
    if have_own_rows(evaluation):
        about.append(f"n = {model.rows:,}")
    if evaluation.baseline and evaluation.baseline.name == model.name:
        about.append(say("report.baseline"))
    return Cell(printable(model.name), " · ".join(about))


def _mistakes(model: Model) -> Cell:
    matrix = model.confusion
    return Cell(f"{count(matrix.fn)} / {count(matrix.fp)}" if matrix else "")


def main_differences(evaluation: Evaluation) -> Grid:
    return _differences(evaluation, differences.main_comparisons(evaluation))


def other_differences(evaluation: Evaluation) -> Grid:
    main = {id(comparison) for comparison in differences.main_comparisons(evaluation)}
    return _differences(evaluation, [c for c in evaluation.comparisons if id(c) not in main])


def _differences(evaluation: Evaluation, listed: Sequence[Comparison]) -> Grid:
    """Under each metric its pairs, or under the only pair its metrics. A win is marked."""
    is_tested = differences.are_tested(evaluation)
    has_one_pair = differences.has_one_pair(evaluation)
    under: dict[str, list[Row]] = {}
    order = list(dict.fromkeys(c.metric for c in evaluation.comparisons))
    for c in sorted(listed, key=lambda c: order.index(c.metric)):
        pair, metric = differences.pair_name(c), marked(evaluation, c.metric)
        heading, name = (pair, metric) if has_one_pair else (metric, pair)
        figures = signed_text(c.difference, c.metric), interval_text(c.difference, c.metric)
        cells = [Cell(*figures, is_marked=c.winner is not None)]
        if is_tested:
            test = say(f"result.test.{c.base_test}")
            cells += [Cell(p_text(c.p_value), test), Cell(p_text(c.p_adjusted))]
        under.setdefault(heading, []).append(Row(Cell(name), cells))
    headings = ("difference", "p", "p_adjusted") if is_tested else ("difference",)
    rows = [row for heading, own in under.items() for row in (Row(Cell(heading)), *own)]
    return Grid([say(f"result.{heading}") for heading in headings], rows)


def derivation(evaluation: Evaluation) -> Grid:
    """Each metric on the rows that chose the threshold, beside the same on the others."""
    rows = []
    for model in best_first(evaluation.models):
        if (found := model.derivation) is None:
            continue
        rows += [Row(Cell(printable(model.name)))] * (len(evaluation.models) > 1)
        sides = found, model
        rows.append(Row(Cell(say("result.rows.heading")), [Cell(f"{s.rows:,}") for s in sides]))
        for key in dict.fromkeys(["roc_auc", *shown().rates, *wanted_keys(evaluation)]):
            if key in found.metrics:
                cells = [figure(evaluation, s.metrics.get(key), s.confusion, key) for s in sides]
                rows.append(Row(Cell(marked(evaluation, key)), cells))
    return Grid([say("rows.table.derivation"), say("rows.table.validation")], rows)
