"""Every interval and test asks the design, so another design changes them all."""

import numpy as np

import fourfold as ff
from fourfold.analysis import study
from fourfold.stats.design import IndependentRows
from tests.stats.samples import sample


class Doubtful(IndependentRows):
    def critical_value(self, tail):
        return 1.5 * super().critical_value(tail)


def widths(result):
    model = result.model("a")
    fit = model.curves.calibration
    estimates = [
        *model.metrics.values(),
        *model.groups[0].metrics.values(),
        fit.intercept,
        fit.slope,
    ]
    estimates += [result.metric("f3", "a"), *(c.difference for c in result.comparisons)]
    return np.array([estimate.high - estimate.low for estimate in estimates])


def test_every_interval_takes_its_critical_value_from_the_design(monkeypatch):
    actual, a, b = sample(400)
    options = {"by": np.arange(400) % 2, "metrics": "partial_auc@fpr=0.3"}
    usual = widths(ff.evaluate(actual, {"a": a, "b": b}, **options))
    monkeypatch.setattr(study, "IndependentRows", Doubtful)
    assert (widths(ff.evaluate(actual, {"a": a, "b": b}, **options)) > 1.1 * usual).all()
