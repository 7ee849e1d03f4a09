"""Every renderer lays out every kind of block."""

import io

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from fourfold.present.console import console, plain_text
from fourfold.present.document import Column, Drawing, Section, Table, Text
from fourfold.present.renderers import html, markdown, terminal

DOCUMENT = [
    Section.of("<b>plain</b>", Text("listed", "item"), heading="Heading"),
    Section.of(Table([Column("name", ["a|b"]), Column("count", ["12"], is_numeric=True)])),
    Section.of(
        Table.ruled(["", "top"], [["side", Text("two\nlines", "correct")]])._replace(caption="Cap"),
        Drawing(("*+*", "o_o")),
    ),
]
WORDS = "Heading <b>plain</b> listed name count a|b 12 Cap top side two lines *+* o_o"


def test_the_terminal_shows_every_word_in_order():
    words = plain_text(terminal.render(DOCUMENT, indent=2)).split()
    assert [word for word in words if word in WORDS.split()] == WORDS.split()


def test_a_wrapped_item_hangs_from_its_dash_and_is_not_padded():
    console(file := io.StringIO()).print(terminal.render([Section.of(Text("word " * 17, "item"))]))
    assert file.getvalue() == "-" + " word" * 15 + "\n  word word\n"


@pytest.mark.parametrize(
    "page",
    [
        html.render(DOCUMENT, "en"),
        MarkdownIt("js-default", {"html": True}).render(markdown.render(DOCUMENT)),
    ],
    ids=["notebook", "markdown"],
)
def test_a_page_shows_every_word_in_order(page):
    soup = BeautifulSoup(page, "html.parser")
    assert soup.get_text(" ").split() == WORDS.split()
    assert [len(table.select("tr")) for table in soup.select("table")] == [2, 2]
