import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.stats import ks_2samp
from sklearn import metrics as sklearn

import fourfold as ff
from fourfold import metrics, threads
from fourfold.base import tuning
from tests.oracles import assert_same, auc_by_pairs, average_precision_by_rows, cells_at, close

Y = [0, 1, 0, 1, 1, 0]
S = np.array([0.1, 0.8, 0.6, 0.4, 0.9, 0.2])
inf = math.inf
sweep_of = ff.Sweep.from_scores


@pytest.mark.parametrize(
    ("labels", "scores", "weights", "auc", "precision"),
    [
        (Y, S, None, 8 / 9, 11 / 12),
        ([1, 1, 1, 0, 0, 0], [0.9, 0.6, 0.2, 0.1, 0.2, 0.7], None, 13 / 18, 34 / 45),
        ([1, 0, 1, 0, 1, 0], [0.7, 0.3, 0.3, 0.7, 0.9, 0.1], None, 7 / 9, 34 / 45),
        ([1, 0, 0, 1], [0.8, 0.8, 0.8, 0.2], None, 1 / 4, 5 / 12),
        ([1] + [0] * 9, [0.3] * 10, None, 1 / 2, 1 / 10),
        ([0, 1, 0, 1], [0.9, 0.7, 0.5, 0.3], [0, 1, 1, 2], 1 / 3, 5 / 6),
        (Y, [-inf, inf, inf, 0.4, -inf, 0.2], None, 5 / 9, 5 / 9),
        (Y, S * 1e-60, None, 8 / 9, 11 / 12),
        (Y, [41, 48, 46, 44, 49, 42], None, 8 / 9, 11 / 12),
        (Y, [2**53 + n for n in (1, 8, 6, 4, 9, 2)], None, 8 / 9, 11 / 12),
        (Y, -S, None, 1 / 9, 37 / 90),
        ([1, 0], [-0.0, 0.0], None, 1 / 2, 1 / 2),
        ([1, 0, 0], [5e-324, 0.0, -1e300], None, 1, 1),
        ([0, 0], [0.1, 0.2], None, math.nan, math.nan),
        ([1, 1], [0.1, 0.2], None, math.nan, 1),
    ],
)
def test_known_answers(blocks, labels, scores, weights, auc, precision):
    sweep = sweep_of(labels, scores, sample_weight=weights)
    assert (sweep.roc_auc, sweep.average_precision) == close((auc, precision))


@st.composite
def rows(draw):
    """Labels, scores of any type with ties and extremes, and perhaps weights."""
    dtype = np.dtype(
        draw(st.sampled_from(["f2", "f4", "f8", "f8", "i1", "i4", "i8", "u1", "u8", "?"]))
    )
    limits = draw(st.sampled_from([{}, {"min_value": 0}, {"min_value": -8, "max_value": 8}]))
    options = {"allow_nan": False, **limits} if dtype.kind == "f" else {}
    pool = draw(st.lists(arrays.from_dtype(dtype, **options), min_size=1, max_size=12))
    if dtype.kind == "f":  # neighbours, which only the last bit tells apart
        pool += [np.nextafter(value, dtype.type(0)) for value in pool[:3]]
    size = draw(st.integers(1, 30))
    scores, labels, weights = (
        draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))
        for values in (pool, [0, 1], [0, 0.1, 1, 2.5, 7])
    )
    weights[0] = 1
    return np.array(labels), np.array(scores, dtype), draw(st.sampled_from([None, weights]))


@given(rows(), st.booleans())
def test_ranking_is_exact(blocks, rows, lower):
    labels, scores, weights = rows
    sweep = sweep_of(labels, scores, sample_weight=weights, lower_is_positive=lower)
    sign = -1 if lower else 1
    ranked = [sign * score for score in scores.tolist()]
    assert sweep.roc_auc == close(auc_by_pairs(labels, ranked, weights))
    assert sweep.average_precision == close(average_precision_by_rows(labels, ranked, weights))
    table = sweep.table()
    present = {s for s, w in zip(ranked, weights or [1] * len(ranked), strict=True) if w}
    assert [sign * t for t in table["threshold"][1:].tolist()] == sorted(present, reverse=True)
    for place, threshold in enumerate(table["threshold"].tolist()[1:], 1):
        expected = close(tuple(map(float, cells_at(labels, ranked, sign * threshold, weights))))
        assert tuple(table[cell][place] for cell in ("tp", "fp", "fn", "tn")) == expected
        assert tuple(sweep.at(threshold).cells) == expected


