"""Figures that a journal takes as they are."""

import io
import zipfile

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

import fourfold as ff
from fourfold.analysis.thresholds.slider import curve_counts
from fourfold.cli.evaluating import STUDY_SHEETS
from fourfold.inputs.own_output import is_own_output
from fourfold.present.charts import charts_of
from fourfold.present.summary.methods import methods
from fourfold.stats.roc_band import roc_band

RANDOM = np.random.default_rng(5)
Y = RANDOM.random(160) < 0.4
X = RANDOM.normal(size=160) + 1.3 * Y
GRADES = np.array(["(-)", "(±)", "(1+)", "(2+)"])[np.digitize(X, [0, 0.7, 1.5])]


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


def legend_of(ax):
    return [" ".join(text.get_text().split()) for text in ax.get_legend().get_texts()]


def dots_of(result, every_score):
    """The chart, and the heights of the negatives and of the positives."""
    (chart,) = charts_of(result.to_send(every_score), "dots")
    x, y = np.hstack([(s.x, s.y) for s in chart.series if s.kind == "points"])
    return chart, np.sort(y[x < 0.5]), np.sort(y[x > 0.5])


def ticks_of(chart):
    return {name.text(): at for at, name in chart.y.ticks.items()}


@pytest.mark.parametrize("weights", [None, RANDOM.lognormal(0, 0.5, 160)])
def test_the_band_is_the_interval_of_recall_at_each_rate(weights):
    rates = np.array([0.05, 0.2, 0.5])
    keys = [f"recall@fpr={rate}" for rate in rates]
    (model,) = ff.evaluate(Y, X, sample_weight=weights, metrics=keys).models
    _, low, high = roc_band(curve_counts(model), model.inference, rates)
    assert low == pytest.approx([model.metrics[key].low for key in keys])
    assert high == pytest.approx([model.metrics[key].high for key in keys])


def test_copies_of_a_subject_do_not_narrow_the_band():
    def width(copies, **options):
        (model,) = ff.evaluate(Y.repeat(copies), X.repeat(copies), **options).models
        _, low, high = roc_band(curve_counts(model), model.inference)
        return (high - low).mean()

    assert width(4, cluster=np.arange(160).repeat(4)) == pytest.approx(width(1), rel=0.08)
    assert width(4) < 0.6 * width(1)


def test_a_threshold_is_labelled_in_the_users_words():
    result = ff.evaluate(Y, {"urine": GRADES}, threshold="(1+)")
    assert [text.get_text() for text in result.plot().texts] == ["≥(1+)"]
    assert legend_of(result.plot("scores"))[-2:] == ["threshold ≥ (1+)", "Areas follow the counts."]
    assert "95% pointwise band" in legend_of(result.plot())
    assert not result.plot(roc_band=False).patches


@pytest.mark.parametrize(("models", "repeats"), [(1, 1), (2, 1), (2, 6), (7, 1), (9, 6)])
@pytest.mark.parametrize("is_own", [False, True])
def test_the_legend_covers_nothing_and_is_not_cut_off(models, repeats, is_own):
    scores = {"腫瘍マーカー" * repeats + str(n): X - 0.3 * n * Y for n in range(models)}
    result = ff.evaluate(Y, scores, threshold=0.5, lang="ja")
    ax = result.plot("roc", Figure((6, 7)).add_subplot() if is_own else None)
    ax.figure.draw_without_rendering()
    box, whole = ax.get_legend().get_window_extent(), ax.figure.bbox
    assert (box.min >= whole.min).all() and (box.max <= whole.max).all()
    assert not box.overlaps(ax.xaxis.label.get_window_extent())
    for drawn in (*ax.lines, *ax.patches):
        path = drawn.get_transform().transform_path(drawn.get_path())
        assert not path.intersects_bbox(box, filled=False)
    entries = "".join(legend_of(ax)).replace(" ", "")
    assert all(name in entries for name in scores)


def test_a_figure_says_when_it_leaves_models_out():
    ax = ff.evaluate(Y, {str(n): X + n * Y / 9 for n in range(11)}, threshold=1).plot("gains")
    assert legend_of(ax)[-1] == "The best 10 of 11 models are shown."


def test_models_are_renamed_and_the_title_is_left_off():
    result = ff.evaluate(Y, {"a": X, "b": X + Y}, threshold=1)
    ax = result.plot("dots", model="b", rename={"b": "CEA (ng/mL)"}, title=False)
    assert (ax.get_ylabel(), ax.get_title("left")) == ("CEA (ng/mL)", "")
    for rename, problem in (({"c": "x"}, '"c"'), ({"a": "b"}, "share"), ("a=b", "OLD: NEW")):
        with pytest.raises(ff.InputError, match=problem):
            result.plot(rename=rename)


@pytest.mark.parametrize("kind", ["roc", "scores", "dots", "matrix", "groups"])
def test_monochrome_has_only_greys(kind):
    result = ff.evaluate(Y, {"a": X, "b": X + Y}, threshold=1, by=X > 0)
    result.plot(kind, monochrome=True).figure.savefig(png := io.BytesIO(), dpi=40)
    assert not np.ptp(np.asarray(Image.open(png))[..., :3], axis=-1).any()


@pytest.mark.parametrize(("monochrome", "mode"), [(False, "RGB"), (True, "L")])
def test_tiff_is_compressed_and_has_no_alpha(monochrome, mode, tmp_path):
    result = ff.evaluate_rates(sensitivity=0.62, specificity=0.99)
    path, _ = result.save_figures(tmp_path, figure_format="tiff", monochrome=monochrome)
    with Image.open(path) as image:
        assert (image.mode, image.info["compression"]) == (mode, "tiff_lzw")
        assert image.info["dpi"] == (600, 600)
    assert is_own_output(path)


