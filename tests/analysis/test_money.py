import json
import math
import pickle

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy.stats import gamma

import fourfold as ff
from fourfold.cli.app import app


def payments(size=600, seed=0):
    random = np.random.default_rng(seed)
    fraud = random.random(size) < 0.25
    return {
        "fraud": fraud,
        "score": random.normal(1.2 * fraud).round(2),
        "other": random.normal(0.8 * fraud).round(1),
        "amount": random.lognormal(1.5, 1.2, size).round(2) * (random.random(size) < 0.9),
        "fee": random.integers(1, 6, size),
        "weight": random.lognormal(0, 0.5, size),
        "times": random.integers(1, 4, size),
        "site": random.choice(["a", "b", "c"], size),
        "customer": random.integers(0, size // 4, size),
        "part": random.choice(["train", "test"], size),
    }


DATA = payments()
COSTS = {"cost_fp": "fee", "cost_fn": "amount"}


def run(score="score", data=DATA, **options):
    more = {} if "cluster" in options else {"independent": True}
    return ff.evaluate("fraud", score, data=data, **COSTS | more | options)


def total(flagged, mass=1, data=DATA):
    fraud = data["fraud"]
    return (mass * np.where(fraud, data["amount"] * ~flagged, data["fee"] * flagged)).sum()


def every_cut():
    return [DATA["score"] >= cut for cut in [math.inf, *np.unique(DATA["score"])[::-1]]]


def at_prevalence(share):
    fraud = DATA["fraud"]
    return np.where(fraud, share / fraud.mean(), (1 - share) / (1 - fraud.mean()))


@pytest.mark.parametrize(
    ("options", "mass"),
    [
        ({}, np.ones(600)),
        ({"sample_weight": "weight"}, DATA["weight"]),
        ({"frequency": "times"}, DATA["times"]),
        ({"prevalence": 0.1}, at_prevalence(0.1)),
        ({"cluster": "customer"}, np.ones(600)),
    ],
)
def test_the_threshold_is_the_cheapest_of_all(options, mass, blocks):
    model = run(**options).model()
    cheapest = min(total(flagged, mass) for flagged in every_cut())
    assert total(model.threshold.predict(DATA["score"]), mass) == pytest.approx(cheapest)
    assert model.money.total == pytest.approx(cheapest)
    assert model.money.saving == pytest.approx(total(np.zeros(600, bool), mass) - cheapest)
    cost, held_out = model.metrics["cost"], model.threshold.held_out["cost"]
    assert cost.value == pytest.approx(cheapest / mass.sum())
    assert cost.low < cost.value < held_out < cost.high
    assert model.money.held_out_total == pytest.approx(held_out * mass.sum())


def test_counts_stay_counts():
    priced = run(threshold=0.5).model()
    plain = run(threshold=0.5, cost_fp=None, cost_fn=None).model()
    assert priced.confusion == plain.confusion
    for key, estimate in plain.metrics.items():
        found = priced.metrics[key]
        assert (found.value, found.low) == pytest.approx((estimate.value, estimate.low))


def test_the_interval_is_a_gamma_distributions():
    cost = run(threshold=0.5).metric("cost")
    fraud, flagged, amount = DATA["fraud"], DATA["score"] >= 0.5, DATA["amount"]
    own = np.where(fraud, amount * ~flagged, DATA["fee"] * flagged)
    more = (amount[fraud] ** 3).sum() / (amount[fraud] ** 2).sum() / 600
    sides = [
        (0.025, own.mean(), own.var() / 600),
        (0.975, own.mean() + more, own.var() / 600 + more**2),
    ]
    limits = [
        gamma.ppf(q, mean**2 / variance, scale=variance / mean) for q, mean, variance in sides
    ]
    assert [cost.low, cost.high] == pytest.approx(limits)


def test_a_requirement_still_applies():
    allowed = [f for f in every_cut() if f[DATA["fraud"]].mean() >= 0.9]
    observed = run(require="recall>=0.9", as_observed=True).model()
    assert observed.money.total == pytest.approx(min(map(total, allowed)))
    promised = run(require="recall>=0.9").model()
    assert promised.metrics["recall"] > 0.93
    assert promised.threshold.as_observed.money.total == pytest.approx(observed.money.total)
    with pytest.raises(ff.InputError, match="best that can be promised"):
        run(require="recall>=0.999")
    with pytest.raises(ff.InputError, match="No threshold gives"):
        run(require="cost<=0.01", as_observed=True)


def test_a_constant_column_is_that_number():
    actual, score = DATA["fraud"], DATA["score"]
    columns = ff.evaluate(actual, score, cost_fp=[2] * 600, cost_fn=np.where(actual, 9, np.nan))
    numbers = ff.evaluate(actual, score, cost_fp=2, cost_fn=9)
    assert str(columns) == str(numbers)
    assert columns.model().money == numbers.model().money
    assert columns.to_dict()["options"] == numbers.to_dict()["options"]
    beside, number = (run(cost_fp=fp).metric("cost") for fp in (np.full(600, 2), 2))
    assert (beside.value, beside.high) == pytest.approx((number.value, number.high))


def test_numbers_have_a_total_and_a_saving_too():
    result = ff.evaluate_counts(
        ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75), cost_fp=2, cost_fn=9
    )
    assert (result.model().money.total, result.model().money.saving) == (245, 430)
    assert "Total cost" in str(result) and result.to_dict(flat=True)["model/money/saving"] == 430
    with pytest.raises(ff.InputError, match="cost_fn must be a number here"):
        ff.evaluate_counts(result.model().confusion, cost_fp=2, cost_fn="amount")


