"""Spark's vectors, as MLlib's VectorUDT stores them. Item k is about the class k."""

from collections.abc import Sequence

import polars as pl

from fourfold.inputs.files.nested import MOST_INNER, several_values
from fourfold.inputs.labels import label_key
from fourfold.language import InputError

_FIELDS = {"type", "size", "indices", "values"}
_DENSE = 1


def is_vector(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Struct) and dtype.to_schema().keys() == _FIELDS


def _sizes_and_values(vectors: pl.Series) -> list[tuple[int, list[float]]]:
    """Only a sparse vector states its size."""
    fields = vectors.drop_nulls().struct.unnest()
    rows = zip(fields["size"].to_list(), fields["values"].to_list(), strict=True)
    return [(size or len(values or ()), values) for size, values in rows]


def vector_size(vectors: pl.Series) -> int:
    """That of the longest of a few."""
    return max((size for size, _ in _sizes_and_values(vectors)), default=0)


def vector_item(vectors: pl.Expr, place: int, may_be_sparse: bool) -> pl.Expr:
    """A dense vector stores all its values, and a sparse one those that are not 0.

    Without ``may_be_sparse`` the item of a sparse one is null, and reading is twice as fast.
    """
    kind, values = vectors.struct["type"], vectors.struct["values"]
    dense = pl.when(kind == _DENSE).then(values.list.get(place, null_on_oob=True))
    if not may_be_sparse:
        return dense.otherwise(None)
    indices = vectors.struct["indices"].cast(pl.List(pl.Int32))
    stored_before = indices.list.eval(pl.element() < place).list.sum().fill_null(0)
    return (
        dense.when(indices.list.contains(place))
        .then(values.list.get(stored_before, null_on_oob=True))
        .when(kind != _DENSE)
        .then(0.0)
    )


def dense_values(vector: object) -> list[str] | None:
    """All the values of a sparse vector in JSON, whose numbers are still text. Otherwise None.

    >>> dense_values({"type": "0", "size": "2", "indices": ["1"], "values": ["1.0"]})
    ['0', '1.0']
    """
    match vector:
        case {"type": "0", "size": str(size), "indices": list(indices), "values": list(values)}:
            stored = dict(zip(map(str, indices), values, strict=False))
            places = range(min(int(size), MOST_INNER) if size.isdecimal() else 0)
            return [stored.get(str(place), "0") for place in places]
    return None


def are_two_probabilities(vectors: pl.Series) -> bool:
    """Of a few. Logits and features are not."""
    rows = _sizes_and_values(vectors)
    return all(size == 2 and abs(sum(values) - 1) < 1e-6 for size, values in rows)


def positive_place(pos_label: object) -> int:
    return 0 if pos_label is not None and label_key(pos_label) == 0 else 1


def check_classes(name: str, labels: Sequence[object]) -> None:
    """Spark numbers its classes by their frequency, so only labels of 0 and 1 tell their items."""
    if not {label_key(label) for label in labels if label is not None} <= {0, 1}:
        raise InputError.of(several_values(name, [f"{name}[0]", f"{name}[1]"]))
