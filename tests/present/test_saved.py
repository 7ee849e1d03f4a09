"""What a recipient can read from a saved result, checked against the rows that it came from."""

import json
import re
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.core.decision_rule import DecisionRule
from tests.oracles import close


def expit(x):
    return 1 / (1 + np.exp(-x))


SCORES = {
    "probabilities": lambda x: expit(1.5 * x - 1),
    "float32": lambda x: expit(9 * x - 5).astype(np.float32),
    "two decimals": lambda x: expit(2 * x - 1).round(2),
    "signed": lambda x: x,
    "skewed with zeros": lambda x: np.exp(2 * x) * (x > 0),
    "ages": lambda x: (50 + 12 * x).astype(np.uint8),
    "grades": lambda x: x.round().astype(int),
    "infinite": lambda x: np.select([x > 2.5, x < -1.5], [np.inf, -np.inf], x),
    "huge integers": lambda x: 2**62 + (x * 3000).astype(np.int64),
    "far from zero": lambda x: 1e6 + x / 100,
    "tiny": lambda x: expit(x) * 1e-300,
}


def sample(rows, seed=0, share=0.35):
    random = np.random.default_rng([rows, seed])
    y = np.r_[True, False, random.random(rows - 2) < share]
    return y, random.normal(size=rows) + 1.5 * y, random


def saved(result, path, **options):
    return result.save(path, **options).read_text(encoding="utf-8")


def payload(page):
    return json.loads(re.search('id="report-data">(.*?)</script>', page)[1])


def is_someones(value, scores, times):
    same = DecisionRule(value, ">=").flags(scores) & DecisionRule(value, "<=").flags(scores)
    return np.isfinite(float(value)) and 0 < times[same].sum() < 5


def check_slider(model, y, scores, times, mass):
    """Returns how many rows each stop flags."""
    exact, flagged = set(model["named"].values()), []
    for stop, text in enumerate(model["thresholds"]):
        rule = DecisionRule.of(text, model["lower"])
        flags = rule.flags(scores)
        for cell, mask in {"tp": flags & y, "fp": flags & ~y}.items():
            shown = float(model["counts"][cell][stop].replace(",", ""))
            assert shown == (
                close(mass[mask].sum(), 1e-3) if mass is not times else mass[mask].sum()
            )
        assert stop in exact or not is_someones(rule.value, scores, times), text
        flagged.append(times[flags].sum())
    assert (flagged[0], flagged[-1]) == (0, times.sum())
    unavoidable = exact | {0, len(flagged) - 1}
    for stop, (before, after) in enumerate(pairwise(flagged)):
        assert after - before >= 5 or {stop, stop + 1} <= unavoidable
    return flagged


def check_histogram(data, model, scores, times):
    chart = model["charts"]["scores"]
    title = data["words"]["en"][chart["x"]["title"]]
    if "in order" in title or np.ptp(scores[np.isfinite(scores)]) < 1e-200:
        return
    # The outermost bars take in whatever lies beyond them.
    edges = np.unique(chart["series"][0]["x"])[1:-1]
    if "log scale" in title:
        edges = [float(f"{10**edge:.4g}") for edge in edges]
    if "log-odds scale" in title:
        tails = [float(f"{1 / (1 + 10 ** abs(edge)):.4g}") for edge in edges]
        edges = [round(1 - t, 14) if e > 0 else t for e, t in zip(edges, tails, strict=True)]
    rules = [DecisionRule(float(edge), "<=" if model["lower"] else ">=") for edge in edges]
    flagged = sorted([0, times.sum(), *(times[rule.flags(scores)].sum() for rule in rules)])
    assert min(np.diff(flagged)) >= 5
    assert not any(is_someones(rule.value, scores, times) for rule in rules)


