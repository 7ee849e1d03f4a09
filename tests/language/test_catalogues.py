import re
from pathlib import Path
from string import Formatter

import pytest

import fourfold as ff
from fourfold import language
from fourfold.language import LANGUAGES, catalogue, numbers
from fourfold.stats.registry import METRICS

FOLDER = Path(language.__file__).parent
SECTIONS = sorted(path.stem for path in (FOLDER / "en").glob("*.toml"))
# Each language has as many of these as it needs.
OWN_LISTS = {"aliases", "spellings", "covers", "readings", "also", "in_tables", "detail"}


def messages(entry, key):
    """Each message's key and the fields that it fills in. Plural forms count as one message."""
    if isinstance(entry, dict) and set(entry) == {"one", "other"}:
        entry = entry["other"]
    if isinstance(entry, dict):
        for name in entry.keys() - OWN_LISTS:
            yield from messages(entry[name], f"{key}.{name}")
    else:
        parts = Formatter().parse(entry) if isinstance(entry, str) else ()
        yield key, {field for _, field, _, _ in parts if field}


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("lang", [lang for lang in LANGUAGES if lang != "en"])
def test_every_language_has_every_message(section, lang):
    english, other = (dict(messages(catalogue(section, code), section)) for code in ("en", lang))
    assert other == english


def test_every_key_in_the_source_exists():
    known = {key for section in SECTIONS for key, _ in messages(catalogue(section, "en"), section)}
    source = "".join(path.read_text(encoding="utf-8") for path in FOLDER.parent.rglob("*.py"))
    used = set(re.findall(r'(?:say|Message|InputError)\(\s*"([a-z_]+\.[\w.-]*\w)"', source))
    assert len(used) > 100
    assert used <= known


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_metric_has_a_name(lang):
    assert all(catalogue("terms", lang)[key]["name"] for key in METRICS)


def test_errors_speak_the_language_asked_for():
    with pytest.raises(ValueError, match="どちらが陽性か"):
        ff.evaluate(["不正", "正常"], [0.9, 0.1], lang="ja")
    with pytest.raises(ValueError, match="Say which is positive"):
        ff.evaluate(["不正", "正常"], [0.9, 0.1])


def test_rounding_never_hides_that_a_value_is_not_zero_or_one():
    shown = [numbers.number(value) for value in (0, 1, 0.0002, 0.9997, -0.00004, 1e-9, 1 - 1e-9)]
    assert shown == ["0.000", "1.000", "0.0002", "0.9997", "-0.00004", "0.000000001", "0.999999999"]
