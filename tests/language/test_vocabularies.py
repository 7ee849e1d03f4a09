"""The overlays themselves. What results say with them is in ``tests/present/test_terms.py``."""

import re
from pathlib import Path
from string import Formatter

import pytest

from fourfold import language
from fourfold.language import LANGUAGES, InputError, Quoted, catalogue, say, speaking
from fourfold.language.vocabulary import VOCABULARIES, overlaid, read, rewriter

SECTIONS = sorted(path.stem for path in Path(language.__file__).parent.glob("en/*.toml"))
OVERLAYS = [(lang, terms) for lang in LANGUAGES for terms in VOCABULARIES[1:]]
# These are given values that the default wording has no use for.
GIVEN_MORE_FIELDS = ("clinical.share", "clinical.margin", "report.finding.held_out")

_OF_ML = (
    r"recall|precision|thresholds?|lift|gains|undefined|confusion matrix|classifier|models?|truth"
    r"|true labels?|false alarms?|actual(ly)? (posi|nega)tives?|predicted (posi|nega)tive"
    r"|再現率|適合率|閾値|しきい値|正解|未定義|混同行列|リフト|ゲイン|モデル|誤検出|性と予測"
    r"|実際[のはに]+[陽陰]性|[0-9}]件|always answering|と答え"
)
_OF_MEDICINE = (
    r"sensitivity|specificity|accuracy|(false|true) (posi|nega)tives?|predictive values?|[PN]PV"
    r"|disease|prevalence|reference standard|[TF][PN]"
    r"|感度|特異度|正診|的中率|[真偽][陽陰]性|疾患|有病率|参照基準|見逃"
)
FOREIGN = {"medical": _OF_ML, "agreement": f"{_OF_ML}|{_OF_MEDICINE}"}


def foreign_words(text, terms):
    """With their surroundings. What is typed, such as --threshold or recall>=0.8, is no word."""
    pattern = re.compile(FOREIGN[terms], re.IGNORECASE)
    text = re.sub(
        r"--[a-z-]+|\{[^{}]*\}(?!件)|\w*_\w*|@\w+|[a-z.]+(?=[=@]|[<>])", "_", text, flags=re.ASCII
    )
    # Counts of other things than cases, a statistical model, and names.
    text = re.sub(r"ほか[^件]*件|件目|正規モデル|\bMODEL\b|[\"「]model[\"」]", "", text)
    found = []
    for word in pattern.finditer(text):
        around = text[max(word.start() - 1, 0) : word.start()] + text[word.end() : word.end() + 1]
        if not (word[0].isascii() and re.search("[A-Za-z]", around)):
            found.append(" ".join(text[max(word.start() - 20, 0) : word.end() + 20].split()))
    return sorted(set(found))


def flat(entry, key):
    if isinstance(entry, dict) and not key.endswith(".aliases"):
        for name, inner in entry.items():
            yield from flat(inner, f"{key}.{name}")
    elif isinstance(entry, str):
        yield key, entry


def fields(text):
    return {field for _, field, _, _ in Formatter().parse(text) if field}


def typed(text):
    """Options, and examples of what to type."""
    return set(re.findall(r"(?<!\w)--[a-z-]+|\b[a-z_]+[=@][\w=]+|\b[a-z.]+>=", text, re.ASCII))


@pytest.mark.parametrize(("lang", "terms"), OVERLAYS)
def test_an_overlay_replaces_only_entries_that_exist_and_keeps_their_fields(lang, terms):
    assert read(lang, "vocabularies", terms).keys() <= {"words", *SECTIONS}
    for section in SECTIONS:
        default = dict(flat(catalogue(section, lang), section))
        for key, text in flat(overlaid(section, lang, terms), section):
            if section == "terms" or key.startswith(GIVEN_MORE_FIELDS):
                continue
            assert fields(text) <= fields(default[key]), key
            assert typed(text) == typed(default[key]), key


# Lessons and help have no vocabulary, and these parts are hidden from the others.
UNSPOKEN = ("quiz", "explain", "cli", "charts.gains", "charts.lift", "result.gains", "terms.lift")
UNSPOKEN += ("ideas", "synonyms", "lessons")
UNSPOKEN += ("result.counted", "clinical.post_test", "terms.trade_off", "saved.footer")


@pytest.mark.parametrize(("lang", "terms"), OVERLAYS)
def test_no_message_keeps_a_word_of_another_vocabulary(lang, terms):
    found = {
        key: words
        for section in SECTIONS
        for key, text in flat(overlaid(section, lang, terms), section)
        if not key.startswith(UNSPOKEN) and (words := foreign_words(text, terms))
    }
    assert found == {}


def test_words_are_replaced_whole_and_once():
    rewrite = rewriter({"recall": "model", "model": "test", "件": "例", "条件": "条件"})
    assert rewrite("recall, model, remodel, --model, 3件の条件") == (
        "model, test, remodel, --model, 3例の条件"
    )


def test_a_users_text_is_never_rewritten():
    with speaking("ja", "medical"):
        assert say("input.bad_threshold", value=Quoted("閾値 recall")).startswith("カットオフ値")
        assert "「閾値 recall」" in say("input.bad_threshold", value=Quoted("閾値 recall"))
    assert say("terms.recall.name", "ja") == "再現率"


def test_an_unknown_vocabulary_is_refused_in_the_language_asked_for():
    with pytest.raises(InputError, match=r"clinical.*「medical」"), speaking("ja", "clinical"):
        pass
    assert say("terms.recall.name") == "recall"