def check_record(model, y, scores, times, mass, slider):
    threshold = model["threshold"]
    for end in threshold.get("range", {}).values():
        assert end == threshold["value"] or not is_someones(
            float(end) if isinstance(end, str) else end, scores, times
        )
    if mass is times:
        shares = [0, *(entry["flagged"] for entry in model["gains"])]
        assert min(np.diff(shares)) * times.sum() > 4.999
    if "calibration" not in model:
        return
    order = np.argsort(scores)
    bounds = np.cumsum([0, *(entry["rows"] for entry in model["calibration"]["bins"])])
    places = np.r_[0, mass[order].cumsum()].searchsorted(bounds * (1 - 1e-12))
    assert all(np.diff(np.r_[0, times[order].cumsum()][places]) >= 5)
    flagged = {0, times.sum()}
    for entry in model["decision_curve"]:
        flags, risk = DecisionRule(entry["risk"], ">=").flags(scores), entry["risk"]
        benefit = mass[flags & y].sum() - mass[flags & ~y].sum() * risk / (1 - risk)
        assert entry["model"] == pytest.approx(benefit / mass.sum(), rel=1e-9, abs=1e-12)
        assert not is_someones(risk, scores, times)
        flagged.add(times[flags].sum())
    assert min(np.diff(sorted(flagged))) >= 5
    assert flagged <= set(slider)


def check(result, folder, y, scores, frequency=None, sample_weight=None, **_):
    times = np.ones(len(y), int) if frequency is None else frequency
    mass = times if sample_weight is None else times * sample_weight
    data = payload(saved(result, folder / "report.html"))
    record = json.loads(saved(result, folder / "result.json"))
    for own, drawn, listed in zip(scores, data["models"], record["models"], strict=True):
        slider = check_slider(drawn, y, own, times, mass)
        check_histogram(data, drawn, own, times)
        check_record(listed, y, own, times, mass, slider)


@pytest.mark.parametrize("rows", [12, 60, 569, 5000])
@pytest.mark.parametrize("kind", SCORES)
def test_no_step_bin_or_band_describes_an_individual(kind, rows, tmp_path):
    y, x, random = sample(rows, len(kind))
    for options in (
        {},
        {"require": "recall>=0.3"},
        {"lower_is_positive": True, "frequency": random.integers(1, 4, rows)},
        {"sample_weight": random.lognormal(3, 2, rows), "maximize": "f2"},
    ):
        scores = SCORES[kind](1 - x if "lower_is_positive" in options else x)
        check(ff.evaluate(y, scores, **options), tmp_path, y, [scores], **options)


@pytest.mark.parametrize(
    ("scores", "frequency"),
    [
        ([0.8, 0.3], [6, 3]),
        (np.array([2**64 - 1, 2**64 - 6], np.uint64), [3, 3]),
        ([2e-320, 0], [4, 4]),
    ],
)
def test_nor_at_the_ends_of_two_scores(scores, frequency, tmp_path):
    y, scores, frequency = map(np.array, ([True, False], scores, frequency))
    check(ff.evaluate(y, scores, frequency=frequency), tmp_path, y, [scores], frequency)


def test_nor_among_several_models_or_the_extremes_of_a_large_sample(tmp_path):
    y, x, _ = sample(100_000, share=0.002)
    scores = {"risk": expit(1.5 * x - 7.3), "marker": np.exp(x), "logit": x.astype(np.float32)}
    check(ff.evaluate(y, scores), tmp_path, y, scores.values())


@pytest.mark.parametrize("lower", [False, True])
def test_slices_and_disk_change_nothing_that_is_saved(lower, tmp_path, monkeypatch):
    y, x, _ = sample(60_000)
    path = tmp_path / "data.parquet"
    pl.DataFrame({"y": y, "s": expit(-x if lower else x)}).write_parquet(path)

    def explorer(**options):
        result = ff.evaluate("y", "s", data=path, lower_is_positive=lower, **options)
        return payload(saved(result, tmp_path / "report.html"))["models"]

    whole = explorer()
    monkeypatch.setattr("fourfold.base.tuning.BLOCK_ROWS", 512)
    assert explorer() == explorer(memory="1MB") == whole


