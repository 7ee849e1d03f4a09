"""The coverage of the band around the ROC curve, and of each score band's likelihood ratio.

Run it as ``python -m benchmarks.bands``. Every figure is a percentage.
"""

import sys
from dataclasses import dataclass

import numpy as np

import fourfold as ff
from benchmarks.populations import (
    Population,
    contaminated,
    covered,
    exponential,
    in_parallel,
    normal,
    ordinal,
    percent,
    survey,
    uneven,
    wide,
)
from benchmarks.timing import heading, machine, row
from fourfold.analysis.thresholds.slider import curve_counts
from fourfold.stats.roc_band import roc_band

RATES = np.array([0.01, 0.05, 0.1, 0.2, 0.5, 0.8])
CUTS = [0.3, 0.7]


@dataclass(frozen=True)
class Subjects(Population):
    """Each subject has six rows, whose scores are correlated 0.6."""

    kind: str = "one class"  # "mixed" has both. In "opposed", a subject is easy or hard in both

    def __str__(self):
        return f"{super().__str__()}, subjects: {self.kind}"

    def draw(self, random):
        rows = self.positives + self.negatives
        chance = (
            random.random(rows // 6).repeat(6) if self.kind == "one class" else random.random(rows)
        )
        actual, own = chance < self.positives / rows, random.normal(size=rows // 6).repeat(6)
        if self.kind == "opposed":
            own = np.where(actual, own, -own)
        return self._rows(
            np.sqrt(0.6) * own + np.sqrt(0.4) * random.normal(size=rows), actual, random
        )


POPULATIONS = [
    Population(20, 20, 0.8),
    Population(50, 50, 0.95),
    Population(60, 600, 0.75, wide),
    Population(600, 60, 0.85, exponential),
    Population(100, 100, 0.9, contaminated),
    Population(100, 100, 0.8, ordinal),
    Population(1500, 1500, 0.85),
    Population(100, 200, 0.85, normal, uneven),
    Population(100, 200, 0.85, normal, survey),
    Subjects(90, 90, 0.85),
    Subjects(300, 420, 0.8, wide, uneven),
    Subjects(90, 150, 0.85, kind="mixed"),
    Subjects(150, 150, 0.8, kind="opposed"),
]


def coverage(population, samples):
    """Of the curve's height at each rate, and then of each band's ratio."""
    curve, random = population.sweep.roc_curve(), np.random.default_rng(0)
    bands = ff.evaluate_counts(population.sweep, bands=CUTS).model().bands
    truth = [*np.interp(RATES, curve.fpr, curve.tpr), *(b.likelihood_ratio.value for b in bands)]
    lows, highs = [], []
    for _ in range(samples):
        actual, _, scores, weights = population.draw(random)
        subjects = np.arange(len(actual)) // 6 if isinstance(population, Subjects) else None
        options = {"sample_weight": weights, "cluster": subjects, "bands": CUTS}
        result = ff.evaluate(actual, scores, threshold=0.5, **options)
        (model,) = result.to_send(every_score=False).models  # as saved figures show it
        _, low, high = roc_band(curve_counts(model), model.inference, RATES)
        lows.append([*low, *(band.likelihood_ratio.low for band in model.bands)])
        highs.append([*high, *(band.likelihood_ratio.high for band in model.bands)])
    return list(map(covered, truth, np.transpose(lows), np.transpose(highs)))


def main(samples=1000):
    print(machine())
    heading("Population", *(f"FPR {rate:g}" for rate in RATES), "LR low", "LR middle", "LR high")
    found = in_parallel(coverage, POPULATIONS, [samples] * len(POPULATIONS))
    for population, shares in zip(POPULATIONS, found, strict=True):
        row(population, *map(percent, shares))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
