import pytest

import fourfold as ff
from fourfold.present.summary.methods import methods
from tests.inputs.files import reading
from tests.inputs.files.reading import AUC, LABELS, TINY_BATCH, named, read, refusal

SCORES = "id,score\n007,0.9\n7,0.2\nNA,0.4\n"


@pytest.mark.parametrize("batch_bytes", [TINY_BATCH, 1 << 24])
def test_ids_pair_rows_as_text(save, batch_bytes):
    truth = save("ID;label;w;site\nNA;c;1,5;z\n7;b;2;y\n007 ;a;3;x\nlast;d;4;w\n", "truth.csv")
    parts = [save(SCORES), save("score,id\n0.1,last\n", "more.csv")]
    found = read(parts, named(weight="w", by=("site",)), batch_bytes, truth=truth, on="id")
    assert (found.labels, found.groups) == ([*"abcd"], [*"xyzw"])
    assert (found.scores, found.weights) == ([0.9, 0.2, 0.4, 0.1], [3, 2, 1.5, 4])
    assert found.places[0] == 'line 4 of "truth.csv"'


def test_both_files_may_use_one_name(save):
    truth = save("id,target\nb,0\na,1\n", "truth.csv")
    name = save("id,target\na,0.9\nb,0.2\n")
    found = read(name, named(scores=("target",)), truth=truth, on="id")
    assert (found.labels, found.scores) == (["1", "0"], [0.9, 0.2])


@pytest.mark.parametrize(
    ("truth", "on", "said"),
    [
        ("id,label\n007,1\n7,0\n7,1\nNA,0\n", "id", '1 id more than once: "7"'),
        ("id,label\n7,0\nNA,0\n", "id", '1 is not in "truth.csv" ("007")'),
        ("id,label\n007,1\n7,0\nNA,0\n8,1\n9,1\n", "id", '2 are only in "truth.csv" (such as "8"'),
        ("id,label\n007,1\n,0\n", "id", 'no id at line 3 of "truth.csv"'),
        ("key,label\n007,1\n", "id", 'In "truth.csv": There is no column "id"'),
        ("id,label\n", "id", "no rows"),
        ("label\n1\n0\n", None, 'is 2 in "truth.csv" but 3 in the data'),
        ("id,label\n7,0\n007,1\nNA,0\n", None, "--on id"),
        ("id,label\n1,0\n2,1\n3,0\n", None, "--on id"),
    ],
)
def test_rows_that_do_not_pair(save, truth, on, said):
    assert said in refusal(save(SCORES), truth=save(truth, "truth.csv"), on=on)


@pytest.mark.parametrize("truth", ["label\n1\n0\n0\n", "id,label\n007,1\n7,0\nNA,0\n"])
def test_pairing_by_position(save, truth):
    found = read(save(SCORES), truth=save(truth, "truth.csv"))
    assert found.labels == ["1", "0", "0"]
    assert "by position" in found.remarks[-1]


def test_ids_by_any_name_contradict_a_wrong_order(save):
    truth = save("photo,label\nb,1\na,0\n", "truth.csv")
    assert "--on photo" in refusal(save("photo,score\na,0.9\nb,0.2\n"), truth=truth)


def test_ids_without_a_truth_file(save):
    assert "needs --truth" in refusal(save(SCORES), on="id")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("sample_id a b", "Sample-ID b a"),
        ("PatientID a a", "patient_id b b"),
        ("PassengerId 1 2", "PassengerId 3 4"),
        ("filename img0 img1", "filename img1.jpg img0.jpg"),
    ],
)
def test_ids_spelled_otherwise_contradict_too(save, ours, theirs):
    name = save("{},score\n{},0.9\n{},0.2\n".format(*ours.split()))
    truth = save("{},label\n{},1\n{},0\n".format(*theirs.split()), "truth.csv")
    assert f"--on {ours.split()[0]}" in refusal(name, truth=truth)


def test_ids_spelled_otherwise_pair(save):
    name = save("sample_id,score\na,0.9\nb,0.2\n")
    truth = save("Sample ID,label\nb,0\na,1\n", "truth.csv")
    assert read(name, truth=truth, on="sample_id").labels == ["1", "0"]
    truth = save("Sample ID,label\na.jpg,1\nb.jpg,0\n", "truth.csv")
    assert read(name, truth=truth).labels == ["1", "0"]


def test_gaps_in_single_columns_shift_no_rows(save):
    found = read(save('score\n0.9\n""\n0.2\n'), truth=save('label\n""\n1\n0\n', "truth.csv"))
    assert (found.labels, found.scores) == ([None, "1", "0"], [0.9, None, 0.2])


