"""Differences between two models: intervals, tests and Holm's adjustment."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.base import tuning
from fourfold.base.arrays import Array, dot, ratio
from fourfold.base.counts import Cells, ClassSums, Counts
from fourfold.base.rows import Rows
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.definitions import CountMetric
from fourfold.core.keys import order_of
from fourfold.core.ranking import Ranking
from fourfold.language import Phrase
from fourfold.stats.count_intervals import value_of
from fourfold.stats.estimate import Estimate, Methods, tail_of
from fourfold.stats.influence import INFLUENCES, ValueAndVariance, moments_by_class, variance_from
from fourfold.stats.score_intervals import AUC_LIMITS, in_use
from fourfold.threads import each, spans

# A paired table has a cell for each class and each answer of the two models.
ACTUAL, FIRST, SECOND = np.indices((2, 2, 2)).reshape(3, 8)


class Difference(NamedTuple):
    estimate: Estimate
    p_value: float
    test: str
    p_floor: float = 0  # from a second test, where the first rejects too often in small samples

    @property
    def p_cautious(self) -> float:
        """What a verdict rests on."""
        return float(np.maximum(self.p_value, self.p_floor))


def _two_sided(difference: float, error: float) -> float:
    if abs(difference) < 1e-14:
        return 1.0
    return 2 * tail_of(abs(difference) / error) if error > 0 else math.nan


def square_and_add(
    a: Estimate, b: Estimate, correlation: float, methods: Methods, gap: float | None = None
) -> Difference:
    """The difference's interval from each model's own (MOVER), and the test that goes with it.

    With distances x and y from each value to the limit that matters, the difference's limit is
    √(x² + y² − 2rxy) = √((1 − r)(x² + y²) + r(x − y)²) away. ``gap`` stands in for x − y.
    """

    def distance(x: float, y: float) -> float:
        unequal = x - y if gap is None else gap
        return math.sqrt(max((1 - correlation) * (x * x + y * y) + correlation * unequal**2, 0))

    difference = a.value - b.value
    down = distance(a.value - a.low, b.high - b.value)
    up = distance(a.high - a.value, b.value - b.low)
    estimate = Estimate.of(
        difference, difference - down, difference + up, "mover", a.reason or b.reason
    )
    p_value = _two_sided(difference, (down if difference > 0 else up) / methods.z)
    return Difference(estimate, p_value, "mover")


def auc_difference(
    a: ValueAndVariance,
    b: ValueAndVariance,
    paired: float | None,
    methods: Methods,
    reason: Phrase | None,
) -> Difference:
    """DeLong's test of two AUCs. ``paired`` is the variance of their difference on the same rows.

    On different rows the test has Welch's degrees of freedom, as in pROC.
    """
    variance = float(a.variance + b.variance if paired is None else paired)
    difference, error = float(a.value - b.value), math.sqrt(variance)
    p_value, z = _two_sided(difference, error), methods.z
    if paired is None and error > 0:
        from scipy.special import stdtr, stdtrit

        shares = (ratio(s.variance**2, s.positives + s.negatives - 1) for s in (a, b))
        freedom = ratio(variance**2, sum(shares))
        p_value, z = 2 * stdtr(freedom, -abs(difference) / error), -stdtrit(freedom, methods.tail)
    by_limits = _from_score_limits(a, b, variance, methods, reason)
    estimate = by_limits.estimate
    if methods.auc_interval == "delong":
        low, high = np.clip([difference - z * error, difference + z * error], -1, 1)
        estimate = Estimate.of(difference, low, high, "delong", reason)
    # Perfect or constant scores have no variance, however few the rows. Their own intervals do.
    if error < 1e-12 and (abs(difference) > 1e-14 or a.value in (0, 1)):
        return by_limits._replace(estimate=estimate)
    return Difference(estimate, float(p_value), "delong", by_limits.p_value)


def _from_score_limits(
    a: ValueAndVariance,
    b: ValueAndVariance,
    variance: float,
    methods: Methods,
    reason: Phrase | None,
) -> Difference:
    """MOVER on the two score intervals, with DeLong's correlation.

    An AUC's limits are lopsided, which would keep even two copies of one model far apart. So the
    part that the models share uses DeLong's standard errors.
    """
    errors = math.sqrt(a.variance), math.sqrt(b.variance)
    covariance = (a.variance + b.variance - variance) / 2
    correlation = min(covariance / math.prod(errors), 1) if math.prod(errors) > 0 else 0
    gap = methods.z * (errors[0] - errors[1]) if correlation > 0 else None
    with np.errstate(divide="ignore", invalid="ignore"):
        first, second = (
            Estimate.of(auc.value, *AUC_LIMITS["score"](auc, methods.z), "score", reason)
            for auc in (a, b)
        )
    return square_and_add(first, second, correlation, methods, gap)


def row_influences(rows: Rows, ranking: Ranking, methods: Methods) -> Array:
    """Each row's influence on AUC, and on average precision."""
    table = np.empty((2, ranking.size, 2))  # by metric, score and class

    def fill(number: int, cumulative: CumulativeCounts) -> tuple[Any, Any]:
        auc = INFLUENCES["roc_auc"](cumulative)
        precision = INFLUENCES["average_precision"](in_use(cumulative, methods.prevalence))
        for part, influence in zip(table[:, ranking.span(number)], (auc, precision), strict=True):
            part[:, 0], part[:, 1] = influence.negative, influence.positive
        return precision.carried[::-1]

    carried = np.array(ranking.visit(fill))
    for number, offsets in enumerate(carried[:0:-1].cumsum(axis=0)[::-1]):
        for side, offset in enumerate(offsets):
            table[1, ranking.span(number), side] += offset
    places, found = score_places(rows.scores, ranking), np.empty((2, len(rows.scores)))

    def look_up(span: slice) -> None:
        at = 2 * places[span] + rows.actual[span]
        for values, out in zip(table, found, strict=True):
            values.take(at, out=out[span], mode="clip")

    each(look_up, spans(len(places), tuning.BLOCK_ROWS))
    return found


