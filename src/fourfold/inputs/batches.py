"""Joining batches of rows that were read apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fourfold.base.arrays import EXACT_IN_FLOAT, Array
from fourfold.base.counts import Weights
from fourfold.inputs.columns import Categories
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Message, Quoted


@dataclass
class ScoreType:
    """The one type that holds a column's scores from every batch exactly."""

    name: str
    dtypes: set[np.dtype[Any]] = field(default_factory=set)
    fractional: bool = False
    whole_range: tuple[int, int] = (0, 0)

    def see(self, scores: Array) -> None:
        if not len(scores):
            return
        self.dtypes.add(scores.dtype)
        if scores.dtype.kind == "f":
            self.fractional = (
                self.fractional or not (np.isfinite(scores) & (np.floor(scores) == scores)).all()
            )
            if self.fractional:
                return
        low, high = self.whole_range
        self.whole_range = min(low, int(scores.min())), max(high, int(scores.max()))

    @property
    def dtype(self) -> np.dtype[Any]:
        (low, high), common = self.whole_range, np.result_type(*self.dtypes)
        mixed = common.kind == "f" and any(dtype.kind != "f" for dtype in self.dtypes)
        if not mixed or max(-low, high) <= EXACT_IN_FLOAT:
            return common
        for dtype in () if self.fractional else (np.int64, np.uint64):
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return np.dtype(dtype)
        raise InputError("input.too_precise", what=Message("input.column", name=Quoted(self.name)))


def join_samples(samples: Sequence[Sample], dtypes: Sequence[np.dtype[Any]]) -> Sample:
    def joined(parts: Sequence[Any], dtype: Any = None) -> Any:
        if parts[0] is None or (len(parts) == 1 and dtype in (None, parts[0].dtype)):
            return parts[0]
        return np.concatenate(parts, dtype=dtype, casting="unsafe")

    def across(name: str) -> Any:
        return zip(*(getattr(sample, name) for sample in samples), strict=True)

    weights = None
    if samples[0].weights is not None:
        _, weight, frequency = across("weights")
        weights = Weights.of(joined(weight), joined(frequency))
    return Sample(
        joined([sample.actual for sample in samples]),
        list(map(joined, across("scores"), dtypes)),
        list(map(joined, across("predicted"))),
        weights,
        list(map(_join_categories, across("by"))),
    )


def _join_categories(parts: Sequence[Categories]) -> Categories:
    places: dict[Any, int] = {}
    codes = [
        np.array([places.setdefault(value, len(places)) for value in part.values], np.int32).take(
            part.codes
        )
        for part in parts
    ]
    return replace(parts[0], codes=np.concatenate(codes), values=list(places))
