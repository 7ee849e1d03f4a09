"""The bit tricks that make sorting fast. Other modules use ``sorted_keys`` and ``order_of``.

NumPy sorts plain integers several times faster than it finds the order of anything. So a row
becomes one integer key that sorts strictest score first and holds the label in its lowest bit.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold import threads
from fourfold.base import tuning
from fourfold.base.arrays import Array, DType, Index, Mask
from fourfold.threads import each, spans

# glibc hands freed memory back to the system, and faults it in again for the next block, until it
# has once seen an array this large freed. The array is never touched, so it costs nothing.
np.empty(31 << 20, np.uint8)


class _Types(NamedTuple):
    """The types of one width."""

    floating: type[np.floating]
    unsigned: type[np.integer]
    signed: type[np.integer]


_32_BITS = _Types(np.float32, np.uint32, np.int32)
_TYPES = {2: _32_BITS, 4: _32_BITS, 8: _Types(np.float64, np.uint64, np.int64)}  # by size in bytes


@dataclass(slots=True)
class _Codec:
    """Turns scores into even integers in the order of strictness, and back, exactly."""

    dtype: DType
    lower_is_positive: bool
    key_type: type[np.integer]

    def encode(self, scores: Array, out: Array) -> None:
        raise NotImplementedError

    def decode(self, keys: Array) -> Array:
        raise NotImplementedError


class _Magnitudes(_Codec):
    """A float that is not negative sorts like its bits, and its sign bit is free to shift out."""

    def encode(self, scores: Array, out: Array) -> None:
        bits = scores.astype(_TYPES[scores.itemsize].floating, copy=False).view(self.key_type)
        np.add(bits, bits, out=out)
        if not self.lower_is_positive:
            out ^= 2 ** (8 * out.itemsize) - 2  # every bit but the label's

    def decode(self, keys: Array) -> Array:
        bits = (keys if self.lower_is_positive else ~keys) >> 1
        return bits.view(_TYPES[bits.itemsize].floating).astype(self.dtype, copy=False)


@dataclass(slots=True)
class _Signed(_Codec):
    """Scaled below 2 by a power of two, a float has no use for its exponent's highest bit."""

    scale: float

    def encode(self, scores: Array, out: Array) -> None:
        floats = _TYPES[scores.itemsize].floating
        with np.errstate(under="raise"):  # raised only if a tiny score would lose a digit
            np.multiply(scores, self.scale, out=out.view(floats), dtype=floats)
        # From sign and magnitude to two's complement, doubled to free the label's bit.
        negative = out >> (8 * out.itemsize - 1)
        out += out
        out ^= negative
        out -= negative

    def decode(self, keys: Array) -> Array:
        floats = _TYPES[keys.itemsize].floating
        halves = keys >> 1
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


def _codec(scores: Array, lower_is_positive: bool) -> _Codec | None:
    dtype, low = scores.dtype, scores.item(scores.argmin())
    if dtype.kind == "f" and low >= 0:
        return _Magnitudes(dtype, lower_is_positive, _TYPES[dtype.itemsize].unsigned)
    high = scores.item(scores.argmax())
    if dtype.kind == "f":
        if (largest := max(-low, high, 1.0)) == math.inf:
            return None
        scale = math.ldexp(1 if lower_is_positive else -1, 1 - math.frexp(largest)[1])
        return _Signed(dtype, lower_is_positive, _TYPES[dtype.itemsize].signed, scale)
    if high - low >= 2**63:
        return None
    strictest = np.uint64((low if lower_is_positive else high) % 2**64)
    key_type = np.uint32 if high - low < 2**31 else np.uint64
    return _Distances(dtype, lower_is_positive, key_type, strictest)


