"""A running app, and two ways to visit it: `client` without a browser, and `page` in Chromium."""

import threading
from urllib.parse import urlsplit

import pytest
from flask import request
from playwright.sync_api import expect
from werkzeug.test import Client

from fourfold.app.server import listening


@pytest.fixture(scope="module")
def app():
    with listening() as running:
        referrers = set()
        running.site.before_request(lambda: referrers.add(urlsplit(request.referrer or "").path))
        thread = threading.Thread(target=running.server.run, daemon=True)
        thread.start()
        yield running
        running.workspace.stop()
        thread.join(30)
    assert referrers <= {"", "/"}  # a longer path would hold the secret


@pytest.fixture
def client(app):
    """`client("calculator?tp=1", lang="ja")` is a response. With `data` it is a POST."""
    link = urlsplit(app.guard.link)
    origin, secret = f"http://{link.netloc}", link.path.split("/")[1]

    def visit(address="", lang="en", **more):
        path = address if address.startswith("/") else f"/{secret}/{lang}/{address}"
        method = "POST" if "data" in more else "GET"
        more = {"method": method, "base_url": origin, "headers": {"Origin": origin}, **more}
        return Client(app.guard).open(path, **more)

    return visit


@pytest.fixture
def page(app, browser):
    """`page.goto("calculator")` is in English. A console error or an outside request fails."""
    link, problems = app.guard.link, []
    root = link.removesuffix("en/")
    context = browser.new_context(base_url=link, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(30_000)
    expect.set_options(timeout=30_000)
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda sent: sent.url.startswith(root) or problems.append(sent.url))
    yield context.new_page()
    context.close()
    assert problems == []
