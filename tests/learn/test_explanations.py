import dataclasses
import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console
from sklearn.metrics import roc_auc_score

import fourfold as ff
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import LANGUAGES, speaking
from fourfold.learn.models import example_models
from fourfold.learn.names import all_terms, entry
from fourfold.present.console import wrap
from fourfold.present.document import Table

SPAM = {"tp": 50, "fp": 10, "fn": 25, "tn": 75}


def flat(page):
    return " ".join(str(page).split())


def cells_of(page):
    grid = next(b for section in page.sections for b in section.blocks if isinstance(b, Table))
    return {cell.text[:2]: cell.text for row in grid.rows for cell in row[1:]}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_page_fits_the_screen_and_loses_no_text(lang):
    for key in all_terms():
        text = str(ff.explain(key, lang=lang))
        assert max(map(cell_len, text.splitlines())) <= 80
        for name in ("meaning", "formula", "equation", "example", "detail", "prefer", "misleads"):
            part = entry(key, lang).get(name, "")
            assert re.sub(r"\s", "", part) in re.sub(r"\s", "", text)
        assert not re.search("^ *[、。）」]|[（「]$", text, re.MULTILINE)


def test_wrapping_keeps_words_and_indents():
    assert list(wrap("one two-three\n  four five", 9)) == ["one", "two-three", "  four", "  five"]
    assert list(wrap("この閾値ではトレードオフ。", 16)) == ["この閾値では", "トレードオフ。"]


@pytest.mark.parametrize(
    ("term", "numerator", "denominator"),
    [
        ("recall", "TP", "TP FN"),
        ("precision", "TP", "TP FP"),
        ("fpr", "FP", "FP TN"),
        ("accuracy", "TP TN", "TP FP FN TN"),
        ("f1", "TP", "TP FP FN"),
        ("DOR", "TP TN", "FP FN"),
        ("LR-", "FN TN", "TP FP FN TN"),
    ],
)
def test_the_matrix_marks_numerator_and_denominator(term, numerator, denominator):
    cells = cells_of(ff.explain(term))
    assert {c for c in cells if "numerator" in cells[c]} == set(numerator.split())
    assert {c for c in cells if "denominator" in cells[c]} == set(denominator.split())


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("accuracy", "25/32 (about 0.781)"),
        ("precision", "5/6 (about 0.833)"),
        ("specificity", "15/17 (about 0.882)"),
        ("f1", "20/27 (about 0.741)"),
        ("mcc", "about 0.566"),
        ("confidence interval", "0.554 to 0.763"),
        (None, "20/27"),
        (None, "false positive rate = FP / (FP + TN) = 10 / (10 + 75) = 2/17"),
        ("harmonic mean", "= 20/27"),
        ("harmonic mean", "= 3/4 = 0.75"),
        ("odds", "= 15/17"),
        ("post-test probability", "(1 + 5) = 5/6"),
        ("post-test probability", "= 1/4 = 0.25"),
        ("Bayes", "= 5/6"),
        ("PPA", "positive percent agreement = a / (a + c) = 50 / (50 + 25)"),
        ("baseline", "The four counts are not used"),
    ],
)
def test_own_numbers_are_worked_through(term, value):
    assert value in flat(ff.explain(term, **SPAM))


@pytest.mark.parametrize("cells", [(0, 0, 0, 0), (0, 0, 3, 4), (5, 0, 0, 5), (10**15, 1, 1, 7)])
def test_extreme_counts_give_the_matrix_own_values(cells):
    counts = dict(zip(SPAM, cells, strict=True))
    for key in all_terms():
        example = next(s for s in ff.explain(key, **counts).sections if s.heading == "Your numbers")
        if key in COUNT_METRICS:
            line = [b.text for b in example.blocks[1:] if " = " in b.text][-1]
            value, result = ff.ConfusionMatrix(**counts)[key], line.split("= ")[-1]
            if value != value or value == float("inf"):
                assert result.startswith("undefined (" if value != value else "infinite")
            else:
                shown = float(re.findall(r"-?[\d.]+", result)[-1])
                assert shown == pytest.approx(value, abs=5e-4, rel=1e-9)


