"""The ``fourfold`` command: arguments in, text out."""

import atexit
import contextlib
import gc
import io
import os
import re
import signal
import sys

from fourfold.cli.shared import system_language
from fourfold.language import LANGUAGES, speaking


def main() -> None:
    # A short run is mostly imports. Spare them the collector's sweeps, now and on the way out,
    # and the start of BLAS threads that nothing here uses.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a CP932 console cannot show every character
            stream.reconfigure(errors="backslashreplace")
    # Unwind as on Ctrl-C, so that no temporary file remains. Under nohup a hang-up stays ignored.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    with contextlib.suppress(AttributeError):  # Windows has no SIGPIPE
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader has gone
    # The help and the usage errors need the language before any option is parsed.
    asked = re.findall(rf"--lang[ =]({'|'.join(LANGUAGES)})\b", " ".join(sys.argv))
    with speaking(asked[-1] if asked else system_language(), command_line=True):
        try:
            from fourfold.cli.app import app

            app(prog_name="fourfold")
        except SystemExit:
            raise
        except BaseException:  # Python would exit with 1, which means that a condition failed
            sys.excepthook(*sys.exc_info())
            sys.exit(2)
