"""Lists, NumPy arrays, tensors and data frame series become columns."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from numbers import Integral, Number
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import BFLOAT16, EXACT_IN_FLOAT, Array, Mask
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.arrow import without_dictionary, without_views
from fourfold.inputs.columns import (
    Categories,
    Column,
    Locator,
    Numbers,
    Words,
    one_line,
    position,
    without_gaps,
)
from fourfold.inputs.dates import plain_times
from fourfold.inputs.items import is_missing, parse_numbers
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.inputs.ordered import ordered_categories
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError, Quoted
from fourfold.threads import each, spans

if TYPE_CHECKING:
    from narwhals import Series

_PLAIN_TYPES = tuple(map(np.dtype, (np.float64, np.float32, np.int64)))
_BEYOND_NUMPY = ("Int128", "UInt128", "Object")  # types of Polars
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
_DENSE_RANGE = 1 << 20  # whole numbers this close together are numbered without sorting


def as_numbers(
    values: Any, name: str, where: Locator | None = None, missing: MissingValues = USUAL_MISSING
) -> Numbers:
    """A column of scores or weights. Its type is kept, and its memory shared where possible.

    With ``where``, ``name`` is that of a table's column. Otherwise it is that of an argument.
    """
    column = Numbers(
        name=one_line(name),
        argument=None if where else name,
        where=where or position,
        values=values,
    )
    if type(values) is not np.ndarray:
        if categories := ordered_categories(values):
            column.values = _parse_ordered(values, categories, column, missing)
            return column
        series = _series(values)
        if series is not None and series.dtype.is_integer() and series.null_count():
            # NumPy would make floats of these, and round the large ones.
            column.nulls, values = series.is_null().to_numpy(), series.fill_null(0).to_numpy()
        elif hasattr(values, "filled") and np.ma.is_masked(values) and values.dtype.kind == "f":
            values = values.filled(np.nan)
    array = _array(values, column)
    kind = array.dtype.kind
    if kind == "b":
        array = _plain_booleans(array).view(np.uint8)
    elif kind not in "iuf" or array.itemsize > 8 or _may_be_rounded(values, array):
        items = list(values) if isinstance(values, list | tuple) and kind == "f" else list(array)
        array = parse_numbers(items, column, missing)
    column.values = array
    return column


def as_categories(values: Any, name: str, where: Locator | None = None) -> Categories:
    """A column of labels or groups."""
    column = Categories(
        name=one_line(name),
        argument=None if where else name,
        where=where or position,
        codes=values,
        values=[],
    )
    if type(values) is not np.ndarray and (series := _series(values)) is not None:
        codes, found = _codes_of_series(series, column)
    elif isinstance(values, list | tuple) and values and isinstance(values[0], str):
        codes, found = _codes_of_objects(values, column)
    else:
        codes, found = _codes_of_array(_array(values, column), column)
    column.codes = codes
    column.values = [v if type(v) is int else None if is_missing(v) else v for v in found]
    return column


def check_indexes(arguments: Iterable[tuple[str, Any]]) -> None:
    """Refuse pandas objects that look aligned by index but are not aligned by position."""
    indexes = [
        (name, value.index)
        for name, value in arguments
        if hasattr(value, "iloc") and hasattr(value, "index")
    ]
    for (name, a), (other, b) in combinations(indexes, 2):
        alike = len(a) == len(b) and a.nlevels == b.nlevels
        if alike and not a.equals(b) and a.isin(b).all() and b.isin(a).all():
            raise InputError("input.indexes_differ", what=name, other=other)


def _series(values: object) -> "Series[Any] | None":
    """``values`` as a Narwhals series, unless NumPy alone reads it without loss."""
    library = type(values).__module__.partition(".")[0]
    dtype = getattr(values, "dtype", None)
    if library not in ("pandas", "polars", "pyarrow") or isinstance(dtype, np.dtype):
        return None
    if library == "polars":
        refuse_stranded_polars()
    if library == "polars" and str(dtype) in _BEYOND_NUMPY:
        return None
    import narwhals

    if library == "pyarrow":
        import pyarrow

        values = without_dictionary(without_views(values))
        values = pyarrow.chunked_array([values]) if hasattr(values, "buffers") else values
    series = narwhals.from_native(values, series_only=True, pass_through=True)
    return series if isinstance(series, narwhals.Series) else None


def _array(values: Any, column: Column) -> Array:
    if type(values) is np.ndarray or type(values := as_numpy(values)) is np.ndarray:
        array = values
    elif isinstance(values, str):
        raise InputError("input.name_without_data", what=column.title, name=Quoted(values))
    elif hasattr(values, "to_list") and str(values.dtype) in _BEYOND_NUMPY:
        array = np.array(values.to_list(), dtype=object)
    elif hasattr(values, "filled") and np.ma.is_masked(values):
        array = np.where(values.mask, np.array(None), values.data)
    else:
        try:
            array = np.asarray(values)
        except ValueError:  # rows of different lengths
            array = np.array(None)
        if array.dtype.kind == "U" and isinstance(values, Sequence):
            array = np.array(values, dtype=object)  # or a NaN among text would become "nan"
    if array.dtype.kind == "V" and array.dtype.name == "bfloat16":  # as JAX and TensorFlow give it
        array = array.astype(np.float32).view(BFLOAT16)
    if array.ndim != 1:
        array = _only_column(array, column, type(values).__name__)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _only_column(array: Array, column: Column, kind: str) -> Array:
    if array.ndim == 0:
        raise InputError("input.not_a_column", what=column.title, kind=kind)
    if array.shape[1:] == (1,):
        return array[:, 0]
    if array.shape[1:] == (2,) and isinstance(column, Numbers):
        # Of two logits, one alone says nothing: adding a number to both leaves the model the same.
        sums = array.sum(axis=1, dtype=np.float64) if array.dtype.kind in "biuf" else np.zeros(1)
        form = "otherwise" if (abs(sums - 1) > 0.01).any() else "probabilities"
        raise InputError(f"input.two_columns.{form}", what=column.title)
    raise InputError("input.not_one_dimensional", what=column.title, shape=array.shape)


def _may_be_rounded(values: object, array: Array) -> bool:
    """Whether NumPy may have rounded large integers in a list to make floats of them."""
    if not isinstance(values, list | tuple) or array.dtype.kind != "f":
        return False
    return any(
        isinstance(values[i], Integral) for i in np.flatnonzero(abs(array) >= EXACT_IN_FLOAT)
    )


def _parse_ordered(
    values: object, categories: Sequence[Hashable], column: Numbers, missing: MissingValues
) -> Array:
    """Each category is read once, and not once for every row."""
    coded = as_categories(values, column.name)
    items = [v if v is None or isinstance(v, Number) else str(v) for v in coded.values]
    distinct = replace(column, where=lambda code: column.where(int((coded.codes == code).argmax())))
    array = parse_numbers(items, distinct, missing)
    distinct.values = array
    words = distinct.words or Words(np.full(len(items), -1), [])
    distinct.words = replace(words, order=tuple(map(str, categories)))
    rows = distinct.only(coded.codes)
    column.nulls, column.indeterminate, column.words = rows.nulls, rows.indeterminate, rows.words
    return rows.values


def _plain_booleans(array: Mask) -> Mask:
    """With true stored as 1, which counting relies on. Pillow and others store it as 255."""
    stored = array.view(np.uint8)
    return stored != 0 if len(stored) and stored.item(stored.argmax()) > 1 else array


def zeros_and_ones(array: Array) -> Mask | None:
    """Booleans, or integers that are all 0 or 1, as booleans. Most labels come this way."""
    kind = array.dtype.kind
    if kind not in "iu":
        return _plain_booleans(array) if kind == "b" else None
    unsigned = array.view(_UNSIGNED[array.itemsize])  # in which -1 is large
    if len(array) <= tuning.SPAN_ROWS:
        return array.astype(bool) if unsigned.item(unsigned.argmax()) <= 1 else None
    ones = np.empty(len(array), bool)

    def largest(span: slice) -> int:
        ones[span] = array[span]
        return int(unsigned[span].max())

    return ones if max(each(largest, spans(len(array), tuning.SPAN_ROWS))) <= 1 else None


def plainly_valid(y_true: object, y_score: object) -> Mask | None:
    """The positive rows, if these are NumPy arrays of 0/1 labels and of numbers without NaN.

    On a thousand rows, the full checks would take longer than the sort.
    """
    if type(y_true) is not np.ndarray or type(y_score) is not np.ndarray:
        return None
    are_columns = y_true.shape == y_score.shape == (y_true.size,) and y_true.size > 0
    if not (are_columns and y_score.dtype in _PLAIN_TYPES and y_true.dtype.isnative):
        return None
    return None if math.isnan(y_score.item(y_score.argmin())) else zeros_and_ones(y_true)


def _codes_of_array(array: Array, column: Categories) -> tuple[Array, list[Hashable]]:
    """Each row's code, and the value that each code stands for."""
    kind = array.dtype.kind
    if kind == "O" or not len(array):
        return _codes_of_objects(array.tolist(), column)
    if (ones := zeros_and_ones(array)) is not None:
        pair: list[Hashable] = [False, True] if kind == "b" else [0, 1]
        if 0 < (count := np.count_nonzero(ones)) < len(array):
            return ones.view(np.uint8), pair
        return np.zeros(len(array), np.uint8), [pair[bool(count)]]
    if kind in "Mm":  # as whole numbers, which may need no sorting
        codes, ticks = _codes_of_array(array.view(np.int64), column)
        return codes, plain_times(np.array(ticks, np.int64).view(array.dtype))
    if kind in "iuf":
        low, high = array.item(array.argmin()), array.item(array.argmax())
    else:
        low = array[0]
        high = array[(array != low).argmax()]
    if low == high:
        return np.zeros(len(array), np.uint8), array[:1].tolist()
    second = array == high
    adjacent = kind in "iu" and high - low == 1
    if adjacent or np.count_nonzero(second) + np.count_nonzero(array == low) == len(array):
        found = [low, high] if kind in "iuf" else np.array([low, high]).tolist()
        return second.view(np.uint8), found
    if kind in "iu" and high - low < _DENSE_RANGE and high < 2**63:
        codes, used = without_gaps(array.astype(np.int64, copy=False) - low, high - low + 1)
        return codes, [low + offset for offset in used]
    if kind in "US":
        return _codes_of_objects(array.tolist(), column)
    distinct, codes = np.unique(array, return_inverse=True)
    return codes, distinct.tolist()


