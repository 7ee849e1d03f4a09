"""Each model's own rows, indeterminate results, and the account of every row."""

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.language import LANGUAGES, speaking
from fourfold.present.summary.methods import methods
from tests.present.test_records import check_round_trip


def markers(rows=300, seed=0):
    random = np.random.default_rng(seed)
    ill = random.random(rows) < 0.4

    def with_gaps(values, share):
        return pl.Series(values).scatter(np.flatnonzero(random.random(rows) < share), None)

    return pl.DataFrame(
        {
            "ill": with_gaps(ill, 0.03),
            "a": with_gaps((3 + random.normal(size=rows) + ill).round(2), 0.2),
            "b": with_gaps(random.poisson(5 + 3 * ill), 0.3),
            "kit": with_gaps(np.where(random.random(rows) < 0.2 + 0.6 * ill, "yes", "no"), 0.1),
            "weight": with_gaps(random.choice([0, 0.5, 1, 2], rows), 0.02),
            "times": random.integers(1, 4, rows),
            "site": random.choice(["A", "B"], rows),
        }
    )


@pytest.mark.parametrize("amounts", [{}, {"sample_weight": "weight", "frequency": "times"}])
@pytest.mark.parametrize("by", [None, "site"])
def test_a_model_with_its_own_rows_is_as_if_alone(amounts, by):
    options = {"data": markers(), "by": by, **amounts}
    result = ff.evaluate("ill", ["a", "b"], y_pred="kit", drop_missing="each", **options)
    for name, role in {"a": "y_score", "b": "y_score", "kit": "y_pred"}.items():
        alone = ff.evaluate("ill", **{role: name}, drop_missing=True, **options)
        model, expected = result.model(name), alone.model()
        assert (model.rows, model.metrics) == (alone.data.rows, expected.metrics)
        assert [g.metrics for g in model.groups] == [g.metrics for g in expected.groups]
        assert model.rows < result.data.rows
    assert len({model.rows + model.missing for model in result.models}) == 1
    assert result.data.flow["read"] == (options["data"]["times"].sum() if amounts else 300)
    assert f'"a" ({result.model("a").rows})' in result.to_text()
    shared = options["data"].drop_nulls(["ill", "a", "b", *amounts.values()])
    rows = ff.evaluate("ill", "a", data=shared, **amounts).data.rows
    assert result.comparisons[0].rows == rows
    assert f"(n={rows})" in " ".join(result.to_text().split())
    check_round_trip(result)


def test_own_rows_are_the_same_from_disk(tmp_path):
    table = markers(60_000).with_row_index()
    table = table.with_columns(b=pl.when(pl.col("index") > 40_000).then("b")).drop("index")
    paths = [tmp_path / f"{part}.parquet" for part in range(3)]
    for path, part in zip(paths, table.iter_slices(20_000), strict=True):
        part.write_parquet(path)
    options = {"y_pred": "kit", "drop_missing": "each"}
    held = ff.evaluate("ill", ["a", "b"], data=table, **options)
    spilled = ff.evaluate("ill", ["a", "b"], data=paths, memory="1MB", **options)
    assert spilled.data.flow == held.data.flow
    for found, expected in zip(spilled.models, held.models, strict=True):
        assert (found.confusion, found.missing) == (expected.confusion, expected.missing)


def test_messages_offer_each_only_where_it_keeps_more():
    y, a, b = [1, 0, 1, 0], [0.9, None, 0.7, 0.2], [0.8, 0.1, None, 0.3]
    with pytest.raises(ff.InputError, match="drop_missing='each'"):
        ff.evaluate(y, {"a": a, "b": b})
    with speaking("en", command_line=True), pytest.raises(ff.InputError, match="missing-each,"):
        ff.evaluate(y, {"a": a, "b": b})
    assert "each" in str(ff.evaluate(y, {"a": a, "b": b}, drop_missing=True).notes[0])
    assert "each" not in str(ff.evaluate(y, {"a": a, "b": a}, drop_missing=True).notes[0])
    with pytest.raises(ff.InputError, match="leave that model out"):
        ff.evaluate(y, {"a": a, "b": [np.nan] * 4}, drop_missing="each")
    with pytest.raises(ff.InputError, match='not "all"'):
        ff.evaluate(y, a, drop_missing="all")


KIT = pl.DataFrame(
    {
        "truth": ["yes"] * 3 + ["no"] * 3 + ["N/A"],
        "kit": ["yes", "no", "N/A", "yes", "no", "N/A", None],
        "code": [1, 0, 9, 1, 0, 9, 1],
        "score": ["0.9", "0.1", "N/A", "0.9", "0.1", "N/A", "0.9"],
        "other": [1, 1, 1, 0, 0, 0, 0],
        "times": [44, 10, 4, 19, 98, 10, 3],
        "weight": [1.0, 1, 2, 1, 1, 0.5, 1],
    }
)


@pytest.mark.parametrize("model", [{"y_pred": "kit"}, {"y_pred": "code"}, {"y_score": "score"}])
def test_indeterminate_results_give_a_best_and_a_worst_case(model):
    words = ["n/a", *(["code=9"] if "code" in model.values() else [])]
    result = ff.evaluate("truth", data=KIT, frequency="times", indeterminate=words, **model)
    assert result.model().confusion == ff.ConfusionMatrix(tp=44, fn=10, fp=19, tn=98)
    assert result.to_dict()["models"][0]["indeterminate"] == {
        "positives": 4,
        "negatives": 10,
        "best": {"recall": 48 / 58, "specificity": 108 / 127},
        "worst": {"recall": 44 / 58, "specificity": 98 / 127},
    }
    flow = result.data.flow
    assert (flow["read"], flow["left_out"]["indeterminate"], flow["used"]) == (188, 17, 171)
    assert "recall is 0.759 to 0.828" in " ".join(result.to_text().split())
    check_round_trip(result)


def test_an_indeterminate_result_leaves_the_row_to_other_models():
    amounts = {"frequency": "times", "sample_weight": "weight"}
    result = ff.evaluate("truth", y_pred=["kit", "other"], data=KIT, indeterminate="N/A", **amounts)
    kit, other = result.models
    assert (kit.rows, other.rows, other.indeterminate) == (171, 185, None)
    assert (kit.indeterminate.positives, kit.indeterminate.worst.recall) == (4, 44 / 62)
    assert kit.indeterminate.best.specificity == 103 / 122
    assert result.data.flow["left_out"]["indeterminate"] == 3
    for lang in LANGUAGES:
        with speaking(lang):
            assert "171" in methods(result.evaluation).paragraph


def test_bad_indeterminate_values_are_refused():
    with pytest.raises(ff.InputError, match="kti"):
        ff.evaluate("truth", y_pred="kit", data=KIT, indeterminate="kti=N/A")
    with pytest.raises(ff.InputError, match="only one class left"):
        ff.evaluate([1, 0, 1], [0.9, 0, 0.4], indeterminate=0)
    with pytest.raises(ff.InputError, match="No rows are left"):
        ff.evaluate([1, 0], y_pred=["refused"] * 2, indeterminate="refused")


def test_few_subjects_get_a_note():
    y, scores = np.arange(60) % 2, np.arange(60) % 7 / 7
    few, enough = (ff.evaluate(y, scores, cluster=np.arange(60) % n) for n in (24, 25))
    assert "few_clusters" in [note.code for note in few.notes]
    assert "few_clusters" not in [note.code for note in enough.notes]
    assert "25 subjects" in enough.to_text()
    assert "design effect" in methods(enough.evaluation).paragraph
    assert enough.to_dict()["data"]["clusters"] == 25
    check_round_trip(enough)
