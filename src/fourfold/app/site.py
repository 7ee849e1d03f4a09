"""The screens, gathered in one frame."""

import threading
from importlib import import_module

from flask import Flask, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from fourfold import __version__
from fourfold.app.assets import assets
from fourfold.app.jobs import StillWorking
from fourfold.app.workspace import Workspace, address, workspace
from fourfold.inputs.name_matching import one_line
from fourfold.language import LANGUAGES, InputError, say
from fourfold.language.text import printable
from fourfold.language.vocabulary import VOCABULARIES
from fourfold.language.voice import current_language

# In the order of the navigation. Each is a module with a blueprint `screen` of the same name,
# whose view `page` is where the navigation leads, under the label `app.screens.NAME`.
SCREENS = ("evaluate", "results", "calculator", "sample_size", "learn")

_BY_STATUS = {410: "app.gone", 500: "app.failed"}


def make_site(own: Workspace) -> Flask:
    site = Flask("fourfold.app")
    site.extensions["workspace"] = own
    # Pasted cells may be as large as a file, and the server limits both.
    site.config.update(MAX_FORM_MEMORY_SIZE=None, SEND_FILE_MAX_AGE_DEFAULT=86400)
    site.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    site.jinja_loader = ChoiceLoader([*map(PackageLoader, ("fourfold.app", "fourfold.present"))])
    site.jinja_env.globals.update(
        say=say, version=__version__, address=address, vocabularies=_vocabularies
    )
    site.jinja_env.filters.update(printable=printable, one_line=one_line)
    site.context_processor(_frame)
    site.before_request(_wait_for_the_library)
    site.register_error_handler(StillWorking, _waiting)
    for kind in (HTTPException, InputError, MemoryError, OSError):
        site.register_error_handler(kind, _problem)
    site.add_url_rule("/progress/<job>", "progress", _progress)
    site.add_url_rule("/stop", "stop", _stop, methods=["POST"])
    site.register_blueprint(assets)
    for name in SCREENS:
        site.register_blueprint(import_module(f"fourfold.app.{name}").screen)
    return site


def _frame() -> dict[str, object]:
    root = request.script_root.rpartition("/")[0]
    here = request.full_path.rstrip("?") if request.method == "GET" else "/"
    return {
        "lang": current_language(),
        "screens": SCREENS,
        "translations": {lang: f"{root}/{lang}{here}" for lang in LANGUAGES},
    }


def _vocabularies() -> list[tuple[str, str]]:
    return [(name, say(f"app.offer.terms.{name}")) for name in VOCABULARIES]


def _wait_for_the_library() -> None:
    needs_none = request.endpoint in ("static", "assets.of_report") or request.full_path == "/?"
    if not needs_none:
        with workspace().loading:
            pass


def _waiting(slow: StillWorking) -> ResponseReturnValue:
    return render_template("app/waiting.html", job=slow.job)


def _progress(job: str) -> ResponseReturnValue:
    if (found := workspace().jobs.find(job)) is None or found.ends_within(0.25):
        return jsonify(done=True)
    return jsonify(done=False, doing=found.doing, share=found.share)


def _stop() -> ResponseReturnValue:
    threading.Timer(1, workspace().stop).start()  # once this page has been sent
    return render_template("app/stopped.html")


def _problem(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status = error.code or 500
        text = say(_BY_STATUS.get(status, "app.not_found"))
    elif isinstance(error, InputError):
        status, text = 400, str(error)
    elif isinstance(error, MemoryError):
        status, text = 500, say("app.no_memory")
    else:
        cause = getattr(error, "strerror", None) or str(error)
        status, text = 500, say("output.failed", cause=cause)
    return render_template("app/message.html", text=text), status
