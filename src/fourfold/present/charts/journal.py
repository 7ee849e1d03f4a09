"""What a figure adds to the ROC and PR charts, since on paper nobody can point at them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.results import Evaluation, Model
from fourfold.analysis.thresholds.slider import band_around
from fourfold.language import Message
from fourfold.present.charts.curves import has_both_classes
from fourfold.present.charts.shapes import LOOKS, Chart, Look, Series
from fourfold.present.lacking import has_curve
from fourfold.present.summary.numerals import SIGNS, confidence_text

MOST_LABELLED = 2  # more curves leave no room for labels beside them, or for a band around each


def _with_looks(models: Sequence[Model]) -> list[tuple[Model, Look]]:
    pairs = zip(models, LOOKS, strict=False)
    return [(model, look) for model, look in pairs if has_curve(model) and has_both_classes(model)]


def with_thresholds(chart: Chart, models: Sequence[Model]) -> Chart:
    """Each threshold's value: beside its marker, or in the legend."""
    curves = _with_looks(models)
    values = {
        look["colour"]: Message("figures.rule", rule=SIGNS[found.rule], value=found.shown)
        for model, look in curves
        if (found := model.threshold)
    }

    def labelled(series: Series) -> Series:
        if (value := values.get(series.colour)) is None:
            return series
        if len(curves) <= MOST_LABELLED:
            return replace(series, label=value) if series.kind == "points" else series
        name = series.name and Message("figures.with_threshold", name=series.name, rule=value)
        return replace(series, name=name)

    return replace(chart, series=list(map(labelled, chart.series)))


def with_roc_bands(
    chart: Chart, evaluation: Evaluation, models: Sequence[Model], wanted: bool | None
) -> Chart:
    """Unless the user says, there are bands where they can be told apart."""
    curves, bands = _with_looks(models), []
    if not (len(curves) <= MOST_LABELLED if wanted is None else wanted):
        return chart
    for model, look in curves:
        fpr, low, high = band_around(model)
        x, y = np.r_[fpr, fpr[::-1]], np.r_[low, high[::-1]]
        bands.append(Series("area", x, y, opacity=0.15 if len(curves) == 1 else 0.09, **look))
        if len(curves) > 1:  # in grey, only its outline says whose band it is
            bands.append(Series("line", x, y, width=0.6, opacity=0.7, **look))
    name = Message("figures.roc_band", confidence=confidence_text(evaluation))
    key = Series("area", [], [], name, opacity=0.25)
    key = replace(key, colour=bands[0].colour, opacity=0.15) if len(curves) == 1 else key
    return replace(chart, series=[*bands, *chart.series, key])
