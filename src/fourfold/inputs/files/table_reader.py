"""One file of a table: where its columns and rows are, and how it writes its numbers."""

from collections.abc import Sequence

from fourfold.base.arrays import Array
from fourfold.inputs.files.marks import DecimalMark, MarkClues, infer_mark
from fourfold.inputs.files.nested import is_within, several_values
from fourfold.inputs.files.table import FileTable
from fourfold.inputs.name_matching import find_column
from fourfold.inputs.names import is_usual_name
from fourfold.language import InputError, Message, Option
from fourfold.threads import lazy


class TableReader:
    def __init__(self, table: FileTable, *, names_file: bool) -> None:
        self.table = table
        self._names_file = names_file
        self.parts: Sequence[TableReader] = [self]  # all the files that make up the table
        self._marks: dict[str, DecimalMark] = {}
        self._clues: dict[str, MarkClues] = {}

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        try:
            return find_column(name, self.table.names)
        except InputError as error:
            problem = error.message
        if self.table.look_further(name):
            return self.find(name)
        if inner := [other for other in self.table.names if is_within(other, name)]:
            problem = several_values(name, inner)
        if name.isdecimal() and self._header_may_be_data():
            problem = Message("files.if_no_header", problem=problem, option=Option("header", 0))
        if self._names_file:
            problem = Message("files.problem_in", file=self.table.source.title, problem=problem)
        raise self.error(problem)

    def _header_may_be_data(self) -> bool:
        """Whether the header was guessed, and one of its names recurs as a value below it."""
        names, rows = self.table.names, self.table.head
        recurs = any(name and name == row[i] for row in rows for i, name in enumerate(names))
        return recurs and self.table.request.header is None and not any(map(is_usual_name, names))

    @property
    def has_guessed_encoding(self) -> bool:
        return not self.table.request.encoding and self.table.encoding not in (None, "utf-8")

    def error(self, problem: Message) -> InputError:
        """An error that a wrongly chosen encoding could explain."""
        if not self.has_guessed_encoding:
            return InputError.of(problem)
        name = self.table.encoding
        return InputError("files.read_as", problem=problem, name=name, option=Option("encoding"))

    def place(self, rows: range | Array, index: int) -> Message:
        place = Message(f"files.{self.table.unit}", number=int(rows[index]))
        if self._names_file:
            return Message("files.in_file", place=place, file=self.table.source.title)
        return place

    @lazy
    def spellings_may_differ(self) -> bool:
        """Whether the parts may store one value in several types, such as 1 and "1.0"."""
        schemas = [part.table.schema for part in self.parts]
        return any(schema is None or schema != schemas[0] for schema in schemas[1:])

    def mark(self, name: str) -> DecimalMark:
        """A column's decimal mark, which may take a pass through the files to find."""
        if name not in self._marks:
            if stated := self.table.request.decimal or self._clues_in(name).mark:
                self._marks[name] = DecimalMark(stated)
            else:  # only delimited text tells of its kind
                texts = [
                    p
                    for p in self.parts
                    if p is self or (p.table.delimiter and self.table.delimiter)
                ]
                clues = [part._clues_in(part.find(name)) for part in texts]
                self._marks[name] = infer_mark(self.table, name, clues)
        return self._marks[name]

    def _clues_in(self, name: str) -> MarkClues:
        if name not in self._clues:
            self._clues[name] = MarkClues.of(self.table, name)
        return self._clues[name]
