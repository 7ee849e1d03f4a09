"""Each problem is solved again from its printed text, without the product's formulas."""

import re
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from bs4 import BeautifulSoup

from fourfold.language import InputError, catalogue, speaking
from fourfold.learn.kinds import KINDS
from fourfold.learn.problems import make_quiz

SCENARIOS = catalogue("quiz", "en")["scenarios"].values()
DIAGNOSIS = catalogue("quiz", "en")["diagnosis"]
ML_WORDS = {"sensitivity": "recall", "positive predictive value": "precision", "PPV": "precision"}
MEDICAL_HEADINGS = {
    "Disease present": "Actual: ill",
    "Disease absent": "Actual: healthy",
    "Test positive": "Predicted: ill",
    "Test negative": "Predicted: healthy",
}
SYNONYMS = {
    "precision": ["positive predictive value"],
    "recall": ["sensitivity", "true positive rate", "hit rate", "power"],
    "specificity": ["true negative rate"],
    "false positive rate": ["false alarm rate", "fall-out", "type I error rate", "α"],
    "false negative rate": ["miss rate", "type II error rate", "β"],
}
CELL_NAMES = {
    "tp": "true positive",
    "fp": "false positive",
    "fn": "false negative",
    "tn": "true negative",
}


@cache
def quizzes(kind, lang="en"):
    return [make_quiz(count=2, kinds=[kind], seed=seed, lang=lang) for seed in range(60)]


@cache
def printed(kind):
    return [problem for quiz in quizzes(kind) for problem in quiz.to_dict()["problems"]]


def rates(tp, fp, fn, tn):
    precision, recall = Fraction(tp, tp + fp), Fraction(tp, tp + fn)
    return {
        "accuracy": Fraction(tp + tn, tp + fp + fn + tn),
        "precision": precision,
        "recall": recall,
        "specificity": Fraction(tn, tn + fp),
        "false positive rate": Fraction(fp, tn + fp),
        "false negative rate": 1 - recall,
        "negative predictive value": Fraction(tn, tn + fn),
        "F1": 2 / (1 / precision + 1 / recall),
    }


def table_rows(text):
    return [[c.strip() for c in line.split("│")[1:-1]] for line in text.split("\n") if "│" in line]


def matrices(text, scenario):
    rows = table_rows(text)
    for head, *body in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        cells = {}
        for row, column in product(body, (1, 2)):
            classes = dict(MEDICAL_HEADINGS.get(x, x).split(": ") for x in (row[0], head[column]))
            truth = "t" if classes["Actual"] == classes["Predicted"] else "f"
            cells[truth + "np"[classes["Predicted"] == scenario["positive"]]] = int(row[column])
        yield cells


def asked(prompt, values):
    name = re.search(r"hat is the (.+?)(\?| of | after )", prompt)[1]
    return values[ML_WORDS.get(name, name)]


def letter(prompt, wording):
    (found,) = re.findall(rf"^\((\w)\) {re.escape(wording)}$", prompt, re.MULTILINE)
    return found


def solve_matrix(text, prompts, scenario):
    (cells,) = matrices(text, scenario)
    never = Fraction(cells["fp"] + cells["tn"], sum(cells.values()))
    if "would you get" in prompts[-1]:
        assert never > rates(**cells)["accuracy"] > 0.75
    return [never if "would you get" in p else asked(p, rates(**cells)) for p in prompts]


def solve_choice(text, prompts, scenario):
    a, b = (rates(**cells) for cells in matrices(text, scenario))
    assert (a["recall"] - b["recall"]) * (a["precision"] - b["precision"]) < -0.01
    (aim,) = (aim for aim in ("precision", "recall") if scenario[aim] in prompts[-1])
    values = [asked(prompt, a if "Test A" in prompt else b) for prompt in prompts[:-1]]
    return [*values, letter(prompts[-1], "Test A" if a[aim] > b[aim] else "Test B")]


