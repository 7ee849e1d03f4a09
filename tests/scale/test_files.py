import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial

import polars as pl
import pytest

import fourfold as ff
from fourfold.analysis.comparing import comparisons
from fourfold.base import tuning
from fourfold.scale import disk, files
from tests.scale.datasets import CASES, assert_as_in_memory, table

TABLE = table(30_000)


@pytest.fixture
def stores(monkeypatch, tmp_path):
    """The stores that were opened, with blocks and ranges small enough for there to be many."""
    opened, usual = [], disk.DiskStore
    monkeypatch.setattr(disk, "DiskStore", lambda: opened.append(usual()) or opened[-1])
    monkeypatch.setattr(disk, "_FEWEST_RANGE_ROWS", 1)
    monkeypatch.setattr(files, "_BATCH_BYTES", 125_000)
    monkeypatch.setattr(tuning, "BLOCK_ROWS", 1000)
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    yield opened
    assert all(one._file.closed for one in opened)
    assert not list((tmp_path / "temp").iterdir())


@pytest.mark.parametrize(
    ("case", "kind"),
    [(case, "parquet") for case in CASES]
    + [(case, "csv") for case in ("probabilities", "chosen", "awkward", "everything", "words")],
)
def test_from_disk_as_in_memory(stores, tmp_path, case, kind):
    path = tmp_path / f"rows.{kind}"
    rows = TABLE if kind == "csv" else TABLE.sample(fraction=1, shuffle=True, seed=0)
    getattr(rows, f"write_{kind}")(path)
    options = {"y_true": "label", "pos_label": "fraud", "data": path, **CASES[case]}
    expected = ff.evaluate(**options)
    assert not stores
    assert_as_in_memory(ff.evaluate(**options, memory="1MB"), expected)
    assert stores


def test_costs_by_row_where_one_batch_alone_has_a_gap(stores, tmp_path):
    gap = pl.when(pl.int_range(pl.len()) != 5).then("shared")
    TABLE.with_columns(shared=gap).write_parquet(path := tmp_path / "rows.parquet")
    options = {"y_true": "label", "y_score": ["tied", "shared"], "pos_label": "fraud", "data": path}
    options |= {"cost_fp": 1, "cost_fn": "amount", "threshold": 0.5, "drop_missing": "each"}
    assert_as_in_memory(ff.evaluate(**options, memory="1MB"), ff.evaluate(**options))
    assert stores


def test_the_table_from_disk(stores, tmp_path):
    TABLE.write_parquet(path := tmp_path / "rows.parquet")
    options = {"data": path, "pos_label": "fraud"}
    ff.evaluate("label", "logit", **options, table=tmp_path / "a.csv")
    ff.evaluate("label", "logit", **options, table=tmp_path / "b.csv", memory="1MB")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_a_bootstrap_that_needs_the_rows_is_refused(stores, tmp_path):
    TABLE.write_parquet(path := tmp_path / "rows.parquet")
    run = partial(ff.evaluate, "label", data=path, pos_label="fraud", bootstrap=200)
    assert_as_in_memory(run(y_pred="predicted", memory="1MB"), run(y_pred="predicted"))
    for options in ({"y_score": "logit"}, {"y_pred": "predicted", "cluster": "who"}):
        with pytest.raises(ff.InputError, match="bootstrap resamples all the rows"):
            run(**options, memory="1MB")


def test_whole_numbers_that_turn_large_late(stores, tmp_path):
    scores = [*range(29_998), 2**53 + 1, 2**53]
    pl.DataFrame({"y": [0] * 29_998 + [1, 0], "s": scores}).write_csv(path := tmp_path / "a.csv")
    for memory in ("1MB", "9MB"):
        assert ff.evaluate("y", "s", data=path, memory=memory).metric("auc").value == 1


@pytest.mark.parametrize(
    ("column", "value"), [("logit", None), ("label", "unsure"), ("label", None), ("weight", -1.0)]
)
def test_bad_input_gets_the_same_error(stores, tmp_path, column, value):
    late = pl.int_range(pl.len()).is_in([20_000, 29_000])
    spoiled = TABLE.with_columns(weight=1.0).with_columns(
        pl.when(late).then(pl.lit(value)).otherwise(pl.col(column)).alias(column)
    )
    spoiled.write_csv(path := tmp_path / "rows.csv")
    messages = set()
    for memory in (None, "1MB"):
        with pytest.raises(ff.InputError) as error:
            ff.evaluate(
                "label",
                "logit",
                data=path,
                pos_label="fraud",
                sample_weight="weight",
                memory=memory,
            )
        messages.add(str(error.value))
    assert len(messages) == 1
    assert stores


@pytest.mark.parametrize("memory", ["lots", "0", -5, "12 kB"])
def test_a_budget_is_a_size(memory):
    with pytest.raises(ff.InputError, match="such as 500MB"):
        ff.evaluate("y", "s", data="rows.csv", memory=memory)


def start(tmp_path, *arguments, **options):
    (tmp_path / "temp").mkdir()
    command = [sys.executable, "-m", "fourfold", "evaluate", *arguments, "--lang", "en"]
    command += ["--label", "label", "--score", "logit", "--positive", "fraud", "--memory", "1MB"]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temp")}
    return subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, **options
    )


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("during", ["reading", "writing"])
def test_a_signal_leaves_nothing_behind(tmp_path, number, during):
    def default_signals():  # a test run in the background inherits an ignored Ctrl-C
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start(
        tmp_path, "-", "--table", "t.csv", stdin=subprocess.PIPE, preexec_fn=default_signals
    ) as process:
        process.stdin.write(table(300_000).select("label", "logit").write_csv().encode())
        if during == "writing":
            process.stdin.close()
            while process.poll() is None and not list(tmp_path.glob(".fourfold-*")):
                time.sleep(0.002)
        else:
            time.sleep(0.3)  # until it waits for more
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read().strip()) == (128 + number, b"")
    assert [path.name for path in tmp_path.rglob("*")] == ["temp"]


def test_a_full_disk(tmp_path):
    resource = pytest.importorskip("resource")
    TABLE.write_parquet(tmp_path / "rows.parquet")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with start(tmp_path, "rows.parquet", preexec_fn=small_disk) as process:
        assert b"cannot hold the sorted scores" in process.stderr.read()
        assert process.wait() == 2
    assert not list((tmp_path / "temp").iterdir())


def test_a_file_is_read_once(tmp_path, monkeypatch):
    rows, path, usual = table(20_000), tmp_path / "data.csv", comparisons.pairing_of
    rows.write_csv(path)
    run = partial(ff.evaluate, "label", "logit", data=path, pos_label="fraud", by="times")
    expected = run(y_pred="predicted")
    monkeypatch.setattr(comparisons, "pairing_of", lambda *m: rows[1:].write_csv(path) or usual(*m))
    assert_as_in_memory(run(y_pred="predicted", memory="1MB"), expected)
