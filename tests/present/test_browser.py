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


@pytest.fixture(scope="module")
def result():
    return ff.evaluate(Y, P)


@pytest.fixture(scope="module")
def shared_page(show_once, result, tmp_path_factory):
    return show_once(result.save(tmp_path_factory.mktemp("usual") / "report.html"))


@pytest.fixture
def page(shared_page):
    """The report of ``result``, at its own threshold."""
    shared_page.click("[data-jump=default]")
    return shared_page


def cells(page):
    return [page.inner_text(f"[data-cell={cell}]") for cell in CELLS]


def checked_threshold(page, scores, lower=False):
    """The threshold on show, after checking the counts on show against the rows."""
    text = page.inner_text("[data-threshold]")
    flags = DecisionRule.of(text, lower).flags(scores)
    counts = (flags & Y, flags & ~Y, ~flags & Y, ~flags & ~Y)
    assert cells(page) == [f"{mask.sum():,}" for mask in counts]
    return text


def lit_landmarks(page):
    lit = page.locator("[data-jump][aria-pressed=true]")
    return lit.evaluate_all("all => all.map(button => button.dataset.jump)")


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
        assert lit_landmarks(page) == [name]
    for share in drag(page, "[data-stage=scores] .field", [0.3, 0.6]):
        assert float(checked_threshold(page, P)) == pytest.approx(share, abs=0.01)


def test_the_marker_is_where_plotly_draws_that_point(page, result):
    area = page.locator("[data-stage=roc] .back .xygrid, [data-stage=roc] .back .gridlayer").first
    lines = [area.locator(f".{side}grid").first.bounding_box() for side in "yx"]
    marker = page.locator("[data-stage=roc] .marker").bounding_box()
    x = (marker["x"] + marker["width"] / 2 - lines[0]["x"]) / lines[0]["width"]
    y = 1 - (marker["y"] + marker["height"] / 2 - lines[1]["y"]) / lines[1]["height"]
    expected = [result.metric(key).value for key in ("fpr", "recall")]
    assert [1.04 * x - 0.02, 1.04 * y - 0.02] == pytest.approx(expected, abs=0.01)


def test_a_gauge_stands_at_its_value_and_empty_regions_are_hidden(page, result):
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


def test_a_default_that_is_in_use_has_one_button(page):
    assert lit_landmarks(page) == ["default"]
    expect(page.locator("[data-jump=chosen]")).to_be_hidden()


def test_play_sweeps_from_strict_to_lenient_and_returns_the_threshold(show):
    page = show(ff.evaluate(Y, P))
    curve = page.locator("[data-stage=roc] .front")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#play")
    page.clock.fast_forward(100)
    page.clock.fast_forward(1000)
    expect(curve).not_to_have_css("clip-path", "none")
    assert float(checked_threshold(page, P)) > 0.5
    page.clock.fast_forward(5000)
    assert float(checked_threshold(page, P)) < 0.5
    page.clock.fast_forward(2000)
    expect(curve).to_have_css("clip-path", "none")
    assert checked_threshold(page, P) == "0.5"

    page.click("[data-jump=youden]")
    before = checked_threshold(page, P)
    page.click("#play")
    page.clock.fast_forward(100)
    assert checked_threshold(page, P) != before
    page.click("#play")
    assert checked_threshold(page, P) == before


def test_a_metric_lights_its_cells_and_stays_lit_through_a_swap_and_a_language(show):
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

    page.click("#swap")
    page.click("h1")
    page.hover("[data-metric=youden]")
    expect(page.locator(".cell i.used:visible")).to_have_count(4)
    expect(page.locator(".cell.tn")).to_have_css("outline-style", "solid")
    page.click("[data-metric=npv]")
    page.hover("[data-metric=f1]")
    for button in ("#swap", "[data-lang=ja]"):
        page.click(button)
        assert page.get_attribute(".about .shown", "id") == "about-npv"
        assert page.locator(".cell.denominator b").all_inner_texts() == ["25", "75"]
    page.click("[data-metric=npv]")
    page.hover("[data-metric=f1]")
    assert page.get_attribute(".about .shown", "id") == "about-f1"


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