def solve_story(text, prompts, scenario):
    pattern = re.sub(r"{(\w+)}", r"(?P<\1>\\d+)", scenario["story"])
    told = {name: int(count) for name, count in re.search(pattern, text).groupdict().items()}
    tp = told.get("tp") or told["positives"] - told["fn"]
    fp = told.get("fp") or told["flagged"] - tp
    negatives = told["total"] - told["positives"]
    cells = {"tp": tp, "fp": fp, "fn": told["positives"] - tp, "tn": negatives - fp}
    counts = [cells[re.search(r"\((\w\w)\)", prompt)[1].lower()] for prompt in prompts[:-1]]
    return [*counts, asked(prompts[-1], rates(**cells))]


def solve_threshold(text, prompts, scenario):
    (cells,) = matrices(text, scenario)
    after = dict(cells)
    for cell, other in (("tp", "fn"), ("fp", "tn")):
        way, percent = re.search(rf"{cell.upper()} (\w+) by (\d+)%", text).groups()
        assert way == ("falls" if "stricter" in text else "rises")
        change = Fraction(int(percent), 100) * cells[cell] * (1 if way == "rises" else -1)
        after[cell], after[other] = cells[cell] + change, cells[other] - change
    assert all(count > 0 and count % 1 == 0 for count in after.values())
    old, new, answers = rates(**cells), rates(**after), []
    for prompt in prompts[:2]:
        name = re.match(r"What happens to (.+)\?", prompt)[1]
        key = ML_WORDS.get(name, name)
        move = "stays the same" if new[key] == old[key] else "falls"
        answers.append(letter(prompt, "it rises" if new[key] > old[key] else f"it {move}"))
    return [*answers, new["precision"]]


def solve_roc(text, prompts, scenario):
    scores = {name: [*map(Fraction, row.split(", "))] for name, row in table_rows(text)[1:]}
    positives, negatives = scores[scenario["positive"]], scores[scenario["negative"]]
    assert len({*positives} & {*negatives}) == 1
    threshold = Fraction(re.search(r"0\.\d", prompts[0])[0])
    pairs = [2 * (p > n) + (p == n) for p in positives for n in negatives]
    values = {
        "recall": Fraction(sum(s >= threshold for s in positives), len(positives)),
        "false positive rate": Fraction(sum(s >= threshold for s in negatives), len(negatives)),
        "ROC AUC": Fraction(sum(pairs), 2 * len(pairs)),
    }
    return [asked(prompt, values) for prompt in prompts]


def solve_prevalence(text, prompts, scenario):
    recall, specificity, share = (Fraction(int(n), 100) for n in re.findall(r"(\d+)%", text))
    values = {
        "false negative rate": 1 - recall,
        "false positive rate": 1 - specificity,
        "precision": recall * share / (recall * share + (1 - specificity) * (1 - share)),
    }
    return [asked(prompt, values) for prompt in prompts]


def solve_terms(text, prompts, scenario):
    alias = re.search('"(.+)"', prompts[0])[1]
    (metric,) = (name for name, others in SYNONYMS.items() if alias in others)
    (cell,) = (name for cell, name in CELL_NAMES.items() if prompts[1].startswith(scenario[cell]))
    event = scenario["fn" if "type II" in prompts[2] else "fp"]
    return list(map(letter, prompts, (metric, cell, event)))


def percents(text):
    return [Fraction(int(number), 100) for number in re.findall(r"(\d+)%", text)]


def solve_likelihood(text, prompts, scenario):
    """The better test is found by Bayes' theorem, with no likelihood ratio."""
    (cells,) = matrices(text, scenario)
    ours = rates(**cells)
    tests = {"Test A": (ours["recall"], ours["specificity"]), "Test B": percents(prompts[2])}
    if "when positive" in prompts[2]:
        sure = {name: sens / (sens + 1 - spec) for name, (sens, spec) in tests.items()}
    else:
        sure = {name: spec / (spec + 1 - sens) for name, (sens, spec) in tests.items()}
    assert len(set(sure.values())) == 2
    ratios = {
        "positive likelihood ratio": ours["recall"] / ours["false positive rate"],
        "negative likelihood ratio": ours["false negative rate"] / ours["specificity"],
    }
    best = letter(prompts[2], max(sure, key=sure.get))
    return [*(asked(prompt, ratios) for prompt in prompts[:2]), best]


