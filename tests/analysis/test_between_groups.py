"""The spread, gap and test of a breakdown, and conditions on its worst group."""

import json

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import fourfold as ff
from fourfold.present.charts import charts_of
from fourfold.stats import between_groups
from fourfold.stats.between_groups import Binomials, equality_p_value
from fourfold.stats.proportions import wilson


def tabled(matrices, by="site", **options):
    """A result from each group's TP, FP, FN and TN."""
    data = {
        "y": [1, 0, 1, 0] * len(matrices),
        "flag": [1, 1, 0, 0] * len(matrices),
        "n": np.ravel(list(matrices.values())),
        by: [name for name in matrices for _ in range(4)],
    }
    return ff.evaluate("y", y_pred="flag", frequency="n", by=by, data=data, **options)


def between(result, key="recall"):
    return next(one for one in result.model().between_groups if one.metric == key)


def scored(size=600, groups=4, **options):
    random = np.random.default_rng(0)
    y = random.random(size) < 0.4
    scores = 1 / (1 + np.exp(1 - 2 * y - random.normal(size=size)))
    return ff.evaluate(y, scores, by=np.arange(size) % groups, **options)


SITES = {"A": (900, 100, 100, 900), "B": (870, 150, 130, 850), "C": (860, 90, 140, 910)}


def test_mean_sd_and_gap_are_those_of_the_groups():
    result = scored(metrics=["f1", "log_loss", "lr_positive", "partial_auc@fpr=0.2"])
    assert len(result.model().between_groups) == 10
    for one in result.model().between_groups:
        values = [group.metrics[one.metric].value for group in result.model().groups]
        expected = np.mean(values), np.std(values, ddof=1), np.ptp(values)
        assert (one.mean, one.sd, one.gap.value) == pytest.approx(expected)
        assert (one.highest, one.lowest) == (np.argmax(values), np.argmin(values))
        assert 0 <= one.gap.low <= one.gap.value <= one.gap.high
        assert 0 < one.p_value <= 1


def test_two_large_groups_get_pearsons_test_and_newcombes_interval():
    found = between(tabled({name: SITES[name] for name in "AB"}))
    pearson = chi2_contingency([[900, 100], [870, 130]], correction=False).pvalue
    assert found.p_value == pytest.approx(pearson, rel=0.03)
    rise, fall = wilson(900, 100, 1.959964) - 0.9, 0.87 - wilson(870, 130, -1.959964)
    assert found.gap.high == pytest.approx(0.03 + np.hypot(rise, fall))
    assert found.gap.low == pytest.approx(0.002, abs=0.0015)


def test_the_lower_limit_allows_for_the_number_of_groups():
    pair = {"best": (900, 1, 100, 9), "worst": (800, 1, 200, 9)}
    many = pair | {f"g{i}": (850, 1, 150, 9) for i in range(100)}
    assert 0 < between(tabled(many)).gap.low < between(tabled(pair)).gap.low - 0.02


def test_one_weak_group_is_found_among_thousands_of_tiny_ones():
    tiny = {f"g{i}": (2 - (i % 50 == 0), 0, i % 50 == 0, 4) for i in range(3000)}
    assert between(tabled(tiny)).p_value > 0.05
    found = between(tabled(tiny | {"sound": (990, 0, 10, 4), "weak": (80, 0, 20, 4)}))
    assert found.p_value < 1e-6
    assert found.gap.low > 0


def test_contenders_give_the_limits_of_all_pairs(monkeypatch):
    quick = scored(20_000, 150).model().between_groups
    monkeypatch.setattr(between_groups, "_ALL_PAIRS_UP_TO", 1000)
    for a, b in zip(quick, scored(20_000, 150).model().between_groups, strict=True):
        assert (a.gap.low, a.gap.high) == pytest.approx((b.gap.low, b.gap.high), abs=1e-3)


def test_copies_of_a_subject_add_little():
    y = np.arange(400) % 2 == 0
    site, flags = np.arange(400) // 200, y ^ (np.arange(400) % np.repeat([7, 5], 200) == 0)
    once = between(ff.evaluate(y, y_pred=flags, by=site))
    copies = {"y_pred": flags.repeat(20), "by": site.repeat(20)}
    assert between(ff.evaluate(y.repeat(20), **copies)).p_value < 0.001
    clustered = ff.evaluate(y.repeat(20), **copies, cluster=np.arange(400).repeat(20))
    assert between(clustered).p_value == pytest.approx(once.p_value, abs=0.05)
    assert between(clustered).gap.method == "simultaneous+clusters"


def test_it_does_not_rest_on_the_chosen_kind_of_interval():
    chosen = scored(bootstrap=100, auc_interval="delong", proportion_interval="exact")
    assert chosen.model().between_groups == scored().model().between_groups


def test_an_infinite_ratio_and_a_single_group():
    found = between(tabled(SITES | {"D": (90, 0, 10, 9000)}, metrics="lr+"), "lr_positive")
    assert (found.gap.value, found.gap.high, found.highest) == (np.inf, np.inf, "D")
    assert 10 < found.gap.low < np.inf
    alone = tabled({"A": SITES["A"]})
    assert "fewer than two groups" in between(alone).gap.reason
    assert "Largest gap" not in str(alone)


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_a_group_of_a_few_rows_is_neither_named_nor_counted(tmp_path, suffix):
    result = tabled(SITES | {"hermit": (0, 0, 3, 1)})
    assert result.model().between_groups == tabled(SITES).model().between_groups
    text = result.save(tmp_path / f"r.{suffix}").read_text(encoding="utf-8")
    assert "Largest gap" in text
    assert "hermit" not in text


