"""The report in a real Chromium. Any console error or request fails the test that caused it."""

import numpy as np
import pytest
from playwright.sync_api import expect

import fourfold as ff
from fourfold.base.counts import CELLS
from fourfold.core.decision_rule import DecisionRule

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(5000) < 0.3
X = RANDOM.normal(size=5000) + 1.5 * Y
P = (1 / (1 + np.exp(2 - 1.5 * X))).astype(np.float32)
HUGE = 2**62 - (X * 50).astype(np.int64)


def cells(page):
    return [page.inner_text(f"[data-cell={cell}]") for cell in CELLS]


def checked_threshold(page, scores, lower=False):
    """The threshold on show, after checking the counts on show against the rows."""
    text = page.inner_text("[data-threshold]")
    flags = DecisionRule.of(text, lower).flags(scores)
    counts = (flags & Y, flags & ~Y, ~flags & Y, ~flags & ~Y)
    assert cells(page) == [f"{mask.sum():,}" for mask in counts]
    return text


def drag(page, selector, shares):
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    for step, share in enumerate(shares):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if step == 0:
            page.mouse.down()
        yield share
    page.mouse.up()


def test_dragging_keys_and_buttons_all_show_exact_counts(show):
    result = ff.evaluate(Y, P, maximize="f2")
    page, model = show(result), result.model()
    assert checked_threshold(page, P) == model.threshold.text
    assert page.locator("#explorer").bounding_box()["height"] <= 768

    seen = [float(checked_threshold(page, P)) for _ in drag(page, "#threshold", [0.2, 0.5, 0.8])]
    assert seen[0] < seen[1] < seen[2]
    page.keyboard.press("ArrowLeft")
    assert seen[1] < float(checked_threshold(page, P)) < seen[2]
    page.keyboard.press("End")
    assert checked_threshold(page, P).startswith(">")
    expect(page.locator("[data-metric=precision] b")).to_have_text("undefined")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert checked_threshold(page, P) == "0.5"

    for name in ("f1", "youden"):
        page.click(f"[data-jump={name}]")
        assert checked_threshold(page, P) == model.curves.landmarks[name].text
    for share in drag(page, "[data-stage=scores] .field", [0.3, 0.6]):
        assert float(checked_threshold(page, P)) == pytest.approx(share, abs=0.01)


def test_the_marker_is_where_plotly_draws_that_point(show):
    result = ff.evaluate(Y, P)
    page = show(result)
    area = page.locator("[data-stage=roc] .back .xygrid, [data-stage=roc] .back .gridlayer").first
    lines = [area.locator(f".{side}grid").first.bounding_box() for side in "yx"]
    marker = page.locator("[data-stage=roc] .marker").bounding_box()
    x = (marker["x"] + marker["width"] / 2 - lines[0]["x"]) / lines[0]["width"]
    y = 1 - (marker["y"] + marker["height"] / 2 - lines[1]["y"]) / lines[1]["height"]
    expected = [result.metric(key).value for key in ("fpr", "recall")]
    assert [1.04 * x - 0.02, 1.04 * y - 0.02] == pytest.approx(expected, abs=0.01)


def test_a_gauge_stands_at_its_value_and_empty_regions_are_hidden(show):
    result = ff.evaluate(Y, P)
    page = show(result)
    for key, least in {"recall": 0, "mcc": -1}.items():
        gauge = page.locator(f"[data-metric={key}] .gauge")
        bar, dot = gauge.bounding_box(), gauge.locator("i").bounding_box()
        share = (dot["x"] + dot["width"] / 2 - bar["x"]) / bar["width"]
        assert least + share * (1 - least) == pytest.approx(result.metric(key).value, abs=0.01)
    assert page.inner_text("[data-rule]") == "≥"
    page.press("#threshold", "End")
    assert page.inner_text("[data-rule]") == ""
    assert page.get_attribute("[data-stage=scores]", "data-empty") == "tp fp"
    expect(page.locator("[data-stage=pr] .marker")).to_be_hidden()


def test_play_sweeps_from_strict_to_lenient_and_draws_the_curve(show):
    page = show(ff.evaluate(Y, P))
    curve = page.locator("[data-stage=roc] .front")
    page.clock.install()
    page.click("#play")
    page.clock.fast_forward(100)
    page.clock.fast_forward(1000)
    expect(curve).not_to_have_css("clip-path", "none")
    page.clock.fast_forward(10_000)
    expect(curve).to_have_css("clip-path", "none")
    assert checked_threshold(page, P) == "0"


