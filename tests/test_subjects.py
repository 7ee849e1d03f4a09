"""Subjects, as every source of rows delivers them."""

import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from fourfold.analysis.options import Options
from fourfold.inputs.columns import Column
from fourfold.inputs.id_keys import as_ids
from fourfold.inputs.ids import first_rows
from fourfold.inputs.missing import USUAL_MISSING
from fourfold.inputs.roles import ROLES
from fourfold.scale import files
from fourfold.studies import open_study

ROWS = 60
PATIENTS = [f"P{row // 3:03}" for row in range(ROWS)]
SOURCES = ["dict", "pandas", "polars", "arrow", "csv", "parquet", "ndjson"]


def table(rows=ROWS, **columns):
    random = np.random.default_rng(0)
    actual = np.arange(rows) % 2
    return pl.DataFrame({"y": actual, "s": random.normal(size=rows) + actual, **columns})


def delivered(frame, source, folder):
    if source in ("csv", "parquet", "ndjson"):
        getattr(frame, f"write_{source}")(path := folder / f"rows.{source}")
        return path
    forms = {"pandas": frame.to_pandas, "arrow": frame.to_arrow, "polars": frame.clone}
    return forms[source]() if source in forms else frame.to_dict(as_series=False)


@contextmanager
def opened(data, **options):
    arguments = {"y_true": "y", "y_score": "s", **options}
    columns = {role: arguments.get(role.option) for role in ROLES}
    with open_study(columns, data, Options.of(arguments)) as study:
        yield study


def found(data, **options):
    with opened(data, **options) as study:
        return study.data


def subjects_of(study):
    """Each subject's scores. One that is split between batches would stand twice."""

    def listed(sample):
        order = sample.clusters.argsort()
        parts = np.split(sample.scores[0][order], np.bincount(sample.clusters).cumsum()[:-1])
        return [sorted(part.tolist()) for part in parts]

    return sorted(study.rows.reduce(listed))


def test_first_rows_agree_with_a_dictionary():
    keys = np.random.default_rng(0).integers(-3000, 3000, 5000) << 40
    seen = {}
    assert first_rows(keys).tolist() == [seen.setdefault(k, i) for i, k in enumerate(keys.tolist())]


@pytest.mark.parametrize("kind", [list, pd.Series, pl.Series])
def test_the_spellings_of_one_id(kind, monkeypatch):
    monkeypatch.setattr("fourfold.base.tuning.BLOCK_ROWS", 3)
    text = ["a1", "7", " 7", "７", "7.0", "007", "ａ１　", "A1", "7.5", "", "N/A", None]
    ids = as_ids(kind(text), Column(name="id"), USUAL_MISSING.among_numbers)
    assert ids.codes[:9].tolist() == [0, 1, 1, 1, 1, 1, 0, 2, 3]
    assert ids.missing().tolist() == [False] * 9 + [True] * 3
    plain = as_ids(kind(["a1", "7", "7.0", "a1", "b", "NA", ""]), Column(name="id"), {"na", ""})
    assert plain.codes.tolist() == [0, 1, 1, 0, 2, 3, 4]
    assert plain.missing().sum() == 2
    for numbers in ([7, 2**62, 2**62 + 1, 7], [7.0, 8.0, 9.0, 7.0], [7.0, 7.5, 7.25, 7.0]):
        ids = as_ids(kind(numbers), Column(name="id"), ())
        assert ids.codes.tolist() == [0, 1, 2, 0]
        assert ids.values[0] == 7


@pytest.mark.parametrize("source", SOURCES)
def test_a_repeating_id_is_used_and_said(source, tmp_path):
    frame = table(id=range(ROWS), patient_id=[None, None, *PATIENTS[2:]], site_id=[1, 2, 3] * 20)
    data = delivered(frame, source, tmp_path)
    with opened(data) as study:
        assert (study.data.clusters, study.data.columns["cluster"]) == (22, "patient_id")
        assert study.is_clustered
        assert study.rows.in_memory.clusters[:7].tolist() == [0, 1, 2, 3, 3, 3, 4]
        assert "independent=True" in study.data.remarks[-1].text("en")
    assert found(data, independent=True).clusters is None
    with pytest.raises(ff.InputError, match='"patient_id" has 2 missing values'):
        found(data, cluster="patient_id")
    assert found(data, cluster="patient_id", drop_missing=True).clusters == 20


