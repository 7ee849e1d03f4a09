"""``baseline``, ``margin``, conditions on differences, and an earlier result as ``threshold``."""

import json
import math
import pickle

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy.special import expit

import fourfold as ff
from fourfold.cli.app import app
from tests.present.test_loading import RELEASED, page_text


def sample(seed=0, rows=600):
    random = np.random.default_rng(seed)
    y, shared = random.random(rows) < 0.4, random.normal(size=rows)
    gaps = {"old": 2, "new": 2.1, "poor": 0.8}
    noise = {name: 0.3 * random.normal(size=rows) for name in gaps}
    return y, {name: expit(shared + noise[name] + gap * (y - 0.5)) for name, gap in gaps.items()}


Y, SCORES = sample()
TWO = {name: SCORES[name] for name in ("old", "new")}
A, B = (
    ff.ConfusionMatrix(tp=79, fp=10, fn=21, tn=90),
    ff.ConfusionMatrix(tp=80, fp=30, fn=20, tn=70),
)


def compared(result, metric, model="new"):
    return next(c for c in result.comparisons if (c.a, c.metric) == (model, metric))


def words(result):
    return " ".join(str(result).split())


@pytest.fixture
def saved(tmp_path):
    y, scores = sample(1, 500)
    return ff.evaluate(y, {"old": scores["old"]}).save(tmp_path / "old.json")


def test_each_model_is_compared_with_the_baseline_alone_and_conditions_skip_it():
    result, every = ff.evaluate(Y, SCORES, baseline="poor"), ff.evaluate(Y, SCORES)
    assert {(c.a, c.b) for c in result.comparisons} == {("old", "poor"), ("new", "poor")}
    gap = result.metric("auc", "new").value - result.metric("auc", "poor").value
    assert compared(result, "roc_auc").difference.value == pytest.approx(gap)
    assert compared(result, "roc_auc").difference == compared(every, "roc_auc").difference
    assert result.failures(["auc>=0.85", "auc.diff.low>0.1"]) == []
    assert len(every.failures("auc>=0.85")) == 1
    assert len(result.failures("auc.diff.high<=0.1")) == 2


def test_the_error_rate_is_shared_among_the_pairs_with_the_baseline_only():
    models = {"old": SCORES["poor"], **dict.fromkeys("abcdef", SCORES["new"])}
    many, two = (ff.evaluate(Y, m, baseline="old") for m in (models, TWO | {"old": SCORES["poor"]}))
    ratio = compared(many, "roc_auc", "a").p_adjusted / compared(two, "roc_auc").p_adjusted
    assert 1 < ratio <= 6 + 1e-9 and len({c.a for c in many.comparisons}) == 6
    assert compared(many, "roc_auc", "f").difference == compared(two, "roc_auc").difference


def test_every_metric_has_a_difference_and_all_but_a_few_have_limits():
    options = {"metrics": ["f3", "pauc@fpr=0.2"], "cost_fp": 1, "cost_fn": 3, "threshold": 0.5}
    result = ff.evaluate(Y, TWO, baseline="old", **options)
    old, new = result.models
    assert {one.metric for one in result.baseline.differences} == new.metrics.keys()
    for one in result.baseline.differences:
        found, key = one.difference, one.metric
        assert found.value == pytest.approx(new.metrics[key].value - old.metrics[key].value)
        assert not result.failures(f"{key}.diff>={found.value - 1e-9:.12f}")
        assert result.failures(f"{key}.diff>={found.value + 1e-9:.12f}")
        if one.obstacle:
            assert key in ("ks", "brier", "log_loss")
            with pytest.raises(ff.InputError, match="no paired interval"):
                result.failures(f"{key}.diff.low>=-0.5")
        else:
            assert found.low <= found.value <= found.high
            assert result.failures(f"{key}.diff.low>={found.low + 1e-9:.12f}")


def test_a_difference_that_is_exactly_the_target_meets_it():
    result = ff.evaluate_counts({"new": A, "old": B}, baseline="old")
    assert result.failures("recall.diff>=-1%") == []
    assert result.failures("recall.diff>-1%") == [
        'Failed: recall.diff>-0.01. For "new" it is -0.01.'
    ]


