"""A record that is read back is the result that was saved."""

import json
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.analysis.coarse import with_coarse_scores
from fourfold.base.arrays import BFLOAT16, Array
from fourfold.inputs.own_output import is_own_output
from fourfold.language import LANGUAGES, Listing, Message, Option, Placeholder, Quoted, speaking
from fourfold.present.records.encoding import decode, encode
from fourfold.present.records.evaluation import read_evaluation
from tests.present.test_result import results
from tests.present.test_saved import SCORES, expit, payload, sample


def read_back(result, **options):
    record = json.loads(result.to_json(**options))
    return ff.Result(read_evaluation(record), record["lang"])


def check_round_trip(result):
    whole, coarse = read_back(result, every_score=True), read_back(result)
    assert whole.to_dict(every_score=True) == result.to_dict(every_score=True)
    assert whole.to_dict() == coarse.to_dict() == result.to_dict()
    assert whole.to_frame().equals(result.to_frame())
    originals = result.evaluation, with_coarse_scores(result.evaluation)
    for original, copy in zip(originals, (whole, coarse), strict=True):
        for lang in LANGUAGES:
            expected, found = ff.Result(original, lang), ff.Result(copy.evaluation, lang)
            assert found.to_text(all_metrics=True) == expected.to_text(all_metrics=True)
            assert found.to_dict(every_score=True) == expected.to_dict(every_score=True)
    return whole, coarse


def test_every_kind_of_result_is_read_back():
    for result in results("ja"):
        check_round_trip(result)


@pytest.mark.parametrize("kind", SCORES)
def test_every_type_of_score_is_read_back(kind):
    y, x, _ = sample(200)
    result = ff.evaluate(y, SCORES[kind](x), require="recall>=0.3")
    whole, _ = check_round_trip(result)
    assert whole.model().threshold == result.model().threshold


@pytest.mark.parametrize("every_score", [False, True])
def test_a_record_holds_what_the_report_and_the_gate_need(every_score, tmp_path):
    y, x, random = sample(2500)
    site = np.r_[["tiny"] * 3, ["small"] * 4, random.choice(["A", "B"], len(y) - 7)]
    result = ff.evaluate(
        y,
        {"risk": expit(x).round(4).clip(0.05, 1), "marker": -x.astype(np.float32)},
        y_pred={"kit": x > 1},
        lower_is_positive="marker",
        sample_weight=random.lognormal(size=len(y)),
        by={"site": site, "half": x > 0},
        maximize="f1.5",
    )
    copy = read_back(result, every_score=every_score)
    tables, reports = (
        [r.save(tmp_path / name, every_score=every_score).read_text() for r in (copy, result)]
        for name in ("tables.md", "report.html")
    )
    assert tables[0] == tables[1]
    if every_score:
        assert reports[0] == reports[1]
    for found, expected in zip(*(payload(report)["models"] for report in reports), strict=True):
        for model in (found, expected):  # a default record draws these through the slider's stops
            model["charts"] = {k: v for k, v in model.get("charts", {}).items() if k == "scores"}
        assert found == expected
    conditions = ["f3.low>=0.99", "recall>=0.99"]
    assert copy.failures(conditions) == result.failures(conditions) != []


@pytest.mark.parametrize("rows", [40, 5000])
def test_the_default_record_holds_no_score_but_the_threshold_in_use(rows):
    y, x, _ = sample(rows)
    scores = expit(x)
    scores[:2] = 1.23456789e-7  # which looks clipped

    def scores_in(text):
        return set(scores) & set(map(float, re.findall(r"\d\.\d+(?:e-\d+)?", text)))

    result = ff.evaluate(y, scores, maximize="mcc")
    assert scores_in(result.to_json()) == {result.model().threshold.value}
    assert len(scores_in(result.to_json(every_score=True))) > 30


