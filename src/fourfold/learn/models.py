"""Three example models, from perfect to useless, as data and drawn in characters."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from statistics import NormalDist

import numpy as np
from rich.cells import cell_len

from fourfold.analysis.sweep import Sweep
from fourfold.language import say
from fourfold.language.terms import term_name
from fourfold.learn.names import title
from fourfold.learn.working import decimal, exact
from fourfold.present.document import Drawing, Section, Table

_PER_CLASS = 200
# How far apart the two classes' bell curves are, in standard deviations.
_GAPS = {"perfect": 6.0, "overlapping": 1.5, "useless": 0.0}
# Each curve's area, and its metrics across and up.
CURVES = {
    "roc_curve": ("roc_auc", "fpr", "recall"),
    "pr_curve": ("average_precision", "recall", "precision"),
}
_BINS, _BAR_HEIGHT, _CURVE_WIDTH, _CURVE_HEIGHT = 36, 4, 25, 9


def bell(count: int) -> list[float]:
    """Evenly spaced quantiles of the standard normal: a sample with no chance in it."""
    return [NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)]


def example_models() -> tuple[list[int], dict[str, list[float]]]:
    """Labels, and each model's scores."""
    scores = {
        model: [
            round(0.5 + (z + side * gap / 2) / (gap + 6), 3)
            for side in (1, -1)
            for z in bell(_PER_CLASS)
        ]
        for model, gap in _GAPS.items()
    }
    return [1] * _PER_CLASS + [0] * _PER_CLASS, scores


def drawn_models(curve: str) -> Iterator[Section]:
    """Each model's scores beside its curve."""
    area, across, up = CURVES[curve]
    labels, models = example_models()
    for model, scores in models.items():
        name = say(f"explain.models.{model}.name")
        sweep = Sweep.from_scores(labels, scores)
        panels = "\n".join(_histograms(scores)), "\n".join(_curve(sweep, across, up))
        value = f"{term_name(area)} = {getattr(sweep, area):.2f}"
        heading = say("explain.page.labelled", label=name, text=value)
        yield Section.of(say(f"explain.models.{model}.text"), Drawing(panels), heading=heading)


def trade_off() -> Section:
    """The overlapping model under a stricter and stricter threshold."""
    labels, models = example_models()
    sweep = Sweep.from_scores(labels, models["overlapping"])
    table = by_threshold(sweep, (0.2, 0.35, 0.5, 0.65, 0.8), ("precision", "recall"), decimal)
    text = say("explain.page.thresholds", count=_PER_CLASS)
    return Section.of(text, table, heading=say("explain.page.example"))


def by_threshold(
    sweep: Sweep,
    thresholds: Iterable[float],
    keys: tuple[str, str],
    show: Callable[[Fraction], str] = str,
) -> Table:
    """TP, FP and two metrics at each threshold."""
    rows = []
    for threshold in thresholds:
        cells = sweep.at(threshold).cells
        values = (show(exact(key, cells)) for key in keys)
        rows.append([str(threshold), str(cells.tp), str(cells.fp), *values])
    return Table.ruled([title("threshold"), "TP", "FP", *map(title, keys)], rows)


def _histograms(scores: list[float]) -> list[str]:
    """Positives stand on the score axis and negatives hang from it."""

    def bars(values: list[float], mark: str) -> list[str]:
        counts = np.histogram(values, _BINS, (0, 1))[0]
        heights = np.round(counts / counts.max() * _BAR_HEIGHT)
        return ["  " + "".join(np.where(heights > row, mark, " ")) for row in range(_BAR_HEIGHT)]

    above, below = bars(scores[:_PER_CLASS], "+"), bars(scores[_PER_CLASS:], "o")
    return [say("explain.drawing.scores"), *reversed(above), f"0 {'-' * _BINS} 1", *below]


def _curve(sweep: Sweep, across: str, up: str) -> list[str]:
    table = sweep.table(across, up)
    rows = [[" "] * _CURVE_WIDTH for _ in range(_CURVE_HEIGHT)]
    for x, y in zip(table[across], table[up], strict=True):
        if not np.isnan(y):  # precision, where nothing is flagged
            rows[round((1 - y) * (_CURVE_HEIGHT - 1))][round(x * (_CURVE_WIDTH - 1))] = "*"
    ticks = "1" + " " * (_CURVE_HEIGHT - 2) + "0"
    name = str(term_name(across))
    return [
        str(term_name(up)),
        *(f"{tick} |{''.join(row)}" for tick, row in zip(ticks, rows, strict=True)),
        "  +" + "-" * _CURVE_WIDTH,
        f"   0{name.center(_CURVE_WIDTH - 2 - cell_len(name) + len(name))}1",
    ]
