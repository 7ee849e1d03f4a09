import json

import polars as pl
import psutil
import pytest

import fourfold as ff
from fourfold.scale import memory
from tests.scale.datasets import table

MB = 10**6


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", {"memory.max": 700 * MB, "memory.stat": f"anon {100 * MB}\nfile {500 * MB}"}),
        ("0::/pod/job", {"pod/job/memory.max": "max", "pod/memory.max": 600 * MB}),
        ("4:memory:/docker/abc\n1:cpu:/", {"memory/memory.limit_in_bytes": 600 * MB}),
    ],
)
def test_the_default_budget_is_the_containers(tmp_path, monkeypatch, own, files):
    for name, content in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    roomy = psutil.virtual_memory()._replace(available=64_000 * MB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: roomy)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path)
    assert memory.memory_budget(None) == 200 * MB


@pytest.mark.parametrize("groups", [100, 101, 700])
def test_many_groups_are_written_piece_by_piece(groups, tmp_path):
    rows = table(4000).with_columns(g=pl.format("群\u2028{}", pl.int_range(pl.len()) % groups))
    options = {"data": rows, "pos_label": "fraud", "by": "g", "lang": "ja"}
    result, pieces = ff.evaluate("label", ["shared", "tied"], **options), []
    result.write_json(pieces.append)
    text, record = "".join(pieces), result.to_dict()
    assert json.loads(text) == record
    assert result.save(tmp_path / "a.json").read_text(encoding="utf-8") == text + "\n"
    if groups > 100:
        assert text == json.dumps(record, ensure_ascii=False).replace("\u2028", "\\u2028")
    assert (len(pieces) > 2 * groups) == (groups > 100)
