"""Exact counts at a few well-spread thresholds: enough to draw the curves or to resample them.

The thresholds depend on the counts alone, and not on where the blocks were cut.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Numeric, ratio
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.cumulative import CumulativeCounts
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.ranking import Ranking

# Keeps a target off the sums of equal weights, where rounding would decide.
_NUDGE = 1 - 1e-9 * np.pi


def fewest_rows(distinct: Array, flagged: ClassSums[Array]) -> Array:
    """A cumulative count of rows, beside such counts of distinct scores and of the classes.

    Weighted rows are not counted, but there are at least as many as there are distinct scores,
    and at least (Σw)² / Σw² of each class.
    """
    if not flagged.weighted:
        return np.asarray(flagged.positives + flagged.negatives)
    effective = np.zeros(len(distinct) - 1)
    for weights, squares in zip(flagged.classes, flagged.squares.classes, strict=True):
        # A difference of cumulative sums is only as exact as the sums, so err towards fewer rows.
        weight = (np.diff(weights) - 1e-14 * weights[1:]).clip(0)
        square = np.diff(squares) + 1e-14 * squares[1:]
        effective += np.ceil(np.nan_to_num(ratio(weight**2, square), posinf=0) - 1e-6)
    return np.asarray(np.r_[0, np.maximum(effective, np.diff(distinct)).cumsum()])


class ThinnedCurve(NamedTuple):
    """Entry 0 flags nothing, and the last entry flags everything."""

    scores: Array  # each entry's laxest flagged score. Entry 0 repeats the strictest score
    beyond: Array  # the first score that it does not flag. The last entry repeats its own
    flagged: ClassSums[Array]
    distinct: Array  # how many distinct scores each entry flags

    @property
    def is_complete(self) -> bool:
        """Whether every distinct score has an entry."""
        return bool(self.distinct[-1] + 1 == len(self.distinct))

    @property
    def fewest_rows(self) -> Array:
        """How many rows each entry flags. With weights, each step is counted at its fewest."""
        return fewest_rows(self.distinct, self.flagged)

    @property
    def totals(self) -> ClassSums[Array]:
        return self.flagged.at(-1)

    @property
    def counts(self) -> Counts:
        return Counts.of(self.flagged, self.totals)

    @property
    def as_ties(self) -> CumulativeCounts:
        """The counts as if the rows between two entries were tied, halfway between them."""
        middles = self.beyond[:-1].astype(np.float64) / 2 + self.scores[1:].astype(np.float64) / 2
        return CumulativeCounts(self.flagged, self.totals, lambda: middles)

    def entry_of(self, rule: DecisionRule) -> float:
        """The entry that flags the same rows, or a half more than the last that flags fewer."""
        entry = int(rule.flags(self.scores[1:]).sum())
        between = entry + 1 < len(self.scores) and rule.flags(self.beyond[[entry]])[0]
        return entry + 0.5 * bool(between)


def spread_along(flagged: ClassSums[Array], most: int) -> list[int]:
    """Entries that are evenly spaced along the ROC curve, and keep the dense ends."""
    size = len(flagged.positives)
    if size <= most:
        return list(range(size))
    rates = (np.nan_to_num(ratio(part, part[-1])) for part in flagged.classes)
    way = sum(rates, np.linspace(0, 1, size))
    return sorted(set(way.searchsorted(np.linspace(0, way[-1], most)).tolist()))


# True and false positives to reach, each in ascending order. None asks for every threshold.
CountTargets = ClassSums[Array] | None


def chart_targets(ranking: Ranking) -> CountTargets:
    """At most 2,000 thresholds, dense where false positives are few."""
    if ranking.size < 2000:
        return None
    shares = np.r_[
        np.linspace(0, 1, 320), np.geomspace(1e-7, 0.05, 130), 1 - np.geomspace(1e-6, 0.01, 49)
    ]
    shares = np.sort(shares * _NUDGE)
    return ClassSums(shares * ranking.positives, shares * ranking.negatives)


def targets_around(ranking: Ranking, counts: Counts) -> CountTargets:
    """A few hundred thresholds, row by row near this matrix and ever coarser away from it."""
    if ranking.size < 400:
        return None

    def around(flagged: Numeric, total: float, square: float) -> Array:
        row = square / total if total else 1
        away = np.geomspace(row / 2, max(total, row), 50)
        return np.sort(np.r_[flagged + np.r_[-away, away], np.linspace(0, total, 25)] * _NUDGE)

    squares = ranking.totals.squares
    return ClassSums(
        around(counts.cells.tp, ranking.positives, squares.positives),
        around(counts.cells.fp, ranking.negatives, squares.negatives),
    )


def _reaching(flagged: ClassSums[Array], targets: ClassSums[Array]) -> Array:
    """The first entry that reaches each target."""
    positives = flagged.positives.searchsorted(targets.positives)
    return np.concatenate([positives, flagged.negatives.searchsorted(targets.negatives)])


def thinned_part(targets: CountTargets, cumulative: CumulativeCounts) -> ThinnedCurve:
    """The block's entries on both sides of each target."""
    last = len(cumulative.tp) - 1
    if targets is None:
        return _at_entries(cumulative, np.arange(last + 1))
    reached = _reaching(cumulative.flagged, targets)
    reached = reached[(reached > 0) & (reached <= last)]
    return _at_entries(cumulative, np.unique(np.r_[reached - 1, reached]))


