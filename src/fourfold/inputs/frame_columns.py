"""Columns by name, from a pandas, Polars or Arrow table, a lazy frame or a dictionary."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeGuard, cast

import numpy as np

from fourfold.inputs.name_matching import find_column
from fourfold.inputs.series import without_views
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError

_ROWS_FOR_SUMS = 100


def sliceable(values: object) -> Any:
    """A user's column in a form whose rows can be counted and picked."""
    return without_views(as_numpy(values))


class Frame:
    def __init__(self, data: Any) -> None:
        # Attributes are asked of the type, because pandas offers its columns as attributes too.
        is_pandas = hasattr(type(data), "iloc")
        if not isinstance(data, Mapping) and not is_pandas:
            import narwhals

            data = narwhals.from_native(data, pass_through=True)
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError("input.not_a_table", kind=type(data).__name__)
        self.data, self.is_lazy = data, hasattr(type(data), "collect")
        if hasattr(type(data), "column_names"):  # an Arrow batch
            keys = data.schema.names
        else:
            keys = list(data.collect_schema() if self.is_lazy else getattr(data, "columns", data))
        # A pandas index often holds the subject's id or the date. A column of its name wins.
        levels = list(data.index.names) if is_pandas else []
        self.levels = [n for n in levels if isinstance(n, str) and n not in keys]
        self.keys = [*keys, *self.levels]
        self.names = [str(key) for key in self.keys]

    def is_named_by(self, items: Sequence[object]) -> bool:
        """Whether these are the names of columns, and not a column's values."""
        if all(isinstance(item, str) for item in items):
            return True
        numbers = all(isinstance(item, int) for item in items) and len(set(items)) == len(items)
        return numbers and (len(items) == 1 or set(items) <= set(self.keys))

    def lists_columns(self, value: object) -> TypeGuard[Iterable[str]]:
        """Whether this is a list of names, such as ``frame.columns[2:]``, and no column itself."""
        is_listing = isinstance(value, list | tuple | np.ndarray) or type(value).__name__ == "Index"
        if not (is_listing and getattr(value, "ndim", 1) == 1):
            return False
        items = cast(Collection[object], value)
        if not 0 < len(items) <= len(self.names):
            return False
        are_names = all(isinstance(item, str) and item in self.names for item in items)
        return are_names and len({*items}) == len(items)

    def collected(self, names: Collection[str]) -> Any:
        """A lazy frame's columns, all at once: two runs of a query may order their rows apart."""
        return self.data.select([name for name in self.names if name in names]).collect()

    def collect(self, names: Collection[str]) -> None:
        """Make these columns ready for ``values``."""
        if self.is_lazy and names:
            self.data = self.collected(names)

    def values(self, name: str) -> Any:
        if name in self.levels:
            index = self.data.index
            return index.get_level_values(list(index.names).index(name)).to_series(index=index)
        column = self.data[self.keys[self.names.index(name)]]
        return sliceable(column.to_native() if hasattr(type(column), "to_native") else column)


def named_columns(value: object, *, of_models: bool) -> dict[str, object] | None:
    """The columns of a data frame that stands for several models or breakdowns, by name.

    A frame with a column for each class, as of ``predict_proba``, is one model and not several.
    """
    if not (hasattr(type(value), "columns") and hasattr(type(value), "shape")):
        return None
    frame = Frame(value)
    keys = [key for key in frame.keys if key not in frame.levels]
    if not keys or not all(isinstance(key, str) for key in keys):
        return None
    columns = {key: frame.values(find_column(key, keys)) for key in keys}
    if of_models and len(columns) > 1:
        with suppress(TypeError, ValueError):  # words add up to nothing
            heads = [np.asarray(values[:_ROWS_FOR_SUMS], float) for values in columns.values()]
            sums = np.sum(heads, axis=0)
            if np.isfinite(sums).any() and not (abs(sums - 1) > 0.01).any():
                return None
    return columns
