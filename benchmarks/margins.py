"""How often a model that is worse by just the margin is called non-inferior, and how often the
interval of a difference from the baseline holds the truth.

Run it as ``python -m benchmarks.margins [SAMPLES]``. Every figure is a percentage.
"""

import sys
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import fourfold as ff
from benchmarks.populations import (
    Population,
    exponential,
    in_parallel,
    ordinal,
    percent,
    uneven,
    wide,
)
from benchmarks.timing import heading, machine, row
from fourfold.analysis.comparing.margins import WITH_MARGIN


@dataclass(frozen=True)
class Trial:
    """A new model whose AUC is lower by about ``drop``."""

    baseline: Population
    drop: float = 0.05
    correlation: float | None = 0.7  # within a class. With none, the baseline is a saved result

    def __str__(self):
        pairing = "saved" if self.correlation is None else f"correlated {self.correlation}"
        return f"{self.baseline}, drop {self.drop}, {pairing}"

    @property
    def new(self):
        return replace(self.baseline, auc=self.baseline.auc - self.drop)

    def differences(self, random):
        actual, shared, old, weights = self.baseline.draw(random)
        if self.correlation is None:
            saved = ff.evaluate(actual, old, sample_weight=weights)
            actual, _, new, weights = self.new.draw(random)
            models, options = new, {"baseline": saved, "independent": True}
        else:
            own = random.normal(size=len(actual))
            z = self.correlation * shared + np.sqrt(1 - self.correlation**2) * own
            models, options = {"new": self.new.scores(z, actual), "old": old}, {"baseline": "old"}
        result = ff.evaluate(actual, models, sample_weight=weights, **options)
        return {d.metric: d.difference for d in result.baseline.differences if not d.obstacle}


TRIALS = [
    Trial(Population(25, 25, 0.85), 0.1),
    Trial(Population(30, 300, 0.95)),
    Trial(Population(100, 100, 0.8)),
    Trial(Population(100, 100, 0.98), correlation=0.3),
    Trial(Population(60, 200, 0.9, wide), 0.02, 0.95),
    Trial(Population(100, 300, 0.85, ordinal)),
    Trial(Population(150, 150, 0.85, weigh=uneven)),
    Trial(Population(1000, 1000, 0.9, exponential), 0.01, 0.9),
    Trial(Population(40, 120, 0.9), 0.1, None),
    Trial(Population(300, 300, 0.85, wide), 0.05, None),
]


def simulate(samples, trial):
    """The margin is each metric's true drop, so a pass is wrong where the limit lies above it."""
    new, old, random = trial.new.truth(), trial.baseline.truth(), np.random.default_rng(0)
    passed, held = {}, {}
    for _ in range(samples):
        for key, found in trial.differences(random).items():
            truth = new[key] - old[key]
            passed.setdefault(key, []).append(found.low > truth)
            if not np.isnan(found.low + found.high):
                held.setdefault(key, []).append(found.low - 1e-9 <= truth <= found.high + 1e-9)
    coverage = {key: np.mean(hits) for key, hits in held.items()}
    worst, oftenest = min(coverage, key=coverage.get), max(passed, key=lambda k: np.mean(passed[k]))
    return [
        *(percent(np.mean(passed[key])) for key in WITH_MARGIN),
        f"{percent(np.mean(passed[oftenest]))} `{oftenest}`",
        f"{percent(coverage[worst])} `{worst}`",
    ]


if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(machine())
    heading("Setting", "AUC", "Recall", "Specificity", "Most, of any metric", "Least coverage")
    for trial, cells in zip(TRIALS, in_parallel(partial(simulate, samples), TRIALS), strict=True):
        row(trial, *cells)
