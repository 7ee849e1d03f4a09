"""Rows pair with their truth by position only if no ids, by any names, contradict that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import polars as pl

from fourfold.base.arrays import Array
from fourfold.inputs.files.id_columns import texts_of
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.name_matching import single_names
from fourfold.inputs.names import bare_name, usual_names
from fourfold.inputs.roles import FREQUENCY, LABEL, WEIGHT, ColumnNames
from fourfold.language import InputError, Message, Option, Placeholder, Quoted

_ID_ENDING = re.compile(r"(?i:[_ .-]id)$|[^A-Z](?:Id|ID)$")


@dataclass(frozen=True)
class OrderCheck:
    parts: Sequence[TableReader]
    truth: TableReader
    truth_rows: Array  # the number of each in its file

    def check(self, in_use: ColumnNames) -> None:
        names = self.parts[0].table.names
        used = [*in_use[LABEL], *in_use[WEIGHT], *in_use[FREQUENCY]]
        their_names = [name for name in self.truth.table.names if name not in used]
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
        ours, theirs = texts_of(self.parts, name), texts_of([self.truth], name)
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
        their_ids = _id_candidates([self.truth], their_names)
        pairs = list(product(_id_candidates(self.parts, names) if their_ids else [], their_ids))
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
            where=self.truth.place(self.truth_rows, index),
            theirs=Quoted(theirs[index]),
            ours=Quoted(ours[index]),
        )
        # Any two numberings of the rows match, so pairing by them could go wrong unnoticed.
        if _numbers_rows(ours) and not (_is_id_name(ours.name) and _is_id_name(theirs.name)):
            option = Option("on", Placeholder("DATA_COLUMN=TRUTH_COLUMN"))
            return InputError("files.pair_if_ids", problem=problem, option=option)
        return InputError("files.pair_by_id", problem=problem, option=Option("on", on))


def _id_candidates(files: Sequence[TableReader], names: Sequence[str]) -> list[pl.Series]:
    """Those of these columns whose values could be ids."""
    table = files[0].table
    names = [name for name in single_names(names) if bare_name(name) not in usual_names("rank")]
    for file in files:
        schema = file.table.schema
        present = set(file.table.names) if schema is None else _of_key_types(schema)
        names = [name for name in names if name in present]
    if not names or (glance := table.first_cells(names)).is_empty():
        return []
    names = [name for name in names if _may_be_ids(glance[name].alias("").cast(pl.String))]
    return [texts_of(files, name).alias(name) for name in names]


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
    return bare_name(name) in usual_names("id") or bool(_ID_ENDING.search(name))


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
