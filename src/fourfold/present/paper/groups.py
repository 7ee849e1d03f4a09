"""A paper's tables of groups: one for each column, with a row for each model and group."""

from collections.abc import Iterator

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Message
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.document import Block, Section, Table, Text, asides
from fourfold.present.names import of_model
from fourfold.present.paper.performance import (
    MOST_BESIDE,
    Line,
    further_tables,
    metric_columns,
    name_columns,
)
from fourfold.present.shown import wanted_keys
from fourfold.present.summary import sentences
from fourfold.present.summary.groups import (
    estimates_of,
    group_label,
    listed_groups,
    table_title,
    together,
)

_MOST_GROUPS = 60  # of more, only the weakest are shown


def groups(evaluation: Evaluation) -> Iterator[Section]:
    by_column: dict[str, list[tuple[Model, Breakdown]]] = {}
    for model in evaluation.models:
        for breakdown in filter(len, model.breakdowns):
            by_column.setdefault(breakdown.by, []).append((model, breakdown))
    keys, said = shown().tiles[:MOST_BESIDE], list[Block]()
    for by, found in by_column.items():
        lines = [line for model, one in found for line in _lines(evaluation, model, one)]
        names = name_columns(lines, printable(by))
        columns = [*names, *metric_columns(evaluation, lines, keys)]
        added = [
            key
            for key in wanted_keys(evaluation)
            if key not in keys and any(key in line.metrics for line in lines)
        ]
        further = further_tables(evaluation, lines, names, added)
        most = max(len(breakdown) for _, breakdown in found)
        listed = max(len(listed_groups(breakdown, _MOST_GROUPS)) for _, breakdown in found)
        heading = table_title(by, listed, most).text()
        yield Section.of(Table.without_empty(columns), *further, heading=heading)
        for model, breakdown in found:
            title = of_model(evaluation, model, Message("paper.between", by=by))
            blocks = [b for b in together(evaluation, breakdown).blocks if b not in said]
            said += (block for block in blocks if isinstance(block, Text))  # once is enough
            yield Section(title, blocks)
    yield Section.of(*asides(sentences.about_pooling(evaluation)))


def _lines(evaluation: Evaluation, model: Model, breakdown: Breakdown) -> Iterator[Line]:
    for place in listed_groups(breakdown, _MOST_GROUPS):
        group = breakdown[place]
        yield Line(
            model, group.confusion, estimates_of(evaluation, group), group_label(group.value)
        )
