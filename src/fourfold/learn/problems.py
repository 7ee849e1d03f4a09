"""A set of practice problems: drawing it, and writing it out for a class."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from fourfold.base.checks import checked_whole
from fourfold.language import LANGUAGES, InputError, Listing, Quoted, catalogue, say, speaking
from fourfold.language.text import fold
from fourfold.language.voice import wording
from fourfold.learn.drawing import Draw
from fourfold.learn.kinds import HARDER, KINDS
from fourfold.learn.names import command_for
from fourfold.learn.questions import Question
from fourfold.present.console import plain_text
from fourfold.present.document import Section, Text
from fourfold.present.renderers import terminal
from fourfold.present.saving import replacing

_MOST_PROBLEMS, _LARGEST_SEED = 1000, 2**64 - 1
_MOST_TO_REVIEW = 5


@dataclass(frozen=True)
class Problem:
    kind: str
    statement: Section
    questions: tuple[Question, ...]
    solution: Section


@dataclass(frozen=True)
class Quiz:
    """Problems in one language, and the command that gives the same ones again."""

    problems: tuple[Problem, ...]
    seed: int
    lang: str
    command: str

    def to_dict(self) -> dict[str, object]:
        """An answer is an exact fraction, a count or a choice's letter, as text."""
        problems = [
            {
                "kind": problem.kind,
                "text": _as_text(problem.statement),
                "questions": [{"prompt": q.prompt, "answer": q.answer} for q in problem.questions],
                "solution": _as_text(problem.solution),
            }
            for problem in self.problems
        ]
        return {"problems": problems, "seed": self.seed}

    def save_worksheet(self, path: str | os.PathLike[str]) -> None:
        """Write a page to print, with the solutions on sheets of their own."""
        from fourfold.present.renderers import html  # slow to import

        with speaking(self.lang):
            if Path(path).suffix.lower() not in (".html", ".htm"):
                raise InputError("quiz.not_html", path=Quoted(path))
            with replacing(path) as file:
                file.write(html.fill("worksheet.html", quiz=self).encode())


def make_quiz(
    *,
    count: int | None = None,
    kinds: Sequence[str] = (),
    seed: int | None = None,
    lang: str | None = None,
) -> Quiz:
    """Draw problems, fresh ones unless there is a seed. A seed gives the same in any language.

    >>> [problem.kind for problem in make_quiz(count=2, kinds=["5"]).problems]
    ['roc', 'roc']
    """
    with speaking(lang) as spoken:
        count = checked_whole("count", len(KINDS) if count is None else count, 1, _MOST_PROBLEMS)
        seed = Random().randrange(10**6) if seed is None else seed
        seed = checked_whole("seed", seed, 0, _LARGEST_SEED)
        chosen = list(dict.fromkeys(map(_kind, kinds)))
        random, problems = Random(seed), []
        harder = [kind for kind in chosen or KINDS if kind in HARDER]
        basic = [kind for kind in chosen or KINDS if kind not in HARDER]
        next_kind = _rounds(random, basic, harder)
        next_scenario = _rounds(random, catalogue("quiz", spoken)["scenarios"])
        for number in range(1, count + 1):
            kind = next(next_kind)
            scenario = _scenario(kind, next_scenario, spoken)
            with speaking(None, scenario.get("terms", "ml")):
                parts = KINDS[kind](Draw(random, scenario, spoken))
                heading = say(
                    "quiz.heading", number=number, count=count, kind=say(f"quiz.{kind}.name")
                )
            statement = Section.of(scenario["intro"], *parts.statement, heading=heading)
            solution = Section.of(*parts.solution)
            problems.append(Problem(kind, statement, tuple(parts.questions), solution))
    options = [f"--seed {seed}", *(f"--kind {kind}" for kind in chosen)]
    options += [f"--count {count}"] * (count != len(KINDS))
    return Quiz(tuple(problems), seed, spoken, f"fourfold quiz {' '.join(options)} --lang {spoken}")


def to_review(marks: Sequence[tuple[str, bool]]) -> list[str]:
    """From each question's topic and whether it was answered right: the most missed topics."""
    missed = Counter(topic for topic, right in marks if not right)
    return [topic for topic, _ in missed.most_common(_MOST_TO_REVIEW)]


def summary(marks: Sequence[tuple[str, bool]]) -> Section:
    """The score, and the commands that explain what was missed."""
    if not marks:
        return Section.of(heading=say("quiz.marks.unanswered"))
    topics = to_review(marks)
    advice = say("quiz.marks.review" if topics else "quiz.marks.all_right")
    score = say("quiz.marks.score", right=sum(right for _, right in marks), count=len(marks))
    return Section.of(advice, *map(command_for, topics), heading=score)


def _kind(name: str) -> str:
    """The kind with this number, or this name in any language."""
    for number, kind in enumerate(KINDS, 1):
        texts = [catalogue("quiz", lang)[kind] for lang in LANGUAGES]
        names = [str(number), *(word for text in texts for word in (text["name"], *text["words"]))]
        if fold(name) in map(fold, names):
            return kind
    usual = Listing([wording("quiz")[kind]["words"][0] for kind in KINDS], len(KINDS))
    raise InputError("quiz.no_such_kind", found=Quoted(name), names=usual, count=len(KINDS))


def _scenario(kind: str, names: Iterator[str], lang: str) -> dict[str, str]:
    """The next scenario that suits the kind."""
    texts = catalogue("quiz", lang)
    if kind in ("likelihood", "odds"):
        return dict(texts["diagnosis"])
    scenario = texts["scenarios"][next(names)]
    # These two ask about machine learning's words, which a problem about patients would not use.
    if kind in ("terms", "curves") and scenario.get("terms") == "medical":
        scenario = texts["scenarios"]["spam"]
    return dict(scenario)


def _rounds(random: Random, *groups: Iterable[str]) -> Iterator[str]:
    """Rounds of each group in turn, shuffled, so that nothing comes twice before all has once."""
    pools = list(map(sorted, groups))
    while True:
        for pool in pools:
            yield from random.sample(pool, len(pool))


def _as_text(section: Section) -> str:
    """Text to paste elsewhere, so paragraphs are left unwrapped."""
    return "\n".join(
        block.text if isinstance(block, Text) else plain_text(terminal.render([Section.of(block)]))
        for block in section.blocks
    )
