import unicodedata

import polars as pl
import pytest

import fourfold as ff
from tests.inputs.files.reading import named, read, refusal

GROUPED = named("label", ("score",), by=("site",))


@pytest.mark.parametrize("word", ["?", ".", "#DIV/0!", "欠損", "不明", "N.D.", "ﾐｿｸﾃｲ", "ungemäß"])
@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet"])
def test_missing_words_in_every_format(word, kind):
    table = pl.DataFrame({"label": [word, "1", "0"], "score": ["0.5", word, "0.2"]})
    getattr(table, f"write_{kind}")("data")
    roles = named("label", ("score",), ("label",))
    found = read("data", roles, missing=("n.d.", "ミソクテイ", "ungemäß"))
    assert found.labels == found.predictions == [None, "1", "0"]
    assert found.scores == [0.5, None, 0.2]


@pytest.mark.parametrize("delimiter", ",;\t |")
@pytest.mark.parametrize("word", [".", "?", "#REF!", "未測定", "skipped"])
@pytest.mark.parametrize("has_header", [True, False])
def test_missing_words_confuse_neither_header_nor_delimiter(save, delimiter, word, has_header):
    rows = [["dx", "marker"]] * has_header + [[word, word], ["1", word], [word, word], ["0", "0.2"]]
    name = save("".join(delimiter.join(row) + "\n" for row in rows))
    roles = named("dx", ("marker",)) if has_header else named("1", ("2",))
    found = read(name, roles, missing=("skipped",))
    assert (found.labels, found.scores) == ([None, "1", None, "0"], [None, None, None, 0.2])


def test_the_positive_label_is_not_missing(save):
    name = save("label,score\n不明,0.9\n既知,0.2\n?,不明\n")
    found = read(name, pos_label="不明")
    assert (found.labels, found.scores) == (["不明", "既知", None], [0.9, 0.2, None])


def test_an_unknown_word_is_offered_as_missing(save):
    name = save("label,score\n1,0.9\n0,not done\n")
    assert refusal(name).endswith('--missing "not done"')
    assert read(name, missing=("not done",)).scores == [0.9, None]


@pytest.mark.parametrize(
    "cell",
    ["<0.02", ">400", "＜ＬＯＤ", "感度以下", "not detected", "5 mg", "++", "negative", "score"],
)
def test_a_result_is_never_offered_as_missing(save, cell):
    said = refusal(save(f"label,score\n1,0.9\n1,0.8\n0,{cell}\n"))
    assert "must hold numbers" in said
    assert "--missing" not in said


def test_a_group_is_missing_only_if_blank_or_declared(save):
    name = save("label,score,site\n" + "".join(f"1,0.5,{s}\n" for s in ["NA", "不明", " ", "x"]))
    assert read(name, GROUPED).groups == ["NA", "不明", None, "x"]
    assert read(name, GROUPED, missing=("na",)).groups == [None, "不明", None, "x"]
    records = "".join(f'{{"label":1,"score":1,"site":{s}}}\n' for s in ['"NA"', "NaN", "null"])
    assert read(save(records), GROUPED).groups == ["NA", None, None]


def test_one_group_in_several_spellings(save):
    sites = ["1", "1.0", "１.０", "ガ", unicodedata.normalize("NFD", "ガ")]
    apart = ["007", "7", "1.1", "1.10", "TRUE"]
    name = save("label,score,site\n" + "".join(f"1,0.5,{site}\n" for site in sites + apart))
    assert read(name, GROUPED).groups == ["1", "1", "1", "ガ", "ガ", *apart]


@pytest.mark.parametrize("cell", ["ND", "n.d.", "-"])
def test_what_may_be_a_result_is_left_to_the_user(save, cell):
    assert refusal(save(f"label,score\n1,0.9\n0,{cell}\n")).endswith("name it with --missing.")


@pytest.mark.parametrize(("site", "is_alike"), [("NORTH", True), ("North.", True), ("N", False)])
def test_groups_that_may_be_one_are_pointed_out(save, site, is_alike):
    name = save(f"label,score,site\n1,0.9,North\n0,0.2,{site}\n")
    assert ("counted apart" in ff.evaluate(data=name, by="site").to_json()) == is_alike
