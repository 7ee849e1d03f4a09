"""What every kind of problem is made from, and what it gives."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations
from random import Random
from typing import NamedTuple

from fourfold.base.counts import Cells
from fourfold.learn.questions import Question
from fourfold.learn.working import Layout, axis_heading, exact, named_count
from fourfold.present.document import Block, Table

ASKED = ("accuracy", "precision", "recall", "specificity", "fpr", "npv", "f1")


class Draw(NamedTuple):
    """What a problem is made from: chance, the scenario's texts, and their language."""

    random: Random
    scenario: dict[str, str]
    lang: str

    def layout(self) -> Layout:
        classes = tuple(self.random.sample(Layout().classes, 2))
        return Layout(self.random.random() < 0.5, classes)

    def heading(self, axis: str, side: str) -> str:
        return axis_heading(axis, side, self.scenario[side])

    def table(self, cells: Cells, layout: Layout, caption: str = "") -> Table:
        """The matrix as a problem shows it: in the scenario's words, with no cell named."""
        return layout.table(lambda c: f"{getattr(cells, c):,}", self.heading, caption)

    def solved(self, cells: Cells, layout: Layout, caption: str = "") -> Table:
        return layout.table(lambda c: named_count(cells, c), self.heading, caption)

    def cells(self, fit: Callable[[Cells], bool] = all, *, rare: bool = False) -> Cells:
        """Round numbers that are ``fit``. No two metrics that are asked for round alike."""
        while True:
            tp, fp, fn = (5 * self.random.randint(1, most) for most in (16, 12, 10))
            total = self.random.choice((500, 1000) if rare else (100, 150, 200, 250))
            cells = Cells(tp, fp, fn, total - tp - fp - fn)
            if plausible(cells) and fit(cells) and apart(exact(key, cells) for key in ASKED):
                return cells


def plausible(cells: Cells) -> bool:
    """Clearly better than chance, with four different counts, so that a mix-up shows."""
    tp, fp, fn, tn = cells.numbers
    return min(tp, fp, fn, tn) > 0 and tn > fp and tp * tn > 2 * fp * fn and len(set(cells)) == 4


def apart(values: Iterable[Fraction]) -> bool:
    return all(abs(a - b) > Fraction(1, 100) for a, b in combinations(values, 2))


def totals(cells: Cells) -> dict[str, int]:
    """The numbers that a text may mention."""
    tp, fp, fn, tn = cells
    margins = {"positives": tp + fn, "negatives": fp + tn, "flagged": tp + fp, "total": sum(cells)}
    return {**cells._asdict(), **margins}


class Parts(NamedTuple):
    """A problem. A string stands for a paragraph."""

    statement: list[Block | str]
    questions: list[Question]
    solution: list[Block | str]
