"""Long names are shortened, and stay distinct."""

import random

import pytest

from fourfold.language.shortening import LONGEST, short_names, width


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        (
            "gradient_boosting_2024_tuned_{}_features_v3_calibrated_final",
            ["d3_lr1", "d4_lr1", "d3_lr5"],
        ),
        ("Branch office of the northern sales region, {}", ["desk 1", "desk 11", "desk 2"]),
        ("GradientBoostingClassifierWith{}AndCalibratedOutputs", ["Depth3", "Depth4"]),
        ("勾配ブースティングによる解約予測モデル（{}、全特徴量、較正済み）", ["東日本", "西日本"]),
        ("regularised_logistic_regression_alpha_{}_all_features", ["0.05", "0.005"]),
    ],
)
def test_what_differs_is_kept(pattern, parts):
    short = short_names([pattern.format(part) for part in parts])
    assert all(width(name) <= LONGEST for name in short)
    assert all(part.removeprefix("desk ") in name for part, name in zip(parts, short, strict=True))


def test_any_names_stay_distinct_and_short_ones_stay_whole():
    draw = random.Random(0)
    for _ in range(300):
        stem = "".join(draw.choices("ab_1 …長", k=draw.randrange(70)))
        places = (draw.randint(0, len(stem)) for _ in range(6))
        names = sorted({stem[:at] + draw.choice(["", "a", "_", "2"]) + stem[at:] for at in places})
        short = short_names(names)
        assert len(set(short)) == len(names)
        assert [name.full for name in short] == names
        assert all(name == name.full for name in short if width(name.full) <= LONGEST)
