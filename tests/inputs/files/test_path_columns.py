import json
from pathlib import Path

import polars as pl
import pytest

import fourfold as ff
from tests.inputs.files.reading import AUC, LABELS, SCORES, auc, named, read, refusal

BY_FOLD = named("label", ("score",), by=("fold",))


def test_one_file_for_each_class(save):
    files = [
        save("\n".join(map(str, scores)), f"private/{name}.txt")
        for name, scores in [("genuine", SCORES[:6]), ("impostor", SCORES[6:])]
    ]
    assert "--label file takes" in refusal(files, named())
    for data in files, "private":
        result = ff.evaluate("file", "1", data=data, pos_label="genuine")
        assert result.metric("roc_auc").value == AUC
        assert "private" not in json.dumps(result.to_dict())


def test_the_keys_of_folders_are_columns():
    folds = ["1", "a/b", None] * 4
    table = pl.DataFrame({"label": LABELS, "score": SCORES, "fold": folds})
    table.write_parquet("out", partition_by=["fold", "label"])
    found = read("out", BY_FOLD)
    assert dict(zip(found.scores, found.groups, strict=True)) == dict(
        zip(SCORES, folds, strict=True)
    )
    assert ff.evaluate(data="out", where="fold=1").data.rows == 4


def test_a_label_that_only_the_folders_hold(save):
    save("score\n0.9\n0.3\n", "label=1/part-0")
    save("score\n0.4\n", "label=0/part-0")
    assert auc(["label=1", "label=0/part-0"]) == 0.5


def test_a_real_column_wins(save):
    files = [save(f"label,score,fold,file\n1,0.5,x,{n}n\n", f"fold={n}/a.csv") for n in (1, 2)]
    assert read(files, BY_FOLD).groups == ["x", "x"]
    assert read(files, named("label", ("score",), by=("file",))).groups == ["1n", "2n"]


def test_a_key_that_stands_twice_still_does_after_a_search(save):
    Path("runs").mkdir()
    unlabelled = '{"score": 0.9, "score": 0.1}\n' * 6000  # beyond where columns are picked
    save(unlabelled + '{"score": 0.9, "score": 0.1, "label": 1}\n', "runs/fold=1/a.jsonl")
    assert "more than one column" in refusal("runs", BY_FOLD)


def test_files_of_one_name_are_pointed_out(save):
    files = [save("label,score\n1,0.5\n", f"{folder}/run.1.csv") for folder in "ab"]
    found = read(files, named("label", ("score",), by=("file",)))
    assert found.groups == ["run.1", "run.1"]
    assert 'called "run.1"' in found.remarks[0]


def test_a_part_without_the_key_is_refused(save):
    files = [save("label,score\n1,0.5\n", name) for name in ("fold=1/a.csv", "b.csv")]
    assert '"b.csv"' in refusal(files, BY_FOLD)


def test_a_key_says_nothing_of_the_decimal_mark(save):
    files = [save("label;score\n1;1,234\n", f"rate=0.{n}/a.csv") for n in (1, 2)]
    with pytest.raises(ff.InputError, match="decimal"):
        read(files)


@pytest.mark.parametrize("folder", ["_fold=2", "fold=2.crc"])
def test_no_partition_is_hidden(save, folder):
    for name in "fold=1", folder, ".fold=3", "_temporary":
        Path("parts", name).mkdir(parents=True)
        save("label,score\n1,0.5\n", f"parts/{name}/a.csv")
    assert read("parts").labels == ["1", "1"]
