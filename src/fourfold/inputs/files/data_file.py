"""The files of one evaluation, opened and ready to be read in batches."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from fourfold.inputs.columns import Columns, Roles
from fourfold.inputs.files.cells import Converter
from fourfold.inputs.files.formats import PART, open_table, text_encodings
from fourfold.inputs.files.picking import Picker
from fourfold.inputs.files.source import PathName, find_sources
from fourfold.inputs.files.table import SCAN_BYTES, Piece, Settings
from fourfold.inputs.files.truth import Truth
from fourfold.inputs.files.vocabulary import look_alikes
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.progress import progress
from fourfold.language.text import fold

_MOST_SPARE = 100


class DataFile:
    """One or more files that hold the rows, and perhaps another that holds their truth."""

    def __init__(
        self,
        parts: Sequence[Converter],
        roles: Roles,
        remarks: Sequence[Message],
        truth: Truth | None,
        cleanup: ExitStack,
    ) -> None:
        self._parts, self._truth, self._cleanup = parts, truth, cleanup
        self.roles = roles
        tables = [file.table for file in [*parts, *([truth.file] if truth else [])]]
        self.paths = tuple(table.source.path for table in tables)
        noted = [remark for table in tables for remark in (*table.source.remarks, *table.remarks)]
        self._remarks = (*noted, *remarks)
        self._groups: dict[str, set[object]] = {name: set() for name in roles.by}
        self.details: dict[str, object] = {
            "files": [Path(table.source.name).name for table in tables]
        }
        traits: list[Message] = []
        for key in ("format", "encoding", "sheet"):
            found = dict.fromkeys(filter(None, (getattr(table, key) for table in tables)))
            self.details[key] = ", ".join(found) or None
            traits += [Message(f"files.trait.{key}", name=name) for name in found]
        files = Listing([table.source.short_title for table in tables], 3)
        self.description = Message("files.description", files=files, traits=reduce(_pair, traits))

    @property
    def remarks(self) -> tuple[Message, ...]:
        """How the files were understood, as far as they have been read."""
        alike = [
            Message("files.groups_alike", name=Quoted(name), groups=Listing(groups))
            for name, values in self._groups.items()
            if (groups := look_alikes(values))
        ]
        return (*self._remarks, *alike)

    def batches(self, batch_bytes: int) -> Iterator[Columns]:
        """The rows in file order, in batches that take about ``batch_bytes`` to read, or less."""
        # After an error, the progress bar and the open file must go with the context.
        return self._cleanup.enter_context(closing(self._batches(batch_bytes)))

    def first_rows(self, wanted: Callable[[str], bool]) -> Columns:
        """One batch, with the ``wanted`` spare columns as further predictions."""
        roles, names = self.roles, self._parts[0].table.names
        used = {*roles.names} - ({roles.label} if self._truth else set())
        spare = [n for n in names if n and wanted(n) and n not in used and names.count(n) == 1]
        wider = copy(self)
        wider.roles = replace(roles, predictions=(*roles.predictions, *spare[:_MOST_SPARE]))
        with closing(wider._batches(SCAN_BYTES)) as batches:
            return next(batches)

    def _batches(self, batch_bytes: int) -> Generator[Columns, None, None]:
        done = 0
        with progress(Message("files.reading"), len(self._parts)) as advance:
            for part in self._parts:
                for piece in self._pieces(part, batch_bytes):
                    if piece.cells.height:
                        columns = self._columns(part, piece, done)
                        for column in columns.by:
                            self._groups[column.name].update(column.values)
                        yield columns
                    done += piece.cells.height
                    advance(piece.share)
        if not done:
            raise self._parts[0].table.source.error("no_rows")

    def _pieces(self, part: Converter, memory: int) -> Iterator[Piece]:
        roles, table = self.roles, part.table
        elsewhere = self._truth.names if self._truth else ()

        def own(*names: str | None) -> list[str]:
            return [part.find(name) for name in names if name is not None and name not in elsewhere]

        numbers = [*map(part.find, roles.scores), *own(roles.weight, roles.frequency)]
        texts = [*map(part.find, roles.predictions), *own(roles.label, *roles.by)]
        # A total is named in the first column, which may be an unnamed index, or beside counts.
        titles = [
            *table.names[: 1 if table.names[0] else 2],
            *own(*roles.by * bool(roles.frequency)),
        ]
        titles = titles if table.may_have_totals else []
        names = dict.fromkeys([*numbers, *texts, *titles])
        may_be_indented = table.may_have_totals
        for piece in table.pieces(list(names), {*numbers} - {*texts}, memory):
            for name in titles:
                part.refuse_totals(piece, name)
            if may_be_indented and _may_have_gaps(piece, titles[0]):
                part.refuse_indented_totals()
                may_be_indented = False
            yield piece

    def _columns(self, part: Converter, piece: Piece, start: int) -> Columns:
        truth, roles = self._truth, self.roles
        paired = truth.piece(start, piece.cells.height) if truth else piece

        def ours(convert: Callable[..., Any], name: str) -> Any:
            column = convert(part, piece, part.find(name))
            column.name = name  # each part may spell it differently
            return column

        def either(convert: Callable[..., Any], name: str | None) -> Any:
            if name is None:
                return None
            if truth and name in truth.names:
                return convert(truth.file, paired, name)
            return ours(convert, name)

        return Columns(
            either(Converter.categories, roles.label),
            [ours(Converter.numbers, name) for name in roles.scores],
            [ours(Converter.categories, name) for name in roles.predictions],
            either(Converter.numbers, roles.weight),
            either(Converter.numbers, roles.frequency),
            [either(partial(Converter.categories, are_labels=False), name) for name in roles.by],
        )


@contextmanager
def open_data(
    paths: Sequence[PathName],
    roles: Roles,
    *,
    pos_label: object = None,
    sheet: str | None = None,
    encoding: str | None = None,
    truth: PathName | None = None,
    on: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: MissingValues = USUAL_MISSING,
) -> Iterator[DataFile]:
    """Open files, folders of parts or standard input (``"-"``), and settle which columns to use.

    ``truth`` is a file that holds the label, and ``on`` the column of ids that both files have,
    or its name in the data and in the truth, as in ``"image=id"``.
    The other options settle what a file leaves open: a workbook's ``sheet``, the ``encoding``,
    the ``delimiter``, the ``decimal`` mark, and the line of the ``header``, with 0 for none.
    """
    if not paths:
        raise InputError("files.no_files")
    if on is not None and truth is None:
        raise InputError("files.needs_truth", option=Option("on"), truth=Option("truth"))
    stated: dict[str, Any] = {
        "sheet": None if sheet is None else str(sheet),
        "encoding": encoding,
        "delimiter": "\t" if delimiter in ("tab", "\\t") else delimiter,
        "decimal": decimal,
        "header": header,
    }
    settings = Settings(
        **stated,
        missing=missing,
        frequency=roles.frequency,
    )
    with ExitStack() as cleanup:
        parts, truth_file = _open_files(paths, truth, roles, on, settings, cleanup)
        roles, remarks = _settle(roles, parts, truth_file, pos_label)
        paired = None
        if truth_file:
            names = [n for n in _named(roles) if n == roles.label or not _has(parts[0], n)]
            paired = Truth(truth_file, list(dict.fromkeys(names)), parts, roles, on)
            remarks.append(paired.remark)
        yield DataFile(parts, roles, remarks, paired, cleanup)


def _open_files(
    paths: Sequence[PathName],
    truth: PathName | None,
    roles: Roles,
    on: str | None,
    settings: Settings,
    cleanup: ExitStack,
) -> tuple[list[Converter], Converter | None]:
    sources = find_sources(paths, PART, cleanup)
    truths = [] if truth is None else find_sources([truth], PART, cleanup)
    if len(truths) > 1:
        raise InputError("files.one_truth_file", option=Option("truth"))
    encodings = text_encodings([*sources, *truths], settings.encoding)
    ids = () if on is None else (on, *on.split("=", 1))
    in_data = replace(roles, label=None) if truths else roles
    of_data = replace(settings, named=(*in_data.names, *ids))
    several = len(sources) + len(truths) > 1
    parts = [Converter(open_table(s, of_data, encodings), names_file=several) for s in sources]
    for part in parts:
        part.parts = parts
    has_sheets = any(part.table.sheet for part in parts)
    truth_file = None
    if truths:
        sheet = None if has_sheets else settings.sheet
        of_truth = replace(settings, sheet=sheet, named=(*_named(roles), *ids))
        truth_file = Converter(open_table(truths[0], of_truth, encodings), names_file=True)
        has_sheets |= truth_file.table.sheet is not None
    if settings.sheet is not None and not has_sheets:
        raise sources[0].error("no_sheets", option=Option("sheet"))
    return parts, truth_file


def _settle(
    roles: Roles,
    parts: Sequence[Converter],
    truth: Converter | None,
    pos_label: object,
) -> tuple[Roles, list[Message]]:
    """The roles in the files' own spelling, with those filled in that the names settle."""
    first, labelled = parts[0], truth or parts[0]

    def either(name: str) -> str:
        return (truth if truth and _has(truth, name) and not _has(first, name) else first).find(
            name
        )

    roles = Roles(
        None if roles.label is None else labelled.find(roles.label),
        tuple(map(first.find, roles.scores)),
        tuple(map(first.find, roles.predictions)),
        None if roles.weight is None else either(roles.weight),
        None if roles.frequency is None else either(roles.frequency),
        tuple(map(either, roles.by)),
    )
    labels_in, models_in = partial(_values, [truth] if truth else parts), partial(_values, parts)
    names = labelled.table.names, first.table.names
    roles, remarks = Picker(*names, labels_in, models_in, pos_label).complete(roles)
    labelled.find(str(roles.label))  # a picked name may stand twice
    return roles, remarks


def _values(files: Sequence[Converter], name: str) -> Iterator[list[Any]]:
    for file in files:
        own = file.find(name)
        for piece in file.table.pieces([own], (), SCAN_BYTES // 16):
            if piece.cells.height:
                yield file.categories(piece, own).values


def _may_have_gaps(piece: Piece, name: str) -> bool:
    cells = piece.column(name)
    return cells.has_nulls() or (not cells.dtype.is_float() and bool((cells < "!").any()))


def _named(roles: Roles) -> list[str]:
    """The columns that describe the rows, as opposed to the models."""
    return [n for n in (roles.label, roles.weight, roles.frequency, *roles.by) if n is not None]


def _pair(a: Message, b: Message) -> Message:
    return Message("files.pair", a=a, b=b)


def _has(file: Converter, name: str) -> bool:
    return fold(name) in map(fold, file.table.names)
