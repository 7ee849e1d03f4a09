"""What the report's file holds. How it behaves is tested in a browser."""

import html
import json
import re
import string

import numpy as np
import pytest

import fourfold as ff
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import LANGUAGES, catalogue
from fourfold.present.report import prose, report_html
from fourfold.present.report.explorer import explorer_data, formula_data
from fourfold.present.summary.methods import methods
from fourfold.present.summary.numerals import interval_text, value_text

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(120) < 0.4
X = RANDOM.normal(size=120) + 1.5 * Y
P = 1 / (1 + np.exp(1 - X))
MATRIX = ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)


def page(result):
    return html.unescape(
        re.search("<main>(.*?)</main>", report_html(result.evaluation, "en"), re.S)[1]
    )


def shown(estimate):
    return value_text(estimate), interval_text(estimate)


def reading(column, stop):
    value, *ends = column["texts"].split("|")[stop].split(" ")
    return value, f"[{', '.join(ends)}]" if ends else ""


@pytest.mark.parametrize(
    "options",
    [{"maximize": "f3"}, {"bootstrap": 100}, {"cost_fp": 1, "cost_fn": 5}, {"prevalence": 0.01}],
)
def test_the_threshold_in_use_shows_the_results_own_intervals(options):
    result = ff.evaluate(Y, P, **options)
    (data,) = explorer_data(result.evaluation)
    for key, column in data["metrics"].items():
        assert reading(column, data["named"]["chosen"]) == shown(result.metric(key))
    assert 'id="threshold"' in page(result)


@pytest.mark.parametrize(
    "options", [{"prevalence": 0.01}, {"sample_weight": RANDOM.random(120), "confidence": 0.8}]
)
def test_any_other_stop_shows_what_that_threshold_would_give(options):
    (data,) = explorer_data(ff.evaluate(Y, P, **options).evaluation)
    for stop in (20, 90):
        there = ff.evaluate(Y, P, threshold=data["thresholds"][stop], **options)
        assert {key: reading(column, stop) for key, column in data["metrics"].items()} == {
            key: shown(there.metric(key)) for key in data["metrics"]
        }
    assert data["metrics"]["precision"]["reasons"][0].text() == "nothing is predicted positive"


def test_a_marker_that_is_no_probability_is_offered_no_default():
    def has_default(scores, **options):
        sent = ff.evaluate(Y, scores, maximize="youden", **options).to_send(every_score=False)
        return "default" in explorer_data(sent)[0]["named"]

    squeezed = 0.2 + X / 30
    assert has_default({"a": squeezed}) and has_default({"probability": squeezed, "b": X})
    assert not has_default({"a": squeezed, "b": X})
    assert not has_default({"a": squeezed}, terms="medical")


def test_sections_come_in_reading_order_and_only_where_they_apply():
    def sections(result):
        return re.findall(r'<section id="(\w+)"', page(result))

    full = ["summary", "explorer", "models", "groups", "use", "metrics", "methods"]
    assert sections(ff.evaluate(Y, {"a": P, "b": X}, by=X > 1)) == full
    assert sections(ff.evaluate([1, 1], [0.2, 0.9])) == [*full[:2], *full[-2:]]
    assert not re.search('id="threshold"|data-stage|"roc"', page(ff.evaluate_counts(MATRIX)))


def test_every_metric_is_explained_with_its_other_names():
    result = ff.evaluate(Y, P)
    text = page(result)
    for key in result.model().metrics:
        explained = catalogue("explain", "en")[key]
        names = catalogue("terms", "en")[key].get("aliases", ())
        assert all(words in text for words in (explained["meaning"], explained["prefer"], *names))


