"""The report's hard case on a laptop, on a phone and on A4."""

import pytest

from tests.present.hard_case import (
    A4_WIDTH,
    CLIPPED,
    EIGHT_POINTS,
    MISFITS,
    SMALLEST_TEXT,
    save_report,
)

SHEET_HEIGHT = 273 / 25.4 * 96


@pytest.fixture(scope="module")
def shared_page(show_once, tmp_path_factory):
    return show_once(save_report(tmp_path_factory.mktemp("hard")))


@pytest.fixture
def page(shared_page):
    shared_page.set_viewport_size({"width": 1280, "height": 720})
    return shared_page


def bottom(page, selector):
    return page.locator(selector).evaluate("one => one.getBoundingClientRect().bottom + scrollY")


def test_the_answer_is_on_the_first_screen_and_no_column_is_clipped(page):
    assert bottom(page, ".threshold") < 720
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.evaluate(CLIPPED) == []

    page.set_viewport_size({"width": 320, "height": 640})
    assert bottom(page, ".tiles") < 640
    assert page.evaluate(CLIPPED) == []
    page.click("[data-lang=ja]")
    assert bottom(page, ".tiles") < 640
    assert page.evaluate(CLIPPED) == []


def test_nine_models_print_whole_on_few_sheets_of_a4_in_eight_points_or_more(page):
    page.locator("details").last.evaluate("details => details.open = true")
    were_open = page.locator("details[open]").count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.evaluate("document.body.scrollWidth") <= A4_WIDTH + 1
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(SMALLEST_TEXT) >= EIGHT_POINTS
    assert page.locator(".plot:visible").evaluate_all(MISFITS) == 0
    assert page.locator("main details:not([open])").count() == 0
    assert page.locator("#metrics thead th").count() == 9
    assert len(set(page.locator("#groups .of-models thead th").all_text_contents())) == 9
    assert page.locator("#models .legend").first.locator("li").count() == 1 + 9
    assert page.locator("#explorer").bounding_box()["height"] < SHEET_HEIGHT
    assert page.locator("main").bounding_box()["height"] < 40 * SHEET_HEIGHT
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == were_open
