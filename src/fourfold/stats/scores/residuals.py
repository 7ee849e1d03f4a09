"""Each row's residual for some score metrics, from a table with a line for each distinct score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.ranking import Ranking
from fourfold.core.row_order import order_of
from fourfold.stats.estimate import Inference
from fourfold.stats.scores.metric import BlockResiduals, ScoreMetric
from fourfold.threads import each, spans

ByMetric: TypeAlias = dict[str, Array]


@dataclass(frozen=True)
class Residuals:
    """One model's, by the metric's key."""

    ranking: Ranking
    of_blocks: Mapping[str, BlockResiduals]

    @classmethod
    def of(
        cls, metrics: Sequence[ScoreMetric], ranking: Ranking, inference: Inference
    ) -> "Residuals":
        """Of those metrics that have any."""
        blocks = ranking.scan(lambda block: [m.residual_part(block, inference) for m in metrics])
        found = {
            metric.key: metric.block_residuals(parts, ranking, inference)
            for metric, parts in zip(metrics, zip(*blocks, strict=True), strict=True)
        }
        return cls(ranking, {key: of_block for key, of_block in found.items() if of_block})

    def tables(self, numbers: range) -> ByMetric:
        """For these blocks: by score, and then by ``actual``. The store must be in this process."""
        starts = self.ranking.starts
        first, size = starts[numbers.start], starts[numbers.stop] - starts[numbers.start]
        tables = {key: np.empty((size, 2)) for key in self.of_blocks}

        def fill(number: int, cumulative: CumulativeCounts) -> None:
            for key, of_block in self.of_blocks.items():
                negative, positive = tables[key][
                    starts[number] - first : starts[number + 1] - first
                ].T
                positive[:], negative[:] = of_block(number, cumulative).classes

        self.ranking.visit(fill, numbers)
        return tables

    def of_rows(self, rows: Rows) -> ByMetric:
        """For all the rows that were ranked, at once."""
        order, ordered = order_of(rows.scores, self.ranking.lower_is_positive)
        places = np.zeros(len(order), np.intp)
        places[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
        del order, ordered
        return looked_up(self.tables(range(len(self.ranking.summaries))), places, rows.actual)


def looked_up(tables: ByMetric, places: Array, actual: Mask) -> ByMetric:
    """From each row's place among the tables' scores, and its class."""
    found = {key: np.empty(len(places)) for key in tables}

    def look_up(span: slice) -> None:
        flat = 2 * places[span] + actual[span]  # twice as fast as a pair of indexes
        for key, table in tables.items():
            table.take(flat, out=found[key][span], mode="clip")

    each(look_up, spans(len(places), tuning.BLOCK_ROWS))
    return found
