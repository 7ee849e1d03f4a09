"""Telling a file's format by its content. A new format is a `FileTable` and its entries here."""

import re
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

from fourfold.inputs.files.arff import Arff
from fourfold.inputs.files.delimited import Delimited
from fourfold.inputs.files.foreign import refuse_foreign
from fourfold.inputs.files.numpy_files import Npy, Npz
from fourfold.inputs.files.parquet import Parquet
from fourfold.inputs.files.records import JsonArray, JsonLines
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.statistical import Sas, SasTransport, Spss, Stata
from fourfold.inputs.files.table import FileTable, Request
from fourfold.inputs.files.text import choose_encodings, open_lines
from fourfold.inputs.files.workbook import Workbook

_TextFormat: TypeAlias = Callable[[Source, Request, str], FileTable]

# The names of the files in a folder that are taken as parts of its table. Those of the second
# kind count only where there is none of the first, beside which they are copies or saved models.
PART = (
    re.compile(
        r"part-\d+|\d+\.part(\.gz)?"
        r"|.*\.((csv|tsv|tab|txt|json|jsonl|ndjson)(\.gz)?|parquet|pq|xls[xm]?)",
        re.IGNORECASE,
    ),
    re.compile(r".*\.(np[yz]|dta|z?sav|sas7bdat|xpt|arff(\.gz)?)", re.IGNORECASE),
)
_BY_SIGNATURE: dict[bytes, type[FileTable]] = {
    rb"PAR1": Parquet,
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": Workbook,
    rb"\x93NUMPY": Npy,
    rb"<stata_dta>|[h-s][\x01\x02]\x01": Stata,  # before Stata 13, a release and a byte order
    rb"\$FL[23]@": Spss,
    rb"\0{12}\xc2\xea\x81\x60": Sas,
    rb"HEADER RECORD\*{7}LIB": SasTransport,
}
_BY_OPENING: dict[str, _TextFormat] = {
    r'\s*\{\s*["}]': JsonLines,
    r"\s*\[\s*[][{]": JsonArray,
    r"(?i)(\s*%.*\n)*+\s*@relation\s": Arff,
}
# Where the opening says nothing. The format then says what is wrong with the file.
_BY_SUFFIX: dict[str, _TextFormat] = dict.fromkeys([".json", ".jsonl", ".ndjson"], JsonLines)
_BY_SUFFIX[".arff"] = Arff


class Opener:
    """Opens files that are read together, and so may share an encoding."""

    def __init__(self, sources: Sequence[Source], encoding: str | None) -> None:
        self._kinds = {source: _binary_kind(source) for source in sources}
        self._encodings = choose_encodings([s for s in sources if not self._kinds[s]], encoding)

    def open(self, source: Source, request: Request) -> FileTable:
        if kind_of_file := self._kinds[source]:
            return kind_of_file(source, request)
        encoding = self._encodings[source]
        with open_lines(source, encoding) as lines:
            opening = lines.start(4096)
        for pattern, kind in _BY_OPENING.items():
            if re.match(pattern, opening):
                return kind(source, request, encoding)
        return _BY_SUFFIX.get(source.path.suffix.lower(), Delimited)(source, request, encoding)


def _binary_kind(source: Source) -> type[FileTable] | None:
    with source.unpacked() as (content, file):
        start, is_gzipped = content.read(64), content is not file
    kind = next((kind for sign, kind in _BY_SIGNATURE.items() if re.match(sign, start)), None)
    members = []
    if kind is Workbook:
        with suppress(Exception), zipfile.ZipFile(source.path) as archive:  # Workbook tells of it
            members = archive.namelist()
    if members and all(member.endswith(".npy") for member in members):
        return Npz
    if kind in (None, Workbook):
        refuse_foreign(source, start, members)
    if kind and is_gzipped:
        raise source.error("gzipped")
    return kind
