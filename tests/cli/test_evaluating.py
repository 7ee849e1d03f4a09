import csv
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

import fourfold as ff
from fourfold.cli.evaluating import SAMPLE

COUNTS = ["--tp", 50, "--fp", 10, "--fn", 25, "--tn", 75]
DEMO = [SAMPLE, "--label", "diagnosis", "--positive", "malignant"]
BOTH = [*DEMO, "--score", "texture", "--score", "outline"]


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_json_is_the_librarys_dictionary(fourfold):
    done = fourfold("evaluate", *BOTH, "--by", "size", "--threshold", "outline=0.3", "--json")
    options = {"pos_label": "malignant", "by": "size", "threshold": {"outline": 0.3}}
    expected = ff.evaluate("diagnosis", ["texture", "outline"], data=SAMPLE, **options).to_dict()
    assert (done.returncode, done.stderr) == (0, "")
    assert strict_json(done.stdout) == expected
    assert [model["threshold"]["chosen_by"] for model in expected["models"]] == ["default", "given"]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_demo(fourfold, tmp_path, lang):
    (tmp_path / "fourfold-demo.html").write_text("mine")
    done = fourfold("demo", "--lang", lang)
    assert "CC BY 4.0" in " ".join(done.stdout.split())
    assert max(map(cell_len, done.stdout.splitlines())) <= 80
    assert "fourfold-demo-2.html" in done.stderr
    assert (tmp_path / "fourfold-demo.html").read_text() == "mine"
    assert 'id="threshold"' in (tmp_path / "fourfold-demo-2.html").read_text(encoding="utf-8")


def test_the_language_follows_the_system(fourfold):
    assert "実際は陽性" in fourfold("matrix", *COUNTS, LC_ALL="ja_JP.UTF-8").stdout
    assert (
        "Actual positive"
        in fourfold("matrix", *COUNTS, "--lang", "en", LC_ALL="ja_JP.UTF-8").stdout
    )
    help_text = fourfold("evaluate", "--lang", "ja", "--help").stdout
    assert "正解ラベルの列" in help_text
    assert "…" not in help_text


def test_a_cp932_console(fourfold):
    named = ["matrix", "--name", "é検査", *COUNTS, "--name", "B", *COUNTS, "--lang", "ja"]
    assert "\\xe9検査" in fourfold(*named, PYTHONIOENCODING="cp932").stdout
    printed = fourfold(*named, "--json", PYTHONIOENCODING="cp932").stdout
    assert printed.isascii()
    assert strict_json(printed)["models"][0]["name"] == "é検査"


def test_rates_without_counts(fourfold):
    done = fourfold(
        "matrix", "--sensitivity", 0.62, "--specificity", 0.99, "--prevalence", 0.01, "--json"
    )
    (model,) = strict_json(done.stdout)["models"]
    assert model["metrics"]["precision"] == {
        "value": pytest.approx(62 / 161),
        "low": None,
        "high": None,
        "method": None,
    }
    assert model["metrics"]["fnr"]["value"] == pytest.approx(0.38)
    assert "of 10,000 people 161 test positive, and 62 of those" in model["natural_frequencies"]


def test_two_kits_are_tested_only_if_independent(fourfold):
    kits = ["--name", "A", *COUNTS, "--name", "B", "--tp", 70, "--fp", 12, "--fn", 5, "--tn", 73]
    assert "untested" in fourfold("matrix", *kits).stdout
    assert '"B" misses fewer cases than "A"' in fourfold("matrix", *kits, "--independent").stdout


@pytest.mark.parametrize(("lang", "line"), [("en", "Passed: {}.\n"), ("ja", "合格: {}。\n")])
def test_a_gate_says_that_it_passed_only_if_every_condition_holds(fourfold, lang, line):
    gate = ["--fail-unless", "recall>=0.6", "--fail-unless", "ppv>0.5", "--lang", lang]
    done = fourfold("matrix", *COUNTS, *gate)
    assert done.stderr == line.format("recall>=0.6") + line.format("precision>0.5")
    done = fourfold("matrix", *COUNTS, *gate, "--fail-unless", "npv>0.99")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


