"""Round thresholds with at least five rows between them, which describe no individual.

The slider, the histogram and the decision curve of a saved result all come from one such grid, so
that setting one against another singles nobody out either.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.decision_rule import DecisionRule, threshold_text
from fourfold.core.ranking import Ranking
from fourfold.stats.rounding import decimal_of, round_ends, roundest_between, roundness, text_of
from fourfold.stats.thinning import ThinnedCurve, spread_along, thinned_around

FEWEST_ROWS = 5
_MOST_CANDIDATES = 300
_CRAMPED_ROWS = 200  # fewer leave so little room between tenths that the grid stops at those too


class Grid(NamedTuple):
    """Exact counts at each threshold. The first flags nothing, and the last flags everything."""

    texts: list[str]  # numbers. The first goes with the strict rule
    flagged: ClassSums[Array]
    tied: Mask  # for each step between two thresholds, whether its rows all share one score
    places: Mapping[DecisionRule, float]  # of the named ones, with a half if between two of these

    @property
    def values(self) -> Array:
        return np.array([float(text) for text in self.texts])

    @property
    def counts(self) -> Counts:
        return Counts.of(self.flagged, self.flagged.at(-1))


def spaced(rows: Array, least: float = FEWEST_ROWS) -> list[int]:
    """Places in a cumulative count of rows, both ends among them, that have enough rows between.

    >>> spaced(np.array([0, 3, 6, 9, 12, 15]))
    [0, 2, 5]
    """
    counts, kept = rows.tolist(), [0]
    for place, count in enumerate(counts):
        if min(count - counts[kept[-1]], counts[-1] - count) >= least:
            kept.append(place)
    return [*kept, len(counts) - 1]


def is_clear_of(rows: Array, cuts: Array) -> Mask:
    """Which of these ranks leave no rows, or enough, between themselves and every cut.

    >>> is_clear_of(np.array([10, 12, 15]), np.array([10, 20])).tolist()
    [True, False, True]
    """
    apart = abs(rows[:, None] - cuts)
    return np.asarray(((apart == 0) | (apart >= FEWEST_ROWS)).all(axis=1))


def round_candidates(thinned: ThinnedCurve, wanted: Iterable[float]) -> list[Decimal]:
    """The ``wanted`` numbers, and the roundest one in each stretch of five rows or more."""
    entries = np.array(spread_along(thinned.flagged, _MOST_CANDIDATES))
    scores = thinned.scores[entries[spaced(thinned.fewest_rows[entries])]]
    bounds = [decimal_of(score) for score in scores[np.isfinite(scores)]]
    found = [roundest_between(a, b) for a, b in pairwise(bounds) if a != b]
    return [*found, *(Decimal(str(number)) for number in wanted)]


def counted_at_candidates(
    ranking: Ranking, thinned: ThinnedCurve, wanted: Iterable[float], exact: Iterable[DecisionRule]
) -> ThinnedCurve:
    """All that ``grid_of`` needs of the rows, which are gone by the time a result is saved."""
    if thinned.is_complete:
        return thinned
    values: list[Decimal | float] = [*round_candidates(thinned, wanted)]
    values += [rule.value for rule in exact]
    return thinned_around(ranking, values)


def grid_of(
    thinned: ThinnedCurve,
    counted: ThinnedCurve,
    wanted: Iterable[float],
    named: Sequence[DecisionRule],
    others: Sequence[DecisionRule],
    cuts: Array,
    lower_is_positive: bool,
) -> Grid:
    """Take the candidates that leave enough rows on both sides, the roundest first.

    The ``named`` thresholds, which the slider stops at, and the ``others`` are shown whatever they
    reveal, so the grid keeps clear of them too. Other tables part the rows at the ranks in
    ``cuts``. The grid meets each or keeps clear of it, or a subtraction would single rows out.
    A score that enough rows share describes nobody, and is the most natural threshold of all.
    """
    rows, last = counted.fewest_rows, len(counted.scores) - 1
    shared = np.r_[False, (np.diff(counted.distinct) == 1) & (np.diff(rows) >= FEWEST_ROWS)]
    candidates = []
    if counted.is_complete:
        for entry in np.flatnonzero(shared).tolist():
            candidates.append((entry, threshold_text(counted.scores[entry], counted.beyond[entry])))
    for value in sorted(round_candidates(thinned, wanted), key=roundness):
        candidates += _placed(counted, shared, text_of(value), lower_is_positive)

    if counted.is_complete and rows[-1] < _CRAMPED_ROWS:
        for entry in np.flatnonzero(np.isin(rows[1:-1], cuts)).tolist():
            gap = counted.scores[entry + 1], counted.beyond[entry + 1]
            if np.isfinite(gap).all():
                text = text_of(roundest_between(*map(decimal_of, gap)))
                candidates += _placed(counted, shared, text, lower_is_positive)

    is_allowed = is_clear_of(rows, cuts)
    fixed = {rule: counted.entry_of(rule) for rule in named}
    exact = {int(counted.entry_of(rule)) for rule in (*named, *others)}
    texts = dict(zip((0, last), _ends(thinned, counted, shared, lower_is_positive), strict=True))
    for entry, text in candidates:
        # Where the slider stops anyway, a round number for the same rows adds no step to it.
        neighbours = [*texts, *(() if entry in fixed.values() else exact - {entry})]
        is_clear = is_allowed[entry] or entry in fixed.values()
        if is_clear and abs(rows[neighbours] - rows[entry]).min() >= FEWEST_ROWS:
            texts[entry] = text

    entries = sorted(texts)
    return Grid(
        [texts[entry] for entry in entries],
        counted.flagged.at(entries),
        np.diff(counted.distinct[entries]) == 1,
        {rule: bisect_left(entries, at) - 0.5 * (at not in texts) for rule, at in fixed.items()},
    )


def _placed(counted: ThinnedCurve, shared: Mask, text: str, lower: bool) -> list[tuple[int, str]]:
    """The entry of a round threshold, if it has one, and a text that is nobody's own score."""
    rule = DecisionRule.of(text, lower)
    place = counted.entry_of(rule)
    if place != (entry := int(place)) or not 0 < entry < len(counted.scores) - 1:
        return []
    gap = np.array([counted.scores[entry], counted.beyond[entry]])

    def inside(rule: DecisionRule) -> bool:
        return bool(rule._replace(sign=rule.sign[0]).flags(gap)[0] and not rule.flags(gap)[1])

    if shared[entry] or inside(rule):
        return [(entry, text)]
    if not np.isfinite(gap).all():
        return []
    # Among rounded scores, such as ages, every round number is someone's: 49.5 stands in for 50.
    text = text_of(roundest_between(*map(decimal_of, gap)))
    return [(entry, text)] if inside(DecisionRule.of(text, lower)) else []


def _ends(thinned: ThinnedCurve, counted: ThinnedCurve, shared: Mask, lower: bool) -> list[str]:
    """The numbers for flagging nothing and everything."""
    scores = np.r_[thinned.scores, thinned.beyond]
    finite = scores[np.isfinite(scores)]
    span = [decimal_of(end) for end in (finite.min(), finite.max())] if len(finite) else []
    ends = []
    for entry, is_highest in ((1, not lower), (-1, lower)):
        score = counted.scores[entry]
        if shared[entry] or not np.isfinite(score):
            ends.append(threshold_text(score))
        else:
            end = round_ends(*span)[is_highest]
            if scores.dtype.kind != "f":  # a huge integer with a fraction could not be typed back
                end = end.to_integral_value(ROUND_CEILING if is_highest else ROUND_FLOOR)
            ends.append(text_of(end))
    return ends
