"""What to tell a user whose column of numbers holds something else."""

import re

from fourfold.inputs.labels import says_positive
from fourfold.language import LANGUAGES, Message, Option, Quoted, catalogue
from fourfold.language.text import fold


def not_a_number(what: Message | str, value: str, where: Message) -> Message:
    """The problem, with advice. A result is never offered as missing: to drop it would bias."""
    problem = Message("input.not_a_number", what=what, value=Quoted(value), where=where)
    text = fold(value)
    signs = (catalogue("files", lang)["words"]["beyond_limit"] for lang in LANGUAGES)
    if any(sign in text for of_language in signs for sign in of_language):
        return Message("files.beyond_limit", problem=problem)
    if re.search(r"[\d+±]", text) or says_positive(value) is not None:
        return problem
    return Message("files.if_missing", problem=problem, option=Option("missing", value.strip()))
