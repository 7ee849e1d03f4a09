"""Downloads, progress, and what is kept apart."""

import threading

import pytest

import fourfold as ff
from fourfold.app.jobs import Jobs, StillWorking
from fourfold.language import Message, speaking
from fourfold.language.progress import progress
from tests.app.study import CSV, members, query_for, shown, upload

RARE = "0.7312345"
SCORES = (
    "ill,p\n" + "".join(f"{i % 2},{(i + 30 * (i % 2)) / 100}\n" for i in range(60)) + f"0,{RARE}\n"
)


def test_the_page_has_every_score_and_a_download_only_if_asked(client, tmp_path):
    query = query_for(client, SCORES, y_true="ill", y_score="p")
    assert RARE in client(f"results/data.js?{query}").text
    (path := tmp_path / "a.csv").write_text(SCORES)
    result = ff.evaluate("ill", "p", data=path)
    for box, every_score in (("", False), ("&every_score=on", True)):
        answer = client(f"download/report?{query}{box}")
        assert (RARE in answer.text) == every_score
        with speaking("en", form=True):
            saved = result.save(tmp_path / "r.html", every_score=every_score)
        assert answer.data == saved.read_bytes()
        assert answer.headers["Cache-Control"] == "no-store"


def test_word_has_its_figure_and_the_figures_their_settings(client):
    query = query_for(client, y_true="ill", y_score="marker")
    assert any(name.endswith(".png") for name in members(client(f"download/word?{query}").data))
    figures = members(client(f"download/figures?{query}&figure_format=svg&rename.0=Renamed").data)
    assert b"Renamed" in figures["roc.svg"]
    assert client(f"download/figures?{query}&figure_format=/../x").status_code == 400


def test_a_downloads_notes_name_fields_and_no_flags(client):
    query = query_for(client, y_true="ill", y_score="marker", pos_label="0")
    text = members(client(f"download/excel?{query}").data)["xl/sharedStrings.xml"].decode()
    assert "“Lower means positive”" in text
    assert "--" not in text


def test_two_files_of_one_name_keep_their_own_numbers(client):
    columns = {"y_true": "ill", "y_score": "marker"}
    first = query_for(client, CSV, **columns)
    second = query_for(client, "\n".join(CSV.splitlines()[:41]), **columns)
    for query, rows in ((first, 60), (second, 40), (first, 60)):
        assert f"{rows} rows" in shown(client, f"results?{query}").select_one("#report").text


def test_a_corrected_file_keeps_the_choices_and_another_does_not(client):
    before = query_for(client, y_true="ill", y_score="marker", prevalence="5%")
    corrected = shown(client, upload(client, CSV + "1,9,9\n", query=before))
    assert corrected.select_one("details[open] #prevalence")["value"] == "5%"
    assert "your choices were kept" in corrected.text
    other = shown(client, upload(client, "label,score\n1,0.9\n0,0.2\n1,0.6\n", query=before))
    assert other.select_one("#prevalence")["value"] == ""
    assert other.select_one("#y_true [selected]")["value"] == "label"
    assert [box["value"] for box in other.select("[name=y_score][checked]")] == ["score"]


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 damaged", b"\x00\x01\x02" * 50])
def test_a_bad_file_is_named_without_its_folder(app, client, content):
    page = shown(client, upload(client, content, "../bad.xlsx"))
    assert '"bad.xlsx"' in page.select_one("#question").text
    assert app.workspace.uploads.folder.name not in str(page)


def test_work_that_nobody_waits_for_stops_and_starts_afresh():
    go_on, runs, all_jobs = threading.Event(), [], Jobs()

    def work():
        runs.append(len(runs))
        go_on.wait()
        with progress(Message("files.reading"), 1):
            return runs

    with pytest.raises(StillWorking) as slow:
        all_jobs.outcome("key", work, 0)
    all_jobs.abandon_all()
    go_on.set()
    assert slow.value.job.outcome.exception(30)
    assert all_jobs.outcome("key", work, 30) == all_jobs.outcome("key", work, 30) == [0, 1]


def test_a_result_can_be_the_pilot_of_a_plan(client):
    address = client("results/plan?" + query_for(client, y_true="ill", y_score="marker")).location
    assert "a.csv" in shown(client, address).main.text
