"""The app's life: a port on the loopback address, and a private folder that ends with it."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from fourfold.app.guards import LOOPBACK, Guard
from fourfold.app.site import make_site
from fourfold.language import InputError, Option
from fourfold.language.messages import current_language

UPLOAD_LIMIT = 500_000_000


@dataclass(frozen=True)
class App:
    site: Flask
    guard: Guard
    server: BaseWSGIServer
    stop: Callable[[], None]  # from any thread


@contextmanager
def listening(port: int = 0) -> Iterator[App]:
    """An app whose ``server.run()`` answers requests. Port 0 is any free one."""
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it would log the secret in a path
    with _bound(port) as listener, tempfile.TemporaryDirectory(prefix="fourfold-app-") as folder:
        site = make_site(Path(folder))
        guard = Guard(site, listener.getsockname()[1], current_language())
        open_sockets: dict[int, Any] = {}  # the server runs for as long as there are any
        server = create_server(
            guard, open_sockets, sockets=[listener], max_request_body_size=UPLOAD_LIMIT
        )
        assert isinstance(server, BaseWSGIServer)
        close = partial(wasyncore.close_all, open_sockets)
        in_its_thread = server.trigger.pull_trigger  # type: ignore[attr-defined]
        yield App(site, guard, server, stop=partial(in_its_thread, close))


def _bound(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError("app.no_port", port=port, cause=cause, option=Option("port")) from None
