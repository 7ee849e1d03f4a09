import json
import math
import pickle
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import fourfold as ff
from fourfold.present.names import with_short_names
from fourfold.stats.registry import METRICS

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(300) < 0.3
SCORES = [1 / (1 + np.exp(1.5 - RANDOM.normal(size=300) - gap * Y)) for gap in (1, 2, 1.5, 1, 2, 3)]
SPAM = ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)
NASTY = [
    "[red]x[/]",
    "\x1b[2J\x9b",
    "<b>$x$</b>",
    "a|b *c* [d](http://e.example)",
    ":smile:",
    "# 1. _x_",
]


def results(lang):
    models = {f"モデル {n}": scores for n, scores in enumerate(SCORES)}
    two = dict(list(models.items())[:2])
    groups = RANDOM.integers(0, 30, 300)
    yield ff.evaluate(Y, SCORES[0], lang=lang)
    yield ff.evaluate(Y, two, y_pred={"hard": SCORES[2] > 0.5}, by=groups, lang=lang)
    yield ff.evaluate(Y, models, maximize="f1.5", lang=lang)
    yield ff.evaluate(Y, two, cost_fp=1, cost_fn=500, prevalence=1e-5, lang=lang)
    yield ff.evaluate(Y, SCORES[5], require="recall>=0.8", sample_weight=SCORES[0], lang=lang)
    yield ff.evaluate(
        Y,
        {"a_very_long_name_" * 4 + n: SCORES[0] for n in "abc"},
        frequency=[10**9] * 300,
        lang=lang,
    )
    yield ff.evaluate([0, 0], [3, math.inf], by=[None, "a"], lang=lang)
    yield ff.evaluate_counts({"A": SPAM, "B": SPAM + SPAM}, independent=True, lang=lang)
    yield ff.evaluate_rates(sensitivity=1, specificity=1, lang=lang)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_kind_of_result_fits_the_screen_and_every_format(lang):
    for result in results(lang):
        for text in (str(result), result.to_text(all_metrics=True)):
            assert max(map(cell_len, text.splitlines())) <= 80
            assert not re.search(r"\bnan\b|\{|None", text)
            assert ("…" in text) == (with_short_names(result.evaluation) is not result.evaluation)
            text.encode("cp932")
        assert json.loads(result.to_json()) == result.to_dict()
        assert result.to_frame().height == sum(
            len(model.metrics) + sum(len(group.metrics) for group in model.groups)
            for model in result.models
        )
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_one_model_is_one_screen():
    assert len(str(ff.evaluate(Y, SCORES[1])).splitlines()) <= 24
    assert str(ff.evaluate_counts(SPAM, lang="ja")).splitlines()[:5] == [
        "160件: 陽性 75件、陰性 85件",
        "",
        "            陽性と予測  陰性と予測  合計",
        "実際は陽性       TP 50       FN 25    75",
        "実際は陰性       FP 10       TN 75    85",
    ]


def test_the_json_layout():
    record = ff.evaluate(Y, {"old": SCORES[0], "new": SCORES[1]}, by={"site": Y}).to_dict()
    assert record["data"] == {
        "rows": 300,
        "positives": Y.sum(),
        "negatives": (~Y).sum(),
        "dropped": 0,
        "pos_label": True,
        "clusters": None,
        "overlap": 0,
        "flow": ff.evaluate(Y, SCORES[0]).data.flow,
    }
    model, comparison = record["models"][0], record["comparisons"][0]
    assert list(model["metrics"]) == list(METRICS)
    assert (
        model["threshold"].items() >= {"value": 0.5, "rule": ">=", "chosen_by": "default"}.items()
    )
    assert model["groups"][0]["metrics"]["roc_auc"] == {
        **dict.fromkeys(["value", "low", "high", "method"]),
        "reason": "there are no actual positives",
    }
    assert (
        comparison.items() >= {"a": "old", "b": "new", "metric": "roc_auc", "paired": True}.items()
    )
    assert comparison["difference"]["method"] == "mover"
    perfect = ff.evaluate_counts(ff.ConfusionMatrix(tp=5, fp=0, fn=1, tn=5)).to_dict()
    assert perfect["models"][0]["metrics"]["lr_positive"]["value"] == "inf"


def test_json_has_the_same_keys_in_every_language():
    def keys(value):
        if isinstance(value, dict):
            return {key: keys(item) for key, item in value.items()}
        return list(map(keys, value)) if isinstance(value, list) else None

    english, japanese = (ff.evaluate(Y, -SCORES[0], lang=lang).to_dict() for lang in ("en", "ja"))
    assert keys(english) == keys(japanese)
    assert english["notes"] != japanese["notes"]


def test_undefined_comes_with_its_reason():
    text = " ".join(str(ff.evaluate([0, 0], [0.1, 0.2])).split())
    assert "ROC AUC undefined" in text
    assert "because there are no actual positives" in text
    assert "because nothing is predicted positive: precision" in text


