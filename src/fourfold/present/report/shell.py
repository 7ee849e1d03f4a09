"""One HTML file that needs nothing else, around any body: the report's, or a lesson's.

The body is rendered once for each language, and the numbers that move are one JSON payload.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from fourfold.analysis.results import Evaluation
from fourfold.language import LANGUAGES, Phrase, speaking
from fourfold.present.charts.shapes import CELL_COLOURS, CELL_INKS, Chart
from fourfold.present.renderers.html import fill
from fourfold.present.report import explorer
from fourfold.present.report.payload import USUAL_LOOK, Record, as_json, chart_data

Charts = Mapping[str, Sequence[Chart]]

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("labels.js", "plots.js", "readout.js", "stages.js", "explorer.js", "page.js")


def page_data(evaluation: Evaluation, charts: Charts, names: Sequence[Phrase] = ()) -> str:
    """The JSON that the page's scripts read."""
    data: Record = {
        "usualLook": USUAL_LOOK,
        "formulas": {
            m.key: explorer.formula_data(m) for m in explorer.explored_metrics(evaluation)
        },
        "models": explorer.explorer_data(evaluation, are_renamed=bool(names)),
        "charts": {kind: list(map(chart_data, some)) for kind, some in charts.items()},
    }
    return as_json(data)


def document_html(
    evaluation: Evaluation,
    lang: str,
    body: Callable[[str], str],
    *,
    charts: Charts,
    names: Sequence[Phrase] = (),
    opens_on: int | None = None,
    style: str = "",
) -> str:
    """The whole file, which opens in ``lang``.

    ``body`` is called in each language with the explorer's HTML, and returns HTML that has one
    ``h1``. It shows ``charts``, which are listed by kind, with the macro ``figure``. ``names``
    replace the models' own in the explorer, which ``opens_on`` the best unless given a place.
    """
    pages = {}
    for language in LANGUAGES:
        with speaking(language):
            pages[language] = body(explorer.explorer_html(evaluation, names, opens_on))
    return fill(
        "report/document.html",
        lang=lang,
        pages=pages,
        style=page_style("explorer.css") + style,
        data=page_data(evaluation, charts, names),
        plotly=plotly_script(),
        script=page_script(),
    )


def page_style(*names: str) -> str:
    """The cells' colours, the style that every page has, and then these."""
    colours = "".join(
        f".{cell} {{ --fill: {colour}; --on-fill: {CELL_INKS[cell]}; }}\n"
        for cell, colour in CELL_COLOURS.items()
    )
    return colours + assets("page.css", *names)


def page_script() -> str:
    return assets(*_SCRIPTS)


def plotly_script() -> str:
    plotly = find_spec("plotly")  # found but not imported, which would be slow
    assert plotly and plotly.origin
    return (Path(plotly.origin).parent / "package_data" / "plotly.min.js").read_text(
        encoding="utf-8"
    )


def assets(*names: str) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)
