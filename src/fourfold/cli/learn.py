"""``fourfold explain`` and ``fourfold quiz``."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fourfold.cli.evaluating import Lang
from fourfold.cli.shared import help_text, needs_ascii, option, running
from fourfold.language import InputError, Option, Quoted, say


def explain(
    term: Annotated[
        list[str] | None,
        typer.Argument(help=help_text("explain.help.term"), metavar="TERM", show_default=False),
    ] = None,
    tp: Annotated[int | None, option("--tp", "explain.help.tp", metavar="N")] = None,
    fp: Annotated[int | None, option("--fp", "explain.help.fp", metavar="N")] = None,
    fn: Annotated[int | None, option("--fn", "explain.help.fn", metavar="N")] = None,
    tn: Annotated[int | None, option("--tn", "explain.help.tn", metavar="N")] = None,
    report: Annotated[
        Path | None, option("--report", "explain.help.report", metavar="FILE")
    ] = None,
    lang: Lang = None,
) -> None:
    from fourfold.learn import explanations, lessons, names
    from fourfold.present.console import console

    with running(lang):
        page = explanations.explain(" ".join(term) if term else None, tp=tp, fp=fp, fn=fn, tn=tn)
        lesson = lessons.lesson_of(page.key)
        if report is not None:
            if lesson is None:
                raise InputError("explain.errors.no_lesson", option=Option("report"))
            lessons.save_lesson(lesson, report)
        console().print(page)
        if report is not None:
            typer.echo(say("explain.page.saved", path=Quoted(report)), err=True)
            if tp is not None:
                typer.echo(say("explain.page.own_counts", option=Option("report")), err=True)
        elif lesson:
            hint = say("explain.page.lesson", command=names.command_for(lesson))
            console().print(f"\n{hint}", soft_wrap=True)


def quiz(
    count: Annotated[int | None, option("--count", "quiz.help.count", metavar="N")] = None,
    kind: Annotated[list[str] | None, option("--kind", "quiz.help.kind", metavar="KIND")] = None,
    seed: Annotated[int | None, option("--seed", "quiz.help.seed", metavar="N")] = None,
    worksheet: Annotated[
        Path | None, option("--worksheet", "quiz.help.worksheet", metavar="FILE.html")
    ] = None,
    as_json: Annotated[bool, option("--json", "quiz.help.json")] = False,
    lang: Lang = None,
) -> None:
    from fourfold.learn.asking import ask
    from fourfold.learn.problems import make_quiz
    from fourfold.present.console import console

    with running(lang):
        drawn = make_quiz(count=count, kinds=kind or (), seed=seed)
        if worksheet is not None:
            drawn.save_worksheet(worksheet)
            typer.echo(say("quiz.saved", path=Quoted(worksheet)), err=True)
            typer.echo(say("quiz.repeat", command=drawn.command), err=True)
        if as_json:
            typer.echo(json.dumps(drawn.to_dict(), ensure_ascii=needs_ascii(), indent=2))
        elif worksheet is None:
            ask(drawn, console())
