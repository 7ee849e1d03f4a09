"""The bit tricks that make sorting fast, behind ``sorted_keys``.

NumPy sorts plain integers several times faster than it finds the order of anything. So a row
becomes one integer key that sorts strictest score first and holds the label in its lowest bit.

Without AVX-512 a processor has no minimum of 64-bit integers, but it has one of floats, and sorts
those faster: by 15% than signed integers, and by half than unsigned ones. Positive floats are in
the order of their bits, so 64-bit keys are kept in that range where they fit, and sorted as floats.
"""

import math
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold import threads
from fourfold.base import tuning
from fourfold.base.arrays import Array, DType, Index, Mask, extremes
from fourfold.core.ordered_labels import OrderedLabels
from fourfold.threads import each, spans

# glibc hands freed memory back to the system, and faults it in again for the next block, until it
# has once seen an array this large freed. The array is never touched, so it costs nothing.
np.empty(31 << 20, np.uint8)


class _Types(NamedTuple):
    """The types of one width."""

    floating: type[np.floating]
    unsigned: type[np.integer]
    signed: type[np.integer]


_ONE = np.array(1, np.uint8)  # which NumPy need not convert in each call
_32_BITS = _Types(np.float32, np.uint32, np.int32)
_TYPES = {2: _32_BITS, 4: _32_BITS, 8: _Types(np.float64, np.uint64, np.int64)}  # by size in bytes


# The bits of the ordinary positive floats. A host program can have smaller ones flushed to zero.
_FIRST_FLOAT, _INFINITY = 1 << 52, 0x7FF << 52
SMALLEST_FLOAT = sys.float_info.min


def float_bits(number: float) -> int:
    return int.from_bytes(struct.pack(">d", number))


@dataclass(slots=True)
class _Codec:
    """Turns scores into even integers in the order of strictness, and back, exactly."""

    dtype: DType
    lower_is_positive: bool
    key_type: type[np.integer]
    sorted_as: type[np.number]

    def encode(self, scores: Array, out: Array) -> None:
        raise NotImplementedError

    def decode(self, keys: Array) -> Array:
        raise NotImplementedError


@dataclass(slots=True)
class _Magnitudes(_Codec):
    """A float that is not negative sorts like its bits, and its sign bit is free to shift out."""

    zero: int  # the key of 0.0, from which the others count up or down, and may wrap round

    def encode(self, scores: Array, out: Array) -> None:
        bits = scores.astype(_TYPES[scores.itemsize].floating, copy=False).view(self.key_type)
        np.add(bits, bits, out=out)
        (np.add if self.lower_is_positive else np.subtract)(self.zero, out, out=out)

    def decode(self, keys: Array) -> Array:
        bits: Array = keys - self.zero if self.lower_is_positive else (self.zero | 1) - keys
        bits >>= 1
        return bits.view(_TYPES[bits.itemsize].floating).astype(self.dtype, copy=False)


@dataclass(slots=True)
class _Signed(_Codec):
    """Scaled down by a power of two, a float has no use for its exponent's highest bits."""

    scale: float
    zero: int  # the key of 0.0

    @np.errstate(under="raise")  # raised only if a tiny score would lose a digit
    def encode(self, scores: Array, out: Array) -> None:
        floats = _TYPES[scores.itemsize].floating
        np.multiply(scores.astype(floats, copy=False), self.scale, out.view(floats))
        # From sign and magnitude to two's complement, doubled to free the label's bit.
        negative = out >> (8 * out.itemsize - 1)
        out += out
        out ^= negative
        out -= negative
        if self.zero:
            out += self.zero

    def decode(self, keys: Array) -> Array:
        floats = _TYPES[keys.itemsize].floating
        halves = (keys - self.zero) >> 1
        bits = abs(halves) | (halves & np.iinfo(keys.dtype).min)
        scores: Array = bits.view(floats) / floats(self.scale) + 0.0  # adding 0.0 clears a -0.0
        return scores.astype(self.dtype, copy=False)


@dataclass(slots=True)
class _Distances(_Codec):
    """An integer is its distance from the strictest one. Wrapping round cancels out."""

    strictest: np.uint64

    def encode(self, scores: Array, out: Array) -> None:
        wide = scores.astype(np.uint64)
        out[:] = wide - self.strictest if self.lower_is_positive else self.strictest - wide
        out += out

    def decode(self, keys: Array) -> Array:
        move = np.add if self.lower_is_positive else np.subtract
        return np.asarray(move(self.strictest, keys >> 1, dtype=np.uint64), self.dtype)


