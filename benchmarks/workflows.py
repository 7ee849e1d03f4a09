"""Whole jobs beside the usual way of doing them: the command, comparisons, groups and thresholds.

python -m benchmarks.workflows [JOB ...]
"""

import compileall
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import polars_ds
import rapidstats
from MLstatkit import Delong_test
from sklearn import metrics as sklearn

import fourfold as ff
from benchmarks.timing import best_times, heading, machine, ms, python, row, scored, spread
from fourfold.base.rows import Rows
from fourfold.stats.design import Design
from fourfold.stats.estimate import Methods
from fourfold.stats.resampling.bootstrap import bootstrap_scores
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.metric import Summaries, summarise_all
from fourfold.stats.scores.paired import PairedSums
from fourfold.stats.scores.residuals import Residuals

SCRIPT = """
import sys, pandas
from sklearn import metrics
frame = pandas.read_csv(sys.argv[1])
y, s = frame["label"], frame["score"]
print(metrics.roc_auc_score(y, s), metrics.average_precision_score(y, s))
print(metrics.confusion_matrix(y, s >= 0.5))
"""


def compare(job, ours, peer, theirs, agree=None, seconds=2.0, tolerance=1e-6):
    """``agree`` takes both results, and gives two numbers that must be equal."""
    results = {}
    jobs = {"ours": ours, "theirs": theirs}
    keeping = {name: lambda name=name: results.update({name: jobs[name]()}) for name in jobs}
    times = best_times(keeping, seconds)
    if agree:
        np.testing.assert_allclose(*agree(results["ours"], results["theirs"]), rtol=tolerance)
    row(
        job, ms(times["ours"]), peer, ms(times["theirs"]), spread([times["theirs"] / times["ours"]])
    )


def command(folder):
    for rows in (1000, 10**7):
        y, s = scored(rows)
        path = folder / "predictions.csv"
        pl.DataFrame({"id": np.arange(rows), "label": y.astype(int), "score": s}).write_csv(path)
        arguments = "-m", "fourfold", "evaluate", path, "--label", "label", "--score", "score"
        auc = json.loads(python(*arguments, "--json"))["models"][0]["metrics"]["roc_auc"]["value"]
        compare(
            f"`fourfold evaluate`, CSV of {rows:,} rows",
            lambda arguments=arguments: python(*arguments),
            "pandas and scikit-learn",
            lambda path=path: python("-c", SCRIPT, path),
            lambda _, printed, auc=auc: (auc, float(printed.split()[0])),
            seconds=4,
        )
    plain, report = (
        lambda extra=extra: python(*arguments, *extra)
        for extra in ((), ("--report", folder / "r.html"))
    )
    compare("the same with `--report`", report, "without it", plain, seconds=4)


def startup(folder):
    for words in ("--help", "matrix --tp 50 --fp 10 --fn 25 --tn 75", "explain recall"):
        compare(
            f"`fourfold {words.split()[0]}`",
            lambda words=words: python("-m", "fourfold", *words.split()),
            "importing numpy, click, rich.table",
            lambda: python("-c", "import numpy, click, rich.table"),
        )


def evaluation(folder):
    for logits in (False, True):
        y, s = scored(10**7, logits=logits)
        compare(
            f"`evaluate`, 10,000,000 {'logits' if logits else 'probabilities'}",
            lambda y=y, s=s: ff.evaluate(y, s),
            "scikit-learn's AUC alone",
            lambda y=y, s=s: sklearn.roc_auc_score(y, s),
            lambda result, auc: (result.metric("auc").value, auc),
        )


