"""Intervals, tests and promises where rows are clustered in subjects.

python -m benchmarks.subjects [coverage|other|rare|choices|groups|bootstrap] [samples]
"""

import sys
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

import fourfold as ff

KEYS = ("roc_auc", "average_precision", "recall", "specificity", "precision")


class Setting(NamedTuple):
    subjects: int
    sizes: str  # a number of rows, or "uneven", "very uneven" or "by class"
    labels: str  # "constant" or "mixed" within a subject
    auc: float
    correlation: float = 0.6  # of a subject's scores, within a class
    positives: float = 0.4
    weighted: bool = False
    prevalence: float | None = None

    @property
    def shift(self) -> float:
        return 2**0.5 * ndtri(self.auc)

    def draw(self, random: np.random.Generator, subjects: int | None = None) -> dict:
        """Two equally good models, whose log-odds are right on average."""
        count = subjects or self.subjects
        lean = random.normal(size=count)  # towards the positive class
        spread = {"uneven": 0.8, "very uneven": 1.3, "by class": 0.4}.get(self.sizes)
        if spread is None:
            sizes = np.full(count, int(self.sizes))
        else:
            centre = 1.2 + 0.6 * lean * (self.sizes == "by class")
            sizes = np.ceil(random.lognormal(centre, spread, count)).astype(int)
        subject = np.arange(count).repeat(sizes)

        def correlated(share: float, of_subject: np.ndarray | None = None) -> np.ndarray:
            of_subject = random.normal(size=count) if of_subject is None else of_subject
            own = random.normal(size=len(subject))
            return share**0.5 * of_subject[subject] + (1 - share) ** 0.5 * own

        label = correlated(1 if self.labels == "constant" else 0.4, lean) > ndtri(
            1 - self.positives
        )
        shared, table = correlated(self.correlation), {"subject": subject, "label": label}
        for name in "ab":
            noise = (shared + correlated(self.correlation)) / 2**0.5
            log_odds = self.shift * (noise + self.shift * (label - 0.5))
            table[name] = expit(log_odds + np.log(self.positives / (1 - self.positives)))
        table["weight"] = random.lognormal(0, 0.6, len(label))
        table["site"] = random.integers(3, size=count)[subject]
        table["visit"] = random.integers(3, size=len(subject))
        return table

    def evaluate(self, table: dict, scores: object = "a", **options: object) -> ff.Result:
        weight = "weight" if self.weighted else None
        options = {"cluster": "subject", "sample_weight": weight, **options}
        return ff.evaluate("label", scores, data=table, prevalence=self.prevalence, **options)

    def population(self) -> dict:
        rows_each = int(self.sizes) if self.sizes.isdigit() else 1
        table = self.draw(np.random.default_rng(0), min(300_000, 12_000_000 // rows_each))
        return {name: table[name] for name in ("label", "a", "weight")}

    def samples(self, count: int) -> Iterator[dict]:
        """Those with at least three subjects of each class."""
        random = np.random.default_rng(list(repr(self).encode()))
        while count:
            table = self.draw(random)
            sides = (table["subject"][table["label"] == side] for side in (True, False))
            if min(len(set(side)) for side in sides) >= 3:
                count -= 1
                yield table

    def __str__(self) -> str:
        usual = self._field_defaults
        more = (
            f"{name} {getattr(self, name)}" for name in usual if getattr(self, name) != usual[name]
        )
        return ", ".join([*map(str, self[:4]), *more])


MAIN = [
    Setting(*values)
    for values in product((25, 120), ("2", "6", "uneven"), ("constant", "mixed"), (0.75, 0.93))
]
OTHERS = [
    Setting(25, "10", "constant", 0.85, correlation=1),
    Setting(60, "uneven", "constant", 0.85, correlation=0.9),
    Setting(25, "6", "mixed", 0.8, correlation=0),
    Setting(60, "uneven", "constant", 0.8, correlation=0.15),
    Setting(30, "40", "mixed", 0.85, correlation=0.3),
    Setting(40, "very uneven", "mixed", 0.85),
    Setting(100, "very uneven", "constant", 0.8),
    Setting(50, "by class", "constant", 0.85),
    Setting(100, "uneven", "mixed", 0.9, positives=0.08),
    Setting(50, "uneven", "mixed", 0.85, weighted=True),
    Setting(50, "6", "constant", 0.85, prevalence=0.1),
    Setting(12, "6", "mixed", 0.8),
]
RARE = [
    Setting(40, "300", "mixed", 0.95, correlation=0.3, positives=0.01),
    Setting(40, "300", "mixed", 0.85, correlation=0.05, positives=0.01),
    Setting(100, "60", "mixed", 0.98, positives=0.02),
    Setting(20, "400", "mixed", 0.9, positives=0.03),
    # These two did not shape the method.
    Setting(60, "150", "mixed", 0.8, correlation=0.9, positives=0.02),
    Setting(15, "500", "mixed", 0.97, correlation=0.4, positives=0.02),
]
_ALSO = ("f1", "brier", "slope", "intercept")


def _estimates(result: ff.Result) -> dict[str, ff.Estimate]:
    model = result.model("a")
    fit = model.curves.calibration
    return {**model.metrics, "slope": fit.slope, "intercept": fit.intercept}


def coverage(setting: Setting, samples: int, **options: object) -> dict[str, float]:
    """How often each interval covers, and how often two equal models differ at p < 0.05."""
    truth = _estimates(setting.evaluate(setting.population(), cluster=None))
    found: dict[str, list[bool]] = {}
    for table in setting.samples(samples):
        result = setting.evaluate(table, ["a", "b"], **options)
        estimates = _estimates(result)
        for key in (*KEYS, *_ALSO):
            if not np.isnan((own := estimates[key]).value):
                found.setdefault(key, []).append(own.low <= truth[key].value <= own.high)
        for test in result.comparisons:
            if test.metric in KEYS:
                found.setdefault(f"p {test.metric}", []).append(test.p_value < 0.05)
        found.setdefault("winner", []).append(any(test.winner for test in result.comparisons))
    return {key: np.mean(hits) for key, hits in found.items()}


def choices(setting: Setting, samples: int) -> dict[str, float]:
    """How often promises are made and break, and what the best Youden index gives on new rows."""
    population = setting.population()
    sweep = ff.Sweep.from_scores(population["label"], population["a"])
    found: dict[str, list[float]] = {}
    for table in setting.samples(samples):
        given = {"data": table, "cluster": "subject"}
        for key, target in (("recall", 0.7), ("specificity", 0.8), ("precision", 0.6)):
            try:
                promised = ff.choose_threshold("label", "a", require=f"{key}>={target}", **given)
                is_broken = sweep.at(promised.rule + promised.text)[key] < target
            except ff.InputError:
                is_broken = False
            found.setdefault(f"{key} broken", []).append(is_broken)
        chosen = ff.choose_threshold("label", "a", **given)
        real, seen = sweep.at(chosen.rule + chosen.text), chosen.metrics
        found.setdefault("observed bias", []).append(seen["youden"].value - real.youden)
        found.setdefault("held-out bias", []).append(chosen.held_out["youden"] - real.youden)
        for key in ("recall", "specificity"):
            found.setdefault(key, []).append(seen[key].low <= real[key] <= seen[key].high)
    return {key: np.mean(values) for key, values in found.items()}


def groups(setting: Setting, samples: int) -> dict[str, float]:
    """How often a group of equals is named as weak, and its intervals cover."""
    truth = _estimates(setting.evaluate(setting.population(), cluster=None))
    found: dict[str, list[bool]] = {}
    for table in setting.samples(samples):
        result = setting.evaluate(table, by=["site", "visit"])
        found.setdefault("weak", []).append(any(n.code == "weak_groups" for n in result.notes))
        for group, key in product(result.model().groups, KEYS[:3]):
            if not np.isnan((own := group.metrics[key]).value):
                covers = own.low <= truth[key].value <= own.high
                found.setdefault(f"{group.by} {key}", []).append(covers)
    return {key: np.mean(hits) for key, hits in found.items()}


RUNS = {
    "coverage": (MAIN, coverage),
    "other": (OTHERS, coverage),
    "rare": (RARE, coverage),
    "choices": (MAIN[::3] + OTHERS[:2] + OTHERS[5:7], choices),
    "groups": (MAIN[12::2] + OTHERS[:2], groups),
    "bootstrap": (MAIN[1::4], lambda setting, samples: coverage(setting, samples, bootstrap=400)),
}


def main(run: str = "coverage", samples: str = "300") -> None:
    settings, measure = RUNS[run]
    lines = []
    for setting in settings:
        found = measure(setting, int(samples))
        if not lines:
            print("Subjects, rows, labels, AUC", *found, sep=" | ")
        lines.append(list(found.values()))
        print(setting, *(f"{100 * share:.1f}" for share in found.values()), sep=" | ", flush=True)
    for summary in (np.min, np.mean, np.max):
        print(summary.__name__, *(f"{100 * x:.1f}" for x in summary(lines, axis=0)), sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