@pytest.mark.parametrize("margin", [0.001, 0.02, 0.05, 0.4])
def test_the_margin_agrees_with_the_gate(margin):
    result = ff.evaluate(Y, SCORES, baseline="old", margin=margin)
    judged = [c for c in result.comparisons if c.non_inferior is not None]
    assert len(judged) == 6
    for c in judged:
        failed = any(c.a in text for text in result.failures(f"{c.metric}.diff.low>=-{margin}"))
        assert c.non_inferior is (not failed) is (c.difference.low >= -margin)


def test_not_shown_is_never_called_worse_and_the_error_rate_is_given(tmp_path):
    result = ff.evaluate_counts({"new": A, "old": B}, baseline="old", margin=0.05, independent=True)
    not_shown, shown, rate = result.conclusions[:3]
    assert 'not shown for "new" in recall' in not_shown and "inconclusive" in not_shown
    assert 'is shown for "new" in specificity' in shown and "2.5%" in rate
    assert "one-sided test at the 2.5% level" in page_text(result, tmp_path)
    assert result.to_dict(flat=True)["new/minus/old/recall/non_inferior"] == 0
    # Newcombe's interval for two independent proportions, from Wilson's limits.
    own, other = (result.metric("recall", name) for name in ("new", "old"))
    low = -0.01 - math.hypot(own.value - own.low, other.high - other.value)
    assert compared(result, "recall").difference.low == pytest.approx(low)


@pytest.mark.parametrize(
    ("tp", "en", "ja"),
    [
        (780, "inconclusive", "どちらとも結論できません"),
        (750, "whole interval is below 0", "全体が 0 を下回って"),
        (500, "point to inferiority", "より劣る結果"),
    ],
)
def test_a_failed_margin_says_where_the_interval_lies(tp, en, ja):
    tests = {
        name: ff.ConfusionMatrix(tp=found, fn=1000 - found, fp=100, tn=900)
        for name, found in {"new": tp, "old": 800}.items()
    }
    for lang, phrase in {"en": en, "ja": ja}.items():
        result = ff.evaluate_counts(tests, baseline="old", margin=0.05, independent=True, lang=lang)
        assert phrase in result.conclusions[0]
        assert compared(result, "recall").non_inferior is False


@pytest.mark.parametrize(
    ("lang", "margin", "limit"),
    [
        ("en", "margin of 5 percentage points", "-5 percentage points (-0.05 in AUC)"),
        ("ja", "マージン5ポイント", "-5ポイント（AUC では -0.05）"),
    ],
)
def test_the_margin_is_on_the_scale_of_the_differences(lang, margin, limit, tmp_path):
    result = ff.evaluate(Y, SCORES, baseline="old", margin=0.05, terms="medical", lang=lang)
    assert any(margin in text for text in result.conclusions)
    assert limit in page_text(result, tmp_path)
    as_fractions = ff.load(result.save(tmp_path / "result.json"), terms="ml").conclusions
    assert "0.05" in as_fractions[0] and not any(margin in text for text in as_fractions)


def test_a_chosen_threshold_gives_held_out_differences_and_no_limit():
    result = ff.evaluate(Y, TWO, baseline="old", maximize="f1", margin=0.05)
    old, new = (model.threshold.held_out["recall"] for model in result.models)
    assert result.baseline.difference("new", "recall").difference.value == pytest.approx(new - old)
    assert "held-out" in result.failures("recall.diff>=0.9")[0]
    with pytest.raises(ff.InputError, match="flatters"):
        result.failures("recall.diff.low>=-0.9")
    assert compared(result, "roc_auc").non_inferior and "Recall*" in str(result)
    assert 'not judged for "new" in recall and specificity' in words(result)
    with pytest.raises(ff.InputError, match='"old" has none'):
        ff.evaluate(
            Y, TWO | {"old": 9 * TWO["old"]}, baseline="old", threshold={"new": 0.5}
        ).failures("recall.diff>=0")


def test_from_disk_the_differences_agree(tmp_path):
    y, scores = sample(2, 120_000)
    pl.DataFrame({"y": y, **scores}).write_parquet(path := tmp_path / "rows.parquet")
    whole, disk = (
        ff.evaluate("y", ["new", "old"], data=path, baseline="old", margin=0.01, memory=memory)
        for memory in (None, "4MB")
    )
    for found, expected in zip(disk.baseline.differences, whole.baseline.differences, strict=True):
        assert found.difference.value == pytest.approx(expected.difference.value, abs=1e-12)
    assert disk.baseline.difference("new", "mcc") == whole.baseline.difference("new", "mcc")
    assert not disk.failures("auc.diff.low>=-0.5")
    assert words(disk) == words(whole)


