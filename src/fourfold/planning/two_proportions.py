"""The power for a difference in recall or specificity, on the same rows or on separate ones."""

import numpy as np
from scipy.special import ndtri

from fourfold.base.arrays import Array, Mask, Numeric, ratio
from fourfold.planning.expected_effect import ExpectedEffect
from fourfold.planning.normal_scores import discordant
from fourfold.planning.one_proportion import in_denominator, limits, true_variance
from fourfold.planning.outcomes import (
    DEVIATES,
    Limits,
    at_least,
    binomial,
    chance_of_enough,
    chance_of_slack,
    log_binomial,
    off_ends,
)
from fourfold.planning.request import Request
from fourfold.stats.count_differences import PairedEffects, least_distance

_LONGEST_FISHER = 5_000  # rows. Beyond, it decides as the interval does, to 1% of power


@np.errstate(divide="ignore", invalid="ignore")
def power(request: Request, subjects: int) -> float:
    counted, chances = in_denominator(request, subjects, 15)
    if not len(counted):
        return 0
    if request.is_paired:
        paired = _paired_clusters if request.clusters else _paired
        return float(chances @ paired(request, counted))
    # Each sample has its own count. Pairing those that are one apart covers odd and even totals.
    others = counted + (np.arange(len(counted)) % 3 - 1) * (request.counted < 1)
    unpaired = _unpaired_clusters if request.clusters else _unpaired
    return float(chances @ unpaired(request, counted, np.maximum(others, 1)))


def _lower_limit(a: Limits, b: Limits, correlation: Numeric) -> Array:
    """Of the difference, by MOVER."""
    low: Array = a.value - b.value - a.reach_below(b, correlation)
    return low


def _paired_limit(request: Request, subjects: Array, wins: Array, losses: Array) -> Array:
    """The difference's lower limit, where so many rows are right in only one model or the other.

    The rows that the models agree on are split as expected, since the limit hardly depends on that.
    """
    (a, b), rows = request.pair, subjects * request.size
    only_a, only_b = discordant(a, b, request.correlation or 0)
    both = (rows - wins - losses) * min(max(a - only_a, 0) / (1 - only_a - only_b), 1)
    first = limits(request, off_ends((both + wins) / rows), subjects, a)
    second = limits(request, off_ends((both + losses) / rows), subjects, b)
    tail = request.methods.tail
    effects = PairedEffects(
        *(ExpectedEffect.of(request, (subjects,), *values).used() for values in ([a], [b], [a, b]))
    )
    inflation = effects.difference.inflation(tail)
    at_most = (wins - losses) / rows - least_distance(losses / rows, rows / inflation, tail)
    # As in the analysis, the correlation is that of a table with half a row more in each of these.
    wins, losses, rows = wins + 0.5, losses + 0.5, rows + 1
    of_a, of_b, of_difference = (
        (squares - total**2 / rows) * effect.ratio
        for squares, total, effect in (
            (both + wins, both + wins, effects.a),
            (both + losses, both + losses, effects.b),
            (wins + losses, wins - losses, effects.difference),
        )
    )
    correlation = np.minimum(ratio(of_a + of_b - of_difference, 2 * np.sqrt(of_a * of_b)), 1)
    low: Array = np.fmin(_lower_limit(first, second, correlation), at_most)
    return low


def _paired(request: Request, rows: Array) -> Array:
    only_a, only_b = discordant(*request.pair, request.correlation or 0)
    differing, chances = binomial(rows, only_a + only_b, 45)

    def is_enough(wins: Array) -> Mask:
        if request.margin is None:  # McNemar's exact test
            return at_least(wins, differing, 0.5) < request.methods.tail
        return _paired_limit(request, rows[:, None], wins, differing - wins) >= -request.margin

    passing = chance_of_enough(is_enough, differing, only_a / (only_a + only_b))
    total: Array = np.sum(chances * passing, axis=-1)
    return total


def _paired_clusters(request: Request, counted: Array) -> Array:
    (a, b), subjects = request.pair, counted[:, None]
    only_a, only_b = discordant(a, b, request.correlation or 0)
    rows, expected = subjects * request.size, ExpectedEffect.of(request, (subjects,), a, b)
    variance = only_a + only_b - (a - b) ** 2
    shift = DEVIATES * np.sqrt(variance * expected.residuals.effect / rows)
    # Each kind of row moves with the difference by its regression on it.
    wins = rows * off_ends(only_a + shift * only_a * (1 - (a - b)) / variance)
    losses = rows * off_ends(only_b - shift * only_b * (1 + (a - b)) / variance)
    if request.margin is not None:
        return chance_of_slack(_paired_limit(request, subjects, wins, losses) + request.margin)
    effect = expected.used()
    one_sided = at_least(wins / effect.ratio, (wins + losses) / effect.ratio, 0.5)
    return chance_of_slack(
        -ndtri(off_ends(one_sided)) - effect.critical_value(request.methods.tail)
    )


def _unpaired(request: Request, rows: Array, other_rows: Array) -> Array:
    a, b = request.pair
    if request.margin is None and rows[0] <= _LONGEST_FISHER:
        return np.array([_fisher(request, *both) for both in zip(rows, other_rows, strict=True)])
    hits, chances = binomial(other_rows, b, 45)
    second = limits(request, hits / other_rows[:, None], other_rows[:, None], b)
    trials = np.broadcast_to(rows[:, None], hits.shape)

    def is_enough(own: Array) -> Mask:
        low = _lower_limit(limits(request, own / trials, trials, a), second, 0)
        return low >= -(request.margin or 0)

    total: Array = np.sum(chances * chance_of_enough(is_enough, trials, a), axis=-1)
    return total


def _fisher(request: Request, rows: float, other_rows: float) -> float:
    """The chance of the tables that Fisher's test rejects, with one line for each total of hits."""
    (a, b), both = request.pair, rows + other_rows
    totals = binomial(both, (a * rows + b * other_rows) / both, 45).counts[:, None]
    reach = 5 * np.sqrt(rows * max(a * (1 - a), b * (1 - b))) + 3
    offsets = np.arange(-np.ceil(reach), np.ceil(reach + (a - b) * rows / 2))
    hits = np.round(totals * rows / both) + offsets

    def log_chance(first: float, second: float) -> Array:
        return log_binomial(hits, rows, first) + log_binomial(totals - hits, other_rows, second)

    null = np.exp(log_chance(0.5, 0.5) - log_binomial(totals, both, 0.5))
    p_values = np.array([_no_likelier(line) for line in null])
    chances = np.exp(log_chance(a, b))
    rejects = (p_values < 2 * request.methods.tail) & (hits * both > totals * rows)
    return float(chances[rejects].sum() / chances.sum())


def _no_likelier(chances: Array) -> Array:
    """For each table, the total chance of those that are no likelier."""
    ordered = np.sort(chances)
    return ordered.cumsum()[ordered.searchsorted(chances * (1 + 1e-7), "right") - 1]


def _unpaired_clusters(request: Request, counted: Array, others: Array) -> Array:
    (a, b), subjects, others = request.pair, counted[:, None], others[:, None]
    of_a, of_b = true_variance(request, a, subjects), true_variance(request, b, others)
    step = DEVIATES / np.sqrt(of_a + of_b)
    first = limits(request, off_ends(a + step * of_a), subjects, a)
    second = limits(request, off_ends(b - step * of_b), others, b)
    return chance_of_slack(_lower_limit(first, second, 0) + (request.margin or 0))
