"""The thresholds at which a model's curves are drawn and its slider stops."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Model
from fourfold.core.cut import threshold_text
from fourfold.core.steps import Counts, counts_from
from fourfold.inputs.columns import Array
from fourfold.stats.choice import Point
from fourfold.stats.outline import spread_along

MOST_STOPS = 2000


class Stops(NamedTuple):
    """Exact counts from the strictest threshold to the laxest."""

    counts: Counts
    entries: (
        Array  # each one's entry in the outline or the grid, with a half if it lies between two
    )
    texts: list[str]  # as they would be typed: a number, after its rule if that is strict
    named: dict[str, int]  # the places of the landmarks, and of the threshold in use: "chosen"


def typed(rule: str, text: str) -> str:
    return text if rule.endswith("=") else rule + text


def curve_counts(model: Model, most: int = MOST_STOPS) -> Counts:
    """The matrices that a curve is drawn through. It carries no scores, so it is never coarse."""
    assert model.curves
    return stops_of(replace(model, curves=replace(model.curves, grid=None)), most).counts


def stops_of(model: Model, most: int = MOST_STOPS) -> Stops:
    """About ``most`` thresholds, with the named ones among them. A grid replaces the outline."""
    assert model.curves and model.threshold
    outline, grid, chosen = model.curves.outline, model.curves.grid, model.threshold
    points = {**model.curves.landmarks, "chosen": Point(chosen.cut, chosen.text, model.counts)}
    rows: dict[str, tuple[float, list[float]]] = {}
    for point in points.values():
        flagged = [*point.counts.cells[:2], *point.counts.squares[:2]][: len(outline.running)]
        place = grid.places[point.cut] if grid else outline.entry_of(point.cut)
        rows[typed(point.cut.rule, point.text)] = place, flagged
    taken, running = {entry for entry, _ in rows.values()}, (grid or outline).running
    for entry in spread_along(running, most):
        if entry in taken:
            continue
        if grid:
            text = grid.texts[entry]
        else:
            text = threshold_text(outline.scores[entry], outline.beyond[entry])
        rows[text if entry else chosen.rule[0] + text] = entry, [part[entry] for part in running]

    def laxness(text: str) -> tuple[float, ...]:
        (entry, flagged), value = rows[text], float(text.lstrip("<>"))
        return entry, sum(flagged), value if model.lower_is_positive else -value

    texts = sorted(rows, key=laxness)
    entries, sums = zip(*map(rows.__getitem__, texts), strict=True)
    named = {key: texts.index(typed(p.cut.rule, p.text)) for key, p in points.items()}
    counts = counts_from(np.array(sums, np.float64).T, outline.totals)
    return Stops(counts, np.array(entries), texts, named)
