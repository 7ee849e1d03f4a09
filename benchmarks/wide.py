"""Every feature, on many kinds of input, beside its scikit-learn or pandas equivalent.

    python -m benchmarks.wide [features] [inputs] [files] [--rows 100 10000 ...]

Each cell is Fourfold's time and how many times faster that is.
"""

import argparse
import compileall
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn import metrics as sklearn

import fourfold as ff
from benchmarks.timing import best_times, heading, machine, ms, python, row, scored, spread
from fourfold import metrics as ours


def by_hand(y, s, **named):
    """What a scikit-learn user writes for the main numbers of `evaluate`, without intervals."""
    y = np.asarray(y) == named.get("pos_label", 1)
    sklearn.average_precision_score(y, s)
    sklearn.confusion_matrix(y, np.asarray(s) >= 0.5)
    sklearn.classification_report(y, np.asarray(s) >= 0.5)
    return sklearn.roc_auc_score(y, s)


def best_f1(y, s):
    precision, recall, thresholds = sklearn.precision_recall_curve(y, s)
    return thresholds[np.nanargmax((2 * precision * recall / (precision + recall))[:-1])]


def features(rows, folder):
    y, s = scored(rows)
    y, predicted = y.astype(int), (s >= 0.5).astype(int)
    for name in filter(partial(hasattr, sklearn), ours.OWN_FUNCTIONS):
        if name not in ("auc", "fbeta_score"):
            scores = name.startswith(("roc", "aver", "det", "brier", "log")) or name.endswith(
                ("curve", "thresholds")
            )
            pair = (
                partial(getattr(m, name), y, s if scores else predicted) for m in (ours, sklearn)
            )
            yield f"`{name}`", *pair
    yield "`evaluate`", lambda: ff.evaluate(y, s), lambda: by_hand(y, s)
    yield "`evaluate`, printed", lambda: str(ff.evaluate(y, s)), lambda: by_hand(y, s)
    yield (
        "`evaluate`, with the report",
        lambda: ff.evaluate(y, s).save(folder / "r.html"),
        lambda: by_hand(y, s),
    )
    yield (
        "`choose_threshold`",
        lambda: ff.choose_threshold(y, s, maximize="f1"),
        lambda: best_f1(y, s),
    )
    if rows <= 10**6:
        models = {str(n): np.roll(s, n) for n in range(20)}
        yield (
            "20 models",
            lambda: ff.evaluate(y, models),
            lambda: [by_hand(y, m) for m in models.values()],
        )
    by = np.arange(rows) % min(rows // 20, 10_000)
    frame = pd.DataFrame({"y": y, "s": s, "by": by})
    yield (
        "groups, up to 10,000",
        lambda: ff.evaluate(y, s, by=by).to_frame(),
        lambda: frame.groupby("by").apply(lambda g: sklearn.roc_auc_score(g.y, g.s)),
    )


def inputs(rows, folder):
    y, s = scored(rows)
    words, order = np.where(y, "spam", "ham"), s.argsort()
    rare = scored(rows, positives=0.0001)[0] | (np.arange(rows) == 0)
    kinds = {
        "lists": lambda: (y.astype(int).tolist(), s.tolist()),
        "pandas columns": lambda: (pd.Series(y, dtype="Int64"), pd.Series(s)),
        "Polars columns": lambda: (pl.Series(y), pl.Series(s)),
        "text labels, list": lambda: (words.tolist(), s),
        "text labels, NumPy": lambda: (words, s),
        "text labels, pandas": lambda: (pd.Series(words), s),
        "text labels, Polars": lambda: (pl.Series(words), s),
        "categorical labels": lambda: (pd.Series(words, dtype="category"), s),
        "float16 scores": lambda: (y, s.astype(np.float16)),
        "integer scores": lambda: (y, (s * 1000).astype(int)),
        "strided arrays": lambda: (y.repeat(2)[::2], np.column_stack([s, s])[:, 1]),
        "sorted scores": lambda: (y[order], s[order]),
        "constant scores": lambda: (y, s * 0 + 0.25),
        "0.01% positives": lambda: (rare, s),
    }
    for name, make in kinds.items():
        labels, scores = make()
        named = {"pos_label": "spam"} if "labels" in name else {}
        theirs = partial(sklearn.roc_auc_score, labels, scores)
        yield f"AUC, {name}", partial(ours.roc_auc_score, labels, scores, **named), theirs
        yield (
            f"`evaluate`, {name}",
            partial(ff.evaluate, labels, scores, **named),
            partial(by_hand, labels, scores, **named),
        )


SCRIPT = """
import sys, pandas
from sklearn import metrics
frame = pandas.{}
y, s = frame["label"].isin([1, "陽性"]), frame["score"]
print(metrics.roc_auc_score(y, s), metrics.average_precision_score(y, s))
print(metrics.confusion_matrix(y, s >= 0.5))
"""


def files(rows, folder):
    y, s = scored(rows)
    frame = pl.DataFrame({"label": y.astype(int), "score": s})
    japanese = frame.with_columns(label=pl.Series(np.where(y, "陽性", "陰性")))
    wide = frame.head(100_000).with_columns(
        **{f"x{n}": pl.col("score").round(3) for n in range(498)}
    )
    kinds = {
        "CSV": (frame.write_csv, "read_csv(sys.argv[1])"),
        "CP932 CSV": (
            lambda p: p.write_bytes(japanese.write_csv().encode("cp932")),
            "read_csv(sys.argv[1], encoding='cp932')",
        ),
        "Parquet": (frame.write_parquet, "read_parquet(sys.argv[1])"),
        "JSON Lines": (frame.write_ndjson, "read_json(sys.argv[1], lines=True)"),
    }
    if rows <= 10**6:
        kinds["500 columns, up to 100,000 rows"] = (
            wide.write_csv,
            "read_csv(sys.argv[1], usecols=['label', 'score'])",
        )
        kinds["workbook, up to 200,000 rows"] = (
            frame.head(200_000).write_excel,
            "read_excel(sys.argv[1])",
        )
    for name, (write, reader) in kinds.items():
        write(path := folder / ("rows.xlsx" if "workbook" in name else "rows"))
        yield (
            f"command, {name}",
            partial(
                python, "-m", "fourfold", "evaluate", path, "--label", "label", "--score", "score"
            ),
            partial(python, "-c", SCRIPT.format(reader), path),
        )


def main():
    tables = {table.__name__: table for table in (features, inputs, files)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--rows", type=int, nargs="+", default=[10**2, 10**4, 10**6, 10**7])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    compileall.compile_dir(Path(ff.__file__).parent, quiet=1)  # as installing it does
    print(machine("scikit-learn", "pandas", "polars"))
    for table in map(tables.get, arguments.tables):
        cells = {}
        with tempfile.TemporaryDirectory() as scratch:
            for rows in arguments.rows:
                for name, own, other in table(rows, Path(scratch)):
                    own, other = best_times({0: own, 1: other}, seconds=0.05, least=2).values()
                    cells.setdefault(name, {})[rows] = f"{ms(own)}, {spread([other / own])}"
        heading("Rows", *(f"{rows:,}" for rows in arguments.rows))
        for name, found in cells.items():
            row(name, *(found.get(rows, "") for rows in arguments.rows))


if __name__ == "__main__":
    main()
