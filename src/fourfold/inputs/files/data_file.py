"""The files of one evaluation, opened and ready to be read in batches."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import reduce
from pathlib import Path

from fourfold.inputs.by import By, names_of
from fourfold.inputs.columns import Numbers
from fourfold.inputs.files.file_column import FileColumn
from fourfold.inputs.files.id_columns import RowCounters
from fourfold.inputs.files.table import SCAN_BYTES, FileTable, Piece, Wanted, holds_single_values
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.files.totals import TotalsCheck
from fourfold.inputs.files.truth import Truth
from fourfold.inputs.files.vectors import check_classes
from fourfold.inputs.labels import look_alikes
from fourfold.inputs.names import spare_names
from fourfold.inputs.raw import RawColumn, only_rows
from fourfold.inputs.roles import (
    CLUSTER,
    FREQUENCY,
    GROUP,
    LABEL,
    PREDICTION,
    WHERE,
    AnyRole,
    ByRole,
    ColumnNames,
    Columns,
)
from fourfold.inputs.selection import NO_CONDITIONS, Selection
from fourfold.inputs.tables import converted_columns
from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.language.progress import progress


class DataFile:
    """One or more files that hold the rows, and perhaps another that holds their truth."""

    def __init__(
        self,
        parts: Sequence[TableReader],
        names: ColumnNames,
        breakdowns: Sequence[By],
        remarks: Sequence[Message],
        truth: Truth | None,
        cleanup: ExitStack,
        *,
        infers: bool,
    ) -> None:
        self._parts, self._truth, self._cleanup = parts, truth, cleanup
        self._read, self._breakdowns = names, breakdowns  # with the columns that those are made of
        self.names = names | {GROUP: names_of(breakdowns, names[GROUP])}
        self.infers = infers  # then the columns in the role of cluster are mere candidates
        may_restart = names[CLUSTER] if infers and len(parts) > 1 else ()
        self._counters = RowCounters([n for n in may_restart if not self._is_in_truth(CLUSTER, n)])
        tables = [file.table for file in [*parts, *([truth.file] if truth else [])]]
        self.paths = tuple(table.source.path for table in tables)
        noted = [remark for table in tables for remark in (*table.source.remarks, *table.remarks)]
        self._remarks = (*noted, *remarks)
        self._groups: dict[str, set[object]] = {name: set() for name in self.names[GROUP]}
        self.details: dict[str, object] = {
            "files": [Path(table.source.name).name for table in tables]
        }
        if truth and truth.without_prediction:
            self.details["labels_without_prediction"] = truth.without_prediction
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

    @property
    def counters(self) -> set[str]:
        """Those of the candidates that number the rows of each file anew."""
        return self._counters.names

    def batches(self, batch_bytes: int, selection: Selection | None = None) -> Iterator[Columns]:
        """The rows in file order, in batches that take about ``batch_bytes`` to read, or less."""
        batches = self._batches(self._read, batch_bytes, selection or Selection())
        # After an error, the progress bar and the open file must go with the context.
        return self._cleanup.enter_context(closing(batches))

    def some_rows(self, selection: Selection) -> Columns:
        """The first batch, with the spare columns as further predictions."""
        first, *others = (part.table for part in self._parts)
        in_every_part = set(first.names).intersection(*(table.names for table in others))
        names = [
            name
            for name in first.names
            if name in in_every_part
            and (not first.schema or holds_single_values(first.schema[name]))
        ]
        in_use = self._read | {CLUSTER: []}
        used = [n for role, n in in_use | NO_CONDITIONS if not self._is_in_truth(role, n)]
        wider = in_use | {PREDICTION: [*in_use[PREDICTION], *spare_names(names, used)]}
        with suppress(InputError):  # a column that nobody asked for never stops a run
            return self._first_batch(wider, selection)
        return self._first_batch(in_use, selection)

    def _first_batch(self, names: ColumnNames, selection: Selection) -> Columns:
        with closing(self._batches(names, SCAN_BYTES, selection.anew())) as batches:
            return next(batches) | NO_CONDITIONS

    def _is_in_truth(self, role: AnyRole, name: str) -> bool:
        return self._truth is not None and not role.of_model and name in self._truth.names

    def _batches(
        self, names: ColumnNames, batch_bytes: int, selection: Selection
    ) -> Generator[Columns, None, None]:
        done = 0
        groups = [name for name in names[GROUP] if not self._is_in_truth(GROUP, name)]
        self._counters.restart()
        with progress(Message("files.reading"), len(self._parts)) as advance:
            for part in self._parts:
                totals = TotalsCheck(part, groups if names[FREQUENCY] else [])
                for piece in part.table.pieces(self._wanted(names, part, totals, batch_bytes)):
                    advance(piece.share)
                    if not piece.cells.height:
                        continue
                    if names[CLUSTER]:
                        self._counters.see(part, piece)
                    raw = self._raw(names, part, piece, done)
                    done += piece.cells.height
                    if names[WHERE]:
                        kept = selection.kept_rows(raw)
                        raw, piece = only_rows(raw, kept), piece.only(kept)
                    totals.check(piece)
                    if piece.cells.height:
                        yield self._columns(raw, part.table, selection)
        if not done:
            raise self._parts[0].table.source.error("no_rows")

    def _wanted(
        self, names: ColumnNames, part: TableReader, totals: TotalsCheck, memory: int
    ) -> Wanted:
        own = [(role, part.find(name)) for role, name in names if not self._is_in_truth(role, name)]
        numbers = [name for role, name in own if role.kind is Numbers]
        others = [name for role, name in own if role.kind is not Numbers]
        # As a label or an id, 007 is 7. As a group it is not.
        spelled = {name for role, name in own if role not in (LABEL, PREDICTION, CLUSTER)}
        return Wanted(
            list(dict.fromkeys([*numbers, *others, *totals.names])),
            memory,
            numeric={*numbers} - {*others},
            whole={*others, *totals.names} - spelled,
        )

    def _raw(
        self, names: ColumnNames, part: TableReader, piece: Piece, start: int
    ) -> ByRole[RawColumn]:
        """The columns of a piece, which comes after ``start`` rows, with those of its truth."""
        truth = self._truth
        paired = truth.piece(start, piece.cells.height) if truth else piece

        def column(role: AnyRole, name: str) -> RawColumn:
            if truth and self._is_in_truth(role, name):
                return FileColumn.of(truth.file, paired, name, holds_ids=role == CLUSTER)
            return FileColumn.of(part, piece, name, holds_ids=role == CLUSTER)

        return names.map(column)

    def _columns(self, raw: ByRole[RawColumn], table: FileTable, selection: Selection) -> Columns:
        columns = converted_columns(raw, selection, self._breakdowns, infers=self.infers)
        for name in table.vectors:
            check_classes(name, [*LABEL.of(columns)[0].values, table.request.pos_label])
        for group in GROUP.of(columns):
            self._groups[group.name].update(group.values)
        return columns


def _pair(a: Message, b: Message) -> Message:
    return Message("files.pair", a=a, b=b)
