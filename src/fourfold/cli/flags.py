"""What a command and its flags are, and how typed words become a function's arguments."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fourfold.language import InputError, Listing, Message, Quoted
from fourfold.language.spelling import name_of_flag

_KEYWORDS = {"all": "everything", "json": "as_json"}  # whose own names Python has taken


class Flag(NamedTuple):
    name: str  # without its dashes
    value: str = ""  # what the help calls its value. A switch has none
    parse: Callable[[str], object] = str
    repeats: bool = False
    help_key: str = ""  # if it is not the flag's name in its command's part of the catalogue
    keyword: str = ""  # if it is not the option that messages spell with this flag
    also: str = ""  # another name for it

    @property
    def spellings(self) -> list[str]:
        return [f"--{name}" for name in (self.name, self.also) if name]

    @property
    def argument(self) -> str:
        """The name under which the command's function receives it."""
        return self.keyword or _KEYWORDS.get(self.name) or name_of_flag(self.name)

    def read(self, typed: Sequence[str]) -> object:
        """What these values mean. Two for a flag that takes one are refused, not one dropped."""
        if self.repeats:
            return [self._parsed(text) for text in typed]
        if len(distinct := list(dict.fromkeys(typed))) > 1 and self.name != "lang":
            raise InputError("cli.repeated", option=self.spellings[0], values=Listing(distinct))
        return self._parsed(typed[-1])

    def _parsed(self, text: str) -> object:
        try:
            return self.parse(text)
        except ValueError:
            wanted = Message("cli.usage.whole" if self.parse is int else "input.wanted.number")
            details = {"option": self.spellings[0], "wanted": wanted, "value": Quoted(text)}
            raise InputError("input.bad_number", **details) from None


class Words(NamedTuple):
    """What a command takes without a flag. Its function receives a list of them first."""

    name: str
    help_key: str
    is_needed: bool = False
    repeats: bool = False


class Command(NamedTuple):
    """Its function receives only the flags that were given, so that defaults have one home."""

    name: str
    run: Callable[..., None]
    about_key: str
    help_section: str
    groups: Mapping[str, Sequence[Flag]]  # by heading, the most used first
    words: Words | None = None

    @property
    def flags(self) -> list[Flag]:
        return [flag for group in self.groups.values() for flag in group]

    def check_words(self, typed: Sequence[str]) -> None:
        if self.words and self.words.is_needed and not typed:
            raise InputError("cli.usage.needs_words", command=self.name, words=self.words.name)
        most = 0 if not self.words else len(typed) if self.words.repeats else 1
        if len(typed) > most:
            raise InputError("cli.usage.stray", command=self.name, words=Listing(typed[most:]))
