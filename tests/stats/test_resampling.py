import numpy as np
from scipy.stats import chisquare, poisson

from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.resampling.rows import RowResampler


def test_poisson_counts_have_their_distribution_and_are_independent():
    rows = np.array([1, 0, 3, 9, 10, 400])  # on both sides of the change of method
    whole = CumulativeCounts.of(ClassSums(rows, rows[::-1]), -np.arange(6.0))
    resampler, random = RowResampler(whole), np.random.default_rng(0)
    # Two at a time, so that any tie between the draws of one call would show.
    pairs = np.array([resampler.poisson(random, 2).pos for _ in range(3000)])
    assert not pairs[..., rows == 0].any()
    pairs = pairs[..., rows > 0]
    for mean, counts in zip(rows[rows > 0], pairs.T, strict=True):
        edges = np.unique(poisson.ppf([0.05, 0.2, 0.4, 0.6, 0.8, 0.95], mean))
        chances = np.diff(poisson.cdf(edges, mean), prepend=0, append=1)
        seen = np.bincount(edges.searchsorted(counts.ravel()))
        assert chisquare(seen, chances * counts.size).pvalue > 0.001
    correlations = np.corrcoef(pairs.reshape(3000, -1).T)
    assert abs(correlations - np.eye(10)).max() < 4 / 3000**0.5
