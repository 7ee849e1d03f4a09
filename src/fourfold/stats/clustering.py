"""What a result keeps of its clusters: enough for the design effect once the rows are gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import CELLS, Counts
from fourfold.core.definitions import COUNT_METRICS, CountMetric
from fourfold.stats.cluster_sums import CellSums
from fourfold.stats.effects import NO_EFFECT, ClusterSizes, DesignEffect

_FLAGGED_SHARE = COUNT_METRICS["predicted_positive_rate"]


@dataclass(frozen=True, eq=False)
class Clustering:
    """Of one model, of its groups, or of the difference between two models."""

    counts: Counts | None = None  # a matrix for each group, or for each entry of a curve
    products: Array | None = None  # those of ``CellSums``, flattened
    is_curve: bool = False  # then any matrix has the effect of the nearest of these
    scores: Mapping[str, DesignEffect] = field(default_factory=dict)  # by key
    bin_middles: Array | None = None  # the share of the rows above each calibration bin's middle
    bins: DesignEffect = NO_EFFECT

    @classmethod
    def of_matrix(cls, counts: Counts, products: Array) -> "Clustering":
        return cls(counts.at(None), products.ravel(), is_curve=True)

    def _sums(self) -> CellSums:
        assert self.counts is not None and self.products is not None
        return CellSums.of(self.counts, self.products.reshape(-1, 4, 4))

    def _nearest(self, counts: Counts) -> Array:
        """The entries of the curve that flag about the same share of the rows."""
        assert self.counts is not None
        shares = _FLAGGED_SHARE(self.counts.cells)
        return np.searchsorted((shares[1:] + shares[:-1]) / 2, _FLAGGED_SHARE(counts.cells))

    def sizes(self, metric: CountMetric) -> ClusterSizes:
        """Of a model's positives for recall, or its negatives for specificity."""
        first = self._sums().at(0)  # any threshold gives the same
        return first.sizes(np.isin(CELLS, metric.denominator))

    def effect_at(self, metric: CountMetric, counts: Counts) -> DesignEffect:
        """The design effect of a metric at one matrix of the curve."""
        return self._sums().at(self._nearest(counts)[None]).effects_on([metric], None).at((0, 0))

    def inflations(
        self, metrics: Sequence[CountMetric], counts: Counts, tail: float, prevalence: float | None
    ) -> Array:
        """What the counts must be divided by for each metric, along a new first axis."""
        sums = self._sums()
        if not self.is_curve:
            return np.asarray(sums.effects_on(metrics, prevalence).inflation(tail))
        used, places = np.unique(self._nearest(counts), return_inverse=True)
        return np.asarray(sums.at(used).effects_on(metrics, prevalence).inflation(tail))[:, places]

    def bin_inflation(self, middles: Array, tail: float) -> Numeric:
        """The same for calibration bins, however they were cut or merged."""
        if self.bin_middles is None:
            return 1
        return np.interp(middles, self.bin_middles, self.bins.inflation(tail))

    def only_at(self, counts: Counts) -> "Clustering":
        """For a saved result: a curve with no entries but these matrices, strictest first."""
        nearest = self._sums().at(self._nearest(counts))
        scale = np.nan_to_num(ratio(np.stack(counts.cells, -1), nearest.sums), posinf=0)
        products = nearest.products * scale[:, :, None] * scale[:, None, :]
        return replace(self, counts=counts, products=products.ravel())
