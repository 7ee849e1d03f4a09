"""The app's life: a port on the loopback address, and a private folder that ends with it."""

import logging
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
from flask import Flask
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

import fourfold as ff
from fourfold.app.guards import LOOPBACK, Guard
from fourfold.app.site import make_site
from fourfold.app.uploads import UPLOAD_LIMIT, Uploads
from fourfold.app.workspace import Workspace
from fourfold.language import InputError, Option
from fourfold.language.voice import current_language
from fourfold.present.report import report_body
from fourfold.samples import SAMPLE

_PREFIX = "fourfold-app-"
_AROUND_A_FILE = 10_000  # bytes of the form that carries it


@dataclass(frozen=True)
class App:
    site: Flask
    guard: Guard
    server: BaseWSGIServer
    workspace: Workspace


@contextmanager
def listening(port: int = 0) -> Iterator[App]:
    """An app whose ``server.run()`` answers requests. Port 0 is any free one."""
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it would log the secret in a path
    with _bound(port) as listener, _private_folder() as folder:
        workspace = Workspace(Uploads(folder))
        site = make_site(workspace)
        guard = Guard(site, listener.getsockname()[1], current_language())
        open_sockets: dict[int, Any] = {}  # the server runs for as long as there are any
        server = create_server(
            guard,
            open_sockets,
            sockets=[listener],
            threads=8,
            recv_bytes=1 << 20,
            max_request_body_size=UPLOAD_LIMIT + _AROUND_A_FILE,  # refused by its stated length
        )
        assert isinstance(server, BaseWSGIServer)
        in_its_thread = server.trigger.pull_trigger  # type: ignore[attr-defined]
        workspace.stop = partial(in_its_thread, partial(wasyncore.close_all, open_sockets))
        try:
            yield App(site, guard, server, workspace)
        finally:
            workspace.jobs.abandon_all()  # Python would wait for their threads before it exits


def _bound(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError("app.no_port", port=port, cause=cause, option=Option("port")) from None


@contextmanager
def _private_folder() -> Iterator[Path]:
    """Also removes those of runs that were killed, as by closing the window on Windows."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*-*"):
        process = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            shutil.rmtree(folder, ignore_errors=True)
    prefix = f"{_PREFIX}{os.getpid()}-"
    with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as name:
        yield Path(name)


def warm_up(app: App) -> None:
    """Load in the background what the first result needs, while the user looks for a file."""

    def load() -> None:
        with app.workspace.drawing:
            try:
                ff.describe(SAMPLE)
                scores = ["texture", "outline"]
                result = ff.evaluate("diagnosis", scores, data=SAMPLE, pos_label="malignant")
                report_body(result.to_send(every_score=True))
                for template in ("app/evaluate.html", "app/fields.html", "app/results.html"):
                    app.site.jinja_env.get_template(template)
            finally:
                app.workspace.loading.release()
            import_module("matplotlib.figure")  # which lists the fonts when it is first used

    app.workspace.loading.acquire()
    threading.Thread(target=load, daemon=True).start()
