"""The commands as Click runs them, with the help and the usage errors in the user's language."""

from difflib import get_close_matches

import click

from fourfold import __version__
from fourfold.cli.commands import COMMANDS
from fourfold.cli.flags import Command, Flag
from fourfold.cli.shared import running
from fourfold.language import InputError, Listing, Message, Quoted


class _OwnWords(click.Command):
    """Click finds what is wrong with the words, and the catalogue says it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with running():
            try:
                return super().parse_args(ctx, args)
            except click.NoSuchOption as error:
                known = [flag for option in self.params for flag in option.opts if flag[0] == "-"]
                raise _unknown("flag", error.option_name, known, ctx) from None
            except click.BadOptionUsage as error:
                [option] = (one for one in self.get_params(ctx) if error.option_name in one.opts)
                key = "no_value" if getattr(option, "is_flag", False) else "needs_value"
                raise InputError(f"cli.usage.{key}", option=error.option_name) from None


def _unknown(kind: str, typed: str, known: list[str], ctx: click.Context) -> InputError:
    close = get_close_matches(typed, known, n=2, cutoff=0.7)
    guess = Message("cli.usage.close", names=Listing(close)) if close else ""
    command = f"fourfold {ctx.info_name}" if ctx.parent else "fourfold"
    return InputError(f"cli.usage.no_{kind}", typed=Quoted(typed), guess=guess, command=command)


def _option(flag: Flag) -> click.Option:
    """Every value is kept as it was typed, for ``Flag.read``."""
    names = [flag.argument, *flag.spellings]
    return click.Option(names, multiple=True) if flag.value else click.Option(names, is_flag=True)


class _Subcommand(_OwnWords):
    def __init__(self, command: Command) -> None:
        words = click.Argument(["words"], nargs=-1)
        super().__init__(command.name, params=[words, *map(_option, command.flags)])
        self.command = command

    def get_help(self, ctx: click.Context) -> str:
        from fourfold.cli.help import of_command

        return of_command(self.command)

    def invoke(self, ctx: click.Context) -> None:
        command, words = self.command, list(ctx.params["words"])
        with running():
            command.check_words(words)
            given = {
                flag.argument: flag.read(typed) if flag.value else True
                for flag in command.flags
                if (typed := ctx.params[flag.argument])
            }
        lang, terms = (
            str(given.pop(name)) if name in given else None for name in ("lang", "terms")
        )
        with running(lang, terms):
            command.run(*([words] if command.words else []), **given)


class _Fourfold(_OwnWords, click.Group):
    def get_help(self, ctx: click.Context) -> str:
        from fourfold.cli.help import overview

        return overview(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        with running():
            if args[0] not in self.commands:
                raise _unknown("command", args[0], list(self.commands), ctx)
        return super().resolve_command(ctx, args)


@click.group(
    "fourfold",
    cls=_Fourfold,
    commands=[_Subcommand(command) for command in COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="fourfold %(version)s")
@click.option("--lang", expose_value=False)  # `main` has already acted on it
@click.pass_context
def app(ctx: click.Context) -> None:
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
        ctx.exit(2)
