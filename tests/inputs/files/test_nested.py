"""Values within values, and the other things that tools put in JSON and Parquet."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fourfold as ff
from tests.inputs.files.reading import AUC, LABELS, SCORES, TINY_BATCH, auc, named, read, refusal

RECORDS = [
    {"label": label, "result": {"scores": {"spam": s}, "p": [1 - s, s]}, "tokens": [4, 5, 6]}
    for label, s in zip(LABELS, SCORES, strict=True)
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet"])
@pytest.mark.parametrize("path", ["result.scores.spam", "result.p[1]"])
def test_a_path_names_a_value_within_others(save, name, path):
    records = [*RECORDS, {"label": 1, "result": None}, {"label": 0, "result": {"p": [0.5]}}]
    save(json.dumps(records) if name == "a.json" else lines(records), name)
    if name == "a.parquet":
        pl.DataFrame(records).write_parquet(name)
    for batch_bytes in TINY_BATCH, 1 << 24:
        assert read(name, named("label", (path,)), batch_bytes).scores == [*SCORES, None, None]
    assert '"result.scores.spam"' in refusal(name, named("label", ("result",)))
    assert '"tokens"' in refusal(name, named("label"))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_a_repeated_key_matters_only_when_used(save, name):
    record = '{"label": 1, "score": 0.9, "p": 0.8, "p": 0.1, "inner": {"score": 0.2, "score": 0.3}}'
    save(f"[{record}, {record}]" if name == "a.json" else f"{record}\n{record}\n", name)
    assert read(name).scores == [0.9, 0.9]
    for repeated in "p", "inner.score":
        assert "more than one column" in refusal(name, named("label", (repeated,)))


def test_arrays_of_a_fixed_size():
    both = pl.Series([[1 - s, s] for s in SCORES], dtype=pl.Array(pl.Float32, 2))
    pl.DataFrame({"label": LABELS, "proba": both}).write_parquet("a.parquet")
    assert auc("a.parquet") == AUC


def test_values_that_change_their_shape(save):
    records = [*RECORDS, {"label": 1, "result": "failed"}, {"label": 1, "result": {"scores": 5}}]
    found = read(save(lines(records)), named("label", ("result.scores.spam",)))
    assert found.scores == [*SCORES, None, None]


def test_a_key_with_a_dot_wins_over_a_path(save):
    records = [{"a": {"b": 1}, "a.b": 2, "label": 1}] * 2
    assert read(save(lines(records)), named("label", ("a.b",))).scores == [2, 2]


@pytest.mark.parametrize(
    ("late", "name"),
    [({"Late": 0.5}, "late"), ({"a": {"p": [0, 0.5]}}, "a.p[1]"), ({"確率": 0.5}, "確率")],
)
def test_a_key_that_first_appears_late(save, late, name):
    path = save(lines([{"label": 0, "a": None, "text": "x" * 1000}] * 200 + [{"label": 1, **late}]))
    assert read(path, named("label", (name,))).scores == [*[None] * 200, 0.5]
    assert "no column" in refusal(path, named("label", ("absent",)))


def dense(*values):
    return {"type": 1, "size": None, "indices": None, "values": values}


def sparse(size, indices, values):
    return {"type": 0, "size": size, "indices": indices, "values": values}


def with_vectors(labels, **vectors):
    pq.write_table(pa.table({"label": labels, **vectors}), "a.parquet")
    return "a.parquet"


@pytest.mark.parametrize("score", [None, "probability", "probability[1]"])
def test_sparks_vector_dense_and_sparse(score):
    vectors = [sparse(2, [0], [1.0]), sparse(2, [1], [1.0]), sparse(2, [0, 1], [0.75, 0.25]), None]
    vectors += [dense(1 - s, s) for s in SCORES]
    name = with_vectors([0, 1, 0, 1, *LABELS], probability=vectors, prediction=[0.0] * 16)
    found = read(name, named("label", (score,) if score else ()), TINY_BATCH)
    assert found.scores == [0, 1, 0.25, None, *SCORES]


@pytest.mark.parametrize("score", [None, "probability", "probability[1]"])
def test_a_part_without_rows_has_the_vectors_items_too(score):
    vectors = [dense(1 - s, s) for s in SCORES]
    table = pq.read_table(with_vectors(LABELS, probability=vectors))
    pq.write_table(table[:0], "empty.parquet")
    assert auc(["empty.parquet", "a.parquet"], "label", score) == AUC


def test_sparks_vector_in_json(save):
    vectors = [dense(0.25, 0.75), sparse(2, [0], [1.0]), sparse(2, [1], [1.0])]
    name = save(lines({"label": 1, "p": vector} for vector in vectors))
    assert read(name, named("label", ("p.values[1]",))).scores == [0.75, 0, 1]
    assert '"p.values[1]"' in refusal(name, named("label", ("p",)))


def test_a_vector_of_features_stays_one_column():
    name = with_vectors([0, 1], features=[sparse(1 << 18, [3], [1.0])] * 2)
    assert "of type Struct" in refusal(name, named("label", ("features",)))


def test_a_vector_is_a_score_only_where_its_class_is_certain():
    vectors = {"p": [dense(0.25, 0.75)] * 2, "raw": [dense(-3.0, 1.0)] * 2}
    assert "difference" in refusal(with_vectors([0, 1], **vectors), named("label", ("raw",)))
    assert read("a.parquet", named("label", ("p",)), pos_label=0).scores == [0.25, 0.25]
    assert '"p[0]" and "p[1]"' in refusal(with_vectors([1, 2], **vectors), named("label", ("p",)))
    three = with_vectors([0, 1], p=[dense(0.25, 0.75, 0.0)] * 2)
    assert '"p[2]"' in refusal(three, named("label", ("p",)))


@pytest.mark.parametrize(
    "column",
    [
        pa.array(range(12), pa.timestamp("us", "+05:30")),
        pa.array([[1]] * 12, pa.list_view(pa.int32())),
        pa.array([{"a": [1]}] * 12, pa.struct({"a": pa.large_list_view(pa.int32())})),
        pa.array([[("a", 1)]] * 12, pa.map_(pa.string(), pa.int8())),
        pd.period_range("2020", periods=12, freq="M"),
        pd.interval_range(0, 12),
    ],
    ids=["time zone", "list view", "inner list view", "map", "period", "interval"],
)
def test_an_unused_column_of_any_type(column, capfd):
    table = {"other": column, "label": LABELS, "score": SCORES}
    table = pa.table(table if isinstance(column, pa.Array) else pd.DataFrame(table))
    pq.write_table(table, "a.parquet")
    assert auc("a.parquet") == AUC
    assert not capfd.readouterr().err


def test_times_whose_zone_was_lost_are_not_used(capfd):
    days = pa.array(range(12), pa.timestamp("us", "+05:30"))
    pq.write_table(pa.table({"day": days, "label": LABELS, "score": SCORES}), "a.parquet")
    with pytest.raises(ff.InputError, match="time zone"):
        auc("a.parquet", by="day:month")
    assert not capfd.readouterr().err
