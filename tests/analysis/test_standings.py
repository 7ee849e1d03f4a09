"""The order in which groups are shown."""

from dataclasses import replace

import numpy as np

import fourfold as ff
from fourfold.analysis.standings import worst_first


def test_of_groups_with_one_matrix_the_lowest_auc_comes_first():
    # Each group misses 30% of each class, by a little or by a lot.
    y = np.repeat([1, 1, 0, 0], [14, 6, 14, 6])
    near, far = [0.8, 0.45, 0.2, 0.55], [0.8, 0.1, 0.2, 0.9]
    scores = np.concatenate([np.repeat(far if g == 5 else near, [14, 6, 14, 6]) for g in range(8)])
    result = ff.evaluate(np.tile(y, 8), scores, by=np.repeat(np.arange(8), 40))
    (breakdown,) = result.model().breakdowns
    assert worst_first(breakdown)[0] == 5
    assert worst_first(replace(breakdown, weak={}))[0] == 5


def test_two_badly_ranked_rows_do_not_lead():
    y = np.r_[np.tile([1, 0], 200), 1, 0]
    scores = np.r_[np.tile([0.9, 0.1], 100), np.tile([0.4, 0.1], 100), 0.6, 0.7]
    by = np.repeat(["good", "misses", "tiny"], [200, 200, 2])
    (breakdown,) = ff.evaluate(y, scores, by=by, auc_interval="delong").model().breakdowns
    assert worst_first(replace(breakdown, weak={}))[0] == breakdown.values.index("misses")
