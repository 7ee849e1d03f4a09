"""The kinds of practice problem. Each draws numbers that can be worked by hand."""

from collections.abc import Iterable
from fractions import Fraction
from random import Random

from fourfold.analysis.sweep import Sweep
from fourfold.base.counts import CELLS, Cells
from fourfold.language import Quoted, catalogue, say, speaking
from fourfold.language.terms import term_name
from fourfold.learn.drawing import ASKED, Draw, Parts, apart, plausible, totals
from fourfold.learn.explanations import formulas
from fourfold.learn.harder_kinds import curves, likelihood, odds
from fourfold.learn.models import by_threshold
from fourfold.learn.names import aliases, title
from fourfold.learn.questions import Choice, Number, Question, ask_count, ask_rate
from fourfold.learn.working import Layout, exact, shown, worked
from fourfold.present.document import Block, Table

_PAIR = ("precision", "recall")
_ERRORS = ("fp", "fn")


def matrix(draw: Draw) -> Parts:
    layout, rare = draw.layout(), draw.random.random() < 1 / 3
    if rare:  # more false alarms than catches: worse than never flagging
        cells = draw.cells(
            lambda c: bool(c.fp > c.tp + 10 and c.tp + c.fn <= sum(c) / 10), rare=True
        )
    else:
        cells = draw.cells()
    keys = ["accuracy", "recall", "precision"] if rare else draw.random.sample(ASKED, 3)
    questions: list[Question] = [ask_rate(key, cells) for key in keys]
    solution: list[Block | str] = [draw.solved(cells, layout), *(worked(k, cells) for k in keys)]
    if rare:
        value = exact("accuracy", Cells(0, 0, cells.tp + cells.fn, cells.fp + cells.tn))
        questions.append(Number(say("quiz.matrix.baseline"), "imbalance", value))
        solution.append(say("quiz.matrix.always_negative", **totals(cells), value=shown(value)))
        solution.append(say("quiz.matrix.lesson"))
    return Parts([say("quiz.matrix.text"), draw.table(cells, layout)], questions, solution)


def choice(draw: Draw) -> Parts:
    while True:  # until each test clearly wins on one metric
        strict = draw.cells(lambda c: exact("precision", c) > 0.7 > exact("recall", c) > 0.4)
        loose = _moved(strict, 5 * draw.random.randint(2, 6), 5 * draw.random.randint(4, 10))
        precision, recall = (exact(key, loose) for key in _PAIR)
        gaps = exact("precision", strict) - precision, recall - exact("recall", strict)
        if plausible(loose) and min(*gaps, recall - precision) > 0.1:
            break
    layout, aim = draw.layout(), draw.random.choice(_PAIR)
    names = [say("quiz.choice.test", letter=letter) for letter in "AB"]
    tests = dict(zip(names, draw.random.sample([strict, loose], 2), strict=True))
    best = max(tests, key=lambda name: exact(aim, tests[name]))
    text: list[Block | str] = [say("quiz.choice.text", **totals(strict))]
    questions: list[Question] = []
    solution: list[Block | str] = []
    for name, cells in tests.items():
        text.append(draw.table(cells, layout, name))
        for key in _PAIR:
            prompt = say("quiz.choice.ask_rate", test=name, name=term_name(key))
            questions.append(ask_rate(key, cells, prompt))
        solution += [draw.solved(cells, layout, name), *(worked(key, cells) for key in _PAIR)]
    ask = say("quiz.choice.ask", purpose=draw.scenario[aim])
    questions.append(Choice(ask, "trade_off", [[name] for name in names], names.index(best)))
    return Parts(text, questions, [*solution, say(f"quiz.choice.{aim}", test=best)])


def _moved(cells: Cells, caught: int, alarms: int) -> Cells:
    """The matrix after flagging this many more positives and negatives."""
    return Cells(cells.tp + caught, cells.fp + alarms, cells.fn - caught, cells.tn - alarms)


