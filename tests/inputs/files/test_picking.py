import pytest

from fourfold.inputs.roles import LABEL, SCORE
from fourfold.language import InputError
from tests.inputs.files.reading import named, read, refusal

HARD, SOFT = ["1", "0", "0"], ["0.9", "0.2", "0.4"]


def table(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"oof": SOFT, "id": HARD, "Y_Test": HARD}, named("Y_Test", ("oof",))),
        ({"正解": HARD, "予測確率": SOFT}, named("正解", ("予測確率",))),
        ({"target": HARD, "prediction": SOFT}, named("target", ("prediction",))),
        ({"target": HARD, "prediction": ["5", "2", "3"]}, named("target", ("prediction",))),
        ({"target": HARD, "y_pred": HARD}, named("target", (), ("y_pred",))),
        (
            {"y": HARD, "prediction_label": HARD, "prediction_score": SOFT},
            named("y", (), ("prediction_label",)),
        ),
        (
            {"y": HARD, ".pred_class": HARD, ".pred_0": SOFT, ".pred_1": SOFT},
            named("y", (".pred_1",)),
        ),
        ({"class": [*"abc"], "pred": [*"cab"]}, named("class", (), ("pred",))),
        ({"class": [*"012"], "pred": [*"201"]}, named("class", (), ("pred",))),
        (
            {"class": HARD, "scored.class": HARD, "scored.probability": SOFT},
            named("class", ("scored.probability",)),
        ),
        (
            {"actual": HARD, "prediction": HARD, "prob_0": SOFT, "prob_1": SOFT},
            named("actual", ("prob_1",)),
        ),
    ],
)
def test_names_that_leave_no_doubt(save, columns, roles):
    found = read(save(table(columns)), named())
    assert found.names == roles
    assert len(found.remarks) == 2


@pytest.mark.parametrize(
    ("columns", "options", "advice"),
    [
        (
            {"label": HARD, "target": HARD, "score": SOFT},
            {},
            '"label" and "target". Name it with --label',
        ),
        ({"a": HARD, "b": SOFT}, {}, 'are "a". Name it with --label'),
        ({"a": SOFT, "b": SOFT}, {}, '"a" and "b". Name it with --label'),
        ({"ill": HARD, "ill_pred": HARD, "p": SOFT}, {}, 'are "ill". Name it with --label'),
        (
            {"y": [*"abb"], ".pred_class": [*"abb"], ".pred_a": SOFT},
            {},
            "each for one class. Name it with --score",
        ),
        ({"y": HARD, "score": SOFT, "pred": SOFT}, {}, '"score" and "pred". Name it with --score'),
        (
            {"y": HARD, "age": SOFT, "old score": SOFT},
            {},
            '"old score" and "age". Name it with --score',
        ),
        ({"y": HARD, "prob_0": SOFT}, {}, "each for one class. Name it with --score"),
        ({"y": [*"122"], "prob_0": SOFT, "prob_1": SOFT}, {"pos_label": 1}, "--score"),
        ({"y": HARD, "prob_0": SOFT, "prob_1": SOFT}, {"pos_label": "0"}, "--score"),
    ],
)
def test_doubt_lists_the_choices_and_guesses_none(save, columns, options, advice):
    assert f"{advice} COLUMN" in refusal(save(table(columns)), named(), **options)


def test_doubt_in_python_names_the_argument(save):
    with pytest.raises(InputError, match="y_score=COLUMN"):
        read(save(table({"y": HARD, "score": SOFT, "proba": SOFT})), named())


def test_neither_of_two_logits_is_offered_as_the_score(save):
    said = refusal(save(table({"y": HARD, "logit_0": SOFT, "logit_1": SOFT})), named())
    assert "their difference" in said


def test_predictions_that_turn_out_to_be_scores(save):
    found = read(save("y,pred\n" + "1,1\n0,0\n" * 40_000 + "1,0.5\n"), named())
    assert found.names[SCORE] == ("pred",)


def test_a_column_in_use_is_not_picked_again(save):
    name = save(table({"label": HARD, "class": HARD, "score": SOFT}))
    assert read(name, named(by=("class",))).names[LABEL] == ("label",)
    assert "No column is left" in refusal(save(table({"label": HARD})), named())


def test_a_mistyped_name_gets_a_suggestion(save):
    name = save(table({"label": HARD, "score": SOFT}))
    assert 'Did you mean "score"' in refusal(name, named("label", ("scoer",)))
