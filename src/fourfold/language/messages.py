"""Messages that wait for their language, and the error that carries one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fourfold.language.spelling import as_flag, as_label, in_form_words
from fourfold.language.text import printable
from fourfold.language.vocabulary import overlaid
from fourfold.language.voice import Voice, current_voice

if TYPE_CHECKING:
    from fourfold.language.choices import Choice


_LONGEST_QUOTE = 60


class Phrase:
    """Something whose wording depends on the voice."""

    def spoken(self, voice: Voice) -> str:
        raise NotImplementedError

    def text(self, lang: str | None = None) -> str:
        """The wording in ``lang``, or else in the current language."""
        voice = current_voice()
        return self.spoken(voice._replace(lang=lang) if lang else voice)

    def worded(self, lang: str) -> "Worded":
        voice = current_voice()._replace(lang=lang)
        return Worded(self.spoken(voice), self, voice)

    def __str__(self) -> str:
        return self.text()


class Worded(str, Phrase):
    """A phrase as users receive it: a string in one language, which remembers how it was made."""

    phrase: Phrase
    voice: Voice

    def __new__(cls, text: str, phrase: Phrase, voice: Voice) -> Self:
        worded = super().__new__(cls, text)
        worded.phrase, worded.voice = phrase, voice
        return worded

    def spoken(self, voice: Voice) -> str:
        return self.phrase.spoken(voice)

    def __reduce__(self) -> tuple[object, ...]:
        return Worded, (str(self), self.phrase, self.voice)


def _spoken(value: object, voice: Voice) -> object:
    if isinstance(value, Phrase):
        return value.spoken(voice)
    return printable(value) if isinstance(value, str) else value


class Message(Phrase):
    """A catalogue entry and the values for its ``{fields}``, which may be phrases themselves.

    An entry with the forms ``one`` and ``other`` picks by the value ``count``.

    >>> Message("terms.recall.name").text("ja")
    '再現率'
    """

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def spoken(self, voice: Voice) -> str:
        section, *path = self.key.split(".")
        entry = overlaid(section, voice.lang, voice.terms)
        for step in path:
            entry = entry[step]
        if isinstance(entry, dict):
            entry = entry["one" if self.values["count"] == 1 else "other"]
        text = str(entry)
        if voice.form:
            options = [name for name, value in self.values.items() if isinstance(value, Option)]
            text = in_form_words(self.key, text, voice.lang, voice.terms, options)
        return text.format_map({k: _spoken(v, voice) for k, v in self.values.items()})

    def parts(self) -> "Iterator[Message]":
        """This message, and then those within it."""
        yield self
        for value in self.values.values():
            if isinstance(value, Message):
                yield from value.parts()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<{self.text()}>"


def say(key: str, lang: str | None = None, /, **values: object) -> str:
    """Word a message straight away."""
    return Message(key, **values).text(lang)


@dataclass(frozen=True)
class Quoted(Phrase):
    """A user's name or value in the language's quotation marks, cut short unless it is a path."""

    value: object

    def spoken(self, voice: Voice) -> str:
        text = str(self.value)
        if isinstance(self.value, Path):
            text = self.value.name if voice.form else text
        elif len(text) > _LONGEST_QUOTE:
            text = text[:_LONGEST_QUOTE] + "..."
        return Message("input.quoted", text=text).spoken(voice)


@dataclass(frozen=True)
class Listing(Phrase):
    """The first few of several items. Anything that is not a phrase is quoted.

    >>> Listing(["Good", "Poor"]).text("en")
    '"Good" and "Poor"'
    """

    items: Sequence[object]
    most: int = 6

    @property
    def shown(self) -> list[Phrase]:
        first = islice(self.items, self.most)
        return [item if isinstance(item, Phrase) else Quoted(item) for item in first]

    def spoken(self, voice: Voice) -> str:
        words = [item.spoken(voice) for item in self.shown]
        marks = overlaid("input", voice.lang, voice.terms)["listing"]
        if more := len(self.items) - len(words):
            return str(marks["more"].format(items=marks["comma"].join(words), count=more))
        if len(words) < 2:
            return "".join(words)
        return str(marks["last"].format(items=marks["comma"].join(words[:-1]), last=words[-1]))


@dataclass(frozen=True)
class Placeholder:
    """Stands for a value that only the user knows. Advice never guesses one."""

    word: str

    def __repr__(self) -> str:
        return self.word


@dataclass(frozen=True)
class Option(Phrase):
    """An option, by its Python name, spelled as the user would type it.

    >>> from fourfold.language import speaking
    >>> print(Option("pos_label", "Poor"))
    pos_label='Poor'
    >>> print(Option("pos_label", Placeholder("LABEL")))
    pos_label=LABEL
    >>> with speaking("en", command_line=True):
    ...     print(Option("pos_label", "Poor"), Option("drop_missing", True))
    --positive Poor --drop-missing
    >>> with speaking("en", form=True):
    ...     print(Option("pos_label", "Poor"), Option("pos_label", Placeholder("LABEL")))
    “Positive class: Poor” “Positive class”
    """

    name: str
    value: object = None

    def spoken(self, voice: Voice) -> str:
        if voice.form:
            value = None if isinstance(self.value, Placeholder) else self.value
            return as_label(self.name, value, voice.lang, voice.terms)
        if voice.command_line:
            return as_flag(self.name, self.value)
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class InputError(ValueError):
    """Input that cannot be evaluated. The text says what was found and what to do.

    Where options can settle it, ``question`` asks what Fourfold needs to know, and each of
    ``choices`` is an answer with the options that follow from it.
    """

    def __init__(self, key: str, /, **values: object) -> None:
        self.message = Message(key, **values)
        self._voice = current_voice()
        super().__init__(self.message.text())

    @classmethod
    def of(cls, message: Message) -> "InputError":
        return cls(message.key, **message.values)

    @property
    def question(self) -> str:
        """The error's own text, if there are no choices."""
        from fourfold.language.questions import question_in

        return question_in(self.message).spoken(self._voice)

    @property
    def choices(self) -> "tuple[Choice, ...]":
        from fourfold.language.questions import choices_in

        return choices_in(self.message, self._voice)

    @property
    def options(self) -> tuple[str, ...]:
        """The names of the options that the text mentions."""
        values = (value for part in self.message.parts() for value in part.values.values())
        return tuple(dict.fromkeys(value.name for value in values if isinstance(value, Option)))

    def __reduce__(self) -> tuple[object, ...]:
        return ValueError.__new__, (type(self), *self.args), vars(self)
