"""The main paths through the report in Firefox, which Mozilla's Marionette drives."""

import os
import shutil
import socket

import numpy as np
import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import fourfold as ff
from fourfold.base.counts import CELLS
from fourfold.core.decision_rule import DecisionRule
from tests.present.hard_case import A4_WIDTH, CLIPPED, EIGHT_POINTS, SMALLEST_TEXT, save_report

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(1000) < 0.3
P = 1 / (1 + np.exp(2 - 1.5 * (RANDOM.normal(size=1000) + 1.5 * Y)))
SCORES = {"rough": P.round(1), "fine": P}
OFFLINE = {
    "app.update.disabledForTesting": True,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    # So that Back loads the page anew and restores its forms, which is the hard case.
    "browser.sessionhistory.max_total_viewers": 0,
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        required = os.environ.get("FOURFOLD_REQUIRE_ALL") == "1"
        (pytest.fail if required else pytest.skip)("Firefox is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    driver = Marionette(port=port, bin=program, headless=True, prefs=OFFLINE, gecko_log=log)
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


class Page:
    def __init__(self, firefox, report):
        self.firefox = firefox
        firefox.set_window_rect(width=1300, height=900)
        firefox.navigate(report.as_uri())
        self.wait()

    def part(self, selector):
        return self.firefox.find_element(By.CSS_SELECTOR, selector)

    def count(self, selector):
        return len(self.firefox.find_elements(By.CSS_SELECTOR, selector))

    def run(self, script):
        return self.firefox.execute_script(script, sandbox=None)

    def is_drawn(self):
        return self.run("""return [...document.querySelectorAll(".plot")].every(
            e => !e.checkVisibility() || e.querySelector("svg")?.clientWidth === e.clientWidth)""")

    def wait(self):
        Wait(self.firefox, timeout=30).until(lambda _: self.is_drawn())

    def press(self, key):
        self.firefox.actions.sequence("key", "keys").send_keys(key).perform()

    def drag_right(self, selector):
        """From its middle, by a quarter of its width."""
        self.run("document.getElementById('explorer').scrollIntoView()")
        part = self.part(selector)
        mouse = self.firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=part).pointer_down()
        mouse.pointer_move(int(part.rect["width"] / 4), 0, origin=part).pointer_up().perform()

    def checked_threshold(self):
        """The threshold on show, after checking the name and the counts against the rows."""
        name, text = self.part("#model").get_property("value"), self.part("[data-threshold]").text
        assert self.part(".chooser .name").text == name
        flags = DecisionRule.of(text, False).flags(SCORES[name])
        counts = [str(mask.sum()) for mask in (flags & Y, flags & ~Y, ~flags & Y, ~flags & ~Y)]
        assert [self.part(f"[data-cell={cell}]").text for cell in CELLS] == counts
        return float(text.lstrip(">"))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return ff.evaluate(Y, SCORES).save(tmp_path_factory.mktemp("usual") / "report.html")


def test_the_slider_the_charts_and_the_keys_show_exact_counts(firefox, report):
    page = Page(firefox, report)
    assert page.checked_threshold() == 0.5
    page.drag_right("[data-stage=scores] .field")
    dragged = page.checked_threshold()
    assert dragged == pytest.approx(0.75, abs=0.02)
    page.press(Keys.ARROW_RIGHT)
    assert page.checked_threshold() > dragged

    page.drag_right("#threshold")
    seen = [page.checked_threshold()]
    for key in (Keys.ARROW_LEFT, Keys.PAGE_DOWN, Keys.HOME):
        page.press(key)
        seen.append(page.checked_threshold())
    assert seen == sorted(set(seen), reverse=True)
    page.press(Keys.END)
    assert page.checked_threshold() > seen[0]

    page.part("[data-metric=precision]").click()
    page.part("#swap").click()
    assert page.count(".cell.denominator") == 2


def test_name_and_numbers_agree_after_back_and_in_another_language(firefox, report):
    page = Page(firefox, report)
    page.part("#model option").click()
    assert (page.part(".chooser .name").text, page.checked_threshold()) == ("rough", 0.5)
    firefox.navigate("about:blank")
    firefox.go_back()
    page.wait()
    assert page.checked_threshold() == 0.5
    page.part("[data-lang=ja]").click()
    assert "再現率" in page.part("#explorer").text
    assert page.checked_threshold() == 0.5


def test_every_column_of_nine_models_lies_inside_a4(firefox, tmp_path):
    page = Page(firefox, save_report(tmp_path))
    page.run("window.dispatchEvent(new Event('beforeprint'))")
    assert page.is_drawn()
    assert page.count("details:not([open])") == 0
    assert page.run("return document.body.scrollWidth") <= A4_WIDTH + 1
    assert page.run(f"return ({CLIPPED})()") == []
    assert page.run(f"return ({SMALLEST_TEXT})()") >= EIGHT_POINTS
