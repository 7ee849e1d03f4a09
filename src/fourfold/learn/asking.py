"""Asking a quiz in the terminal."""

import sys
from contextlib import suppress

from rich.console import Console

from fourfold.language import say, speaking
from fourfold.language.text import fold
from fourfold.learn.names import command_for
from fourfold.learn.problems import Quiz
from fourfold.learn.questions import Question
from fourfold.learn.working import INDENT
from fourfold.present.document import Section, Style, Text
from fourfold.present.renderers.terminal import render

_MOST_TO_REVIEW = 5


def ask(quiz: Quiz, screen: Console) -> None:
    """Ask and mark every question. However the quiz ends, it ends with the score."""
    marks: list[tuple[str, bool]] = []
    with speaking(quiz.lang):
        with suppress(EOFError, KeyboardInterrupt):
            screen.print(render([Section.of(say("quiz.rule"), say("quiz.keys"))]))
            for problem in quiz.problems:
                screen.print("", render([problem.statement], INDENT))
                for number, question in enumerate(problem.questions, 1):
                    prompt = f"{number}. {question.prompt}".replace("\n", "\n   ")
                    screen.print("", render([Section.of(prompt)], INDENT))
                    marks.append((question.topic, _answered(question, screen)))
                solution = Section(say("quiz.solution"), problem.solution.blocks)
                screen.print("", render([solution], INDENT))
        screen.print("", render([_summary(marks)], INDENT))
        screen.print(say("quiz.repeat", command=quiz.command), soft_wrap=True)


def _answered(question: Question, screen: Console) -> bool:
    def tell(text: str, style: Style = "") -> None:
        screen.print(render([Section.of(Text(text, style))], INDENT))

    while (text := _typed(screen)) != "?":
        mark = question.mark(text)
        if mark is None:
            tell(say(f"quiz.reading.{question.form}"))
        elif mark.right:
            tell(say("quiz.marks.right"), "correct")
            return True
        else:
            tell(f"{say('quiz.marks.wrong', answer=question.told)}\n{mark.slip}".strip(), "wrong")
            return False
    tell(say("quiz.marks.passed", answer=question.told))
    return False


def _typed(screen: Console) -> str:
    line = b""
    try:
        screen.print("  > ", end="")
        # Bytes, so that one stray byte spoils one answer and not all that were piped in with it.
        line = sys.stdin.buffer.readline() if sys.stdin else b""
    finally:
        if not (line.endswith(b"\n") and sys.stdin.isatty()):
            screen.print()  # no Enter was echoed
    if not line or (text := fold(line.decode(sys.stdin.encoding, "replace"))) == "q":
        raise EOFError
    return text


def _summary(marks: list[tuple[str, bool]]) -> Section:
    if not marks:
        return Section.of(heading=say("quiz.marks.unanswered"))
    missed = [topic for topic, right in marks if not right]
    topics = sorted(dict.fromkeys(missed), key=missed.count, reverse=True)[:_MOST_TO_REVIEW]
    advice = say("quiz.marks.review" if missed else "quiz.marks.all_right")
    score = say("quiz.marks.score", right=len(marks) - len(missed), count=len(marks))
    return Section.of(advice, *map(command_for, topics), heading=score)
