"""What a report says first, and that every output says what its figures are."""

import html
import io
import re

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import fourfold as ff
from fourfold.analysis.thresholds.other import other_threshold
from fourfold.present.charts import charts_of
from fourfold.present.figures.style import FigureStyle
from fourfold.present.report import lead, prose, report_html
from fourfold.present.report.group_grids import SideBySide
from fourfold.present.summary.answer import Standing
from fourfold.present.summary.methods import methods

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(2000) < 0.3
NOISE = RANDOM.normal(size=(9, 2000))
WEIGHTS = RANDOM.gamma(2, 50, 2000)
LONG = "gradient_boosting_2024_tuned_depth{}_features_v3_calibrated"


def scores(*shifts):
    return {f"m{i}": expit(NOISE[i] + shift * (Y - 0.5)) for i, shift in enumerate(shifts)}


def verdict(result):
    evaluation = result.evaluation
    best = Standing(evaluation).best if evaluation.models[1:] else evaluation.models[0]
    return lead.verdict(evaluation, best)


def part(result, name):
    """The text of one section of the report."""
    page = report_html(result.evaluation, "en")
    found = re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", found)).split())


def flowing(text):
    return " ".join(text.split())


def test_one_line_says_that_a_model_wins_everything():
    result = ff.evaluate(Y, scores(0.8, 2.5))
    headline, details = verdict(result)
    assert headline == '"m1" is clearly best in ROC AUC, ahead of "m0".'
    assert sum("ahead" in text for text in details) == 1
    assert len(result.conclusions) >= 5
    assert [line for line in result.to_text().splitlines() if line.startswith('- "m1"')] == [
        '- "m1" is ahead of "m0" in ROC AUC, average precision, recall, specificity,'
    ]


@pytest.mark.parametrize("shifts", [(2, -2), (2, -2, 0.5), (-1, -2)])
def test_a_reversed_score_is_not_called_a_close_rival(shifts):
    headline, details = verdict(ff.evaluate(Y, scores(*shifts)))
    assert headline == '"m0" has the highest ROC AUC.'
    assert "not clearly" not in " ".join(details)
    assert '"m1" until the direction of the scores is settled.' in " ".join(details)


def test_a_lead_is_clear_only_against_those_that_it_was_shown_to_beat():
    result = ff.evaluate(Y, scores(1, 2, 2))
    standing = Standing(result.evaluation)
    assert (standing.ahead, len(standing.unclear), standing.untested) == (["m0"], 1, [])
    assert "not clearly the best" in verdict(result).headline

    headline, details = verdict(ff.evaluate(Y, scores(0.5, 1, 3), baseline="m0"))
    assert headline.endswith('is clearly ahead of the baseline "m0".')
    assert 'It was not tested against "m1" in ROC AUC.' in details

    same = scores(2)["m0"]
    assert verdict(ff.evaluate(Y, {"a": same, "b": same**2})).headline.startswith("No model is")
    counts = {
        name: ff.ConfusionMatrix(tp=n, fp=5, fn=5, tn=n) for name, n in (("a", 9), ("b", 900))
    }
    assert "was not tested" in verdict(ff.evaluate_counts(counts)).headline


def test_the_first_screen_admits_where_the_best_model_loses():
    result = ff.evaluate(
        Y, y_pred={"a": np.where(Y, NOISE[0] > -1, NOISE[0] > 1.5), "b": Y | (NOISE[1] > 0)}
    )
    assert 'It is clearly behind "b" in recall.' in verdict(result).details


def test_predictions_are_ranked_by_what_they_have():
    result = ff.evaluate(Y, y_pred={name: s > 0.5 for name, s in scores(*range(1, 8)).items()})
    assert "balanced accuracy" in verdict(result).headline
    assert "ROC AUC" not in part(result, "summary") + part(result, "models")


@pytest.mark.parametrize(
    ("shift", "words"),
    [(3, "very well"), (1.5, "apart well"), (0.3, "better than guessing"), (-2, "reversed")],
)
def test_the_grade_follows_the_interval(shift, words):
    assert words in verdict(ff.evaluate(Y, scores(shift))).headline
    few = ff.evaluate([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9])
    assert "do not show" in verdict(few).headline


def test_the_best_of_many_that_only_guess_is_seldom_said_to_beat_guessing():
    random, y = np.random.default_rng(2), np.arange(100) % 2
    results = [ff.evaluate(y, {str(i): random.random(100) for i in range(20)}) for _ in range(15)]
    grades = [verdict(result).details[0] for result in results]
    assert sum("Allowing for its being the best of 20" in grade for grade in grades) >= 3
    assert sum("do not show" not in grade for grade in grades) <= 1


