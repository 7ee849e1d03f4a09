"""A function's arguments become columns. They are arrays, or the names of a table's columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from fourfold.inputs.arrays import check_indexes
from fourfold.inputs.by import By, grouped
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.raw import RawColumn
from fourfold.inputs.reader import read_sample
from fourfold.inputs.roles import (
    FREQUENCY,
    GROUP,
    WEIGHT,
    AnyRole,
    ByRole,
    ColumnNames,
    Columns,
)
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.inputs.selection import NO_CONDITIONS, Selection
from fourfold.language import InputError, Option

Arguments: TypeAlias = Mapping[AnyRole, object]  # as the user gave them. None is not given
# Gives some of a table's rows, with its spare columns as further predictions.
SomeRows: TypeAlias = Callable[[], Columns]
SOME_ROWS = 10_000


def array_columns(arguments: Arguments, missing: MissingValues = USUAL_MISSING) -> Columns:
    """The arguments of a function that takes one array for each, and one model."""
    columns = {
        role: [
            RawColumn(
                name=role.option, argument=role.option, values=values, missing=missing
            ).read_as(role)
        ]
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
    return ByRole({role: names_in(role, given) for role, given in arguments.items()})


def names_in(role: AnyRole, given: object) -> list[str]:
    names = [] if given is None else listed(role, given)
    is_list = isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    if is_list and not role.several:
        raise InputError("input.one_name", option=Option(role.option))
    if not all(isinstance(name, str | int) for name in names):
        raise InputError("input.names_needed", option=Option(role.option))
    return [str(name) for name in names]


def listed(role: AnyRole, given: object) -> Sequence[object]:
    return given if role.several and isinstance(given, list | tuple) else [given]


def converted_columns(
    raw: ByRole[RawColumn], selection: Selection, breakdowns: Sequence[By], *, infers: bool
) -> Columns:
    """Convert the rows that ``where`` has kept. With ``infers``, nobody named the ids.

    The raw groups are the columns that the ``breakdowns`` are made of.
    """
    plain = raw | NO_CONDITIONS | {GROUP: []}
    columns = plain.map(lambda role, column: column.read_as(role, is_inferred=infers))
    return columns | {GROUP: grouped(breakdowns, raw[GROUP])} | selection.answers(raw)
