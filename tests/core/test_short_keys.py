"""Short keys must give the very order and ties that the whole scores have."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from fourfold import metrics
from fourfold.base.counts import Weights
from fourfold.base.rows import Rows
from fourfold.core import short_keys
from fourfold.core.keys import sorted_keys
from fourfold.core.quickest_order import _by_leading_bits
from fourfold.core.row_order import order_and_bounds, order_of
from tests.oracles import auc_by_pairs, average_precision_by_rows, close


def assert_in_order(labels, scores, actual):
    """The rows of one score may come in any order."""
    order = np.lexsort((actual, -scores))
    changes = np.diff(scores[order]) != 0
    within_ties = np.lexsort((labels.actual, -scores[order]))
    assert labels.actual[within_ties].tolist() == actual[order].tolist()
    assert changes.all() if labels.is_bound is None else (labels.is_bound[1:-1] == changes).all()


def with_neighbours(scores, random):
    """One row in a hundred is put on another's score, or within a few last bits of it."""
    moved, near = random.integers(len(scores), size=(2, len(scores) // 100))
    scores[moved] = scores[near] + np.spacing(scores[near]) * random.integers(-2, 3, len(near))
    return scores


SHAPES = {
    "probabilities": lambda z: 1 / (1 + np.exp(-z)),
    "logits": lambda z: z,
    "rare": lambda z: np.exp(3 * z - 20),
    "far from zero": lambda z: 1e9 + z,
    "all negative": lambda z: -np.exp(z),
    "clipped": lambda z: np.maximum(z, -2.5),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_that_share_a_key_are_settled(shape):
    random = np.random.default_rng(0)
    scores = with_neighbours(SHAPES[shape](random.normal(size=300_000)), random)
    actual = random.random(len(scores)) < 0.4
    labels = _by_leading_bits(Rows(scores, actual))
    assert_in_order(labels, scores, actual)
    order, is_bound = order_and_bounds(scores)
    assert (scores[order] == -np.sort(-scores)).all()
    assert (is_bound == labels.is_bound).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.round(2),
        lambda s: s[::2].repeat(2),  # which a sample of every so many rows does not show
        lambda s: np.append(s[1:], 1e300),
        lambda s: np.append(s[2:] * 1e307, [-1.7e308, 1.7e308]),
        lambda s: s * 0,
    ],
)
def test_crowded_scores_are_sorted_whole(change):
    random = np.random.default_rng(1)
    scores, actual = change(random.normal(size=20_000)), random.random(20_000) < 0.5
    assert _by_leading_bits(Rows(scores, actual)) is None
    assert metrics.roc_auc_score(actual, scores) == close(
        metrics.roc_auc_score(actual, scores, sample_weight=np.ones(len(scores)))
    )


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("stray", [None, 5, -1])  # a last bit, in the first or in the last stretch
def test_rounded_scores_are_counted_unless_a_slot_holds_two(stray, is_weighted):
    random = np.random.default_rng(2)
    scores, actual = random.normal(size=600_000).round(2), random.random(600_000) < 0.3
    weights = random.random(len(scores)) + 0.1 if is_weighted else None
    if stray is not None:
        scores[scores == 0.5] = 0.49
        scores[300_000], scores[stray] = 0.5, np.nextafter(0.5, 1)
    labels = _by_leading_bits(Rows(scores, actual, Weights.of(weights, None)))
    assert (labels is None) == (stray is not None)
    sweep = ff.Sweep.from_scores(actual, scores, sample_weight=weights)
    assert metrics.roc_auc_score(actual, scores, sample_weight=weights) == close(sweep.roc_auc)
    precision = metrics.average_precision_score(actual, scores, sample_weight=weights)
    assert precision == close(sweep.average_precision)


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8), st.randoms())
def test_any_floats_give_the_exact_areas(blocks, monkeypatch, pool, random):
    monkeypatch.setattr(short_keys, "_MOST_SHARED", random.choice([0, 10**6]))  # count, or sort
    pool += [np.nextafter(score, 0) for score in pool]
    scores = np.array([random.choice(pool) for _ in range(30)])
    actual = np.array([True, False, *(random.random() < 0.5 for _ in range(28))])
    for weights in (None, [random.choice([0.1, 1, 7]) for _ in range(30)]):
        auc = metrics.roc_auc_score(actual, scores, sample_weight=weights)
        assert auc == close(auc_by_pairs(actual, scores, weights))
        precision = metrics.average_precision_score(actual, scores, sample_weight=weights)
        assert precision == close(average_precision_by_rows(actual, scores, weights))


@pytest.mark.parametrize(
    ("scores", "auc"),
    [
        ([0.3, 0.1 + 0.2], 0),
        ([0.1 + 0.2, 0.3], 1),
        ([0.0, -0.0], 0.5),
        ([5e-324, 0.0], 1),
        ([np.inf, 1e308], 1),
        ([-np.inf, 0.0], 0),
        ([-np.inf, -np.inf], 0.5),
        ([2.0**-1022, 2.0**-1022 + 5e-324], 0),
        ([2.0**-1022, 2.0**-1022 - 5e-324], 1),
    ],
)
def test_the_last_bit_of_a_score_counts(scores, auc):
    assert metrics.roc_auc_score(np.array([1, 0]), np.array(scores)) == auc


@pytest.mark.parametrize("extremes", [(0, 1), (0, 0.99), (1e-300, 1), (0, 400), (-3, 3), (-1, 0)])
def test_keys_sorted_as_floats_are_ordinary_floats(extremes, monkeypatch):
    """A host that flushes tiny floats to zero, as PyTorch can, would otherwise erase labels."""
    sorted_arrays = []
    for module in ("keys", "row_order"):
        monkeypatch.setattr(f"fourfold.core.{module}.sort_keys", sorted_arrays.append)
    scores = np.array([*extremes, *extremes, 0.0, -0.0][: 6 if extremes[0] <= 0 else 4], float)
    sorted_keys(scores, np.arange(len(scores)) >= 2, lower_is_positive=False)
    order_of(scores, lower_is_positive=False)
    assert [keys.dtype for keys in sorted_arrays] == [np.float64, np.float64]
    for keys in sorted_arrays:
        assert np.isfinite(keys).all()
        assert (abs(keys) >= np.finfo(float).smallest_normal).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("rows", [3000, 20_000, 300_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_to_order_gives_the_same_areas(shape, rows, dtype):
    random = np.random.default_rng(3)
    scores = with_neighbours(SHAPES[shape](random.normal(size=rows)).astype(dtype), random)
    actual = random.random(rows) < 0.3
    ranks = np.unique(scores, return_inverse=True)[1]  # whole numbers take none of these ways
    for weights in (None, random.exponential(size=rows)):
        sweep = ff.Sweep.from_scores(actual, ranks, sample_weight=weights)
        assert metrics.roc_auc_score(actual, scores, sample_weight=weights) == close(sweep.roc_auc)
        precision = metrics.average_precision_score(actual, scores, sample_weight=weights)
        assert precision == close(sweep.average_precision)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, 1e300])
def test_an_array_of_weights_is_checked_to_its_last_row(blocks, bad):
    actual, scores = np.arange(20) % 2, np.arange(20.0)
    with pytest.raises(ff.InputError):
        metrics.roc_auc_score(actual, scores, sample_weight=np.append(np.ones(19), bad))


def test_scores_are_checked_to_their_last_row(blocks):
    with pytest.raises(ff.InputError):
        metrics.roc_auc_score(np.arange(20) % 2, np.append(np.arange(19.0), np.nan))
