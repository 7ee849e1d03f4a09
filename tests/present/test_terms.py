"""Real results in each vocabulary and language: no word of another, and the same numbers."""

import html
import json
import pickle
import re

import docx
import numpy as np
import pytest
from scipy.stats import mannwhitneyu

import fourfold as ff
from fourfold.analysis.against_chance import against_chance
from fourfold.language import LANGUAGES, Phrase, speaking
from fourfold.present import paper
from fourfold.present.charts import KINDS, charts_of
from fourfold.present.shown import shown_charts
from tests.language.test_vocabularies import FOREIGN, foreign_words

RANDOM = np.random.default_rng(0)
ILL = RANDOM.random(240) < 0.35
MARKER = RANDOM.normal(size=240) + 1.6 * ILL
ROWS = {
    "ill": ILL,
    "rare": RANDOM.random(240) < 0.05,
    "CEA": np.exp(MARKER).round(2),
    "weak": RANDOM.normal(size=240) + 0.5 * ILL,
    "risk": 1 / (1 + np.exp(2 - 4 * MARKER)),
    "p53": 1 / (1 + np.exp(2 - 4 * MARKER + RANDOM.normal(size=240))),
    "kit": np.where(np.arange(240) % 20, np.where(MARKER > 0.8, "positive", "negative"), "unclear"),
    "patient": np.arange(240) // 2,
    "site": np.array(["A", "B", "C"])[np.arange(240) // 80],
}
MATRIX = ff.ConfusionMatrix(tp=41, fp=26, fn=12, tn=96)


def of_rows(*scores, truth="ill", **options):
    return lambda **voice: ff.evaluate(truth, list(scores) or None, data=ROWS, **options, **voice)


def of_counts(counts, **options):
    return lambda **voice: ff.evaluate_counts(counts, **options, **voice)


STUDIES = {
    "markers": of_rows(
        "CEA", "risk", y_pred="kit", indeterminate="unclear", drop_missing="each",
        cluster="patient", by="site", maximize="youden",
    ),
    "baseline": of_rows("CEA", "weak", threshold=1, baseline="weak", margin=0.1, prevalence=0.02),
    "validated": of_rows("CEA", choose_on="site=A", require="recall>=0.7", cost_fp=1, cost_fn=3),
    "bands": of_rows(
        "CEA", bands={"CEA": [1, 5]}, cost_fp=1, cost_fn="CEA", metrics="recall@fpr=0.1"
    ),
    "many": of_rows("CEA", "weak", "risk", "p53", "patient", threshold=0.5),
    "rare": of_rows("p53", truth="rare", metrics=["partial_auc@recall=0.8", "f3"]),
    "empty": of_counts(ff.ConfusionMatrix(tp=0, fp=0, fn=5, tn=95)),
    "samples": of_counts(
        {"A": MATRIX, "B": ff.ConfusionMatrix(tp=90, fp=2, fn=1, tn=40)}, independent=True
    ),
    "rates": lambda **voice: ff.evaluate_rates(sensitivity=0.9, specificity=0.8, **voice),
}  # fmt: skip
SENTENCES = {"text", "reason", "description", "natural_frequencies", "conclusions", "remarks"}


def leaves(record, key=""):
    if isinstance(record, dict | list):
        items = record.items() if isinstance(record, dict) else ((key, item) for item in record)
        for name, item in items:
            yield from leaves(item, name)
    else:
        yield key, record


def page_text(page):
    """In both languages, with the explorer's words and tips, but no aliases and no options."""
    data = json.loads(re.search(r'id="report-data">(.*?)</script>', page, re.DOTALL)[1])
    body = page[page.index("<title>") : page.index('<script type="application/json"')]
    body = re.sub(r'<(style|code)>.*?</\1>|<dd class="names">.*?</dd>', "", body, flags=re.DOTALL)
    tips = re.findall(r'(?:title|aria-label|data-elsewhere|data-undefined)="([^"]*)"', body)
    words = [word for some in data["words"].values() for word in some]
    return html.unescape("\n".join([re.sub("<[^>]*>", "\n", body), *tips, *words]))


def word_text(path):
    """Excel has the same document."""
    file = docx.Document(path)
    cells = [cell for table in file.tables for row in table.rows for cell in row.cells]
    return [part.text for part in (*file.paragraphs, *cells)]


def chart_text(result):
    with speaking(result.lang, result.terms):
        for kind in shown_charts(KINDS):
            for chart in charts_of(result.to_send(every_score=False), kind):
                phrases = [chart.title, *(s.name for s in chart.series)]
                phrases += [label.text for label in chart.labels]
                for axis in (chart.x, chart.y):
                    phrases += [axis.title, *(axis.ticks or {}).values()]
                yield from (phrase.text() for phrase in phrases if isinstance(phrase, Phrase))


@pytest.mark.parametrize("terms", FOREIGN)
@pytest.mark.parametrize("study", STUDIES)
def test_no_output_has_a_word_of_another_vocabulary(study, terms, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "_roc", lambda *_: iter(()))  # its figure is one of the charts
    first = STUDIES[study](terms=terms)
    texts = [page_text(first.save(tmp_path / "page.html").read_text(encoding="utf-8"))]
    first.save(tmp_path / "saved.json")
    for lang in LANGUAGES:
        result = ff.load(tmp_path / "saved.json", lang=lang)
        texts += [str(result), result.save(tmp_path / "a.md").read_text(encoding="utf-8")]
        texts += word_text(result.save(tmp_path / "paper.docx"))
        texts += [text for key, text in leaves(result.to_dict()) if key in SENTENCES and text]
        texts += [*chart_text(result), *result.failures("recall>0.999"), *map(str, result.notes)]
    # The name of a model that was given none, and the title of a cited paper.
    text = re.sub("(?m)^model$|evaluating prediction models", "", "\n".join(texts))
    assert foreign_words(text, terms) == []


@pytest.mark.parametrize("study", ["markers", "baseline", "rare", "rates"])
def test_no_number_depends_on_the_vocabulary(study):
    ml, *others = (
        [
            (key, value)
            for key, value in leaves(STUDIES[study](terms=terms).to_dict())
            if key not in {*SENTENCES, "terms"}
        ]
        for terms in ("ml", *FOREIGN)
    )
    assert len(ml) > 50
    assert others == [ml, ml]


def test_medical_gives_percentages_with_their_counts_and_post_test_probabilities():
    text = " ".join(str(ff.evaluate_counts(MATRIX, terms="medical", lang="ja")).split())
    assert "検査陽性 検査陰性 合計 疾患あり TP 41 FN 12 53" in text
    assert "感度 77.4% (41/53) [64.5, 86.5]" in text
    assert "正診率 78.3% (137/175)" in text
    assert "陽性尤度比（LR+） 3.63 " in text
    assert re.search(r"30\.3% 61\.2% \[.*\] 11\.1% \[", text)


def test_a_percentage_at_another_prevalence_or_with_weights_has_no_counts():
    text = " ".join(str(ff.evaluate_counts(MATRIX, prevalence=0.1, terms="medical")).split())
    odds = 0.1 / 0.9 * np.array([(41 / 53) / (26 / 122), (12 / 53) / (96 / 122)])
    assert re.search(r"10\.0% {:.1%} \[.*\] {:.1%} \[".format(*odds / (1 + odds)), text)
    assert "(41/53)" in text
    assert "/67" not in text
    weighted = of_rows("CEA", sample_weight="p53", threshold=2)(terms="medical")
    assert not re.search(r"\(\S+/\S+\)", str(weighted))


def test_agreement_gives_the_three_agreements_and_kappa():
    text = " ".join(str(ff.evaluate_counts(MATRIX, terms="agreement")).split())
    assert "Comparator positive a 41 c 12 53" in text
    assert "Positive percent agreement (PPA) 77.4% (41/53)" in text
    assert "Negative percent agreement (NPA) 78.7% (96/122)" in text
    assert "Overall percent agreement (OPA) 78.3% (137/175)" in text
    assert "Cohen's kappa 0.522" in text
    assert "likelihood" not in text


@pytest.mark.parametrize("name", ["陽性一致率", "positive percent agreement", "PPA"])
def test_the_names_that_are_shown_can_be_typed(name):
    assert ff.evaluate_counts(MATRIX).metric(name).value == 41 / 53


def test_only_a_score_that_is_named_as_a_risk_is_judged_as_a_probability():
    def calibrated(name, terms, **options):
        result = of_rows(name, **options)(terms=terms)
        text = result.to_text(all_metrics=True)
        assert result.to_dict()["models"][0]["calibration"]
        return ["Calibration" in text, "Brier" in text, "miscalibrated" in str(result.notes)]

    assert calibrated("p53", "ml") == calibrated("risk", "medical") == [True] * 3
    assert calibrated("p53", "medical") == calibrated("risk", "agreement") == [False] * 3
    assert calibrated("p53", "medical", metrics="brier") == [False, True, False]


def test_no_verdict_speaks_of_a_metric_that_is_not_shown():
    study = of_rows("risk", "p53", threshold={"risk": 0.5, "p53": 0.999})
    ml, medical = study(), study(terms="medical")
    assert all(name in ml.to_text(all_metrics=True) for name in ("Brier", "F1", "verage precision"))
    comparisons = medical.to_text(all_metrics=True).partition("Compared on")[2]
    assert "ROC AUC" in comparisons
    assert not re.search("Brier|F1|verage", comparisons + str(medical.conclusions))


def test_a_result_keeps_its_vocabulary(tmp_path):
    result = of_rows("CEA", truth="rare", by="patient")(terms="medical", lang="ja")
    path = result.save(tmp_path / "saved.json")
    assert "カットオフ値" in str(ff.load(path))
    assert "カットオフ値" in str(pickle.loads(pickle.dumps(result)))
    assert result.model().groups[0].metrics["recall"].reason == "疾患ありの例がありません"
    plain = ff.load(path, terms="ml")
    assert "カットオフ値" not in str(plain)
    assert (result.to_dict()["terms"], plain.to_dict()["terms"]) == ("medical", "ml")


def test_errors_and_chosen_thresholds_speak_it_too():
    with pytest.raises(ValueError, match="No cut-off can promise sensitivity"):
        ff.choose_threshold(ILL, MARKER, require="recall>=0.999", terms="medical")
    chosen = ff.choose_threshold(ILL, MARKER, maximize="accuracy", terms="medical", lang="ja")
    assert chosen.reason == "正診率が最大"


@pytest.mark.parametrize("terms", FOREIGN)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_plan_speaks_it_and_has_the_same_numbers(lang, terms):
    for aim in (
        {"recall": 0.9, "within": 0.05},
        {"specificity": 0.9, "above": 0.8, "prevalence": 0.2, "dropout": 0.1},
        {"roc_auc": 0.85, "against": 0.7, "correlation": 0.5},
    ):
        plan = ff.sample_size(**aim, lang=lang, terms=terms)
        assert foreign_words(str(plan), terms) == []
        assert plan.to_dict() | {"protocol": ""} == ff.sample_size(**aim, lang=lang).to_dict() | {
            "protocol": ""
        }


def test_a_plan_keeps_the_vocabulary_of_its_pilot(tmp_path):
    pilot = ff.evaluate_counts(MATRIX, terms="medical")
    for given in (pilot, pilot.save(tmp_path / "pilot.json")):
        protocol = ff.sample_size(given, metric="recall", within=0.05).protocol
        assert "sensitivity of 77.4%" in protocol
        assert "within 5 percentage points" in protocol


def test_the_command_takes_it(fourfold):
    counts = ["--tp", 41, "--fp", 26, "--fn", 12, "--tn", 96]
    assert (
        "陽性一致率" in fourfold("matrix", *counts, "--terms", "agreement", "--lang", "ja").stdout
    )
    assert fourfold("demo", "--terms", "clinical").returncode == 2


def test_the_default_japanese_tables_say_both_names():
    text = str(of_rows("CEA", "weak", threshold=1, by="site")(lang="ja"))
    assert text.count("再現率（感度）") >= 4  # the metrics, the comparison and both models' groups


@pytest.mark.parametrize(
    "options",
    [{}, {"auc_interval": "delong"}, {"cluster": "patient"}, {"sample_weight": "p53"},
     {"cluster": "patient", "auc_interval": "delong"}],
)  # fmt: skip
def test_the_interval_at_the_level_of_p_ends_at_chance(options):
    p = against_chance(of_rows("weak", threshold=0, **options)().model()).p_value
    at_p = of_rows("weak", threshold=0, confidence=1 - p, **options)()
    assert at_p.metric("auc").low == pytest.approx(0.5, abs=1e-6)


def test_the_test_against_chance_is_near_mann_and_whitneys():
    scores = ROWS["weak"] - 0.35 * ILL
    result = ff.evaluate(ILL, scores, threshold=0, terms="medical")
    p = result.to_dict()["models"][0]["against_chance"]["p_value"]
    assert p == pytest.approx(mannwhitneyu(scores[ILL], scores[~ILL]).pvalue, rel=0.25)
    assert f"p={p:.3f}" in str(result)


def test_perfect_scores_on_four_rows_are_not_significant():
    result = ff.evaluate([0, 0, 1, 1], [1, 2, 3, 4], auc_interval="delong")
    assert against_chance(result.model()).p_value > 0.05


@pytest.mark.parametrize("lang", LANGUAGES)
def test_bands_of_agreement_have_no_likelihood_ratios(lang, tmp_path):
    hidden = "likelihood ratio|post-test|ruling|尤度比|検査後確率|除外する"
    banded = of_rows("CEA", bands=[1, 5])
    for terms, has_them in {"medical": True, "agreement": False}.items():
        result = banded(lang=lang, terms=terms)
        for text in (str(result), result.save(tmp_path / "page.html").read_text("utf-8")):
            assert bool(re.search(hidden, text, re.IGNORECASE)) is has_them


def test_the_grey_zone_follows_both_tables_of_the_bands():
    text = " ".join(str(of_rows("CEA", bands=[1, 5])()).split())
    assert text.index("Share of all") < text.index("Likelihood ratio") < text.index("grey zone")


def test_clinical_ratios_have_the_digits_of_the_paper():
    matrix = ff.ConfusionMatrix(tp=53, fp=8, fn=17, tn=90)
    text = " ".join(str(ff.evaluate_counts(matrix, terms="medical")).split())
    assert re.search(r"9\.28 \[\d\.\d\d, \d\d\.\d\]", text)
    assert re.search(r"0\.26 \[0\.\d\d, 0\.\d\d\]", text)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_threshold_as_observed_names_its_marker(lang):
    with pytest.raises(ff.InputError, match="CEA >= "):
        of_rows("CEA", require="recall>=0.99")(lang=lang, terms="medical")
    result = of_rows("CEA", require="recall>=0.8")(lang=lang, terms="medical")
    assert " ".join(str(result).split()).count("CEA >= ") == 2


@pytest.mark.parametrize("terms", ["medical", "agreement"])
def test_a_clinical_plan_tells_people_from_observations(terms):
    design = {"cluster_size": 2, "cluster_correlation": 0.5, "terms": terms}
    for lang, form in {"en": r"subjects \(\d+ observations", "ja": r"名（延べ\d+例）"}.items():
        assert re.search(form, str(ff.sample_size(recall=0.85, within=0.1, lang=lang, **design)))
