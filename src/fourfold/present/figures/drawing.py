"""The charts drawn with Matplotlib, whose settings are left as the user has them."""

import io
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

import numpy as np

from fourfold.analysis.results import Evaluation, Model
from fourfold.base.checks import check_choice
from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.present.charts import KINDS, charts_of
from fourfold.present.charts.shapes import GUIDE, Axis, Chart, Series
from fourfold.present.figures.style import FigureStyle
from fourfold.present.lacking import is_from_earlier_version
from fourfold.present.saving import check_destination, replacing, together
from fourfold.present.shown import shown_charts

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fourfold.present.figures.layout import Handle, Lettering

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "x": "X", "star": "*"}
_MARKERS |= {"triangle-up": "^", "triangle-down": "v", "triangle-left": "<", "triangle-right": ">"}
_MARKER_POINTS = {"circle": 6.5, "square": 6.5, "diamond": 6.5, "star": 11}  # to look equally large
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DPI, _TIFF_DPI = 300, 600


def plot(
    evaluation: Evaluation, kind: str, ax: "Axes | None", model: Model | None, style: FigureStyle
) -> "Axes":
    """Draw one chart. A kind that shows one model shows the first that it applies to."""
    check_choice("kind", kind, KINDS)
    if not (charts := style.charts(evaluation, kind, model)):
        others = Listing([k for k in KINDS if charts_of(evaluation, k, model)], len(KINDS))
        needs = Message("figures.dots.needs" if kind == "dots" else f"charts.{kind}.needs")
        if kind in ("roc", "pr", "scores", "dots") and is_from_earlier_version(evaluation):
            needs = Message("saved.chart_needs")
        raise InputError("charts.not_here", kind=Quoted(kind), needs=needs, others=others)
    is_new = ax is None
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_inches(charts[0]), layout="constrained").add_subplot()
    _draw(charts[0], ax, style, is_new)
    return ax


def check_figures(folder: Path, figure_format: str) -> None:
    """Raise ``InputError`` now if saving figures there would fail."""
    check_destination(folder / f"metrics.{figure_format}", make_folder=True)


def save_figures(
    evaluation: Evaluation, folder: Path, figure_format: str, style: FigureStyle
) -> list[Path]:
    """Save every chart that applies. Files are named by kind, never by a user's text."""
    check_figures(folder, figure_format)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    paths, metadata = [], _UNDATED.get(figure_format)
    # Journals refuse Type 3 fonts. The salt makes the same result give the same bytes.
    with together(), rc_context({"pdf.fonttype": 42, "svg.hashsalt": "fourfold"}):
        for kind in shown_charts(KINDS):
            charts = style.charts(evaluation, kind, None)
            for number, chart in enumerate(charts, 1):
                figure = Figure(figsize=_inches(chart), layout="constrained")
                _draw(chart, figure.add_subplot(), style, is_new=True)
                name = f"{kind}{f'-{number}' * (len(charts) > 1)}.{figure_format}"
                paths.append(path := folder.expanduser() / name)
                with replacing(path, evaluation.data.paths, make_folder=True) as file:
                    if figure_format in ("tif", "tiff"):
                        _save_tiff(figure, file, style)
                    else:
                        figure.savefig(file, format=figure_format, dpi=_DPI, metadata=metadata)
    return paths


def _save_tiff(figure: "Figure", file: IO[bytes], style: FigureStyle) -> None:
    """Matplotlib's own TIFF has an alpha channel, which journals refuse."""
    from PIL import Image

    drawn = io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=_TIFF_DPI, transparent=False)
    image = Image.open(drawn).convert("L" if style.monochrome else "RGB")
    image.save(file, "tiff", compression="tiff_lzw", dpi=(_TIFF_DPI,) * 2, software="Matplotlib")


@cache
def _japanese_fonts() -> list[str]:
    """Make the packaged font known. Importing its package would change the user's settings."""
    from matplotlib.font_manager import FontProperties, fontManager

    package = find_spec("matplotlib_fontja")
    files = sorted(Path(package.origin).parent.rglob("*.ttf")) if package and package.origin else []
    for file in files:
        fontManager.addfont(file)
    return [FontProperties(fname=file).get_name() for file in files]


def _inches(chart: Chart) -> tuple[float, float]:
    if chart.rows:
        return 6.4, max(1.4 + 0.13 * chart.rows, 2.6)
    sizes = {"scores": (6.4, 4.0), "matrix": (4.4, 3.6), "dots": (4.4, 4.4)}
    return sizes.get(chart.kind, (4.8, 4.8))