def delong(folder):
    y, a = scored(10**6)
    b = np.clip(a + np.random.default_rng(1).normal(0, 0.003, len(a)), 0, 1)

    def test_alone():
        inference, found = Methods().under(Design()), []
        for scores in (a, b):
            ranking = ff.Sweep.from_scores(y, scores).ranking
            residuals = Residuals.of([AUC], ranking, inference).of_rows(Rows(scores, y))
            blocks = ranking.scan(partial(summarise_all, [AUC], inference))
            found.append((Summaries(blocks, ranking.totals, inference).estimate(AUC), residuals))
        (auc_a, on_a), (auc_b, on_b) = found
        variance = PairedSums.of(on_a, on_b, y, None, None).variance(AUC, inference)
        return AUC.difference(auc_a, auc_b, variance, None, inference)

    compare(
        "The paired DeLong test, 1,000,000 rows",
        test_alone,
        "MLstatkit",
        lambda: Delong_test(y.astype(int), a, b),
        lambda difference, test: (difference.p_value, test[1]),
    )
    compare(
        "`evaluate`, two models with the paired DeLong test, 1,000,000 rows",
        lambda: ff.evaluate(y, {"a": a, "b": b}),
        "MLstatkit's test alone",
        lambda: Delong_test(y.astype(int), a, b),
        lambda result, test: (result.comparisons[0].p_value, test[1]),
    )


def bootstrap(folder):
    y, s = scored(10**5)

    def auc_alone():
        cumulative = ff.Sweep.from_scores(y, s).ranking.whole()
        inference = Methods(bootstrap=1000).under(Design())
        return bootstrap_scores(cumulative, [AUC], inference, lambda _: None)

    for job, ours, limits in (
        ("1,000 bootstrap draws of AUC", auc_alone, lambda found: found["roc_auc"]),
        (
            "`evaluate`, 1,000 draws of every metric",
            lambda: ff.evaluate(y, s, bootstrap=1000),
            lambda result: [result.metric("auc").low, result.metric("auc").high],
        ),
    ):
        compare(
            f"{job}, 100,000 rows",
            ours,
            "rapidstats, AUC alone",
            lambda: rapidstats.Bootstrap(iterations=1000, seed=0).roc_auc(y, s),
            lambda found, theirs, limits=limits: (limits(found), theirs[::2]),
            tolerance=1e-3,  # the draws differ
        )


def groups(folder):
    y, s = scored(10**6)
    by = np.random.default_rng(1).integers(0, 1000, len(y))
    frame = pl.DataFrame({"y": y, "s": s, "by": by})
    query = polars_ds.query_roc_auc("y", "s").alias("auc")
    for name, ours, aucs in (
        ("roc_auc_by", lambda: ff.roc_auc_by(y, s, by), lambda r: list(r.values())),
        (
            "evaluate",
            lambda: ff.evaluate(y, s, by=by),
            lambda r: [g.metrics["roc_auc"].value for g in r.model().groups],
        ),
    ):
        compare(
            f"`{name}`, 1,000 groups of 1,000,000 rows in all",
            ours,
            "polars-ds, AUC alone",
            lambda: frame.group_by("by").agg(query).sort("by"),
            lambda result, table, aucs=aucs: (aucs(result), table["auc"]),
        )


def threshold(folder):
    y, s = scored(10**6)
    for goal in ({"maximize": "f1"}, {"require": "precision>=0.9"}):
        compare(
            f"`choose_threshold`, {next(iter(goal.values()))}, 1,000,000 rows",
            lambda goal=goal: ff.choose_threshold(y, s, **goal),
            "scikit-learn's PR curve alone",
            lambda: sklearn.precision_recall_curve(y, s),
        )


def batches(folder):
    y, s = scored(10**7)
    parts = list(zip(np.split(y, 100), np.split(s, 100), strict=True))
    compare(
        "AUC of 100 sweeps of 100,000 rows, added up",
        lambda: sum(ff.Sweep.from_scores(*part) for part in parts).roc_auc,
        "one sweep of all the rows",
        lambda: ff.Sweep.from_scores(y, s).roc_auc,
        lambda a, b: (a, b),
    )


JOBS = [command, startup, evaluation, delong, bootstrap, groups, threshold, batches]

if __name__ == "__main__":
    compileall.compile_dir(Path(ff.__file__).parent, quiet=1)  # as installing it does
    print(machine("scikit-learn", "pandas", "polars", "polars-ds", "rapidstats", "MLstatkit"))
    heading("Job", "Fourfold", "Beside", "Its time", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for job in JOBS:
            if job.__name__ in sys.argv or len(sys.argv) == 1:
                job(Path(scratch))
