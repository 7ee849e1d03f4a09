"""The files of one evaluation, opened and ready to be read in batches."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import reduce
from pathlib import Path

from fourfold.inputs.columns import Numbers
from fourfold.inputs.files.cells import Converter, holds_single_values
from fourfold.inputs.files.table import SCAN_BYTES, Piece
from fourfold.inputs.files.truth import Truth
from fourfold.inputs.files.vocabulary import look_alikes
from fourfold.inputs.names import spare_names
from fourfold.inputs.roles import (
    FREQUENCY,
    GROUP,
    PREDICTION,
    AnyColumn,
    AnyRole,
    ColumnNames,
    Columns,
)
from fourfold.language import Listing, Message, Quoted
from fourfold.language.progress import progress


class DataFile:
    """One or more files that hold the rows, and perhaps another that holds their truth."""

    def __init__(
        self,
        parts: Sequence[Converter],
        names: ColumnNames,
        remarks: Sequence[Message],
        truth: Truth | None,
        cleanup: ExitStack,
    ) -> None:
        self._parts, self._truth, self._cleanup = parts, truth, cleanup
        self.names = names
        tables = [file.table for file in [*parts, *([truth.file] if truth else [])]]
        self.paths = tuple(table.source.path for table in tables)
        noted = [remark for table in tables for remark in (*table.source.remarks, *table.remarks)]
        self._remarks = (*noted, *remarks)
        self._groups: dict[str, set[object]] = {name: set() for name in names[GROUP]}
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
        return self._cleanup.enter_context(closing(self._batches(self.names, batch_bytes)))

    def some_rows(self) -> Columns:
        """The first batch, with the spare columns as further predictions."""
        first, *others = (part.table for part in self._parts)
        in_every_part = set(first.names).intersection(*(table.names for table in others))
        names = [
            name
            for name in first.names
            if name in in_every_part
            and (not first.schema or holds_single_values(first.schema[name]))
        ]
        used = [name for role, name in self.names if not self._is_in_truth(role, name)]
        wider = self.names | {PREDICTION: [*self.names[PREDICTION], *spare_names(names, used)]}
        with closing(self._batches(wider, SCAN_BYTES)) as batches:
            return next(batches)

    def _is_in_truth(self, role: AnyRole, name: str) -> bool:
        return self._truth is not None and not role.of_model and name in self._truth.names

    def _batches(self, names: ColumnNames, batch_bytes: int) -> Generator[Columns, None, None]:
        done = 0
        with progress(Message("files.reading"), len(self._parts)) as advance:
            for part in self._parts:
                for piece in self._pieces(names, part, batch_bytes):
                    if piece.cells.height:
                        columns = self._columns(names, part, piece, done)
                        for column in GROUP.of(columns):
                            self._groups[column.name].update(column.values)
                        yield columns
                    done += piece.cells.height
                    advance(piece.share)
        if not done:
            raise self._parts[0].table.source.error("no_rows")

    def _pieces(self, names: ColumnNames, part: Converter, memory: int) -> Iterator[Piece]:
        table = part.table
        own = [(role, part.find(name)) for role, name in names if not self._is_in_truth(role, name)]
        numbers = [name for role, name in own if role.kind is Numbers]
        texts = [name for role, name in own if role.kind is not Numbers]
        titles = []
        if table.may_have_totals:
            # A total is named in the first column, which may be an unnamed index, or beside counts.
            titles = table.names[: 1 if table.names[0] else 2]
            titles += [name for role, name in own if role == GROUP and names[FREQUENCY]]
        may_be_indented = table.may_have_totals
        wanted = list(dict.fromkeys([*numbers, *texts, *titles]))
        for piece in table.pieces(wanted, {*numbers} - {*texts}, memory):
            for name in titles:
                part.refuse_totals(piece, name)
            if may_be_indented and _may_have_gaps(piece, titles[0]):
                part.refuse_indented_totals()
                may_be_indented = False
            yield piece

    def _columns(self, names: ColumnNames, part: Converter, piece: Piece, start: int) -> Columns:
        truth = self._truth
        paired = truth.piece(start, piece.cells.height) if truth else piece

        def column(role: AnyRole, name: str) -> AnyColumn:
            file, cells = (
                (truth.file, paired) if truth and self._is_in_truth(role, name) else (part, piece)
            )
            found: AnyColumn
            if role.kind is Numbers:
                found = file.numbers(cells, file.find(name))
            else:
                found = file.categories(cells, file.find(name), are_labels=not role.may_be_missing)
            found.name = name  # each part may spell it differently
            return found

        return names.map(column)


def _may_have_gaps(piece: Piece, name: str) -> bool:
    cells = piece.column(name)
    return cells.has_nulls() or (not cells.dtype.is_float() and bool((cells < "!").any()))


def _pair(a: Message, b: Message) -> Message:
    return Message("files.pair", a=a, b=b)
