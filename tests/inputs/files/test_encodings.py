import codecs

import pytest

import fourfold as ff
from fourfold.language import speaking
from tests.inputs.files.reading import named, read, refusal


def table(*labels):
    return "label,score\n" + "".join(f"{label},0.5\n" for label in labels)


def test_parts_share_an_encoding(save):
    save("label,score\nrécidive,0.9\nrécidive,0.8\nstable,0.1\n".encode("cp1252"), "parts/a.csv")
    save("label,score\nrécidive,0.7\ndécédé,0.3\nstable,0.2\n".encode("cp1252"), "parts/b.csv")
    result = ff.evaluate(data="parts", pos_label="récidive", one_vs_rest=True).to_dict()
    assert result["data"]["positives"] == 3
    assert result["models"][0]["metrics"]["roc_auc"]["value"] == 1


def test_the_truth_file_shares_it_too(save):
    truth = save("label\nｱ\n".encode("cp932"), "truth.csv")
    name = save("予測,スコア\n陽性,0.5\n".encode("cp932"))
    assert read(name, named("label", ("スコア",)), truth=truth).labels == ["ｱ"]


def test_unicode_parts_keep_their_own(save):
    for i, encoding in enumerate(["utf-8", "cp1252", "utf-16", "utf-8-sig", "utf-32"]):
        save(table("récidive").encode(encoding), f"parts/{i}.csv")
    assert read("parts").labels == ["récidive"] * 5


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_japanese_header_in_either_language(save, lang):
    with speaking(lang):
        assert read(save("正解,スコア\n1,0.9\n".encode("cp932")), named()).scores == [0.9]


@pytest.mark.parametrize("word", ["男", "髙", "ｽｺｱ", "①", "あり"])
def test_one_word_is_enough_in_japanese(save, word):
    with speaking("ja"):
        assert read(save(table(word).encode("cp932"))).labels == [word]


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("word", ["é", "Ã©", "ﾃｽ", "🙂", "<meta charset=cp932>陽", "\ufffd"])
def test_valid_utf8_is_utf8(save, lang, word):
    with speaking(lang):
        assert read(save(table(word))).labels == [word]


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_stray_byte_after_a_byte_order_mark(save, encoding):
    name = save(codecs.BOM_UTF8 + table("yes", "é").encode("cp1252"))
    said = refusal(name, encoding=encoding)
    assert 'Line 3 of "data.csv" is not valid utf-8' in said
    assert "--encoding" not in said


def test_a_stray_line_in_utf8(save):
    name = save(table("récidive").encode() + "récidive,0.2\n".encode("cp1252"))
    assert 'Line 3 of "data.csv" is not valid utf-8' in refusal(name)


def test_euc_jp_in_english(save):
    assert read(save(table("陽性", "陰性", "不明").encode("euc_jp"))).labels == [
        "陽性",
        "陰性",
        None,
    ]


@pytest.mark.parametrize("options", [{}, {"pos_label": "陽性"}, {"where": "label=陽性"}])
def test_an_error_with_garbled_words_names_the_encoding(save, options):
    name = save(table("陽性", "陰性").encode("euc_jp"))
    with pytest.raises(ff.InputError, match=r"cp932.*encoding"):
        ff.evaluate(data=name, lang="ja", **options)