def test_a_perfect_root_is_shown_as_a_fraction():
    assert "= 3/4 = 0.75" in flat(ff.explain("mcc", tp=70_000, tn=70_000, fp=10_000, fn=10_000))


def test_accuracy_is_compared_with_always_giving_one_answer():
    sorter = flat(ff.explain("accuracy", tp=43, fp=67, fn=23, tn=867))
    assert '"negative" would score an accuracy of 0.934' in sorter
    assert '"positive" would score' in flat(ff.explain("accuracy", tp=867, fp=23, fn=67, tn=43))
    assert "would score" not in flat(ff.explain("accuracy", **SPAM))


def test_counts_cannot_give_a_score_metric():
    assert "needs every case's score" in flat(ff.explain("AUC", **SPAM))


def test_other_names_come_with_their_fields():
    assert "medicine: sensitivity" in str(ff.explain("再現率"))
    assert "感度 (medicine)" in flat(ff.explain("再現率"))
    assert "統計学: 検出力" in str(ff.explain("Recall", lang="ja"))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_table_lists_every_name(lang):
    page = ff.explain(lang=lang)
    listed = " ".join(cell.text for row in page.sections[0].blocks[0].rows for cell in row)
    for term in (entry(key, lang) for key in all_terms()):
        assert all(name in listed for name in (term["name"], *term.get("aliases", ())))
    assert len({cell_len(line) for line in str(page).splitlines() if "│" in line}) == 1


@pytest.mark.parametrize(
    ("name", "lang", "words"),
    [
        ("精度", "en", ["accuracy to some and precision to others", "Which do you mean?", "5/6"]),
        ("精度", "ja", ["どちらの意味", "fourfold explain 正解率", "fourfold explain 適合率"]),
        ("Likelihood Ratios", "en", ["Positive likelihood ratio", "Negative likelihood ratio"]),
        ("likelihood-ratio", "en", ["Which do you mean?"]),
        ("的中率", "ja", ["適合率 = ", "陰性的中率 = "]),
    ],
)
def test_an_ambiguous_name_asks_which(name, lang, words):
    page = ff.explain(name, lang=lang)
    assert page.key is None
    assert all(word in flat(page) for word in words)


