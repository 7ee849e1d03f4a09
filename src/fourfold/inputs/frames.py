"""The arguments of ``evaluate`` when its rows are in memory: arrays, or a table's columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.arrays import as_categories, check_indexes
from fourfold.inputs.by import By
from fourfold.inputs.columns import Column
from fourfold.inputs.frame_columns import Frame, named_columns, sliceable
from fourfold.inputs.missing import MissingValues
from fourfold.inputs.name_matching import find_column, one_line
from fourfold.inputs.names import spare_names
from fourfold.inputs.raw import RawColumn, check_lengths, only_rows
from fourfold.inputs.roles import (
    CLUSTER,
    GROUP,
    LABEL,
    PREDICTION,
    SCORE,
    WHERE,
    AnyRole,
    ByRole,
    Columns,
)
from fourfold.inputs.selection import NO_CONDITIONS, Selection
from fourfold.inputs.series import values_at
from fourfold.inputs.subjects import GLANCE_ROWS, check_id_names, look_like_ids, named_like_ids
from fourfold.inputs.tables import (
    SOME_ROWS,
    Arguments,
    converted_columns,
    listed,
    names_in,
)
from fourfold.language import InputError, Option


class _Given(NamedTuple):
    name: str | None  # None for a bare array
    values: Any = None
    source: str | None = None  # the column of ``data`` that has the values


class MemoryTable:
    """The arguments of ``evaluate`` as columns. With ``data`` they may name its columns."""

    def __init__(
        self,
        arguments: Arguments,
        data: object,
        missing: MissingValues,
        selection: Selection,
        *,
        may_infer: bool,
    ) -> None:
        if arguments[LABEL] is None:
            raise InputError("input.no_label", option=Option("y_true"))
        if data is None and (conditions := [*selection.where, *selection.choose_on]):
            raise InputError("selection.needs_data", option=Option(conditions[0].option))
        self._frame = None if data is None else Frame(data)
        self._missing = missing
        self._has_both_kinds = all(arguments.get(role) is not None for role in (SCORE, PREDICTION))
        self._breakdowns: list[By] = []
        given = ByRole({role: self._given(role, value) for role, value in arguments.items()})
        needed = {one.source for one in given.values if one.source is not None}
        self.infers = may_infer and not given[CLUSTER]  # then the ids are mere candidates
        ids: list[str] = []
        self._with_spares: Callable[[], MemoryTable] | None = None
        if frame := self._frame:
            in_use = given.map(lambda role, one: role.option if one.name is None else one.name)
            if self.infers:
                check_id_names(frame.names, in_use)
                ids = named_like_ids(frame.names, in_use)
            if frame.is_lazy:
                wider = {*needed, *spare_names(frame.names, needed)}
                self._with_spares = lambda: MemoryTable(
                    arguments,
                    Frame(data).collected(wider),
                    missing,
                    selection.anew(),
                    may_infer=False,
                )
            frame.collect({*needed, *ids})
        raw = given.map(self._raw)
        check_indexes((column.name, column.values) for column in raw.values)
        if ids:
            raw |= {CLUSTER: self._possible_ids(ids, len(raw[LABEL][0]))}
        self._kept: Array | None = None
        if raw[WHERE]:
            raw = self._selected(raw, selection)
        self.columns = converted_columns(raw, selection, self._breakdowns, infers=self.infers)
        if len(given[GROUP]) > len(self._breakdowns):  # crossed columns have become one
            given |= {GROUP: [_Given(by.text, None) for by in self._breakdowns]}
        for (role, one), column in zip(
            given, (c for r, c in self.columns if given[r]), strict=True
        ):
            if one.name is None and (role == GROUP or not self._has_both_kinds):
                column.name = _name_of_array(role, one.values)  # or two models could share one
        self.names = self.columns.map(lambda _, column: column.name)
        if given[LABEL][0].name is None:
            self.names |= {LABEL: []}

    def _given(self, role: AnyRole, value: object) -> Iterator[_Given]:
        """Each column in an argument."""
        frame = self._frame
        if frame and frame.lists_columns(value):
            value = names_in(role, list(value))
        if role.several:
            value = named_columns(value, of_models=role.of_model) or value
        if role.several and isinstance(value, Mapping):
            for name, item in value.items():
                if frame and isinstance(item, str):
                    yield from self._named(frame, role, item, str(name))
                else:
                    yield self._plain(role, _Given(str(name), item))
        elif value is not None and frame and frame.is_named_by(listed(role, value)):
            for name in names_in(role, value):
                yield from self._named(frame, role, name)
        elif value is not None:
            yield self._plain(role, _Given(None, value))

    def _named(
        self, frame: Frame, role: AnyRole, name: str, alias: str | None = None
    ) -> list[_Given]:
        """The column of this name, or those that a breakdown is cut or crossed from."""
        if role == GROUP and not (by := By.of(name, frame.names)).is_plain:
            self._breakdowns.append(by._replace(text=alias or by.text))
            found = [find_column(column, frame.names) for column in by.columns]
            return [_Given(column, source=column) for column in found]
        source = find_column(name, frame.names)
        return [self._plain(role, _Given(source if alias is None else alias, source=source))]

    def _plain(self, role: AnyRole, given: _Given) -> _Given:
        if role == GROUP:
            self._breakdowns.append(By.plain(given.name or role.name))
        return given

    def _raw(self, role: AnyRole, given: _Given) -> RawColumn:
        argument = role.option if given.name is None else None
        name = role.option if given.name is None else one_line(given.name)
        if self._frame and given.source is not None:
            values = self._frame.values(given.source)
        else:
            values = sliceable(given.values)
        return RawColumn(name=name, argument=argument, values=values, missing=self._missing)

    def _possible_ids(self, names: Sequence[str], rows: int) -> Iterator[RawColumn]:
        """Of the columns that are named like ids, those that are filled like them too."""
        for name in names:
            # A column that nobody asked for never stops a run.
            with suppress(InputError, TypeError):
                column = self._raw(CLUSTER, _Given(name, source=name))
                first = column.only(np.arange(min(len(column), GLANCE_ROWS))).categories()
                is_aligned = len(column) == rows
                if is_aligned and look_like_ids(name, first.values, self._missing.among_numbers):
                    yield column

    def _selected(self, raw: ByRole[RawColumn], selection: Selection) -> ByRole[RawColumn]:
        for role, column in raw:
            if not isinstance(column.values, Sized) or isinstance(column.values, str):
                column.read_as(role)  # which says what it is
        check_lengths(raw.values)
        self._kept = selection.kept_rows(raw)
        selection.check_kept()
        return only_rows(raw, self._kept)

    def some_rows(self) -> Columns:
        if self._with_spares:  # only a doubt about the columns needs a lazy frame's other ones
            return self._with_spares().some_rows()
        (label,) = LABEL.of(self.columns)
        chosen: Array = np.arange(0, len(label), len(label) // SOME_ROWS + 1)
        in_use = self.columns | NO_CONDITIONS | {CLUSTER: []}
        columns = in_use.map(lambda _, column: column.only(chosen))
        if self._frame is None:
            return columns
        predictions, rows = list(columns[PREDICTION]), chosen
        if self._kept is not None:
            rows = self._kept[chosen]
        for name in spare_names(
            self._frame.names, [n for c in in_use.values for n in (c.name, *c.sources)]
        ):
            # Whatever else a table holds is no prediction.
            with suppress(InputError, TypeError, LookupError):
                values = values_at(self._frame.values(name), rows)
                predictions.append(as_categories(values, Column(name=one_line(name))))
        return columns | {PREDICTION: predictions}


def _name_of_array(role: AnyRole, values: object) -> str:
    own = getattr(values, "name", None)
    usual = "model" if role.of_model else role.name if role.several else role.option
    return own if own and isinstance(own, str) else usual
