"""Pairing rows with those of a separate file of true labels."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.cells import Converter
from fourfold.inputs.files.table import Piece, Wanted
from fourfold.inputs.files.vocabulary import bare_name, names_of
from fourfold.inputs.roles import FREQUENCY, LABEL, WEIGHT, ColumnNames
from fourfold.language import InputError, Listing, Message, Option, Placeholder, Quoted
from fourfold.language.text import fold

_ID_ENDING = re.compile(r"(?i:[_ .-]id)$|[^A-Z](?:Id|ID)$")


class Truth:
    """The truth file's columns, in the order of the rows that are evaluated."""

    def __init__(
        self,
        file: Converter,
        names: Sequence[str],
        parts: Sequence[Converter],
        in_use: ColumnNames,
        on: str | None,
        drops_missing: bool,
    ) -> None:
        self.remarks: list[Message] = []
        self.without_prediction = 0  # the true labels that no row asked for
        self.file, self.names, self._parts = file, names, parts
        self._title = file.table.source.short_title
        pieces = list(file.table.pieces(Wanted(names)))
        if not any(piece.cells.height for piece in pieces):
            raise file.table.source.error("no_rows")
        self._cells = pl.concat([piece.cells for piece in pieces])
        self._rows = np.concatenate([np.asarray(piece.rows, np.int64) for piece in pieces])
        if on is None:
            self._order = self._by_position()
            self._check_order(in_use)
            self.remarks.append(Message("files.paired_by_position", file=self._title))
        else:
            name, their_name = _id_names(on, parts[0])
            key = "files.paired_by_id" if name == their_name else "files.paired_by_two_ids"
            ids = {"name": Quoted(name), "their_name": Quoted(their_name)}
            self.remarks.append(Message(key, file=self._title, **ids))
            self._order = self._by_id(name, their_name, drops_missing)

    def piece(self, start: int, count: int) -> Piece:
        order = self._order[start : start + count]
        return Piece(self._cells[order], self._rows[order], 0.0)

    def _by_id(self, name: str, their_name: str, drops_missing: bool) -> Array:
        ours, theirs = _unique_ids(self._parts, name), _unique_ids([self.file], their_name)
        without_truth = ours.filter(~ours.is_in(theirs.implode()))
        without_row = theirs.filter(~theirs.is_in(ours.implode()))
        sides = [
            Message(key, count=len(ids), ids=Listing(ids.head(3).to_list()), file=self._title)
            for key, ids in [
                ("files.only_in_data", without_truth),
                ("files.only_in_truth", without_row),
            ]
            if len(ids)
        ]
        # With strays on both sides, they may well be the same ids in two spellings.
        if len(sides) == 2 or (sides and not drops_missing):
            problem = Message("files.unmatched", name=Quoted(name), sides=Listing(sides))
            if len(sides) == 2:
                raise InputError.of(problem)
            raise InputError(
                "formats.or_drop", problem=problem, option=Option("drop_missing", True)
            )
        if count := len(without_row):
            self.without_prediction = count
            details = {"file": self._title, "count": count, "total": len(theirs)}
            self.remarks.append(Message("formats.without_prediction", **details))
        if len(without_truth):  # they pair with a row of missing values
            self._cells = pl.concat([self._cells, self._cells.clear(1)])
            self._rows = np.append(self._rows, 0)
        places = pl.int_range(len(theirs), eager=True)
        return ours.replace_strict(theirs, places, default=len(theirs)).to_numpy()

    def _by_position(self) -> Array:
        count = sum(
            piece.cells.height
            for part in self._parts
            for piece in part.table.pieces(Wanted(part.table.names[:1]))
        )
        if count != len(self._rows):
            raise self.file.table.source.error(
                "counts_differ", count=len(self._rows), other=count, option=Option("on")
            )
        return np.arange(count)

    def _check_order(self, in_use: ColumnNames) -> None:
        """Refuse to pair by position if both files have ids, by any names, and they disagree."""
        names = self._parts[0].table.names
        used = [*in_use[LABEL], *in_use[WEIGHT], *in_use[FREQUENCY]]
        their_names = [name for name in self.file.table.names if name not in used]
        models = [name for role, name in in_use if role.of_model]
        is_confirmed = False
        for name in names:
            alike = [other for other in their_names if bare_name(other) == bare_name(name)]
            is_by_chance = name.isdecimal() and name in models  # numbered for want of a header
            if names.count(name) == len(alike) == 1 and not is_by_chance:
                is_confirmed |= self._compare_namesakes(name, alike[0])
        if not is_confirmed:
            self._compare_ids([name for name in names if name not in models], their_names)

    def _compare_namesakes(self, name: str, their_name: str) -> bool:
        """Whether two columns of one name prove the order right. Raises if they prove it wrong."""
        ours, theirs = _texts(self._parts, name), _texts([self.file], name)
        if _counts_up(ours) and _counts_up(theirs) and {ours[0], theirs[0]} <= {"0", "1"}:
            return False
        if (differs := ours != theirs).any():
            differs &= (ours != _stems(theirs)) & (_stems(ours) != theirs)
        if not differs.any():
            return not _counts_up(ours) and _is_key(ours)
        # An unnamed index may have been reset, and measurements differ from row to row anyway.
        is_key = name and _is_key(ours) and _is_key(theirs)
        is_reordered = _share_in(ours, theirs) > 0.5 and 2 * ours.n_unique() > len(ours)
        if _is_id_name(name) or is_key or is_reordered:
            raise self._contradiction(ours.alias(name), theirs.alias(their_name), differs, name)
        return False

    def _compare_ids(self, names: Sequence[str], their_names: Sequence[str]) -> None:
        """Seek the same ids under two names, in two orders."""
        their_ids = _possible_ids([self.file], their_names)
        pairs = list(product(_possible_ids(self._parts, names) if their_ids else [], their_ids))
        if any(ours.equals(theirs) and not _counts_up(ours) for ours, theirs in pairs):
            return
        for ours, theirs in pairs:
            a, b = _loosely(ours), _loosely(theirs)
            if (differs := a != b).any() and _are_same_ids(a, b):
                raise self._contradiction(ours, theirs, differs, f"{ours.name}={theirs.name}")

    def _contradiction(
        self, ours: pl.Series, theirs: pl.Series, differs: pl.Series, on: str
    ) -> InputError:
        index = differs.arg_true()[0]
        problem = Message(
            "files.order_differs",
            name=Quoted(ours.name),
            their_name=Quoted(theirs.name),
            where=self.file.place(self._rows, index),
            theirs=Quoted(theirs[index]),
            ours=Quoted(ours[index]),
        )
        # Any two numberings of the rows match, so pairing by them could go wrong unnoticed.
        if _numbers_rows(ours) and not (_is_id_name(ours.name) and _is_id_name(theirs.name)):
            option = Option("on", Placeholder("DATA_COLUMN=TRUTH_COLUMN"))
            return InputError("files.pair_if_ids", problem=problem, option=option)
        return InputError("files.pair_by_id", problem=problem, option=Option("on", on))


