import csv
import gzip
import io
import random

import pytest

from fourfold.inputs.files import delimited
from fourfold.language import InputError, speaking
from tests.inputs.files.reading import TINY_BATCH, named, read, refusal

NUMBERED = named("1", ("2",))
BOTH_SIZES = pytest.mark.parametrize("batch_bytes", [TINY_BATCH, 1 << 24])


@BOTH_SIZES
@pytest.mark.parametrize(
    "text",
    [
        "label,score\n1,0.9\n0,0.25",
        "label;score\r\n1;0,9\r\n0;0,25\r\n",
        "label\tscore\r1\t0.9\r0\t0.25\r",
        "# label score\n1 0.9\n0 0.25\n",
        "# label,score\n1,0.9\n0,0.25\n",
        "label,score\n1,1,0.9\n2,0,0.25\n",
        'note,label,score\n"he said \\"hi\\", ok",1,0.9\nb,0,0.25\n',
        '"note"\t"label"\t"score"\n"1"\t"a \\"b\\""\t1\t0.9\n"2"\t"c"\t0\t0.25\n',
        'note\tlabel\tscore\n"Hi" he said\t1\t0.9\nb\t0\t0.25\n',
        "label|score\n1|0.9\n0|0.25\n",
        "label  score\n1      0.9\n 0     0.25\n",
        "label,score\r\r\n1,0.9\r\r\n0,0.25\r\r\n\x1a",
        '\n\nlabel,score\n,\n1,0.9\n\n"",""\n , \n0,0.25\n,,,\n\n',
        "Results, 2024\nby the lab, in May\nlabel;score\n1;0,9\n0;0,25\n",
        "Results,,\nDate,2024-05-01,\n,,\nid,label,score\na,1,0.9\nb,0,0.25\n",
        "[Results]\nlabel,score\n1,0.9\n0,0.25\n",
        "Model,new\nRows,2\n\nscore,label\n0.9,1\n0.25,0\n",
        ",".join(map(str, range(60))) + f",label,score\n{'7,' * 60}1,0.9\n{'7,' * 60}0,0.25\n",
        "sep=;\nlabel;score\n1;0.9\n0;0.25\n",
        ",label,score\n0,1,0.9\n1,0,0.25\n",
        '"label" "score"\n"a" 1 0.9\n"b" 0 0.25\n',
        '"label","score"\n"1",1,0.9\n"2",0,0.25\n',
        "label,score\n1,0.9,\n0,0.25,\n",
        "label,score,,\n1,0.9\n0,0.25\n",
        " LABEL , Ｓｃｏｒｅ\n 1 , ０.９ \n0,25%\n",
        'label,score,note\n1,0.9,5" wide\n0,0.25,6" wide\n',
        'note,label,score\n"a,\n""b""\n1,1,1\n",1,0.9\nc,0,"0.25"\n',
        "note,label,score\nx^2,1,0.9\nx^3,0,0.25\n",
        "label\tscore\tvector\n1\t0.9\t1,2,3,4,5\n0\t0.25\t5,4,3,2,1\n",
        "label,score,tags\n1,0.9,a;b\n0,0.25,c;d\n",
    ],
)
def test_a_file_as_it_was_saved_reads_like_a_clean_one(save, text, batch_bytes):
    found = read(save(text), batch_bytes=batch_bytes)
    assert (found.labels, found.scores) == (["1", "0"], [0.9, 0.25])