def test_models_with_their_own_rows_differ_on_those_that_they_share():
    gaps = TWO | {"new": np.where(np.arange(len(Y)) < 100, np.nan, TWO["new"])}
    result = ff.evaluate(Y, gaps, drop_missing="each", baseline="old")
    shared = ff.evaluate(Y, gaps, drop_missing=True, baseline="old")
    for one in shared.baseline.differences:
        found = result.baseline.difference("new", one.metric).difference
        assert found.value == pytest.approx(one.difference.value)


def test_counts_need_independent_for_a_limit():
    result = ff.evaluate_counts({"new": A, "old": B}, baseline="old")
    assert compared(result, "recall").test == "none" and "with no test" in words(result)
    with pytest.raises(ff.InputError, match="independent=True"):
        result.failures("recall.diff.low>=-0.9")


def test_a_saved_baseline_gives_values_and_needs_independent_for_limits(saved):
    new = {"new": SCORES["new"]}
    result = ff.evaluate(Y, new, baseline=str(saved))
    own, other = result.metric("auc"), ff.load(saved).metric("auc")
    assert compared(result, "roc_auc").difference.value == own.value - other.value
    assert result.failures("auc.diff>=-0.1") == [] and result.conclusions == ()
    with pytest.raises(ff.InputError, match="both models' score columns"):
        result.failures("auc.diff.low>=-0.9")
    with pytest.raises(ff.InputError, match="both models' score columns"):
        ff.evaluate(Y, new, baseline=saved, margin=0.1)
    result = ff.evaluate(Y, new, baseline=saved, margin=0.1, independent=True)
    auc = compared(result, "roc_auc")
    distance = math.hypot(own.value - own.low, other.high - other.value)
    assert auc.difference.low == pytest.approx(own.value - other.value - distance)
    assert auc.non_inferior and not auc.paired


def test_a_baseline_file_is_an_input_and_only_its_name_is_saved(saved, tmp_path):
    result = ff.evaluate(Y, SCORES["new"], baseline=saved)
    with pytest.raises(ff.InputError, match="one of the input files"):
        result.save(saved)
    for text in (result.to_json(every_score=True), page_text(result, tmp_path)):
        assert "old.json" in text and tmp_path.name not in text


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("kind", ["named", "saved", "independent", "chosen"])
def test_a_result_with_a_baseline_is_shown_and_opens_again(kind, lang, saved, tmp_path):
    options = {
        "named": {"baseline": "old", "margin": 0.05, "metrics": "mcc"},
        "saved": {"baseline": saved},
        "independent": {"baseline": saved, "independent": True, "margin": 0.05},
        "chosen": {"baseline": saved, "maximize": "f1"},
    }[kind]
    result = ff.evaluate(Y, SCORES, lang=lang, **options)
    path = result.save(tmp_path / "result.json", every_score=True)
    saved.unlink()
    loaded = ff.load(path)
    text = loaded.to_text(all_metrics=True)
    assert text == result.to_text(all_metrics=True) and "nan" not in text
    assert loaded.failures("mcc.diff>=0") == result.failures("mcc.diff>=0") != []
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert f"new - {result.baseline.name}" in page_text(loaded, tmp_path)


def test_a_saved_baseline_with_a_current_name_is_told_apart(saved):
    result = ff.evaluate(Y, TWO, baseline=saved)
    assert {c.b for c in result.comparisons} == {"old (baseline)"}
    assert len(result.failures("auc>=0.999")) == 2
    named = ff.evaluate(Y, {"old.json": TWO["old"], "new": TWO["new"]}, baseline="old.json")
    assert not named.baseline.is_saved


