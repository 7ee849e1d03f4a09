"""The lessons: what their texts claim is true of their data, and the pages work in a browser."""

import json
import re
from functools import cache

import numpy as np
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sklearn.metrics import average_precision_score, roc_auc_score

from fourfold.base.counts import CELLS
from fourfold.language import LANGUAGES, InputError, catalogue, speaking
from fourfold.learn import lesson_examples as data
from fourfold.learn.lesson_page import embedded
from fourfold.learn.lessons import LESSONS, lesson_html, lesson_of, save_lesson
from fourfold.learn.names import all_terms
from fourfold.learn.problems import make_quiz
from tests.learn.test_catalogues import texts

html_of = cache(lesson_html)
PHONE = {"width": 320, "height": 640}
SPILLS = "cards => cards.filter(card => card.scrollWidth > card.clientWidth).length"


def without_scripts(lesson):
    return html_of(lesson, "ja").partition("<script")[0]


def counts(example):
    return tuple(int(cell) for cell in example.evaluation.models[0].counts.cells.numbers)


def test_the_examples_have_the_counts_that_the_texts_quote():
    assert list(map(counts, data.inboxes())) == [(32, 6, 8, 54), (16, 98, 4, 882)]
    assert list(map(counts, data.populations("positives"))) == [
        (4000, 500, 1000, 4500),
        (800, 900, 200, 8100),
        (80, 990, 20, 8910),
    ]
    assert counts(data.good_and_bad_models()[-1]) == (3, 2, 1, 4)
    assert roc_auc_score(data.TEN_LABELS, data.TEN_SCORES) == pytest.approx(21 / 24)
    area = average_precision_score(data.TEN_LABELS, data.TEN_SCORES)
    assert area == pytest.approx((1 + 1 + 3 / 4 + 4 / 6) / 4) and round(area, 3) == 0.854


def test_rarer_positives_keep_the_roc_area_and_sink_the_pr_area():
    models = [example.evaluation.models[0] for example in data.populations("positives")]
    assert np.ptp([model.metrics["roc_auc"].value for model in models]) < 0.002
    assert (np.diff([model.metrics["average_precision"].value for model in models]) < -0.2).all()


def test_both_languages_quote_the_same_decimals():
    def decimals(lang):
        said = texts(catalogue("lessons", lang))
        return {path: set(re.findall(r"\d\.\d+", text)) for path, text in said}

    english, japanese = decimals("en"), decimals("ja")
    assert [path for path in english if not english[path] <= japanese[path]] == []


def test_a_term_has_at_most_one_lesson():
    assert {lesson_of(key) for key in all_terms()} == {*LESSONS, None}
    assert [lesson_of(lesson) for lesson in LESSONS] == list(LESSONS)


def test_a_lesson_is_only_saved_as_a_web_page(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.html"):
        save_lesson("roc_curve", tmp_path / "roc.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_explorer_comes_first_and_nothing_of_a_report_follows(lesson):
    page = BeautifulSoup(without_scripts(lesson), "html.parser").main
    sections = [section["id"] for section in page.select("section")]
    assert sections[:2] == ["explorer", "part-what"] and sections[-3:] == [
        "try",
        "remember",
        "next",
    ]
    assert "リーク" not in page.text and not page.select(".notes")
    files = re.findall(r"(\w+)\.html", page.select_one("#next").text)
    assert sorted([lesson, *files]) == sorted(LESSONS)  # none is written over another
    kinds = re.findall(r"--kind (\w+)", page.select_one("#next").text)
    assert {problem.kind for problem in make_quiz(kinds=kinds, count=3).problems} == set(kinds)


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_chart_has_one_place(lesson):
    page = BeautifulSoup(without_scripts(lesson), "html.parser").main
    numbers = re.search(r'id="report-data">(.*?)</script>', html_of(lesson, "ja"))[1]
    charts = json.loads(numbers)["charts"]
    places = [
        (plot["data-chart"], int(plot["data-number"])) for plot in page.select("[data-chart]")
    ]
    assert places == [(part, number) for part in charts for number in range(len(charts[part]))]


def test_the_pairs_lie_as_the_boxes_under_the_curve_do():
    page = BeautifulSoup(without_scripts("roc_curve"), "html.parser").main
    rows = ["".join(td.text for td in row("td")) for row in page.select("#part-area tbody tr")]
    assert rows == ["××○○○○", "×○○○○○", "○○○○○○", "○○○○○○"]


def test_within_a_form_a_lesson_has_the_same_numbers_and_no_commands():
    with speaking("ja", form=True):
        lesson = embedded("prevalence")
    assert "陽性的中率" in lesson.body and "fourfold quiz" not in lesson.body
    assert lesson.data in html_of("prevalence", "ja")


def test_every_lesson_fits_a_small_phone_in_each_language(visit):
    """Without their scripts, which are slow to load and which the next test runs."""
    page = visit("about:blank", viewport=PHONE)
    for lesson in LESSONS:
        page.set_content(without_scripts(lesson))
        for _ in LANGUAGES:
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            assert page.eval_on_selector_all(".part .card", SPILLS) == 0
            page.eval_on_selector(
                "main", "main => main.innerHTML = document.querySelector('[data-page]').innerHTML"
            )


def test_the_pr_lesson_is_drawn_in_each_language_and_turns_out_as_it_says(show, tmp_path):
    path = tmp_path / "lesson.html"
    path.write_text(html_of("pr_curve", "ja"), encoding="utf-8")
    page = show(path, viewport=PHONE)
    page.click("[data-lang=en]")
    expect(page).to_have_title("The PR curve")
    expect(page.locator("#about-precision")).to_be_visible()
    expect(page.locator("[data-chart]:not(.js-plotly-plot)")).to_have_count(0)
    assert page.eval_on_selector_all(".part .card", SPILLS) == 0

    def value(metric):
        return float(page.inner_text(f"[data-metric={metric}] b"))

    keys = "precision", "recall", "fpr", "accuracy"
    assert list(map(value, keys)) == [0.889, 0.8, 0.1, 0.85]
    page.select_option("#model", label="1% positive")
    assert list(map(value, keys)) == [0.075, 0.8, 0.1, 0.899]
    assert [page.inner_text(f"[data-cell={cell}]") for cell in CELLS] == [
        "80",
        "990",
        "20",
        "8,910",
    ]
    page.evaluate(
        """() => {
            const slider = document.querySelector("#threshold");
            while (document.querySelector("[data-metric=precision] b").textContent < 0.5) {
                slider.stepUp();
                slider.dispatchEvent(new Event("input", { bubbles: true }));
            }
        }"""
    )
    assert value("fpr") < 0.005 and value("recall") == pytest.approx(0.25, abs=0.03)
    answer = page.locator("#try details p").first
    expect(answer).to_be_hidden()
    page.locator("#try summary").first.click()
    expect(answer).to_be_visible()