def test_dragging_on_a_curve_goes_to_the_nearest_stop_and_not_to_its_nearest_point(page):
    for _ in drag(page, "[data-stage=roc] .field", [0.08]):
        flags = DecisionRule.of(checked_threshold(page, P), False).flags(P)
        assert (flags[~Y].mean(), flags[Y].mean()) == pytest.approx((0.06, 0.5), abs=0.03)


def test_arrow_keys_move_the_threshold_after_a_click_on_any_chart(page):
    for kind in ("scores", "roc", "pr"):
        page.click("h1")
        page.click(f"[data-stage={kind}] .field")
        before = float(checked_threshold(page, P))
        page.keyboard.press("ArrowRight")
        assert float(checked_threshold(page, P)) > before


def test_it_opens_on_the_best_model_and_name_and_numbers_agree_after_back(show):
    scores = {"weak": P.round(0), "best": P, "fair": P.round(1)}
    page = show(ff.evaluate(Y, scores, threshold=0.32))
    assert page.input_value("#model") == page.inner_text(".chooser .name") == "best"
    page.select_option("#model", "fair")
    page.press("#threshold", "ArrowLeft")
    position = page.input_value("#threshold")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(100)  # a browser restores its forms after the page has loaded
    name = page.input_value("#model")
    assert page.inner_text(".chooser .name") == name
    assert checked_threshold(page, scores[name]) == "0.32"
    assert page.input_value("#threshold") != position


def test_each_number_says_whether_it_is_observed_rescaled_or_weighted(show, shared_page):
    matrix = ff.ConfusionMatrix(tp=60, fp=10, fn=40, tn=90)
    page = show(ff.evaluate_counts(matrix, prevalence=0.05))
    assert "as observed" in page.inner_text("#basis")
    assert page.inner_text(".cell.tp").split()[-3:] == ["60", "rescaled", "6"]
    marked = page.locator("[data-metric]:has(.basis)").evaluate_all(
        "rows => rows.map(row => row.dataset.metric)"
    )
    assert marked == ["precision", "npv", "accuracy", "f1", "mcc"]
    page = show(ff.evaluate(Y, P, sample_weight=np.full(len(Y), 2.0)))
    assert page.locator(".cell", has_text="weighted").count() == 4
    assert "sums of weights" in page.inner_text("[data-note]")
    assert "weighted" in page.inner_text(".readings h3")
    assert "weight" not in shared_page.inner_text(".matrix")


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        (["-", "1+", "2+"], ["≥ -", "≥ 1+", "≥ 2+", "flags nothing"]),
        (["<0.5", "7", ">400"], ["flags everything", "≥ 7", "> 400", "flags nothing"]),
        ([1, 7, np.inf], ["≥ 1", "≥ 7", "≥ ∞", "flags nothing"]),
    ],
    ids=["grades", "limits", "infinite"],
)
def test_the_slider_and_its_axis_use_the_users_words(show, scores, expected):
    page, seen = show(ff.evaluate([0, 1] * 15, np.repeat(scores, 10).tolist())), []
    for key in ["Home", *["ArrowRight"] * 3]:
        page.press("#threshold", key)
        seen.append(page.inner_text("output").strip())
    assert seen == expected
    ticks = page.locator("[data-stage=scores] .back .xtick").all_text_contents()
    assert sorted(ticks) == sorted(str(score).replace("inf", "∞") for score in scores)


def test_hover_names_its_numbers_and_rounds_none_to_zero(show):
    y = np.arange(4000) % 2 == 0
    often = np.where(y | (np.arange(4000) < 10), 1, 10**5)
    page = show(
        ff.evaluate(y, {"a": X[:4000] + y, "b": X[:4000]}, frequency=often, prevalence=1e-6)
    )
    traces = page.evaluate("document.querySelector('[data-chart=pr]').data")
    assert traces[0]["hoverinfo"] == "skip"  # the line of chance
    name, recall, precision = traces[1]["hovertext"][-1].split("<br>")
    assert "a" in name and recall == "Recall (sensitivity): 1.000"
    assert precision.startswith("Precision") and float(precision.split()[-1]) == 1e-6
