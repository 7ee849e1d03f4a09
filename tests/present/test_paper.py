"""Word and Excel files, read back by other libraries than wrote them where there is one."""

import re
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import docx
import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from scipy.special import expit

import fourfold as ff
from fourfold.core.definitions import COUNT_METRICS
from fourfold.inputs.own_output import is_own_output
from fourfold.present import paper
from fourfold.present.renderers import excel
from fourfold.present.summary.differences import table as comparisons

KINDS = ["xlsx", "docx"]
MATRIX = ff.ConfusionMatrix(tp=61, fn=10, fp=20, tn=80)
RNG = np.random.default_rng(0)
Y = (RNG.random(200) < 0.4).astype(int)
X, Z = (np.round(RNG.normal(size=200) + shift * Y, 2) for shift in (1.5, 1))
COHORT = np.where(np.arange(200) < 120, "first", "second")


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def tables(path):
    found = docx.Document(path).tables
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in found]


def words(path):
    if path.suffix == ".xlsx":
        lines = [row for sheet in sheets(path).values() for row in sheet]
    else:
        lines = [row for table in tables(path) for row in table]
        lines += [[paragraph.text] for paragraph in docx.Document(path).paragraphs]
    return "\n".join("\t".join(map(str, line)) for line in lines)


def main_table(result, tmp_path):
    header, *rows = tables(result.save(tmp_path / "paper.docx"))[0]
    return [dict(zip(header, row, strict=True)) for row in rows]


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(autouse=True)
def without_figure(request, monkeypatch):
    if "figure" not in request.node.name:
        monkeypatch.setattr(paper, "_roc", lambda *_: iter(()))


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_proportion_is_a_percentage_with_its_counts_and_interval(kind, lang, tmp_path):
    text = words(ff.evaluate_counts(MATRIX, lang=lang).save(tmp_path / f"paper.{kind}"))
    assert "85.9% (61/71; 76.0–92.2)\t80.0% (80/100; 71.1–86.7)\t75.3% (61/81; " in text


def test_counts_are_given_only_where_they_are_true(tmp_path):
    (row,) = main_table(ff.evaluate_counts(MATRIX, prevalence=0.1), tmp_path)
    assert "(61/71; " in row["Recall (sensitivity)"]
    assert re.fullmatch(r"32\.3% \([\d.]+–[\d.]+\)", row["Precision (PPV)"])
    (row,) = main_table(ff.evaluate(Y, X, threshold=1, sample_weight=1 + Z**2), tmp_path)
    assert row["n"] == "200" and not any("/" in cell for cell in row.values())
    (row,) = main_table(ff.evaluate(Y, X, threshold=1, frequency=np.full(200, 2)), tmp_path)
    assert f"({2 * np.sum(X[Y == 1] >= 1)}/{2 * Y.sum()}; " in row["Recall (sensitivity)"]


def test_a_chosen_threshold_is_marked_and_its_held_out_figures_follow(tmp_path):
    result = ff.evaluate(Y, {"a": X, "b": Z}, threshold={"b": 0.5})
    chosen, given = main_table(result, tmp_path)
    assert chosen["Threshold"] == f"≥ {result.model('a').threshold.text}*"
    assert given["Threshold"] == "≥ 0.5"
    text, recall = words(tmp_path / "paper.docx"), result.model("a").threshold.held_out["recall"]
    assert f"* a: held out, recall {recall:.1%}" in text and "b: held out" not in text


def test_the_derivation_stands_beside_the_validation(tmp_path):
    frame = pl.DataFrame({"y": Y, "x": X, "cohort": COHORT})
    frame = frame.with_columns(kit=(Z > 0).astype(int))
    result = ff.evaluate("y", "x", y_pred="kit", data=frame, choose_on="cohort=first")
    first, second, *kit = main_table(result, tmp_path)
    assert [row["Threshold"] for row in kit] == ["", ""]
    assert [(r["Cohort"], r["n"]) for r in (first, second)] == [
        ("Derivation", "120"),
        ("Validation", "80"),
    ]
    assert first["Threshold"] == second["Threshold"] + "*"
    for row, rows in ((first, slice(120)), (second, slice(120, None))):
        found = np.sum(X[rows][Y[rows] == 1] >= result.model("x").threshold.value)
        assert f"({found}/{Y[rows].sum()}; " in row["Recall (sensitivity)"]


