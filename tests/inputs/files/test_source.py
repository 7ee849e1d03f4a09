import bz2
import gzip
import io
import lzma
import os
import random
import tempfile
import zipfile

import pytest

from fourfold.inputs.columns import Roles
from fourfold.inputs.files import open_data
from fourfold.language import speaking
from tests.inputs.files.reading import TINY_BATCH, read, refusal

CLEAN = "label,score\n1,0.9\n0,0.2\n"
GROUPED = Roles("label", ("score",), by=("site",))


@pytest.mark.parametrize(
    ("site", "encoding", "named"),
    [
        ("s100β", "utf-8", "utf-8"),
        ("①髙", "cp932", "cp932"),
        ("ｽｺｱ", "cp932", "cp932"),
        ("café", "cp1252", "windows-1252"),
        ("東京", "utf-16", "utf-16le"),
    ],
)
@pytest.mark.parametrize("padding", [0, 300_000])
def test_the_encoding_is_found_wherever_it_shows(save, site, encoding, named, padding):
    text = f"label,score,site\n0,0.2,{'x' * padding}\n1,0.9,{site}\n"
    with speaking("ja" if encoding == "cp932" else "en"):
        found = read(save(text.encode(encoding)), GROUPED, TINY_BATCH)
    assert (found.groups[-1], found.details["encoding"]) == (site, named)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
@pytest.mark.parametrize("shift", ["", "x", "xx"])
def test_looking_for_the_encoding_cuts_no_character(save, encoding, shift):
    text = f"label,pred,{shift}\n" + f"陽,陰,{'髙' * 999}\n" * 2200
    with speaking("ja"):
        assert read(save(text.encode(encoding)), Roles("label", (), ("pred",))).labels[-1] == "陽"


def test_a_stated_encoding(save):
    name = save("label,score,site\n1,0.9,Größe\n".encode("cp1252"))
    assert read(name, GROUPED, encoding="cp1252").groups == ["Größe"]
    assert "not valid utf-8" in refusal(name, encoding="utf8")
    assert read(save(CLEAN.encode("utf-16-le")), encoding="utf-16-le").scores == [0.9, 0.2]


@pytest.mark.parametrize(
    "option", [{"encoding": "hex"}, {"delimiter": ";;"}, {"decimal": ";"}, {"header": -1}]
)
def test_a_bad_option(save, option):
    assert refusal(save(CLEAN), **option).startswith(f"--{next(iter(option))} cannot be")


def test_standard_input_leaves_nothing_behind(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert read("-").scores == [0.9, 0.2]
    assert refusal("-") == "There is no data in standard input."
    assert not os.listdir(tmp_path)  # noqa: PTH208


def test_a_folder_of_parts(save):
    save("SCORE;label\n0,1;1\n", "parts/part-10.csv")
    save(CLEAN, "parts/part-9.csv")
    save("label,score\n", "parts/part-11.csv")
    for name in ("_SUCCESS", ".part-9.csv.crc", "~$book.xlsx", "plot.png"):
        save("", f"parts/{name}")
    found = read("parts")
    assert found.scores == [0.9, 0.2, 0.1]
    assert found.places[2].startswith('line 2 of "parts')
    assert "twice" in refusal(["parts", "parts/part-9.csv"])
    assert 'In "data.csv": There is no' in refusal(["parts", save("label,x\n1,2\n")])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "no data"),
        (b"\xef\xbb\xbf\n,,\n", "no data"),
        (b"label,score\n", "no rows"),
        (b"label,score", "no rows"),
        (random.Random(0).randbytes(5000), "not Parquet, Excel or text"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PAR1 and no more", "cut short"),
        (b"PK\x03\x04 and no more", "Excel workbook"),
        (b"\xd0\xcf\x11\xe0 and no more", "Excel workbook"),
        (b"x" * 10_000_001, "limit of 10,000,000 characters"),
        (b"x," * 50_001, "limit of 50,000"),
        (b'{"a":' * 5000, "limit of 100 levels"),
        (b"[" * 5000, "limit of 100 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_content(save, content, said):
    assert said in refusal(save(content))


def test_bad_paths(save):
    assert refusal("absent.csv") == 'There is no file "absent.csv".'
    save("", "plots/roc.png")
    assert "has no CSV" in refusal("plots")
    assert "is not one" in refusal(save(CLEAN), sheet="a")


def test_control_characters_are_spelled_out(save):
    assert r'"\x1b[2J[red]"' in refusal(save(CLEAN + "1,\x1b[2J[red]\n"))


def test_a_folder_names_what_it_passes_over(save):
    for name in ("0.part", "b.csv.bz2", "c.dat", "_SUCCESS", "0.part.crc"):
        save(CLEAN, f"parts/{name}")
    save("", "parts/part-00001.csv")
    found = read("parts")
    assert found.scores == [0.9, 0.2]
    assert found.remarks[0].endswith('"b.csv.bz2" and "c.dat".')


def test_no_folder_name_reaches_a_report(save):
    name = save("Title\nscore\n0.9\n0.2\n", "private/a.csv")
    save("", "private/plot.png")
    truth = save("Title\n\nid,label\na,1\nb,0\n", "secret/truth.csv")
    for path in (name, "private"):
        with open_data([path], Roles(), truth=truth) as data:
            said = " ".join(str(message) for message in (data.description, *data.remarks))
        assert "a.csv" in said
        assert "private" not in said
        assert "secret" not in said


def test_other_compression_is_to_be_unpacked(save):
    with zipfile.ZipFile("data.zip", "w") as archive:
        archive.writestr("data.csv", CLEAN)
    assert "Unpack it" in refusal("data.zip")
    for compress in (bz2.compress, lzma.compress):
        assert "Unpack it" in refusal(save(compress(CLEAN.encode())))


@pytest.mark.parametrize("text", ["label;résultat\n1;0,5\n", "label;score\n1;1\u00a0200,5\n"])
def test_errors_name_an_encoding_that_may_be_wrong(save, text):
    name, roles = save(text.encode("cp850")), Roles("label", (text.split("\n")[0][6:],))
    assert "read as windows-1252. If that is wrong, name its encoding with --encoding" in refusal(
        name, roles
    )
    assert read(name, roles, encoding="cp850").scores in ([0.5], [1200.5])
