"""The names of the terms, side by side across fields and languages.

A term is in ``terms.toml`` and ``explain.toml`` if options take it, and else in ``ideas.toml``.
"""

import re

from fourfold.language import LANGUAGES, Listing, Message, Quoted, catalogue, say
from fourfold.language.spelling import shell_word
from fourfold.language.terms import keys_by_name, meanings_of, plain_name, unknown_name
from fourfold.language.text import capitalised, fold
from fourfold.language.vocabulary import Entries
from fourfold.present.document import Section, Table


def all_terms() -> list[str]:
    """The key of everything that can be explained."""
    return [*catalogue("terms", "en"), *catalogue("ideas", "en")]


def entry(key: str, lang: str) -> Entries:
    """A term's names and texts."""
    if key in catalogue("terms", lang):
        return {**catalogue("terms", lang)[key], **catalogue("explain", lang)[key]}
    # It may name an option, which a form words in its own way.
    return {**catalogue("ideas", lang)[key], "prefer": say(f"ideas.{key}.prefer", lang)}


def as_written(name: str) -> str:
    """The name that is read aloud like this, or else ``name`` itself.

    >>> as_written("かんど"), as_written("トクイド"), as_written("recall")
    ('感度', '特異度', 'recall')
    """
    for lang in LANGUAGES:
        for reading, written in catalogue("synonyms", lang).get("readings", {}).items():
            if plain_name(reading) == plain_name(name):
                return str(written)
    return name


def keys_called(name: str) -> list[str]:
    """The terms that ``name`` may mean, at least one.

    An idea comes first: options read "PPA" as recall, but a learner must hear how they differ.
    """
    if keys := meanings_of(name, "ideas") or meanings_of(name):
        return keys
    if re.fullmatch(r"f\d[\d.]*(値|スコア|score)?", plain_name(name)):  # such as F3
        return ["f_beta"]
    raise unknown_name(name, [*keys_by_name(), *keys_by_name("ideas")])


def name_of(key: str) -> Message:
    """The usual name, as it stands within a sentence."""
    return Message(f"{'terms' if key in catalogue('terms', 'en') else 'ideas'}.{key}.name")


def title(key: str) -> str:
    return capitalised(name_of(key).text())


def aliases(key: str, lang: str) -> dict[str, str]:
    """A term's other names in one language, each with the key of the field that uses it."""
    return dict(entry(key, lang).get("aliases", {}))


def _comma(lang: str) -> str:
    return str(catalogue("input", lang)["listing"]["comma"])


def other_names(key: str, lang: str) -> list[str]:
    """A line for each field that has its own names for the term, and for each other language."""
    own = aliases(key, lang)
    listed = {*own, name_of(key).text(lang)}
    groups: dict[str, list[str]] = {}
    for name, field in own.items():
        groups.setdefault(say(f"explain.fields.{field}", lang), []).append(name)
    for other in LANGUAGES:
        if other != lang:
            groups[say("explain.language", other)] = [name_of(key).text(other)] + [
                say("explain.page.aside", lang, text=name, aside=Message(f"explain.fields.{field}"))
                for name, field in aliases(key, other).items()
                if name not in listed
            ]
    return [
        say("explain.page.labelled", lang, label=label, text=_comma(lang).join(names))
        for label, names in groups.items()
    ]


def synonyms(lang: str) -> Section:
    """The table of all terms."""
    others = [other for other in LANGUAGES if other != lang]
    header = [say("explain.synonyms.term"), say("explain.page.names")]
    header += [say("explain.language", other) for other in others]
    rows = []
    for key in all_terms():
        translations = (name_of(key).text(other) for other in others)
        listed = f"{_comma(lang)}\n".join(aliases(key, lang))
        rows.append([str(name_of(key)), listed, *translations])
    notes = [*catalogue("explain", lang)["which"]["known"].values(), say("explain.synonyms.footer")]
    return Section.of(Table.ruled(header, rows), *notes, heading=say("explain.synonyms.title"))


def special_reason(name: str, lang: str) -> Entries:
    """The entry of ``synonyms.toml`` on this name, or an empty one."""
    for other in LANGUAGES:
        for reason, written in catalogue("synonyms", other)["why"].items():
            if plain_name(name) in map(plain_name, written["names"]):
                return dict(catalogue("synonyms", lang)["why"][reason])
    return {}


def why_here(name: str, key: str, lang: str, formula: str = "") -> str:
    """Why ``name`` led to the page of ``key``, or nothing if it is plainly that page's name."""
    if reason := special_reason(name, lang):
        return str(reason["text"])
    typed, own = plain_name(name), plain_name(name_of(key).text(lang))
    names = {"name": Quoted(name.strip()), "term": name_of(key)}
    entries = {other: entry(key, other) for other in (lang, *LANGUAGES)}
    if any(typed in map(plain_name, one.get("covers", ())) for one in entries.values()):
        return say("synonyms.covered", **names)
    if typed in own or typed.startswith(own):  # "ROC", or a plural
        return ""
    for other, one in entries.items():
        fields = {plain_name(alias): field for alias, field in one.get("aliases", {}).items()}
        if typed == plain_name(one["name"]):
            language = Message(f"synonyms.languages.{other}")
            return say("synonyms.translation", language=language, **names)
        if fields.get(typed, "general") != "general":
            text = say("synonyms.alias", field=Message(f"explain.fields.{fields[typed]}"), **names)
            return say("synonyms.formula", text=text, formula=formula) if formula else text
    if typed == plain_name(key) or not (meanings_of(name, "ideas") or meanings_of(name)):
        return ""  # F3 is one F-beta score, and not another name for them all
    return say("synonyms.general", **names)


def command_for(key: str) -> str:
    return f"fourfold explain {shell_word(str(name_of(key)))}"


def lesson_command(lesson: str) -> str:
    """Each lesson has a file of its own, so that writing the next keeps the one being read."""
    return f"{command_for(lesson)} --report {lesson}.html"


def which_one(name: str, keys: list[str], lang: str) -> tuple[Section, Section]:
    """What to say before and after the meanings of an ambiguous name."""
    meanings = Listing([name_of(key) for key in keys])
    usual = say("explain.which.any", name=Quoted(name), meanings=meanings)
    opening = catalogue("explain", lang)["which"]["known"].get(fold(name), usual)
    commands = "\n".join(map(command_for, keys))
    closing = Section.of(say("explain.which.how"), commands, heading=say("explain.which.ask"))
    return Section.of(opening, heading=name.strip()), closing
