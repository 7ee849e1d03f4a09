import os
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from tests.scale.datasets import CASES, assert_as_in_memory, table
from tests.test_subjects import opened

pytestmark = pytest.mark.xdist_group("spark")
TABLE = table(6000)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A cluster with two executor processes, on the loopback address."""
    if not (find_spec("pyspark") and shutil.which("java")):
        stop = pytest.fail if os.environ.get("FOURFOLD_REQUIRE_ALL") else pytest.skip
        stop("needs PySpark (the extra `spark`) and Java")
    from benchmarks.cluster import local_cluster

    with pytest.MonkeyPatch.context() as patch:
        # These jobs are over before Java's optimising compiler would pay for itself.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        with local_cluster(tmp_path_factory.mktemp("spark"), sys.executable) as session:
            yield session


@pytest.fixture(autouse=True)
def small_runs(spark, monkeypatch):
    monkeypatch.setattr("fourfold.scale.spark.RUN_ROWS", 2500)


def evaluate(data, **options):
    return ff.evaluate("label", data=data, pos_label="fraud", **options)


# Between them they take every shuffle. The other cases differ in the statistics, which disk shares.
@pytest.mark.parametrize("case", ["probabilities", "chosen", "awkward", "everything", "words"])
def test_as_in_memory(spark, case):
    # By label, so that a partition holds one class or is empty.
    frame = spark.createDataFrame(TABLE.to_arrow())
    frame = frame.repartition(5, "label") if case == "everything" else frame.repartition(3)
    assert_as_in_memory(evaluate(frame, **CASES[case]), evaluate(TABLE, **CASES[case]))
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_a_retried_task_changes_nothing(spark, tmp_path):
    def fails_at_first(batches):
        from pyspark import TaskContext

        yield from batches
        if TaskContext.get().attemptNumber() == 0:
            (tmp_path / "failed").touch()
            raise OSError("lost")

    frame = spark.createDataFrame(TABLE.to_arrow()).repartition(2)
    result = evaluate(frame.mapInArrow(fails_at_first, frame.schema), y_score="logit")
    assert (tmp_path / "failed").exists()
    assert_as_in_memory(result, evaluate(TABLE, y_score="logit"))
    assert 'id="threshold"' in result.save(tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"logit": pl.when(pl.col("times") > 0).then("logit")},
            r'"logit" has 1,\d+ missing values',
        ),
        (
            {"label": pl.when(pl.col("times") > 0).then("label").otherwise(pl.lit("review"))},
            "one_vs_rest",
        ),
        ({"weight": -1.0}, '"weight" has -1 at index 0 of partition 0'),
        ({"weight": 0.0}, "no rows"),
        ({"logit": pl.concat_list("logit", "logit")}, r'"logit\[N\]"'),
    ],
)
def test_bad_input(spark, change, message):
    frame = spark.createDataFrame(TABLE.with_columns(**change).to_arrow()).repartition(2)
    with pytest.raises(ff.InputError, match=message):
        evaluate(frame, y_score="logit", sample_weight="weight")


def test_a_frame_that_changes_is_read_once(spark):
    def redrawn(batches):
        import numpy as np
        import pyarrow as pa

        for batch in batches:
            y, s = np.random.default_rng().random((2, len(batch)))
            yield pa.record_batch({"y": y < 0.5, "s": s, "g": s < 0.3})

    frame = spark.range(4000, numPartitions=2).mapInArrow(redrawn, "y boolean, s double, g boolean")
    model = ff.evaluate("y", "s", data=frame, by="g").model()
    assert sum(group.confusion for group in model.groups) == model.confusion


def test_the_winning_class_probability(spark):
    columns = {"y": [1, 1, 0, 0], "prediction": [1, 1, 0, 0], "s": [0.9, 0.6, 0.8, 0.7]}
    with pytest.raises(ff.InputError, match="whichever class"):
        ff.evaluate("y", "s", data=spark.createDataFrame(pl.DataFrame(columns).to_arrow()))


@pytest.fixture
def large_types(spark):
    """Arrow's 64-bit offsets, for text and for what the tasks pass on."""
    spark.conf.set(key := "spark.sql.execution.arrow.useLargeVarTypes", "true")
    yield
    spark.conf.unset(key)


