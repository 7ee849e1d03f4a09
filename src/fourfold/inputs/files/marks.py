"""Whether a point or a comma marks the decimals of a column. The other one groups thousands."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from fourfold.inputs.files.notation import is_number, marks_shown, tidied
from fourfold.inputs.files.table import FileTable, Wanted
from fourfold.inputs.name_matching import matching_columns
from fourfold.language.text import fold


@dataclass
class MarkClues:
    """What one file's column shows. The other clues matter only if no number shows the mark."""

    mark: str | None = None
    has_whole_numbers: bool = False  # such as 350, beside which 2.000 may be two thousand
    padded_after: set[str] = field(default_factory=set)  # the marks in such as 2.000 and 1,250

    @classmethod
    def of(cls, table: FileTable, name: str) -> "MarkClues":
        """This may take a pass through the file."""
        index, missing = table.names.index(name), table.request.missing
        if mark := next(marks_shown((cells[index] for cells in table.head), missing), None):
            return cls(mark)
        clues = cls()
        for piece in table.pieces(Wanted([name], numeric=[name])):
            cells = piece.column(name).cast(pl.String).unique(maintain_order=True)
            marked = cells.filter(cells.str.contains("[.,．，]"))
            if mark := next(marks_shown(marked, missing), None):
                return cls(mark)
            cells = tidied(cells, missing)
            clues.has_whole_numbers |= cells.str.contains("^[+-]?[1-9][0-9]{0,2}$").any()
            clues.padded_after.update(cells.str.extract("([.,])[0-9]{2}0$").drop_nulls().unique())
        return clues


@dataclass(frozen=True)
class DecimalMark:
    """The mark, if it is settled. Failing that, whether 1.234 may still be read as usual."""

    settled: str | None
    points_are_usual: bool = False


def infer_mark(table: FileTable, name: str, parts: Sequence[MarkClues]) -> DecimalMark:
    """The mark of a column that does not show it in this file, from its parts or its neighbours."""
    if shown := {clues.mark for clues in parts if clues.mark}:
        return DecimalMark(shown.pop() if len(shown) == 1 else None)
    has_whole_numbers = any(clues.has_whole_numbers for clues in parts)
    if beside := _mark_beside(table):
        # No program writes the decimals of 2.000 and leaves out those of 350.
        is_padded = any(beside in clues.padded_after for clues in parts)
        return DecimalMark(None if has_whole_numbers and is_padded else beside)
    # Where commas part the cells, a point marks decimals, unless it is padded as in 2.000.
    may_group = has_whole_numbers and (table.delimiter != "," or any(c.padded_after for c in parts))
    # If every number has the mark, it changes only their unit, which matters only to a count.
    are_counts = name in matching_columns(table.request.frequency or " ", table.names)
    return DecimalMark(None, table.usual_decimal == "." and not (may_group or are_counts))


def _mark_beside(table: FileTable) -> str | None:
    """The mark on which the columns of numbers agree, if any. A quoted 1,2 may well be a list."""
    missing = table.request.missing
    absent = missing.among_numbers
    columns = zip(*table.head, strict=True)
    numeric = [cells for cells in columns if all(is_number(c) or fold(c) in absent for c in cells)]
    shown = set(marks_shown([cell for cells in numeric for cell in cells], missing))
    return shown.pop() if len(shown) == 1 and table.delimiter not in shown else None
