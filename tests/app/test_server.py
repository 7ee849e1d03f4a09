"""The command as a process: its link, its limit and its end."""

import http.client
import os
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from fourfold.app.uploads import UPLOAD_LIMIT
from tests.app.study import CSV


def ask(link, method="GET", **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.netloc, timeout=30)
    connection.request(method, f"{address.path}?{address.query}", headers=headers)
    return connection.getresponse()


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "button"])
def test_the_link_works_at_once_and_the_private_folder_ends_with_the_app(tmp_path, ending):
    (file := tmp_path / "a.csv").write_text(CSV)
    (temporary := tmp_path / "temporary").mkdir()
    (temporary / "fourfold-app-999999999-killed").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "fourfold", "app", file, "--no-browser"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(temporary)},
        preexec_fn=lambda: [
            signal.signal(s, signal.SIG_DFL) for s in (signal.SIGINT, signal.SIGHUP)
        ],
    ) as process:
        try:
            link = process.stdout.readline().strip()
            home = link.partition("?")[0]
            assert link.startswith("http://127.0.0.1:")
            assert ask(home).status == 200
            (folder,) = temporary.iterdir()
            assert folder.stat().st_mode & 0o777 == 0o700
            assert [path.read_text() for path in folder.glob("*/a.csv")] == [CSV]
            if ending == "button":
                origin = f"http://{urlsplit(link).netloc}"
                assert ask(f"{home}stop", "POST", Origin=origin).status == 200
            else:
                process.send_signal(getattr(signal, ending))
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert list(temporary.iterdir()) == []
    assert len(said.splitlines()) == 1  # no traceback, and no log of addresses
    assert file.exists()


def test_an_upload_beyond_the_limit_is_refused_before_it_is_sent(app):
    assert (
        ask(app.guard.link + "open", "POST", **{"Content-Length": str(2 * UPLOAD_LIMIT)}).status
        == 413
    )


def test_a_port_in_use_is_one_sentence(app, fourfold):
    done = fourfold("app", "--no-browser", "--port", urlsplit(app.guard.link).port)
    assert done.returncode == 2
    assert done.stderr.endswith("Leave out --port to take a free one.\n")


def test_other_commands_do_not_load_the_server():
    code = "import sys, fourfold.cli.app; print({'flask', 'waitress'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
