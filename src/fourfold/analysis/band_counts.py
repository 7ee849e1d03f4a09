"""Counting each band's rows. "Falls in this band" is a test, whose LR+ is the band's ratio."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.analysis.bands import MOST_CUTS, Band, Cut, Cuts, example_of_bands, read_cuts
from fourfold.analysis.clusters import clustered_rows
from fourfold.analysis.coarse import with_round_numbers
from fourfold.analysis.options import by_model
from fourfold.analysis.results import Evaluation
from fourfold.analysis.row_source import RowSource
from fourfold.analysis.sweep import Sweep
from fourfold.base.arrays import Array, DType
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.definitions import COUNT_METRICS, why_undefined
from fourfold.core.ranking import Ranking
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Message, Option
from fourfold.stats.cluster_sums import cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.design import Design
from fourfold.stats.estimate import Estimate, Inference

_ROUNDING = 1e-14  # the share of a sum of weights that subtracting it from another can leave


def with_bands(
    evaluation: Evaluation, sweeps: Mapping[str, Sweep], rows: RowSource | None = None
) -> Evaluation:
    """With the bands that its options ask for. Only clusters need the ``rows`` again."""
    if (given := evaluation.options.bands) is None:
        return evaluation
    if not sweeps:
        raise InputError("choice.needs", a=Option("bands"), b=Option("y_score"))
    texts: dict[str, Cuts] = by_model(given, list(sweeps), "bands")
    if isinstance(given, Mapping) and len(texts) < len(given):  # two spellings of one name
        raise InputError("bands.shape", most=MOST_CUTS, example=example_of_bands())
    models = list(evaluation.models)
    for place, model in enumerate(models):
        if model.name not in texts:
            continue
        sweep = sweeps[model.name]
        typed = list(map(str, texts[model.name]))
        cuts = read_cuts(model.name, typed, sweep.coding, sweep.lower_is_positive)
        rules, products = [cut.rule for cut in cuts], None
        if rows and model.inference.design.clustering:
            products = rows.reduce(partial(_cluster_products, place, rules, sweep.ranking.dtype))
        bands = tuple(_bands(cuts, _band_sums(sweep.ranking, rules), products, model.inference))
        # The grid of a saved result keeps clear of the cuts, so it needs the counts there too.
        models[place] = with_round_numbers(replace(model, bands=bands), sweep.ranking)
    return replace(evaluation, models=tuple(models))


def _band_sums(ranking: Ranking, rules: Sequence[DecisionRule]) -> Counts:
    """For each band from the lowest up, the matrix in which its rows are the flagged ones."""
    step = 1 if ranking.lower_is_positive else -1
    parts = [*(ranking.at(rule).flagged for rule in rules[::step]), ranking.totals]
    flagged = ClassSums.joined(parts, np.array)

    def between(sums: Array) -> Array:
        amounts = np.diff(sums, prepend=0)
        if flagged.weighted:
            amounts[amounts < _ROUNDING * sums] = 0
        return amounts[::step]

    inside = flagged.map(between)
    return Counts.of(inside, inside.map(np.sum))


def _cluster_products(
    place: int, rules: Sequence[DecisionRule], dtype: DType, sample: Sample
) -> Array:
    """For each band, the products of the clusters' four cells that a design effect rests on."""
    rows, clusters = clustered_rows(sample, place)
    band_of_row = np.zeros(len(rows.scores), np.uint8)
    for rule in rules:
        band_of_row += rule.cast_to(dtype).flags(rows.scores) == (rule.sign[0] == ">")
    mass = rows.weights and rows.weights.mass
    cells = (cell_of_row(rows.actual, band_of_row == band) for band in range(len(rules) + 1))
    return np.array([clusters.products(clusters.table(one, 4, mass)) for one in cells])


def _bands(
    cuts: Sequence[Cut], matrices: Counts, products: Array | None, inference: Inference
) -> Iterator[Band]:
    for place, (below, above) in enumerate(zip([None, *cuts], [*cuts, None], strict=True)):
        counts = matrices.at(place)
        if products is not None:
            design = Design(Clustering.of_matrix(counts, products[place]))
            inference = replace(inference, design=design)
        tp, fp, fn, tn = counts.cells.numbers
        yield Band(
            low=below.rule.value if below else -math.inf,
            high=above.rule.value if above else math.inf,
            includes_low=below is None or below.belongs_above,
            includes_high=above is None or not above.belongs_above,
            low_text=below.text if below else None,
            high_text=above.text if above else None,
            positives=tp if counts.weighted else int(tp),
            negatives=fp if counts.weighted else int(fp),
            share=(tp + fp) / (tp + fp + fn + tn),
            likelihood_ratio=_estimate("lr_positive", counts, inference),
            post_test_probability=_estimate("precision", counts, inference),
        )


def _estimate(key: str, counts: Counts, inference: Inference) -> Estimate:
    metric, cells = COUNT_METRICS[key], counts.cells
    found = count_estimate(metric, counts, inference)
    if not math.isnan(found.value):
        return Estimate.of(*found)
    reason = why_undefined(metric, cells) if cells.tp + cells.fp else Message("bands.empty")
    return Estimate(math.nan, reason=reason)