@pytest.mark.parametrize(
    ("key", "roles"),
    [
        ("npv", {"numerator": "tn", "denominator": "fn tn"}),
        ("f1", {"numerator": "tp", "denominator": "tp fp fn"}),
        ("lr_positive", {"numerator": "tp fn", "denominator": "fp tn"}),
        ("youden", {"used": "tp fp fn tn"}),
    ],
)
def test_a_formula_knows_its_cells(key, roles):
    found = formula_data(COUNT_METRICS[key])["roles"]
    assert {role: " ".join(cells) for role, cells in found.items()} == roles


def test_the_methods_name_only_what_was_used():
    def named(result):
        words = (
            "Wilson intervals|Clopper|DeLong's (?:method|interval)|McNemar|Holm|cross-val|bootstrap"
        )
        return set(re.findall(words, methods(result.evaluation).paragraph))

    assert named(ff.evaluate_counts(MATRIX, proportion_interval="exact")) == {"Clopper"}
    assert named(ff.evaluate_counts(MATRIX, bootstrap=100)) == {"bootstrap"}
    assert named(ff.evaluate_rates(sensitivity=0.6, specificity=0.9)) == set()
    assert named(ff.evaluate(Y, X)) == {"Wilson intervals", "cross-val"}
    three = ff.evaluate(Y, {"a": P, "b": P**2, "c": P[::-1]})
    assert named(three) == {"Wilson intervals", "DeLong's method", "McNemar", "Holm"}
    assert f"Fourfold {ff.__version__}" in methods(three.evaluation).paragraph


def test_the_options_shown_give_the_result_again():
    options = {"require": "recall>=0.6", "confidence": 0.9, "lower_is_positive": True, "seed": 3}
    result = ff.evaluate(Y, -X, **options)
    again = eval(f"dict({', '.join(prose.options(result))})")
    assert ff.evaluate(Y, -X, **again).to_dict() == result.to_dict()


def test_the_options_shown_are_plain_and_name_no_folder(tmp_path):
    data, truth = tmp_path / "scores.csv", tmp_path / "truth.csv"
    data.write_text("id,s\n" + "".join(f"{i},{p}\n" for i, p in enumerate(P)))
    truth.write_text("id,y\n" + "".join(f"{i},{y:d}\n" for i, y in enumerate(Y)))
    options = {"truth": truth, "on": "id", "table": tmp_path / "table.csv"}
    result = ff.evaluate("y", "s", data=data, threshold={"s": np.float64(0.25)}, **options)
    assert prose.options(result) == [
        "threshold={'s': 0.25}",
        "truth='truth.csv'",
        "on='id'",
    ]
    assert tmp_path.name not in result.save(tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_file_holds_neither_other_columns_nor_row_order(tmp_path):
    data, rows = tmp_path / "data.csv", [f"patient-{i},{int(Y[i])},{P[i]}" for i in range(120)]
    files = []
    for order in (rows, rows[::-1]):
        data.write_text("\n".join(["id,y,s", *order]))
        files.append(report_html(ff.evaluate("y", "s", data=data).evaluation, "en"))
    assert len(set(files)) == 1
    assert "patient-" not in files[0]


def test_the_most_models_with_the_longest_numbers_stay_under_7_mb():
    y = RANDOM.random(400) < 0.5
    scores = {f"gradient boosting, trial {i}": RANDOM.random(400) ** (2 - y) for i in range(100)}
    options = {"frequency": RANDOM.integers(10**6, 10**7, 400), "prevalence": 1e-4}
    text = report_html(ff.evaluate(y, scores, by=np.arange(400) % 20, **options).evaluation, "ja")
    assert len(text.encode()) < 7_000_000
    assert len(json.loads(re.search('id="report-data">(.*?)</script>', text)[1])["models"]) == 100


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("section", ["report", "charts"])
def test_translations_have_the_same_entries_and_fields(section, lang):
    def fields(entry):
        if isinstance(entry, str):
            return {field for _, field, _, _ in string.Formatter().parse(entry) if field}
        if "other" in entry:
            return fields(entry["other"])
        return {key: fields(value) for key, value in entry.items()}

    assert fields(catalogue(section, lang)) == fields(catalogue(section, "en"))