def solve_odds(text, prompts, scenario):
    before, *test = percents(text)
    result = re.search(r"The result is (\w+)", text)[1]
    if test:
        sens, spec = test
        ill, well = (sens, 1 - spec) if result == "positive" else (1 - sens, spec)
    else:
        ill, well = Fraction(re.search(rf"{result} likelihood ratio is ([\d.]+)\.", text)[1]), 1
    ill, well = ill * before, well * (1 - before)
    return [before / (1 - before), ill / well, ill / (ill + well)]


def solve_curves(text, prompts, scenario):
    points = {name: percents(x + y) for name, x, y in table_rows(text)[1:]}
    fpr, recall = points[re.search(r"point (\w)", prompts[0])[1]]
    positives, negatives = map(int, re.findall(r"\d+", prompts[1].replace(",", "")))
    found = recall * positives
    changed = "neither" if "both classes grew" in prompts[2] else "only the PR curve"
    precisions = recall / (recall + fpr), found / (found + fpr * negatives)
    return [*precisions, letter(prompts[2], changed), Fraction(positives, positives + negatives)]


@pytest.mark.parametrize("kind", KINDS)
def test_answers_follow_from_the_text(kind):
    used = set()
    for problem in printed(kind):
        (scenario,) = (s for s in (*SCENARIOS, DIAGNOSIS) if problem["text"].startswith(s["intro"]))
        prompts = [question["prompt"] for question in problem["questions"]]
        expected = globals()[f"solve_{kind}"](problem["text"], prompts, scenario)
        assert [question["answer"] for question in problem["questions"]] == [*map(str, expected)]
        for value in expected:
            if isinstance(value, Fraction):
                assert value.denominator < 3000 and str(value) in problem["solution"]
        used.add(scenario["intro"])
    assert len(used) == {"likelihood": 1, "odds": 1, "curves": 5, "terms": 5}.get(kind, 6)
    assert len({str(problem) for problem in printed(kind)}) > 0.8 * len(printed(kind))


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_the_same_answers_in_japanese_and_they_are_marked_right(kind):
    for english, japanese in zip(quizzes(kind), quizzes(kind, "ja"), strict=True):
        for ours, theirs in zip(english.problems, japanese.problems, strict=True):
            for question, translated in zip(ours.questions, theirs.questions, strict=True):
                assert translated.mark(question.answer).right
                if question.form in ("rate", "ratio"):
                    assert translated.mark(f"{float(question.value):.0%}").right
                    assert translated.mark(f"{float(question.value):.3f}").right


def test_swapping_precision_and_recall_is_always_noticed():
    for quiz in quizzes("choice"):
        precision, recall, *_ = quiz.problems[0].questions
        slips = (
            precision.mark(f"{float(recall.value):.2f}").slip,
            recall.mark(precision.answer).slip,
        )
        assert re.match("That is (recall|sensitivity)", slips[0])
        assert re.match("That is (precision|positive predictive value)", slips[1])


def test_multiplying_a_probability_by_a_likelihood_ratio_is_named():
    for quiz in quizzes("odds"):
        before, after, chance = quiz.problems[0].questions
        probability = before.value / (1 + before.value)
        misused = probability * after.value / before.value
        assert "That is the probability" in before.mark(str(probability)).slip
        assert "It multiplies the odds" in after.mark(str(misused)).slip
        assert misused > 1 or "It multiplies the odds" in chance.mark(str(misused)).slip


def test_going_on_from_rounded_odds_is_named():
    slips = set()
    for quiz in quizzes("odds"):
        _, after, chance = quiz.problems[0].questions
        rounded = round(after.value, 2)
        mark = chance.mark(f"{float(rounded / (1 + rounded)):.4f}")
        slips.add("right" if mark.right else mark.slip.partition(".")[0])
    assert slips == {"right", "You went on from a rounded value"}


