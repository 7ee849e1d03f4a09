import numpy as np
import pytest

from fourfold.base.rows import Rows
from fourfold.core.blocks import sort_rows
from fourfold.scale.ranges import ScoreRanges


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("scores", [[1, 2], [2, 3], [2, 3, 4], [2], [0, 1], [1, 3, 5]])
def test_every_row_is_in_one_range_even_on_a_bound(scores, lower):
    ranges = ScoreRanges(np.array([2.0, 4.0]), lower)
    rows = Rows(np.array(scores, float), np.ones(len(scores), bool))
    (block,), (summary,) = sort_rows(rows, lower)
    parts = [ranges.within(block.rows(), number).scores for number in ranges.reached_by(summary)]
    assert np.concatenate(parts).tolist() == sorted(scores, reverse=not lower)
