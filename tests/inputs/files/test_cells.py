import random

import pytest

from tests.inputs.files.reading import TINY_BATCH, named, read, refusal


def column(cells, delimiter="\t"):
    return f"label{delimiter}score\n" + "".join(f'1{delimiter}"{cell}"\n' for cell in cells)


@pytest.mark.parametrize("batch_bytes", [TINY_BATCH, 1 << 24])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["85%", "0.7 %", "1E-122", "０.８５", "−1", "+.5"], [0.85, 0.007, 1e-122, 0.85, -1, 0.5]),
        (["inf", "-Infinity", "1"], [float("inf"), -float("inf"), 1]),
        (["NA", "n/a", "#N/A", "null", "", " ", "NaN", "1"], [None] * 7 + [1]),
        (["1,234", "1,234", "1,234", "0,5"], [1.234] * 3 + [0.5]),
        (["1,234", "1,234", "1,234", "0.5"], [1234] * 3 + [0.5]),
        (["1.234", "1.234", "1.234", "0,5"], [1234] * 3 + [0.5]),
        (["1.234", "999.000", "0"], [1.234, 999, 0]),
        (["1.234", "350", "0.5"], [1.234, 350, 0.5]),
        (["0.123", "1.000", "1"], [0.123, 1, 1]),
        ([".", "?", "#DIV/0!", "未測定", "Ｎｏｎｅ", "0,5"], [None] * 5 + [0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234,5", "1 234,5", "12,5%", "1,5E-3"], [1234.5, 1234.5, 0.125, 0.0015]),
        (["9007199254740993", "NA", "9007199254740995"], [2**53 + 1, None, 2**53 + 3]),
        (["18446744073709551615"], [2**64 - 1]),
    ],
)
def test_numbers_as_people_write_them(save, cells, values, batch_bytes):
    assert read(save(column(cells)), batch_bytes=batch_bytes).scores == values


def test_text_becomes_the_nearest_float(save):
    rng = random.Random(0)
    cells = [f"0.{rng.getrandbits(90)}e{rng.randint(-320, 9)}" for _ in range(2000)]
    for written in (cells, [cell.replace(".", ",") for cell in cells]):
        assert read(save(column(written))).scores == [float(cell) for cell in cells]


@pytest.mark.parametrize("mark", ".,")
def test_decimals_that_start_late(save, mark):
    name = save(column(["7"] * 50_000 + [f"1{mark}234", f"0{mark}5"], ";"))
    assert read(name, batch_bytes=1 << 20).scores[-3:] == [7, 1.234, 0.5]


@pytest.mark.parametrize("cell", ["<0.01", "10²", "1_0", "0x1", "1,23,4", "1 2", "1e3%", "-", "٣"])
def test_what_is_no_number_is_named(save, cell):
    assert f'"{cell}" at line 3' in refusal(save(column(["0.5", cell])))


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_an_ambiguous_mark_needs_the_option(save, cell, delimiter):
    name = save(column(["7", cell], delimiter))
    said = refusal(name)
    assert f'"{cell}" at line 3' in said
    assert "--decimal" in said
    assert read(name, decimal=cell[1]).scores == [7, 1.234]
    assert read(name, decimal="." if cell[1] == "," else ",").scores == [7, 1234]


def test_other_columns_settle_an_ambiguous_mark(save):
    assert read(save("label;score;age\n1;1,234;41,5\n")).scores == [1.234]


@pytest.mark.parametrize("batch_bytes", [TINY_BATCH, 1 << 24])
@pytest.mark.parametrize("cells", [["0.5", "0.5", "0,7"], ["0,5", "0,5", "0.7"]])
def test_two_marks_in_one_column_are_an_error(save, cells, batch_bytes):
    assert f'"{cells[2]}" at line 4' in refusal(save(column(cells)), batch_bytes=batch_bytes)


def test_whole_numbers_too_long_to_tell_apart(save):
    assert "64 bits" in refusal(save(column([10**30, 10**30 + 1])))


def test_labels_and_groups(save):
    name = save("label;score;site\n1,0;0,9;1,2\n0,0;0,2;None\nNA;0,1;\n;0,1;007\n")
    found = read(name, named("label", ("score",), by=("site",)))
    assert found.labels == ["1.0", "0.0", None, None]
    assert found.groups == ["1,2", "None", None, "007"]


def test_one_column_in_two_roles(save):
    found = read(save("label,score\n1,0.50\n"), named("label", ("score",), by=("score",)))
    assert (found.scores, found.groups) == ([0.5], ["0.50"])


def test_a_list_in_another_column_settles_no_mark(save):
    assert "--decimal" in refusal(save('label,score,tags\n1,"1,200","1,2"\n'))
    assert read(save('label,score,tags\n1,1.200,"1,2"\n')).scores == [1.2]
    assert "--decimal" in refusal(save("label\tscore\ttags\n1\t1,200\t1,2\n0\t7\tnone yet\n"))


def test_parts_share_a_decimal_mark(save):
    save(column(["1.000,75"]), "parts/a.csv")
    save(column(["1.250"]), "parts/b.csv")
    assert read("parts").scores == [1000.75, 1250]
    save(column(["0.5"]), "parts/c.csv")
    assert "--decimal" in refusal("parts")


@pytest.mark.parametrize("role", [{"weight": "n"}, {"frequency": "n"}, {"scores": ("n",)}])
@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize(("thousands", "decimal"), [".,", ",."])
def test_thousands_beside_whole_numbers(save, role, delimiter, thousands, decimal):
    cells = [f"2{thousands}000", "350", "120", f"15{thousands}000"]
    name = save(column(cells, delimiter).replace("score", "n"))
    roles = named("label", predictions=("label",), **role)
    said = refusal(name, roles).replace('"', "")
    assert f"--decimal {decimal} if it marks thousands" in said
    found = read(name, named("label", ("n",)), decimal=decimal)
    assert sum(found.scores) == 17_470


def test_thousands_far_from_the_whole_numbers(save):
    assert "--decimal" in refusal(save(column(["1.234"] * 500 + ["350"])), batch_bytes=TINY_BATCH)
    save(column(["1.234"]), "parts/a.csv")
    save(column(["350"]), "parts/b.csv")
    assert "--decimal" in refusal("parts")


def test_counts_that_may_all_be_thousands(save):
    name = save("label\tn\n1\t2.000\n0\t15.000\n")
    assert "--decimal" in refusal(name, named("label", (), ("label",), frequency="n"))
    assert read(name, named("label", ("n",))).scores == [2, 15]


@pytest.mark.parametrize("mark", ".,")
def test_other_columns_do_not_settle_padded_thousands(save, mark):
    text = "label\tscore\tother\n1\t{}\t0.5\n0\t350\t0.2\n"
    assert "--decimal" in refusal(save(text.format("2.000").replace(".", mark)))
    assert read(save(text.format("2.345").replace(".", mark))).scores == [2.345, 350]


def test_true_numbers_have_no_thousands_marks(save, workbook):
    assert read(workbook(a=[["label", "score"], [1, 1.234], [0, 350]])).scores == [1.234, 350]
    records = '{"label":1,"score":2.000}\n{"label":0,"score":350}\n'
    assert read(save(records)).scores == [2, 350]


def test_plain_decimals_beside_whole_numbers_between_commas(save):
    assert read(save("label,score\n1,1.125\n0,2\n1,3.625\n")).scores == [1.125, 2, 3.625]