def test_frequencies_are_repeated_rows():
    repeated = {name: column.repeat(DATA["times"]) for name, column in DATA.items()}
    a, b = run(frequency="times").model(), run(data=repeated).model()
    assert a.money.held_out_total == pytest.approx(b.money.held_out_total)
    assert a.metrics["cost"].high == pytest.approx(b.metrics["cost"].high)


def test_copies_within_a_subject_add_no_certainty():
    copies = {name: column.repeat(4) for name, column in (DATA | {"id": np.arange(600)}).items()}
    once, copied = run(threshold=0.5), run(data=copies, threshold=0.5, cluster="id")
    a, b = once.metric("cost"), copied.metric("cost")
    assert (b.low, b.high) == pytest.approx((a.low, a.high), rel=0.02)


def test_groups_predictions_and_models_with_their_own_rows():
    data = DATA | {"other": np.where(DATA["site"] == "c", np.nan, DATA["other"])}
    data["rule"] = DATA["fee"] > 3
    result = run(["score", "other"], data, y_pred="rule", by="site", drop_missing="each")
    for name, model in zip(["score", "other", "rule"], result.models, strict=True):
        flagged = model.threshold.predict(DATA[name]) if model.threshold else data[name]
        for group in model.groups:
            inside = DATA["site"] == group.value
            assert group.metrics["cost"].value == pytest.approx(
                total(flagged, inside) / inside.sum()
            )
        assert len(model.groups) == (2 if name == "other" else 3)


def test_a_gate_judges_the_held_out_cost():
    result = run()
    observed, held_out = result.metric("cost").value, result.model().threshold.held_out["cost"]
    assert "held-out" in result.failures(f"cost<={(observed + held_out) / 2}")[0]
    assert result.failures([f"cost<={held_out + 1e-6}", "cost.high<=100"]) == []


def test_the_worst_group_is_judged_by_its_held_out_cost_too():
    result = run(by=["fee:2,4", "site*part"])
    observed = max(group.metrics["cost"].value for group in result.model().groups)
    assert "held-out" in result.failures(f"cost.worst<={observed + 1e-6}")[0]
    assert result.failures(f"cost.worst<={2 * observed}") == []


def test_a_gate_on_the_difference_from_a_baseline():
    result = run(["score", "other"], baseline="other", threshold=0.5)
    new, old = (total(DATA[name] >= 0.5) / 600 for name in ("score", "other"))
    assert not result.failures([f"cost.diff<={new - old + 1e-9}", f"cost.diff>={new - old - 1e-9}"])
    with pytest.raises(ff.InputError):  # it has no interval, and so cannot pass on one
        result.failures("cost.diff.high<=0")


def test_chosen_on_some_rows_and_judged_on_others():
    chosen = ff.choose_threshold(
        "fraud", "score", data=DATA, where="part=train", independent=True, **COSTS
    )
    expected = total(chosen.predict(DATA["score"]), DATA["part"] == "test")
    for result in (run(choose_on="part=train"), run(where="part=test", threshold=chosen)):
        model = result.model()
        assert model.money.total == pytest.approx(expected) and model.money.held_out_total is None
        assert model.derivation.metrics["cost"].value == chosen.metrics["cost"].value
    again = run(where="part=train", threshold=chosen).model()
    assert again.money.held_out_total == pytest.approx(chosen.money.held_out_total)


def test_the_table_has_the_cost_at_every_threshold(tmp_path, blocks):
    run(table=tmp_path / "t.csv")
    table, totals = pl.read_csv(tmp_path / "t.csv"), np.array(list(map(total, every_cut())))
    assert table["total_cost"].to_numpy() == pytest.approx(totals)
    assert table["cost"].to_numpy() == pytest.approx(totals / 600)
    assert table["saving"].to_numpy() == pytest.approx(totals[0] - totals)


@pytest.mark.parametrize("bad", [-1, math.inf])
def test_a_negative_or_infinite_cost_is_refused(bad):
    with pytest.raises(ff.InputError, match=r'"amount".*index 3.*cannot be negative'):
        run(data=DATA | {"amount": np.where(np.arange(600) == 3, bad, DATA["amount"])})