def test_of_several_saved_models_the_namesake_or_the_named_one_serves():
    path, earlier = RELEASED["two_models"], ff.load(RELEASED["two_models"])
    labels = np.where(Y, "malignant", "benign")

    def against(baseline, name="new"):
        return ff.evaluate(labels, {name: TWO["new"]}, pos_label="malignant", baseline=baseline)

    with pytest.raises(ff.InputError, match=r'"texture" and "outline".*FILE\.json:NAME'):
        against(path)
    for result in (
        against(f"{path}:outline"),
        against((earlier, "outline")),
        against(path, "outline"),
    ):
        assert result.baseline.metrics["roc_auc"] == earlier.metric("auc", "outline")
    with pytest.raises(ff.InputError, match='"benign" here but "malignant"'):
        ff.evaluate(labels, 1 - TWO["new"], pos_label="benign", baseline=(path, "outline"))


@pytest.mark.parametrize("name", sorted(RELEASED.keys() - {"two_models", "independent", "file_ja"}))
def test_a_released_file_is_a_baseline(name, tmp_path):
    result = ff.evaluate(Y, SCORES["new"], baseline=RELEASED[name], independent=True, metrics="f3")
    gap = result.metric("specificity").value - ff.load(RELEASED[name]).metric("specificity").value
    found = result.baseline.difference("model", "specificity")
    assert found.obstacle == "chosen" or found.difference.value == pytest.approx(gap)
    assert ff.load(result.save(tmp_path / "result.json")).to_dict() == result.to_dict()


def test_unlike_settings_never_pass(saved):
    def against(**options):
        return ff.evaluate(Y, SCORES["new"], baseline=saved, independent=True, **options)

    rare = against(prevalence=0.01)
    assert rare.failures("recall.diff.low>=-0.5") == []
    assert "precision" not in {c.metric for c in rare.comparisons}
    with pytest.raises(ff.InputError, match="same prevalence"):
        rare.failures("npv.diff>=0")
    with pytest.raises(ff.InputError, match=r"confidence=0\.95"):
        against(confidence=0.8).failures("auc.diff.low>=-0.5")
    with pytest.raises(ff.InputError, match="has no partial AUC"):
        against(metrics="pauc@fpr=0.1").failures("pauc@fpr=0.1.diff>=0")
    assert "weights its rows" in words(against(sample_weight=SCORES["old"]))
    assert "by itself changes precision" in words(against(frequency=1 + 2 * Y))


def test_subjects_are_allowed_for_against_a_saved_baseline(saved):
    y, scores, ids = (np.tile(a, 5) for a in (Y, SCORES["new"], np.arange(len(Y))))
    rows, subjects = (
        ff.evaluate(y, {"new": scores}, baseline=saved, independent=True, cluster=cluster)
        for cluster in (None, ids)
    )
    assert compared(subjects, "recall").difference.low < compared(rows, "recall").difference.low


@pytest.mark.parametrize(
    ("options", "condition", "error"),
    [
        ({}, "auc.diff>=0", "there is none"),
        ({"margin": 0.05}, (), "margin needs baseline"),
        ({"baseline": "old", "margin": 5}, (), "margin"),
        ({"baseline": "older"}, (), "neither one of the models"),
        ({"baseline": "absent.json"}, (), "Cannot read"),
        ({"baseline": TWO["old"]}, (), "given a ndarray"),
        ({"baseline": "old"}, "auc.diff.low>=-1", "% sign"),
        ({"baseline": "old"}, "f3.diff>=0", "metrics='f3'"),
        ({"baseline": "old", "require": "recall.diff>=0"}, (), "requirement"),
        ({"baseline": "old", "independent": True, "cluster": np.arange(600)}, (), "together"),
    ],
)
def test_mistakes_get_a_clear_error(options, condition, error):
    with pytest.raises(ff.InputError, match=error):
        ff.evaluate(Y, TWO, **options).failures(condition)


def test_a_baseline_alone_would_pass_every_condition_so_it_is_refused():
    with pytest.raises(ff.InputError, match="only model"):
        ff.evaluate(Y, {"old": TWO["old"]}, baseline="old")