@pytest.mark.parametrize("kind", ["terms", "curves"])
def test_machine_learnings_words_are_never_asked_about_patients(kind):
    assert not any("disease" in problem["text"] for problem in printed(kind))


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("terms", "curves")])
def test_a_problem_about_patients_uses_medical_words(kind, lang):
    texts = catalogue("quiz", lang)
    intros = texts["diagnosis"]["intro"], texts["scenarios"]["screening"]["intro"]
    problems = [p for quiz in quizzes(kind, lang) for p in quiz.problems]
    said = "".join(
        f"{p.statement} {p.solution} {[(q.prompt, getattr(q, 'slips', '')) for q in p.questions]}"
        for p in problems
        if p.statement.blocks[0].text in intros
    )
    foreign = (
        "recall|precision|threshold|classifier|model|predicted|再現率|適合率|閾値|正解率|予測|件"
    )
    assert said and not re.findall(foreign, said, re.IGNORECASE)
    if (kind, lang) == ("prevalence", "ja"):
        assert "有病率は2%です" in said and "陽性的中率を求めてください" in said


def test_a_seed_keeps_the_answers_that_it_was_released_with():
    def answers(**options):
        problems = make_quiz(seed=7, count=7, **options).problems
        return " ".join(problem.questions[-1].answer for problem in problems)

    assert answers() == "30/49 1/3 15/16 A 1/3 13/19 B"
    assert answers(kinds=["roc", "prevalence"]) == "19/24 20/29 9/11 15/16 6/25 23/24 5/21"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("尤度比", "likelihood"),
        ("ｵｯｽﾞ", "odds"),
        ("pr曲線", "curves"),
        ("混同行列を読む", "matrix"),
        ("１０", "curves"),
    ],
)
def test_a_kind_has_names_in_both_languages(name, kind):
    quiz = make_quiz(kinds=[name], count=1)
    assert quiz.problems[0].kind == kind and f"--kind {kind}" in quiz.command


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_name_of_a_kind_is_its_own(lang):
    for kind in KINDS:
        texts = catalogue("quiz", lang)[kind]
        drawn = make_quiz(kinds=[kind, texts["name"], *texts["words"]], count=1)
        assert drawn.command.count("--kind") == 1


def test_a_miscounted_tie_is_named():
    for quiz in quizzes("roc"):
        solution = quiz.problems[0].solution.blocks[-1].text
        wins, pairs = map(int, re.search(r"\((\d+) \+ 0.5\) / (\d+)", solution).groups())
        area = quiz.problems[0].questions[-1]
        assert "as 0" in area.mark(f"{wins}/{pairs}").slip
        assert "as 1" in area.mark(f"{wins + 1}/{pairs}").slip


def test_the_problems_vary_in_the_ways_that_trip_learners():
    positive = {scenario["positive"] for scenario in SCENARIOS}
    corners = (table_rows(problem["text"])[0][1] for problem in printed("matrix"))
    corners = (MEDICAL_HEADINGS.get(corner, corner).split(": ") for corner in corners)
    assert len({(axis, label in positive) for axis, label in corners}) == 4
    assert {len(problem["questions"]) for problem in printed("matrix")} == {3, 4}
    moves = {tuple(q["answer"] for q in p["questions"][:2]) for p in printed("threshold")}
    assert moves == set(product("AB", "ABC"))
    assert {problem["questions"][-1]["answer"] for problem in printed("choice")} == {"A", "B"}


def test_problems_are_fresh_unless_seeded():
    fresh = [make_quiz() for _ in range(3)]
    assert len({quiz.seed for quiz in fresh}) > 1
    assert make_quiz(seed=fresh[0].seed).to_dict() == fresh[0].to_dict()
    assert sorted(problem.kind for problem in fresh[0].problems) == sorted(KINDS)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"count": 0}, "from 1 to 1,000"), ({"seed": -1}, "seed"), ({"kinds": ["11"]}, "1 to 10")],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        make_quiz(**options)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_worksheet_keeps_the_solutions_apart(tmp_path, lang):
    quiz = make_quiz(seed=3, lang=lang)
    quiz.save_worksheet(tmp_path / "sheet.html")
    html = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    page = BeautifulSoup(html, "html.parser")
    questions = [question for problem in quiz.problems for question in problem.questions]
    assert [item.text for item in page.select("#problems li")] == [q.prompt for q in questions]
    with speaking(lang):
        assert [item.text for item in page.select("#solutions li")] == [q.told for q in questions]
    assert " = " not in page.select_one("#problems").text
    assert "#solutions { break-before: page; }" in html
    assert page.html["lang"] == lang and not re.search("src=|href=|url\\(|<script", html)
