import psutil
import pytest

from fourfold.scale import memory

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
