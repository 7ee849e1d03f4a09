"""Each model's design, its lots and its bootstrap, from batches that hold whole subjects."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.row_source import RowSource
from fourfold.analysis.sweep import Source, Sweep
from fourfold.base.arrays import Array, increments
from fourfold.base.counts import ClassSums, Counts
from fourfold.base.rows import Rows
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.ranking import Ranking
from fourfold.inputs.roles import GROUP
from fourfold.inputs.sample import Sample
from fourfold.stats import calibration, recalibration
from fourfold.stats.cluster_curve import CurveSteps, CurveSums
from fourfold.stats.cluster_sums import CellSums, ClusteredRows, Clusters, cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.design import Design
from fourfold.stats.registry import metric_of
from fourfold.stats.resampling.clusters import LotDealer, tickets_of
from fourfold.stats.sums import SumsBy
from fourfold.stats.thinning import ThinnedCurve, chart_targets, spread_along, thinned_curve

_EXACT_SCORES = 100_000  # up to which Obuchowski's variance is read at every distinct score
_MOST_ENTRIES = 2000


def _subjects(sample: Sample) -> Clusters:
    assert sample.clusters is not None
    return Clusters.of(sample.clusters)


def clustered_rows(sample: Sample, place: int) -> tuple[Rows, Clusters]:
    """A model's rows and their subjects. Predictions are scores of 0 and 1."""
    own = sample.of_models(place)
    scores = [*own.scores, *(flagged.view(np.uint8) for flagged in own.predicted)][place]
    return Rows(scores, own.actual, own.weights), _subjects(own)


def clustered_rows_of(sample: Sample) -> ClusteredRows:
    return ClusteredRows(sample.actual, sample.weights, _subjects(sample))


def _sums(steps: dict[int, CurveSteps | None], sample: Sample) -> SumsBy[int, Any]:
    """By model: a curve's sums, or a matrix's products."""
    found: SumsBy[int, Any] = SumsBy()
    for place, of_curve in steps.items():
        rows, clusters = clustered_rows(sample, place)
        if clusters.size and of_curve:
            found[place] = of_curve.sums(rows, clusters)
        elif clusters.size:
            cells = cell_of_row(rows.actual, rows.scores.view(bool))
            table = clusters.table(cells, 4, rows.weights and rows.weights.mass)
            found[place] = clusters.products(table)
    return found


def designs_of(
    sources: Mapping[int, Source], rows: RowSource, options: Options
) -> dict[int, Design]:
    """The designs of the models in these places, from one pass over the rows."""
    rankings = {place: s.ranking for place, s in sources.items() if isinstance(s, Sweep)}
    curves = {place: _curve_of(ranking, options) for place, ranking in rankings.items()}
    steps = {place: _steps_of(rankings[place], curve, options) for place, curve in curves.items()}
    found = rows.reduce(partial(_sums, {place: steps.get(place) for place in sources}))
    designs = {}
    for place, source in sources.items():
        if isinstance(sums := found[place], CurveSums):
            designs[place] = Design(_clustering(curves[place], steps[place], sums))
        elif isinstance(source, ConfusionMatrix):
            designs[place] = Design(Clustering.of_matrix(source.counts, sums))
    return designs


def _curve_of(ranking: Ranking, options: Options) -> ThinnedCurve:
    if options.methods.auc_interval != "delong":
        return thinned_curve(ranking, chart_targets(ranking))
    shares = np.linspace(0, 1, _EXACT_SCORES // 4)
    targets = ClassSums(shares * ranking.positives, shares * ranking.negatives)
    return thinned_curve(ranking, None if ranking.size <= _EXACT_SCORES else targets)


def _steps_of(ranking: Ranking, curve: ThinnedCurve, options: Options) -> CurveSteps:
    inference, whole, bins = options.methods.under(Design()), curve.as_ties, None
    residuals = {
        metric.key: found
        for metric in options.score_metrics
        if ranking.are_probabilities or not metric.needs_probabilities
        if (found := metric.residuals(whole, inference))
    }
    if ranking.are_probabilities and ranking.positives and ranking.negatives:
        certain = recalibration.certain_rows(ranking, curve, inference)
        residuals = recalibration.fit_residuals(curve, certain) | residuals
        sizes = np.diff(np.unique(calibration.bin_bounds(whole)))
        bins = np.arange(len(sizes)).repeat(sizes)
    return CurveSteps(curve.scores[1:], ranking.lower_is_positive, residuals, bins)


def _clustering(curve: ThinnedCurve, steps: CurveSteps, sums: CurveSums) -> Clustering:
    entries = spread_along(curve.flagged, _MOST_ENTRIES)
    clustering = Clustering(
        Counts.of(curve.flagged.at(entries), curve.totals),
        sums.products[entries].ravel(),
        is_curve=True,
        scores=sums.scores.effects(metric_of),
    )
    if (bins := steps.bins) is None:
        return clustering
    # The share of positives in a bin is the precision of flagging all its rows.
    amounts = curve.flagged.map(lambda sums: np.bincount(bins, increments(sums)))
    products = np.pad(sums.bin_products, ((0, 0), (0, 2), (0, 2)))
    cells = CellSums.of(Counts.of(amounts, amounts), products)
    return replace(
        clustering,
        bin_middles=calibration.middles(amounts.positives + amounts.negatives),
        bins=cells.effects_on([COUNT_METRICS["precision"]], None).at(0),
    )


def lots_of(rows: RowSource, place: int, lower_is_positive: bool, curve: ThinnedCurve) -> Array:
    """A model's subjects dealt into lots, with each lot's counts along the curve to resample."""
    own = rows.changed(partial(_of_one_score, place))
    largest = np.max(own.reduce(lambda sample: [[s.max() for s in _sizes(sample)]]), axis=0)

    def tickets(sample: Sample) -> Array:
        shares = (sizes / (top or 1) for sizes, top in zip(_sizes(sample), largest, strict=True))
        return tickets_of(sample.rows(), _subjects(sample), shares)

    def lots(samples: Iterable[Sample]) -> Array:
        dealer = LotDealer(curve.scores[1:], lower_is_positive)
        return reduce(np.add, (dealer.lots_of(s.rows(), _subjects(s), tickets(s)) for s in samples))

    return own.reduce_by_key(lambda s: tickets(s).take(_subjects(s).of_row), lots)


def _of_one_score(place: int, sample: Sample) -> Sample:
    others = sample.others | {GROUP: []}
    own = replace(sample, scores=[sample.scores[place]], predicted=(), others=others, present={})
    return own.only(sample.present[place]) if place in sample.present else own


def _sizes(sample: Sample) -> list[Array]:
    """The rows' weights and their costs, as far as they have them."""
    weights = sample.weights.weight if sample.weights else None
    return [sizes for sizes in (weights, sample.amounts) if sizes is not None]
