"""Sums over batches of rows, which add up to those over all the rows."""

from typing import Protocol, Self, TypeVar


class Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


A = TypeVar("A", bound=Addable)
K = TypeVar("K")


class Sums:
    """A dataclass that adds up field by field. One that is ``None`` is so in every batch."""

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(None if own is None else own + more for own, more in pairs))


class SumsBy(dict[K, A]):
    """Sums that add up key by key. A batch may lack some of the keys."""

    def __add__(self, other: "SumsBy[K, A]") -> "SumsBy[K, A]":
        both = {key: own + other[key] for key, own in self.items() if key in other}
        return SumsBy(self | other | both)
