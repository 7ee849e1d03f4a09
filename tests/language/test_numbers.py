"""Numbers as they are shown."""

from decimal import ROUND_HALF_UP, Decimal

import fourfold as ff
from fourfold.language.numbers import number, percent, percents


def test_a_half_rounds_up_as_by_hand():
    for total in (16, 80, 400, 2000):
        for hits in range(total + 1):
            by_hand = (Decimal(hits) / total).quantize(Decimal("0.001"), ROUND_HALF_UP)
            assert number(hits / total, 3) == str(by_hand)
            assert number(100 * (hits / total), 1) == f"{100 * by_hand:.1f}"
    assert (number(-1 / 16), percent(1 / 8)) == ("-0.063", "13%")


def test_rounding_a_half_never_shows_nothing_or_all():
    assert (number(0.9995), number(0.99995), percent(0.995)) == ("0.9995", "0.99995", "99.5%")
    assert percents(0.985, 0.625, 0.995) == ["99%", "63%", "99.5%"]


def test_a_summary_and_the_worked_formula_agree():
    counts = {"tp": 65, "fn": 15, "fp": 13, "tn": 101}
    assert "about 0.813" in str(ff.explain("recall", **counts))
    assert "81.3%" in str(ff.evaluate_counts(ff.ConfusionMatrix(**counts), terms="medical"))
