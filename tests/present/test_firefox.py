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


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        required = os.environ.get("FOURFOLD_REQUIRE_ALL") == "1"
        (pytest.fail if required else pytest.skip)("Firefox is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path / "firefox.log")
    driver = Marionette(port=port, bin=program, headless=True, prefs=OFFLINE, gecko_log=log)
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_the_explorer_back_languages_and_paper(firefox, tmp_path):
    """One test, since Firefox is slow to start."""

    def part(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def run(script):
        return firefox.execute_script(script, sandbox=None)

    def checked_threshold():
        name = part("#model").get_property("value")
        assert part(".chooser .name").text == name
        flags = DecisionRule.of(text := part("[data-threshold]").text, False).flags(SCORES[name])
        counts = (flags & Y, flags & ~Y, ~flags & Y, ~flags & ~Y)
        assert [part(f"[data-cell={c}]").text for c in CELLS] == [str(m.sum()) for m in counts]
        return float(text)

    def are_drawn():
        return run("""return [...document.querySelectorAll(".plot")].every(
            e => !e.checkVisibility() || e.querySelector("svg")?.clientWidth === e.clientWidth)""")

    firefox.set_window_rect(width=1300, height=900)
    firefox.navigate(ff.evaluate(Y, SCORES).save(tmp_path / "report.html").as_uri())
    Wait(firefox, timeout=30).until(lambda _: are_drawn())
    assert checked_threshold() == 0.5

    field = part("[data-stage=scores] .field")
    run("document.getElementById('explorer').scrollIntoView()")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    quarter = int(field.rect["width"] / 4)
    mouse.pointer_move(0, 0, origin=field).pointer_down()
    mouse.pointer_move(quarter, 0, origin=field).pointer_up().perform()
    dragged = checked_threshold()
    assert dragged == pytest.approx(0.75, abs=0.02)
    firefox.actions.sequence("key", "keys").send_keys(Keys.ARROW_RIGHT).perform()
    assert checked_threshold() > dragged

    part("[data-metric=precision]").click()
    part("#swap").click()
    assert len(firefox.find_elements(By.CSS_SELECTOR, ".cell.denominator")) == 2

    part("#model option").click()
    assert (part(".chooser .name").text, checked_threshold()) == ("rough", 0.5)
    firefox.navigate("about:blank")
    firefox.go_back()
    Wait(firefox, timeout=30).until(lambda _: are_drawn())
    assert checked_threshold() == 0.5

    part("[data-lang=ja]").click()
    assert "再現率" in part("#explorer").text
    run("window.dispatchEvent(new Event('beforeprint'))")
    assert are_drawn()
    assert not firefox.find_elements(By.CSS_SELECTOR, "details:not([open], .screen-only)")