def test_the_slider_is_round_and_useful_and_the_curves_stay_whole(tmp_path):
    y, x, _ = sample(569)
    result, path = ff.evaluate(y, expit(1.5 * x - 1)), tmp_path / "report.html"
    page = saved(result, path)
    (coarse,), (full,) = (
        payload(p)["models"] for p in (page, saved(result, path, every_score=True))
    )
    free = [
        t for stop, t in enumerate(coarse["thresholds"]) if stop not in coarse["named"].values()
    ]
    assert len(free) > 60 and max(map(len, free)) <= len("0.123")
    assert len(full["thresholds"]) > 569
    for kind in ("roc", "pr"):
        line, marks = coarse["charts"][kind]["series"][-1], coarse["charts"][kind]["marks"]
        assert (line["x"], line["y"]) == tuple(map(full["charts"][kind]["series"][-1].get, "xy"))
        assert len(marks["x"]) == len(coarse["thresholds"])
    assert 'id="few-stops"' not in page


def test_a_small_sample_says_why_its_slider_is_coarse(tmp_path):
    y, x, _ = sample(12)
    result, path = ff.evaluate(y, x), tmp_path / "report.html"
    assert len(re.findall('id="few-stops">.*--every-score', saved(result, path))) == 2
    assert "few-stops" not in saved(result, path, every_score=True).split("<script")[0]
    graded = ff.evaluate([0, 1] * 3, [1, 1, 2, 2, 3, 3], frequency=[9, 1, 5, 5, 1, 9])
    assert 'id="few-stops"' not in (page := saved(graded, path))
    assert {"1", "2", "3", ">3"} <= set(payload(page)["models"][0]["thresholds"])


def test_markdown_is_coarse_and_every_score_turns_that_off(tmp_path):
    y, x, _ = sample(12)
    result, path = ff.evaluate(y, expit(x)), tmp_path / "result.md"

    def bins(text):
        return [int(rows) for rows in re.findall(r"^\| (\d+) \| 0\.", text, re.M)]

    assert sum(bins(text := saved(result, path))) == 12 and min(bins(text)) >= 5
    assert len(bins(saved(result, path, every_score=True))) == 10
    model = result.to_dict(every_score=True)["models"][0]
    assert [len(model[key]) for key in ("gains", "decision_curve")] == [10, 99]


def test_fewer_than_five_rows_have_no_bins(tmp_path):
    result = ff.evaluate([0, 1, 0, 1], [0.123, 0.345, 0.567, 1.0])
    fit = result.to_dict()["models"][0]["calibration"]
    assert fit["bins"] == []
    assert fit["certain"] == [{"predicted": 1, "rows": None, "wrong": None}]
    assert "too few to describe" in saved(result, tmp_path / "result.md")
    assert "calibration" not in payload(saved(result, tmp_path / "report.html"))["charts"]


@pytest.mark.parametrize("name", ["report.html", "result.md"])
def test_small_groups_are_pooled_in_pages_and_kept_in_json(name, tmp_path):
    site = np.array(["big"] * 4000 + ["Aoki"] * 4 + ["Baba"] * 3 + ["weak"] * 40)
    y = np.r_[np.tile([0, 1], 2000), np.ones(47, int)]
    result = ff.evaluate(y, np.where(site == "big", 0.1 + 0.8 * y, 0.2), by={"site": site})
    assert any("Aoki" in note.message.text() for note in result.notes)
    text = saved(result, tmp_path / name)
    assert "Aoki" not in text and "Baba" not in text
    assert re.search(r"\(groups under 5 rows\)\D+7\D", text)
    assert re.search("clearly worse.*weak", text)
    assert "Aoki" in saved(result, tmp_path / name, every_score=True)
    assert "Aoki" in [group["value"] for group in result.to_dict()["models"][0]["groups"]]


@pytest.mark.parametrize("others", [0, 40])
def test_a_pool_that_is_itself_too_small_is_left_out(others, tmp_path):
    y, site = np.arange(others + 3) % 2, ["big"] * others + ["Aoki"] * 3
    for name in ("report.html", "result.md"):
        text = saved(ff.evaluate(y, y_pred=y, by={"site": site}), tmp_path / name)
        assert "Aoki" not in text and "under 5 rows" not in text
        assert "a group of fewer than 5 rows is not shown" in text