def _codecs(scores: Array, lower_is_positive: bool) -> Iterator[_Codec]:
    """The ways in which these scores may leave a bit for the label, the fastest first."""
    dtype, (low, high) = scores.dtype, extremes(scores)
    if dtype.kind != "f":
        if high - low < 2**63:
            strictest = np.uint64((low if lower_is_positive else high) % 2**64)
            key_type = np.uint32 if high - low < 2**31 else np.uint64
            yield _Distances(dtype, lower_is_positive, key_type, key_type, strictest)
        return
    _, unsigned, signed = _TYPES[dtype.itemsize]
    is_wide = dtype.itemsize == 8
    if low >= 0 and is_wide:
        first, last = float_bits(abs(low)), float_bits(abs(high))
        if _FIRST_FLOAT + 2 * (last - first) < _INFINITY:
            zero = _FIRST_FLOAT + (-2 * first if lower_is_positive else 2 * last)
            yield _Magnitudes(dtype, lower_is_positive, unsigned, np.float64, zero % 2**64)
    if (largest := max(-low, high, 1.0)) < math.inf:
        below_two = math.ldexp(1 if lower_is_positive else -1, 1 - math.frexp(largest)[1])
        if is_wide and largest < 2.0**500:
            yield _Signed(dtype, lower_is_positive, signed, np.float64, below_two / 2**514, 2**62)
        if low < 0:
            yield _Signed(dtype, lower_is_positive, signed, signed, below_two, 0)
    if low >= 0:
        zero = 0 if lower_is_positive else 2 ** (64 if is_wide else 32) - 2
        yield _Magnitudes(dtype, lower_is_positive, unsigned, unsigned, zero)


def sort_keys(keys: Array) -> None:
    """Sort in place. Splitting at the median first lets threads take the halves."""
    if len(keys) < tuning.SHARED_SORT_ROWS:
        keys.sort()
        return

    def halves(part: Array) -> tuple[Array, Array]:
        part.partition(middle := len(part) // 2)
        return part[:middle], part[middle:]

    parts = [keys]
    while len(parts) * 2 <= threads.THREADS and len(parts[0]) >= tuning.SHARED_SORT_ROWS:
        parts = [half for pair in each(halves, parts) for half in pair]
    each(np.ndarray.sort, parts)


def lowest_bits(keys: Array) -> Mask:
    bits = keys.astype(np.uint8)
    bits &= _ONE
    return bits.view(bool)


def _score_changes(keys: Array, out: Mask) -> None:
    """Whether each key but the first differs from the one before it in more than the label."""
    changed_bits = keys[1:] ^ keys[:-1]
    np.greater(changed_bits.view(_TYPES[keys.itemsize].unsigned), 1, out=out)


def bounds_of(keys: Array) -> Mask:
    is_bound = np.empty(len(keys) + 1, bool)
    is_bound[0] = is_bound[-1] = True
    _score_changes(keys, out=is_bound[1:-1])
    return is_bound


def labels_of(keys: Array) -> OrderedLabels:
    """The labels and the ties in sorted keys."""
    if len(keys) <= tuning.SPAN_ROWS:
        return OrderedLabels(lowest_bits(keys), bounds_of(keys))
    actual, is_bound = np.empty(len(keys), bool), np.empty(len(keys) + 1, bool)
    is_bound[0] = is_bound[-1] = True

    def read(span: slice) -> None:
        actual[span] = lowest_bits(keys[span])
        _score_changes(keys[span.start : span.stop + 1], out=is_bound[1:-1][span])

    each(read, spans(len(keys), tuning.SPAN_ROWS))
    return OrderedLabels(actual, is_bound)


@dataclass(slots=True)
class SortedKeys:
    """Rows in the order of strictness. Indexing gives some of them."""

    _keys: Array
    _codec: _Codec

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, rows: Index) -> "SortedKeys":
        return SortedKeys(self._keys[rows], self._codec)

    def scores(self) -> Array:
        return self._codec.decode(self._keys)

    def actual(self) -> Mask:
        return lowest_bits(self._keys)

    def is_bound(self) -> Mask:
        """Whether each row is the first with its score, and lastly True."""
        return bounds_of(self._keys)

    def labels(self) -> OrderedLabels:
        return labels_of(self._keys)

    def end_of_tie(self, row: int) -> int:
        """The first row after ``row`` that has another score."""
        return int(self._keys.searchsorted(self._keys[row] | 1, side="right"))

    def distinct(self) -> "tuple[SortedKeys, Array]":
        """One row of each score and class, and how many such rows there are."""
        keys = self._keys
        ends = np.append(np.flatnonzero(keys[1:] != keys[:-1]), len(keys) - 1)
        return self[ends], np.diff(ends, prepend=-1).astype(np.float64)


def _pack(codec: _Codec, scores: Array, actual: Mask, keys: Array) -> None:
    if len(keys) > tuning.SPAN_ROWS:
        shares = spans(len(keys), tuning.SPAN_ROWS)
        each(lambda span: _pack(codec, scores[span], actual[span], keys[span]), shares)
        return
    codec.encode(scores, keys)
    keys |= actual.astype(keys.dtype)


def sorted_keys(scores: Array, actual: Mask, lower_is_positive: bool) -> SortedKeys | None:
    """The rows in order, or ``None`` if these scores leave no bit for the label."""
    for codec in _codecs(scores, lower_is_positive):
        keys = np.empty(len(scores), codec.key_type)
        try:
            _pack(codec, scores, actual, keys)
        except FloatingPointError:
            continue
        sort_keys(keys.view(codec.sorted_as))
        return SortedKeys(keys, codec)
    return None
