import re

import pytest
from playwright.sync_api import expect

import fourfold as ff
from fourfold.language import speaking
from fourfold.learn.calculation import worked_metrics

COUNTS = {"tp": 45, "fp": 8, "fn": 30, "tn": 77}


def row(page, key):
    return page.locator(f'[data-metric="{key}"]')


@pytest.mark.parametrize("terms", ["ml", "medical", "agreement"])
@pytest.mark.parametrize("prevalence", [None, 0.003])
def test_each_formula_gives_the_value_beside_it(terms, prevalence):
    with speaking("en", terms):
        counted = ff.evaluate_counts(ff.ConfusionMatrix(**COUNTS), prevalence=prevalence)
        rates = ff.evaluate_rates(sensitivity=0.62, specificity=0.99, prevalence=prevalence)
        for result in (counted, rates):
            rows = worked_metrics(result.evaluation)
            assert len(rows) >= 2
            for worked in rows:
                python = worked.numbers.replace("×", "*").replace("^", "**").replace("√", "root")
                value = eval(python, {"root": lambda x: x**0.5})
                assert value == pytest.approx(result.metric(worked.key).value, rel=1e-3)


def test_typing_four_counts(page):
    page.goto("calculator")
    page.locator("#tp").focus()
    for cell in ("tp", "fn", "fp", "tn"):
        expect(page.locator("#answer")).to_contain_text("Type all four counts")
        page.keyboard.type(str(COUNTS[cell]))
        page.keyboard.press("Tab")
    expect(row(page, "recall")).to_contain_text(re.compile(r"0\.600\s+\[0\.487, 0\.703\]"))
    expect(row(page, "precision")).to_contain_text("TP / (TP + FP) = 45 / (45 + 8)")
    page.locator("#prevalence").fill("１０％")
    expect(row(page, "precision")).to_contain_text("0.415")
    expect(page.locator("#prevalence")).to_be_focused()

    page.reload()
    expect(page.locator("#fn")).to_have_value("30")
    page.get_by_role("link", name="Sample size").click()
    page.go_back()
    expect(row(page, "precision")).to_contain_text("0.415")
    page.get_by_role("link", name="日本語").click()
    page.locator("#terms").select_option("medical")
    expect(row(page, "recall")).to_contain_text(re.compile(r"感度\s+60\.0%"))
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_rates_and_a_prevalence(page):
    page.goto("calculator?tp=1&fp=1&fn=1&tn=1")
    page.get_by_label("Recall (sensitivity) and specificity").check()
    for name, text in {"sensitivity": "62%", "specificity": "0.99", "prevalence": "1%"}.items():
        page.locator(f"#{name}").fill(text)
    expect(row(page, "precision")).to_contain_text("0.0062 / (0.0062 + 0.0099)")
    expect(row(page, "precision")).to_contain_text("0.385")  # 62/161
    expect(page.locator("#counts")).to_be_hidden()
    page.locator("#sensitivity").fill("<b>62")
    expect(page.locator("#answer")).to_have_text(
        "“Recall (sensitivity)” must be a number from 0 to 1, such as 0.9 for 90%, "
        'but it is "<b>62".'
    )
    expect(page.locator("#sensitivity")).to_have_attribute("aria-invalid", "true")


def test_a_late_answer_never_replaces_a_newer_one(page):
    page.goto("calculator?tp=1&fp=1&fn=1&tn=1")
    # As if the first response had already arrived when its request was given up.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (address) => {
            window.fetch = real;
            const response = await real(address);
            return new Promise((resolve) => (window.deliver = () => resolve(response)));
        };
    }""")
    page.locator("#tp").fill("3")
    page.wait_for_function("() => window.deliver !== undefined")
    page.locator("#tp").fill("9")
    expect(row(page, "recall")).to_contain_text("0.900")
    page.evaluate("async () => { deliver(); await fetch(location.href); }")
    expect(row(page, "recall")).to_contain_text("0.900")


def test_no_old_numbers_stay_when_the_app_has_stopped(page):
    page.goto("calculator?tp=1&fp=1&fn=1&tn=1")
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    page.locator("#tp").fill("3")
    expect(page.locator("#answer")).to_have_text(re.compile("^Fourfold does not answer"))


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("tp=1,200&fp=0&fn=300&tn=5", "1200 / (1200 + 300)"),
        ("tp=0&fp=0&fn=0&tn=0", "no rows"),
        ("tp=0&fp=3&fn=0&tn=4&prevalence=0.1", "undefined"),
        ("tp=1.5&fp=1&fn=1&tn=1", "a whole number"),
        ("tp=nan&fp=inf&fn=1&tn=1", "a whole number"),
        ("tp=1&fp=1&fn=1&tn=1&prevalence=10", "“Prevalence” must be"),
        ("tp=1&fp=1&fn=1&tn=1&confidence=high&terms=none", "“Confidence level” must be"),
        ("from=rates&sensitivity=1&specificity=1", "need the prevalence"),
    ],
)
def test_odd_input(client, query, said):
    response = client(f"calculator?{query}")
    assert (response.status_code, said in response.text) == (200, True)
    assert "nan" not in response.text.partition('id="answer"')[2] or "nan" in query
