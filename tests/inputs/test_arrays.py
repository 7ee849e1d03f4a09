import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from fourfold.metrics import roc_auc_score

Y = [0, 1, 0, 1, 1, 0]
S = [0.1, 0.8, 0.6, 0.4, 0.9, 0.2]
WORDS = ["yes" if y else "no" for y in Y]
BIG = [2**53 + n for n in (1, 8, 6, 4, 9, 2)]


class Tensor:
    """Like PyTorch's, it refuses to be an array until it is detached."""

    dtype = "float32"

    def __init__(self, values):
        self.values = values

    def detach(self):
        return self

    def cpu(self):
        return np.array(self.values)


def auc(*arguments, **options):
    return ff.evaluate(*arguments, **options).metric("roc_auc").value


@pytest.mark.parametrize(
    "labels",
    [
        tuple(Y),
        np.array(Y, bool),
        np.array(Y, float),
        np.array(Y, ">i4"),
        np.array(Y, np.int8) * 2 - 1,
        np.array(Y)[:, None],
        np.array(WORDS),
        np.array(WORDS, "S"),
        np.array(WORDS, np.dtypes.StringDType()),
        [0, "1", "0.0", 1.0, True, "FALSE"],
        pd.Series(Y, dtype="Int64"),
        pd.Series(Y, dtype="boolean"),
        pd.Series(Y, dtype="category"),
        pd.Categorical(WORDS, categories=["maybe", "yes", "no"]),
        pd.Series(WORDS),
        pd.Series(WORDS, dtype=object),
        pd.DataFrame({"y": Y}),
        pl.Series(WORDS),
        pl.Series(WORDS, dtype=pl.Object),
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(Y).cast(pl.Boolean),
        pa.array(WORDS),
        pa.array(WORDS).dictionary_encode(),
        pa.chunked_array([Y[:2], Y[2:]]),
        Tensor(Y),
    ],
    ids=lambda labels: type(labels).__name__,
)
def test_labels_in_any_container(labels):
    assert (
        auc(labels, S)
        == roc_auc_score(labels, S, pos_label=ff.evaluate(labels, S).data.pos_label)
        == 8 / 9
    )