def _at_entries(cumulative: CumulativeCounts, entries: Array) -> ThinnedCurve:
    """A part of a curve, which knows only its own block's scores."""
    scores, beyond = cumulative.scores.take([entries - 1, entries], mode="clip")
    return ThinnedCurve(scores, beyond, cumulative.flagged.at(entries), entries)


def thinned_from(
    ranking: Ranking, parts: Sequence[ThinnedCurve], numbers: Sequence[int]
) -> ThinnedCurve:
    """Join the parts of these blocks."""
    summaries, placed = ranking.summaries, []
    for number, part in zip(numbers, parts, strict=True):
        if number > 0:
            part.scores[part.distinct == 0] = summaries[number - 1].last
        if number + 1 < len(summaries):
            part.beyond[part.distinct == summaries[number].size] = summaries[number + 1].first
        placed.append(part._replace(distinct=part.distinct + ranking.starts[number]))
    ends = np.array([summaries[0].first, summaries[-1].last])
    none_and_all = ranking.totals.map(lambda total: np.array([0.0, total]))
    placed.append(ThinnedCurve(ends, ends, none_and_all, np.array([0, ranking.size])))
    distinct, firsts = np.unique(np.concatenate([p.distinct for p in placed]), return_index=True)
    return ThinnedCurve(
        np.concatenate([part.scores for part in placed])[firsts],
        np.concatenate([part.beyond for part in placed])[firsts],
        ClassSums.joined([part.flagged for part in placed], np.concatenate).at(firsts),
        distinct,
    )


def thinned_curve(ranking: Ranking, targets: CountTargets) -> ThinnedCurve:
    """Read only the blocks that hold a target."""
    numbers = list(range(len(ranking.summaries)))
    if targets is not None:
        holding = set(_reaching(ClassSums.joined(ranking.above, np.array), targets) - 1)
        numbers = [number for number in numbers if number in holding]
    parts = ranking.visit(lambda _, cumulative: thinned_part(targets, cumulative), numbers)
    return thinned_from(ranking, parts, numbers)


def thinned_around(ranking: Ranking, values: Sequence[Decimal | float]) -> ThinnedCurve:
    """The entry at each of these thresholds and at both extremes, each with the one before it."""
    lower, (low, high) = ranking.lower_is_positive, ranking.extremes
    if ranking.dtype.kind == "f":
        with np.errstate(over="ignore"):
            bounds = np.array([float(value) for value in values]).astype(ranking.dtype)
    else:
        whole = math.floor if lower else math.ceil
        inside = [whole(value) for value in values if int(low) <= value <= int(high)]
        bounds = np.array(inside, ranking.dtype)
    bounds = np.unique(np.append(bounds, np.array([low, high], ranking.dtype)))

    def reaching(scores: Array) -> Array:
        """How many of these scores, strictest first, are flagged at each bound."""
        if lower:
            return scores.searchsorted(bounds, side="right")
        return len(scores) - scores[::-1].searchsorted(bounds)

    # A bound belongs to the block that holds the last score that it flags.
    owners = reaching(np.array([summary.first for summary in ranking.summaries], ranking.dtype)) - 1

    def part(number: int, cumulative: CumulativeCounts) -> ThinnedCurve:
        reached = reaching(cumulative.scores)[owners == number]
        return _at_entries(cumulative, np.unique(np.r_[reached - 1, reached]))

    numbers = np.unique(owners[owners >= 0]).tolist()
    return thinned_from(ranking, ranking.visit(part, numbers), numbers)