@pytest.mark.usefixtures("large_types")
def test_subjects_and_sides_as_in_memory(spark):
    row = pl.int_range(pl.len()).shuffle(0)
    user = pl.when(row % 50 > 0).then(pl.format("u{}", row // 6))
    rows = TABLE.with_columns(sample_id=row // 2, user_id=user, day=row % 5)
    options = {"y_true": "label", "pos_label": "fraud", "y_score": "probability", "by": "site"}
    options |= {"where": "times>0", "choose_on": "day<2", "allow_overlap": True}
    frame = spark.createDataFrame(rows.to_arrow()).repartition(3)

    def sizes(sample):
        return np.bincount(sample.clusters).tolist()

    with opened(frame, **options) as study, opened(rows, **options) as expected:
        assert study.data.columns["cluster"] == "user_id"
        for got, own in ((study, expected), (study.derivation, expected.derivation)):
            assert vars(got.data) == vars(own.data)
            assert sorted(got.rows.reduce(sizes)) == sorted(own.rows.reduce(sizes))
            auc = [side.sweeps["probability"].roc_auc for side in (got, own)]
            assert auc[0] == pytest.approx(auc[1], abs=1e-12)
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_an_id_that_a_join_left_twice_is_not_passed_over(spark):
    rows = [(row % 2, row / 60, row // 3, row // 3) for row in range(60)]
    frame = spark.createDataFrame(rows, ["y", "s", "user_id", "USER_ID"])
    with pytest.raises(ff.InputError, match='Several columns are named "user_id"'):
        ff.evaluate("y", "s", data=frame)
    assert ff.evaluate("y", "s", data=frame.toDF("y", "s", "user_id", "other")).data.clusters == 20


def test_laboratory_values_are_read_across_partitions(spark):
    rows = pl.DataFrame(
        {
            "label": ["fraud", "fine", "fine", "fraud", "fine", "fraud"],
            "marker": ["650", "450", "<1", ">400", "3", "2"],
            "grade\n(dipstick)": ["-", "-", "NA", "2+", "±", "+"],
        }
    )
    frame = spark.createDataFrame(rows.to_arrow()).repartition(6, "marker")
    options = {"y_score": ["marker", "grade"], "missing": "-", "drop_missing": "each"}
    with pytest.raises(ff.InputError, match="tie_beyond_limit"):
        evaluate(frame, **options)
    there, here = (evaluate(data, **options, tie_beyond_limit=True) for data in (frame, rows))
    assert there.data.remarks == here.data.remarks
    for name in options["y_score"]:
        assert there.model(name).confusion == here.model(name).confusion
        assert there.metric("auc", name).value == here.metric("auc", name).value


def test_periods_ranges_and_crossed_columns(spark):
    hours = np.arange(len(TABLE)).astype("timedelta64[h]")
    times = pl.Series((np.datetime64("2024-01-01") + hours).astype("datetime64[us]"))
    rows = TABLE.with_columns(at=times.dt.replace_time_zone("Asia/Tokyo"), day=times.dt.date())
    options = {"y_score": "logit", "threshold": 0, "by": ["at:month", "day:week*logit:0"]}
    usual = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        result = evaluate(spark.createDataFrame(rows.to_arrow()).repartition(3), **options)
    finally:
        spark.conf.set("spark.sql.session.timeZone", usual)
    assert result.model().groups[0].rows == 31 * 24
    assert_as_in_memory(result, evaluate(rows, **options))


def test_each_rows_own_cost_as_in_memory(spark):
    rows = TABLE.with_columns(amount=(pl.int_range(pl.len()) % 97) ** 2 / 10)
    options = {"y_score": "logit", "cost_fp": 30, "cost_fn": "amount", "by": "site"}
    frame = spark.createDataFrame(rows.to_arrow()).repartition(3)
    got, own = evaluate(frame, **options).model(), evaluate(rows, **options).model()
    assert got.threshold.value == own.threshold.value
    assert got.money.held_out_total == pytest.approx(own.money.held_out_total, rel=1e-9)
    for a, b in zip([got, *got.groups], [own, *own.groups], strict=True):
        assert a.metrics["cost"].high == pytest.approx(b.metrics["cost"].high, rel=1e-9)
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


@pytest.fixture
def predictions(spark):
    """As MLlib gives them. The AUC is 5/6, and the third and the last vectors are sparse."""
    from pyspark.ml.linalg import Vectors

    rows = [(1, 0.9), (1, 0.4), (1, 1.0), (0, 0.6), (0, 0.0)]
    pairs = [Vectors.dense(1 - p, p) if 0 < p < 1 else Vectors.sparse(2, {p: 1}) for _, p in rows]
    cells = [
        (float(y), "ab"[y], pair, Vectors.dense(-p, p), [1 - p, p], p)
        for (y, p), pair in zip(rows, pairs, strict=True)
    ]
    names = ["label", "kind", "probability", "rawPrediction", "list", "p"]
    return spark.createDataFrame(cells, names).coalesce(1)


def test_mllibs_vector(predictions):
    from pyspark.sql.functions import unwrap_udt

    frame = predictions.withColumn("fields", unwrap_udt("probability"))
    scores = ["probability", "fields", "rawPrediction[1]", "list[1]", "probability[0]"]
    result = ff.evaluate("label", scores, data=frame, threshold=0.5)
    aucs = [result.metric("auc", name).value for name in scores]
    assert aucs == pytest.approx([5 / 6] * 4 + [1 / 6])
    brier = ff.evaluate("label", "probability", data=frame, pos_label=0).metric("brier")
    assert brier.value == pytest.approx(0.73 / 5)


@pytest.mark.parametrize(
    ("label", "score", "positive"), [("kind", "probability", "b"), ("label", "rawPrediction", 1)]
)
def test_a_vectors_element_is_not_guessed(predictions, label, score, positive):
    with pytest.raises(ff.InputError, match=rf"y_score='{score}\[N\]'"):
        ff.evaluate(label, score, data=predictions, pos_label=positive)


def test_columns_as_arguments(predictions):
    p = predictions.p
    scores = [(1 - p).alias("p"), "p", (p * p).alias("squared")]
    options = {"threshold": 0.5, "cost_fp": 1, "cost_fn": p * 10, "where": "p>0"}
    result = ff.evaluate(predictions.label, scores, data=predictions, by=p > 0.5, **options)
    aucs = {model.name: model.metrics["roc_auc"].value for model in result.models}
    assert list(aucs.values()) == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert list(aucs)[1:] == ["p", "squared"]
    assert [group.rows for group in result.model("p").groups] == [1, 3]
    assert result.metric("cost", "p").value == pytest.approx((4 + 1) / 4)
    with pytest.raises(ff.InputError, match="pass its frame as data"):
        ff.choose_threshold(predictions.label, p)
