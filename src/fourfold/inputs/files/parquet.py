"""Parquet, whose columns keep their types."""

import base64
import mmap
import re
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from fourfold.inputs.files.nested import (
    MOST_INNER,
    KeyPath,
    by_name,
    path_name,
    wants_items,
)
from fourfold.inputs.files.source import Source, copied
from fourfold.inputs.files.table import HEAD_ROWS, FileTable, Piece, Request, check_width
from fourfold.inputs.files.vectors import (
    are_two_probabilities,
    is_vector,
    positive_place,
    vector_item,
    vector_size,
)
from fourfold.inputs.ordered import ordered_categories
from fourfold.language import InputError, Quoted
from fourfold.language.text import fold

_BYTES_PER_CELL = 16
_ARROW_TYPES = "ARROW:schema"  # the key under which Arrow notes its own types of the columns
_ODD_TIME_ZONE = re.compile(rb"\x06\0\0\0[+-]\d\d:(?!00)\d\d\0")  # there, with its length


class Parquet(FileTable):
    format = "Parquet"
    unit = "row"
    points_are_decimal = True
    schema: pl.Schema

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self._orders: dict[str, tuple[str, ...]] = {}
        self._path, self._asked = source.path, request.named
        self.vectors: list[str] = []
        if (stored := self._stored_schema()) is None:
            self._ignore_arrow_types()
        with self._scan() as frame:
            stored = stored or frame.collect_schema()
            check_width(len(stored), source)
            self._height: int = frame.select(pl.len()).collect().item()
            self._stored = stored
            types: dict[KeyPath, pl.DataType] = {}
            for name, dtype in stored.items():
                types |= self._columns_in(frame, (name,), dtype)
        self._paths = by_name(types)
        self.names = list(self._paths)
        self.schema = pl.Schema({name: types[path] for name, path in self._paths.items()})

    def _stored_schema(self) -> pl.Schema | None:
        """None if Polars panics, as at Arrow's list views and at a time zone such as +05:30."""
        with self._scan() as frame, suppress(pl.exceptions.PanicException, ValueError):
            with self._path.open("rb") as file:
                types = pl.read_parquet_metadata(file).get(_ARROW_TYPES, "")
            # A panic writes to standard error, so the common one is foreseen.
            if not _ODD_TIME_ZONE.search(base64.b64decode(types)):
                return frame.collect_schema()
        return None

    def _ignore_arrow_types(self) -> None:
        """Go on with a copy in which their key is spoilt. Parquet's own types remain."""
        cleanup = ExitStack()
        weakref.finalize(self, cleanup.close)
        with self.source.guarded(), self._path.open("rb") as file:
            self._path = copied(self.source, file, cleanup).path
        with self._path.open("r+b") as copy, mmap.mmap(copy.fileno(), 0) as content:
            if (place := content.rfind(_ARROW_TYPES.encode())) >= 0:
                content[place] = ord("_")

    def _columns_in(
        self, frame: pl.LazyFrame, path: KeyPath, dtype: pl.DataType
    ) -> dict[KeyPath, pl.DataType]:
        """A column itself, or else the fields of a struct, or the items of a list or a vector."""
        inner: dict[str | int, pl.DataType] = {}
        if isinstance(dtype, pl.Struct) and not is_vector(dtype):
            inner = dict([*pl.Schema(dtype.to_schema()).items()])
        elif isinstance(dtype, pl.Struct | pl.List | pl.Array) and wants_items(path, self._asked):
            first = frame.select(self._values_at(path)).head(HEAD_ROWS).collect().to_series()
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
            found |= self._columns_in(frame, (*path, step), of_step)
        return found

    @contextmanager
    def _scan(self) -> Iterator[pl.LazyFrame]:
        try:
            yield pl.scan_parquet(self._path.absolute(), glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise self.source.error("damaged", format=self.format) from None

    def ordered_categories(self, name: str) -> tuple[str, ...]:
        dtype = self.schema[name]
        if isinstance(dtype, pl.Enum):
            return tuple(dtype.categories)
        stored_name, *within = self._paths[name]
        if dtype == pl.Categorical and not within and name not in self._orders:
            self._orders[name] = _order_in_arrow(self._path, str(stored_name))
        return self._orders.get(name, ())

    def pieces(
        self, names: Sequence[str], numeric: Collection[str], memory: int
    ) -> Iterator[Piece]:
        for name in names:
            # Without Arrow's types its times are in UTC, and some would fall on another day.
            if self._path != self.source.path and getattr(self.schema[name], "time_zone", None):
                raise InputError("formats.time_zone", name=Quoted(name), file=self.source.title)
        paths = {name: self._paths[name] for name in names}
        for name in paths.keys() & self.vectors:
            paths[name] += (positive_place(self.request.pos_label),)
        # A list is read with all its items.
        stored = {path[0] for path in paths.values()}
        width = sum(path[0] in stored for path in self._paths.values()) + 3 * len(self.vectors)
        step = max(memory // (_BYTES_PER_CELL * width), 1)
        for start in range(0, self._height, step):
            with self._scan() as frame:
                cells = self._read(frame.slice(start, step), list(paths.values()))
            cells.columns = list(names)
            rows = range(start + 1, start + 1 + cells.height)
            yield Piece(cells, rows, cells.height / self._height)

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


def _order_in_arrow(path: Path, name: str) -> tuple[str, ...]:
    """The order of a pandas or Arrow category, which Polars does not read.

    It is stored only as the order of a dictionary page. Without those pages, or from another
    writer, the categories come back as they happened to appear.
    """
    if not find_spec("pyarrow"):
        return ()
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        metadata = file.metadata
        is_ordered = getattr(file.schema_arrow.field(name).type, "ordered", False)
        if not (is_ordered and metadata.created_by.startswith("parquet-cpp-arrow")):
            return ()
        place = [column.path for column in file.schema].index(name)
        orders = set()
        for group in range(metadata.num_row_groups):
            if not metadata.row_group(group).column(place).has_dictionary_page:
                return ()
            first = next(file.iter_batches(1, [group], [name]), None)
            if first is not None:
                orders.add(tuple(map(str, ordered_categories(first.column(0)) or ())))
    return orders.pop() if len(orders) == 1 else ()
