"""The data that the page's JavaScript looks up, as JSON that is safe inside a script element."""

import json
import math
from functools import partial

import numpy as np

from fourfold.language import LANGUAGES, Phrase
from fourfold.present.charts.shapes import Axis, Chart, Coordinates, Series

Record = dict[str, object]
# Given once and left out of each series, of which a report can have a thousand.
USUAL_LOOK = {name: getattr(Series, name) for name in ("dash", "marker", "width", "opacity")}


def positions(values: Coordinates, span: tuple[float, float] | None) -> list[float | None]:
    """Coordinates to a 100,000th of their axis, or to five digits without one. NaN is a gap."""
    numbers = np.asarray(values, np.float64)
    if span is None:
        rounded = [float(f"{value:.5g}") for value in numbers]
    else:
        places = 5 - math.floor(math.log10(span[1] - span[0]))
        # A rate of one in a million is not 0 when it is pointed at.
        rounded = [round(value, places) or float(f"{value:.2g}") for value in numbers.tolist()]
    return [int(x) if x in (-1, 0, 1) else x if math.isfinite(x) else None for x in rounded]


def chart_data(chart: Chart) -> Record:
    def along(axis: Axis, values: Coordinates) -> list[float | None]:
        return positions(values, None if axis.log else axis.span)

    def axis_data(axis: Axis) -> Record:
        ticks = None
        if axis.ticks is not None:
            ticks = {"at": along(axis, list(axis.ticks)), "names": list(axis.ticks.values())}
        features = {"ticks": ticks, "log": axis.log, "grid": axis.grid}
        data = {"title": axis.title, "span": list(map(float, axis.span))}
        return {**data, **{name: value for name, value in features.items() if value}}

    series = []
    for one in chart.series:
        limits = chart.x if one.kind == "ranges" else chart.y
        axes = {"x": chart.x, "y": chart.y, "low": limits, "high": limits}
        given = {key: value for key, value in vars(one).items() if value is not None}
        drawn = {k: along(axes[k], v) if k in axes else v for k, v in given.items()}
        series.append({k: v for k, v in drawn.items() if v != USUAL_LOOK.get(k)})
    return {"x": axis_data(chart.x), "y": axis_data(chart.y), "series": series}


def as_json(data: Record) -> str:
    """Each phrase becomes its place in ``words``, which holds it once in every language."""
    places: dict[tuple[str, ...], int] = {}

    def place(phrase: Phrase) -> int:
        return places.setdefault(tuple(map(phrase.text, LANGUAGES)), len(places))

    dumped = partial(
        json.dumps, default=place, ensure_ascii=False, allow_nan=False, separators=(",", ":")
    )
    body = dumped(data)
    words = dumped({lang: [texts[i] for texts in places] for i, lang in enumerate(LANGUAGES)})
    return f'{body[:-1]},"words":{words}}}'.replace("<", "\\u003c")
