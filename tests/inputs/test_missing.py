import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff

SCORES = [0.9, 0.8, 0.2, 0.1, 0.95]


@pytest.fixture(params=["memory", "csv", "parquet"])
def table(request, tmp_path):
    def table(**columns):
        frame, path = pl.DataFrame(columns), tmp_path / f"data.{request.param}"
        if request.param == "memory":
            return frame
        (frame.write_csv if request.param == "csv" else frame.write_parquet)(path)
        return path

    return table


@pytest.mark.parametrize("word", ["?", ".", "#DIV/0!", "#value!", "欠損", "未測定", "不明", "NA"])
def test_an_unknown_label_is_never_negative(table, word):
    data = table(y=[*"1100", word], s=SCORES)
    for options in ({}, {"pos_label": 1, "one_vs_rest": True}):
        with pytest.raises(ff.InputError, match="1 missing value"):
            ff.evaluate("y", "s", data=data, **options)
        result = ff.evaluate("y", "s", data=data, drop_missing=True, **options)
        assert (result.metric("auc").value, result.data.dropped) == (1, 1)


def test_another_spelling_is_not_advised_to_be_negative(table):
    data = table(y=[*"1100", "pending", "1"], s=[*map(str, SCORES), "N.D."])
    with pytest.raises(ff.InputError, match="missing=VALUE") as error:
        ff.evaluate("y", "s", data=data, missing="n.d.", drop_missing=True)
    assert "one_vs_rest" not in str(error.value)
    result = ff.evaluate("y", "s", data=data, missing=["n.d.", "Pending"], drop_missing=True)
    assert (result.metric("auc").value, result.data.dropped) == (1, 2)


@pytest.mark.parametrize("code", [-999, "-999", "-999.0"])
def test_a_number_as_the_code(table, code):
    data = table(y=[1, 1, 0, 0, 1], s=[*SCORES[:4], -999.0])
    with pytest.raises(ff.InputError, match="1 missing value"):
        ff.evaluate("y", "s", data=data, missing=code)
    assert (
        ff.evaluate("y", "s", data=data, missing=code, drop_missing=True).metric("auc").value == 1
    )


def test_the_advice_spares_a_score_that_equals_the_labels_code(table):
    data = table(y=[1, 1, 0, 0, 9], s=[9, 8, 2, 1, 10])
    with pytest.raises(ff.InputError, match="missing=y=VALUE"):
        ff.evaluate("y", "s", data=data)
    assert ff.evaluate("y", "s", data=data, missing="y=9", drop_missing=True).data.rows == 4
    with pytest.raises(ff.InputError, match='names the column "z"'):
        ff.evaluate("y", "s", data=data, missing="z=9")


def test_a_named_class_is_not_missing(table):
    data = table(y=["不明", "不明", "既知", "既知", "不明"], s=SCORES)
    assert ff.evaluate("y", "s", data=data, pos_label="不明").data.positives == 3


def test_groups_are_missing_only_by_the_users_words(table):
    data = table(y=[1, 1, 0, 0, 1], s=SCORES, g=["NA", "NA", "?", "none given", "?"])
    groups = ff.evaluate("y", "s", data=data, by="g", missing="none given").model().groups
    assert [(group.value, group.rows) for group in groups] == [("?", 2), ("NA", 2), (None, 1)]


def test_blanks_beside_one_label_may_be_the_other_class():
    with pytest.raises(ff.InputError, match="If those are the other class"):
        ff.evaluate([1, 1, 0, 0], y_pred=[1, None, None, 1])


def test_batches_take_the_option_too():
    options = {"missing": "x", "drop_missing": True}
    assert ff.Sweep.from_scores([1, 0, "x"], [0.9, "?", 0.1], **options).row_totals.dropped == 2
    assert ff.ConfusionMatrix.from_predictions([1, 0], [1, "x"], **options).cells == (1, 0, 0, 0)


@pytest.mark.parametrize("gap", [None, np.nan, "?"])
def test_a_missing_score_gets_no_class(gap):
    threshold = ff.choose_threshold([0, 0, 1, 1], [1, 2, 8, 9])
    with pytest.raises(ff.InputError, match="1 missing value"):
        threshold.predict([gap, 9, 1])


def test_a_spelling_never_takes_a_class_with_it(table):
    data = table(y=[1, 1, 0, 0], s=["9", "-", "2", "1"], kit=[*"+-+-"])
    options = {"y_pred": "kit", "data": data, "drop_missing": True}
    with pytest.raises(ff.InputError, match="missing=COLUMN=-"):
        ff.evaluate("y", "s", missing="-", **options)
    assert ff.evaluate("y", "s", missing="s=-", **options).model("kit").confusion.cells == (
        1,
        1,
        0,
        1,
    )


def test_a_group_is_one_however_it_is_written():
    by = [1, "1", "1.0", "caf\u00e9", "cafe\u0301"]
    groups = ff.evaluate([1, 1, 0, 0, 1], SCORES, by=pd.Series(by)).model().groups
    assert [(group.value, group.rows) for group in groups] == [("1", 3), ("café", 2)]