def test_the_first_card_says_why_a_figure_is_undefined_and_makes_nothing_of_one_class():
    text = part(ff.evaluate(Y, scores(2)["m0"] / 3), "summary")
    assert "Precision undefined nothing is predicted positive" in text
    assert set(re.findall(r"--maximize (\w+)", text)) == {"youden"}
    text = part(ff.evaluate([1, 1, 1], [0.2, 0.6, 0.9]), "summary")
    assert "Precision" not in text and "of 0" not in text


def test_a_better_threshold_gives_its_precision_at_the_stated_prevalence():
    score = expit(NOISE[0] + 2.5 * Y - 3.2)
    text = part(ff.evaluate(Y, score, prevalence=0.01), "summary")
    value, shown = re.search(r"≥ ([\d.]+) would cut .*? would be ([\d.]+)%", text).groups()
    there = ff.evaluate(Y, score, prevalence=0.01, threshold=float(value))
    assert float(shown) == pytest.approx(100 * there.metric("precision").value, abs=0.5)


def test_an_order_that_depends_on_thresholds_says_so():
    result = ff.evaluate(Y, scores(2), y_pred={"kit": NOISE[1] + Y > 0.5})
    assert any("at the thresholds in use" in text for text in verdict(result).details)


def test_a_result_of_the_first_release_is_not_called_unclear_for_lacking_winners(monkeypatch):
    monkeypatch.setattr("fourfold.present.summary.answer.is_from_earlier_version", lambda _: True)
    headline, details = verdict(ff.evaluate(Y, scores(2, 2.02)))
    assert re.fullmatch('"m." has the highest ROC AUC.', headline)
    assert not any("ahead" in text for text in details)


def test_models_side_by_side_keep_each_groups_own_figures():
    own = scores(1, 2, 3)
    site = np.array(list("abcd"))[np.arange(2000) % 4]
    own["m2"] = np.where(site == "a", np.nan, own["m2"])
    result = ff.evaluate(Y, own, by={"site": site}, drop_missing="each")
    evaluation = result.evaluation
    table = SideBySide(evaluation, evaluation.models[::-1], "site")
    sizes, recalls, *_ = table.grids()
    assert (sizes.corner, recalls.corner, recalls.headings) == ("Rows", "Recall", list(own)[::-1])
    shown = {row.name.value: [cell.value for cell in row.cells] for row in recalls.rows}
    for group in "abcd":
        expected = [(own[m][Y & (site == group)] >= 0.5).mean() for m in recalls.headings]
        assert shown[group][1:] == [f"{value:.3f}" for value in expected[1:]]
        assert shown[group][0] == ("" if group == "a" else f"{expected[0]:.3f}")


def test_a_good_model_at_a_poor_default_threshold(tmp_path):
    score = expit(NOISE[0] + 2.5 * Y - 3.2)
    result = ff.evaluate(Y, score)
    text = part(result, "summary")
    assert "The model tells the classes apart very well." in text
    assert f"Misses {(Y & (score < 0.5)).sum()} of {Y.sum()} actual positives" in text
    value, misses, alarms = re.search(
        r"≥ ([\d.]+) would cut .*? to (\d+), .*? to (\d+)", text
    ).groups()
    flagged = score >= float(value)
    assert (int(misses), int(alarms)) == ((Y & ~flagged).sum(), (~Y & flagged).sum())
    assert "flatters" in text
    assert f">= {value} would cut the misses" in flowing(result.to_text())
    assert f">= {value} would cut the misses" in result.save(tmp_path / "r.md").read_text("utf-8")
    # A threshold that serves the user's own goal is not second-guessed.
    assert "nother threshold" not in part(ff.evaluate(Y, score, maximize="f0.5"), "summary")


def test_the_best_threshold_is_seldom_called_improvable():
    random, y = np.random.default_rng(1), np.arange(60) % 2
    results = (ff.evaluate(y, expit(random.normal(size=60) + 1.5 * (y - 0.5))) for _ in range(100))
    found = [other_threshold(result.evaluation.models[0]) for result in results]
    assert sum(one.gain == "large" for one in found if one) <= 5


