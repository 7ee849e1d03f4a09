"""Time and peak memory of `fourfold evaluate` on Parquet, in memory and from disk, and Spark.

    python -m benchmarks.scale [sizes] [shapes] [spark] [studies] [groups] [temporary]

The whole needs 10 GB of free temporary disk.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import parquet

import fourfold as ff
from benchmarks.timing import best_times, heading, machine, row, scored, spread
from fourfold.scale.disk import DiskStore

PART = 10**6
SHAPES = {
    "distinct": lambda s, part: s,
    "sorted": lambda s, part: (np.sort(s) + part) / 1000,
    "90% zeros, the rest skewed": lambda s, part: np.where(s > 0.82, s**80, 0),
    "one repeated score": lambda s, part: 0 * s + 0.25,
}


def write(path, rows, shape="distinct"):
    schema = pa.schema({"label": pa.int8(), "score": pa.float64()})
    with parquet.ParquetWriter(path, schema, use_dictionary=["label"]) as writer:
        for part in range(rows // PART):
            y, s = scored(PART, seed=part)
            writer.write_table(pa.table([y.astype(np.int8), SHAPES[shape](s, part)], schema=schema))
    return path


def run(path, memory, *options):
    """The command's seconds, its peak memory in MB, and the record that it wrote."""
    command = [sys.executable, "-m", "fourfold", "evaluate", path, "--json", "--memory", memory]
    command += options
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*command, "--label", "label", "--score", "score"], stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return seconds, peak / 1e6, json.load(output)


def numbers(record):
    """The values, limits and p-values of the models, their groups and their comparisons."""
    holders = [one for model in record["models"] for one in (model, *model["groups"])]
    estimates = [estimate for one in holders for estimate in one["metrics"].values()]
    estimates += [comparison["difference"] for comparison in record["comparisons"]]
    found = [estimate[part] for estimate in estimates for part in ("value", "low", "high")]
    return np.array(found + [c["p_value"] for c in record["comparisons"]], float)


def assert_alike(*runs):
    np.testing.assert_allclose(*(numbers(record) for _, _, record in runs), rtol=1e-9, atol=1e-9)


def sizes(folder):
    heading("Rows", "In memory", "Peak", "`--memory 1GB`", "Peak", "Time against in memory")
    for rows in (10**6, 10**7, 10**8, 3 * 10**8):
        path = write(folder / "rows.parquet", rows)
        memory, budget = run(path, "100GB"), run(path, "1GB")
        assert_alike(memory, budget)
        figures = (
            text for s, mb, _ in (memory, budget) for text in (f"{s:.1f} s", f"{mb:,.0f} MB")
        )
        row(f"{rows:,}", *figures, spread([budget[0] / memory[0]]))


def shapes(folder):
    budgets = ["50MB", "1GB"]
    heading("Scores, 50,000,000 rows", *(f"`--memory {budget}`" for budget in budgets))
    for shape in SHAPES:
        path = write(folder / "rows.parquet", 5 * 10**7, shape)
        runs = (run(path, budget) for budget in budgets)
        row(shape, *(f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak, _ in runs))


def write_study(path, rows):
    """Two models, subjects with about five rows, and three ways to group them."""
    (y, s), random = scored(rows), np.random.default_rng(1)
    columns = {
        "label": y.astype(np.int8),
        "score": s,
        "other": s ** np.exp(random.normal(0, 0.3, rows)),
        "who": random.integers(0, rows // 5, rows),
        "site": random.integers(0, 50, rows),
        "home": random.random(rows) < 0.99,
        "shop": random.integers(0, 20_000, rows),
        "weight": random.uniform(0.5, 2, rows),
    }
    parquet.write_table(pa.table(columns), path, row_group_size=PART // 4)
    return path


def studies(folder):
    rows, budget = 4 * 10**6, "200MB"
    path, pair = write_study(folder / "study.parquet", rows), ["--score", "other"]
    jobs = {
        "alone": pair,
        "50 groups, clusters": [*pair, "--by", "site", "--cluster", "who"],
        "a group of 99%, clusters": [*pair, "--by", "home", "--cluster", "who"],
    }
    heading(
        f"Two models, {rows:,} rows", "In memory", f"`--memory {budget}`", "Time against memory"
    )
    for name, options in jobs.items():
        memory, disk = (run(path, size, *options) for size in ("100GB", budget))
        assert_alike(memory, disk)
        figures = (f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak, _ in (memory, disk))
        row(name, *figures, spread([disk[0] / memory[0]]))


def groups(folder):
    heading("20,000 groups", "Time")
    path = write_study(folder / "study.parquet", 2 * PART)
    seconds, peak, _ = run(path, "50MB", "--by", "shop")
    row("one model, 2,000,000 rows, `--json --memory 50MB`", f"{seconds:.1f} s, {peak:,.0f} MB")
    (y, s), random = scored(200_000), np.random.default_rng(1)
    models = {f"m{n}": s ** np.exp(random.normal(0, 0.3, len(s))) for n in range(100)}
    shop, start = random.integers(0, 20_000, len(s)), time.perf_counter()
    ff.evaluate(y, models, by=shop)
    row("100 models, 200,000 rows, `evaluate`", f"{time.perf_counter() - start:.1f} s")


def temporary(folder):
    """The most that the temporary files hold at one time."""
    rows, pair = 2 * PART, {"y_score": ["score", "other"]}
    path, add = write_study(folder / "study.parquet", rows), DiskStore.add
    jobs = {
        "one model": {"y_score": "score"},
        "one model with weights": {"y_score": "score", "sample_weight": "weight"},
        "one model, groups": {"y_score": "score", "by": "site"},
        "two models": pair,
        "two models, groups, clusters": {**pair, "by": "site", "cluster": "who"},
    }
    heading("Temporary files", "Bytes a row")
    for name, options in jobs.items():
        stores, sizes = set(), []

        def watched(store, block, stores=stores, sizes=sizes):
            number = add(store, block)
            stores.add(store)
            sizes.append(sum(one._ends[-1] for one in stores if not one._file.closed))
            return number

        with mock.patch.object(DiskStore, "add", watched):
            ff.evaluate("label", data=path, memory="20MB", **options)
        row(name, round(max(sizes) / rows))


def spark(folder):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator

    from benchmarks.cluster import local_cluster

    path = write(folder / "rows.parquet", 10**7)
    with local_cluster(folder, sys.executable) as session:
        mllib = BinaryClassificationEvaluator(rawPredictionCol="score", numBins=0)
        frame, found = session.read.parquet(str(path)), {}
        jobs = {
            "ours": lambda rows=frame: found.update(ours=ff.evaluate("label", "score", data=rows)),
            "mllib": lambda rows=frame: found.update(mllib=mllib.evaluate(rows)),
        }
        for job in jobs.values():
            job(frame.sample(0.02))  # start the workers and warm up the JVM
        times = best_times(jobs, seconds=15)
    assert abs(found["ours"].metric("auc").value - found["mllib"]) < 1e-9
    heading("Spark, 10,000,000 rows", "`evaluate`", "MLlib, AUC alone", "Ratio")
    ours, theirs = times.values()
    row("`local-cluster[2,1,1024]`", f"{ours:.1f} s", f"{theirs:.1f} s", spread([theirs / ours]))


if __name__ == "__main__":
    print(machine("polars"))
    for job in (sizes, shapes, spark, studies, groups, temporary):
        if job.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                job(Path(scratch))
