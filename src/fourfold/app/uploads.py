"""The files that were handed to the app. Each has an id, and never changes."""

import io
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from fourfold.language import InputError, Message, Quoted

UPLOAD_LIMIT = 500_000_000
PASTED = "pasted.tsv"

_NOT_IN_NAMES = re.compile(r'[<>:"|?*\x00-\x1f\ud800-\udfff]')  # on Windows, or anywhere
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class Upload:
    id: str
    path: Path  # it ends in the user's own name for the file, which results and errors quote
    source: Message | None  # how to come by the file, if the user does not have it


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._by_id: dict[str, Upload] = {}

    def get(self, id_: str) -> Upload | None:
        return self._by_id.get(id_)

    def add(self, name: str, content: IO[bytes], source: Message | None = None) -> Upload:
        id_ = secrets.token_hex(6)
        path = self.folder / id_ / _safe(name)
        path.parent.mkdir()
        with path.open("xb") as file:
            shutil.copyfileobj(content, file, 1 << 20)
        self._by_id[id_] = upload = Upload(id_, path, source)
        return upload

    def add_cells(self, text: str) -> Upload:
        return self.add(PASTED, io.BytesIO(text.encode()), Message("app.code.pasted", name=PASTED))

    def add_copy(self, path: Path) -> Upload:
        """Of a file named on the command line. No request leads here."""
        if not path.is_file():
            raise InputError("files.not_found", file=Quoted(path))
        if path.stat().st_size > UPLOAD_LIMIT:
            raise InputError.of(too_large())
        with path.open("rb") as content:
            return self.add(path.name, content)


def too_large() -> Message:
    return Message("app.too_large", limit=UPLOAD_LIMIT // 10**6)


def _safe(name: str) -> str:
    r"""A name without folders, which every system takes for an ordinary file's.

    >>> [_safe(name) for name in ("検査 1.xlsx", "../../a.csv", r"C:\b?.csv", "..", "NUL.csv")]
    ['検査 1.xlsx', 'a.csv', 'b_.csv', 'data', '_NUL.csv']
    """
    name = _NOT_IN_NAMES.sub("_", re.split(r"[/\\]", name)[-1])
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore").rstrip(". ") or "data"
    return f"_{name}" if _DEVICE.match(name) else name
