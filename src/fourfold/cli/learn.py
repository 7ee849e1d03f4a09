"""``fourfold explain`` and ``fourfold quiz``."""

from collections.abc import Sequence
from pathlib import Path

import click

from fourfold.cli.shared import print_json
from fourfold.language import InputError, Option, Quoted, say


def explain(
    term: list[str],
    *,
    tp: int | None = None,
    fp: int | None = None,
    fn: int | None = None,
    tn: int | None = None,
    report: Path | None = None,
) -> None:
    from fourfold.learn import explanations, lessons, names
    from fourfold.present.console import console

    page = explanations.explain(" ".join(term) if term else None, tp=tp, fp=fp, fn=fn, tn=tn)
    lesson = lessons.lesson_of(page.key)
    if report is not None:
        if lesson is None:
            raise InputError("explain.errors.no_lesson", option=Option("report"))
        lessons.save_lesson(lesson, report)
    console().print(page)
    if report is not None:
        click.echo(say("explain.page.saved", path=Quoted(report)), err=True)
        if tp is not None:
            click.echo(say("explain.page.own_counts", option=Option("report")), err=True)
    elif lesson:
        hint = say("explain.page.lesson", command=names.lesson_command(lesson))
        console().print(f"\n{hint}", soft_wrap=True)


def quiz(
    *,
    count: int | None = None,
    kind: Sequence[str] = (),
    seed: int | None = None,
    worksheet: Path | None = None,
    as_json: bool = False,
) -> None:
    from fourfold.learn.asking import ask
    from fourfold.learn.problems import make_quiz
    from fourfold.present.console import console

    drawn = make_quiz(count=count, kinds=kind, seed=seed)
    if worksheet is not None:
        drawn.save_worksheet(worksheet)
        click.echo(say("quiz.saved", path=Quoted(worksheet)), err=True)
        click.echo(say("quiz.repeat", command=drawn.command), err=True)
    if as_json:
        print_json(drawn.to_dict())
    elif worksheet is None:
        ask(drawn, console())
