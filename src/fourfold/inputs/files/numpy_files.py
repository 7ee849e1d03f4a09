"""NumPy's .npy and .npz. Nothing in them is ever unpickled."""

import math
import zipfile
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from fourfold.base.arrays import Array, DType
from fourfold.inputs.files.nested import MOST_INNER, KeyPath, by_name, is_within, may_hold_scores
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Pieces, Request, Wanted
from fourfold.inputs.names import bare_name, usual_names
from fourfold.language import InputError, Listing, Message, Option, Quoted


class _Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: DType

    @classmethod
    def of(cls, file: IO[bytes]) -> "_Header":
        npy = np.lib.format
        is_short = npy.read_magic(file) == (1, 0)
        read = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, _, dtype = read(file)
        return cls(shape, dtype)

    def problem(self, what: Message) -> Message | None:
        """Why this array cannot be columns of a table, if it cannot."""
        if self.dtype.hasobject:
            return Message("formats.objects", what=what)
        if len(self.shape) not in (1, 2) or not 0 < (*self.shape, 1)[1] <= MOST_INNER:
            return Message("formats.shape", what=what, shape=str(self.shape))
        types = [self.dtype[field] for field in self.dtype.names or ()] or [self.dtype]
        if any(dtype.kind not in "biufSUM" for dtype in types):
            return Message("files.not_single_values", what=what, kind=str(self.dtype))
        return None

    def columns(self, name: str) -> dict[KeyPath, str | int | None]:
        """For each, its field or its place in a row."""
        if self.dtype.names:
            return {(field,): field for field in self.dtype.names}
        if (width := (*self.shape, 1)[1]) == 1:
            return {(name,): None}
        return {(name, place): place for place in range(width)}


class _Arrays(FileTable):
    format = "NumPy"
    unit = "row"
    points_are_decimal = True

    def _use(self, headers: dict[str, _Header]) -> None:
        """Make the table of these arrays, which are of one length."""
        self._headers, self._height = headers, next(iter(headers.values())).shape[0]
        places = {
            path: (name, part)
            for name, header in headers.items()
            for path, part in header.columns(name).items()
        }
        self._places = {name: places[path] for name, path in by_name(places).items()}
        self.names = list(self._places)
        self.schema = {
            name: _polars_type(
                headers[array].dtype[part] if isinstance(part, str) else headers[array].dtype
            )
            for name, (array, part) in self._places.items()
        }

    def _load(self, names: Collection[str]) -> dict[str, Array]:
        raise NotImplementedError

    def pieces(self, wanted: Wanted) -> Pieces:
        step = wanted.rows_per_piece(len(wanted.names))
        places = {name: self._places[name] for name in wanted.names}
        with self.reporting_damage():
            arrays = self._load({array for array, _ in places.values()})
        for start in range(0, self._height, step):
            cells = pl.DataFrame(
                {
                    name: _series(_part(arrays[array][start : start + step], part))
                    for name, (array, part) in places.items()
                }
            )
            rows = range(start + 1, start + 1 + cells.height)
            yield Piece(cells, rows, cells.height / self._height)


class Npy(_Arrays):
    """One array, which is mapped into memory rather than loaded."""

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        with self.reporting_damage(), source.path.open("rb") as file:
            header = _Header.of(file)
            end = file.tell() + math.prod(header.shape) * header.dtype.itemsize
        if problem := header.problem(source.title):
            raise InputError.of(problem)
        if source.path.stat().st_size > end:
            raise InputError("formats.several_arrays", file=source.title)
        self._use({self._name(header): header})

    def _name(self, header: _Header) -> str:
        """The array has none. It answers to its part in the evaluation, its file's name, or 1."""
        usual = "score" if header.dtype.kind == "f" else "prediction"
        usual, stem = "label" if self.request.is_truth else usual, Path(self.source.name).stem
        asked = (name for name in (usual, stem, "1") if _is_asked(name, self.request))
        # Two logits must be known for what they are, since neither is the score.
        return next(asked, stem if "logit" in bare_name(stem) and header.shape[1:] else usual)

    def _load(self, names: Collection[str]) -> dict[str, Array]:
        return dict.fromkeys(
            self._headers, np.load(self.source.path, mmap_mode="r", allow_pickle=False)
        )


class Npz(_Arrays):
    """Named arrays. Those in use are loaded whole."""

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        headers = {}
        with self.reporting_damage(), zipfile.ZipFile(source.path) as archive:
            for member in archive.namelist():
                with archive.open(member) as file:
                    headers[member.removesuffix(".npy")] = _Header.of(file)
        problems = {
            name: header.problem(Message("formats.array", name=Quoted(name), file=source.title))
            for name, header in headers.items()
        }
        lengths = {name: headers[name].shape[0] for name in headers if not problems[name]}
        asked = [name for name in headers if _is_asked(name, request)]
        telling = [n for n in headers if may_hold_scores(n) or bare_name(n) in usual_names("truth")]
        deciding = asked or telling or list(lengths or headers)
        if problem := next(filter(None, map(problems.get, deciding)), None):
            raise InputError.of(problem)
        if len({lengths[name] for name in deciding}) > 1:
            raise self._lengths_differ({name: lengths[name] for name in asked or lengths})
        used = {name: headers[name] for name in lengths if lengths[name] == lengths[deciding[0]]}
        if others := [name for name in headers if name not in used]:
            file_name = source.short_title
            self.remarks = [Message("formats.other_arrays", file=file_name, names=Listing(others))]
        self._use(used)

    def _lengths_differ(self, lengths: dict[str, int]) -> InputError:
        arrays = [Message("formats.length", name=Quoted(n), count=c) for n, c in lengths.items()]
        options = {"label": Option("y_true"), "score": Option("y_score")}
        file = self.source.title
        return InputError("formats.lengths", file=file, arrays=Listing(arrays, 12), **options)

    def _load(self, names: Collection[str]) -> dict[str, Array]:
        with np.load(self.source.path, allow_pickle=False) as archive:
            return {name: archive[name] for name in names}


def _is_asked(array: str, request: Request) -> bool:
    return any(is_within(f"{name}.", array) for name in request.named)


def _part(array: Array, part: str | int | None) -> Array:
    if part is None:
        return array.reshape(-1)
    return array[part].reshape(-1) if isinstance(part, str) else array[:, part]


@cache
def _polars_type(dtype: DType) -> pl.DataType:
    return _series(np.empty(0, dtype)).dtype


def _series(values: Array) -> pl.Series:
    """A copy in a type that Polars has, which keeps no file open."""
    kind = values.dtype.kind
    if kind == "S":
        return pl.Series(np.strings.decode(values, errors="backslashreplace"), dtype=pl.String)
    if kind == "b":
        return pl.Series(values.view(np.uint8) != 0)  # Pillow's masks are true as 255
    if kind == "M" and np.datetime_data(values.dtype)[0] != "D":
        return pl.Series(np.array(values, "datetime64[us]"))
    is_long = kind == "f" and values.itemsize > 8
    return pl.Series(np.array(values, np.float64 if is_long else values.dtype.newbyteorder("=")))
