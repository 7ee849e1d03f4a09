"""What each model's mistakes cost in all, and what it saves against flagging nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fourfold.analysis.estimates import estimates_at
from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.money.amounts import Amounts, Classifier, count_amounts
from fourfold.analysis.options import Options
from fourfold.analysis.results import Model, Money, Threshold
from fourfold.analysis.study import Study
from fourfold.base.arrays import Array
from fourfold.base.counts import Cells, Counts
from fourfold.language import InputError, Option
from fourfold.stats.cost_intervals import CostSums, cost_estimates
from fourfold.stats.costs import CostByRow, Prices
from fourfold.stats.estimate import EstimateArrays, Inference
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.registry import COST
from fourfold.stats.resampling.optimism import Optimism

Priced = TypeVar("Priced", Model, Threshold)


def check_no_cost_column(options: Options) -> None:
    for option in options.cost_columns:
        raise InputError("money.needs_rows", option=Option(option))


def with_money(models: Sequence[Model], study: Study | None, options: Options) -> list[Model]:
    """With their totals. Where rows have their own amounts, also with the metric ``cost``."""
    if (prices := options.prices) is None:
        return list(models)
    if study is None or (metric := options.cost_by_row) is None:
        return [_at_flat_prices(model, prices) for model in models]

    classifiers = [
        Classifier(
            place,
            m.threshold.decision_rule if m.threshold else None,
            [b.values for b in m.breakdowns],
        )
        for place, m in enumerate(models)
    ]
    others = {
        place: model.threshold.as_observed
        for place, model in enumerate(models)
        if model.threshold and model.threshold.as_observed
    }
    classifiers += [Classifier(place, other.decision_rule) for place, other in others.items()]
    tables = count_amounts(study, classifiers)
    found = [_by_row(m, own, metric) for m, own in zip(models, tables, strict=False)]
    for (place, other), (overall,) in zip(others.items(), tables[len(models) :], strict=True):
        model = found[place]
        assert model.threshold
        priced = _priced(other, other.confusion.counts, overall, metric, model.inference)
        found[place] = replace(model, threshold=replace(model.threshold, as_observed=priced))
    return found


def _money(
    prices: Prices, cells: Cells, amounts: Cells, held_out: Cells | None, prevalence: float | None
) -> Money:
    def figures(some: Cells) -> list[float]:
        return [figure(cells, some, prevalence).item() for figure in (prices.total, prices.saving)]

    total, saving = figures(amounts)
    expected_total, expected_saving = figures(held_out) if held_out else (None, None)
    return Money(total, saving, expected_total, expected_saving)


def _at_flat_prices(model: Model, prices: Prices) -> Model:
    if model.confusion is None:  # rates have no total
        return model
    cells, held_out = model.counts.cells, model.expected_counts.cells if model.optimism else None
    money = _money(prices, cells, cells, held_out, model.inference.prevalence)
    threshold = model.threshold and replace(model.threshold, money=money)
    return replace(model, money=money, threshold=threshold)


def _by_row(model: Model, tables: Sequence[Amounts], metric: CostByRow) -> Model:
    overall, *columns = tables
    inference, optimism = model.inference, model.optimism
    found = _priced(model, model.counts, overall, metric, inference)
    assert found.money
    breakdowns: list[Breakdown] = []
    expected = []
    for breakdown, column in zip(model.breakdowns, columns, strict=True):
        held_out = _held_out(column.sums, optimism)
        cost = cost_estimates(metric, column.sums, overall.sums, held_out, inference)
        breakdowns.append(replace(breakdown, estimates={**breakdown.estimates, COST.key: cost}))
        if held_out:
            values = metric.value(column.sums.cells, held_out, inference.prevalence)
            expected.append(tuple(values.tolist()))
    exposed = tuple(_exposed_groups(column.rows_behind) for column in columns)
    money = replace(found.money, held_out_groups=tuple(expected), exposed_groups=exposed)
    threshold = model.threshold and _priced(
        model.threshold, model.counts, overall, metric, inference
    )
    threshold = threshold and replace(threshold, money=money)
    return replace(found, money=money, threshold=threshold, breakdowns=tuple(breakdowns))


def _held_out(sums: CostSums, optimism: Optimism | None) -> Cells | None:
    return optimism and optimism.removed_from_amounts(sums.amounts)


def _priced(
    found: Priced, counts: Counts, overall: Amounts, metric: CostByRow, inference: Inference
) -> Priced:
    sums, prevalence = overall.sums, inference.prevalence
    if not np.allclose(sums.w[0], counts.cells.numbers, 0, 1e-9 * sums.w.sum()):
        raise InputError("input.unstable_rows")
    held_out = _held_out(sums, found.optimism)
    cost: EstimateArrays = cost_estimates(metric, sums, sums, held_out, inference).at(0)
    money = _money(metric.prices, sums.cells, sums.amounts, held_out, prevalence)
    found = replace(
        found,
        metrics={**found.metrics, **estimates_at({COST.key: cost}, counts)},
        money=replace(money, is_exposed=bool(_are_few(overall.rows_behind).any())),
    )
    if isinstance(found, Threshold) and found.held_out and held_out:
        expected = metric.value(sums.cells, held_out, prevalence).item()
        return replace(found, held_out={**found.held_out, COST.key: expected})
    return found


def _are_few(rows: Array) -> Array:
    return (rows > 0) & (rows < FEWEST_ROWS)


def _exposed_groups(rows_behind: Array) -> tuple[int, ...]:
    """Those with few rows behind a figure, and enough others that the total does not tell it."""
    hidden = np.asarray(_are_few(rows_behind).any(axis=1))
    for rows in rows_behind.T:
        if _are_few(rows[hidden].sum()):
            hidden[np.where(hidden | (rows == 0), math.inf, rows).argmin()] = True
    return tuple(np.flatnonzero(hidden).tolist())
