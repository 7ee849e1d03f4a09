"""Finding room in a figure for its legend and its labels, where they cover nothing."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, offset_copy
from rich.cells import cell_len, chop_cells

from fourfold.present.console import wrap

Handle = Artist | tuple[Artist, ...]

_CORNERS = ("lower right", "upper right", "lower left", "upper left")
_LEGEND_POINTS = 8
_KEY_POINTS = 40  # the width of an entry's sample of line, with the gaps around it
_CLEARANCE = 4  # points
_BESIDE = 7  # points from a marker to a label that needs no line to it
_FEWEST_COLUMNS = 12
# Ways from a marker to its label, the best for an ROC curve first.
_DIRECTIONS = ((1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1), (1, 1), (-1, -1))


class Lettering(TypedDict):
    fontfamily: list[str]
    parse_math: bool
    usetex: bool


def fit(text: Text, room: float) -> None:
    """Break the text into as few lines as fit in so many pixels."""
    whole = text.get_text()
    columns, longest_word = cell_len(whole), max(map(cell_len, wrap(whole, 1)))
    while (length := max(text.get_window_extent().size)) > room and columns > _FEWEST_COLUMNS:
        columns = max(min(int(columns * room / length), columns - 1), _FEWEST_COLUMNS)
        lines = list(wrap(whole, columns))
        if longest_word > 0.75 * columns:  # it would leave a line nearly empty, or not fit at all
            lines = [part for line in whole.split("\n") for part in chop_cells(line, columns)]
        text.set_text("\n".join(lines))


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure
    return figure


def lay_out(ax: Axes) -> None:
    """Put the axes where they will be drawn, so that what is on them can be measured."""
    figure = figure_of(ax)
    if engine := figure.get_layout_engine():
        engine.execute(figure)


def _covered(ax: Axes, box: Bbox, *, areas: bool = True) -> int:
    """How many of the lines, markers, bars and labels lie within this box, or all but touch it."""
    box = box.padded(_CLEARANCE * figure_of(ax).dpi / 72)
    count = sum(box.overlaps(text.get_window_extent()) for text in ax.texts if text.get_visible())
    for line in ax.lines:
        path = line.get_transform().transform_path(line.get_path())
        if line.get_linestyle() == "None":
            count += box.count_contains(np.asarray(path.vertices))
        else:
            count += path.intersects_bbox(box, filled=False)
    paths = [path for bars in ax.collections for path in bars.get_paths()]
    count += sum(ax.transData.transform_path(p).intersects_bbox(box, filled=False) for p in paths)
    for patch in ax.patches if areas else ():
        if len(patch.get_path()) > 2:
            count += patch.get_transform().transform_path(patch.get_path()).intersects_bbox(box)
    return count


def _is_within(box: Bbox, outer: Bbox) -> bool:
    return outer.contains(box.x0, box.y0) and outer.contains(box.x1, box.y1)


def _is_nearer_another(ax: Axes, box: Bbox, own: tuple[float, float]) -> bool:
    """Whether a label in this box would be read as another marker's."""
    markers = [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"]
    points = ax.transData.transform(np.vstack([own, *markers]))
    distances = np.hypot(*(points - box.get_points().mean(axis=0)).T)
    return bool(distances.min() < distances[0])


def place_label(ax: Axes, label: Annotation) -> None:
    """At the nearest free place around its marker, with a line to it if that is far."""

    def put(across: int, up: int, distance: float) -> tuple[bool, int]:
        label.set_position((across * distance, up * distance))
        label.set(ha=("center", "left", "right")[across], va=("center", "bottom", "top")[up])
        label.set_visible(True)
        box = label.get_window_extent()
        label.set_visible(False)  # it is no obstacle to itself
        misleads = distance == _BESIDE and _is_nearer_another(ax, box, label.xy)
        return misleads or not _is_within(box, ax.bbox), _covered(ax, box, areas=False)

    places = [(*way, distance) for distance in (_BESIDE, 14, 24, 40) for way in _DIRECTIONS]
    across, up, distance = min(places, key=lambda place: put(*place))
    put(across, up, distance)
    label.set_visible(True)
    if distance > _BESIDE:
        leader = {"arrowstyle": "-", "linewidth": 0.5, "color": label.get_color(), "shrinkB": 4}
        way = across * distance, up * distance
        ax.annotate("", label.xy, way, textcoords="offset points", arrowprops=leader)


def place_legend(
    ax: Axes, entries: Sequence[tuple[Handle, str]], text: Lettering, *, inside: bool, grow: bool
) -> None:
    """In a corner that is empty, if it may be ``inside``. Otherwise below the axes.

    The figure gains the legend's height if it may ``grow``. Otherwise the axes give that up.
    """
    handles, names = zip(*entries, strict=True)
    point = figure_of(ax).dpi / 72

    def legend(**place: object) -> Legend:
        make: Callable[..., Legend] = ax.legend
        drawn = make(handles, names, fontsize=_LEGEND_POINTS, handlelength=3.6, **place)
        drawn.get_frame().set(edgecolor="none", alpha=1)
        for entry in drawn.get_texts():
            entry.set(**text)
            fit(entry, ax.bbox.width - _KEY_POINTS * point)
        return drawn

    for corner in _CORNERS if inside else ():
        box = legend(loc=corner, borderpad=0.2).get_window_extent()
        if _is_within(box, ax.bbox) and not _covered(ax, box):
            return
    lettering = ax.xaxis.get_tightbbox() or ax.bbox
    drop = (ax.bbox.y0 - min(lettering.y0, ax.bbox.y0)) / point
    below = offset_copy(ax.transAxes, figure_of(ax), y=-drop, units="points")
    for columns in (3, 2, 1):
        place = {"bbox_to_anchor": (0.5, 0), "bbox_transform": below, "ncols": columns}
        box = legend(loc="upper center", **place).get_window_extent()
        if box.width <= ax.bbox.width:
            break
    _make_room(ax, box.height + _CLEARANCE * point, grow)


def _make_room(ax: Axes, pixels: float, grow: bool) -> None:
    figure = figure_of(ax)
    if grow:
        figure.set_figheight(figure.get_figheight() + pixels / figure.dpi)
    elif figure.get_layout_engine() is None:  # which would do this itself
        left, bottom, width, height = ax.get_position().bounds
        share = min(pixels / ax.bbox.height, 0.6) * height
        ax.set_position((left, bottom + share, width, height - share))