def test_a_missing_cost_matters_only_in_its_own_class():
    fraud = DATA["fraud"]
    blank = DATA | {"amount": np.where(fraud, DATA["amount"], np.nan)}
    assert run(data=blank).model().money == run().model().money and run().data.rows == 600
    blank["amount"][fraud.argmax()] = np.nan
    with pytest.raises(ff.InputError, match='"amount"'):
        run(data=blank)
    assert run(data=blank, drop_missing=True).data.rows == 599


@pytest.mark.parametrize("options", [{}, {"sample_weight": "weight"}, {"cluster": "customer"}])
def test_disk_gives_what_memory_does(tmp_path, options):
    data = payments(30_000)
    if "cluster" in options:  # subjects with the same scores and labels may swap their lots
        data["score"] = data["score"] + data["weight"] / 1000
    paths = [tmp_path / f"{part}.parquet" for part in range(3)]
    for path, part in zip(paths, pl.DataFrame(data).iter_slices(10_000), strict=True):
        part.write_parquet(path)
    options = options | {"by": "site", "require": "recall>=0.7"}
    a, b = run(data=data, **options).model(), run(data=paths, memory="1MB", **options).model()
    assert a.threshold.value == b.threshold.value
    assert a.money.held_out_saving == pytest.approx(b.money.held_out_saving, rel=1e-9)
    for x, y in zip([a, *a.groups], [b, *b.groups], strict=True):
        assert x.metrics["cost"].high == pytest.approx(y.metrics["cost"].high, rel=1e-9)


@pytest.mark.parametrize("every_score", [False, True])
@pytest.mark.parametrize(
    "options",
    [{"by": "site", "require": "recall>=0.8"}, {"choose_on": "part=train"}, {"threshold": -1.2}],
)
def test_it_is_saved_and_loaded(tmp_path, options, every_score):
    result = pickle.loads(pickle.dumps(run(["score", "other"], **options)))
    loaded = ff.load(result.save(tmp_path / "r.json", every_score=every_score))
    assert loaded.to_dict() == result.to_dict()
    assert every_score is False or str(loaded) == str(result)
    saved = loaded.to_dict()["options"]
    assert (saved["cost_fp"], saved["cost_fn"], saved["cost_columns"]) == (None, None, COSTS)


def saved_texts(result, folder):
    return [result.save(folder / f"r.{kind}").read_text("utf-8") for kind in ("json", "md", "html")]


def test_a_saved_result_hides_the_amount_of_a_lone_miss(tmp_path):
    actual, verdict = [1] * 20 + [0] * 20, [1] * 19 + [0] * 21
    result = ff.evaluate(
        actual, y_pred=verdict, cost_fp=1, cost_fn=[*range(1, 20), 987651, *[0] * 20]
    )
    assert "987,651" in str(result) and "987651" in result.to_json(every_score=True)
    for text in saved_texts(result, tmp_path):
        assert "fewer than five rows" in text
        assert not any(word in text for word in ("987651", "987,651", "24691", "24,691"))


def test_a_hidden_group_cannot_be_had_by_subtraction():
    site = np.where(np.arange(600) == DATA["fraud"].argmax(), "lone", DATA["site"])
    (model,) = run(data=DATA | {"site": site}, by="site", threshold=0.5).to_dict()["models"]
    hidden = [g["value"] for g in model["groups"] if g["metrics"]["cost"]["value"] is None]
    assert model["money"]["total"] and "lone" in hidden and len(hidden) == 2


def test_nor_a_rows_amount_from_two_models_that_differ_in_it():
    flagged = DATA["score"] >= 0.5
    nearly = flagged ^ (np.arange(600) == (DATA["fraud"] & (DATA["amount"] > 0)).argmax())
    result = run(None, y_pred={"a": flagged, "b": nearly}, baseline="a", metrics="cost")
    first, second = result.to_dict()["models"]
    difference = result.evaluation.baseline.difference("b", "cost").difference.value
    assert str(difference) in result.to_json(every_score=True)
    assert str(difference) not in result.to_json()
    assert first["money"]["total"] == pytest.approx(total(flagged))
    assert second["money"]["total"] is second["metrics"]["cost"]["value"] is None


def test_the_explorer_has_no_cost_that_counts_would_get_wrong():
    from fourfold.present.report import report_json

    for options, is_shown in (({}, False), ({"cost_fp": 1, "cost_fn": 5}, True)):
        (model,) = json.loads(report_json(run(**options).to_send(False)))["models"]
        assert ("cost" in model["metrics"]) == is_shown


def test_in_the_command_a_number_is_a_number_and_a_word_a_column(tmp_path):
    pl.DataFrame(DATA | {"5": DATA["fee"]}).write_csv(path := tmp_path / "p.csv")
    words = ["evaluate", str(path), "--label", "fraud", "--score", "score", "--independent"]
    ran = CliRunner().invoke(app, [*words, "--cost-fp", "5", "--cost-fn", "amount", "--json"])
    saved = json.loads(ran.stdout)
    assert (saved["options"]["cost_fp"], saved["options"]["cost_fn"]) == (5, None)
    assert saved["models"][0]["money"]["total"] == pytest.approx(run(cost_fp=5).model().money.total)
