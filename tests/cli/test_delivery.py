"""The command's files: all or none, and never over the user's own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fourfold.cli.evaluating import SAMPLE
from fourfold.cli.shared import running
from fourfold.language import speaking

ROWS = "label,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(ROWS)
    (tmp_path / "mine.json").write_text('[{"label": 1, "score": 0.9}]')
    (tmp_path / "t.csv").write_text("model,rule,threshold,tp,fp\nfrom an earlier run\n")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("demo --sample a.csv", "not written by Fourfold"),
        ("demo --sample t.csv", "not written by Fourfold"),
        ("evaluate --table a.csv b.csv", "not written by Fourfold"),
        ("evaluate - --table a.csv", "not written by Fourfold"),
        ("evaluate --report mine.json b.csv", "not written by Fourfold"),
        ("evaluate a.csv --table t.csv --report nodir/x.html", "Cannot write"),
        ("evaluate absent.csv --report r.md --report nodir/x.html", "Cannot write"),
        ("evaluate a.csv --table t.csv --report r.md --figures a.csv/figures", "Cannot write"),
        ("evaluate a.csv --table t.csv --figures new --fail-unless cost<=1", "--cost-fp"),
    ],
)
def test_a_failed_run_changes_no_file(fourfold, folder, arguments, message):
    before = contents(folder)
    done = fourfold(*arguments.split(), stdin=ROWS)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert contents(folder) == before


def test_one_figure_that_cannot_be_written_stops_all_the_files(fourfold, folder):
    (folder / "figures/matrix.svg").mkdir(parents=True)
    before = contents(folder)
    options = "--table t.csv --report r.md --figures figures --figure-format svg"
    assert fourfold("evaluate", "a.csv", *options.split()).returncode == 2
    assert contents(folder) == before


def test_every_score_reaches_the_figures(fourfold, folder):
    rows = "".join(f"{i % 2},{i / 40},{'Aoki' if i < 2 else 'rest'}\n" for i in range(40))
    (folder / "a.csv").write_text("label,score,name\n" + rows)
    for more, is_named in (([], False), (["--every-score"], True)):
        options = ["--by", "name", "--figures", "figures", "--figure-format", "svg"]
        assert fourfold("evaluate", "a.csv", *options, *more).returncode == 0
        assert ("Aoki" in (folder / "figures/groups.svg").read_text()) == is_named


def test_our_own_files_are_replaced_and_every_report_is_written(fourfold, folder):
    (folder / "r.json").touch()  # as mktemp leaves it
    (folder / "t.csv").chmod(0o600)
    options = "--table t.csv --report r.json --report r.md --fail-unless auc>0.9"
    for _ in range(2):
        assert fourfold("evaluate", "a.csv", *options.split()).returncode == 1
        assert fourfold("demo", "--sample", "sample.csv").returncode == 0
    assert "score,>=,0.9,1,0" in (folder / "t.csv").read_text(encoding="utf-8")
    assert '"schema": 1' in (folder / "r.json").read_text(encoding="utf-8")
    assert "ROC AUC" in (folder / "r.md").read_text(encoding="utf-8")
    assert (folder / "sample.csv").read_bytes() == SAMPLE.read_bytes()
    assert os.name != "posix" or (folder / "t.csv").stat().st_mode & 0o777 == 0o600


@posix
@pytest.mark.parametrize("stop", ["SIGHUP", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_stopped_leaves_nothing(folder, stop):
    program = f"""
import os, signal, time
from fourfold.cli import main
from fourfold.present.result import Result
Result.save = lambda *_, **__: (os.kill(os.getpid(), signal.{stop}), time.sleep(30))
main()
"""
    before, number = contents(folder), getattr(signal, stop)
    command = [
        sys.executable,
        "-c",
        program,
        "evaluate",
        "a.csv",
        "--table",
        "t.csv",
        "--report",
        "r.md",
    ]
    assert subprocess.run(command, cwd=folder, check=False).returncode in (128 + number, -number)
    assert contents(folder) == before


@posix
def test_a_reader_that_stops_early_still_gets_the_files(folder):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "fourfold", "evaluate", "a.csv", "--report", "r.md"]
    assert subprocess.run(command, cwd=folder, stdout=writing, check=False).returncode == 0
    os.close(writing)
    assert Path("r.md") in contents(folder)


def test_running_out_of_memory_is_not_a_failed_condition(capsys):
    with pytest.raises(SystemExit) as ended, speaking("en", command_line=True), running(None):
        bytearray(1 << 60)
    assert ended.value.code == 2
    assert "--memory" in capsys.readouterr().err


def test_nor_is_a_fault_of_our_own(folder):
    program = "import fourfold as ff, fourfold.cli; ff.evaluate = None; fourfold.cli.main()"
    command = [sys.executable, "-c", program, "evaluate", "a.csv"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, "TypeError" in done.stderr) == (2, True)