@pytest.mark.parametrize("name", NASTY)
def test_users_text_stays_text(name, tmp_path):
    labels = np.where(Y, name, "other")
    result = ff.evaluate(
        labels, {name: SCORES[0], "b": SCORES[1]}, pos_label=name, by={name: labels}
    )
    shown = name.replace("\x1b", "\\x1b").replace("\x9b", "\\x9b")
    assert f"where {shown} >= 0.5" in str(result)
    assert not re.search("[\x1b\x9b]", str(result) + result.to_json())
    assert json.loads(result.to_json())["models"][0]["name"] == name
    markdown = result.save(tmp_path / "result.md").read_text(encoding="utf-8")
    for page in (result._repr_html_(), MarkdownIt("js-default", {"html": True}).render(markdown)):
        assert not set(re.findall(r"<(\w+)", page)) & {"b", "a", "em", "h1", "ol"}
        assert f"where {shown.replace('<', '&lt;').replace('>', '&gt;')} &gt;= 0.5" in page


def test_metrics_by_any_name():
    result = ff.evaluate(Y, {"old": SCORES[0], "new": SCORES[1] * 5})
    assert result.metric("感度", model="NEW") == result.model("new").metrics["recall"]
    assert result.metric("f3", "old").value == pytest.approx(result.model("old").confusion.fbeta(3))
    for arguments, message in (
        (["recall"], "Say which"),
        (["brier", "new"], "probabilities"),
        (["auc", "x"], "models are"),
    ):
        with pytest.raises(ff.InputError, match=message):
            result.metric(*arguments)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    result, path = ff.evaluate_counts(SPAM), tmp_path / "result.json"
    assert json.loads(result.save(path).read_text(encoding="utf-8")) == result.to_dict()
    before = path.read_bytes()

    def half_write(content, file, *_):
        file.write(content.read(9))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", half_write)
    with pytest.raises(ff.InputError, match="No space left"):
        result.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_people_are_counted_at_the_held_out_rates():
    result = ff.evaluate(Y, SCORES[1], prevalence=0.01, maximize="f1")
    held_out, text = result.model().threshold.held_out, result.to_dict()["models"][0]
    found, alarms = round(100 * held_out["recall"]), round(9900 * held_out["fpr"])
    assert alarms > round(9900 * result.metric("fpr").value)
    assert f"{found + alarms:,} test positive, and {found} of" in text["natural_frequencies"]
    assert "held-out rates" in text["natural_frequencies"]
    assert "held-out" not in str(ff.evaluate(Y, SCORES[1], prevalence=0.01))


def test_the_types_that_users_receive_are_exported_and_show_briefly():
    result = ff.evaluate(
        Y, {"old": SCORES[0], "new": SCORES[1]}, by={"site": Y}, require="recall>=0.8"
    )
    model, sweep = result.model("new"), ff.Sweep.from_scores(Y, SCORES[0])
    received = {
        "Result": result,
        "Data": result.data,
        "Comparison": result.comparisons[0],
        "Note": result.notes[0],
        "Model": model,
        "Threshold": model.threshold,
        "Group": model.groups[0],
        "Estimate": result.metric("auc", "new"),
        "Curves": model.curves,
        "Calibration": model.curves.calibration,
        "Gains": model.curves.gains,
        "DecisionCurve": model.curves.decision,
        "Explanation": ff.explain("recall"),
    }
    for name, value in received.items():
        assert type(value) is getattr(ff, name)
        assert name in repr(value) and "\n" not in repr(value) and len(repr(value)) <= 200
    assert isinstance(sweep.roc_curve(), ff.RocCurve)
    assert repr(result.options) == "Options(require=['recall>=0.8'])"
    assert ff.choose_threshold(Y, SCORES[0], lang="ja").reason.endswith("最大")
    assert all(getattr(ff, name).__name__ == name for name in ff.__all__)
    assert str(result) == f"{result}" == result.to_text()


def test_text_is_strings_in_the_language_of_the_result():
    result = ff.evaluate(Y, {"a": SCORES[0] / 9, "b": SCORES[1]}, by={"site": Y}, lang="ja")
    for one in (result, pickle.loads(pickle.dumps(result))):
        record, model = one.to_dict(), one.model("a")
        saved = record["models"][0]
        assert "\n".join(one.conclusions) == "\n".join(record["conclusions"]) != ""
        assert [note.text for note in one.notes] == [note["text"] for note in record["notes"]]
        assert model.threshold.reason == model.threshold.description
        assert "確率" in model.threshold.reason == saved["threshold"]["description"]
        assert one.metric("ppv", "a").reason == saved["metrics"]["precision"]["reason"]
        reason = model.groups[0].metrics["recall"].reason
        assert json.dumps(reason) == json.dumps(saved["groups"][0]["metrics"]["recall"]["reason"])
        assert not reason.isascii() and reason.text("en") == "there are no actual positives"
