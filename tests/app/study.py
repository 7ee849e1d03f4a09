"""An invented workbook as a laboratory keeps it, and what the tests of the app share."""

import io
import re
import zipfile
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import xlsxwriter
from bs4 import BeautifulSoup
from python_calamine import CalamineWorkbook

HEADER = ["患者ID", "コホート", "病理診断", "CEA\n(ng/mL)", "Alb (g/dL)", "尿定性", "新キット"]
GRADES = ["(-)", "(±)", "(1+)", "(2+)", "(3+)"]
CSV = "ill,marker,other\n" + "".join(
    f"{i % 2},{i % 7 + 3 * (i % 2)},{i % 5 + 2}\n" for i in range(60)
)


def write_workbook(path):
    random = np.random.default_rng(0)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("データ")
        sheet.write(0, 0, "架空の研究")
        sheet.write_row(1, 0, HEADER)
        patients = [*range(150), *range(35)]
        for row, patient in enumerate(sorted(patients), 2):
            ill = patient % 3 == 0
            cea, albumin, urine, kit = random.normal(size=4) + 1.5 * ill
            cells = [
                f"P{patient:03}",
                "導出" if patient % 5 < 3 else "検証",
                "悪性" if ill else "良性",
                "未測定" if row % 17 == 0 else "<0.5" if cea < -1.2 else round(2 * np.exp(cea), 2),
                round(4.2 - 0.4 * albumin, 1),
                GRADES[int(np.clip(urine + 1, 0, 4))],
                "判定不能" if row % 13 == 0 else "陽性" if kit > 0.7 else "陰性",
            ]
            sheet.write_row(row, 0, cells)
        codes = book.add_worksheet("コード表")
        for row, cells in enumerate(
            [("列", "意味"), ("CEA", "腫瘍マーカー"), ("Alb", "アルブミン")]
        ):
            codes.write_row(row, 0, cells)
    return path


def cells_of(path):
    book = CalamineWorkbook.from_path(path)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {sheet.name: sheet.to_python() for sheet in sheets}


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def upload(client, content=CSV, name="a.csv", query=""):
    """The address that an upload leads to."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return client(f"open?{query}", data={"file": (file, name)}).location


def query_for(client, content=CSV, name="a.csv", **typed):
    file = dict(parse_qsl(urlsplit(upload(client, content, name)).query))["file"]
    return urlencode({"file": file, **typed}, doseq=True)


def shown(client, address, lang="en"):
    """The page at the end of any redirects and waiting."""
    while True:
        answer = client(address, lang)
        if answer.location:
            address = answer.location
        elif not re.search(r"<div [^>]*data-progress", answer.text):
            return BeautifulSoup(answer.text, "html.parser")