@pytest.mark.parametrize("seed", range(120))
def test_a_table_in_a_random_dialect_reads_back(save, seed):
    pick = (rng := random.Random(seed)).choice
    encoding, groups = pick(
        [
            ("utf-8", ["s100β", "🙂"]),
            ("utf-8-sig", ["髙橋", "é"]),
            ("utf-16", ["東京", "🙂"]),
            ("cp932", ["①", "髙橋", "表"]),
            ("cp1252", ["café", "Zürich"]),
        ]
    )
    groups += ["a,b", "c;d", 'say "e"', "f\ng"]
    mark, pad = pick(".,"), pick(["", "", " "])
    table = [
        (pick("01"), pick([rng.random(), rng.gauss(0, 1e-9), 7.0, None]), pick(groups))
        for _ in range(rng.randint(3, 40))
    ]
    table.append(("1", 0.5, groups[0]))
    order = rng.sample(range(4), 4)
    rows = [[pick(["label", "Label "]), "SCORE", "group", "other"]]
    for label, score, group in table:
        number = pick(["", "NA", "#N/A"]) if score is None else repr(score).replace(".", mark)
        rows.append([pad + label, number + pad, group, pick(["", "x", "1"])])
        rows += pick([[]] * 9 + [[[""] * 4]])
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=pick(",;\t"),
        quoting=pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator="\n",
    )
    writer.writerows(pick([[], [["A title"], []], [["A title", "", "", ""]]]))
    writer.writerows([row[i] for i in order] for row in rows)
    content = text.getvalue().replace("\n", pick(["\n", "\r\n", "\r"])).encode(encoding)
    name = save(pick([bytes, gzip.compress])(content), "my [1] data.txt")
    with speaking("ja" if encoding == "cp932" else "en"):
        found = read(name, named("label", ("score",), by=("group",)), pick([1500, 5000, 1 << 24]))
    assert list(zip(found.labels, found.scores, found.groups, strict=True)) == table


@BOTH_SIZES
def test_places_are_true_line_numbers(save, batch_bytes):
    text = 'Title\n\nlabel,score,note\n1,0.1,"a\nb"\n0,0.2,c\n{}1,0.3,d\n'
    assert read(save(text.format("")), batch_bytes=batch_bytes).places[1:] == ["line 6", "line 7"]
    assert read(save(text.format("\n,,\n")), batch_bytes=batch_bytes).places[2] == "line 9"


@BOTH_SIZES
@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("c,1,0,7,x\n", 'Line 4 of "data.csv" has 5 cells where the table has 4: "c,1,0,7,x"'),
        ("c,1,0.7\nd,1,0,7,x\n", 'Line 4 of "data.csv" has 3 cells'),
        ('c,1,0.7,"open\nd,1,0.7,x\n', "quoted cell in line 4"),
        ("Total,1,1.1,\n", '"Total", at line 4'),
        (" total (n=2),1,1.1,\n", "is a total"),
        ("合計,,1.1,\n", '"合計", at line 4'),
        ("c,1,<0.01,x\n", '"<0.01" at line 4'),
        ("id,label,score,note\n", '"score" at line 4'),
    ],
)
def test_a_row_that_is_no_case_is_an_error(save, rows, said, batch_bytes):
    text = "id,label,score,note\na,1,0.9,x\nb,0,0.2,\n" + rows
    assert said in refusal(save(text), batch_bytes=batch_bytes)


def test_unquoted_decimal_commas_are_not_row_names(save):
    assert "Line 2" in refusal(save("label,score\n1,0,9\n0,0,2\n"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("site,label,score\nA,1,0.9\nTotal,1,0.9\n", {"by": ("site",)}),
        ("label,score,site,n\n1,0.9,A,2\n1,0.9,Total,2\n", {"by": ("site",), "frequency": "n"}),
        (",label,score\n0,1,0.9\nTotal,1,0.9\n", {}),
        (",name,label,score\n0,a,1,0.9\n1,Total,1,0.9\n", {}),
        ("no,name,label,score\n1,a,1,0.9\n,Total,1,0.9\n", {}),
        ("no,site,name,label,score\n1,A,a,1,0.9\n,,Total,1,0.9\n", {}),
    ],
)
def test_a_total_wherever_it_is_named(save, text, options):
    assert '"Total", at line 3' in refusal(save(text), named("label", ("score",), **options))


@BOTH_SIZES
@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('label\n""\n1\n""\n0\n""\n', [None, "1", None, "0", None]),
        ("label\n\n1\n" + "\n" * 20 + "0\n\n\n", [None, "1", *[None] * 20, "0"]),
        ("label\r\r\n1\r\r\n0\r\r\n", ["1", "0"]),
    ],
)
def test_a_gap_in_a_single_column_is_a_missing_value(save, text, labels, batch_bytes):
    assert read(save(text), named("label", (), ("label",)), batch_bytes).labels == labels