def test_every_row_is_a_dot_at_its_score_and_skewed_scores_get_a_log_axis():
    _, negatives, positives = dots_of(ff.evaluate(Y, X), every_score=True)
    assert (negatives == np.sort(X[~Y])).all() and (positives == np.sort(X[Y])).all()
    chart, _, positives = dots_of(ff.evaluate(Y, 10**X), every_score=True)
    assert positives == pytest.approx(np.sort(X[Y])) and "log scale" in chart.y.title.text()


@pytest.mark.parametrize("lower", [False, True])
def test_saved_dots_are_binned_and_stay_on_their_side_of_each_line(lower):
    scores = -X if lower else X
    result = ff.evaluate(Y, scores, lower_is_positive=lower, threshold=0.123, bands=[-0.77, 0.81])
    chart, negatives, positives = dots_of(result, every_score=False)
    heights, sizes = np.unique(np.r_[negatives, positives], return_counts=True)
    assert sizes.min() >= 5 and not np.isin(heights, scores).any()
    for line in (-0.77, 0.123, 0.81):
        assert (positives > line).sum() == (scores[Y] > line).sum()
        assert (negatives > line).sum() == (scores[~Y] > line).sum()
    assert "grouped" in chart.notes[-1].text()


@pytest.mark.parametrize("every_score", [False, True])
def test_dots_beyond_a_limit_are_at_the_edge_and_grades_have_their_names(every_score):
    texts = np.where(X < -0.5, "<-0.5", np.where(X > 2, ">2", X.astype(str)))
    chart, negatives, positives = dots_of(ff.evaluate(Y, texts), every_score)
    lowest = min(ticks := ticks_of(chart), key=ticks.get)
    assert lowest.startswith("<-0.5" if every_score else "<")  # a step of the slider may hold more
    assert (negatives == ticks[lowest]).sum() == (X[~Y] < float(lowest[1:])).sum()
    assert (positives == ticks_of(chart)[">2"]).sum() == (X[Y] > 2).sum()
    assert "edge" in chart.notes[0].text()
    chart, negatives, _ = dots_of(ff.evaluate(Y, GRADES), every_score)
    for grade, at in ticks_of(chart).items():
        assert (negatives.round() == at).sum() == (GRADES[~Y] == grade).sum()


def test_a_dot_that_is_not_one_row_says_so():
    chart, negatives, _ = dots_of(ff.evaluate([0, 1], [1, 2], frequency=[6000, 3]), True)
    assert len(negatives) == 600 and "about 10 rows" in chart.notes[0].text()
    chart, *_ = dots_of(ff.evaluate(Y, X, sample_weight=1 + Y), True)
    assert "weight" in chart.notes[0].text()


def test_the_command_takes_every_choice(fourfold, tmp_path):
    rows = "".join(f"{int(y)},{x:.2f}\n" for y, x in zip(Y, X, strict=True))
    (tmp_path / "rows.csv").write_text("label,score\n" + rows)
    flags = ["--figure-format", "svg", "--no-title", "--monochrome", "--no-roc-band"]
    flags += ["--rename", "score=CEA (n=160)", "--bands", "score=0,1", "--terms", "medical"]
    done = fourfold("evaluate", "rows.csv", "--figures", "out", *flags)
    assert done.returncode == 0 and "≥ 0, < 1" in done.stdout
    drawn = (tmp_path / "out" / "roc.svg").read_text()
    assert "CEA (n=160)" in drawn and "ROC curve" not in drawn and "pointwise" not in drawn
    assert "#7a5fd0" not in drawn


def test_words_figure_follows_the_choices(fourfold, tmp_path):
    rows = "".join(f"{int(y)},{x:.2f}\n" for y, x in zip(Y, X, strict=True))
    (tmp_path / "rows.csv").write_text("label,score\n" + rows)
    done = fourfold("evaluate", "rows.csv", "--report", "paper.docx", "--monochrome")
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(tmp_path / "paper.docx") as word:
        (name,) = [name for name in word.namelist() if name.endswith(".png")]
        pixels = np.asarray(Image.open(io.BytesIO(word.read(name))).convert("RGB"))
    assert not np.ptp(pixels, axis=2).any()


@pytest.fixture(scope="module")
def study():
    """The clinical guide's, in which cytology's point lies beside CEA's cut-off."""
    return ff.evaluate(
        "Diagnosis",
        ["CEA", "CYFRA"],
        y_pred="Cytology",
        data=STUDY_SHEETS["en"],
        pos_label="malignant",
        drop_missing="each",
        indeterminate="indeterminate",
        choose_on="Cohort=derivation",
    )


def test_a_label_beside_another_marker_has_a_line_to_its_own(study):
    ax = study.plot("roc", title=False)
    (label,) = [text for text in ax.texts if text.get_text() == "≥5.6"]
    middle = label.get_window_extent().get_points().mean(axis=0)
    own, other = ax.transData.transform([label.xy, (1 / 94, 51 / 68)])
    has_line = any(text.arrow_patch and text.xy == label.xy for text in ax.texts)
    assert has_line or np.hypot(*(own - middle)) < np.hypot(*(other - middle))


def test_the_dot_plots_ticks_rise_where_the_top_step_starts_below_a_limit(study):
    _, chart = charts_of(study.to_send(False), "dots")
    names = sorted(ticks := ticks_of(chart), key=ticks.get)
    values = [float(name.lstrip("<≥")) for name in names]
    assert names[-1] == "≥300" and values == sorted(values)


def test_the_methods_do_not_call_the_derivation_excluded(study):
    paragraph = methods(study.evaluation).paragraph
    assert "Of 326 cases read, 147 formed the derivation set" in paragraph
    assert "Of the others, the following were excluded: 6 with no true label." in paragraph
