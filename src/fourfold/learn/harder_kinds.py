"""Problems that join several ideas: likelihood ratios, post-test probability, ROC against PR."""

from fractions import Fraction

from fourfold.base.counts import Cells
from fourfold.language import say
from fourfold.language.terms import term_name
from fourfold.learn.drawing import Draw, Parts, apart, totals
from fourfold.learn.names import title
from fourfold.learn.questions import Choice, Number, Question, ask_rate
from fourfold.learn.working import (
    Layout,
    exact,
    odds_of,
    operand,
    probability_of,
    worked,
    worked_odds,
    worked_post_test,
    worked_ratio,
)
from fourfold.present.document import Block, Table

_RESULTS = ("positive", "negative")
_CURVES = ("roc", "pr", "both", "neither")
_SENSITIVITIES = (40, 50, 60, 70, 75, 80, 85, 90, 95)
_SPECIFICITIES = (50, 60, 70, 75, 80, 90, 95, 98)


def _cells(recall: int, specificity: int, positives: int = 100, negatives: int = 100) -> Cells:
    """From two percentages, and classes of whole hundreds."""
    tp, tn = positives * recall // 100, negatives * specificity // 100
    return Cells(tp, negatives - tn, positives - tp, tn)


def _rates(draw: Draw) -> tuple[int, int]:
    """Sensitivity and specificity in percent, of a useful test whose LR+ is a short decimal."""
    while True:
        rates = draw.random.choice(_SENSITIVITIES), draw.random.choice(_SPECIFICITIES)
        ratio = exact("lr_positive", _cells(*rates))
        if rates[0] != rates[1] and ratio >= Fraction(3, 2) and (100 * ratio).denominator == 1:
            return rates


def _ask_ratio(result: str, cells: Cells) -> Number:
    key, other = f"lr_{result}", "lr_negative" if result == "positive" else "lr_positive"
    value = exact(key, cells)
    slips = [
        (exact(other, cells), say("quiz.slips.metric", name=term_name(other))),
        (1 / value, say("quiz.slips.upside_down")),
    ]
    return Number(say("quiz.likelihood.ask_ratio", name=term_name(key)), key, value, slips, "ratio")


def likelihood(draw: Draw) -> Parts:
    while True:  # until each test is clearly the better after one of the two results
        ours, theirs = _rates(draw), _rates(draw)
        tests = _cells(*ours, 100, draw.random.choice((100, 200, 400))), _cells(*theirs)
        gains = [exact(f"lr_{r}", tests[0]) / exact(f"lr_{r}", tests[1]) for r in _RESULTS]
        if min(gains) > 1.2 or max(gains) < 1 / 1.2:
            break
    result, layout = draw.random.choice(_RESULTS), draw.layout()
    names = [say("quiz.choice.test", letter=letter) for letter in "AB"]
    ratios = [exact(f"lr_{result}", cells) for cells in tests]
    best = ratios.index(max(ratios) if result == "positive" else min(ratios))
    ask = say(f"quiz.likelihood.ask.{result}", recall=theirs[0], specificity=theirs[1])
    topic = "rule_in" if result == "positive" else "rule_out"
    questions: list[Question] = [_ask_ratio(r, tests[0]) for r in _RESULTS]
    questions.append(Choice(ask, topic, [[name] for name in names], best))
    solution: list[Block | str] = [
        draw.solved(tests[0], layout, names[0]),
        *(worked(key, tests[0]) for key in ("recall", "specificity")),
        *(worked_ratio(r, tests[0]) for r in _RESULTS),
        names[1],
        worked_ratio(result, tests[1]),
        say(f"quiz.likelihood.{result}", test=names[best]),
    ]
    return Parts([say("quiz.likelihood.text"), draw.table(tests[0], layout)], questions, solution)


