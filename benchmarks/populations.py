"""Populations whose true metrics are known, to draw samples from.

A row's score is a function of its class and of one standard normal variable. So the truth comes
from a fine grid of that variable, and two models are correlated by correlating it.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, ndtri

import fourfold as ff
from fourfold.threads import THREADS

GRID = ndtri((np.arange(50_000) + 0.5) / 50_000)


def normal(z, actual, auc, spread=1):
    gap = ndtri(auc) * np.hypot(1, spread)
    return np.where(actual, gap + spread * z, z) - gap / 2


def wide(z, actual, auc):
    """The positives are twice as spread out."""
    return normal(z, actual, auc, spread=2)


def exponential(z, actual, auc):
    gap = np.log(auc / (1 - auc))
    return np.log(-log_ndtr(-z)) + gap * (actual - 0.5) + 0.4


def ordinal(z, actual, auc):
    """A five-point rating."""
    return np.floor(normal(z, actual, auc)).clip(-2, 2) + 0.5


def contaminated(z, actual, auc):
    """One positive in twenty scores below nearly all the negatives."""
    return np.where(actual & (z < ndtri(0.05)), normal(z, False, auc) - 1, normal(z, actual, auc))


def uneven(z, actual, random):
    """Weights that say nothing about the row."""
    return np.ones(z.shape) if random is None else random.lognormal(0, 0.75, z.shape)


def survey(z, actual, random):
    """Negatives were sampled at a third of the rate, and hard cases less often than easy ones."""
    return np.where(actual, np.exp(-0.4 * z), 3 * np.exp(0.4 * z))


class Sample(NamedTuple):
    actual: np.ndarray
    z: np.ndarray
    scores: np.ndarray
    weights: np.ndarray | None


@dataclass(frozen=True)
class Population:
    """Samples have these class sizes on average. ``auc`` is that before ties and contamination."""

    positives: int
    negatives: int
    auc: float
    shape: Callable = normal
    weigh: Callable | None = None

    def __str__(self):
        weights = f", {self.weigh.__name__} weights" if self.weigh else ""
        sizes = f"{self.positives:,}/{self.negatives:,}"
        auc = self.auc if self.auc > 0.99 else round(self.auc, 2)
        return f"{sizes}, {self.shape.__name__} {auc:g}{weights}"

    def scores(self, z, actual):
        return expit(self.shape(z, actual, self.auc))

    def _rows(self, z, actual, random):
        return Sample(
            actual, z, self.scores(z, actual), self.weigh and self.weigh(z, actual, random)
        )

    def draw(self, random, samples=1, *, fixed=False):
        """Samples laid end to end. ``fixed`` gives each exactly the stated class sizes."""
        rows = self.positives + self.negatives
        places = np.arange(rows * samples) % rows if fixed else random.random(rows * samples) * rows
        return self._rows(random.normal(size=len(places)), places < self.positives, random)

    @cached_property
    def grid(self):
        """Weighted rows that stand for the whole population."""
        actual = np.repeat([True, False], len(GRID))
        rows = self._rows(np.tile(GRID, 2), actual, None)
        shares = np.where(actual, self.positives, self.negatives)
        return rows._replace(weights=shares if rows.weights is None else shares * rows.weights)

    @cached_property
    def sweep(self):
        actual, _, scores, weights = self.grid
        return ff.Sweep.from_scores(actual, scores, sample_weight=weights)

    def truth(self, **options):
        """Every metric's true value, by key."""
        model = ff.evaluate_counts(self.sweep, **options).model()
        return {key: estimate.value for key, estimate in model.metrics.items()}


def covered(truth, low, high):
    """The share of the intervals that hold the truth. Undefined ones are left out."""
    truth, low, high = np.broadcast_arrays(truth, low, high)
    defined = ~np.isnan(low + truth)
    return np.mean(((low - 1e-9 <= truth) & (truth <= high + 1e-9))[defined])


def in_parallel(simulate, *settings):
    """``map`` over processes, since small samples keep only one core busy."""
    with ProcessPoolExecutor(THREADS, get_context("spawn")) as pool:
        return list(pool.map(simulate, *settings))


def percent(share):
    return "–" if np.isnan(share) else f"{100 * share:.1f}"
