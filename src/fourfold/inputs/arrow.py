"""Arrow's types that its own functions cannot filter or compare."""

from typing import Any


def without_views(values: Any) -> Any:
    """Arrow's ``string_view``, which Polars exports, as plain text. Others are unchanged."""
    is_arrow = type(values).__module__.startswith("pyarrow")
    if not (is_arrow and "string_view" in str(kind := getattr(values, "type", ""))):
        return values
    import pyarrow

    text = pyarrow.large_string()
    if pyarrow.types.is_dictionary(kind):
        return values.cast(pyarrow.dictionary(values.type.index_type, text, values.type.ordered))
    return values.cast(text) if pyarrow.types.is_string_view(kind) else values


def without_dictionary(values: Any) -> Any:
    """An Arrow column with the values themselves, where it has codes for other things than text."""
    kind = getattr(values, "type", None)
    if kind is None or not hasattr(kind, "index_type") or "string" in str(kind.value_type):
        return values
    return values.cast(kind.value_type)