def odds(draw: Draw) -> Parts:
    result = draw.random.choice(_RESULTS)
    while True:  # until the fractions are easy, and no step's value passes for the answer
        rates, percent = _rates(draw), draw.random.choice((5, 10, 20, 25, 30, 40, 50, 60, 75, 80))
        cells, before = _cells(*rates), Fraction(percent, 100)
        ratio = exact(f"lr_{result}", cells)
        after = odds_of(before) * ratio
        chance, misused = probability_of(after), before * ratio
        if chance.denominator <= 30 and apart([chance, after]) and apart([chance, misused]):
            break
    working = [worked_odds(before), *worked_post_test(before, ratio)]
    if (100 * ratio).denominator == 1 and draw.random.random() < 0.5:
        given = say("quiz.odds.ratio", name=term_name(f"lr_{result}"), value=operand(ratio))
    else:
        given = say("quiz.odds.rates", recall=rates[0], specificity=rates[1])
        working.insert(0, worked_ratio(result, cells))
    text = say(f"quiz.odds.{result}", percent=percent, given=given)
    return Parts([text], _ask_odds(before, ratio), [*working, say("quiz.odds.lesson")])


def _ask_odds(before: Fraction, ratio: Fraction) -> list[Question]:
    """The three steps from a pre-test probability, each with the slips that it invites."""
    prior = odds_of(before)
    after = prior * ratio
    chance = probability_of(after)
    not_odds, early = say("quiz.slips.not_odds"), say("quiz.slips.rounded_early")
    multiplied = before * ratio, say("quiz.slips.multiplied")
    wrong_odds = [multiplied, (chance, not_odds), (round(prior, 2) * round(ratio, 2), early)]
    wrong_chances = [
        multiplied,
        (after, say("quiz.slips.still_odds")),
        (1 - chance, say("quiz.slips.no_disease")),
        (probability_of(round(after, 2)), early),
    ]
    return [
        Number(say("quiz.odds.ask_before"), "odds", prior, [(before, not_odds)], "ratio"),
        Number(say("quiz.odds.ask_after"), "odds", after, wrong_odds, "ratio"),
        Number(say("quiz.odds.ask_chance"), "post_test_probability", chance, wrong_chances),
    ]


def curves(draw: Draw) -> Parts:
    while True:  # until the ROC curve bends the usual way
        recalls = sorted(draw.random.sample((40, 50, 60, 70, 80, 90), 2))
        alarms = sorted(draw.random.sample((2, 5, 10, 20, 30), 2))
        slopes = (
            Fraction(recalls[0], alarms[0]),
            Fraction(recalls[1] - recalls[0], alarms[1] - alarms[0]),
        )
        if slopes[0] > slopes[1] > Fraction(100 - recalls[1], 100 - alarms[1]):
            break
    points = list(zip("PQ", alarms, recalls, strict=True))
    point, fpr, recall = draw.random.choice(points)
    negatives = draw.random.choice((400, 900, 1900))
    even, rare = (_cells(recall, 100 - fpr, 100, count) for count in (100, negatives))
    header = [say("quiz.curves.point"), title("fpr"), title("recall")]
    table = Table.ruled(header, [[name, f"{x}%", f"{y}%"] for name, x, y in points])
    changes = [[say(f"quiz.curves.changes.{which}")] for which in _CURVES]
    changed = draw.random.choice(("pr", "neither"))
    unchanged = exact("precision", even), say("quiz.slips.before")
    chance = exact("prevalence", rare)
    diagonal = Fraction(1, 2), say("quiz.slips.diagonal")
    questions: list[Question] = [
        ask_rate("precision", even, say("quiz.curves.ask_even", point=point)),
        ask_rate(
            "precision", rare, say("quiz.curves.ask_rare", point=point, **totals(rare)), [unchanged]
        ),
        Choice(
            say(f"quiz.curves.ask_change.{changed}"), "pr_curve", changes, _CURVES.index(changed)
        ),
        Number(say("quiz.curves.ask_chance", **totals(rare)), "pr_curve", chance, [diagonal]),
    ]
    solution: list[Block | str] = []
    for cells in (even, rare):
        counts = say("quiz.curves.counts", recall=recall, fpr=fpr, **totals(cells))
        solution += [counts, draw.solved(cells, Layout()), worked("precision", cells)]
    solution += [say("quiz.curves.lesson"), worked("prevalence", rare)]
    return Parts([say("quiz.curves.text"), table], questions, solution)
