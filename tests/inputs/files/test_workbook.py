import datetime
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import xlsxwriter
import xlwt

from tests.inputs.files.reading import named, read, refusal

GROUPED = named("label", ("score",), by=("site",))
TABLE = [["label", "score"], [1, 0.9], [0, 0.2]]


@contextmanager
def sheet_of(rows, calculation="auto"):
    """The only sheet of data.xlsx."""
    with xlsxwriter.Workbook("data.xlsx") as book:
        book.set_calc_mode(calculation)
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        yield sheet


def rewrite(*replacements):
    """Change the XML of data.xlsx, as another program would have written it."""
    with zipfile.ZipFile("data.xlsx") as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in text for text in parts.values())
        parts = {name: text.replace(old, new) for name, text in parts.items()}
    with zipfile.ZipFile("data.xlsx", "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def write_xls(rows, *, merged=(), hidden_rows=()):
    book = xlwt.Workbook()
    for name, table in (("Data", rows), ("Old", hidden_rows)):
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        sheet.visibility = int(name == "Old")
        for i, row in enumerate(table):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell)
    for top, left, bottom, right, value in merged:
        book.get_sheet(0).write_merge(top, bottom, left, right, value)
    book.save("data.xls")
    return "data.xls"


def write_xlsx(rows, *, merged=()):
    with sheet_of(rows) as sheet:
        for merge in merged:
            sheet.merge_range(*merge)
    return "data.xlsx"


FORMULAS = [["label", "score", "raw"], [1, "=C2/10", 9], [0, "=C3/10", 0]]


@pytest.mark.parametrize("calculation", ["auto", "manual"])
def test_formulas_that_were_never_calculated(calculation):
    with sheet_of(FORMULAS, calculation):
        pass
    assert 'column "score" of "data.xlsx" seem never' in refusal("data.xlsx")
    assert "from row 2 on" in refusal("data.xlsx", named())
    assert read("data.xlsx", named("label", ("raw",))).scores == [9, 0]


@pytest.mark.parametrize("roles", [named("x", ("score",)), named("label", ("score",), by=("X",))])
def test_uncalculated_labels_and_groups(workbook, roles):
    rows = [[None, "x", "label", "score"], [None, "=1", 1, 0.9], [None, "=2", 0, 0.2]]
    assert 'column "x"' in refusal(workbook(Data=rows), roles)
    assert read("data.xlsx").scores == [0.9, 0.2]


def test_uncalculated_formulas_in_other_spellings():
    write_xlsx(FORMULAS)
    rewrite(('<c r="B', '<c t="n" r="B'), ("<f>C3/10</f>", '\n <f t="shared" si="0"/>\n '))
    rewrite(("<f>C2/10</f><v>0", "<v>0.9"))
    assert "from row 3 on" in refusal("data.xlsx")


def test_formulas_with_real_results():
    with sheet_of(FORMULAS) as sheet:
        sheet.write_formula(1, 1, "=C2/10", None, 0.9)
    assert read("data.xlsx").scores == [0.9, 0]
    write_xlsx(FORMULAS)
    rewrite((' fullCalcOnLoad="1"', ""))  # as Excel saves it
    assert read("data.xlsx").scores == [0, 0]


def test_an_uncalculated_formula_above_the_table(workbook):
    assert read(workbook(Data=[["Mean", "=AVERAGE(B4:B5)"], [], *TABLE])).scores == [0.9, 0.2]


@pytest.mark.parametrize("write", [write_xlsx, write_xls])
class TestMergedCells:
    def test_each_row_has_the_merged_value(self, write):
        rows = [[], [None, "site", "label", "score"]]
        rows += [[None, None, None, score] for score in (0.9, 0.8, 0.3, 0.2, 0.1)]
        merged = [(2, 1, 4, 1, "A"), (5, 1, 6, 1, "B"), (2, 2, 3, 2, 1), (4, 2, 9, 2, 0)]
        found = read(write(rows, merged=merged), GROUPED)
        assert (found.groups, found.labels) == (list("AAABB"), list("11000"))

    def test_a_gap_that_is_not_merged_stays_missing(self, write):
        rows = [["label", "score", "site"], [1, 0.9], [0, 0.2], [0, 0.1]]
        assert read(write(rows, merged=[(1, 2, 2, 2, "A")]), GROUPED).groups == ["A", "A", None]

    def test_a_title_and_a_header_of_two_rows(self, write):
        rows = [[], [], [None, "score", "other"], [1, 0.9, 5], [0, 0.2, 6]]
        merged = [(0, 0, 0, 2, "Study"), (1, 0, 2, 0, "label"), (1, 1, 1, 2, "Models")]
        found = read(write(rows, merged=merged))
        assert (found.labels, found.scores) == (["1", "0"], [0.9, 0.2])

    def test_a_case_that_takes_two_rows_counts_once(self, write):
        merged = [(0, 0, 1, 0, "label"), (0, 1, 1, 1, "score"), (2, 0, 3, 0, 1), (2, 1, 3, 1, 0.9)]
        assert read(write([[]] * 4 + [[0, 0.2]], merged=merged)).scores == [0.9, 0.2]

    def test_across_columns_but_not_a_note(self, write):
        rows = [["id", "label", "old", "score"], ["a", 1], ["b", 0, 0.1, 0.2]]
        found = read(write(rows, merged=[(1, 2, 1, 3, 0.9), (3, 0, 3, 3, "Measured in May")]))
        assert (found.labels, found.scores) == (["1", "0", None], [0.9, 0.2, None])

    def test_a_sheet_of_one_column(self, write):
        name = write([["label"], [1]], merged=[(2, 0, 3, 0, 0)])
        assert read(name, named("label", (), ("label",))).labels == ["1", "0", "0"]


