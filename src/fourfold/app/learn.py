"""The terms, the lessons and the quiz. They share one address, so the navigation returns to any."""

from functools import cache
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fourfold.app.live import chosen
from fourfold.language import InputError, say, speaking
from fourfold.language.voice import current_language
from fourfold.learn import explain, names
from fourfold.learn.kinds import KINDS
from fourfold.learn.lesson_page import Embedded, embedded
from fourfold.learn.lessons import LESSONS, lesson_of
from fourfold.learn.problems import Quiz, make_quiz, to_review
from fourfold.learn.questions import Reply, reply
from fourfold.learn.search import search

screen = Blueprint("learn", __name__)

_PROBLEMS_OF_ONE_KIND = 5


@screen.get("/learn")
def page() -> ResponseReturnValue:
    with speaking(None, form=True):
        view = chosen("view", ("terms", "lessons", "quiz"))
        if view == "quiz":
            return _quiz()
        if "lesson" in request.args:
            return _lesson(request.args["lesson"])
        if view == "lessons":
            return render_template("app/lessons.html", view=view, lessons=LESSONS)
        if "term" in request.args:
            return _term(request.args["term"])
        lang = current_language()
        terms = [
            (key, names.title(key), names.entry(key, lang)["meaning"])
            for key in search(request.args.get("q", ""))
        ]
        return render_template("app/terms.html", view="terms", terms=terms)


def _term(key: str) -> str:
    if key not in names.all_terms():
        abort(404)
    # By its own name, so that the page does not explain a key which nobody typed.
    sections = explain(names.entry(key, current_language())["name"]).sections
    return render_template("app/term.html", view="terms", sections=sections, lesson=lesson_of(key))


def _lesson(key: str) -> str:
    if key not in LESSONS:
        abort(404)
    return render_template(
        "app/lesson.html",
        view="lessons",
        lesson=_embedded(key, current_language()),
        others=[other for other in LESSONS if other != key],
    )


@cache
def _embedded(key: str, lang: str) -> Embedded:
    with speaking(lang):
        return embedded(key)


class _Marked(NamedTuple):
    """A problem's answers as they were typed, and the replies once they were handed in."""

    place: int
    typed: list[str]
    replies: list[Reply]

    @property
    def is_done(self) -> bool:
        """An answer that cannot be read is asked again, and until then nothing is given away."""
        return bool(self.replies) and all(one.right is not None for one in self.replies)


def _quiz() -> ResponseReturnValue:
    """The seed and every answer are in the address, so the server keeps nothing."""
    kind = chosen("kind", ["", *KINDS])
    try:
        quiz = make_quiz(
            count=_PROBLEMS_OF_ONE_KIND if kind else None,
            kinds=[str(1 + list(KINDS).index(kind))] if kind else [],
            seed=request.args.get("seed", type=int),
        )
    except InputError:
        abort(404)
    if request.args.get("seed") != str(quiz.seed):
        return redirect(url_for(".page", view="quiz", seed=quiz.seed, kind=kind or None))
    marked = [_marked(quiz, place) for place in range(len(quiz.problems))]
    marks = [
        (question.topic, bool(one.right))
        for problem, own in zip(quiz.problems, marked, strict=True)
        if own.is_done
        for question, one in zip(problem.questions, own.replies, strict=True)
    ]
    return render_template(
        "app/quiz.html",
        view="quiz",
        kinds=[(name, say(f"quiz.{name}.name")) for name in KINDS],
        kind=kind,
        quiz=quiz,
        at=min(max(request.args.get("at", 0, type=int), 0), len(marked)),  # the last is the score
        marked=marked,
        score=say("quiz.marks.score", right=sum(right for _, right in marks), count=len(marks)),
        is_started=bool(marks),
        review=[(key, names.title(key)) for key in to_review(marks)],
    )


def _marked(quiz: Quiz, place: int) -> _Marked:
    questions = quiz.problems[place].questions
    typed = [request.args.get(f"a{place}.{number}", "") for number in range(len(questions))]
    if str(place) not in request.args.getlist("done"):
        return _Marked(place, typed, [])
    passing = (text.strip() or "?" for text in typed)
    return _Marked(place, typed, list(map(reply, questions, passing)))
