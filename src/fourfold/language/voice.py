"""The language and the vocabulary that are being spoken, and their catalogues."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from fourfold.language.vocabulary import VOCABULARIES, Entries, Shown, overlaid, read, shown_in

_FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.parent.name for path in _FOLDER.glob("*/terms.toml")))


class Voice(NamedTuple):
    """The language, the vocabulary, and whether options are flags or the labels of a form."""

    lang: str = "en"
    command_line: bool = False
    terms: str = VOCABULARIES[0]
    form: bool = False


_voice = ContextVar("voice", default=Voice())  # noqa: B039 (a Voice is immutable)


@contextmanager
def speaking(
    lang: str | None, terms: str | None = None, *, command_line: bool = False, form: bool = False
) -> Iterator[str]:
    """Set the language and the vocabulary within the block. ``None`` keeps the current one."""
    outer = _voice.get()
    _check_choice("lang", lang, LANGUAGES)
    voice = Voice(
        lang or outer.lang, command_line or outer.command_line, outer.terms, form or outer.form
    )
    token = _voice.set(voice)
    try:
        _check_choice("terms", terms, VOCABULARIES)  # only now, so as to refuse it in that language
        if terms:
            _voice.set(voice._replace(terms=terms))
        yield voice.lang
    finally:
        _voice.reset(token)


def _check_choice(option: str, given: str | None, choices: Sequence[str]) -> None:
    if given is not None and given not in choices:
        # Messages are worded in a voice, so they cannot be imported before it.
        from fourfold.language.messages import InputError, Listing, Option, Quoted

        raise InputError(
            "input.not_a_choice", option=Option(option), found=Quoted(given), of=Listing(choices)
        )


def current_voice() -> Voice:
    return _voice.get()


def current_language() -> str:
    return _voice.get().lang


def current_terms() -> str:
    return _voice.get().terms


def in_form() -> bool:
    """Whether the reader has a form before them, and neither a command line nor Python."""
    return _voice.get().form


def shown() -> Shown:
    """What the current vocabulary shows."""
    return shown_in(current_terms())


def catalogue(section: str, lang: str) -> Entries:
    """One file of a language's catalogue, in the default vocabulary."""
    return read(lang, section)


def wording(section: str, lang: str | None = None) -> Entries:
    """One file of the catalogue in the current vocabulary, and by default the current language."""
    return overlaid(section, lang or current_language(), current_terms())
