import numpy as np
import pytest
from scipy.special import ndtri

import fourfold as ff
from tests.oracles import close
from tests.stats.samples import codes, limits, sample


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"prevalence": 0.05}, {"lower_is_positive": True, "auc_interval": "delong"}]
)
def test_a_group_gets_what_it_would_get_alone(options, weighted, digits, blocks):
    actual, scores, _ = sample(200, digits=digits)
    site = np.random.default_rng(1).permutation(np.arange(5).repeat([1, 3, 16, 60, 120]))
    weights = np.random.default_rng(2).lognormal(size=200) if weighted else np.ones(200)

    def evaluated(rows, **more):
        more |= {"sample_weight": weights[rows]} if weighted else {}
        return ff.evaluate(actual[rows], scores[rows], threshold=0.4, **options, **more).model()

    groups = evaluated(slice(None), by=site).groups
    assert [group.rows for group in groups] == [1, 3, 16, 60, 120]
    for group in groups:
        alone = evaluated(site == group.value)
        assert group.confusion.cells == close(alone.confusion.cells)
        for key, own in alone.metrics.items():
            found = group.metrics[key]
            assert (found.value, *limits(found)) == close((own.value, *limits(own)), 1e-7), key


def test_groups_share_a_chosen_threshold():
    actual, scores, _ = sample()
    model = ff.evaluate(actual, scores, maximize="f1", by=np.arange(120) % 3).model()
    assert sum(group.confusion for group in model.groups) == model.confusion
    assert model.groups[0].metrics["recall"].method == "wilson+held_out"


def test_one_class_is_undefined_and_a_missing_value_is_a_group():
    result = ff.evaluate([1, 1, 0, 1], [0.9, 0.2, 0.3, 0.8], by=["a", "a", None, None])
    first, missing = result.model().groups
    assert np.isnan(first.metrics["roc_auc"].value) and first.metrics["roc_auc"].reason
    assert (missing.value, missing.metrics["roc_auc"].value) == (None, 1)


def sites(missed, positives):
    """One site for each count of missed positives."""
    rows = [(site, n) for site, fn in enumerate(missed) for n in (positives - fn, fn, positives)]
    site, times = np.transpose(rows)
    labels, predicted = [1, 1, 0] * len(missed), [1, 0, 0] * len(missed)
    return ff.evaluate(labels, y_pred=predicted, frequency=times, by={"site": site})


def test_a_clearly_worse_group_is_named():
    result = sites([10, 10, 45, 10], 100)
    assert result.model().breakdowns[0].weak == {2: ("recall",)}
    assert "0.55" in str(result.notes[codes(result).index("weak_groups")].message)


def test_the_same_gap_is_not_enough_among_many_groups():
    assert "weak_groups" in codes(sites([22] + [10] * 4, 100))
    assert "weak_groups" not in codes(sites([22] + [10] * 400, 100))


def test_a_sure_but_small_gap_is_not_named():
    assert "weak_groups" not in codes(sites([100_000, 110_000], 1_000_000))


def note_text(result, code):
    return " ".join(str(note.message) for note in result.notes if note.code == code)


def test_many_times_the_false_alarms_is_named_although_the_gap_is_small():
    counts = [900, 100, 495, 98_505, 900, 100, 4554, 94_446]
    result = ff.evaluate(
        [1, 1, 0, 0] * 2, y_pred=[1, 0, 1, 0] * 2, frequency=counts, by=list("AAAABBBB")
    )
    groups = result.to_dict()["models"][0]["groups"]
    assert [group["clearly_worse"] for group in groups] == [[], ["specificity"]]
    assert "4.6%, against 0.5%" in note_text(result, "weak_groups")


def test_groups_without_a_mistake_are_not_named():
    assert "weak_groups" not in codes(sites([0, 0, 0], 1000))


def scored_sites(aucs, **options):
    site, actual = np.arange(len(aucs)).repeat(1000), np.arange(1000 * len(aucs)) % 2 == 0
    gaps = np.sqrt(2) * ndtri(aucs)
    scores = np.random.default_rng(0).normal(size=len(site)) + gaps[site] * actual
    return ff.evaluate(actual, scores, by=site, **options)


@pytest.mark.parametrize("options", [{}, {"auc_interval": "delong"}, {"bootstrap": 1000}])
def test_a_group_with_a_lower_auc_is_named(options):
    # The threshold flags every row, so that only the ranking can show it.
    result = scored_sites([0.79, 0.64, 0.79], threshold=-9, **options)
    assert result.model().breakdowns[0].weak == {1: ("roc_auc",)}
    assert "ROC AUC is clearly worse" in note_text(result, "weak_groups")


def test_groups_are_not_held_to_an_auc_that_comes_from_telling_them_apart():
    random, site = np.random.default_rng(0), np.arange(4).repeat(2000)
    actual = random.random(len(site)) < np.array([0.05, 0.3, 0.7, 0.95])[site]
    scores = random.normal(size=len(site)) + 0.5 * actual + 3 * site
    model = ff.evaluate(actual, scores, by=site).model()
    assert model.metrics["roc_auc"].value > model.breakdowns[0].estimates["roc_auc"].high.max()
    assert not any("roc_auc" in keys for keys in model.breakdowns[0].weak.values())


def test_groups_too_small_to_check_are_named():
    actual, scores, _ = sample(300)
    site = np.repeat(["large", "tiny"], [290, 10])
    result = ff.evaluate(actual, {"a": scores, "b": scores}, by=site)
    assert codes(result).count("small_groups") == 1
    assert '20 positives or negatives: "tiny".' in note_text(result, "small_groups")
    assert "small_groups" not in codes(ff.evaluate(actual, scores, by=np.arange(300) % 2))


def test_a_few_badly_ranked_rows_do_not_single_out_one_of_many_good_groups():
    actual = np.arange(500_000) % 2 == 0
    scores = np.random.default_rng(0).normal(size=len(actual)) + 4.4 * (actual - 0.5)
    scores[0] = -9  # one positive of the first group, below all the negatives
    result = ff.evaluate(actual, scores, threshold=-9, by=np.arange(len(actual)) // 100)
    assert result.model().breakdowns[0].estimate("roc_auc", 0).value < 0.99
    assert "weak_groups" not in codes(result)
