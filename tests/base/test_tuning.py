from pathlib import Path

import fourfold


def test_no_module_keeps_its_own_copy_of_a_size():
    """The ``blocks`` fixture could not shrink it, and its large path would go untested."""
    sources = Path(fourfold.__file__).parent.rglob("*.py")
    assert not [path for path in sources if "tuning import" in path.read_text(encoding="utf-8")]
