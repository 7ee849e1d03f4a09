import openpyxl
import polars as pl
import pytest
import xlsxwriter

import fourfold as ff
from fourfold import description

HEADER = ["患者ID", "確定診断", "CEA\n(ng/mL)", "尿定性", "キット", "備考", "空"]


def study_rows():
    for i in range(24):
        cea = {0: ">400", 1: "溶血", 2: None}.get(i, i + 0.5)
        kit = ["陽性", "陰性", "判定不能", "陰性"][i % 4]
        grade = ["(2+)", "(-)", "(±)"][i % 3]
        yield [f"P{i // 2:03}", "悪性" if i > 15 else "良性", cea, grade, kit, f"メモ{i}", None]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "データ"
    for row in [HEADER, *study_rows()]:
        book.active.append(row)
    book.create_sheet("コード表").append(["悪性", "がん"])
    book.save(path := tmp_path / "study.xlsx")
    return path


def test_a_study_workbook(workbook):
    with pytest.raises(ff.InputError) as caught:
        ff.describe(workbook)
    found = ff.describe(workbook, **caught.value.choices[0].applied({}))
    assert (found.rows, found.sheet, found.sheets) == (24, "データ", ("データ", "コード表"))
    assert found.head[0] == ("P000", "良性", ">400", "(2+)", "陽性", "メモ0", "")
    assert len(found.head) == 10
    kinds = ["ids", "classes", "numbers", "grades", "classes", "text", "empty"]
    assert [column.kind for column in found.columns] == kinds
    roles = [None, "y_pred", "y_score", "y_score", "y_pred", None, None]
    assert [column.evaluated_as for column in found.columns] == roles
    ids, truth, cea, grades, *_ = found.columns
    assert (ids.distinct, truth.values) == (12, (("良性", 16), ("悪性", 8)))
    assert (cea.low, cea.high, cea.missing) == (3.5, 23.5, 1)
    assert [text for text, _ in grades.values] == ["(-)", "(±)", "(2+)"]
    assert str(cea) == (
        'CEA (ng/mL): numbers from 3.5 to 23.5, and also ">400" (1) and "溶血" (1); 1 missing'
    )
    # Whether 悪性 is the positive class is for the user to say.
    assert found.options == {"y_true": "確定診断", "cluster": "患者ID"}


def test_named_missing_values_count_in_the_language_asked_for(workbook):
    cea = ff.describe(workbook, sheet="データ", missing="溶血", lang="ja").columns[2]
    assert cea.summary == "数値（3.5～23.5）。ほかに「>400」1行。欠損2行"


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_late_pieces_count_and_the_options_are_those_that_evaluate_takes(
    tmp_path, monkeypatch, suffix
):
    monkeypatch.setattr(description, "SCAN_BYTES", 1 << 16)
    rows = range(6000)
    frame = pl.DataFrame(
        {
            "user_id": [i // 3 for i in rows],
            "label": ["yes" if i % 3 else "no" for i in rows],
            "prob": [(i * 37 % 100) / 100 for i in rows],
            "late": [None if i == 5999 else max(i - 3000, 0) for i in rows],
        }
    )
    getattr(frame, f"write_{suffix}")(path := tmp_path / f"data.{suffix}")
    found = ff.describe(path)
    late = found.columns[3]
    assert (found.rows, late.kind, late.high, late.missing) == (6000, "numbers", 2998, 1)
    assert found.options == {
        "y_true": "label", "pos_label": "yes", "y_score": ["prob"], "cluster": "user_id",
    }  # fmt: skip
    stated, picked = ff.evaluate(data=path, **found.options), ff.evaluate(data=path)
    assert stated.to_dict(flat=True) == picked.to_dict(flat=True)


def test_a_column_that_cannot_be_read_says_why_and_stops_nothing(tmp_path):
    (path := tmp_path / "data.tsv").write_text("y\tx\tx\tn\n1\t1\t1\t2.000\n0\t0\t0\t350\n")
    found = ff.describe(path)
    assert [column.name for column in found.columns] == ["y", "n"]
    assert "decimals or thousands" in found.columns[1].summary
    assert ff.describe(path, decimal=",").columns[1].high == 2000


def test_a_file_without_rows(tmp_path):
    (path := tmp_path / "data.csv").write_text("label,score\n")
    with pytest.raises(ff.InputError, match="no rows"):
        ff.describe(path)


def test_a_folder_has_the_columns_of_its_paths(tmp_path):
    for fold in (1, 2):
        (tmp_path / f"fold={fold}").mkdir()
        (tmp_path / f"fold={fold}" / "part.csv").write_text("y,score\n1,0.9\n0,0.2\n")
    found = ff.describe(tmp_path)
    assert (found.rows, str(found.columns[-1])) == (4, 'fold: "1" (2) and "2" (2)')


def test_an_uncalculated_column_does_not_stop_the_others(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "score", "raw"])
        for row in range(1, 13):
            sheet.write_row(row, 0, [row % 2, f"=C{row + 1}/20", row])
    found = ff.describe(path)
    assert "never to have been calculated" in found.columns[1].summary
    assert (found.rows, found.head[0], found.columns[2].high) == (12, ("1", "", "1"), 12)


def test_columns_that_share_a_name_are_announced(tmp_path):
    (path := tmp_path / "a.csv").write_text("label,CEA,CEA\n1,2,3\n0,1,4\n")
    assert 'not shown: "CEA"' in ff.describe(path).remarks[0]
