import datetime
import decimal
import json
import random
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
import xlwt

from fourfold.language import InputError
from tests.inputs.files.reading import TINY_BATCH, named, read, refusal

GROUPED = named("label", ("score",), by=("site",))
TABLE = [["label", "score"], [1, 0.9], [0, 0.2]]


@pytest.mark.parametrize(
    ("scores", "dtype"),
    [
        (pl.Series([0.5, None, 0.25], dtype=pl.Float32), "float32"),
        (pl.Series([2**63 - 1, None, 1]), "int64"),
        (pl.Series([True, None, False]), "uint8"),
        (pl.Series([decimal.Decimal("0.5"), None, decimal.Decimal("1.125")]), "float64"),
    ],
)
def test_parquet_keeps_its_types(scores, dtype):
    pl.DataFrame({"label": [1, None, 0], "^s.*$": scores}).write_parquet("a [1].parquet")
    for batch_bytes in (32, 1 << 24):
        found = read("a [1].parquet", named("label", ("^s.*$",)), batch_bytes)
        assert (found.labels, found.scores) == ([1, None, 0], scores.to_list())
        assert (found.dtypes, found.places[2]) == ({dtype}, "row 3")


def test_parquet_columns_of_other_types():
    columns = {
        "label": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        "score": [1, 2, 3],
        "site": [datetime.date(2024, 5, 1)] * 3,
        "floats": [1.0, float("nan"), 0.0],
        "both": [[0.1, 0.9]] * 3,
    }
    pl.DataFrame(columns).write_parquet("a.parquet")
    found = read("a.parquet", GROUPED)
    assert (found.labels, found.groups[0]) == (["a", "b", "a"], "2024-05-01")
    assert read("a.parquet", named("floats", ("score",))).labels == [1, None, 0]
    assert "two values in each row" in refusal("a.parquet", named("label", ("both",)))


@pytest.mark.parametrize("gap", [None, float("nan")])
@pytest.mark.parametrize("as_array", [False, True])
def test_json_records(save, as_array, gap):
    rng = random.Random(0)
    scores = [rng.random() * 10 ** rng.randint(-200, 9) for _ in range(500)]
    records = [{"score": score, "label": True, "more": {"a": ["["]}} for score in scores]
    records += [{"label": "no", "score": "85%"}, {"label": 0, "score": gap}, {"score": 1}]
    text = json.dumps(records, indent=1) if as_array else "\n".join(map(json.dumps, records))
    found = read(save(text), batch_bytes=1 << 17)
    assert found.scores == [*scores, 0.85, None, 1]
    assert found.labels[-4:] == ["true", "no", "0", None]


@pytest.mark.parametrize("batch_bytes", [TINY_BATCH, 1 << 24])
def test_json_places(save, batch_bytes):
    good, bad = '{"label": 1, "score": 0.5}', '{"label": 1, "score": [0.5]}'
    assert "at line 3" in refusal(save(f"{good}\n\n{bad}\n"), batch_bytes=batch_bytes)
    assert "at record 2" in refusal(save(f"[{good}, {bad}]"))
    assert "Line 2" in refusal(save(f"{good}\n{good[:-3]}"))
    assert "Item 2" in refusal(save(f"[{good}, 1]"))
    assert "one object for each row" in refusal(save('{"label": [1], "score": [0.5]}'))


def test_a_sheet_keeps_every_digit_and_its_text(workbook):
    rows = [[], ["Study"], [], ["label", "score", "site"], [1, 0.1234567890123456, "007"], []]
    rows += [[0, 1e-122, 7], [True, "85%", "NA"]]
    found = read(workbook(Data=[[None, *row] for row in rows]), GROUPED)
    assert found.scores == [0.1234567890123456, 1e-122, 0.85]
    assert (found.labels, found.groups) == (["1", "0", "true"], ["007", "7", "NA"])
    assert found.places == ["row 5", "row 7", "row 8"]


def test_true_numbers_beside_text_with_a_decimal_comma(workbook):
    rows = [TABLE[0], [1, 1.234], [1, "0,5"], [1, "1.234"], [1, 1e-20], [1, 7]]
    assert read(workbook(Data=rows)).scores == [1.234, 0.5, 1234, 1e-20, 7]
    assert "--decimal" in refusal(workbook(Data=[*TABLE, [1, "1,234"]]))


