"""Finding the column that a user means by a name."""

import re
from collections import Counter
from collections.abc import Sequence

from fourfold.language import InputError, Listing, Quoted
from fourfold.language.text import fold, near_matches

_BRACKET = re.compile(r" ?[(\[【〔]")
_TRAILING_UNIT = re.compile(r" (\S*/\S+|%)$")


def one_line(name: str) -> str:
    r"""A column's name as it is shown. What follows a line break is usually its unit.

    >>> one_line("CEA\n(ng/mL)"), one_line("CEA\r\nng/mL"), one_line("True\nlabel")
    ('CEA (ng/mL)', 'CEA ng/mL', 'True label')
    """
    return re.sub(r"\s*[\r\n]\s*", " ", name).strip() if "\n" in name or "\r" in name else name


def plain_names(name: str) -> set[str]:
    r"""What else a column may be called, folded: on one line, or without its unit.

    >>> sorted(plain_names("年齢（歳）")), sorted(plain_names("Lp(a)\nmg/dL"))
    (['年齢', '年齢(歳)'], ['lp(a)', 'lp(a) mg/dl'])
    """
    whole = fold(one_line(name))
    before_brackets = (whole[: found.start()] for found in _BRACKET.finditer(whole))
    names = {whole, _TRAILING_UNIT.sub("", whole), fold(name.strip().partition("\n")[0])}
    return names.union(before_brackets if whole.endswith(tuple(")]】〕")) else ()) - {""}


def single_names(columns: Sequence[str]) -> list[str]:
    """The names that only one column has.

    >>> single_names(["id", "label", "id", "score"])
    ['label', 'score']
    """
    return [name for name, count in Counter(columns).items() if count == 1]


def repeated_names(columns: Sequence[str]) -> list[str]:
    """The names that several columns have.

    >>> repeated_names(["id", "label", "id", "score"])
    ['id']
    """
    return [name for name, count in Counter(columns).items() if count > 1]


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    """Those that fit ``name`` best: as it is, in any letter case or width, or by plain name."""
    if exact := [column for column in columns if column == name]:
        return exact
    folded = fold(one_line(name))
    return [column for column in columns if fold(one_line(column)) == folded] or [
        column for column in columns if folded in plain_names(column)
    ]


def find_column(name: str, columns: Sequence[str]) -> str:
    """The column that ``name`` means, whatever its letter case, width, padding or unit."""
    matches = matching_columns(name, columns)
    if len(matches) == 1:
        return matches[0]
    if matches:
        can_be_told_apart = len(set(map(fold, matches))) == len(matches)
        key = "laboratory.which_column" if can_be_told_apart else "input.ambiguous_column"
        raise InputError(key, name=Quoted(name), columns=Listing([*map(one_line, matches)]))
    if near := near_matches(name, columns):
        raise InputError("input.mistyped_column", name=Quoted(name), near=Quoted(near[0]))
    raise InputError("input.no_such_column", name=Quoted(name), columns=Listing(columns, 12))