@pytest.mark.parametrize(
    ("term", "options", "message"),
    [
        ("recal", {}, 'Closest: "recall"'),
        ("再現律", {"lang": "ja"}, "近い用語: 「再現率」"),
        ("", {}, "not a name"),
        ("recall", {"tp": 1, "fp": 2}, "Missing: fn and tn"),
        ("recall", {**SPAM, "tn": -1}, "TN must be a count"),
        ("recall", {"lang": "xx"}, "lang cannot be"),
    ],
)
def test_bad_input(term, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.explain(term, **options)


def test_a_page_is_frozen_and_shows_itself_anywhere():
    with speaking("ja"):
        page = ff.explain("recall")
    with pytest.raises(dataclasses.FrozenInstanceError):
        page.key = "precision"
    screen = Console(file=io.StringIO(), width=80)  # without Fourfold's theme
    screen.print(page)
    assert screen.file.getvalue().split() == str(page).split()
    assert "<h3>再現率</h3>" in page._repr_html_()
    assert '<td class="correct">TP 50' in page._repr_html_()


def test_the_example_models_run_from_perfect_to_useless():
    labels, models = example_models()
    areas = {name.title(): roc_auc_score(labels, scores) for name, scores in models.items()}
    assert areas == pytest.approx({"Perfect": 1, "Overlapping": 0.856, "Useless": 0.5}, abs=2e-3)
    assert all(f"{name}: ROC AUC = {a:.2f}" in str(ff.explain("roc")) for name, a in areas.items())


def test_the_drawn_roc_curves_have_the_right_shape():
    perfect, _, useless = (s.blocks[1].panels[1] for s in ff.explain("roc").sections[1:4])
    rows = [re.findall(r"\|(.*)", drawing) for drawing in (perfect, useless)]
    assert set(rows[0][0]) == {"*"} and all(row.rstrip() == "*" for row in rows[0][1:])
    starts = [row.index("*") for row in rows[1]]
    assert starts == sorted(set(starts), reverse=True) and starts[-1] == 0


@pytest.mark.parametrize(
    ("names", "key"),
    [
        ("二値分類, 2値分類, ２値分類問題", "binary_classification"),
        ("多値分類, 多クラス分類", "multiclass"),
        ("マクロ平均", "macro_average"),
        ("Fβ, ｆβ値, Fベータ, F-beta, F3, f1.5", "f_beta"),
        ("調和平均, harmonic mean", "harmonic_mean"),
        ("検査後確率, 事後確率, posttest probability", "post_test_probability"),
        ("検査前確率, 事前確率", "prevalence"),
        ("オッズ", "odds"),
        ("ベイズの定理, Bayes' theorem", "bayes"),
        ("敏感度, 鋭敏度, 1−β", "recall"),
        ("除外診断, SnNout", "rule_out"),
        ("確定診断, SpPin", "rule_in"),
        ("陽性一致率, PPA", "ppa"),
        ("参照基準, gold standard", "reference_standard"),
        ("デザイン効果, ICC", "design_effect"),
        ("非劣性マージン, margin", "non_inferiority"),
        ("多重比較, Holm", "multiplicity"),
        ("層別尤度比", "stratum_lr"),
        ("動作点, operating point", "threshold"),
    ],
)
def test_what_learners_look_for_is_found(names, key):
    assert {ff.explain(name).key for name in names.split(", ")} == {key}


def test_agreement_is_not_sensitivity_though_an_option_computes_it_so():
    assert "感度ではありません" in "".join(str(ff.explain("陽性一致率", lang="ja")).split())
    assert ff.ConfusionMatrix(**SPAM)["陽性一致率"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("TPR", '"TPR" is what signal detection calls recall. Both are TP / (TP + FN).'),
        ("再現率", '"再現率" is Japanese for recall.'),
        ("検出力", "Power is the recall of a hypothesis test."),
        ("検査前確率", "The chance after the result is the post-test probability."),
        ("cut point", "is another name for threshold"),
        ("McNemar", "is not another name for p-value"),
        ("apparent prevalence", "is not another name for true prevalence"),
    ],
)
def test_a_page_says_why_another_name_led_to_it(name, reason):
    assert reason in ff.explain(name).sections[0].blocks[1].text


@pytest.mark.parametrize("name", ["Recall", "roc", "true positives", "lr_positive", "F3"])
def test_a_pages_own_name_needs_no_reason(name):
    assert len(ff.explain(name).sections[0].blocks) == 1


def test_counts_alone_ask_for_no_name():
    assert len(ff.explain(**SPAM, lang="ja").sections[0].blocks) == 1


@pytest.mark.parametrize("name", ["仮説検定", "検出力", "第一種の過誤", "有意水準"])
def test_one_grid_joins_the_three_vocabularies(name):
    page = ff.explain(name, lang="ja")
    grid = next(b for section in page.sections for b in section.blocks if isinstance(b, Table))
    (false, found, missed), (true, alarm, _) = ([cell.text for cell in row] for row in grid.rows)
    assert "棄却する" in grid.columns[1].heading and "誤り" in false and "正しい" in true
    assert "検出力 = 1 - β\n= 感度 = 再現率" in found
    assert "第二種の過誤" in missed and "第一種の過誤" in alarm and "α = 偽陽性率" in alarm


@pytest.mark.parametrize(
    ("name", "opposite"),
    [
        ("検査後確立", "検査前確率"),
        ("陰性判定率", "陽性判定率"),
        ("predicted negative rate", "positive"),
        ("マクロ平均値", "マイクロ"),
    ],
)
def test_a_near_miss_is_never_the_opposite_nor_passes_for_the_same(name, opposite):
    with pytest.raises(ff.InputError, match="the meaning may differ") as error:
        ff.explain(name)
    assert opposite not in str(error.value)


def test_an_option_does_not_offer_the_pre_test_probability_for_the_post_test_one():
    with pytest.raises(ff.InputError) as error:
        ff.ConfusionMatrix(**SPAM)["検査後確率"]
    assert "検査前確率" not in str(error.value)
