"""Cells and count metrics at every threshold."""

from collections.abc import Sequence

import numpy as np

from fourfold.base.arrays import Array
from fourfold.base.counts import CELLS, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking


def tabulate(ranking: Ranking, keys: Sequence[str]) -> list[Array]:
    """The thresholds, then each of these cells or count metrics at every threshold.

    The first entry flags nothing, and repeats the strictest score as its threshold.
    """

    def values(counts: Counts) -> list[Array]:
        cells = counts.cells
        return [getattr(cells, key) if key in CELLS else COUNT_METRICS[key](cells) for key in keys]

    def of_block(cumulative: CumulativeCounts) -> list[Array]:
        return [cumulative.scores, *values(cumulative.counts(slice(1, None)))]

    cell_type = np.float64 if ranking.weighted else np.int64
    dtypes = [cell_type if key in CELLS else np.float64 for key in keys]
    thresholds, *columns = ranking.columns(of_block, [ranking.dtype, *dtypes])
    nothing_flagged = Counts.of(ranking.above[0], ranking.totals)
    for column, value in zip(columns, values(nothing_flagged), strict=True):
        column[0] = value
    if ranking.size:
        thresholds[0] = thresholds[1]
    return [thresholds, *columns]