@BOTH_SIZES
def test_stray_quotes_swallow_no_rows(save, batch_bytes):
    text = 'label\tscore\tnote\n0\t0.1\t"quoted start\n1\t0.8\tb\n0\t0.6\tends with 5"\n'
    assert "line 2 " in refusal(save(text), batch_bytes=batch_bytes)
    prose = 'label,score,note\n0,0.1,"Dear all\nred, green, blue"\n1,0.8,b\n'
    assert read(save(prose), batch_bytes=batch_bytes).scores == [0.1, 0.8]


@pytest.mark.parametrize("no", ["0", "no"])
def test_two_tables_are_refused(save, no):
    name = save(f"dx,marker\n{no},0.1\n1,0.9\n{no},0.95\n\nlabel,score\n{no},0.2\n1,0.8\n")
    assert "--header 6" in refusal(name, named())
    assert read(name, header=6).scores == [0.2, 0.8]


def test_columns_asked_for_by_number(save):
    name = save("p0,no,no\np1,yes,yes\np2,no,yes\np3,yes,no\n")
    assert read(name, named("2", (), ("3",))).labels == ["no", "yes", "no", "yes"]
    name, roles = save("no,maybe\n" + "no,no\nyes,yes\n" * 2), named("1", (), ("2",))
    assert "--header 0" in refusal(name, roles)
    assert read(name, roles, header=0).labels == ["no", "no", "yes", "no", "yes"]
    assert "--header" not in refusal(save("dx,kit\nno,no\nyes,yes\n"), roles)
    assert "--header" not in refusal(save("label,score\n1,0.9\n0,0.2\n"), NUMBERED)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1,0.9\n0,0.2\n", ["1", "0"]),
        ("target,0.9\nnontarget,0.2\nnontarget,0.1\n", ["target", "nontarget", "nontarget"]),
        ("Title\nyes;0,9\nno;0,2\n", ["yes", "no"]),
        ("yes,\nno,0.2\nyes,0.9\n", ["yes", "no", "yes"]),
        ("target,0.9\nnontarget,0.2\ntarget,0.1\n", ["target", "nontarget", "target"]),
    ],
)
def test_without_a_header_no_row_is_lost(save, text, labels):
    found = read(save(text), NUMBERED)
    assert found.labels == labels
    assert "no header" in found.remarks[-1]


def test_a_table_of_words_may_have_a_header_or_not(save):
    rows = "yes,no\nno,no\nyes,yes\nno,yes\n"
    assert len(read(save(rows), named("1", predictions=("2",))).labels) == 4
    assert len(read(save("a,b\n" + rows), named("a", predictions=("b",))).labels) == 4


def test_a_bad_first_row_is_not_mistaken_for_the_header(save):
    assert '"<0.01" at line 2' in refusal(save("label,score\nyes,<0.01\nno,0.2\nno,0.3\n"))


def test_pandas_column_numbers(save):
    roles = named("0", ("1",))
    assert read(save(",0,1\n0,1,0.9\n1,0,0.2\n"), roles).scores == [0.9, 0.2]
    name = save("0,1\n1,0.9\n0,0.2\n")
    assert "--header 1 if it is the header, or --header 0" in refusal(name, roles)
    assert read(name, roles, header=1).scores == [0.9, 0.2]
    assert read(name, NUMBERED, header=0).scores == [1, 0.9, 0.2]
    assert "blank or beyond" in refusal(name, roles, header=9)


def test_a_stated_delimiter(save):
    assert read(save("label:score\n1:0.9\n"), delimiter=":").scores == [0.9]
    assert read(save("label\tscore\n1\t0.9\n"), delimiter="tab").details["format"] == "TSV"


def test_a_repeated_name_matters_only_when_used(save):
    assert read(save("x,x,label,score\n1,2,1,0.9\n")).scores == [0.9]
    assert "more than one column" in refusal(save("label,score,score\n1,0.9,0.2\n"))


