"""Stata, SPSS and SAS. The files come from pandas and pyreadstat, which the reader does not use."""

import base64
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import fourfold as ff
from tests.inputs.files.reading import AUC, LABELS, SCORES, TINY_BATCH, auc, named, read, refusal

pytest.importorskip("polars_readstat")

TABLE = pd.DataFrame({"label": LABELS, "score": SCORES})
WRITERS = {
    "old.dta": partial(pd.DataFrame.to_stata, version=114, write_index=False),
    "new.dta": partial(pd.DataFrame.to_stata, version=118, write_index=False),
    "plain.sav": pyreadstat.write_sav,
    "short.sav": partial(pyreadstat.write_sav, row_compress=True),
    "packed.zsav": partial(pyreadstat.write_sav, compress=True),
    "table.sas7bdat": pyreadstat.write_sas7bdat,
    "five.xpt": partial(pyreadstat.write_xport, file_format_version=5),
    "eight.xpt": pyreadstat.write_xport,
}
# A SAS catalogue that ReadStat wrote, with the format DXFMT: 1 = benign, 2 = malignant.
CATALOGUE = (
    "eNrt271qwlAUwPETKaVuChmyVfIAkoAIjsHEUkgQTAbXKEUEzaTQsXV26qt0LpUuHRx8BHen9g16oX411bYQOvn/weFw"
    "zzl3uXe7cEV2Xlb33Ue9uHh6uJD8qz01LgtFU8QUTWz5kf5lFTphqXHte64TOaEXlY6RX9TVfr95pebugvfJ0tnllDMV"
    "hc+0UStbtmUHlsoVlat+PxnfCgAAAAAAAAAA2bT9sLV+lv6jJocGAAAAAAAAAAAA4B/Mv1XcdiOIjv7Zya0jG+NA7fkt"
    "3dX2urPU9Ll0bpJ+L9kW8jKMB6oQJyNuFQAAAABwuj4AnUUq3g=="
)


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_whole_in_batches_and_misnamed(name, save):
    WRITERS[name](TABLE, name)
    for found in (
        read(name),
        read(name, batch_bytes=TINY_BATCH),
        read(save(Path(name).read_bytes())),
    ):
        assert (found.labels, found.scores, found.places[11]) == (LABELS, SCORES, "row 12")
    whole = Path(name).read_bytes()
    assert "damaged" in refusal(save(whole[: len(whole) // 2 + 1], "cut" + Path(name).suffix))


@pytest.mark.parametrize("name", ["new.dta", "short.sav", "table.sas7bdat", "five.xpt"])
def test_as_truth_and_as_parts(name, save):
    WRITERS[name](pd.DataFrame({"id": np.arange(12.0), "label": LABELS})[::-1], name)
    scores = "".join(f"{i},{score}\n" for i, score in enumerate(SCORES))
    assert auc(save("id,score\n" + scores), truth=name, on="id") == AUC
    Path("parts").mkdir()
    WRITERS[name](TABLE[:5], f"parts/a{name}")
    WRITERS[name](TABLE[5:], f"parts/b{name}")
    assert auc("parts") == AUC


def test_sorting_on_disk_changes_nothing():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"label": rng.integers(0, 2, 60_000), "score": rng.random(60_000)})
    WRITERS["new.dta"](table, "a.dta")
    assert read("a.dta", batch_bytes=1 << 18).scores == table["score"].tolist()
    assert auc("a.dta", memory="1MB") == pytest.approx(auc(table, "label", "score"))


@pytest.fixture
def study():
    """Four more rows follow the twelve, each with a missing code."""
    table = {
        "dx": [*(label + 1 for label in LABELS), 9, 1, 2, 2],
        "marker": [*SCORES, 0.5, 99, -8, None],
        "site": [2, 1] * 8,
    }
    pyreadstat.write_sav(
        pd.DataFrame(table),
        "study.sav",
        missing_ranges={"dx": [9], "marker": [99, {"lo": -9, "hi": -1}]},
        variable_value_labels={
            "dx": {1: "良性", 2: "悪性", 9: "lost"},
            "marker": {99: "spilt"},
            "site": {1: "West", 2: "East"},
        },
    )
    return {"data": "study.sav", "y_true": "dx", "y_score": "marker"}


@pytest.mark.parametrize(("positive", "shown"), [("悪性", "悪性"), (2, 2), ("2", 2)])
def test_declared_missing_codes_are_no_values(study, positive, shown):
    result = ff.evaluate(**study, pos_label=positive, drop_missing=True)
    assert (result.metric("roc_auc").value, result.data.dropped) == (AUC, 4)
    assert result.data.pos_label == shown
    assert "spilt" not in str(result)
    with pytest.raises(ff.InputError, match="missing value"):
        ff.evaluate(**study, pos_label=positive)


def test_groups_and_conditions_know_the_value_labels(study):
    study |= {"pos_label": 2, "drop_missing": True}
    assert read("study.sav", named("dx", ("marker",), by=("site",))).groups[:2] == ["East", "West"]
    text = str(ff.evaluate(**study, by="site"))
    assert text.index("West") < text.index("East")
    for condition in "site=east", "site=2", "site!=West":
        assert ff.evaluate(**study, where=condition).metric("roc_auc").value == 8 / 9


def test_statas_missing_values_and_labels():
    table = pd.DataFrame({"label": [1, 2, "a", 2], "score": [0.5, "z", 0.25, None]})
    labels = {"label": {1: "no", 2: "yes", "a": "lost"}}
    codes = {"label": ["a"], "score": ["z"]}
    pyreadstat.write_dta(table, "a.dta", missing_user_values=codes, variable_value_labels=labels)
    found = read("a.dta")
    assert (found.labels, found.scores) == (["no", "yes", None, "yes"], [0.5, None, 0.25, None])


def rated(label_of_99):
    table = pd.DataFrame({"label": [1, 1, 0, 0, 0], "score": [3, 2, 2, 1, 99]})
    labels = {"score": {1: "low", 3: "high", 99: label_of_99}}
    table.to_stata("a.dta", version=118, write_index=False, value_labels=labels)
    return "a.dta"


def test_a_code_that_only_its_label_calls_missing():
    assert auc(rated("未測定"), drop_missing=True) == 0.875
    with pytest.raises(ff.InputError, match="missing='Not done'"):
        auc(rated("Not done"), drop_missing=True)
    for missing in "Not done", 99, "score=99", "score=Not done":
        assert auc("a.dta", missing=missing, drop_missing=True) == 0.875
    assert auc(rated("smeared"), indeterminate="smeared") == 0.875
    assert '99 for "smeared"' in str(ff.evaluate(data="a.dta"))


def test_a_class_is_left_out_by_its_code_or_its_label():
    table = pd.DataFrame({"label": [*LABELS, 9], "score": [*SCORES, 1]})
    labels = {"label": {0: "no", 1: "yes", 9: "lost"}}
    table.to_stata("a.dta", write_index=False, value_labels=labels)
    for missing in 9, "lost":
        for positive in None, 1:
            assert auc("a.dta", missing=missing, pos_label=positive, drop_missing=True) == AUC


def test_sas_takes_its_labels_from_a_catalogue_beside_it(save):
    table = TABLE.assign(label=TABLE["label"] + 1)
    pyreadstat.write_sas7bdat(table, "a.sas7bdat", variable_format={"label": "DXFMT"})
    assert read("a.sas7bdat").labels[0] == 2
    save(zlib.decompress(base64.b64decode(CATALOGUE)), "formats.sas7bcat")
    assert read("a.sas7bdat").labels[5:7] == ["malignant", "benign"]


def test_a_transport_file_of_two_tables_is_refused(save):
    WRITERS["five.xpt"](TABLE, "a.xpt")
    whole = Path("a.xpt").read_bytes()
    assert "several tables" in refusal(save(whole + whole[240:], "two.xpt"))


def test_text_of_an_old_stata_file_is_not_cut_short():
    table = pd.DataFrame({"label": [0, 1], "score": [0.25, 0.5], "site": ["Größe1", "Größe2"]})
    WRITERS["old.dta"](table, "old.dta")
    WRITERS["new.dta"](table, "new.dta")
    grouped = named("label", ("score",), by=("site",))
    assert "version=118" in refusal("old.dta", grouped)
    assert read("new.dta", grouped).groups == ["Größe1", "Größe2"]
    assert auc("old.dta") == 1


def test_spss_without_its_number_of_rows(save):
    pyreadstat.write_sav(TABLE, "a.sav")
    whole = Path("a.sav").read_bytes()
    assert "save it again" in refusal(save(whole[:80] + b"\xff" * 4 + whole[84:], "b.sav"))


@pytest.mark.parametrize("name", ["packed.zsav", "table.sas7bdat"])
def test_a_file_that_is_cut_after_many_rows(name, save):
    WRITERS[name](pd.concat([TABLE] * 1000), name)
    whole = Path(name).read_bytes()
    assert len(read(name).labels) == 12_000
    assert "damaged" in refusal(save(whole[: len(whole) * 2 // 3], "cut" + Path(name).suffix))


@pytest.mark.parametrize(
    ("period", "names"),
    [
        ("td", ["1959-12-30", "2024-08-15"]),
        ("tw", ["1959w52", "2024w33"]),
        ("tm", ["1959-12", "2024-08"]),
        ("tq", ["1959-Q4", "2024-Q3"]),
        ("th", ["1959h2", "2024h2"]),
        ("ty", ["1959", "2024"]),
    ],
)
def test_the_periods_of_stata(period, names):
    days = pd.to_datetime(["1959-12-30", "2024-08-15", None] * 4)
    WRITERS["new.dta"](TABLE.assign(day=days), "a.dta", convert_dates={"day": period})
    assert read("a.dta", named("label", ("score",), by=("day",))).groups == [*names, None] * 4
    assert ff.evaluate(data="a.dta", where=f"day={names[1]}").data.rows == 4


def test_long_text_in_the_widest_format_of_stata():
    TABLE.assign(site="a").to_stata("a.dta", version=119, convert_strl=["site"])
    assert auc("a.dta") == AUC
    assert "strL" in refusal("a.dta", named("label", ("score",), by=("site",)))


def test_value_labels_that_are_numbers_are_the_values():
    scores = pd.Categorical(map(str, SCORES), sorted(map(str, SCORES), reverse=True))
    WRITERS["new.dta"](TABLE.assign(score=scores, age=pd.Categorical(["30", "70"] * 6)), "a.dta")
    found = read("a.dta", named("label", ("score",), by=("age:65",)))
    assert (found.scores, [*map(str, found.groups)]) == (SCORES, ["<65", ">=65"] * 6)
    assert ff.evaluate(data="a.dta", where="age>50").data.rows == 6


def test_a_code_with_two_meanings():
    def recall(words, **options):
        table = pd.DataFrame({"label": [1, 1, 1, 2], "pred": [2, 2, 1, 1]})
        labels = {"label": {1: "malignant", 2: "benign"}, "pred": dict(enumerate(words, 1))}
        pyreadstat.write_sav(table, "a.sav", variable_value_labels=labels)
        return ff.evaluate(y_pred="pred", data="a.sav", **options).metric("recall").value

    for words in ["benign", "malignant"], ["negative", "positive"]:
        with pytest.raises(ff.InputError, match='code 1 stands for "malignant"'):
            recall(words, pos_label=1)
        assert (
            recall(words, pos_label="malignant")
            == recall(words, pos_label=1, pred_positive=2)
            == 2 / 3
        )
    assert recall(["positive", "negative"], pos_label=1) == 1 / 3


def test_parts_that_are_coded_apart():
    Path("parts").mkdir()
    for name, order in ("a", ["ill", "well"]), ("b", ["well", "ill"]):
        words = pd.Categorical(np.where(LABELS, "ill", "well"), order)
        WRITERS["new.dta"](TABLE.assign(label=words, grade=words), f"parts/{name}.dta")
    assert auc("parts", pos_label="ill") == AUC
    assert "same codes" in refusal("parts", pos_label=1)
    assert "same codes" in refusal("parts", named("label", ("grade",)), pos_label="ill")
