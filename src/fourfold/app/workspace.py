"""What one run of the app holds, and its calls of the library."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlencode

from flask import current_app, url_for
from werkzeug.exceptions import Gone

import fourfold as ff
from fourfold.app.form import MODELS, READING, Form
from fourfold.app.jobs import Jobs
from fourfold.app.uploads import Upload, Uploads
from fourfold.language import InputError
from fourfold.language.voice import current_language

PATIENCE_SECONDS = 0.8  # after which a page shows progress instead


@dataclass
class Workspace:
    uploads: Uploads
    jobs: Jobs = field(default_factory=Jobs)
    stop: Callable[[], None] = lambda: None  # ends the app, from any thread
    # Held while the library loads, since threads that import at once can see half a module.
    loading: threading.Lock = field(default_factory=threading.Lock)
    # Held while figures are drawn, since Matplotlib's settings are global.
    drawing: threading.Lock = field(default_factory=threading.Lock)

    def upload(self, form: Form) -> Upload:
        if (upload := self.uploads.get(form.file)) is None:
            raise Gone
        return upload

    def description(self, form: Form) -> "ff.Description":
        form = form.only(*READING, "missing", "terms")
        describe = partial(ff.describe, self.upload(form).path, **form.options())
        key = ("describe", form.query, current_language())
        return self.jobs.outcome(key, describe, PATIENCE_SECONDS)

    def result(self, form: Form, patience: float | None = None) -> "ff.Result":
        # An evident model is ticked from the start. The library would pick it again.
        if not form.texts(*MODELS) and self.description(form).options.keys() & MODELS:
            raise InputError("app.no_model")
        evaluate = partial(ff.evaluate, data=self.upload(form).path, **form.options())
        key = ("evaluate", form.query, current_language())
        return self.jobs.outcome(key, evaluate, patience or PATIENCE_SECONDS)


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["workspace"]
    return found


def address(view: str, form: Form, **more: str) -> str:
    """Of a view, with the form in its query."""
    return f"{url_for(view)}?{urlencode([*form.pairs, *more.items()])}"
