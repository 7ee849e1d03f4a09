"""``fourfold app``."""

import signal
import threading
from typing import Annotated

import typer

from fourfold.cli.evaluating import Lang
from fourfold.cli.shared import option, running
from fourfold.language import say


def serve(
    port: Annotated[int, option("--port", "app.help.port", metavar="N", min=0, max=65535)] = 0,
    no_browser: Annotated[bool, option("--no-browser", "app.help.no_browser")] = False,
    lang: Lang = None,
) -> None:
    import webbrowser

    from fourfold.app.server import listening

    if hasattr(signal, "SIGPIPE"):  # a tab that closes in mid-answer must not end the app
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with running(lang), listening(port) as app:
        typer.echo(app.guard.link)
        typer.echo(say("app.running"), err=True)
        if not no_browser:
            link = app.guard.link_for_one_use()
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        app.server.run()
