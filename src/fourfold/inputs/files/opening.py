"""Opening the files of one evaluation, and settling which of their columns to use."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from fourfold.inputs.by import By, columns_of
from fourfold.inputs.columns import Numbers
from fourfold.inputs.files.code_check import check_codes
from fourfold.inputs.files.data_file import DataFile
from fourfold.inputs.files.file_column import distinct_values
from fourfold.inputs.files.formats import PART, Opener
from fourfold.inputs.files.id_columns import possible_ids
from fourfold.inputs.files.path_columns import FILE, stem, with_path_columns
from fourfold.inputs.files.picking import Picker
from fourfold.inputs.files.source import find_sources
from fourfold.inputs.files.table import Request
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.files.truth import Truth
from fourfold.inputs.files.value_labels import remarks_on_codes
from fourfold.inputs.files.vectors import positive_place
from fourfold.inputs.name_matching import matching_columns
from fourfold.inputs.options import FileOptions, PathName, ReadingOptions
from fourfold.inputs.own_output import is_own_output
from fourfold.inputs.roles import CLUSTER, FREQUENCY, GROUP, LABEL, AnyRole, ColumnNames
from fourfold.inputs.selection import NO_CONDITIONS
from fourfold.inputs.subjects import check_id_names
from fourfold.language import InputError, Message, Option, Quoted

_PICKING_BYTES = 4 << 20
# The starts of the keys of the errors that list a file's own words, which may be garbled.
_LISTING_WORDS = (
    "columns.",
    "formats.or_by_file",
    "input.which_positive",
    "input.positive_absent",
    "input.stray_labels",
    "input.too_many_labels",
    "selection.none_",
)


@contextmanager
def open_data(
    paths: Sequence[PathName],
    names: ColumnNames,
    options: FileOptions,
    reading: ReadingOptions,
    *,
    may_infer: bool = False,
) -> Iterator[DataFile]:
    """Open files, folders of parts or standard input (``"-"``).

    A label or a model that ``names`` leaves out is picked by its name. With ``may_infer``,
    so are the columns that may name the subjects.
    """
    if not paths:
        raise InputError("files.no_files")
    missing, frequency = reading.missing_values, names.one(FREQUENCY)
    request = Request(
        **vars(options), missing=missing, frequency=frequency, named=(), pos_label=reading.pos_label
    )
    with ExitStack() as cleanup:
        parts, truth_file = open_files(paths, _with_parts(names), request, cleanup)
        first = parts[0]
        cleanup.enter_context(_encoding_named([*parts, truth_file or first]))
        known = [*first.table.names, *(truth_file.table.names if truth_file else ())]
        breakdowns = [By.of(text, known) for text in names[GROUP]]
        names |= {GROUP: columns_of(breakdowns)}

        def home(role: AnyRole, name: str) -> TableReader:
            if truth_file is None or role.of_model:
                return first
            is_only_there = _has(truth_file, name) and not _has(first, name)
            return truth_file if role == LABEL or is_only_there else first

        found = names.map(lambda role, name: home(role, name).find(name))
        picker = Picker(
            label_names=(truth_file or first).table.names,
            model_names=first.table.names,
            labels_in=partial(
                distinct_values, [truth_file] if truth_file else parts, _PICKING_BYTES
            ),
            models_in=partial(distinct_values, parts, _PICKING_BYTES),
            pos_label=reading.pos_label,
        )
        with _file_offered(parts if not (found[LABEL] or truth_file) else ()):
            # A condition may be on the label or the score.
            names, remarks = picker.complete(found | NO_CONDITIONS)
        for name in first.table.vectors:
            label = positive_place(reading.pos_label)
            remarks.append(Message("formats.vector", name=Quoted(name), label=label))
        for role, name in names:
            if role.kind is Numbers:
                remarks += remarks_on_codes(home(role, name).table, name)
        check_codes(names.map(lambda role, name: (home(role, name), name)), reading)
        names |= {role: found[role] for role in NO_CONDITIONS}
        (truth_file or first).find(*names[LABEL])  # a picked name may stand twice
        infers = may_infer and not names[CLUSTER]
        if infers:
            for file in [*parts, truth_file] if truth_file else parts:
                check_id_names(file.table.names, names)
            ids = possible_ids(parts, names)
            if truth_file:
                ids += [name for name in possible_ids([truth_file], names) if not _has(first, name)]
            names |= {CLUSTER: ids}
        truth = None
        if truth_file:
            there = dict.fromkeys(name for role, name in names if home(role, name) is truth_file)
            truth = Truth(
                truth_file, list(there), parts, names, options.on, bool(reading.drop_missing)
            )
            remarks += truth.remarks
        yield DataFile(parts, names, breakdowns, remarks, truth, cleanup, infers=infers)


@contextmanager
def _encoding_named(files: Sequence[TableReader]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problem = error.message
        guessed = next((file for file in files if file.has_guessed_encoding), None)
        if guessed and problem.key.startswith(_LISTING_WORDS) and not problem.text("en").isascii():
            raise guessed.error(problem) from None
        raise


@contextmanager
def _file_offered(parts: Sequence[TableReader]) -> Iterator[None]:
    """Where two files show no label, each may hold one class."""
    try:
        yield
    except InputError as error:
        stems = {stem(part.table.source) for part in parts}
        if len(stems) != 2 or not error.message.key.endswith(".label"):
            raise
        details = {**error.message.values, "problem": error.message}
        raise InputError("formats.or_by_file", **details, option=Option("y_true", FILE)) from None


def _with_parts(names: ColumnNames) -> ColumnNames:
    """The header is not known yet, so a breakdown may be a column or be made of some."""
    likely = []
    for text in names[GROUP]:
        with suppress(InputError):  # which it will raise again, unless it is a column
            columns = By.of(text, []).columns
            likely += columns if all(map(str.isdecimal, columns)) else [text, *columns]
    return names | {GROUP: dict.fromkeys(likely or names[GROUP])}


def open_files(
    paths: Sequence[PathName], names: ColumnNames, request: Request, cleanup: ExitStack
) -> tuple[list[TableReader], TableReader | None]:
    """The parts of the data, and the truth file if there is one."""
    for path in map(Path, paths):
        if path.suffix.lower() == ".json" and is_own_output(path):
            options = {"baseline": Option("baseline"), "threshold": Option("threshold")}
            raise InputError("files.is_result", file=Quoted(path), **options)
    sources = find_sources(paths, PART, cleanup)
    truths = [] if request.truth is None else find_sources([request.truth], PART, cleanup)
    if len(truths) > 1:
        raise InputError("files.one_truth_file", option=Option("truth"))
    opener = Opener([*sources, *truths], request.encoding)
    ids = () if request.on is None else (request.on, *request.on.split("=", 1))
    in_data = [name for role, name in names if not (truths and role == LABEL)]
    of_data = replace(request, named=(*in_data, *ids))
    several = len(sources) + len(truths) > 1
    tables = [opener.open(source, of_data) for source in sources]
    has_sheets = any(table.sheet for table in tables)
    truth_file = None
    if truths:
        in_truth = [name for role, name in names if not role.of_model]
        sheet = None if has_sheets else request.sheet
        of_truth = replace(request, sheet=sheet, named=(*in_truth, *ids), is_truth=True)
        truth_file = TableReader(opener.open(truths[0], of_truth), names_file=True)
        has_sheets |= truth_file.table.sheet is not None
    if request.sheet is not None and not has_sheets:
        raise sources[0].error("no_sheets", option=Option("sheet"))
    tables = with_path_columns(tables, truth_file.table.names if truth_file else ())
    parts = [TableReader(table, names_file=several) for table in tables]
    for part in parts:
        part.parts = parts
    return parts, truth_file


def _has(file: TableReader, name: str) -> bool:
    return bool(matching_columns(name, file.table.names))