@pytest.mark.parametrize(
    ("name", "values", "is_taken"),
    [
        ("患者ID", [row // 3 for row in range(ROWS)], True),
        ("USUBJID", PATIENTS, True),
        ("subject", [f"Subject {row // 3}" for row in range(ROWS)], True),
        ("症例", [f"症例{row // 3}" for row in range(ROWS)], True),
        ("user", ["a" * (1 + row // 3) for row in range(ROWS)], True),
        ("customerId", [float(row // 3) for row in range(ROWS)], True),
        ("patient_id_x", PATIENTS, True),
        ("患者ID.y", PATIENTS, True),
        ("id...4", PATIENTS, True),
        ("person_x", [row // 3 for row in range(ROWS)], False),
        ("run_id", PATIENTS, False),
        ("id", range(ROWS), False),
        ("patient", [row % 9 for row in range(ROWS)], False),
        ("subject", [f"Re: meeting {row // 3}" for row in range(ROWS)], False),
        ("subject", [f"第{row // 3}回会議の件" for row in range(ROWS)], False),
        ("subject", ["school_" + "a" * (1 + row // 3) for row in range(ROWS)], False),
        ("sample", [row // 3 + 0.25 for row in range(ROWS)], False),
        ("user", [{"id": row // 3} for row in range(ROWS)], False),
        ("user_id", [[row // 3] for row in range(ROWS)], False),
    ],
)
@pytest.mark.parametrize("source", ["pandas", "polars", "parquet", "ndjson"])
def test_what_counts_as_an_id(name, values, is_taken, source, tmp_path):
    data = delivered(table(**{name: values}), source, tmp_path)
    # In a file the field of an object is a column of its own, here "user.id".
    is_taken |= isinstance(values[0], dict) and source in ("parquet", "ndjson")
    assert found(data).clusters == (20 if is_taken else None)


@pytest.mark.parametrize("source", ["pandas", "polars", "parquet"])
def test_binary_ids(source, tmp_path):
    frame = table(user_id=[bytes([255, row // 3]) for row in range(ROWS)])
    assert found(delivered(frame, source, tmp_path)).clusters == 20


@pytest.mark.parametrize("source", ["pandas", "csv", "xlsx", "truth"])
def test_an_id_that_a_join_left_twice_is_not_passed_over(source, tmp_path):
    frame, options = table(id=PATIENTS).to_pandas(), {}
    data = joined = pd.concat([frame, frame["id"]], axis=1)
    if source == "csv":
        joined.to_csv(data := tmp_path / "rows.csv", index=False)
    elif source == "xlsx":
        joined.to_excel(data := tmp_path / "rows.xlsx", index=False)
    elif source == "truth":
        joined.drop(columns="s").to_csv(truth := tmp_path / "truth.csv", index=False)
        frame[["s"]].to_csv(data := tmp_path / "rows.csv", index=False)
        options = {"truth": truth}
    with pytest.raises(ff.InputError, match=r'Several columns are named "id".*independent=True'):
        found(data, **options)
    assert found(data, independent=True, **options).clusters is None


def test_both_ids_of_a_merge_name_the_same_subjects():
    frame = table(row=range(ROWS), patient_id=PATIENTS).to_pandas()
    assert found(frame.drop(columns="y").merge(frame.drop(columns="s"), on="row")).clusters == 20


def test_nested_and_crossed_ids():
    samples = [row // 2 for row in range(ROWS)]
    nested = table(sample_id=samples, patient=[sample // 2 for sample in samples])
    assert found(nested).columns["cluster"] == "patient"
    crossed = table(user=PATIENTS, question_id=[row % 12 for row in range(ROWS)])
    with pytest.raises(ff.InputError, match=r"cluster=COLUMN.*independent=True"):
        found(crossed)
    assert found(crossed, cluster="question_id").clusters == 12


def test_ids_in_several_files(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.parquet"]

    def written(first, second):
        table(**first).write_csv(paths[0])
        table(**second).write_parquet(paths[1])
        return found(paths)

    counter = written({"id": range(1, 61)}, {"id": range(1, 61)})
    assert counter.clusters is None
    assert "each file anew" in counter.remarks[-1].text("en")
    assert written({"id": range(101, 161)}, {"ID": np.arange(101.0, 161)}).clusters == 60
    assert written({"patient": PATIENTS}, {}).clusters is None


def test_an_id_in_the_truth_file(tmp_path):
    frame = table(key=range(ROWS), patient=PATIENTS, site=["a", "b"] * 15 + ["c"] * 30)
    frame.select("key", "s").write_csv(tmp_path / "scores.csv")
    frame.drop("s").reverse().write_csv(tmp_path / "truth.csv")
    options = {"truth": tmp_path / "truth.csv", "on": "key", "where": "site=c"}
    with opened(tmp_path / "scores.csv", **options) as study, opened(frame[30:]) as expected:
        assert subjects_of(study) == subjects_of(expected)
        assert study.data.positives == 15


def test_single_rows_and_bad_requests():
    frame = table(who=range(ROWS), n=[2] + [1] * 59, ward=["a"] * ROWS)
    with opened(frame, cluster="who") as study:
        assert (study.data.clusters, study.is_clustered) == (ROWS, False)
    with opened(frame, cluster="who", frequency="n") as study:
        assert study.is_clustered
    with pytest.raises(ff.InputError, match='"ward" has only one subject'):
        found(frame, cluster="ward")
    with pytest.raises(ff.InputError, match="cannot be used together"):
        found(frame, cluster="who", independent=True)


@pytest.mark.parametrize("source", ["csv", "parquet"])
def test_whole_subjects_come_back_from_disk(source, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_BYTES", 400_000)
    monkeypatch.setattr("fourfold.scale.buckets._BUCKETS", 3)  # so that they are dealt again
    random = np.random.default_rng(0)
    case = np.where(random.random(40_000) < 0.3, 0, random.integers(0, 9000, 40_000))
    user = pl.Series([None if c % 100 == 7 else f"u{c // 2}" for c in case])
    frame = table(40_000, case_id=case, user_id=user, day=random.integers(0, 5, 40_000))
    path = delivered(frame, source, tmp_path)
    options = {"where": "day>0", "choose_on": "day=1", "allow_overlap": True, "by": "day"}
    with opened(path, memory="1MB", **options) as disk, opened(path, **options) as memory:
        for got, expected in ((disk, memory), (disk.derivation, memory.derivation)):
            assert got.rows.in_memory is None
            assert vars(got.data) == vars(expected.data)
            assert subjects_of(got) == subjects_of(expected)
        sizes = sorted(disk.rows.reduce(lambda sample: [len(sample)]))
        assert sizes[-2] < 6000  # all but the batch of the one huge subject
    sides = [set(frame.filter(side)["user_id"]) for side in (pl.col("day") == 1, pl.col("day") > 1)]
    assert disk.data.overlap == len(sides[0] & sides[1] - {None})


def test_pandas_needs_no_polars():
    code = """
import sys, pandas, fourfold
rows = {"y": [0, 1] * 20, "s": range(40), "user": [f"u{i // 2}" for i in range(40)], "g": "a"}
result = fourfold.evaluate("y", "s", data=pandas.DataFrame(rows), where="g=a")
assert result.data.clusters == 20 and "polars" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("levels", [["patient_id"], ["site", "patient_id"]])
def test_a_named_index_is_a_column(levels):
    pd = pytest.importorskip("pandas")
    row = np.arange(60)
    columns = {"patient_id": row // 3, "site": row // 30, "y": row % 2, "s": row % 7 + row % 2}
    flat = pd.DataFrame(columns)
    for options in ({}, {"cluster": "patient_id", "by": "site", "where": "patient_id>1"}):
        indexed = ff.evaluate("y", "s", data=flat.set_index(levels), **options)
        assert indexed.data.clusters == (18 if options else 20)
        assert indexed.to_dict() == ff.evaluate("y", "s", data=flat, **options).to_dict()


def test_lists_of_names(tmp_path):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"y": [0, 1] * 3, "a": range(6), "b": range(6), "id": [1, 2, 3] * 2})
    for names in (frame.columns[1:3], np.array(["a", "b"])):
        assert [model.name for model in ff.evaluate("y", names, data=frame).models] == ["a", "b"]
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    for data in (frame, path):
        with pytest.raises(ff.InputError, match="cluster takes the name of one column"):
            ff.evaluate("y", "a", data=data, cluster=["id", "b"])
