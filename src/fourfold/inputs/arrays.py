"""Lists, NumPy arrays, tensors and data frame series become columns."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from numbers import Integral, Number
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import BFLOAT16, EXACT_IN_FLOAT, Array, Mask, extremes
from fourfold.inputs.columns import Categories, Column, Numbers, Words
from fourfold.inputs.factorize import (
    codes_of_array,
    codes_of_objects,
    codes_of_series,
    plain_booleans,
    zeros_and_ones,
)
from fourfold.inputs.items import is_missing, parse_numbers
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.inputs.series import as_series, ordered_categories
from fourfold.inputs.tensors import as_numpy
from fourfold.language import InputError, Quoted

if TYPE_CHECKING:
    from narwhals import Series

_PLAIN_TYPES = tuple(map(np.dtype, (np.float64, np.float32, np.int64)))
_BEYOND_NUMPY = ("Int128", "UInt128", "Object")  # types of Polars


def as_numbers(values: Any, of: Column | str, missing: MissingValues = USUAL_MISSING) -> Numbers:
    """A column of scores or weights. Its type is kept, and its memory shared where possible.

    ``of`` is the column that has the values, or the name of the argument.
    """
    of = Column.of_argument(of) if isinstance(of, str) else of
    column = Numbers(name=of.name, argument=of.argument, where=of.where, values=values)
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
        array = plain_booleans(array).view(np.uint8)
    elif kind not in "iuf" or array.itemsize > 8 or _may_be_rounded(values, array):
        items = list(values) if isinstance(values, list | tuple) and kind == "f" else list(array)
        array = parse_numbers(items, column, missing)
    column.values = array
    return column


def as_categories(values: Any, of: Column | str) -> Categories:
    """A column of labels or groups."""
    of = Column.of_argument(of) if isinstance(of, str) else of
    column = Categories(name=of.name, argument=of.argument, where=of.where, codes=values, values=[])
    if type(values) is not np.ndarray and (series := _series(values)) is not None:
        codes, found = codes_of_series(series, column)
    elif isinstance(values, list | tuple) and values and isinstance(values[0], str):
        codes, found = codes_of_objects(values, column)
    else:
        codes, found = codes_of_array(_array(values, column), column)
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
    dtype = getattr(values, "dtype", None)
    return None if isinstance(dtype, np.dtype) or str(dtype) in _BEYOND_NUMPY else as_series(values)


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


def plainly_valid(y_true: object, y_score: object) -> Mask | None:
    """The positive rows, if these are NumPy arrays of 0/1 labels and of numbers without NaN.

    On a thousand rows, the full checks would take longer than the sort.
    """
    if type(y_true) is not np.ndarray or type(y_score) is not np.ndarray:
        return None
    are_columns = y_true.shape == y_score.shape == (y_true.size,) and y_true.size > 0
    if not (are_columns and y_score.dtype in _PLAIN_TYPES and y_true.dtype.isnative):
        return None
    is_long = len(y_score) > tuning.SPAN_ROWS
    lowest = extremes(y_score)[0] if is_long else y_score.item(y_score.argmin())
    return None if math.isnan(lowest) else zeros_and_ones(y_true)


def plain_weights(weights: object, rows: int) -> Array | None:
    """Likewise a NumPy array of weights, none of which is zero or near a limit."""
    if type(weights) is not np.ndarray or weights.shape != (rows,):
        return None
    if weights.dtype not in _PLAIN_TYPES:
        return None
    low, high = extremes(weights)
    return weights.astype(np.float64, copy=False) if 1e-20 < low <= high < 1e20 else None
