"""The curves on which models are overlaid."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.prevalence import precision_at, values_in_use
from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.thresholds.slider import MOST_THRESHOLDS, curve_counts
from fourfold.base.counts import Counts
from fourfold.language import Message, Phrase
from fourfold.language.numbers import percent
from fourfold.language.shortening import width
from fourfold.present.charts.shapes import (
    LOOKS,
    Axis,
    Chart,
    Series,
    chart_text,
    guide,
    percent_axis,
)
from fourfold.present.lacking import has_curve
from fourfold.present.summary.numerals import with_interval
from fourfold.stats.benefit import DECILES, RARE

Models = Sequence[Model]
_RATES = {
    "roc": ("fpr", "recall"),
    "pr": ("recall", "precision"),
    "gains": ("predicted_positive_rate", "recall"),
}
_LONGEST_BEFORE = 20
_AREAS = {"roc": "roc_auc", "pr": "average_precision"}


def _chart(kind: str, series: Sequence[Series], x: Axis, y: Axis) -> Chart:
    x = x._replace(title=Message(f"charts.{kind}.x"))
    y = y._replace(title=Message(f"charts.{kind}.y"))
    return Chart(kind, Message(f"charts.{kind}.title"), x, y, series)


def has_both_classes(model: Model) -> bool:
    return not math.isnan(model.metrics["youden"].value)


def path(evaluation: Evaluation, kind: str, counts: Counts) -> Series:
    """The ROC, PR or gains curve through these matrices."""
    x, y = (values_in_use(evaluation, key, counts) for key in _RATES[kind])
    if kind != "pr":
        return Series("line", x, y)
    # Flagging nothing has no precision, so the first step starts level with the next.
    return Series("steps", x, np.where(np.isnan(y), y[~np.isnan(y)][0], y))


def over_chance(kind: str, models: Models, series: Sequence[Series]) -> Chart:
    """These series above what guessing would give."""
    if kind == "roc":
        chance = [guide([0, 1], [0, 1], Message("charts.roc.chance"))]
    else:  # models that were tried on different rows each have their own
        shares = {percent(s := m.metrics["prevalence"].value): s for m in models}
        chance = [
            guide([0, 1], [share, share], Message("charts.pr.chance", share=text))
            for text, share in shares.items()
        ]
    return _chart(kind, [*chance, *series], Axis(), Axis())


def with_area(kind: str, model: Model, form: str = "model") -> Phrase:
    figure = with_interval(model.metrics[_AREAS[kind]])
    return Message(f"charts.{kind}.{form}", name=chart_text(model.name), area=figure)


def roc_or_pr(kind: str, evaluation: Evaluation, models: Models) -> Chart | None:
    """The ROC or the PR curves, with a point at each threshold in use."""
    lines, points = [], []
    # After long names the numbers would be hard to find.
    form = "long_name" if any(width(m.name) > _LONGEST_BEFORE for m in models) else "model"
    for model, look in zip(models, LOOKS, strict=False):
        if not has_both_classes(model):
            continue
        if has_curve(model):
            counts = curve_counts(model, MOST_THRESHOLDS // len(models))
            lines.append(
                replace(path(evaluation, kind, counts), name=with_area(kind, model, form), **look)
            )
        x, y = (float(values_in_use(evaluation, key, model.counts)) for key in _RATES[kind])
        name = None if has_curve(model) else chart_text(model.name)
        points.append(Series("points", [x], [y], name, **look))
    shown = list(filter(has_both_classes, models))
    return over_chance(kind, shown, [*lines, *points]) if lines else None


def calibration(_: Evaluation, models: Models) -> Chart | None:
    series, reach = [], 0.0
    for model, look in zip(models, LOOKS, strict=False):
        fit = model.curves and model.curves.calibration
        if fit and len(fit.curve.rows):
            x, y = fit.curve.predicted, fit.curve.observed
            series.append(Series("line", x, y.value, chart_text(model.name), width=1.5, **look))
            series.append(Series("points", x, y.value, low=y.low, high=y.high, **look))
            reach = max(reach, x.max(), y.high.max())
    ideal = guide([0, 1], [0, 1], Message("charts.calibration.ideal"))
    axis = Axis(span=(-0.02 * reach, 1.03 * reach))
    return _chart("calibration", [ideal, *series], axis, axis) if series else None


def decision(_: Evaluation, models: Models) -> Chart | None:
    everyone: dict[float, Series] = {}  # one line for each prevalence
    series, top, reach = [], 0.0, 0.0
    for model, look in zip(models, LOOKS, strict=False):
        # A small saved result has too few risks to draw a line through.
        if model.curves and (curve := model.curves.decision) and len(curve.risk) > 2:
            series.append(Series("line", curve.risk, curve.model, chart_text(model.name), **look))
            share = model.metrics["prevalence"].value
            name = None if everyone else Message("charts.decision.all")
            everyone.setdefault(round(share, 9), guide(curve.risk, curve.treat_all, name))
            top = max(top, share)
            # Where positives are rare, a few high scores would squeeze the rest into a corner.
            useful = curve.model > 0.05 * share if share < RARE else curve.model != 0
            reach = curve.risk[useful].max(initial=max(reach, min(5 * share, 0.1)))
    nobody = guide([0, 1], [0, 0], Message("charts.decision.none"), dash=())
    # Treating everyone falls without bound, and would flatten the part that matters.
    x, y = Axis(span=(0, min(reach * 1.1, 1))), Axis(span=(-0.2 * top, 1.08 * top))
    return _chart("decision", [*everyone.values(), nobody, *series], x, y) if series else None


def _log_percent_axis(least: float) -> Axis:
    """From the power of ten at or below ``least``, up to 100%."""
    power = math.floor(math.log10(least))
    ticks = {10.0**n: chart_text(f"{10.0 ** (n + 2):g}%") for n in range(0, power - 1, power // 5)}
    return Axis(span=(10.0**power, 1), ticks=ticks, log=True)


def _of_rows_flagged(kind: str, models: Models, series: Sequence[Series], y: Axis) -> Chart:
    """Gains or lift. With rare positives all of it happens in the first few percent of the rows."""
    least = min(m.curves.gains.flagged[0] for m in models if m.curves and m.curves.gains)
    x = _log_percent_axis(least) if least < DECILES[0] else percent_axis()
    shares = np.geomspace(*x.span, 60) if x.log else np.array([0, 1])
    guessing = shares if kind == "gains" else np.ones(len(shares))
    chart = _chart(kind, [guide(shares, guessing, Message("charts.roc.chance")), *series], x, y)
    if x.log:
        return replace(chart, x=x._replace(title=Message("charts.scores.log", name=chart.x.title)))
    return chart


def gains(evaluation: Evaluation, models: Models) -> Chart | None:
    series = []
    for model, look in zip(models, LOOKS, strict=False):
        if model.curves and (found := model.curves.gains):
            line = Series("line", np.r_[0, found.flagged], np.r_[0, found.captured])
            if has_curve(model):
                counts = curve_counts(model, MOST_THRESHOLDS // len(models))
                line = path(evaluation, "gains", counts)
            series.append(replace(line, name=chart_text(model.name), **look))
    return _of_rows_flagged("gains", models, series, percent_axis()) if series else None


def lift(_: Evaluation, models: Models) -> Chart | None:
    series = [
        Series("line", found.flagged, found.cumulative_lift, chart_text(m.name), **look)
        for m, look in zip(models, LOOKS, strict=False)
        if m.curves and (found := m.curves.gains)
    ]
    if not series:
        return None
    top = max(np.max(line.y) for line in series)
    return _of_rows_flagged("lift", models, series, Axis(span=(0, 1.1 * top)))


def prevalence(_: Evaluation, models: Models) -> Chart | None:
    """Precision at every prevalence, with a band from the interval of LR+ if there is room."""
    shares = [m.metrics["prevalence"].value for m in models if "prevalence" in m.metrics]
    across = _log_percent_axis(min([0.001, *(share / 2 for share in shares if share > 0)]))
    x = np.unique(np.r_[np.geomspace(across.span[0], 0.999, 80), np.linspace(0.3, 0.99, 24)])
    series = []
    for model, look in zip(models, LOOKS, strict=False):
        if math.isnan((ratio := model.metrics["lr_positive"]).value):
            continue
        if len(models) <= 3 and not math.isnan(ratio.low):
            band = np.r_[precision_at(x, ratio.low), precision_at(x, ratio.high)[::-1]]
            series.append(Series("area", np.r_[x, x[::-1]], band, opacity=0.14, **look))
        series.append(
            Series("line", x, precision_at(x, ratio.value), chart_text(model.name), **look)
        )
        if "prevalence" in model.metrics:
            share, precision = (model.metrics[key].value for key in ("prevalence", "precision"))
            series.append(Series("points", [share], [precision], **look))
    return _chart("prevalence", series, across, percent_axis()) if series else None