def test_indeterminate_results_are_counted_and_bounded(tmp_path):
    truth = [1] * 10 + [0] * 10
    said = ["1"] * 6 + ["0"] * 2 + ["?"] * 3 + ["1"] + ["0"] * 8
    path = ff.evaluate(truth, y_pred=said, indeterminate="?").save(tmp_path / "paper.xlsx")
    assert "recall is 60.0% to 80.0% and specificity 80.0% to 90.0%" in words(path)
    counts = [row[1:5] for row in sheets(path)["2×2 tables"][2:5]]
    assert counts == [[6, 2, 2, 10], [1, 8, 1, 10], [7, 10, 3, 20]]


def test_plain_figures_are_numbers_in_excel(tmp_path):
    result = ff.evaluate(Y, {"a": X, "b": Z}, threshold=0.5)
    found = sheets(result.save(tmp_path / "paper.xlsx"))
    assert found["Performance"][1][:2] == ["a", 200]
    row = next(row for row in found["Comparisons"] if row[0] == "ROC AUC")
    auc = next(c for c in result.comparisons if c.metric == "roc_auc")
    assert row[1] == pytest.approx(auc.difference.value, rel=1e-14)
    assert pytest.approx(auc.p_adjusted, rel=1e-14) in row


def test_costs_are_numbers_in_excel(tmp_path):
    result = ff.evaluate(Y, X, threshold=1, cost_fp=1, cost_fn=5)
    matrix, found = result.model().confusion, sheets(result.save(tmp_path / "paper.xlsx"))
    assert matrix.fp + 5 * matrix.fn in [row[0] for row in found["Performance"]]


def test_the_vocabulary_picks_the_main_table(tmp_path):
    (row,) = main_table(ff.evaluate_counts(MATRIX, terms="medical"), tmp_path)
    assert row["Sensitivity"] == "85.9% (61/71; 76.0–92.2)"
    result = ff.evaluate_counts(MATRIX, terms="agreement")
    (row,) = main_table(result, tmp_path)
    assert row["Overall percent agreement (OPA)"].startswith("82.5% (141/171; ")
    assert not re.search("likelihood|[Ss]ensitivity", words(tmp_path / "paper.docx"))


NAMES = ["=1+1", "{=A1}", "http://example.org", "007", "1e3", "TRUE", "<r>a&b</r>", "_x0041_"]


@pytest.mark.parametrize("kind", KINDS)
def test_users_text_stays_text(kind, tmp_path):
    by = {"@g": np.repeat(NAMES, 25)}
    result = ff.evaluate(Y, y_pred=dict.fromkeys(NAMES, (X > 0).astype(int)), by=by)
    path = result.save(tmp_path / f"paper.{kind}")
    found = list(sheets(path).values()) if kind == "xlsx" else tables(path)
    assert [row[0] for row in found[0][1:9]] == NAMES
    assert {row[1] for table in found for row in table if row[1:]} >= {*NAMES}
    for name, part in parts(path).items():
        if "sheet" in name or name == "word/document.xml":
            assert not re.search(rb"<f[ >]|<(w:)?hyperlink|fldChar", part)


@pytest.mark.parametrize("kind", KINDS)
def test_control_characters_and_long_names_leave_the_file_sound(kind, tmp_path):
    names = ["a\x00\x1bb\uffff\ud800", "😀" * 20_000]
    result = ff.evaluate(Y, y_pred=dict.fromkeys(names, (X > 0).astype(int)))
    path = result.save(tmp_path / f"paper.{kind}")
    for name, part in parts(path).items():
        assert not name.endswith(".xml") or ElementTree.fromstring(part) is not None
    first, second = (sheets(path)["Performance"] if kind == "xlsx" else tables(path)[0])[1:3]
    assert first[0] == r"a\x00\x1bb\uffff\ud800"
    assert second[0] == "😀" * 16_383 + "…"