def _sort(keys: Array) -> None:
    """Sort in place. Splitting at the median first lets threads take the halves."""

    def halves(part: Array) -> tuple[Array, Array]:
        part.partition(middle := len(part) // 2)
        return part[:middle], part[middle:]

    parts = [keys]
    while len(parts) * 2 <= threads.THREADS and len(parts[0]) >= tuning.SHARED_SORT_ROWS:
        parts = [half for pair in each(halves, parts) for half in pair]
    each(np.ndarray.sort, parts)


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
        labels = self._keys.astype(np.uint8)
        labels &= 1
        return labels.view(bool)

    def positives_before(self) -> Array:
        """How many positives come before each row, and lastly how many there are."""
        signed = _TYPES[self._keys.itemsize].signed
        counts = np.empty(len(self._keys) + 1, signed)
        counts[0] = 0
        np.add.accumulate(self._keys.view(signed) & 1, dtype=signed, out=counts[1:])
        return counts

    def _score_changes(self, out: Mask | None = None) -> Mask:
        keys = self._keys
        changed_bits: Array = (keys[1:] ^ keys[:-1]).view(_TYPES[keys.itemsize].unsigned)
        return np.greater(changed_bits, 1, out=out)

    def count_scores(self) -> int:
        """How many distinct scores there are."""
        return int(np.count_nonzero(self._score_changes())) + 1

    def score_bounds(self) -> Array:
        """The first row of each distinct score, and lastly how many rows there are."""
        is_bound = np.empty(len(self._keys) + 1, bool)
        is_bound[0] = is_bound[-1] = True
        self._score_changes(out=is_bound[1:-1])
        return is_bound.nonzero()[0]

    def end_of_tie(self, row: int) -> int:
        """The first row after ``row`` that has another score."""
        return int(self._keys.searchsorted(self._keys[row] | 1, side="right"))

    def distinct(self) -> "tuple[SortedKeys, Array]":
        """One row of each score and class, and how many such rows there are."""
        keys = self._keys
        ends = np.append(np.flatnonzero(keys[1:] != keys[:-1]), len(keys) - 1)
        return self[ends], np.diff(ends, prepend=-1).astype(np.float64)


def _pack(codec: _Codec, scores: Array, actual: Mask, keys: Array) -> None:
    codec.encode(scores, keys)
    keys |= actual.astype(keys.dtype)


def sorted_keys(scores: Array, actual: Mask, lower_is_positive: bool) -> SortedKeys | None:
    """The rows in order, or ``None`` if these scores leave no bit for the label."""
    codec = _codec(scores, lower_is_positive)
    if codec is None:
        return None
    keys = np.empty(len(scores), codec.key_type)
    try:
        if len(keys) <= tuning.BLOCK_ROWS:
            _pack(codec, scores, actual, keys)
            keys.sort()
        else:
            shares = spans(len(keys), tuning.SPAN_ROWS)
            each(lambda span: _pack(codec, scores[span], actual[span], keys[span]), shares)
            _sort(keys)
    except FloatingPointError:
        return None
    return SortedKeys(keys, codec)


def order_of(scores: Array, lower_is_positive: bool) -> tuple[Array, Array]:
    """The row numbers in the order of strictness, and the scores in that order.

    Each key holds a score's leading bits and the row number. The few rows that those bits leave
    in the wrong order are sorted again.
    """
    row_bits = len(scores).bit_length()
    keys = np.empty(len(scores), np.int64)
    order, ordered = np.empty(len(scores), np.intp), np.empty(len(scores), scores.dtype)

    def fill(span: slice) -> None:
        floats = keys[span].view(np.float64)
        if lower_is_positive:  # starting from 0.0 clears a -0.0
            np.add(0.0, scores[span], out=floats, dtype=np.float64)
        else:
            np.subtract(0.0, scores[span], out=floats, dtype=np.float64)
        part = keys[span]
        part ^= (part >> 63) & (2**63 - 1)  # so that negative floats sort like integers too
        part &= -1 << row_bits
        part |= np.arange(span.start, span.stop)

    def fetch(span: slice) -> None:
        np.bitwise_and(keys[span], (1 << row_bits) - 1, out=order[span])
        scores.take(order[span], out=ordered[span], mode="clip")

    scores = np.ascontiguousarray(scores)
    shares = spans(len(scores), tuning.SPAN_ROWS)
    each(fill, shares)
    _sort(keys)
    each(fetch, shares)
    inverted = ordered[1:] < ordered[:-1] if lower_is_positive else ordered[1:] > ordered[:-1]
    if inverted.any():
        rows = _rows_sharing_bits(keys, keys[:-1][inverted] >> row_bits, row_bits)
        again = rows[ordered[rows].argsort()[:: 1 if lower_is_positive else -1]]
        order[rows], ordered[rows] = order[again], ordered[again]
    return order, ordered


def _rows_sharing_bits(keys: Array, leads: Array, row_bits: int) -> Array:
    """The places of the sorted keys whose leading bits are among the sorted ``leads``."""
    leads = leads[np.append(True, leads[1:] != leads[:-1])] << row_bits
    starts = keys.searchsorted(leads)
    sizes = keys.searchsorted(leads | ((1 << row_bits) - 1), side="right") - starts
    skipped: Array = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return np.arange(len(skipped)) + skipped
