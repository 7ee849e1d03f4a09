"""The report's tables of groups: the best model's in full, and all the models side by side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fourfold.analysis.groups.breakdown import Breakdown, Group
from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.standings import worst_first
from fourfold.inputs.periods import Timeline
from fourfold.language import say
from fourfold.language.text import printable
from fourfold.present.report.grids import Cell, Grid, Row, batches, figure
from fourfold.present.summary import groups
from fourfold.present.summary.labels import marked
from fourfold.present.summary.numerals import p_text
from fourfold.present.summary.rows import have_own_rows

_MOST_IN_OWN_ORDER = 12  # groups. Of more, the weakest come first
# Groups in the tables of all the models. Among very many models, few keep the file small.
_MOST_COMPARED, _FEW_COMPARED = 60, 5
_ACROSS = ("groups.mean", "groups.gap", "result.p")


def group_places(breakdown: Breakdown, most: int = groups.MOST_LISTED) -> Sequence[int]:
    is_dated = Timeline.of(breakdown.by, breakdown.values)
    if _MOST_IN_OWN_ORDER < len(breakdown) <= most and not is_dated:
        return worst_first(breakdown)
    return groups.listed_groups(breakdown, most)


def _heading(evaluation: Evaluation, key: str) -> str:
    return marked(evaluation, key, groups.heading_of(key))


def _size(group: Group) -> str:
    return f"n = {group.rows:,} {groups.positives_text(group)}".strip()


def _figure(evaluation: Evaluation, group: Group, key: str) -> Cell:
    """A value that is clearly worse than the other groups' is marked."""
    cell = figure(evaluation, groups.estimates_of(evaluation, group).get(key), group.confusion, key)
    return cell._replace(is_marked=key in group.clearly_worse)


def each_group(
    evaluation: Evaluation, breakdown: Breakdown, places: Sequence[int]
) -> Iterator[Grid]:
    """One model's groups, with their names in full."""
    listed = [breakdown[place] for place in places]
    for keys in batches(groups.table_keys(evaluation, breakdown)):
        rows = [
            Row(
                Cell(groups.group_label(group.value), _size(group)),
                [_figure(evaluation, group, key) for key in keys],
            )
            for group in listed
        ]
        yield Grid([_heading(evaluation, key) for key in keys], rows)


def _across(evaluation: Evaluation, breakdown: Breakdown) -> dict[str, list[Cell]]:
    """For each metric, the figures that ``_ACROSS`` names."""
    return {
        one.metric: [
            Cell(groups.mean_and_sd(one)),
            figure(evaluation, one.gap, None, one.metric)._replace(remark=groups.ends_text(one)),
            Cell(p_text(one.p_value)),
        ]
        for one in groups.between(evaluation, breakdown)
    }


def gaps(evaluation: Evaluation, breakdown: Breakdown) -> Grid:
    """Each metric across one model's groups."""
    across = _across(evaluation, breakdown)
    rows = [Row(Cell(_heading(evaluation, key)), cells) for key, cells in across.items()]
    return Grid(list(map(say, _ACROSS)), rows)


class _Column(NamedTuple):
    """One model's part of a table of several."""

    name: str
    keys: Sequence[str]  # the metrics that are given for each group
    groups: dict[object, Group]
    across: dict[str, list[Cell]]

    @property
    def metrics(self) -> list[str]:
        return [*self.keys, *self.across]


def _compared(breakdowns: Sequence[Breakdown], most: int) -> list[object]:
    """The first model's weakest groups, and the others' clearly worse ones, or all if they fit."""
    values = [one.values[at] for one in breakdowns[:1] for at in group_places(one, most)]
    for one in breakdowns[1:]:
        values += one.values if len(one) <= most else [one.values[at] for at in one.weak]
    return list(dict.fromkeys(values))[: groups.MOST_LISTED]


class SideBySide:
    """The same groups for several models. They may differ in their rows, groups and metrics."""

    def __init__(self, evaluation: Evaluation, models: Sequence[Model], by: str) -> None:
        self.evaluation = evaluation
        own = {m.name: one for m in models for one in m.breakdowns if one.by == by and len(one)}
        is_whole = len(models) == len(evaluation.models)
        most = _MOST_COMPARED if is_whole else _FEW_COMPARED
        self.values = _compared(list(own.values()), most)
        self.count = len({value for one in own.values() for value in one.values})
        self.has_marks = any(one.weak for one in own.values())
        listed = set(self.values)
        self.columns = [
            _Column(
                printable(name),
                groups.table_keys(evaluation, one),
                {value: one[at] for at, value in enumerate(one.values) if value in listed},
                _across(evaluation, one) if is_whole else {},
            )
            for name, one in own.items()
        ]

    def grids(self) -> Iterator[Grid]:
        """One for each metric and batch of models, after the groups' sizes if those differ."""
        if have_own_rows(self.evaluation):
            yield from map(self._sizes, batches(self.columns))
        for key in dict.fromkeys(key for column in self.columns for key in column.metrics):
            for batch in batches([column for column in self.columns if key in column.metrics]):
                yield self._metric(key, batch)

    def _groups(self, batch: Sequence[_Column]) -> Iterator[tuple[Cell, list[Group | None]]]:
        for value in self.values:
            yield Cell(groups.group_label(value)), [column.groups.get(value) for column in batch]

    def _sizes(self, batch: Sequence[_Column]) -> Grid:
        rows = [
            Row(name, [Cell(_size(group) if group else "") for group in found])
            for name, found in self._groups(batch)
        ]
        return Grid([column.name for column in batch], rows, say("result.rows.heading"))

    def _metric(self, key: str, batch: Sequence[_Column]) -> Grid:
        rows = [
            Row(name, [_figure(self.evaluation, g, key) if g else Cell("") for g in found])
            for name, found in (self._groups(batch) if key in batch[0].keys else ())
        ]
        if len(rows) > 1 and all(row.cells == rows[0].cells for row in rows):
            rows = [rows[0]._replace(name=Cell(say("report.each_group")))]
        if any(key in column.across for column in batch):
            across = [column.across.get(key, [Cell("")] * len(_ACROSS)) for column in batch]
            for label, *cells in zip(_ACROSS, *across, strict=True):
                rows.append(Row(Cell(say(label)), cells, is_summary=True))
        return Grid([column.name for column in batch], rows, _heading(self.evaluation, key))