@pytest.mark.parametrize("kind", KINDS)
def test_small_groups_are_pooled(kind, tmp_path):
    site = np.array(["large"] * 194 + ["tiny"] * 3 + ["wee"] * 3)
    result, path = ff.evaluate(Y, X, by={"site": site}), tmp_path / f"paper.{kind}"
    text = words(result.save(path))
    assert "large" in text and "(groups under 5 rows)" in text and "tiny" not in text
    assert "tiny" in words(result.save(path, every_score=True))


@pytest.mark.parametrize("kind", KINDS)
def test_the_file_names_no_author_or_folder(kind, tmp_path):
    (folder := tmp_path / "private_folder").mkdir()
    pl.DataFrame({"label": Y, "score": X}).write_csv(folder / "rows.csv")
    found = parts(ff.evaluate(data=folder / "rows.csv").save(folder / f"paper.{kind}"))
    everything = b"".join(found.values())
    assert b"rows.csv" in everything
    assert not re.search(rb"private_folder|creator|lastModifiedBy|python-docx", everything)
    assert not any("thumbnail" in name for name in found)


def test_japanese_has_its_font_and_language(tmp_path):
    result = ff.evaluate_counts(MATRIX, lang="ja")
    styles = parts(result.save(tmp_path / "paper.docx"))["word/styles.xml"].decode()
    assert 'w:eastAsia="Yu Mincho"' in styles and "eastAsiaTheme" not in styles
    assert re.search('<w:lang [^>]*w:eastAsia="ja-JP"', styles)
    styles = parts(result.save(tmp_path / "paper.xlsx"))["xl/styles.xml"].decode()
    assert set(re.findall('<name val="(.*?)"', styles)) == {"Yu Gothic"}
    assert "<scheme" not in styles


def test_tables_fit_their_pages(tmp_path):
    result = ff.evaluate(Y, {"long name " * 9: X, "b": Z}, frequency=np.full(200, 10**6))
    file = docx.Document(result.save(tmp_path / "paper.docx"))
    for pages in file.sections:
        room = pages.page_width - pages.left_margin - pages.right_margin
        for table in (item for item in pages.iter_inner_content() if hasattr(item, "columns")):
            assert sum(column.width for column in table.columns) <= room * 1.001
    assert file.sections[0].page_width > file.sections[0].page_height


@pytest.mark.parametrize("kind", KINDS)
def test_only_an_untouched_file_of_ours_is_replaced(kind, tmp_path):
    result, path = ff.evaluate_counts(MATRIX), tmp_path / f"paper.{kind}"
    first = result.save(path).read_bytes()
    assert is_own_output(path) and result.save(path).read_bytes() == first
    found = parts(path)
    with zipfile.ZipFile(path, "w") as edited:
        for name, part in found.items():
            edited.writestr(name, part.replace(b"85.9%", b"my own words"))
    for content in (path.read_bytes(), first[:2000], b"anything else"):
        path.write_bytes(content)
        with pytest.raises(ff.InputError, match="has been edited since"):
            result.save(path)
        assert path.read_bytes() == content


