"""Tables that are hard to cut into ranges, with the options to evaluate them by."""

import numpy as np
import polars as pl

from tests.oracles import assert_same


def table(rows):
    random = np.random.default_rng(0)
    actual = random.random(rows) < 0.3
    logit = random.normal(size=rows) + 1.5 * actual - 1
    frame = {
        "label": np.where(actual, "fraud", "legit"),
        "logit": logit,
        "probability": 1 / (1 + np.exp(-logit - random.normal(size=rows))),
        "single": (1 / (1 + np.exp(-logit))).astype(np.float32),
        "skewed": np.where(random.random(rows) < 0.9, 0, np.exp(8 * logit)),
        "constant": np.full(rows, 0.25),
        "whole": 2**60 + (logit * 300).astype(np.int64),
        "predicted": np.where(logit > 0, "fraud", "legit"),
        "weight": random.random(rows) * (random.random(rows) < 0.9),
        "times": random.integers(0, 4, rows),
        "site": pl.Series(random.choice(["a", "b", "東", ""], rows)).replace("", None),
    }
    subject = random.integers(0, rows // 4, rows)
    own = random.normal(size=rows // 4)[subject]
    frame |= {
        "who": subject,
        "shared": 1 / (1 + np.exp(-logit - own)),
        "tied": (1 / (1 + np.exp(-logit + own))).round(2),
        "perfect": (actual + frame["probability"]) / 2,
        "gappy": np.where(random.random(rows) < 0.2, np.nan, frame["probability"]),
        "limited": np.where(logit < -1, "<-1", logit.round(2).astype(str)),
        "grade": np.array(["low", "mid", "high"])[np.digitize(logit + own, [-1, 0.5])],
        "amount": random.lognormal(3, 1, rows),
        "day": random.integers(0, 5, rows),
        # One huge group, a large one, a large one of negatives, and many small ones.
        "shop": np.select(
            [own < 0, own < 0.6, ~actual & (own < 1.5)], [-1, -2, -3], random.integers(0, 12, rows)
        ),
    }
    return pl.DataFrame(frame).sort("label", "logit")  # so that most batches hold one class


ON_REQUEST = [
    *("recall@fpr=0.1", "precision@recall=0.6", "precision@top=5%", "recall@top=20%"),
    *("partial_auc@fpr=0.2", "partial_auc@recall=0.7"),
    *("calibration_error", "calibration_slope", "calibration_intercept"),
]
PAIR = {"y_score": ["shared", "tied"], "by": "shop"}
CASES = {
    "probabilities": {"y_score": "single"},
    "chosen": {"y_score": "logit", "require": "precision>=0.7", "prevalence": 0.2},
    "awkward": {"y_score": ["skewed", "constant", "whole"], "lower_is_positive": "whole"},
    "everything": {
        "y_score": ["probability", "single"],
        "y_pred": "predicted",
        "sample_weight": "weight",
        "frequency": "times",
        "by": "site",
        "bands": {"single": [0.2, ">0.6"]},
    },
    "on request": {**PAIR, "metrics": [*ON_REQUEST, "precision@top=100"]},
    "clusters": {**PAIR, "cluster": "who", "metrics": ON_REQUEST, "bands": [0.3, 0.6]},
    "weighted clusters": {
        **PAIR,
        "cluster": "who",
        "sample_weight": "weight",
        "prevalence": 0.05,
        "auc_interval": "delong",
        "metrics": ON_REQUEST,
    },
    "nothing but rounding": {
        "y_score": ["perfect", "constant"],
        "by": "shop",
        "cluster": "who",
        "sample_weight": "weight",
        "metrics": ["partial_auc@fpr=0.2", "partial_auc@recall=0.7", "calibration_error"],
    },
    "own rows": {
        "y_score": ["gappy", "shared", "logit"],
        "y_pred": "predicted",
        "drop_missing": "each",
        "cluster": "who",
        "by": ["shop", "site*day"],
        "baseline": "gappy",
        "margin": 0.05,
        "threshold": 0.4,
    },
    "derived": {
        **PAIR,
        "choose_on": "day<2",
        "frequency": "times",
        "cost_fp": 5,
        "cost_fn": "amount",
    },
    "words": {
        "y_score": ["limited", "grade"],
        "order": {"grade": ["low", "mid", "high"]},
        "tie_beyond_limit": True,
        "maximize": "f1",
        "cluster": "who",
        "by": "amount:10,40",
    },
    "alike but for weights and costs": {
        "y_score": "tied",
        "cluster": "who",
        "sample_weight": "day",
        "cost_fp": 1,
        "cost_fn": "times",
    },
    "the best of many": {
        "y_score": ["logit", "probability", "single", "skewed", "shared", "tied"],
        "lower_is_positive": "skewed",
        "maximize": "youden",
        "where": "day>0",
    },
}


def assert_as_in_memory(got, expected):
    """The whole record, coarse and fine, but for where the rows came from."""
    for every_score in (False, True):
        records = [result.to_dict(every_score=every_score) for result in (got, expected)]
        for record in records:
            del record["source"], record["details"]["data"]
            for model in record["models"]:
                # These are differences of large sums, and only as exact as those.
                if clustering := model["details"].get("design", {}).get("clustering"):
                    products = np.array(clustering["products"])
                    clustering["products"] = (products / products.max()).tolist()
        assert_same(*records, tolerance=1e-9)
