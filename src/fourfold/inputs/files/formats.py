"""Telling a file's format by its content. A new format is a `FileTable` and its entries here."""

import re
from collections.abc import Sequence

from fourfold.inputs.files.delimited import Delimited
from fourfold.inputs.files.parquet import Parquet
from fourfold.inputs.files.records import JsonArray, JsonLines
from fourfold.inputs.files.source import Source
from fourfold.inputs.files.table import FileTable, Request
from fourfold.inputs.files.text import choose_encodings, open_lines
from fourfold.inputs.files.workbook import Workbook

# The names of the files in a folder that are taken as parts of its table.
PART = re.compile(
    r"part-\d+|\d+\.part(\.gz)?|.*\.((csv|tsv|tab|txt|json|jsonl|ndjson)(\.gz)?|parquet|pq|xls[xm]?)",
    re.IGNORECASE,
)
_BY_SIGNATURE: dict[bytes, type[FileTable]] = {
    b"PAR1": Parquet,
    b"PK\x03\x04": Workbook,
    b"\xd0\xcf\x11\xe0": Workbook,
}
# bzip2, xz, Zstandard and 7-Zip
_PACKED = re.compile(rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf")
_BY_OPENING = {r'\s*\{\s*["}]': JsonLines, r"\s*\[\s*[][{]": JsonArray}


def text_encodings(sources: Sequence[Source], stated: str | None) -> dict[Source, str]:
    """The encoding of each file that is text."""
    return choose_encodings([source for source in sources if not _binary_kind(source)], stated)


def _binary_kind(source: Source) -> type[FileTable] | None:
    with source.guarded(), source.path.open("rb") as file:
        start = file.read(8)
    if _PACKED.match(start):
        raise source.error("packed")
    return _BY_SIGNATURE.get(start[:4])


def open_table(source: Source, request: Request, encodings: dict[Source, str]) -> FileTable:
    if kind_of_file := _binary_kind(source):
        return kind_of_file(source, request)
    encoding = encodings[source]
    with open_lines(source, encoding) as lines:
        opening = lines.start(4096)
    for pattern, kind in _BY_OPENING.items():
        if re.match(pattern, opening):
            return kind(source, request, encoding)
    if source.path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return JsonLines(source, request, encoding)  # which says what is wrong with it
    return Delimited(source, request, encoding)