def test_a_metric_lights_its_cells_and_the_axes_swap(show):
    page = show(ff.evaluate_counts(ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)))

    def having(role):
        return page.locator(f".cell{role} [data-cell]").all_inner_texts()

    page.hover("[data-metric=precision]")
    assert (having(".numerator"), having(".denominator")) == (["50"], ["50", "10"])
    assert "= 50 / (50 + 10) = 0.833" in page.inner_text(".about .shown")
    page.focus("[data-metric=specificity]")
    assert (having(".numerator"), having(".denominator")) == (["75"], ["10", "75"])
    assert having("") == ["50", "25", "10", "75"]
    page.click("#swap")
    assert having("") == ["50", "10", "25", "75"]
    assert page.locator("#matrix [scope=row]").first.inner_text() == "Predicted positive"


def test_models_and_languages_switch_and_the_page_fits_a_phone_and_paper(show):
    scores, options = {"a": P, "huge": HUGE}, {"lower_is_positive": "huge", "by": X > 1}
    page = show(ff.evaluate(Y, scores, y_pred={"rule": X > 1}, lang="ja", **options))
    page.select_option("#model", "huge")
    *_, threshold = (checked_threshold(page, HUGE, True) for _ in drag(page, "#threshold", [0.4]))
    assert "再現率" in page.inner_text("#explorer")
    page.set_viewport_size({"width": 360, "height": 740})
    page.click("[data-lang=en]")
    assert checked_threshold(page, HUGE, True) == threshold
    expect(page.locator("[data-chart=gains] .xtitle")).to_contain_text("Rows flagged")
    assert (page.title(), page.get_attribute("html", "lang")) == ("Classifier evaluation", "en")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.select_option("#model", "rule")
    expect(page.locator("#threshold")).to_be_hidden()
    assert cells(page)[0] == f"{(Y & (X > 1)).sum():,}"
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    plot = page.locator("[data-chart=gains]")
    widths = [part.bounding_box()["width"] for part in (plot, plot.locator("svg").first)]
    assert widths[0] == pytest.approx(widths[1], abs=1) and widths[0] > 300


def test_users_text_stays_text(show):
    names = ["</script><!--", "<b>x</b> &amp; $x$", "%{x}{0}{{y}}"]
    y, by = np.where(Y[:60], names[0], names[1]), {names[2]: names * 20}
    page = show(ff.evaluate(y, dict.fromkeys(names, P[:60]), pos_label=names[0], by=by))
    assert page.locator("#model option").all_text_contents() == names
    assert page.locator("#use .legend").last.locator("li").all_text_contents() == names
    ticks = page.locator("[data-chart=groups]").first.locator(".ytick").all_text_contents()
    assert sorted(ticks) == sorted(f"{names[2]}: {name} (n = 20)" for name in names)
    assert page.locator("b", has_text="x").count() == 0


@pytest.mark.parametrize(
    ("evaluated", "expected"),
    [
        (lambda: ff.evaluate_rates(sensitivity=0.62, specificity=0.99), "0.62 0.01 0.38 0.99"),
        (lambda: ff.evaluate([1, 1], [0.2, 0.9], prevalence=0.1), "1 0 1 0"),
        (lambda: ff.evaluate([0, 1], [0.3, 0.3], sample_weight=[0.5, 2]), "0 0 2 0.5"),
        (lambda: ff.evaluate([0, 1, 1], [-np.inf, 2, np.inf]), "2 0 0 1"),
    ],
    ids=["rates", "one class", "constant", "infinite"],
)
def test_unusual_results_open_cleanly(show, evaluated, expected):
    page = show(evaluated())
    assert cells(page) == expected.split()
    assert "nan" not in page.inner_text("main").lower().split()


def test_dragging_on_a_curve_goes_to_the_nearest_stop_and_not_to_its_nearest_point(show):
    page = show(ff.evaluate(Y, P))
    for _ in drag(page, "[data-stage=roc] .field", [0.08]):
        flags = DecisionRule.of(checked_threshold(page, P), False).flags(P)
        assert (flags[~Y].mean(), flags[Y].mean()) == pytest.approx((0.06, 0.5), abs=0.03)
