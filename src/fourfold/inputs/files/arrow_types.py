"""Arrow's own types of the columns, which it notes in a Parquet file beside Parquet's."""

import base64
import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from fourfold.inputs.series import ordered_categories

_KEY = "ARROW:schema"
_ODD_TIME_ZONE = re.compile(rb"\x06\0\0\0[+-]\d\d:(?!00)\d\d\0")  # after its length
# From Message.fbs and Schema.fbs in Arrow's specification: the places of fields in their tables,
_MESSAGE_HEADER, _SCHEMA_FIELDS, _FIELD_TYPE, _FIELD_CHILDREN = 2, 1, 2, 5
_LIST_VIEWS = {25, 26}  # and the numbers of ListView and LargeListView.


def suit_polars(path: Path) -> bool:
    """Polars panics at a list view and at a time zone such as +05:30.

    A panic can be caught, but by then it has written to standard error.
    """
    with path.open("rb") as file:
        noted = pl.read_parquet_metadata(file).get(_KEY, "")
    with suppress(ValueError, IndexError, struct.error, RecursionError):
        if not (message := base64.b64decode(noted)[8:]):  # after a marker and the length
            return True
        schema = _target(message, _slot(message, _target(message, 0), _MESSAGE_HEADER))
        types = _type_numbers(message, _slot(message, schema, _SCHEMA_FIELDS))
        return _LIST_VIEWS.isdisjoint(types) and not _ODD_TIME_ZONE.search(message)
    return False


def _type_numbers(message: bytes, slot: int) -> Iterator[int]:
    """Of the fields that ``slot`` leads to, and of all the fields within them."""
    fields = _target(message, slot)
    for place in range(struct.unpack_from("<I", message, fields)[0]):
        field = _target(message, fields + 4 + 4 * place)
        yield message[_slot(message, field, _FIELD_TYPE)]
        if children := _slot(message, field, _FIELD_CHILDREN):
            yield from _type_numbers(message, children)


def _slot(message: bytes, table: int, place: int) -> int:
    """Where a table of FlatBuffers holds one of its fields, by its vtable. 0 if it has none."""
    vtable = table - struct.unpack_from("<i", message, table)[0]
    (size,) = struct.unpack_from("<H", message, vtable)
    entry = 4 + 2 * place
    offset: int = struct.unpack_from("<H", message, vtable + entry)[0] if entry < size else 0
    return offset and table + offset


def _target(message: bytes, slot: int) -> int:
    """Where the offset that stands at ``slot`` points."""
    return slot + int(struct.unpack_from("<I", message, slot)[0])


def hide(copy: Path) -> None:
    """Spoil their key, so that no reader finds them."""
    with copy.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        if (place := content.rfind(_KEY.encode())) >= 0:
            content[place] = ord("_")


def category_order(path: Path, name: str) -> tuple[str, ...]:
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