def test_a_path_is_saved_as_its_file_name(tmp_path):
    folder = tmp_path / "private-folder"
    (folder / "parts").mkdir(parents=True)
    (folder / "parts" / "a.csv").write_text("id,スコア\n1,0.2\n2,0.7\n", encoding="cp932")
    (folder / "parts" / "b.csv").write_text("id,スコア\n3,0.4\n4,0.9\n", encoding="cp932")
    (folder / "truth.csv").write_text("id;y\n1;0\n2;1\n3;0\n4;1\n")
    options = {"truth": folder / "truth.csv", "on": "id", "encoding": "cp932"}
    result = ff.evaluate("y", "スコア", data=folder / "parts", **options)
    for name in ("report.html", "result.md", "result.json"):
        text = saved(result, tmp_path / name)
        assert "truth.csv" in text and "private-folder" not in text


def test_a_small_group_in_json_gives_no_score_away():
    result = ff.evaluate([1, 0] * 5 + [1], [0.8, 0.3] * 5 + [0.6137], by=["ward"] * 10 + ["home"])
    for key in ("brier", "log_loss"):
        home, ward = (group["metrics"][key] for group in result.to_dict()["models"][0]["groups"])
        assert (home["value"], home["low"], home["high"]) == (None, None, None)
        assert "five rows" in home["reason"] and ward["value"] > 0
        assert (
            result.to_dict(every_score=True)["models"][0]["groups"][0]["metrics"][key]["value"] > 0
        )


@pytest.mark.parametrize("seed", range(5))
def test_no_bar_is_so_narrow_that_a_few_rows_make_a_spike(seed, tmp_path):
    y = np.arange(400) % 2 == 0
    scores = np.random.default_rng(seed).uniform(size=400)
    (model,) = payload(saved(ff.evaluate(y, scores), tmp_path / "report.html"))["models"]
    widths = np.diff(np.unique(model["charts"]["scores"]["series"][0]["x"]))
    assert len(widths) >= 15 and widths.min() > np.median(widths) / 2


@pytest.mark.parametrize("rows", [12, 37, 100, 569, 5003])
@pytest.mark.parametrize("kind", ["probabilities", "two decimals"])
@pytest.mark.parametrize("weighted", [False, True])
def test_subtracting_bins_from_steps_singles_nobody_out(kind, rows, weighted):
    y, x, random = sample(rows)
    scores, mass = SCORES[kind](x), random.lognormal(size=rows) if weighted else np.ones(rows)
    result = ff.evaluate(y, scores, sample_weight=mass if weighted else None)
    (model,) = result.to_dict()["models"]
    # The threshold in use and the landmarks stay exact, whatever they reveal.
    exact = {p.decision_rule.flags(scores).sum() for p in result.model().curves.landmarks.values()}
    grid = model["details"]["curves"]["grid"]
    steps = [(scores >= float(text)).sum() for text in grid["texts"][1:]]
    above = np.cumsum([entry["rows"] for entry in model["calibration"]["bins"][::-1]])
    bins = 1 + mass[np.argsort(-scores)].cumsum().searchsorted(above * (1 - 1e-12))
    cuts = [0, *(set(steps) - exact), *bins]
    if kind == "probabilities" and not weighted:
        cuts += [int(entry["flagged"] * rows + 0.5) for entry in model["gains"]]
    assert np.diff(np.unique(cuts)).min() >= 5
    assert len(steps) >= min(rows // 12, 40)


def test_a_range_of_thresholds_that_was_widened_says_so(tmp_path):
    random = np.random.default_rng(0)
    actual = random.random(200) < 0.4
    result = ff.evaluate(actual, random.normal(size=200) + actual)
    assert "rounded outwards" not in " ".join(str(result).split())
    assert "rounded outwards" in result.save(tmp_path / "result.md").read_text(encoding="utf-8")
