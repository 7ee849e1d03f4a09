"""The names of the terms, side by side across fields and languages."""

from fourfold.language import LANGUAGES, Listing, Message, Quoted, catalogue, say
from fourfold.language.messages import shell_word
from fourfold.language.terms import term_name
from fourfold.language.text import capitalised, fold
from fourfold.present.document import Section, Table


def title(key: str) -> str:
    return capitalised(term_name(key).text())


def aliases(key: str, lang: str) -> dict[str, str]:
    """A term's other names in one language, each with the key of the field that uses it."""
    return dict(catalogue("terms", lang)[key].get("aliases", {}))


def _comma(lang: str) -> str:
    return str(catalogue("input", lang)["listing"]["comma"])


def other_names(key: str, lang: str) -> list[str]:
    """A line for each field that has its own names for the term, and for each other language."""
    own = aliases(key, lang)
    listed = {*own, term_name(key).text(lang)}
    groups: dict[str, list[str]] = {}
    for name, field in own.items():
        groups.setdefault(say(f"explain.fields.{field}", lang), []).append(name)
    for other in LANGUAGES:
        if other != lang:
            groups[say("explain.language", other)] = [term_name(key).text(other)] + [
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
    for key in catalogue("terms", lang):
        translations = (term_name(key).text(other) for other in others)
        listed = f"{_comma(lang)}\n".join(aliases(key, lang))
        rows.append([str(term_name(key)), listed, *translations])
    notes = [*catalogue("explain", lang)["which"]["known"].values(), say("explain.synonyms.footer")]
    return Section.of(Table.ruled(header, rows), *notes, heading=say("explain.synonyms.title"))


def command_for(key: str) -> str:
    return f"fourfold explain {shell_word(str(term_name(key)))}"


def which_one(name: str, keys: list[str], lang: str) -> tuple[Section, Section]:
    """What to say before and after the meanings of an ambiguous name."""
    meanings = Listing([term_name(key) for key in keys])
    usual = say("explain.which.any", name=Quoted(name), meanings=meanings)
    opening = catalogue("explain", lang)["which"]["known"].get(fold(name), usual)
    commands = "\n".join(map(command_for, keys))
    closing = Section.of(say("explain.which.how"), commands, heading=say("explain.which.ask"))
    return Section.of(opening, heading=name.strip()), closing
