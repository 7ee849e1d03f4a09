"""The types of arrays, and the arithmetic on them that NumPy lacks."""

import math
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fourfold.base import tuning
from fourfold.threads import each, spans

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Numeric: TypeAlias = float | Array  # one number, or one for each threshold, group or resample
Score: TypeAlias = np.integer | np.floating  # in its column's own type, which a float could round
DType: TypeAlias = np.dtype[Any]
ColumnLike: TypeAlias = ArrayLike | Sequence[object]  # a user's list, array, series or tensor
_AxisIndex: TypeAlias = int | slice | list[int] | Array | EllipsisType | None
Index: TypeAlias = _AxisIndex | tuple[_AxisIndex, ...]

EXACT_IN_FLOAT = 2**53  # float64 holds every whole number up to this

# NumPy has no bfloat16. Such scores are held exactly as float32, in a type that remembers it.
BFLOAT16 = np.dtype(np.float32, metadata={"bfloat16": True})


@overload
def ratio(above: Array, below: Numeric) -> Array: ...
@overload
def ratio(above: Numeric, below: Array) -> Array: ...
@overload
def ratio(above: Numeric, below: Numeric) -> Numeric: ...
def ratio(above: Numeric, below: Numeric) -> Numeric:
    """A quotient in which 0/0 is NaN and 1/0 is infinite, with no warning."""
    if isinstance(below, int | float) and below:
        return above / below
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(above, below)


def dot(a: Array, b: Array) -> Array:
    """Σab along the last axis, rounded alike however many threads BLAS has."""
    length = a.shape[-1]
    if length <= tuning.DOT_LENGTH:
        products: Array = np.vecdot(a, b)
        return products
    piece = tuning.DOT_LENGTH
    if length > tuning.BLOCK_ROWS // 2:  # NumPy lets other threads run during over 500 pieces
        piece = min(piece, math.ceil(length / 520))
    end = length - length % piece
    pieces = (x[..., :end].reshape(*x.shape[:-1], -1, piece) for x in (a, b))
    total: Array = np.vecdot(*pieces).sum(axis=-1) + np.vecdot(a[..., end:], b[..., end:])
    return total


def extremes(values: Array) -> tuple[float, float]:
    """The lowest and the highest, as Python's numbers. Both are NaN if any value is."""
    if len(values) > tuning.SPAN_ROWS:
        parts = each(lambda span: extremes(values[span]), spans(len(values), tuning.SPAN_ROWS))
        values = np.array(parts, values.dtype).ravel()
        return values.min().item(), values.max().item()
    return values.item(values.argmin()), values.item(values.argmax())  # quicker to start than min


def increments(cumulative: Array) -> Array:
    """``np.diff``, without the checks that take longer than a thousand subtractions."""
    return cumulative[..., 1:] - cumulative[..., :-1]


def distinct(*columns: Numeric) -> tuple[Array | slice, Array | slice]:
    """One place for each combination of values, and then each place's number among those.

    Thousands of small groups have few counts between them, so slow work is done once for each.
    """
    if np.size(columns[0]) <= tuning.SCORE_INTERVALS:
        return slice(None), slice(None)
    table = np.array(columns)
    # One key brings equals together far sooner than np.lexsort. A clash only repeats some work.
    key = np.einsum("i,ij", np.pi ** np.arange(len(table)), table)
    order, places = key.argsort(), np.empty(len(key), np.intp)
    table = table.take(order, axis=1)
    is_new = np.append(True, (table[:, 1:] != table[:, :-1]).any(axis=0))
    places[order] = is_new.cumsum() - 1
    return order[is_new], places


def once_for_each(slow: Callable[..., Array], *arguments: Numeric) -> Array:
    """An elementwise function, worked out only for the ``distinct`` arguments."""
    if max(map(np.size, arguments)) <= tuning.SCORE_INTERVALS:
        return slow(*arguments)
    whole = np.broadcast_arrays(*arguments)
    firsts, places = distinct(*map(np.ravel, whole))
    return slow(*(np.ravel(column)[firsts] for column in whole))[places].reshape(whole[0].shape)
