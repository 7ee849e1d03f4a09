import numpy as np
import pytest

import fourfold as ff
from fourfold.present.charts import charts_of
from fourfold.stats.benefit import DECILES, RISKS
from tests.oracles import close
from tests.stats.samples import sample


def curves(*given, **options):
    return ff.evaluate(*given, **options).model().curves


def test_gains_by_hand(blocks):
    gains = curves([1, 1, 0, 1, 0, 0, 0, 1, 0, 0], range(10, 0, -1)).gains
    assert gains.captured == close(np.array([1, 2, 2, 3, 3, 3, 3, 4, 4, 4]) / 4)
    assert gains.lift == close([2.5, 2.5, 0, 2.5, 0, 0, 0, 2.5, 0, 0])
    assert gains.cumulative_lift[[0, 4, 9]] == close([2.5, 1.5, 1])


@pytest.mark.parametrize("tied", [[1, 0, 0, 0], [0, 0, 0, 1]])
def test_rows_tied_across_a_decile_share_it_evenly(tied):
    gains = curves([1, *tied, 0, 0, 0, 0, 0], [9, 5, 5, 5, 5, 4, 3, 2, 1, 0]).gains
    assert gains.captured[:6] == close([4 / 8, 5 / 8, 6 / 8, 7 / 8, 1, 1])


def test_gains_at_a_prevalence():
    # The positive is 10% of the people, and each negative 30%.
    gains = curves([0, 1, 0, 0], [4, 3, 2, 1], prevalence=0.1).gains
    assert gains.captured[:5] == close([0, 0, 0, 1, 1])


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_net_benefit_by_its_definition(dtype, prevalence, blocks):
    actual, scores, _ = sample(60)
    decision = curves(actual, scores.astype(dtype), prevalence=prevalence).decision
    share, odds = prevalence or actual.mean(), decision.risk / (1 - decision.risk)
    treated = scores[:, None] >= decision.risk
    benefit = share * treated[actual].mean(0) - (1 - share) * treated[~actual].mean(0) * odds
    assert decision.model == close(benefit)
    assert decision.treat_all == close(share - (1 - share) * odds)


def rare_risks():
    random = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(6.9 - 1.2 * random.normal(size=50_000)))
    return random.random(len(risk)) < risk, risk


def test_the_risks_follow_rare_positives():
    actual, risk = rare_risks()
    result = ff.evaluate(actual, risk)
    decision = result.model().curves.decision
    assert decision.risk[0] < actual.mean() / 5 and set(RISKS) < set(decision.risk)
    treated, odds = risk[:, None] >= decision.risk, decision.risk / (1 - decision.risk)
    benefit = treated[actual].sum(0) - treated[~actual].sum(0) * odds
    assert decision.model == close(benefit / len(risk))
    assert charts_of(result, "decision")[0].x.span[1] < 0.06
    assert (
        sum(entry["risk"] < 0.01 for entry in result.to_dict()["models"][0]["decision_curve"]) > 20
    )


def test_gains_follow_rare_positives_and_keep_their_tenths():
    actual, risk = rare_risks()
    result = ff.evaluate(actual, risk)
    gains, ranked = result.model().curves.gains, actual[np.argsort(-risk)]
    assert gains.flagged.tolist() == [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *DECILES]
    assert gains.start[:8].tolist() == [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0, 0.1]
    bands = np.round(np.transpose([gains.start, gains.flagged]) * len(risk)).astype(int)
    assert gains.lift == close([ranked[a:b].mean() / actual.mean() for a, b in bands])
    assert gains.cumulative_lift == close([ranked[:b].mean() / actual.mean() for _, b in bands])
    assert all(charts_of(result, kind)[0].x.span == (0.001, 1) for kind in ("gains", "lift"))
