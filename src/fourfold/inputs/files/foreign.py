"""Formats that Fourfold does not read. It names each, with the way to convert it."""

import re
from collections.abc import Sequence

from fourfold.inputs.files.source import Source
from fourfold.language import InputError, Message

_NOT_TEXT = rb"[\0-\x08\x0e-\x1a]"
# How their content starts, once any gzip is unpacked.
_SIGNATURES = {
    "rds": rb"[XB]\n\0\0\0[\x02\x03]|A\n[23]\n\d+\n",
    "rdata": rb"RD[XAB][23]\n",
    "torch": rb"\x80\x02\x8a\nl\xfc\x9cF",  # a pickle too, so it comes first
    "pickle": rb"\x80[\x02-\x05]",
    "safetensors": rb'....\0\0\0\0\{"',
    "matlab": rb"MATLAB \d\.\d MAT-file",
    "hdf5": rb"\x89HDF\r\n",
    "sqlite": rb"SQLite format 3\0",
    "arrow": rb"ARROW1\0|FEA1\0",
    "arrow_stream": rb"\xff\xff\xff\xff..\0\0",
    "avro": rb"Obj\x01",
    "orc": rb"ORC.*" + _NOT_TEXT,
    "portable": rb".{40}ASCII SPSS PORT FILE",
}
_BY_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (key.encode(), start) for key, start in _SIGNATURES.items()), re.S
)
# These may be compressed in ways that hide their signature.
_BY_SUFFIX = {".rds": "rds", ".rda": "rdata", ".rdata": "rdata", ".joblib": "pickle"}
_BY_SUFFIX |= {".pkl": "pickle", ".pickle": "pickle"}
# bzip2, xz, Zstandard and 7-Zip
_PACKED = re.compile(rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf")


def refuse_foreign(source: Source, start: bytes, members: Sequence[str]) -> None:
    """Given the start of the content, and the names in it if it is a zip archive."""
    found = _BY_SIGNATURE.match(start)
    key = found.lastgroup if found else None
    if any(member.endswith("/data.pkl") for member in members):
        key = "torch"
    if not key and (re.search(_NOT_TEXT, start) or _PACKED.match(start)):
        key = _BY_SUFFIX.get(source.path.suffix.lower())
    if key:
        kind, way = (Message(f"formats.{part}.{key}") for part in ("kinds", "ways"))
        raise InputError("formats.foreign", file=source.title, kind=kind, way=way)
    if _PACKED.match(start):
        raise source.error("packed")
