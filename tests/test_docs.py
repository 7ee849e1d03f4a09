"""The manual's examples run as shown, its links lead somewhere, and its reference is whole."""

import doctest
import functools
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fourfold as ff
from fourfold.cli import evaluating
from fourfold.cli.commands import COMMANDS
from fourfold.language import catalogue
from fourfold.stats.registry import METRICS

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
INTEGRATIONS = ROOT / "docs/integrations.md"  # which needs other libraries, and has its own test
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if page != INTEGRATIONS and blocks_in(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def beside_the_sample(tmp_path, monkeypatch):
    shutil.copy(evaluating.SAMPLE, tmp_path / "tumours.csv")
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python_examples(page):
    run_python_examples(page)


def run_python_examples(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks_in(page, "python")), {}, page.name, None, 0
    )
    results = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert results.attempted
    assert not results.failed


@pages_with("console")
def test_command_examples(page, fourfold):
    """A block that starts with no command shows more of the last command's output."""
    printed = ""
    for block in blocks_in(page, "console"):
        excerpt, *examples = re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)
        if excerpt:
            assert doctest.OutputChecker().check_output(excerpt, printed, FLAGS), printed
        for example in examples:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command)
            done = fourfold(*arguments, stdin="")
            assert program == "fourfold"
            printed = done.stdout + done.stderr
            if shown.strip():
                assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
            else:
                assert done.returncode == 0, done.stderr


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


@functools.cache
def anchors_in(page):
    """As GitHub makes them: a heading in lower case, without punctuation, hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    made = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return made | set(re.findall(r'<a (?:id|name)="([^"]+)"', prose_of(page)))


def links_in(page):
    """Each link within the project, as the file that it leads to and its anchor, if any."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


def test_the_readmes_lead_to_every_page():
    listed = {target for readme in ROOT.glob("README*.md") for target, _ in links_in(readme)}
    assert [page.name for page in PAGES if page.resolve() not in listed] == []


@pytest.mark.parametrize("name", ["clinical.md", "clinical.ja.md"])
def test_the_clinical_guide_has_nothing_that_shells_read_differently(name):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    commands = re.findall(r"^\$ (.*)", text, re.M) + re.findall(r"`(--[^`]*)`", text)
    assert commands
    for command in commands:
        assert not re.search(r"[\\$`%]", command), command
        assert re.fullmatch(r"[\w =.-]*", re.sub(r'"[^"]*"', "", command)), command


def test_the_japanese_clinical_guide_links_to_japanese_pages():
    text = (ROOT / "docs/clinical.ja.md").read_text(encoding="utf-8")
    targets = re.findall(r"\]\(([^)#]+)", text)
    assert [target for target in targets if not target.endswith(".ja.md")] == ["clinical.md"]


def test_the_reference_names_every_option_metric_and_note():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = [*inspect.signature(ff.evaluate).parameters, *METRICS, *ff.__all__]
    commands = [one for one in COMMANDS if one.name != "sample-size"]  # which has its own page
    names += [flag.spellings[0] for one in commands for flag in one.flags]
    names += catalogue("notes", "en").keys() - {"group", "group_errors", "fault", "keep_more"}
    assert [name for name in names if not re.search(rf"`(ff\.)?{name}\b", reference)] == []