def test_figures_say_whether_they_are_observed_weighted_or_rescaled():
    def bases(**options):
        evaluation = ff.evaluate(Y, scores(2), **options).evaluation
        return {tile.label: tile.basis for tile in lead.tiles(evaluation, evaluation.models[0])}

    assert set(bases().values()) == {""}
    rescaled = bases(prevalence=0.01)
    assert (rescaled["Misses"], rescaled["Precision"]) == ("observed", "prevalence 1%")
    assert bases(sample_weight=WEIGHTS)["Misses"] == "weighted"

    result = ff.evaluate(Y, scores(2), sample_weight=WEIGHTS, prevalence=0.01)
    text = result.to_text(all_metrics=True)
    assert re.search(r"^Weighted +Predicted positive", text, re.M)
    assert all(words in text for words in ("Precision (PPV)†", "† Rescaled to a prevalence of 1%"))
    assert not re.search(r"(Specificity|Brier score|ROC AUC)†", text)
    titles = [charts_of(result.evaluation, kind)[0].title.text() for kind in ("pr", "matrix")]
    assert titles == [
        "Precision-recall curve (prevalence 1%)",
        "Confusion matrix (sums of weights)",
    ]


def test_names_that_differ_in_the_middle_stay_distinct_everywhere():
    names = [LONG.format(i) for i in range(9)]
    result = ff.evaluate(Y, dict(zip(names, scores(*np.linspace(1, 3, 9)).values(), strict=True)))
    text, models = result.to_text(), part(result, "models")
    methods_text = part(result, "methods")
    for place, name in enumerate(names):
        short = f"gradient_boosting_2024…depth{place}…"
        assert re.search(f"^{short} .*0\\.\\d{{3}}", text, re.M)
        assert f"{short}: {name}" in flowing(text)
        assert f"{short}: {name}" in models
        assert name in methods_text
    assert result.comparisons[0].a == names[-1]
    (chart,) = FigureStyle().charts(result.evaluation, "pr", None)
    legend = [series.name.text() for series in chart.series[1:] if series.name]
    assert len(legend) == 9
    assert all(
        entry.startswith("AP 0.") and n in entry for entry, n in zip(legend, names, strict=True)
    )


def test_every_weak_group_is_shown_under_a_true_heading():
    y, site = np.tile([0, 1], 4000), np.arange(8000) // 200
    names = np.array([f"Branch office of the northern sales region, no. {i:02}" for i in range(40)])
    result = ff.evaluate(
        y, y_pred=y * ((site >= 9) | (np.arange(8000) % 4 == 1)), by={"site": names[site]}
    )
    text = result.to_text().partition("Across")[0]
    assert "By site: the weakest 9 of 40 groups" in text
    assert text.count("0.500*") == 9
    assert result.to_text(all_metrics=True).count("(100 positive)") == 40
    groups = part(result, "groups")
    assert all(f'"{name}"' in groups for name in names[:9])
    assert all(name in groups for name in names)
    (chart,) = charts_of(result.evaluation, "groups")
    rows = {tick.text() for tick in chart.y.ticks.values()}
    assert (len(rows), sum(row.startswith("*") for row in rows)) == (12, 9)


def test_the_methods_say_exactly_what_ran():
    def paragraph(**options):
        return methods(ff.evaluate(Y, scores(1, 2), **options).evaluation).paragraph

    assert "exact McNemar" in paragraph()
    assert "exact" not in paragraph(sample_weight=WEIGHTS)
    assert "exact" not in paragraph(sample_weight=WEIGHTS, require="recall>=0.5")
    assert "did not use the bootstrap" in paragraph(bootstrap=100)
    assert "treated as independent" in paragraph(independent=True)
    assert prose.options(ff.evaluate(Y, scores(1))) == []
    assert prose.options(ff.evaluate(Y, scores(1), independent=True)) == ["independent=True"]


def test_digits_are_those_that_the_data_support(monkeypatch):
    result = ff.evaluate_counts(ff.ConfusionMatrix(tp=44, fp=0, fn=1, tn=75))
    assert "It finds 98% (plausibly 88% to 99.6%)" in part(result, "use")
    assert "∞" in part(result, "metrics")
    assert "∞" in result.to_text()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert b" inf" in result.to_text().encode("cp1252")


def test_the_derivation_stands_beside_the_validation_with_the_flow_of_rows():
    data = pl.DataFrame({"y": Y, "s": NOISE[0] + 2 * Y, "part": np.arange(2000) // 1200})
    result = ff.evaluate("y", "s", data=data, choose_on="part=0")
    assert "Derivation Validation Rows 1,200 800 ROC AUC" in part(result, "validation")
    assert "Rows read 2,000 Set aside to choose the threshold 1,200" in part(result, "data")
