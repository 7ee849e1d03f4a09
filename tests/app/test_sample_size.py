import html
import io
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import fourfold as ff

PLANS = {
    "within": [
        {"recall": 0.9, "within": 0.05, "prevalence": 0.2, "dropout": 0.1},
        {"specificity": 0.9, "within": 0.05, "cluster_size": 2, "cluster_correlation": 0.3},
        {"precision": 0.7, "within": 0.1, "prevalence": 0.2, "recall": 0.8, "confidence": 0.9},
    ],
    "above": [
        {"recall": 0.9, "above": 0.7, "power": 0.9, "proportion_interval": "exact"},
        {"roc_auc": 0.85, "above": 0.7, "spread": 1.5, "auc_interval": "delong"},
    ],
    "differs": [
        {"roc_auc": 0.85, "against": 0.75, "correlation": 0.5},
        {"recall": 0.9, "against": 0.6},
    ],
    "no_worse": [{"recall": 0.9, "against": 0.9, "margin": 0.15, "correlation": 0.5}],
}


@pytest.fixture(scope="module")
def pilot():
    truth, noise = np.arange(120) % 2, np.random.default_rng(0).normal(size=(2, 120))
    return ff.evaluate(
        truth, {"<i>new": noise[0] + 1.5 * truth, "old": noise.mean(0) + 0.8 * truth}
    )


@pytest.mark.parametrize(
    ("aim", "options"), [(aim, options) for aim, plans in PLANS.items() for options in plans]
)
def test_every_kind_of_plan_is_the_librarys(client, aim, options):
    # What other metrics and aims left in their fields is not used.
    left_over = {"roc_auc": 0.6, "within": 0.3, "above": 0.1, "against": 0.2, "margin": 0.3}
    query = urlencode(left_over | options | {"aim": aim, "metric": next(iter(options))})
    text = html.unescape(client(f"sample-size?{query}", lang="ja").text)
    assert ff.sample_size(**options, lang="ja").protocol in text
    assert "--" not in text


def test_typing_a_plan(page):
    page.goto("sample-size")
    page.locator("#recall").fill("90%")
    page.get_by_label("it is above a minimum").check()
    page.locator("#above").fill("0.95")
    expect(page.locator("#answer")).to_contain_text(
        "No number of rows meets “Value to exceed: 0.95”"
    )
    page.locator("#above").fill("0.8")
    page.locator("#prevalence").fill("20%")
    page.get_by_text("Power, drop-outs").click()
    page.locator("#dropout").fill("10%")
    expect(page.locator(".headline")).to_contain_text("You need 602 rows")
    expect(page.locator("#within")).to_be_hidden()

    page.get_by_role("link", name="Calculator").click()
    page.get_by_role("link", name="Sample size").click()
    expect(page.locator("#dropout")).to_be_visible()
    page.get_by_role("link", name="日本語").click()
    expect(page.locator(".headline")).to_contain_text("602")
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_pilot(page, pilot, tmp_path):
    pilot.save(path := tmp_path / "pilot.json")
    page.goto("sample-size?metric=roc_auc&within=0.03")
    page.locator("#file").set_input_files(path)
    alone = ff.sample_size(path, metric="roc_auc", model="<i>new", within=0.03)
    expect(page.locator(".headline")).to_contain_text(f"that is {alone.more_rows:,} rows more")
    page.get_by_label("it differs").check()
    page.locator("#other").select_option("old")
    paired = ff.sample_size(path, metric="roc_auc", against="old")
    expect(page.locator(".protocol")).to_contain_text(paired.protocol)
    page.reload()
    expect(page.locator("#model")).to_have_value("<i>new")
    page.get_by_label("Start from pilot.json").click()
    expect(page.locator("#answer")).to_contain_text("Give the value that you expect")


@pytest.mark.parametrize("content", [b"label,score\n1,0.5", b"[]", b"\xff\x00", b""])
def test_a_file_that_is_no_pilot_loses_nothing(app, client, content):
    sent = client("sample-size?recall=0.9&within=0.05", data={"file": (io.BytesIO(content), "<a>")})
    text = client(sent.location).text
    assert re.search(r"&lt;a&gt;\S* is not a result", text)
    assert 'value="0.05"' in text
    assert list(app.workspace.uploads.folder.rglob("pilot.json")) == []


def test_a_pilot_that_is_gone_gives_no_plan_without_it(client):
    text = client("sample-size?recall=0.9&within=0.05&pilot=0123").text
    assert "no longer open" in text
    assert "You need" not in text
