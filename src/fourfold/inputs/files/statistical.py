"""The files of Stata, SPSS and SAS, read by polars-readstat.

It makes a null of every missing code: .a to .z, and the values and ranges that SPSS declares.
"""

import math
import mmap
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from fourfold.inputs.files.notation import is_number
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Pieces, Request, Wanted, check_width
from fourfold.inputs.labels import label_key
from fourfold.language import InputError, Message, Quoted

if TYPE_CHECKING:
    from polars_readstat import ScanReadstat

_TRANSPORT_RECORD = 80  # bytes
_NEW_TABLE = b"HEADER RECORD*******MEMB"
_DAYS_FROM_1960_TO_1970 = 3653
# By Stata's format: the name of a period, from the number that it stores.
_PERIODS: dict[str, Callable[[int], str]] = {
    "%tw": lambda weeks: f"{1960 + weeks // 52}w{weeks % 52 + 1:02}",  # these are not ISO's weeks
    "%tm": lambda months: f"{1960 + months // 12}-{months % 12 + 1:02}",
    "%tq": lambda quarters: f"{1960 + quarters // 4}-Q{quarters % 4 + 1}",
    "%th": lambda halves: f"{1960 + halves // 2}h{halves % 2 + 1}",
    "%ty": str,
}


class _Statistical(FileTable):
    suffixes: ClassVar[tuple[str, ...]]
    _garbled = "\ufffd"  # a pattern for text that the library could not decode
    unit = "row"
    points_are_decimal = True
    has_integers = False
    schema: dict[str, pl.DataType]

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        with self.reporting_damage():
            self._file = self._opened()
            self.schema = dict(self._file.schema)
            self.names = list(self.schema)
            self._labels = {
                name: {label_key(code): text.strip() for code, text in own.items() if text.strip()}
                for name, own in self._stored_labels().items()
            }
        self._coded_numbers = {name for name, own in self._labels.items() if _are_numbers(own)}
        self.schema |= dict.fromkeys(self._coded_numbers, pl.String())
        check_width(len(self.names), source)
        # A transport file does not count its rows, but each takes so many bytes.
        self._height: int = self._file.metadata.get("row_count") or (
            source.path.stat().st_size // self._file.metadata.get("row_length", 1)
        )

    def _opened(self) -> "ScanReadstat":
        try:
            from polars_readstat import ScanReadstat
        except ImportError:
            file = self.source.title
            raise InputError("formats.no_reader", file=file, format=self.format) from None
        path = self.source.path.absolute()
        # With one thread the rows come in order, and need no buffer.
        if path.suffix.lower() in self.suffixes:
            return ScanReadstat(str(path), threads=1)
        # The library goes by the name, so a pipe or a misnamed file is handed over whole.
        return ScanReadstat("data" + self.suffixes[0], threads=1, data=path.read_bytes())

    def _stored_labels(self) -> Mapping[str, Mapping[float | str, str]]:
        variables = self._file.metadata["variables"]
        return {variable["name"]: variable.get("value_labels") or {} for variable in variables}

    def value_labels(self, name: str) -> Mapping[Hashable, str]:
        return {} if name in self._coded_numbers else self._labels.get(name, {})

    def pieces(self, wanted: Wanted) -> Pieces:
        from polars_readstat import scan_readstat

        step, start = wanted.rows_per_piece(len(wanted.names)), 1
        # Few large batches are twice as fast. The library reads whole rows into each.
        whole_rows = self._height * wanted.memory // self.source.path.stat().st_size
        self._file.batch_size = max(min(self._height, step, whole_rows), 1)
        with self.reporting_damage():
            frame = scan_readstat(self._file.path, reader=self._file).select(wanted.names)
            batches: Iterable[pl.DataFrame]
            if self._height <= step:  # then the streaming engine would take longer to start
                batches = [frame.collect(engine="in-memory")]
            else:
                batches = frame.collect_batches(chunk_size=step)
            for stored in batches:
                cells = pl.DataFrame({c.name: self._read(c.name, c.alias("")) for c in stored})
                yield Piece(cells, range(start, start + cells.height), cells.height / self._height)
                start += cells.height

    def _read(self, name: str, cells: pl.Series) -> pl.Series:
        """A column as the file's own program shows it."""
        if cells.dtype == pl.String and cells.str.contains(self._garbled).any():
            # Two values may have become one.
            raise InputError("formats.garbled", name=Quoted(name), file=self.source.title)
        if name in self._coded_numbers:
            texts = {float(str(code)): text for code, text in self._labels[name].items()}
            return cells.cast(pl.Float64).replace_strict(texts, default=cells.cast(pl.String))
        return cells