def test_bad_cells_in_a_sheet(workbook):
    assert '"<0.01" at row 4' in refusal(workbook(Data=[*TABLE, [1, "<0.01"]]))
    assert '"Total", at row 4' in refusal(workbook(Data=[*TABLE, ["Total", 1.1]]))


def test_choosing_a_sheet(workbook):
    name = workbook(Empty=[], Notes=[["label", "1 is ill"], ["score", "ng/mL"]], Data=TABLE)
    assert read(name).details["sheet"] == "Data"
    name = workbook(Train=TABLE, Test=TABLE[:2])
    assert "--sheet NAME" in refusal(name)
    assert read(name, sheet="test").scores == [0.9]
    assert '"Train" and "Test"' in refusal(name, sheet="Valid")
    assert "no data" in refusal(workbook(Empty=[]))


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(workbook):
    rows = [[None] * 16_000 + ["x"], *TABLE, *[[]] * 10_000, ["x"]]
    assert "stray cell" in refusal(workbook(Data=rows))


def test_the_old_excel_format(save, capfd):
    book = xlwt.Workbook()
    sheet = book.add_sheet("データ")
    for i, row in enumerate([["正解", "スコア"], ["陽性", 1 / 3], ["陰性", 0.2]]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save("old.xls")
    found = read("old.xls", named())
    assert (found.labels, found.scores) == (["陽性", "陰性"], [1 / 3, 0.2])
    assert "damaged" in refusal(save(Path("old.xls").read_bytes()[:-1000]))
    assert not capfd.readouterr().err


def test_a_file_cut_short_anywhere_is_refused(workbook, save):
    pl.DataFrame({"label": [1, 0], "score": [0.9, 0.2]}).write_parquet("a.parquet")
    for whole in (Path("a.parquet").read_bytes(), Path(workbook(Data=TABLE)).read_bytes()):
        for end in range(4, len(whole), len(whole) // 15):
            with pytest.raises(InputError, match="damaged"):
                read(save(whole[:end]))


def test_a_stated_mark_does_not_change_true_numbers(workbook, save):
    assert read(workbook(Data=[TABLE[0], [1, 1.234]]), decimal=",").scores == [1.234]
    assert read(save('{"label": 1, "score": 1.234}'), decimal=",").scores == [1.234]


def test_a_chart_sheet_is_passed_over():
    with xlsxwriter.Workbook("a.xlsx") as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$B$2:$B$3"})
        book.add_chartsheet().set_chart(chart)
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(TABLE):
            sheet.write_row(number, 0, row)
    assert read("a.xlsx").scores == [0.9, 0.2]


def test_parts_spell_a_group_alike(save):
    save("label,score,site\n1,0.9,1\n1,0.9,007\n", "parts/a.csv")
    save("label,score,site\n1,0.9,1.0\n1,0.9,\n", "parts/b.csv")
    pl.DataFrame({"label": 1, "score": 0.9, "site": [1, 7]}).write_parquet("parts/c.parquet")
    assert read("parts", GROUPED).groups == ["1", "007", "1", None, "1", "7"]
    pl.DataFrame({"label": [1], "score": 0.9, "site": "1"}).write_parquet("d.parquet")
    assert read(["parts/c.parquet", "d.parquet"], GROUPED).groups == ["1", "7", "1"]


def test_a_pandas_period_is_refused_by_name():
    site = pl.Series([600]).ext.to(pl.Extension("pandas.period", pl.Int64, '{"freq": "M"}'))
    pl.DataFrame({"label": [1], "score": [0.9], "site": site}).write_parquet("a.parquet")
    assert "pandas.period" in refusal("a.parquet", GROUPED)


def test_a_row_of_errors_or_formulas_without_results_is_missing():
    with xlsxwriter.Workbook("data.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        for number, row in [(0, TABLE[0]), (2, TABLE[1]), (4, TABLE[2])]:
            sheet.write_row(number, 0, row)
        for column in (0, 1):
            sheet.write_formula(1, column, "=NA()", None, "#N/A")
            sheet.write_formula(5, column, "=A3", None, "")
    assert read("data.xlsx").scores == [None, 0.9, 0.2, None]


def test_a_gap_in_a_sheet_of_one_column_is_missing(workbook):
    name = workbook(Data=[["label"], [1], [], [0]])
    assert read(name, named("label", (), ("label",))).labels == ["1", None, "0"]
