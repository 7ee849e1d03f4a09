"""What the columns of pandas, Polars and Arrow need beyond the handling that Narwhals gives."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from fourfold.base.arrays import Array
from fourfold.forks import refuse_stranded_polars

if TYPE_CHECKING:
    from narwhals import Series


def library_of(values: object) -> str:
    """Told by the type's module, so that no library is imported only to ask."""
    return type(values).__module__.partition(".")[0]


def as_series(values: Any) -> "Series[Any] | None":
    """``values`` as a Narwhals series, if they are a column of one of these libraries."""
    if (library := library_of(values)) not in ("pandas", "polars", "pyarrow"):
        return None
    if library == "polars":
        refuse_stranded_polars()
    import narwhals

    if library == "pyarrow":
        import pyarrow

        values = _without_dictionary(without_views(values))
        values = pyarrow.chunked_array([values]) if hasattr(values, "buffers") else values
    series = narwhals.from_native(values, series_only=True, pass_through=True)
    return series if isinstance(series, narwhals.Series) else None


def values_at(values: Any, rows: Array) -> Any:
    """Some rows of a list, an array, a tensor or a series, in its own type."""
    if hasattr(values, "iloc"):
        return values.iloc[rows]
    if library_of(values) == "pyarrow":
        return values.take(rows)
    return values[rows] if hasattr(values, "shape") else [values[row] for row in rows.tolist()]


def ordered_categories(values: Any) -> list[Hashable] | None:
    """From the lowest to the highest, if ``values`` is of a type that says so."""
    library = library_of(values)
    dtype = getattr(values, "dtype", None)
    if library == "pandas" and hasattr(dtype, "pyarrow_dtype"):
        return ordered_categories(getattr(values, "array", values).__arrow_array__())
    if library == "pandas" and dtype is not None and getattr(dtype, "ordered", False):
        return list(dtype.categories.tolist())
    if library == "polars" and dtype is not None and type(dtype).__name__ == "Enum":
        return list(dtype.categories.to_list())
    if library == "pyarrow" and getattr(getattr(values, "type", None), "ordered", False):
        # Each chunk has a dictionary of its own, and two that differ leave the order open.
        chunks = getattr(values, "chunks", [values])
        found = {tuple(chunk.dictionary.to_pylist()) for chunk in chunks if len(chunk)}
        return list(found.pop()) if len(found) == 1 else None
    return None


def without_views(values: Any) -> Any:
    """Arrow's ``string_view``, which Polars exports, as plain text. Others are unchanged."""
    is_arrow = library_of(values) == "pyarrow"
    if not (is_arrow and "string_view" in str(kind := getattr(values, "type", ""))):
        return values
    import pyarrow

    text = pyarrow.large_string()
    if pyarrow.types.is_dictionary(kind):
        return values.cast(pyarrow.dictionary(values.type.index_type, text, values.type.ordered))
    return values.cast(text) if pyarrow.types.is_string_view(kind) else values


def _without_dictionary(values: Any) -> Any:
    """An Arrow column with the values themselves, where it has codes for other things than text."""
    kind = getattr(values, "type", None)
    if kind is None or not hasattr(kind, "index_type") or "string" in str(kind.value_type):
        return values
    return values.cast(kind.value_type)