@pytest.mark.parametrize(
    "scores",
    [
        np.array(S)[:, None],
        np.repeat(S, 2)[::2],
        np.array(S, np.float16),
        np.array(S, ">f8"),
        np.array(S, np.longdouble),
        [Decimal(str(s)) for s in S],
        [2**63 + n for n in (1, 8, 6, 4, 9, 2)],
        pd.Series(S, dtype="Float64"),
        pd.Series(BIG, dtype="Int64"),
        pd.Series(S, dtype="float64[pyarrow]"),
        pl.Series(S),
        pa.array(BIG),
        pl.Series(BIG, dtype=pl.Int128),
        Tensor(S),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_scores_in_any_container(scores):
    assert auc(Y, scores) == roc_auc_score(np.array(Y), scores) == 8 / 9


@pytest.mark.parametrize("make", [list, pl.Series, pa.array, lambda v: pd.Series(v, dtype="Int64")])
def test_large_integers_stay_distinct_beside_a_missing_value(make):
    assert auc([*Y, 1], make([*BIG, None]), drop_missing=True) == 8 / 9


@pytest.mark.parametrize(
    ("labels", "scores", "options", "message"),
    [
        (Y, [*S[:4], math.nan, math.nan], {}, "y_score has 2 missing values, the first at index 4"),
        (Y, np.ma.array(S, mask=[0, 1, 0, 0, 0, 0]), {}, "y_score has 1 missing value, at index 1"),
        ([*Y[:5], None], S, {}, "y_true has 1 missing value, at index 5"),
        ([*WORDS[:5], math.nan], S, {}, "y_true has 1 missing"),
        ([math.nan, *WORDS[1:]], S, {}, "y_true has 1 missing"),
        (pd.Series([*Y[:5], None], dtype="boolean"), S, {}, "y_true has 1 missing"),
        (pl.Series([*WORDS[:5], None]), S, {}, "y_true has 1 missing"),
        (Y, {"new": [*S[:5], None]}, {}, 'Column "new" has 1 missing'),
        (Y, {"a": [None, *S[1:]], "b": [None] * 6}, {}, r'More are missing in: Column "b" \(6\)'),
        (Y, S, {"sample_weight": [1, -2, 1, 1, 1, 1]}, "sample_weight has -2 at index 1"),
        (Y, S, {"sample_weight": [1, math.inf, 1, 1, 1, 1]}, "negative or infinite"),
        (Y, S, {"sample_weight": [1, math.nan, 1, 1, 1, 1]}, "sample_weight has 1 missing"),
        (Y, S, {"sample_weight": [1e-300] * 6}, "outside the limits"),
        (Y, S, {"sample_weight": [0] * 6}, "no rows"),
        (Y, S, {"frequency": [1, 1.5, 1, 1, 1, 1]}, "whole number of rows"),
        (Y, S, {"frequency": [2**60] * 6}, "2\\^53"),
        (Y, np.column_stack([S, S]), {}, r"\[:, 1\]"),
        (Y, np.ones((6, 3)), {}, r"shape is \(6, 3\)"),
        (Y, S[:5], {}, "y_score has 5 rows, but y_true has 6"),
        (Y, ["high", *S[1:]], {}, 'has "high" at index 0'),
        (Y, np.array(S, complex), {}, "must hold numbers"),
        (Y, [2**53 + 1, *S[1:]], {}, "64 bits"),
        (Y, 0.5, {}, "type float"),
        (Y, None, {}, "nothing to evaluate"),
        (Y, None, {"y_pred": S}, "Pass scores as y_score"),
        (S, Y, {}, "swapped"),
        ([], [], {}, "no rows"),
        ([None], [1], {"drop_missing": True}, "No rows are left"),
        ("label", "score", {}, "data="),
        (Y, S, {"sheet": "a"}, "path of a file"),
        (Y, {str(n): S for n in range(101)}, {}, "limit is 100"),
        (Y, S, {"lower_is_positive": "other"}, 'names "other"'),
        (Y, S, {"lang": "xx"}, "lang"),
    ],
)
def test_bad_input_is_named(labels, scores, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(labels, scores, **options)


def test_missing_rows_are_dropped_for_all_models():
    scores = {"a": [*S, 0.5, None], "b": [*S, None, 0.5]}
    result = ff.evaluate([*Y, 1, 0], scores, frequency=[1] * 6 + [2, 3], drop_missing=True)
    assert (result.data.rows, result.data.dropped) == (6, 5)
    assert [result.metric("auc", name).value for name in scores] == [8 / 9, 8 / 9]


def test_a_row_of_zero_weight_is_absent():
    result = ff.evaluate([*Y, 7], [*S, math.nan], sample_weight=[1] * 6 + [0], by=[*"aaaaaab"])
    assert (result.data.rows, result.data.dropped, len(result.model().groups)) == (6, 0, 1)


def test_rows_pair_by_position():
    labels, scores = pd.Series(Y), pd.Series(S)
    for evaluate in (auc, roc_auc_score):
        with pytest.raises(ff.InputError, match="same index in a different order"):
            evaluate(labels, scores.sort_values())
        assert evaluate(labels.set_axis(range(10, 16)), scores) == 8 / 9
        assert evaluate(labels.set_axis(pd.MultiIndex.from_arrays([Y, S])), scores) == 8 / 9


def test_columns_with_numbers_for_names():
    data = pd.DataFrame({0: Y, 1: S, 2: S})
    assert auc(0, [1], data=data) == auc(0, 2, data=data, threshold=np.array(0.5)) == 8 / 9
    assert len(ff.evaluate(0, [1, 2], data=data, by=Y).models[1].groups) == 2


def test_inputs_are_never_modified():
    arrays = [np.array(Y, bool), np.array(S), np.arange(1.0, 7), np.array(Y)]
    for array in arrays:
        array.flags.writeable = False
    labels, scores, weights, by = arrays
    assert ff.evaluate(labels, {"a": scores, "b": scores}, sample_weight=weights, by=by).comparisons
    assert auc(labels, scores) == 8 / 9


@pytest.mark.parametrize(
    "make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]
)
def test_columns_by_name(make):
    data = make({"Label": Y, "old": S, "new ": [-s for s in S], "site": [*"aab", None, *"bb"]})
    result = ff.evaluate("label", ["old", "NEW"], data=data, by="site", lower_is_positive="new")
    assert [m.metrics["roc_auc"].value for m in result.models] == [8 / 9, 8 / 9]
    assert [(g.value, g.rows) for g in result.model("old").groups] == [
        ("a", 2),
        ("b", 3),
        (None, 1),
    ]
    with pytest.raises(ff.InputError, match='Did you mean "Label"'):
        ff.evaluate("lable", "old", data=data)


class Bfloat16Tensor:
    """As much of a PyTorch tensor as is read. 0.7 is 0.69921875 in this type."""

    dtype = "torch.bfloat16"

    def __init__(self, rows=...):
        self.rows = rows

    def detach(self):
        return self

    cpu = detach

    def float(self):
        return np.array([0.69921875, 0.6953125, 0.30078125], np.float32)[self.rows]


@pytest.mark.parametrize(
    "scores",
    [
        np.ma.array([0.7, 0.6, 0.3], mask=[0, 0, 1], dtype=np.float32),
        np.ma.array([0.7, 0.6, 0.3], mask=[0, 0, 1], dtype=np.float16),
        [np.float32(0.7), np.float32(0.6), None],
        pd.Series([0.7, 0.6, None], dtype="Float32"),
        pl.Series([0.7, 0.6, None], dtype=pl.Float32),
        Bfloat16Tensor(),
        [Bfloat16Tensor(row) for row in range(3)],
    ],
)
def test_a_score_reaches_the_threshold_that_it_was_written_as(scores):
    options = {"drop_missing": True}
    result = ff.evaluate([1, 1, None], scores, threshold=0.7, by=[0, 0, 0], **options)
    sweep = ff.Sweep.from_scores([1, 1, None], scores, **options)
    assert result.model().confusion.tp == result.model().groups[0].confusion.tp == 1
    assert (sweep + sweep).at(0.7).tp == 2


def test_booleans_that_are_stored_as_255():
    def mask(*values):
        return (255 * np.array(values, np.uint8)).view(bool)

    actual, flagged = mask(1, 1, 0, 0, 1), mask(1, 0, 1, 0, 1)
    options = {"sample_weight": mask(1, 1, 1, 1, 0), "by": mask(1, 1, 0, 0, 1)}
    result = ff.evaluate(actual, flagged, y_pred=flagged, **options)
    for model in result.models:
        assert model.confusion.cells == (1, 1, 1, 1)
        assert [(group.value, group.rows) for group in model.groups] == [(False, 2), (True, 2)]
    assert ff.metrics.roc_auc_score(actual, np.array([0.9, 0.8, 0.2, 0.1, 0.7])) == 1


def test_of_two_logits_the_difference_is_advised():
    with pytest.raises(ff.InputError, match=r"s\[:, 1\] - s\[:, 0\]"):
        ff.evaluate([1, 0], [[-2.0, 0.6], [2.5, 2.2]])
