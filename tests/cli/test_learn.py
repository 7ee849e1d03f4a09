"""``fourfold explain`` and ``fourfold quiz``, run as a user runs them."""

import json
import os
import re
import select
import shlex
import subprocess
import sys
from contextlib import contextmanager
from fractions import Fraction

import pytest

from fourfold.learn.problems import make_quiz

COMMAND = [sys.executable, "-m", "fourfold"]
ENVIRONMENT = {**os.environ, "LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8", "TERM": "xterm"}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def run(line, typed=b"", encoding="utf-8"):
    done = subprocess.run(
        [*COMMAND, *(shlex.split(line) if isinstance(line, str) else line)],
        input=typed,
        capture_output=True,
        env={**ENVIRONMENT, "PYTHONIOENCODING": encoding},
        timeout=120,
    )
    return done.returncode, done.stdout.decode(encoding), done.stderr.decode(encoding)


class Terminal:
    def __init__(self, keyboard):
        self.keyboard = keyboard

    def read_until(self, ending):
        seen = b""
        while ending.encode() not in seen:
            assert select.select([self.keyboard], [], [], 60)[0], seen.decode()
            seen += os.read(self.keyboard, 1 << 16)
        return " ".join(re.sub(r"\x1b\[[\d;]*m", "", seen.decode(errors="replace")).split())

    def type(self, keys, until="  > "):
        os.write(self.keyboard, keys.encode())
        return self.read_until(until)


@contextmanager
def terminal(line):
    termios = pytest.importorskip("termios", reason="this system has no pseudo-terminals")
    import fcntl

    try:
        keyboard, screen = os.openpty()
    except OSError as error:
        pytest.skip(f"no pseudo-terminal is available: {error}")
    process = subprocess.Popen(
        [*COMMAND, *line.split()],
        **dict.fromkeys(("stdin", "stdout", "stderr"), screen),
        env=ENVIRONMENT,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # so that Ctrl-C reaches it
    )
    try:
        yield Terminal(keyboard)
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(screen)


def test_a_whole_quiz_in_a_terminal():
    answers = [q.answer for problem in make_quiz(seed=11).problems for q in problem.questions]
    with terminal("quiz --seed 11 --lang ja") as user:
        assert "第1問（全10問）" in user.read_until("  > ")
        for answer in answers[:-1]:
            assert "正解です。" in user.type(answer.translate(FULL_WIDTH) + "\n")
        ending = user.type(answers[-1] + "\n", until="--lang ja")
    assert f"小問{len(answers)}問中、{len(answers)}問正解" in ending and "解説" in ending


@pytest.mark.parametrize("stop", ["\x03", "\x04", "q\n"], ids=["Ctrl-C", "Ctrl-D", "q"])
def test_mistakes_then_an_early_end(stop):
    recall = make_quiz(seed=5, kinds=["choice"]).problems[0].questions[1].answer
    with terminal("quiz --seed 5 --kind 2") as user:
        assert "What is the precision of Test A?" in user.read_until("  > ")
        assert "does not read as a rate" in user.type("dunno\n")
        assert "That is recall: you divided by the actual positives" in user.type(recall + "\n")
        assert "Correct." in user.type(f"{float(Fraction(recall)) * 100:.1f} %\n")
        ending = user.type(stop, until="--lang en")
    assert "Score: 1 out of 2" in ending and "fourfold explain precision" in ending
    assert "explain recall" not in ending and "Traceback" not in ending


def test_a_fresh_quiz_says_how_to_repeat_it():
    status, first, _ = run("quiz --count 2 --kind roc --kind 3", b"\xff\n" + b"?\n" * 8)
    assert status == 0 and "Score: 0 out of 8" in first and first.count("Solution") == 2
    again = first.splitlines()[-1].partition("fourfold ")[2]
    assert run(again, b"\xff\n" + b"?\n" * 8)[1] == first


def test_json_and_worksheet_for_teachers(tmp_path):
    sheet = tmp_path / "sheet.html"
    options = ["quiz", "--json", "--seed", "3", "--lang", "ja", "--worksheet", str(sheet)]
    status, out, err = run(options, encoding="cp932")
    assert status == 0 and out.isascii() and "--seed 3" in err
    problems = json.loads(out)["problems"]
    assert problems == make_quiz(seed=3, lang="ja").to_dict()["problems"]
    assert list(problems[0]) == ["kind", "text", "questions", "solution"]
    assert list(problems[0]["questions"][0]) == ["prompt", "answer"]
    assert "解答と解説" in sheet.read_text(encoding="utf-8")


def test_explain_takes_a_name_of_several_words_and_counts_on_a_cp932_console():
    line = "explain true positive rate --tp 9 --fp 4 --fn 1 --tn 86 --lang ja"
    status, out, _ = run(line, encoding="cp932")
    assert status == 0 and "再現率 = TP / (TP + FN) = 9 / (9 + 1) = 9/10 = 0.9" in out
    assert "?" not in out and "\\u" not in out


def test_explain_roc_writes_the_lesson(tmp_path):
    status, out, err = run(["explain", "roc", "--report", str(tmp_path / "roc.html")])
    assert status == 0, err
    assert "Overlapping: ROC AUC = 0.86" in out and "roc.html" in err
    page = (tmp_path / "roc.html").read_text(encoding="utf-8")
    assert all(name in page for name in ("Perfect", "Overlapping", "Useless"))
    assert "How it is drawn" in page and "役に立たないモデル" in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("explain recal", 'Closest: "recall"'),
        ("explain recall --tp 1 --fp 2", "Missing: --fn and --tn"),
        ("explain brier --report page.html", "--report goes with"),
        ("quiz --worksheet sheet.pdf", "must end in .html"),
    ],
)
def test_bad_input_ends_with_one_message(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err and len(err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_plain_explanation_loads_nothing_heavy():
    code = "import sys, fourfold; str(fourfold.explain('recall')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    heavy = {b"scipy", b"polars", b"jinja2", b"narwhals", b"fourfold.analysis"}
    assert not heavy & set(loaded.stdout.split())
