"""A function's arguments become columns. They are arrays, or the names of a table's columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fourfold.inputs.arrays import as_categories, as_numbers, check_indexes
from fourfold.inputs.columns import Locator, Numbers, find_column, position
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.inputs.names import spare_names
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.reader import read_sample
from fourfold.inputs.roles import (
    FREQUENCY,
    GROUP,
    LABEL,
    PREDICTION,
    SCORE,
    WEIGHT,
    AnyColumn,
    AnyRole,
    ByRole,
    ColumnNames,
    Columns,
)
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Option

Arguments: TypeAlias = Mapping[AnyRole, object]  # as the user gave them. None is not given
# Gives some of a table's rows, with its spare columns as further predictions.
SomeRows: TypeAlias = Callable[[], Columns]
SOME_ROWS = 10_000


def as_column(
    role: AnyRole, values: object, name: str, where: Locator | None, missing: MissingValues
) -> AnyColumn:
    if role.kind is Numbers:
        return as_numbers(values, name, where, missing)
    return as_categories(values, name, where)


def array_columns(arguments: Arguments, missing: MissingValues = USUAL_MISSING) -> Columns:
    """The arguments of a function that takes one array for each, and one model."""
    columns = {
        role: [as_column(role, values, role.option, None, missing)]
        for role, values in arguments.items()
        if values is not None or role not in (WEIGHT, FREQUENCY)
    }
    check_indexes((role.option, values) for role, values in arguments.items())
    return ByRole(columns)


def read_arrays(
    arguments: Arguments, options: ReadingOptions, *, is_batch: bool = False
) -> tuple[Sample, RowTotals]:
    """The checked rows of such arguments."""
    return read_sample(array_columns(arguments, options.missing_values), options, is_batch=is_batch)


def column_names(arguments: Arguments) -> ColumnNames:
    """The arguments for data that is not in memory."""
    return ByRole({role: _names(role, given) for role, given in arguments.items()})


def _names(role: AnyRole, given: object) -> list[str]:
    names = [] if given is None else _listed(role, given)
    if not all(isinstance(name, str | int) for name in names):
        raise InputError("input.names_needed", option=Option(role.option))
    return [str(name) for name in names]


def _listed(role: AnyRole, given: object) -> Sequence[object]:
    return given if role.several and isinstance(given, list | tuple) else [given]


class _Given(NamedTuple):
    name: str | None  # None for a bare array
    values: Any


class _Frame:
    """Finds columns by name in a pandas, Polars or Arrow table, or in a dictionary."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, Mapping) and not hasattr(data, "iloc"):
            import narwhals

            data = narwhals.from_native(data, pass_through=True)
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError("input.not_a_table", kind=type(data).__name__)
        self.data, self.lazy = data, hasattr(data, "collect")
        if hasattr(data, "column_names"):  # an Arrow batch
            self.keys = data.schema.names
        else:
            self.keys = list(data.collect_schema() if self.lazy else getattr(data, "columns", data))
        self.names = [str(key) for key in self.keys]

    def is_named_by(self, items: Sequence[object]) -> bool:
        """Whether these are the names of columns, and not a column's values."""
        if all(isinstance(item, str) for item in items):
            return True
        numbers = all(isinstance(item, int) for item in items) and len(set(items)) == len(items)
        return numbers and (len(items) == 1 or set(items) <= set(self.keys))

    def column(self, name: str) -> _Given:
        found = find_column(name, self.names)
        if self.lazy:  # once, since two runs of a query may order their rows differently
            self.data, self.lazy = self.data.collect(), False
        column = self.data[self.keys[self.names.index(found)]]
        return _Given(found, column.to_native() if hasattr(column, "to_native") else column)


class MemoryTable:
    """The arguments of ``evaluate`` as columns. With ``data`` they may name its columns."""

    def __init__(self, arguments: Arguments, data: object, missing: MissingValues) -> None:
        if arguments[LABEL] is None:
            raise InputError("input.no_label", option=Option("y_true"))
        self._frame = None if data is None else _Frame(data)
        self._missing = missing
        self._has_both_kinds = all(arguments.get(role) is not None for role in (SCORE, PREDICTION))
        given = ByRole({role: self._given(role, value) for role, value in arguments.items()})
        self.columns = given.map(self._column)
        check_indexes((one.name or role.option, one.values) for role, one in given)
        self.names = self.columns.map(lambda _, column: column.name)
        if given[LABEL][0].name is None:
            self.names |= {LABEL: []}

    def _given(self, role: AnyRole, value: object) -> Iterator[_Given]:
        """Each column in an argument."""
        frame = self._frame
        if role.several and isinstance(value, Mapping):
            for name, item in value.items():
                values = frame.column(item).values if frame and isinstance(item, str) else item
                yield _Given(str(name), values)
        elif frame and frame.is_named_by(_listed(role, value)):
            yield from map(frame.column, _names(role, value))
        elif value is not None:
            yield _Given(None, value)

    def _column(self, role: AnyRole, given: _Given) -> AnyColumn:
        if given.name is not None:
            return as_column(role, given.values, given.name, position, self._missing)
        column = as_column(role, given.values, role.option, None, self._missing)
        if role == GROUP or not self._has_both_kinds:  # or else the two models could share a name
            own = getattr(given.values, "name", None)
            usual = "model" if role.of_model else role.name if role.several else role.option
            column.name = own if own and isinstance(own, str) else usual
        return column

    def some_rows(self) -> Columns:
        (label,) = LABEL.of(self.columns)
        stride = len(label) // SOME_ROWS + 1
        chosen = np.arange(len(label)) % stride == 0
        columns = self.columns.map(lambda _, column: column.only(chosen))
        if self._frame is None:
            return columns
        predictions = list(columns[PREDICTION])
        for name in spare_names(self._frame.names, self.names.values):
            with suppress(InputError, TypeError):  # whatever else a table holds is no prediction
                column = as_categories(self._frame.column(name).values[::stride], name, position)
                predictions += [column] if len(column) == chosen.sum() else []
        return columns | {PREDICTION: predictions}