def _are_numbers(labels: Mapping[Hashable, str]) -> bool:
    """Whether codes stand for other numbers, as after Stata's encode or a category of pandas."""
    are_coded = bool(labels) and not any(isinstance(code, str) for code in labels)
    return are_coded and all(map(is_number, labels.values()))


class Stata(_Statistical):
    format = "Stata"
    suffixes = (".dta",)

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        if self._file.metadata["encoding"] != "UTF-8":  # the library cuts such text short
            self._garbled = r"[^\x00-\x7f]"
        self._variables = {one["name"]: one for one in self._file.metadata["variables"]}
        self.schema |= {name: pl.String() for name in self.names if self._period(name)}

    def _period(self, name: str) -> str | None:
        start = (self._variables[name]["format"] or "")[:3]
        return start if start in _PERIODS else None

    def _read(self, name: str, cells: pl.Series) -> pl.Series:
        if self._file.metadata["version"] == 119 and self._variables[name]["type"] == "StrL":
            # The library finds none of its values.
            raise InputError("formats.long_text", name=Quoted(name), file=self.source.title)
        if (period := self._period(name)) and cells.dtype == pl.Date:
            # The library takes the number of any period for that of a day.
            numbers = cells.cast(pl.Int32) + _DAYS_FROM_1960_TO_1970
            names = {number: _PERIODS[period](number) for number in numbers.drop_nulls().unique()}
            return numbers.replace_strict(names, default=None, return_dtype=pl.String)
        return super()._read(name, cells)


class Spss(_Statistical):
    format = "SPSS"
    suffixes = (".sav", ".zsav")

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        with source.path.open("rb") as file:
            if file.read(84).endswith(b"\xff" * 4):  # -1 rows, of which the library reads none
                raise InputError("formats.uncounted", file=source.title)

    def _stored_labels(self) -> Mapping[str, Mapping[float | str, str]]:
        """Without those of the missing codes, which no row will show."""
        found = super()._stored_labels()
        labels = {}
        for variable in self._file.metadata["variables"]:
            codes = [*map(float, variable["missing_doubles"])]
            low, high = codes[:2] if variable["missing_range"] else (math.inf, -math.inf)
            labels[variable["name"]] = {
                code: text
                for code, text in found[variable["name"]].items()
                if isinstance(key := label_key(code), str)
                or not (key in codes or low <= float(code) <= high)
            }
        return labels


class Sas(_Statistical):
    format = "SAS"
    suffixes = (".sas7bdat",)

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        # The library would read the pages that are left of a cut file. A transport file has none.
        sizes = self._file.metadata
        pages = sizes.get("page_count", 0) * sizes.get("page_size", 0)
        if source.path.stat().st_size < sizes.get("header_length", 0) + pages:
            raise source.error("damaged", format=self.format)

    def _stored_labels(self) -> Mapping[str, Mapping[float | str, str]]:
        """SAS keeps them apart, in a catalogue of formats."""
        from polars_readstat import read_sas7bcat

        path = self.source.path
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if (catalogue := next(filter(Path.is_file, beside), None)) is None:
            return {}
        with Source(str(catalogue), catalogue).damage_as("files.damaged", format=self.format):
            formats = read_sas7bcat(catalogue)
        self.remarks = [Message("formats.catalogue", file=Quoted(catalogue.name))]
        return {
            column["name"]: formats.get((column["format"] or "").rstrip(".").upper(), {})
            for column in self._file.metadata["columns"]
        }


class SasTransport(Sas):
    suffixes = (".xpt",)

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        if source.path.stat().st_size % _TRANSPORT_RECORD:
            raise source.error("damaged", format=self.format)
        # The library would read the next table's bytes as further rows.
        with (
            source.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            if content.find(_NEW_TABLE) != content.rfind(_NEW_TABLE):
                raise InputError("formats.several_tables", file=source.title)