@given(rows(), st.randoms())
def test_row_order_and_batches_change_nothing(blocks, rows, random):
    labels, scores, weights = rows
    order = np.array(random.sample(range(len(labels)), len(labels)))
    batches = np.split(order, sorted(random.choices(range(len(labels) + 1), k=3)))
    total = sum(
        sweep_of(labels[b], scores[b], sample_weight=weights and np.take(weights, b))
        for b in batches
    )
    whole = sweep_of(labels, scores, sample_weight=weights)
    got, expected = (
        ff.evaluate_counts(s).to_dict() for s in (pickle.loads(pickle.dumps(total)), whole)
    )
    for result in (got, expected):  # a flat likelihood leaves the fit to rounding
        result["models"][0].pop("calibration", None)
    assert_same(got, expected, 1e-7)


@given(rows())
def test_frequency_repeats_rows_and_classes_swap(rows):
    labels, scores, _ = rows
    times = np.arange(len(labels)) % 3 + (np.arange(len(labels)) == 0)
    counted, repeated = (
        sweep_of(labels, scores, frequency=times),
        sweep_of(labels.repeat(times), scores.repeat(times)),
    )
    assert counted.row_totals == repeated.row_totals
    for key, column in counted.table("mcc").items():
        np.testing.assert_array_equal(column, repeated.table("mcc")[key])
    assert sweep_of(labels, scores, frequency=times, pos_label=0).roc_auc == close(
        1 - counted.roc_auc
    )


@pytest.mark.parametrize(
    "size", [4096, 4097, tuning.BLOCK_ROWS, tuning.BLOCK_ROWS + 1, 2**18 - 1, 2**18 + 1]
)
@pytest.mark.parametrize("kind", ["probabilities", "logits", "ties", "weights", "crowded"])
def test_both_sides_of_every_size_that_changes_the_path(size, kind):
    random = np.random.default_rng(size)
    labels = (random.random(size) < 0.3).astype(np.int64)
    logits = random.normal(size=size) + labels
    scores = {
        "probabilities": (1 / (1 + np.exp(-logits))).astype(np.float32),
        "ties": logits.round(1),
        "crowded": 1 + logits * 1e-12,
    }.get(kind, logits)
    weights = random.random(size) if kind in ("weights", "crowded") else None
    for name in ("roc_auc_score", "average_precision_score"):
        ours = getattr(metrics, name)(labels, scores, sample_weight=weights)
        # From version 1.10, scikit-learn sums in float32 if the scores are.
        theirs = getattr(sklearn, name)(labels, scores.astype(float), sample_weight=weights)
        assert ours == close(theirs)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    labels, scores = random.random(300_000) < 0.4, random.random(300_000)
    results = []
    for count in (1, 4):
        monkeypatch.setattr(threads, "THREADS", count)
        results.append(ff.evaluate(labels, scores, sample_weight=scores, bootstrap=100).to_dict())
    assert results[0] == results[1]


def test_thresholds():
    assert sweep_of([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.7]).at(0.5).recall == 1
    assert sweep_of([1, 0], np.float32([0.7, 0.1])).at(0.7).tp == 1  # float32(0.7) < 0.7
    assert sweep_of([1, 0], np.float16([0.7, 0.1])).at(1e300).tp == 0
    big = sweep_of([1, 0], [2**53 + 1, 2**53])
    assert [big.at(t).cells[:2] for t in (2**53 + 1, 2.0**53, 2**70, -inf)] == [
        (1, 0),
        (1, 1),
        (0, 0),
        (1, 1),
    ]
    assert sweep_of([1, 0], [3, 2]).at(2.5).cells == (1, 0, 0, 1)
    lower = sweep_of(Y, -S, lower_is_positive=True)
    assert (lower.at(-0.4).tp, lower.at("<-0.9").tp) == (3, 0)
    for bad in (math.nan, "high", None, ">0.5"):
        with pytest.raises(ff.InputError, match="threshold"):
            lower.at(bad)


