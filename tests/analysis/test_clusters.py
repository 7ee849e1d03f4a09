"""Rows of one subject, in every interval, test and resample."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import norm

import fourfold as ff
from fourfold.base.rows import Rows
from fourfold.core.ranking import Ranking
from fourfold.stats.cluster_curve import CurveSteps
from fourfold.stats.cluster_sums import Clusters
from fourfold.stats.thinning import thinned_curve


def study(seed=0, subjects=60, digits=6):
    random = np.random.default_rng(seed)
    subject = np.arange(subjects).repeat(random.integers(1, 8, subjects))

    def noise():
        return random.normal(size=subjects)[subject] + random.normal(size=len(subject))

    label, shared = noise() > 0.3, noise()
    table = {name: expit(shared + noise() + 3 * label - 1.7).round(digits) for name in "ab"}
    weight, site = random.uniform(0.5, 2, len(subject)), random.integers(3, size=len(subject))
    return table | {"who": subject, "label": label, "weight": weight, "site": site}


def limits(result):
    """Every number that clusters could change."""
    found = []
    for model in result.models:
        for metrics in (model.metrics, *(group.metrics for group in model.groups)):
            found += [[one.value, one.low, one.high] for one in metrics.values()]
        if model.curves and (fit := model.curves.calibration):
            found += [[one.value, one.low, one.high] for one in (fit.slope, fit.intercept)]
            found += np.transpose(fit.curve.observed[:3]).tolist()
    found += [[c.p_value, c.difference.low, c.difference.high] for c in result.comparisons]
    return np.array(found)


def obuchowski(label, who, *scores):
    """Each AUC, and their covariances, from every pair of rows."""
    names, m, n = np.unique(who), label.sum(), (~label).sum()
    with_positives, with_negatives = len(set(who[label])), len(set(who[~label]))
    areas, tens, ones = [], [], []
    for score in scores:
        wins = (np.sign(score[label][:, None] - score[~label]) + 1) / 2
        areas.append(wins.mean())
        of_positives, of_negatives = wins.mean(1) - areas[-1], wins.mean(0) - areas[-1]
        tens.append([of_positives[who[label] == i].sum() for i in names])
        ones.append([of_negatives[who[~label] == i].sum() for i in names])
    tens, ones = np.array(tens), np.array(ones)
    s10 = with_positives / (with_positives - 1) / m * tens @ tens.T
    s01 = with_negatives / (with_negatives - 1) / n * ones @ ones.T
    s11 = len(names) / (len(names) - 1) * tens @ ones.T
    return areas, s10 / m + s01 / n + (s11 + s11.T) / (m * n)


@pytest.mark.parametrize(("subjects", "digits"), [(30, 1), (30, 6), (700, 6)])
def test_delong_becomes_obuchowski(subjects, digits, blocks):
    table = study(1, subjects, digits)
    options = {"cluster": "who", "auc_interval": "delong", "by": "site"}
    result = ff.evaluate("label", ["a", "b"], data=table, **options)
    (a, b), covariance = obuchowski(table["label"], table["who"], table["a"], table["b"])
    auc, z = result.metric("auc", "a"), norm.isf(0.025)
    assert (auc.low, auc.method) == (pytest.approx(a - z * covariance[0, 0] ** 0.5), "obuchowski")
    error = (covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]) ** 0.5
    test = result.comparisons[0]
    assert (test.p_value, test.test) == (
        pytest.approx(2 * norm.sf(abs(a - b) / error)),
        "obuchowski",
    )
    assert test.difference.high == pytest.approx(a - b + z * error)
    rows = table["site"] == 1
    (a,), covariance = obuchowski(*(table[name][rows] for name in ("label", "who", "a")))
    low = result.model("a").groups[1].metrics["roc_auc"].low
    assert low == pytest.approx(a - z * covariance[0, 0] ** 0.5)


def test_the_products_along_a_curve_are_those_of_each_threshold():
    table = study(digits=1)
    rows = Rows(table["a"], table["label"])
    curve = thinned_curve(Ranking.of(rows), None)
    sums = CurveSteps(curve.scores[1:], False, {}, None).sums(rows, Clusters.of(table["who"]))
    for threshold, products in zip(curve.scores[1:], sums.products[1:], strict=True):
        flagged, ill = table["a"] >= threshold, table["label"]
        masks = flagged & ill, flagged & ~ill, ~flagged & ill, ~flagged & ~ill
        cells = np.array([np.bincount(table["who"], mask) for mask in masks])
        assert products == pytest.approx(cells @ cells.T)


def test_single_rows_give_the_results_of_independent_rows():
    table = study()
    table["who"] = np.arange(len(table["who"]))
    options = {"data": table, "by": "site", "sample_weight": "weight"}
    plain = limits(ff.evaluate("label", ["a", "b"], **options))
    alone = limits(ff.evaluate("label", ["a", "b"], cluster="who", **options))
    np.testing.assert_array_equal(alone, plain)
    table["who"][0] = 1
    one_pair = limits(ff.evaluate("label", ["a", "b"], cluster="who", **options))
    np.testing.assert_allclose(one_pair, plain, rtol=0.05, atol=0.02)


@pytest.mark.parametrize("options", [{}, {"sample_weight": "weight"}, {"prevalence": 0.2}])
def test_copies_of_every_row_add_next_to_nothing(options):
    table = study(subjects=400)
    table["who"] = np.arange(len(table["who"]))
    copies = {name: np.tile(column, 8) for name, column in table.items()}
    once, again = (
        limits(ff.evaluate("label", ["a", "b"], data=data, cluster="who", by="site", **options))
        for data in (table, copies)
    )
    once, again = np.array([once, again])[:, once[:, 2] > once[:, 1]]
    ratios = (again[:, 2] - again[:, 1]) / (once[:, 2] - once[:, 1])
    # A rate with one or two mistakes cannot show that the copies are exact, and gains a little.
    assert np.quantile(ratios, [0.05, 0.95]) == pytest.approx([1, 1], abs=0.1)
    assert ratios.min() > 0.7 and ratios.max() < 1.15


@pytest.mark.parametrize(
    "options", [{"maximize": "f1"}, {"bootstrap": 200}, {"require": "recall>=0.7"}]
)
def test_neither_the_ids_nor_the_order_of_the_rows_matter(options):
    table = study(digits=1)
    order = np.random.default_rng(0).permutation(len(table["who"]))
    other = {name: column[order] for name, column in table.items()}
    other["who"] = [f"p{997 - who}" for who in other["who"]]
    a, b = (
        ff.evaluate("label", ["a", "b"], data=data, cluster="who", by="site", **options)
        for data in (table, other)
    )
    np.testing.assert_allclose(limits(a), limits(b), rtol=1e-9, atol=1e-12)


def test_a_frequency_is_more_rows_of_the_same_subject():
    table = study()
    times = np.arange(len(table["who"])) % 3 + 1
    options = {"cluster": "who", "by": "site", "maximize": "youden"}
    counted = ff.evaluate("label", ["a", "b"], data=table, frequency=times, **options)
    copies = {name: column.repeat(times) for name, column in table.items()}
    repeated = ff.evaluate("label", ["a", "b"], data=copies, **options)
    np.testing.assert_allclose(limits(counted), limits(repeated), rtol=1e-9, atol=1e-12)


def test_a_prediction_has_the_intervals_of_the_score_that_it_was_cut_from():
    table = study()
    table["cut"] = table["a"] >= 0.5
    result = ff.evaluate("label", "a", y_pred="cut", data=table, cluster="who")
    for key, estimate in result.model("cut").metrics.items():
        assert estimate.low == pytest.approx(result.metric(key, "a").low)
        assert estimate.method.endswith("+clusters")


def test_the_bootstrap_and_the_folds_draw_whole_subjects():
    table = study(subjects=100)
    table["who"] = np.arange(len(table["who"]))
    copies = {name: np.tile(column, 10) for name, column in table.items()}
    once, again = (
        ff.evaluate("label", "a", data=data, cluster="who", bootstrap=1000, maximize="youden")
        for data in (table, copies)
    )
    for key in ("roc_auc", "recall", "brier"):
        a, b = once.metric(key), again.metric(key)
        assert b.method.startswith("bootstrap+clusters")
        assert b.high - b.low == pytest.approx(a.high - a.low, rel=0.2)
    fall, usual = (
        r.model().optimism.recall + r.model().optimism.specificity for r in (again, once)
    )
    assert fall == pytest.approx(usual, rel=0.5)


def test_copies_do_not_buy_a_promise():
    table = study(seed=2, subjects=100)
    table["who"] = np.arange(len(table["who"]))
    copies = {name: np.tile(column, 10) for name, column in table.items()}
    once, again, as_rows = (
        ff.choose_threshold("label", "a", data=data, cluster=cluster, require="recall>=0.8")
        for data, cluster in ((table, None), (copies, "who"), (copies, None))
    )
    assert again.confusion.recall == pytest.approx(once.confusion.recall, abs=0.012)
    assert as_rows.confusion.recall < once.confusion.recall - 0.02


def test_a_breakdown_by_the_subject_describes_each_one_by_its_rows():
    table = study()
    table["who"] //= 5
    clustered, plain = (
        ff.evaluate("label", "a", data=table, by="who", cluster=cluster)
        for cluster in ("who", None)
    )
    assert clustered.metric("recall").low < plain.metric("recall").low
    for ours, theirs in zip(clustered.model().groups, plain.model().groups, strict=True):
        assert ours.metrics == theirs.metrics


def test_independent_samples_are_not_independent_rows():
    table = study()
    table["patient_id"] = table.pop("who")
    for of_rows, subjects in ((False, 60), (True, None)):
        earlier = ff.evaluate("label", "a", data=table, independent=of_rows)
        result = ff.evaluate("label", "b", data=table, baseline=earlier, independent=True)
        assert result.data.clusters == subjects
        assert result.comparisons[0].difference.low < 0


@pytest.mark.parametrize("options", [{"by": "site"}, {"require": "recall>=0.8", "prevalence": 0.1}])
def test_the_disk_gives_the_same_limits(options, tmp_path):
    pl.DataFrame(study(subjects=5000)).sample(fraction=1, shuffle=True, seed=0).write_parquet(
        path := tmp_path / "rows.parquet"
    )
    memory, disk = (
        ff.evaluate("label", ["a", "b"], data=path, cluster="who", memory=size, **options)
        for size in (None, "1MB")
    )
    for ours, theirs in zip(disk.models, memory.models, strict=True):
        groups = zip([ours, *ours.groups], [theirs, *theirs.groups], strict=True)
        for found, expected in (
            (a.metrics[key], b.metrics[key]) for a, b in groups for key in a.metrics
        ):
            assert (found.low, found.high) == pytest.approx((expected.low, expected.high), rel=1e-9)


def test_copies_of_subjects_without_a_miss_say_no_more_than_the_subjects():
    label = np.repeat([1, 0], 25)
    predicted = np.where(np.arange(50) < 30, 1, 0)
    once = ff.evaluate(label, predicted).metric("recall")
    copies = ff.evaluate(label.repeat(8), predicted.repeat(8), cluster=np.arange(50).repeat(8))
    assert once.value == 1
    assert once.low - 0.02 < copies.metric("recall").low <= once.low


def test_choose_threshold_bootstraps_whole_subjects_as_evaluate_does():
    options = {"data": study(), "cluster": "who", "bootstrap": 100, "maximize": "f1"}
    chosen = ff.choose_threshold("label", "a", **options)
    assert chosen.metrics["recall"].method == "bootstrap+clusters+held_out"
    assert chosen.metrics == ff.evaluate("label", "a", **options).model().threshold.metrics


def test_a_bootstrap_of_subjects_changes_no_comparison_with_a_saved_baseline():
    old = ff.evaluate("label", "a", data=study(1), cluster="who", bootstrap=100)
    options = {"data": study(), "cluster": "who", "baseline": old, "independent": True}
    redrawn, usual = (ff.evaluate("label", "b", **options, bootstrap=n) for n in (100, None))
    assert redrawn.metric("recall").method == "bootstrap+clusters"
    assert [c.difference for c in redrawn.comparisons] == [c.difference for c in usual.comparisons]
    assert {c.test for c in usual.comparisons} == {"mover+clusters"}


def test_choose_threshold_refuses_to_bootstrap_subjects_on_disk(tmp_path):
    pl.DataFrame(study(subjects=10_000)).write_parquet(path := tmp_path / "rows.parquet")
    with pytest.raises(ff.InputError, match="bootstrap resamples all the rows"):
        ff.choose_threshold("label", "a", data=path, cluster="who", bootstrap=100, memory="1MB")


def test_a_score_that_is_perfectly_backwards_has_limits_in_no_unit_of_weight():
    table = study(subjects=150)
    scores, found = table["a"] - 30 * table["label"], []
    for unit in (1, 3, 7, 10):
        options = {"cluster": table["who"], "sample_weight": unit * table["weight"]}
        auc = ff.evaluate(table["label"], scores, threshold=0, **options).metric("auc")
        assert auc.value == 0
        found.append(auc.high)
    assert found == pytest.approx([found[0]] * 4, rel=1e-9)


def test_a_promise_at_even_odds_is_what_was_observed():
    table = study(subjects=400)
    options = {"data": table, "cluster": "who", "require": "recall>=0.8"}
    at_half, nearly = (
        ff.choose_threshold("label", "a", confidence=level, **options) for level in (0.5, 0.501)
    )
    assert at_half.value == nearly.value


def test_scores_of_zero_leave_the_folds_free_of_the_order_of_rows():
    table = study(subjects=120)
    scores = (table["a"] - 0.3).clip(0).round(1)
    forwards, backwards = (
        ff.choose_threshold(table["label"][at], scores[at], cluster=table["who"][at].astype(str))
        for at in (slice(None), slice(None, None, -1))
    )
    assert forwards.held_out == pytest.approx(backwards.held_out)


def test_a_few_misses_among_a_billion_rows_keep_their_design_effect():
    random, missed = np.random.default_rng(0), np.arange(12)
    actual, who = np.arange(2000) < 1000, random.integers(30, size=2000)
    scores, times = np.where(actual, 0.9, 0.1), np.full(2000, 500_000)
    scores[missed], who[missed], times[missed] = 0.1, missed // 2, 1
    options = {"cluster": who, "frequency": times, "sample_weight": random.uniform(1, 2, 2000)}
    of_scores = ff.evaluate(actual, scores, **options).metric("fnr")
    of_labels = ff.evaluate(actual, y_pred=scores > 0.5, **options).metric("fnr")
    assert of_scores.high == pytest.approx(of_labels.high, rel=1e-6)


def test_many_negatives_a_cluster_do_not_drown_a_good_auc_of_rare_positives():
    random = np.random.default_rng(0)
    actual, who = random.random(100_000) < 0.001, random.integers(80, size=100_000)
    scores = random.normal(size=100_000) + 3 * actual
    alone, clustered = (
        ff.evaluate(actual, scores, threshold=2, **options).metric("auc")
        for options in ({}, {"cluster": who})
    )
    assert alone.low - 0.03 < clustered.low < alone.low
