"""The report's hard case in a browser: on a laptop, on a phone and on A4."""

import numpy as np
import pytest

import fourfold as ff
from tests.present.test_firefox import firefox  # noqa: F401 (a fixture)

A4_WIDTH = 186 / 25.4 * 96  # in pixels, within the margins
EIGHT_POINTS = 8 / 72 * 96

# The cells that reach past their card or hold more than they show.
CLIPPED = """() => [...document.querySelectorAll(".figures :is(th, td)")].filter((cell) => {
  const card = cell.closest(".card").getBoundingClientRect();
  const isOutside = cell.getBoundingClientRect().right > card.right + 1;
  return isOutside || cell.scrollWidth > cell.clientWidth + 1;
}).map((cell) => cell.textContent)"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
  .filter((one) => one.checkVisibility() && [...one.childNodes].some((n) => n.nodeValue?.trim()))
  .map((one) => parseFloat(getComputedStyle(one).fontSize) * one.currentCSSZoom))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    random = np.random.default_rng(0)
    y, site = random.random(20_000) < 0.002, random.integers(0, 40, 20_000)
    scores = {
        f"gradient_boosting_2024_tuned_depth{i}_features_v3_calibrated_a": 1
        / (1 + np.exp(7 - 2 * (random.normal(size=len(y)) + (1.5 + i / 8) * y + (site < 9))))
        for i in range(9)
    }
    sites = [f"Branch office {number:02} of the northern sales region" for number in site]
    result = ff.evaluate(y, scores, by={"site": sites})
    return result.save(tmp_path_factory.mktemp("hard") / "report.html")


def bottom(page, selector):
    return page.evaluate("s => document.querySelector(s).getBoundingClientRect().bottom", selector)


def test_the_answer_is_on_the_first_screen_and_no_column_is_clipped(show, report):
    page = show(report, viewport={"width": 1280, "height": 720})
    assert bottom(page, ".threshold") < 720
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.evaluate(CLIPPED) == []

    page.set_viewport_size({"width": 320, "height": 640})
    assert bottom(page, ".tiles") < 640
    assert page.evaluate(CLIPPED) == []
    page.click("[data-lang=ja]")
    assert bottom(page, ".tiles") < 640
    assert page.evaluate(CLIPPED) == []


def test_nine_models_print_whole_on_a4_in_eight_points_or_more(show, report):
    page = show(report)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("document.body.scrollWidth") <= A4_WIDTH + 1
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(SMALLEST_TEXT) >= EIGHT_POINTS
    assert page.locator("main details:not([open])").count() == 0
    assert page.locator("#metrics thead th").count() == 9
    assert page.locator("#groups .groups").count() == 9
    assert page.locator("#models .legend").first.locator("li").count() == 1 + 9


def test_every_column_lies_inside_a4_in_firefox_too(firefox, report):  # noqa: F811
    """Firefox cannot be put in print mode, so this has the paper's width and the screen's type."""
    firefox.navigate(report.as_uri())
    script = f"""window.dispatchEvent(new Event("beforeprint"));
        return [document.body.scrollWidth, ({CLIPPED})()]"""
    width, clipped = firefox.execute_script(script, sandbox=None)
    assert width <= A4_WIDTH + 1
    assert clipped == []
