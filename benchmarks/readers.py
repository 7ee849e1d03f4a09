"""How fast Fourfold reads each format, beside pandas.

    python -m benchmarks.readers [--processor]

Both end with the labels and the scores as checked arrays. "narrow" files have only those two
columns, and "study" files six more, one of them text. With --processor the clock is processor
time, for a machine that is busy. pandas has no reader of ARFF or NumPy, so SciPy's and NumPy's
feed it.
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
from scipy.io.arff import loadarff

from benchmarks.timing import heading, machine, ms, row, scored, spread
from fourfold.inputs.files import open_data
from fourfold.inputs.options import FileOptions, ReadingOptions
from fourfold.inputs.roles import LABEL, SCORE, ByRole

CLOCK = time.process_time if "--processor" in sys.argv else time.perf_counter
READ_SAS = partial(pd.read_sas, encoding=None)
USED = ["label", "score"]


def table(rows, kind):
    actual, scores = scored(rows)
    frame = pd.DataFrame({"label": actual.astype(np.int8), "score": scores})
    if kind == "study":
        rng = np.random.default_rng(1)
        frame["site"] = rng.choice(["north", "south", "west"], rows)
        for number in range(5):
            frame[f"x{number}"] = rng.normal(size=rows).round(2)
    return frame


def write_nested(frame, path):
    with path.open("w") as file:
        for record in frame.to_dict("records"):
            record["score"] = {"spam": record["score"]}
            file.write(json.dumps(record) + "\n")


def read_nested(path):
    frame = pd.read_json(path, lines=True)
    return frame.assign(score=frame["score"].str["spam"])


def write_vectors(frame, path):
    both = np.column_stack([1 - frame["score"], frame["score"]]).ravel()
    size = len(frame)
    fields = {
        "type": pa.array(np.ones(size, np.int8)),
        "size": pa.nulls(size, pa.int32()),
        "indices": pa.nulls(size, pa.list_(pa.int32())),
        "values": pa.ListArray.from_arrays(np.arange(0, 2 * size + 1, 2), both),
    }
    vectors = pa.StructArray.from_arrays(fields.values(), list(fields))
    pq.write_table(pa.table(frame).set_column(1, "score", vectors), path)


def read_vectors(path):
    frame = pd.read_parquet(path, columns=USED, dtype_backend="pyarrow")
    return frame.assign(score=frame["score"].struct.field("values").list[1])


def write_arff(frame, path):
    kinds = {"label": "{0,1}", "site": "{north,south,west}"}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    path.write_text(f"@relation r\n{header}@data\n{frame.to_csv(header=False, index=False)}")


def records(frame):
    return frame.to_records(index=False, column_dtypes={"site": "U5"})


def write_npz(frame, path):
    rows = records(frame)
    np.savez(path, **{name: rows[name] for name in frame})


def read_npz(path):
    with np.load(path) as arrays:
        return pd.DataFrame({name: arrays[name] for name in USED})


# Each format's extension, its writer, how pandas reads it, and the name of the score.
FORMATS = {
    "Stata": (
        "dta",
        partial(pd.DataFrame.to_stata, version=118, write_index=False),
        partial(pd.read_stata, columns=USED),
        "score",
    ),
    "SPSS": (
        "sav",
        partial(pyreadstat.write_sav, row_compress=True),
        partial(pd.read_spss, usecols=USED),
        "score",
    ),
    "SAS": ("sas7bdat", pyreadstat.write_sas7bdat, READ_SAS, "score"),
    "SAS transport": (
        "xpt",
        partial(pyreadstat.write_xport, file_format_version=5),
        READ_SAS,
        "score",
    ),
    "nested JSON Lines": ("jsonl", write_nested, read_nested, "score.spam"),
    "Spark's vector": ("parquet", write_vectors, read_vectors, "score"),
    ".npy": (
        "npy",
        lambda frame, path: np.save(path, records(frame)),
        lambda path: pd.DataFrame(np.load(path)[USED]),
        "score",
    ),
    ".npz": ("npz", write_npz, read_npz, "score"),
    "ARFF": ("arff", write_arff, lambda path: pd.DataFrame(loadarff(path)[0]), "score"),
}


def with_fourfold(path, score):
    names = ByRole({LABEL: ["label"], SCORE: [score]})
    with open_data([path], names, FileOptions(), ReadingOptions()) as data:
        return np.concatenate([batch.one(SCORE).values for batch in data.batches(64 << 20)])


def with_pandas(read, path):
    frame = read(path)
    pd.factorize(frame["label"])
    return frame["score"].to_numpy(float)


def fastest(jobs):
    """The jobs take turns for about a second. They must agree."""
    runs = [[] for _ in jobs]
    while sum(map(sum, runs)) < 1 and len(runs[0]) < 30:
        found = []
        for job, times in zip(jobs, runs, strict=True):
            start = CLOCK()
            found.append(job())
            times.append(CLOCK() - start)
        np.testing.assert_allclose(*found, rtol=1e-9)
    return [min(times) for times in runs]


def main():
    print(machine("pandas", "polars", "polars-readstat"))
    heading("Format", "Rows", "Columns", "Fourfold", "pandas", "Speed-up")
    sizes = [(10**4, "narrow"), (10**4, "study"), (10**6, "narrow"), (10**6, "study")]
    chosen = [name for name in sys.argv[1:] if name in FORMATS] or FORMATS
    for name in chosen:
        suffix, write, read, score = FORMATS[name]
        for rows, kind in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write(table(rows, kind), path := Path(folder, f"data.{suffix}"))
                jobs = [partial(with_fourfold, path, score), partial(with_pandas, read, path)]
                ours, theirs = fastest(jobs)
            row(name, f"{rows:,}", kind, ms(ours), ms(theirs), spread([theirs / ours]))


if __name__ == "__main__":
    main()
