"""Fourfold's functions beside scikit-learn, scors, rapidstats and polars-ds.

Every job runs on each mix of score kind, label type and share of positives. The table gives the
range over those mixes. Peers get their data in the form that suits them, untimed.

    python -m benchmarks.peers [--rows 1000000 ...] [--each]
"""

import argparse
import itertools
import tracemalloc

import numpy as np
import polars as pl
import polars_ds
import rapidstats.metrics as rapidstats
import scors
from sklearn import metrics as sklearn

from benchmarks.timing import best_times, heading, machine, ms, row, scored, spread
from fourfold import metrics as ours

TYPES = ["float64", "float32"]
MIXES = list(itertools.product(TYPES, [False, True], [bool, np.int64], [0.5, 0.01]))
# Every three of the four choices still meet in all their combinations.
HALF_OF_THE_MIXES = [mix for place, mix in enumerate(MIXES) if place.bit_count() % 2 == 0]


def areas(name, y, s, w=None):
    frame = pl.DataFrame({"y": y, "s": s.astype(float) if name != "roc_auc" else s})
    flags = y.view(np.uint8) if y.dtype == bool else y
    weights = None if w is None else w.astype(s.dtype)
    jobs = {
        "fourfold": lambda: getattr(ours, f"{name}_score")(y, s, sample_weight=w),
        "scikit-learn": lambda: getattr(sklearn, f"{name}_score")(y, s, sample_weight=w),
        "scors": lambda: getattr(scors, name)(flags, s, weights=weights),
        "rapidstats": lambda: getattr(rapidstats, name)(y, s, sample_weight=w),
    }
    if w is None and name == "roc_auc":
        jobs["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item()
    elif w is None:
        query = polars_ds.query_binary_metrics("y", "s").struct.field("avg_precision")
        jobs["polars-ds"] = lambda: frame.select(query).item()
    return jobs, lambda _, value: value


def curves(name, y, s):
    """Peers end their curves differently, so they are compared by the area under them."""
    frame = pl.DataFrame({"y": y, "s": s})
    jobs = {
        "fourfold": lambda: getattr(ours, name)(y, s),
        "scikit-learn": lambda: getattr(sklearn, name)(y, s),
    }
    wanted = ["fpr", "tpr"] if name == "roc_curve" else ["precision", "tpr"]
    jobs["rapidstats"] = lambda: rapidstats.confusion_matrix_at_thresholds(y, s, metrics=wanted)
    if name == "roc_curve":
        jobs["polars-ds"] = lambda: frame.select(polars_ds.query_tpr_fpr("y", "s").alias("curve"))

    def area(peer, curve):
        if peer == "rapidstats":
            curve = curve.pivot("metric", index="threshold").sort("threshold").select(wanted)
        elif peer == "polars-ds":
            curve = curve.unnest("curve").select(wanted)
        across, up = (np.asarray(column, float) for column in list(curve)[:2])
        return abs(np.trapezoid(up, across) if name == "roc_curve" else np.trapezoid(across, up))

    return jobs, area


def matrices(y, s):
    predicted = (s > np.median(s)).astype(y.dtype)
    frame = pl.DataFrame({"y": y, "p": predicted})
    query = polars_ds.query_confusion_matrix("y", "p").struct.field("tp")
    jobs = {
        "fourfold": lambda: ours.confusion_matrix(y, predicted)[1, 1],
        "scikit-learn": lambda: sklearn.confusion_matrix(y, predicted)[1, 1],
        "rapidstats": lambda: rapidstats.confusion_matrix(y, predicted).tp,
        "polars-ds": lambda: frame.select(query).item(),
    }
    return jobs, lambda _, value: value


def weights_for(y):
    return np.random.default_rng(1).random(len(y)) + 0.5


JOBS = {
    "AUC": lambda y, s: areas("roc_auc", y, s),
    "Average precision": lambda y, s: areas("average_precision", y, s),
    "AUC, ties": lambda y, s: areas("roc_auc", y, s.round(3)),
    "Average precision, ties": lambda y, s: areas("average_precision", y, s.round(3)),
    "AUC, some ties": lambda y, s: areas("roc_auc", y, s.round(6)),
    "AUC, weights": lambda y, s: areas("roc_auc", y, s, weights_for(y)),
    "Average precision, weights": lambda y, s: areas("average_precision", y, s, weights_for(y)),
    "ROC curve": lambda y, s: curves("roc_curve", y, s),
    "PR curve": lambda y, s: curves("precision_recall_curve", y, s),
    "Confusion matrix": matrices,
}


def measure(job, rows, dtype, logits, label_type, positives):
    y, s = scored(rows, positives=positives, logits=logits, dtype=dtype)
    jobs, summary = JOBS[job](y.astype(label_type), s)
    results = {}
    keeping = {n: lambda n=n, run=run: results.update({n: run()}) for n, run in jobs.items()}
    times = best_times({**keeping, "sort": lambda: np.sort(s)}, seconds=0.15, least=2)
    values = {name: summary(name, result) for name, result in results.items()}
    for name, value in values.items():
        # The other peers round to float32, and leave out an end point of their curves.
        tolerance = 1e-11 if name == "scikit-learn" else 1e-3
        assert abs(value - values["fourfold"]) <= tolerance, (job, name, values)
    return times


def memory_per_row(rows):
    """The most that AUC allocates, in bytes a row."""
    peaks = []
    for dtype, logits, label_type, positives in MIXES:
        y, s = scored(rows, positives=positives, logits=logits, dtype=dtype)
        y = y.astype(label_type)
        tracemalloc.start()
        ours.roc_auc_score(y, s)
        peaks.append(tracemalloc.get_traced_memory()[1] / rows)
        tracemalloc.stop()
    return peaks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**n for n in range(3, 8)])
    parser.add_argument("--jobs", nargs="+", default=list(JOBS), choices=list(JOBS))
    parser.add_argument("--each", action="store_true", help="also print every mix")
    arguments = parser.parse_args()
    print(machine("scikit-learn", "scors", "rapidstats", "polars-ds"))
    heading(
        "Job", "Rows", "Scores", "Fourfold", "Fastest peer", "scikit-learn", "Time of `np.sort`"
    )
    for rows, job, dtype in itertools.product(arguments.rows, arguments.jobs, TYPES):
        if rows != 10**6 and job != "AUC" and arguments.jobs == list(JOBS):
            continue
        lines, fastest = [], set()
        mixes = MIXES if rows <= 10**6 else HALF_OF_THE_MIXES
        for mix in (mix for mix in mixes if mix[0] == dtype):
            times = measure(job, rows, *mix)
            own, sort = times.pop("fourfold"), times.pop("sort")
            fastest.add(peer := min(times, key=times.get))
            lines.append((own, times[peer] / own, times["scikit-learn"] / own, own / sort))
            if arguments.each:
                print(mix, peer, *(f"{figure:.3g}" for figure in lines[-1]))
        own, peer, scikit, sort = zip(*lines, strict=True)
        peers = f"{spread(peer)} ({', '.join(sorted(fastest))})"
        time = ms(*own) if rows > 10**5 else spread([1e6 * t for t in own], " µs")
        row(job, f"{rows:,}", dtype, time, peers, spread(scikit), spread(sort))
    for rows in arguments.rows:
        if rows >= 10**6:
            print(
                f"\nExtra memory for AUC, {rows:,} rows:",
                spread(memory_per_row(rows), " bytes a row"),
            )


if __name__ == "__main__":
    main()