def _draw(chart: Chart, ax: "Axes", style: FigureStyle, is_new: bool) -> None:
    """A figure that ``is_new`` is ours, and may be given another size."""
    from matplotlib import rcParams

    from fourfold.present.figures import layout

    # The user's font comes first, and the Japanese one supplies the characters that it lacks.
    fonts = [*rcParams["font.family"], *_japanese_fonts()]
    # A name may hold $ or \.
    text = layout.Lettering(fontfamily=fonts, parse_math=False, usetex=False)
    drawn = [_series(series, ax, style.colour(series.colour)) for series in chart.series]
    for label in chart.labels:
        written = ax.text(label.x, label.y, label.text.text(), **text)
        written.set(ha="center", va="center", size="large", color=style.colour(label.colour))
    _axis(chart.x, ax, "x", text, style)
    _axis(chart.y, ax, "y", text, style)
    if chart.kind in ("scores", "matrix"):
        ax.tick_params(axis="y", labelrotation=90)
        ax.tick_params(axis="y" if chart.kind == "scores" else "both", length=0)
        for tick in ax.get_yticklabels():
            tick.set_verticalalignment("center")
    hidden = {"matrix": list(ax.spines), "scores": ["left"]}.get(chart.kind, [])
    ax.spines[["top", "right", *hidden]].set_visible(False)
    ax.set_axisbelow(True)
    layout.lay_out(ax)
    if style.title:
        title = ax.set_title(chart.title.text(), loc="left", **text)
        layout.fit(title, ax.bbox.width)
        layout.lay_out(ax)
    for series in chart.series:
        if series.label:
            point = float(series.x[0]), float(series.y[0])
            label_of = ax.annotate(
                series.label.text(), point, textcoords="offset points", xytext=(0, 0), **text
            )
            label_of.set(size="small", color=style.colour(series.colour), in_layout=False)
            layout.place_label(ax, label_of)
    if entries := _legend_entries(chart, drawn):
        has_corners = not (chart.rows or chart.kind in ("scores", "dots"))
        layout.place_legend(ax, entries, text, inside=has_corners, grow=is_new)


def _legend_entries(chart: Chart, drawn: list["Artist"]) -> list[tuple["Handle", str]]:
    """A line is shown with its marker, if the chart has that."""
    from matplotlib.lines import Line2D

    pairs = list(zip(chart.series, drawn, strict=True))
    markers = {s.colour: artist for s, artist in pairs if s.kind == "points" and not s.size}
    entries: list[tuple[Handle, str]] = []
    for series, artist in pairs:
        marker = markers.get(series.colour) if series.kind in ("line", "steps") else None
        if series.name:
            entries.append(((artist, marker) if marker else artist, series.name.text()))
    return [*entries, *((Line2D([], [], linestyle=""), note.text()) for note in chart.notes)]


def _axis(
    axis: Axis, ax: "Axes", side: Literal["x", "y"], text: "Lettering", style: FigureStyle
) -> None:
    from fourfold.present.figures.layout import fit

    line = ax.xaxis if side == "x" else ax.yaxis
    ax.set(**{f"{side}scale": "log" if axis.log else "linear"})
    if axis.title:
        title = line.set_label_text(axis.title.text(), **text)
        fit(title, ax.bbox.width if side == "x" else ax.bbox.height)
    ax.tick_params(axis=side, labelfontfamily=text["fontfamily"])
    if axis.ticks is not None:
        line.set_ticks(list(axis.ticks), [name.text() for name in axis.ticks.values()], **text)
    ax.set(**{f"{side}lim": axis.span})
    if axis.grid:
        line.grid(True, color=style.colour(GUIDE), alpha=0.2, linewidth=0.6)


def _series(series: Series, ax: "Axes", colour: str) -> "Artist":
    from matplotlib.patches import Patch

    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    if series.kind == "area" and not len(x):  # it only stands in the legend
        return Patch(linewidth=0, color=colour, alpha=series.opacity)
    if series.kind == "area":
        return ax.fill(x, y, linewidth=0, color=colour, alpha=series.opacity)[0]
    if series.low is not None and series.high is not None:
        bars, at = (ax.hlines, y) if series.kind == "ranges" else (ax.vlines, x)
        bars(at, series.low, series.high, linewidth=1.2, color=colour, alpha=series.opacity)
    (line,) = ax.plot(x, y, color=colour, alpha=series.opacity)
    if series.kind in ("line", "steps"):
        line.set(linewidth=0.8 * series.width, linestyle=(0, series.dash) if series.dash else "-")
        line.set(drawstyle="steps-pre" if series.kind == "steps" else "default")
    else:
        size = series.size or _MARKER_POINTS.get(series.marker, 8.5)
        line.set(linestyle="", marker=_MARKERS[series.marker], markersize=size)
        line.set(markeredgecolor="white", markeredgewidth=0.3 if series.size else 0.6)
    return line
