"""The thresholds at which a model's curves are drawn and its slider stops."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Model
from fourfold.base.arrays import Array, Numeric
from fourfold.base.counts import ClassSums, Counts
from fourfold.core.decision_rule import threshold_text
from fourfold.stats.choice import Point
from fourfold.stats.thinning import spread_along

MOST_THRESHOLDS = 2000


class SliderThresholds(NamedTuple):
    """Exact counts from the strictest threshold to the laxest."""

    counts: Counts
    entries: Array  # each one's entry in the curve or the grid, with a half if it lies between two
    texts: list[str]  # as they would be typed: a number, after its rule if that is strict
    named: dict[str, int]  # the places of the landmarks, and of the threshold in use: "chosen"


def typed(rule: str, text: str) -> str:
    return text if rule.endswith("=") else rule + text


def curve_counts(model: Model, most: int = MOST_THRESHOLDS) -> Counts:
    """The matrices that a curve is drawn through. It reads no scores, so it is never coarse."""
    assert model.curves and model.threshold
    thinned, chosen = model.curves.thinned, model.threshold
    named = {
        typed(point.decision_rule.sign, point.text): point.counts.flagged
        for point in model.curves.landmarks.values()
    }
    named[typed(chosen.rule, chosen.text)] = model.counts.flagged
    taken = [sums.classes for sums in named.values()]
    spread = map(thinned.flagged.at, spread_along(thinned.flagged, most))
    points = [*named.values(), *(sums for sums in spread if sums.classes not in taken)]
    points.sort(key=lambda sums: float(sums.positives + sums.negatives))
    flagged = ClassSums.joined(points, partial(np.array, dtype=np.float64))
    return Counts.of(flagged, thinned.totals)


def slider_thresholds(model: Model, most: int = MOST_THRESHOLDS) -> SliderThresholds:
    """About ``most`` thresholds, with the named ones among them. A grid replaces the curve."""
    assert model.curves and model.threshold
    thinned, grid, chosen = model.curves.thinned, model.curves.grid, model.threshold
    points = {
        **model.curves.landmarks,
        "chosen": Point(chosen.decision_rule, chosen.text, model.counts),
    }
    rows: dict[str, tuple[float, ClassSums[Numeric]]] = {}
    for point in points.values():
        place = grid.places[point.decision_rule] if grid else thinned.entry_of(point.decision_rule)
        rows[typed(point.decision_rule.sign, point.text)] = place, point.counts.flagged
    taken, flagged = {entry for entry, _ in rows.values()}, (grid or thinned).flagged
    for entry in spread_along(flagged, most):
        if entry in taken:
            continue
        if grid:
            text = grid.texts[entry]
        else:
            text = threshold_text(thinned.scores[entry], thinned.beyond[entry])
        rows[text if entry else chosen.rule[0] + text] = entry, flagged.at(entry)

    def laxness(text: str) -> tuple[float, ...]:
        (entry, sums), value = rows[text], float(text.lstrip("<>"))
        return entry, float(sum(sums.classes)), value if model.lower_is_positive else -value

    texts = sorted(rows, key=laxness)
    entries, sums = zip(*map(rows.__getitem__, texts), strict=True)
    named = {key: texts.index(typed(p.decision_rule.sign, p.text)) for key, p in points.items()}
    counts = Counts.of(ClassSums.joined(sums, partial(np.array, dtype=np.float64)), thinned.totals)
    return SliderThresholds(counts, np.array(entries), texts, named)
