"""Values with their intervals, one row above another: by metric, and by group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.standings import weakest
from fourfold.language import Message, Phrase
from fourfold.language.shortening import short_names
from fourfold.language.voice import shown
from fourfold.present.charts.shapes import LOOKS, Axis, Chart, Series, chart_text, title_of
from fourfold.present.shown import metric_keys
from fourfold.present.summary.groups import MOST_LISTED, group_phrase
from fourfold.present.summary.labels import marked_phrase
from fourfold.present.summary.numerals import confidence_text
from fourfold.stats.registry import TERMS, metric_name, metric_of

_USUAL_ROWS = 12
_MOST_ROWS = 18  # of one breakdown, if so many groups are clearly worse. A page of A4 holds no more
Columns = Sequence[tuple[Phrase, Sequence[Estimate | None]]]


def _chart(
    evaluation: Evaluation,
    kind: str,
    title: Phrase,
    rows: Sequence[Phrase],
    columns: Columns,
    overall: Sequence[float] = (),
) -> Chart:
    places, least = -np.arange(len(rows), dtype=float), 1.0
    stripe = np.array([-0.5, -0.5, 0.5, 0.5])
    series = [Series("area", [-2, 2, 2, -2], at + stripe, opacity=0.08) for at in places[::2]]
    looks = [look.copy() for look in LOOKS]
    for place, value in enumerate(overall):
        # These series are metrics, which must not look like the first few models.
        looks[place]["colour"] = LOOKS[place + 3]["colour"]
        ends, colour = [0.5, 0.5 - len(rows)], looks[place]["colour"]
        series.append(Series("line", [value, value], ends, colour=colour, dash=(2, 3), width=1))
    for place, (name, estimates) in enumerate(columns):
        found = [estimate or Estimate(np.nan) for estimate in estimates]
        x, low, high = np.array([(e.value, e.low, e.high) for e in found]).T
        y = places - (place - (len(columns) - 1) / 2) * 0.7 / len(columns)
        series.append(Series("ranges", x, y, name, low=low, high=high, **looks[place]))
        least = np.nanmin([least, *x, *low])
    start = min(np.floor(least * 10) / 10, 0.8)
    margin = (1 - start) * 0.025
    known = any(np.isfinite(one.low).any() for one in series if one.low is not None)
    interval = Message("charts.with_interval", confidence=confidence_text(evaluation))
    across = Axis(interval if known else Message("result.value"), (start - margin, 1 + margin))
    down = Axis(None, (0.5 - len(rows), 0.5), dict(zip(places, rows, strict=True)), grid=False)
    return Chart(kind, title, across, down, series, rows=len(rows) * (len(columns) + 1))


def metrics(evaluation: Evaluation, models: Sequence[Model]) -> Chart | None:
    keys = [
        key
        for key in metric_keys(evaluation)
        if metric_of(key).term in TERMS
        and metric_of(key).high == 1
        and any(key in m.metrics for m in models)
    ]
    columns = [(chart_text(m.name), [m.metrics.get(key) for key in keys]) for m in models]
    rows = [marked_phrase(evaluation, key, metric_name(key)) for key in keys]
    return _chart(evaluation, "metrics", Message("charts.metrics.title"), rows, columns)


def _row_names(breakdown: Breakdown, places: Sequence[int]) -> Iterator[Phrase]:
    """Long names are shortened so as to differ from those of the other groups too."""
    among = range(len(breakdown)) if len(breakdown) <= MOST_LISTED else places
    short = {name.full: name for name in short_names([str(breakdown.values[at]) for at in among])}
    for place in places:
        row = Message(
            "charts.groups.row",
            by=chart_text(breakdown.by),
            value=group_phrase(breakdown.values[place], lambda t: chart_text(short.get(t, t))),
            rows=int(breakdown.rows[place]),
        )
        yield Message("charts.groups.weak", row=row) if place in breakdown.weak else row


def groups(evaluation: Evaluation, model: Model) -> Chart | None:
    if not any(model.breakdowns):
        return None
    usual = max(_USUAL_ROWS // len(model.breakdowns), 4)
    places: list[tuple[Breakdown, int]] = []
    rows: list[Phrase] = []
    for breakdown in model.breakdowns:
        own = (
            range(len(breakdown))
            if len(breakdown) <= usual
            else weakest(breakdown, usual, _MOST_ROWS)
        )
        places += [(breakdown, place) for place in own]
        rows += _row_names(breakdown, own)
    scored = "roc_auc" in model.breakdowns[0].estimates
    keys = ["recall", "specificity", "roc_auc" if scored else shown().rates[-1]]
    names = {key: marked_phrase(evaluation, key, metric_name(key)) for key in keys}
    columns = [(names[key], [b.estimate(key, place) for b, place in places]) for key in keys]
    title = title_of(evaluation, model, Message("charts.groups.title"))
    if len(places) < (total := sum(map(len, model.breakdowns))):
        title = Message("charts.groups.weakest", title=title, shown=len(places), count=total)
    overall = [model.metrics[key].value for key in keys]
    chart = _chart(evaluation, "groups", title, rows, columns, overall)
    has_weak = any(breakdown.weak for breakdown in model.breakdowns)
    return replace(chart, notes=[Message("result.groups.marked")] * has_weak)
