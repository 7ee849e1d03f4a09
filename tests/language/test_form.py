"""The voice for those who have a form, in which nothing is a flag or a Python argument."""

import inspect
import re

import pytest

import fourfold as ff
from fourfold.analysis.options import Options
from fourfold.inputs.roles import ROLES
from fourfold.language import LANGUAGES, Message, Option, catalogue, say, speaking
from fourfold.language.progress import progress, watching
from fourfold.language.spelling import in_form_words
from fourfold.language.vocabulary import VOCABULARIES, overlaid
from tests.language.test_vocabularies import SECTIONS, fields, flat

TYPED = re.compile(r"(?<![\w-])--[a-z]|\b[a-z_]+=(True|'|NAME|VALUE)|\bto_text\b", re.ASCII)
# Only a terminal or a Python program is ever told these.
NOT_FOR_FORMS = ("cli.", "judge.which_model", "judge.bad_flagged", "judge.more_than_all")
NOT_FOR_FORMS += ("plan.help", "saved.", "input.name_without_data", "plan.error.not_a_pilot")
NOT_FOR_FORMS += ("explain.errors.no_lesson", "explain.page.lesson", "formats.ways")
NOT_FOR_FORMS += (
    "rows.unlisted",
    "result.overview.more",
    "result.groups.more",
    "baseline.gate.in_require",
)


@pytest.mark.parametrize("terms", VOCABULARIES)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_message_has_a_flag_or_an_argument(lang, terms):
    labels, found = catalogue("form", lang)["label"], {}
    for section in SECTIONS:
        for key, entry in flat(overlaid(section, lang, terms), section):
            text = in_form_words(key, entry, lang, terms)
            named = re.findall(r"[“［]([a-z_]+)[”］]", text)
            if not key.startswith(NOT_FOR_FORMS) and (TYPED.search(text) or {*named} - {*labels}):
                found[key] = text
            assert fields(text) <= fields(entry), key
    assert found == {}


def test_a_message_is_only_replaced_if_it_exists():
    known = {key for section in SECTIONS for key, _ in flat(catalogue(section, "en"), section)}
    assert {key.replace("-", ".") for key in catalogue("form", "en")["instead"]} <= known


def test_every_option_has_a_label():
    names = {*Options.names(), *(role.option for role in ROLES)}
    for function in (ff.sample_size, ff.evaluate_rates):
        names |= {*inspect.signature(function).parameters}
    assert names - catalogue("form", "en")["label"].keys() == set()


def test_an_option_is_its_label_in_the_vocabulary():
    with speaking("en", "medical", form=True), speaking("ja"):
        assert str(Option("threshold", 5)) == "［カットオフ値: 5］"
        assert "［カットオフ値の目標: Youden指数］" in say("notes.flags_everything", share="99%")
        assert Option("drop_missing", "each").text("en") == "“Let each test keep its own rows”"
        assert say("notes.groups_helped", "en").endswith("use “Choose the cut-off on rows where”.")


def test_a_note_is_worded_for_the_form_and_a_users_text_is_not():
    with speaking("en", form=True):
        result = ff.evaluate([1, 1, 0, 0], {"--pred": [1, 2, 3, 4], "b": [4, 2, 3, 1]})
        (text,) = (str(note) for note in result.notes if note.code == "reversed")
    assert text.startswith("--pred")
    assert text.endswith("say so (“Lower means positive”).")


def test_a_watcher_is_told_the_progress(capsys):
    told = []
    with speaking("ja"), watching(lambda *news: told.append(news)):
        with progress(Message("files.reading"), 4) as advance:
            advance(1)
            advance(3)
        with progress(Message("files.reading")):
            pass
    text = say("files.reading", "ja")
    assert told == [(text, 0), (text, 0.25), (text, 1), (text, None)]
    assert capsys.readouterr().err == ""
