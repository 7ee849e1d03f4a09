"""Timing several ways of doing a job side by side, and printing the ratios."""

import platform
import subprocess
import sys
import time
from importlib.metadata import version

import numpy as np

from fourfold.threads import THREADS


def best_times(jobs, seconds=0.4, least=3):
    """Each job's fastest run. They take turns, so that a busy moment falls on all alike.

    A job runs for ``seconds`` and at least ``least`` times, but only once if it is very slow.
    """
    runs = {name: [] for name in jobs}
    while due := [
        name for name, r in runs.items() if sum(r) < seconds or (len(r) < least and sum(r) < 2)
    ]:
        for name in due:
            turn = time.perf_counter()
            while (start := time.perf_counter()) < turn + 0.03:
                jobs[name]()
                runs[name].append(time.perf_counter() - start)
    return {name: min(times) for name, times in runs.items()}


def scored(rows, *, positives=0.5, logits=False, dtype="float64", seed=0):
    """Boolean labels, and the scores of a model whose AUC is about 0.8."""
    rng = np.random.default_rng(seed)
    actual = rng.random(rows) < positives
    scores = rng.normal(size=rows) + 1.2 * actual - 0.6
    return actual, (scores if logits else 1 / (1 + np.exp(-scores))).astype(dtype)


def python(*arguments):
    """What a new Python process prints."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def machine(*packages):
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", *packages))
    vectors = np.show_config("dicts")["SIMD Extensions"].get("found", ["no extensions"])[-1]
    processor = f"{platform.machine()} with {vectors}, {THREADS} cores"
    return f"{processor}, Python {platform.python_version()}, {versions}"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def spread(values, unit="×"):
    """The lowest and the highest of several ratios or times."""
    low, high = (f"{v:,.{(v < 20) + (v < 1)}f}" for v in (min(values), max(values)))
    return f"{low}{unit}" if low == high else f"{low}–{high}{unit}"


def ms(*seconds):
    return spread([1000 * s for s in seconds], " ms")
