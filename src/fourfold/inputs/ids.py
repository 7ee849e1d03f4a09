"""A column of ids, each as a 64-bit key, and the numbering of its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Numbers
from fourfold.threads import lazy

NO_ID = -(2**63)
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that no two keys have the same product


@dataclass(kw_only=True)
class Ids(Numbers):
    """Each row's subject, with a key in ``values``."""

    is_inferred: bool = False  # then a row without an id is not missing, but stands alone

    def missing(self) -> Mask | None:
        return None if self.is_inferred else super().missing()

    def followed_by(self, later: Sequence[Self]) -> Self:
        keys = np.concatenate([part.keys for part in (self, *later)])
        return replace(self, values=keys, nulls=keys == NO_ID if NO_ID in keys else None)

    @property
    def keys(self) -> Array:
        """With ``NO_ID`` for each row that has none."""
        return self.values if self.nulls is None else np.where(self.nulls, NO_ID, self.values)

    @lazy
    def codes(self) -> Array:
        """The subjects numbered as they appear, which does not depend on how keys were made."""
        rows, first = np.arange(len(self)), first_rows(self.keys)
        if self.nulls is not None:
            first = np.where(self.nulls, rows, first)
        numbers: Array = (first == rows).cumsum() - 1
        return numbers.take(first)


def scrambled(keys: Array, times: int = 1) -> Array:
    """Keys whose high bits are spread evenly, and in another way for each ``times``."""
    return keys.view(np.uint64) * np.uint64(pow(int(_SCRAMBLER), times, 2**64))


def first_rows(keys: Array) -> Array:
    """For each row, the first that has its key. A hash table, which beats a stable sort fivefold.

    >>> first_rows(np.array([7, 3, 7, 7, 3, 9])).tolist()
    [0, 1, 0, 0, 1, 5]
    """
    if not len(keys):
        return np.zeros(0, np.intp)
    keys, bits = scrambled(keys), len(keys).bit_length()
    slots = (keys >> np.uint64(64 - bits)).view(np.int64)
    table = np.full(1 << bits, len(keys))
    np.minimum.at(table, slots, np.arange(len(keys)))
    first = table.take(slots)
    displaced = np.flatnonzero(keys.take(first) != keys)  # another key took their slot
    first[displaced] = displaced.take(first_rows(keys.take(displaced)))
    return first
