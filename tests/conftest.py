import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fourfold import threads
from fourfold.base import tuning

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

SMALL_SIZES = {
    "BLOCK_ROWS": 4,
    "SPAN_ROWS": 7,
    "COUNTED_ROWS": 5,
    "SHARED_SORT_ROWS": 8,
    "FEW_ROWS": 2,
    "SHORT_KEY_ROWS": 3,
    "DOT_LENGTH": 2,
    "STRETCHES": 2,
    "SCORE_INTERVALS": 2,
    "REDRAWN_COUNTS": 500,
}


@pytest.fixture
def shrink_blocks(monkeypatch):
    """A function after which a few rows take every path that millions do."""

    def shrink():
        for name in filter(str.isupper, dir(tuning)):
            monkeypatch.setattr(tuning, name, SMALL_SIZES[name])
        monkeypatch.setattr(threads, "THREADS", 4)

    return shrink


@pytest.fixture(params=["one block", "many blocks"])
def blocks(request, shrink_blocks):
    """Run once as usual, and once with tiny blocks."""
    if request.param == "many blocks":
        shrink_blocks()


@pytest.fixture
def fourfold(tmp_path):
    """Run the real command in an empty folder."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "fourfold", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding=environment.get("PYTHONIOENCODING", "utf-8"),
            cwd=tmp_path,
            env={**os.environ, "LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8", **environment},
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    """One Chromium for all the tests of this process."""
    from scripts.make_screenshot import find_chromium, launch

    if not find_chromium():
        required = os.environ.get("FOURFOLD_REQUIRE_ALL") == "1"
        (pytest.fail if required else pytest.skip)("Chromium is not on PATH")
    return launch(playwright)


@contextmanager
def _visits(browser):
    pages, problems = [], []

    def opened(address, **options):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
        pages.append(page)
        home = "/".join(address.split("/")[:3]) + "/" if address.startswith("http") else address
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url.startswith(home) or problems.append(sent.url))
        page.goto(address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert problems == []


def _drawn(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    return page


@pytest.fixture
def visit(browser):
    """A function that opens an address, with any options of Playwright's ``new_page``.

    A console message, a script's error or a request to anywhere else fails the test.
    """
    with _visits(browser) as opened:
        yield opened


@pytest.fixture
def show(visit, tmp_path):
    """A function that opens a result's report, or a saved page, once its charts are drawn."""

    def opened(source, **options):
        path = source if isinstance(source, Path) else source.save(tmp_path / "report.html")
        return _drawn(visit(path.as_uri(), **options))

    return opened


@pytest.fixture(scope="module")
def show_once(browser):
    """The same for a saved page that a module's tests share, since opening one is slow."""
    with _visits(browser) as opened:
        yield lambda path, **options: _drawn(opened(path.as_uri(), **options))
