"""What ``--help`` prints, in the current language."""

from collections.abc import Iterable, Iterator, Sequence

from fourfold.cli.flags import Command, Flag
from fourfold.language import say
from fourfold.language.voice import wording
from fourfold.present.console import WIDTH, wrap

_NAME_WIDTH = 26


def overview(commands: Sequence[Command]) -> str:
    listed = [(command.name, say(command.about_key)) for command in commands]
    options = [("--lang LANG", say("cli.options.lang")), ("--version", say("cli.version"))]
    return _page(
        [say("cli.help.usage", words="COMMAND [OPTIONS]"), "", *wrap(say("cli.about"), WIDTH)],
        _section("commands", listed, width=16),
        _section("options", options, width=16),
        wrap(say("cli.help.more"), WIDTH),
    )


def of_command(command: Command) -> str:
    def entry(flag: Flag) -> tuple[str, str]:
        text = say(flag.help_key or f"{command.help_section}.{flag.name}")
        return f"{', '.join(flag.spellings)} {flag.value}", text

    usage, about = [command.name, "[OPTIONS]"], list(wrap(say(command.about_key), WIDTH))
    if words := command.words:
        name = words.name + "..." * (words.repeats and words.is_needed)
        usage.insert(1, name if words.is_needed else f"[{name}]")
        about += wrap(f"{words.name}: {say(words.help_key)}", WIDTH)
    examples = (f"  fourfold {command.name} {line}".rstrip() for line in examples_of(command))
    return _page(
        [say("cli.help.usage", words=" ".join(usage)), "", *about],
        [say("cli.headings.examples"), *examples],
        *(_section(heading, map(entry, flags)) for heading, flags in command.groups.items()),
    )


def examples_of(command: Command) -> list[str]:
    return list(wording("cli")["examples"][command.name])


def _section(
    heading: str, entries: Iterable[tuple[str, str]], width: int = _NAME_WIDTH
) -> Iterator[str]:
    yield say(f"cli.headings.{heading}")
    for name, text in entries:
        start = f"  {name.strip()}  "
        if len(start) > width:
            yield start.rstrip()
            start = ""
        for line in wrap(text, WIDTH - width):
            yield start.ljust(width) + line
            start = ""


def _page(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in paragraphs)