def _codes_of_objects(
    items: Sequence[Hashable], column: Categories
) -> tuple[Array, list[Hashable]]:
    try:
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise InputError("input.not_a_column", what=column.title, kind="list[list]") from None
    if len(codes) <= 256:  # bytes() collects small numbers twice as fast as NumPy does
        return np.frombuffer(bytes(map(codes.__getitem__, items)), np.uint8), list(codes)
    return np.fromiter(map(codes.__getitem__, items), np.intp, len(items)), list(codes)


def _codes_of_series(series: "Series[Any]", column: Categories) -> tuple[Array, list[Hashable]]:
    if (series.dtype.is_numeric() or series.dtype.is_boolean()) and not series.null_count():
        return _codes_of_array(series.to_numpy(), column)
    if series.implementation.is_pandas_like():
        codes, found = series.to_native().factorize(use_na_sentinel=False)
        return codes, found.tolist()
    if series.dtype.is_numeric() or series.dtype.is_nested():
        return _codes_of_objects(series.to_list(), column)
    import narwhals

    if getattr(series.dtype, "time_unit", None) == "ns":  # Python's times end at microseconds
        if isinstance(series.dtype, narwhals.Datetime):
            coarse = series.cast(narwhals.Datetime("us", series.dtype.time_zone))
        else:
            coarse = series.cast(narwhals.Duration("us"))
        if (coarse.cast(series.dtype) != series).any():
            return _codes_of_array(series.to_numpy(), column)
        series = coarse
    found = series.drop_nulls().unique().to_list()
    if len(found) == 2 and not series.null_count():
        return (series == found[1]).to_numpy().view(np.uint8), found
    if not found:
        return np.zeros(len(series), np.uint8), [None] if len(series) else []
    if series.dtype in (narwhals.Categorical, narwhals.Enum):
        series = series.cast(narwhals.String)
    numbered = series.replace_strict(found, list(range(len(found))), return_dtype=narwhals.Int64)
    codes = numbered.fill_null(len(found)).to_numpy()
    return codes, [*found, None] if series.null_count() else found
