"""Finding the terms that a few typed letters may mean."""

from fourfold.language.terms import keys_by_name, plain_name
from fourfold.language.text import fold, near_matches
from fourfold.language.voice import current_language
from fourfold.learn import names


def search(text: str) -> list[str]:
    """Keys, the best first: by a whole name in any language, a part of one, or the meaning.

    If none of those fits, they are the terms whose name may have been mistyped.

    >>> search("PPV")[0], search("特異")[0], search("sensitivty")[0]
    ('precision', 'specificity', 'recall')
    """
    text = names.as_written(text)
    if not (wanted := plain_name(text)):
        return names.all_terms()
    known = [pair for section in ("ideas", "terms") for pair in keys_by_name(section).items()]
    holding = [(plain_name(name), keys) for name, keys in known if wanted in plain_name(name)]
    holding.sort(key=lambda pair: (not pair[0].startswith(wanted), len(pair[0])))
    found = [key for _, keys in holding for key in keys]
    lang = current_language()
    found += [k for k in names.all_terms() if fold(text) in fold(names.entry(k, lang)["meaning"])]
    if not found:
        near = near_matches(text, (name for name, _ in known))
        found = [key for name in near for own, keys in known if own == name for key in keys]
    return list(dict.fromkeys(found))
