"""A chart as plain data, which the report and Matplotlib both draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict

from fourfold.analysis.results import Evaluation, Model
from fourfold.base.arrays import Array
from fourfold.language import Message, Phrase
from fourfold.language.numbers import percent
from fourfold.language.shortening import LONGEST, ShortName, short_names

# Each is told from its neighbours with any colour vision, on white and on near black.
# Right answers are cool and mistakes are warm. What is flagged is the darker of each.
CELL_COLOURS = {"tp": "#1f6fb8", "fp": "#cc4f14", "fn": "#f4b740", "tn": "#a3cdee"}
CELL_INKS = {"tp": "#ffffff", "fp": "#ffffff", "fn": "#1c2430", "tn": "#1c2430"}
GUIDE = "#8a919c"
INK = "#444b55"

Coordinates = Sequence[float] | Array


@dataclass(frozen=True)
class Series:
    """Something to draw. Steps rise first, and an area is a closed outline.

    ``low`` and ``high`` are intervals: upright for points, and level for ranges.
    """

    kind: Literal["line", "steps", "area", "points", "ranges"]
    x: Coordinates
    y: Coordinates
    name: Phrase | None = None  # for the legend
    colour: str = GUIDE
    dash: Sequence[float] = ()
    marker: str = "circle"
    width: float = 2
    opacity: float = 1
    size: float | None = None  # of the markers in a figure, in points
    label: Phrase | None = None  # written beside the first point in a figure
    low: Array | None = None
    high: Array | None = None
    hints: Sequence[str] | None = None  # shown under the pointer, in place of the coordinates


class Axis(NamedTuple):
    title: Phrase | None = None
    span: tuple[float, float] = (-0.02, 1.02)
    ticks: Mapping[float, Phrase] | None = None  # None leaves them to the drawer
    log: bool = False
    grid: bool = True


class Label(NamedTuple):
    x: float
    y: float
    text: Phrase
    colour: str


@dataclass(frozen=True)
class Chart:
    kind: str
    title: Phrase
    x: Axis
    y: Axis
    series: Sequence[Series]
    labels: Sequence[Label] = ()
    rows: int = 0  # how many intervals stand above one another, where that sets the height
    notes: Sequence[Phrase] = ()  # what a figure says at the end of its legend


class Look(TypedDict):
    """What tells a ``Series`` from the others, also in print. Dashes are in line widths."""

    colour: str
    dash: Sequence[float]
    marker: str


LOOKS = (
    Look(colour="#7a5fd0", dash=(), marker="circle"),
    Look(colour="#0f9d7e", dash=(4, 1.5), marker="square"),
    Look(colour="#e08a00", dash=(1, 1.2), marker="diamond"),
    Look(colour="#3d9be0", dash=(5, 1.2, 1, 1.2), marker="triangle-up"),
    Look(colour="#cc6699", dash=(2.2, 2.2), marker="triangle-down"),
    Look(colour="#8f8a3c", dash=(8, 2), marker="cross"),
    Look(colour="#d0453a", dash=(5, 1.2, 1, 1.2, 1, 1.2), marker="x"),
    Look(colour="#58a82f", dash=(1, 3), marker="star"),
    Look(colour="#a0683a", dash=(10, 1.5, 3, 1.5), marker="triangle-left"),
    Look(colour="#64789a", dash=(1, 1, 1, 4), marker="triangle-right"),
)


def guide(
    x: Coordinates, y: Coordinates, name: Phrase | None, dash: Sequence[float] = (4, 4)
) -> Series:
    """A line to judge the others against."""
    return Series("line", x, y, name, dash=dash, width=1.2)


def chart_text(text: str) -> Message:
    """A number or a user's name, cut short if it would crowd out the chart.

    Names that must stay distinct are shortened together beforehand.
    """
    is_settled = isinstance(text, ShortName) or len(text) <= LONGEST
    return Message("charts.plain", text=text if is_settled else short_names([text])[0])


def title_of(evaluation: Evaluation, model: Model, title: Phrase) -> Phrase:
    """After the model's name, if there are several."""
    if len(evaluation.models) == 1:
        return title
    return Message("result.of_model", model=chart_text(model.name), text=title)


def percent_axis() -> Axis:
    return Axis(ticks={fifth / 5: chart_text(percent(fifth / 5)) for fifth in range(6)})
