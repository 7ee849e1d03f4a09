"""The explorer and the charts under a finger at 320 px, in the hard case."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.present.hard_case import MISFITS, NAMES, save_report


@pytest.fixture(scope="module")
def page(show_once, tmp_path_factory):
    report = save_report(tmp_path_factory.mktemp("hard"), prevalence=0.001, threshold=0.01)
    return show_once(report, viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True)


def middle(page, element):
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    return box["x"] + 0.6 * box["width"], np.clip(box["y"] + box["height"] / 2, 300, 600)


def swipe(page, start, across, down):
    """Real touch events, from which the browser itself decides whether to scroll."""
    session = page.context.new_cdp_session(page)
    for step in (0, 0.03, 0.1, 0.25, 0.6, 1):
        point = {"x": start[0] + step * across, "y": start[1] + step * down}
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    page.wait_for_timeout(60)  # a finger that rests before it lifts does not fling the page
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_vertical_swipe_over_each_chart_scrolls_and_moves_nothing(page):
    threshold = page.inner_text("[data-threshold]")
    kinds = page.locator("[data-chart]:visible").evaluate_all(
        "all => all.map(e => e.dataset.chart)"
    )
    assert {"roc", "groups", "trend", "calibration", "gains"} <= set(kinds)
    charts = [page.locator(f"[data-chart={kind}]:visible").first for kind in dict.fromkeys(kinds)]
    for chart in [*page.locator(".stage").all(), page.locator("#threshold"), *charts]:
        start = middle(page, chart)
        before = page.evaluate("scrollY")
        swipe(page, start, across=12, down=-120)
        page.wait_for_function("before => scrollY > before + 40", arg=before, timeout=5000)
        assert page.inner_text("[data-threshold]") == threshold


def test_a_tap_or_a_sideways_drag_moves_the_threshold(page):
    for stage in page.locator(".stage").all():
        page.tap("[data-jump=default]")
        start = middle(page, stage)
        page.touchscreen.tap(*start)
        expect(page.locator("[data-threshold]")).not_to_have_text("0.5")
        tapped, top = page.inner_text("[data-threshold]"), stage.bounding_box()["y"]
        swipe(page, start, across=-130, down=-50)
        expect(page.locator("[data-threshold]")).not_to_have_text(tapped)
        assert stage.bounding_box()["y"] == pytest.approx(top, abs=2)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_tapped_metric_has_its_cells_in_view_and_no_label_on_a_count(page, lang):
    if page.get_attribute("html", "lang") != lang:
        page.tap(f"[data-lang={lang}]")
    assert page.inner_text(".chooser .name") == page.input_value("#model") in NAMES
    assert page.locator("#model option").all_text_contents() == NAMES
    for key in ("lr_negative", "recall", "f1"):
        page.tap(row := f"[data-metric={key}]")
        controls = page.locator(".controls").bounding_box()
        for part in (row, "#nearby"):
            box = page.locator(part).bounding_box()
            assert controls["y"] + controls["height"] - 1 <= box["y"] <= 641 - box["height"]
        assert page.inner_text(".chip.tp b") == page.inner_text(".cell.tp b")
        assert page.locator(".chip.numerator").count() > 0
    for cell in (".cell.tp", ".chip.tp"):
        count, label = (page.locator(f"{cell} {p}").bounding_box() for p in ("b", "i.numerator"))
        assert label["y"] >= count["y"] + count["height"] - 1
    outside = """all => all.filter(e => e.getBoundingClientRect().right > 320).length"""
    assert page.locator("#explorer *:not(svg *)").evaluate_all(outside) == 0


def test_from_a_phone_charts_take_the_width_of_the_paper_and_return(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".plot:visible").evaluate_all(MISFITS) == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".plot svg").first.bounding_box()["width"] < 320
