"""The texts: complete in every language, and every name leads to its term."""

import string

import pytest

import fourfold as ff
from fourfold.base.counts import CELLS
from fourfold.language import LANGUAGES, catalogue
from fourfold.language.terms import find_term, keys_by_name
from fourfold.learn.names import all_terms, entry, keys_called, special_reason
from fourfold.learn.search import search
from fourfold.stats.registry import METRICS, SCORE_METRICS
from scripts.make_glossary import glossary, path_of

NAMES = {
    "tp": "true positive, 真陽性",
    "fp": "false positive, false alarm, type I error, 偽陽性, 誤検出, 第一種の過誤",
    "fn": "false negative, miss, type II error, 偽陰性, 見逃し, 第二種の過誤",
    "tn": "true negative, 真陰性",
    "positive": "陽性, 正例",
    "negative": "陰性, 負例",
    "confusion_matrix": "confusion matrix, 混同行列",
    "threshold": "threshold, 閾値, しきい値, カットオフ値, ｶｯﾄｵﾌ値",
    "imbalance": "imbalanced data, 不均衡データ",
    "accuracy": "accuracy, 正解率, 正診率",
    "precision": "positive predictive value, PPV, 適合率, 陽性的中率, 陽性適中率, 陽性予測値",
    "recall": "sensitivity, true positive rate, ＴＰＲ, power, 再現率, 感度, 真陽性率, 検出力",
    "specificity": "specificity, true negative rate, TNR, 特異度, 真陰性率",
    "fpr": "false positive rate, type I error rate, α, 偽陽性率, 第一種の過誤の確率",
    "fnr": "miss rate, type II error rate, β, 偽陰性率, 見逃し率, 第二種の過誤の確率",
    "npv": "negative predictive value, 陰性的中率, 陰性適中率, 陰性予測値",
    "f1": "F1, F-measure, F-score, F値, F1値, F1スコア, harmonic mean",
    "lr_positive": "LR+, 陽性尤度比",
    "lr_negative": "LR-, 陰性尤度比",
    "prevalence": "prevalence, 有病率",
    "roc_auc": "AUC, ROC-AUC, AUROC, ROC曲線下面積",
    "average_precision": "AP, PR-AUC, 平均適合率",
    "roc_curve": "roc, ROC曲線",
    "pr_curve": "pr, precision-recall curve, PR曲線",
    "trade_off": "tradeoff, precision-recall trade-off, トレードオフ",
    "confidence_interval": "confidence interval, 信頼区間",
    "hypothesis_test": "hypothesis testing, 仮説検定",
}


def texts(entry, path=()):
    if isinstance(entry, dict):
        for key, value in entry.items():
            yield from texts(value, (*path, key))
    elif isinstance(entry, str):
        yield path, entry


@pytest.mark.parametrize("key", NAMES)
def test_textbook_names_lead_to_their_term(key):
    assert {find_term(name) for name in NAMES[key].split(", ")} == {key}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_term_is_explained_and_its_listed_names_are_its_own(lang):
    terms, explained = catalogue("terms", lang), catalogue("explain", lang)
    assert list(terms) == list(catalogue("terms", "en"))
    assert {*METRICS, *CELLS} <= set(terms)
    for key, term in terms.items():
        assert {"meaning", "prefer", "misleads"} <= set(explained[key])
        assert "formula" in explained[key] or key not in SCORE_METRICS
        aliases = term.get("aliases", {})
        assert {find_term(name) for name in (key, term["name"], *aliases)} == {key}
        assert set(aliases.values()) <= set(explained["fields"])


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_idea_is_explained_and_all_its_names_lead_to_it(lang):
    assert len(set(all_terms())) == len(all_terms())
    assert all(keys_called(entry(key, lang)["name"]) == [key] for key in all_terms())
    for key in catalogue("ideas", lang):
        assert {"name", "meaning", "prefer", "misleads"} <= set(entry(key, lang))
    assert all(keys_called(name) == keys[:1] for name, keys in keys_by_name("ideas").items())


@pytest.mark.parametrize(
    ("typed", "key"),
    [("かんど", "recall"), ("とくいど", "specificity"), ("ｶﾝﾄﾞ", "recall"), ("おっず", "odds")],
)
def test_a_term_is_found_by_its_kana(typed, key):
    assert ff.explain(typed).key == search(typed)[0] == key


def test_every_reading_is_of_a_known_name():
    assert all(map(keys_called, catalogue("synonyms", "ja")["readings"].values()))
    assert str(ff.explain("せいど", lang="ja")) == str(ff.explain("精度", lang="ja"))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_names_that_share_a_reason_share_a_page(lang):
    for reason in catalogue("synonyms", lang)["why"].values():
        assert len({key for name in reason["names"] for key in keys_called(name)}) == 1
        assert all(special_reason(name, lang) == reason for name in reason["names"])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("section", ["explain", "quiz"])
def test_translations_have_the_same_entries_and_fields(section, lang):
    def fields(language):
        return {
            path: {field for _, field, _, _ in string.Formatter().parse(text) if field}
            for path, text in texts(catalogue(section, language))
            if path[-1] != "detail"  # a language may need a remark of its own
        }

    assert fields(lang) == fields("en")


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("section", ["terms", "explain", "ideas", "synonyms", "quiz"])
def test_a_japanese_windows_console_can_show_every_text(section, lang):
    text = repr(catalogue(section, lang))
    assert text.encode("cp932").decode("cp932") == text


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_glossary_is_current(lang):
    written = path_of(lang).read_text(encoding="utf-8")
    assert written == glossary(lang), "run scripts/make_glossary.py"
