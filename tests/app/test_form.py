"""The form is the table of options, without those that name a path."""

import inspect
import re
import shlex
import subprocess
import sys
from urllib.parse import quote

import pytest

import fourfold as ff
from fourfold.app import layout
from fourfold.app.code import as_command
from fourfold.app.form import FIELDS, WITHHELD, Form
from fourfold.language import LANGUAGES, catalogue, speaking
from fourfold.language.choices import Choice
from tests.app.study import query_for, shown, write_workbook


def test_the_form_has_every_option_of_evaluate_once(client):
    options = inspect.signature(ff.evaluate).parameters.keys() - {"data", "lang", *WITHHELD}
    assert FIELDS.keys() == options
    placed = [*layout.IN_SIGHT, *(name for names in layout.FOLDS.values() for name in names)]
    assert sorted(placed) == sorted(options)
    page = shown(client, "?" + query_for(client, terms="medical"))
    names = {one["name"].partition(".")[0] for one in page.select("#choosing [name]:not(button)")}
    assert names == {"file", *options}
    assert all(options <= catalogue("form", lang)["label"].keys() for lang in LANGUAGES)


def test_no_field_reaches_an_option_that_takes_a_path():
    parameters = inspect.signature(ff.evaluate).parameters
    with_paths = {name for name, one in parameters.items() if "PathLike" in str(one.annotation)}
    assert with_paths - {*WITHHELD} == {"threshold", "baseline"}  # which the next test tries


def test_a_page_cannot_name_a_file_to_read_or_write(client, tmp_path):
    saved = ff.evaluate([0, 1] * 30, [0.25, 0.75] * 30, threshold=0.4321).save(tmp_path / "r.json")
    columns = {"y_true": "ill", "y_score": "marker"}
    for name in ("baseline", "threshold.marker"):
        page = shown(client, "results?" + query_for(client, **columns, **{name: f"{saved}:model"}))
        assert "which the app never does" in page.select_one("#question").text
    paths = {"table": tmp_path / "t.csv", "truth": saved, "data": saved}
    query = query_for(client, **columns, **paths)
    answer = f'answer={{"label": "", "sets": {{"table": "{tmp_path.as_posix()}/t.csv"}}}}'
    for address in (f"results?{query}", f"apply?{query}&{answer}"):
        assert tmp_path.name not in shown(client, address).select_one("#python").text
    assert list(tmp_path.iterdir()) == [saved]
    assert client(f"results?file={saved}").status_code == 410


def test_a_choice_survives_the_address():
    order = {"grade\n(0 to 2)": ["a, b", "c"]}
    choice = Choice("", {"drop_missing": True, "pos_label": True, "header": 0}, {"order": order})
    form = Form("a", {}).filled(choice.applied({}))
    options = Form.read(form.query.replace("%0A", "%0D%0A")).options()
    assert options == {"drop_missing": True, "pos_label": "True", "header": 0, "order": order}
    assert as_command("a.csv", options) is None  # the command would divide "a, b"


def test_what_is_not_a_number_is_asked_about_and_stays_in_its_field(client):
    query = query_for(client, y_true="ill", y_score="marker", prevalence="a tenth")
    page = shown(client, f"results?{query}")
    assert '“Prevalence” has "a tenth"' in page.select_one("#question").text
    assert page.select_one("details[open] #prevalence")["value"] == "a tenth"


def test_only_a_bad_cell_is_to_be_corrected_in_the_file(client):
    columns = {"y_true": "ill", "y_score": "marker"}
    rows = "".join(f"{i % 2},{i / 4}\n" for i in range(60))
    in_file = query_for(client, f"ill,marker\n{rows}1,4.9 mg\n", **columns)
    in_form = query_for(client, **columns, by="nothing")
    said = [shown(client, f"results?{q}").select_one("#question").text for q in (in_file, in_form)]
    assert ["correct the file" in text for text in said] == [True, False]


def test_the_command_and_the_python_give_the_result_on_show(client, fourfold, tmp_path):
    path = write_workbook(tmp_path / "-研究 (1).xlsx")
    typed = {
        "sheet": "データ",
        "y_true": "病理診断",
        "pos_label": "悪性",
        "y_score": ["CEA\n(ng/mL)", "Alb (g/dL)", "尿定性"],
        "lower_is_positive": "Alb (g/dL)",
        "y_pred": "新キット",
        "indeterminate": "判定不能",
        "drop_missing": "each",
        "threshold.CEA\n(ng/mL)": ">5",
        "bands.CEA\n(ng/mL)": "2, 10",
        "order.尿定性": "(-)\n(±)\n(1+)\n(2+)\n(3+)",
        "where": "患者ID!=P001",
        "by": "コホート",
        "prevalence": "１０％",
        "proportion_interval": "exact",
        "terms": "medical",
    }
    query = query_for(client, path.read_bytes(), path.name, **typed)
    page = shown(client, f"results?{query}", "ja")
    options = Form.read(query).options()
    expected = ff.evaluate(data=path, lang="ja", **options)
    assert f"{expected.metric('auc', '尿定性'):.3f}" in page.select_one("#report").text
    assert not re.search(r"--[a-z]|[a-z]_[a-z]|\('|\['", page.select_one("#report").text)

    program, *arguments = shlex.split(page.select_one("#command").text)
    with speaking("ja", command_line=True):
        assert (program, fourfold(*arguments).stdout.strip()) == ("fourfold", str(expected).strip())
    python = [sys.executable, "-X", "utf8", "-c", page.select_one("#python").text]
    done = subprocess.run(python, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.strip() == str(expected).strip()


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("sample", ["study", "tumours"])
def test_a_sample_reaches_its_result_by_the_first_answers(client, sample, lang):
    address = client("open", lang, data={"sample": sample}).location.replace("/?", "/results?")
    for _ in range(3):
        page = shown(client, address)
        if answer := page.select_one("#question button"):
            form = Form.read(address.partition("?")[2])
            address = client(f"apply?{form.query}&answer={quote(answer['value'])}", lang).location
    assert page.select_one("#file").text == f"{sample}.csv"
