import bz2
import gzip
import io
import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import polars as pl
import pytest

import fourfold as ff
from fourfold.inputs.files import open_data
from fourfold.inputs.options import FileOptions, ReadingOptions
from fourfold.language import speaking
from tests.inputs.files.reading import TINY_BATCH, named, read, refusal

CLEAN = "label,score\n1,0.9\n0,0.2\n"
GROUPED = named("label", ("score",), by=("site",))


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
        assert read(save(text.encode(encoding)), named("label", (), ("pred",))).labels[-1] == "陽"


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
        (random.Random(0).randbytes(5000), "not Parquet, Excel, "),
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
        with open_data([path], named(), FileOptions(truth=truth), ReadingOptions()) as data:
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
    name, roles = save(text.encode("cp850")), named("label", (text.split("\n")[0][6:],))
    assert "read as windows-1252. If that is wrong, name its encoding with --encoding" in refusal(
        name, roles
    )
    assert read(name, roles, encoding="cp850").scores in ([0.5], [1200.5])


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the copy has a name")
def test_the_copy_of_standard_input_does_not_outlast_a_kill(tmp_path):
    command = [sys.executable, "-m", "fourfold", "evaluate", "-"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(CLEAN.encode() * 100_000)  # more than a pipe holds, so it is copying
        process.stdin.flush()
        process.kill()
    assert not list(tmp_path.iterdir())


def test_parquet_and_workbooks_on_standard_input(monkeypatch, workbook):
    for score in (0.25, 0.5):
        pl.DataFrame({"label": [1], "score": [score]}).write_parquet("a.parquet")
        for name in ("a.parquet", workbook(Data=[["label", "score"], [1, score]])):
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(name).read_bytes())))
            assert read("-").scores == [score]


def test_outputs_in_the_data_folder_change_nothing(save):
    save(CLEAN, "parts/a.csv")
    first = ff.evaluate("label", "score", data="parts", table="parts/t.csv")
    for kind in ("json", "md", "html"):
        first.save(f"parts/r.{kind}")
    first.plot().figure.savefig("parts/roc.png")
    assert ff.evaluate("label", "score", data="parts").to_dict() == first.to_dict()


def write_lines(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def write_part(path, score):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"label": [1], "score": [score]}).write_parquet(path)


def commit(version, *actions):
    write_lines(f"lake/t/_delta_log/{version:020}.json", map(json.dumps, actions))


@pytest.fixture
def _overwritten_delta_table():
    write_part("lake/t/site=a b/old.parquet", 0.1)
    write_part("lake/t/site=a b/new.parquet", 0.9)
    old, new = ({"path": f"site=a%20b/{name}.parquet"} for name in ("old", "new"))
    commit(0, {"protocol": {"minReaderVersion": 1}}, {"add": old})
    commit(1, {"add": new}, {"remove": old})


@pytest.mark.usefixtures("_overwritten_delta_table")
class TestDeltaLake:
    @pytest.mark.parametrize("folder", ["lake", "lake/t", "lake/t/site=a b"])
    def test_only_current_rows_are_read(self, folder):
        found = read(folder)
        assert found.scores == [0.9]
        assert found.remarks[0].startswith("1 file was not read")

    def test_files_named_one_by_one(self):
        old, new = (f"lake/t/site=a b/{name}.parquet" for name in ("old", "new"))
        assert "Give the table's folder" in refusal([new, old])
        assert read(new).scores == [0.9]

    def test_a_log_that_can_delete_single_rows(self):
        commit(2, {"protocol": {"minReaderVersion": 3, "readerFeatures": ["deletionVectors"]}})
        assert 'format("delta")' in refusal("lake")

    @pytest.mark.parametrize("lost", [f"_delta_log/{0:020}.json", "site=a b/new.parquet"])
    def test_a_table_that_is_not_whole(self, lost):
        Path("lake/t", lost).unlink()
        assert "Export them" in refusal("lake/t")

    def test_a_damaged_log(self):
        write_lines(f"lake/t/_delta_log/{2:020}.json", ['{"add": '])
        assert "Export them" in refusal("lake/t")


def test_a_spark_stream_counts_only_what_it_committed():
    write_part("out/part-0-a.parquet", 0.9)
    write_part("out/part-0-b.parquet", 0.1)
    entry = json.dumps({"path": "file:///elsewhere/part-0-a.parquet", "action": "add"})
    write_lines("out/_spark_metadata/0", ["v1", entry])
    assert read("out").scores == [0.9]


@pytest.mark.parametrize("given", ["lake", "lake/t", "lake/t/data", "lake/t/data/a.parquet"])
@pytest.mark.parametrize(
    ("kind", "markers"),
    [
        ("Iceberg", ["metadata/v2.metadata.json"]),
        ("Iceberg", ["metadata/00001-5f3c.gz.metadata.json"]),
        ("Hudi", [".hoodie/hoodie.properties"]),
        ("Paimon", ["snapshot/snapshot-1", "manifest/manifest-0"]),
    ],
)
def test_other_tables_with_a_log_are_to_be_exported(given, kind, markers):
    write_part("lake/t/data/a.parquet", 0.9)
    for marker in markers:
        write_lines(f"lake/t/{marker}", ["{}"])
    assert f"{kind} table" in refusal(given)


def test_folders_that_only_resemble_such_tables():
    write_part("project/data/a.parquet", 0.9)
    write_lines("project/metadata/model.metadata.json", ["{}"])
    write_lines("project/other/.hoodie/hoodie.properties", [])
    assert read("project/data").scores == [0.9]
