"""Parquet, whose columns keep their types."""

import re
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count

import polars as pl

from fourfold.inputs.files import arrow_types
from fourfold.inputs.files.nested import (
    MOST_INNER,
    KeyPath,
    by_name,
    path_name,
    wants_items,
)
from fourfold.inputs.files.source import Source, copied
from fourfold.inputs.files.table import (
    HEAD_ROWS,
    FileTable,
    Piece,
    Pieces,
    Request,
    Wanted,
    check_width,
)
from fourfold.inputs.files.vectors import (
    are_two_probabilities,
    is_vector,
    positive_place,
    vector_item,
    vector_size,
)
from fourfold.language import InputError, Quoted
from fourfold.language.text import fold
from fourfold.threads import lazy


class Parquet(FileTable):
    format = "Parquet"
    unit = "row"
    points_are_decimal = True
    schema: dict[str, pl.DataType]

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self._orders: dict[str, tuple[str, ...]] = {}
        self._path, self._asked = source.path, request.named
        self.vectors: list[str] = []
        with self.reporting_damage():
            if not arrow_types.suit_polars(self._path):
                self._ignore_arrow_types()
            try:
                self._scan()
            except pl.exceptions.PanicException:  # at one of Arrow's types that was not foreseen
                self._ignore_arrow_types()
                self._scan()
            check_width(len(self._stored), source)
            types: dict[KeyPath, pl.DataType] = {}
            for name, dtype in self._stored.items():
                types |= self._columns_in((name,), dtype)
        self._paths = by_name(types)
        self.names = list(self._paths)
        self.schema = {name: types[path] for name, path in self._paths.items()}

    def _scan(self) -> None:
        self._frame = pl.scan_parquet(
            self._path.absolute(), glob=False, hive_partitioning=False, credential_provider=None
        )
        self._stored = self._frame.collect_schema()

    def _ignore_arrow_types(self) -> None:
        """Go on with a copy that lacks them. Parquet's own types remain."""
        cleanup = ExitStack()
        weakref.finalize(self, cleanup.close)
        with self.source.guarded(), self.source.path.open("rb") as file:
            self._path = copied(self.source, file, cleanup).path
        arrow_types.hide(self._path)

    @lazy
    def _height(self) -> int:
        return int(self._frame.select(pl.len()).collect().item())

    def _columns_in(self, path: KeyPath, dtype: pl.DataType) -> dict[KeyPath, pl.DataType]:
        """A column itself, or else the fields of a struct, or the items of a list or a vector."""
        inner: dict[str | int, pl.DataType] = {}
        if isinstance(dtype, pl.Struct) and not is_vector(dtype):
            inner = dict([*pl.Schema(dtype.to_schema()).items()])
        elif isinstance(dtype, pl.Struct | pl.List | pl.Array) and wants_items(path, self._asked):
            first = self._frame.select(self._values_at(path)).head(HEAD_ROWS).collect().to_series()
            kind: pl.DataType
            if isinstance(dtype, pl.Struct):
                is_asked = fold(path_name(path)) in map(fold, self._asked)
                if is_asked and are_two_probabilities(first):
                    self.vectors.append(path_name(path))
                    return {path: pl.Float64()}
                size, kind = vector_size(first), pl.Float64()
            else:
                size = max(map(len, filter(None, first.to_list())), default=0)
                kind = pl.Series(dtype=dtype.inner).dtype
            if size <= MOST_INNER:
                inner = dict.fromkeys(range(size or _size_asked(self._asked)), kind)
        found = {} if inner else {path: dtype}
        for step, of_step in inner.items():
            found |= self._columns_in((*path, step), of_step)
        return found

    def ordered_categories(self, name: str) -> tuple[str, ...]:
        dtype = self.schema[name]
        if isinstance(dtype, pl.Enum):
            return tuple(dtype.categories)
        stored_name, *within = self._paths[name]
        if dtype == pl.Categorical and not within and name not in self._orders:
            self._orders[name] = arrow_types.category_order(self._path, str(stored_name))
        return self._orders.get(name, ())

    def pieces(self, wanted: Wanted) -> Pieces:
        for name in wanted.names:
            # Without Arrow's types its times are in UTC, and some would fall on another day.
            if self._path != self.source.path and getattr(self.schema[name], "time_zone", None):
                raise InputError("formats.time_zone", name=Quoted(name), file=self.source.title)
        paths = {name: self._paths[name] for name in wanted.names}
        for name in paths.keys() & self.vectors:
            paths[name] += (positive_place(self.request.pos_label),)
        # A list is read with all its items.
        stored = {path[0] for path in paths.values()}
        width = sum(path[0] in stored for path in self._paths.values()) + 3 * len(self.vectors)
        step = wanted.rows_per_piece(width)
        for start in count(0, step):
            with self.reporting_damage():
                cells = self._read(self._frame.slice(start, step), list(paths.values()))
                # To count the rows takes as long as to read a small file.
                height = cells.height if not start and cells.height < step else self._height
            if cells.height:
                cells.columns = list(wanted.names)
                yield Piece(
                    cells, range(start + 1, start + 1 + cells.height), cells.height / height
                )
            if start + step >= height:
                return

    def _read(self, frame: pl.LazyFrame, paths: Sequence[KeyPath]) -> pl.DataFrame:
        """Only the fields that lead to these values are decoded. Most vectors are dense."""
        for may_be_sparse in False, True:
            wanted = [self._values_at(path, may_be_sparse) for path in paths]
            cells = frame.select(v.alias(str(i)) for i, v in enumerate(wanted)).collect()
            if not any(cells[:, i].has_nulls() for i, p in enumerate(paths) if type(p[-1]) is int):
                break
        return cells

    def _values_at(self, path: KeyPath, may_be_sparse: bool = True) -> pl.Expr:
        # By position, because Polars takes some names for patterns.
        cells = pl.nth(list(self._stored).index(str(path[0])))
        dtype: object = self._stored[str(path[0])]
        for step in path[1:]:
            if isinstance(dtype, pl.Struct) and isinstance(step, str):
                fields = dtype.to_schema()
                cells, dtype = cells.struct[list(fields).index(step)], fields[step]
            elif isinstance(dtype, pl.List | pl.Array):
                items = cells.list if isinstance(dtype, pl.List) else cells.arr
                cells, dtype = items.get(int(step), null_on_oob=True), dtype.inner
            else:
                cells = vector_item(cells, int(step), may_be_sparse)
        return cells


def _size_asked(names: Sequence[str]) -> int:
    """For a part without rows, whose lists show no size. It must not lack the others' columns."""
    return 1 + max(map(int, ["1", *re.findall(r"\[(\d{1,4})\]", "".join(names))]))