def _id_names(on: str, data: Converter) -> tuple[str, str]:
    """The column of ids in the data and in the truth. A column that is called ``a=b`` wins."""
    name, equals, their_name = on.partition("=")
    is_one_name = not equals or fold(on) in map(fold, data.table.names)
    return (on, on) if is_one_name else (name, their_name)


def _possible_ids(files: Sequence[Converter], names: Sequence[str]) -> list[pl.Series]:
    """Those of these columns whose values could be ids."""
    table = files[0].table
    names = [name for name, count in Counter(names).items() if count == 1]
    names = [name for name in names if bare_name(name) not in names_of("rank")]
    for file in files:
        schema = file.table.schema
        present = set(file.table.names) if schema is None else _of_key_types(schema)
        names = [name for name in names if name in present]
    if not names or (glance := table.glance(names)).is_empty():
        return []
    names = [name for name in names if _may_be_ids(glance[name].alias("").cast(pl.String))]
    return [_texts(files, name).alias(name) for name in names]


def _may_be_ids(values: pl.Series) -> bool:
    """Ids are mostly distinct, though a subject may have several rows."""
    distinct = values.unique()
    is_varied = len(distinct) == len(values) or len(distinct) > max(len(values) / 2, 2)
    return is_varied and _is_key(distinct)


