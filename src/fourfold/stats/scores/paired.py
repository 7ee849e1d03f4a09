"""The variance of the difference between two models' score metrics, on the same rows.

It comes from d, the difference between a row's two residuals. Batches of rows add up.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, Mask, Numeric, dot
from fourfold.base.counts import ClassSums, Weights
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.cluster_sums import ClusteredRows, ClusterSums
from fourfold.stats.estimate import Inference
from fourfold.stats.moments import ClassMoments, Moments
from fourfold.stats.proportions import class_factors
from fourfold.stats.scores.metric import BlockResiduals, ScoreMetric, ValueAndVariance
from fourfold.stats.scores.residuals import ByMetric, Residuals
from fourfold.stats.scores.smooth import SmoothMetric
from fourfold.threads import each, spans


def on_own_scale(residuals: Residuals, samplings: Mapping[str, ValueAndVariance]) -> Residuals:
    """For the metrics in ``samplings``, which are not smooth: scaled to give the model's variance.

    One that no row is seen to move is dropped.
    """
    if not samplings:
        return residuals
    of_blocks = dict(residuals.of_blocks)
    unscaled = {key: of_blocks.pop(key) for key in samplings}

    def squared(number: int, cumulative: CumulativeCounts) -> list[Array]:
        squares = np.concatenate(cumulative.amounts.squares.classes)
        found = (of_block(number, cumulative) for of_block in unscaled.values())
        return [dot(squares, np.concatenate(some.classes) ** 2) for some in found]

    totals = np.sum(residuals.ranking.visit(squared), axis=0)
    for (key, own), total in zip(samplings.items(), totals, strict=True):
        if total > 0:
            scale = float(np.sqrt(own.variance / (total * own.effect.ratio)))
            of_blocks[key] = partial(_scaled, unscaled[key], scale)
    return replace(residuals, of_blocks=of_blocks)


def _scaled(
    of_block: BlockResiduals, scale: float, number: int, cumulative: CumulativeCounts
) -> ClassSums[Array]:
    return of_block(number, cumulative).rescaled(scale, scale, squares=False)


@dataclass(frozen=True)
class PairedSums:
    """Of d, for each metric that both models have residuals of."""

    moments: Mapping[str, ClassMoments]
    clusters: ClusterSums | None

    @classmethod
    def of(
        cls,
        a: ByMetric,
        b: ByMetric,
        actual: Mask,
        weights: Weights | None,
        clustered: ClusteredRows | None,
    ) -> "PairedSums":
        keys = [key for key in a if key in b]

        def of_span(span: slice) -> PairedSums:
            mass = weights.mass[span] if weights else np.ones(span.stop - span.start)
            weight = weights and weights.weight
            squares = None if weight is None else mass * weight[span]
            amounts = ClassSums.of_rows(actual[span], mass, squares)
            differences = ((key, a[key][span] - b[key][span]) for key in keys)
            return cls({key: ClassMoments.of(d, d, amounts) for key, d in differences}, None)

        sums = reduce(cls.__add__, each(of_span, spans(len(actual), tuning.BLOCK_ROWS)))
        differences = ((key, a[key] - b[key]) for key in keys)
        return cls(sums.moments, clustered.sums(differences) if clustered else None)

    def __add__(self, other: "PairedSums") -> "PairedSums":
        moments = {key: own.plus(other.moments[key]) for key, own in self.moments.items()}
        return PairedSums(
            moments, self.clusters and other.clusters and self.clusters + other.clusters
        )

    def variance(self, metric: ScoreMetric, inference: Inference) -> float:
        """For independent rows: a smooth metric's own formula on d, and otherwise Σw²d²."""
        moments = self.moments[metric.key]
        if not isinstance(metric, SmoothMetric):
            return float(moments.positives.wwxx + moments.negatives.wwxx)
        totals = moments.positives.w, moments.negatives.w
        if (prevalence := metric.prevalence(inference)) and all(totals):
            moments = ClassMoments(*map(_reweighted, moments, class_factors(*totals, prevalence)))
        return float(metric.variance(0, moments, inference))


def _reweighted(moments: Moments, factor: Numeric) -> Moments:
    """With the weights multiplied by a factor, which the residuals then hold no more."""
    w, wx, ww, wwx, wwxx = moments
    return Moments(w * factor, wx, ww * factor**2, wwx * factor, wwxx)
