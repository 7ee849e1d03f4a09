"""The manual's examples run as shown, its links lead somewhere, and its reference is whole."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fourfold as ff
from fourfold.cli import evaluating, learn
from fourfold.language import catalogue
from fourfold.stats.registry import METRICS

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks_in(p, language)], ids=lambda p: p.name
    )


@pytest.fixture(autouse=True)
def beside_the_sample(tmp_path, monkeypatch):
    shutil.copy(evaluating.SAMPLE, tmp_path / "tumours.csv")
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks_in(page, "python")), {}, page.name, None, 0
    )
    results = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert results.attempted
    assert not results.failed


@pages_with("console")
def test_command_examples(page, fourfold):
    for block in blocks_in(page, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command)
            done = fourfold(*arguments, stdin="")
            assert program == "fourfold"
            if shown.strip():
                printed = done.stdout + done.stderr
                assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
            else:
                assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_option_metric_and_note():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = [*inspect.signature(ff.evaluate).parameters, *METRICS, *ff.__all__]
    names += [f"--{name}" for name in catalogue("cli", "en")["options"]]
    names += [f"--{name}" for name in inspect.signature(learn.quiz).parameters if name != "as_json"]
    names += catalogue("notes", "en").keys() - {"group", "group_errors", "fault"}
    assert [name for name in names if not re.search(rf"`(ff\.)?{name}\b", reference)] == []
