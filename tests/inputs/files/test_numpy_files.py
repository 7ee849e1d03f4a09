from pathlib import Path

import numpy as np
import pytest

from tests.inputs.files.reading import AUC, LABELS, SCORES, TINY_BATCH, auc, named, read, refusal

BOTH = np.column_stack([np.subtract(1, SCORES), SCORES])


@pytest.mark.parametrize("shape", [(12,), (12, 1)])
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "f2", "longdouble", "U8"])
def test_scores_and_labels_in_two_files(dtype, shape):
    np.save("out.npy", np.array(SCORES).astype(dtype).reshape(shape))
    np.save("y.npy", np.reshape(LABELS, shape))
    for names in (None, None), ("y", "out"), ("1", "1"), ("label", None):
        assert auc("out.npy", *names, truth="y.npy") == AUC


@pytest.mark.parametrize(
    "labels",
    [
        np.where(LABELS, "yes", "no"),
        np.where(LABELS, b"yes", b"no"),
        (np.array(LABELS, np.uint8) * 255).view(bool),
    ],
)
def test_labels_of_any_type(labels):
    np.savez_compressed("a.npz", y_true=labels, y_score=SCORES)
    assert auc("a.npz") == AUC


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_has_a_column_for_each_class(order):
    np.save("out.npy", np.array(BOTH, order=order))
    np.save("logits.npy", BOTH)
    np.save("y.npy", LABELS)
    assert read("out.npy", named(None, ("score[1]",)), TINY_BATCH, truth="y.npy").scores == SCORES
    assert '"score[0]" and "score[1]"' in refusal("out.npy", named(), truth="y.npy")
    assert "difference" in refusal("logits.npy", named(), truth="y.npy")


def test_a_structured_array_and_a_folder_of_parts():
    rows = np.array(list(zip(LABELS, SCORES, strict=True)), [("label", "i1"), ("score", "f8")])
    Path("parts").mkdir()
    np.save("parts/a.npy", rows[:5])
    np.save("parts/b.npy", rows[5:])
    assert auc("parts") == AUC


def test_arrays_that_are_not_columns_are_passed_over():
    others = {"epoch": 3, "fpr": [0, 1], "tpr": [0, 1], "images": np.ones((12, 2, 2))}
    np.savez("a.npz", labels=LABELS, proba=BOTH, config={"a": 1}, **others)
    found = read("a.npz", named())
    assert found.scores == SCORES
    assert '"config"' in found.remarks[0]


def test_arrays_of_two_lengths_must_be_named():
    np.savez("a.npz", y_a=[0, 1], p_a=[0.5, 0.5], y_b=LABELS, p_b=SCORES)
    assert '"p_a" (2), "y_b" (12)' in refusal("a.npz", named())
    assert "differ in length" in refusal("a.npz", named("y_a", ("p_b",)))
    assert auc("a.npz", "y_b", "p_b") == AUC


class _Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled():
    objects = np.array([_Trap()] * 12)
    np.save("a.npy", objects)
    np.savez("a.npz", label=objects, score=SCORES)
    assert "Python objects" in refusal("a.npy")
    assert "Python objects" in refusal("a.npz")
    assert not Path("unpickled").exists()


def test_other_shapes_and_damage(save):
    np.save("mask.npy", np.ones((2, 2, 2)))
    assert "(2, 2, 2)" in refusal("mask.npy")
    np.save("a.npy", np.zeros(99, [("label", "i1"), ("score", "f8")]))
    np.savez("a.npz", label=LABELS, score=SCORES)
    for whole in Path("a.npy").read_bytes(), Path("a.npz").read_bytes():
        for end in range(7, len(whole), 41):
            assert "damaged" in refusal(save(whole[:end]))


def test_arrays_that_were_saved_one_after_another():
    with Path("out.npy").open("wb") as file:
        np.save(file, BOTH[:6])
        np.save(file, BOTH[6:])
    assert "np.concatenate" in refusal("out.npy", named("score[0]", ("score[1]",)))


def test_two_logits_are_not_offered_as_scores():
    np.savez("out.npz", label=LABELS, predictions=np.log(BOTH))
    assert "neither is the score" in refusal("out.npz", named())
    np.savez("out.npz", label=LABELS, predictions=BOTH)
    assert "The candidates are" in refusal("out.npz", named())