def test_merged_cells_in_ods_are_not_taken_for_missing():
    def row(*cells):
        cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p>'
        spans = {"A": 'table:number-rows-spanned="2"'}
        xml = (cell.format(spans.get(c, ""), c) + "</table:table-cell>" for c in cells)
        return f"<table:table-row>{''.join(xml)}</table:table-row>"

    rows = row("label", "score", "site") + row(1, 0.9, "A") + row(0, 0.2)
    with zipfile.ZipFile("data.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert read("data.ods").scores == [0.9, 0.2]
    assert "Save the workbook as .xlsx" in refusal("data.ods", GROUPED)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_never_picked_unasked(workbook, state):
    def beside(visible):
        workbook(Shown=visible, Old=[TABLE[0], [1, 0.5]])
        rewrite(('name="Old"', f'name="Old" state="{state}"'))
        return "data.xlsx"

    assert read(beside(TABLE)).scores == [0.9, 0.2]
    name = beside([["ill", "marker"], *TABLE[1:]])
    assert '"Shown" and "Old" (hidden)' in refusal(name, named())
    assert refusal(name).endswith("--sheet NAME")
    assert read(name, named("ill", ("marker",))).scores == [0.9, 0.2]
    assert read(name, sheet="old").scores == [0.5]
    assert 'on "Old" (hidden)' in refusal(beside([]))


def test_a_hidden_sheet_in_the_old_format():
    assert read(write_xls(TABLE, hidden_rows=TABLE[:2])).scores == [0.9, 0.2]


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#BUSY!", "#N/A"])
def test_any_error_is_a_missing_value(error):
    with sheet_of(TABLE) as sheet:
        sheet.write_formula(3, 1, "=A9", None, "#REF!")
    rewrite(("#REF!", error))
    assert read("data.xlsx").scores == [0.9, 0.2, None]


def test_a_row_of_errors_in_the_old_format():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for j, name in enumerate(TABLE[0]):
        sheet.write(0, j, name)
        sheet.row(1).set_cell_error(j, "#DIV/0!")
        sheet.write(2, j, 1)
    book.save("data.xls")
    assert read("data.xls").scores == [None, 1]


def test_dates_as_groups():
    with xlsxwriter.Workbook("data.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "score", "site"])
        sheet.write_row(1, 0, [1, 0.9, datetime.date(2024, 5, 1)])
    assert read("data.xlsx", GROUPED).groups == ["2024-05-01"]
    assert "2024-05-01" in refusal("data.xlsx", named("label", ("site",)))


def test_threads_leave_standard_error_alone(workbook, capfd, monkeypatch):
    name = workbook(Data=[[*row, None, None, "x"] for row in TABLE])
    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.delattr(os, "dup2")
        assert [found.scores for found in pool.map(read, [name] * 8)] == [[0.9, 0.2]] * 8
    os.write(2, b"still here")
    assert capfd.readouterr().err == "still here"


def test_damage_within_the_archive_is_reported_quietly(workbook, capfd):
    workbook(Data=TABLE)
    rewrite(("<v>1</v></c></row>", "<v>99</v></c></row>"))  # a text that is not there
    assert "damaged" in refusal("data.xlsx")
    assert not capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss is Linux's")
@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576", "xls"])
def test_a_stray_cell_does_not_fill_memory(stray):
    if stray == "xls":
        name = write_xls([*TABLE, *[[]] * 65_000, [None] * 255 + ["x"]])
    else:
        with sheet_of(TABLE) as sheet:
            sheet.write(stray, "x")
        name = "data.xlsx"
    # From a small process, since a child's peak starts at its parent's.
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "fourfold", "evaluate", name, "--lang", "en"]
    done = subprocess.run([sys.executable, "-c", measure, *command], capture_output=True, text=True)
    status, kilobytes = map(int, done.stdout.split())
    assert status == 2
    assert kilobytes < 500_000
    assert "stray" in done.stderr


def test_far_cells_outside_the_table():
    def write(value):
        with xlsxwriter.Workbook("data.xlsx") as book:
            data, notes = book.add_worksheet("Data"), book.add_worksheet("Notes")
            for number, row in enumerate(TABLE):
                data.write_row(number, 0, row)
            notes.write("A1", "Notes")
            notes.write("XFD1048576", value, book.add_format({"bold": True}))
            data.write_blank("XFD1048576", None, book.add_format({"bold": True}))
        return Path("data.xlsx")

    assert read(write(None)).scores == [0.9, 0.2]
    assert "--sheet" in refusal(write("x"))
    assert read("data.xlsx", sheet="Data").scores == [0.9, 0.2]


def test_thousands_typed_as_text_beside_a_true_number(workbook):
    name = workbook(data=[["label", "score"], [1, "2.000"], [0, 350]])
    assert "--decimal" in refusal(name)
    assert read(name, decimal=",").scores == [2000, 350]
    name = workbook(data=[["label", "score"], [1, 2.125], [0, 350], [0, "NA"]])
    assert read(name).scores == [2.125, 350, None]
