"""Columns and frames as other libraries hand them over."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff

Y, S = [1, 0, 1, 0, 1, 0], [0.9, 0.1, 0.8, 0.6, 0.4, 0.2]
TIMES = [datetime(2024, 1, 2), datetime(2024, 1, 1), datetime(2024, 1, 3, 9, 30)]
GRADES = ["low", "mid", "high"]


def groups(by, **options):
    return [group.value for group in ff.evaluate(Y, S, by=by, **options).model().groups]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "make",
    [
        lambda times: pl.Series(times, dtype=pl.Datetime("ns")),
        lambda times: pa.array(times, pa.timestamp("ns")),
        lambda times: pa.array(times).dictionary_encode(),
        lambda times: np.array(times, "datetime64[ns]"),
        lambda times: np.array(times, "datetime64[s]"),
        pd.Series,
    ],
)
def test_times_have_the_same_names_in_every_container(make, count):
    times = (TIMES[:count] * 6)[:5]
    assert groups(make([*times, times[0]])) == sorted(map(str, TIMES[:count]))
    assert groups(make([*times, None])) == [*sorted(map(str, TIMES[:count])), None]


def test_other_kinds_of_time():
    in_tokyo = pl.Series(TIMES * 2, dtype=pl.Datetime("ns")).dt.replace_time_zone("Asia/Tokyo")
    assert groups(in_tokyo)[0] == "2024-01-01 00:00:00+09:00"
    assert len(groups(pl.Series([1, 2, 3] * 2).cast(pl.Datetime("ns")))) == 3
    assert groups(np.array(["2024-02", "2024-01"] * 3, "datetime64[M]")) == ["2024-01", "2024-02"]
    waits = [timedelta(hours=hours) for hours in (1, 2, 10)] * 2
    for column in (pl.Series(waits, dtype=pl.Duration("ns")), np.array(waits, "timedelta64[ns]")):
        assert groups(column) == ["1:00:00", "2:00:00", "10:00:00"]


def test_arrow_views_and_dictionaries():
    view = pa.array([*GRADES, None, "low", "mid"], pa.string_view())
    assert groups(view) == ["high", "low", "mid", None]
    assert groups(pa.array([3, 1, 20] * 2).dictionary_encode()) == [1, 3, 20]
    table = pa.table({"y": Y, "s": S, "grade": view})
    result = ff.evaluate("y", "s", data=table, by="grade", where="s>0.15")
    assert [group.value for group in result.model().groups] == ["high", "low", "mid", None]


def test_ordered_categories_keep_their_order():
    enum = pl.Series(GRADES * 2, dtype=pl.Enum(GRADES))
    ordered = pd.Categorical(GRADES * 2, GRADES, ordered=True)
    with_views = enum.to_arrow(compat_level=pl.CompatLevel.newest())
    for column in (enum, ordered, pd.Series(ordered), pa.array(ordered), with_views):
        assert groups(column) == GRADES


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_a_frame_of_scores_is_a_model_for_each_column(make):
    scores = {"old": S, "new": S[::-1]}
    assert ff.evaluate(Y, make(scores)).to_dict() == ff.evaluate(Y, scores).to_dict()
    with pytest.raises(ff.InputError, match="predict_proba"):
        ff.evaluate(Y, make({"no": [1 - score for score in S], "yes": S}))


def test_a_frame_of_scores_is_checked_like_its_columns():
    frame = pd.DataFrame({"old": S, "new": S[::-1]})
    with pytest.raises(ff.InputError, match="same index"):
        ff.evaluate(pd.Series(Y), frame[::-1])
    with pytest.raises(ff.InputError, match="logits"):
        ff.evaluate(Y, pd.DataFrame(frame.to_numpy()))


@pytest.mark.parametrize("name", ["collect", "column_names"])
def test_a_pandas_column_may_be_called_like_a_method(name):
    result = ff.evaluate("y", name, data=pd.DataFrame({"y": Y, name: S}))
    assert result.metric("auc").value == 8 / 9


def test_a_lazy_frame_is_collected_once_and_for_the_needed_columns_only():
    computed = []

    def noted(name):
        def note(column):
            computed.append(name)
            return column

        return pl.col(name).map_batches(note, return_dtype=pl.self_dtype())

    columns = {"y": Y, "s": S, "site": GRADES * 2, "patient_id": [1, 1, 2, 2, 3, 4], "spare": S}
    frame = pl.DataFrame(columns)
    options = {"by": "site", "where": "s>0.15"}
    result = ff.evaluate("y", "s", data=frame.lazy().with_columns(map(noted, columns)), **options)
    assert sorted(computed) == ["patient_id", "s", "site", "y"]
    assert result.to_dict() == ff.evaluate("y", "s", data=frame, **options).to_dict()


def test_a_lazy_frames_other_columns_still_expose_a_confidence():
    random = np.random.default_rng(0)
    probability = random.random(200)
    frame = pl.LazyFrame(
        {
            "y": random.random(200) < probability,
            "prediction": probability > 0.5,
            "score": np.maximum(probability, 1 - probability),
        }
    )
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate("y", "score", data=frame)