def test_the_default_record_holds_no_single_rows_weight():
    random, y = np.random.default_rng(0), np.arange(200) < 100
    amounts = random.uniform(1, 1000, len(y))

    def amounts_in(value):
        if isinstance(value, dict):
            return sum(map(amounts_in, value.values()))
        if isinstance(value, list) and all(isinstance(item, float) for item in value):
            return np.isclose(np.diff(value)[:, None], amounts, rtol=1e-9).sum()
        return sum(map(amounts_in, value)) if isinstance(value, list) else 0

    result = ff.evaluate(y, -np.arange(200), sample_weight=amounts)
    assert amounts_in(result.to_dict()) == 0
    assert amounts_in(result.to_dict(every_score=True)) >= len(y)


def test_a_record_of_files_names_no_folder_and_is_known_as_ours(tmp_path):
    (folder := tmp_path / "private").mkdir()
    y, x, _ = sample(60)
    pl.DataFrame({"id": range(60), "s": x}).write_csv(folder / f"{'long' * 20}.csv")
    pl.DataFrame({"id": range(60), "y": y}).write_csv(folder / "truth.csv", separator=";")
    files = {"truth": folder / "truth.csv", "on": "id", "table": folder / "table.csv"}
    result = ff.evaluate("y", "s", data=folder / f"{'long' * 20}.csv", threshold={"s": 1}, **files)
    check_round_trip(result)
    assert "private" not in result.to_json(every_score=True)
    assert is_own_output(result.save(tmp_path / "result.json"))


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": {"model": np.float32(0.25)}, "drop_missing": True, "missing": ["?"]},
        {"threshold": math.inf, "pos_label": True, "one_vs_rest": True},
        {"require": ["感度>=0.5"], "as_observed": True, "confidence": 0.9},
        {"cost_fp": Fraction(1, 4), "cost_fn": 2},
        {"metrics": ["partial_auc@fpr=0.1", "f3"]},
    ],
)
def test_the_options_read_back_give_the_result_again(options):
    y, x, _ = sample(60)
    result = ff.evaluate(y, x, **options)
    given = read_back(result).options.given()
    assert given.keys() == {"pos_label", *options}
    assert ff.evaluate(y, x, **given).to_dict() == result.to_dict()


def test_the_keys_of_the_details_stay():
    """They are the names of fields, so renaming one would strand the files that users saved."""

    def keys(value):
        if isinstance(value, list):
            return {key for item in value for key in keys(item)}
        return {*value, *keys(list(value.values()))} if isinstance(value, dict) else set()

    y, x, _ = sample(60)
    result = ff.evaluate(y, expit(3 * x).round(1), sample_weight=expit(x), by=y)
    records = result.to_dict(), result.to_dict(every_score=True)
    assert sorted(keys([record["models"][0]["details"] for record in records])) == KEYS.split()


KEYS = """
amounts at_round_numbers auc between beyond bins breakdowns by calibration cells certain counts
curve curves
decision_rule default distinct distinct_scores dropped dtype effect error f1 flagged fn fp freedom
grid high intercept landmarks low method negatives observed obuchowski often_wrong places pos_label
positives predicted probability ratio row_totals rows scores sign slope squared_weights text texts
thinned tied tn tp value values variance wrong youden
"""


def test_a_new_field_needs_no_more_than_its_annotation():
    @dataclass
    class Band:
        limits: tuple[float, ...]
        scores: Array
        remark: Message | None = None

    saved = encode(Band((-math.inf, math.nan), np.array([0.5, math.inf], BFLOAT16)))
    band = decode(Band, json.loads(json.dumps(saved, allow_nan=False)))
    assert str(band.limits) == "(-inf, nan)" and band.remark is None
    assert band.scores.tolist() == [0.5, math.inf]
    assert band.scores.dtype.metadata == BFLOAT16.metadata
    with pytest.raises(TypeError, match="Path"):
        encode([Path("data.csv")])


def test_a_message_keeps_its_key_and_values_but_not_what_it_never_shows():
    items = [Option("pos_label", Placeholder("LABEL")), Quoted(Path("x" * 70)), 2.5, "hidden"]
    message = Message("result.figure", name=Listing(items, 3), value=math.inf)
    text = json.dumps(encode(message), allow_nan=False)
    assert "hidden" not in text
    for lang in LANGUAGES:
        with speaking(lang, command_line=True):
            assert decode(Message, json.loads(text)).text() == message.text()