def _are_same_ids(ours: pl.Series, theirs: pl.Series) -> bool:
    if _counts_up(ours) and _counts_up(theirs):
        return False
    if ours.cast(pl.Int64, strict=False).has_nulls():
        return _share_in(ours, theirs) > 0.5
    # Unrelated whole numbers overlap by chance.
    if ours.n_unique() == theirs.n_unique() == len(ours):
        return _share_in(ours, theirs) >= 0.9
    return ours.sort().equals(theirs.sort())


def _of_key_types(schema: Mapping[str, pl.DataType]) -> set[str]:
    texts = (pl.String, pl.Categorical, pl.Enum)
    return {name for name, kind in schema.items() if kind.is_numeric() or kind in texts}


def _is_id_name(name: str) -> bool:
    return bare_name(name) in names_of("id") or bool(_ID_ENDING.search(name))


def _is_key(values: pl.Series) -> bool:
    """Whether all are distinct, and none is a fraction."""
    return values.n_unique() == len(values) and not values.str.contains(r"^-?\d*[.,]0*[1-9]").any()


def _counts_up(ids: pl.Series) -> bool:
    numbers = ids.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and bool((numbers.diff() == 1).all())


def _numbers_rows(ids: pl.Series) -> bool:
    """Whether these are the numbers from 0 or 1 up, in any order."""
    numbers = ids.alias("").cast(pl.Int64, strict=False).sort()
    return numbers[0] in (0, 1) and _counts_up(numbers)


def _share_in(ours: pl.Series, theirs: pl.Series) -> float:
    return len(ours.filter(ours.is_in(theirs.implode()))) / len(ours)


def _loosely(ids: pl.Series) -> pl.Series:
    """Ids without what programs add to them: folders, extensions, capitals and idle zeros."""
    return _stems(ids.alias("")).str.to_lowercase().str.replace_all(r"^0+\B|\.0$", "")


def _stems(paths: pl.Series) -> pl.Series:
    """File names without their folders and extensions."""
    return paths.str.replace_all(r"^.*[/\\]|\.[A-Za-z]\w{1,4}$", "")


def _texts(files: Sequence[Converter], name: str, *, required: bool = False) -> pl.Series:
    """A whole column as text, so that 007 is not 7."""
    found = [pl.Series(dtype=pl.String)]
    for file in files:
        alike = [other for other in file.table.names if bare_name(other) == bare_name(name)]
        own = file.find(alike[0] if len(alike) == 1 else name)
        for piece in file.table.pieces(Wanted([own])):
            cells, column = file.cells(piece, own)
            text = cells.cast(pl.String).str.strip_chars().fill_null("")
            if cells.dtype.is_float() and not file.table.has_integers:
                text = text.str.strip_suffix(".0")
            found.append(text)
            if required and len(gaps := (text == "").arg_true()):
                raise InputError("files.no_id", what=column.title, where=column.where(gaps[0]))
    return pl.concat(found)


def _unique_ids(files: Sequence[Converter], name: str) -> pl.Series:
    ids = _texts(files, name, required=True)
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        raise InputError(
            "files.repeated_ids",
            file=Listing([file.table.source.title for file in files], 3),
            name=Quoted(name),
            count=len(repeated),
            ids=Listing(repeated.head(3).to_list()),
        )
    return ids
