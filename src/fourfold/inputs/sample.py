"""Checked rows, and the joining of batches that were read apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from fourfold.base.arrays import EXACT_IN_FLOAT, Array, DType, Mask
from fourfold.base.counts import Weights
from fourfold.base.rows import Rows
from fourfold.inputs.columns import Categories
from fourfold.inputs.roles import CLUSTER, COST_FN, COST_FP, GROUP, ROLES, ByRole, Columns
from fourfold.language import InputError, Message, Quoted


@dataclass(slots=True)
class Sample:
    """Rows with a truth in two classes, no bad weight, and a value of at least one model.

    A model's place counts the scores first, and then the predictions. Where a model has no value,
    its array holds a filler, so take its rows with ``rows`` or ``of_models``.
    """

    actual: Mask
    scores: Sequence[Array]
    predicted: Sequence[Mask]
    weights: Weights | None
    others: Columns  # those of every further role, as they were read
    present: Mapping[int, Mask] = field(default_factory=dict)  # of each model that lacks some rows

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def by(self) -> Sequence[Categories]:
        return GROUP.of(self.others)

    @property
    def clusters(self) -> Array | None:
        """Each row's subject, numbered from 0 with no gaps."""
        return next((column.codes for column in CLUSTER.of(self.others)), None)

    @property
    def amounts(self) -> Array | None:
        """Each row's value in the column of costs for its class, or 1 if that class has none."""
        of_fn, of_fp = COST_FN.of(self.others), COST_FP.of(self.others)
        if not (of_fn or of_fp):
            return None
        values = (own[0].values.astype(float, copy=False) if own else 1.0 for own in (of_fn, of_fp))
        return np.where(self.actual, *values)

    def only(self, keep: Array) -> "Sample":
        """Some rows, by a mask or by their indexes. Subjects and groups are numbered anew."""
        present = {model: mask[keep] for model, mask in self.present.items()}
        return Sample(
            actual=self.actual[keep],
            scores=[scores[keep] for scores in self.scores],
            predicted=[flagged[keep] for flagged in self.predicted],
            weights=_weights_at(self.weights, keep),
            others=self.others.map(lambda _, column: column.only(keep)),
            present={model: mask for model, mask in present.items() if not mask.all()},
        )

    def shared_by(self, *models: int) -> Mask | None:
        """Which rows all these models have. ``None`` if that is every row."""
        masks = [self.present[model] for model in models if model in self.present]
        return reduce(np.logical_and, masks) if masks else None

    def of_models(self, *models: int) -> "Sample":
        """The rows that all these models have. Every model keeps its place."""
        shared = self.shared_by(*models)
        return self if shared is None else self.only(shared)

    def rows(self, model: int = 0) -> Rows:
        """One model's scores with the truth, in the rows that it has."""
        if (costs := self.amounts) is not None and self.weights:
            costs *= self.weights.mass
        if (own := self.present.get(model)) is None:
            return Rows(self.scores[model], self.actual, self.weights, costs)
        weights, costs = _weights_at(self.weights, own), None if costs is None else costs[own]
        return Rows(self.scores[model][own], self.actual[own], weights, costs)

    def with_types(self, dtypes: Sequence[DType]) -> "Sample":
        pairs = zip(self.scores, dtypes, strict=True)
        return replace(self, scores=[scores.astype(dtype, copy=False) for scores, dtype in pairs])


def _weights_at(weights: Weights | None, keep: Array) -> Weights | None:
    if weights is None:
        return None
    return Weights.of(*(f if f is None else f[keep] for f in (weights.weight, weights.frequency)))


@dataclass(frozen=True)
class ScoreType:
    """The one type that holds a model's scores from every batch exactly. Batches add up."""

    name: str
    dtypes: frozenset[DType]
    has_fractions: bool
    lowest_whole: int = 0
    highest_whole: int = 0

    @classmethod
    def of(cls, name: str, scores: Array) -> "ScoreType":
        dtypes = frozenset([scores.dtype])
        # The first few rows nearly always settle it.
        if scores.dtype.kind == "f" and not (_are_whole(scores[:100]) and _are_whole(scores)):
            return cls(name, dtypes, has_fractions=True)
        return cls(name, dtypes, False, int(scores.min()), int(scores.max()))

    def __add__(self, other: "ScoreType") -> "ScoreType":
        return ScoreType(
            self.name,
            self.dtypes | other.dtypes,
            self.has_fractions or other.has_fractions,
            min(self.lowest_whole, other.lowest_whole),
            max(self.highest_whole, other.highest_whole),
        )

    @property
    def dtype(self) -> DType:
        low, high, common = self.lowest_whole, self.highest_whole, np.result_type(*self.dtypes)
        mixed = common.kind == "f" and any(dtype.kind != "f" for dtype in self.dtypes)
        if not mixed or max(-low, high) <= EXACT_IN_FLOAT:
            return common
        for dtype in () if self.has_fractions else (np.int64, np.uint64):
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return np.dtype(dtype)
        raise InputError("input.too_precise", what=Message("input.column", name=Quoted(self.name)))


def _are_whole(scores: Array) -> bool:
    return bool((np.isfinite(scores) & (np.floor(scores) == scores)).all())


def join_samples(samples: Sequence[Sample], models: Sequence[str]) -> Sample:
    """Batches with at least one row each, as one. ``models`` names their scores."""
    first, *later = samples
    if not later:
        return first
    scores = []
    for place, name in enumerate(models):
        parts = [sample.scores[place] for sample in samples]
        kind, *others = (ScoreType.of(name, part) for part in parts)
        scores.append(np.concatenate(parts, dtype=sum(others, kind).dtype, casting="unsafe"))
    weights = [sample.weights for sample in samples if sample.weights]
    weight = [some.weight for some in weights if some.weight is not None]
    frequency = [some.frequency for some in weights if some.frequency is not None]
    predicted = zip(*(sample.predicted for sample in samples), strict=True)
    columns = {role: zip(*(s.others[role] for s in samples), strict=True) for role in ROLES}
    present = {
        model: np.concatenate([s.present.get(model, np.ones(len(s), bool)) for s in samples])
        for model in {model for sample in samples for model in sample.present}
    }
    return Sample(
        actual=np.concatenate([sample.actual for sample in samples]),
        scores=scores,
        predicted=[np.concatenate(parts) for parts in predicted],
        weights=Weights.of(*(np.concatenate(p) if p else None for p in (weight, frequency))),
        others=ByRole(columns).map(lambda _, parts: parts[0].followed_by(parts[1:])),
        present=present,
    )
