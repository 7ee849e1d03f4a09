"""Spark's vectors, as MLlib's VectorUDT stores them. Item k is about the class k."""

from collections.abc import Sequence

import polars as pl

from fourfold.inputs.files.nested import MOST_INNER, several_values
from fourfold.inputs.labels import label_key
from fourfold.language import InputError, Message, Quoted

VECTOR = pl.Struct(
    {"type": pl.Int8, "size": pl.Int32, "indices": pl.List(pl.Int32), "values": pl.List(pl.Float64)}
)
_DENSE = 1


def is_vector(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Struct) and dtype.to_schema().keys() == VECTOR.to_schema().keys()


def vector_size(vectors: pl.Series) -> int:
    """That of the longest of a few."""
    sizes = (row["size"] or len(row["values"] or ()) for row in vectors.to_list() if row)
    return max(sizes, default=0)


def vector_item(vectors: pl.Series, place: int) -> pl.Series:
    """A dense vector stores all its values, and a sparse one those that are not 0."""
    fields = (vectors if vectors.dtype == VECTOR else vectors.cast(VECTOR)).struct.unnest()
    is_sparse, values = fields["type"] != _DENSE, fields["values"]
    items = values.list.get(place, null_on_oob=True)
    if not is_sparse.any():
        return items
    stored_before = fields["indices"].list.eval(pl.element() < place).list.sum().fill_null(0)
    stored = values.list.get(stored_before, null_on_oob=True)
    stored = stored.set(~fields["indices"].list.contains(place).fill_null(False), 0.0)
    return stored.zip_with(is_sparse.fill_null(False), items)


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
    return all(
        (row["size"] or len(row["values"] or ())) == 2 and abs(sum(row["values"]) - 1) < 1e-6
        for row in vectors.to_list()
        if row
    )


def positive_place(pos_label: object) -> int:
    return 0 if pos_label is not None and label_key(pos_label) == 0 else 1


def remark_on_vector(name: str, labels: Sequence[object], pos_label: object) -> Message:
    """Spark numbers its classes by their frequency, so only labels of 0 and 1 tell their items."""
    if not {label_key(label) for label in [*labels, pos_label] if label is not None} <= {0, 1}:
        raise InputError.of(several_values(name, [f"{name}[0]", f"{name}[1]"]))
    return Message("formats.vector", name=Quoted(name), label=positive_place(pos_label))
