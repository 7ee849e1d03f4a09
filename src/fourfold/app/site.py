"""The screens, gathered in one frame."""

from importlib import import_module
from pathlib import Path

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from fourfold import __version__
from fourfold.language import LANGUAGES, say
from fourfold.language.messages import current_language
from fourfold.language.text import printable
from fourfold.present import report
from fourfold.present.charts.shapes import CELL_COLOURS, CELL_INKS

# In the order of the navigation. Each is a module with a blueprint `screen` of the same name,
# whose view `page` is where the navigation leads, under the label `app.screens.NAME`.
SCREENS = ("evaluate", "calculator", "sample_size", "learn")

_KEEP = {"Cache-Control": "private, max-age=86400"}  # each run has addresses of its own


def make_site(folder: Path) -> Flask:
    """``folder`` is private, and will be removed."""
    site = Flask("fourfold.app")
    site.config.update(FOLDER=folder, SEND_FILE_MAX_AGE_DEFAULT=86400)
    site.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    site.jinja_loader = ChoiceLoader([*map(PackageLoader, ("fourfold.app", "fourfold.present"))])
    site.jinja_env.globals.update(say=say, version=__version__)
    site.jinja_env.filters["printable"] = printable
    site.context_processor(_frame)
    site.register_error_handler(HTTPException, _problem)
    site.add_url_rule("/report.css", "report_style", _report_style)
    for name in SCREENS:
        site.register_blueprint(import_module(f"fourfold.app.{name}").screen)
    return site


def _frame() -> dict[str, object]:
    root = request.script_root.rpartition("/")[0]
    here = request.full_path.rstrip("?") if request.method == "GET" else request.path
    return {
        "lang": current_language(),
        "screens": SCREENS,
        "translations": {lang: f"{root}/{lang}{here}" for lang in LANGUAGES},
    }


def _report_style() -> Response:
    colours = (
        f".{cell} {{ --fill: {colour}; --on-fill: {CELL_INKS[cell]}; }}\n"
        for cell, colour in CELL_COLOURS.items()
    )
    style = (Path(report.__file__).parent / "assets/page.css").read_text(encoding="utf-8")
    return Response("".join(colours) + style, mimetype="text/css", headers=_KEEP)


def _problem(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    text = say("app.failed" if status >= 500 else "app.not_found")
    return render_template("app/message.html", text=text), status
