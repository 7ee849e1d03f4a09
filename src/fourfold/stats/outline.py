"""Exact counts at a few well-spread thresholds: enough to draw the curves or to resample them.

The thresholds depend on the counts alone, and not on where the slices were cut.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.cut import Cut
from fourfold.core.ranking import Ranking
from fourfold.core.steps import Counts, Steps, counts_from
from fourfold.core.sums import ratio
from fourfold.inputs.columns import Array

_NUDGE = 1 - 1e-9 * np.pi  # keeps a mark off the sums of equal weights, where rounding would decide


def fewest_rows(distinct: Array, running: Sequence[Array]) -> Array:
    """A running count of rows, beside running counts of distinct scores and of the classes.

    Weighted rows are not counted, but there are at least as many as there are distinct scores,
    and at least (Σw)² / Σw² of each class.
    """
    if len(running) == 2:
        return np.asarray(running[0] + running[1])
    effective = np.zeros(len(distinct) - 1)
    for weights, squares in zip(running[:2], running[2:], strict=True):
        # A difference of running sums is only as exact as the sums, so err towards fewer rows.
        weight = (np.diff(weights) - 1e-14 * weights[1:]).clip(0)
        square = np.diff(squares) + 1e-14 * squares[1:]
        effective += np.ceil(np.nan_to_num(ratio(weight**2, square), posinf=0) - 1e-6)
    return np.asarray(np.r_[0, np.maximum(effective, np.diff(distinct)).cumsum()])


class Outline(NamedTuple):
    """Entry 0 flags nothing, and the last entry flags everything."""

    scores: Array  # each entry's laxest flagged score. Entry 0 repeats the strictest score
    beyond: Array  # the first score that it does not flag. The last entry repeats its own
    running: tuple[Array, ...]
    distinct: Array  # how many distinct scores each entry flags

    @property
    def is_complete(self) -> bool:
        """Whether every distinct score has an entry."""
        return bool(self.distinct[-1] + 1 == len(self.distinct))

    @property
    def fewest_rows(self) -> Array:
        """How many rows each entry flags. With weights, each step is counted at its fewest."""
        return fewest_rows(self.distinct, self.running)

    @property
    def totals(self) -> tuple[Any, ...]:
        return tuple(part[-1] for part in self.running)

    @property
    def counts(self) -> Counts:
        return counts_from(self.running, self.totals)

    @property
    def steps(self) -> Steps:
        """The outline as if the rows between two entries were tied, halfway between them."""
        middles = self.beyond[:-1].astype(np.float64) / 2 + self.scores[1:].astype(np.float64) / 2
        return Steps(self.running, self.totals, lambda: middles)

    def entry_of(self, cut: Cut) -> float:
        """The entry that flags the same rows, or a half more than the last that flags fewer."""
        entry = int(cut.flags(self.scores[1:]).sum())
        between = entry + 1 < len(self.scores) and cut.flags(self.beyond[[entry]])[0]
        return entry + 0.5 * bool(between)


def spread_along(running: Sequence[Array], most: int) -> list[int]:
    """Entries that are evenly spaced along the ROC curve, and keep an outline's dense ends."""
    size = len(running[0])
    if size <= most:
        return list(range(size))
    rates = (np.nan_to_num(ratio(part, part[-1])) for part in running[:2])
    way = sum(rates, np.linspace(0, 1, size))
    return sorted(set(way.searchsorted(np.linspace(0, way[-1], most)).tolist()))


Marks = Sequence[Array] | None  # amounts of true and of false positives to reach. None is all


def chart_marks(ranking: Ranking) -> Marks:
    """At most 2,000 thresholds, dense where false positives are few."""
    if ranking.size < 2000:
        return None
    shares = np.r_[
        np.linspace(0, 1, 320), np.geomspace(1e-7, 0.05, 130), 1 - np.geomspace(1e-6, 0.01, 49)
    ]
    return [np.sort(shares * _NUDGE * total) for total in ranking.totals[:2]]


def marks_around(ranking: Ranking, counts: Counts) -> Marks:
    """A few hundred thresholds, row by row near this matrix and ever coarser away from it."""
    if ranking.size < 400:
        return None
    marks = []
    for side in (0, 1):
        total, square = ranking.totals[side], ranking.totals[side - 2]
        row = square / total if total else 1
        away = np.geomspace(row / 2, max(total, row), 50)
        near = counts.cells[side] + np.r_[-away, away]
        marks.append(np.sort(np.r_[near, np.linspace(0, total, 25)] * _NUDGE))
    return marks


def outline_part(marks: Marks, steps: Steps) -> tuple[Array, ...]:
    """The slice's entries on both sides of each mark: their numbers, scores and counts."""
    last = len(steps.tp) - 1
    if marks is None:
        entries = np.arange(last + 1)
    else:
        pairs = zip(steps.running[:2], marks, strict=True)
        reached = np.concatenate([running.searchsorted(some) for running, some in pairs])
        reached = reached[(reached > 0) & (reached <= last)]
        entries = np.unique(np.r_[reached - 1, reached])
    return _at_entries(steps, entries)


def _at_entries(steps: Steps, entries: Array) -> tuple[Array, ...]:
    scores = steps.scores.take([entries - 1, entries], mode="clip")
    return entries, *scores, *(part[entries] for part in steps.running)


def outline_from(
    ranking: Ranking, parts: Sequence[tuple[Array, ...]], numbers: Sequence[int]
) -> Outline:
    """Join the parts of these slices."""
    heads, columns = ranking.heads, []
    for number, (entries, scores, beyond, *running) in zip(numbers, parts, strict=True):
        before, after = heads[max(number - 1, 0)], heads[min(number + 1, len(heads) - 1)]
        scores[(entries == 0) & (number > 0)] = before.last
        beyond[(entries == heads[number].size) & (number + 1 < len(heads))] = after.first
        columns.append((entries + ranking.starts[number], scores, beyond, *running))
    ends = np.array([heads[0].first, heads[-1].last])
    running = [np.array([0.0, total]) for total in ranking.totals]
    columns.append((np.array([0, ranking.size]), ends, ends, *running))
    entries, *joined = map(np.concatenate, zip(*columns, strict=True))
    distinct, firsts = np.unique(entries, return_index=True)
    scores, beyond, *running = (column[firsts] for column in joined)
    return Outline(scores, beyond, tuple(running), distinct)


def outline(ranking: Ranking, marks: Marks) -> Outline:
    """Read only the slices that hold a mark."""
    numbers = list(range(len(ranking.heads)))
    if marks is not None:
        above = np.array(ranking.above)
        holding = {int(n) - 1 for side in (0, 1) for n in above[:, side].searchsorted(marks[side])}
        numbers = [number for number in numbers if number in holding]
    work = partial(outline_part, marks)
    return outline_from(ranking, ranking.visit(lambda _, steps: work(steps), numbers), numbers)


def outline_around(ranking: Ranking, values: Sequence[Decimal | float]) -> Outline:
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

    # A bound belongs to the slice that holds the last score that it flags.
    owners = reaching(np.array([head.first for head in ranking.heads], ranking.dtype)) - 1

    def part(number: int, steps: Steps) -> tuple[Array, ...]:
        reached = reaching(steps.scores)[owners == number]
        return _at_entries(steps, np.unique(np.r_[reached - 1, reached]))

    numbers = np.unique(owners[owners >= 0]).tolist()
    return outline_from(ranking, ranking.visit(part, numbers), numbers)
