"""``fourfold app``."""

import signal
import threading
from pathlib import Path

import click

from fourfold.base.checks import checked_whole
from fourfold.language import say


def serve(files: list[str], *, port: int = 0, no_browser: bool = False) -> None:
    import webbrowser

    from fourfold.app.server import listening, warm_up

    if hasattr(signal, "SIGPIPE"):  # a tab that closes in mid-answer must not end the app
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with listening(checked_whole("port", port, 0, 65535)) as app:
        query = ""
        if files:
            query = (
                f"?file={app.workspace.uploads.add_copy(Path(files[0]).expanduser()).id}&before="
            )
        warm_up(app)
        click.echo(app.guard.link + query)
        click.echo(say("app.running"), err=True)
        if not no_browser:
            link = app.guard.link_for_one_use() + query
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        app.server.run()
