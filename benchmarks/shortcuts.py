"""What each shortcut in the source gains over the plain way. One that gains little should go.

Run it as ``python -m benchmarks.shortcuts``. Every timing has a process of its own, because some
shortcuts concern the memory allocator.
"""

import sys
from functools import partial
from importlib import import_module
from unittest import mock

import numpy as np

from benchmarks.timing import best_times, heading, machine, python, row, scored

ROUNDS = 5


def instead(module, name, plain):
    """Put ``plain`` in the place of a function, wherever that has been imported."""
    usual = getattr(import_module(f"fourfold.{module}"), name)
    for loaded in list(sys.modules.values()):
        if loaded.__name__.startswith("fourfold.") and vars(loaded).get(name) is usual:
            setattr(loaded, name, plain)


def plain_sum(amounts):
    return np.cumulative_sum(amounts, axis=-1, dtype=float, include_initial=True)


def plain_sums(a, b):
    return plain_sum(a), plain_sum(b)


def search_every_block():
    landmark = import_module("fourfold.analysis.curves")._Landmark
    landmark.of = lambda goal, _: landmark(goal, None)


def forget_single_rows():
    counts = import_module("fourfold.core.cumulative").CumulativeCounts
    counts.one_row_each = property(nothing, nothing)


def plain_order(scores):
    order = np.argsort(-scores)
    return order, np.concatenate([[True], np.diff(scores[order]) != 0, [True]])


def plain_area(metric, rows):
    return metric.of_ranking(import_module("fourfold.core.ranking").Ranking.of(rows))


def nothing(*_, **__):
    return None


def sort_as_integers():
    keys = import_module("fourfold.core.keys")
    usual = keys.sort_keys
    keys.sort_keys = lambda floats: usual(floats.view(np.int64))


def swap(module, name, plain):
    return partial(instead, module, name, plain)


# By job and its rows: each shortcut, and how to take the plain way.
SHORTCUTS = {
    ("AUC", 1000): {
        "few checks for plain arrays": swap("inputs.arrays", "plainly_valid", nothing),
        "no blocks for one value": swap("metrics._scores", "_area", plain_area),
        "the label in a score's last bit": swap(
            "core.quickest_order", "_without_last_bit", nothing
        ),
    },
    ("AUC", 10**5): {"a large array freed at import": None},
    ("AUC", 10**6): {"32-bit keys": swap("core.short_keys", "by_short_keys", nothing)},
    ("AUC with ties", 10**6): {"counting": swap("core.short_keys", "by_counting", nothing)},
    ("ROC curve", 10**6): {
        "the label inside the sort key": swap("core.keys", "sorted_keys", nothing),
    },
    ("AUC at six decimals", 10**6): {"keys sorted as floats": sort_as_integers},
    ("weighted AUC", 10**5): {
        "two cumulative sums in one loop": swap("core.cumulative", "cumulative_sums", plain_sums)
    },
    ("evaluate", 10**6): {"one logarithm for a score with one row": forget_single_rows},
    ("evaluate", 10**7): {"blocks without a landmark passed over": search_every_block},
    ("AUC", 10**7): {
        "a sort shared between threads": swap("core.keys", "sort_keys", np.ndarray.sort)
    },
    ("weighted AUC", 10**6): {
        "row numbers inside the sort key": swap("core.row_order", "order_and_bounds", plain_order),
    },
    ("200 bootstrap draws", 10**5): {
        "one flat sum of integers": swap("core.cumulative", "cumulative_sum", plain_sum),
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
    from fourfold.metrics import roc_auc_score, roc_curve

    # In small parts, since freeing one large array would itself be the first shortcut.
    parts = [scored(1000, seed=seed) for seed in range(rows // 1000)]
    actual, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    weights, rounded, finer = scores[::-1] + 0.5, scores.round(3), scores.round(6)
    jobs = {
        "AUC": lambda: roc_auc_score(actual, scores),
        "AUC with ties": lambda: roc_auc_score(actual, rounded),
        "AUC at six decimals": lambda: roc_auc_score(actual, finer),
        "ROC curve": lambda: roc_curve(actual, scores),
        "evaluate": lambda: ff.evaluate(actual, scores),
        "weighted AUC": lambda: roc_auc_score(actual, scores, sample_weight=weights),
        "200 bootstrap draws": lambda: ff.evaluate(actual, scores, bootstrap=200),
    }
    jobs[job]()
    if take_plain_way and not is_used:
        take_plain_way()
    return best_times({job: jobs[job]})[job]


def main():
    print(machine())
    heading("Shortcut", "Job", "Gain")
    for shortcut, (job, rows, _) in CASES.items():
        times = {"with": [], "without": []}
        for way in [*times] * ROUNDS:
            times[way].append(float(python("-m", "benchmarks.shortcuts", shortcut, way)))
        fast, plain = (min(runs) for runs in times.values())
        row(shortcut, f"{job}, {rows:,} rows", f"{plain / fast:.2f}×")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(seconds(sys.argv[1], sys.argv[2] == "with"))
    else:
        main()
