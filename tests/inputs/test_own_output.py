import subprocess
import sys

import pytest

import fourfold as ff
from fourfold.inputs.own_output import is_own_output
from fourfold.present.charts import KINDS

LABELS, SCORES = [1, 1, 0, 0, 1, 0], [0.9, 0.4, 0.6, 0.1, 0.8, 0.3]


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("kind", ["json", "md", "html"])
def test_a_saved_result(tmp_path, kind, lang):
    saved = ff.evaluate(LABELS, SCORES, lang=lang).save(tmp_path / f"r.{kind}")
    assert is_own_output(saved)
    assert is_own_output(saved.rename(tmp_path / "data.csv")) == (kind != "md")


def test_a_threshold_table(tmp_path):
    ff.evaluate(LABELS, SCORES, table=tmp_path / "t.csv")
    assert is_own_output(tmp_path / "t.csv")


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_figures(tmp_path, kind):
    figure = tmp_path / "mine"
    ff.evaluate(LABELS, SCORES).plot().figure.savefig(figure, format=kind)
    assert not is_own_output(figure)
    for chart in KINDS:
        figure = figure.rename(tmp_path / f"{chart}-2.{kind}")
        assert is_own_output(figure)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "label,score\n1,0.9\n",
        "model,rule,threshold,label,score\na,>,0.5,1,0.9\n",
        '{"schema": 1, "label": 1, "score": 0.9}\n',
        '{"schema": {"fields": []}, "data": [{"label": 1}]}',
        "<!doctype html><title>Fourfold</title>",
        "# Notes\n\n| TP | FN |\n| --- | --- |\n| 1 | 2 |\n",
    ],
)
def test_the_users_files(tmp_path, text):
    (tmp_path / "roc.png").write_text(text)
    assert not is_own_output(tmp_path / "roc.png")


def test_what_is_no_file(tmp_path):
    assert not is_own_output(tmp_path)
    assert not is_own_output(tmp_path / "absent")


def test_polars_is_not_imported():
    code = "import sys, fourfold.inputs.own_output; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
