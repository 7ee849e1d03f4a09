"""The files of Stata, SPSS and SAS, read by polars-readstat.

It makes a null of every missing code: .a to .z, and the values and ranges that SPSS declares.
"""

import math
import mmap
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Piece, Pieces, Request, Wanted, check_width
from fourfold.inputs.labels import label_key
from fourfold.language import InputError, Message, Quoted

if TYPE_CHECKING:
    from polars_readstat import ScanReadstat

_TRANSPORT_RECORD = 80  # bytes
_NEW_TABLE = b"HEADER RECORD*******MEMB"


class _Statistical(FileTable):
    suffixes: ClassVar[tuple[str, ...]]
    unit = "row"
    points_are_decimal = True
    has_integers = False

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        with self.reporting_damage():
            self._file = self._opened()
            self.schema = self._file.schema
            self.names = list(self.schema)
            self._labels = self._stored_labels()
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
        stored = self._labels.get(name, {})
        return {label_key(code): text.strip() for code, text in stored.items() if text.strip()}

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
            for cells in batches:
                self._check_text(cells)
                yield Piece(cells, range(start, start + cells.height), cells.height / self._height)
                start += cells.height

    def _check_text(self, cells: pl.DataFrame) -> None:
        """Stop at text that the library has garbled, since two values may have become one."""
        is_old_stata = self.format == "Stata" and self._file.metadata["encoding"] != "UTF-8"
        garbled = r"[^\x00-\x7f]" if is_old_stata else "\ufffd"  # there it cuts such text short
        for column in cells:
            if column.dtype == pl.String and column.alias("").str.contains(garbled).any():
                raise InputError(
                    "formats.garbled", name=Quoted(column.name), file=self.source.title
                )


class Stata(_Statistical):
    format = "Stata"
    suffixes = (".dta",)


class Spss(_Statistical):
    format = "SPSS"
    suffixes = (".sav", ".zsav")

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
