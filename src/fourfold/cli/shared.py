"""What all commands share: the language, the usual options and how they end."""

import errno
import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from fourfold.language import LANGUAGES, InputError, Listing, Option, say, speaking
from fourfold.language.spelling import shell_word


def system_language() -> str:
    """The user's language if Fourfold speaks it, or else English."""
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.getlocale()[0] or ""
    code = name[:2].lower()  # "ja_JP.UTF-8", or "Japanese_Japan" on Windows
    return code if code in LANGUAGES else "en"


def help_text(key: str) -> str:
    """Typer breaks lines only at spaces and cuts longer words short, so Japanese needs help."""
    if (text := say(key)).isascii():
        return text
    from fourfold.present.console import wrap

    return "\b\n" + "\n".join(wrap(text, 30))  # Typer keeps the lines after this mark


def option(flag: str, key: str, **settings: Any) -> object:
    """A Typer option whose help is the catalogue's entry ``key``."""
    return typer.Option(flag, help=help_text(key), show_default=False, **settings)


def needs_ascii() -> bool:
    """JSON is UTF-8, so on any other standard output it has to be plain ASCII."""
    return sys.stdout.encoding.lower() != "utf-8"


class StrictCommand(TyperCommand):
    """Refuses two values for an option that takes one. Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        single = [
            option
            for option in self.params
            if isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
        ]
        for option in single:
            option.multiple = True
        try:
            given = self.make_parser(ctx).parse_args(list(args))[0]
        finally:
            for option in single:
                option.multiple = False
        for option in single:
            values = list(dict.fromkeys(given.get(str(option.name), ())))
            if len(values) > 1 and option.name != "lang":
                with running(None):
                    raise InputError("cli.repeated", option=option.opts[0], values=Listing(values))
        return super().parse_args(ctx, args)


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
def running(lang: str | None, terms: str | None = None) -> Iterator[str]:
    """Run a command in its language. A failure is exit status 2, as 1 is a failed condition."""
    try:
        with speaking(None, command_line=True), speaking(lang, terms) as spoken:
            yield spoken
    except InputError as error:
        problem = _with_command(error)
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
    typer.echo(problem, err=True)
    raise typer.Exit(2)