def story(draw: Draw) -> Parts:
    cells, key, tale = draw.cells(), draw.random.choice(ASKED), draw.scenario["story"]
    order = ("tp", "fn", "fp", "tn")  # each follows from the story and those before it
    steps = [say(f"quiz.story.{c}", **totals(cells)) for c in order if f"{{{c}}}" not in tale]
    return Parts(
        [tale.format_map(totals(cells))],
        [*(ask_count(cell, cells) for cell in order), ask_rate(key, cells)],
        [*steps, draw.solved(cells, Layout()), worked(key, cells)],
    )


def threshold(draw: Draw) -> Parts:
    layout, (way, sign) = draw.layout(), draw.random.choice([("stricter", -1), ("looser", 1)])
    while True:
        before = draw.cells(lambda c: c.tp % 10 == c.fp % 10 == 0)
        tp, fp = draw.random.choices((10, 20, 30, 40, 50), k=2)
        after = _moved(before, sign * int(before.tp) * tp // 100, sign * int(before.fp) * fp // 100)
        precisions = {exact("precision", before), exact("precision", after)}
        if plausible(after) and apart([*precisions, exact("recall", after)]):
            break
    moves = [
        [word for lang in (draw.lang, "en") for word in catalogue("quiz", lang)["threshold"][move]]
        for move in ("up", "down", "same")
    ]
    questions: list[Question] = []
    solution: list[Block | str] = []
    for key in reversed(_PAIR):
        change = exact(key, after) - exact(key, before)
        move = [change > 0, change < 0, change == 0].index(True)
        ask = say("quiz.threshold.ask", name=term_name(key))
        questions.append(Choice(ask, "trade_off", moves, move))
    for when, cells in (("before", before), ("after", after)):
        solution.append(draw.solved(cells, layout, say(f"quiz.threshold.{when}")))
        solution += [worked(key, cells) for key in reversed(_PAIR)]
    unchanged = exact("precision", before), say("quiz.slips.before")
    questions.append(ask_rate("precision", after, say("quiz.threshold.ask_value"), [unchanged]))
    change_text = say(f"quiz.threshold.{way}", tp=tp, fp=fp)
    text: list[Block | str] = [say("quiz.threshold.text"), draw.table(before, layout), change_text]
    return Parts(text, questions, [*solution, say("quiz.threshold.lesson")])


def _ranked_cases(random: Random) -> tuple[list[float], list[float]]:
    """Positives' and negatives' scores, mostly in the right order, with one tie between them."""
    while True:
        count, others = random.choice([(3, 3), (3, 4), (4, 3), (2, 4), (4, 2)])
        tie, *rest = (tenths / 10 for tenths in random.sample(range(1, 10), count + others - 1))
        positives, negatives = [tie, *rest[: count - 1]], [tie, *rest[count - 1 :]]
        wins = sum(p > n for p in positives for n in negatives)
        if 2 * wins > count * others and min(rest) < tie < max(rest):
            return sorted(positives, reverse=True), sorted(negatives, reverse=True)


def roc(draw: Draw) -> Parts:
    positives, negatives = _ranked_cases(draw.random)
    (tie,) = set(positives) & set(negatives)
    wins = sum(p > n for p in positives for n in negatives)
    sweep = Sweep.from_scores([1] * len(positives) + [0] * len(negatives), positives + negatives)
    pairs, axes = len(positives) * len(negatives), ("fpr", "recall")
    area = Fraction(sweep.roc_auc).limit_denominator(2 * pairs)  # a whole number of half pairs
    at, above = sweep.at(tie).cells, sweep.at(tie + 0.05).cells
    questions: list[Question] = []
    for key in axes:
        prompt = say("quiz.roc.ask_rate", threshold=tie, name=term_name(key))
        questions.append(ask_rate(key, at, prompt, [(exact(key, above), say("quiz.slips.strict"))]))
    half = Fraction(1, 2 * pairs)
    slips = {"tie_lost": area - half, "tie_won": area + half, "reversed": 1 - area}
    known = [(value, say(f"quiz.slips.{slip}")) for slip, value in slips.items()]
    questions.append(
        Number(say("quiz.ask.rate", name=term_name("roc_auc")), "roc_auc", area, known)
    )
    classes = {"positive": positives, "negative": negatives}
    rows = [[draw.scenario[side], ", ".join(map(str, scores))] for side, scores in classes.items()]
    given = Table.ruled([say("quiz.roc.actual"), say("quiz.roc.score")], rows)
    points = by_threshold(sweep, sorted({*positives, *negatives}, reverse=True), axes)
    counts = {**totals(at), "pairs": pairs, "wins": wins, "value": shown(area)}
    ending = (say(f"quiz.roc.{step}", **counts) for step in ("pairs", "area"))
    text = say("quiz.roc.text", **counts)
    return Parts([text, given], questions, [say("quiz.roc.points"), points, *ending])


def prevalence(draw: Draw) -> Parts:
    while True:
        recall = draw.random.choice((60, 70, 75, 80, 90, 95))
        specificity = draw.random.choice((80, 90, 95, 96, 98, 99))
        share = draw.random.choice((1, 2, 4, 5, 10, 20))
        # With 100 × 100 cases, a percentage of a percentage is a whole number.
        tp, tn = share * recall, (100 - share) * specificity
        cells = Cells(tp, 100 * (100 - share) - tn, 100 * share - tp, tn)
        if apart(exact(key, cells) for key in (*_PAIR, "specificity", "fnr", "fpr")):
            break
    rates = {"recall": recall, "specificity": specificity, "prevalence": share}
    keys = draw.random.choice(("fnr", "fpr")), "precision"
    counts = say("quiz.prevalence.counts", **rates, **totals(cells))
    working = (worked(key, cells) for key in keys)
    return Parts(
        [say("quiz.prevalence.text", **rates)],
        [ask_rate(key, cells) for key in keys],
        [counts, draw.solved(cells, Layout()), *working, say("quiz.prevalence.lesson")],
    )


@speaking(None, "ml")  # in medical words, "also called sensitivity" would answer itself
def terms(draw: Draw) -> Parts:
    def pick(question: str, topic: str, wordings: dict[str, str]) -> Choice:
        keys = draw.random.sample(list(wordings), len(wordings))
        return Choice(question, topic, [[wordings[key]] for key in keys], keys.index(topic))

    def named(keys: Iterable[str]) -> dict[str, str]:
        return {key: str(term_name(key)) for key in keys}

    metrics = draw.random.sample((*_PAIR, "specificity", "fpr", "fnr"), 4)
    key, cell, error = metrics[0], draw.random.choice(CELLS), draw.random.choice(_ERRORS)
    # An abbreviation would give its answer away.
    names = [item for item in aliases(key, draw.lang).items() if not item[0].isupper()]
    alias, field = names[int(draw.random.random() * len(names))]
    type_of = {field: name for name, field in aliases(error, draw.lang).items()}["statistics"]
    events = {wrong: draw.scenario[wrong] for wrong in _ERRORS}
    questions: list[Question] = [
        pick(say("quiz.terms.ask_alias", alias=Quoted(alias)), key, named(metrics)),
        pick(say("quiz.terms.ask_cell", event=draw.scenario[cell]), cell, named(CELLS)),
        pick(say("quiz.terms.ask_error", error=type_of), error, events),
    ]
    usage = {"field": say(f"explain.fields.{field}"), "alias": Quoted(alias)}
    solution: list[Block | str] = [
        say("quiz.terms.alias", name=term_name(key), **usage),
        *formulas(key, draw.lang),
        say("explain.page.labelled", label=title(cell), text=say(f"explain.{cell}.meaning")),
        say("quiz.terms.errors"),
    ]
    return Parts([], questions, solution)


_BASIC = (matrix, choice, story, threshold, roc, prevalence, terms)
KINDS = {kind.__name__: kind for kind in (*_BASIC, likelihood, odds, curves)}
# These build on the others, and so are asked after them.
HARDER = tuple(KINDS)[len(_BASIC) :]
