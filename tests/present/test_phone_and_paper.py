"""The explorer and the charts under a finger, at 320 px and on A4, in a hard case."""

import numpy as np
import pytest
from playwright.sync_api import expect

import fourfold as ff

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
NAMES = [f"gradient_boosting_2024_feature_v{i}_tuned_with_optuna_final_run" for i in range(9)]
SMALLEST_TEXT = """selector => Math.min(...[...document.querySelectorAll(selector)]
    .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeValue?.trim()))
    .map(e => parseFloat(getComputedStyle(e).fontSize) * e.currentCSSZoom))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    random = np.random.default_rng(0)
    y = np.arange(10_000) % 500 == 0
    logits = (random.normal(size=len(y)) + (1 + i % 5 / 2) * y - 6 for i in range(9))
    scores = {name: 1 / (1 + np.exp(-x)) for name, x in zip(NAMES, logits, strict=True)}
    sites = [f"Regional medical centre {i % 3}" for i in range(len(y))]
    result = ff.evaluate(y, scores, by={"site": sites}, prevalence=0.001, threshold=0.01)
    return result.save(tmp_path_factory.mktemp("hard") / "report.html")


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


def test_a_vertical_swipe_over_each_chart_scrolls_and_moves_nothing(show, report):
    page = show(report, **PHONE)
    threshold = page.inner_text("[data-threshold]")
    kinds = page.locator("[data-chart]:visible").evaluate_all(
        "all => all.map(e => e.dataset.chart)"
    )
    assert {"roc", "groups", "calibration", "gains"} <= set(kinds)
    charts = [page.locator(f"[data-chart={kind}]:visible").first for kind in dict.fromkeys(kinds)]
    for chart in [*page.locator(".stage").all(), page.locator("#threshold"), *charts]:
        start = middle(page, chart)
        before = page.evaluate("scrollY")
        swipe(page, start, across=12, down=-120)
        page.wait_for_function("before => scrollY > before + 40", arg=before, timeout=5000)
        assert page.inner_text("[data-threshold]") == threshold


def test_a_tap_or_a_sideways_drag_moves_the_threshold(show, report):
    page = show(report, **PHONE)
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
def test_a_tapped_metric_has_its_cells_in_view_and_no_label_on_a_count(show, report, lang):
    page = show(report, **PHONE)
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


def test_on_paper_charts_fit_text_is_8_pt_and_folded_parts_open_and_close_again(show, report):
    page = show(report, **PHONE)
    page.locator("details").last.evaluate("details => details.open = true")
    were_open = page.locator("details[open]").count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("details:not([open], .screen-only)").count() == 0
    assert page.evaluate(SMALLEST_TEXT, "#explorer *, .plot text") >= 8 * 96 / 72
    misfits = """all => all.filter(e => e.querySelector("svg").clientWidth !== e.clientWidth
        || e.getBoundingClientRect().right > 186 * 96 / 25.4).length"""
    assert page.locator(".plot:visible").evaluate_all(misfits) == 0
    assert page.locator("#explorer").bounding_box()["height"] < 273 * 96 / 25.4
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == were_open
    assert page.locator(".plot svg").first.bounding_box()["width"] < 320
