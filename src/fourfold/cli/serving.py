"""``fourfold app``."""

import signal
import threading

import click

from fourfold.base.checks import checked_whole
from fourfold.language import say


def serve(*, port: int = 0, no_browser: bool = False) -> None:
    import webbrowser

    from fourfold.app.server import listening

    if hasattr(signal, "SIGPIPE"):  # a tab that closes in mid-answer must not end the app
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with listening(checked_whole("port", port, 0, 65535)) as app:
        click.echo(app.guard.link)
        click.echo(say("app.running"), err=True)
        if not no_browser:
            link = app.guard.link_for_one_use()
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        app.server.run()