def pair(save, ours, theirs):
    """Scores and labels in the same order, beside columns given as a name and three values."""
    name = save("{},score\n{},0.9\n{},0.2\n{},0.1\n".format(*ours.split(" ")))
    return name, save("{},label\n{},1\n{},0\n{},0\n".format(*theirs.split(" ")), "truth.csv")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("image b a c", "id a b c"), ("n 17 5 9", "case 5 17 9"), ("row_id 2 1 3", "id 1 2 3")],
)
def test_the_same_ids_under_two_names(save, ours, theirs):
    name, truth = pair(save, ours, theirs)
    on = refusal(name, truth=truth).partition("--on ")[2]
    assert on == f"{ours.split()[0]}={theirs.split()[0]}"
    assert read(name, truth=truth, on=on).labels == ["0", "1", "0"]


@pytest.mark.parametrize("ours", ["file B.png A.png 7.png", "file b a 007", "file b a 7.0"])
def test_ids_that_are_only_alike_never_pair_wrongly(save, ours):
    name, truth = pair(save, ours, "id a b 7")
    assert "--on file=id" in refusal(name, truth=truth)
    assert "do not match" in refusal(name, truth=truth, on="file=id")


@pytest.mark.parametrize(("ours", "theirs"), [("place 2 1 3", "id 1 2 3"), (" 0 1 2", " 2 0 1")])
def test_numbers_that_may_be_no_ids_are_not_advised(save, ours, theirs):
    name, truth = pair(save, ours, theirs)
    assert "--on DATA_COLUMN=TRUTH_COLUMN" in refusal(name, truth=truth)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("row 0 1 2", "id 1 2 3"),
        (" 0 1 2", " 1 2 3"),
        ("image a b c", "id a b c"),
        ("image a b c", "id x y z"),
        ("rank 2 1 3", "id 1 2 3"),
        ("fold 1 0 1", "sex 0 1 1"),
        ("id,place a,2 b,1 c,3", "id,row a,1 b,2 c,3"),
    ],
)
def test_columns_that_contradict_no_order(save, ours, theirs):
    name, truth = pair(save, ours, theirs)
    assert read(name, truth=truth).labels == ["1", "0", "0"]


def test_an_id_whose_name_has_an_equals_sign(save):
    name, truth = pair(save, "a=b x y z", "a=b y x z")
    assert read(name, truth=truth, on="a=b").labels == ["0", "1", "0"]


def test_ids_that_repeat_or_name_the_groups_contradict_too(save):
    ids = [*range(100, 120), 100, 101]
    name = save("who,score\n" + "".join(f"{i},0.5\n" for i in reversed(ids)))
    truth = save("patient,label\n" + "".join(f"{i},1\n" for i in ids), "truth.csv")
    assert "cannot pair by position" in refusal(name, named(by=("patient",)), truth=truth)


@pytest.fixture
def subset(save):
    """Twelve scores, and the truth of three more ids."""
    scores = [f"k{i},{score}\n" for i, score in enumerate(reading.SCORES)]
    labels = [f"k{i},{label},{i % 2}\n" for i, label in enumerate([*LABELS, 1, 0, 0])]
    save("image,score\n" + "".join(scores))
    save("id,label,site\n" + "".join(labels[::-1]), "truth.csv")
    return {"data": "data.csv", "truth": "truth.csv", "on": "image=id"}


def test_more_labels_than_predictions(subset):
    with pytest.raises(ff.InputError, match=r"3 are only in .* drop_missing=True"):
        ff.evaluate(**subset)
    result = ff.evaluate(**subset, drop_missing=True)
    assert result.metric("roc_auc").value == AUC
    assert "3 of the 15 rows" in str(result)
    assert "k12" not in str(result.to_dict())
    result.save("result.json")
    for flow in (result.data.flow, ff.load("result.json").data.flow):
        assert (flow["read"], flow["left_out"]["no_prediction"], flow["used"]) == (15, 3, 12)
    paragraph = methods(result.evaluation).paragraph
    assert "3 with no prediction" in paragraph
    assert "No result or reference standard was missing" not in paragraph


def test_more_predictions_than_labels(subset, save):
    save("id,label,site\nk0,1,a\nk5,1,b\nk6,0,a\n", "truth.csv")
    result = ff.evaluate(**subset, by="site", drop_missing=True)
    assert (result.metric("roc_auc").value, result.data.dropped) == (0.5, 9)


def test_ids_that_fail_on_both_sides_are_never_dropped(subset, save):
    save("id,label\nk0,1\nK5,1\nk6,0\n", "truth.csv")
    with pytest.raises(ff.InputError, match="do not match") as caught:
        ff.evaluate(**subset, drop_missing=True)
    assert "drop_missing" not in str(caught.value)
