"""The interactive report: one HTML file that needs nothing else.

The page is rendered once for each language, and the numbers that move are one JSON payload.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fourfold import __version__
from fourfold.analysis.results import Evaluation
from fourfold.language import LANGUAGES, say, speaking
from fourfold.language.text import printable
from fourfold.present.charts import charts_of, merit, overlaid
from fourfold.present.charts.shapes import CELL_COLOURS, CELL_INKS, Chart
from fourfold.present.report import glossary, prose
from fourfold.present.report.explorer import explored_metrics, explorer_data, has_few_stops
from fourfold.present.report.payload import as_json, chart_data
from fourfold.present.summary import parts, sentences, tables
from fourfold.stats.grid import FEWEST_ROWS

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "explorer.css")
_SCRIPTS = ("plots.js", "readout.js", "explorer.js", "page.js")


def report_html(evaluation: Evaluation, lang: str) -> str:
    """The whole file, which opens in ``lang``."""
    charts = _charts(evaluation)
    data = {
        "models": explorer_data(evaluation),
        "charts": {kind: list(map(chart_data, some)) for kind, some in charts.items()},
    }
    pages = {}
    for language in LANGUAGES:
        with speaking(language):
            pages[language] = _template("page.html").render(_contents(evaluation), charts=charts)
    plotly = find_spec("plotly")  # found but not imported, which would be slow
    assert plotly and plotly.origin
    return _template("document.html").render(  # type: ignore[no-any-return]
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


@cache
def _template(name: str) -> Any:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=say, prose=prose, version=__version__)
    environment.globals.update(parts=parts, sentences=sentences, tables=tables)
    environment.filters["printable"] = printable
    return environment.get_template(name)


def _charts(evaluation: Evaluation) -> dict[str, list[Chart]]:
    """Those below the explorer, which already shows a single model's own curves."""
    kinds = ["roc", "pr", "metrics"] if len(evaluation.models) > 1 else []
    kinds += ["groups", "calibration", "decision", "gains", "prevalence"]
    return {kind: charts for kind in kinds if (charts := charts_of(evaluation, kind))}


def _contents(evaluation: Evaluation) -> dict[str, Any]:
    models = evaluation.models
    return {
        "evaluation": evaluation,
        "models": models,
        "overlaid": overlaid(evaluation),
        "best": max(models, key=merit),
        "scored": any(model.curves for model in models),
        "few_stops": any(map(has_few_stops, models)),
        "fewest": FEWEST_ROWS,
        "entries": {
            key: glossary.entry(evaluation, key)
            for key in parts.metric_keys(evaluation, everything=True)
        },
        "explored": [metric.key for metric in explored_metrics(evaluation)],
    }
