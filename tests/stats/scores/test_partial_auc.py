import html
import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fourfold as ff
from fourfold.stats.registry import find_metric
from tests.oracles import close, partial_auc_by_corners
from tests.stats.samples import by_metric, limits, sample

FPR, RECALL = KEYS = ["partial_auc@fpr=0.1", "partial_auc@recall=0.8"]


def numbers(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("digits", [1, 9])
def test_values_agree_with_the_polygon_and_scikit_learn(digits, weighted, blocks):
    actual, scores, _ = sample(60, digits=digits)
    weights = np.random.default_rng(0).integers(1, 9, 60) / 4 if weighted else None
    ends = [(rate, bound) for rate in ("fpr", "recall") for bound in (0.01, 0.1, 0.5, 0.8)]
    keys = [f"partial_auc@{rate}={bound}" for rate, bound in ends]
    result = ff.evaluate(actual, scores, sample_weight=weights, metrics=keys)
    for key, (rate, bound) in zip(keys, ends, strict=True):
        found = result.metric(key).value
        assert found == close(partial_auc_by_corners(actual, scores, weights, rate, bound))
        if rate == "fpr":
            assert found == close(
                roc_auc_score(actual, scores, sample_weight=weights, max_fpr=bound)
            )


@pytest.mark.parametrize("digits", [1, 9])
def test_the_two_ends_mirror_each_other_however_the_rows_are_cut_or_scaled(digits, blocks):
    actual, scores, _ = sample(100, digits=digits)
    expected = numbers(ff.evaluate(actual, scores, metrics=RECALL).metric(RECALL))
    mirrored = "partial_auc@fpr=0.2"
    options = {"lower_is_positive": True, "threshold": 0.5, "metrics": mirrored}
    for weights in (None, np.full(100, 0.37)):
        result = ff.evaluate(~actual, scores, sample_weight=weights, **options)
        assert numbers(result.metric(mirrored)) == close(expected, 1e-9)


def test_nearly_the_whole_curve_has_delongs_variance(blocks):
    keys = ["partial_auc@fpr=0.999999999", "partial_auc@recall=1e-9"]
    curves = ff.evaluate(*sample()[:2], metrics=keys).model().curves
    for key in keys:
        found = curves.score_estimates[find_metric(key).key].sampling
        assert np.array(found[:4]) == close(np.array(curves.auc[:4]), 1e-7)


@pytest.mark.parametrize("key", KEYS)
def test_large_samples_give_the_width_of_the_jackknife(key, blocks):
    actual, a, b = sample(200_000, digits=1)
    kinds, counts = np.unique(np.c_[actual, a, b], axis=0, return_counts=True)
    (y, a, b), metric = kinds.T, find_metric(key)
    left_out = np.array(
        [
            [metric.of_ranking(ff.Sweep.from_scores(y, s, frequency=n).ranking) for s in (a, b)]
            for n in counts - np.eye(len(counts))
        ]
    )
    result = ff.evaluate(y, {"a": a, "b": b}, frequency=counts, metrics=key)
    cases = [(left_out[:, 0], result.metric(key, "a"))]
    cases += [(left_out[:, 0] - left_out[:, 1], by_metric(result)[key].difference)]
    for values, estimate in cases:
        error = np.sqrt(np.cov(values, fweights=counts) * len(actual))
        assert estimate.high - estimate.low == pytest.approx(3.92 * error, rel=0.03)


def test_groups_the_bootstrap_and_the_disk_give_the_same_values(tmp_path):
    actual, a, b = sample(12_000, digits=3)
    site = np.arange(12_000) % 3
    result = ff.evaluate(actual, a, by=site, metrics=KEYS)
    alone = ff.evaluate(actual[site == 1], a[site == 1], metrics=KEYS)
    drawn = ff.evaluate(actual, a, metrics=KEYS, bootstrap=400)
    pl.DataFrame({"y": actual, "a": a, "b": b}).write_parquet(path := tmp_path / "rows.parquet")
    disk = ff.evaluate("y", ["a", "b"], data=path, memory="1MB", metrics=KEYS)
    for key in KEYS:
        usual = result.metric(key)
        assert numbers(result.model().groups[1].metrics[key]) == close(numbers(alone.metric(key)))
        assert numbers(disk.metric(key, "a")) == close(numbers(usual), 1e-9)
        assert (drawn.metric(key).method, drawn.metric(key).value) == ("bootstrap", usual.value)
        width = np.diff(limits(drawn.metric(key)))
        assert width == pytest.approx(np.diff(limits(usual)), rel=0.2)
    assert {c.metric for c in disk.comparisons} >= set(KEYS)


def test_few_rows_within_the_bound_keep_the_default_interval_in_a_bootstrap():
    actual, key = np.arange(1300) % 13 < 3, "partial_auc@fpr=0.1"
    scores, site = np.random.default_rng(0).normal(size=1300) + actual, np.arange(1300) < 260
    usual, drawn = (
        ff.evaluate(actual, scores, by=site, metrics=key, bootstrap=draws).model()
        for draws in (None, 200)
    )
    large, small = (group.metrics for group in drawn.groups)
    assert drawn.metrics[key].method == large[key].method == small["roc_auc"].method == "bootstrap"
    assert small[key] == usual.groups[1].metrics[key]


@pytest.mark.parametrize("scores", [[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1], [1] * 6])
def test_the_interval_never_collapses_and_one_class_has_none(scores):
    result = ff.evaluate([0, 0, 0, 1, 1, 1], scores, threshold=3, metrics=KEYS)
    one_class = ff.evaluate([1] * 6, scores, threshold=3, metrics=KEYS)
    for key in KEYS:
        value, low, high = numbers(result.metric(key))
        assert low <= value <= high <= 1 and high - low > 0.2
        assert one_class.metric(key).reason


@pytest.mark.parametrize("paired", [True, False])
def test_a_compared_metric_takes_its_share_of_the_error_rate(paired):
    actual, a, b = sample(600)

    def compared(metrics):
        if paired:
            return by_metric(ff.evaluate(actual, {"a": a, "b": b}, metrics=metrics))
        sweeps = {"a": ff.Sweep.from_scores(actual, a), "b": ff.Sweep.from_scores(actual, b)}
        return by_metric(ff.evaluate_counts(sweeps, independent=True, metrics=metrics))

    before, after = compared(None), compared(KEYS)
    assert list(after)[4:6] == KEYS and {after[key].test for key in KEYS} == {"mover"}
    total = 20.5 if paired else 21.5
    assert before["recall"].p_adjusted < 0.5
    assert after["recall"].p_adjusted == close(before["recall"].p_adjusted * (total + 4) / total)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_it_is_shown_saved_and_gated(lang, tmp_path):
    actual, a, b = sample(400)
    options = {"by": np.arange(400) % 2, "metrics": ["pAUC@FPR=10%", "f3", "kappa"], "lang": lang}
    result = ff.evaluate(actual, {"a": a, "b": b}, **options)
    name = find_metric(FPR).name.text(lang)[1:]
    assert result.to_text().count(name) >= 2 and "F3" in result.to_text()
    page = result.save(tmp_path / "report.html").read_text(encoding="utf-8")
    assert name in html.unescape(page) and "McClish" in page
    record = result.to_dict()
    assert record["options"]["metrics"] == [FPR, "f3", "kappa"]
    assert record["models"][0]["metrics"][FPR]["low"] == result.metric(FPR, "a").low
    assert len(result.failures([f"{FPR}>=0.5", f"{FPR}.low>=99%"])) == 2
    for ask in (lambda: result.failures(f"{RECALL}>0.5"), lambda: result.metric(RECALL, "a")):
        with pytest.raises(ff.InputError, match=f"metrics='{RECALL}'"):
            ask()


def test_the_command_computes_what_a_condition_names(fourfold, tmp_path):
    actual, scores, _ = sample()
    pl.DataFrame({"label": actual, "score": scores}).write_csv(tmp_path / "rows.csv")
    rule = ("--fail-unless", f"{FPR}>=0.99")
    run = fourfold("evaluate", "rows.csv", "--metric", RECALL, *rule, "--json")
    assert run.returncode == 1 and f"{FPR}>=0.99" in run.stderr
    assert set(KEYS) <= json.loads(run.stdout)["models"][0]["metrics"].keys()


@pytest.mark.parametrize("seed", range(4))
def test_a_rival_with_no_area_is_compared_in_no_unit_of_weight(seed):
    random = np.random.default_rng(seed)
    actual, weights = random.random(300) < 0.15, random.random(300)
    scores = {"a": random.normal(size=300) + 2 * actual, "b": random.normal(size=300) - 3 * actual}
    lows = []
    for unit in (1, 3, 7, 10):
        result = ff.evaluate(actual, scores, sample_weight=unit * weights, metrics=[RECALL])
        lows.append(by_metric(result)[RECALL].difference.low)
    assert lows == pytest.approx([lows[0]] * 4)
