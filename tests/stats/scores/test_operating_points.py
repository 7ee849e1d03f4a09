"""Metrics at a bound on a rate, and among the highest scores."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as theirs
from sklearn.linear_model import LogisticRegression

import fourfold as ff
from benchmarks import operating_points
from benchmarks.populations import Population, ordinal
from fourfold import metrics as ours
from tests.oracles import cells_at, close
from tests.stats.samples import R, by_metric, sample

KEYS = [
    "recall@fpr=0.1",
    "specificity@recall=0.8",
    "precision@recall=0.8",
    "recall@precision=0.7",
    "precision@top=15%",
    "recall@top=15%",
]
ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 6), st.integers(1, 4)), max_size=20).map(
    lambda rows: [(True, 3, 1), (False, 2, 2), *rows]
)


def numbers(estimate):
    return [estimate.value, estimate.low, estimate.high]


def by_every_threshold(actual, scores, weights, key):
    objective, rate, bound = key.replace("=", "@").split("@")
    values, bound = [0], Fraction(bound)
    for score in set(scores):
        tp, fp, fn, tn = map(Fraction, cells_at(actual, scores, score, weights))
        rates = {
            "recall": tp / (tp + fn),
            "specificity": tn / (fp + tn),
            "precision": tp / (tp + fp),
        }
        if fp / (fp + tn) <= bound if rate == "fpr" else rates[rate] >= bound:
            values.append(rates[objective])
    return float(max(values))


def positives_in_top(actual, scores, weights, size):
    found = 0
    for score in sorted(set(scores), reverse=True):
        tied = [(y, w) for y, s, w in zip(actual, scores, weights, strict=True) if s == score]
        rows = sum(w for _, w in tied)
        taken = min(size, rows)
        found, size = found + Fraction(taken * sum(y * w for y, w in tied), rows), size - taken
    return found


@given(ROWS, st.sampled_from(["0.1", "0.25", "0.5", "0.8"]), st.booleans())
def test_values_follow_their_definitions(blocks, rows, bound, as_weights):
    actual, scores, weights = map(list, zip(*rows, strict=True))
    keys = [f"{key.partition('=')[0]}={bound}" for key in KEYS[:4]]
    expected = {key: by_every_threshold(actual, scores, weights, key) for key in keys}
    size = Fraction(bound) * sum(weights)
    found, top = positives_in_top(actual, scores, weights, size), f"top={float(bound) * 100:g}%"
    expected[f"precision@{top}"] = float(found / size)
    expected[f"recall@{top}"] = float(found / int(np.dot(actual, weights)))
    given = {"sample_weight": np.array(weights) / 7} if as_weights else {"frequency": weights}
    result = ff.evaluate(actual, scores, threshold=3, metrics=list(expected), **given)
    for key, value in expected.items():
        estimate = result.metric(key)
        assert estimate.value == close(value)
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_scorers_agree_with_scikit_learns_curves(digits, weighted):
    actual, scores, _ = sample(5000, digits=digits)
    weights = {"sample_weight": np.random.default_rng(0).lognormal(size=5000) if weighted else None}
    fpr, tpr, _ = theirs.roc_curve(actual, scores, drop_intermediate=False, **weights)
    precision, recall, _ = theirs.precision_recall_curve(actual, scores, **weights)
    for b in (0.01, 0.5, 0.9):
        assert ours.recall_at_fpr(actual, scores, fpr=b, **weights) == close(tpr[fpr <= b].max())
        found = ours.specificity_at_recall(actual, scores, recall=b, **weights)
        assert found == close(1 - fpr[tpr >= b].min())
        found = ours.precision_at_recall(actual, scores, recall=b, **weights)
        assert found == close(precision[recall >= b].max())
        found = ours.recall_at_precision(actual, scores, precision=b, **weights)
        assert found == close(recall[precision >= b].max())


def test_partial_areas_agree_with_proc():
    answers = json.loads((Path(__file__).parents[1] / "r_partial_areas.json").read_text())
    for name, areas in answers["areas"].items():
        result = ff.evaluate(R["label"], R["scores"][name], metrics=list(areas))
        assert {key: result.metric(key).value for key in areas} == close(areas)
        found = ours.partial_auc_score(R["label"], R["scores"][name], recall=0.8)
        assert found == close(areas["partial_auc@sensitivity=0.8"])


def test_scorers_pickle_and_work_in_make_scorer():
    actual, *scores = sample(300)
    features, labels = np.transpose(scores), np.where(actual, "fraud", "genuine")
    model = LogisticRegression().fit(features, labels)
    cases = {
        "recall@fpr=0.1": (ours.recall_at_fpr, {"fpr": 0.1}),
        "precision@top=20": (ours.precision_at_top, {"top": 20}),
        "recall@top=5%": (ours.recall_at_top, {"top": "5%"}),
        "partial_auc@fpr=0.2": (ours.partial_auc_score, {"fpr": 0.2}),
        "calibration_error": (ours.calibration_error, {}),
        "calibration_slope": (ours.calibration_slope, {}),
    }
    result = ff.evaluate(actual, model.predict_proba(features)[:, 0], metrics=list(cases))
    for key, (function, bound) in cases.items():
        scorer = theirs.make_scorer(
            function, response_method="predict_proba", pos_label="fraud", **bound
        )
        found = pickle.loads(pickle.dumps(scorer))(model, features, labels)
        assert found == close(result.metric(key).value)


def test_a_complement_mirrors_the_value_and_the_verdict():
    actual, a, b = sample(3000, gap=2)
    complements = [
        "fnr@fpr=0.1",
        "fpr@recall=0.8",
        "fdr@recall=0.8",
        "fnr@precision=0.7",
        "fdr@top=15%",
        "fnr@top=15%",
    ]
    result = ff.evaluate(actual, {"a": a, "b": b}, metrics=KEYS + complements)
    compared = by_metric(result)
    for key, other in zip(KEYS, complements, strict=True):
        value, low, high = numbers(result.metric(key, "a"))
        assert numbers(result.metric(other, "a")) == close([1 - value, 1 - high, 1 - low])
        assert compared[other].p_value == close(compared[key].p_value, 1e-9)
        assert compared[key].winner == compared[other].winner == "a"


def test_a_threshold_that_is_certain_leaves_wilsons_interval():
    given = {"frequency": [30, 100, 20, 9900], "threshold": 2, "metrics": KEYS[0]}
    found = ff.evaluate([1, 0, 1, 0], [2, 2, 1, 1], **given).metric(KEYS[0])
    assert numbers(found) == close([0.6, *binomtest(30, 50).proportion_ci(method="wilson")], 1e-9)


def test_a_prevalence_is_the_same_as_reweighting_the_classes():
    actual, scores, _ = sample(600)
    weights = np.where(actual, 0.1 / actual.mean(), 0.9 / (1 - actual.mean()))
    moved = ff.evaluate(actual, scores, prevalence=0.1, metrics=[*KEYS, "precision@top=90"])
    weighted = ff.evaluate(actual, scores, sample_weight=weights, metrics=KEYS)
    for key in KEYS:
        assert moved.metric(key).value == close(weighted.metric(key).value)
    assert numbers(moved.metric("precision@top=90")) == close(numbers(moved.metric(KEYS[4])))


@pytest.mark.parametrize("weight", [None, "w"])
def test_groups_blocks_direction_and_disk_change_nothing(weight, tmp_path, shrink_blocks):
    actual, scores, _ = sample(900, digits=3)
    weights = np.random.default_rng(0).lognormal(0, 0.7, 900)
    frame = pl.DataFrame(
        {"y": actual, "s": scores, "low": -scores, "w": weights, "g": np.arange(900) % 7 // 5}
    )
    part, options = frame.filter(g=0), {"metrics": KEYS, "sample_weight": weight}
    part.write_parquet(path := tmp_path / "rows.parquet")
    usual = ff.evaluate("y", "s", data=part, **options).model()
    others = [
        ff.evaluate("y", "s", data=frame, by="g", **options).model().groups[0],
        ff.evaluate("y", "low", data=part, lower_is_positive=True, **options).model(),
        ff.evaluate("y", "s", data=path, memory="1MB", **options).model(),
    ]
    shrink_blocks()
    others.append(ff.evaluate("y", "s", data=part, **options).model())
    for other in others:
        for key in KEYS:
            assert numbers(other.metrics[key]) == close(numbers(usual.metrics[key]), 1e-9)


def test_copies_of_a_subjects_row_add_no_certainty():
    actual, a, b = sample(500)
    keys, subjects = [*KEYS, *operating_points.CALIBRATION], np.arange(500).repeat(4)
    once = ff.evaluate(actual, {"a": a, "b": b}, metrics=keys)
    copies = ff.evaluate(
        actual[subjects], {"a": a[subjects], "b": b[subjects]}, cluster=subjects, metrics=keys
    )
    for key in keys:
        for found, expected in (
            (copies.metric(key, "a"), once.metric(key, "a")),
            (by_metric(copies)[key].difference, by_metric(once)[key].difference),
        ):
            assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.15)


@pytest.mark.parametrize("cluster", [None, np.arange(1200) // 2])
def test_the_bootstrap_is_used_only_where_it_holds(cluster):
    actual, scores, _ = sample(1200)
    others = [KEYS[0], "precision@top=20", *operating_points.CALIBRATION]
    options = {"metrics": ["precision@top=40%", *others], "cluster": cluster}
    usual, drawn = (ff.evaluate(actual, scores, bootstrap=draws, **options) for draws in (0, 200))
    assert (drawn.metric("precision@top=40%").method == "bootstrap") == (cluster is None)
    assert all(drawn.metric(key) == usual.metric(key) for key in others)


def test_an_undefined_value_has_its_true_reason():
    keys = ["precision@top=4", "recall@fpr=0.1", "calibration_slope"]
    actual, scores = [0, 1, 1, 0, 0, 1, 1, 1, 1, 1], np.arange(1, 11) / 25
    few, apart, alike = (
        ff.evaluate(actual, scores, by=list("aaabbbcccc"), metrics=keys).model().groups
    )
    assert few.metrics[keys[0]].reason == "there are fewer than 4 rows"
    assert alike.metrics[keys[1]].reason == "there are no actual negatives"
    assert "separate the classes" in apart.metrics[keys[2]].reason
    with pytest.warns(ours.UndefinedMetricWarning, match="fewer than 11 rows"):
        assert np.isnan(ours.precision_at_top(actual, scores, top=11))


def test_weights_give_no_number_of_rows():
    for run in (
        lambda **given: ff.evaluate([0, 1], [1, 2], metrics="precision@top=1", **given),
        lambda **given: ours.precision_at_top([0, 1], [1, 2], top=1, **given),
    ):
        with pytest.raises(ff.InputError, match="precision@top=X%"):
            run(sample_weight=[1, 2])


def test_the_command_gates_on_them(fourfold, tmp_path):
    actual, scores, _ = sample(600)
    pl.DataFrame({"label": actual, "score": scores}).write_csv(tmp_path / "rows.csv")
    met = ["TPR@FPR=10%.low>=0.2", "precision@top=50>=60%", "calibration_slope>=0.5"]
    conditions = [part for c in (*met, "fpr@recall=0.95<=0.1") for part in ("--fail-unless", c)]
    run = fourfold("evaluate", "rows.csv", *conditions)
    assert run.returncode == 1
    assert (run.stdout + run.stderr).count("Failed:") == 1
    assert "Failed: fpr@recall=0.95<=0.1" in run.stdout + run.stderr


@pytest.mark.parametrize(
    "population", [Population(60, 200, 0.85), Population(100, 100, 0.8, ordinal)]
)
def test_the_intervals_cover(population):
    keys = *operating_points.POINTS, "calibration_error"
    found = operating_points.coverage(population, {}, 400, keys)
    assert min(found) >= 0.91
    assert np.mean(found) <= 0.985


@pytest.mark.parametrize(("seed", "rows", "most"), [(17, 600, 12), (32, 600, 12), (107, 4500, 30)])
def test_the_search_misses_no_limit_where_weights_make_a_curve_step_back(
    monkeypatch, seed, rows, most
):
    random = np.random.default_rng(seed)
    y = np.arange(rows) < random.integers(1, most)
    scores, weights = random.normal(size=rows) + y, random.lognormal(0, 1, rows)

    def limits():
        key = "precision@recall=0.8"
        found = ff.evaluate(y, scores, sample_weight=weights, threshold=0, metrics=key).metric(key)
        return found.low, found.high

    searched = limits()
    monkeypatch.setattr("fourfold.base.tuning.STRETCHES", rows)  # so every entry is read
    assert searched == pytest.approx(limits(), abs=1e-12)