def test_fail_unless(fourfold):
    assert fourfold("matrix", *COUNTS, "--fail-unless", "感度>=0.6").returncode == 0
    done = fourfold(
        "matrix", *COUNTS, "--json", "--fail-unless", "ppv>0.8", "--fail-unless", "recall.low>=0.6"
    )
    assert done.returncode == 1
    assert "recall.low>=0.6" in done.stderr
    assert "precision" not in done.stderr
    assert strict_json(done.stdout)["schema"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", *BOTH[:3], "--score", "texture"], "--positive LABEL"),
        (["evaluate", *BOTH, "--label", "size"], "--label takes one value"),
        (["matrix", *COUNTS, "--seed=1", "--seed", 2], "--seed takes one value"),
        (["matrix", *COUNTS, "--bootstrap", 20], "at least 100"),
        (["evaluate", *BOTH, "--require", "precision>=0.999"], "--as-observed"),
        (["evaluate", *BOTH, "--threshold", 0.5, "--maximize", "f1"], "cannot be used together"),
        (["evaluate", *BOTH, "--threshold", 0.5, "--threshold", 0.6], "NAME=VALUE"),
        (["evaluate", *BOTH, "--report", "report.txt"], ".html"),
        (["evaluate", *BOTH, "--report", "no/such/report.json"], "Cannot write"),
        (["evaluate", *BOTH, "--table", "table.xlsx"], "must end in .csv"),
        (["evaluate", "absent.csv"], "no file"),
        (["matrix", *COUNTS, "--fail-unless", "__import__('os')"], "Cannot read the condition"),
        (["matrix", *COUNTS, "--confidence", 95], "between 0 and 1"),
        (["matrix", "--sensitivity", 85, "--specificity", 92], "0.9 for 90%"),
        (["matrix", *COUNTS, "--prevalence", 3, "--lang", "ja"], "95%なら 0.95"),
        (["matrix", *COUNTS[:6]], "all four"),
        (["matrix", *COUNTS, "--tp", 1], "once for each"),
        (["matrix", "--tp", -1, *COUNTS[2:]], "TP must be a count"),
    ],
)
def test_bad_input_is_one_message(fourfold, arguments, message):
    done = fourfold(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_printed_threshold_can_be_typed_back(fourfold):
    rows = "y,s\n0,0.2\n0,0.99999996\n1,0.99999997\n1,0.99999999\n"
    command = ["evaluate", "-", "--label", "y", "--score", "s"]
    printed = (
        fourfold(*command, "--maximize", "accuracy", stdin=rows).stdout.split("s >= ")[1].split()[0]
    )
    for typed, flagged in ((printed, 2), ("s=>0.99999999", 0)):
        result = strict_json(fourfold(*command, "--threshold", typed, "--json", stdin=rows).stdout)
        assert result["models"][0]["confusion"] == {
            "tp": flagged,
            "fp": 0,
            "fn": 2 - flagged,
            "tn": 2,
        }


def test_the_table_suits_a_spreadsheet_and_spares_the_input(fourfold, tmp_path):
    (path := tmp_path / "in.csv").write_text(
        content := "y,=危険()\n1,0.9\n0,0.5\n1,-inf\n", encoding="utf-8"
    )
    command = ["evaluate", path, "--label", "y", "--score", "=危険()", "--table"]
    assert fourfold(*command, "./in.csv").returncode == 2
    assert path.read_text(encoding="utf-8") == content
    assert fourfold(*command, "out.csv").returncode == 0
    text = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert text[0] == "\ufeff"
    columns = ["model", "rule", "threshold", "tp", "fp", "precision"]
    assert [[row[c] for c in columns] for row in csv.DictReader(text[1:].splitlines())] == [
        ["'=危険()", ">", "0.9", "0", "0", ""],
        ["'=危険()", ">=", "0.9", "1", "0", "1.0"],
        ["'=危険()", ">=", "0.5", "1", "1", "0.5"],
        ["'=危険()", ">=", "'-inf", "2", "1", str(2 / 3)],
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "fourfold", "matrix", *map(str, COUNTS)]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert done.stderr == b""
    assert done.returncode != 1  # which would mean that a condition failed


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_not_a_failed_condition():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "fourfold", "matrix", *map(str, COUNTS)]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_the_printed_command_keeps_every_option(fourfold):
    given = [*DEMO[:1], "--positive", "malignant", "--score", "outline", "--prevalence", "0.02"]
    command = fourfold("evaluate", *given).stderr.strip().partition("then: ")[2]
    assert shlex.split(command) == ["fourfold", "evaluate", *map(str, given), "--label", "COLUMN"]


def test_a_saved_baseline_names_the_condition_that_it_can_check(fourfold, tmp_path):
    saved = tmp_path / "old.json"
    assert fourfold("evaluate", *BOTH, "--report", saved).returncode == 0
    gate = ["evaluate", *BOTH, "--baseline", f"{saved}:texture", "--fail-unless"]
    refused = fourfold(*gate, "auc.diff.low>=-0.01")
    assert (refused.returncode, "(.diff)" in refused.stderr) == (2, True)
    assert fourfold(*gate, "auc.diff>=-0.01").returncode == 0
