"""The library leaves the program around it alone."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def printed(tmp_path):
    (tmp_path / "a.csv").write_text("label,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n")

    def printed(program):
        done = subprocess.run(
            [sys.executable, "-W", "ignore", "-c", program],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.stderr == ""
        return done.stdout.strip()

    return printed


FORKED = """
import multiprocessing, fourfold as ff
def auc(_):
    try:
        return ff.evaluate(data="a.csv").metric("auc").value
    except ff.InputError as error:
        return str(error)
{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(auc, [0]).get(60)[0])
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("before", ["auc(0)", "import polars; polars.read_csv('a.csv')"])
def test_a_fork_after_reading_a_file_names_spawn(printed, before):
    assert "spawn" in printed(FORKED.format(before=before))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows which threads run")
@pytest.mark.parametrize(
    "before", ["", "import polars", "ff.evaluate([0, 1] * 200_000, range(400_000))"]
)
def test_other_forks_work(printed, before):
    assert printed(FORKED.format(before=before)) == "0.75"


@pytest.mark.parametrize("before", ["", "work()"])
def test_a_thread_that_outlives_the_main_one(printed, before):
    program = f"""
import threading, numpy as np, fourfold as ff
def work():
    scores = np.arange(300_000)
    result = ff.evaluate(scores >= 100_000, {{"a": scores, "b": scores % 7}}, threshold=3)
    result.to_text()
    return result.metric("auc", "a").value, ff.evaluate(data="a.csv").metric("auc").value
{before}
threading.Thread(target=lambda: (threading.main_thread().join(), print(work()))).start()
"""
    assert printed(program) == "(1.0, 0.75)"