@pytest.mark.parametrize("rows", ["1,0.9\n0,0.2,b,c\n", "0,0.2,b,c\n1,0.9\n"])
def test_a_short_row_does_not_hide_a_long_one(save, rows):
    name = save("label,score,note\n" + "1,0.5,a\n" * 300 + rows)
    assert "302" in refusal(name, named("label", ("score",), by=("note",)))


@pytest.mark.parametrize("place", range(8))
def test_a_quoted_cell_may_span_blocks_that_are_read_together(save, monkeypatch, place):
    monkeypatch.setattr(delimited, "_MEMORY_FOR_TWO", 0)
    notes = ["a"] * 8
    notes[place] = "first line\nsecond line\nthird line\nlast line"
    name = save("label,score,note\n" + "".join(f'1,{i},"{n}"\n' for i, n in enumerate(notes)))
    found = read(name, named("label", ("score",), by=("note",)), 256)
    assert (found.scores, found.groups) == (list(range(8)), notes)


def test_whole_numbers_that_end_late(save):
    name = save("id,label,score\n" + "".join(f"{i},1,0.5\n" for i in range(300)) + "A7,no,0.1\n")
    assert read(name, batch_bytes=4096).labels == ["1"] * 300 + ["no"]
    assert read(name, named("label", ("score",), by=("id",))).groups[-2:] == ["299", "A7"]


def test_polars_is_trusted_only_where_it_agrees_with_the_csv_module(save, monkeypatch):
    def outcome(name):
        try:
            return read(name, named("label", ("score",), by=("note",)), delimiter=",", header=1)
        except InputError as error:
            return str(error)

    rng = random.Random(0)
    odd = ["", " ", '"', '""', '"a,b"', '"a\nb"', '"a""b"', 'a"b', '"a"b', ",", "\n", "NA", '" 1"']
    for _ in range(300):
        cells = [rng.choice(odd if rng.random() < 0.2 else ["1", "0.5"]) for _ in range(16)]
        rows = [",".join(cells[i : i + 4]) + "\n" for i in range(0, 16, 4)]
        name = save("label,unused,score,note\n" + "".join(rows))
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_regular_starts", lambda *_: None)
            careful = outcome(name)
        assert outcome(name) == careful


@BOTH_SIZES
@pytest.mark.parametrize("header", ["value", "Title, 2024\nvalue", '"value"', "my value", "a, b"])
@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        ("0,93 0,85 0,1", [0.93, 0.85, 0.1]),
        ("1 0 0,5", [1, 0, 0.5]),
        ("NA -1,5E-3 1.200,5", [None, -0.0015, 1200.5]),
    ],
)
def test_one_column_with_decimal_commas(save, header, cells, scores, batch_bytes):
    name = save("\n".join([header, *cells.split()]))
    truth = save("label\n1,0\n0,0\n0,0\n", "truth.csv")
    roles = named(scores=(header.split("\n")[-1].strip('"'),))
    found = read(name, roles, batch_bytes, truth=truth)
    assert (found.labels, found.scores) == (["1.0", "0.0", "0.0"], scores)


def test_one_column_is_not_offered_in_two(save):
    assert '"value"' in refusal(save("value\n0,93\n0,85\n"), named())


def test_decimal_commas_without_a_header(save):
    name, truth = save("0,93\n1,85\n"), save("a,1\nb,0\n", "truth.csv")
    roles = named("2", ("1",))
    assert "for one column" in refusal(name, roles, truth=truth)
    assert read(name, roles, truth=truth, decimal=",").scores == [0.93, 1.85]
    assert read(name, roles, truth=truth, delimiter=",").scores == [0, 1]
    assert read(name, NUMBERED).scores == [93, 85]
    assert read(save("Title\n0,93\n1,85\n"), NUMBERED).scores == [93, 85]


def test_row_names_are_no_whole_part(save):
    truth = save("label\n1\n0\n0\n", "truth.csv")
    assert refusal(save("score\n1,93\n2,85\n3,12\n"), truth=truth)


def test_a_bad_cell_in_one_column_is_named(save):
    name = save("score\n0,9\n0,2\n<0,1\n")
    assert '"<0,1" at line 4' in refusal(name, truth=save("label\n1\n0\n0\n", "truth.csv"))