def test_a_saved_threshold_keeps_its_rule_and_origin(tmp_path):
    y, scores = sample(1, 500)
    options = {"lower_is_positive": "old", "require": "recall>=0.8"}
    earlier = ff.evaluate(y, {"old": -scores["old"], "new": scores["new"]}, **options)
    path = earlier.save(tmp_path / "valid.json")
    for name, sign in {"old": -1, "new": 1}.items():
        result = ff.evaluate(Y, {name: sign * SCORES[name]}, threshold=ff.load(path))
        found, chosen = result.model().threshold, earlier.model(name).threshold
        assert (found.decision_rule, found.reason) == (chosen.decision_rule, chosen.reason)
        assert result.model().derivation.rows == 500 and found.held_out is None
        assert len(result.model().derivation.requirements) == 1
        # A validated result hands on the same origin, and its only model serves under any name.
        again = ff.evaluate(Y[:300], sign * SCORES[name][:300], threshold=result).model()
        assert (again.threshold.reason, again.derivation.rows) == (chosen.reason, 500)
    with pytest.raises(ff.InputError, match="one of the input files"):
        result.save(path)
    with pytest.raises(ff.InputError, match='none for "poor"'):
        ff.evaluate(Y, SCORES, threshold=path)
    renamed = ff.evaluate(Y, {"v2": SCORES["new"]}, threshold={"v2": (path, "new")})
    assert renamed.model().confusion == result.model().confusion
    with pytest.raises(ff.InputError, match="evaluated no scores"):
        ff.evaluate(Y, TWO, threshold=ff.evaluate_counts(A))


@pytest.mark.parametrize("name", ["weights", "promise_ja", "infinite"])
def test_a_released_file_gives_its_threshold(name, tmp_path):
    earlier = ff.load(RELEASED[name]).model().threshold
    result = ff.evaluate(
        Y, SCORES["new"] * (-3 if earlier.rule[0] == "<" else 3), threshold=RELEASED[name]
    )
    assert result.model().threshold.decision_rule == earlier.decision_rule
    assert str(ff.load(result.save(tmp_path / "result.json"))) == str(result)


def test_the_command_gates_on_a_baseline_and_takes_a_saved_threshold(saved, tmp_path):
    pl.DataFrame({"y": Y, **SCORES}).write_csv(path := tmp_path / "rows.csv")

    def run(*flags, start=("evaluate", path, "--label", "y", "--score", "new")):
        return CliRunner().invoke(app, [*map(str, (*start, *flags)), "--lang", "en"])

    gate = "--fail-unless", "f3.diff.low>=-0.05"
    assert run("--score", "old", "--baseline", "old", *gate).exit_code == 0
    assert run("--score", "poor", "--baseline", "new", *gate).exit_code == 1
    assert run("--baseline", saved, *gate).exit_code == 2
    before = saved.read_bytes()
    for flag in ("--baseline", "--threshold"):
        assert run(flag, saved, "--report", saved).exit_code == 2
    assert saved.read_bytes() == before
    (folder := tmp_path / "day=1").mkdir()
    chosen = ff.evaluate(Y[:300], SCORES["new"][:300], maximize="f1")
    record = json.loads(run("--threshold", chosen.save(folder / "t.json"), "--json").stdout)
    assert record["models"][0]["threshold"]["value"] == chosen.model().threshold.value
    counts = "matrix", "--tp", 79, "--fp", 10, "--fn", 21, "--tn", 90
    shown = run("--baseline", saved, "--independent", "--margin", "20%", start=counts)
    assert "Non-inferiority is shown" in shown.stdout
    rates = "matrix", "--sensitivity", 0.9, "--specificity", 0.9
    assert run("--baseline", saved, start=rates).exit_code == 2


def test_a_bad_margin_gets_an_example_that_is_safe_to_copy():
    with pytest.raises(ff.InputError, match=r"such as 0\.05"):
        ff.evaluate([0, 1], {"old": [0, 1], "new": [0, 1]}, baseline="old", margin=-0.05)


def test_json_text_is_not_echoed_as_a_path():
    with pytest.raises(ff.InputError, match="the JSON itself"):
        ff.load(ff.evaluate([0, 1], [0.2, 0.7]).to_json())


def test_a_bootstrap_keeps_the_difference_in_each_rows_own_cost():
    def difference(bootstrap):
        options = {"threshold": 0.5, "cost_fp": 1, "bootstrap": bootstrap}
        options["cost_fn"] = np.arange(1.0, len(Y) + 1)
        old = ff.evaluate(Y[::-1], SCORES["old"][::-1], **options)
        new = ff.evaluate(Y, {"new": SCORES["new"]}, baseline=old, independent=True, **options)
        found = new.baseline.difference("new", "cost").difference
        assert found.value == new.metric("cost").value - old.metric("cost").value
        return found

    assert difference(100) == difference(None)
