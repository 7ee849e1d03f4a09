from fractions import Fraction

import pytest

from fourfold.base.counts import Cells
from fourfold.language import speaking
from fourfold.learn.questions import Choice, Number, ask_count, ask_rate, reply

SPAM = Cells(tp=50, fp=10, fn=25, tn=75)


@pytest.mark.parametrize(
    "text",
    [
        *("5/6", "50 / 60", "0.83", ".833", "83%", "83.3 %", " 83 percent ", repr(5 / 6)),
        *("５／６", "０．８３", "８３．３　％", "6分の5", "０。８３", "５・６", "83パーセント"),
    ],
)
def test_ways_to_write_the_right_answer(text):
    assert ask_rate("precision", SPAM).mark(text).right


@pytest.mark.parametrize("text", ["0.8", "80%", "0.84", "0.830", "83.4%", "83/100", "1", "0"])
def test_wrong_or_wrongly_rounded(text):
    assert ask_rate("precision", SPAM).mark(text).right is False


@pytest.mark.parametrize(
    "text", ["", "abc", "5/0", "83", "-0.8", "0,83", ".", "%", "nan", "1e400", "9" * 5000, "²"]
)
def test_unreadable(text):
    assert ask_rate("precision", SPAM).mark(text) is None


def test_an_exact_half_rounds_either_way_and_a_short_decimal_needs_no_zeros():
    eighth = Number("", "recall", Fraction(1, 8))
    assert [eighth.mark(f"{n}%").right for n in (11, 12, 12.5, 13, 14)] == [0, 1, 1, 1, 0]
    assert Number("", "recall", Fraction(3, 5)).mark("0.6").right


@pytest.mark.parametrize(
    ("asked", "text", "slip"),
    [
        ("precision", "2/3", "That is recall: you divided by the actual positives."),
        ("recall", "83%", "That is precision: you divided by the predicted positives."),
        ("recall", "0.78", "That is accuracy: you divided by all cases."),
        ("recall", "1/3", "the denominator is right, but you put FN on top"),
        ("recall", "20/27", "That is F1."),
        ("f1", "0.75", "ordinary mean"),
        ("recall", "0.66", "round to the nearest"),
        ("precision", "0.8", "at least 2 decimal places"),
    ],
)
def test_a_slip_is_named(asked, text, slip):
    mark = ask_rate(asked, SPAM).mark(text)
    assert not mark.right and slip in mark.slip


def test_a_wild_guess_gets_no_diagnosis():
    assert ask_rate("recall", SPAM).mark("0.01") == (False, "")


def test_slips_are_named_in_japanese():
    with speaking("ja"):
        slip = ask_rate("precision", SPAM).mark("0.67").slip
    assert slip == "その値は再現率です。実際の陽性の数で割っています。"


def test_counts():
    question = ask_count("fp", Cells(50, 1000, 25, 75))
    assert all(question.mark(text).right for text in ("1000", "1,000", "１０００件"))
    assert "false negatives" in question.mark("25").slip
    assert question.mark("2.5") is None and question.mark("many") is None


def test_choices_by_letter_or_wording():
    question = Choice("Which?", "recall", [["it rises", "up"], ["It falls."]], right=1)
    assert all(question.mark(text).right for text in ("b", "Ｂ", "(B)", "it falls"))
    assert question.mark("A").right is question.mark("UP").right is False
    assert question.mark("C") is None and question.mark("") is None


def test_odds_and_ratios_may_exceed_one_and_be_written_with_a_colon():
    question = Number("", "odds", Fraction(9, 2), form="ratio")
    assert all(question.mark(t).right for t in ("4.5", "9/2", "９：２", "9対2", "0.9/0.2"))
    assert question.mark("2:9").right is question.mark("4.4").right is False
    assert question.mark("1:0") is None and question.mark("1/0.0") is None


def test_a_reply_is_worded_and_asks_again_only_if_the_answer_is_unreadable():
    question = ask_rate("precision", SPAM)
    assert reply(question, "5/6") == (True, "Correct.")
    assert reply(question, "？") == (False, "The answer is 5/6 (about 0.833).")
    assert reply(question, "many").right is None
    right, text = reply(question, "2/3")
    assert right is False and "5/6" in text and "That is recall" in text
