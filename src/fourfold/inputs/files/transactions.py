"""Folders in which a log, and not the listing, says which files hold the table's rows.

Delta Lake and its relatives keep the files of overwritten and deleted rows beside the current ones.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote


@dataclass(frozen=True)
class LoggedTable:
    root: Path
    kind: str  # a key under [kinds] in folders.toml
    current: frozenset[Path] | None  # the files that hold its rows, if they can be told


def table_at(folder: Path) -> LoggedTable | None:
    """The table whose top folder this is, if any."""
    if (folder / "_delta_log").is_dir():
        return LoggedTable(folder, "delta", _if_readable(_delta_files, folder))
    if (folder / "_spark_metadata").is_dir():
        return LoggedTable(folder, "stream", _if_readable(_stream_files, folder))
    if (folder / ".hoodie").is_dir():
        return LoggedTable(folder, "hudi", None)
    versions = folder.glob("metadata/*.metadata.json*")
    if any(re.match(r"v\d+\.|\d+-", path.name) for path in versions):
        return LoggedTable(folder, "iceberg", None)
    if (folder / "manifest").is_dir() and any(folder.glob("snapshot/snapshot-*")):
        return LoggedTable(folder, "paimon", None)
    return None


def _if_readable(
    files_of: Callable[[Path], set[Path] | None], root: Path
) -> frozenset[Path] | None:
    try:
        files = files_of(root)
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return frozenset(files) if files and all(path.is_file() for path in files) else None


def _delta_files(root: Path) -> set[Path] | None:
    """Replay the log, if it is whole and needs only version 1 of the reader's protocol.

    Later versions can delete single rows of a file and rename columns.
    """
    commits = sorted((root / "_delta_log").glob("[0-9]" * 20 + ".json"))
    if [int(commit.stem) for commit in commits] != list(range(len(commits))):
        return None
    files: set[Path] = set()
    for commit in commits:
        actions = [json.loads(line) for line in commit.read_bytes().splitlines() if line]
        if any(a["protocol"]["minReaderVersion"] > 1 for a in actions if "protocol" in a):
            return None
        files -= {root / unquote(a["remove"]["path"]) for a in actions if "remove" in a}
        files |= {root / unquote(a["add"]["path"]) for a in actions if "add" in a}
    return files


def _stream_files(root: Path) -> set[Path] | None:
    """The files that Spark's streaming has committed. A failed batch leaves others behind."""
    written: set[str] = set()
    for batch in (root / "_spark_metadata").glob("[0-9]*"):
        _version, *entries = batch.read_bytes().splitlines()
        # By name, which is unique, since the log's paths are those of the machine that wrote it.
        written |= {unquote(json.loads(entry)["path"]).rpartition("/")[2] for entry in entries}
    files = {path for path in root.rglob("*") if path.name in written}
    return files if len(files) == len(written) else None
