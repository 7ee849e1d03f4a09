"""The charts in Matplotlib."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text

import fourfold as ff
from fourfold.present.charts import KINDS

Y = [1, 1, 1, 0, 0, 0, 1, 0]
S = [0.9, 0.6, 0.2, 0.1, 0.2, 0.7, 0.8, 0.3]
MATRIX = ff.ConfusionMatrix(tp=50, fp=10, fn=25, tn=75)


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.mark.filterwarnings("error")  # Matplotlib warns of each character that no font has
@pytest.mark.parametrize("kind", KINDS)
def test_japanese_and_odd_names_render_with_the_settings_untouched(kind, ax):
    before = dict(matplotlib.rcParams)
    name = r"_腫瘍 $\x{$"  # a hidden legend entry and broken mathematics, were it not text
    by = {"施設": [name, "乙"] * 4, "月": ["2024-01", "2024-02"] * 4}
    result = ff.evaluate(Y, {name: S, "b": S[::-1]}, by=by, lang="ja")
    assert result.plot(kind, ax) is ax
    ax.figure.savefig(io.BytesIO(), dpi=30)
    assert any(name in text.get_text() for text in ax.findobj(Text))
    assert dict(matplotlib.rcParams) == before


def test_the_pr_curve_is_drawn_as_steps_whose_area_is_the_average_precision(ax):
    result = ff.evaluate(Y, S)
    x, y = result.plot("pr", ax).lines[1].get_path().vertices.T
    assert np.trapezoid(y, x) == pytest.approx(result.metric("AP").value)


def test_without_axes_a_figure_is_made_and_one_model_can_be_picked():
    ax = ff.evaluate(Y, {"a": S, "b": S[::-1]}).plot("gains", model="b")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Chance", "b"]
    assert pyplot.fignum_exists(ax.figure.number)
    pyplot.close(ax.figure)


def test_a_chart_that_does_not_apply_says_which_do(ax):
    with pytest.raises(ff.InputError, match=r'needs scores.*"prevalence" and "matrix"'):
        ff.evaluate_counts(MATRIX).plot("roc", ax)
    with pytest.raises(ff.InputError, match="choices"):
        ff.evaluate_counts(MATRIX).plot("pie", ax)


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_figures_are_saved_and_come_out_the_same_again(kind, start, tmp_path):
    result = ff.evaluate_rates(sensitivity=0.62, specificity=0.99, lang="ja")
    first, again = (result.save_figures(tmp_path / n / "new", figure_format=kind) for n in "ab")
    assert [path.name for path in first] == [f"metrics.{kind}", f"prevalence.{kind}"]
    assert first[0].read_bytes().startswith(start)
    assert first[0].read_bytes() == again[0].read_bytes()


def test_a_figure_never_replaces_an_input(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("y,s\n1,0.9\n0,0.2\n")
    (tmp_path / "roc.png").hardlink_to(data)
    with pytest.raises(ff.InputError, match="input files"):
        ff.evaluate("y", "s", data=data).save_figures(tmp_path)
    assert data.read_text().startswith("y,s")
