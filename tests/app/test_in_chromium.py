"""The first two screens, used as a clinician would."""

import threading

from playwright.sync_api import expect

import fourfold as ff
from fourfold.app import workspace
from fourfold.language import Message
from fourfold.language.progress import progress
from tests.app.study import CSV, cells_of, write_workbook


def give(page, content=CSV, name="a.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    with page.expect_navigation():
        page.set_input_files("[type=file]", file)
    expect(page.locator("h1")).to_have_text(name)
    page.wait_for_load_state()


def choose(page, truth="ill", score="marker"):
    page.select_option("#y_true", truth)
    page.get_by_label(f"{score}: Scores").check()


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()
    page.wait_for_selector("#question, #choosing, #report")
    page.wait_for_load_state()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_workbook_to_the_table_that_the_command_writes(page, fourfold, tmp_path):
    path = write_workbook(tmp_path / "study.xlsx")
    page.goto("../ja/")
    page.set_input_files("[type=file]", path)
    press(page, "データ")
    expect(page.locator(".grid tbody tr").first).to_contain_text("P000")
    expect(page.locator(".columns tr", has_text="CEA")).to_contain_text("欠損")
    expect(page.locator("#cluster")).to_have_value("患者ID")
    page.select_option("#y_true", "病理診断")
    for name in (
        "CEA (ng/mL): スコア",
        "Alb (g/dL): スコア",
        "尿定性: スコア",
        "新キット: 予測ラベル",
    ):
        page.get_by_label(name).check()
    page.get_by_text("閾値の決め方と検証").click()
    page.fill("#choose_on", "コホート=導出")
    press(page, "医学")
    press(page, "結果を見る")
    asked = []
    while page.locator("#question").count() and len(asked) < 6:
        asked.append(page.inner_text("#question"))
        is_of_classes = page.locator("#question button", has_text="悪性").count()
        press(page, "悪性" if is_of_classes else page.inner_text("#question button"))
    assert any("判定不能" in question for question in asked)
    assert not any("--" in question or "_" in question for question in asked)
    with page.expect_navigation():
        page.locator(".advice", has_text="Alb").get_by_role("link").click()  # lower is positive
    expect(page.locator("[data-cell=tp]")).not_to_be_empty()
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    assert download.value.suggested_filename == "study-tables.xlsx"
    download.value.save_as(tmp_path / "app.xlsx")

    command = """
        evaluate study.xlsx --sheet データ --label 病理診断 --positive 悪性 --cluster 患者ID
        --score CEA --score Alb --score 尿定性 --pred 新キット --lower-is-positive Alb
        --indeterminate 判定不能 --drop-missing-each --choose-on コホート=導出
        --terms medical --lang ja --report command.xlsx
    """
    assert fourfold(*command.split()).returncode == 0
    assert cells_of(tmp_path / "app.xlsx") == cells_of(tmp_path / "command.xlsx")


def test_reload_back_a_bad_file_and_a_second_tab_lose_no_choice(page):
    page.goto("")
    give(page)
    choose(page)
    page.get_by_text("Groups, rows and prevalence").click()
    page.fill("#prevalence", "7%")

    def has_the_choices(tab):
        expect(tab.locator("#prevalence")).to_have_value("7%")
        expect(tab.locator("[name=y_score]:checked")).to_have_value("marker")
        expect(tab.locator("h1")).to_have_text("a.csv")
        tab.wait_for_load_state()

    page.reload()
    has_the_choices(page)
    second = page.context.new_page()
    second.goto(page.url)
    has_the_choices(second)
    give(second, "x,y\n1,0.9\n0,0.1\n", "b.csv")
    give(page, "", "empty.csv")
    page.get_by_role("link", name="Go back to a.csv").click()
    has_the_choices(page)
    page.get_by_text("Groups, rows and prevalence").click()
    page.press("#prevalence", "Enter")
    expect(page.locator("#file")).to_have_text("a.csv")
    page.wait_for_load_state()
    page.go_back()
    has_the_choices(page)
    for link in ("Results", "日本語", "評価"):
        with page.expect_navigation():
            page.get_by_role("link", name=link, exact=True).click()
        page.wait_for_selector("#choosing, #report")
        page.wait_for_load_state()
    has_the_choices(page)


def test_a_bad_cell_has_buttons_and_the_only_model_stays_left_out(page):
    good = "label,score\n" + "".join(f"{i % 2},{i / 7 + i % 2:.2f}\n" for i in range(60))
    page.goto("")
    give(page, good + "1,4.9 mg\n")
    press(page, "Show the results")
    press(page, "Leave this column out")
    expect(page.locator("#question")).to_contain_text("No column is ticked")
    expect(page.locator("[name=y_score]:checked")).to_have_count(0)
    page.get_by_label("score: Scores").check()
    press(page, "Show the results")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open the corrected file").click()
    file = {"name": "b.csv", "mimeType": "text/csv", "buffer": f"{good}1,4.9\n".encode()}
    with page.expect_navigation():
        chooser.value.set_files(file)
    press(page, "Show the results")
    expect(page.locator("#report")).to_contain_text("61 rows")


def test_the_vocabulary_follows_from_screen_to_screen(page):
    page.goto("")
    give(page)
    choose(page)
    press(page, "Show the results")
    for link in ("Medical", "Sample size", "Evaluate"):
        with page.expect_navigation():
            page.get_by_role("link", name=link, exact=True).click()
        page.wait_for_selector("#report, #choosing, #answer")
        page.wait_for_load_state()
        assert "terms=medical" in page.url
    expect(page.locator("[name=y_score]:checked")).to_have_value("marker")


def test_a_new_true_label_forgets_the_positive_class(page):
    page.goto("")
    give(page, "a,b,s\n" + "0,1,0.2\n1,2,0.7\n" * 5)
    page.select_option("#y_true", "a")
    page.select_option("#pos_label", "1")
    page.select_option("#y_true", "b")
    expect(page.locator("#pos_label")).to_have_value("")
    assert sorted(page.locator("#pos_label option").all_inner_texts()) == ["1", "2", "Choose…"]


def test_pasted_and_dropped_text_stays_text(page):
    page.goto("")
    name, label = "<img src=x onerror=alert(1)>{{7*7}}", "</script><b>'&"
    cells = f"ill\t{name}\n" + f"{label}\t0.8\nno\t0.3\n{label}\t0.4\nno\t0.6\n" * 10
    paste = """text => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
    }"""
    with page.expect_navigation():
        page.evaluate(paste, cells)
    choose(page, score=name)
    page.select_option("#pos_label", label)
    press(page, "Show the results")
    expect(page.locator("#report")).to_contain_text(label)
    assert name in page.text_content("#python")
    assert page.locator("main img").count() == 0

    page.get_by_role("link", name="Change the choices").click()
    page.wait_for_url("**/en/?*")
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "a&amp;'b.csv"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(drop, CSV)
    expect(page.locator("h1")).to_have_text("a&amp;'b.csv")


def test_a_file_beyond_the_limit_is_refused_in_the_page(page, tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(500_000_001)  # sparse
    page.goto("")
    page.set_input_files("[type=file]", path)
    expect(page.get_by_role("alert")).to_contain_text("up to 500 MB")


def test_by_keyboard_in_the_dark_in_a_narrow_window(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    page.goto("")

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("one => document.activeElement.matches(one)", selector):
                return
        raise AssertionError(selector)

    for selector in ("[value=tumours]", "#go"):
        assert fits(page)
        tab_to(selector)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.wait_for_selector("#choosing, #report")
    expect(page.locator("[data-cell=tp]")).not_to_be_empty()
    assert fits(page)
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    tab_to("[formaction$=report]")
    with page.expect_download():
        page.keyboard.press("Enter")


def test_slow_work_shows_its_progress_and_then_its_result(page, monkeypatch):
    go_on, evaluate = threading.Event(), ff.evaluate

    def slowly(**options):
        with progress(Message("result.sorting"), 4) as advance:
            advance(1)
            go_on.wait(60)
        return evaluate(**options)

    monkeypatch.setattr(ff, "evaluate", slowly)
    monkeypatch.setattr(workspace, "PATIENCE_SECONDS", 0.01)
    page.goto("")
    give(page)
    choose(page)
    page.click("#go")
    expect(page.locator("progress")).to_have_attribute("value", "0.25")
    go_on.set()
    expect(page.locator("#file")).to_have_text("a.csv")
