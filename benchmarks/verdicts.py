"""How often a result names a winner or a weak group, where there is one and where there is none.

Run it as ``python -m benchmarks.verdicts``. Every figure is a percentage.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import fourfold as ff
from benchmarks.populations import (
    Population,
    contaminated,
    covered,
    exponential,
    in_parallel,
    ordinal,
    percent,
    survey,
    uneven,
    wide,
)
from benchmarks.timing import heading, machine, row


@dataclass(frozen=True)
class Contest:
    """Models of one population. The last has the AUC ``last``, if that is given."""

    population: Population
    models: int = 2
    last: float | None = None
    correlation: float | None = 0.7  # within a class. With none, each model has its own rows
    hard: bool = False  # whether only the predictions are given
    prevalence: float | None = None

    def __str__(self):
        parts = [
            self.population,
            self.last and f"the last {self.last}",
            f"{self.models} models" if self.models > 2 else None,
            {None: "unpaired", 0.7: None}.get(self.correlation, f"correlated {self.correlation}"),
            "predictions" if self.hard else None,
            self.prevalence and f"prevalence {self.prevalence}",
        ]
        return ", ".join(str(part) for part in parts if part)

    @property
    def populations(self):
        last = replace(self.population, auc=self.last or self.population.auc)
        return [self.population] * (self.models - 1) + [last]

    def result(self, random, **options):
        options["prevalence"] = self.prevalence
        if self.correlation is None:
            sources = {}
            for place, population in enumerate(self.populations):
                actual, _, scores, weights = population.draw(random)
                sweep = ff.Sweep.from_scores(actual, scores, sample_weight=weights)
                sources[f"m{place}"] = sweep.at(0.5) if self.hard else sweep
            return ff.evaluate_counts(sources, independent=True, **options)
        actual, shared, _, weights = self.population.draw(random)
        models = {}
        for place, population in enumerate(self.populations):
            own = random.normal(size=len(actual))
            z = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
            scores = population.scores(z, actual)
            models[f"m{place}"] = scores >= 0.5 if self.hard else scores
        given = {"y_pred" if self.hard else "y_score": models}
        return ff.evaluate(actual, **given, sample_weight=weights, **options)


def winners(contest, samples=1000):
    """How often any model is named a winner, and how often the last one is."""
    random, named = np.random.default_rng(1), []
    for _ in range(samples):
        found = {c.winner for c in contest.result(random).comparisons} - {None}
        named.append((bool(found), f"m{contest.models - 1}" in found))
    return np.mean(named, axis=0)


def auc_difference_coverage(contest, samples=1000, **options):
    """How often the interval of the first AUC minus the second holds the truth."""
    random = np.random.default_rng(1)
    first, second = (population.sweep.roc_auc for population in contest.populations)
    found = [contest.result(random, **options).comparisons[0].difference for _ in range(samples)]
    return covered(first - second, [d.low for d in found], [d.high for d in found])


def weak_group_notes(population, groups, last=None, samples=400):
    """How often any group is called worse. The last has the AUC ``last``, if that is given."""
    random, notes = np.random.default_rng(1), 0
    numbers = np.arange(groups).repeat(population.positives + population.negatives)
    odd = replace(population, auc=last or population.auc)
    for _ in range(samples):
        actual, z, scores, weights = population.draw(random, groups)
        scores = np.where(numbers == groups - 1, odd.scores(z, actual), scores)
        result = ff.evaluate(actual, scores, sample_weight=weights, by=numbers)
        notes += any(note.code == "weak_groups" for note in result.notes)
    return notes / samples


SMALL, MIDDLING = Population(25, 25, 0.8), Population(100, 100, 0.8)
SKEWED, LARGE = Population(12, 200, 0.8), Population(1000, 1000, 0.8)
EQUAL = [
    Contest(SMALL),
    Contest(SKEWED, correlation=0.3),
    Contest(MIDDLING),
    Contest(LARGE, correlation=0.3),
    Contest(LARGE, hard=True),
    Contest(Population(50, 300, 0.8, ordinal, uneven)),
    Contest(MIDDLING, prevalence=0.02),
    Contest(SMALL, correlation=None),
    Contest(LARGE, correlation=None),
    Contest(LARGE, correlation=None, hard=True),
    Contest(Population(50, 300, 0.8, weigh=survey), correlation=None),
    Contest(MIDDLING, 3),
    Contest(SMALL, 5, correlation=None),
    Contest(SKEWED, 9, correlation=0.3),
    Contest(MIDDLING, 9),
    Contest(LARGE, 9, hard=True),
]
UNEQUAL = [
    Contest(SMALL, last=0.95),
    Contest(MIDDLING, last=0.85),
    Contest(MIDDLING, last=0.88),
    Contest(MIDDLING, last=0.9, hard=True),
    Contest(MIDDLING, last=0.92, correlation=None),
    Contest(MIDDLING, 9, last=0.88),
]
NEAR_ONE = Contest(Population(25, 25, 0.95), last=0.99)
APART = [
    NEAR_ONE,
    replace(NEAR_ONE, correlation=0.95),
    replace(NEAR_ONE, correlation=None),
    Contest(Population(25, 25, 0.95, exponential), last=0.99),
    Contest(Population(25, 25, 0.95, contaminated), last=0.99),
    Contest(Population(15, 60, 0.9, wide), last=0.98),
    Contest(Population(40, 40, 0.85, weigh=uneven), last=0.97),
]


def _winners(contest):
    return winners(contest, 1000 if contest.models == 2 else 400)


def print_winners():
    heading("Equal models", "Some winner")
    for contest, (some, _) in zip(EQUAL, in_parallel(_winners, EQUAL), strict=True):
        row(contest, percent(some))
    heading("One model is better", "It is named")
    for contest, (_, last) in zip(UNEQUAL, in_parallel(_winners, UNEQUAL), strict=True):
        row(contest, percent(last))


def print_auc_differences():
    heading("Coverage of the difference in AUC", "Default", "DeLong")
    found = [
        in_parallel(partial(auc_difference_coverage, samples=600, auc_interval=method), APART)
        for method in ("score", "delong")
    ]
    for contest, *shares in zip(APART, *found, strict=True):
        row(contest, *map(percent, shares))


def print_groups():
    alike = [Population(20, 40, 0.8, weigh=weigh) for weigh in (None, uneven, survey)]
    alike += [Population(15, 200, 0.95, contaminated), Population(50, 50, 0.998)]
    counts = 2, 10, 100
    found = [in_parallel(partial(weak_group_notes, groups=count), alike) for count in counts]
    heading("False weak-group notes", *(f"{count} groups" for count in counts))
    for population, *shares in zip(alike, *found, strict=True):
        row(population, *map(percent, shares))
    sizes = [Population(rows, rows, 0.79) for rows in (50, 100, 200)]
    found = in_parallel(partial(weak_group_notes, groups=4, last=0.64), sizes)
    heading("One of four groups has AUC 0.64", "A note")
    for population, share in zip(sizes, found, strict=True):
        row(population, percent(share))


if __name__ == "__main__":
    print(machine("scipy"))
    print_winners()
    print_auc_differences()
    print_groups()
