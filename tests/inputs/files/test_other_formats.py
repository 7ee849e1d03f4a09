"""ARFF, and the formats that are only named."""

import gzip
import lzma
import pickle
import sqlite3
import zipfile
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import scipy.io

from tests.inputs.files.reading import AUC, LABELS, SCORES, auc, named, read, refusal

TABLE = {"label": LABELS, "score": SCORES}
ARFF = """% made up
@RELATION trial
@ATTRIBUTE 'the score' NUMERIC
@attribute label {no, yes}
@DATA
"""
RDS = b"X\n\0\0\0\3\0\4\3\1"


def test_arff(save):
    name = save(ARFF + "0.5,yes\n% a note\n\n?,no\n1e-3,?\n")
    found = read(name, named("label", ("the score",)))
    assert (found.labels, found.scores) == (["yes", "no", None], [0.5, None, 0.001])
    truth = save(ARFF + "".join(f"0,{['no', 'yes'][label]}\n" for label in LABELS), "a.arff")
    np.save("scores.npy", SCORES)
    assert auc("scores.npy", truth=truth) == AUC


def test_arff_with_text(save):
    header = "@relation r\n@attribute note string\n@attribute label {良性,悪性}\n"
    name = save(header + "@attribute score real\n@data\n'a, b', 悪性, 1.234\nc,'良性',350")
    found = read(name, named("label", ("score",), by=("note",)))
    assert (found.labels, found.groups) == (["悪性", "良性"], ["a, b", "c"])
    assert found.scores == [1.234, 350]


def test_arff_with_comments_and_any_attribute(save):
    attributes = ['"the day" date', "'g' string % where", "label{0,1}", "score real"]
    header = "@relation r\n" + "".join(f"@attribute {one}\n" for one in attributes)
    name = save(header + "@data\n2024-01-05,'5 % off',1,0.5 % it's odd\n2024-01-06,b,0,0.25\n")
    found = read(name, named("label", ("score",), by=("g", "the day")))
    assert (found.groups, found.scores) == (["5 % off", "b"], [0.5, 0.25])


@pytest.mark.parametrize("row", ["{0 0.5, 1 yes}", "0.5,yes,{3}", "0.5", "0.5,no,1", "0.5,'no"])
def test_arff_that_is_irregular(save, row):
    assert "CSVSaver" in refusal(save(f"{ARFF}0.5,yes\n{row}\n"))


def _in_sqlite(name):
    with closing(sqlite3.connect(name)) as database:
        pd.DataFrame(TABLE).to_sql("rows", database)


def _as_torch_does(name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(TABLE))


@pytest.mark.parametrize(
    ("kind", "write"),
    [
        ("MATLAB", lambda name: scipy.io.savemat(name, TABLE, appendmat=False)),
        ("SQLite", _in_sqlite),
        ("PyTorch", _as_torch_does),
        ("portable", lambda name: pyreadstat.write_por(pd.DataFrame(TABLE), name)),
    ],
)
def test_a_format_is_named_by_its_content(kind, write):
    write("data")
    assert kind in refusal("data")


@pytest.mark.parametrize(
    ("kind", "content", "name"),
    [
        ("readRDS", gzip.compress(RDS), "data"),
        ("readRDS", lzma.compress(RDS), "data.rds"),
        ("workspace", gzip.compress(b"RDX3\n" + RDS), "data"),
        ("HDF5", b"\x89HDF\r\n\x1a\n\0", "data"),
        ("safetensors", b'\x02\0\0\0\0\0\0\0{"', "data"),
        ("gzipped", gzip.compress(b"\x93NUMPY\1\0"), "data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_signatures(save, kind, content, name):
    assert kind in refusal(save(content, name))


@pytest.mark.parametrize(
    "write",
    [
        pd.DataFrame(TABLE).to_pickle,
        lambda name: joblib.dump(TABLE, name, compress=3),
        pd.DataFrame(TABLE).to_feather,
        pd.DataFrame(TABLE).to_orc,
        pl.DataFrame(TABLE).write_avro,
        pl.DataFrame(TABLE).write_ipc_stream,
    ],
    ids=["pickle", "joblib", "Feather", "ORC", "Avro", "Arrow stream"],
)
def test_the_conversion_that_a_message_gives_works(write):
    write("data.joblib")
    code = refusal("data.joblib").rpartition("Python: ")[2]
    exec(code, {"FILE": "data.joblib", "pandas": pd, "polars": pl, "joblib": joblib})
    assert auc("table.csv" if "table.csv" in code else "table.parquet") == AUC


def test_text_that_starts_like_a_signature(save):
    assert read(save("ORCID,label,score\n1,1,0.5\n", "data.pkl")).scores == [0.5]


def test_saved_models_and_copies_beside_text_are_no_parts(save):
    save("label,score\n1,0.5\n", "out/a.csv")
    save(pickle.dumps(TABLE), "out/model.sav")
    np.save("out/a.npy", SCORES)
    assert read("out").scores == [0.5]