def test_curves_start_by_flagging_nothing():
    sweep = sweep_of([1, 0, 1, 0], [1, 1, 0.4, 0.2])
    assert [list(c) for c in sweep.roc_curve()] == [
        [0, 0.5, 0.5, 1],
        [0, 0.5, 1, 1],
        [1, 1, 0.4, 0.2],
    ]
    assert list(sweep.precision_recall_curve().precision) == close([math.nan, 1 / 2, 2 / 3, 1 / 2])
    assert list(sweep.det_curve().fnr) == [1, 0.5, 0, 0]


def test_partial_auc(blocks):
    sweep = sweep_of([1, 1, 0, 0, 1, 0], [0.9, 0.6, 0.6, 0.4, 0.3, 0.1])
    assert sweep.partial_auc(1 / 4) == close(11 / 96)
    assert sweep.partial_auc(1 / 4, standardized=True) == close(29 / 42)
    assert sweep.partial_auc(1) == close(sweep.roc_auc)
    with pytest.raises(ff.InputError, match="max_fpr"):
        sweep.partial_auc(0)


def test_gini_ks_and_losses(blocks):
    random = np.random.default_rng(0)
    labels, scores = random.random(200) < 0.4, random.random(200).round(2)
    sweep = sweep_of(labels, scores)
    assert sweep.gini == close(2 * auc_by_pairs(labels, scores) - 1)
    assert sweep.ks == close(ks_2samp(scores[labels], scores[~labels]).statistic)
    assert sweep.brier == close(sklearn.brier_score_loss(labels, scores))
    assert sweep.log_loss == close(sklearn.log_loss(labels, scores))
    with pytest.raises(ff.InputError, match="probabilities"):
        _ = sweep_of(labels, scores * 2).brier


def test_a_long_running_total():
    total = sweep_of([], [])
    for _ in range(3000):
        total += sweep_of(Y, S.astype(np.float32))
    assert pickle.loads(pickle.dumps(total)).roc_auc == close(8 / 9)
    assert total.at(0.5).cells == (6000, 3000, 3000, 6000)
    assert math.isnan(sweep_of([], []).roc_auc)


def test_weighted_and_plain_batches_mix():
    total = sweep_of(Y, S) + sweep_of(Y, S[::-1], sample_weight=[2.0] * 6)
    assert total.roc_auc == close(auc_by_pairs(Y * 2, [*S, *S[::-1]], [1] * 6 + [2] * 6))


@pytest.mark.parametrize(
    ("scores", "options", "problem"),
    [
        (S, {"pos_label": 0}, "positive labels"),
        (S, {"lower_is_positive": True}, "directions"),
        (S.astype(np.float32), {}, "score types"),
    ],
)
def test_unlike_sweeps_do_not_add(scores, options, problem):
    with pytest.raises(ff.InputError, match=problem):
        sweep_of(Y, S) + sweep_of(Y, scores, **options)


def test_batches_are_checked_and_counted_as_one_call_would_be():
    a, b = (sweep_of(["spam", other], [0.9, 0.1], pos_label="spam") for other in ("ham", "eggs"))
    for first, second in ((a, b), (sweep_of([1, 0], [0.9, 0.1]), sweep_of([1, -1], [0.9, 0.1]))):
        with pytest.raises(ff.InputError, match="more than two labels"):
            first + second
    gappy = sweep_of([*Y, 1], [*S, None], drop_missing=True)
    result = ff.evaluate_counts(gappy + gappy)
    assert (result.data.rows, result.data.dropped, result.notes[0].code) == (12, 2, "dropped")
    options = {"pos_label": 1, "one_vs_rest": True}
    rows = [([3], [5]), ([1], [1]), ([4], [1])]
    assert sum(ff.ConfusionMatrix.from_predictions(*r, **options) for r in rows).cells == (
        1,
        1,
        0,
        1,
    )
