"""Each question is answered by its buttons alone, and must end at the right numbers."""

import pickle

import openpyxl
import pytest

import fourfold as ff
from fourfold.language import LANGUAGES, questions, speaking
from fourfold.language.vocabulary import VOCABULARIES
from tests.language.test_catalogues import SECTIONS, catalogue, messages

TRUTH = [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
SCORE = [0.97, 0.9, 0.8, 0.7, 0.6, 0.35, 0.65, 0.4, 0.3, 0.2, 0.1, 0.05]
AUC = 33 / 36
FLAGGED = [int(score > 0.5) for score in SCORE]


@pytest.fixture
def write(tmp_path):
    def write(text=None, **columns):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        path = tmp_path / "data.csv"
        path.write_text(text or "".join(",".join(map(str, r)) + "\n" for r in rows), "utf-8")
        return path

    return write


def error_of(path, options, lang="en", terms=None):
    with speaking(lang, terms, form=True), pytest.raises(ff.InputError) as caught:
        ff.evaluate(data=path, **options)
    return caught.value


def answered(path, *answers, **options):
    """The result after pressing, at each stop, the one button that has these words."""
    for answer in answers:
        error = error_of(path, options)
        for lang, terms in zip(("ja", "ja", "en"), VOCABULARIES, strict=True):
            other = error_of(path, options, lang, terms)
            said = [str(other), other.question, *(choice.label for choice in other.choices)]
            assert "--" not in "".join(said)
            assert other.question != str(other)
            assert len(set(said[2:])) == len(error.choices)
        exact = [choice for choice in error.choices if choice.label == answer]
        (choice,) = exact or [choice for choice in error.choices if answer in choice.label]
        options = choice.applied(options)
    return ff.evaluate(data=path, **options)


def auc(result, model=None):
    return pytest.approx(result.metric("AUC", model).value)


def cells(result):
    matrix = result.model().confusion
    return matrix.tp, matrix.fp, matrix.fn, matrix.tn


def test_every_listed_message_and_question_exists():
    known = {key for section in SECTIONS for key, _ in messages(catalogue(section, "en"), section)}
    assert questions._ASKED.keys() <= known
    asked = {name for name, _ in questions._ASKED.values()} - {""}
    assert asked == catalogue("questions", "en")["ask"].keys()


def test_the_columns_and_the_positive_class(write):
    path = write(dx=["Confirmed" if t else "Ruled out" for t in TRUTH], marker=SCORE, age=range(12))
    assert auc(answered(path, "dx", "marker", "Confirmed")) == AUC
    assert auc(answered(path, "Confirmed", y_true="dx", y_score="marker", pos_label=1)) == AUC


def test_a_choice_keeps_the_language_of_its_error_even_when_pickled():
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate(["不正", "正常"], [0.9, 0.1], lang="ja")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.question.endswith("どれですか。")
    assert [choice.sets for choice in error.choices] == [
        {"pos_label": "不正"},
        {"pos_label": "正常"},
    ]
    assert error.options == ("pos_label",)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_an_error_that_no_option_settles_is_its_own_question(write, lang):
    error = error_of(write(label=TRUTH, logit_0=SCORE, logit_1=SCORE), {}, lang)
    assert (error.question, error.choices) == (str(error), ())


def test_the_probability_of_the_winning_class(write):
    sure = [max(score, 1 - score) for score in SCORE]
    path = write(y_true=TRUTH, y_pred=FLAGGED, probability=sure)
    assert cells(answered(path, "Yes")) == (5, 1, 1, 5)
    assert cells(answered(path, "Yes", **ff.describe(path).options)) == (5, 1, 1, 5)


def test_a_label_that_is_the_prediction_is_not_preselected(write):
    path = write(renewed=TRUTH, Label=FLAGGED, Score=SCORE)
    assert auc(answered(path, "renewed", **ff.describe(path).options)) == AUC


def test_an_outlier_detector(write):
    path = write(y_true=TRUTH, y_pred=[1 - 2 * flag for flag in FLAGGED])
    assert cells(answered(path, "-1", **ff.describe(path).options)) == (5, 1, 1, 5)


def test_one_detectors_positive_value_is_not_offered_for_another(write):
    path = write(y_true=TRUTH, a=[1 - 2 * flag for flag in FLAGGED], b=FLAGGED)
    assert cells(answered(path, "-1", "Leave this column out", y_pred=["a", "b"])) == (5, 1, 1, 5)


def test_a_third_label_that_is_unknown_leaves_other_columns_alone(write):
    path = write(label=[*TRUTH, 9], score=[9, *SCORE[1:], 0.99])
    result = answered(path, '"9" means', "Leave out")
    assert (result.data.rows, auc(result)) == (12, AUC)
    path = write(label=[*TRUTH, "tbd"], score=[*SCORE, 0.99])
    assert auc(answered(path, '"tbd" means', "Leave out")) == AUC


def test_a_third_label_that_is_a_class(write):
    path = write(label=["b"] * 6 + ["a", "c"] * 3, score=SCORE)
    assert auc(answered(path, '"b" is positive')) == AUC
    path = write(label=[2, 2, 1, 0], pred=[True, True, False, False])
    assert cells(answered(path, '"2" is positive', "True")) == (2, 0, 0, 2)


@pytest.mark.parametrize(
    ("word", "answer"), [("判定不能", "Neither"), ("grey", '"grey" is neither')]
)
def test_an_indeterminate_result_is_never_offered_as_missing(write, word, answer):
    path = write(label=[*TRUTH, 1], kit=[*("陽性" if f else "陰性" for f in FLAGGED), word])
    assert not any("missing" in c.adds for c in error_of(path, {"y_pred": "kit"}).choices)
    result = answered(path, answer, y_pred="kit")
    assert (cells(result), result.model().indeterminate.positives) == ((5, 1, 1, 5), 1)


def test_words_among_numbers_and_rows_for_each_marker(write):
    more = [0.99 - i / 1000 for i in range(4)]
    path = write(
        label=[*TRUTH, 1, 1, 1, 1], a=[*SCORE, *more[1:], "検体不足"], b=[*SCORE, "-", *more[1:]]
    )
    answers = ("Nothing was measured", '"-" is no result', "each")
    result = answered(path, *answers, y_score=["a", "b"])
    assert [model.rows for model in result.models] == [15, 15]
    assert auc(result, "a") == auc(result, "b").expected == 51 / 54


@pytest.mark.parametrize("word", ["検出せず", "too high", "a=b"])
def test_a_result_beyond_the_range_is_never_offered_as_missing(write, word):
    path = write(label=[*TRUTH, 1, 1], score=[*SCORE, 0.5, word])
    assert error_of(path, {}).choices == ()


def test_grades_are_put_in_order_one_at_a_time(write):
    grades = ["high"] * 4 + ["mid"] * 3 + ["low"] * 5
    path = write(label=[*TRUTH, 1], score=[*grades, "not done"])
    answers = ("mid < high", "low < mid < high", '"not done" is no result', "Leave out")
    assert auc(answered(path, *answers)) == 35 / 36


def test_a_grade_among_numbered_ones(write):
    path = write(label=TRUTH, score=[5, 5, "4b", "4b", "4a", 3, "4a", 3, 3, 2, 2, 2])
    assert auc(answered(path, "2 < 3 < 4b < 5", "2 < 3 < 4a < 4b < 5")) == 33.5 / 36


def test_scores_and_predictions_change_places(write):
    path = write(label=TRUTH, kit=["pos" if flag else "neg" for flag in FLAGGED], m=SCORE)
    assert auc(answered(path, "are scores", y_pred=["m"])) == AUC
    path = write(label=TRUTH, kit=["yes" if flag else "no" for flag in FLAGGED])
    assert cells(answered(path, "are predicted labels", y_score=["kit"])) == (5, 1, 1, 5)


def test_a_value_beyond_a_limit(write):
    path = write(label=TRUTH, score=[*SCORE[:-1], "<0.15"])
    assert auc(answered(path, "Tie")) == AUC


def test_marks_and_headers(write):
    path = write("label\tpred\tn\n1\t1\t2.000\n1\t0\t350\n0\t1\t120\n0\t0\t15.000\n")
    assert answered(path, "thousands", frequency="n").data.rows == 17_470
    path = write("0,1\n" + "".join(f"{t},{s}\n" for t, s in zip(TRUTH, SCORE, strict=True)))
    assert answered(path, "It is the header", y_true="0", y_score="1").data.rows == 12


def test_a_hidden_sheet_is_chosen_by_its_bare_name(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("old")
    for row in [("label", "score"), *zip(TRUTH, SCORE, strict=True)]:
        sheet.append(row)
    sheet.sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert auc(answered(path, '"old" (hidden)')) == AUC
    assert auc(answered(path, "old", sheet="gone")) == AUC


def test_subjects(write):
    ids = {"user_id": [*range(12)] * 2, "case_id": sorted([*range(12)] * 2)}
    path = write(label=TRUTH * 2, score=SCORE * 2, part=["a"] * 12 + ["b"] * 12, **ids)
    assert answered(path, "user_id").data.clusters == 12
    assert answered(path, "independent").data.clusters is None
    assert answered(path, "Yes", cluster="user_id", choose_on="part=a").data.overlap == 12


def test_a_marker_between_0_and_1_beside_others(write):
    path = write(label=TRUTH * 9, mir=[s / 9 for s in SCORE] * 9, cea=[9 * s for s in SCORE] * 9)
    result = answered(path, "alike", y_score=["mir", "cea"])
    assert result.model("mir").confusion == result.model("cea").confusion


def test_answers_about_a_column_that_is_no_longer_in_use_are_taken_back_alone(write):
    path = write(label=[*TRUTH, 1], score=[*SCORE, 999], other=range(13))
    stale = {"missing": ["score=999", "Other=3"], "order": {"other": [1, 2]}}
    stale |= {"lower_is_positive": ["other"], "drop_missing": True, "allow_overlap": True}
    assert auc(answered(path, "Clear", "Take", "Take", "Take", **stale)) == AUC


def test_a_note_carries_its_advice(write):
    options = {"data": write(label=TRUTH, alb=[5 - s for s in SCORE], cea=[9 * s for s in SCORE])}
    options["y_score"] = ["alb", "cea"]
    ((choice,),) = (note.choices for note in ff.evaluate(**options).notes if note.choices)
    result = ff.evaluate(**choice.applied(options))
    assert auc(result, "alb") == auc(result, "cea").expected == AUC


def test_two_files(write, tmp_path):
    (truth := tmp_path / "truth.csv").write_text(
        "id,label\n" + "".join(f"c{i},{t}\n" for i, t in enumerate([*TRUTH, 1]))
    )
    path = write(id=[f"c{i}" for i in range(12)], score=SCORE)
    assert auc(answered(path, "in both", truth=truth, on="id")) == AUC
    paths = [tmp_path / "genuine.csv", tmp_path / "impostor.csv"]
    for own, scores in zip(paths, (SCORE[:6], SCORE[6:]), strict=True):
        own.write_text("\n".join(map(str, ["score", *scores])))
    assert auc(answered(paths, "each file", "genuine", y_score="score")) == AUC


def test_settings_that_cannot_be_right_are_cleared(write):
    path = write(ill=TRUTH, y_pred=FLAGGED, score=SCORE)
    wrong = {"delimiter": ";;", "y_true": "y_pred", "baseline": "gone"}
    answers = ("Clear “Delimiter”", "Clear “True label”", "ill", "Clear “Baseline”")
    assert auc(answered(path, *answers, **wrong)) == AUC


def test_an_encoding_and_a_delimiter_that_were_not_guessed(tmp_path):
    rows = (f"{'悪性' if t else '良性'}:{s}\n" for t, s in zip(TRUTH, SCORE, strict=True))
    (path := tmp_path / "a.csv").write_text("診断:値\n" + "".join(rows), "euc_jp")
    answers = ("EUC-JP", '":" divides', "診断", "値", "悪性")
    assert auc(answered(path, *answers, encoding="utf-8")) == AUC
    path.write_bytes("dx,é\nmalin,1\nbénin,2\n".encode() + b"b\xe9nin,3\n")
    assert error_of(path, {}).choices == ()  # a damaged line, which no encoding mends


def test_an_id_is_never_offered_as_the_score_or_the_truth(write):
    path = write(patient_id=range(12), case=TRUTH, marker=SCORE)
    assert [choice.label for choice in error_of(path, {}).choices] == ["case"]
    assert [choice.label for choice in error_of(path, {"y_true": "case"}).choices] == ["marker"]
    error = error_of(write(patient_id=range(12), score=SCORE), {})
    assert str(error).endswith(
        "Add a column with each row's right answer, and open the file again."
    )


def test_remarks_that_were_ticked_as_predictions_can_be_left_out(write):
    path = write(ill=TRUTH, kit=FLAGGED, remark=["lipaemic", "repeat"] * 6)
    result = answered(path, "Leave this column out", y_true="ill", y_pred=["kit", "remark"])
    assert cells(result) == (5, 1, 1, 5)


def test_a_notes_choices_are_in_the_language_of_its_result():
    result = ff.evaluate(TRUTH, {"a": [-score for score in SCORE]}, lang="ja")
    (note,) = (note for note in result.notes if note.code == "reversed")
    for one in (note, pickle.loads(pickle.dumps(note))):
        assert "低いほど陽性" in one.choices[0].label
