"""Asking a quiz in the terminal."""

import sys
from contextlib import suppress

from rich.console import Console

from fourfold.language import say, speaking
from fourfold.language.text import fold
from fourfold.learn.problems import Quiz, summary
from fourfold.learn.questions import Question, reply
from fourfold.learn.working import INDENT
from fourfold.present.document import Section, Style, Text
from fourfold.present.renderers.terminal import render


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
        screen.print("", render([summary(marks)], INDENT))
        screen.print(say("quiz.repeat", command=quiz.command), soft_wrap=True)


def _answered(question: Question, screen: Console) -> bool:
    while True:
        typed = _typed(screen)
        right, text = reply(question, typed)
        style: Style = "" if right is None or typed == "?" else "correct" if right else "wrong"
        screen.print(render([Section.of(Text(text, style))], INDENT))
        if right is not None:
            return right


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
