"""From a user's arguments to a study, wherever the rows are: in memory, in files or on Spark."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

from fourfold.analysis.contradictions import check_columns
from fourfold.analysis.options import Options
from fourfold.analysis.study import Study, directions_of
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.coding_reader import ReadAgain
from fourfold.inputs.frames import MemoryTable
from fourfold.inputs.options import PathName
from fourfold.inputs.roles import CHOOSE_ON, CLUSTER, COST_FN, COST_FP, LABEL, WHERE, ColumnNames
from fourfold.inputs.selection import Selection
from fourfold.inputs.sides_reader import SidesReader
from fourfold.inputs.tables import Arguments, SomeRows, column_names
from fourfold.language import InputError, Option
from fourfold.scale.files import FileStudy
from fourfold.scale.memory import memory_budget
from fourfold.scale.sides import count_ids, find_subjects, sides_in_memory

T = TypeVar("T")


def with_named_columns(arguments: dict[str, object]) -> dict[str, object]:
    """A function's arguments, where each Spark ``Column`` has become a named one of the frame."""
    if "pyspark.sql" not in sys.modules:
        return arguments
    from fourfold.scale.spark_arguments import with_expressions

    return with_expressions(arguments)


@contextmanager
def open_study(arguments: Arguments, data: object, options: Options) -> Iterator[Study]:
    """Read, check and sort the rows. Files and cached blocks last until the context ends."""
    if options.independent and arguments.get(CLUSTER) is not None:
        raise InputError("choice.not_both", a=Option("cluster"), b=Option("independent"))
    selection = Selection.of(options.where, options.choose_on)
    numbers = [role for role in (COST_FP, COST_FN) if role.option not in options.cost_columns]
    no_columns: Arguments = dict.fromkeys([*numbers, WHERE, CHOOSE_ON])
    arguments = {**arguments, **no_columns, **selection.names}
    paths = [data] if isinstance(data, str | os.PathLike) else data
    with ExitStack() as cleanup:
        if isinstance(paths, Sequence) and all(isinstance(p, str | os.PathLike) for p in paths):
            study, some_rows = _of_files(
                paths, column_names(arguments), selection, options, cleanup
            )
        elif given := [name for name, value in vars(options.files).items() if value is not None]:
            raise InputError("input.only_for_files", option=Option(given[0]))
        elif type(data).__module__.startswith("pyspark.sql"):
            from fourfold.scale.spark import study_on_spark

            names = column_names(arguments)
            read = partial(study_on_spark, data, names, selection, cleanup=cleanup)
            study, some_rows = _read_twice_if_needed(read, options)
        else:
            read = partial(_of_arrays, arguments, data, selection)
            study, some_rows = _read_twice_if_needed(read, options)
        check_columns(study, some_rows, options.reading, label_was_picked=arguments[LABEL] is None)
        yield study


def _read_twice_if_needed(read: Callable[[Options], T], options: Options) -> T:
    """A limit or a grade in a late batch can change what the values of an early one mean."""
    try:
        return read(options)
    except ReadAgain as again:
        reading = again.reading
    return read(replace(options, reading=reading))


def _of_arrays(
    arguments: Arguments, data: object, selection: Selection, options: Options
) -> tuple[Study, SomeRows]:
    reader = SidesReader(selection, options.reading, is_only_batch=True)
    missing = options.reading.missing_values
    may_infer = not options.independent
    table = MemoryTable(arguments, data, missing, reader.selection, may_infer=may_infer)
    directions = directions_of(table.names, options)
    sides, totals = reader.take(table.columns), reader.finish()
    argument = next((ids.argument for ids in table.columns[CLUSTER]), None)
    counts = count_ids(sides)
    subjects = find_subjects(table.names[CLUSTER], counts, options, table.infers, argument=argument)
    study = sides_in_memory(table.names, sides, totals, directions, subjects, reader.selection)
    return study, table.some_rows


def _of_files(
    paths: Sequence[PathName],
    names: ColumnNames,
    selection: Selection,
    options: Options,
    cleanup: ExitStack,
) -> tuple[Study, SomeRows]:
    refuse_stranded_polars()
    from fourfold.inputs.files import open_data

    budget, may_infer = memory_budget(options.files.memory), not options.independent
    opened = open_data(paths, names, options.files, options.reading, may_infer=may_infer)
    file = cleanup.enter_context(opened)
    study = _read_twice_if_needed(
        lambda known: FileStudy(file, selection, budget, known, cleanup).read(), options
    )
    data = replace(
        study.data,
        source=file.description,
        source_details=file.details,
        remarks=(*file.remarks, *study.data.remarks),
        paths=file.paths,
    )
    return replace(study, data=data), partial(file.some_rows, selection)
