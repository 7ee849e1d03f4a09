"""What all commands share: the language, and how they end."""

import errno
import locale
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from fourfold.language import LANGUAGES, InputError, Option, say, speaking
from fourfold.language.spelling import shell_word


def system_language() -> str:
    """The user's language if Fourfold speaks it, or else English."""
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.getlocale()[0] or ""
    code = name[:2].lower()  # "ja_JP.UTF-8", or "Japanese_Japan" on Windows
    return code if code in LANGUAGES else "en"


def needs_ascii() -> bool:
    """JSON is UTF-8, so on any other standard output it has to be plain ASCII."""
    return sys.stdout.encoding.lower() != "utf-8"


def print_json(data: object) -> None:
    import json

    click.echo(json.dumps(data, ensure_ascii=needs_ascii(), indent=2))


def discard_output() -> None:
    """Once standard output is full or closed, it would fail again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _with_command(error: InputError) -> str:
    """The error, and the user's whole command again if the error says what to add to it."""
    if not isinstance(added := error.message.values.get("add"), Option):
        return str(error)
    command = " ".join(["fourfold", *map(shell_word, sys.argv[1:]), added.text()])
    return say("cli.again", problem=error.message, command=command)


@contextmanager
def running(lang: str | None = None, terms: str | None = None) -> Iterator[str]:
    """Run a command in its language. A failure is exit status 2, as 1 is a failed condition."""
    try:
        with speaking(None, command_line=True), speaking(lang, terms) as spoken:
            yield spoken
    except InputError as error:
        problem = _with_command(error)
    except KeyboardInterrupt:  # for which Click's status would be 1
        sys.exit(128 + signal.SIGINT)
    except MemoryError:
        problem = say("output.less_memory", option=Option("memory"))
    except OSError as error:
        discard_output()
        if error.errno == errno.ENOMEM:
            problem = say("output.less_memory", option=Option("memory"))
        else:
            problem = say("output.failed", cause=error.strerror or str(error))
    else:
        return
    click.echo(problem, err=True)
    sys.exit(2)