def test_a_failure_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "sealed", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ff.evaluate_counts(MATRIX).save(tmp_path / "paper.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_folder_of_inputs_ignores_our_workbook(tmp_path):
    pl.DataFrame({"label": Y, "score": X}).write_csv(tmp_path / "rows.csv")
    before = ff.evaluate(data=tmp_path)
    before.save(tmp_path / "paper.xlsx")
    assert ff.evaluate(data=tmp_path).to_dict() == before.to_dict()


def test_word_has_the_roc_figure_where_there_is_a_curve(tmp_path):
    path = tmp_path / "paper.docx"
    assert len(docx.Document(ff.evaluate(Y, X).save(path)).inline_shapes) == 1
    assert len(docx.Document(ff.evaluate_counts(MATRIX).save(path)).inline_shapes) == 0


def test_a_paper_says_nothing_of_what_it_does_not_show(tmp_path):
    y = (np.arange(200) % 20 == 0).astype(int)
    result = ff.evaluate(y, {"a": expit(X + 3 * y), "b": expit(Z)})
    assert "miscalibrated" in {note.code for note in result.notes}
    absent = "F1|[Cc]alibration|Brier|log loss|decision curve|Fay|Vickers"
    assert not re.search(absent, words(result.save(tmp_path / "paper.docx")))
    text = words(ff.evaluate(Y, expit(X), metrics="brier").save(tmp_path / "paper.docx"))
    assert "Fay M, Feuer E (1997)" in text and not re.search("log loss|average precision", text)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_result_can_be_written(kind, tmp_path):
    path = tmp_path / f"paper.{kind}"
    assert "60.0%\t90.0%" in words(ff.evaluate_rates(sensitivity=0.6, specificity=0.9).save(path))
    assert "∞" in words(ff.evaluate([1, 1, 0, 0], y_pred=[1, 0, 0, 0]).save(path))
    assert "no actual negatives" in words(ff.evaluate([1, 1, 1], [0.2, 0.7, 0.9]).save(path))
    result = ff.evaluate(Y, {"a": X, "b": Z}, baseline="b", by={"cohort": COHORT})
    assert words(result.save(path)) == words(ff.load(result.save(tmp_path / "r.json")).save(path))


def test_the_writers_are_imported_only_when_used():
    code = "import sys, fourfold as ff; print(ff.evaluate([0, 1], [0.2, 0.7]), *sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"docx", b"xlsxwriter", b"lxml"} & set(loaded.split())


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohorts") / "study.csv"
    pl.DataFrame(
        {
            "patient_id": np.arange(200) // 2,
            "y": [None if row in (0, 1, 2, 199) else int(y) for row, y in enumerate(Y)],
            "x": ["<-2" if x < -2 else str(x) for x in X],
            "z": [None if row in (5, 150, 151) else z for row, z in enumerate(Z.tolist())],
            "kit": Y * (np.arange(200) % 9 > 0),
            "cohort": COHORT,
        }
    ).write_csv(path)
    options = {"drop_missing": "each", "choose_on": "cohort=first", "bands": {"x": [0, 1]}}
    options |= {"require": "recall>=0.6", "metrics": ["recall@fpr=0.2"]}
    return ff.evaluate("y", ["x", "z"], y_pred="kit", data=path, terms="medical", **options)


@pytest.mark.parametrize("kind", KINDS)
def test_a_paper_has_no_terminal_wording(cohorts, kind, tmp_path):
    text = words(cohorts.save(tmp_path / f"paper.{kind}"))
    terminal = r"--\w|independent=|\binf\b|[<>]=|\[[-\d.]+, [-\d.]+\]"
    assert len(set(re.findall(terminal, cohorts.to_text()))) > 4
    assert not re.findall(terminal, text)
    assert text.count("validation sets together, had") == 2  # in the flow, and in the methods


def test_several_pairs_have_both_p_values(cohorts, tmp_path):
    header, first, *_ = (
        row for row in sheets(cohorts.save(tmp_path / "t.xlsx"))["Comparisons"][1:]
    )
    row, comparison = dict(zip(header, first, strict=True)), cohorts.comparisons[0]
    assert row["p"] == pytest.approx(comparison.p_value)
    assert row["Adjusted p"] == pytest.approx(comparison.p_adjusted)


def test_the_screen_has_the_figures_of_every_win(cohorts):
    table = comparisons(cohorts.evaluation, everything=False)
    wins = [c for c in cohorts.comparisons if c.winner and c.metric in COUNT_METRICS]
    assert wins and len(table.rows) == 2 + len(wins)  # with AUC and the metric asked for
    assert "For every difference, use --all" in cohorts.to_text()
    assert "For every difference" not in cohorts.to_text(all_metrics=True)


def test_the_flow_accounts_for_both_cohorts(cohorts, tmp_path):
    saved = ff.load(cohorts.save(tmp_path / "saved.json"))
    *_, validation, derivation, own = tables(saved.save(tmp_path / "paper.docx"))
    assert [n for _, n in validation[1:5]] == ["200", "120", "1", "79"]
    assert [n for _, n in derivation[1:]] == ["120", "3", "117"]
    assert validation[3][0] == derivation[2][0] == "Left out: no reference standard"
    assert [row[:5] for row in own[3:5]] == [
        ["z", "Derivation", "1", "0", "116"],
        ["z", "Validation", "2", "0", "77"],
    ]
