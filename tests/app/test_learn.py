import html
import re

import pytest
from playwright.sync_api import expect

from fourfold.language import LANGUAGES
from fourfold.learn.kinds import KINDS
from fourfold.learn.lessons import LESSONS
from fourfold.learn.names import all_terms
from fourfold.learn.problems import make_quiz


def test_searching_for_a_term(page):
    page.goto("learn")
    expect(page.locator(".terms li")).to_have_count(len(all_terms()))
    page.get_by_label("Search").fill("<b>nothing")
    expect(page.get_by_role("status")).to_have_text("Terms found: 0")
    page.get_by_label("Search").fill("感度")
    expect(page.locator(".terms a").first).to_have_text("Recall")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("recall = TP / (TP + FN)")
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("感度")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_term_has_a_page_without_a_command(client, lang):
    pages = {key: client(f"learn?term={key}", lang=lang) for key in all_terms()}
    assert {response.status_code for response in pages.values()} == {200}
    commands = re.compile(r"(?<![-\w])--[a-z]|fourfold (?!table)[a-z]+")
    assert [key for key, one in pages.items() if commands.search(one.text)] == []
    assert client("learn?term=none", lang=lang).status_code == 404


def test_a_lesson_from_its_term_to_its_quiz(page):
    page.goto("learn?term=roc_auc")
    page.get_by_role("link", name="Lesson: The ROC curve").click()
    expect(page.locator("#part-what .plot svg").first).to_be_visible()
    before = page.locator("#explorer").inner_text()
    page.locator("#explorer").get_by_role("slider").first.press("End")
    expect(page.locator("#explorer")).not_to_have_text(before, use_inner_text=True)
    page.locator("section:last-child .button").first.click()
    expect(page.get_by_text("Problem 1 of 5")).to_be_visible()


def test_every_lesson_is_listed_and_has_no_command(client):
    listed = re.findall(r'href="([^"]*lesson=\w+)"', client("learn?view=lessons", lang="ja").text)
    assert len(listed) == len(LESSONS)
    for address in listed:
        response = client(address)
        assert (response.status_code, "fourfold quiz" in response.text) == (200, False)
    assert client("learn?lesson=none").status_code == 404


def test_a_quiz_is_marked_and_survives_reload_and_back(page):
    problem = make_quiz(count=5, kinds=["1"], seed=7).problems[0]
    page.goto(f"learn?view=quiz&seed=7&kind={problem.kind}")
    fields = [page.locator(f'[name="a0.{n}"]') for n in range(len(problem.questions))]
    for field, question in zip(fields, problem.questions, strict=True):
        field.fill(question.answer)
    fields[0].fill("<b>half")
    page.reload()
    fields[0].press("Enter")
    expect(page.locator(".reply")).to_contain_text("That does not read as")
    expect(page.get_by_text("Solution")).to_have_count(0)
    expect(fields[0]).to_be_focused()
    fields[0].fill("0")
    fields[0].press("Enter")
    expect(page.locator(".reply").first).to_contain_text("Not quite")
    expect(page.locator(".reply.right")).to_have_count(len(fields) - 1)
    expect(page.get_by_role("heading", name="Solution")).to_be_visible()

    page.get_by_role("button", name="Next problem").click()
    expect(page.get_by_text("Problem 2 of 5")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="日本語").click()
    expect(page.locator(".reply.right")).to_have_count(len(fields) - 1)
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_whole_quiz_by_its_buttons(page):
    quiz, right, count = make_quiz(count=5, kinds=["choice"], seed=3), 0, 0
    page.goto("learn?view=quiz&seed=3&kind=choice&done=0&at=0")  # the first was passed
    for place, problem in enumerate(quiz.problems):
        for number, question in enumerate(problem.questions if place > 1 else ()):
            field = f'[name="a{place}.{number}"]'
            if question.form == "choice":
                page.locator(f'{field}[value="{question.answer}"]').check()
            else:
                page.locator(field).fill(question.answer)
            right += 1
        count += len(problem.questions)
        if place:
            page.get_by_role("button", name="Mark my" if place > 1 else "Show the").click()
        page.locator("button[name=at]").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(f"Score: {right} out of {count}")
    page.locator("ol a").first.click()
    assert page.url.partition("term=")[2] in {
        question.topic for problem in quiz.problems[:2] for question in problem.questions
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_quiz_gets_a_seed_and_hides_its_solution(client, kind):
    address = client(f"learn?view=quiz&kind={kind}").location
    assert "seed=" in address
    hidden, shown = (html.unescape(client(address + more).text) for more in ("", "&done=0"))
    assert ("The answer is" in hidden, "The answer is" in shown) == (False, True)
