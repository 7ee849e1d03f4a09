"""The worked example of a term: a matrix, and the arithmetic on its four counts."""

from collections.abc import Iterator
from fractions import Fraction

from fourfold.base.counts import Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.spelling import roles_of
from fourfold.language import say, speaking
from fourfold.language.terms import term_name
from fourfold.language.voice import current_terms
from fourfold.learn.names import name_of
from fourfold.learn.working import (
    Layout,
    decimal,
    equation,
    exact,
    named_count,
    operand,
    shown,
    worked,
    worked_odds,
    worked_post_test,
)
from fourfold.present.document import Block, Section, Text
from fourfold.present.four_cells import style_of

EXAMPLE = Cells(tp=50, fp=10, fn=25, tn=75)
_RARE_POSITIVES = Cells(tp=10, fp=30, fn=15, tn=945)
_PATIENTS = Cells(tp=90, fp=80, fn=10, tn=320)

# The rates that a metric is built from, which are marked on the matrix in its place.
_PARTS = {
    "balanced_accuracy": ("recall", "specificity"),
    "youden": ("recall", "fpr"),
    "lr_positive": ("recall", "fpr"),
    "lr_negative": ("fnr", "specificity"),
}
# The metrics that are worked through on the way to a term.
_LEADING_TO = {
    **_PARTS,
    **dict.fromkeys(("f1", "f0_5", "f2", "trade_off", "pr_curve"), ("precision", "recall")),
    **dict.fromkeys(("tp", "threshold"), ("precision", "recall")),
    "fp": ("fpr",),
    "fn": ("fnr",),
    "tn": ("specificity",),
    "positive": ("prevalence", "predicted_positive_rate"),
    "negative": ("specificity", "npv"),
    "confusion_matrix": ("accuracy", "precision", "recall", "specificity", "fpr", "npv", "f1"),
    "roc_curve": ("fpr", "recall"),
    "imbalance": ("prevalence", "precision", "recall", "balanced_accuracy", "accuracy"),
    "confidence_interval": ("recall",),
    "hypothesis_test": ("fpr", "fnr", "recall"),
    "harmonic_mean": ("precision", "recall"),
    "f_beta": ("precision", "recall", "f0_5", "f1", "f2"),
    "odds": ("prevalence",),
    "post_test_probability": ("prevalence", "lr_positive", "lr_negative"),
    "bayes": ("recall", "specificity", "prevalence"),
    "rule_out": ("recall", "specificity", "prevalence", "lr_negative"),
    "rule_in": ("recall", "specificity", "prevalence", "lr_positive"),
    "ppa": ("recall",),
    "npa": ("specificity",),
}
# The test results whose post-test probability a term works out.
_RESULTS = {
    "odds": (),
    "post_test_probability": ("positive", "negative"),
    "rule_out": ("negative",),
    "rule_in": ("positive",),
}
_VOCABULARY = {
    **dict.fromkeys((*_RESULTS, "bayes"), "medical"),
    **dict.fromkeys(("ppa", "npa"), "agreement"),
}


def uses_counts(key: str) -> bool:
    return key in COUNT_METRICS or key in _LEADING_TO


def example(key: str, cells: Cells | None) -> list[Block]:
    """On the user's counts, or else on ones that suit the term."""
    usual = _PATIENTS if key in _VOCABULARY else _RARE_POSITIVES if key == "imbalance" else EXAMPLE
    with speaking(None, _VOCABULARY.get(key)):
        return list(_example(key, cells or usual))


def hypothesis_grid() -> Section:
    """The matrix of a hypothesis test, with the names that three fields give to its cells."""
    grid = Layout().table(
        lambda cell: Text(say(f"explain.grid.{cell}"), style_of(cell)),
        lambda axis, side: say(f"explain.grid.{axis}.{side}"),
    )
    return Section.of(grid, say("explain.grid.reading"), heading=say("explain.grid.title"))


def _example(key: str, cells: Cells) -> Iterator[Block]:
    metrics = [*_LEADING_TO.get(key, ()), *([key] if key in COUNT_METRICS else [])]
    yield Layout().table(lambda cell: _marked(key, cells, cell))
    yield from (Text(worked(metric, cells)) for metric in metrics)
    try:
        yield from map(Text, _further_steps(key, cells))
    except ZeroDivisionError:
        yield Text(say("explain.working.zero"))
    if key == "confidence_interval" and cells.tp + cells.fn:
        from fourfold.stats.proportions import Proportion, z_of  # slow to import

        limits = Proportion(cells.tp, cells.fn).wilson_limits(z_of(0.025))
        low, high = (decimal(float(limit)) for limit in limits)
        yield Text(say("explain.page.interval", name=term_name("recall"), low=low, high=high))
    if "accuracy" in metrics and cells.total():
        share = exact("prevalence", cells)
        answer, score = ("positive", share) if share > Fraction(1, 2) else ("negative", 1 - share)
        if score >= exact("accuracy", cells):
            note = say("explain.page.baseline", answer=term_name(answer), value=decimal(score))
            yield Text(note, "wrong")


def _further_steps(key: str, cells: Cells) -> Iterator[str]:
    """The working of an idea, after that of the metrics which lead to it."""
    if key == "hypothesis_test":
        yield say("explain.working.as_tests")
    if key == "harmonic_mean":
        a, b = exact("precision", cells), exact("recall", cells)
        x, y = operand(a), operand(b)
        yield equation(
            f"{say('explain.working.ordinary_mean')} = ({x} + {y}) / 2", shown((a + b) / 2)
        )
        yield equation(f"{name_of(key)} = 2 × {x} × {y} / ({x} + {y})", shown(2 * a * b / (a + b)))
    if key == "bayes":
        recall, specificity, share = (operand(exact(rate, cells)) for rate in _LEADING_TO[key])
        formula = f"{recall} × {share} / ({recall} × {share} + (1 - {specificity}) × (1 - {share}))"
        yield equation(str(term_name("precision")), formula, shown(exact("precision", cells)))
    if key in _RESULTS:
        before = exact("prevalence", cells)
        yield worked_odds(before)
        for result in _RESULTS[key]:
            yield say(f"explain.working.after.{result}")
            try:
                yield from worked_post_test(before, exact(f"lr_{result}", cells))
            except ZeroDivisionError:  # an infinite ratio, where the counts still give the answer
                after = exact("precision" if result == "positive" else "false_omission_rate", cells)
                yield equation(str(name_of("post_test_probability")), shown(after))


def _marked(key: str, cells: Cells, cell: str) -> Text:
    """A cell of the example, with its place in the formula."""
    count = named_count(cells, cell)
    if current_terms() == "agreement":
        return Text(count)
    if key not in COUNT_METRICS:
        return Text(f"{count}\n{term_name(cell)}", "correct" if cell == key else "")
    for part in _PARTS.get(key, (key,)):
        roles = roles_of(COUNT_METRICS[part])
        above, below = (cell in roles.get(side, ()) for side in ("numerator", "denominator"))
        if above or below:
            role = "both" if above and below else "numerator" if above else "denominator"
            lines = [count, *([] if part == key else [f"{term_name(part)}:"])]
            text = "\n".join([*lines, say(f"explain.matrix.{role}")])
            return Text(text, "correct" if above else "title")
    return Text(count, "aside")
