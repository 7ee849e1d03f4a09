"""The interactive report: one HTML file that needs nothing else.

The page is rendered once for each language, and the numbers that move are one JSON payload.
"""

from importlib.util import find_spec
from pathlib import Path

from fourfold import __version__
from fourfold.analysis.results import Evaluation
from fourfold.analysis.standings import best_first
from fourfold.language import LANGUAGES, speaking
from fourfold.present.charts import charts_of, overlaid
from fourfold.present.charts.shapes import CELL_COLOURS, CELL_INKS, Chart
from fourfold.present.renderers.html import fill
from fourfold.present.report import glossary, prose
from fourfold.present.report.explorer import explored_metrics, explorer_data, has_few_stops
from fourfold.present.report.payload import USUAL_LOOK, as_json, chart_data
from fourfold.present.summary import parts, sentences, tables
from fourfold.stats.grid import FEWEST_ROWS

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "explorer.css")
_SCRIPTS = ("plots.js", "readout.js", "explorer.js", "page.js")


def report_html(evaluation: Evaluation, lang: str) -> str:
    """The whole file, which opens in ``lang``."""
    charts = _charts(evaluation)
    data: dict[str, object] = {
        "usualLook": USUAL_LOOK,
        "models": explorer_data(evaluation),
        "charts": {kind: list(map(chart_data, some)) for kind, some in charts.items()},
    }
    pages = {}
    for language in LANGUAGES:
        with speaking(language):
            pages[language] = fill("report/page.html", **_contents(evaluation), charts=charts)
    plotly = find_spec("plotly")  # found but not imported, which would be slow
    assert plotly and plotly.origin
    return fill(
        "report/document.html",
        version=__version__,
        lang=lang,
        pages=pages,
        colours={cell: (colour, CELL_INKS[cell]) for cell, colour in CELL_COLOURS.items()},
        style=_joined(_FOLDER / "assets", *_STYLES),
        data=as_json(data),
        plotly=_joined(Path(plotly.origin).parent / "package_data", "plotly.min.js"),
        script=_joined(_FOLDER / "assets", *_SCRIPTS),
    )


def _joined(folder: Path, *names: str) -> str:
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _charts(evaluation: Evaluation) -> dict[str, list[Chart]]:
    """Those below the explorer, which already shows a single model's own curves."""
    kinds = ["roc", "pr", "metrics"] if len(evaluation.models) > 1 else []
    kinds += ["groups", "calibration", "decision", "gains", "prevalence"]
    return {kind: charts for kind in kinds if (charts := charts_of(evaluation, kind))}


def _contents(evaluation: Evaluation) -> dict[str, object]:
    models = evaluation.models
    return {
        # The modules whose functions word the page.
        "parts": parts,
        "sentences": sentences,
        "tables": tables,
        "prose": prose,
        "version": __version__,
        "evaluation": evaluation,
        "models": models,
        "overlaid": overlaid(evaluation),
        "best": best_first(models)[0],
        "scored": any(model.curves for model in models),
        "few_stops": any(map(has_few_stops, models)),
        "fewest": FEWEST_ROWS,
        "entries": {
            key: glossary.entry(evaluation, key)
            for key in parts.metric_keys(evaluation, everything=True)
        },
        "explored": [metric.key for metric in explored_metrics(evaluation)],
    }