def test_it_is_saved_and_loaded(tmp_path):
    result = tabled(SITES | {None: (10, 5, 10, 50)})
    path = result.save(tmp_path / "r.json")
    first = json.loads(path.read_text())["models"][0]["between_groups"][0]
    assert (first["by"], first["metric"], first["gap"]["value"]) == ("site", "recall", 0.4)
    assert (first["highest"], first["lowest"], first["groups"]) == ("A", None, 4)
    loaded = ff.load(path)
    assert loaded.model().between_groups == result.model().between_groups
    assert str(loaded) == str(result)
    assert loaded.failures("recall.worst>=0.6") == result.failures("recall.worst>=0.6") != []
    assert result.to_dict(flat=True)["flag/between/site/recall/gap/value"] == 0.4
    assert result.to_frame(between_groups=True)["gap"][0] == 0.4


@pytest.mark.parametrize(
    ("by", "names", "is_named"),
    [
        ("sex", "FM", True),
        ("cv_fold", "12", False),
        ("評価日", ["2024-01-05", "2024-01-06"], False),
    ],
)
def test_fairness_is_named_only_for_groups_of_people(by, names, is_named):
    text = str(tabled(dict(zip(names, SITES.values(), strict=False)), by))
    assert "Flagged share" in text
    assert ("Equalised odds" in " ".join(text.split())) == is_named


def test_a_trend_is_in_time_order_and_breaks_at_an_empty_period():
    days = ["2024/12/30", "2024/12/31", "2025/1/2", "2025/1/3"]
    result = tabled(dict(zip(days, [*SITES.values(), SITES["A"]], strict=True)), "day")
    (chart,) = charts_of(result.evaluation, "trend")
    line, points = [series for series in chart.series if series.name is None][2:4]
    np.testing.assert_equal(line.x, [0, 1, np.nan, 3, 4, np.nan])
    assert points.hints[1].startswith("2024-12-31: 0.870 [")
    assert not charts_of(tabled(SITES).evaluation, "trend")


def test_the_worst_group_follows_the_metrics_direction():
    result = tabled(SITES)
    assert result.failures(["recall.worst>=0.86", "fpr.worst<=15%", "f1.5.worst>0.8"]) == []
    assert result.failures(["recall.worst>=0.88", "fpr.worst<0.15"]) == [
        'Failed: recall.worst>=0.88. For "flag" it is 0.86 in the group "C" of "site".'
        " One more group fails too.",
        'Failed: fpr.worst<0.15. For "flag" it is 0.15 in the group "B" of "site".',
    ]
    assert "0.8371" in result.failures("recall.worst.low>=0.85")[0]
    assert '"B"' in result.failures("predicted_positive_rate.worst<=0.5")[0]
    assert '"C"' in result.failures("predicted_positive_rate.worst>=0.5")[0]


def test_small_groups_are_skipped_and_named():
    result = tabled(SITES | {"D": (1, 10, 18, 10)})
    assert result.failures("recall.worst>=0.8") == []
    assert result.unchecked("recall.worst>=0.8")[0].endswith('lack 20 positives: "D".')
    assert '"D"' in result.failures("specificity.worst>=0.8")[0]
    assert result.unchecked(["specificity.worst>=0.8", "recall>=0.5"]) == []
    assert "none could be checked" in tabled({"D": (19, 0, 0, 50)}).failures("recall.worst>0")[0]


def test_every_breakdown_is_checked_and_an_undefined_value_fails():
    data = {"y": [1, 0] * 80, "p": [1, 0] * 60 + [0] * 40}
    data |= {"a": np.arange(160) // 2 % 2, "b": np.arange(160) // 120}
    (failure,) = ff.evaluate("y", y_pred="p", by=["a", "b"], data=data).failures("ppv.worst>0.5")
    assert failure.endswith('undefined in the group "1" of "b".')


def test_a_chosen_threshold_is_judged_by_its_held_out_estimate():
    assert "held-out" in scored(maximize="f1").failures("recall.worst>=0.99")[0]


@pytest.mark.parametrize(
    ("result", "condition", "words"),
    [
        (lambda: ff.evaluate([0, 1], [0.2, 0.8]), "recall.worst>=0.7", "needs groups"),
        (lambda: tabled(SITES), "auc.worst>=0.7", "scores"),
        (lambda: tabled(SITES), "recall.worst.high>=0.7", r"\.worst\.low"),
        (lambda: tabled(SITES), "f1.5.worst.low>=0.7", "metrics="),
        (scored, "partial_auc@fpr=0.1.worst>=0.7", "metrics="),
        (lambda: scored(require="recall.worst>=0.7"), "recall>0", "recall.worst"),
    ],
)
def test_a_condition_that_cannot_be_checked_stops(result, condition, words):
    with pytest.raises(ff.InputError, match=words):
        result().failures(condition)


def test_a_perfect_group_does_not_differ_from_one_that_shows_nothing():
    """The second group's interval is the whole range, so the first is the common share."""
    groups = Binomials(np.array([1, 0.1]), np.array([5.7, 0]), np.array([5.7, 0]), None)
    assert equality_p_value(groups, groups, overlap=1, allowance=1) == 1
