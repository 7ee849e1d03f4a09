"""A paper's tables of groups: one for each column, with a row for each model and group."""

from collections.abc import Iterator

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.groups.pooling import POOL
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Message, say
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.document import Block, Section, Table, Text
from fourfold.present.paper.performance import (
    MOST_BESIDE,
    Line,
    further_tables,
    metric_columns,
    name_columns,
)
from fourfold.present.summary import sentences
from fourfold.present.summary.groups import group_label, listed_groups, together
from fourfold.present.summary.parts import of_model, wanted_keys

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
        form = "result.groups.all" if listed == most else "result.groups.worst"
        heading = say(form, by=by, shown=listed, count=most)
        yield Section.of(Table.without_empty(columns), *further, heading=heading)
        for model, breakdown in found:
            title = of_model(evaluation, model, Message("paper.between", by=by))
            blocks = [b for b in together(evaluation, breakdown).blocks if b not in said]
            said += (block for block in blocks if isinstance(block, Text))  # once is enough
            yield Section(title, blocks)
    yield Section.of(*(Text(text, "aside") for text in sentences.about_pooling(evaluation)))


def _lines(evaluation: Evaluation, model: Model, breakdown: Breakdown) -> Iterator[Line]:
    of_scores = {metric.key for metric in evaluation.options.score_metrics}
    for place in listed_groups(breakdown, _MOST_GROUPS):
        group = breakdown[place]
        metrics = group.metrics
        if group.value is POOL:  # which has counts, but no scores
            metrics = {key: one for key, one in metrics.items() if key not in of_scores}
        yield Line(model, group.confusion, metrics, group_label(group.value))
