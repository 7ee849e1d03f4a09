"""What each shortcut in the source gains over the plain way. One that gains little should go.

Run it as ``python -m benchmarks.shortcuts``. Every timing has a process of its own, because some
shortcuts concern the memory allocator.
"""

import sys
from functools import cached_property, partial
from importlib import import_module
from unittest import mock

import numpy as np

from benchmarks.timing import best_times, heading, machine, ms, python, row, scored

ROUNDS = 5


def instead(module, name, plain):
    """Put ``plain`` in the place of a function, wherever that has been imported."""
    usual = getattr(import_module(f"fourfold.{module}"), name)
    for loaded in list(sys.modules.values()):
        if loaded.__name__.startswith("fourfold.") and vars(loaded).get(name) is usual:
            setattr(loaded, name, plain)


def plain_sums(*arrays):
    return [np.cumulative_sum(a, axis=-1, dtype=float, include_initial=True) for a in arrays]


def plain_order(scores, lower_is_positive):
    order = np.argsort(scores if lower_is_positive else -scores)
    return order, scores[order]


def no_complex_sums():
    usual = import_module("fourfold.core.cumulative").cumulative_sums
    instead(
        "core.cumulative",
        "cumulative_sums",
        lambda a, b: (usual if a.dtype.kind == "i" else plain_sums)(a, b),
    )


def locked_properties():
    kind = import_module("fourfold.core.cumulative").CumulativeCounts
    for name in ("scores", "pos", "neg", "amounts"):
        setattr(kind, name, locked := cached_property(vars(kind)[name].compute))
        locked.__set_name__(kind, name)


def nothing(*_, **__):
    return None


def plain_count(amounts):
    return plain_sums(amounts)[0]


def swap(module, name, plain):
    return partial(instead, module, name, plain)


# By job and its rows: each shortcut, and how to take the plain way.
SHORTCUTS = {
    ("AUC", 10**6): {
        "a large array freed at import": None,
        "the label inside the sort key": swap("core.keys", "sorted_keys", nothing),
        "a sort shared between threads": swap("core.keys", "_sort", np.ndarray.sort),
    },
    ("weighted AUC", 10**6): {
        "row numbers inside the sort key": swap("core.keys", "order_of", plain_order),
        "two sums in one complex array": no_complex_sums,
    },
    ("AUC by group", 10**6): {
        "one flat sum of integers": swap("core.cumulative", "_cumulative_count", plain_count),
    },
    ("evaluate", 10**6): {"properties without a lock": locked_properties},
    ("AUC", 1000): {
        "few checks for plain arrays": swap("inputs.arrays", "plainly_valid", nothing),
        "no blocks for few rows": swap("core.blocks", "cumulative_if_few", nothing),
        "differences without np.diff": swap("base.arrays", "increments", np.diff),
    },
}
CASES = {name: (*job, way) for job, ways in SHORTCUTS.items() for name, way in ways.items()}


def seconds(shortcut, is_used):
    job, rows, take_plain_way = CASES[shortcut]
    if not (is_used or take_plain_way):
        import_module("fourfold.base.arrays")
        with mock.patch("numpy.empty"):
            import_module("fourfold.core.keys")
    import fourfold as ff
    from fourfold.metrics import roc_auc_score

    # In small parts, since freeing one large array would itself be the first shortcut.
    parts = [scored(1000, seed=seed) for seed in range(rows // 1000)]
    actual, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    weights, groups = scores[::-1] + 0.5, np.arange(rows) % 1000
    jobs = {
        "AUC": lambda: roc_auc_score(actual, scores),
        "weighted AUC": lambda: roc_auc_score(actual, scores, sample_weight=weights),
        "AUC by group": lambda: ff.roc_auc_by(actual, scores, groups),
        "evaluate": lambda: ff.evaluate(actual, scores),
    }
    jobs[job]()
    if take_plain_way and not is_used:
        take_plain_way()
    return best_times({job: jobs[job]})[job]


def main():
    print(machine())
    heading("Shortcut", "Job", "With", "Without", "Gain")
    for shortcut, (job, rows, _) in CASES.items():
        times = {"with": [], "without": []}
        for way in [*times] * ROUNDS:
            times[way].append(float(python("-m", "benchmarks.shortcuts", shortcut, way)))
        fast, plain = (min(runs) for runs in times.values())
        row(shortcut, f"{job}, {rows:,} rows", ms(fast), ms(plain), f"{plain / fast:.2f}×")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(seconds(sys.argv[1], sys.argv[2] == "with"))
    else:
        main()