def score_places(scores: Array, ranking: Ranking) -> Array:
    """Each row's place among the distinct scores."""
    order, ordered = order_of(scores, ranking.lower_is_positive)
    numbers = np.zeros(len(order), np.intp)
    numbers[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return numbers


def paired_variance(
    key: str, influence: Array, value: float, amounts: ClassSums[Array], fixed: bool
) -> float:
    """The variance from these influences, one for each row. ``amounts`` has the rows' weights."""
    positive, negative = moments_by_class(influence, influence, amounts)
    return float(variance_from(key, value, positive, negative, fixed))


def count_correlation(
    metric: CountMetric, table: Array, squares: Array, prevalence: float | None
) -> float:
    """The correlation of a metric between two models, by the delta method on the paired table."""
    # A row more wherever they disagree: no disagreement in a sample does not mean none at all.
    classes = [side == ACTUAL for side in (0, 1)]
    unit = np.nan_to_num([ratio(squares[c].sum(), table[c].sum()) for c in classes])[ACTUAL]
    extra = (FIRST != SECOND) / 2
    table, squares = table + extra * unit, squares + extra * unit**2
    nudged = table * (1 + 1e-20j * np.eye(8))  # the complex step gives exact derivatives

    def slopes(flagged: Array) -> Any:
        cells = Cells(
            *(nudged[:, (a == ACTUAL) & (flagged == f)].sum(axis=1) for f in (1, 0) for a in (1, 0))
        )
        if prevalence and metric.depends_on_prevalence:
            p, n = (cells.tp + cells.fn) / prevalence, (cells.fp + cells.tn) / (1 - prevalence)
            cells = Cells(cells.tp / p, cells.fp / n, cells.fn / p, cells.tn / n)
        return np.nan_to_num(metric.formula(*cells).imag * 1e20 / table)

    with np.errstate(divide="ignore", invalid="ignore"):
        a, b = slopes(FIRST), slopes(SECOND)
        return float(
            np.nan_to_num(dot(a * squares, b) / np.sqrt(dot(a * squares, a) * dot(b * squares, b)))
        )


def mcnemar(metric: CountMetric, table: Array, squares: Array) -> float:
    """The exact test that each of two models is as often the only one that is right."""
    from scipy.special import betainc

    counted = np.where(ACTUAL, "tp" in metric.denominator, "tn" in metric.denominator)
    wins = [
        counted & (mine == ACTUAL) & (other != ACTUAL)
        for mine, other in ((FIRST, SECOND), (SECOND, FIRST))
    ]
    fewer, more = sorted(table[only].sum() for only in wins)
    if not more:
        return 1.0
    unit = squares[wins[0] | wins[1]].sum() / (fewer + more)
    return min(2 * float(betainc(more / unit, fewer / unit + 1, 0.5)), 1.0)


def fisher(metric: CountMetric, a: Counts, b: Counts) -> float:
    """Fisher's exact test of two proportions. Weighted ones count by their effective rows."""
    from scipy.special import gammaln

    (hits, rows), (other_hits, other_rows) = (_whole_rows(metric, counts) for counts in (a, b))
    total = hits + other_hits
    centre = total * rows / (rows + other_rows)
    reach = 20 * math.sqrt(min(total, rows, other_rows)) + 20  # no float holds the chances beyond
    if abs(hits - centre) > reach:
        return 0.0
    if reach > 1e6:  # the normal limit is as good as exact by now
        share = total / (rows + other_rows)
        error = math.sqrt(share * (1 - share) * (1 / rows + 1 / other_rows))
        return _two_sided(hits / rows - other_hits / other_rows, error)
    first = max(0, total - other_rows, int(centre - reach))
    k = np.arange(first, min(rows, total, int(centre + reach)) + 1.0)
    log = -sum(gammaln(cell + 1) for cell in (k, rows - k, total - k, other_rows - total + k))
    chance = np.exp(log - np.max(log))
    return min(float(chance[chance <= chance[k == hits] * (1 + 1e-7)].sum() / chance.sum()), 1.0)


def _whole_rows(metric: CountMetric, counts: Counts) -> tuple[int, int]:
    share = float(value_of(metric, counts, None))
    hit, miss = (counts.squares.total(side) for side in (metric.numerator, metric.rest))
    if 0 < share < 1:  # the weight of one row in a binomial sample with the same variance
        unit = ((1 - share) ** 2 * hit + share**2 * miss) / (share * (1 - share))
    else:
        unit = hit + miss
    # Halves go up, so that the last digit of scaled weights cannot decide.
    rows = max(round(float(counts.cells.total(metric.denominator) ** 2 / unit) + 1e-6), 1)
    return round(share * rows + 1e-6), rows


def holm(p_values: Sequence[float], weights: Sequence[float], total: float) -> list[float]:
    """Adjusted so that the chance of any false alarm stays at the level (Holm 1979, weighted).

    In order of p / weight, each p is multiplied by the weight not yet passed, over its own.
    ``total`` may include the weights of tests that were not made. NaN is passed over.

    >>> holm([0.04, 0.01, 0.5], [1, 1, 1], 3), holm([0.02, 0.02], [3, 1], 6)
    ([0.08, 0.03, 0.5], [0.04, 0.06])
    """
    adjusted, largest = list(p_values), 0.0
    ranked = sorted((p / weights[place], place) for place, p in enumerate(p_values) if p == p)
    for per_weight, place in ranked:
        adjusted[place] = largest = min(max(largest, total * per_weight), 1.0)
        total -= weights[place]
    return adjusted
