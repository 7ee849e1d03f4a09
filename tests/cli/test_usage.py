"""The help, and what the command says when its words are wrong."""

import re
import shlex

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

import fourfold as ff
from fourfold.cli.app import app
from fourfold.cli.commands import COMMANDS
from fourfold.cli.help import examples_of
from fourfold.language import LANGUAGES, speaking

ROWS = "sick,marker,old,new,site\n" + "1,0.9,0.8,0.9,A\n0,0.2,0.3,0.1,B\n" * 3


def run(words, lang="en"):
    with speaking(lang, command_line=True):
        return CliRunner().invoke(app, shlex.split(words), input="")


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_the_help_fits_and_names_every_flag(command, lang):
    text = run(f"{command.name} --help", lang).stdout
    assert max(map(cell_len, text.splitlines())) <= 80
    assert not re.search(r"<(bool|list|str|int|float|path)", text)
    assert all(f"\n  {flag.spellings[0]}" in text for flag in command.flags)
    assert f"\n  {command.name} " in run("--help", lang).stdout


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("command", [c for c in COMMANDS if c.name != "app"], ids=lambda c: c.name)
def test_the_examples_in_the_help_run(command, lang, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ROWS if lang == "en" else "診断,マーカー,旧,新,施設" + ROWS[ROWS.index("\n") :]
    (tmp_path / "data.csv").write_text(rows, encoding="utf-8")
    with speaking(lang):
        examples = examples_of(command)
    for example in examples:
        done = run(f"{command.name} {example}", lang)
        assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    ("words", "english", "japanese"),
    [
        ("evaluat a.csv", 'no command "evaluat". The nearest: "evaluate"', "「evaluate」です"),
        ("evaluate a.csv --labl y", 'no option "--labl". The nearest: "--label"', "ありません"),
        ("--nothing", "run: fourfold --help", "一覧の表示: fourfold --help"),
        ("evaluate a.csv --label", "--label needs a value", "--label の後に値"),
        ("evaluate a.csv --all=1", "--all takes no value", "--all に値は指定できません"),
        ("evaluate --label y", "Name a FILE", "FILE を指定"),
        ("matrix --tp 1.5", '--tp must be a whole number, but it is "1.5"', "--tp には整数"),
        ("matrix --prevalence rare", "--prevalence must be a number", "数値が必要"),
        ("matrix --name my test", 'no use for "test"', "「test」を解釈できません"),
        ("sample-size a.json b.json", 'no use for "b.json"', "「b.json」"),
        ("app --port 70000", "from 0 to 65,535", "65,535以下"),
        ("evaluate a.csv --roc-band --no-roc-band", "--no-roc-band", "--no-roc-band"),
    ],
)
def test_usage_errors_are_in_the_users_language(words, english, japanese):
    for lang, expected in (("en", english), ("ja", japanese)):
        done = run(words, lang)
        assert (done.exit_code, done.stdout) == (2, "")
        assert expected in done.stderr


def test_a_value_may_begin_with_a_dash(tmp_path):
    (data := tmp_path / "a.csv").write_text("label,score\n1,2\n0,-3\n1,--\n")
    done = run(f"evaluate --threshold -1e-3 --missing -- --drop-missing '{data}'")
    assert "TP 1" in done.stdout
    assert "TN 1" in done.stdout


def test_an_interruption_is_not_a_failed_condition(monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr(ff, "evaluate", interrupt)
    assert run("evaluate a.csv").exit_code == 130


def test_the_version():
    assert run("--version").stdout == f"fourfold {ff.__version__}\n"
