"""The commands, gathered."""

from typing import Annotated

import typer

from fourfold import __version__
from fourfold.cli import evaluating, learn, planning, serving
from fourfold.cli.shared import StrictCommand, help_text, option
from fourfold.language import say

app = typer.Typer(
    help=say("cli.about"),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"fourfold {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, option("--version", "cli.version", callback=_show_version, is_eager=True)
    ] = False,
    lang: evaluating.Lang = None,  # `main` has already acted on it
) -> None:
    pass


app.command("app", cls=StrictCommand, help=help_text("app.help.command"))(serving.serve)
app.command(cls=StrictCommand, help=help_text("cli.evaluate"))(evaluating.evaluate)
app.command(cls=StrictCommand, help=help_text("cli.matrix"))(evaluating.matrix)
app.command(cls=StrictCommand, help=help_text("plan.help.command"))(planning.sample_size)
app.command(cls=StrictCommand, help=help_text("explain.help.command"))(learn.explain)
app.command(cls=StrictCommand, help=help_text("quiz.help.command"))(learn.quiz)
app.command(cls=StrictCommand, help=help_text("cli.demo"))(evaluating.demo)
